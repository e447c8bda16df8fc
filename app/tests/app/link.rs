//! The link's protocol and its guards, against a game in another process.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
#[cfg(unix)]
use std::process::{Command, Stdio};

use regraft::live::protocol::{MAX_MESSAGE, ToEditor, ToGame};
use regraft::live::{Announcement, Connection};
use serde_json::json;
use tempfile::TempDir;

use crate::designer::write_project;
use crate::game_process::{GameProcess, combat, eventually, files};

fn start() -> (TempDir, GameProcess) {
    let folder = TempDir::new().unwrap();
    write_project(folder.path(), &files());
    let game = GameProcess::start(folder.path(), &[]);
    (folder, game)
}

/// The game takes a moment to notice that the last editor has gone.
fn connect(game: &GameProcess) -> Connection {
    eventually("the game let an editor in", || Connection::open(&game.announcement, || ()).ok())
}

#[track_caller]
fn hear<T>(connection: &Connection, pick: impl Fn(ToEditor) -> Option<T>) -> T {
    eventually("the game said it", || connection.receive().unwrap().into_iter().find_map(&pick))
}

fn refusal(connection: &Connection, request: ToGame) -> String {
    connection.send(request);
    hear(connection, |message| if let ToEditor::Refused(reason) = message { Some(reason) } else { None })
}

fn greet(game: &Announcement, version: u32) -> (TcpStream, String) {
    let mut socket = TcpStream::connect(game.address).unwrap();
    writeln!(socket, "{}", json!({ "version": version, "token": game.token })).unwrap();
    let mut answer = String::new();
    BufReader::new(&socket).read_line(&mut answer).unwrap();
    (socket, answer)
}

fn admitted(game: &GameProcess) -> TcpStream {
    eventually("it was let in", || Some(greet(&game.announcement, 1)).filter(|it| it.1.contains("welcome"))).0
}

#[track_caller]
fn must_be_cut_off(mut socket: TcpStream) {
    socket.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
    let end = socket.read_to_end(&mut Vec::new()).map_err(|error| error.kind());
    assert!(matches!(end, Ok(_) | Err(ErrorKind::ConnectionReset)), "{end:?}");
}

#[test]
fn a_game_listens_on_loopback_and_only_its_user_can_read_the_token() {
    let (folder, game) = start();
    assert!(game.announcement.address.ip().is_loopback());
    let hidden = folder.path().join(".regraft");
    assert_eq!(std::fs::read_to_string(hidden.join(".gitignore")).unwrap(), "*\n");
    let posted = || std::fs::read_dir(&hidden).unwrap().flatten().find(|it| it.file_name() != ".gitignore");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&posted().unwrap().metadata().unwrap()) & 0o777, 0o600);

    let (connection, token) = (connect(&game), game.announcement.token.clone());
    drop(game);
    eventually("the connection ended", || connection.receive().is_none().then_some(()));
    assert!(Announcement::find(folder.path()).is_empty() && posted().is_none());
    assert_ne!(GameProcess::start(folder.path(), &[]).announcement.token, token);
}

#[test]
fn a_wrong_token_another_version_and_a_second_editor_are_told_why_not() {
    let (_folder, game) = start();
    let reason = |game: &Announcement| Connection::open(game, || ()).err().unwrap().to_string();
    for token in ["", "0123456789abcdef0123456789abcdef", &game.announcement.token[1..]] {
        assert!(reason(&Announcement::new("", game.announcement.address, token)).contains("token is wrong"));
    }
    assert!(greet(&game.announcement, 2).1.contains("version 1 of the link, not 2"));
    let _first = connect(&game);
    assert_eq!(reason(&game.announcement), "another editor is connected");
}

#[test]
fn garbage_is_cut_off_and_the_game_goes_on() {
    let (_folder, game) = start();
    for garbage in [b"GET / HTTP/1.1\r\n\r\n".to_vec(), vec![0xff; 5000], Vec::new()] {
        let mut stranger = TcpStream::connect(game.announcement.address).unwrap();
        stranger.write_all(&garbage).ok();
        must_be_cut_off(stranger);
    }
    for garbage in [b"\xff\x00{{{\n".to_vec(), vec![b' '; MAX_MESSAGE + 1]] {
        let mut editor = admitted(&game);
        editor.write_all(&garbage).ok();
        must_be_cut_off(editor);
    }
    game.must_do("leap");
    assert_eq!(connect(&game).welcome().game, "duel");
}

#[test]
fn a_peer_that_stops_reading_is_cut_off_and_its_pause_released() {
    let (_folder, game) = start();
    let mut socket = admitted(&game);
    writeln!(socket, "{}\n{}", json!({ "follow": 0 }), json!({ "pause": true })).unwrap();
    // Each refusal quotes the name, which soon fills the socket, however large the system lets that grow.
    let request = json!({ "save": { "x".repeat(2000): "" } }).to_string();
    eventually("the game hung up", || (0..100).find_map(|_| writeln!(socket, "{request}").err()));
    game.must_do("leap");
    connect(&game);
}

#[cfg(unix)]
#[test]
fn killing_the_editor_releases_what_it_paused() {
    let (_folder, game) = start();
    let mut socket = admitted(&game);
    writeln!(socket, "{}\n{}", json!({ "follow": 0 }), json!({ "pause": true })).unwrap();
    assert!(BufReader::new(&socket).lines().any(|line| line.unwrap().contains(r#""is_paused":true"#)));
    // This process is the connection's only holder from here on.
    let holder = Stdio::from(std::os::fd::OwnedFd::from(socket));
    let mut editor = Command::new("cat").stdin(holder).stdout(Stdio::null()).spawn().unwrap();
    editor.kill().unwrap();
    editor.wait().unwrap();
    game.must_do("leap");
}

#[test]
fn a_save_over_the_link_runs_in_the_game_and_touches_no_disk() {
    let (folder, game) = start();
    let (connection, before) = (connect(&game), std::fs::read(folder.path().join("combat.tree.json")).unwrap());
    let save = |paths: &[&str], kind| {
        connection.send(ToGame::Save(paths.iter().map(|&path| (path.into(), combat(kind).to_string())).collect()));
        hear(&connection, |message| if let ToEditor::Saved(report) = message { Some(report) } else { None })
    };
    let refused = save(&["combat.tree.json"], "fly").reload;
    assert!(refused.held == ["combat.tree.json"] && refused.problems[0].message.contains("fly"), "{refused:?}");
    game.must_do("leap");
    assert_eq!(save(&["combat.tree.json", "new/axe.tree.json"], "roar").reload.applied.len(), 2);
    game.must_do("roar");
    assert_eq!(std::fs::read(folder.path().join("combat.tree.json")).unwrap(), before);
    assert!(!folder.path().join("new").exists());
}

#[test]
fn a_request_that_makes_no_sense_is_refused_with_its_cause() {
    let (_folder, game) = start();
    let connection = connect(&game);
    assert_eq!(refusal(&connection, ToGame::Step), "no agent is being followed");
    connection.send(ToGame::Follow(Some(0)));
    for (request, cause) in [
        (ToGame::Set { key: "rage".into(), value: json!("lots") }, "has type int"),
        (ToGame::Swap { slot: "Wings".into(), tree: None }, "Wings"),
        (ToGame::Fire { event: "tier".into(), with: None, values: Vec::new() }, "tier"),
        (ToGame::Force { tree: "boss".into(), node: "gone".into(), success: Some(true) }, "no node gone"),
        (ToGame::Try([("combat.tree.json".into(), combat("fly").to_string())].into()), "fly"),
        (ToGame::Try([("regraft.json".into(), "{}".into())].into()), "shared by every agent"),
        (ToGame::Save([("../up.tree.json".into(), String::new())].into()), "isn't one of a project's files"),
        (ToGame::Filter("x".repeat(70_000)), "too large"),
        (ToGame::Save([("notes.txt".into(), String::new())].into()), "isn't one of a project's files"),
    ] {
        let reason = refusal(&connection, request);
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn a_save_that_breaks_the_contract_of_a_swapped_in_tree_is_not_counted_as_updated() {
    let (folder, game) = start();
    let connection = connect(&game);
    connection.send(ToGame::Follow(Some(0)));
    connection.send(ToGame::Swap { slot: "Combat".into(), tree: Some("idler".into()) });
    game.must_do("idle");
    let needy = json!({ "format": 1, "requires": { "mana": "int" }, "root": { "kind": "roar" } });
    regraft_formats::save(&folder.path().join("idler.tree.json"), &needy.to_string()).unwrap();
    let report = hear(&connection, |message| if let ToEditor::Saved(report) = message { Some(report) } else { None });
    let (count, cause) = report.kept.unwrap();
    // The minion has it as its main tree, and takes it.
    assert!((count, report.updated) == (1, 1) && cause.contains("mana"), "{count}, {}: {cause}", report.updated);
    game.must_do("idle");
}

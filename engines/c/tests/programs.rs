//! Builds C and C++ programs against the libraries, and runs them. `REGRAFT_RUN_UNDER` names a checker to run them in.
//!
//! On Windows they are built with MinGW. Wine can't start a Linux compiler, so there `REGRAFT_PROGRAMS` names a folder
//! that has them built already.
#![cfg(all(feature = "live", not(target_env = "msvc")))]
#![expect(clippy::unwrap_used, reason = "a test that can't go on has failed")]

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use regraft::live::protocol::ToEditor;
use regraft::live::{Announcement, Connection};
use tempfile::TempDir;

fn here(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Compiles `source` with `library`, and gives the command that runs it.
fn built(folder: &TempDir, source: &str, library: &str) -> Command {
    if let Some(programs) = std::env::var_os("REGRAFT_PROGRAMS") {
        return Command::new(Path::new(&programs).join(Path::new(source).with_extension("exe").file_name().unwrap()));
    }
    let program = folder.path().join("program");
    let (compiler, standard) = if source.ends_with(".c") { ("gcc", "-std=c99") } else { ("g++", "-std=c++17") };
    let mut build = Command::new(compiler);
    build.args([standard, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-pthread"]);
    if source.contains("no_exceptions") {
        build.args(["-fno-exceptions", "-fno-rtti"]);
    }
    build.arg("-I").arg(here("include")).arg(here(source));
    if !library.is_empty() {
        build.arg(beside_this_test(library));
    }
    let system = if cfg!(windows) { "-lws2_32 -luserenv -lbcrypt -lntdll -ldbghelp" } else { "-ldl -lm" };
    build.args(system.split(' '));
    if cfg!(target_os = "macos") {
        build.args(["-framework", "CoreFoundation", "-framework", "CoreServices"]);
    }
    assert!(build.arg("-o").arg(&program).status().unwrap().success());
    let checker = std::env::var("REGRAFT_RUN_UNDER").unwrap_or_default();
    let mut words = checker.split_whitespace().map(PathBuf::from).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

fn beside_this_test(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(name)
}

fn output(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{}", output.status);
    String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
}

fn output_of(source: &str, library: &str) -> String {
    let folder = TempDir::new().unwrap();
    output(&mut built(&folder, source, library))
}

fn shared_library() -> String {
    format!("{}regraft_c{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX)
}

#[test]
fn plain_c_can_use_all_of_it_and_misuse_is_an_error() {
    assert_eq!(output_of("tests/api.c", &shared_library()), "all well\n");
}

#[test]
fn a_callback_can_destroy_an_npc_and_a_destructor_throws_nothing() {
    let story = "ogre fights\nimp fights\nogre fights\nimp is gone\nogre stops\nogre fights\nogre stops\n";
    assert_eq!(output_of("tests/lifetimes.cpp", &shared_library()), story);
}

#[test]
fn threads_tick_at_once_and_callbacks_reach_any_agent() {
    assert_eq!(output_of("tests/threads.cpp", &shared_library()), "all well\n");
}

#[test]
fn without_exceptions_and_beside_an_engines_macros_a_failed_call_is_reported_and_gives_nothing() {
    let story =
        "there is no tree `nobody`\nspawned: 0\nthere is no actor key `nothing`\n0\nthe value has another type\n4\n";
    assert_eq!(output_of("tests/no_exceptions.cpp", &shared_library()), story);
}

#[test]
fn the_library_can_be_unloaded_once_a_runtime_that_watches_is_destroyed() {
    let folder = TempDir::new().unwrap();
    let project = TempDir::new().unwrap();
    let mut program = built(&folder, "tests/unload.c", "");
    assert_eq!(output(program.arg(beside_this_test(&shared_library())).arg(project.path())), "all well\n");
    assert_eq!(Announcement::find(project.path()), []);
}

#[test]
fn a_squad_shares_keys_tokens_and_events() {
    let story = [
        "Ann has a target: 0",
        "Ann has a target: 1",
        "Ann strikes",
        "cheer of loudness 3",
        "Bo strikes",
        "cheer of loudness 3",
        "the group has a target: 0",
        "the group has a target: 1",
        "`target` has type entity, and can't hold 1.5",
    ];
    assert_eq!(output_of("tests/squad.cpp", &shared_library()).lines().collect::<Vec<_>>(), story);
}

#[test]
fn a_bundle_loads_and_one_that_is_cut_short_is_refused() {
    let files = [
        ("main.tree.json", r#"{ "format": 1, "root": { "kind": "slot", "args": { "name": "Job" } } }"#),
        ("rest.tree.json", r#"{ "format": 1, "root": { "kind": "run_forever" } }"#),
    ];
    let sources = files.iter().map(|(path, text)| regraft::formats::SourceFile::parse(path, text.as_bytes())).collect();
    let folder = TempDir::new().unwrap();
    let bundle = folder.path().join("ai.regraft");
    std::fs::write(&bundle, regraft::pack(&sources).unwrap()).unwrap();
    assert_eq!(output(built(&folder, "tests/bundle.cpp", &shared_library()).arg(bundle)), "1\n1\n1\n");
}

#[test]
fn the_guides_walk_through_runs() {
    let source = std::fs::read_to_string(here("examples/first_npc.cpp")).unwrap();
    assert!(std::fs::read_to_string(here("../../docs/embedding-c.md")).unwrap().contains(&source));
    assert_eq!(output_of("examples/first_npc.cpp", &shared_library()), "3\n");
}

#[test]
fn the_game_shows_itself_to_the_editor_and_takes_a_save_at_the_safe_point() {
    let folder = TempDir::new().unwrap();
    for file in
        std::fs::read_dir(here("examples/arena/ai")).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file())
    {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let mut command = built(&folder, "examples/arena/arena.cpp", "libregraft_c.a");
    let mut game =
        command.arg(folder.path()).arg("--step").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = game.stdin.take().unwrap();
    let mut lines = BufReader::new(game.stdout.take().unwrap()).lines();
    let deadline = Instant::now() + Duration::from_secs(120);
    let mut frame = move |seconds: f32| {
        assert!(Instant::now() < deadline);
        writeln!(input, "{seconds}").unwrap();
        lines.by_ref().map(Result::unwrap).take_while(|line| line != "frame").collect::<Vec<_>>()
    };
    assert_eq!(frame(0.5), ["Galahad: winds up"]);

    let editor = Connection::open(&Announcement::find(folder.path())[0], || ()).unwrap();
    let names: Vec<_> = 'listed: loop {
        frame(0.0);
        for message in editor.receive().unwrap() {
            if let ToEditor::Agents { listed, .. } = message {
                break 'listed listed.into_iter().map(|agent| agent.name).collect();
            }
        }
    };
    assert_eq!(names, ["Galahad"]);

    let taunt = r#"{ "format": 1, "requires": { "hits": "int" }, "root": { "kind": "log", "args": { "message": "hits:", "value": "hits" } } }"#;
    regraft_formats::save(&folder.path().join("combat.tree.json"), taunt).unwrap();
    let news = std::iter::repeat_with(|| frame(0.0)).find(|lines| !lines.is_empty());
    assert_eq!(news.unwrap(), ["reloaded combat.tree.json", "Galahad: waits to take up combat"]);
    assert_eq!(frame(0.5), [""; 0]);
    assert_eq!(frame(0.5), ["Galahad: lands hit 1"]);
    assert_eq!(frame(0.5), ["Galahad: cuts his recovery short", "Galahad: has taken up combat", "Galahad: hits: 1"]);
    // This closes its input, which ends the game.
    drop(frame);
    assert!(game.wait().unwrap().success());
}

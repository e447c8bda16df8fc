//! The whole loop in a real window: a node is dragged into a subtree and saved, and a separate game runs it.

#![expect(clippy::unwrap_used, reason = "a test that can't go on has failed")]

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use egui::Pos2;
use egui_kittest::kittest::Queryable;
use regraft_app::ui::{App, Location};
use serde_json::{Value, json};

const SIZE: [u32; 2] = [1440, 860];
const REGRAFT: &str = env!("CARGO_BIN_EXE_regraft");

/// A process that ends with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

fn write_project(root: &Path) {
    let boss = json!({ "kind": "slot", "args": { "name": "Combat", "default": "sword" } });
    let stubs = json!({ "combo": { "seconds": 1.5, "safe_after": 1 }, "taunt": { "seconds": 0.2 } });
    let events = json!([{ "tick": 1, "set": { "health": 42 } }]);
    for (path, mut file) in [
        ("regraft.json", json!({})),
        ("game.nodes.json", json!({ "nodes": { "combo": { "role": "action" }, "taunt": { "role": "action" } } })),
        ("boss.tree.json", json!({ "actor": { "health": { "type": "int" } }, "root": boss })),
        ("sword.tree.json", json!({ "root": { "kind": "sequence", "children": [{ "kind": "combo" }] } })),
        ("duel.scenario.json", json!({ "tree": "boss", "dt": 0.05, "ticks": 2400, "stubs": stubs, "events": events })),
    ] {
        file["format"] = json!(1);
        std::fs::write(root.join(path), file.to_string()).unwrap();
    }
}

/// Where the editor draws these widgets, found by laying out the same window without a display.
fn places(root: &Path, data: &Path, names: [&str; 2]) -> [Pos2; 2] {
    let location = Some(Location { root: root.to_owned(), path: "sword.tree.json".to_owned() });
    let builder = egui_kittest::Harness::builder().with_size(SIZE.map(|side| side as f32));
    let mut twin = builder.build_eframe(|creation| App::new(&creation.egui_ctx, None, data, location).unwrap());
    regraft_app::language::Language::English.apply();
    twin.run_steps(4);
    names.map(|name| twin.get_by_label(name).rect().center())
}

#[test]
fn a_node_dragged_into_a_subtree_and_saved_runs_in_a_separate_game() {
    let (project, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let root = project.path().canonicalize().unwrap();
    write_project(&root);
    let [from, to] = places(&root, data.path(), ["Taunt", "Node: Sequence"]);

    let screen = format!("{}x{}x24", SIZE[0], SIZE[1]);
    let mut server = Command::new("Xvfb");
    let server =
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &screen]).stdout(Stdio::piped()).spawn();
    let mut server = Running(server.unwrap());
    let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let xdotool = |words: &str| {
        let output = Command::new("timeout")
            .args(["60", "xdotool"])
            .args(words.split(' '))
            .env("DISPLAY", &display)
            .output()
            .unwrap();
        assert!(output.status.success(), "xdotool {words}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().next().unwrap_or_default().to_owned()
    };

    let mut editor = Command::new(REGRAFT);
    editor.arg(root.join("sword.tree.json")).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
    let _editor = Running(
        editor.env("XDG_DATA_HOME", data.path()).env("WINIT_X11_SCALE_FACTOR", "1").env("LANG", "C").spawn().unwrap(),
    );
    // The title names the tree once the first frame is drawn.
    let window = xdotool("search --sync --onlyvisible --name ^sword");
    xdotool(&format!(
        "windowmove {window} 0 0 windowsize {window} {} {} windowfocus --sync {window} sleep 1",
        SIZE[0], SIZE[1]
    ));

    let mut game = Command::new(REGRAFT);
    let game = game
        .arg("play")
        .arg(root.join("duel.scenario.json"))
        .args(["--headless", "--json"])
        .stdout(Stdio::piped())
        .spawn();
    let mut game = Running(game.unwrap());
    let mut ticks = BufReader::new(game.0.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert_eq!(ticks.next().unwrap()["leaves"], json!([["combo", "running"]]));

    let go = |at: Pos2| format!("mousemove {:.0} {:.0} sleep 0.5", at.x, at.y);
    xdotool(&format!("{} mousedown 1 sleep 0.5 {} {} mouseup 1", go(from), go(from.lerp(to, 0.5)), go(to)));
    // A star in the title marks unsaved work.
    xdotool("search --sync --name ^[*]sword");
    xdotool("key ctrl+s");
    xdotool("search --sync --name ^sword");

    let tick = ticks.find(|tick| tick["leaves"].as_array().unwrap().iter().any(|leaf| leaf[0] == "taunt")).unwrap();
    assert_eq!(tick["leaves"], json!([["combo", "success"], ["taunt", "running"]]));
    assert_eq!(tick["actor"]["health"], 42);

    let mut again = Command::new(REGRAFT);
    again.arg("--reuse-window").arg(root.join("boss.tree.json")).env("XDG_DATA_HOME", data.path());
    assert!(again.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").status().unwrap().success());
    assert_eq!(xdotool("search --sync --name ^boss"), window);
}

//! The `regraft` program, run as a process.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::designer::{guard, write_project};

/// Its exit status, and all that it printed.
pub fn regraft(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_regraft")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

pub fn project(files: &[(&str, Value)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_project(folder.path(), files);
    folder
}

#[test]
fn the_samples_check_test_and_run() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees");
    for (arguments, last_words) in [(["check", "."], "0 errors, 0 warnings\n"), (["test", "."], " 0 failed\n")] {
        let (status, text) = regraft(&samples, &arguments);
        assert!(status == 0 && text.ends_with(last_words), "{text}");
    }
    let (_, table) = regraft(&samples.join("scenarios"), &["run", "building_by_window.scenario.json"]);
    let tick = "   3   0.75s  running  walk_to success, open failure, unlock failure, smash failure, walk_to running";
    assert_eq!(table.lines().nth(3), Some(tick));
}

#[test]
fn the_exit_status_tells_a_bad_file_from_a_wrong_call() {
    let bad = json!({ "format": 1, "root": { "id": "n", "kind": "sequnce" } });
    let folder = project(&[
        ("guard.tree.json", guard()),
        ("bad.tree.json", bad),
        ("a.scenario.json", json!({ "format": 1, "tree": "guard" })),
    ]);
    let (status, text) = regraft(folder.path(), &["check"]);
    assert_eq!(
        (status, text.lines().take(2).collect::<Vec<_>>()),
        (
            1,
            vec![
                "bad.tree.json:5:5: error: node n: there is no node kind `sequnce`",
                "    fix: did you mean `sequence`?",
            ]
        )
    );
    let calls: [&[&str]; 5] = [
        &["run", "a.scenario.json"],
        &["check", "guard.tree.json"],
        &["run", "missing"],
        &["run", "guard.tree.json"],
        &["run"],
    ];
    assert_eq!(calls.map(|call| regraft(folder.path(), call).0), [0, 0, 2, 2, 2]);
}

#[test]
fn a_failing_test_shows_its_first_differing_tick_and_writes_junit() {
    let expect = json!([{ "tick": 1, "status": "running" }, { "tick": 2, "through": 3, "did": ["<walk> & run"] }]);
    let folder = project(&[
        ("guard.tree.json", guard()),
        ("a&b.scenario.json", json!({ "format": 1, "tree": "guard", "ticks": 3, "expect": expect })),
    ]);
    let (status, text) = regraft(folder.path(), &["test", "--junit", "report.xml"]);
    assert_eq!(status, 1);
    assert!(text.contains("tick 2: did") && text.contains("guard.tree.json: node wait wait (1 node)"), "{text}");
    let xml = std::fs::read_to_string(folder.path().join("report.xml")).unwrap();
    assert!(
        xml.contains("failures=\"1\"")
            && xml.contains("a&amp;b.scenario.json")
            && xml.contains("&lt;walk&gt; &amp; run"),
        "{xml}"
    );
}

#[test]
fn a_playing_game_reports_a_broken_save_and_takes_a_good_one_at_the_safe_point() {
    let leaf = |kind: &str| json!({ "format": 1, "root": { "kind": kind } });
    let boss = json!({ "format": 1, "actor": { "health": { "type": "int" } }, "root": { "kind": "slot", "args": { "name": "Combat", "default": "sword" } } });
    let nodes = json!({ "format": 1, "nodes": { "combo": { "role": "action" }, "hide": { "role": "action" } } });
    let stubs = json!({ "combo": { "seconds": 1, "safe_after": 1 } });
    let scenario = json!({ "format": 1, "tree": "boss", "dt": 0.02, "ticks": 3000, "stubs": stubs, "events": [{ "tick": 1, "set": { "health": 42 } }] });
    let folder = project(&[
        ("boss.tree.json", boss),
        ("sword.tree.json", leaf("combo")),
        ("boss.nodes.json", nodes),
        ("a.scenario.json", scenario),
    ]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_regraft"));
    command.current_dir(folder.path()).args(["play", "a.scenario.json", "--headless", "--json"]);
    let mut game = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut ticks = BufReader::new(game.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut notes = BufReader::new(game.stderr.take().unwrap()).lines().map(Result::unwrap);
    ticks.next().unwrap();
    std::fs::write(folder.path().join("sword.tree.json"), "{\n  \"format\": 1,\n  \"root\": {").unwrap();
    assert_eq!(notes.next().unwrap(), "sword.tree.json:3:11: error: the file ends too early");
    write_project(folder.path(), &[("sword.tree.json", leaf("hide"))]);
    let swap = ticks
        .find(|tick| tick["leaves"] != json!([["combo", "running"]]) && tick["leaves"] != json!([["combo", "success"]]))
        .unwrap();
    game.kill().and_then(|()| game.wait()).unwrap();
    // The combo is unsafe to its end, so it is never aborted. Only a save that lands between two combos waits for nothing.
    assert!(
        [json!([["combo", "success"], ["hide", "running"]]), json!([["hide", "running"]])].contains(&swap["leaves"]),
        "{swap}"
    );
    assert_eq!(swap["actor"]["health"], 42);
}

#[test]
fn control_characters_are_spelled_out_and_no_line_is_endless() {
    let log = json!({ "id": "n", "kind": "log", "name": "\u{1b}[2J", "args": { "message": "\u{1b}]0;title\u{7}\r" }, "\u{9b}": 1 });
    let long = |end| format!("{}{end}", "x".repeat(100_000));
    let folder = project(&[
        (
            "a.tree.json",
            json!({ "format": 1, "actor": { "s": { "type": "string", "default": long("seen") } }, "root": log }),
        ),
        (
            "a.scenario.json",
            json!({ "format": 1, "tree": "a", "ticks": 1, "expect": [{ "tick": 1, "keys": { "s": long("\u{7f}meant") } }] }),
        ),
    ]);
    for (call, wanted) in
        [(&["check"][..], r"\u{9b}"), (&["run", "a.scenario.json"], r"\u{1b}]0;title"), (&["test"], r"\u{7f}meant")]
    {
        let (_, text) = regraft(folder.path(), call);
        assert!(text.len() < 3000 && text.contains(wanted), "{text}");
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    }
}

fn reverse_fields(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(reverse_fields),
        Value::Object(fields) => {
            *fields = std::mem::take(fields).into_iter().rev().collect();
            fields.values_mut().for_each(reverse_fields);
        }
        _ => {}
    }
}

#[test]
fn the_order_of_fields_changes_no_run() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees");
    let reversed = TempDir::new().unwrap();
    let paths = regraft_formats::project_files(&samples).unwrap();
    for path in &paths {
        let mut json = serde_json::from_slice(&std::fs::read(samples.join(path)).unwrap()).unwrap();
        reverse_fields(&mut json);
        // A scene lists its NPCs in the order of their turns, which is how a group settles its ties.
        if let Some(Value::Object(things)) = json.pointer_mut("/scene/things")
            && things.values().filter(|thing| thing.get("tree").is_some()).count() > 1
        {
            *things = std::mem::take(things).into_iter().rev().collect();
        }
        regraft_formats::save(&reversed.path().join(path), &json.to_string()).unwrap();
    }
    for path in paths.iter().filter(|path| path.ends_with(".scenario.json")) {
        assert_eq!(regraft(reversed.path(), &["run", path]), regraft(&samples, &["run", path]), "{path}");
    }
}

#[test]
fn a_scenarios_conflict_is_found_while_its_tree_has_errors() {
    let conflicts = json!([{ "about": "value", "field": ["ticks"], "ours": 5, "theirs": 3 }]);
    let folder = project(&[
        ("guard.tree.json", json!({ "format": 1, "root": { "kind": "wiat" } })),
        ("day.scenario.json", json!({ "format": 1, "tree": "guard", "conflicts": conflicts })),
    ]);
    let (status, text) = regraft(folder.path(), &["check", "day.scenario.json"]);
    assert!(status == 1 && text.contains("merge conflict: `ticks`"), "{text}");
}

//! Exploring and replaying, in the editor and on the command line.

use egui::{Key, Modifiers};
use serde_json::{Value as Json, json};

use crate::command_line::{project, regraft};
use crate::designer::Designer;

/// It flees below `threshold`, and after fleeing waits for something that never comes.
fn files(threshold: u32) -> Vec<(&'static str, Json)> {
    let walk = |id: &str, target: &str| json!({ "id": id, "kind": "walk_to", "name": id, "args": { "target": { "key": target } } });
    let hide = json!({ "id": "hide", "kind": "wait_until", "name": "Hide", "args": { "when": "is_safe" } });
    let flee = json!({ "id": "low", "kind": "guard", "name": "Hurt", "args": { "when": format!("health < {threshold}"), "aborts": "lower_priority" },
        "children": [{ "id": "steps", "kind": "sequence", "children": [walk("Flee", "camp"), hide, walk("Return", "post")] }] });
    let actor = json!({ "health": { "type": "int", "default": 100 }, "camp": { "type": "entity" }, "post": { "type": "entity" } });
    let root = json!({ "id": "top", "kind": "selector", "children": [flee, walk("Patrol", "post")] });
    let events = json!([{ "tick": 1, "set": { "post": 1, "camp": 2 } }, { "tick": 3, "set": { "health": 40 } }, { "tick": 9, "set": { "health": 10 } }]);
    vec![
        (
            "guard.tree.json",
            json!({ "format": 1, "actor": actor, "locals": { "is_safe": { "type": "bool" } }, "root": root }),
        ),
        ("hurt.scenario.json", json!({ "format": 1, "tree": "guard", "ticks": 20, "events": events })),
    ]
}

fn json_lines(text: &str) -> Vec<Json> {
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

#[test]
fn explore_prints_its_findings_and_writes_scenarios_that_fail_as_tests() {
    let folder = project(&files(25));
    let (status, text) = regraft(folder.path(), &["explore", ".", "--json", "--out", "found"]);
    let lines = json_lines(&text);
    let briefs: Vec<_> = lines.iter().map(|line| json!([line["finding"], line["tree"], line["node"]])).collect();
    assert_eq!(
        (status, briefs),
        (1, vec![json!(["stuck", "guard", "hide"]), json!(["never_runs", "guard", "Return"])])
    );
    assert!(lines[1]["scenario"].is_null() && text.contains("guard: complete"), "{text}");
    let (status, text) = regraft(folder.path(), &["test", lines[0]["scenario"].as_str().unwrap()]);
    assert!(status == 1 && text.contains("Never: Hide runs"), "{text}");

    let (status, text) = regraft(folder.path(), &["explore", "--tree", "gaurd"]);
    assert!(status == 2 && text.contains("guard"), "{text}");
}

#[test]
fn replay_lists_the_recordings_that_an_edit_changes() {
    let folder = project(&files(25));
    let root = folder.path();
    assert_eq!(regraft(root, &["run", "hurt.scenario.json", "--record", "recordings/hurt.recording.json"]).0, 0);
    let last_line = |path: &str| {
        let (status, text) = regraft(root, &["replay", path, "--json"]);
        (status, json_lines(&text).pop().unwrap_or(text.into()))
    };
    assert_eq!(last_line("recordings").1["first_difference"], Json::Null);

    crate::designer::write_project(root, &files(50));
    let (status, line) = last_line("recordings/hurt.recording.json");
    assert_eq!((status, &line["first_difference"]["tick"]), (1, &json!(3)));
    assert_eq!(line["first_difference"]["replayed"], "aborts Patrol, starts Flee");

    std::fs::write(root.join("recordings/cut.recording.json"), "{ \"format\": 2,\n \"steps\": [").unwrap();
    let (status, text) = regraft(root, &["replay", "recordings"]);
    assert!(status == 1 && text.contains("hurt.recording.json at tick 3"), "{text}");
    assert!(text.contains("cut.recording.json:2:11: error: this recording is damaged"), "{text}");
}

#[test]
fn a_finding_is_opened_kept_as_a_test_and_dismissed_for_good() {
    let mut it = Designer::with(&files(25));
    it.chord(Modifiers::SHIFT, Key::F6);
    it.wait_until("it has explored", |it| it.sees("Findings: 2"));
    it.click_at(it.rect_starting("Stuck in Hide").left_center() + egui::vec2(40.0, 0.0));
    assert_eq!((it.editor().preview.tick_number(), it.editor().selection()), (1, vec!["hide".to_owned()]));
    assert!(it.editor().workspace.dirty().is_empty());

    it.click("Keep as a test");
    assert_eq!(regraft(&it.path(""), &["test", "scenarios/guard_stuck.scenario.json"]).0, 1);
    for left in ["Findings: 1", "Nothing was found"] {
        let row = it.rect_starting(if left == "Findings: 1" { "Return never runs" } else { "Stuck in Hide" });
        it.click_at(egui::pos2(it.rect("Keep as a test").right() + 14.0, row.center().y));
        it.must_see(left);
    }
    it.ctrl(Key::S);
    let (status, text) = regraft(&it.path(""), &["explore"]);
    assert!(status == 0 && text.contains("0 findings, 2 dismissed"), "{text}");
}

#[test]
fn an_open_recording_is_replayed_after_each_edit() {
    let mut it = Designer::with(&files(25));
    regraft(&it.path(""), &["run", "hurt.scenario.json", "--record", "recordings/ambush.recording.json"]);
    it.panel("Replay");
    it.click("ambush");
    it.must_see("Today's trees decide just as in ambush");

    it.select("Hurt");
    it.press(Key::Enter);
    it.answer("health < 50");
    it.must_see("first decide differently at tick 3");
    it.must_see("aborts Patrol, starts Flee");
    it.must_see("the game's answers are unknown");
    it.must_see("health < 25");
    assert_eq!(it.editor().preview.tick_number(), 3);

    it.click("With today's trees");
    assert_eq!((it.editor().preview.span(), it.editor().selection()), (1..=3, vec!["Flee".to_owned()]));
    it.click("Go on with stubs");
    assert_eq!(it.editor().preview.span(), 1..=20);
    it.ctrl(Key::Z);
    it.must_see("Today's trees decide just as in ambush");
}

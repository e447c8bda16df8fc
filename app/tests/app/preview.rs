//! Stepping, rewinding, asking why, and keeping the answer.

use egui::{Key, Modifiers, vec2};
use regraft_formats::{Property, SourceFile};
use serde_json::json;

use crate::designer::Designer;

fn did(it: &Designer) -> String {
    it.editor().preview.agent().unwrap().did().join(", ")
}

#[test]
fn a_first_start_steps_to_the_window_at_tick_three() {
    let mut it = Designer::with_samples();
    (0..3).for_each(|_| it.click("Step"));
    for node in ["Open door", "Unlock door", "Smash door", "By the door (Sequence)"] {
        it.must_see(&format!("Node: {node}, Failure"));
    }
    [
        "Node: By the window (Sequence), Running",
        "Node: Walk to door, Success",
        "Node: Go through door, Ready",
        "alarm = 0",
    ]
    .into_iter()
    .for_each(|text| it.must_see(text));
    it.select("By the window");
    it.must_see("It got its turn at");
    it.click("Step back");
    it.must_see("Node: Walk to door, Running");
    it.click_at(it.rect("Timeline strip").left_center() + vec2(4.0, 0.0));
    assert_eq!(it.editor().preview.tick_number(), 1);
}

#[test]
fn a_link_in_an_answer_goes_to_its_node() {
    let mut it = Designer::with_samples();
    it.step(4);
    it.select("By the window");
    it.click("By the door ");
    assert_eq!(it.editor().selected().unwrap().name, "By the door");
}

#[test]
fn stepping_node_by_node_walks_through_one_tick() {
    let mut it = Designer::with_samples();
    (0..2).for_each(|_| it.press(Key::F11));
    it.must_see("Node: By the door (Sequence), Running");
    it.must_see("Node: Walk to door, Ready");
    it.press(Key::F10);
    it.must_see("Node: Walk to door, Running");
    assert_eq!(it.editor().preview.tick_number(), 1);
}

#[test]
fn play_pauses_at_a_breakpoint() {
    let mut it = Designer::with_samples();
    it.select("Smash");
    it.press(Key::F9);
    it.press(Key::F5);
    it.wait_until("it pauses", |it| !it.editor().preview.is_playing);
    it.must_see("Paused at a breakpoint");
    it.must_see("Node: Smash door, Running");
    assert_eq!(it.editor().preview.tick_number(), 3);
}

#[test]
fn forcing_a_result_in_the_past_starts_a_new_future_that_saves_as_a_test() {
    let mut it = Designer::with_samples();
    it.step(5);
    (0..3).for_each(|_| it.chord(Modifiers::SHIFT, Key::F10));
    it.select("Unlock");
    it.command("Force to succeed");
    assert_eq!(*it.editor().preview.run().unwrap().span().end(), 2);
    it.step(1);
    it.must_see("Node: Open the door (Selector), Success");
    it.command("Save as an exact test");
    it.answer("forced");
    let file = SourceFile::read(it.editor().workspace.root(), "scenarios/forced.scenario.json").unwrap();
    assert_eq!((file.scenario().unwrap().ticks, file.scenario().unwrap().events.len()), (3, 1));
    it.press(Key::F6);
    it.must_see(" 0 failed");
    it.select("Open door");
    it.press(Key::Delete);
    it.press(Key::F6);
    it.must_see("forced tick 3, did: expected");
}

#[test]
fn the_scene_is_edited_by_toggling_and_dragging_and_decides_the_results() {
    let mut it = Designer::with_samples();
    it.click("Thing: door");
    it.click("locked");
    let things = |it: &Designer| it.editor().preview.scenario().unwrap().scene.clone().unwrap().things;
    assert!(!things(&it)["door"].is.contains(&Property::Locked));
    it.step(3);
    assert!(did(&it).starts_with("walk_to: success, open: success"));
    it.chord(Modifiers::SHIFT, Key::F5);
    let (before, visitor) = (things(&it)["visitor"].at, it.rect("Thing: visitor").center());
    it.drag(visitor, visitor - vec2(60.0, 0.0));
    assert!(things(&it)["visitor"].at[0] < before[0] - 1.0);
    it.step(3);
    assert_eq!(did(&it), "walk_to: running");
}

#[test]
fn a_tree_with_no_scenario_previews_with_stubs_that_can_be_edited() {
    let mut it = Designer::with_guard();
    it.step(2);
    assert_eq!(did(&it), "walk_to: running");
    it.panel("Stubs");
    it.click("Stub for Walk to");
    it.fill("Duration", "0.5");
    it.press(Key::Enter);
    assert_eq!((it.editor().preview.tick_number(), did(&it)), (2, "walk_to: success".to_owned()));
    it.click("health = 100");
    it.fill("Value of health", "7");
    it.press(Key::Enter);
    it.press(Key::Escape);
    it.step(1);
    it.must_see("health = 7");
}

#[test]
fn the_preview_takes_a_save_through_the_watcher_at_the_safe_point() {
    let mut it = Designer::with_samples();
    it.command("boss_duel");
    it.wait_until("the combo starts", |it| (it.step(1), did(it).ends_with("combo: running")).1);
    it.command("Replay after every edit");
    it.command("combat/sword");
    it.select("Combo");
    it.press(Key::K);
    it.answer("shoot");
    let running = |it: &Designer| {
        it.editor()
            .preview
            .run()
            .unwrap()
            .simulation()
            .sources()
            .tree("combat/sword")
            .unwrap()
            .nodes()
            .any(|node| node.kind == "shoot")
    };
    assert!(!running(&it));
    it.ctrl(Key::S);
    it.wait_until("the watcher has seen the save", |it| running(it));
    it.step(1);
    it.must_see("Switch pending: combat/sword waits for Combo");
    it.wait_until("the combo is aborted", |it| (it.step(1), did(it).contains("combo: aborted")).1);
    assert!(did(&it).ends_with("shoot: running"));
}

#[test]
fn a_click_on_an_npc_follows_it_and_a_slot_is_swapped_by_hand() {
    let mut it = Designer::with_samples();
    it.command("guard_alarm");
    it.click("Thing: archer");
    assert_eq!(it.editor().preview.agent().unwrap().view.tags, ["archer"]);
    it.command("boss_duel");
    it.click("Slot Combat");
    it.click("combat/bow");
    it.step(1);
    assert_eq!(it.editor().preview.agent().unwrap().view.slots[0].tree.as_deref(), Some("combat/bow"));
}

#[test]
fn a_tick_that_only_waits_names_the_wait() {
    let wait = serde_json::json!({ "format": 1, "root": { "kind": "sequence", "children": [{ "kind": "wait" }] } });
    let mut it = Designer::with(&[("idle.tree.json", wait)]);
    it.step(2);
    assert!(it.labels().iter().any(|row| row.starts_with("1–2") && row.ends_with("Wait 1 s")), "{:?}", it.labels());
}

/// A tree that is large enough for the preview to restart on another thread.
fn with_large_tree() -> Designer {
    let padding: Vec<_> = (0..2100).map(|_| serde_json::json!({ "kind": "log" })).collect();
    let tree = serde_json::json!({ "format": 1, "actor": {}, "editor": { "folded": ["rest"] },
        "root": { "kind": "sequence", "children": [
            { "id": "first", "kind": "wait", "name": "First" },
            { "id": "second", "kind": "wait", "name": "Second" },
            { "id": "rest", "kind": "sequence", "children": padding } ] } });
    Designer::with(&[("large.tree.json", tree)])
}

#[test]
fn a_large_trees_preview_takes_up_the_last_of_several_edits() {
    let mut it = with_large_tree();
    it.select("First");
    (0..3).for_each(|_| it.press(Key::D));
    it.wait_until("the preview restarted", |it| !it.editor().preview.is_restarting());
    assert_eq!(it.editor().preview.sources().unwrap().tree("large"), Some(&it.tree()));
    assert!(it.tree().root.unwrap().children[0].disabled);
}

#[test]
fn a_step_straight_after_an_edit_of_a_large_tree_runs_the_edit() {
    let mut it = with_large_tree();
    it.select("First");
    it.press(Key::D);
    it.press(Key::F10);
    assert_eq!(it.editor().preview.tick_number(), 1);
    assert_eq!(&*it.editor().preview.agent().unwrap().view.trees[0].running[0], "second");
}

#[test]
fn a_step_straight_after_breaking_or_mending_a_large_tree_goes_by_the_edit() {
    let mut it = with_large_tree();
    it.select("First");
    it.press(Key::W);
    it.answer("guard");
    it.press(Key::F10);
    it.must_see("The preview can't start");
    it.ctrl(Key::Z);
    it.press(Key::F10);
    assert_eq!(it.editor().preview.tick_number(), 1);
}

#[test]
fn past_ticks_are_shown_by_the_trees_that_they_ran_and_a_moved_wait_keeps_its_start() {
    let waits = json!([
        { "id": "short", "kind": "wait", "args": { "seconds": 0.1 } },
        { "id": "long", "kind": "wait", "args": { "seconds": 60 } },
    ]);
    let main = json!({ "format": 1, "actor": {}, "root": { "id": "top", "kind": "sequence", "children": waits } });
    let mut it = Designer::with(&[("guard.tree.json", main)]);
    it.command("Replay after every edit");
    it.step(5);
    it.select("Wait 60");
    let start = it.labels().into_iter().find(|label| label.contains("has been running since")).unwrap();
    it.select("Wait 0.1");
    it.fill("Seconds", "7");
    it.press(Key::Enter);
    it.select("Sequence");
    it.command("Extract a subtree");
    it.answer("steps");
    it.ctrl(Key::S);
    let has_moved = |it: &mut Designer| it.editor().preview.agent().unwrap().view.trees.len() == 2;
    it.wait_until("the NPC has taken the save", |it| (it.step(1), has_moved(it)).1);
    it.command("steps");
    it.select("Wait 60");
    it.must_see(&start);
    let first = it.editor().preview.versions_at(1).next().unwrap().tree("guard").unwrap();
    assert_eq!(first.root.as_ref().unwrap().children[0].args["seconds"], json!(0.1).into());
}

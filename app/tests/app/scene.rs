//! Arranging a scene, playing in it, and keeping that as events and tests.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use regraft_formats::{Intent, ScenarioDoc, ThingKind};
use serde_json::json;

use crate::designer::Designer;

fn scenario(it: &Designer) -> ScenarioDoc {
    it.editor().preview.edited_scenario(&it.editor().workspace).unwrap().into_owned()
}

/// The point of the screen that is this far across and down the scene's ground, from its middle.
fn ground(it: &Designer, x: f32, y: f32) -> Pos2 {
    it.rect("Ground").center() + vec2(x, y)
}

fn with_scene() -> Designer {
    let mut it = Designer::with(&[
        ("game.nodes.json", json!({ "format": 1 })),
        ("guard.tree.json", json!({ "format": 1, "actor": {} })),
    ]);
    it.click("Add a scene");
    it
}

/// A guard that patrols two posts, and investigates noises.
fn with_patrol() -> Designer {
    let mut it = with_scene();
    it.click("Route");
    for (x, y) in [(-100.0, -20.0), (-20.0, -20.0)] {
        it.click_at(ground(&it, x, y));
    }
    it.press(Key::Escape);
    for node in ["priority Brain", "Investigate (stimulus noise, at -> heard_at)", "walk to point heard_at"] {
        it.add(node);
    }
    it.select("Brain");
    it.add("Patrol (for each post in route)");
    it.add("walk to post");
    it.click("Add the missing keys: heard_at, post");
    assert_eq!(**it.editor().workspace.problems(), []);
    it
}

fn make_noise(it: &mut Designer) {
    it.click("Noise");
    it.click_at(ground(it, -60.0, 30.0));
    it.click("Select");
}

#[test]
fn a_scene_brings_its_nodes_and_can_be_arranged_before_the_tree_runs() {
    let mut it = with_scene();
    assert!(it.editor().workspace.kinds().get("watch_for_enemies").is_some());
    it.must_see("The preview can't start");
    it.click("Wall");
    it.drag(ground(&it, 0.0, -40.0), ground(&it, 0.0, 40.0));
    it.click("Add a thing");
    it.click("Bush");
    let spot = ground(&it, 70.0, 10.0);
    it.click_at(spot);
    assert!(it.rect("Thing: bush").center().distance(spot) < 2.0);
    let things = scenario(&it).scene.unwrap().things;
    let [width, height] = things["wall"].size.unwrap();
    assert!(things["wall"].kind == ThingKind::Wall && width == 0.4 && height > 3.0);

    it.press(Key::Delete);
    assert!(!it.sees("Thing: bush"));
    let small = it.rect("Ground").area();
    it.press(Key::V);
    assert!(it.rect("Ground").area() > 3.0 * small);
}

#[test]
fn a_route_is_a_list_of_things_that_follows_a_rename_and_is_edited_under_keys() {
    let mut it = with_patrol();
    let route = |it: &Designer| scenario(it).scene.unwrap().things["npc"].keys["route"].clone();
    it.click("Thing: marker");
    it.click("Rename marker");
    it.answer("gate");
    assert_eq!(route(&it), json!(["gate", "marker_2"]));
    it.panel("Keys");
    it.click("Add to Value of route");
    it.click("Add player");
    it.click("Add gate");
    it.click("Remove marker_2");
    assert_eq!(route(&it), json!(["gate", "player", "gate"]));
}

#[test]
fn the_keys_steer_the_player_and_a_click_makes_a_noise_while_it_plays() {
    let mut it = with_patrol();
    let shape = it.shape();
    it.press(Key::F5);
    it.hover(ground(&it, 0.0, 40.0));
    for pressed in [true, false] {
        it.harness.event(Event::Key {
            key: Key::A,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        });
        it.harness.run_steps(20);
    }
    it.click_at(ground(&it, -60.0, 30.0));
    it.press(Key::F5);
    let stage = it.editor().preview.stage().unwrap();
    let [x, y] = stage.things[stage.find("player").unwrap()].thing.at;
    assert!((17.0..19.0).contains(&x) && y == 12.0, "{x}, {y}");
    assert_eq!(scenario(&it).events.len(), 3);
    assert_eq!(it.shape(), shape);
    it.must_see("Node: Walk to point heard_at, Running");

    // Neither a key that is held through a reset, nor a right click while paused, replaces that walk.
    it.press(Key::F5);
    it.harness.event(Event::Key {
        key: Key::W,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    });
    it.settle();
    let events = scenario(&it).events;
    it.chord(Modifiers::SHIFT, Key::F5);
    it.click_with(ground(&it, 0.0, 40.0), PointerButton::Secondary, Modifiers::NONE, 1);
    assert_eq!(scenario(&it).events, events);
}

#[test]
fn an_event_outlasts_a_reset_replays_after_an_edit_and_can_be_dragged_and_deleted() {
    let mut it = with_patrol();
    it.step(4);
    make_noise(&mut it);
    it.chord(Modifiers::SHIFT, Key::F5);
    it.step(8);
    it.must_see("Node: Walk to point heard_at, Running");

    it.select("Walk to point");
    it.press(Key::K);
    it.answer("look around");
    assert_eq!(it.editor().preview.tick_number(), 8);
    it.must_see("Node: Look around 2 s, Running");

    let marker = it.rect_starting("Tick 5: Noise").center();
    it.drag(marker, marker + vec2(it.rect("Timeline strip").width() / 12.0 * 5.0, 0.0));
    assert_eq!(scenario(&it).events[0].tick, 10);
    it.must_see("Node: Walk to post, Running");
    it.press(Key::Delete);
    it.press(Key::Delete);
    assert_eq!(scenario(&it).events, []);
    assert!(it.shape().contains("Look around"));
}

#[test]
fn a_test_of_intent_is_a_copy_and_its_failure_opens_at_its_tick() {
    let mut it = with_patrol();
    it.step(6);
    make_noise(&mut it);
    it.click_with(it.node("Investigate").center(), PointerButton::Secondary, Modifiers::NONE, 1);
    it.click_at(it.rect_ending("Test ⏵").center());
    it.click("Test that it never runs");
    it.press(Key::Enter);
    assert!(matches!(scenario(&it).intents[..], [Intent::Never { .. }]));
    let original = it.editor().workspace.sources().get("scenarios/guard.scenario.json").unwrap();
    assert!(!original.scenario().unwrap().is_test());

    it.press(Key::F6);
    it.chord(Modifiers::SHIFT, Key::F5);
    it.click("guard_test Never: Investigate runs · Seed 0, tick 7: it happened");
    assert_eq!((it.editor().preview.tick_number(), it.editor().preview.seed()), (7, Some(0)));

    it.click("Sort of While");
    it.click("A condition holds");
    it.fill("While", "time() < 0.5");
    it.press(Key::F6);
    it.must_see("2 passed, 0 failed");
}

#[test]
fn what_is_done_by_hand_never_changes_an_exact_test() {
    let mut it = Designer::with_samples();
    let path = "scenarios/building_by_window.scenario.json";
    let before = it.editor().workspace.sources().get(path).cloned().unwrap();
    it.step(1);
    it.click("Thing: door");
    it.click("locked");
    it.ctrl(Key::S);
    assert_eq!(std::fs::read_to_string(it.path(path)).unwrap(), before.text().unwrap());
    assert_eq!(scenario(&it).events.len(), 1);
    it.ctrl(Key::Z);
    assert_eq!(Some(&scenario(&it)), before.scenario());
}

#[test]
fn a_scenario_is_made_and_duplicated() {
    let mut it = with_patrol();
    make_noise(&mut it);
    let original = scenario(&it);
    it.command("Duplicate the scenario");
    it.answer("copy");
    assert_eq!(scenario(&it), original);
    it.command("New scenario");
    it.answer("blank");
    assert_eq!(scenario(&it), ScenarioDoc::new("guard"));
    assert!(it.path("scenarios/copy.scenario.json").exists() && it.path("scenarios/blank.scenario.json").exists());
}

#[test]
fn the_canvas_shows_timers_guards_values_a_slots_action_and_earlier_results() {
    let mut it = Designer::with_samples();
    it.command("stealth_flee");
    it.command("watchman.tree");
    it.step(25);
    for text in [
        "Live: Flee: health = 80",
        "Live: Engage: enemy = player",
        ": \u{e3d0} Combo enemy",
        "Node: Set is_alert = true, Success earlier",
    ] {
        it.must_see(text);
    }
    it.must_see("health = 100 → 80");
    let rows: Vec<_> = it.labels().into_iter().filter(|label| label.contains(" ·  ")).collect();
    assert!(rows.len() < 10 && rows.iter().filter(|row| row.contains("Watch for enemies")).count() <= 1, "{rows:?}");

    let mut it = Designer::with(&[(
        "idle.tree.json",
        json!({ "format": 1, "root": { "kind": "wait", "args": { "seconds": 2 } } }),
    )]);
    it.step(3);
    it.must_see("Live: Wait 2 s: 1.5 s");
}

#[test]
fn an_archetype_is_edited_in_its_column_and_a_playing_npc_takes_the_change() {
    let mut it = Designer::with_samples();
    it.command("scenarios/stealth.scenario");
    it.press(Key::F5);
    it.panel("Archetypes");
    it.fill("sight of swordsman", "3");
    it.press(Key::Enter);
    it.click("Weapon of swordsman");
    it.click("watchman/bow");
    it.settle();
    let view = &it.editor().preview.agent().unwrap().view;
    assert!(it.editor().preview.is_playing);
    assert_eq!(view.slots[0].tree.as_deref(), Some("watchman/bow"));
    it.must_see("sight = 3.0");

    it.click("Reset sight of swordsman");
    assert!(it.editor().workspace.project().archetypes["swordsman"].keys.is_empty());
    it.click("More for swordsman");
    it.click("Rename…");
    it.answer("knight");
    assert_eq!(scenario(&it).tree, "knight");
}

//! The editor with a connected game.

use egui::Key;
use regraft::live::LinkOptions;
use regraft::{Nodes, Runtime, Status, Value};
use serde_json::json;

use crate::designer::Designer;
use crate::game_process::{GameProcess, combat, files};

#[track_caller]
fn wait_to_see(it: &mut Designer, text: &str) {
    it.wait_until(&format!("`{text}` showed"), |it| it.sees(text));
}

fn open(it: &mut Designer, tree: &str) {
    it.command(tree);
    assert_eq!(it.editor().open_tree().unwrap().name(), tree);
}

fn pick(it: &mut Designer, name: &str) {
    it.panel("Game");
    let is_listed = |it: &mut Designer| it.editor().game.session().is_some_and(|session| !session.agents.is_empty());
    it.wait_until("the agents were listed", is_listed);
    it.fill("Find an NPC", name);
    it.wait_until("the list was filtered", |it| it.editor().game.session().unwrap().agents.len() == 1);
    it.settle();
    it.click_at(it.rect("Find an NPC").center_bottom() + egui::vec2(0.0, 14.0));
    it.wait_until("a tick came", |it| it.editor().preview.feed.as_ref().is_some_and(|feed| feed.newest() > 0));
    it.settle();
}

/// The boss is paused in the first tick of its first leap, by a breakpoint from before the game started.
fn at_the_first_leap() -> (Designer, GameProcess) {
    let mut it = Designer::with(&files());
    open(&mut it, "combat");
    it.select("Leap");
    it.press(Key::F9);
    let game = GameProcess::start(&it.path(""), &["--wait-for-editor"]);
    wait_to_see(&mut it, "Paused at a breakpoint");
    it.panel("Game");
    (it, game)
}

fn change_move(it: &mut Designer, from: &str, to: &str) {
    it.select(from);
    it.press(Key::K);
    it.answer(to);
}

#[test]
fn a_breakpoint_stops_the_first_tick_and_the_agent_steps_and_takes_a_key() {
    let (mut it, game) = at_the_first_leap();
    it.must_see("Node: Leap, Running");
    it.must_see("has been running since");
    assert!((it.editor().preview.agent().unwrap().view.clock - 0.02).abs() < 1e-6);
    it.click("rage = 0");
    it.fill("Value of rage", "7");
    it.press(Key::Enter);
    it.press(Key::Escape);
    (0..2).for_each(|_| it.click("Step"));
    it.wait_until("it stepped", |it| it.editor().preview.tick_number() == 2);
    let tick = it.editor().preview.agent().unwrap();
    assert!((tick.view.clock - 0.04).abs() < 1e-6 && tick.key("rage") == Some(&Value::Int(7)), "{tick:?}");
    it.command("Clear all breakpoints");
    it.click("Play");
    it.wait_until("it ran on", |it| it.editor().preview.tick_number() > 10);
    game.must_do("leap");
}

#[test]
fn a_save_says_who_waits_and_then_that_it_landed_and_the_breakpoint_outlasts_it() {
    let (mut it, game) = at_the_first_leap();
    change_move(&mut it, "Leap", "roar");
    it.ctrl(Key::S);
    wait_to_see(&mut it, "1 waiting for Leap");
    it.click("Play");
    wait_to_see(&mut it, "1 NPC restarted");
    it.must_see("1 NPC left Leap in combat: it was removed");
    it.wait_until("the new node hit it", |it| {
        it.editor().preview.hit.is_some() && it.editor().preview.tick_number() > 40
    });
    assert!(it.editor().preview.agent().unwrap().did().contains(&"roar: running".to_owned()));

    regraft_formats::save(&it.path("combat.tree.json"), &combat("fly").to_string()).unwrap();
    wait_to_see(&mut it, "its last good version runs on. combat.tree.json:1");
    drop(it);
    game.must_do("roar");
}

#[test]
fn unsaved_edits_run_in_one_npc_until_they_are_taken_back_or_it_is_let_go() {
    let mut it = Designer::with(&files());
    let game = GameProcess::start(&it.path(""), &[]);
    pick(&mut it, "boss");
    it.press(Key::Escape);
    open(&mut it, "combat");
    change_move(&mut it, "Leap", "roar");
    for undo in ["Take back", "Back to the preview"] {
        it.click("Try edits");
        wait_to_see(&mut it, "Take back");
        game.must_do("roar");
        it.click(undo);
        game.must_do("leap");
        it.wait_until("the trial ended", |it| !it.sees("Take back"));
    }
    assert_eq!(it.on_disk("combat.tree.json").root.unwrap().kind, "leap");
}

#[test]
fn the_same_npc_is_followed_after_a_restart_and_a_recording_opens_without_the_game() {
    let mut it = Designer::with(&files());
    let first = GameProcess::start(&it.path(""), &[]);
    pick(&mut it, "MINI");
    assert_eq!(it.editor().open_tree().unwrap().name(), "idler");
    drop(first);
    wait_to_see(&mut it, "No game is connected");
    let second = GameProcess::start(&it.path(""), &[]);
    it.wait_until("it was followed again", |it| {
        it.editor().preview.is_playing && it.editor().preview.tick_number() > 3
    });
    it.settle();
    it.click("Record");
    let from = it.editor().preview.feed.as_ref().unwrap().record_from.unwrap();
    let recorded = it.editor().preview.tick(from).unwrap().clone();
    it.wait_until("more ticks came", |it| it.editor().preview.tick_number() > from + 5);
    it.click("Stop and save…");
    it.press(Key::Enter);
    let folder = it.folder.clone();
    drop((it, second));

    let mut it = Designer::start(folder);
    it.panel("Game");
    it.click("More for Game");
    it.click("Open the recording minion");
    let first = it.editor().preview.agent().unwrap();
    assert_eq!((&first.events, &first.view), (&recorded.events, &recorded.view));
    it.must_see("Node: Idle, ");
    it.must_see("Today's trees decide just as in minion");
    it.click("Play");
    it.wait_until("it played to the end", |it| !it.editor().preview.is_playing);
    assert!(it.editor().preview.tick_number() > 5);

    std::fs::write(it.path("recordings/minion.recording.json"), r#"{ "format": 3 }"#).unwrap();
    it.click("More for Game");
    it.click("Open the recording minion");
    it.must_see("a newer Regraft recorded it");
}

#[test]
fn a_game_on_another_disk_gives_its_nodes_and_gets_the_saves() {
    let mut nodes = Nodes::<()>::new();
    for name in ["leap", "roar", "idle", "breathe_fire"] {
        nodes.action(name, |_, _| Status::Running);
    }
    let mut runtime = Runtime::from_files([("combat.tree.json", combat("idle").to_string())], nodes);
    let (game, mut agent) =
        (runtime.open_link(LinkOptions::new("Devkit")).unwrap(), runtime.spawn("combat", 0).unwrap());
    runtime.tick(&mut agent, &mut (), 0.02);
    let mut it = Designer::with(&files());
    let mut play_until = |it: &mut Designer, kind: &str| {
        crate::game_process::eventually(kind, || {
            it.harness.step();
            runtime.serve([(7, "dragon", &mut agent)]);
            runtime.tick(&mut agent, &mut (), 0.02);
            (runtime.sources().tree("combat")?.root.as_ref()?.kind == kind && it.sees("1 NPC restarted")).then_some(())
        })
    };
    it.command("Connect by address");
    it.answer(&format!("{} {}", game.address, game.token));
    play_until(&mut it, "leap");

    open(&mut it, "combat");
    change_move(&mut it, "Leap", "breathe fire");
    it.ctrl(Key::S);
    play_until(&mut it, "breathe_fire");
    it.click("More for Game");
    it.click("Save the game's nodes into the project");
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(it.path("game.nodes.json")).unwrap()).unwrap();
    assert_eq!(saved["nodes"]["breathe_fire"]["role"], json!("action"));
}

#[test]
fn a_respawned_npc_is_followed_again_and_its_recording_is_kept() {
    let mut it = Designer::with(&files());
    let mut nodes = Nodes::<()>::new();
    ["leap", "roar", "idle"].into_iter().for_each(|name| _ = nodes.action(name, |_, _| Status::Running));
    let mut runtime = Runtime::load(it.path(""), nodes).unwrap();
    runtime.open_link(LinkOptions::new("Arena").project(it.path(""))).unwrap();
    let mut agent = runtime.spawn("boss", 0).unwrap();
    let mut play_until = |it: &mut Designer, id: Option<u64>, is_done: &dyn Fn(&Designer) -> bool| {
        crate::game_process::eventually("the editor caught up", || {
            runtime.serve(id.map(|id| (id, "ogre", &mut agent)));
            runtime.tick(&mut agent, &mut (), 0.02);
            it.harness.step();
            is_done(it).then_some(())
        })
    };
    let followed = |it: &Designer| {
        let feed = it.editor().preview.feed.as_ref().filter(|feed| feed.newest() > 0)?;
        Some(feed.live.as_ref()?.agent.id)
    };
    it.panel("Game");
    play_until(&mut it, Some(1), &|it| it.sees("ogre"));
    it.click_at(it.rect("Find an NPC").center_bottom() + egui::vec2(0.0, 14.0));
    play_until(&mut it, Some(1), &|it| followed(it) == Some(1) && it.sees("Record"));
    it.click("Record");
    play_until(&mut it, None, &|it| followed(it).is_none());
    play_until(&mut it, Some(2), &|it| followed(it) == Some(2) && it.sees("Saved recordings/ogre.recording.json"));
}

#[test]
fn a_game_takes_the_events_of_its_saved_scenario() {
    let it = Designer::with(&files());
    let game = GameProcess::start(&it.path(""), &[]);
    game.must_do("leap");
    regraft_formats::save(&it.path("roaring.tree.json"), &combat("roar").to_string()).unwrap();
    let mut scenario = files().pop().unwrap().1;
    let swap = |second| serde_json::json!({ "tick": second * 50, "swap": { "slot": "Combat", "tree": "roaring" } });
    scenario["events"] = (1..100).map(swap).collect();
    regraft_formats::save(&it.path("duel.scenario.json"), &scenario.to_string()).unwrap();
    game.must_do("roar");
}

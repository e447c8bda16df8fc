//! Snapshots, and copies of an agent. That a restored run equals an unbroken one is in `properties`.

use regraft::{ErrorKind, Restored, Runtime, Snapshot, Value};
use serde_json::{Value as Json, json};

use crate::game::Game;
use crate::harness::{Npc, Project};

const MAIN: &str = r#"sequence[x:S, slot(name: "Job")]"#;

fn project(main: &str) -> Project {
    Project::new(main).part("combo", "combo:UUUR").part("flee", "flee:R")
}

/// An NPC in the middle of an action that isn't safe.
fn busy() -> Npc {
    let mut npc = project(MAIN).start();
    npc.set("n", 5).tag("mounted", true).swap("Job", "combo").expect(&["x:S combo:U -> Running", "combo:U -> Running"]);
    npc
}

fn save(npc: &Npc) -> Json {
    serde_json::to_value(npc.runtime.save(&npc.agent)).unwrap()
}

fn restore(runtime: &Runtime<Game>, saved: Json) -> Result<Restored, regraft::Error> {
    runtime.restore(&serde_json::from_value(saved).unwrap())
}

fn rows(runtime: &Runtime<Game>, restored: &mut Restored, game: &mut Game, count: usize) -> Vec<String> {
    let mut row = |_| {
        let status = runtime.tick(&mut restored.agent, game, 1.0);
        game.take_row(status)
    };
    (0..count).map(&mut row).collect()
}

#[test]
fn an_agent_goes_on_mid_action_in_another_runtime_with_the_swap_that_was_in_the_queue() {
    let mut npc = busy();
    npc.runtime.swapper(&mut npc.agent).swap("Job", Some("flee"));
    npc.runtime.update();
    let runtime = project(MAIN).load();
    let mut restored = restore(&runtime, save(&npc)).unwrap();
    assert_eq!((&restored.restarted, restored.agent.clock()), (&None, 2.0));
    let expected = ["combo:U* -> Running", "combo:R* -> Running", "combo! flee:R -> Running"];
    assert_eq!(rows(&runtime, &mut restored, &mut npc.game, 3), expected);
}

#[test]
fn a_patched_tree_keeps_its_place_its_actor_keys_its_tags_and_its_mounts() {
    let mut npc = busy();
    let runtime = project(r#"sequence[y:S, x:S, slot(name: "Job")]"#).load();
    let mut restored = restore(&runtime, save(&npc)).unwrap();
    assert_eq!((&restored.restarted, &restored.lost), (&None, &Vec::new()));
    assert_eq!(restored.agent.value("n"), Some(Value::Int(5)));
    assert_eq!(runtime.inspect(&restored.agent).tags, ["mounted"]);
    assert_eq!(rows(&runtime, &mut restored, &mut npc.game, 1), ["combo:U -> Running"]);
}

#[test]
fn an_action_that_a_patch_has_removed_reaches_its_safe_point_and_gets_its_abort_call() {
    let mut npc = busy();
    let lost = npc.patch(&project(MAIN).part("combo", "invert[flee:R]"));
    assert_eq!(lost, ["`act` (node combo of `combo`) can't go on: it was removed"]);
    npc.expect(&["combo:U* -> Running", "combo:R* -> Running", "combo! flee:R -> Running"]);
}

#[test]
fn a_chosen_tree_that_a_patch_has_deleted_leaves_the_default_and_is_named() {
    let mut npc = project(MAIN).start();
    npc.swap("Job", "flee").expect(&["x:S flee:R -> Running"]);
    let lost = npc.patch(&Project::new(MAIN));
    assert_eq!(lost[0], "the slot `Job` has lost its tree `flee`: it was removed");
    npc.expect(&["flee! -> Success"]);
}

#[test]
fn a_main_tree_whose_file_has_moved_is_found_by_its_content() {
    let mut moved = project(MAIN);
    let text = moved.0.remove("main.tree.json").unwrap();
    moved.0.insert("npcs/guard.tree.json".to_owned(), text);
    let mut npc = busy();
    assert_eq!(npc.patch(&moved), [""; 0]);
    assert_eq!(npc.expect(&["combo:U -> Running"]).agent.tree(), "npcs/guard");
}

#[test]
fn the_host_reads_and_changes_keys_and_sees_what_was_running() {
    let guarded = r#"selector[guard(when: "n > 9", aborts: "both")[rich:R], poor:R]"#;
    let mut npc = Project::new(guarded).start();
    npc.set("n", 5).set("a", true).expect(&["poor:R -> Running"]);
    let mut snapshot = npc.runtime.save(&npc.agent);
    let running: Vec<_> =
        snapshot.running().iter().map(|(node, kind)| format!("{} {} {kind}", node.tree, node.id)).collect();
    assert_eq!((snapshot.tree(), running), ("main", vec!["main poor act".to_owned()]));
    assert_eq!((snapshot.keys().len(), snapshot.value("n")), (6, Some(&Value::Int(5))));
    snapshot.set_value("n", Value::Int(10));
    assert_eq!(snapshot.remove_key("a"), Some(Value::Bool(true)));
    let mut restored = npc.runtime.restore(&snapshot).unwrap();
    assert_eq!(restored.agent.value("a"), Some(Value::Bool(false)));
    assert_eq!(rows(&npc.runtime, &mut restored, &mut npc.game, 1), ["poor! rich:R -> Running"]);
}

#[test]
fn a_snapshot_fits_formats_with_and_without_field_names() {
    let npc = busy();
    let snapshot = npc.runtime.save(&npc.agent);
    assert_eq!(postcard::from_bytes::<Snapshot>(&postcard::to_allocvec(&snapshot).unwrap()).unwrap(), snapshot);
    assert_eq!(ron::from_str::<Snapshot>(&ron::to_string(&snapshot).unwrap()).unwrap(), snapshot);
}

#[test]
fn keys_and_tags_that_are_gone_or_retyped_are_named() {
    let header = json!({ "actor": { "a": { "type": "bool" }, "n": { "type": "string" } }, "locals": { "item": { "type": "int" } } });
    let runtime = Project::new("succeed").setting("tags", json!([])).tree("main", header, "succeed").load();
    assert_eq!(restore(&runtime, save(&busy())).unwrap().dropped, ["b", "c", "item", "items", "n", "mounted"]);
}

#[test]
fn a_damaged_snapshot_keeps_its_keys_and_a_newer_one_is_refused() {
    let npc = busy();
    let mut saved = save(&npc);
    saved["agent"]["trees"][0]["standings"][0]["node"] = 9_999_999.into();
    let restored = restore(&npc.runtime, saved.clone()).unwrap();
    assert_eq!(restored.restarted.unwrap(), "what `main` was running can't go on: the snapshot is damaged");
    assert_eq!(restored.agent.value("n"), Some(Value::Int(5)));
    saved["format"] = 3.into();
    assert_eq!(restore(&npc.runtime, saved).unwrap_err().kind(), ErrorKind::NewerFormat);
}

#[test]
fn a_snapshot_of_deeply_nested_subtrees_can_be_read_back_as_json() {
    let nest =
        |project: Project, level| project.part(&format!("t{level}"), &format!(r#"subtree(tree: "t{}")"#, level + 1));
    let mut npc = (0..380).fold(Project::new(r#"subtree(tree: "t0")"#), nest).part("t380", "x:RS").start();
    let text = save(npc.expect(&["x:R -> Running"])).to_string();
    let mut restored = npc.runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap();
    assert_eq!(rows(&npc.runtime, &mut restored, &mut npc.game.clone(), 1), ["x:S -> Success"]);
    // A new project file makes every tree a new version.
    npc.reload(("regraft.json".to_owned(), r#"{ "format": 1, "world": { "alarm": { "type": "bool" } } }"#.to_owned()));
    npc.expect(&["x:S -> Success"]);
}

#[test]
fn a_clone_rewinds_an_agent_and_its_dice() {
    let mut npc = Project::new("random_sequence[x:RS, y:RS, z:RS]").start();
    npc.tick();
    let future = |npc: &Npc| {
        let mut agent = npc.agent.clone();
        let mut game = npc.game.clone();
        for _ in 0..30 {
            npc.runtime.tick(&mut agent, &mut game, 1.0);
        }
        game.log
    };
    assert_eq!(future(&npc), future(&npc));
}

#[test]
fn a_swap_from_another_thread_is_saved_before_any_update() {
    let project = Project::new(r#"slot(name: "Job", default: "dig")"#).part("dig", "dig:R").part("rest", "rest:R");
    let mut runtime = project.load();
    let mut agent = runtime.spawn("main", 0).unwrap();
    runtime.swapper(&mut agent).swap("Job", Some("rest"));
    let restored = project.load().restore(&runtime.save(&agent)).unwrap().agent;
    assert_eq!(restored.mounted("Job").as_deref(), Some("rest"));
    runtime.update();
    runtime.tick(&mut agent, &mut crate::game::Game::default(), 1.0);
    assert_eq!(agent.mounted("Job").as_deref(), Some("rest"));
}

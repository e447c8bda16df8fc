//! Snapshots, and copies of an agent. That a restored run equals an unbroken one is in `properties`.

use regraft::{ErrorKind, Restored, Runtime, Value};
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
fn a_changed_tree_restarts_with_its_actor_keys_tags_and_mounts_and_says_so() {
    let runtime = project(r#"sequence[y:S, x:S, slot(name: "Job")]"#).load();
    let mut restored = restore(&runtime, save(&busy())).unwrap();
    assert_eq!(restored.restarted.as_deref(), Some("`main` has changed since the snapshot"));
    assert_eq!(restored.agent.value("n"), Some(Value::Int(5)));
    assert_eq!(runtime.inspect(&restored.agent).tags, ["mounted"]);
    assert_eq!(rows(&runtime, &mut restored, &mut Game::default(), 1), ["y:S x:S combo:U -> Running"]);
}

#[test]
fn keys_and_tags_that_are_gone_or_retyped_are_named() {
    let header = json!({ "actor": { "a": { "type": "bool" }, "n": { "type": "string" } }, "locals": { "item": { "type": "int" } } });
    let runtime = Project::new("succeed").setting("tags", json!([])).tree("main", header, "succeed").load();
    assert_eq!(restore(&runtime, save(&busy())).unwrap().dropped, ["b", "c", "item", "items", "n", "mounted"]);
}

#[test]
fn a_damaged_snapshot_restarts_and_a_newer_one_is_refused() {
    let npc = busy();
    let mut saved = save(&npc);
    saved["progress"]["frames"][0]["cursor"] = 9_999_999.into();
    assert_eq!(restore(&npc.runtime, saved.clone()).unwrap().restarted.as_deref(), Some("the snapshot is damaged"));
    saved["format"] = 2.into();
    assert_eq!(restore(&npc.runtime, saved).unwrap_err().kind(), ErrorKind::NewerFormat);
}

#[test]
fn a_snapshot_of_deeply_nested_subtrees_can_be_read_back_as_json() {
    let nest =
        |project: Project, level| project.part(&format!("t{level}"), &format!(r#"subtree(tree: "t{}")"#, level + 1));
    let mut npc = (0..100).fold(Project::new(r#"subtree(tree: "t0")"#), nest).part("t100", "x:RS").start();
    let text = save(npc.expect(&["x:R -> Running"])).to_string();
    let mut restored = npc.runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap();
    assert_eq!(rows(&npc.runtime, &mut restored, &mut npc.game, 1), ["x:S -> Success"]);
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

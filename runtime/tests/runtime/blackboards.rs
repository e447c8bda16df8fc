//! The three tiers of keys, and how subtrees reach them.

use regraft::{ErrorKind, Key, Runtime, Status};
use serde_json::json;

use crate::game::Game;
use crate::harness::{Npc, Project};

/// Adds a tree that counts its runs in a local, and adds the count to `n`.
fn with_counter(root: &str) -> Npc {
    let header = json!({ "outputs": { "n": "int" }, "locals": { "runs": { "type": "int" } } });
    let counter = r#"sequence[set(key: "runs", value: "runs + 1"), set(key: "n", value: "n * 10 + runs")]"#;
    Project::new(root).tree("counter", header, counter).start()
}

#[test]
fn each_subtree_call_has_fresh_locals() {
    let mut npc = with_counter(r#"sequence[subtree(tree: "counter"), subtree(tree: "counter")]"#);
    assert_eq!(npc.expect(&["-> Success"; 2]).get("n"), 1111);
}

#[test]
fn a_slots_locals_last_for_one_mounting_and_actor_keys_outlast_it() {
    let mut npc = with_counter(r#"slot(name: "Job", default: "counter")"#);
    assert_eq!(npc.expect(&["-> Success"; 3]).swap("Job", "counter").expect(&["-> Success"]).get("n"), 1231);
}

#[test]
fn a_subtree_writes_actor_keys_in_place() {
    let mut npc = Project::new(r#"priority_list[guard(when: "n == 1")[flee:R], slot(name: "Job", default: "job")]"#)
        .part("job", r#"sequence[set(key: "n", value: 1), work:R]"#)
        .start();
    assert_eq!(npc.expect(&["work:R -> Running"]).get("n"), 1);
    npc.expect(&["work! flee:R -> Running"]);
}

#[test]
fn a_contract_key_binds_to_the_nearest_match_even_through_a_tree_that_does_not_name_it() {
    let mut npc = Project::new(r#"sequence[subtree(tree: "outer"), subtree(tree: "middle")]"#)
        .tree("outer", json!({ "locals": { "n": { "type": "int", "default": 5 } } }), r#"subtree(tree: "middle")"#)
        .tree("middle", json!({}), r#"subtree(tree: "inner")"#)
        .tree("inner", json!({ "requires": { "n": "int", "alarm": "bool" } }), r#"log(value: "alarm ? n : -1")"#)
        .start();
    assert_eq!(npc.set("n", 2).alarm(true).expect(&["-> Success"]).notices(), ["5", "2"]);
}

#[test]
fn keys_are_remapped_through_any_depth() {
    let mut npc = Project::new(r#"subtree(tree: "outer", @remap: {"total": {"key": "n"}})"#)
        .tree(
            "outer",
            json!({ "outputs": { "total": "int" } }),
            r#"subtree(tree: "inner", @remap: {"sum": {"key": "total"}, "step": 4})"#,
        )
        .tree(
            "inner",
            json!({ "requires": { "step": "int" }, "outputs": { "sum": "int" } }),
            r#"set(key: "sum", value: "sum + step")"#,
        )
        .start();
    assert_eq!(npc.expect(&["-> Success"; 2]).get("n"), 8);
}

#[test]
fn a_subtree_runs_alone_with_its_contract_as_actor_keys() {
    let mut npc = Npc::spawn(Project::new("succeed").part("part", r#"set(key: "n", value: "n + 1")"#).load(), "part");
    assert_eq!(npc.set("n", 4).expect(&["-> Success"]).get("n"), 5);
}

#[test]
fn agents_share_the_world_and_nothing_else() {
    let mut runtime = Project::new(r#"condition(when: "alarm && !a")"#).load();
    let mut agents = [0, 1].map(|seed| runtime.spawn("main", seed).unwrap());
    runtime.set_world(Key::new("alarm"), true).unwrap();
    agents[0].set(Key::new("a"), true).unwrap();
    let statuses = agents.map(|mut agent| runtime.tick(&mut agent, &mut Game::default(), 0.0));
    assert_eq!(statuses, [Status::Failure, Status::Success]);
}

#[test]
fn the_host_cannot_write_a_missing_or_mistyped_key() {
    let mut runtime: Runtime<Game> = Project::new("succeed").load();
    let mut agent = runtime.spawn("main", 0).unwrap();
    let missing = agent.set(Key::new("itemz"), 1).unwrap_err();
    assert_eq!(missing.message(), "there is no actor key `itemz`: did you mean `item`?");
    assert_eq!(agent.set(Key::new("n"), true).unwrap_err().kind(), ErrorKind::WrongType);
    assert_eq!(runtime.set_world(Key::new("alarm"), 3).unwrap_err().kind(), ErrorKind::WrongType);
    assert_eq!((agent.get(Key::<i32>::new("n")), agent.get(Key::<bool>::new("n"))), (Some(0), None));
}

#[test]
fn main_trees_share_a_key_set_and_may_give_it_their_own_defaults() {
    let runtime = Project::new("succeed")
        .setting("key_sets", json!({ "creature": { "health": { "type": "int", "default": 100 } } }))
        .tree("wolf", json!({ "uses": ["creature"] }), "succeed")
        .tree("rat", json!({ "uses": ["creature"], "actor": { "health": { "type": "int", "default": 5 } } }), "succeed")
        .load();
    let health = |tree| runtime.spawn(tree, 0).unwrap().get(Key::<i32>::new("health"));
    assert_eq!([health("wolf"), health("rat")], [Some(100), Some(5)]);
}

#[test]
fn archetypes_of_one_tree_differ_in_keys_subtrees_and_tags() {
    let ogre = json!({ "tree": "main", "keys": { "n": 300 }, "slots": { "Fight": "club" }, "tags": ["wounded"] });
    let project = Project::new(r#"slot(name: "Fight", default: "knife")"#)
        .setting("archetypes", json!({ "goblin": { "tree": "main" }, "ogre": ogre }))
        .part("knife", "stab:R")
        .part("club", r#"smash:R(@tags: {"require": ["wounded"]})"#);
    assert_eq!(Npc::spawn(project.load(), "goblin").expect(&["stab:R -> Running"]).get("n"), 0);
    assert_eq!(Npc::spawn(project.load(), "ogre").expect(&["smash:R -> Running"]).get("n"), 300);
}

#[test]
fn an_actor_key_comes_before_the_worlds_even_below_a_tree_that_reads_the_worlds() {
    let actor = json!({ "actor": { "alarm": { "type": "bool", "default": true } } });
    Project::new("succeed")
        .tree("main", actor, r#"subtree(tree: "middle")"#)
        .tree("middle", json!({ "actor": {} }), r#"selector[condition(when: "alarm"), subtree(tree: "inner")]"#)
        .tree("inner", json!({ "requires": { "alarm": "bool" } }), r#"condition(when: "alarm")"#)
        .start()
        .expect(&["-> Success"]);
}

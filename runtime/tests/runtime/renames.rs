//! Keys, slots, tags and trees that are renamed, moved or deleted under a running NPC or a saved one.

use regraft::Value;
use serde_json::json;

use crate::harness::{Npc, Project, part_file, tree_file};

/// Checks an NPC that was running `before`, after a reload and after a patch.
fn after_either(before: &Project, prepare: impl Fn(&mut Npc), after: &Project, check: impl Fn(&mut Npc)) {
    for is_patch in [false, true] {
        let mut npc = before.start();
        prepare(&mut npc);
        if is_patch {
            assert_eq!(npc.patch(after), [""; 0]);
        } else {
            assert_eq!(npc.runtime.reload(&after.0).problems, []);
            npc.runtime.remove_files(before.0.keys().filter(|path| !after.0.contains_key(*path)));
        }
        check(&mut npc);
    }
}

#[test]
fn a_renamed_key_keeps_its_value_and_its_guard_is_not_tested_again() {
    let project = |key: &str, renamed| {
        let header = json!({ "actor": { key: { "type": "int" } }, "renamed": { "keys": renamed } });
        Project::new("succeed").tree("main", header, &format!(r#"guard#g(when: "{key} < 5")[x:R]"#))
    };
    let hurt = |npc: &mut Npc| {
        npc.expect(&["x:R -> Running"]).set("hp", 7);
    };
    after_either(&project("hp", json!({})), hurt, &project("health", json!({ "hp": "health" })), |npc| {
        assert_eq!(npc.expect(&["x:R -> Running"]).get("health"), json!(7));
        // A game that was built before the rename goes on working.
        assert_eq!(npc.set("hp", 8).get("health"), json!(8));
    });
}

#[test]
fn a_rename_that_is_undone_keeps_the_value_too() {
    let int = json!({ "type": "int" });
    let renamed =
        tree_file("main", json!({ "actor": { "health": int }, "renamed": { "keys": { "n": "health" } } }), "x:R");
    let mut npc = Project::new("x:R").start();
    npc.reload(renamed).expect(&["x:R -> Running"]).set("health", 7);
    assert_eq!(npc.edit("x:R").expect(&["x:R -> Running"]).get("n"), json!(7));
}

#[test]
fn a_new_key_can_take_the_old_name() {
    let int = json!({ "type": "int" });
    let before = Project::new("succeed").tree("main", json!({ "actor": { "hp": int } }), "x:R");
    let header = json!({ "actor": { "hp": int, "health": int }, "renamed": { "keys": { "hp": "health" } } });
    let after = Project::new("succeed").tree("main", header, "x:R");
    let hurt = |npc: &mut Npc| {
        npc.set("hp", 7);
    };
    after_either(&before, hurt, &after, |npc| {
        assert_eq!((npc.expect(&["x:R -> Running"]).get("hp"), npc.get("health")), (json!(0), json!(7)));
        npc.set("hp", 1).patch(&after);
        assert_eq!((npc.get("hp"), npc.get("health")), (json!(1), json!(7)));
    });
}

#[test]
fn a_renamed_world_key_and_tag_are_kept() {
    let root = |key, tag| format!(r#"condition(when: "{key}", @tags: {{"require": ["{tag}"]}})"#);
    let after = Project::new(&root("siren", "hurt"))
        .setting("world", json!({ "siren": { "type": "bool" } }))
        .setting("tags", json!(["hurt"]))
        .setting("renamed", json!({ "keys": { "alarm": "siren" }, "tags": { "wounded": "hurt" } }));
    let before = Project::new(&root("alarm", "wounded"));
    let mut npc = before.start();
    npc.alarm(true).tag("wounded", true).runtime.reload(&after.0);
    npc.expect(&["-> Success"]);

    let mut npc = before.start();
    assert_eq!(npc.tag("wounded", true).patch(&after), [""; 0]);
    npc.runtime.set_world_value("alarm", &Value::Bool(true)).unwrap();
    npc.expect(&["-> Success"]);
}

fn with_bow(main: &str, bow: &str) -> Project {
    Project::new(main).part(bow, "sequence[use_limit[draw:S], shoot:R]").part("sword", "slash:R")
}

fn draw_bow(npc: &mut Npc) {
    npc.swap("Hand", "bow").expect(&["draw:S shoot:R -> Running"]);
}

const HAND: &str = r#"slot(name: "Hand", default: "sword")"#;

#[test]
fn a_renamed_slot_keeps_its_tree_and_answers_to_its_old_name() {
    let mut after = with_bow(r#"invert[slot#other(name: "Weapon", default: "sword")]"#, "bow");
    let mut main: serde_json::Value = after.0["main.tree.json"].parse().unwrap();
    main["renamed"] = json!({ "slots": { "Hand": "Weapon" } });
    after.0.insert("main.tree.json".to_owned(), main.to_string());
    after_either(&with_bow(HAND, "bow"), draw_bow, &after, |npc| {
        npc.expect(&["shoot:R -> Running"]).swap("Hand", "sword").expect(&["shoot! slash:R -> Running"]);
    });
}

#[test]
fn a_slot_that_moves_into_a_subtree_keeps_its_tree() {
    let mut npc = with_bow(HAND, "bow").start();
    draw_bow(&mut npc);
    npc.runtime.reload(with_bow(r#"subtree(tree: "arm")"#, "bow").part("arm", HAND).0);
    npc.tick();
    assert_eq!(npc.agent.mounted("Hand").as_deref(), Some("bow"));
}

#[test]
fn a_moved_file_is_followed_and_later_saves_reach_it() {
    after_either(&with_bow(HAND, "bow"), draw_bow, &with_bow(HAND, "ranged/longbow"), |npc| {
        npc.reload(part_file("ranged/longbow", "sequence[use_limit[draw:S], parallel[shoot:R, yell:R]]"));
        npc.expect(&["shoot:R yell:R -> Running"]).swap("Hand", "ranged/longbow").expect(&["shoot! yell! -> Failure"]);
    });
}

#[test]
fn a_tree_that_is_renamed_and_changed_is_followed_by_its_record() {
    let header = json!({ "renamed": { "from": ["bow"] } });
    let after = with_bow(HAND, "longbow").tree("longbow", header, "parallel[shoot:R, yell:R]");
    after_either(&with_bow(HAND, "bow"), draw_bow, &after, |npc| {
        npc.expect(&["shoot:R yell:R -> Running"]);
        assert_eq!(npc.agent.mounted("Hand").as_deref(), Some("longbow"));
    });
}

#[test]
fn a_deleted_tree_runs_on_and_holds_no_save_back() {
    let mut npc = with_bow(HAND, "bow").part("spare", r#"subtree(tree: "sword")"#).start();
    draw_bow(&mut npc);
    assert_eq!(npc.runtime.remove_files(["sword.tree.json"]).held, ["sword.tree.json"], "others need it");
    let report = npc.runtime.remove_files(["bow.tree.json", "spare.tree.json"]);
    assert_eq!(report.applied, ["bow.tree.json", "spare.tree.json"]);
    let report = npc.runtime.reload([tree_file("main", json!({ "actor": {} }), r#"invert[slot(name: "Hand")]"#)]);
    assert_eq!(report.applied, ["main.tree.json", "sword.tree.json"]);
    npc.expect(&["shoot:R -> Running"]);
    assert!(npc.try_swap("Hand", Some("bow")).is_err());
}

#[test]
fn a_chosen_tree_that_has_not_caught_up_with_a_rename_still_writes_the_key() {
    let main = |key: &str| {
        let header = json!({ "actor": { key: { "type": "int" } }, "renamed": { "keys": { "v": "w" } } });
        tree_file("main", header, r#"slot(name: "Job")"#)
    };
    let mut project =
        Project::new("succeed").tree("job", json!({ "outputs": { "v": "int" } }), r#"set(key: "v", value: "v + 1")"#);
    project.0.extend([main("v")]);
    let mut npc = project.start();
    npc.swap("Job", "job").expect(&["-> Success"]).reload(main("w")).expect(&["-> Success"]);
    assert_eq!(npc.get("w"), json!(2));
}

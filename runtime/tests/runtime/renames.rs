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
    after_either(&project("hp", json!({})), hurt, &project("health", json!({ "health": ["hp"] })), |npc| {
        assert_eq!(npc.expect(&["x:R -> Running"]).get("health"), json!(7));
        // A game that was built before the rename goes on working.
        assert_eq!(npc.set("hp", 8).get("health"), json!(8));
    });
}

#[test]
fn a_rename_that_is_undone_keeps_the_value_too() {
    let int = json!({ "type": "int" });
    let renamed =
        tree_file("main", json!({ "actor": { "health": int }, "renamed": { "keys": { "health": ["n"] } } }), "x:R");
    let mut npc = Project::new("x:R").start();
    npc.reload(renamed).expect(&["x:R -> Running"]).set("health", 7);
    assert_eq!(npc.edit("x:R").expect(&["x:R -> Running"]).get("n"), json!(7));
}

#[test]
fn a_new_key_can_take_the_old_name() {
    let int = json!({ "type": "int" });
    let before = Project::new("succeed").tree("main", json!({ "actor": { "hp": int } }), "x:R");
    let header = json!({ "actor": { "hp": int, "health": int }, "renamed": { "keys": { "health": ["hp"] } } });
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
        .setting("renamed", json!({ "keys": { "siren": ["alarm"] }, "tags": { "hurt": ["wounded"] } }));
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
    main["renamed"] = json!({ "slots": { "Weapon": ["Hand"] } });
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
        let header = json!({ "actor": { key: { "type": "int" } }, "renamed": { "keys": { "w": ["v"] } } });
        tree_file("main", header, r#"slot(name: "Job")"#)
    };
    let mut project =
        Project::new("succeed").tree("job", json!({ "outputs": { "v": "int" } }), r#"set(key: "v", value: "v + 1")"#);
    project.0.extend([main("v")]);
    let mut npc = project.start();
    npc.swap("Job", "job").expect(&["-> Success"]).reload(main("w")).expect(&["-> Success"]);
    assert_eq!(npc.get("w"), json!(2));
}

/// A main tree whose keys are ints.
fn with_keys(names: &[&str], renamed: serde_json::Value) -> Project {
    let actor: serde_json::Value = names.iter().map(|&name| (name, json!({ "type": "int" }))).collect();
    Project::new("succeed").tree("main", json!({ "actor": actor, "renamed": { "keys": renamed } }), "x:R")
}

#[test]
fn values_follow_names_that_are_swapped_passed_on_or_used_again() {
    let plain = with_keys(&["a", "b"], json!({}));
    let reused = with_keys(&["a", "b"], json!({ "b": ["a"] }));
    let swapped = with_keys(&["a", "b"], json!({ "a": ["b"], "b": ["a", "t"] }));
    for (before, after, expected) in [
        (&plain, &swapped, [("a", 2), ("b", 1)]),
        (&swapped, &swapped, [("a", 1), ("b", 2)]),
        (&swapped, &plain, [("a", 2), ("b", 1)]),
        (&plain, &with_keys(&["a", "c"], json!({ "c": ["a"], "a": ["b"] })), [("a", 2), ("c", 1)]),
        (&reused, &with_keys(&["b", "d"], json!({ "b": ["a"], "d": ["a"] })), [("b", 2), ("d", 1)]),
    ] {
        let write = |npc: &mut Npc| {
            npc.set("a", 1).set("b", 2);
        };
        after_either(before, write, after, |npc| {
            npc.tick();
            assert_eq!(expected.map(|(key, _)| npc.get(key)), expected.map(|(_, value)| json!(value)));
        });
    }
}

#[test]
fn a_removed_key_does_not_leak_into_one_that_once_had_its_name() {
    let mut npc = with_keys(&["a", "b"], json!({ "b": ["a"] })).start();
    npc.set("a", 7).runtime.reload(with_keys(&["b"], json!({ "b": ["a"] })).0);
    assert_eq!(npc.expect(&["x:R -> Running"]).get("b"), json!(0));
}

#[test]
fn a_new_world_key_or_tag_can_take_the_old_name() {
    let flag = json!({ "type": "bool" });
    let tags = r#"@tags: {"require": ["hurt"], "forbid": ["wounded"]}"#;
    let after = Project::new(&format!(r#"condition(when: "siren && !alarm", {tags})"#))
        .setting("world", json!({ "alarm": flag, "siren": flag }))
        .setting("tags", json!(["wounded", "hurt"]))
        .setting("renamed", json!({ "keys": { "siren": ["alarm"] }, "tags": { "hurt": ["wounded"] } }));
    let mut npc = Project::new("fail").start();
    npc.alarm(true).tag("wounded", true).runtime.reload(&after.0);
    npc.expect(&["-> Success"]);
}

#[test]
fn a_deleted_tree_is_not_taken_for_an_older_twin() {
    let mut npc = with_bow(HAND, "bow").part("twin", "sequence[use_limit[draw:S], shoot:R]").start();
    draw_bow(&mut npc);
    npc.runtime.remove_files(["bow.tree.json"]);
    assert_eq!(npc.expect(&["shoot:R -> Running"]).agent.mounted("Hand").as_deref(), Some("bow"));
}

#[test]
fn two_trees_that_claim_one_old_name_get_a_warning() {
    let header = json!({ "renamed": { "from": ["sword"] } });
    let problems =
        Project::new("x:R").tree("axe", header.clone(), "x:R").tree("blade", header, "y:R").load().problems();
    assert_eq!(
        Vec::from_iter(problems.iter().map(|problem| &problem.message)),
        ["`axe` was also renamed from `sword`"]
    );
}

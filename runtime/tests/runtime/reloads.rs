//! New versions of files, taken into a running game.

use regraft::Status;
use serde_json::json;

use crate::harness::{Project, main_file, npc, part_file, tree_file};

#[test]
fn names_ids_layout_and_the_editor_section_restart_nothing() {
    let mut npc = npc(r#"sequence[condition(when: "!a&&!b"), x:S, y:R]"#);
    npc.expect(&["x:S y:R -> Running"]);
    let (path, text) =
        main_file(r#"sequence#top(@name: "Top", @comment: "Hm")[condition(when: "!a && (!b)"), x:S, y:R#other]"#);
    let mut file: serde_json::Value = text.parse().unwrap();
    file["editor"] = json!({ "folded": ["top"], "loose": [{ "at": [0, 0], "node": { "kind": "fail" } }] });
    assert_eq!(npc.reload((path, file.to_string())).expect(&["y:R -> Running"]).notices(), [""; 0]);
}

#[test]
fn a_replaced_subtree_restarts_only_itself() {
    Project::new(r#"parallel[sequence[x:S, y:R], subtree(tree: "job")]"#)
        .part("job", "work:R")
        .start()
        .expect(&["x:S y:R work:R -> Running"])
        .reload(part_file("job", "invert[rest:R]"))
        .expect(&["work! y:R rest:R -> Running"]);
}

#[test]
fn tuned_literals_apply_from_each_nodes_next_start_and_keep_the_place_and_locals() {
    let header = json!({ "locals": { "runs": { "type": "int" } } });
    let job = |name| format!(r#"sequence[set(key: "runs", value: "runs + 1"), {name}:RRS#go, log(value: "runs")]"#);
    let mut npc =
        Project::new(r#"slot(name: "Job", default: "job")"#).tree("job", header.clone(), &job("walk")).start();
    npc.expect(&["walk:R -> Running"])
        .reload(tree_file("job", header.clone(), &job("jog")))
        .expect(&["walk:R -> Running"]);
    npc.reload(tree_file("job", header, &job("run")));
    npc.expect(&["walk:S -> Success", "run:R -> Running", "run:R -> Running", "run:S -> Success"]);
    assert_eq!(npc.notices(), ["reload job: tuned", "reload job: tuned", "1", "2"]);
}

#[test]
fn a_literal_that_a_subtree_call_remaps_is_tuned_too() {
    let call = |speed| format!(r#"subtree(tree: "job", @remap: {{"n": {speed}}})"#);
    let mut npc = Project::new(&call(1)).part("job", r#"sequence[walk:RS, log(value: "n")]"#).start();
    npc.expect(&["walk:R -> Running"]).reload(main_file(&call(2)));
    npc.expect(&["walk:S -> Success", "walk:R -> Running", "walk:S -> Success"]);
    assert_eq!(npc.notices(), ["reload job: tuned", "reload main: tuned", "2", "2"]);
}

#[test]
fn a_running_wait_keeps_its_old_duration() {
    npc("wait(seconds: 2)").expect(&["-> Running"]).reload(main_file("wait(seconds: 0)")).expect(&[
        "-> Running",
        "-> Success",
        "-> Success",
    ]);
}

#[test]
fn a_reload_keeps_the_trees_that_swaps_chose_and_follows_other_defaults() {
    let slots = |default| {
        format!(r#"parallel[slot(name: "Hand", default: "{default}"), slot(name: "Feet", default: "{default}")]"#)
    };
    let mut npc = Project::new(&slots("old")).part("old", "old:R").part("new", "new:R").part("bow", "shoot:R").start();
    npc.swap("Hand", "bow").expect(&["shoot:R old:R -> Running"]);
    npc.reload(main_file(&slots("new"))).expect(&["old! shoot:R new:R -> Running"]);
}

#[test]
fn a_pending_swap_takes_the_newest_version_of_its_tree() {
    let mut npc =
        Project::new(r#"slot(name: "Job", default: "old")"#).part("old", "combo:UUS").part("new", "first:R").start();
    npc.expect(&["combo:U -> Running"]).swap("Job", "new").expect(&["combo:U* -> Running"]);
    npc.reload(part_file("new", "invert[second:R]")).expect(&["combo:S* second:R -> Running"]);
}

#[test]
fn undoing_an_edit_withdraws_a_reload_that_waits_for_an_uninterruptible_branch() {
    let job = "uninterruptible[sequence[x:RRS, y:R]]";
    let mut npc = Project::new(r#"slot(name: "Job", default: "job")"#).part("job", job).start();
    npc.expect(&["x:R -> Running"]).reload(part_file("job", "fail")).expect(&["x:R* -> Running"]);
    npc.reload(part_file("job", job)).expect(&["x:S y:R -> Running"]);
}

#[test]
fn a_broken_file_is_held_and_does_not_hold_the_others() {
    let mut npc = Project::new(r#"parallel[x:R, subtree(tree: "job")]"#).part("job", "work:R").start();
    npc.expect(&["x:R work:R -> Running"]);
    let report = npc
        .runtime
        .reload([("main.tree.json".to_owned(), "{ \"format\"".to_owned()), part_file("job", "invert[rest:R]")]);
    assert_eq!([report.applied, report.held], [["job.tree.json"], ["main.tree.json"]]);
    assert_eq!(report.problems.len(), 1);
    npc.expect(&["work! x:R rest:R -> Running"]);
}

#[test]
fn files_that_need_each_other_apply_together() {
    let mut npc = Project::new(r#"subtree(tree: "job")"#).tree("job", json!({}), "work:R").start();
    npc.expect(&["work:R -> Running"]);
    let report = npc.runtime.reload([tree_file("job", json!({ "requires": { "mana": "int" } }), "cast:R")]);
    assert_eq!(report.held, ["job.tree.json"]);
    assert_eq!(report.problems[0].message, "`job` needs the key `mana`, which `main` doesn't have");
    npc.expect(&["work:R -> Running"]);
    let main = tree_file("main", json!({ "actor": { "mana": { "type": "int" } } }), r#"subtree(tree: "job")"#);
    assert_eq!(npc.runtime.reload([main]).applied, ["job.tree.json", "main.tree.json"]);
    npc.expect(&["work! cast:R -> Running"]);
}

#[test]
fn a_reload_that_would_close_a_cycle_is_held() {
    let mut npc = Project::new(r#"subtree(tree: "job")"#).part("job", "work:R").start();
    let report = npc.runtime.reload([part_file("job", r#"subtree(tree: "main")"#)]);
    assert_eq!(report.held, ["job.tree.json"]);
    npc.expect(&["work:R -> Running"]);
}

#[test]
fn a_chosen_tree_whose_new_version_breaks_the_contract_runs_on_as_it_was() {
    let mut npc = Project::new(r#"slot(name: "Job")"#).part("job", "work:R").start();
    npc.swap("Job", "job").expect(&["work:R -> Running"]).notices();
    npc.reload(tree_file("job", json!({ "requires": { "mana": "int" } }), "cast:R")).expect(&["work:R -> Running"]);
    assert_eq!(npc.notices(), ["reload job: rejected: `job` needs the key `mana`, which `main` doesn't have"]);
}

#[test]
fn world_values_and_tags_outlast_a_reordered_project_file() {
    let project = Project::new(r#"condition(when: "alarm", @tags: {"require": ["wounded"]})"#);
    let mut npc = project.start();
    npc.alarm(true).tag("wounded", true);
    let world = json!({ "hour": { "type": "int" }, "alarm": { "type": "bool" } });
    let mut files = project.setting("world", world).setting("tags", json!(["wounded", "flying"])).0;
    npc.reload(files.remove_entry("regraft.json").unwrap()).expect(&["-> Success"]);
    assert_eq!(npc.runtime.inspect(&npc.agent).tags, ["wounded"]);
}

#[test]
fn an_idle_agent_takes_a_new_main_tree_before_a_swap_into_it() {
    let mut npc = Project::new("succeed").part("job", "work:R").start();
    assert_eq!(npc.runtime.tick(&mut npc.agent, &mut npc.game, 0.0), Status::Success);
    npc.reload(main_file(r#"slot(name: "Job")"#)).swap("Job", "job").expect(&["work:R -> Running"]);
}

#[test]
fn a_save_that_would_break_an_archetype_is_held() {
    let archetypes = json!({ "ogre": { "tree": "main", "keys": { "n": 9 } } });
    let mut runtime = Project::new("x:R").setting("archetypes", archetypes).load();
    let report = runtime.reload([tree_file("main", json!({ "actor": {} }), "x:R")]);
    assert_eq!(report.held, ["main.tree.json"]);
    assert!(report.problems[0].message.starts_with("archetype `ogre`: there is no actor key `n`"));
    assert!(runtime.spawn("ogre", 0).is_ok());
}

#[test]
fn a_required_key_that_leaves_the_world_starts_empty() {
    let header = json!({ "actor": {}, "requires": { "town": "string" } });
    let test = r#"condition(when: "town == ''")"#;
    for root in [test.to_owned(), format!("sequence[{test}]")] {
        let world = json!({ "town": { "type": "string", "default": "Ur" } });
        let project = Project::new("succeed").setting("world", world).tree("main", header.clone(), test);
        let mut npc = project.start();
        npc.expect(&["-> Failure"]);
        npc.runtime.reload(project.setting("world", json!({})).tree("main", header.clone(), &root).0);
        npc.expect(&["-> Success"]);
    }
}

#[test]
fn an_unchanged_subtree_takes_up_a_literal_that_is_tuned_in_a_tree_around_it() {
    let call = |n| format!(r#"subtree(tree: "inner", @remap: {{"n": {n}}})"#);
    let project = Project::new(r#"subtree(tree: "middle")"#).part("inner", r#"condition(when: "n == 2")"#);
    let mut npc = project.part("middle", &call(1)).start();
    npc.expect(&["-> Failure"]).reload(part_file("middle", &call(2))).expect(&["-> Success"]);
}

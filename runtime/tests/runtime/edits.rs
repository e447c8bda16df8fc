//! Where an NPC stands after an edit to the tree that it is running. Each case is tried as a reload and as a patch.

use serde_json::json;

use crate::harness::{Npc, Project, npc, tree_file};

/// Runs the tree `before` for `ticks`, and then holds the tree `after` to a table.
#[track_caller]
fn expect_after(before: &str, ticks: usize, after: &str, table: &[&str]) {
    for is_patch in [false, true] {
        let mut npc = npc(before);
        for _ in 0..ticks {
            npc.tick();
        }
        if is_patch {
            npc.patch(&Project::new(after));
        } else {
            npc.edit(after);
        }
        npc.expect(table).kill();
    }
}

#[test]
fn a_sequence_goes_on_with_whatever_now_follows() {
    let table = ["walk:S wave:S z:R -> Running"];
    expect_after("sequence[x:S, walk:RS, y:R]", 1, "sequence[x:S, w:S, walk:RS, wave:S, z:R]", &table);
}

#[test]
fn the_running_action_goes_on_wherever_it_now_stands() {
    let after = "selector[x:F, invert[sequence[y:S, walk:RS]], z:R]";
    expect_after("sequence[walk:RS, y:R]", 1, after, &["walk:S z:R -> Running"]);
}

#[test]
fn surviving_nodes_keep_their_counts_and_timers() {
    let before = "timeout#t(seconds: 3)[repeat#r(times: 3)[x:RS]]";
    let after = "timeout#t(seconds: 9)[repeat#r(times: 3)[sequence[x:RS, y:S]]]";
    expect_after(before, 2, after, &["x:S y:S x:R -> Running", "x! -> Failure"]);
    expect_after("wait#w(seconds: 2)", 1, "sequence[wait#w(seconds: 5), y:R]", &["-> Running", "y:R -> Running"]);
    expect_after("repeat#r(times: 2)[x:RS]", 2, "invert[repeat#r(times: 2)[x:RS]]", &["x:S -> Failure"]);
}

#[test]
fn new_nodes_above_start_now() {
    expect_after("x:R", 5, "timeout(seconds: 1)[x:R]", &["x:R -> Running", "x! -> Failure"]);
    expect_after("x:RS", 1, "repeat(times: 2)[x:RS]", &["x:S x:R -> Running", "x:S -> Success"]);
    expect_after("x:R", 1, "parallel[y:R, x:R]", &["y:R x:R -> Running"]);
    expect_after("x:R", 1, r#"sense(name: "look", flips: {"key": "a"}, interval: 9)[x:R]"#, &["look x:R -> Running"]);
    expect_after("x:RF", 1, "random_selector[x:RF, y:F]", &["x:F y:F -> Failure"]);
}

#[test]
fn a_games_decorator_that_is_new_above_is_asked_and_one_that_is_gone_is_aborted() {
    let token = |script| format!(r#"decorate(name: "token", script: "{script}")[x:UR]"#);
    expect_after("x:UR", 1, &token("0S"), &["token:0 x:R -> Running"]);
    let refused = format!("selector[{}, y:R]", token("F"));
    expect_after("x:UR", 1, &refused, &["token:F x:R* -> Running", "x! y:R -> Running"]);
    expect_after(&token("0S"), 1, "x:UR", &["token! x:R -> Running"]);
}

#[test]
fn a_new_or_changed_guard_is_tested_at_once() {
    let guarded = |when| format!(r#"selector[guard#g(when: "{when}")[x:UUR], y:R]"#);
    let ends = ["x:U* -> Running", "x:R* -> Running", "x! y:R -> Running"];
    expect_after("x:UUR", 1, &guarded("a"), &ends);
    expect_after(&guarded("n < 1"), 1, &guarded("n < 0"), &ends);
    expect_after(&guarded("n < 1"), 1, &guarded("n < 2"), &["x:U -> Running"]);
}

#[test]
fn a_guard_that_only_tests_on_entry_is_not_tested_again_unless_it_has_changed() {
    let mut npc = npc(r#"guard#g(when: "n < 1")[x:R]"#);
    npc.expect(&["x:R -> Running"]).set("n", 1);
    npc.edit(r#"guard#g(when: "(n<1)")[sequence[x:R, y:R]]"#).expect(&["x:R -> Running"]);
}

#[test]
fn a_new_guard_waits_for_an_uninterruptible_branch() {
    let branch = "uninterruptible#u[sequence#s[x:RS, y:RS]]";
    let after = format!(r#"selector[guard(when: "a")[sequence[{branch}, more:R]], z:R]"#);
    expect_after(branch, 1, &after, &["x:S* y:R* -> Running", "y:S* z:R -> Running"]);
}

#[test]
fn a_new_branch_that_outranks_it_may_pre_empt() {
    let after = |when| format!(r#"priority_list[guard(when: "{when}")[flee:R], x:R]"#);
    expect_after("priority_list[x:R]", 1, &after("!a"), &["x! flee:R -> Running"]);
    expect_after("priority_list[x:R]", 1, &after("a"), &["x:R -> Running"]);
}

#[test]
fn a_branch_that_has_had_its_turn_does_not_get_another() {
    let before = r#"priority_list(retry: 5)[guard#g(when: "!a")[try:F], x:R]"#;
    let after = r#"priority_list(retry: 5)[guard#h(when: "b")[y:R], guard#g(when: "!a")[try:F], x:R]"#;
    expect_after(before, 1, after, &["x:R -> Running"]);
}

#[test]
fn the_nearest_surviving_parent_goes_on_from_the_place_of_a_removed_action() {
    let before = "sequence[x:S, invert[walk:R], y:R]";
    expect_after(before, 1, "sequence[x:S, y:R]", &["walk! y:R -> Running"]);
    expect_after(before, 1, "sequence[x:S, wait(seconds: 0), z:S, y:R]", &["walk! z:S y:R -> Running"]);
    expect_after(before, 1, "sequence[x:S]", &["walk! -> Success"]);
    expect_after("selector[x:F, walk:R, y:R]", 1, "selector[x:F, y:R]", &["walk! y:R -> Running"]);
    expect_after("parallel[x:S, walk:R, y:R]", 1, "parallel[x:S, y:R]", &["walk! y:R -> Running"]);
    expect_after("sequence[x:S, walk:R]", 1, "selector[x:F, y:R, fail]", &["walk! x:F y:R -> Running"]);
}

#[test]
fn what_else_runs_goes_on_while_a_removed_action_winds_down() {
    let table = ["combo:U* y:R -> Running", "combo:S* y:R -> Running", "y:R z:R -> Running"];
    expect_after("parallel[combo:UUS, y:R]", 1, "parallel[y:R, invert[z:R]]", &table);
}

#[test]
fn of_two_actions_that_no_longer_run_together_the_first_goes_on() {
    let mut npc = npc("parallel[x:RS, y:R]");
    npc.expect(&["x:R y:R -> Running"]).edit("sequence[x:RS, y:R]").expect(&["y! x:S y:R -> Running"]);
    let lost = "`act` (node y of `main`) can't go on: it no longer runs beside the others";
    assert_eq!(npc.notices(), [lost, "reload main: requested", "reload main: committed"]);
}

#[test]
fn a_removed_action_writes_its_keys_as_it_winds_down() {
    let mut npc = npc(r#"x:US(flips: {"key": "a"})"#);
    npc.expect(&["x:U -> Running"]).edit("run_forever").expect(&["x:S* -> Running"]);
    assert_eq!(npc.get("a"), json!(true));
    assert_eq!(npc.notices()[1..], ["reload main: requested", "reload main: committed"]);
}

#[test]
fn kept_progress_follows_its_child() {
    let before = "selector[sequence#s(keep_progress: true)[x:S, y:F/S], succeed]";
    let after = "selector[sequence#s(keep_progress: true)[w:S, x:S, y:F/S], succeed]";
    expect_after(before, 1, after, &["y:S -> Success"]);
}

#[test]
fn nodes_without_ids_are_known_by_what_they_hold() {
    let walk = |to| format!(r#"act(name: "{to}", script: "RS")"#);
    let before = format!("sequence[{}, {}]", walk("door"), walk("bed"));
    let inserted = format!("sequence[{}, {}, {}]", walk("well"), walk("door"), walk("bed"));
    expect_after(&before, 1, &inserted, &["door:S bed:R -> Running"]);
    expect_after(&before, 1, &format!("invert[{inserted}]"), &["door:S bed:R -> Running"]);
    expect_after(&before, 1, &format!("sequence[{}]", walk("bed")), &["door! bed:R -> Running"]);
}

#[test]
fn locals_keep_their_values_and_an_unwritten_key_follows_its_default() {
    let job = |default: i32, root| {
        let key = json!({ "type": "int", "default": default });
        tree_file("job", json!({ "locals": { "runs": key, "speed": key } }), root)
    };
    let mut project = Project::new(r#"subtree(tree: "job")"#);
    project.0.extend([job(3, r#"sequence[set(key: "runs", value: "3"), x:RS]"#)]);
    let mut npc = project.start();
    npc.expect(&["x:R -> Running"]).reload(job(9, r#"sequence[x:RS, log(value: "[runs, speed]")]"#));
    assert_eq!(npc.expect(&["x:S -> Success"]).notices(), ["reload job: tuned", "[3, 9]"]);
}

#[test]
fn a_key_that_is_removed_is_reported_and_comes_back_with_an_undo() {
    let main = |actor| tree_file("main", json!({ "actor": actor }), "x:R");
    let mut npc = npc("x:R");
    npc.set("n", 7).set("item", 2).reload(main(json!({ "item": { "type": "float" } }))).expect(&["x:R -> Running"]);
    assert_eq!(npc.notices()[0], "the key `n` of `main` has lost its value 7: it was removed");
    assert_eq!(npc.get("item"), json!(2.0));
    assert_eq!(npc.edit("x:R").expect(&["x:R -> Running"]).get("n"), json!(7));
}

#[test]
fn a_world_key_follows_its_default_until_the_game_writes_it() {
    let project = |default: i32| {
        let key = json!({ "type": "int", "default": default });
        Project::new("succeed").setting("world", json!({ "hour": key, "tide": key }))
    };
    let mut runtime = project(1).load();
    runtime.set_world_value("hour", &regraft::Value::Int(1)).unwrap();
    runtime.reload(project(2).0);
    assert_eq!(runtime.world_values().map(|(_, value)| value.to_json()).collect::<Vec<_>>(), [1, 2]);
    let report = runtime.reload(Project::new("succeed").0);
    assert_eq!(report.lost[0].to_string(), "the world key `hour` has lost its value 1: it was removed");
}

fn ogres(ogre: serde_json::Value) -> Project {
    let project = Project::new(r#"parallel[slot(name: "Hand"), slot(name: "Feet")]"#);
    let project = ["club", "axe", "bow"].iter().fold(project, |project, name| project.part(name, &format!("{name}:R")));
    project.setting("archetypes", ogre)
}

#[test]
fn an_archetype_is_followed_except_where_the_game_has_chosen() {
    let ogre = |n, tags, tree| {
        let slots = json!({ "Hand": tree, "Feet": tree });
        ogres(json!({ "ogre": { "tree": "main", "keys": { "n": n, "item": n }, "tags": tags, "slots": slots } }))
    };
    for is_patch in [false, true] {
        let mut npc = Npc::spawn(ogre(3, json!([]), "club").load(), "ogre");
        npc.set("item", 3).tag("wounded", false).swap("Feet", "bow").expect(&["club:R bow:R -> Running"]);
        let edited = ogre(9, json!(["mounted", "wounded"]), "axe");
        if is_patch {
            npc.patch(&edited);
        } else {
            npc.runtime.reload(edited.0);
        }
        npc.expect(&["club! axe:R bow:R -> Running"]);
        assert_eq!((npc.get("n"), npc.get("item")), (json!(9), json!(3)));
        assert_eq!(npc.runtime.inspect(&npc.agent).tags, ["mounted"]);
        assert_eq!(npc.agent.archetype(), Some("ogre"));
    }
}

#[test]
fn an_agent_keeps_what_a_deleted_archetype_gave_it() {
    let ogre =
        json!({ "ogre": { "tree": "main", "keys": { "n": 3 }, "tags": ["mounted"], "slots": { "Hand": "club" } } });
    let mut npc = Npc::spawn(ogres(ogre).load(), "ogre");
    npc.expect(&["club:R -> Running"]).runtime.reload(ogres(json!({})).0);
    assert_eq!(npc.expect(&["club:R -> Running"]).get("n"), json!(3));
    assert_eq!(npc.runtime.inspect(&npc.agent).tags, ["mounted"]);
}

#[test]
fn a_restart_waits_for_a_safe_point_and_keeps_actor_keys() {
    let mut npc = npc("sequence[x:S, uninterruptible[sequence[y:RS, z:S]], w:UR]");
    npc.set("n", 4).expect(&["x:S y:R -> Running"]).with(|runtime, agent, _| runtime.restart(agent));
    npc.expect(&["y:S* z:S* x:S y:R -> Running", "y:S z:S w:U -> Running"]);
    npc.with(|runtime, agent, _| runtime.restart(agent));
    assert_eq!(npc.expect(&["w:R* -> Running", "w! x:S y:R -> Running"]).get("n"), json!(4));
}

#[test]
fn an_if_else_tests_again_when_its_running_branch_is_gone() {
    npc("if_else[?door, pay:S, work:R]")
        .expect(&["work:R -> Running"])
        .edit("if_else[?door, bribe:S, rest:R]")
        .expect(&["work! rest:R -> Running"]);
}

//! Nothing starts under a guard that its own branch has turned false.

use crate::harness::{Project, npc};

const SHOT: &str = r#"sequence[shoot:S, set(key: "n", value: "n - 1")]"#;

#[test]
fn a_loop_stops_as_soon_as_its_guard_is_false() {
    let project = Project::new(r#"guard(when: "n > 0", aborts: "self")[subtree(tree: "volley")]"#);
    let in_subtree = project.part("volley", &format!("repeat(times: 5)[{SHOT}]")).start();
    for mut npc in [in_subtree, npc(&format!(r#"guard(when: "n > 0", aborts: "self")[repeat(times: 5)[{SHOT}]]"#))] {
        assert_eq!(npc.set("n", 2).expect(&["shoot:S shoot:S -> Failure"]).get("n"), 0);
    }
}

#[test]
fn the_next_branch_starts_in_the_same_tick() {
    npc(r#"priority_list[guard(when: "!a")[sequence[set(key: "a", value: true), leap:U]], rest:R]"#)
        .expect(&["rest:R -> Running"]);
}

#[test]
fn an_action_that_writes_as_it_ends_stops_the_next() {
    let aim = r#"act(name: "aim", script: "RS", flips: {"key": "a"})"#;
    npc(&format!(r#"guard(when: "!a", aborts: "self")[sequence[{aim}, shoot:R]]"#))
        .expect(&["aim:R -> Running", "aim:S -> Failure"]);
}

#[test]
fn blackboard_nodes_in_a_row_finish_together() {
    let writes = r#"set(key: "a", value: true), set(key: "n", value: 7), set(key: "a", value: false)"#;
    let mut npc = npc(&format!(r#"guard(when: "!a", aborts: "self")[sequence[{writes}, go:R]]"#));
    assert_eq!(npc.expect(&["go:R -> Running"]).get("n"), 7);
}

#[test]
fn a_limit_that_never_got_to_run_is_not_spent() {
    let mut npc = npc(r#"guard(when: "!a", aborts: "self")[sequence[set(key: "a", value: "!b"), use_limit[gift:S]]]"#);
    npc.expect(&["-> Failure"]).set("a", false).set("b", true).expect(&["gift:S -> Success"]);
}

#[test]
fn a_guard_that_aborts_nothing_and_an_uninterruptible_branch_go_on() {
    let branch = r#"sequence[set(key: "a", value: true), go:R]"#;
    npc(&format!(r#"guard(when: "!a")[{branch}]"#)).expect(&["go:R -> Running"]);
    npc(&format!(r#"guard(when: "!a", aborts: "self")[uninterruptible[{branch}]]"#)).expect(&["go:R -> Running"]);
}

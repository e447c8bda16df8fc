//! The one protocol that every interruption follows.

use regraft::SlotState;

use crate::harness::{Npc, Project, main_file, npc, part_file};

/// Each way to interrupt `branch`, after its first tick, in favour of the action `next`.
fn interruptions(branch: &str) -> Vec<Npc> {
    type Cause = fn(&mut Npc) -> &mut Npc;
    let turn_true: Cause = |npc| npc.set("a", true);
    let ways: [(&str, Cause); 11] = [
        (r#"slot(name: "Job", default: "old")"#, |npc| npc.swap("Job", "new")),
        (r#"subtree(tree: "old")"#, |npc| npc.reload(part_file("old", "force_success[next:R]"))),
        ("BRANCH", |npc| npc.reload(main_file("force_success[next:R]"))),
        (r#"selector[guard(when: "!a", aborts: "self")[BRANCH], next:R]"#, turn_true),
        (r#"selector[guard(when: "a", aborts: "lower_priority")[next:R], BRANCH]"#, turn_true),
        (r#"selector[reactive_sequence[condition(when: "!a"), BRANCH], next:R]"#, turn_true),
        (r#"sequence[reactive_selector[condition(when: "a"), BRANCH], next:R]"#, turn_true),
        (r#"reactive_if_else[condition(when: "a"), next:R, BRANCH]"#, turn_true),
        (r#"switch(value: "a", recheck: true)[next:R(@branch: {"case": true}), BRANCH]"#, turn_true),
        ("sequence[force_success[timeout(seconds: 1)[BRANCH]], next:R]", |npc| npc),
        (r#"sequence[parallel(successes: 1)[wait_until(when: "a"), BRANCH], next:R]"#, turn_true),
    ];
    let interrupted = |(tree, cause): (&str, Cause)| {
        let mut npc = Project::new(&tree.replace("BRANCH", branch)).part("old", branch).part("new", "next:R").start();
        assert!(npc.tick().ends_with("Running"));
        cause(&mut npc);
        npc
    };
    ways.map(interrupted).into()
}

#[track_caller]
fn expect_of_every_interruption(branch: &str, table: &[&str]) {
    for (way, mut npc) in interruptions(branch).into_iter().enumerate() {
        assert_eq!(table.iter().map(|_| npc.tick()).collect::<Vec<_>>(), table, "interruption {way}");
    }
}

#[test]
fn a_safe_action_is_aborted_at_once_and_its_successor_starts_in_the_same_tick() {
    expect_of_every_interruption("walk:R", &["walk! next:R -> Running"]);
}

#[test]
fn an_unsafe_action_sees_the_request_and_runs_to_its_safe_point() {
    expect_of_every_interruption(
        "combo:UUR",
        &["combo:U* -> Running", "combo:R* -> Running", "combo! next:R -> Running"],
    );
}

#[test]
fn the_gap_between_two_actions_is_a_safe_point() {
    expect_of_every_interruption("sequence[combo:UUS, more:R]", &["combo:U* -> Running", "combo:S* next:R -> Running"]);
}

#[test]
fn the_result_of_an_interrupted_branch_is_discarded() {
    expect_of_every_interruption("combo:UF", &["combo:F* next:R -> Running"]);
}

#[test]
fn uninterruptible_has_no_safe_point_even_between_actions() {
    expect_of_every_interruption(
        "sequence[uninterruptible[sequence[x:RS, y:RS]], more:R]",
        &["x:S* y:R* -> Running", "y:S* next:R -> Running"],
    );
}

#[test]
fn several_actions_must_all_be_safe_or_ended_and_none_restarts_meanwhile() {
    expect_of_every_interruption(
        "parallel[repeat_forever[step:RS], combo:UUUS, walk:R]",
        &[
            "step:S* combo:U* walk:R* -> Running",
            "combo:U* walk:R* -> Running",
            "combo:S* walk:R* walk! next:R -> Running",
        ],
    );
}

#[test]
fn a_branch_that_ends_by_aborting_its_own_action_is_still_discarded() {
    npc(r#"guard(when: "!a", aborts: "self")[parallel(successes: 1)[combo:UR, wait(seconds: 1)]]"#)
        .expect(&["combo:U -> Running"])
        .set("a", true)
        .expect(&["combo:R* combo! -> Failure"]);
}

#[test]
fn a_long_wait_is_reported_once_naming_the_action_and_is_never_cut_short() {
    for mut npc in interruptions("combo:U") {
        npc.expect(&["combo:U* -> Running"; 12]);
        let waits: Vec<_> = npc.notices().into_iter().filter(|line| line.starts_with("waited")).collect();
        assert_eq!(waits, ["waited 5 s for combo"]);
    }
}

#[test]
fn only_the_host_can_force_an_abort() {
    for mut npc in interruptions("uninterruptible[combo:U]") {
        assert_eq!(npc.expect(&["combo:U* -> Running"]).kill(), "combo!");
    }
}

#[test]
fn a_timeout_passes_on_the_result_of_a_child_that_finishes_late() {
    npc("timeout(seconds: 1)[combo:US]").expect(&["combo:U -> Running", "combo:S* -> Success"]);
    npc("timeout(seconds: 1)[sequence[combo:US, more:S]]").expect(&["combo:U -> Running", "combo:S* -> Failure"]);
}

#[test]
fn a_reactive_node_stops_before_any_earlier_action_while_the_running_one_is_unsafe() {
    npc("reactive_sequence[aim:S, sequence[combo:UUS, more:R]]").expect(&[
        "aim:S combo:U -> Running",
        "combo:U* -> Running",
        "combo:S* aim:S more:R -> Running",
    ]);
}

#[test]
fn a_guards_interruption_lapses_when_its_cause_is_gone() {
    for tree in [r#"guard(when: "!a", aborts: "self")[BRANCH]"#, r#"priority_list[guard(when: "a")[next:R], BRANCH]"#] {
        npc(&tree.replace("BRANCH", "sequence[combo:UUUS, more:R]"))
            .expect(&["combo:U -> Running"])
            .set("a", true)
            .expect(&["combo:U* -> Running"])
            .set("a", false)
            .expect(&["combo:U -> Running", "combo:S more:R -> Running"]);
    }
}

#[test]
fn the_outermost_interruption_wins_and_an_inner_swap_applies_as_in_an_idle_slot() {
    let mut npc = Project::new(r#"priority_list[guard(when: "a")[flee:R], slot(name: "Job", default: "old")]"#)
        .part("old", "combo:UUS")
        .part("new", "new:R")
        .start();
    npc.expect(&["combo:U -> Running"]).swap("Job", "new").set("a", true);
    assert_eq!(npc.expect(&["combo:U* -> Running"]).slot_state("Job"), SlotState::SwitchPending);
    assert_eq!(npc.expect(&["combo:S* flee:R -> Running"]).slot_state("Job"), SlotState::Active);
    npc.set("a", false).expect(&["flee! new:R -> Running"]);
}

#[test]
fn an_abort_reaches_every_running_descendant_and_nothing_else() {
    npc(r#"parallel(successes: 1)[guard(when: "!a", aborts: "self")[parallel[x:R, done:S, y:R]], other:R]"#)
        .expect(&["x:R done:S y:R other:R -> Running"])
        .set("a", true)
        .expect(&["x! y! other:R -> Running"]);
}

//! A tick table for each composite.

use std::collections::BTreeSet;

use crate::harness::{Project, npc};

#[test]
fn a_sequence_resumes_at_its_running_child_and_starts_over_when_done() {
    npc("sequence[x:S, y:RS, z:S]").expect(&["x:S y:R -> Running", "y:S z:S -> Success", "x:S y:R -> Running"]);
}

#[test]
fn a_sequence_stops_at_the_first_failure() {
    npc("sequence[x:S, y:F, z:S]").expect(&["x:S y:F -> Failure", "x:S y:F -> Failure"]);
}

#[test]
fn a_sequence_that_keeps_its_progress_goes_on_after_a_failure_or_an_abort() {
    let mut npc = npc("sequence(keep_progress: true)[x:S, y:F/R/S, z:S]");
    npc.expect(&["x:S y:F -> Failure", "y:R -> Running"]);
    assert_eq!(npc.kill(), "y!");
    npc.expect(&["y:S z:S -> Success", "x:S y:F -> Failure"]);
}

#[test]
fn a_selector_resumes_at_its_running_child_and_stops_at_the_first_success() {
    npc("selector[x:F, y:RS/F, z:F]").expect(&["x:F y:R -> Running", "y:S -> Success", "x:F y:F z:F -> Failure"]);
}

#[test]
fn a_reactive_sequence_ticks_earlier_children_first_and_aborts_after() {
    npc("reactive_sequence[x:S/S/R, y:R]").expect(&["x:S y:R -> Running", "x:S y:R -> Running", "x:R y! -> Running"]);
    npc("reactive_sequence[x:S/F, y:R]").expect(&["x:S y:R -> Running", "x:F y! -> Failure"]);
}

#[test]
fn a_reactive_selector_gives_way_to_an_earlier_child() {
    npc("reactive_selector[x:F/F/S, y:R]").expect(&["x:F y:R -> Running", "x:F y:R -> Running", "x:S y! -> Success"]);
}

#[test]
fn a_random_sequence_runs_every_child_once_in_any_order() {
    let mut npc = npc("random_sequence[x:S, y:S, z:S]");
    let orders: BTreeSet<_> = (0..100).map(|_| npc.tick()).collect();
    let all = ["x y z", "x z y", "y x z", "y z x", "z x y", "z y x"];
    assert_eq!(orders, all.map(|order| format!("{}:S -> Success", order.replace(' ', ":S "))).into());
}

#[test]
fn a_random_selector_keeps_its_running_child_and_then_tries_the_rest() {
    let mut npc = npc("random_selector[x:RF, y:RF]");
    let runs: BTreeSet<_> = (0..30).map(|_| [npc.tick(), npc.tick(), npc.tick()].join(", ")).collect();
    let x_first = "x:R -> Running, x:F y:R -> Running, y:F -> Failure";
    let y_first = "y:R -> Running, y:F x:R -> Running, x:F -> Failure";
    assert_eq!(runs, [x_first, y_first].map(str::to_owned).into());
}

#[test]
fn a_weighted_selector_picks_in_proportion_and_never_at_weight_zero() {
    let mut npc = npc(r#"weighted_selector[x:S(@branch: {"weight": 3}), y:S, z:S(@branch: {"weight": "n"})]"#);
    assert!((npc.share_of("x") - 0.75).abs() < 0.05);
    assert_eq!(npc.share_of("z"), 0.0);
    assert!((npc.set("n", 4).share_of("z") - 0.5).abs() < 0.05);
}

#[test]
fn a_utility_selector_tries_the_best_score_first_and_the_earliest_on_a_tie() {
    npc(r#"utility_selector[x:F(@branch: {"score": 2}), y:F(@branch: {"score": "n"}), z:RF(@branch: {"score": 2})]"#)
        .expect(&["x:F z:R -> Running", "z:F -> Failure"])
        .set("n", 5)
        .expect(&["y:F x:F z:R -> Running"]);
}

#[test]
fn a_priority_list_always_runs_its_first_relevant_child() {
    npc(r#"priority_list[guard(when: "a")[flee:R], ride:R(@tags: {"require": ["mounted"]}), idle:R]"#)
        .expect(&["idle:R -> Running"])
        .tag("mounted", true)
        .expect(&["idle! ride:R -> Running"])
        .set("a", true)
        .expect(&["ride! flee:R -> Running"])
        .set("a", false)
        .expect(&["flee! ride:R -> Running"])
        .tag("mounted", false)
        .expect(&["ride! idle:R -> Running"]);
}

#[test]
fn a_parallel_does_not_tick_a_finished_child_again() {
    npc("parallel[x:S, y:RRS, z:RS]").expect(&["x:S y:R z:R -> Running", "y:R z:S -> Running", "y:S -> Success"]);
}

#[test]
fn a_parallel_aborts_the_others_as_soon_as_its_result_is_certain() {
    npc("parallel[x:R, y:RF, z:R]").expect(&["x:R y:R z:R -> Running", "x:R y:F x! z! -> Failure"]);
    npc("parallel(successes: 1)[x:F, y:RS, z:R]").expect(&["x:F y:R z:R -> Running", "y:S z! -> Success"]);
    npc("parallel(successes: 1, failures: 2)[x:F, y:RF, z:R]").expect(&["x:F y:R z:R -> Running", "y:F z! -> Failure"]);
}

#[test]
fn a_parallel_counts_a_swap_of_its_own_slot_that_has_to_wait() {
    Project::new(r#"slot(name: "Job", default: "first")"#)
        .part("first", r#"uninterruptible[parallel[swap(slot: "Job", tree: "second")]]"#)
        .part("second", "second:R")
        .start()
        .expect(&["-> Running", "second:R -> Running"]);
}

#[test]
fn a_background_repeats_until_the_main_task_ends() {
    npc("main_and_background[task:RRRF, hum:RS]").expect(&[
        "task:R hum:R -> Running",
        "task:R hum:S -> Running",
        "task:R hum:R -> Running",
        "task:F hum! -> Failure",
    ]);
}

#[test]
fn a_background_can_finish_its_round() {
    npc(r#"main_and_background(at_end: "wait")[task:RS, hum:RRF]"#).expect(&[
        "task:R hum:R -> Running",
        "task:S hum:R -> Running",
        "hum:F -> Success",
    ]);
}

#[test]
fn an_if_else_tests_once() {
    npc("if_else[?door, open:RS, knock:RF]").expect(&["knock:R -> Running"]).fact("door", true).expect(&[
        "knock:F -> Failure",
        "open:R -> Running",
        "open:S -> Success",
    ]);
    npc("if_else[test:RF, open:S]").expect(&["test:R -> Running", "test:F -> Failure"]);
}

#[test]
fn a_reactive_if_else_changes_branch_with_its_test() {
    npc("reactive_if_else[?door, open:R, knock:R]")
        .expect(&["knock:R -> Running", "knock:R -> Running"])
        .fact("door", true)
        .expect(&["knock! open:R -> Running"]);
}

#[test]
fn a_switch_runs_the_matching_case_or_the_child_without_one() {
    npc(r#"switch(value: "n")[other:S, one:RS(@branch: {"case": 1})]"#)
        .expect(&["other:S -> Success"])
        .set("n", 1)
        .expect(&["one:R -> Running"])
        .set("n", 2)
        .expect(&["one:S -> Success"]);
    npc(r#"switch(value: "n")[one:S(@branch: {"case": 1})]"#).expect(&["-> Failure"]);
}

#[test]
fn a_switch_that_rechecks_follows_its_value() {
    npc(r#"switch(value: "n", recheck: true)[zero:R(@branch: {"case": 0}), one:R(@branch: {"case": 1})]"#)
        .expect(&["zero:R -> Running"])
        .set("a", true)
        .expect(&["zero:R -> Running"])
        .set("n", 1)
        .expect(&["zero! one:R -> Running"])
        .set("n", 2)
        .expect(&["one! -> Failure"]);
}

#[test]
fn a_disabled_branch_is_left_out() {
    npc("sequence[x:F(@disabled: true), invert[y:S(@disabled: true)], z:S]").expect(&["z:S -> Success"]);
    npc("selector[x:S(@disabled: true), y:F]").expect(&["y:F -> Failure"]);
    npc("if_else[fail, x:S(@disabled: true), y:F]").expect(&["y:F -> Failure"]);
    npc("x:F(@disabled: true)").expect(&["-> Success"]);
}

#[test]
fn a_utility_selector_that_rechecks_changes_only_for_a_score_beyond_its_margin() {
    let root =
        r#"utility_selector(recheck: true, margin: 2)[eat:R(@branch: {"score": "n"}), rest:R(@branch: {"score": 5})]"#;
    let mut npc = npc(root);
    npc.expect(&["rest:R -> Running"]).set("n", 7).expect(&["rest:R -> Running"]);
    npc.set("n", 8).expect(&["rest! eat:R -> Running"]).set("n", 3).expect(&["eat:R -> Running"]);
    npc.set("n", 2).expect(&["eat! rest:R -> Running"]);
}

#[test]
fn a_utility_selector_that_rechecks_leaves_its_child_alone_until_a_better_one_can_start() {
    let root = r#"utility_selector(recheck: true)[cooldown(seconds: 2, @branch: {"score": 9})[eat:S], rest:R]"#;
    npc(root).expect(&["eat:S -> Success", "rest:R -> Running", "rest! eat:S -> Success"]);
}

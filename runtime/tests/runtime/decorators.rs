//! A tick table for each decorator and service. Guards have a file of their own.

use crate::harness::{Project, npc};

#[test]
fn result_decorators_change_only_a_finished_result() {
    for (kind, on_success, on_failure) in [
        ("invert", "Failure", "Success"),
        ("force_success", "Success", "Success"),
        ("force_failure", "Failure", "Failure"),
    ] {
        let table = ["x:R -> Running", &format!("x:S -> {on_success}"), &format!("x:F -> {on_failure}")];
        npc(&format!("{kind}[x:RS/F]")).expect(&table);
    }
}

#[test]
fn repeat_goes_round_within_a_tick_while_its_child_finishes_at_once() {
    npc("repeat(times: 3)[x:S/RS/S]").expect(&["x:S x:R -> Running", "x:S x:S -> Success"]);
    npc("repeat(times: 3)[x:S/F]").expect(&["x:S x:F -> Failure"]);
    npc(r#"repeat(times: {"key": "n"})[x:F]"#).expect(&["-> Success"]);
}

#[test]
fn retry_stops_at_a_success_or_when_its_attempts_are_used_up() {
    npc("retry(attempts: 2)[x:F/F/F/RS]").expect(&["x:F x:F -> Failure", "x:F x:R -> Running", "x:S -> Success"]);
}

#[test]
fn an_abort_resets_counters_and_timers() {
    let mut npc = npc("repeat(times: 2)[sequence[wait(seconds: 1), x:S]]");
    npc.expect(&["-> Running", "x:S -> Running"]).kill();
    npc.expect(&["-> Running", "x:S -> Running", "x:S -> Success"]);
}

#[test]
fn endless_loops_yield_after_each_round() {
    npc("repeat_until_failure[x:S/S/F]").expect(&["x:S -> Running", "x:S -> Running", "x:F -> Success"]);
    npc("repeat_until_success[x:F/RS]").expect(&["x:F -> Running", "x:R -> Running", "x:S -> Success"]);
    npc("repeat_forever[x:S/F]").expect(&["x:S -> Running", "x:F -> Running", "x:S -> Running"]);
}

#[test]
fn a_timeout_aborts_its_child_when_the_time_is_up() {
    npc("timeout(seconds: 2)[x:R/RS]").expect(&[
        "x:R -> Running",
        "x:R -> Running",
        "x! -> Failure",
        "x:R -> Running",
        "x:S -> Success",
    ]);
}

#[test]
fn a_delay_waits_and_then_runs_its_child() {
    npc("delay(seconds: 2)[x:RF]").expect(&["-> Running", "-> Running", "x:R -> Running", "x:F -> Failure"]);
}

#[test]
fn a_cooldown_counts_from_the_end_of_its_child() {
    npc("cooldown(seconds: 2)[x:RS]").expect(&["x:R -> Running", "x:S -> Success", "-> Failure", "x:R -> Running"]);
}

#[test]
fn cooldowns_and_use_limits_survive_an_abort() {
    for (kind, later) in [("cooldown(seconds: 2)", "x:R -> Running"), ("use_limit", "-> Failure")] {
        let mut npc = npc(&format!("{kind}[x:R]"));
        assert_eq!(npc.expect(&["x:R -> Running"]).kill(), "x!");
        npc.expect(&["-> Failure", later]);
    }
}

#[test]
fn a_use_limit_does_not_count_a_run_that_failed_on_its_conditions() {
    npc("use_limit(times: 2)[sequence[?door, x:F/S]]")
        .expect(&["-> Failure", "-> Failure"])
        .fact("door", true)
        .expect(&["x:F -> Failure", "x:S -> Success", "-> Failure"]);
}

#[test]
fn a_cooldown_in_a_subtree_outlasts_the_call() {
    Project::new(r#"subtree(tree: "shout")"#).part("shout", "cooldown(seconds: 2)[x:S]").start().expect(&[
        "x:S -> Success",
        "-> Failure",
        "x:S -> Success",
    ]);
}

#[test]
fn chance_runs_its_child_that_share_of_the_time() {
    assert!((npc("chance(percent: 30)[x:S]").share_of("x") - 0.3).abs() < 0.05);
    assert_eq!(npc("chance(percent: 0)[x:S]").share_of("-> Failure"), 1.0);
    assert_eq!(npc("chance(percent: 100)[x:S]").share_of("x"), 1.0);
}

#[test]
fn chance_rolls_only_when_it_starts() {
    npc(r#"chance(percent: {"key": "n"})[x:RS]"#)
        .set("n", 100)
        .expect(&["x:R -> Running"])
        .set("n", 0)
        .expect(&["x:S -> Success", "-> Failure"]);
}

#[test]
fn keep_set_writes_at_the_start_and_then_at_each_interval() {
    let mut npc = npc(r#"sequence[keep_set(key: "n", value: "n + 1", interval: 2)[x:RRRRS], y:R]"#);
    let mut counts = Vec::new();
    for _ in 0..8 {
        npc.tick();
        counts.push(npc.get("n"));
    }
    assert_eq!(counts, [1, 1, 2, 2, 3, 3, 3, 3]);
}

#[test]
fn tags_are_tested_before_any_condition() {
    let tree = r#"asked(@tags: {"require": ["mounted"], "forbid": ["wounded"]})"#;
    let mut npc = Project::new(tree).start_with(|nodes| {
        nodes.condition("asked", |game, _| {
            game.log.push("asked".to_owned());
            true
        });
    });
    npc.expect(&["-> Failure"]).tag("mounted", true).expect(&["asked -> Success"]);
    npc.tag("wounded", true).expect(&["-> Failure"]);
}

#[test]
fn every_keeps_its_beat_at_any_tick_rate() {
    for rate in [7, 30, 50, 60, 144] {
        let crate::harness::Npc { runtime, .. } = npc("every(seconds: 0.3)[shoot:S/F]");
        let mut agent = runtime.spawn("main", 0).unwrap();
        let mut game = Default::default();
        // A little over a minute holds the first shot and 200 beats.
        for _ in 0..=rate * 60 + 1 {
            runtime.tick(&mut agent, &mut game, 1.0 / rate as f32);
        }
        assert_eq!(game.take_log().matches("shoot").count(), 201, "at {rate} Hz");
    }
}

#[test]
fn every_makes_up_one_late_beat_and_then_keeps_to_the_old_ones() {
    npc("every(seconds: 2)[x:RRRRRS/S]")
        .expect(&["x:R -> Running"; 5])
        .expect(&["x:S x:S -> Running", "x:R -> Running"]);
    npc("every(seconds: 2)[x:S]").expect(&["x:S -> Running", "-> Running", "x:S -> Running"]);
}

#[test]
fn a_reset_brings_back_the_limits_in_its_target_and_no_others() {
    let root = r#"priority_list[
        subtree#shooting(tree: "shoot"), use_limit(times: 1)[greet:S],
        sequence[wait_until(when: "a"), reset(target: "shooting"), rest:R]]"#;
    let mut npc = crate::harness::Project::new(root).part("shoot", "cooldown(seconds: 99)[shoot:S]").start();
    npc.expect(&["shoot:S -> Success", "greet:S -> Success", "-> Running"]).set("a", true);
    npc.expect(&["rest:R -> Running", "rest! shoot:S -> Success"]).set("a", false).expect(&["-> Running"]);
}

//! The `state_machine` node, and its transitions.

use crate::harness::{Project, npc};

#[test]
fn a_transition_on_a_condition_waits_for_a_safe_point() {
    let mut npc = npc(r#"state_machine[idle:UUR, fight:R, transition(from: "idle", to: "fight", when: "a")]"#);
    npc.expect(&["idle:U -> Running"]).set("a", true);
    npc.expect(&["idle:U* -> Running", "idle:R* -> Running", "idle! fight:R -> Running"]);
    npc.set("a", false).expect(&["fight:R -> Running"]);
}

#[test]
fn a_state_that_ends_takes_the_transition_for_its_result_or_starts_again() {
    npc(r#"state_machine[aim:F/S, fire:RF, flee:S,
        transition(from: "aim", to: "fire", after: "success"),
        transition(from: "fire", to: "flee"),
        transition(from: "flee", result: "failure")]"#)
    .expect(&["aim:F -> Running", "aim:S fire:R -> Running", "fire:F flee:S -> Failure"]);
}

#[test]
fn of_the_conditions_from_any_state_the_first_that_holds_says_where_the_machine_stays() {
    let mut boss = npc(r#"state_machine[calm:R, angry:R, berserk:R,
        transition(to: "berserk", when: "n > 7"), transition(to: "angry", when: "n > 3")]"#);
    boss.expect(&["calm:R -> Running"]).set("n", 5).expect(&["calm! angry:R -> Running", "angry:R -> Running"]);
    boss.set("n", 9).expect(&["angry! berserk:R -> Running", "berserk:R -> Running"]);
    // It doesn't begin the first state only to leave it.
    boss.kill();
    boss.expect(&["berserk:R -> Running"]);
}

#[test]
fn an_event_is_taken_once_and_one_that_the_state_has_no_use_for_passes() {
    let mut npc = npc(r#"state_machine[sleep:R, idle:R, look:R,
        transition(from: "sleep", to: "idle", when: "a"),
        transition(from: "idle", to: "look", event: "noise"),
        transition(from: "look", to: "idle", event: "noise")]"#);
    npc.fire("noise", None).expect(&["sleep:R -> Running"]);
    npc.set("a", true).expect(&["sleep! idle:R -> Running", "idle:R -> Running"]);
    npc.fire("noise", None).fire("noise", None);
    npc.expect(&["idle! look:R -> Running", "look! idle:R -> Running", "idle:R -> Running"]);
}

#[test]
fn machines_nest_and_the_outer_one_wins() {
    let mut npc = npc(r#"state_machine[
        state_machine#fight[jab:R, kick:R, transition(from: "jab", to: "kick", when: "a")], flee:R,
        transition(from: "fight", to: "flee", when: "b")]"#);
    npc.expect(&["jab:R -> Running"]).set("a", true).set("b", true).expect(&["jab! flee:R -> Running"]);
}

#[test]
fn a_firing_that_enters_a_machine_is_not_taken_again_inside_it() {
    let mut npc = npc(r#"state_machine[idle:R,
        state_machine#fight[jab:R, kick:R, transition(from: "jab", to: "kick", event: "noise")],
        transition(from: "idle", to: "fight", event: "noise")]"#);
    npc.expect(&["idle:R -> Running"]).fire("noise", None).expect(&["idle! jab:R -> Running", "jab:R -> Running"]);
    npc.fire("noise", None).expect(&["jab! kick:R -> Running"]);
}

#[test]
fn a_transition_on_an_event_can_wait_for_its_state_to_end() {
    let mut npc = npc(r#"state_machine[work:RRS, rest:RS,
        transition(from: "work", to: "rest", event: "noise", after: "success"), transition(from: "rest", to: "work")]"#);
    npc.expect(&["work:R -> Running"]).fire("noise", None);
    npc.expect(&["work:R -> Running", "work:S rest:R -> Running", "rest:S work:R -> Running"]);
    npc.expect(&["work:R -> Running", "work:S -> Running", "work:R -> Running"]);
}

#[test]
fn while_a_condition_from_any_state_holds_a_later_transition_can_only_end_the_machine() {
    let mut npc = npc(r#"state_machine[idle:R, flinch:R, die:RRS, transition(to: "die", when: "a"),
        transition(to: "flinch", event: "noise"), transition(from: "die", result: "failure")]"#);
    npc.set("a", true).expect(&["die:R -> Running"]).fire("noise", None);
    npc.expect(&["die:R -> Running", "die:S -> Failure"]);
}

#[test]
fn states_that_end_at_once_in_a_ring_yield() {
    npc(r#"state_machine[one:S, two:S, transition(from: "one", to: "two"), transition(from: "two", to: "one")]"#)
        .expect(&["one:S two:S -> Running", "one:S two:S -> Running"]);
}

#[test]
fn a_machine_keeps_its_state_through_an_edit_and_a_patch() {
    let machine =
        |states, when| format!(r#"state_machine#machine[{states}, transition#go(to: "two", when: "{when}")]"#);
    let mut npc = npc(&machine("one:R, two:R", "a"));
    npc.set("a", true).expect(&["two:R -> Running"]).set("a", false);
    npc.edit(&machine("one:R, timeout(seconds: 99)[two:R]", "b")).expect(&["two:R -> Running"]);
    let back = r#"one:R, two:R, transition(from: "two", to: "one", when: "!b")"#;
    assert_eq!(npc.patch(&Project::new(&machine(back, "b"))), [""; 0]);
    npc.expect(&["two! one:R -> Running"]);
}

#[test]
fn a_transition_to_a_disabled_state_is_left_out() {
    npc(r#"state_machine[one:R, two:R(@disabled: true), transition(to: "two", when: "true")]"#)
        .expect(&["one:R -> Running"]);
}

#[test]
fn the_checker_finds_misplaced_transitions_and_unreached_states() {
    let first_problem = |root| Project::new(root).load().problems()[0].message.clone();
    assert_eq!(first_problem("sequence[transition]"), "a transition must be a child of a state machine");
    assert_eq!(
        first_problem(r#"state_machine[one:R, transition(to: "x")]"#),
        "`to` isn't a state of this state machine"
    );
    let nested = r#"state_machine[one:R, state_machine[two:R], transition(to: "two")]"#;
    assert_eq!(first_problem(nested), "`to` is in another state machine");
    assert_eq!(first_problem("state_machine[one:R, two:R]"), "no transition leads to this state");
    assert_eq!(first_problem("state_machine[transition]"), "this has transitions, but no state");
}

//! Guards, impulses and stimuli: when a branch is aborted, and when it pre-empts another.

use crate::harness::{Npc, Project, main_file, npc};

fn guarded(aborts: &str, branch: &str) -> String {
    format!(r#"selector[guard(when: "a", aborts: "{aborts}")[{branch}], idle:R]"#)
}

/// An NPC that idles, whose guard has just turned true above `branch`.
fn alerted(branch: &str) -> Npc {
    let mut npc = npc(&guarded("lower_priority", branch));
    npc.expect(&["idle:R -> Running"]).set("a", true);
    npc
}

#[test]
fn each_abort_mode_reacts_to_its_own_turn_of_the_condition() {
    for (aborts, turned_true, turned_false) in [
        ("none", "idle:R", "flee:R"),
        ("self", "idle:R", "flee! idle:R"),
        ("lower_priority", "idle! flee:R", "flee:R"),
        ("both", "idle! flee:R", "flee! idle:R"),
    ] {
        let tree = guarded(aborts, "flee:R");
        npc(&tree).expect(&["idle:R -> Running"]).set("a", true).expect(&[&format!("{turned_true} -> Running")]);
        let mut npc = npc(&tree);
        npc.set("a", true).expect(&["flee:R -> Running"]);
        npc.set("a", false).expect(&[&format!("{turned_false} -> Running")]);
    }
}

#[test]
fn a_world_key_wakes_a_guard() {
    npc(r#"priority_list[guard(when: "alarm")[flee:R], idle:R]"#)
        .expect(&["idle:R -> Running"])
        .alarm(true)
        .expect(&["idle! flee:R -> Running"]);
}

#[test]
fn the_old_action_is_aborted_just_before_the_first_side_effect() {
    let mut npc = alerted(r#"sequence[condition(when: "n == 0"), set(key: "n", value: 1), flee:R]"#);
    assert_eq!(npc.expect(&["idle! flee:R -> Running"]).get("n"), 1);
}

#[test]
fn a_branch_that_fails_on_its_conditions_leaves_the_action_alone_and_watches_what_blocked_it() {
    let [blocked, through] = [&["idle:R -> Running", "idle:R -> Running"][..], &["idle! flee:R -> Running"]];
    alerted(r#"sequence[condition(when: "b"), flee:R]"#).expect(blocked).set("b", true).expect(through);
    alerted(r#"flee:R(@tags: {"require": ["mounted"]})"#).expect(blocked).tag("mounted", true).expect(through);
    alerted("sequence[?door, flee:R]").expect(blocked).fact("door", true).expect(through);
}

#[test]
fn a_guard_that_a_cooldown_blocks_pre_empts_when_it_ends() {
    npc(&guarded("both", "cooldown(seconds: 3)[flee:S]")).set("a", true).expect(&[
        "flee:S -> Success",
        "idle:R -> Running",
        "idle:R -> Running",
        "idle! flee:S -> Success",
    ]);
}

#[test]
fn a_guard_that_an_empty_slot_blocks_pre_empts_when_it_is_filled() {
    Project::new(&guarded("both", r#"slot(name: "Escape", when_empty: "failure")"#))
        .part("flee", "flee:R")
        .start()
        .set("a", true)
        .expect(&["idle:R -> Running", "idle:R -> Running"])
        .swap("Escape", "flee")
        .expect(&["idle! flee:R -> Running"]);
}

#[test]
fn a_guard_that_a_literal_blocks_pre_empts_when_that_is_tuned() {
    alerted("use_limit(times: 0)[flee:R]")
        .expect(&["idle:R -> Running"])
        .reload(main_file(&guarded("lower_priority", "use_limit(times: 1)[flee:R]")))
        .expect(&["idle! flee:R -> Running"]);
}

#[test]
fn a_branch_that_had_its_turn_pre_empts_again_only_after_its_guard_has_been_false() {
    alerted("flee:F")
        .expect(&["idle! flee:F idle:R -> Running", "idle:R -> Running"])
        .set("a", false)
        .expect(&["idle:R -> Running"])
        .set("a", true)
        .expect(&["idle! flee:F idle:R -> Running"]);
}

#[test]
fn an_endless_loop_that_goes_round_has_had_its_turn() {
    npc(&guarded("both", "parallel[repeat_forever[succeed], ?door]")).set("a", true).expect(&["idle:R -> Running"; 3]);
}

#[test]
fn a_pending_pre_emption_searches_again_before_it_commits() {
    for sequence in ["sequence", "sequence(keep_progress: true)"] {
        npc(&format!(r#"priority_list[guard(when: "a")[{sequence}[?door, flee:R]], combo:UURR]"#))
            .expect(&["combo:U -> Running"])
            .set("a", true)
            .fact("door", true)
            .expect(&["combo:U* -> Running", "combo:R* -> Running"])
            .fact("door", false)
            .expect(&["combo:R -> Running"]);
    }
}

#[test]
fn a_branch_that_was_held_back_by_a_lapsed_interruption_has_not_had_its_turn() {
    let inner = r#"selector[combo:UF(flips: "b"), guard(when: "a", aborts: "both")[sequence[?door, flee:R]], idle:R]"#;
    npc(&format!(r#"guard(when: "!b", aborts: "self")[{inner}]"#))
        .set("a", true)
        .expect(&["combo:U -> Running"])
        .set("b", true)
        .expect(&["combo:F* idle:R -> Running"])
        .fact("door", true)
        .expect(&["idle! flee:R -> Running"]);
}

#[test]
fn an_impulse_runs_its_target_at_its_own_priority_and_shares_its_limits() {
    npc(r#"priority_list[impulse(when: "a", target: "escape"), fight:R/F, use_limit#escape[flee:RS]]"#)
        .expect(&["fight:R -> Running"])
        .set("a", true)
        .expect(&["fight! flee:R -> Running", "flee:S -> Success", "fight:F -> Failure"]);
}

#[test]
fn a_stimulus_pre_empts_once_for_each_firing() {
    npc(r#"selector[stimulus(event: "noise", seconds: 9)[look:RS], idle:R]"#)
        .expect(&["idle:R -> Running"])
        .fire("noise", None)
        .expect(&["idle! look:R -> Running", "look:S -> Success", "idle:R -> Running"])
        .fire("noise", None)
        .expect(&["idle! look:R -> Running"]);
}

#[test]
fn a_stimulus_that_does_not_get_its_turn_in_time_goes_off() {
    npc(r#"selector[stimulus(event: "noise", seconds: 2)[look:S], combo:UUUR]"#)
        .expect(&["combo:U -> Running"])
        .fire("noise", None)
        .expect(&["combo:U* -> Running", "combo:U* -> Running", "combo:R -> Running", "combo:R -> Running"]);
}

#[test]
fn a_sequence_keeps_the_progress_that_it_made_in_a_search_whatever_stands_above_it() {
    let sequence = r#"sequence(keep_progress: true)[condition(when: "c"), act:R]"#;
    for above in ["sequence[_]", "timeout(seconds: 99)[_]", "parallel[_]", r#"subtree(tree: "part")"#] {
        let mut npc = Project::new(&guarded("both", &above.replace('_', sequence))).part("part", sequence).start();
        npc.expect(&["idle:R -> Running"]);
        npc.set("a", true).set("c", true).expect(&["idle! act:R -> Running"]);
        npc.set("a", false).expect(&["act! idle:R -> Running"]);
        npc.set("a", true).set("c", false).expect(&["idle! act:R -> Running"]);
    }
}

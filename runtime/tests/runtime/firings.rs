//! Each firing of an event is answered once.

use crate::harness::{Project, npc};

const PATROL: &str = "patrol:R -> Running";

fn listening(args: &str, branch: &str) -> String {
    format!(r#"selector[stimulus(event: "noise", {args})[{branch}], patrol:R]"#)
}

#[test]
fn a_firing_during_the_answer_waits_its_seconds_for_a_turn() {
    for (seconds, next) in [(5, "look:R -> Running"), (1, PATROL)] {
        let mut npc = npc(&listening(&format!("seconds: {seconds}"), "look:RS"));
        npc.fire("noise", None).expect(&["look:R -> Running"]);
        npc.fire("noise", None).expect(&["look:S -> Success", next]);
    }
}

#[test]
fn it_gets_its_turn_after_an_answer_that_failed_too() {
    let mut npc = npc(&listening("seconds: 5", "look:F"));
    npc.fire("noise", None).fire("noise", None);
    npc.expect(&["look:F patrol:R -> Running", "patrol! look:F patrol:R -> Running", PATROL]);
}

#[test]
fn with_restart_it_starts_the_branch_again_at_a_safe_point() {
    let mut npc = npc(&listening("seconds: 5, restart: true", "look:URS"));
    npc.fire("noise", None).expect(&["look:U -> Running"]).fire("noise", None);
    npc.expect(&["look:R* -> Running", "look! look:U -> Running", "look:R -> Running", "look:S -> Success", PATROL]);
}

#[test]
fn another_tree_that_is_swapped_in_does_not_answer_it_again() {
    let project = Project::new(r#"selector[slot(name: "S", default: "calm"), patrol:R]"#);
    let answer = |action| format!(r#"stimulus(event: "noise", seconds: 9)[{action}:S]"#);
    let project = project.part("calm", &answer("look")).part("jumpy", &answer("shout"));
    let mut npc = project.start();
    npc.fire("noise", None).expect(&["look:S -> Success"]).patch(&project);
    npc.swap("S", "jumpy").expect(&[PATROL]).fire("noise", None).expect(&["patrol! shout:S -> Success"]);
}

#[test]
fn a_lost_roll_uses_a_firing_up() {
    let stimulus = r#"stimulus(event: "noise", seconds: 9)"#;
    let chance = r#"chance(percent: {"key": "n"})"#;
    for top in [format!("{stimulus}[{chance}[look:R]]"), format!("{chance}[{stimulus}[look:R]]")] {
        let mut npc = npc(&format!("selector[{top}, patrol:R]"));
        npc.fire("noise", None).expect(&[PATROL]).set("n", 100).expect(&[PATROL]);
        npc.fire("noise", None).expect(&["patrol! look:R -> Running"]);
    }
}

#[test]
fn a_timeout_above_a_stimulus_ends_one_answer_only() {
    let mut npc = npc(r#"selector[timeout(seconds: 1)[stimulus(event: "noise", seconds: 9)[look:R]], patrol:R]"#);
    npc.fire("noise", None).fire("noise", None);
    npc.expect(&["look:R -> Running", "look! patrol:R -> Running", "patrol! look:R -> Running"]);
}

//! When a branch that a selector has gone past is tried again.

use regraft::Listen;
use serde_json::json;

use crate::harness::{DT, Npc, Project, npc};

const PATROL: &str = "patrol:R -> Running";

#[test]
fn a_failed_action_is_tried_again_when_its_cooldown_ends() {
    for list in ["priority_list(retry: 9)", "selector"] {
        let guard = r#"guard(when: "!a", aborts: "lower_priority")"#;
        npc(&format!("{list}[{guard}[cooldown(seconds: 3)[attack:F/S]], patrol:R]")).expect(&[
            "attack:F patrol:R -> Running",
            PATROL,
            PATROL,
            "patrol! attack:S -> Success",
        ]);
    }
}

#[test]
fn with_no_cooldown_a_priority_list_tries_it_again_after_its_retry() {
    let failed_again = "patrol! attack:F patrol:R -> Running";
    npc("priority_list[attack:F, patrol:R]").expect(&["attack:F patrol:R -> Running", failed_again]);
    npc("priority_list(retry: 2)[attack:F, patrol:R]").expect(&["attack:F patrol:R -> Running", PATROL, failed_again]);
}

#[test]
fn a_plain_selector_waits_for_the_guard_to_turn_true_anew() {
    let mut npc = npc(r#"selector[guard(when: "!a", aborts: "lower_priority")[attack:F], patrol:R]"#);
    npc.expect(&["attack:F patrol:R -> Running", PATROL, PATROL]).set("a", true).expect(&[PATROL]);
    npc.set("a", false).expect(&["patrol! attack:F patrol:R -> Running"]);
}

#[test]
fn a_game_decorator_that_refuses_is_asked_again() {
    npc(r#"priority_list[decorate(name: "token", script: "F/0S")[attack:R], patrol:R]"#)
        .expect(&["token:F patrol:R -> Running", "patrol! token:0 attack:R -> Running"]);
}

#[test]
fn a_branch_that_acted_first_watches_what_stopped_it() {
    let mut npc = npc("priority_list[sequence[face:S, cooldown(seconds: 3)[attack:S], fail], patrol:R]");
    let whole_turn = "face:S attack:S patrol:R -> Running";
    npc.expect(&[whole_turn, PATROL, PATROL, &format!("patrol! {whole_turn}")]);

    for test in [r#"condition(when: "a")"#, "?door", r#"succeed(@tags: {"require": ["mounted"]})"#] {
        let mut npc = crate::harness::npc(&format!("priority_list[sequence[face:S, {test}, attack:R], patrol:R]"));
        npc.expect(&["face:S patrol:R -> Running", PATROL, PATROL]).set("b", true).expect(&[PATROL]);
        npc.set("a", true).fact("door", true).tag("mounted", true).expect(&["patrol! face:S attack:R -> Running"]);
    }
}

#[test]
fn a_failed_action_is_retried_although_a_later_condition_is_false() {
    npc(r#"priority_list[sequence[approach:F, condition(when: "a"), attack:S], patrol:R]"#)
        .expect(&["approach:F patrol:R -> Running", "patrol! approach:F patrol:R -> Running"]);
}

#[test]
fn a_cooldown_or_a_condition_at_the_top_of_a_lists_child_counts_as_a_guard() {
    npc("priority_list[cooldown(seconds: 2)[attack:S], patrol:R]").expect(&[
        "attack:S -> Success",
        PATROL,
        "patrol! attack:S -> Success",
    ]);
    let mut npc = npc(r#"priority_list[sequence[condition(when: "a"), attack:R], patrol:R]"#);
    npc.expect(&[PATROL]).set("a", true).expect(&["patrol! attack:R -> Running"]);
}

#[test]
fn a_swap_gives_a_branch_that_had_its_turn_another() {
    let trigger = |action| format!(r#"guard(when: "!a", aborts: "lower_priority")[{action}]"#);
    let project = Project::new(r#"selector[slot(name: "Job", default: "old"), patrol:R]"#);
    let mut npc = project.part("old", &trigger("sequence[x:S, y:F]")).part("new", &trigger("z:R")).start();
    npc.expect(&["x:S y:F patrol:R -> Running", PATROL]).swap("Job", "new").expect(&["patrol! z:R -> Running"]);
}

/// In how many of 1,000 runs of 30 ticks the action `ambush` starts. `disturb` comes before each tick.
fn ambushes(root: &str, disturb: impl Fn(&mut regraft::Agent, i64)) -> usize {
    let Npc { runtime, .. } = npc(root);
    let has_ambush = |&seed: &u64| {
        let mut agent = runtime.spawn("main", seed).unwrap();
        let mut game = Default::default();
        agent.listen(if seed % 8 == 0 { Listen::Everything } else { Listen::Off });
        (0..30).any(|tick| {
            disturb(&mut agent, tick);
            runtime.tick(&mut agent, &mut game, DT);
            game.take_log().contains("ambush")
        })
    };
    (0..1000).filter(has_ambush).count()
}

#[test]
fn a_chance_rolls_once_for_each_time_that_its_guard_turns_true() {
    let ambush = r#"guard(when: "n < 100")[chance(percent: 5)[ambush:R]]"#;
    let set_n = |agent: &mut regraft::Agent, n| agent.set(regraft::Key::new("n"), n).unwrap();
    let roots = [
        format!("priority_list[{ambush}, patrol:R]"),
        format!("priority_list[retried:F, {ambush}, patrol:R]"),
        r#"priority_list[chance(percent: 5)[sequence[condition(when: "n > 20"), ambush:R]], patrol:R]"#.to_owned(),
        "priority_list[sequence[look:S, chance(percent: 5)[ambush:R]], patrol:R]".to_owned(),
    ];
    for root in &roots {
        assert!((30..70).contains(&ambushes(root, set_n)), "{root}");
    }
    let opens_twice = ambushes(&roots[0], |agent, tick| set_n(agent, if tick == 10 { 100 } else { tick }));
    assert!((70..130).contains(&opens_twice), "{opens_twice}");
}

#[test]
fn a_roll_with_no_guard_is_made_again_after_the_cooldown_above_it() {
    // Thirty ticks hold four periods of the cooldown, and 1 - 0.95^4 is 18.5%.
    let root = format!("priority_list[cooldown(seconds: {})[chance(percent: 5)[ambush:R]], patrol:R]", DT * 8.0);
    let count = ambushes(&root, |_, _| {});
    assert!((150..220).contains(&count), "{count}");
}

#[test]
fn a_shorter_route_that_opens_brings_a_branch_back() {
    let long = r#"sequence[condition(when: "!a"), x:S, y:S, z:S, condition(when: "b")]"#;
    let mut npc =
        npc(&format!(r#"priority_list[selector[{long}, sequence[condition(when: "a"), shoot:R]], patrol:R]"#));
    npc.expect(&["x:S y:S z:S patrol:R -> Running", PATROL]).set("a", true).expect(&["patrol! shoot:R -> Running"]);
}

#[test]
fn a_branch_watches_what_its_own_keys_are_made_from() {
    let mut by_set =
        npc(r#"priority_list[sequence[set(key: "a", value: "n > 5"), condition(when: "a"), bite:R], patrol:R]"#);
    by_set.expect(&[PATROL, PATROL]).set("n", 3).expect(&[PATROL, PATROL]);
    by_set.set("n", 6).expect(&["patrol! bite:R -> Running"]);

    let target = r#"try_each(list: "items", item: "item")[sequence[condition(when: "item < 5"), bite:R]]"#;
    let mut by_item = npc(&format!("priority_list[{target}, patrol:R]"));
    by_item.set("items", json!([9, 8])).expect(&[PATROL, PATROL]).set("items", json!([7, 6])).expect(&[PATROL]);
    assert_eq!(by_item.get("item"), 8);
    by_item.set("items", json!([7, 3])).expect(&["patrol! bite:R -> Running"]);
}

#[test]
fn a_branch_that_waits_to_retry_still_hears_its_own_triggers() {
    let combat = r#"priority_list[guard(when: "a")[flee:R], attack:F]"#;
    let mut npc = npc(&format!("priority_list(retry: 9)[{combat}, patrol:R]"));
    npc.expect(&["attack:F patrol:R -> Running", PATROL]).set("a", true).expect(&["patrol! flee:R -> Running"]);
}

#[test]
fn two_calls_of_one_subtree_are_two_routes() {
    let route = |test| format!(r#"sequence[condition(when: "{test}"), subtree(tree: "x")]"#);
    let root = format!("priority_list[selector[{}, {}], patrol:R]", route("!a"), route("a"));
    let mut npc = Project::new(&root).part("x", r#"sequence[x:S, condition(when: "b")]"#).start();
    npc.expect(&["x:S patrol:R -> Running", PATROL]).set("a", true).expect(&["patrol! x:S patrol:R -> Running"]);
}

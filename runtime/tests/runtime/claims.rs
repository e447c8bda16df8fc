//! Tokens, and the `claim` node.

use serde_json::json;

use crate::harness::kill;
use crate::squad::{Squad, project, squad_file};

const FIGHTER: &str = r#"priority_list#list[claim#claim(token: "attack")[hit:R], circle:R]"#;

/// The first of two members has the token.
fn fighting() -> Squad {
    let mut squad = Squad::new(2, FIGHTER);
    squad.expect(&["|", "hit:R|circle:R"]);
    squad
}

#[test]
fn a_claim_waits_one_frame_for_its_answer_and_tokens_go_round_in_turn() {
    Squad::new(3, r#"priority_list[claim(token: "attack")[hit:RS], circle:R]"#).expect(&[
        "||",
        "hit:R|circle:R|circle:R",
        "hit:S|circle:R|circle:R",
        "|circle! hit:R|circle:R",
        "circle:R|hit:S|circle:R",
        "circle:R||circle! hit:R",
        "circle:R|circle:R|hit:S",
        "circle! hit:R|circle:R|",
    ]);
}

#[test]
fn a_utility_selector_waits_for_the_answer_to_its_best_child_and_comes_back_to_it() {
    let best = r#"claim(token: "attack", @branch: {"score": 2})[hit:RS]"#;
    Squad::new(2, &format!("utility_selector(recheck: true)[{best}, circle:R]")).expect(&[
        "|",
        "hit:R|circle:R",
        "hit:S|circle:R",
        "|circle! hit:R",
    ]);
}

#[test]
fn a_loop_goes_to_the_back_of_the_queue() {
    Squad::new(2, r#"repeat(times: 9)[claim(token: "attack", wait: true)[hit:RS]]"#)
        .expect(&["|", "hit:R|", "hit:S|", "|hit:R", "|hit:S", "hit:R|"]);
}

#[test]
fn a_claim_after_an_action_gets_a_free_token() {
    Squad::new(1, r#"sequence[approach:RS, claim(token: "attack")[hit:S]]"#).expect(&[
        "approach:R",
        "approach:S",
        "hit:S",
    ]);
}

#[test]
fn a_token_comes_back_when_its_branch_is_aborted() {
    let mut squad = Squad::new(2, r#"priority_list[guard(when: "!a")[claim(token: "attack")[hit:R]], circle:R]"#);
    squad.expect(&["|", "hit:R|circle:R"]).set(0, "a", true);
    squad.expect(&["hit! circle:R|circle:R", "circle:R|circle! hit:R"]);
}

#[test]
fn a_token_comes_back_when_its_holder_is_killed_dropped_or_leaves() {
    let mut squad = fighting();
    let (mut agent, mut game) = squad.members.remove(0);
    assert_eq!(kill(&squad.runtime, &mut agent, &mut game), "hit!");
    squad.expect(&["circle! hit:R"]);

    let mut squad = fighting();
    squad.members.remove(0);
    squad.expect(&["circle! hit:R"]);

    let mut squad = fighting();
    squad.runtime.set_group(&mut squad.members[0].0, None);
    squad.expect(&["hit:R|circle! hit:R"]);
}

#[test]
fn a_token_is_kept_through_a_reload_and_comes_back_when_its_claim_is_removed() {
    let mut squad = fighting();
    squad
        .runtime
        .reload([squad_file(r#"priority_list#list[claim#claim(token: "attack")[sequence[hit:R]], circle:R]"#)]);
    squad.expect(&["hit:R|circle:R", "hit:R|circle:R"]);
    squad.runtime.reload([squad_file("priority_list#list[hit:R, circle:R]")]);
    // The second member was queueing, and is offered the token first.
    squad.expect(&["hit:R|circle! hit:R", "hit:R|hit:R", "hit:R|hit:R"]);
    assert_eq!(squad.runtime.inspect(&squad.members[0].0).group.unwrap().tokens[0].holders, []);
}

#[test]
fn a_claim_that_an_edit_puts_above_running_actions_leaves_one_of_them() {
    let mut squad = Squad::new(2, "priority_list#list[hit:R, circle:R]");
    squad.expect(&["hit:R|hit:R"]).runtime.reload([squad_file(FIGHTER)]);
    squad.expect(&["hit:R|hit:R", "hit:R|hit! circle:R", "hit:R|circle:R"]);
}

#[test]
fn a_saved_game_keeps_its_holder_and_a_holder_that_is_not_restored_keeps_nothing() {
    let mut squad = fighting();
    squad.save_and_load(&project(FIGHTER));
    squad.expect(&["hit:R|circle:R", "hit:R|circle:R"]);
    squad.members.remove(0);
    squad.save_and_load(&project(FIGHTER));
    squad.expect(&["circle! hit:R"]);
}

#[test]
fn a_new_number_of_tokens_applies_to_a_running_game() {
    let mut squad = fighting();
    squad.runtime.reload(project(FIGHTER).setting("tokens", json!({ "attack": 2 })).0);
    squad.expect(&["hit:R|circle! hit:R"]);
    squad.runtime.reload(project(FIGHTER).0);
    squad.expect(&["hit:R|hit! circle:R"]);
}

#[test]
fn a_token_that_is_no_longer_wanted_passes_on() {
    let mut squad = Squad::new(3, r#"priority_list[guard(when: "!a")[claim(token: "attack")[hit:RS]], circle:R]"#);
    squad.expect(&["||", "hit:R|circle:R|circle:R"]).set(1, "a", true);
    squad.expect(&["hit:S|circle:R|circle:R", "|circle:R|circle:R", "circle:R|circle:R|circle! hit:R"]);
}

#[test]
fn a_token_is_kept_while_its_branch_waits_for_a_safe_point() {
    let mut squad = Squad::new(2, r#"priority_list[guard(when: "a")[claim(token: "attack")[hit:R]], reload:UUUUR]"#);
    squad.expect(&["reload:U|reload:U"]).set(0, "a", true).set(1, "a", true);
    squad.expect(&["reload:U|reload:U", "reload:U*|reload:U", "reload:U*|reload:U", "reload:R*|reload:R"]);
    squad.expect(&["reload! hit:R|reload:R"]);
}

#[test]
fn a_refused_claim_spends_no_use_of_a_limit_above_it() {
    let inline = project(r#"priority_list[use_limit(times: 1)[claim(token: "attack")[throw:RS]], circle:R]"#);
    let in_file = project(r#"priority_list[use_limit(times: 1)[subtree(tree: "throw")], circle:R]"#).tree(
        "throw",
        json!({}),
        r#"timeout(seconds: 9)[claim(token: "attack")[throw:RS]]"#,
    );
    for project in [inline, in_file] {
        Squad::of(project.load(), 2).expect(&[
            "|",
            "throw:R|circle:R",
            "throw:S|circle:R",
            "circle:R|circle! throw:R",
            "circle:R|throw:S",
        ]);
    }
    // The same where an earlier child of the list has an action, and where a loop is around it all.
    let later = r#"repeat_forever[priority_list[guard(when: "a")[flee:R], cooldown(seconds: 99)[claim(token: "attack")[throw:RS]], circle:R]]"#;
    Squad::new(2, later).expect(&["|", "throw:R|circle:R", "throw:S|circle:R", "circle:R|circle! throw:R"]);
}

#[test]
fn nested_claims_on_one_sort_share_a_token() {
    let root =
        r#"claim(token: "attack", wait: true)[sequence[claim(token: "attack")[jab:S], claim(token: "attack")[hit:R]]]"#;
    Squad::new(2, root).expect(&["|", "jab:S hit:R|", "hit:R|"]);
}

#[test]
fn a_token_does_not_wait_for_ever_for_a_member_that_is_not_ticked() {
    let mut squad = Squad::new(2, r#"claim(token: "attack", wait: true)[hit:RS]"#);
    squad.expect(&["|", "hit:R|"]);
    let mut frozen = squad.members.pop().unwrap();
    let hits = |squad: &mut Squad| (0..250).filter(|_| squad.frame() == "hit:R").count();
    // It waits for 120 frames, once. A hit and the next claim take three.
    assert_eq!(hits(&mut squad), 43);
    frozen.0 = squad.runtime.restore(&squad.runtime.save(&frozen.0)).unwrap().agent;
    assert_eq!(hits(&mut squad), 84);
    squad.members.push(frozen);
    assert!((0..5).any(|_| squad.frame().ends_with("|hit:R")));
}

#[test]
fn a_count_of_no_tokens_is_warned_of() {
    let problems = project(FIGHTER).setting("tokens", json!({ "attack": 0 })).load().problems();
    assert_eq!(problems[0].message, "a group has no `attack` token, so no claim ever gets one");
}

#[test]
fn a_member_that_is_ticked_more_seldom_than_an_offer_lasts_still_gets_the_token() {
    let mut squad = Squad::new(2, r#"claim(token: "attack", wait: true)[hit:S]"#);
    let mut hits = 0;
    for _ in 0..8 {
        hits += usize::from(squad.frame().ends_with("|hit:S"));
        let slow = squad.members.pop().unwrap();
        for _ in 0..200 {
            squad.frame();
        }
        squad.members.push(slow);
    }
    assert_eq!(hits, 2);
}

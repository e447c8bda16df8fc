//! Cooldowns, use limits and answered events belong to the agent.

use serde_json::json;

use crate::harness::{Project, main_file, npc, part_file, tree_file};

const GIFT: &str = "use_limit#once[gift:S]";

#[test]
fn a_count_follows_its_node_when_branches_change_places() {
    let quest = "use_limit#again[quest:S]";
    let mut npc = npc(&format!("selector[{GIFT}, {quest}]"));
    npc.expect(&["gift:S -> Success"]).edit(&format!("selector[{quest}, {GIFT}]"));
    npc.expect(&["quest:S -> Success", "-> Failure"]);
}

#[test]
fn a_swap_resets_nothing_and_neither_does_a_patch_while_the_tree_is_out() {
    let sword =
        format!(r#"selector[{GIFT}, cooldown(seconds: 60)[slam:S], stimulus(event: "noise", seconds: 60)[look:S]]"#);
    let project = Project::new(r#"slot(name: "Job", default: "sword")"#).part("sword", &sword).part("bow", "shoot:S");
    let mut npc = project.start();
    npc.fire("noise", None).expect(&["gift:S -> Success", "slam:S -> Success", "look:S -> Success"]);
    npc.swap("Job", "bow").expect(&["shoot:S -> Success"]).patch(&project.part("sword", &format!("sequence[{sword}]")));
    npc.swap("Job", "sword").expect(&["-> Failure"]);
}

#[test]
fn each_place_that_uses_a_subtree_has_its_own() {
    let slots = r#"sequence[slot(name: "Left", default: "job"), slot(name: "Right")]"#;
    let mut npc = Project::new(slots).part("job", &format!("force_success[{GIFT}]")).start();
    npc.expect(&["gift:S -> Success"]).swap("Left", "job").swap("Right", "job");
    npc.expect(&["gift:S -> Success", "-> Success"]);
}

#[test]
fn a_count_comes_back_with_a_node_that_was_taken_out() {
    let mut npc = npc(GIFT);
    npc.expect(&["gift:S -> Success"]).edit("succeed").expect(&["-> Success"]).edit(GIFT).expect(&["-> Failure"]);
}

#[test]
fn a_count_follows_a_branch_that_is_extracted_and_inlined() {
    let mut npc = npc(GIFT);
    npc.expect(&["gift:S -> Success"]).runtime.reload([part_file("job", GIFT), main_file(r#"subtree(tree: "job")"#)]);
    npc.expect(&["-> Failure"]).edit(GIFT).expect(&["-> Failure"]);
}

#[test]
fn a_run_that_an_edit_ends_counts() {
    let limited = "cooldown#rest(seconds: 9)[use_limit#once[x:R]]";
    for kept in ["cooldown#rest(seconds: 9)[y:S]", "use_limit#once[y:S]"] {
        let mut npc = npc(limited);
        npc.expect(&["x:R -> Running"]).edit("run_forever").expect(&["x! -> Running"]);
        npc.edit(kept).expect(&["-> Failure"]);
    }
}

#[test]
fn an_action_that_is_moved_under_a_spent_limit_ends() {
    let mut npc = npc("sequence[use_limit#once[gift:S], x:R]");
    npc.expect(&["gift:S x:R -> Running"]).edit("use_limit#once[sequence[x:R, gift:S]]").expect(&["x! -> Failure"]);
}

#[test]
fn the_host_can_reset_them() {
    let mut npc = Project::new(r#"slot(name: "Job", default: "job")"#).part("job", GIFT).start();
    npc.expect(&["gift:S -> Success"]).with(|runtime, agent, _| runtime.restart(agent));
    npc.expect(&["-> Failure"]).with(|_, agent, _| agent.reset_limits());
    npc.expect(&["gift:S -> Success"]).try_swap("Job", None).unwrap();
    npc.with(|_, agent, _| agent.reset_limits());
    npc.swap("Job", "job").expect(&["gift:S -> Success"]);
}

#[test]
fn like_siblings_without_ids_get_a_warning_if_they_remember_something() {
    let problems = |root| Project::new(root).load().problems();
    let found = problems("selector[use_limit[x:S], use_limit[y:S]]");
    assert_eq!(found.len(), 1);
    assert!(!found[0].is_error() && found[0].fix.as_ref().unwrap().contains("regraft fmt"), "{found:?}");
    assert_eq!(problems("selector[use_limit#one[x:S], use_limit#two[y:S]]"), []);
    assert_eq!(problems("selector[invert[x:S], invert[y:S], use_limit[z:S]]"), []);
}

#[test]
fn a_count_inside_a_call_follows_when_the_call_is_extracted_and_inlined() {
    let call = r#"subtree#call(tree: "job")"#;
    let mut npc = Project::new(call).part("job", GIFT).start();
    npc.expect(&["gift:S -> Success"]).runtime.reload([part_file("part", call), main_file(r#"subtree(tree: "part")"#)]);
    npc.expect(&["-> Failure"]).edit(call).expect(&["-> Failure"]);
}

#[test]
fn a_count_does_not_go_to_an_older_node_that_has_the_same_id() {
    let main = |default| format!(r#"selector[slot(name: "Job", default: "{default}"), use_limit#once[own:S]]"#);
    let mut npc = Project::new(&main("job")).part("job", GIFT).part("idle", "fail").start();
    npc.expect(&["gift:S -> Success"]).edit(&main("idle")).expect(&["own:S -> Success"]);
    npc.swap("Job", "job").expect(&["-> Failure"]);
}

#[test]
fn the_counts_of_a_tree_that_is_swapped_out_follow_every_edit() {
    let slot = r#"slot#hand(name: "Job", default: "job")"#;
    let call = r#"subtree(tree: "arm")"#;
    let renamed = tree_file("blade", json!({ "renamed": { "from": ["job"] } }), GIFT);
    let mut npc = Project::new(call).part("arm", slot).part("job", GIFT).start();
    npc.expect(&["gift:S -> Success"]).try_swap("Job", None).unwrap();
    npc.edit(&format!("invert[invert[{call}]]")).expect(&["-> Success"]);
    npc.runtime.reload([renamed, part_file("arm", &slot.replace("\"job\"", "\"blade\""))]);
    npc.runtime.remove_files(["job.tree.json"]);
    npc.expect(&["-> Success"]).reload(part_file("job", "other:S")).expect(&["-> Success"]);
    npc.edit(r#"slot#hand(name: "Job")"#).expect(&["-> Success"]);
    npc.swap("Job", "blade").expect(&["-> Failure"]);
}

#[test]
fn two_slots_with_one_id_in_different_files_keep_their_counts_apart() {
    let mut npc = Project::new(r#"slot#same(name: "Outer", default: "holder")"#)
        .part("holder", r#"slot#same(name: "Inner", default: "gift")"#)
        .part("gift", "use_limit[pay:S]")
        .start();
    npc.expect(&["pay:S -> Success", "-> Failure"]).swap("Outer", "gift").expect(&["pay:S -> Success"]);
}

#[test]
fn an_impulse_shares_the_limits_in_its_targets_subtrees_and_a_reset_of_them() {
    let main = r#"priority_list[impulse(when: "a", target: "call"), guard(when: "b")[reset(target: "call")],
        subtree#call(tree: "reward"), idle:S]"#;
    let mut npc = Project::new(main).part("reward", GIFT).start();
    npc.expect(&["gift:S -> Success"]).set("a", true).expect(&["idle:S -> Success"]);
    npc.set("b", true).expect(&["-> Success"]).set("b", false);
    npc.expect(&["gift:S -> Success", "idle:S -> Success"]).set("a", false).expect(&["idle:S -> Success"]);
}

#[test]
fn a_cooldown_of_a_negative_length_holds_nothing_up() {
    npc(r#"cooldown(seconds: {"key": "n"})[x:S]"#).set("n", -5).expect(&["x:S -> Success"; 3]);
}

#[test]
fn a_load_gives_the_count_of_one_of_two_like_nodes_without_ids_to_the_same_one() {
    let project = Project::new(r#"if_else[condition(when: "!a"), use_limit[succeed], use_limit[succeed]]"#);
    let mut npc = project.start();
    npc.expect(&["-> Success"]).patch(&project);
    npc.expect(&["-> Failure"]).set("a", true).expect(&["-> Success"]);
}

//! A branch that moves to a file of its own, or back, while an NPC runs it. Each case is tried as a reload and as a patch.

use regraft::Listen;
use regraft_formats::{inlined_id, inlined_local};
use serde_json::json;

use crate::harness::{Npc, Project};
use crate::random_runs::{Run, TICKS, for_seeds_to_edit, step_both};

fn update(npc: &mut Npc, after: &Project, is_patch: bool) {
    if is_patch {
        assert_eq!(npc.patch(after), [""; 0]);
    } else {
        assert_eq!(npc.runtime.reload(&after.0).held, [""; 0]);
    }
}

/// Each way to have the agent take a new project: by a reload, and by a patch.
fn after_update(before: &Project, ticks: usize, after: &Project) -> [Npc; 2] {
    [false, true].map(|is_patch| {
        let mut npc = before.start();
        for _ in 0..ticks {
            npc.tick();
        }
        update(&mut npc, after, is_patch);
        npc
    })
}

/// Holds an NPC that takes the project `after` to the run of one that stays on `before`.
#[track_caller]
fn expect_same_run(before: &Project, after: &Project, case: &str) {
    for ticks in 1..6 {
        let mut unedited = before.start();
        let rows: Vec<_> = (0..14).map(|_| unedited.tick()).skip(ticks).collect();
        for mut npc in after_update(before, ticks, after) {
            let edited: Vec<_> = rows.iter().map(|_| npc.tick()).collect();
            assert_eq!(edited, rows, "{case}, after {ticks} ticks");
        }
    }
}

#[test]
fn extracting_or_inlining_a_running_branch_changes_nothing() {
    let branches = [
        "sequence#top[a:RS, b:RRS, c:S]",
        "repeat#top(times: 3)[a:RS]",
        "cooldown#top(seconds: 4)[sequence#s[wait#w(seconds: 2), a:RS]]",
        "timeout#top(seconds: 3)[parallel#p[a:R, b:RS]]",
        r#"guard#top(when: "!a", aborts: "both")[sequence#s[a:RRS, set#w(key: "a", value: "true")]]"#,
        r#"sequence#top[slot#s(name: "Hand", default: "job"), a:RS]"#,
        r#"slot#top(name: "Hand", default: "job")"#,
    ];
    let places = [
        "HERE",
        "sequence#o[x:S, HERE, y:RS]",
        "priority_list#o[HERE, y:R]",
        "parallel#o[HERE, y:RRRRRRS]",
        "random_sequence#o[HERE, x:RS, y:RS]",
        r#"state_machine#o[HERE, y:R, transition#t(to: "y", when: "time() > 4")]"#,
    ];
    let calls = [
        r#"subtree#call(tree: "part")"#,
        r#"slot#call(name: "Part", default: "part")"#,
        r#"subtree#call(tree: "via")"#,
    ];
    for (branch, place) in branches.iter().flat_map(|branch| places.map(|place| (branch, place))) {
        let project = |here: &str| Project::new(&place.replace("HERE", here)).part("job", "j:RRS");
        for call in calls {
            let extracted = project(call).part("part", branch).part("via", r#"subtree#on(tree: "part")"#);
            let case = format!("{branch} in {place} as {call}");
            expect_same_run(&project(branch), &extracted, &format!("extracting {case}"));
            expect_same_run(&extracted, &project(branch), &format!("inlining {case}"));
        }
    }
}

#[test]
fn a_branch_that_is_extracted_and_called_twice_goes_on_at_the_call_in_its_place() {
    let before = Project::new("sequence#o[first:S, pay:S, second:RRS]");
    let after = Project::new(r#"sequence#o[subtree#one(tree: "part"), pay:S, subtree#two(tree: "part")]"#);
    for mut npc in after_update(&before, 1, &after.part("part", "second:RRS")) {
        npc.expect(&["second:R -> Running", "second:S -> Success"]);
    }
}

#[test]
fn a_branch_that_is_moved_while_it_is_interrupted_keeps_its_progress() {
    let round = "sequence#round(keep_progress: true)[first:S, second:RS]";
    let project = |here: &str| Project::new(&format!(r#"priority_list#o[guard#g(when: "a")[fight:R], {here}]"#));
    let whole = project(round);
    let split = project(r#"subtree#call(tree: "part")"#).part("part", round);
    for (before, after) in [(&whole, &split), (&split, &whole)] {
        for is_patch in [false, true] {
            let mut npc = before.start();
            npc.expect(&["first:S second:R -> Running"]).set("a", true).expect(&["second! fight:R -> Running"]);
            update(&mut npc, after, is_patch);
            npc.set("a", false).expect(&["fight! second:R -> Running"]);
        }
    }
}

#[test]
fn moving_a_part_of_a_branch_that_has_failed_does_not_bring_it_back() {
    let project =
        |work| Project::new(&format!(r#"priority_list#o[sequence#s[pop#p(list: "items"), {work}], rest:RRRRRRS]"#));
    let whole = project("work:S");
    let split = project(r#"subtree#call(tree: "part")"#).part("part", "work:S");
    expect_same_run(&whole, &split, "extracting");
    expect_same_run(&split, &whole, "inlining");
}

#[test]
fn of_two_calls_the_one_in_the_copys_place_has_been_inlined() {
    let calls = r#"sequence#o[subtree#one(tree: "part"), pay:S, subtree#two(tree: "part")]"#;
    let before = Project::new(calls).part("part", "walk:RRS");
    for mut npc in after_update(&before, 3, &Project::new("sequence#o[pay:S, walk:RRS]")) {
        npc.expect(&["walk:R -> Running", "walk:S -> Success"]);
    }
}

#[test]
fn two_copies_of_a_tree_each_go_on_with_their_own_counts_and_locals() {
    let branch = |id: &dyn Fn(&str) -> String, local: &str| {
        let step = format!(r#"set#{}(key: "{local}", value: "{local} + 1")"#, id("step"));
        let wait = format!(r#"wait#{}(seconds: {{"key": "{local}"}})"#, id("wait"));
        let pay = format!(r#"act#{}(name: "pay", script: "RS")"#, id("pay"));
        format!("use_limit#{}(times: 2)[sequence#{}[{step}, {wait}, {pay}]]", id("limit"), id("steps"))
    };
    let local = json!({ "type": "float" });
    let calls = r#"sequence#o[slot#one(name: "One", default: "part"), slot#two(name: "Two", default: "part")]"#;
    let own_branch = branch(&str::to_owned, "pause");
    let before = Project::new(calls).tree("part", json!({ "locals": { "pause": local } }), &own_branch);
    let header = json!({
        "locals": { "pause": local, "pause_2": local },
        "renamed": { "keys": { "pause_2": [inlined_local("two", "pause")] } },
    });
    let copies = format!("sequence#o[{own_branch}, {}]", branch(&|id| inlined_id("two", id), "pause_2"));
    expect_same_run(&before, &before.clone().tree("main", header, &copies), "inlining both");
}

#[test]
fn an_action_that_one_copy_has_lost_is_not_found_in_the_other() {
    let calls = r#"sequence#o[subtree#one(tree: "part"), subtree#two(tree: "part")]"#;
    let branch = "sequence#steps[walk:R]";
    let copies = format!("sequence#o[sequence#{}[rest:R], {branch}]", inlined_id("one", "steps"));
    for is_patch in [false, true] {
        let mut npc = Project::new(calls).part("part", branch).start();
        npc.expect(&["walk:R -> Running"]);
        if is_patch {
            npc.patch(&Project::new(&copies));
        } else {
            npc.edit(&copies);
        }
        npc.expect(&["walk! rest:R -> Running"]);
    }
}

#[test]
fn a_guard_whose_key_was_remapped_is_not_tested_again() {
    let branch = |key| format!(r#"guard#g(when: "!{key}")[sequence#s[set#w(key: "{key}", value: "true"), walk:RRS]]"#);
    let call = r#"subtree#call(tree: "part", @remap: {"a": {"key": "b"}})"#;
    expect_same_run(&Project::new(call).part("part", &branch("a")), &Project::new(&branch("b")), "inlining");
}

#[test]
fn a_guard_that_is_changed_as_it_is_inlined_is_tested_at_once() {
    let before = Project::new(r#"subtree#call(tree: "part")"#).part("part", r#"guard#g(when: "a == false")[walk:R]"#);
    for mut npc in after_update(&before, 1, &Project::new(r#"guard#g(when: "a == true")[walk:R]"#)) {
        npc.expect(&["walk! -> Failure"]);
    }
}

#[test]
fn of_two_like_calls_without_ids_the_one_that_stays_is_known() {
    let call = r#"subtree(tree: "part")"#;
    let project = |first| Project::new(&format!("sequence[{first}, pay:S, {call}]")).part("part", "wait(seconds: 2)");
    expect_same_run(&project(call), &project("wait(seconds: 2)"), "inlining");
}

#[test]
fn a_copy_without_ids_is_known_by_what_it_holds() {
    let branch = "repeat(times: 3)[wait(seconds: 2)]";
    let before = Project::new(r#"sequence[subtree(tree: "part"), y:R]"#).part("part", branch);
    expect_same_run(&before, &Project::new(&format!("sequence[{branch}, y:R]")), "inlining");
}

#[test]
fn another_branch_in_the_place_of_a_call_starts_afresh() {
    let mut npc = Project::new(r#"subtree(tree: "part")"#).part("part", "sequence[wait(seconds: 2), x:R]").start();
    npc.expect(&["-> Running"; 2]).edit("sequence[wait(seconds: 2), y:R]");
    npc.expect(&["-> Running", "-> Running", "y:R -> Running"]);
}

#[test]
fn an_npc_with_another_tree_in_an_inlined_slot_ends_that_at_a_safe_point() {
    let slot = r#"slot#hand(name: "Hand", default: "sword")"#;
    let sword = r#"sequence#top[draw:S, act#use(name: "cut", script: "R")]"#;
    let bow = r#"sequence#top[act#use(name: "shoot", script: "UR")]"#;
    let mut npc = Project::new(slot).part("sword", sword).part("bow", bow).start();
    npc.swap("Hand", "bow").expect(&["shoot:U -> Running"]).edit(sword);
    npc.expect(&["shoot:R* -> Running", "shoot! draw:S cut:R -> Running"]);
}

#[test]
fn an_npc_that_has_swapped_the_default_back_in_goes_on_in_its_copy() {
    let sword = "sequence#top[draw:S, cut:RRS]";
    let mut npc = Project::new(r#"slot#hand(name: "Hand", default: "sword")"#).part("sword", sword).start();
    npc.swap("Hand", "sword").expect(&["draw:S cut:R -> Running"]).edit(sword);
    npc.expect(&["cut:R -> Running", "cut:S -> Success"]);
}

#[test]
fn extracting_and_inlining_at_any_moment_never_changes_a_run() {
    for_seeds_to_edit(|whole, random, story| {
        let mut untouched = Run::new(&whole, Listen::Off);
        let mut edited = Run::new(&whole, if random.bool() { Listen::Off } else { Listen::Everything });
        let mut is_split = false;
        for tick in 0..TICKS {
            if random.u8(..3) == 0 {
                let mut trees = whole.clone();
                is_split = !is_split;
                if is_split {
                    trees.extract(&format!("extracted{tick}"), random);
                }
                story.0.push(trees.to_string());
                assert_eq!(edited.runtime.reload(trees.project().0).held, [""; 0]);
            }
            step_both(&mut untouched, &mut edited, random, story);
        }
    });
}

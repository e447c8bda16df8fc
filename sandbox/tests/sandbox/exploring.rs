//! What exploring finds, and what it leaves alone.

use regraft_formats::{Document, Json, SourceFile};
use regraft_sandbox::explore::{Extent, Progress, Report, explore, npcs_to_explore};
use regraft_sandbox::{Coverage, Simulator, TestOutcome, run_test};
use serde_json::json;

use crate::harness::Project;
use crate::samples::SAMPLES;

fn project(root: &str) -> Project {
    let locals = json!({ "flag": { "type": "bool" }, "count": { "type": "int" }, "seen": { "type": "entity" } });
    Project::new(root).with("main.tree.json", json!({ "locals": locals }))
}

/// Each finding's scenario must fail as a test.
fn report(project: &Project) -> Report {
    let sources = project.sources();
    let report = explore(&sources, &["main".to_owned()], &Progress::default());
    assert!(!matches!(report.searches[0].extent, Extent::Broken(_)), "{:?}", report.searches[0]);
    for witness in report.findings.iter().filter_map(|finding| finding.witness.as_ref()) {
        let text = regraft_formats::to_text(&Document::Scenario(witness.scenario.clone()));
        let file = SourceFile::parse("found.scenario.json", text.as_bytes());
        let outcome = run_test(&mut Simulator::new(sources.clone()), &file, &mut Coverage::default());
        assert!(matches!(outcome, TestOutcome::Unmet(_)), "{outcome:?}\n{text}");
    }
    report
}

fn findings(project: &Project) -> String {
    let line = |finding: regraft_sandbox::explore::Finding| {
        let tick = finding.witness.map(|witness| format!(" at {}", witness.tick)).unwrap_or_default();
        format!("{} {}{tick}", finding.fault.word(), finding.node.node)
    };
    report(project).findings.into_iter().map(line).collect::<Vec<_>>().join(", ")
}

fn found_in(root: &str) -> String {
    findings(&project(root))
}

#[test]
fn every_sort_of_input_reaches_the_node_behind_it() {
    for root in [
        r#"guard(when: "stamina > 3 && stamina < 5 && scared && alarm == 7 && name == 'Bo' && is_set(foe)")[work]"#,
        r#"selector[work(@tags: {"require": ["mounted"]}), stimulus(event: "noise")[rest], chance(percent: 0.01)[work], rest]"#,
        "selector[is_ready, sequence[work, invert[rest], work]]",
        "random_selector[run_forever, run_forever, run_forever, run_forever]",
        r#"sequence[find(what: {"key": "seen"}), condition(when: "is_set(seen)"), work]"#,
        r#"for_each(list: "numbers", item: "count")[guard(when: "count == 12")[work]]"#,
        r#"guard(when: "distance(position(foe), vec2(0, 0)) > 40")[work]"#,
        "pick[fail, run_forever, wrap[work]]",
        r#"selector[claim(token: "turn")[run_forever], rest]"#,
        r#"sequence[wait(seconds: 120), work]"#,
        "reactive_sequence[find, sequence[wait(seconds: 5), work]]",
        r#"selector[cooldown(seconds: 30)[wait], cooldown(seconds: 9)[wait], timeout(seconds: 0.1)[sequence[work, work, rest]]]"#,
        r#"priority_list[guard(when: "scared")[rest], sequence[wait(seconds: 0.5), condition(when: "scared"), work]]"#,
        r#"sequence[set(key: "count", value: {"expr": "random(0, 3)"}), condition(when: "count == 2"), work]"#,
        r#"sequence[wait_until(when: "time() > 20"), work]"#,
    ] {
        assert_eq!(findings(&project(root).with("regraft.json", json!({ "tokens": { "turn": 1 } }))), "", "{root}");
    }
}

#[test]
fn a_branch_that_no_input_reaches_never_runs() {
    for root in [
        r#"guard(when: "stamina > 5 && stamina < 6")[sequence#dead[work, rest]]"#,
        r#"priority_list[guard(when: "stamina < 50")[run_forever], guard(when: "stamina < 20")[rest#dead], work]"#,
        r#"guard(when: "flag")[work#dead]"#,
        "selector[force_success[work], rest#dead]",
        "timeout(seconds: 2)[sequence[wait(seconds: 3), work#dead]]",
    ] {
        assert_eq!(found_in(root), "never_runs dead", "{root}");
    }
}

#[test]
fn a_wait_that_needs_the_games_help_runs_out_among_many_timers() {
    let options = (2..7).map(|seconds| format!("cooldown(seconds: {seconds})[rest], ")).collect::<String>();
    assert_eq!(found_in(&format!("selector[{options}reactive_sequence[find, sequence[wait(seconds: 20), work]]]")), "");
}

#[test]
fn a_range_keeps_a_key_within_it() {
    let actor = json!({ "actor": { "health": { "type": "int", "default": 100, "range": [0, 100] } } });
    let root = r#"selector[guard(when: "health > 100")[work#dead], guard(when: "health <= 0")[rest]]"#;
    assert_eq!(findings(&project(root).with("main.tree.json", actor)), "never_runs dead");
}

#[test]
fn what_it_cannot_be_sure_of_is_only_not_reached() {
    assert_eq!(found_in(r#"guard(when: "stamina * stamina == 1369")[work#far]"#), "not_reached far");

    let sources = project("sequence[work, rest]").sources();
    let stopped = Progress { must_stop: true.into(), ..Progress::default() };
    let report = explore(&sources, &["main".to_owned()], &stopped);
    assert!(report.findings.is_empty() && report.searches[0].extent == Extent::Stopped);
}

#[test]
fn a_wait_that_nothing_can_end_is_stuck() {
    let waits = r#"wait_until#trap(when: "flag")"#;
    assert_eq!(
        found_in(&format!(r#"sequence[selector[sequence[work, set(key: "flag", value: true)], rest], {waits}]"#)),
        "stuck trap at 1"
    );
    assert_eq!(found_in(r#"sequence[wait, repeat_until_success#spin[condition(when: "flag")]]"#), "stuck spin at 5");
    let once = format!(r#"priority_list[guard(when: "scared")[use_limit(times: 1)[rest]], {waits}]"#);
    assert!(found_in(&once).starts_with("stuck trap"));
    for sound in [
        r#"wait_until(when: "stamina == 3 && scared")"#,
        r#"priority_list[stimulus(event: "noise")[rest], wait_until(when: "flag")]"#,
        r#"timeout(seconds: 60)[wait_until(when: "flag")]"#,
        "sequence[work, run_forever]",
    ] {
        assert_eq!(found_in(sound), "", "{sound}");
    }
}

#[test]
fn branches_that_keep_aborting_each_other_flip_flop() {
    let machine = |back: &str| {
        let to_rest = r#"transition(from: "work", to: "rest", when: "stamina < 20")"#;
        format!(
            r#"keep_set(key: "count", value: {{"expr": "1 - count"}})[state_machine[work#work, rest#rest, {to_rest}, transition(from: "rest", to: "work", when: "{back}")]]"#
        )
    };
    assert!(found_in(&machine("stamina > 10 && count == 1")).starts_with("flip_flop work"));
    assert_eq!(found_in(&machine("stamina > 30 && count == 1")), "");

    let soon = |value| format!(r#"sequence[wait(seconds: 0.5), set(key: "flag", value: {value}), run_forever]"#);
    let guards = format!(
        r#"priority_list[guard(when: "flag")[parallel[rest, {}]], parallel[work, {}]]"#,
        soon(false),
        soon(true)
    );
    assert!(found_in(&guards).starts_with("flip_flop"));

    let now_and_then =
        r#"priority_list[cooldown(seconds: 2)[find], cooldown(seconds: 1)[sequence[rest, wait]], wait(seconds: 9)]"#;
    assert_eq!(found_in(now_and_then), "", "a branch that ends by itself is nobody's rival");
}

#[test]
fn an_intent_is_broken_by_the_shortest_run_that_can() {
    let runs = json!({ "runs": { "tree": "main", "node": "rest" } });
    let with = |root: &str, intent: &Json| findings(&project(root).scenario(json!({ "intents": [intent] })));
    let sound = r#"priority_list[guard(when: "stamina < 20")[rest#rest], work]"#;

    let never = json!({ "never": { "what": runs, "while": { "when": "stamina >= 20" } } });
    assert_eq!(with(sound, &never), "");
    assert_eq!(with(&sound.replace("< 20", "< 20 || (scared && alarm > 2)"), &never), "breaks_never rest at 1");

    let within = json!({ "within": { "seconds": 1, "of": { "when": "stamina < 20" }, "then": runs } });
    assert_eq!(with(sound, &within), "");
    assert_eq!(with(&sound.replace("work", "uninterruptible[wait(seconds: 3)]"), &within), "breaks_within rest at 6");
}

#[test]
fn a_slot_is_tried_with_the_trees_that_the_game_swaps_in() {
    let events = json!({ "events": { "equip": [{ "with": "axe", "slot": "Hand", "tree": "axe" }] } });
    let project = project(r#"slot(name: "Hand", default: "fist")"#)
        .subtree("fist", json!({}), "work")
        .subtree("axe", json!({}), "sequence[fail, rest#dead]")
        .with("regraft.json", events);
    assert_eq!(
        (findings(&project), npcs_to_explore(&project.sources())),
        ("never_runs dead".into(), vec!["main".into()])
    );
}

#[test]
fn the_samples_have_no_finding() {
    let report = explore(&SAMPLES, &npcs_to_explore(&SAMPLES), &Progress::default());
    let found: Vec<_> = report.findings.iter().filter(|finding| !finding.is_dismissed(&SAMPLES)).collect();
    assert!(found.is_empty(), "{found:?}");
    let is_through = |extent: &Extent| matches!(extent, Extent::Complete | Extent::AllButTimings);
    assert!(report.searches.iter().all(|search| search.intent.is_some() || is_through(&search.extent)));
}

#[test]
fn a_stub_for_one_node_leaves_the_others_of_its_kind_alone() {
    let stub = |fields: Json| {
        let mut stub = json!({ "tree": "main", "node": "second" });
        stub.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        project("sequence[work, work#second, rest]")
            .stubs(json!({ "work": { "seconds": 0 } }))
            .events(json!([{ "tick": 1, "stub": stub }]))
    };
    assert_eq!(stub(json!({ "result": "failure" })).did(1), ["work: success, work: failure"]);
    assert_eq!(
        stub(json!({ "next": ["running"] })).did(2),
        ["work: success, work: running", "work: success, rest: running"]
    );
    let refusal = |fields| stub(fields).try_start().err().unwrap()[0].message.clone();
    assert_eq!(refusal(json!({ "node": "gone" })), "`main` has no node gone");
    assert_eq!(refusal(json!({ "rolls": [1] })), "a roll must be at least 0, and less than 1");
}

#[test]
fn the_test_of_a_stuck_wait_passes_once_the_game_can_end_that() {
    let with_range = |root: &str| {
        let world = json!({ "alarm": { "type": "int", "range": [0, 23] } });
        project(root).with("regraft.json", json!({ "world": world }))
    };
    let found = report(&with_range(r#"sequence[wait_until#trap(when: "alarm >= 24"), work]"#));
    let witness = found.findings.into_iter().find_map(|finding| finding.witness).unwrap();
    let file = SourceFile::unsaved("kept.scenario.json", Document::Scenario(witness.scenario));
    for mended in [
        r#"sequence[wait_until#trap(when: "alarm >= 23"), work]"#,
        r#"sequence[force_success[timeout(seconds: 3)[wait_until#trap(when: "alarm >= 24")]], work]"#,
    ] {
        let outcome = run_test(&mut Simulator::new(with_range(mended).sources()), &file, &mut Coverage::default());
        assert!(matches!(outcome, TestOutcome::Passed { .. }), "{mended}: {outcome:?}");
    }
}

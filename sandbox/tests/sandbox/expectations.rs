//! Scenarios as tests.

use regraft_formats::Json;
use regraft_sandbox::{Coverage, Mismatch, Simulator, TestOutcome, expectations, run_test};
use serde_json::json;

use crate::harness::{Project, SCENARIO};

fn project() -> Project {
    Project::new(r#"scan[sequence[work, set(key: "stamina", value: "7"), slot(name: "Job")]]"#)
        .subtree("nap", json!({}), "rest")
        .events(json!([{ "tick": 2, "swap": { "slot": "Job", "tree": "nap" } }]))
        .scenario(json!({ "ticks": 6 }))
}

fn test(project: &Project, coverage: &mut Coverage) -> TestOutcome {
    let sources = project.sources();
    run_test(&mut Simulator::new(sources.clone()), sources.get(SCENARIO).unwrap(), coverage)
}

fn outcome(fields: Json) -> String {
    match test(&project().scenario(fields), &mut Coverage::default()) {
        TestOutcome::Passed { expectations } => format!("{expectations} passed"),
        TestOutcome::Failed(Mismatch { tick, what, expected, seen }) => {
            format!("tick {tick}, {what}: {expected} but {seen}")
        }
        TestOutcome::Unmet(breach) => format!("{breach:?}"),
        TestOutcome::Broken(problems) => problems[0].message.clone(),
    }
}

#[test]
fn a_run_is_written_down_in_stretches_and_then_passes() {
    let written = json!(expectations(project().at(6).ticks(), 0, None));
    let expected = json!([
        { "tick": 1, "status": "running", "did": ["work: running"] },
        { "tick": 2, "through": 3, "status": "running", "did": ["work: running"], "slots": { "Job": "nap" } },
        { "tick": 4, "status": "running", "did": ["work: success", "rest: running"], "keys": { "stamina": 7 } },
        { "tick": 5, "through": 6, "status": "running", "did": ["rest: running"] },
    ]);
    assert_eq!(written, expected);
    assert_eq!(outcome(json!({ "expect": written })), "4 passed");
}

#[test]
fn the_first_tick_that_differs_is_reported() {
    for (expect, report) in [
        (
            json!([{ "tick": 6, "status": "failure" }, { "tick": 1, "through": 5, "did": ["work: running"] }]),
            r#"tick 4, did: ["work: running"] but ["work: success","rest: running"]"#,
        ),
        (json!([{ "tick": 6, "status": "failure" }]), r#"tick 6, status: "failure" but "running""#),
        (json!([{ "tick": 3, "keys": { "stamina": 7 } }]), "tick 3, key stamina: 7 but 50"),
        (json!([{ "tick": 3, "keys": { "gold": 7 } }]), r#"tick 3, key gold: 7 but "no such key""#),
        (json!([{ "tick": 1, "slots": { "Job": "nap" } }]), r#"tick 1, slot Job: "nap" but "empty""#),
        (json!([{ "tick": 4, "keys": { "stamina": 7.0, "alarm": 0 } }]), "1 passed"),
    ] {
        assert_eq!(outcome(json!({ "expect": expect })), report);
    }
}

#[test]
fn a_test_that_could_never_be_checked_is_broken() {
    let outside = "this is never checked: the run has ticks 1 to 6";
    for expectation in
        [json!({ "tick": 0 }), json!({ "tick": 5, "through": u64::MAX }), json!({ "tick": 3, "through": 2 })]
    {
        assert_eq!(outcome(json!({ "expect": [expectation] })), outside);
    }
    assert!(outcome(json!({ "expect": [{ "tick": 1, "npc": "bob" }] })).starts_with("the scene has no NPC `bob`"));
    assert_eq!(outcome(json!({ "ticks": u64::MAX })), "a test can have 1,000,000 ticks at most");
}

#[test]
fn coverage_adds_up_over_runs_and_names_the_tops_of_unreached_branches() {
    let project = Project::new(
        r#"selector[fail#off(@disabled: true), guard(when: "scared")[sequence#flee[work, rest]], work, rest#spare]"#,
    );
    let mut coverage = Coverage::default();
    let mut unreached_after = |project: Project| -> Vec<String> {
        test(&project, &mut coverage);
        coverage.unreached(&project.sources()).iter().map(|(tree, node)| format!("{tree}:{}", node.id)).collect()
    };
    assert_eq!(unreached_after(project.clone()), ["main:flee", "main:spare"]);
    assert_eq!(unreached_after(project.events(json!([{ "tick": 1, "set": { "scared": true } }]))), ["main:spare"]);
}

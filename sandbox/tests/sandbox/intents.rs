//! Tests of intent: which runs keep each sort, and where the others break it.

use regraft_formats::Json;
use regraft_sandbox::{Coverage, Simulator, TestOutcome, run_test};
use serde_json::json;

use crate::harness::{Project, SCENARIO};

/// It rests, and half a second after it is scared from tick 4 to tick 11, it works.
fn worker() -> Project {
    let scared = |tick: u64, is_scared: bool| json!({ "tick": tick, "set": { "scared": is_scared } });
    Project::new(r#"priority_list[guard(when: "scared")[sequence[wait(seconds: 0.5), work#work]], rest#rest]"#)
        .events(json!([scared(4, true), scared(12, false)]))
        .scenario(json!({ "ticks": 16 }))
}

fn runs(id: &str) -> Json {
    json!({ "runs": { "tree": "main", "node": id } })
}

fn verdict(project: Project, intent: Json) -> String {
    let sources = project.scenario(json!({ "intents": [intent] })).sources();
    match run_test(&mut Simulator::new(sources.clone()), sources.get(SCENARIO).unwrap(), &mut Coverage::default()) {
        TestOutcome::Passed { .. } => "passed".to_owned(),
        TestOutcome::Unmet(breach) => format!("seed {}, tick {}: {:?}", breach.seed, breach.tick, breach.shortfall),
        TestOutcome::Broken(problems) => problems[0].message.clone(),
        TestOutcome::Failed(mismatch) => mismatch.to_string(),
    }
}

#[test]
fn a_time_limit_counts_from_when_its_cause_begins() {
    let within =
        |seconds: f64| json!({ "within": { "seconds": seconds, "of": { "when": "scared" }, "then": runs("work") } });
    assert_eq!(verdict(worker(), within(0.5)), "passed");
    assert_eq!(verdict(worker(), within(0.25)), "seed 0, tick 5: Late(4)");
}

#[test]
fn never_holds_only_while_its_condition_does() {
    let never = |when: &str| json!({ "never": { "what": runs("work"), "while": { "when": when } } });
    assert_eq!(verdict(worker(), never("!scared")), "passed");
    assert_eq!(verdict(worker(), never("stamina > 25")), "seed 0, tick 6: Happened");
}

#[test]
fn an_order_allows_anything_between_its_steps() {
    let order = |ids: &[&str]| json!({ "in_order": { "steps": ids.iter().map(|id| runs(id)).collect::<Vec<_>>() } });
    assert_eq!(verdict(worker(), order(&["rest", "work", "rest"])), "passed");
    assert_eq!(verdict(worker(), order(&["work", "rest", "work"])), "seed 0, tick 16: Missing(2)");
}

#[test]
fn at_most_counts_the_npcs_of_one_tick() {
    let npc = json!({ "kind": "npc", "at": [1, 1], "tree": "main" });
    let three = worker().things(json!({ "a": { "kind": "npc", "at": [2, 2] }, "b": npc, "c": npc }));
    let at_most = |count: u32, id: &str| json!({ "at_most": { "count": count, "what": runs(id) } });
    assert_eq!(verdict(three.clone(), at_most(1, "work")), "passed");
    assert_eq!(verdict(three, at_most(2, "rest")), r#"seed 0, tick 1: TooMany(["a", "b", "c"])"#);
}

#[test]
fn an_intent_that_no_run_puts_to_the_test_fails() {
    let never = json!({ "never": { "what": runs("work"), "while": { "when": "stamina < 0" } } });
    assert_eq!(verdict(worker(), never), "seed 0, tick 16: Untried");
    let elsewhere = json!({ "never": { "what": { "runs": { "tree": "other", "node": "nap" } } } });
    assert_eq!(verdict(worker().subtree("other", json!({}), "rest#nap"), elsewhere), "seed 0, tick 16: Untried");
    let blind = worker().things(json!({ "you": { "kind": "player", "at": [9, 5] } }));
    assert_eq!(verdict(blind, json!({ "never": { "what": { "sees": "you" } } })), "seed 0, tick 16: Untried");
    let alone = json!({ "at_most": { "count": 2, "what": runs("rest") } });
    assert_eq!(verdict(worker(), alone), "seed 0, tick 16: Untried");
}

#[test]
fn a_failure_names_the_first_seed_that_has_it() {
    let gambler = |seed: u64, seeds: u64| {
        let project = Project::new("selector[chance(percent: 10)[work#work], run_forever]");
        verdict(
            project.scenario(json!({ "seed": seed, "seeds": seeds, "ticks": 1 })),
            json!({ "never": { "what": runs("work") } }),
        )
    };
    let unlucky = (0..100).find(|&seed| gambler(seed, 1) != "passed").unwrap();
    assert!(unlucky > 0);
    assert_eq!(gambler(0, 100), format!("seed {unlucky}, tick 1: Happened"));
    assert_eq!(gambler(0, unlucky), "passed");
}

#[test]
fn a_glimpse_asks_for_nothing_but_a_steady_sight_does() {
    let seen_until = |tick: u64| {
        let watch = r#"watch_for_enemies(found: {"key": "found"}, interval: 100)[priority_list[
            guard(when: "is_set(found)")[work#work], run_forever]]"#;
        let put = |tick: u64, x: f64| json!({ "tick": tick, "change": { "you": { "at": [x, 5] } } });
        let things = json!({ "guard": { "kind": "npc", "at": [2, 5] }, "you": { "kind": "player", "at": [15, 5] } });
        let project = Project::new(watch).things(things).events(json!([put(3, 5.0), put(tick, 15.0)]));
        verdict(project, json!({ "within": { "seconds": 1, "of": { "sees": "you" }, "then": runs("work") } }))
    };
    assert_eq!(seen_until(5), "seed 0, tick 40: Untried");
    assert_eq!(seen_until(20), "seed 0, tick 7: Late(3)");
}

#[test]
fn an_intent_that_names_what_is_not_there_is_an_error() {
    let never = |what: Json| verdict(worker(), json!({ "never": { "what": what } }));
    assert_eq!(never(runs("gone")), "`main` has no node gone");
    assert_eq!(never(json!({ "event": "nois" })), "the project has no event `nois`");
    assert!(never(json!({ "when": "stamna > 1" })).contains("there is no key `stamna`"));
}

#[test]
fn never_can_allow_a_stretch() {
    let never = |seconds: f64| json!({ "never": { "what": runs("rest"), "longer_than": seconds } });
    assert_eq!(verdict(worker(), never(1.5)), "passed");
    assert_eq!(verdict(worker(), never(0.5)), "seed 0, tick 3: Happened");
}

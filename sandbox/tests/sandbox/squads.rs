//! Groups, events with values, functions and state machines, in scenarios and in "Why?".

use regraft::Checker;
use regraft_sandbox::debug::{notices, why};
use regraft_sandbox::{Coverage, Simulator, TestOutcome, run_test};
use serde_json::json;

use crate::harness::{Project, SCENARIO, node, past, text};

/// The scenario's own NPC is `bo`, who loses ties to `ada`.
fn squad(root: &str) -> Project {
    let settings = json!({
        "group_keys": { "squad": { "alert": { "type": "bool" } } },
        "tokens": { "attack": 1 },
        "events": { "noise": [], "call": { "values": { "who": { "type": "entity" } } } },
    });
    let things = json!({
        "ada": { "kind": "npc", "at": [1, 1], "tree": "main", "group": "red" },
        "bo": { "kind": "npc", "at": [2, 1], "group": "red" },
        "thief": { "kind": "enemy", "at": [9, 1] },
    });
    Project::new(root)
        .with("regraft.json", settings)
        .with("main.tree.json", json!({ "uses": ["squad"] }))
        .things(things)
}

fn answer(project: &Project, tick: u64, address: &str) -> String {
    let history = project.at(tick);
    text(&why(&past(&history), &Checker::new(project.sources()), &node(address)))
}

fn outcome(project: &Project) -> TestOutcome {
    let sources = project.sources();
    run_test(&mut Simulator::new(sources.clone()), sources.get(SCENARIO).unwrap(), &mut Coverage::default())
}

const FIGHTER: &str = r#"priority_list[claim#Claim(token: "attack")[work#Work], rest]"#;

#[test]
fn a_scenario_expects_who_holds_a_token_and_moves_npcs_between_groups() {
    let expect = |holder| json!([{ "tick": 2, "tokens": { "attack": ["ada"] } }, { "tick": 3, "tokens": { "attack": [holder] } }]);
    let project = squad(FIGHTER).events(json!([{ "tick": 3, "npc": "ada", "group": "" }]));
    assert_eq!(
        outcome(&project.clone().scenario(json!({ "expect": expect("bo") }))),
        TestOutcome::Passed { expectations: 2 }
    );
    assert!(matches!(outcome(&project.scenario(json!({ "expect": expect("ada") }))), TestOutcome::Failed(_)));
}

#[test]
fn why_says_who_holds_the_token() {
    let project = squad(FIGHTER);
    assert!(answer(&project, 1, "Claim").contains("Claim has asked for a `attack` token."));
    assert!(answer(&project, 2, "Work").starts_with("Work wasn't tried. Claim has no `attack` token: #0 holds it."));
}

#[test]
fn why_says_that_a_pop_waits_for_its_turn() {
    let keys = json!({ "squad": { "jobs": { "type": "list<int>", "default": [1, 2] } } });
    let project = squad(r#"pop#Take(list: "jobs")"#).with("regraft.json", json!({ "group_keys": keys }));
    assert!(answer(&project, 2, "Take").contains("Take is waiting for its turn"));
}

#[test]
fn why_says_that_the_group_set_a_key() {
    let project = squad(r#"condition#Test(when: "alert")"#)
        .events(json!([{ "tick": 2, "npc": "ada", "set": { "alert": true } }]));
    assert_eq!(
        answer(&project, 3, "Test"),
        "Test succeeded: `alert` was true. `alert` was true, which came from its group at tick 3."
    );
}

#[test]
fn a_scenario_fires_an_event_with_a_thing_as_its_value_and_later_forgets_the_thing() {
    let project = squad(r#"stimulus(event: "call", @values: {"who": "foe"})[run_forever]"#).events(json!([
        { "tick": 2, "fire": { "event": "call", "values": { "who": "thief" } } },
        { "tick": 4, "forget": ["thief"] },
    ]));
    let expect = json!([{ "tick": 2, "keys": { "foe": "thief" } }, { "tick": 4, "keys": { "foe": null } }]);
    assert_eq!(
        outcome(&project.clone().scenario(json!({ "expect": expect }))),
        TestOutcome::Passed { expectations: 2 }
    );
    assert_eq!(text(&notices(&project.at(2).current().npcs[0])), "event `call` with `who` = #2 `foe` = #2");
}

#[test]
fn a_function_is_simulated_or_gives_what_its_stub_and_the_events_say() {
    let seeing = squad(r#"priority_list[guard(when: "can_see(foe) && position(foe).x > 8")[work], rest]"#);
    let seeing = seeing.events(json!([{ "tick": 2, "set": { "foe": "thief" } }]));
    assert_eq!(seeing.did(2), ["rest: running", "rest: aborted, work: running"]);

    let nodes = json!({ "nodes": { "threat": { "role": "function", "returns": "int" } } });
    let stubbed =
        Project::new(r#"priority_list[guard(when: "threat() > 3")[work], rest]"#).with("more.nodes.json", nodes);
    let stubbed =
        stubbed.stubs(json!({ "threat": { "returns": 5 } })).events(json!([{ "tick": 2, "set": { "threat": 1 } }]));
    assert_eq!(stubbed.did(2), ["work: running", "work: aborted, rest: running"]);
    let problems = stubbed.stubs(json!({ "threat": { "returns": "high" } })).try_start().err().unwrap();
    assert_eq!(problems[0].message, "`threat` gives int, and \"high\" isn't one");
}

#[test]
fn why_gives_the_reason_that_the_game_gave() {
    let project = Project::new("sequence#Plan[work#Walk]");
    let project = project.stubs(json!({ "work": { "seconds": 0, "result": "failure", "reason": "no path" } }));
    assert_eq!(answer(&project, 1, "Plan"), "Plan failed, because Walk did. Walk failed: no path.");
}

const BOSS: &str = r#"state_machine#Boss[work#Calm, rest#Angry, run_forever#Dead,
    transition#Hurt(from: "Calm", to: "Angry", when: "stamina < 10"),
    transition#Heard(from: "Angry", to: "Dead", event: "noise"),
    transition#Tired(from: "Angry", after: "failure")]"#;

#[test]
fn why_says_which_transition_was_taken_and_why_the_others_are_not() {
    let project = Project::new(BOSS).events(json!([{ "tick": 3, "set": { "stamina": 5 } }]));
    assert_eq!(
        answer(&project, 2, "Angry"),
        "Angry isn't the state now: Calm is. Hurt isn't taken: `stamina < 10` was false at tick 1. \
         `stamina` was 50, its starting value."
    );
    assert_eq!(answer(&project, 2, "Dead"), "Dead isn't the state now: Calm is. No transition leads from Calm to it.");
    assert_eq!(answer(&project, 2, "Heard"), "Heard doesn't lead out of Calm, which is the state now.");
    let cause = "Its condition `stamina < 10` was true. `stamina` was 5, set by the game at tick 3.";
    assert_eq!(answer(&project, 3, "Calm"), format!("Calm was aborted, because Hurt was taken. {cause}"));
    assert_eq!(
        answer(&project, 4, "Boss"),
        format!(
            "Boss has been running since tick 1. Hurt led to Angry at tick 3. {cause} \
             Heard waits for the event `noise`. Tired waits for Angry to fail."
        )
    );
}

#[test]
fn why_compares_scores() {
    let root = r#"utility_selector#Pick(recheck: true)[work#Work(@branch: {"score": "stamina"}), rest#Rest(@branch: {"score": 20})]"#;
    let project = Project::new(root).events(json!([{ "tick": 2, "set": { "stamina": 5 } }]));
    assert_eq!(answer(&project, 1, "Rest"), "Rest wasn't chosen: Work was. Rest scored 20.0, and Work scored 50.0.");
    assert_eq!(
        answer(&project, 2, "Work"),
        "Work was aborted, because Pick found a better child. Work scored 5.0, and Rest scored 20.0."
    );
}

#[test]
fn a_claim_that_waits_has_been_running_since_it_was_entered() {
    let project = squad(r#"claim#Claim(token: "attack", wait: true)[run_forever]"#);
    assert!(answer(&project, 5, "Claim").starts_with("Claim has been running since tick 1."));
}

#[test]
fn an_event_can_be_for_every_npc_and_a_world_keys_ramp_then_counts_once() {
    let ramp = json!({ "alarm": { "per_second": 2, "wraps_at": 3 }, "stamina": { "per_second": -4 } });
    let events =
        json!([{ "tick": 1, "npc": "*", "ramp": ramp }, { "tick": 4, "ramp": { "stamina": { "per_second": 0 } } }]);
    let history = squad("run_forever").events(events).at(8);
    let values = |npc: usize, key| {
        json!(history.ticks().skip(1).map(|tick| tick.npcs[npc].key(key).unwrap().to_json()).collect::<Vec<_>>())
    };
    assert_eq!(values(0, "alarm"), json!([0, 0, 1, 1, 2, 2, 0, 0]));
    assert_eq!(values(0, "stamina"), json!([50, 49, 48, 47, 47, 47, 47, 47]));
    assert_eq!(values(1, "stamina"), json!([50, 49, 48, 47, 46, 45, 44, 43]));
    let problems =
        squad("run_forever").events(json!([{ "tick": 1, "ramp": { "name": { "per_second": 1 } } }])).try_start();
    assert_eq!(problems.err().unwrap()[0].message, "a ramp needs a number key, and `name` isn't one");
}

#[test]
fn a_group_keys_ramp_goes_on_from_what_a_member_writes() {
    let project = squad(r#"sequence[wait_until(when: "scared"), set(key: "heat", value: "0"), run_forever]"#)
        .with("regraft.json", json!({ "group_keys": { "squad": { "heat": { "type": "int" } } } }))
        .events(json!([{ "tick": 1, "ramp": { "heat": { "per_second": 4 } } }, { "tick": 4, "npc": "ada", "set": { "scared": true } }]));
    assert_eq!(project.at(6).current().npcs[0].key("heat").unwrap().to_json(), 2);
}

#[test]
fn an_event_is_personal_unless_it_changes_what_npcs_share() {
    let history = squad("run_forever")
        .with("regraft.json", json!({ "group_keys": { "squad": { "heat": { "type": "int" } } } }))
        .at(1);
    let is_personal = |mut event: serde_json::Value| {
        event["tick"] = 2.into();
        event["npc"] = "ada".into();
        history.simulation().is_personal(&serde_json::from_value(event).unwrap())
    };
    assert!(is_personal(json!({ "set": { "scared": true } })));
    assert!(is_personal(json!({ "ramp": { "stamina": { "per_second": 1 } } })));
    assert!(is_personal(json!({ "group": "" })));
    assert!(!is_personal(json!({ "set": { "scared": true, "alarm": 1 } })));
    assert!(!is_personal(json!({ "set": { "heat": 1 } })));
    assert!(!is_personal(json!({ "restart": true, "forget": ["ada"] })));
}

//! Stand-ins for a game's nodes.

use regraft::{Event, Value};
use regraft_formats::{Document, Role, ScenarioDoc, SourceFile};
use regraft_sandbox::{Simulation, StandIn};
use serde_json::json;

use crate::harness::{Project, run_to};
use crate::samples::SAMPLES;

#[test]
fn by_default_an_action_takes_a_second_and_everything_succeeds() {
    let history = Project::new("scan[sequence[is_ready, work]]").at(4);
    let did = |tick| history.tick(tick).unwrap().npcs[0].did();
    assert_eq!(did(1), ["is_ready: success", "work: running"]);
    assert_eq!([did(3), did(4)], [["work: running"], ["work: success"]]);
    let leaves = json!([["scan", "success"], ["is_ready", "success"], ["work", "running"]]);
    assert_eq!(history.tick(1).unwrap().to_json()["leaves"], leaves);
}

#[test]
fn every_sample_tree_previews_with_no_scenario() {
    for name in SAMPLES.tree_names() {
        let file = SourceFile::unsaved("preview.scenario.json", Document::Scenario(ScenarioDoc::new(name)));
        let history = run_to(Simulation::new(SAMPLES.clone(), &file).unwrap(), 20);
        let events = || history.ticks().flat_map(|tick| &tick.npcs[0].events);
        assert!(events().any(|event| matches!(event, Event::Exited { .. } | Event::Refused { .. })), "{name}");
        assert!(!events().any(|event| matches!(event, Event::Fault { .. })), "{name}");
    }
}

#[test]
fn a_script_goes_round_and_keeps_its_place_through_an_abort() {
    let project = Project::new(r#"guard(when: "!scared", aborts: "self")[work]"#)
        .stubs(json!({ "work": { "script": ["running", "failure", "success"] } }))
        .events(json!([{ "tick": 2, "set": { "scared": true } }, { "tick": 3, "set": { "scared": false } }]));
    assert_eq!(project.did(5), ["work: running", "work: aborted", "work: failure", "work: success", "work: running"]);
}

#[test]
fn a_timed_stub_counts_its_first_call_and_gives_its_result() {
    let stubs = json!({ "work": { "seconds": 0.9, "result": "failure" }, "is_ready": { "result": "failure" } });
    let project = Project::new("selector[is_ready, work]").stubs(stubs).scenario(json!({ "dt": 0.3 }));
    assert_eq!(project.did(3), ["is_ready: failure, work: running", "work: running", "work: failure"]);
}

#[test]
fn an_interruption_waits_only_inside_the_unsafe_window() {
    for (scare, abort) in [(2, 2), (3, 5), (6, 6)] {
        let project = Project::new(r#"guard(when: "!scared", aborts: "self")[work]"#)
            .stubs(json!({ "work": { "seconds": 9, "unsafe_from": 0.5, "safe_after": 1.0 } }))
            .events(json!([{ "tick": scare, "set": { "scared": true } }]));
        assert_eq!(project.did(8).iter().position(|did| did == "work: aborted"), Some(abort - 1));
    }
}

#[test]
fn a_stub_writes_parameters_and_keys_when_it_succeeds() {
    let writes = json!({ "what": "gate", "stamina": 1, "alarm": 3 });
    let project = Project::new(r#"find(what: {"key": "found"})"#)
        .things(json!({ "gate": { "kind": "door", "at": [1, 1] } }))
        .stubs(json!({ "find": { "script": ["failure", "success"], "writes": writes } }));
    let history = project.at(2);
    let keys = |tick| {
        let json = history.tick(tick).unwrap().to_json();
        json!([json["actor"]["found"], json["actor"]["stamina"], json["world"]["alarm"]])
    };
    assert_eq!([keys(1), keys(2)], [json!([null, 50, 0]), json!(["gate", 1, 3])]);
}

#[test]
fn a_service_writes_each_time_it_runs() {
    let history = Project::new("scan[work]").stubs(json!({ "scan": { "writes": { "scared": true } } })).at(1);
    assert_eq!(history.current().npcs[0].key("scared"), Some(&Value::Bool(true)));
}

#[test]
fn a_stand_in_gives_the_results_of_the_built_in_that_it_is_like() {
    let script = ["success", "running", "failure", "failure", "success"];
    for (role, kind, children) in [(Role::Composite, "pick", "[work, work, work]"), (Role::Decorator, "wrap", "[work]")]
    {
        for stand_in in StandIn::for_role(role) {
            let like = &stand_in.word();
            let statuses = |root: &str| -> Vec<_> {
                let stubs = json!({ "work": { "script": script }, kind: { "like": like } });
                let history = Project::new(&format!("{root}{children}")).stubs(stubs).at(12);
                history.ticks().map(|tick| tick.npcs[0].status).collect()
            };
            assert_eq!(statuses(kind), statuses(like), "{kind} like {like}");
        }
    }
}

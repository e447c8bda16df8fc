//! A mistake in a scenario is reported before the run, with its file, line and cause.

use regraft_formats::Json;
use serde_json::json;

use crate::harness::{Project, SCENARIO};

#[test]
fn each_mistake_names_its_line_and_cause() {
    let event = |fields: Json| json!({ "events": [{ "tick": 1 }, fields] });
    let thing = |fields: Json| json!({ "scene": { "size": [9, 9], "things": { "it": fields } } });
    let stub = |kind: &str, fields: Json| json!({ "stubs": { kind: fields } });
    for (fields, on_the_line, cause) in [
        (json!({ "tree": "mian" }), "mian", "did you mean `main`?"),
        (json!({ "dt": 0 }), "dt", "`dt` must be above 0"),
        (json!({ "dt": -1e300 }), "dt", "`dt` must be above 0"),
        (json!({ "dt": 1e300 }), "dt", "an hour at most"),
        (json!({ "ticks": -1 }), "ticks", "invalid value: integer `-1`"),
        (json!({ "stub": {} }), "stub", "did you mean `stubs`?"),
        (json!({ "scene": { "size": [-4, 1e300] } }), "size", "sides must be from 1 to 10,000"),
        (thing(json!({ "kind": "door", "at": [1e308, 0] })), "door", "within 10,000 metres"),
        (thing(json!({ "kind": "building", "at": [1, 1], "size": [-1, 1] })), "building", "sides must be from 0"),
        (thing(json!({ "kind": "npc", "at": [1, 1], "tree": "ghost" })), "ghost", "`ghost`"),
        (thing(json!({ "kind": "npc", "at": [1, 1], "keys": { "foe": "nobody" } })), "nobody", "no thing `nobody`"),
        (event(json!({ "tick": 0 })), "0", "ticks are counted from 1"),
        (event(json!({ "tick": 2, "set": { "stamnia": 1 } })), "stamnia", "did you mean `stamina`?"),
        (event(json!({ "tick": 2, "set": { "alarm": "loud" } })), "loud", "`alarm` has type int"),
        (event(json!({ "tick": 2, "tags": ["mountd"] })), "mountd", "did you mean `mounted`?"),
        (event(json!({ "tick": 2, "fire": { "event": "nose" } })), "nose", "did you mean `noise`?"),
        (event(json!({ "tick": 2, "npc": "bob" })), "bob", "the scene has no NPC `bob`"),
        (event(json!({ "tick": 2, "change": { "wall": {} } })), "wall", "the scene has no thing `wall`"),
        (event(json!({ "tick": 2, "change": { "npc": { "at": [0, -1e99] } } })), "npc", "within 10,000 metres"),
        (event(json!({ "tick": 2, "force": { "tree": "main", "node": "x", "result": null } })), "force", "no node x"),
        (stub("work", json!({ "seconds": -1 })), "seconds", "`seconds` can't be negative"),
        (stub("work", json!({ "writes": { "gold": 1 } })), "gold", "`gold`"),
        (stub("work", json!({ "like": "invert" })), "like", "only a composite or a decorator"),
        (stub("pick", json!({ "like": "selecter" })), "like", "did you mean `selector`?"),
    ] {
        let project = Project::new("work").scenario(fields.clone());
        let problems = project.try_start().err().unwrap_or_else(|| panic!("{fields} was accepted"));
        let [problem] = &problems[..] else { panic!("{problems:?}") };
        let sources = project.sources();
        let line = sources.get(SCENARIO).unwrap().text().unwrap().lines().nth(problem.position.unwrap().line - 1);
        assert!(problem.file == SCENARIO && line.unwrap().contains(on_the_line), "{problem}");
        assert!(problem.to_string().contains(cause), "{problem}");
    }
}

#[test]
fn only_the_trees_that_a_scenario_uses_must_be_valid() {
    let broken = |root| Project::new(root).subtree("broken", json!({}), "no_such_node");
    assert_eq!(broken("work").did(1), ["work: running"]);
    let problems = broken(r#"subtree(tree: "broken")"#).try_start().err().unwrap();
    assert!(problems.iter().any(|problem| problem.file == "broken.tree.json" && problem.position.is_some()));
}

#[test]
fn a_stub_that_can_have_no_effect_is_a_warning() {
    let project = Project::new("work").stubs(json!({ "wrok": {}, "work": { "unsafe_from": 0.5 } }));
    let warnings = project.try_start().unwrap().warnings(project.sources().get(SCENARIO).unwrap());
    assert_eq!(
        warnings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "test.scenario.json:5:5: warning: the game has no node `wrok`, so this stub is never used\n    \
             fix: did you mean `work`?",
            "test.scenario.json:6:15: warning: `work` is never unsafe: its window closes before it opens\n    \
             fix: set `safe_after` above `unsafe_from`",
        ]
    );
}

#[test]
fn a_rejected_swap_is_an_event_of_the_run() {
    let project = Project::new(r#"slot(name: "Job")"#)
        .subtree("greedy", json!({ "requires": { "gold": "int" } }), "work")
        .events(json!([{ "tick": 1, "swap": { "slot": "Job", "tree": "greedy" } }]));
    let json = project.at(1).current().to_json();
    assert_eq!(json["slots"], json!({ "Job": { "state": "empty", "tree": null } }));
    assert!(json["notices"].to_string().contains("rejected"), "{json}");
}

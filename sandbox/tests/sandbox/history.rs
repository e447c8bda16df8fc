//! Rewinding, and other futures.

use regraft::Value;
use regraft_sandbox::{History, Simulation, Tick};
use serde_json::json;

use crate::harness::{Project, event, past, run_to, step_by};
use crate::samples::{SAMPLES, sample, scenarios};

fn recorded(history: &History) -> Vec<Tick> {
    history.ticks().cloned().collect()
}

/// Goes back to each tick in turn, and runs on to the end from there: from memory, and then by simulating again.
fn assert_reproduced(mut history: History) {
    let original = recorded(&history);
    for back in (0..original.len()).rev() {
        for forgets in [false, true] {
            history.seek(back as u64);
            if forgets {
                history.forget_future();
                assert_eq!(history.span(), 0..=back as u64);
            }
            assert_eq!(history.current(), &original[back]);
            for tick in &original[back + 1..] {
                assert_eq!(history.step(), tick, "after going back to {back}");
            }
        }
    }
}

#[test]
fn stepping_back_and_forward_reproduces_every_sample() {
    for (file, scenario) in scenarios() {
        assert_reproduced(run_to(Simulation::new(SAMPLES.clone(), file).unwrap(), scenario.ticks.min(52)));
    }
}

#[test]
fn dice_scripts_and_stand_ins_are_rewound_too() {
    let project = Project::new("random_selector[chance[work], pick[work, wait(jitter: 0.9), fail], cooldown[rest]]")
        .stubs(json!({
            "work": { "script": ["running", "failure", "success"], "writes": { "alarm": 1 } },
            "pick": { "like": "random_selector" },
        }));
    assert_reproduced(project.at(30));
    assert_ne!(project.did(30), project.scenario(json!({ "seed": 1 })).did(30));
}

#[test]
fn putting_a_world_key_back_does_not_wake_a_blocked_guard() {
    let project = Project::new(r#"priority_list[guard(when: "alarm > 0")[chance(percent: 20)[work]], run_forever]"#)
        .events(json!([{ "tick": 2, "set": { "alarm": 1 } }, { "tick": 9, "set": { "alarm": 2 } }]));
    for seed in 0..4 {
        let project = project.clone().scenario(json!({ "seed": seed }));
        assert_reproduced(project.at(12));

        let mut history = project.at(5);
        history.intervene(event(json!({ "set": { "alarm": 7, "nonsense": 1 } }))).unwrap_err();
        assert_eq!(history.step(), project.at(6).current());
    }
}

#[test]
fn intervening_in_the_past_starts_a_new_future() {
    let mut history = run_to(sample("building_by_window"), 10);
    let kept = recorded(&history)[..3].to_vec();
    history.seek(2);
    history.intervene(event(json!({ "change": { "door": { "is": [] } } }))).unwrap();
    assert_eq!(recorded(&history), kept);
    assert_eq!(history.upcoming().count(), 1);
    assert_eq!(history.step().npcs[0].did(), ["walk_to: success", "open: success", "go_through: running"]);
    assert_reproduced(history);
}

#[test]
fn a_new_future_keeps_what_was_done_by_hand_later_and_the_scenarios_events() {
    let mut history = Project::new("work").events(json!([{ "tick": 6, "set": { "alarm": 1 } }])).at(4);
    history.intervene(event(json!({ "set": { "scared": true } }))).unwrap();
    history.step();
    history.seek(1);
    history.intervene(event(json!({ "set": { "stamina": 1 } }))).unwrap();
    step_by(&mut history, 5);
    let keys = ["scared", "stamina", "alarm"].map(|key| history.current().npcs[0].key(key).unwrap().clone());
    assert_eq!(keys, [Value::Bool(true), Value::Int(1), Value::Int(1)]);
    assert_eq!(history.simulation().scenario().events.len(), 3);

    let saved = Project::new("work").scenario(json!(history.simulation().scenario()));
    assert_eq!(recorded(&saved.at(6)), recorded(&history));
}

#[test]
fn a_refused_intervention_changes_nothing() {
    let mut history = run_to(sample("guard_alarm"), 20);
    history.seek(5);
    let error = history.intervene(event(json!({ "set": { "alarm": 7, "helth": 1 } }))).unwrap_err();
    assert!(error.contains("did you mean `health`?"), "{error}");
    assert_eq!(history.span(), 0..=20);
    step_by(&mut history, 25);
    assert_eq!(recorded(&history), recorded(&run_to(sample("guard_alarm"), 30)));
}

#[test]
fn seeking_stops_at_the_ends() {
    let mut history = Project::new("work").at(3);
    history.seek(u64::MAX);
    assert_eq!(history.current().number, 3);
    assert_eq!(history.tick(4), None);
    history.seek(1);
    assert_eq!(past(&history).iter().map(|tick| tick.number).collect::<Vec<_>>(), [0, 1]);
}

#[cfg(feature = "live")]
#[test]
fn a_save_ends_the_remembered_future_and_the_npc_takes_it_from_there() {
    use regraft_formats::save;

    let folder = tempfile::tempdir().unwrap();
    let project = Project::new("work");
    for file in project.sources().files() {
        save(&folder.path().join(file.path()), file.text().unwrap()).unwrap();
    }
    let mut history = project.at(6);
    let (wake, woken) = std::sync::mpsc::channel();
    history
        .watch(folder.path(), move || {
            wake.send(()).ok();
        })
        .unwrap();
    history.seek(2);

    let edited = Project::new("rest").sources();
    save(&folder.path().join("main.tree.json"), edited.get("main.tree.json").unwrap().text().unwrap()).unwrap();
    while history.take_saves().iter().all(|reload| reload.applied.is_empty()) {
        // The limit only keeps a broken watcher from hanging the test.
        woken.recv_timeout(std::time::Duration::from_secs(60)).unwrap();
    }
    assert_eq!(history.span(), 0..=2);
    assert_eq!(history.step().npcs[0].did(), ["work: aborted", "rest: running"]);
}

//! What a game records, replayed as the editor would.

use regraft::{Agent, Crowd, Entity, Event, Key, Listen, Nodes, Runtime, Status};
use regraft_formats::{SourceFile, Sources};
use regraft_sandbox::{Keep, RecordingFile, Replay, replay};
use serde_json::json;

use crate::game;
use crate::notation;
use crate::random_runs::{Run, TICKS, for_seeds_to_edit};
use crate::random_trees::Input;

/// Replays what `agent` has kept, by way of its file, on the runtime's own trees.
fn replayed<C: regraft::Context>(runtime: &Runtime<C>, agent: &Agent, nodes: &Nodes<C>) -> Replay {
    let file: RecordingFile = serde_json::from_str(&runtime.recording(agent).unwrap().to_json()).unwrap();
    let declared: Sources = [SourceFile::parse("game.nodes.json", nodes.export().as_bytes())].into_iter().collect();
    replay(&file, "test", &file.sources(&declared), Keep::All).unwrap()
}

fn runtime_of<C: regraft::Context>(root: &str, nodes: Nodes<C>) -> Runtime<C> {
    let actor = json!({ "scared": { "type": "bool" }, "route": { "type": "list<entity>" } });
    let tree = json!({ "format": 1, "actor": actor, "root": notation::parse(root) });
    Runtime::from_files([("main.tree.json", tree.to_string())], nodes)
}

const SCARED: Key<bool> = Key::new("scared");

#[test]
fn recording_changes_no_run_and_a_replay_is_that_run() {
    for_seeds_to_edit(|trees, random, story| {
        let mut model = Run::new(&trees, Listen::Off);
        let mut recorded = Run::new(&trees, Listen::Off);
        let first_tick = random.usize(..TICKS / 2);
        let mut views = Vec::new();
        for tick in 0..TICKS {
            if tick == first_tick {
                // Short, so that some runs lose their start.
                recorded.agent.record(0.5);
            }
            let inputs = Input::for_one_tick(random);
            let expected = model.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(recorded.step(&inputs), expected);
            views.push(recorded.runtime.inspect(&recorded.agent));
        }
        let replay = replayed(&recorded.runtime, &recorded.agent, &game::nodes());
        assert_eq!(replay.difference, None, "recorded from tick {first_tick}");
        for (tick, view) in replay.ticks.iter().rev().zip(views.iter().rev()) {
            assert_eq!((&tick.view.trees, &tick.view.actor), (&view.trees, &view.actor));
        }
    });
}

fn walking() -> Nodes<()> {
    let mut nodes = Nodes::new();
    nodes.action("walk", |_, _| Status::Running).input(Key::<Vec<Entity>>::new("route"));
    nodes.function("is_seen", |_, _| false);
    nodes
}

#[test]
fn it_keeps_the_last_seconds_within_its_memory_until_it_is_stopped_or_reloaded() {
    let root = r#"priority_list[guard(when: "is_seen()")[wait], walk(route: {"key": "route"})]"#;
    let mut runtime = runtime_of(root, walking());
    let mut agent = runtime.spawn("main", 0).unwrap();
    agent.record(60.0);
    assert!(runtime.recording(&agent).is_none());
    let play = |runtime: &Runtime<()>, agent: &mut Agent, ticks| {
        for _ in 0..ticks {
            runtime.tick(agent, &mut (), 0.03);
        }
        runtime.recording(agent).unwrap().seconds()
    };
    assert!((60.0..66.0).contains(&play(&runtime, &mut agent, 5000)));
    assert_eq!(replayed(&runtime, &agent, &walking()).difference, None, "a poll is no news at the start");

    agent.set(Key::new("route"), vec![Entity(1); 10_000]).unwrap();
    let bytes = play(&runtime, &mut agent, 200) / 0.03 * 10_000.0 * size_of::<regraft::Value>() as f64;
    assert!((4e6..8.4e6).contains(&bytes), "each tick holds the route: {bytes}");

    runtime.reload([("other.tree.json", r#"{ "format": 1, "root": { "kind": "wait" } }"#)]);
    assert!(play(&runtime, &mut agent, 2) < 0.07);
    agent.record(0.0);
    assert!(runtime.recording(&agent).is_none());
}

#[test]
fn an_external_action_holds_up_an_interruption_in_the_replay_too() {
    let nodes = || {
        let mut nodes = Nodes::<()>::new();
        nodes.external_action("swing");
        nodes.external_action("flee");
        nodes
    };
    let runtime = runtime_of(r#"priority_list[guard(when: "scared")[flee], swing]"#, nodes());
    let mut agent = runtime.spawn("main", 0).unwrap();
    agent.record(60.0);
    runtime.tick(&mut agent, &mut (), 0.25);
    let Some(Event::TaskStarted { task, .. }) = agent.events().next() else { panic!("nothing started") };
    agent.set(SCARED, true).unwrap();
    for is_safe in [false, false, true] {
        agent.report(task, Status::Running, is_safe);
        runtime.tick(&mut agent, &mut (), 0.25);
    }
    let replay = replayed(&runtime, &agent, &nodes());
    assert_eq!(replay.difference, None);
    assert_eq!(replay.ticks[3].did(), ["swing: aborted", "flee: running"]);
}

#[test]
fn a_recorded_agent_of_a_crowd_has_all_its_ticks() {
    let runtime = runtime_of("wait(seconds: 100)", Nodes::<()>::new());
    let mut agent = runtime.spawn("main", 0).unwrap();
    agent.record(60.0);
    let mut crowd = Crowd::new();
    let index = crowd.push(agent);
    for _ in 0..40 {
        crowd.tick(&runtime, 0.25, |_, turn| {
            turn.tick(&mut ());
        });
    }
    assert_eq!(runtime.recording(crowd.agent(index).unwrap()).unwrap().seconds(), 10.0);
}

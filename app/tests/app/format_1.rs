//! What users stored with format 1 must open whole in every later version. Never change the files in `format-1/`.

mod game;
mod saved_games;

use std::path::{Path, PathBuf};

use regraft::{Action, Agent, Call, Entity, Key, Nodes, Runtime, Status};
use regraft_app::model::Workspace;
use regraft_app::model::replaying::Replaying;
use regraft_formats::Sources;
use serde::{Deserialize, Serialize};

use crate::command_line::regraft;

fn frozen(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-1").join(path)
}

#[test]
fn the_project_checks_passes_its_test_and_is_written_back_whole() {
    for (arguments, last_words) in [
        (&["check"][..], "7 files: 0 errors, 0 warnings\n"),
        (&["test"], "1 passed, 0 failed\n"),
        (&["fmt", "--check"], ""),
    ] {
        let (status, text) = regraft(&frozen("project"), arguments);
        assert!(status == 0 && text.ends_with(last_words), "{text}");
    }
    assert_eq!(Sources::read(&frozen("project")).unwrap().tree("sentry").unwrap().nodes().count(), 83);
}

#[test]
fn the_recording_opens_with_every_tick_and_event() {
    let feed = Replaying::open(&Workspace::open(&frozen("project")).unwrap(), "sentry").unwrap().feed();
    assert_eq!((feed.ticks().count(), feed.ticks().map(|tick| tick.events.len()).sum::<usize>()), (8, 166));
    assert!(feed.sources.tree("combat/弓").is_some());
}

const SECONDS: Key<f32> = Key::new("seconds");

#[derive(Clone, Default, Serialize, Deserialize)]
struct Swing {
    elapsed: f32,
}

impl Action<()> for Swing {
    fn tick(&mut self, (): &mut (), call: &mut Call) -> Status {
        self.elapsed += call.dt();
        call.set_safe(false);
        if self.elapsed < call.get(SECONDS) { Status::Running } else { Status::Success }
    }
}

/// An agent as the frozen one was: in the middle of a swing, with a swap waiting for it.
fn mid_swing(runtime: &Runtime<()>) -> Agent {
    let mut agent = runtime.spawn("archer", 7).unwrap();
    for _ in 0..4 {
        runtime.tick(&mut agent, &mut (), 0.25);
    }
    runtime.fire(&mut agent, "equip", Some("bow")).unwrap();
    runtime.fire(&mut agent, "noise", None).unwrap();
    agent
}

#[test]
fn the_snapshot_goes_on_as_an_agent_that_was_never_saved() {
    let mut nodes = Nodes::new();
    nodes.stateful_action::<Swing>("swing").input(SECONDS).input(Key::<Entity>::new("target"));
    let runtime = Runtime::load(frozen("project"), nodes).unwrap();
    let snapshot = serde_json::from_slice(&std::fs::read(frozen("agent.json")).unwrap()).unwrap();
    let restored = runtime.restore(&snapshot).unwrap();
    assert_eq!((restored.restarted, restored.dropped), (None, Vec::new()));

    let mut agents = [restored.agent, mid_swing(&runtime)];
    for tick in 5..60 {
        for agent in &mut agents {
            runtime.tick(agent, &mut (), 0.25);
        }
        assert_eq!(runtime.inspect(&agents[0]), runtime.inspect(&agents[1]), "tick {tick}");
        assert_eq!(agents[0].mounted("Combat").as_deref(), Some(if tick < 8 { "combat/sword" } else { "combat/弓" }));
    }
}

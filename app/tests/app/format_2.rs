//! What users stored with Regraft 0.2.0 must open whole in every later version. Never change the files in `format-2/`.

use std::path::{Path, PathBuf};

use regraft::{Action, Agent, Call, Control, Key, Next, Nodes, Runtime, SavedShared, Snapshot, Status};
use regraft_app::model::Workspace;
use regraft_app::model::replaying::Replaying;
use serde::{Deserialize, Serialize};

use crate::command_line::regraft;

pub fn frozen(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/format-2").join(path)
}

#[test]
fn the_projects_check_pass_their_tests_and_are_written_back_whole() {
    for (project, files, tests) in [("samples", "49 files", "24 passed"), ("squad/project", "5 files", "1 passed")] {
        let checked = format!("{files}: 0 errors, 0 warnings\n");
        let tested = format!("{tests}, 0 failed\n");
        for (arguments, last_words) in [(&["check"][..], &*checked), (&["test"], &tested), (&["fmt", "--check"], "")] {
            let (status, text) = regraft(&frozen(project), arguments);
            assert!(status == 0 && text.ends_with(last_words), "{text}");
        }
    }
}

#[test]
fn the_recordings_open_with_every_tick_and_replay_without_a_difference() {
    let workspace = Workspace::open(&frozen("squad/project")).unwrap();
    for (name, ticks, opens_at) in [("from_a_game", 80, 1), ("from_the_editor", 12, 5)] {
        let replaying = Replaying::open(&workspace, name).unwrap();
        assert!(replaying.can_be_replayed() && matches!(replaying.outcome, Ok(None)), "{name}");
        let feed = replaying.feed();
        assert_eq!((feed.ticks().count(), feed.now()), (ticks, opens_at));
    }
}

const SECONDS: Key<f32> = Key::new("seconds");
const BY: Key<f64> = Key::new("by");
const DANGER: Key<f32> = Key::new("danger");
const DT: f32 = 0.25;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Work {
    elapsed: f32,
}

impl Action<()> for Work {
    fn tick(&mut self, (): &mut (), call: &mut Call) -> Status {
        self.elapsed += call.dt();
        if self.elapsed < call.get(SECONDS) { Status::Running } else { Status::Success }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Twice(u8);

impl Control<()> for Twice {
    fn next(&mut self, (): &mut (), _call: &mut Call) -> Next {
        self.0 += 1;
        if self.0 <= 2 { Next::Child(0) } else { Next::Success }
    }
}

/// Three soldiers of one group, on a tree that has every op. What this game does is as frozen as its files are.
struct Squad {
    runtime: Runtime<()>,
    agents: Vec<Agent>,
}

/// A saved game, and a line for each of the frames that followed it.
#[derive(Serialize, Deserialize)]
struct SavedGame {
    frame: u32,
    shared: SavedShared,
    agents: Vec<Snapshot>,
    then: Vec<String>,
}

impl Squad {
    fn empty() -> Self {
        let mut nodes = Nodes::new();
        nodes.stateful_action::<Work>("work").input(SECONDS);
        nodes.condition("sees", |(), call| call.now() % 2.0 < 1.0);
        nodes.service("sense", |(), _| {});
        nodes.decorator::<Twice>("twice");
        nodes.function("reach", |(), arguments| arguments.get(BY) * 2.0).input(BY);
        Self { runtime: Runtime::load(frozen("squad/project"), nodes).unwrap(), agents: Vec::new() }
    }

    fn load(saved: &SavedGame) -> Self {
        let mut squad = Self::empty();
        assert_eq!(squad.runtime.restore_shared(&saved.shared).unwrap(), []);
        for snapshot in &saved.agents {
            let restored = squad.runtime.restore(snapshot).unwrap();
            assert_eq!(restored.lost, []);
            squad.agents.push(restored.agent);
        }
        squad
    }

    /// Gives what each is doing afterwards, and a few of its keys.
    fn play(&mut self, frame: u32) -> String {
        self.runtime.update();
        let mut line = Vec::new();
        for (number, agent) in (0..).zip(&mut self.agents) {
            agent.set(DANGER, ((frame / 3 + number * 5) % 23) as f32 / 25.0).unwrap();
            self.runtime.tick(agent, &mut (), DT);
            let doing = self.runtime.inspect(agent).trees[0].running.first().cloned().unwrap_or_default();
            let keys = ["n", "rounds", "reports"].map(|key| agent.value(key).unwrap().to_string());
            line.push(format!("{doing} {}", keys.join(" ")));
        }
        line.join(" | ")
    }
}

#[test]
fn a_saved_squad_goes_on_as_it_did_from_json_and_from_a_format_without_field_names() {
    let text = std::fs::read_to_string(frozen("squad/saves.jsonl")).unwrap();
    let from_json: Vec<SavedGame> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let from_bytes: Vec<SavedGame> =
        postcard::from_bytes(&std::fs::read(frozen("squad/saves.postcard")).unwrap()).unwrap();
    assert_eq!((from_json.len(), from_bytes.len()), (16, 16));
    for saved in from_json.iter().chain(&from_bytes) {
        let mut squad = Squad::load(saved);
        for (frame, line) in (saved.frame..).zip(&saved.then) {
            assert_eq!(squad.play(frame), *line, "frame {frame}, going on from {}", saved.frame);
        }
    }
}

/// Gives what the workers have earned after one more frame.
fn work_a_frame(runtime: &mut Runtime<()>, workers: &mut [Agent]) -> String {
    runtime.update();
    let earned = workers.iter_mut().map(|worker| {
        runtime.tick(worker, &mut (), DT);
        worker.value("coins").unwrap().to_string()
    });
    earned.collect::<Vec<_>>().join(" ")
}

#[test]
fn workers_that_were_saved_in_line_for_a_job_go_on_as_they_did_and_in_an_inlined_copy() {
    let text = std::fs::read_to_string(frozen("jobs/saves.jsonl")).unwrap();
    let saves: Vec<SavedGame> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(saves.len(), 8);
    for (saved, project) in saves.iter().flat_map(|saved| [(saved, "jobs/project"), (saved, "jobs/inlined")]) {
        let mut runtime = Runtime::load(frozen(project), Nodes::new()).unwrap();
        assert_eq!(runtime.restore_shared(&saved.shared).unwrap(), []);
        let mut workers: Vec<_> = saved.agents.iter().map(|one| runtime.restore(one).unwrap().agent).collect();
        for line in &saved.then {
            assert_eq!(work_a_frame(&mut runtime, &mut workers), *line, "{project}, from frame {}", saved.frame);
        }
    }
}

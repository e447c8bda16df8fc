//! Agents that Regraft 0.1.0 saved part-way through every kind of node, with what it did next.
//!
//! Each file in `saved-games/runs/` is one run of the tree or archetype that it is named after, with a [`Tick`] on each
//! line. Some ticks hold a snapshot.

use regraft::formats::Json;
use regraft::{Agent, Listen, LossCause, LossKind, Runtime, Snapshot, Status};
use serde::Deserialize;

use super::frozen;
use super::game::{self, AgentInput, Game, Level, LevelInput};
use crate::command_line::regraft;

const SEED: u64 = 7;

/// Agents that report everything are ticked by other code than those that report nothing.
const LISTENERS: [Listen; 2] = [Listen::Off, Listen::Everything];

/// One tick. Its fields are in the order in which they happened.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Tick {
    #[serde(default)]
    level: Vec<LevelInput>,
    #[serde(default)]
    agent: Vec<AgentInput>,
    saved: Option<Snapshot>,
    calls: Vec<String>,
    status: Status,
    /// The actor keys that differ from those after the tick before.
    #[serde(default)]
    keys: serde_json::Map<String, Json>,
}

struct Run {
    name: String,
    ticks: Vec<Tick>,
}

impl Run {
    fn all() -> Vec<Self> {
        let mut runs = Vec::new();
        for entry in std::fs::read_dir(frozen("saved-games/runs")).unwrap() {
            let path = entry.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            runs.push(Self {
                name: path.file_stem().unwrap().to_str().unwrap().to_owned(),
                ticks: text.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
            });
        }
        assert_eq!(runs.len(), 29);
        runs
    }

    /// The level as it was just before tick `index` ran.
    fn level_at(&self, index: usize) -> Level {
        let runtime = Runtime::load(frozen("saved-games/project"), game::nodes()).unwrap();
        let mut level = Level { runtime, game: Game::default() };
        for input in self.ticks[..=index].iter().flat_map(|tick| &tick.level) {
            level.change(input);
        }
        level
    }

    /// Plays from tick `start` to the end. The level and the agent have had that tick's inputs already.
    fn assert_goes_on(&self, start: usize, level: &mut Level, agent: &mut Agent) {
        let mut keys: serde_json::Map<_, _> = self.ticks[..start].iter().flat_map(|tick| tick.keys.clone()).collect();
        for (index, tick) in self.ticks.iter().enumerate().skip(start) {
            if index > start {
                for input in &tick.level {
                    level.change(input);
                }
                for input in &tick.agent {
                    level.tell(agent, input);
                }
            }
            let place = format!("{}.jsonl, line {}, going on from line {}", self.name, index + 1, start + 1);
            assert_eq!(level.tick(agent), (tick.status, tick.calls.clone()), "{place}");
            keys.extend(tick.keys.clone());
            assert_eq!(level.actor_keys(agent), keys, "{place}");
        }
    }
}

#[test]
fn their_project_has_no_errors() {
    let (status, text) = regraft(&frozen("saved-games/project"), &["check"]);
    assert!(status == 0 && text.contains("37 files: 0 errors"), "{text}");
}

#[test]
fn a_restored_agent_keeps_everything_and_does_what_it_did_in_the_release() {
    let mut snapshots = 0;
    for run in Run::all() {
        for (index, tick) in run.ticks.iter().enumerate() {
            let Some(snapshot) = &tick.saved else { continue };
            snapshots += 1;
            for listener in LISTENERS {
                let mut level = run.level_at(index);
                let mut restored = level.runtime.restore(snapshot).unwrap();
                assert_eq!(restored.restarted, None, "{}.jsonl, line {}", run.name, index + 1);
                assert!(restored.dropped.is_empty(), "{}.jsonl, line {}: {:?}", run.name, index + 1, restored.dropped);
                restored.agent.listen(listener);
                run.assert_goes_on(index, &mut level, &mut restored.agent);
            }
        }
    }
    assert_eq!(snapshots, 135);
}

#[test]
fn an_agent_that_is_never_saved_does_the_same() {
    for run in Run::all() {
        for listener in LISTENERS {
            let mut level = run.level_at(0);
            let mut agent = level.runtime.spawn(&run.name, SEED).unwrap();
            agent.listen(listener);
            for input in &run.ticks[0].agent {
                level.tell(&mut agent, input);
            }
            run.assert_goes_on(0, &mut level, &mut agent);
        }
    }
}

impl Run {
    fn called(name: &str) -> Self {
        Self::all().into_iter().find(|run| run.name == name).unwrap()
    }

    /// The tick's index, and its snapshot.
    fn first_snapshot(&self) -> (usize, &Snapshot) {
        self.ticks.iter().enumerate().find_map(|(index, tick)| Some((index, tick.saved.as_ref()?))).unwrap()
    }
}

/// Puts one of the project's trees inside a sequence that does nothing more.
fn wrap_root(level: &mut Level, path: &str) {
    let mut tree: Json =
        serde_json::from_slice(&std::fs::read(frozen("saved-games/project").join(path)).unwrap()).unwrap();
    tree["root"] = serde_json::json!({ "id": "patch", "kind": "sequence", "children": [tree["root"]] });
    assert_eq!(level.runtime.reload([(path, tree.to_string())]).applied, [path]);
}

#[test]
fn a_patch_to_a_tree_that_wasnt_running_costs_nothing() {
    let run = Run::called("slots");
    let (index, snapshot) = run.first_snapshot();
    let mut level = run.level_at(index);
    wrap_root(&mut level, "parts/弓.tree.json");
    let mut restored = level.runtime.restore(snapshot).unwrap();
    assert_eq!(restored.lost, []);
    run.assert_goes_on(index, &mut level, &mut restored.agent);
}

#[test]
fn a_main_tree_that_has_moved_is_found() {
    let run = Run::called("slots");
    let (index, snapshot) = run.first_snapshot();
    let folder = tempfile::tempdir().unwrap();
    let mut level = run.level_at(index);
    for file in level.runtime.sources().files() {
        let path = if file.path() == "slots.tree.json" { "npcs/knight.tree.json" } else { file.path() };
        let text = std::fs::read_to_string(frozen("saved-games/project").join(file.path())).unwrap();
        regraft_formats::save(&folder.path().join(path), &text).unwrap();
    }
    level.runtime = Runtime::load(folder.path(), game::nodes()).unwrap();
    let mut restored = level.runtime.restore(snapshot).unwrap();
    assert_eq!((restored.agent.tree(), &restored.lost[..]), ("npcs/knight", &[][..]));
    run.assert_goes_on(index, &mut level, &mut restored.agent);
}

#[test]
fn under_a_patched_main_tree_the_actions_of_its_slots_go_on_and_its_own_numbers_are_reported() {
    let run = Run::called("slots");
    let (index, snapshot) = run.first_snapshot();
    let mut level = run.level_at(index);
    wrap_root(&mut level, "slots.tree.json");
    let mut restored = level.runtime.restore(snapshot).unwrap();
    let lost: Vec<_> = restored.lost.iter().map(|loss| (loss.kind, &*loss.tree, loss.cause)).collect();
    assert_eq!(lost, [(LossKind::Progress, "slots", LossCause::OldSnapshot)]);
    assert_eq!(level.tick(&mut restored.agent).1, run.ticks[index].calls);
}

#[test]
fn a_snapshot_reads_back_from_a_format_without_field_names() {
    for snapshot in Run::all().iter().flat_map(|run| &run.ticks).filter_map(|tick| tick.saved.as_ref()) {
        let bytes = postcard::to_allocvec(snapshot).unwrap();
        assert_eq!(postcard::from_bytes::<Snapshot>(&bytes).unwrap(), *snapshot);
    }
}

/// `format-2/agents.jsonl` has the same agents as Regraft 0.2.0 saved them, each with its run and its tick's index.
#[test]
fn the_same_agents_go_on_from_format_2() {
    let text = std::fs::read_to_string(crate::format_2::frozen("agents.jsonl")).unwrap();
    let runs = Run::all();
    for line in text.lines() {
        let (name, index, snapshot): (String, usize, Snapshot) = serde_json::from_str(line).unwrap();
        let run = runs.iter().find(|run| run.name == name).unwrap();
        let mut level = run.level_at(index);
        let mut restored = level.runtime.restore(&snapshot).unwrap();
        assert_eq!(restored.lost, [], "{name}, line {}", index + 1);
        run.assert_goes_on(index, &mut level, &mut restored.agent);
    }
    assert_eq!(text.lines().count(), 135);
}

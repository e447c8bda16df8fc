//! Agents that Regraft 0.1.0 saved part-way through every kind of node, with what it did next.
//!
//! Each file in `saved-games/runs/` is one run of the tree or archetype that it is named after, with a [`Tick`] on each
//! line. Some ticks hold a snapshot.

use regraft::formats::Json;
use regraft::{Agent, Listen, Runtime, Snapshot, Status};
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

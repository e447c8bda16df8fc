//! Scenarios as tests: writing a run down as expectations, and holding a later run against them.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use regraft::{Event, Problem, Value};
use regraft_formats::{Expectation, Json, Node, SourceFile, Sources};
use serde_json::json;

use crate::{AgentTick, Simulation, Stage, Tick, slot_summary};

/// The longest run that a test may be, so that a slip in `ticks` can't hang it.
const MAX_TEST_TICKS: u64 = 1_000_000;

/// How one scenario did as a test.
#[derive(Clone, Debug, PartialEq)]
pub enum TestOutcome {
    /// Every expectation held. There may have been none.
    Passed {
        /// How many expectations there were.
        expectations: usize,
    },
    /// A tick differed.
    Failed(Mismatch),
    /// It couldn't be run.
    Broken(Vec<Problem>),
}

/// The first tick at which a run differs from its expectations.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// The tick.
    pub tick: u64,
    /// What was compared, such as `did` or a key's name.
    pub what: String,
    /// What the scenario expects.
    pub expected: String,
    /// What happened.
    pub seen: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: {}\n    expected {}\n    got      {}", self.tick, self.what, self.expected, self.seen)
    }
}

/// The nodes that some run has reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    reached: BTreeSet<(Arc<str>, Arc<str>)>,
}

impl Coverage {
    fn add(&mut self, tick: &Tick) {
        for event in tick.npcs.iter().flat_map(|npc| &npc.events) {
            if let Event::Entered { node } = event {
                self.reached.insert((node.tree.clone(), node.id.clone()));
            }
        }
    }

    /// Whether any run started this node.
    pub fn reached(&self, tree: &str, id: &str) -> bool {
        self.reached.contains(&(tree.into(), id.into()))
    }

    /// The top node of each enabled branch that no run started, with its tree's name.
    pub fn unreached<'a>(&self, sources: &'a Sources) -> Vec<(&'a str, &'a Node)> {
        let mut unreached = Vec::new();
        for name in sources.tree_names() {
            let mut stack: Vec<&Node> = sources.tree(name).and_then(|tree| tree.root.as_deref()).into_iter().collect();
            while let Some(node) = stack.pop() {
                if node.descendants().any(|node| self.reached(name, &node.id)) {
                    stack.extend(node.children.iter().rev().map(AsRef::as_ref));
                } else if !node.disabled {
                    unreached.push((name, node));
                }
            }
        }
        unreached
    }
}

/// Runs the scenario in `file` against its expectations, and adds the nodes that it reaches to `coverage`.
pub fn run_test(sources: &Sources, file: &SourceFile, coverage: &mut Coverage) -> TestOutcome {
    let mut simulation = match Simulation::new(sources.clone(), file) {
        Ok(simulation) => simulation,
        Err(problems) => return TestOutcome::Broken(problems),
    };
    let scenario = simulation.scenario().clone();
    let mut problems = Vec::new();
    if scenario.ticks > MAX_TEST_TICKS {
        problems.push(Problem::error(file.path(), "a test can have 1,000,000 ticks at most").in_field(&["ticks"]));
    }
    let mut expected = Vec::new();
    for (index, expectation) in scenario.expect.iter().enumerate() {
        let ticks = expectation.tick..=expectation.through.unwrap_or(expectation.tick);
        let is_in_run = !ticks.is_empty() && *ticks.start() >= 1 && *ticks.end() <= scenario.ticks;
        let outside = || format!("this is never checked: the run has ticks 1 to {}", scenario.ticks);
        match simulation
            .find_npc(expectation.npc.as_deref())
            .and_then(|npc| is_in_run.then_some(npc).ok_or_else(outside))
        {
            Ok(npc) => expected.push((ticks, npc, expectation)),
            Err(message) => {
                problems.push(Problem::error(file.path(), message).in_field(&["expect", &index.to_string()]))
            }
        }
    }
    if !problems.is_empty() {
        file.locate(&mut problems);
        return TestOutcome::Broken(problems);
    }
    let mut first = None;
    for _ in 0..scenario.ticks {
        let tick = simulation.step();
        coverage.add(&tick);
        let mut due = expected.iter().filter(|(ticks, ..)| ticks.contains(&tick.number));
        first =
            first.or_else(|| due.find_map(|(_, npc, expectation)| compare(expectation, &tick.npcs[*npc], &tick.stage)));
    }
    first.map_or(TestOutcome::Passed { expectations: expected.len() }, TestOutcome::Failed)
}

fn compare(expectation: &Expectation, npc: &AgentTick, stage: &Stage) -> Option<Mismatch> {
    let status = expectation.status.map(|status| ("status".to_owned(), json!(status), json!(npc.status)));
    let did = expectation.did.as_ref().map(|did| ("did".to_owned(), json!(did), json!(npc.did())));
    let slots = expectation.slots.iter().map(|(path, expected)| {
        let slot = npc.view.slots.iter().find(|slot| *slot.path == **path);
        (format!("slot {path}"), json!(expected), slot.map_or(json!("no such slot"), |slot| json!(slot_summary(slot))))
    });
    let keys = expectation.keys.iter().map(|(key, expected)| {
        (
            format!("key {key}"),
            expected.clone(),
            npc.key(key).map_or(json!("no such key"), |value| stage.to_json(value)),
        )
    });
    let (what, expected, seen) =
        did.into_iter().chain(status).chain(slots).chain(keys).find(|(_, a, b)| !is_same(a, b))?;
    Some(Mismatch { tick: npc.number, what, expected: expected.to_string(), seen: seen.to_string() })
}

/// Equality, where 3 is 3.0 and a float's last digits don't count.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b, a.as_f64().zip(b.as_f64())) {
        (Json::Array(a), Json::Array(b), _) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (.., Some((x, y))) if a.is_f64() || b.is_f64() => (x - y).abs() <= 1e-6 * x.abs().max(1.0),
        _ => a == b,
    }
}

/// Writes down what one NPC did in `ticks`. Ticks that did the same share an entry, and a key or a slot is
/// mentioned when it changes. `name` is the NPC's, unless it is the scenario's own.
pub fn expectations<'a>(ticks: impl Iterator<Item = &'a Tick>, npc: usize, name: Option<&str>) -> Vec<Expectation> {
    let mut entries: Vec<Expectation> = Vec::new();
    let mut before: Option<&AgentTick> = None;
    for (now, stage) in ticks.filter_map(|tick| Some((tick.npcs.get(npc)?, &tick.stage))) {
        let Some(before) = before.replace(now) else { continue };
        let has_changed = |(key, value): &&(Arc<str>, Value)| before.key(key) != Some(value);
        let keys =
            now.view.actor.iter().filter(has_changed).map(|(key, value)| (key.to_string(), stage.to_json(value)));
        let slots = now.view.slots.iter().map(|slot| (slot.path.to_string(), slot_summary(slot)));
        let was = |(path, summary): &(String, String)| {
            before.view.slots.iter().any(|it| *it.path == **path && slot_summary(it) == *summary)
        };
        let entry = Expectation {
            tick: now.number,
            through: None,
            npc: name.map(str::to_owned),
            status: now.status,
            did: Some(now.did()),
            keys: keys.collect(),
            slots: slots.filter(|slot| !was(slot)).collect(),
        };
        match entries.last_mut() {
            Some(last)
                if (last.status, &last.did) == (entry.status, &entry.did)
                    && entry.keys.is_empty()
                    && entry.slots.is_empty() =>
            {
                last.through = Some(now.number);
            }
            _ => entries.push(entry),
        }
    }
    entries
}

//! Scenarios as tests: writing a run down as expectations, and holding a later run against them.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use regraft::{Problem, Value};
use regraft_formats::{Expectation, Json, SourceFile};
use serde_json::json;

use crate::intent::Judge;
use crate::{AgentTick, Breach, Coverage, Simulation, Simulator, Stage, Tick, slot_summary};

/// The longest run that a test may be, so that a slip in `ticks` can't hang it.
const MAX_TEST_TICKS: u64 = 1_000_000;

/// How one scenario did as a test.
#[derive(Clone, Debug, PartialEq)]
pub enum TestOutcome {
    /// Every expectation and intent held. There may have been none.
    Passed {
        /// How many there were.
        expectations: usize,
    },
    /// A tick differed.
    Failed(Mismatch),
    /// An intent didn't hold.
    Unmet(Breach),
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
        let agreeing = self.expected.chars().zip(self.seen.chars()).take_while(|(a, b)| a == b).count();
        let [expected, seen] = [&self.expected, &self.seen].map(|text| excerpt(text, agreeing));
        write!(f, "tick {}: {}\n    expected {expected}\n    got      {seen}", self.tick, self.what)
    }
}

/// As much of `text` as can be read, around the character at `position`.
fn excerpt(text: &str, position: usize) -> String {
    const REACH: usize = 300;
    let start = position.saturating_sub(REACH);
    let shown: String = text.chars().skip(start).take(2 * REACH).collect();
    let dots_if = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", dots_if(start > 0), dots_if(text.chars().count() > start + 2 * REACH))
}

/// An expectation that has been checked against the scenario.
struct Expected<'a> {
    ticks: RangeInclusive<u64>,
    /// An index into [`Tick::npcs`].
    npc: usize,
    expectation: &'a Expectation,
}

impl<'a> Expected<'a> {
    fn new(expectation: &'a Expectation, simulation: &Simulation) -> Result<Self, String> {
        let npc = simulation.find_npc(expectation.npc.as_deref())?;
        let ticks = expectation.tick..=expectation.through.unwrap_or(expectation.tick);
        let last_tick = simulation.scenario().ticks;
        if ticks.is_empty() || *ticks.start() < 1 || *ticks.end() > last_tick {
            return Err(format!("this is never checked: the run has ticks 1 to {last_tick}"));
        }
        Ok(Self { ticks, npc, expectation })
    }
}

/// Runs the scenario in `file` against its expectations and intents, and adds the nodes that it reaches to `coverage`.
pub fn run_test(project: &mut Simulator, file: &SourceFile, coverage: &mut Coverage) -> TestOutcome {
    let mut simulation = match project.start(file) {
        Ok(simulation) => simulation,
        Err(problems) => return TestOutcome::Broken(problems),
    };
    let scenario = simulation.scenario().clone();
    let mut problems = Vec::new();
    if scenario.ticks > MAX_TEST_TICKS {
        problems.push(Problem::error(file.path(), "a test can have 1,000,000 ticks at most").in_field(&["ticks"]));
    }
    let seeds = scenario.seeds.unwrap_or(1);
    if seeds == 0 || (problems.is_empty() && seeds.saturating_mul(scenario.ticks.max(1)) > MAX_TEST_TICKS) {
        let message = "a test needs at least one seed, and can have 1,000,000 ticks over all of them";
        problems.push(Problem::error(file.path(), message).in_field(&["seeds"]));
    }
    let mut judge = Judge::new(&simulation, file.path(), &mut problems);
    let mut all_expected = Vec::new();
    for (index, expectation) in scenario.expect.iter().enumerate() {
        match Expected::new(expectation, &simulation) {
            Ok(expected) => all_expected.push(expected),
            Err(message) => {
                problems.push(Problem::error(file.path(), message).in_field(&["expect", &index.to_string()]));
            }
        }
    }
    if !problems.is_empty() {
        file.locate(&mut problems);
        return TestOutcome::Broken(problems);
    }
    let mut mismatch = None;
    // The run goes on after a mismatch, for the sake of coverage.
    for _ in 0..scenario.ticks {
        let tick = simulation.step();
        coverage.add(&tick);
        judge.watch(&mut simulation, &tick);
        if mismatch.is_none() {
            let mut due = all_expected.iter().filter(|expected| expected.ticks.contains(&tick.number));
            mismatch = due.find_map(|due| compare(due.expectation, &tick.npcs[due.npc], &tick.stage).err());
        }
    }
    if let Some(mismatch) = mismatch {
        return TestOutcome::Failed(mismatch);
    }
    judge.end_run(&simulation);
    for later in 1..seeds {
        if judge.has_breach() {
            break;
        }
        let mut simulation = match project.start_with_seed(file, Some(scenario.seed.wrapping_add(later))) {
            Ok(simulation) => simulation,
            Err(problems) => return TestOutcome::Broken(problems),
        };
        for _ in 0..scenario.ticks {
            let tick = simulation.step();
            coverage.add(&tick);
            judge.watch(&mut simulation, &tick);
        }
        judge.end_run(&simulation);
    }
    let passed = TestOutcome::Passed { expectations: all_expected.len() + scenario.intents.len() };
    judge.verdict(&scenario).map_or(passed, TestOutcome::Unmet)
}

/// Holds one NPC's tick against an expectation, and stops at the first difference.
fn compare(expectation: &Expectation, npc: &AgentTick, stage: &Stage) -> Result<(), Mismatch> {
    let check = |what: &str, expected: &Json, seen: Json| {
        if is_same(expected, &seen) {
            return Ok(());
        }
        Err(Mismatch {
            tick: npc.number,
            what: what.to_owned(),
            expected: expected.to_string(),
            seen: seen.to_string(),
        })
    };
    if let Some(did) = &expectation.did {
        check("did", &json!(did), json!(npc.did()))?;
    }
    if let Some(status) = expectation.status {
        check("status", &json!(status), json!(npc.status))?;
    }
    for (path, expected) in &expectation.slots {
        let seen = summary_of_slot(npc, path).map_or(json!("no such slot"), Json::from);
        check(&format!("slot {path}"), &json!(expected), seen)?;
    }
    for (token, expected) in &expectation.tokens {
        let seen = holders(npc, stage).find(|(name, _)| name == token);
        let expected: BTreeSet<_> = expected.iter().collect();
        check(
            &format!("token {token}"),
            &json!(expected),
            seen.map_or(json!("no such token in a group"), |(_, names)| json!(names)),
        )?;
    }
    for (key, expected) in &expectation.keys {
        let seen = npc.key(key).map_or(json!("no such key"), |value| stage.to_json(value));
        check(&format!("key {key}"), expected, seen)?;
    }
    Ok(())
}

/// Each sort of token in the NPC's group, with its holders' names in order.
pub(crate) fn holders(npc: &AgentTick, stage: &Stage) -> impl Iterator<Item = (String, Vec<String>)> {
    npc.view.group.iter().flat_map(|group| &group.tokens).map(|tokens| {
        let mut names: Vec<_> = tokens.holders.iter().map(|&holder| stage.show(&Value::Entity(holder))).collect();
        names.sort();
        (tokens.name.to_string(), names)
    })
}

fn summary_of_slot(npc: &AgentTick, path: &str) -> Option<String> {
    npc.view.slots.iter().find(|slot| *slot.path == *path).map(slot_summary)
}

/// Equality, where 3 is 3.0 and a float's last digits don't count.
fn is_same(a: &Json, b: &Json) -> bool {
    if let (Json::Array(a), Json::Array(b)) = (a, b) {
        return a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b));
    }
    match (a.as_f64(), b.as_f64()) {
        (Some(x), Some(y)) if a.is_f64() || b.is_f64() => (x - y).abs() <= 1e-6 * x.abs().max(1.0),
        _ => a == b,
    }
}

/// Writes down what one NPC did in `ticks`. Ticks that did the same share an entry, and a key, a slot or a token is
/// mentioned when it changes. `name` is the NPC's, unless it is the scenario's own.
pub fn expectations<'a>(ticks: impl Iterator<Item = &'a Tick>, npc: usize, name: Option<&str>) -> Vec<Expectation> {
    let mut entries: Vec<Expectation> = Vec::new();
    let mut before: Option<&AgentTick> = None;
    for (now, stage) in ticks.filter_map(|tick| Some((tick.npcs.get(npc)?, &tick.stage))) {
        let Some(before) = before.replace(now) else { continue };
        let has_changed = |(key, value): &&(Arc<str>, Value)| before.key(key) != Some(value);
        let keys = now
            .view
            .actor
            .iter()
            .chain(now.view.group_keys())
            .filter(has_changed)
            .map(|(key, value)| (key.to_string(), stage.to_json(value)));
        let slots = now.view.slots.iter().map(|slot| (slot.path.to_string(), slot_summary(slot)));
        let is_unchanged = |(path, summary): &(String, String)| {
            before.view.slots.iter().any(|slot| *slot.path == **path && slot_summary(slot) == *summary)
        };
        let entry = Expectation {
            tick: now.number,
            through: None,
            npc: name.map(str::to_owned),
            status: now.status,
            did: Some(now.did()),
            keys: keys.collect(),
            slots: slots.filter(|slot| !is_unchanged(slot)).collect(),
            tokens: holders(now, stage).filter(|token| holders(before, stage).all(|old| old != *token)).collect(),
        };
        let has_changes = !entry.keys.is_empty() || !entry.slots.is_empty() || !entry.tokens.is_empty();
        match entries.last_mut() {
            Some(last) if !has_changes && last.status == entry.status && last.did == entry.did => {
                last.through = Some(now.number);
            }
            _ => entries.push(entry),
        }
    }
    entries
}

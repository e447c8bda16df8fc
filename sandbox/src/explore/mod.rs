//! Searches a project's trees for what can go wrong with them, by running them.
//!
//! The game may change any input before any tick, so inputs are no part of a state. From each state, one tick is run
//! with all inputs as they were. Each input that the tick has looked at is then tried with its other values, and so on.
//! `docs/explore.md` has what is tried, and the limits.

mod atlas;
mod choices;
mod faults;
mod flip_flop;
mod inputs;
mod intents;
mod player;
mod search;
mod stuck;
mod subjects;
mod unreached;
mod values;
mod witness;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use regraft::{Blackboard, Problem};
use regraft_formats::{Intent, NodeAddress, ScenarioDoc, Sources};

use self::atlas::Atlas;
pub use self::subjects::npcs_to_explore;
use self::unreached::Unreached;
use crate::Simulator;
use crate::absent_game::runtime_without_game;

/// What exploring has come to.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Dismissed ones included.
    pub findings: Vec<Finding>,
    /// One for each NPC, and one for each of its intents.
    pub searches: Vec<Search>,
}

/// Something that can go wrong.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What.
    pub fault: Fault,
    /// Where.
    pub node: NodeAddress,
    /// The shortest run that was found to show it. A node that doesn't run has none.
    pub witness: Option<Witness>,
}

/// The sorts of [`Finding`].
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// The NPC waits in this node, and no input can ever move it on.
    Stuck,
    /// With inputs still and no action failing, this action and that one keep being aborted for each other.
    FlipFlop(NodeAddress),
    /// No input reaches this branch.
    NeverRuns,
    /// A search that couldn't try everything hasn't reached this branch.
    NotReached,
    /// This intent of a test doesn't hold.
    Breaks(Box<Intent>),
}

/// A scenario that has been run, and has shown a finding.
#[derive(Clone, Debug)]
pub struct Witness {
    /// As a test, it fails for as long as the fault is there.
    pub scenario: ScenarioDoc,
    /// Where it goes wrong.
    pub tick: u64,
}

/// One search.
#[derive(Clone, Debug)]
pub struct Search {
    /// The tree or the archetype.
    pub npc: String,
    /// The intent that it has tried to break, if that is what it was for.
    pub intent: Option<Intent>,
    /// How many states it has told apart.
    pub states: usize,
    /// How far it has got.
    pub extent: Extent,
}

/// How far a search has got.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// It has been in every state, and tried every input there.
    Complete,
    /// It has been to every place in the trees with each timer and each failed branch, but not in every combination.
    AllButTimings,
    /// It has broken its intent, and gone no further.
    Found,
    /// It has run as many ticks as it may.
    OutOfTicks,
    /// It has kept as many states as it may.
    OutOfStates,
    /// In some state, the inputs had more combinations than it may try.
    OutOfChoices,
    /// It was told to stop.
    Stopped,
    /// Its intent is about sight or the clock, which only a scenario has.
    NeedsScene,
    /// The NPC or the intent has errors.
    Broken(Box<Problem>),
}

/// How exploring stands, for another thread.
#[derive(Debug, Default)]
pub struct Progress {
    /// How many searches have ended.
    pub done: AtomicUsize,
    /// How many there will be.
    pub total: AtomicUsize,
    /// How many states have been found in all.
    pub states: AtomicUsize,
    /// Set this to end it early. What has been found so far is reported.
    pub must_stop: AtomicBool,
}

impl Fault {
    /// What the command line calls it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Stuck => "stuck",
            Self::FlipFlop(_) => "flip_flop",
            Self::NeverRuns => "never_runs",
            Self::NotReached => "not_reached",
            Self::Breaks(intent) if matches!(**intent, Intent::Never { .. }) => "breaks_never",
            Self::Breaks(_) => "breaks_within",
        }
    }

    /// What a node's `dismissed` calls it.
    pub fn dismissal(&self) -> &'static str {
        if *self == Self::NotReached { Self::NeverRuns.word() } else { self.word() }
    }
}

impl Finding {
    /// Whether its node in `sources` says that it isn't to be reported.
    pub fn is_dismissed(&self, sources: &Sources) -> bool {
        let mut nodes = sources.tree(&self.node.tree).into_iter().flat_map(|tree| tree.nodes());
        nodes.any(|node| node.id == self.node.node && node.dismissed.iter().any(|word| word == self.fault.dismissal()))
    }
}

impl Extent {
    fn is_thorough(&self) -> bool {
        matches!(self, Self::Complete | Self::AllButTimings)
    }
}

/// What all the searches of one project share.
struct Project<'a> {
    sources: &'a Sources,
    atlas: Atlas<'a>,
    swaps: subjects::Swaps,
    world_defaults: Blackboard,
    progress: &'a Progress,
}

/// Explores these `npcs`, each a tree or an archetype, and the intents that tests have about them.
pub fn explore(sources: &Sources, npcs: &[String], progress: &Progress) -> Report {
    let atlas = Atlas::new(sources);
    let swaps = subjects::swaps(sources, &atlas);
    let mut runtime = runtime_without_game(sources.clone());
    let world_defaults = runtime.world_values().map(|(name, value)| (name.clone(), value.clone())).collect();
    let project = Project { sources, atlas, swaps, world_defaults, progress };
    let mut simulator = Simulator::new(sources.clone());
    let intents = subjects::intents_about(sources, npcs);
    progress.total.store(npcs.len() + intents.len(), Ordering::Relaxed);

    let mut report = Report::default();
    let mut unreached = Unreached::new(&project.atlas);
    let mut add = |npc: &str, intent: Option<&Intent>, (states, extent), findings: Vec<Finding>| {
        for finding in findings {
            if report.findings.iter().all(|known| known.fault != finding.fault || known.node != finding.node) {
                report.findings.push(finding);
            }
        }
        report.searches.push(Search { npc: npc.to_owned(), intent: intent.cloned(), states, extent });
        progress.done.fetch_add(1, Ordering::Relaxed);
    };
    for npc in npcs {
        let (outcome, findings) = faults::find(&project, &mut runtime, &mut simulator, npc, &mut unreached);
        add(npc, None, outcome, findings);
    }
    for (npc, intent, dt) in &intents {
        let (outcome, finding) = intents::try_to_break(&project, &mut runtime, &mut simulator, npc, intent, *dt);
        add(npc, Some(intent), outcome, Vec::from_iter(finding));
    }
    report.findings.extend(unreached.findings(&project.atlas));
    report
}

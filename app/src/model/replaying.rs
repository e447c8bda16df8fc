//! An open recording, replayed on the trees as they are being edited.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use regraft::debug::AgentTick;
use regraft::tapping::Reply;
use regraft::{Checker, NodeRef, Problem};
use regraft_formats::Sources;
use regraft_sandbox::debug::{Sentence, why};
use regraft_sandbox::{Deed, Difference, Keep, RecordingFile, replay};

use super::feed::Feed;
use super::{Edit, Workspace, recording};
use crate::language::message_of;

/// One of the two runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Recorded,
    Replayed,
}

pub struct Replaying {
    pub name: String,
    file: RecordingFile,
    recorded: Run,
    replayed: Run,
    /// Where the runs part, or why there is no replay.
    pub outcome: Result<Option<Parting>, Vec<Problem>>,
    /// The run that the debugger shows.
    pub shown: Side,
    /// Whether the replay goes on past the difference, with stubs.
    pub goes_on: bool,
    /// The workspace's revision that it has been replayed on.
    revision: u64,
}

#[derive(Default)]
struct Run {
    sources: Sources,
    ticks: Vec<AgentTick>,
    /// Of those sources, once it has been needed.
    checker: OnceCell<Checker>,
}

pub struct Parting {
    pub difference: Difference,
    pub recorded: Branch,
    pub replayed: Branch,
}

/// The way that one run takes where the two part.
#[derive(Default)]
pub struct Branch {
    /// The node that tells most about it.
    pub node: Option<NodeRef>,
    /// Why this run is in its branch, and why not in the other's.
    pub why: Vec<Sentence>,
    /// The nodes that only this run is in, by tree and id.
    nodes: HashSet<(Arc<str>, Arc<str>)>,
}

impl Replaying {
    pub fn open(workspace: &Workspace, name: &str) -> Edit<Self> {
        let mut file = recording::read(workspace.root(), name)?;
        let sources = file.sources(workspace.sources());
        let mut ticks = std::mem::take(&mut file.ticks);
        if ticks.is_empty() {
            let first_cause = |problems: Vec<Problem>| problems.first().map(message_of).unwrap_or_default();
            let rerun = replay(&file, name, &sources, Keep::ToDifference).map_err(first_cause)?;
            ticks = rerun.ticks;
            // Without the files that the game ran, what it did from there on can't be shown.
            ticks.pop_if(|_| rerun.difference.is_some());
        }
        let mut replaying = Self {
            name: name.to_owned(),
            file,
            recorded: Run { sources, ticks, ..Run::default() },
            replayed: Run::default(),
            outcome: Ok(None),
            shown: Side::Recorded,
            goes_on: false,
            revision: 0,
        };
        replaying.replay(workspace);
        Ok(replaying)
    }

    pub fn can_be_replayed(&self) -> bool {
        self.file.can_be_replayed()
    }

    pub fn parting(&self) -> Option<&Parting> {
        self.outcome.as_ref().ok()?.as_ref()
    }

    pub fn is_behind(&self, workspace: &Workspace) -> bool {
        self.can_be_replayed() && self.revision != workspace.revision()
    }

    pub fn replay(&mut self, workspace: &Workspace) {
        self.revision = workspace.revision();
        let keep = if self.goes_on { Keep::All } else { Keep::ToDifference };
        let result = replay(&self.file, &self.name, workspace.sources(), keep);
        self.outcome = result.map(|replay| {
            self.replayed = Run { sources: workspace.sources().clone(), ticks: replay.ticks, ..Run::default() };
            let difference = replay.difference?;
            let recorded_alone = running_alone(&self.recorded, &self.replayed, difference.tick);
            let replayed_alone = running_alone(&self.replayed, &self.recorded, difference.tick);
            Some(Parting {
                recorded: Branch::new(
                    &self.recorded,
                    &recorded_alone,
                    &replayed_alone,
                    &difference.recorded,
                    difference.tick,
                ),
                replayed: Branch::new(
                    &self.replayed,
                    &replayed_alone,
                    &recorded_alone,
                    &difference.replayed,
                    difference.tick,
                ),
                difference,
            })
        });
        if self.outcome.is_err() {
            self.shown = Side::Recorded;
        }
    }

    /// The run that is to be shown, at the tick where the two part, or else at its first.
    pub fn feed(&self) -> Feed {
        let (run, title) = match self.shown {
            Side::Recorded => (&self.recorded, self.name.clone()),
            Side::Replayed => (&self.replayed, tr!("{0}, replayed", self.name)),
        };
        let mut feed = Feed::new(title, run.sources.clone());
        let shown_tick = self.parting().map(|parting| parting.difference.tick).or(self.file.opens_at).unwrap_or(0);
        for tick in &run.ticks {
            // A feed forgets its oldest ticks, and must still have the one that it is to show.
            if feed.oldest() > 1 && feed.oldest() + 1 >= shown_tick && self.parting().is_some() {
                break;
            }
            feed.push(tick.clone());
        }
        feed.is_recording = true;
        feed.seek(shown_tick);
        feed
    }
}

impl Parting {
    pub fn branch(&self, side: Side) -> &Branch {
        if side == Side::Recorded { &self.recorded } else { &self.replayed }
    }

    /// The run that alone is in this node.
    pub fn side_in(&self, tree: &str, id: &str) -> Option<Side> {
        let node = (tree.into(), id.into());
        [Side::Replayed, Side::Recorded].into_iter().find(|&side| self.branch(side).nodes.contains(&node))
    }
}

/// The nodes that run after the tick with this number, innermost first.
fn running(run: &Run, number: u64) -> Vec<NodeRef> {
    let copies = run.ticks.get(number as usize - 1).into_iter().flat_map(|tick| tick.view.trees.iter().rev());
    let nodes = copies.flat_map(|copy| {
        copy.running.iter().map(|id| NodeRef { tree: copy.tree.clone(), mount: copy.mount.clone(), id: id.clone() })
    });
    nodes.collect()
}

/// Those of them that don't run in the `other`.
fn running_alone(run: &Run, other: &Run, number: u64) -> Vec<NodeRef> {
    let in_other = running(other, number);
    running(run, number).into_iter().filter(|node| !in_other.contains(node)).collect()
}

impl Branch {
    /// `own` are the nodes that only this run is in, and `rivals` those of the other.
    fn new(run: &Run, own: &[NodeRef], rivals: &[NodeRef], deeds: &[Deed], tick: u64) -> Self {
        let is_abort = |deed: &&Deed| matches!(deed, Deed::Calls(call) if call.reply == Reply::Aborted);
        let mut nodes: Vec<NodeRef> =
            deeds.iter().rev().filter(|deed| !is_abort(deed)).filter_map(Deed::node).cloned().collect();
        nodes.extend(own.iter().cloned());
        let node = nodes.first().cloned().or_else(|| running(run, tick).into_iter().next());
        let past: Vec<&AgentTick> = run.ticks.get(..tick as usize).into_iter().flatten().collect();
        let is_here = |node: &&NodeRef| {
            run.sources.tree(&node.tree).is_some_and(|tree| tree.nodes().any(|one| *one.id == *node.id))
        };
        let tops = [own.last().or(node.as_ref()), rivals.last().filter(is_here)];
        let checker = run.checker.get_or_init(|| Checker::new(run.sources.clone()));
        let known = tops.into_iter().flatten().filter(|_| !past.is_empty());
        Self {
            why: known.flat_map(|node| why(&past, checker, node)).collect(),
            node,
            nodes: nodes.into_iter().map(|node| (node.tree, node.id)).collect(),
        }
    }
}

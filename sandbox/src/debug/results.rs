//! What earlier ticks have left to see: the results of finished steps, and how far timers have come.

use std::collections::HashMap;

use regraft::{Comeback, Event, NodeRef, NodeStatus};

use crate::AgentTick;

/// How far a timer has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// From 0 to 1.
    pub share: f64,
    /// How long it has yet to run.
    pub seconds_left: f64,
}

/// A stretch of time on the agent's clock.
#[derive(Clone, Copy, Debug)]
struct Span {
    start: f64,
    end: f64,
}

impl Span {
    /// From `now`, unless the `known` span has the same `end`.
    fn until(end: f64, now: f64, known: Option<Self>) -> Self {
        known.filter(|known| known.end == end).unwrap_or(Self { start: now, end })
    }
}

/// What is known of one node. Its moments are counts of the events that have been taken in.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    started: u64,
    ended: u64,
    result: NodeStatus,
    /// The time until the node above it tries it again.
    comeback: Option<Span>,
}

/// The sum of an agent's ticks so far.
#[derive(Clone, Debug, Default)]
pub struct Results {
    records: HashMap<NodeRef, Record>,
    /// The timers that are running.
    timers: HashMap<NodeRef, Span>,
    events_seen: u64,
    clock: f64,
}

impl Results {
    /// Takes in the next tick: its first `events`, or with none, all of it.
    pub fn add(&mut self, tick: &AgentTick, events: Option<usize>) {
        self.clock = tick.view.clock;
        for event in tick.events.iter().take(events.unwrap_or(usize::MAX)) {
            self.events_seen += 1;
            let now = self.events_seen;
            match event {
                Event::Entered { node } => *self.record(node) = Record { started: now, ..Record::default() },
                Event::Exited { node, status } => self.end(node, *status),
                Event::Refused { node, .. } => self.end(node, NodeStatus::Failure),
                Event::Watching { branch, again: Comeback::At(end), .. } => {
                    let span = Span::until(*end, self.clock, self.record(branch).comeback);
                    self.record(branch).comeback = Some(span);
                }
                _ => {}
            }
        }
        let earlier = std::mem::take(&mut self.timers);
        for copy in &tick.view.trees {
            for (id, end) in &copy.timers {
                let node = NodeRef { tree: copy.tree.clone(), mount: copy.mount.clone(), id: id.clone() };
                let span = Span::until(*end, self.clock, earlier.get(&node).copied());
                self.timers.insert(node, span);
            }
        }
    }

    fn record(&mut self, node: &NodeRef) -> &mut Record {
        self.records.entry(node.clone()).or_default()
    }

    fn end(&mut self, node: &NodeRef, result: NodeStatus) {
        let now = self.events_seen;
        let record = self.record(node);
        record.ended = now;
        record.result = result;
    }

    /// The record of `node`, unless one of the nodes `above` it has started again since it ended.
    fn standing(&self, node: &NodeRef, mut above: impl Iterator<Item = NodeRef>) -> Option<&Record> {
        let record = self.records.get(node)?;
        above.all(|outer| self.records.get(&outer).is_none_or(|outer| outer.started < record.ended)).then_some(record)
    }

    /// How `node` last ended, unless one of the nodes `above` it has started again since.
    pub fn kept(&self, node: &NodeRef, above: impl Iterator<Item = NodeRef>) -> Option<NodeStatus> {
        self.standing(node, above).map(|record| record.result).filter(|&result| result != NodeStatus::Ready)
    }

    /// The progress of the timer of `node`.
    pub fn timer(&self, node: &NodeRef) -> Option<Progress> {
        self.progress(*self.timers.get(node)?)
    }

    /// The progress of the wait until `node` is tried again, as the child of an `every` is.
    pub fn comeback(&self, node: &NodeRef, above: impl Iterator<Item = NodeRef>) -> Option<Progress> {
        self.progress(self.standing(node, above)?.comeback?)
    }

    fn progress(&self, Span { start, end }: Span) -> Option<Progress> {
        (self.clock < end)
            .then(|| Progress { share: (self.clock - start) / (end - start), seconds_left: end - self.clock })
    }
}

//! Stubs for single nodes, which a scenario's events bring in.

use std::collections::{HashMap, VecDeque};

use regraft::tapping::{Purpose, Tap};
use regraft::{Call, NodeRef, Status};
use regraft_formats::{NodeStub, Stub};

/// One NPC's stubs for single nodes, as they stand now.
#[derive(Clone, Default)]
pub(crate) struct NodeStubs(Vec<NodeStub>);

/// The numbers that nodes are to roll next, by tree and id.
#[derive(Clone, Default)]
pub(crate) struct LoadedDice(HashMap<(String, String), VecDeque<f64>>);

impl NodeStubs {
    pub fn add(&mut self, new: &NodeStub) {
        let Some(old) = self.0.iter_mut().find(|old| old.tree == new.tree && old.node == new.node) else {
            return self.0.push(new.clone());
        };
        if !new.next.is_empty() {
            old.next.clone_from(&new.next);
        }
        old.result = new.result.or(old.result);
        old.seconds = new.seconds.or(old.seconds);
        old.child = new.child.or(old.child);
        old.writes.extend(new.writes.clone());
    }

    fn of(&mut self, call: &Call) -> Option<&mut NodeStub> {
        let node = (!self.0.is_empty()).then(|| call.node())?;
        self.0.iter_mut().find(|stub| *stub.tree == *node.tree && *stub.node == *node.id)
    }

    /// Uses up the next of the node's own results, if it has any left.
    pub fn take_result(&mut self, call: &Call) -> Option<Status> {
        self.of(call).filter(|stub| !stub.next.is_empty()).map(|stub| stub.next.remove(0))
    }

    pub fn child(&mut self, call: &Call) -> Option<u32> {
        self.of(call)?.child
    }

    /// The stub of the node's kind, with the node's own on top. None if it has none of its own.
    pub fn over(&mut self, of_kind: Option<&Stub>, call: &Call) -> Option<Stub> {
        let own = self.of(call)?;
        let mut stub = of_kind.cloned().unwrap_or_default();
        if own.result.is_some() || own.seconds.is_some() {
            stub.script.clear();
        }
        stub.result = own.result.or(stub.result);
        stub.seconds = own.seconds.or(stub.seconds);
        stub.writes.extend(own.writes.clone());
        Some(stub)
    }
}

impl LoadedDice {
    pub fn load(&mut self, stub: &NodeStub) {
        if !stub.rolls.is_empty() {
            self.0.insert((stub.tree.clone(), stub.node.clone()), stub.rolls.clone().into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(VecDeque::is_empty)
    }
}

impl Tap for LoadedDice {
    fn roll(&mut self, node: &NodeRef, _: Purpose, number: f64) -> f64 {
        let loaded = self.0.get_mut(&(node.tree.to_string(), node.id.to_string()));
        loaded.and_then(VecDeque::pop_front).unwrap_or(number)
    }
}

//! Lets a checker skip the branches that an edit has left alone. Versions of a file share their unchanged nodes, so a
//! node's address says whether it has been seen.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use regraft_formats as formats;

use super::{Child, Compiler, Rank};
use crate::nodes;
use crate::tree::{NodeIndex, Outcomes};

/// A smaller branch is as quick to check as to look up.
const MIN_NODES: usize = 4;

/// The branches that have been checked against one set of declarations. A tree that is compiled with these has gaps,
/// and must not run.
#[derive(Default)]
pub(crate) struct Digests(Mutex<Known>);

#[derive(Default)]
struct Known {
    branches: HashMap<Place, Digest, foldhash::fast::RandomState>,
    /// How many were left when those that are gone were last dropped.
    kept: usize,
}

/// A branch, and what its parent is to it.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    address: usize,
    rank: Rank,
}

impl Place {
    fn new(doc: &Arc<formats::Node>, rank: Rank) -> Self {
        Self { address: Arc::as_ptr(doc).addr(), rank }
    }
}

/// All else that a branch's check depends on: the shape of its tree's keys, and whether that is a main tree.
type Header = (u64, bool);

/// All that the rest of a tree needs of a branch that has no problem, and names no other node or tree.
#[derive(Clone)]
struct Digest {
    /// Keeps the address from being used again, and the node from being changed in place.
    node: Weak<formats::Node>,
    header: Header,
    outcomes: Outcomes,
    size: usize,
    depth: u32,
}

impl Digests {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, place: Place, digest: Digest) {
        let mut known = self.known();
        known.branches.insert(place, digest);
        if known.branches.len() > 2 * known.kept {
            known.branches.retain(|_, digest| digest.node.strong_count() > 0);
            known.kept = known.branches.len();
        }
    }
}

/// How a compiler stood before a branch.
struct Before {
    size: usize,
    depth: u32,
    ties: [usize; 4],
}

// As in the builder, what needn't be on the stack during the recursion has a function of its own.
impl<'a> Compiler<'a> {
    /// As [`Self::branch`], but a branch that has a digest is left out.
    pub(super) fn child_branch(&mut self, doc: &'a Arc<formats::Node>, parent: NodeIndex, rank: Rank) -> Child<'a> {
        if self.digests.is_none() || doc.children.is_empty() {
            return self.branch(doc, parent, rank);
        }
        if let Some(child) = self.recall(doc, parent, rank) {
            return child;
        }
        let before = Before { size: self.size, depth: std::mem::take(&mut self.depth), ties: self.ties() };
        let child = self.branch(doc, parent, rank);
        self.digest(doc, rank, &child, &before);
        child
    }

    /// Counts what ties a branch to the rest of its tree.
    fn ties(&self) -> [usize; 4] {
        [self.problems.len(), self.sites.len(), self.swaps.len(), self.jumps]
    }

    fn header(&self) -> Header {
        (self.keys.shape, self.doc.is_main())
    }

    fn recall(&mut self, doc: &'a Arc<formats::Node>, parent: NodeIndex, rank: Rank) -> Option<Child<'a>> {
        let digest = self
            .digests?
            .known()
            .branches
            .get(&Place::new(doc, rank))
            .filter(|digest| digest.header == self.header())?
            .clone();
        self.size += digest.size - 1;
        self.depth = self.depth.max(self.path.len() as u32 + digest.depth);
        Some(Child { outcomes: digest.outcomes, ..self.stand_in(doc, parent, nodes::nothing) })
    }

    fn digest(&mut self, doc: &Arc<formats::Node>, rank: Rank, child: &Child, before: &Before) {
        let (size, depth) = (self.size - before.size, self.depth - self.path.len() as u32);
        self.depth = self.depth.max(before.depth);
        if let Some(digests) = self.digests.filter(|_| size >= MIN_NODES && self.ties() == before.ties) {
            digests.add(
                Place::new(doc, rank),
                Digest { node: Arc::downgrade(doc), header: self.header(), outcomes: child.outcomes, size, depth },
            );
        }
    }
}

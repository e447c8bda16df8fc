//! Lets a checker skip the branches that an edit has left alone. Versions of a file share their unchanged nodes, so a
//! node's address says whether it has been checked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use regraft_formats::{self as formats, Preemption};

use super::Child;
use super::tree::Compiler;
use crate::base::TextHash;
use crate::program::{NodeIndex, Outcome, Outcomes};

/// A smaller branch is as quick to check as to look up.
const MIN_NODES: usize = 4;

/// The branches that have been checked against one set of declarations.
#[derive(Default)]
pub(super) struct Digests(Mutex<DigestTable>);

#[derive(Default)]
struct DigestTable {
    branches: HashMap<BranchKey, Digest, foldhash::fast::RandomState>,
    /// How many were left when those of dropped branches were last removed.
    count_after_sweep: usize,
}

/// A branch, and what the nodes above it do with its gates.
#[derive(PartialEq, Eq, Hash)]
struct BranchKey {
    address: usize,
    above: Preemption,
}

impl BranchKey {
    fn new(doc: &Arc<formats::Node>, above: Preemption) -> Self {
        Self { address: Arc::as_ptr(doc).addr(), above }
    }
}

/// What a branch's check depends on in the rest of its file.
#[derive(Clone, Copy, PartialEq)]
struct FileHeader {
    key_shape: TextHash,
    is_main: bool,
}

/// All that the rest of a tree needs of a branch that has no problem, and names no other node or tree.
#[derive(Clone)]
struct Digest {
    /// Keeps the address from being used again, and the node from being changed in place.
    node: Weak<formats::Node>,
    header: FileHeader,
    outcomes: Outcomes,
    node_count: usize,
    depth: u32,
}

impl Digests {
    fn table(&self) -> MutexGuard<'_, DigestTable> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, key: BranchKey, digest: Digest) {
        let mut table = self.table();
        table.branches.insert(key, digest);
        if table.branches.len() > 2 * table.count_after_sweep {
            table.branches.retain(|_, digest| digest.node.strong_count() > 0);
            table.count_after_sweep = table.branches.len();
        }
    }
}

/// How a compiler stood before a branch.
struct Before {
    node_count: usize,
    depth: u32,
    outside_ties: usize,
}

// As in the builder, what needn't be on the stack during the recursion has a function of its own.
impl<'a> Compiler<'a> {
    /// As [`Self::branch`], but a checker skips a branch that has a digest.
    pub fn child_branch(&mut self, doc: &'a Arc<formats::Node>, parent: NodeIndex, above: Preemption) -> Child<'a> {
        let Some(digests) = self.declarations.digests.as_deref().filter(|_| !doc.children.is_empty()) else {
            return self.branch(doc, parent, above);
        };
        if let Some(child) = self.skip_branch(digests, doc, parent, above) {
            return child;
        }
        let before = Before {
            node_count: self.output.node_count,
            depth: std::mem::take(&mut self.output.depth),
            outside_ties: self.outside_ties(),
        };
        let child = self.branch(doc, parent, above);
        if let Some(digest) = self.digest(doc, &child, &before) {
            digests.add(BranchKey::new(doc, above), digest);
        }
        child
    }

    /// Counts the things that a digest couldn't stand for.
    fn outside_ties(&self) -> usize {
        self.problems.len()
            + self.output.sites.len()
            + self.output.swaps.len()
            + self.output.reference_count
            + self.unnamed_rememberers()
    }

    /// Only a file that lacks ids is checked for which of its nodes remember something.
    fn unnamed_rememberers(&self) -> usize {
        if self.made_up_ids.is_empty() { 0 } else { self.shared_words.len() }
    }

    fn header(&self) -> FileHeader {
        FileHeader { key_shape: self.keys.shape, is_main: self.doc.is_main() }
    }

    fn skip_branch(
        &mut self,
        digests: &Digests,
        doc: &'a Arc<formats::Node>,
        parent: NodeIndex,
        above: Preemption,
    ) -> Option<Child<'a>> {
        let digest = digests.table().branches.get(&BranchKey::new(doc, above))?.clone();
        if digest.header != self.header() {
            return None;
        }
        // The stand-in counts as one.
        self.output.node_count += digest.node_count - 1;
        self.output.depth = self.output.depth.max(self.path.len() as u32 + digest.depth);
        Some(Child { outcomes: digest.outcomes, ..self.stand_in(doc, parent, Outcome::Success) })
    }

    fn digest(&mut self, doc: &Arc<formats::Node>, child: &Child, before: &Before) -> Option<Digest> {
        let node_count = self.output.node_count - before.node_count;
        let depth = self.output.depth - self.path.len() as u32;
        self.output.depth = self.output.depth.max(before.depth);
        if node_count < MIN_NODES || self.outside_ties() != before.outside_ties {
            return None;
        }
        Some(Digest { node: Arc::downgrade(doc), header: self.header(), outcomes: child.outcomes, node_count, depth })
    }
}

//! Progress that nodes keep from one run to the next. It only holds with the locals and the loop item that it had.

use std::ops::Range;

use super::{InstanceView, Mount, TreeInstance};
use crate::program::{NodeIndex, Op, ROOT, Tree, Word};

impl TreeInstance {
    /// Gives a subtree fresh locals for a call, unless something in it is to go on where it stopped.
    #[inline]
    pub fn start_call(&mut self) {
        if !self.keeps_progress() {
            self.reset_keys();
        }
    }

    fn keeps_progress(&self) -> bool {
        self.bound.tree.progress_words.iter().any(|&(_, word)| self.words()[word as usize] != 0)
            || self.mounts().iter().filter_map(|mount| mount.instance.as_ref()).any(Self::keeps_progress)
    }
}

impl InstanceView<'_> {
    /// Makes each node in `branch` start over, in the trees that are mounted there too.
    pub fn forget_progress_in(&mut self, branch: NodeIndex) {
        let tree = &self.scope.bound.tree;
        for &(_, word) in keepers_in(tree, branch) {
            self.set_word(word, 0);
        }
        for inner in self.mounts[sites_in(tree, branch)].iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.view_alone(&mut None).forget_progress_in(ROOT);
        }
    }

    /// Whether `branch` has a sequence that keeps its progress after a failure, or `after_abort`.
    pub fn has_resuming_sequence_in(&self, branch: NodeIndex, after_abort: bool) -> bool {
        has_resuming_sequence(&self.scope.bound.tree, self.mounts, branch, after_abort)
    }
}

fn has_resuming_sequence(tree: &Tree, mounts: &[Mount], branch: NodeIndex, after_abort: bool) -> bool {
    let resumes = |&(node, _): &(NodeIndex, Word)| match &tree.nodes[node as usize].op {
        Op::ResumingSequence(sequence) => !(after_abort && sequence.restarts_on_abort),
        _ => false,
    };
    let mut inner = mounts[sites_in(tree, branch)].iter().filter_map(|mount| mount.instance.as_ref());
    keepers_in(tree, branch).iter().any(resumes)
        || inner.any(|inner| has_resuming_sequence(&inner.bound.tree, inner.mounts(), ROOT, after_abort))
}

fn keepers_in(tree: &Tree, branch: NodeIndex) -> &[(NodeIndex, Word)] {
    let first_from = |node| tree.progress_words.partition_point(|&(keeper, _)| keeper < node);
    &tree.progress_words[first_from(branch)..first_from(tree.nodes[branch as usize].end)]
}

/// The places among the tree's sites of those in `branch`.
pub(crate) fn sites_in(tree: &Tree, branch: NodeIndex) -> Range<usize> {
    let first_from = |node| tree.layout.sites.partition_point(|&site| site < node);
    first_from(branch)..first_from(tree.nodes[branch as usize].end)
}

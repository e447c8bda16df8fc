//! One file, compiled: a flat array of nodes.
//!
//! A parent comes just before its first child, so a branch is the range from its top node to that node's `end`:
//!
//! ```text
//! index  0 sequence      end 5
//!        1   selector    end 4
//!        2     open      end 3
//!        3     unlock    end 4
//!        4   enter       end 5
//! ```

use std::ops::Range;
use std::sync::Arc;

use super::{Interface, KeyIndex, Layout, Migrations, Op, Tested};

/// A node's place in its tree's array.
pub(crate) type NodeIndex = u32;
/// A place in the block of 64-bit words that an agent has for each tree. First comes a bit for each key, which says
/// whether it has been written, then the plain keys, and then the state of the built-in nodes.
pub(crate) type Word = u32;
/// A place in the list of cells that an agent has for each tree. A cell holds a running game node's own state.
pub(crate) type CellIndex = u32;

pub(crate) const ROOT: NodeIndex = 0;
/// How many nodes a tree may have, with its subtrees and the branches that its impulses jump to.
pub(crate) const MAX_NODES: usize = 1_000_000;

/// A whole tree with no errors, ready to run.
pub(crate) struct Tree {
    pub interface: Interface,
    pub nodes: Arc<[Node]>,
    pub layout: Arc<Layout>,
    pub migrations: Migrations,
    pub top: Top,
    pub tested: Tested,
    /// The words in which its selectors note how the children stood that they have passed.
    pub watch_words: Box<[Word]>,
    /// Whether a selector in it watches the gates of a mounted tree.
    pub watches_mounts: bool,
    /// The nodes that keep their progress from one run to the next, each with its word.
    pub progress_words: Box<[(NodeIndex, Word)]>,
    /// Those of its keys that a group shares.
    pub group_keys: Box<[KeyIndex]>,
    /// The words that a snapshot of format 1 doesn't have, in order.
    pub words_not_in_format_1: Box<[Word]>,
    /// The word whose bits say which tags the game has set or cleared. Only an archetype's tree has one.
    pub chosen_tags: Option<Word>,
    /// How many of its words come before the state of its nodes.
    pub key_words: u32,
    pub word_count: u32,
    /// How many of its keys are stored as objects.
    pub object_count: u32,
    /// How many game nodes with state can be running at once.
    pub cell_count: u32,
    /// For each site, the cell that it lends to the inner tree.
    pub site_cells: Box<[CellIndex]>,
    /// A hash of everything but names, ids and literal arguments. Two versions with one shape have their state in the
    /// same positions, which is all that a snapshot of format 1 has to go by.
    pub shape: u64,
}

/// The top of a branch, as a selector above it sees it.
#[derive(Default)]
pub(crate) struct Top {
    /// The gates that may pre-empt, outermost first.
    pub gates: Vec<NodeIndex>,
    /// The subtree call or slot below them, in whose tree the top goes on.
    pub site: Option<NodeIndex>,
}

impl Top {
    /// Adds the top of the branch that comes next below.
    pub fn append(&mut self, below: &mut Self) {
        self.gates.append(&mut below.gates);
        self.site = below.site;
    }
}

impl Tree {
    /// A node's id in the file.
    #[inline]
    pub fn id(&self, node: NodeIndex) -> &Arc<str> {
        &self.layout.node(node).id
    }
}

pub(crate) struct Node {
    pub op: Op,
    /// The root is its own parent.
    pub parent: NodeIndex,
    /// One past its last descendant: its next sibling, if it has one.
    pub end: NodeIndex,
    /// The node that starts when this one succeeds, skipping plain sequences and selectors. It may also be
    /// [`Self::TREE_ENDS`] or [`Self::PARENT_DECIDES`].
    pub after_success: NodeIndex,
    /// As `after_success`, for a failure.
    pub after_failure: NodeIndex,
    /// The words in which it keeps its children's cursors. Only a node that is ticked while they run has any.
    pub lanes: Range<Word>,
    /// The nearest ancestor that looks at its branch again when keys change, or [`Self::UNWATCHED`].
    pub watched_by: NodeIndex,
    /// Whether starting it does something, so that a search must stop short of it.
    pub has_effect: bool,
    /// Whether it only hands its children's results on, and so has nothing to do when it is aborted.
    pub ignores_abort: bool,
    /// Whether `ignores_abort` holds for all its ancestors.
    pub ancestors_ignore_abort: bool,
    /// Whether the compiler added it, so that events leave it out.
    pub is_hidden: bool,
}

impl Node {
    /// The whole tree finishes with this node's result.
    pub const TREE_ENDS: NodeIndex = NodeIndex::MAX;
    /// A node above must be ticked with this node's result.
    pub const PARENT_DECIDES: NodeIndex = NodeIndex::MAX - 1;
    pub const UNWATCHED: NodeIndex = NodeIndex::MAX;

    /// A node that has yet to be given its end. [`TreeParts::assemble`](super::TreeParts::assemble) adds the shortcuts.
    pub fn new(op: Op, parent: NodeIndex) -> Self {
        Self {
            op,
            parent,
            end: 0,
            after_success: Self::TREE_ENDS,
            after_failure: Self::TREE_ENDS,
            lanes: 0..0,
            watched_by: Self::UNWATCHED,
            has_effect: false,
            ignores_abort: false,
            ancestors_ignore_abort: true,
            is_hidden: false,
        }
    }

    /// Whether it mustn't start under a guard that has turned false. Those that only write or tell something may.
    pub fn waits_for_guards(&self) -> bool {
        match &self.op {
            Op::Set(_) | Op::Push(_) | Op::Pop(_) | Op::Log(_) | Op::Swap(_) => false,
            Op::SendEvent(_) | Op::Reset(_) => false,
            // Once these have started, an abort would count as a use, or have to wait.
            Op::Cooldown(_) | Op::UseLimit(_) | Op::Uninterruptible(_) | Op::Claim(_) => true,
            Op::Gate(gate) => !gate.only_tests(),
            _ => self.has_effect,
        }
    }
}

#[inline]
pub(crate) fn children(nodes: &[Node], parent: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    let end = nodes[parent as usize].end;
    let within = move |child: NodeIndex| (child < end).then_some(child);
    std::iter::successors(within(parent + 1), move |&child| within(nodes[child as usize].end))
}

/// The first node that starting `node` comes to, other than plain sequences and selectors.
#[inline]
pub(crate) fn first_step(nodes: &[Node], mut node: NodeIndex) -> NodeIndex {
    while matches!(&nodes[node as usize], Node { op: Op::InOrder(_), end, .. } if *end > node + 1) {
        node += 1;
    }
    node
}

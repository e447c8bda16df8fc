//! Names a tree's state by node id and field. Ticks go by position; whatever outlives a version goes by these names.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{NodeIndex, ROOT, Word};

/// The names of one version's state. A snapshot holds the part of it that the agent needs.
pub(crate) struct Layout {
    /// Parents first.
    pub nodes: Box<[NodeName]>,
    pub fields: Box<[Field]>,
    /// The name of each of the tree's keys.
    pub keys: Box<[Arc<str>]>,
    /// What each of those was called before.
    pub old_key_names: Box<[Vec<Arc<str>>]>,
    /// The node of each of the tree's sites.
    pub sites: Box<[NodeIndex]>,
    /// See [`Interface::content`](super::Interface::content).
    pub content: u64,
}

/// What a node is recognised by in another version. Snapshots store it as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct NodeName {
    pub id: Arc<str>,
    /// A node that the compiler has added has the id of the one that it serves, and a kind that starts with `#`.
    pub kind: Arc<str>,
    /// A place in [`Layout::nodes`]. The root is its own parent.
    pub parent: NodeIndex,
    /// Its index in the whole tree.
    pub position: NodeIndex,
    /// In a branch that impulses have borrowed, a hash of their ids. Otherwise 0.
    pub copy: u64,
    /// If its file gives it no id, a hash of its whole branch. Otherwise 0.
    pub content: u64,
    /// A gate's test, or a slot's name.
    pub detail: Option<Arc<str>>,
}

/// One number that a node remembers.
#[derive(Clone)]
pub(crate) struct Field {
    pub node: NodeIndex,
    /// The child that it is about, if the node has such a number for each. It follows that child when it moves.
    pub child: Option<NodeIndex>,
    pub name: Arc<str>,
    pub lifetime: Lifetime,
    pub word: Word,
    pub packing: Packing,
}

/// For how long a field means something. Snapshots store it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lifetime {
    /// While its node runs.
    Run,
    /// Until its tree is swapped out or restarted.
    Mount,
    /// For as long as the agent lives.
    Agent(Lasting),
}

/// What belongs to an agent, whatever becomes of its trees. Each of these numbers only ever grows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Lasting {
    /// How often a use limit's branch has run.
    Uses,
    /// When a cooldown ends.
    ReadyAt,
    /// The serial number of the last firing that a stimulus has answered.
    Answered,
}

/// How a field lies in its word.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Packing {
    Whole,
    /// The field is this one bit.
    Bit(u32),
    /// The field is 1 when the word has this value, and otherwise 0.
    Equals(u64),
}

impl NodeName {
    pub fn is_hidden(&self) -> bool {
        self.kind.starts_with('#')
    }
}

impl Field {
    #[inline]
    pub fn unpack(&self, word: u64) -> u64 {
        match self.packing {
            Packing::Whole => word,
            Packing::Bit(bit) => word >> bit & 1,
            Packing::Equals(value) => (word == value).into(),
        }
    }

    /// Writes a `value` other than 0. Of two values for one word, as an impulse's copies give, the larger stays.
    #[inline]
    pub fn pack(&self, value: u64, words: &mut [u64]) {
        let word = &mut words[self.word as usize];
        *word = match self.packing {
            Packing::Whole => value.max(*word),
            Packing::Bit(bit) => *word | 1 << bit,
            Packing::Equals(value) => value,
        };
    }
}

impl Layout {
    pub fn node(&self, node: NodeIndex) -> &NodeName {
        &self.nodes[node as usize]
    }

    pub fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        (node != ROOT).then(|| self.node(node).parent)
    }

    /// The nodes above `node`, nearest first.
    pub fn ancestors(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(self.parent(node), |&above| self.parent(above))
    }

    /// The child of `parent` whose branch holds `node`.
    pub fn child_towards(&self, parent: NodeIndex, node: NodeIndex) -> Option<NodeIndex> {
        std::iter::once(node).chain(self.ancestors(node)).find(|&child| self.parent(child) == Some(parent))
    }

    pub fn is_in_branch(&self, node: NodeIndex, top: NodeIndex) -> bool {
        node == top || self.ancestors(node).any(|above| above == top)
    }
}

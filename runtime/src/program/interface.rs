//! What a tree shows to the trees around it and inside it.

use std::sync::Arc;

use regraft_terms::Preemption;

use super::{KeyIndex, KeyInfo, NodeIndex, Outcomes};
use crate::base::Literal;

/// A site's place in [`Interface::sites`].
pub(crate) type SiteIndex = usize;

/// All that it takes to check that trees fit together. It has no nodes, so even a file with errors has one.
#[derive(Clone)]
pub(crate) struct Interface {
    /// Every version of a tree shares this one allocation, so names can be compared by address.
    pub name: Arc<str>,
    /// Whether it declares actor keys, rather than a contract.
    pub is_main: bool,
    /// Its declared keys in the order of their names, and then the world keys that it reads.
    pub keys: Arc<[KeyInfo]>,
    pub sites: Arc<[Site]>,
    pub slot_names: Arc<foldhash::HashSet<Arc<str>>>,
    pub swaps: Arc<[SwapTarget]>,
    pub outcomes: Outcomes,
    /// A hash of its logic and its literals, by which a file is found that has moved.
    pub content: u64,
    pub node_count: usize,
    /// How many levels of nodes it has.
    pub depth: u32,
}

/// A place where another tree runs: a slot, or a subtree call.
pub(crate) struct Site {
    pub node: NodeIndex,
    pub node_id: Arc<str>,
    /// See [`NodeName::copy`](super::NodeName::copy).
    pub copy: u64,
    /// The slot's name. A subtree call has none.
    pub slot: Option<Arc<str>>,
    /// What the slot was called before.
    pub old_names: Vec<Arc<str>>,
    /// The tree that runs here until a swap brings another.
    pub default: Option<Arc<str>>,
    /// What stands for the inner tree's contract keys, by their names.
    pub remap: Vec<(String, Remap)>,
    /// How the inner tree may finish.
    pub accepts: Outcomes,
    /// What the nodes above would do with a gate here. `PassesThrough` leaves that to what is around their file.
    pub preemption_above: Preemption,
    /// How many levels are above it in its own file.
    pub depth: u32,
}

/// What stands for a contract key, in place of the nearest outer key of its name.
pub(crate) enum Remap {
    Key(KeyIndex),
    Literal(Literal),
}

/// What one `swap` node asks for.
pub(crate) struct SwapTarget {
    pub node_id: Arc<str>,
    pub slot: Arc<str>,
    /// None empties the slot.
    pub tree: Option<Arc<str>>,
}

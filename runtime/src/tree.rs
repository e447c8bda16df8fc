//! One file, compiled: an immutable flat array that every agent shares.

use std::ops::Range;
use std::sync::Arc;

use regraft_formats::Type;

use crate::Value;
use crate::engine::Cursor;
use crate::nodes::Op;
use crate::value::ValueType;

/// A node's place in its tree's array. Parents come before their children, so a branch is a range.
pub(crate) type NodeIndex = u32;
pub(crate) type KeyIndex = u32;
/// A place in a frame's block of words, which holds its keys and then its nodes' state.
pub(crate) type Word = u32;

pub(crate) const ROOT: NodeIndex = 0;
/// In [`Node::then`]: the whole tree finishes with this result.
pub(crate) const TREE_ENDS: NodeIndex = NodeIndex::MAX;
/// In [`Node::then`]: a node above must see this result.
pub(crate) const SEEN_ABOVE: NodeIndex = NodeIndex::MAX - 1;

/// In [`Node::observer`]: it has none.
pub(crate) const UNOBSERVED: NodeIndex = NodeIndex::MAX;

pub(crate) struct Tree {
    pub name: Arc<str>,
    pub nodes: Arc<[Node]>,
    /// How many nodes it has. A checker's `nodes` may leave some out.
    pub size: usize,
    /// Each node's id in the file. Only events need them, so they are kept out of the hot array.
    pub ids: Box<[Arc<str>]>,
    pub keys: Box<[KeyInfo]>,
    /// Those that a reload resets.
    pub locals: Box<[KeyIndex]>,
    pub sites: Box<[Site]>,
    /// The slots and trees that this tree's `swap` nodes name.
    pub swaps: Box<[SwapTarget]>,
    pub key_words: u32,
    pub words: u32,
    pub objects: u32,
    /// How many game nodes with state can be running at once.
    pub states: u32,
    pub depth: u32,
    pub outcomes: Outcomes,
    pub is_main: bool,
    /// A hash of everything but names, ids and literal arguments. Two versions with one shape have the same
    /// layout, so an agent can move from one to the other and keep its place.
    pub shape: u64,
    /// The part of `shape` that is about its declared keys.
    pub key_shape: u64,
    /// A hash of the literal arguments and defaults that `shape` leaves out.
    pub tuning: u64,
}

pub(crate) struct Node {
    pub op: Op,
    pub parent: NodeIndex,
    /// One past its last descendant: its next sibling, if it has one.
    pub end: NodeIndex,
    /// After its failure, and after its success: the node to start next, with plain sequences and selectors skipped.
    pub then: [NodeIndex; 2],
    /// The words in which it keeps its children's cursors, if it is ticked while they run.
    pub lanes: Range<Word>,
    /// Whether starting it does something, so that a search must stop short of it.
    pub acts: bool,
    /// The nearest ancestor that reviews its branch when keys change.
    pub observer: NodeIndex,
    /// Whether it only passes its children's success on, and so has nothing to undo when it is aborted.
    pub passes_on: bool,
    /// Whether all its ancestors do.
    pub ancestors_pass_on: bool,
    /// Whether the compiler added it, so that events leave it out.
    pub hidden: bool,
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

/// The child of `parent` whose branch `at` points into.
#[inline]
pub(crate) fn child_holding(nodes: &[Node], parent: NodeIndex, at: Cursor) -> NodeIndex {
    let mut child = at.node();
    while nodes[child as usize].parent > parent {
        child = nodes[child as usize].parent;
    }
    child
}

/// The nodes that have started and not ended in the branch at `branch`, innermost first.
#[inline]
pub(crate) fn entered(nodes: &[Node], branch: NodeIndex, at: Cursor) -> impl Iterator<Item = NodeIndex> {
    let above = move |node: NodeIndex| (node > branch).then(|| nodes[node as usize].parent);
    let innermost = if at.is_live() { Some(at.node()) } else { above(at.node()).filter(|_| !at.is_idle()) };
    std::iter::successors(innermost, move |&node| above(node))
}

pub(crate) struct KeyInfo {
    pub name: Arc<str>,
    pub hash: u64,
    pub ty: ValueType,
    pub source: KeySource,
    pub default: Value,
    pub storage: Storage,
    /// Its place in its frame, or in the world. A contract key uses its own only when nothing outside stands for it.
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum KeySource {
    World,
    Actor,
    Required,
    Output,
    Local,
}

/// How a key is kept: plain data in words, and anything on the heap as an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Storage {
    Bool,
    Int,
    Float,
    Entity,
    Vec2,
    Vec3,
    Object,
}

impl Storage {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Entity => Self::Entity,
            Type::Vec2 => Self::Vec2,
            Type::Vec3 => Self::Vec3,
            _ => Self::Object,
        }
    }

    pub fn words(self) -> u32 {
        match self {
            Self::Object => 0,
            Self::Vec3 => 2,
            _ => 1,
        }
    }
}

/// A place where another tree runs: a slot, or a subtree call.
pub(crate) struct Site {
    pub node: NodeIndex,
    /// The state cell that it lends to the tree in it.
    pub state: u32,
    pub slot: Option<Arc<str>>,
    pub default: Option<Arc<str>>,
    pub remap: Vec<(String, Remap)>,
    pub accepts: Outcomes,
    /// How many levels are above it in its own file.
    pub depth: u32,
}

pub(crate) enum Remap {
    Key(KeyIndex),
    Literal(regraft_formats::Json),
}

pub(crate) struct SwapTarget {
    pub node: NodeIndex,
    pub slot: Arc<str>,
    pub tree: Option<Arc<str>>,
}

/// The ways in which a branch can finish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outcomes {
    pub success: bool,
    pub failure: bool,
}

impl Outcomes {
    pub const ANY: Self = Self { success: true, failure: true };
    pub const NEVER: Self = Self { success: false, failure: false };

    pub fn only(success: bool) -> Self {
        Self { success, failure: !success }
    }

    pub fn allows(self, success: bool) -> bool {
        if success { self.success } else { self.failure }
    }

    pub fn or(self, other: Self) -> Self {
        Self { success: self.success || other.success, failure: self.failure || other.failure }
    }

    /// The word for a way to finish that these have and `allowed` lacks.
    pub fn beyond(self, allowed: Self) -> Option<&'static str> {
        [(true, "succeed"), (false, "fail")]
            .into_iter()
            .find_map(|(result, verb)| (self.allows(result) && !allowed.allows(result)).then_some(verb))
    }
}

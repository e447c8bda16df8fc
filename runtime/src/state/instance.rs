//! The state of one running copy of a tree: the main tree's, or a mounted subtree's.

use std::sync::Arc;

use super::storage::{InlineStorage, PartsMut};
use super::{InstanceView, Mount, MountedStorage, OuterScope, StateCell, Storage, WorldValues};
use crate::base::{Blackboard, Value, hash};
use crate::bind::BoundTree;
use crate::program::{Cursor, Encoding, KeyIndex, KeyInfo, NodeIndex, Op, ROOT, Word, decode, entered, written_bit};

// In this order, what a quick tick reads comes first and lies together.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct TreeInstance<S: ?Sized = MountedStorage> {
    pub bound: Arc<BoundTree>,
    pub cursor: Cursor,
    pub storage: S,
}

pub(crate) type MainInstance = TreeInstance<InlineStorage>;
pub(crate) type AnyInstance = TreeInstance<dyn Storage>;

/// An instance with its first cell, which isn't in its storage: it is the agent's for a main tree, and the site's for
/// a mounted one.
pub(crate) struct InstanceMut<'a, S = MountedStorage> {
    pub instance: &'a mut TreeInstance<S>,
    pub first_cell: &'a mut StateCell,
}

impl<S: Storage> InstanceMut<'_, S> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> InstanceMut<'_, S> {
        InstanceMut { instance: self.instance, first_cell: self.first_cell }
    }

    #[inline(always)]
    pub fn view<'v>(&'v mut self, outer: OuterScope<'v>) -> InstanceView<'v> {
        self.instance.view(outer, self.first_cell)
    }
}

impl<S: Storage> TreeInstance<S> {
    /// An instance that hasn't run yet, with each site's default mounted.
    #[inline(always)]
    pub fn new(bound: Arc<BoundTree>) -> Self {
        Self { cursor: Cursor::IDLE, storage: S::fresh(&bound, |site| Mount::new(site.default.clone())), bound }
    }

    /// As [`Self::new`], with every site empty.
    #[inline]
    pub fn without_mounts(bound: Arc<BoundTree>) -> Self {
        Self { cursor: Cursor::IDLE, storage: S::fresh(&bound, |_| Mount::new(None)), bound }
    }

    #[inline]
    pub fn view<'a>(&'a mut self, outer: OuterScope<'a>, first_cell: &'a mut StateCell) -> InstanceView<'a> {
        InstanceView::new(&self.bound, &mut self.storage, outer, first_cell)
    }

    /// A view that reaches only the instance's own keys.
    #[inline]
    pub fn view_alone<'a>(&'a mut self, first_cell: &'a mut StateCell) -> InstanceView<'a> {
        static NO_WORLD: WorldValues = WorldValues::NONE;
        self.view(OuterScope::world(&NO_WORLD), first_cell)
    }

    /// Its tree, together with its mounts to change.
    #[inline]
    pub fn mounts_mut(&mut self) -> (&BoundTree, &mut [Mount]) {
        (&self.bound, self.storage.parts_mut().mounts)
    }

    /// Writes one of its own keys, without telling guards or listeners. The value must have the key's type.
    #[inline]
    pub fn write_key(&mut self, key: KeyIndex, value: Value) {
        let PartsMut { words, cold, .. } = self.storage.parts_mut();
        self.bound.key(key).store(value, words, cold.map_or(&mut [], |cold| &mut cold.objects));
        let (word, bit) = written_bit(key);
        words[word] |= bit;
    }

    /// Frees the cold storage that only duties needed, here and inside. Ticks are quicker without it.
    pub fn shed_cold_storage(&mut self) {
        self.storage.shed_cold(&self.bound);
        for inner in self.mounts_mut().1.iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.shed_cold_storage();
        }
    }

    /// Marks each of the game's actions that runs `at` a cursor or below it as unsafe. Gives that cursor after it.
    pub fn with_unsafe_actions(&mut self, at: Cursor) -> Cursor {
        if !at.is_running() {
            return at;
        }
        let node = &self.bound.nodes[at.node() as usize];
        match &node.op {
            Op::GameLeaf(_) => return Cursor::running(at.node(), false),
            Op::Subtree(subtree) => {
                if let Some(inner) = &mut self.storage.parts_mut().mounts[subtree.site as usize].instance {
                    inner.cursor = inner.with_unsafe_actions(inner.cursor);
                }
            }
            _ => {
                for lane in node.lanes.clone() {
                    let marked = self.with_unsafe_actions(self.lane(lane));
                    self.storage.parts_mut().words[lane as usize] = marked.0.into();
                }
            }
        }
        at
    }

    /// Puts every key back to its first value.
    pub fn reset_keys(&mut self) {
        let PartsMut { words, cold, .. } = self.storage.parts_mut();
        let keys = ..self.bound.tree.key_words as usize;
        words[keys].copy_from_slice(&self.bound.first_words[keys]);
        if let Some(cold) = cold {
            cold.objects.clone_from_slice(&self.bound.first_objects);
        }
    }
}

impl<S: Storage + ?Sized> TreeInstance<S> {
    #[inline]
    pub fn words(&self) -> &[u64] {
        self.storage.parts().words
    }

    #[inline]
    pub fn mounts(&self) -> &[Mount] {
        self.storage.parts().mounts
    }

    /// Its cells, apart from the first.
    pub fn later_cells(&self) -> &[StateCell] {
        self.storage.parts().cold.map_or(&[], |cold| &cold.game.cells)
    }

    /// The value of one of its own keys.
    #[inline]
    pub fn value(&self, key: &KeyInfo) -> Value {
        let offset = key.offset as usize;
        match (key.encoding, self.storage.parts().cold) {
            (Encoding::Object, Some(cold)) => cold.objects[offset].clone(),
            _ => decode(key.encoding, |index| self.words()[offset + index]),
        }
    }

    /// Those of its own keys that are `wanted`, with their values.
    pub fn blackboard(&self, wanted: impl Fn(&KeyInfo) -> bool) -> Blackboard {
        self.bound.own_keys().filter(|key| wanted(key)).map(|key| (key.name.clone(), self.value(key))).collect()
    }

    /// Whether an `uninterruptible` node is running in it, at any depth.
    #[inline]
    pub fn is_uninterruptible(&self) -> bool {
        // Nearly always the cursor is at a game's action, which saves the call.
        !matches!(self.bound.nodes[self.cursor.node() as usize].op, Op::GameLeaf(_))
            && self.is_uninterruptible_at(self.cursor)
    }

    fn is_uninterruptible_at(&self, at: Cursor) -> bool {
        let node = &self.bound.nodes[at.node() as usize];
        match &node.op {
            _ if !at.is_running() => false,
            Op::Uninterruptible(_) => true,
            Op::Subtree(subtree) => self.mounts()[subtree.site as usize].is_uninterruptible(),
            _ => node.lanes.clone().any(|lane| self.is_uninterruptible_at(self.lane(lane))),
        }
    }

    /// The cursor that a node keeps in the word `lane`.
    pub fn lane(&self, lane: Word) -> Cursor {
        Cursor(self.words()[lane as usize] as u32)
    }

    /// Every node of this instance that has started and not ended, each after those below it.
    pub fn running_nodes(&self) -> Vec<NodeIndex> {
        let mut running = Vec::new();
        self.add_running_nodes(ROOT, self.cursor, &mut running);
        running
    }

    fn add_running_nodes(&self, branch: NodeIndex, at: Cursor, running: &mut Vec<NodeIndex>) {
        let nodes = &self.bound.nodes;
        for node in entered(nodes, branch, at) {
            for lane in nodes[node as usize].lanes.clone() {
                let at = self.lane(lane);
                self.add_running_nodes(at.child_of(node, nodes), at, running);
            }
            running.push(node);
        }
    }
}

impl AnyInstance {
    /// This instance and every one that is mounted in it at any depth, outer ones first.
    pub fn with_inner_instances(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let instance = stack.pop()?;
            stack.extend(instance.mounts().iter().rev().filter_map(Mount::any_instance));
            Some(instance)
        })
    }
}

/// A main tree's own keys are the agent's actor keys, apart from its locals.
impl MainInstance {
    /// The actor key whose name has this hash.
    #[inline]
    pub fn actor_key(&self, hash: u64) -> Option<(KeyIndex, &KeyInfo)> {
        let index = self.bound.host_keys.find(hash)?.index;
        Some((index, self.bound.key(index)))
    }

    /// Writes the actor key of this name, if nothing else has and `value` fits it. Says whether it did.
    pub fn restore_unwritten_actor_key(&mut self, name: &str, value: &Value) -> bool {
        let Some((index, key)) = self.actor_key(hash(name)).filter(|(_, key)| *key.name == *name) else { return false };
        let (word, bit) = written_bit(index);
        let Some(value) = key.ty.fit(value).filter(|_| self.words()[word] & bit == 0) else { return false };
        self.write_key(index, value);
        true
    }

    /// The tags that the game has given or taken away, which don't follow the archetype.
    pub fn chosen_tags(&self) -> u64 {
        self.bound.tree.chosen_tags.map_or(0, |word| self.words()[word as usize])
    }

    /// Adds to [`Self::chosen_tags`].
    pub fn choose_tags(&mut self, tags: u64) {
        if let Some(word) = self.bound.tree.chosen_tags {
            self.storage.parts_mut().words[word as usize] |= tags;
        }
    }

    /// See [`AnyInstance::with_inner_instances`].
    pub fn all_instances(&self) -> impl Iterator<Item = &AnyInstance> {
        AnyInstance::with_inner_instances(self)
    }
}

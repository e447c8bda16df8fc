//! The state of one running copy of a tree: the main tree's, or a mounted subtree's.

use std::sync::Arc;

use super::storage::{InlineStorage, PartsMut};
use super::{Cursor, InstanceView, Mount, MountedStorage, OuterScope, StateCell, Storage, WorldValues, entered};
use crate::base::{Blackboard, Value, hash};
use crate::bind::BoundTree;
use crate::program::{CellIndex, Encoding, KeyIndex, KeyInfo, KeySource, NodeIndex, ROOT, decode};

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
    #[inline]
    pub fn new(bound: Arc<BoundTree>) -> Self {
        Self { cursor: Cursor::IDLE, storage: S::fresh(&bound), bound }
    }

    #[inline]
    pub fn view<'a>(&'a mut self, outer: OuterScope<'a>, first_cell: &'a mut StateCell) -> InstanceView<'a> {
        InstanceView::new(&self.bound, &mut self.storage, outer, first_cell)
    }

    /// A view that reaches only the instance's own keys.
    #[inline]
    pub fn view_alone<'a>(&'a mut self, first_cell: &'a mut StateCell) -> InstanceView<'a> {
        static NO_WORLD: WorldValues = WorldValues::new();
        self.view(OuterScope::world(&NO_WORLD), first_cell)
    }

    /// Its tree, together with its mounts to change.
    #[inline]
    pub fn mounts_mut(&mut self) -> (&BoundTree, &mut [Mount]) {
        (&self.bound, self.storage.parts_mut().mounts)
    }

    /// Sets one of its own keys, without telling guards or listeners. The value must have the key's type.
    pub fn store_key(&mut self, key: KeyIndex, value: Value) {
        let PartsMut { words, cold, .. } = self.storage.parts_mut();
        self.bound.key(key).store(value, words, cold.map_or(&mut [], |cold| &mut cold.objects));
    }

    /// As [`Self::store_key`], if it has a key of this name and `value` fits it. Says whether it did.
    pub fn restore_key(&mut self, name: &str, value: &Value) -> bool {
        let Some(key) = self.bound.own_key(hash(name)) else { return false };
        let Some(value) = self.bound.key(key).ty.fit(value) else { return false };
        self.store_key(key, value);
        true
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

    /// The cell at `index`, where the one at 0 is `first_cell`.
    pub fn cell<'a>(&'a self, index: CellIndex, first_cell: &'a StateCell) -> Option<&'a StateCell> {
        let Some(index) = index.checked_sub(1) else { return Some(first_cell) };
        self.storage.parts().cold?.game.cells.get(index as usize)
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

    /// Every node of this instance that has started and not ended.
    pub fn running_nodes(&self) -> Vec<NodeIndex> {
        let nodes = &self.bound.nodes;
        let mut running = Vec::new();
        let mut branches = vec![(ROOT, self.cursor)];
        while let Some((branch, at)) = branches.pop() {
            for node in entered(nodes, branch, at) {
                running.push(node);
                for lane in nodes[node as usize].lanes.clone() {
                    let at = Cursor(self.words()[lane as usize] as u32);
                    branches.push((at.child_of(node, nodes), at));
                }
            }
        }
        running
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
        let index = self.bound.own_key(hash)?;
        let key = self.bound.key(index);
        (key.source != KeySource::Local).then_some((index, key))
    }

    pub fn actor_keys(&self) -> impl Iterator<Item = &KeyInfo> {
        self.bound.own_keys().filter(|key| key.source != KeySource::Local)
    }

    pub fn actor_blackboard(&self) -> Blackboard {
        self.blackboard(|key| key.source != KeySource::Local)
    }

    /// As [`Self::restore_key`], unless the name is now a local's.
    pub fn restore_actor_key(&mut self, name: &str, value: &Value) -> bool {
        self.actor_key(hash(name)).is_some() && self.restore_key(name, value)
    }

    /// See [`AnyInstance::with_inner_instances`].
    pub fn all_instances(&self) -> impl Iterator<Item = &AnyInstance> {
        AnyInstance::with_inner_instances(self)
    }
}

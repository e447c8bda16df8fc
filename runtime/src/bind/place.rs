//! Where one tree stands among the trees around it, and where its keys are stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::slot_path::join;
use crate::base::changes::{Changes, world_key_bit};
use crate::program::{Encoding, Interface, KeyIndex, KeyInfo, NodeIndex, Site};

/// Where a key is stored, as seen from one tree.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// How many trees outwards the one that stores it is. 0 is the tree itself.
    pub levels_out: u16,
    pub encoding: Encoding,
    /// Its place among its owner's words or objects, or among the world's keys.
    pub offset: u32,
    /// Its index among its owner's keys.
    pub key: KeyIndex,
    pub change_bit: Changes,
}

impl Address {
    const WORLD: u16 = u16::MAX;

    pub(super) fn in_world(encoding: Encoding, offset: u32) -> Self {
        Self { levels_out: Self::WORLD, encoding, offset, key: 0, change_bit: world_key_bit(offset as usize) }
    }

    #[inline]
    pub fn is_world(&self) -> bool {
        self.levels_out == Self::WORLD
    }

    /// Whether the tree itself stores the key.
    pub fn is_own(&self) -> bool {
        self.levels_out == 0
    }

    /// The same key's address for a tree that is `levels` further in. A world key's stays as it is.
    pub(super) fn seen_from_inside(self, levels: u16) -> Self {
        Self { levels_out: self.levels_out.saturating_add(levels), ..self }
    }
}

/// One tree at one place. It points only outwards, so places form no cycle.
pub(crate) struct Place {
    pub(super) outer: Option<Arc<Place>>,
    /// The last step of the way to here. A main tree has none.
    pub(super) step: Option<Step>,
    pub tree: Interface,
    /// One for each of the tree's keys.
    pub addresses: Arc<[Address]>,
    /// The path of the innermost slot around it.
    pub(super) slot_path: Arc<str>,
    /// See [`NodeRef::mount`](crate::NodeRef::mount).
    pub mount: Arc<str>,
    /// How many levels of nodes are above its root.
    pub(super) depth: u32,
    /// The outer tree's node that it runs at.
    pub(super) site_node: NodeIndex,
    /// Whether its top is the top of a priority list's child.
    pub(super) is_in_list: bool,
    /// How many keys the outer trees have, for numbering change bits.
    pub(super) keys_outside: u32,
}

/// One step on the way from a main tree to a mounted one. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    /// The id of the slot or the subtree call.
    pub node: Arc<str>,
    /// See [`NodeName::copy`](crate::program::NodeName::copy).
    pub copy: u64,
    pub slot: Option<Arc<str>>,
    pub tree: Arc<str>,
    /// See [`Interface::content`].
    pub content: u64,
}

/// A key, by the tree that stores it. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeyHome {
    /// How many trees are around that one. A world key has none.
    pub depth: Option<u16>,
    pub name: Arc<str>,
}

/// The slot that a `swap` node means.
#[derive(Clone)]
pub(crate) struct SwapSlot {
    pub path: Arc<str>,
    /// Whether the node runs inside that slot.
    pub encloses_node: bool,
}

impl Place {
    /// This place, and then each around it.
    pub(super) fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.outer.as_deref())
    }

    /// The way to here from the main tree.
    pub(super) fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<_> = self.outwards().filter_map(|place| place.step.clone()).collect();
        steps.reverse();
        steps
    }

    /// The depth of the tree that stores one of this tree's keys, and how that tree declares it.
    pub(super) fn owner_of(&self, key: KeyIndex) -> (Option<u16>, &KeyInfo) {
        let address = &self.addresses[key as usize];
        match self.outwards().nth(address.levels_out.into()) {
            Some(owner) => (Some(owner.outwards().count() as u16 - 1), &owner.tree.keys[address.key as usize]),
            None => (None, &self.tree.keys[key as usize]),
        }
    }

    pub(super) fn main_tree(&self) -> &Interface {
        &self.outwards().last().unwrap_or(self).tree
    }

    /// The names of the slots that lead to one of this tree's sites, its own included.
    pub fn path_of(&self, site: &Site) -> Arc<str> {
        site.slot.as_ref().map_or_else(|| self.slot_path.clone(), |slot| join(&self.slot_path, slot))
    }

    /// The slot called `name` in this tree or the nearest around it. Any other address is the agent's to resolve.
    pub(super) fn swap_slot(&self, name: &Arc<str>) -> SwapSlot {
        let has_slot = |place: &&Self| place.tree.slot_names.contains(name);
        let path = self.outwards().find(has_slot).map_or_else(|| name.clone(), |place| join(&place.slot_path, name));
        let encloses_node = self.outwards().any(|place| place.slot_path == path);
        SwapSlot { path, encloses_node }
    }
}

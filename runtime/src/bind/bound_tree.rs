//! A compiled tree at one place, ready to run. All the agents that run it there share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::host_keys::HostKeys;
use super::place::{Place, SwapSlot};
use super::slot_path::is_within;
use super::{Address, KeyHome, KnownTree, Library, Placement, Step};
use crate::base::changes::Changes;
use crate::base::{Error, NodeRef, TextHash, Value};
use crate::program::ops::Gate;
use crate::program::{Encoding, KeyIndex, KeyInfo, KeySource, Node, NodeIndex, ProjectLayout, SiteIndex, Tree, encode};

pub(crate) struct BoundTree {
    pub tree: Arc<Tree>,
    /// Same as `tree.nodes`; saves a pointer load per tick.
    pub nodes: Arc<[Node]>,
    /// Where each of the tree's keys is stored.
    pub addresses: Arc<[Address]>,
    /// What a new instance's words start as.
    pub first_words: Box<[u64]>,
    /// What a new instance's objects start as.
    pub first_objects: Box<[Value]>,
    /// One for each of the tree's sites.
    pub sites: Box<[BoundSite]>,
    /// One for each of the tree's swap targets.
    pub swap_slots: Box<[SwapSlot]>,
    pub version: Version,
    /// The archetype whose main tree this is. Its keys and mounts are this tree's first values and defaults.
    pub archetype: Option<BoundArchetype>,
    pub host_keys: HostKeys,
    /// The change bits of the outer keys that its tests read, and its defaults'. With a polled test, all bits are set.
    pub tested_outside: Changes,
    place: Arc<Place>,
    /// The generation of the library that bound it.
    generation: u64,
    /// The tree's place in that library's list.
    pub(super) position: usize,
}

pub(crate) struct BoundSite {
    /// The names of the slots that lead here, this one's included, joined by `/`.
    pub path: Arc<str>,
    pub is_slot: bool,
    pub default: Option<Arc<BoundTree>>,
    /// Whether the default is as a swap to that tree would mount it, with nothing of an archetype's in it.
    is_default_plain: bool,
    /// Only swaps and reloads take the lock.
    others: Mutex<OtherTrees>,
}

/// The trees other than its default that have been asked for at a site.
#[derive(Default)]
struct OtherTrees {
    /// That of the library that they come from.
    generation: u64,
    by_name: HashMap<Arc<str>, Result<Arc<BoundTree>, Error>>,
    /// Versions that the library doesn't have, and some agent still runs.
    outdated: Vec<Arc<BoundTree>>,
}

pub(crate) struct BoundArchetype {
    pub name: Arc<str>,
    pub tags: u64,
    pub group: Option<Arc<str>>,
}

/// Hashes that tell a migration whether guards must look again. Snapshots store them as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Version {
    /// See [`Interface::content`](crate::program::Interface::content).
    pub content: u64,
    pub first_values: u64,
    /// Of its keys' change bits, which keys are its own, and whether it is in a priority list. It is never 0.
    pub wiring: u64,
}

impl BoundTree {
    pub(super) fn new(placement: &Placement, library: &Library) -> Result<Self, Error> {
        let (position, tree) = library.runnable_tree(&placement.place.tree.name)?;
        Self::with_tree(placement, tree, position, library)
    }

    fn with_tree(placement: &Placement, tree: &Arc<Tree>, position: usize, library: &Library) -> Result<Self, Error> {
        let place = &placement.place;
        let mut sites = Vec::with_capacity(placement.defaults.len());
        for (site, default) in place.tree.sites.iter().zip(&placement.defaults) {
            sites.push(BoundSite {
                path: place.path_of(site),
                is_slot: site.slot.is_some(),
                default: default.as_ref().map(|default| Self::new(default, library).map(Arc::new)).transpose()?,
                is_default_plain: default.as_ref().is_none_or(|default| !default.is_archetypes),
                others: Mutex::default(),
            });
        }
        let mut first_words = vec![0; tree.word_count as usize].into_boxed_slice();
        let mut first_objects = vec![Value::default(); tree.object_count as usize].into_boxed_slice();
        for (index, key) in place.tree.keys.iter().enumerate() {
            if key.source != KeySource::World {
                key.store(placement.first_values[index].clone(), &mut first_words, &mut first_objects);
            }
        }
        let mut bound = Self {
            tree: tree.clone(),
            nodes: tree.nodes.clone(),
            addresses: place.addresses.clone(),
            version: Version::of(place, &first_words, &first_objects),
            first_words,
            first_objects,
            sites: sites.into(),
            swap_slots: place.tree.swaps.iter().map(|swap| place.swap_slot(&swap.slot)).collect(),
            archetype: None,
            host_keys: HostKeys::default(),
            tested_outside: 0,
            place: place.clone(),
            generation: library.generation,
            position,
        };
        bound.tested_outside = bound.find_tested_outside();
        if place.outer.is_none() {
            bound.host_keys = HostKeys::new(&bound);
        }
        Ok(bound)
    }

    #[inline]
    pub fn known(&self) -> KnownTree<'_> {
        KnownTree { name: self.name(), content: self.tree.interface.content }
    }

    /// The way to here from the main tree.
    pub fn steps(&self) -> Vec<Step> {
        self.place.steps()
    }

    pub fn home_of(&self, key: KeyIndex) -> KeyHome {
        let (depth, key) = self.place.owner_of(key);
        KeyHome { depth, name: key.name.clone() }
    }

    /// The name of the actor, group or world key that one of the tree's keys is. None for a local.
    pub fn outside_name<'a>(&'a self, key: KeyIndex, layout: &'a ProjectLayout) -> Option<&'a Arc<str>> {
        let address = &self.addresses[key as usize];
        if address.is_world() {
            return Some(&layout.world.get(address.offset as usize)?.name);
        }
        let (depth, key) = self.place.owner_of(key);
        (depth == Some(0) && key.source != KeySource::Local).then_some(&key.name)
    }

    /// The one of the tree's keys that is, or was, stored at `home`.
    pub fn key_at(&self, home: &KeyHome) -> Option<KeyIndex> {
        (0..self.addresses.len() as KeyIndex).find(|&index| {
            let (depth, key) = self.place.owner_of(index);
            depth == home.depth && (key.name == home.name || key.old_names.contains(&home.name))
        })
    }

    #[inline]
    pub fn name(&self) -> &Arc<str> {
        &self.tree.interface.name
    }

    /// The outer tree's node that it runs at.
    pub fn site_node(&self) -> NodeIndex {
        self.place.site_node
    }

    /// Whether `gate`, which is one of its nodes, aborts its own branch when it shuts.
    #[inline]
    pub fn is_aborted_by(&self, gate: &Gate) -> bool {
        gate.aborts_self || (gate.aborts_self_in_list && self.place.is_in_list)
    }

    /// See [`NodeRef::mount`].
    pub fn mount(&self) -> &Arc<str> {
        &self.place.mount
    }

    /// Whether it is at this `mount`, or further in.
    pub fn is_within(&self, mount: &str) -> bool {
        is_within(self.mount(), mount)
    }

    pub fn node_ref(&self, node: NodeIndex) -> NodeRef {
        NodeRef { tree: self.name().clone(), mount: self.mount().clone(), id: self.tree.id(node).clone() }
    }

    #[inline]
    pub fn key(&self, index: KeyIndex) -> &KeyInfo {
        &self.tree.interface.keys[index as usize]
    }

    /// The keys that the tree itself stores, in the order of their names.
    pub fn own_keys(&self) -> impl Iterator<Item = &KeyInfo> {
        let keys = self.tree.interface.keys.iter().zip(self.addresses.iter());
        keys.filter(|(_, address)| address.is_own()).map(|(key, _)| key)
    }

    /// The one of [`Self::own_keys`] that has this name, or else had it.
    pub fn own_key(&self, name: &Arc<str>) -> Option<&KeyInfo> {
        let has_it = self.own_keys().find(|key| key.name == *name);
        has_it.or_else(|| self.own_keys().find(|key| key.old_names.contains(name)))
    }

    /// The newest version of the tree that has or had this `name`, bound to run at one of this tree's sites.
    pub fn bind_at(&self, site: SiteIndex, name: &str, library: &Library) -> Result<Arc<Self>, Error> {
        let BoundSite { default, is_default_plain, others, .. } = &self.sites[site];
        let is_current = *is_default_plain && self.generation == library.generation;
        if let Some(default) = default.as_ref().filter(|default| is_current && **default.name() == *name) {
            return Ok(default.clone());
        }
        let name = library.present_name(name).map_or(name, AsRef::as_ref);
        let mut others = others.lock().unwrap_or_else(PoisonError::into_inner);
        let others = others.for_library(library);
        if let Some(known) = others.by_name.get(name) {
            return known.clone();
        }
        let bound = library.place_at(&self.place, site, name).and_then(|placement| Self::new(&placement, library));
        let bound = bound.map(Arc::new);
        if library.has_tree(name) {
            others.by_name.insert(name.into(), bound.clone());
        }
        bound
    }

    /// An older `tree` that an agent runs, bound at one of this tree's sites although it may not fit.
    pub fn bind_anyway(&self, site: SiteIndex, tree: &Arc<Tree>, library: &Library) -> Option<Arc<Self>> {
        let mut others = self.sites[site].others.lock().unwrap_or_else(PoisonError::into_inner);
        let outdated = &mut others.for_library(library).outdated;
        if let Some(known) = outdated.iter().find(|known| Arc::ptr_eq(&known.tree, tree)) {
            return Some(known.clone());
        }
        let placement = library.place_anyway(&self.place, site, tree)?;
        let bound = Self::with_tree(&placement, tree, usize::MAX, library).ok()?;
        Some(outdated.push_mut(Arc::new(bound)).clone())
    }

    /// A site's default, if that is the `mounted` tree. It compares no text, since every agent asks after a reload.
    #[inline]
    pub fn newest_default(&self, site: SiteIndex, mounted: &Self, library: &Library) -> Option<&Arc<Self>> {
        let default = self.sites[site].default.as_ref().filter(|_| self.generation == library.generation)?;
        Arc::ptr_eq(default.name(), mounted.name()).then_some(default)
    }

    /// The newest version of a site's default. Only a tree that is itself outdated can have one that doesn't bind.
    #[inline]
    pub fn default_at(&self, site: SiteIndex, library: &Library) -> Result<Option<Arc<Self>>, Error> {
        let default = self.sites[site].default.as_ref();
        if default.is_some() && self.generation == library.generation {
            return Ok(default.cloned());
        }
        let name = default.map(|default| default.name()).or(self.tree.interface.sites[site].default.as_ref());
        name.map(|name| self.bind_at(site, name, library)).transpose()
    }
}

impl OtherTrees {
    fn for_library(&mut self, library: &Library) -> &mut Self {
        if self.generation != library.generation {
            *self = Self { generation: library.generation, ..Self::default() };
        }
        self
    }
}

impl Version {
    fn of(place: &Place, first_words: &[u64], first_objects: &[Value]) -> Self {
        let mut values = TextHash::default();
        let mut wiring = TextHash::default().with_number(place.is_in_list.into());
        for (key, address) in place.tree.keys.iter().zip(place.addresses.iter()) {
            wiring = wiring.with_number(address.change_bit.into()).with_number(address.is_own().into());
            let offset = key.offset as usize;
            match key.encoding {
                _ if !address.is_own() => {}
                Encoding::Object => values = with_value(values, &first_objects[offset]),
                plain => {
                    let words = &first_words[offset..][..plain.words() as usize];
                    values = words.iter().fold(values.with_number(1), |hash, &word| hash.with_number(word));
                }
            }
        }
        Self { content: place.tree.content, first_values: values.0, wiring: wiring.0 | 1 }
    }
}

pub(crate) fn with_value(mut hash: TextHash, value: &Value) -> TextHash {
    match value {
        Value::String(text) => hash.feed(format_args!("{text}\0")),
        Value::List(items) => hash = items.iter().fold(hash.with_number(items.len() as u64), with_value),
        plain => hash = encode(plain).into_iter().fold(hash, TextHash::with_number),
    }
    hash
}

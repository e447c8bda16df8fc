//! A compiled tree at one place, ready to run. All the agents that run it there share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::place::{Place, SwapSlot};
use super::{Address, Library, Placement};
use crate::base::{Error, NodeRef, Value};
use crate::program::{KeyIndex, KeyInfo, KeySource, Node, NodeIndex, SiteIndex, Tree};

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
    /// The keys that the tree itself stores, sorted by the hashes of their names.
    own_keys: Box<[(u64, KeyIndex)]>,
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
    /// The other trees that have been mounted here, by name. Only swaps and reloads take the lock.
    others: Mutex<HashMap<Arc<str>, Arc<BoundTree>>>,
}

impl BoundTree {
    pub(super) fn new(placement: &Placement, library: &Library) -> Result<Arc<Self>, Error> {
        let place = &placement.place;
        let (position, tree) = library.runnable_tree(&place.tree.name)?;
        let mut sites = Vec::with_capacity(placement.defaults.len());
        for (site, default) in place.tree.sites.iter().zip(&placement.defaults) {
            sites.push(BoundSite {
                path: place.path_of(site),
                is_slot: site.slot.is_some(),
                default: default.as_ref().map(|default| Self::new(default, library)).transpose()?,
                others: Mutex::default(),
            });
        }
        let mut first_words = vec![0; tree.word_count as usize].into_boxed_slice();
        let mut first_objects = vec![Value::default(); tree.object_count as usize].into_boxed_slice();
        let mut own_keys = Vec::new();
        for (index, key) in place.tree.keys.iter().enumerate() {
            if key.source != KeySource::World {
                key.store(placement.first_values[index].clone(), &mut first_words, &mut first_objects);
            }
            if place.addresses[index].is_own() {
                own_keys.push((key.hash, index as KeyIndex));
            }
        }
        own_keys.sort_unstable();
        Ok(Arc::new(Self {
            tree: tree.clone(),
            nodes: tree.nodes.clone(),
            addresses: place.addresses.clone(),
            first_words,
            first_objects,
            sites: sites.into(),
            swap_slots: place.tree.swaps.iter().map(|swap| place.swap_slot(&swap.slot)).collect(),
            own_keys: own_keys.into(),
            place: place.clone(),
            generation: library.generation,
            position,
        }))
    }

    #[inline]
    pub fn name(&self) -> &Arc<str> {
        &self.tree.interface.name
    }

    /// See [`NodeRef::mount`].
    pub fn mount(&self) -> &Arc<str> {
        &self.place.mount
    }

    pub fn node_ref(&self, node: NodeIndex) -> NodeRef {
        NodeRef { tree: self.name().clone(), mount: self.mount().clone(), id: self.tree.ids[node as usize].clone() }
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

    /// The one of [`Self::own_keys`] whose name has this hash.
    #[inline]
    pub fn own_key(&self, hash: u64) -> Option<KeyIndex> {
        let found = self.own_keys.binary_search_by_key(&hash, |&(hash, _)| hash).ok()?;
        Some(self.own_keys[found].1)
    }

    /// The newest version of the tree called `name`, bound to run at one of this tree's sites.
    pub fn bind_at(&self, site: SiteIndex, name: &str, library: &Library) -> Result<Arc<Self>, Error> {
        if let Some(default) = self.current_default(site, library).filter(|default| **default.name() == *name) {
            return Ok(default.clone());
        }
        let mut others = self.sites[site].others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = others.get(name).filter(|known| known.generation == library.generation) {
            return Ok(known.clone());
        }
        let placement = library.place_at(&self.place, site, name)?;
        let bound = Self::new(&placement, library)?;
        others.insert(name.into(), bound.clone());
        Ok(bound)
    }

    /// As [`Self::bind_at`] for the tree that is `mounted`, if that is the site's default. It compares no text and
    /// counts no reference, since every agent asks after a reload.
    #[inline]
    pub fn newest_default(&self, site: SiteIndex, mounted: &Self, library: &Library) -> Option<&Arc<Self>> {
        self.current_default(site, library).filter(|default| Arc::ptr_eq(default.name(), mounted.name()))
    }

    /// A site's default, unless it was bound from another library than this one.
    #[inline]
    fn current_default(&self, site: SiteIndex, library: &Library) -> Option<&Arc<Self>> {
        self.sites[site].default.as_ref().filter(|_| self.generation == library.generation)
    }
}

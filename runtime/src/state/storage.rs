//! Where a tree instance keeps its keys, its nodes' state and what is mounted in it.
//!
//! A crowd's speed is set by how much memory its ticks touch. So the main tree's storage lies in the agent itself, a
//! mounted tree borrows its first cell from the tree around it, and what few trees need is behind one pointer.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Mount, PendingTree, StateCell};
use crate::base::Value;
use crate::bind::BoundTree;
use crate::program::{NodeIndex, Tree};

/// An [`InlineStorage`] or a [`MountedStorage`].
pub(crate) trait Storage {
    /// Storage for a tree that hasn't run yet, with each site's default mounted.
    fn fresh(bound: &BoundTree) -> Self
    where
        Self: Sized;
    fn parts(&self) -> Parts<'_>;
    fn parts_mut(&mut self) -> PartsMut<'_>;
    /// Its cold part, which is allocated if it has none yet.
    fn make_cold(&mut self) -> &mut ColdStorage;
}

pub(crate) struct Parts<'a> {
    pub words: &'a [u64],
    pub mounts: &'a [Mount],
    pub cold: Option<&'a ColdStorage>,
}

pub(crate) struct PartsMut<'a> {
    pub words: &'a mut [u64],
    pub mounts: &'a mut [Mount],
    pub cold: Option<&'a mut ColdStorage>,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct InlineStorage {
    cold: Option<Box<ColdStorage>>,
    /// One for each of the tree's sites.
    mounts: Box<[Mount]>,
    /// Its plain keys, then its nodes' state. A small tree's lie here, which spares a cache miss and an allocation.
    words: SmallVec<[u64; 8]>,
}

/// What many trees never need.
#[derive(Clone, Default)]
pub(crate) struct ColdStorage {
    /// The keys that hold text or lists.
    pub objects: Box<[Value]>,
    pub game: GameStorage,
}

/// What calls to game nodes need of [`ColdStorage`].
#[derive(Clone, Default)]
pub(crate) struct GameStorage {
    /// The cells after the first.
    pub cells: Box<[StateCell]>,
    /// Game nodes that started before the tree was tuned, each with the version whose arguments it keeps.
    pub started_in: Vec<(NodeIndex, Arc<Tree>)>,
}

/// A mounted tree's storage.
#[derive(Clone)]
pub(crate) enum MountedStorage {
    /// All that most subtrees need.
    Words(Box<[u64]>),
    Full(Box<FullStorage>),
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct FullStorage {
    /// The tree that waits to take this one's place.
    pub pending: Option<PendingTree>,
    storage: InlineStorage,
}

impl ColdStorage {
    #[inline]
    fn is_needed(bound: &BoundTree) -> bool {
        bound.tree.object_count > 0 || bound.tree.cell_count > 1
    }

    #[inline]
    fn fresh(bound: &BoundTree) -> Option<Box<Self>> {
        Self::is_needed(bound).then(|| {
            let cells = (1..bound.tree.cell_count).map(|_| None).collect();
            Box::new(Self { objects: bound.first_objects.clone(), game: GameStorage { cells, started_in: Vec::new() } })
        })
    }
}

#[inline]
fn default_mounts(bound: &BoundTree) -> Box<[Mount]> {
    if bound.sites.is_empty() {
        return Box::default();
    }
    bound.sites.iter().map(|site| Mount::new(site.default.clone())).collect()
}

impl InlineStorage {
    /// Makes it fresh for `bound`, except for its actor keys. That tree must declare the same keys as the last.
    #[inline]
    pub fn reset_but_for_actor_keys(&mut self, bound: &BoundTree) {
        if self.words.len() != bound.first_words.len() {
            self.words.resize(bound.first_words.len(), 0);
        }
        self.words[bound.tree.key_words as usize..].fill(0);
        if self.cold.is_some() || ColdStorage::is_needed(bound) {
            let old = std::mem::replace(&mut self.cold, ColdStorage::fresh(bound));
            if let (Some(old), Some(new)) = (old, &mut self.cold) {
                new.objects = old.objects;
            }
        }
        if !(self.mounts.is_empty() && bound.sites.is_empty()) {
            self.mounts = default_mounts(bound);
        }
        let objects = self.cold.as_mut().map_or(&mut [][..], |cold| &mut cold.objects);
        for local in bound.tree.locals.iter().map(|&key| bound.key(key)) {
            local.store(local.default.clone(), &mut self.words, objects);
        }
    }
}

impl Storage for InlineStorage {
    #[inline(always)]
    fn fresh(bound: &BoundTree) -> Self {
        Self {
            cold: ColdStorage::fresh(bound),
            mounts: default_mounts(bound),
            words: SmallVec::from_slice(&bound.first_words),
        }
    }

    #[inline]
    fn parts(&self) -> Parts<'_> {
        Parts { words: &self.words, mounts: &self.mounts, cold: self.cold.as_deref() }
    }

    #[inline]
    fn parts_mut(&mut self) -> PartsMut<'_> {
        PartsMut { words: &mut self.words, mounts: &mut self.mounts, cold: self.cold.as_deref_mut() }
    }

    fn make_cold(&mut self) -> &mut ColdStorage {
        self.cold.get_or_insert_default()
    }
}

impl MountedStorage {
    #[inline]
    pub fn pending(&self) -> Option<&PendingTree> {
        if let Self::Full(full) = self { full.pending.as_ref() } else { None }
    }

    #[inline]
    pub fn take_pending(&mut self) -> Option<PendingTree> {
        if let Self::Full(full) = self { full.pending.take() } else { None }
    }

    /// Makes it fresh for `bound` without allocating, and says whether it could: both must be just as many words.
    #[inline]
    pub fn reuse_for(&mut self, bound: &BoundTree) -> bool {
        match self {
            Self::Words(words) if words.len() == bound.first_words.len() && !Self::must_be_full(bound) => {
                // For so few words, a loop is quicker than a call to copy them.
                for (word, first) in words.iter_mut().zip(&bound.first_words) {
                    *word = *first;
                }
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn must_be_full(bound: &BoundTree) -> bool {
        ColdStorage::is_needed(bound) || !bound.sites.is_empty()
    }

    pub fn make_full(&mut self) -> &mut FullStorage {
        match self {
            Self::Full(full) => full,
            Self::Words(words) => {
                let storage = InlineStorage { words: SmallVec::from_slice(words), ..InlineStorage::default() };
                *self = Self::Full(Box::new(FullStorage { pending: None, storage }));
                self.make_full()
            }
        }
    }
}

impl Storage for MountedStorage {
    #[inline]
    fn fresh(bound: &BoundTree) -> Self {
        if Self::must_be_full(bound) {
            Self::Full(Box::new(FullStorage { pending: None, storage: InlineStorage::fresh(bound) }))
        } else {
            Self::Words(bound.first_words.clone())
        }
    }

    #[inline]
    fn parts(&self) -> Parts<'_> {
        match self {
            Self::Words(words) => Parts { words, mounts: &[], cold: None },
            Self::Full(full) => full.storage.parts(),
        }
    }

    #[inline]
    fn parts_mut(&mut self) -> PartsMut<'_> {
        match self {
            Self::Words(words) => PartsMut { words, mounts: &mut [], cold: None },
            Self::Full(full) => full.storage.parts_mut(),
        }
    }

    fn make_cold(&mut self) -> &mut ColdStorage {
        self.make_full().storage.make_cold()
    }
}

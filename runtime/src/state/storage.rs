//! Where a tree instance keeps its keys, its nodes' state and what is mounted in it.
//!
//! A crowd's speed is set by how much memory its ticks touch. So the main tree's storage lies in the agent itself, a
//! mounted tree borrows its first cell from the tree around it, and what few trees need is behind one pointer.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Duty, Mount, PendingSwap, StateCell};
use crate::base::Value;
use crate::bind::{BoundSite, BoundTree};
use crate::program::NodeIndex;
use crate::program::ops::CallSite;

/// An [`InlineStorage`] or a [`MountedStorage`].
pub(crate) trait Storage {
    /// Storage for a tree that hasn't run yet, with this `mount` at each site.
    fn fresh(bound: &BoundTree, mount: impl Fn(&BoundSite) -> Mount) -> Self
    where
        Self: Sized;
    fn parts(&self) -> Parts<'_>;
    fn parts_mut(&mut self) -> PartsMut<'_>;
    /// Its cold part, which is allocated if it has none yet.
    fn make_cold(&mut self) -> &mut ColdStorage;
    /// Gives it this many words. It keeps those that it has, as far as they go.
    fn resize_words(&mut self, count: usize) -> &mut [u64];
    /// Frees its cold part, if that holds nothing.
    fn shed_cold(&mut self, bound: &BoundTree);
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
    /// See [`Word`](crate::program::Word). A small tree's lie here, which spares a cache miss and an allocation.
    words: SmallVec<[u64; 9]>,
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
    /// Game nodes that started before their literals changed, each with the literals that it keeps.
    pub started_with: Vec<Arc<CallSite>>,
    /// What a migration has left nodes to do, outermost first.
    pub duties: Vec<(NodeIndex, Duty)>,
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
    pub pending: Option<PendingSwap>,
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
            Box::new(Self {
                objects: bound.first_objects.clone(),
                game: GameStorage { cells, ..GameStorage::default() },
            })
        })
    }
}

impl Storage for InlineStorage {
    #[inline(always)]
    fn fresh(bound: &BoundTree, mount: impl Fn(&BoundSite) -> Mount) -> Self {
        Self {
            cold: ColdStorage::fresh(bound),
            mounts: if bound.sites.is_empty() { Box::default() } else { bound.sites.iter().map(mount).collect() },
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

    fn resize_words(&mut self, count: usize) -> &mut [u64] {
        self.words.resize(count, 0);
        &mut self.words
    }

    fn shed_cold(&mut self, bound: &BoundTree) {
        self.cold.take_if(|cold| {
            !ColdStorage::is_needed(bound) && cold.game.started_with.is_empty() && cold.game.duties.is_empty()
        });
    }
}

impl MountedStorage {
    #[inline]
    pub fn pending(&self) -> Option<&PendingSwap> {
        if let Self::Full(full) = self { full.pending.as_ref() } else { None }
    }

    #[inline]
    pub fn take_pending(&mut self) -> Option<PendingSwap> {
        if let Self::Full(full) = self { full.pending.take() } else { None }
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
    fn fresh(bound: &BoundTree, mount: impl Fn(&BoundSite) -> Mount) -> Self {
        if Self::must_be_full(bound) {
            Self::Full(Box::new(FullStorage { pending: None, storage: InlineStorage::fresh(bound, mount) }))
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

    fn resize_words(&mut self, count: usize) -> &mut [u64] {
        match self {
            Self::Full(full) => full.storage.resize_words(count),
            Self::Words(words) => {
                let mut resized = std::mem::take(words).into_vec();
                resized.reserve_exact(count.saturating_sub(resized.len()));
                resized.resize(count, 0);
                *words = resized.into();
                words
            }
        }
    }

    fn shed_cold(&mut self, bound: &BoundTree) {
        if let Self::Full(full) = self {
            full.storage.shed_cold(bound);
        }
    }
}

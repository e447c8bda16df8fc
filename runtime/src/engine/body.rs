//! Where a frame keeps its keys, its nodes' state and what is mounted in it.
//!
//! A crowd's speed is set by how much memory its ticks touch. So the main tree's body lies in the agent, a mounted
//! tree's first game state lies in a cell of the tree around it, and its words aren't touched until a node uses them.

use std::sync::Arc;

use super::{Mount, Wanted};
use crate::Value;
use crate::game::StateCell;
use crate::library::Link;
use crate::tree::{KeyInfo, NodeIndex, Storage, Tree};

#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct Body {
    /// What many trees never need, behind one pointer.
    pub rest: Option<Box<Rest>>,
    /// One for each of the tree's sites.
    pub mounts: Box<[Mount]>,
    /// Its plain keys, then its nodes' state. A small tree's lie here, which spares a cache miss and an allocation.
    pub words: smallvec::SmallVec<[u64; 8]>,
}

#[derive(Clone, Default)]
pub(crate) struct Rest {
    pub objects: Box<[Value]>,
    pub more: More,
}

#[derive(Clone, Default)]
pub(crate) struct More {
    /// The state cells after the first.
    pub states: Box<[StateCell]>,
    pub started_in: StartedIn,
}

/// Game nodes that started before the tree was tuned, with the version whose arguments they keep.
pub(crate) type StartedIn = Vec<(NodeIndex, Arc<Tree>)>;

impl Body {
    /// Makes it a cold body for `link`, whose tree declares the same keys.
    #[inline]
    pub fn reset_but_for_actor_keys(&mut self, link: &Link) {
        if self.words.len() != link.words.len() {
            self.words.resize(link.words.len(), 0);
        }
        self.words[link.tree.key_words as usize..].fill(0);
        if self.rest.is_some() || Rest::is_needed(link) {
            let old = std::mem::replace(&mut self.rest, Rest::cold(link));
            old.zip(self.rest.as_mut()).into_iter().for_each(|(old, new)| new.objects = old.objects);
        }
        if !(self.mounts.is_empty() && link.sites.is_empty()) {
            self.mounts = cold_mounts(link);
        }
        let objects = self.rest.as_mut().map_or(&mut [][..], |rest| &mut rest.objects);
        for local in link.tree.locals.iter().map(|&key| &link.tree.keys[key as usize]) {
            local.store(local.default.clone(), &mut self.words, objects);
        }
    }
}

#[inline]
fn cold_mounts(link: &Link) -> Box<[Mount]> {
    if link.sites.is_empty() {
        return Box::default();
    }
    link.sites.iter().map(|site| Mount::new(site.default.clone())).collect()
}

impl Rest {
    #[inline]
    fn is_needed(link: &Link) -> bool {
        link.tree.objects > 0 || link.tree.states > 1
    }

    #[inline]
    fn cold(link: &Link) -> Option<Box<Self>> {
        Self::is_needed(link).then(|| {
            let states = (1..link.tree.states).map(|_| None).collect();
            Box::new(Self { objects: link.objects.clone(), more: More { states, started_in: Vec::new() } })
        })
    }
}

/// A mounted tree's body.
#[derive(Clone)]
pub(crate) enum Inner {
    /// All that most subtrees need.
    Words(Box<[u64]>),
    Full(Box<Full>),
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Full {
    /// The tree that waits to take this one's place.
    pub wanted: Option<Wanted>,
    body: Body,
}

impl Inner {
    #[inline]
    pub fn wanted(&self) -> Option<&Wanted> {
        if let Self::Full(full) = self { full.wanted.as_ref() } else { None }
    }

    #[inline]
    pub fn take_wanted(&mut self) -> Option<Wanted> {
        if let Self::Full(full) = self { full.wanted.take() } else { None }
    }

    /// Makes it a cold body for `link`, if both are only words and as many.
    #[inline]
    pub fn reuse_for(&mut self, link: &Link) -> bool {
        match self {
            Self::Words(words) if words.len() == link.words.len() && !Self::is_full(link) => {
                words.iter_mut().zip(&link.words).for_each(|(word, cold)| *word = *cold);
                true
            }
            _ => false,
        }
    }

    #[inline]
    fn is_full(link: &Link) -> bool {
        Rest::is_needed(link) || !link.sites.is_empty()
    }

    pub fn full(&mut self) -> &mut Full {
        match self {
            Self::Full(full) => full,
            Self::Words(words) => {
                let body = Body { words: smallvec::SmallVec::from_slice(words), ..Body::default() };
                *self = Self::Full(Box::new(Full { wanted: None, body }));
                self.full()
            }
        }
    }
}

/// A [`Body`] or an [`Inner`].
pub(crate) trait Holder {
    fn cold(link: &Link) -> Self
    where
        Self: Sized;
    fn parts(&self) -> (&[u64], &[Mount], Option<&Rest>);
    fn parts_mut(&mut self) -> (&mut [u64], &mut [Mount], Option<&mut Rest>);
    fn make_rest(&mut self) -> &mut Rest;
}

impl Holder for Body {
    #[inline(always)]
    fn cold(link: &Link) -> Self {
        Self { rest: Rest::cold(link), mounts: cold_mounts(link), words: smallvec::SmallVec::from_slice(&link.words) }
    }

    #[inline]
    fn parts(&self) -> (&[u64], &[Mount], Option<&Rest>) {
        (&self.words, &self.mounts, self.rest.as_deref())
    }

    #[inline]
    fn parts_mut(&mut self) -> (&mut [u64], &mut [Mount], Option<&mut Rest>) {
        (&mut self.words, &mut self.mounts, self.rest.as_deref_mut())
    }

    fn make_rest(&mut self) -> &mut Rest {
        self.rest.get_or_insert_default()
    }
}

impl Holder for Inner {
    #[inline]
    fn cold(link: &Link) -> Self {
        if Self::is_full(link) {
            Self::Full(Box::new(Full { wanted: None, body: Body::cold(link) }))
        } else {
            Self::Words(link.words.clone())
        }
    }

    #[inline]
    fn parts(&self) -> (&[u64], &[Mount], Option<&Rest>) {
        match self {
            Self::Words(words) => (words, &[], None),
            Self::Full(full) => full.body.parts(),
        }
    }

    #[inline]
    fn parts_mut(&mut self) -> (&mut [u64], &mut [Mount], Option<&mut Rest>) {
        match self {
            Self::Words(words) => (words, &mut [], None),
            Self::Full(full) => full.body.parts_mut(),
        }
    }

    fn make_rest(&mut self) -> &mut Rest {
        self.full().body.make_rest()
    }
}

impl KeyInfo {
    pub fn store(&self, value: Value, words: &mut [u64], objects: &mut [Value]) {
        let (offset, count) = (self.offset as usize, self.storage.words() as usize);
        if self.storage == Storage::Object {
            objects[offset] = value;
        } else {
            words[offset..offset + count].copy_from_slice(&super::encode(&value)[..count]);
        }
    }
}

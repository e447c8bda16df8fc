//! The state of one running copy of a tree: the main tree's, or a mounted subtree's.

use std::sync::Arc;

use super::body::{Body, Inner};
use super::{Cursor, Holder, Mount, Scope, View, decode};
use crate::Value;
use crate::game::StateCell;
use crate::library::Link;
use crate::tree::{self, KeyInfo, NodeIndex, ROOT, Storage};
use crate::world::World;

// In this order, what a quick tick reads comes first and lies together.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Frame<H: ?Sized = Inner> {
    pub link: Arc<Link>,
    pub cursor: Cursor,
    pub body: H,
}

/// The main tree's frame, whose body lies in the agent itself.
pub(crate) type MainFrame = Frame<Body>;
pub(crate) type AnyFrame = Frame<dyn Holder>;

impl<H: Holder> Frame<H> {
    /// A cold frame, with each slot's default mounted.
    #[inline]
    pub fn new(link: Arc<Link>) -> Self {
        Self { cursor: Cursor::IDLE, body: H::cold(&link), link }
    }

    /// `first_state` is the agent's cell for a main tree, and the site's for a mounted one.
    #[inline]
    pub fn view<'a>(&'a mut self, around: Around<'a>, first_state: &'a mut StateCell) -> View<'a> {
        View::new(&self.link, &mut self.body, around, first_state)
    }

    /// A view that reaches only the frame's own keys.
    #[inline]
    pub fn view_alone<'a>(&'a mut self, first_state: &'a mut StateCell) -> View<'a> {
        static NO_WORLD: World = World::new();
        self.view((&NO_WORLD, None), first_state)
    }

    /// The link, together with the mounts to change.
    #[inline]
    pub fn mounts_mut(&mut self) -> (&Link, &mut [Mount]) {
        (&self.link, self.body.parts_mut().1)
    }

    /// Sets one of [`Self::own_keys`] without telling anyone, if it has this name and `value` fits it.
    pub fn restore_key(&mut self, name: &str, value: &Value) -> bool {
        let Some(index) = self.link.own_key(crate::key::hash(name)) else { return false };
        let (key, (words, _, rest)) = (&self.link.tree.keys[index as usize], self.body.parts_mut());
        let objects = rest.map_or(&mut [][..], |rest| &mut rest.objects);
        key.ty.admit(value).map(|value| key.store(value, words, objects)).is_some()
    }

    /// Puts every key back to its first value, as one copy.
    pub fn reset_keys(&mut self) {
        let (keys, (words, _, rest)) = (..self.link.tree.key_words as usize, self.body.parts_mut());
        words[keys].copy_from_slice(&self.link.words[keys]);
        if let Some(rest) = rest {
            rest.objects.clone_from_slice(&self.link.objects);
        }
    }
}

/// The keys outside a frame: the world's, and those of the frame that it is mounted in.
pub(crate) type Around<'a> = (&'a World, Option<&'a Scope<'a>>);

impl AnyFrame {
    /// This frame and every one that is mounted in it at any depth, outer ones first.
    pub fn with_inner_frames(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let frame = stack.pop()?;
            stack.extend(frame.mounts().iter().rev().filter_map(Mount::any_frame));
            Some(frame)
        })
    }
}

impl<H: Holder + ?Sized> Frame<H> {
    #[inline]
    pub fn words(&self) -> &[u64] {
        self.body.parts().0
    }

    #[inline]
    pub fn mounts(&self) -> &[Mount] {
        self.body.parts().1
    }

    /// The state cell at `index`, where the one at 0 is `first`.
    pub fn state<'a>(&'a self, index: u32, first: &'a StateCell) -> Option<&'a StateCell> {
        let Some(index) = index.checked_sub(1) else { return Some(first) };
        self.body.parts().2?.more.states.get(index as usize)
    }

    /// The keys that this frame itself stores, with their indices.
    pub fn own_keys(&self) -> impl Iterator<Item = (tree::KeyIndex, &KeyInfo)> {
        (0..).zip(&self.link.tree.keys).filter(|&(index, _)| self.link.keys[index as usize].up == 0)
    }

    /// The value of one of [`Self::own_keys`].
    #[inline]
    pub fn value(&self, key: &KeyInfo) -> Value {
        match (key.storage, self.body.parts().2) {
            (Storage::Object, Some(rest)) => rest.objects[key.offset as usize].clone(),
            _ => decode(key.storage, |index| self.words()[key.offset as usize + index]),
        }
    }

    /// Every node of this frame that has started and not ended.
    pub fn running_nodes(&self) -> Vec<NodeIndex> {
        let nodes = &self.link.tree.nodes;
        let mut running = Vec::new();
        let mut branches = vec![(ROOT, self.cursor)];
        while let Some((branch, at)) = branches.pop() {
            for node in tree::entered(nodes, branch, at) {
                running.push(node);
                let lanes = nodes[node as usize].lanes.clone().map(|lane| Cursor(self.words()[lane as usize] as u32));
                branches.extend(lanes.map(|at| (tree::child_holding(nodes, node, at), at)));
            }
        }
        running
    }
}

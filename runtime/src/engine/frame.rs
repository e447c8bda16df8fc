//! The state of one running copy of a tree: the main tree's, or a mounted subtree's.

use std::cell::Cell;
use std::sync::Arc;

use super::{Cursor, Flow, Mount, Scope, decode};
use crate::Value;
use crate::game::StateCell;
use crate::library::Link;
use crate::tree::{self, KeyInfo, Node, NodeIndex, ROOT, Storage, Tree, Word};

/// A small tree's words lie in its frame, which spares a cache miss whenever a guard looks, and an allocation.
pub(crate) type Words = smallvec::SmallVec<[u64; 8]>;

// In this order, what a quick tick reads comes first and lies together.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Frame {
    pub link: Arc<Link>,
    pub cursor: Cursor,

    /// The running game node's state. Most trees run one at a time, so the first is kept here, in the agent itself.
    pub state: StateCell,
    /// What many trees never need, behind one pointer.
    pub rest: Option<Box<Rest>>,
    /// Its plain keys, then its nodes' state.
    pub words: Words,
}

#[derive(Clone, Default)]
pub(crate) struct Rest {
    pub objects: Box<[Value]>,
    pub more: More,
}

#[derive(Clone, Default)]
pub(crate) struct More {
    pub states: Box<[StateCell]>,
    /// One for each of the tree's sites.
    pub mounts: Box<[Mount]>,
    pub started_in: StartedIn,
}

/// Game nodes that started before the tree was tuned, with the version whose arguments they keep.
pub(crate) type StartedIn = Vec<(NodeIndex, Arc<Tree>)>;

impl Frame {
    /// A cold frame, with each slot's default mounted.
    pub fn new(link: Arc<Link>) -> Self {
        let tree = &link.tree;
        let rest = (tree.objects > 0 || tree.states > 1 || !tree.sites.is_empty()).then(|| {
            let states = (1..tree.states).map(|_| None).collect();
            let mounts = link.sites.iter().map(|site| Mount::new(site.default.clone())).collect();
            Box::new(Rest { objects: link.objects.clone(), more: More { states, mounts, started_in: Vec::new() } })
        });
        Self { cursor: Cursor::IDLE, words: Words::from_slice(&link.words), state: None, rest, link }
    }

    #[inline]
    pub fn view<'a>(&'a mut self, world: &'a [Value], outer: Option<&'a Scope<'a>>) -> View<'a> {
        let (objects, more) = match self.rest.as_deref_mut() {
            Some(Rest { objects, more }) => (&mut objects[..], Some(more)),
            None => (&mut [][..], None),
        };
        let words = Cell::from_mut(&mut self.words[..]).as_slice_of_cells();
        let objects = Cell::from_mut(objects).as_slice_of_cells();
        let scope = Scope { link: &self.link, words, objects, world, outer };
        View { nodes: &self.link.nodes, scope, first_state: &mut self.state, more }
    }

    pub fn mounts(&self) -> &[Mount] {
        self.rest.as_ref().map_or(&[], |rest| &rest.more.mounts)
    }

    /// This frame and every one that is mounted in it at any depth, outer ones first.
    pub fn with_inner_frames(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let frame = stack.pop()?;
            stack.extend(frame.mounts().iter().rev().flat_map(|mount| &mount.frame));
            Some(frame)
        })
    }

    /// The link, together with the mounts to change.
    pub fn mounts_mut(&mut self) -> (&Link, &mut [Mount]) {
        (&self.link, self.rest.as_mut().map_or(&mut [], |rest| &mut rest.more.mounts))
    }

    pub fn state(&self, index: u32) -> Option<&StateCell> {
        let Some(index) = index.checked_sub(1) else { return Some(&self.state) };
        self.rest.as_ref()?.more.states.get(index as usize)
    }

    /// The keys that this frame itself stores, with their indices.
    pub fn own_keys(&self) -> impl Iterator<Item = (tree::KeyIndex, &KeyInfo)> {
        (0..).zip(&self.link.tree.keys).filter(|&(index, _)| self.link.keys[index as usize].up == 0)
    }

    /// The value of one of [`Self::own_keys`].
    #[inline]
    pub fn value(&self, key: &KeyInfo) -> Value {
        match (key.storage, &self.rest) {
            (Storage::Object, Some(rest)) => rest.objects[key.offset as usize].clone(),
            _ => decode(key.storage, |index| self.words[key.offset as usize + index]),
        }
    }

    /// Sets one of [`Self::own_keys`] without telling anyone, if it has this name and `value` fits it.
    pub fn restore_key(&mut self, name: &str, value: &Value) -> bool {
        let link = self.link.clone();
        let Some(key) = link.own_key(crate::key::hash(name)).map(|index| &link.tree.keys[index as usize]) else {
            return false;
        };
        let objects = self.rest.as_mut().map_or(&mut [][..], |rest| &mut rest.objects);
        key.ty.admit(value).map(|value| key.store(value, &mut self.words, objects)).is_some()
    }

    /// Takes the actor keys of a main frame whose tree declares the same keys.
    pub fn copy_actor_keys(&mut self, from: &Self) {
        let objects = self.rest.as_mut().map_or(&mut [][..], |rest| &mut rest.objects);
        for key in from.actor_keys() {
            match key.offset as usize..(key.offset + key.storage.words()) as usize {
                words if words.is_empty() => key.store(from.value(key), &mut [], objects),
                words => words.for_each(|word| self.words[word] = from.words[word]),
            }
        }
    }

    /// Puts every key back to its first value, as one copy.
    pub fn reset_keys(&mut self) {
        let keys = ..self.link.tree.key_words as usize;
        self.words[keys].copy_from_slice(&self.link.words[keys]);
        if let Some(rest) = &mut self.rest {
            rest.objects.clone_from_slice(&self.link.objects);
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
                let lanes = nodes[node as usize].lanes.clone().map(|lane| Cursor(self.words[lane as usize] as u32));
                branches.extend(lanes.map(|at| (tree::child_holding(nodes, node, at), at)));
            }
        }
        running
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

/// What a call to a game node needs of a frame: the keys that it can reach, the first state, and the others.
pub(crate) type GameParts<'p, 'a> = (&'p Scope<'a>, &'p mut StateCell, Option<&'p mut More>);

/// A frame, borrowed for a tick.
pub(crate) struct View<'a> {
    pub nodes: &'a [Node],
    pub scope: Scope<'a>,
    pub first_state: &'a mut StateCell,
    pub more: Option<&'a mut More>,
}

impl<'a> View<'a> {
    #[inline]
    pub fn node(&self, node: NodeIndex) -> &'a Node {
        &self.nodes[node as usize]
    }

    #[inline]
    pub fn children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> + use<'a> {
        tree::children(self.nodes, node)
    }

    /// The child of `node` to tick: the one that `at` points into, or else the first.
    #[inline]
    pub fn current_child(&self, node: NodeIndex, at: Cursor) -> NodeIndex {
        if at.is_idle() { node + 1 } else { tree::child_holding(self.nodes, node, at) }
    }

    #[inline]
    pub fn word(&self, word: Word) -> u64 {
        self.scope.words[word as usize].get()
    }

    #[inline]
    pub fn set_word(&self, word: Word, value: u64) {
        self.scope.words[word as usize].set(value);
    }

    #[inline]
    pub fn time(&self, word: Word) -> f64 {
        f64::from_bits(self.word(word))
    }

    #[inline]
    pub fn set_time(&self, word: Word, time: f64) {
        self.set_word(word, time.to_bits());
    }

    #[inline]
    pub fn lane(&self, lane: Word) -> Cursor {
        Cursor(self.word(lane) as u32)
    }

    #[inline]
    pub fn set_lane(&self, lane: Word, at: Cursor) {
        self.set_word(lane, at.0.into());
    }

    /// Keeps a running child's cursor in `lane`, so that `node` itself is what gets the next tick.
    #[inline]
    pub fn hold(&self, node: NodeIndex, lane: Word, flow: Flow) -> Flow {
        self.set_lane(lane, flow.cursor());
        if flow.is_running() { Flow::running(node) } else { flow }
    }

    /// The keys that a game node can reach, and the state at `index`.
    pub fn game_state(&mut self, index: u32) -> (&Scope<'a>, &mut StateCell) {
        let later = index.checked_sub(1).zip(self.more.as_deref_mut());
        (&self.scope, later.map_or(&mut *self.first_state, |(index, more)| &mut more.states[index as usize]))
    }

    #[inline]
    pub fn game_parts(&mut self) -> GameParts<'_, 'a> {
        (&self.scope, self.first_state, self.more.as_deref_mut())
    }

    /// What is mounted at a site, together with the keys that enclose it.
    #[inline]
    pub fn mount(&mut self, site: u32) -> Option<(&Scope<'a>, &mut Mount)> {
        Some((&self.scope, self.more.as_mut()?.mounts.get_mut(site as usize)?))
    }
}

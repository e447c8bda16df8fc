//! A frame, borrowed for a tick.

use std::cell::Cell;

use super::body::Rest;
use super::{Around, Cursor, Flow, Holder, More, Mount, Scope};
use crate::game::StateCell;
use crate::library::Link;
use crate::tree::{self, Node, NodeIndex, Word};

/// What a call to a game node needs of a frame: the keys that it can reach, the first state, and the others.
pub(crate) type GameParts<'p, 'a> = (&'p Scope<'a>, &'p mut StateCell, Option<&'p mut More>);

pub(crate) struct View<'a> {
    pub nodes: &'a [Node],
    pub scope: Scope<'a>,
    pub first_state: &'a mut StateCell,
    pub more: Option<&'a mut More>,
    pub mounts: &'a mut [Mount],
}

/// The state cell at `index`.
#[inline(always)]
pub(crate) fn state_cell<'s>(index: u32, first: &'s mut StateCell, later: &'s mut [StateCell]) -> &'s mut StateCell {
    index.checked_sub(1).map_or(first, |index| &mut later[index as usize])
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn new(link: &'a Link, body: &'a mut impl Holder, around: Around<'a>, first_state: &'a mut StateCell) -> Self {
        let (words, mounts, rest) = body.parts_mut();
        let (objects, more) = match rest {
            Some(Rest { objects, more }) => {
                std::hint::cold_path();
                (&mut objects[..], Some(more))
            }
            None => (&mut [][..], None),
        };
        let words = Cell::from_mut(words).as_slice_of_cells();
        let objects = Cell::from_mut(objects).as_slice_of_cells();
        let scope = Scope { link, words, objects, world: around.0, outer: around.1 };
        View { nodes: &link.nodes, scope, first_state, more, mounts }
    }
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
        let later = self.more.as_mut().map_or(&mut [][..], |more| &mut more.states);
        (&self.scope, state_cell(index, self.first_state, later))
    }

    #[inline]
    pub fn game_parts(&mut self) -> GameParts<'_, 'a> {
        (&self.scope, self.first_state, self.more.as_deref_mut())
    }

    /// What is mounted at a site, together with the keys that enclose it and the state cell at `state`.
    #[inline]
    pub fn mount(&mut self, site: u32, state: u32) -> Option<(&Scope<'a>, &mut Mount, &mut StateCell)> {
        let later = self.more.as_mut().map_or(&mut [][..], |more| &mut more.states);
        Some((&self.scope, self.mounts.get_mut(site as usize)?, state_cell(state, self.first_state, later)))
    }
}

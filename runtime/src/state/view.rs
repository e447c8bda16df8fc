//! A tree instance, borrowed for a tick.

use std::cell::Cell;

use super::storage::{ColdStorage, PartsMut};
use super::{GameStorage, Mount, OuterScope, Scope, StateCell, Storage};
use crate::bind::BoundTree;
use crate::program::ops::Subtree;
use crate::program::{CellIndex, Cursor, Flow, Node, NodeIndex, SiteIndex, Word, children};

pub(crate) struct InstanceView<'a> {
    pub nodes: &'a [Node],
    pub scope: Scope<'a>,
    pub first_cell: &'a mut StateCell,
    pub game_storage: Option<&'a mut GameStorage>,
    pub mounts: &'a mut [Mount],
}

/// What a call to a game node needs of a view.
pub(crate) struct GameParts<'p> {
    pub scope: &'p Scope<'p>,
    pub first_cell: &'p mut StateCell,
    pub storage: Option<&'p mut GameStorage>,
}

/// The cell at `index`, of an instance whose cells are `first` and then `later`.
#[inline(always)]
pub(crate) fn cell_at<'c>(index: CellIndex, first: &'c mut StateCell, later: &'c mut [StateCell]) -> &'c mut StateCell {
    index.checked_sub(1).map_or(first, |index| &mut later[index as usize])
}

impl<'a> InstanceView<'a> {
    #[inline(always)]
    pub fn new(
        bound: &'a BoundTree,
        storage: &'a mut impl Storage,
        outer: OuterScope<'a>,
        first_cell: &'a mut StateCell,
    ) -> Self {
        let PartsMut { words, mounts, cold } = storage.parts_mut();
        debug_assert_eq!(words.len(), bound.tree.word_count as usize, "the storage was laid out for this tree");
        let (objects, game_storage) = match cold {
            Some(ColdStorage { objects, game }) => {
                std::hint::cold_path();
                (&mut objects[..], Some(game))
            }
            None => (&mut [][..], None),
        };
        let words = Cell::from_mut(words).as_slice_of_cells();
        let objects = Cell::from_mut(objects).as_slice_of_cells();
        Self { nodes: &bound.nodes, scope: Scope { bound, words, objects, outer }, first_cell, game_storage, mounts }
    }

    #[inline]
    pub fn node(&self, node: NodeIndex) -> &'a Node {
        &self.nodes[node as usize]
    }

    #[inline]
    pub fn children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> + use<'a> {
        children(self.nodes, node)
    }

    /// The child of `node` to tick: the one that `at` points into, or else the first.
    #[inline]
    pub fn current_child(&self, node: NodeIndex, at: Cursor) -> NodeIndex {
        if at.is_idle() { node + 1 } else { at.child_of(node, self.nodes) }
    }

    #[inline]
    pub fn word(&self, word: Word) -> u64 {
        self.scope.words[word as usize].get()
    }

    #[inline]
    pub fn set_word(&self, word: Word, value: u64) {
        debug_assert!(word >= self.scope.bound.tree.key_words, "keys are written through the scope");
        self.scope.words[word as usize].set(value);
    }

    /// A word that holds a time on the agent's clock.
    #[inline]
    pub fn time(&self, word: Word) -> f64 {
        f64::from_bits(self.word(word))
    }

    #[inline]
    pub fn set_time(&self, word: Word, time: f64) {
        self.set_word(word, time.to_bits());
    }

    /// A word that holds a child's cursor.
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
    pub fn keep_in_lane(&self, node: NodeIndex, lane: Word, flow: Flow) -> Flow {
        self.set_lane(lane, flow.cursor());
        if flow.is_running() { Flow::running(node) } else { flow }
    }

    pub fn cell(&mut self, index: CellIndex) -> &mut StateCell {
        let later = self.game_storage.as_mut().map_or(&mut [][..], |storage| &mut storage.cells);
        cell_at(index, self.first_cell, later)
    }

    #[inline]
    pub fn game_parts(&mut self) -> GameParts<'_> {
        GameParts { scope: &self.scope, first_cell: self.first_cell, storage: self.game_storage.as_deref_mut() }
    }

    /// What is mounted at a subtree node, with the keys around it and the cell that it borrows.
    #[inline]
    pub fn mount(&mut self, subtree: &Subtree) -> (&Scope<'a>, &mut Mount, &mut StateCell) {
        let later = self.game_storage.as_mut().map_or(&mut [][..], |storage| &mut storage.cells);
        (&self.scope, &mut self.mounts[subtree.site as usize], cell_at(subtree.cell, self.first_cell, later))
    }

    /// As [`Self::mount`], by the site's place.
    pub fn mount_at(&mut self, site: SiteIndex) -> (&Scope<'a>, &mut Mount, &mut StateCell) {
        let later = self.game_storage.as_mut().map_or(&mut [][..], |storage| &mut storage.cells);
        let cell = self.scope.bound.tree.site_cells[site];
        (&self.scope, &mut self.mounts[site], cell_at(cell, self.first_cell, later))
    }
}

//! Where things are on the canvas in one frame. Nodes are known by their index in the layout.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Vec2};
use regraft_formats::Note;

use crate::model::layout::{InMachine, Layout};
use crate::ui::state::OpenTree;

pub struct CanvasFrame<'a> {
    pub tree: OpenTree<'a>,
    pub layout: &'a Layout,
    pub notes: Vec<(&'a Note, Rect)>,
    /// From the tree's coordinates.
    pub to_screen: TSTransform,
    /// The canvas on screen.
    pub screen: Rect,
}

impl CanvasFrame<'_> {
    /// Where a node's wires to its children leave it, if it can take another child.
    pub fn outlet(&self, index: usize) -> Option<Pos2> {
        let placed = &self.layout.nodes[index];
        if !self.tree.has_room_for_child(&placed.node) {
            return None;
        }
        if placed.lists_children
            && let Some([start, ..]) = self.layout.wire(index + 1, |_| Vec2::ZERO)
        {
            return Some(start);
        }
        Some(placed.rect.center_bottom())
    }

    /// Where the wire from its parent reaches a node.
    pub fn inlet(&self, index: usize) -> Pos2 {
        let rect = self.layout.nodes[index].rect;
        if self.layout.is_listed(index) { rect.left_center() } else { rect.center_top() }
    }

    /// Where a drag starts a transition out of a state. On a machine it starts one `from_any` of its states.
    pub fn transition_handle(&self, index: usize, from_any: bool) -> Option<Pos2> {
        let placed = &self.layout.nodes[index];
        let is_state = matches!(placed.in_machine, InMachine::State { .. });
        match (from_any, is_state) {
            (false, _) => is_state.then(|| placed.rect.right_center()),
            (true, _) if !self.layout.is_machine(index) => None,
            // A machine that is itself a state has both.
            (true, true) => Some(placed.rect.left_center()),
            (true, false) => Some(placed.rect.right_center()),
        }
    }

    pub fn node_at(&self, at: Pos2) -> Option<usize> {
        self.layout.nodes.iter().rposition(|placed| placed.rect.expand(4.0).contains(at))
    }

    /// The id of the node at this point, or else of the note.
    pub fn id_at(&self, at: Pos2) -> Option<String> {
        match self.node_at(at) {
            Some(index) => Some(self.layout.nodes[index].node.id.clone()),
            None => self.notes.iter().rfind(|(_, rect)| rect.contains(at)).map(|(note, _)| note.id.clone()),
        }
    }

    /// The ids of the nodes and notes that touch `area`.
    pub fn ids_in(&self, area: Rect) -> impl Iterator<Item = &String> {
        let nodes = self.layout.nodes.iter().map(|placed| (&placed.node.id, placed.rect));
        let notes = self.notes.iter().map(|(note, rect)| (&note.id, *rect));
        nodes.chain(notes).filter(move |(_, rect)| area.intersects(*rect)).map(|(id, _)| id)
    }
}

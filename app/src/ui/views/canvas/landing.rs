//! Where something that is being dragged would land.

use egui::{Pos2, Rangef, Rect, Vec2, vec2};

use super::frame::CanvasFrame;
use crate::model::layout::{Layout, START};
use crate::model::tree_edit::{self, Place};

/// How near to the start marker a branch must be dropped to become the root.
const ROOT_REACH: f32 = 70.0;
/// How far above or below a row of siblings something still counts as in it.
const ROW_REACH: f32 = 25.0;

/// Whether the node with this index is being dragged. Nothing lands on such a node.
type IsMoving<'a> = &'a dyn Fn(usize) -> bool;

#[derive(Clone)]
pub struct Landing {
    pub place: Place,
    /// The node that it goes under, or above.
    pub target: Option<usize>,
    /// A bar that shows the exact spot.
    pub marker: Option<Rect>,
}

impl Landing {
    pub fn root() -> Self {
        Self { place: Place::Root, target: None, marker: Some(Rect::from_two_pos(START + vec2(0.0, 10.0), Pos2::ZERO)) }
    }

    /// With nothing under the pointer, a new node is left unconnected.
    pub fn for_new_node(frame: &CanvasFrame, at: Pos2) -> Self {
        let loose = Self { place: Place::Loose([at.x as i32, at.y as i32 - 12]), target: None, marker: None };
        Self::under_pointer(frame, at, true, &|_| false).unwrap_or(loose)
    }

    /// Where the dragged branches `ids` would go in the tree. None if they would only be drawn elsewhere.
    pub fn for_moved(frame: &CanvasFrame, ids: &[String], held: &str, at: Pos2, shift: Vec2) -> Option<Self> {
        let layout = frame.layout;
        let outermost = tree_edit::outermost(frame.tree.doc, ids);
        let tops: Vec<usize> = outermost.iter().filter_map(|node| layout.index_of(&node.id)).collect();
        let is_moving = |index: usize| tops.iter().any(|&top| (top..layout.nodes[top].end).contains(&index));
        let held = layout.index_of(held)?;
        let held_top = &layout.nodes[tops.iter().copied().rfind(|&top| top <= held)?];
        let parent = held_top.parent;
        if layout.is_transition(held) {
            return None;
        }

        // Over its own parent, or a sibling that can take no child, it is only passing by.
        let is_passed = |target: usize| {
            let placed = &layout.nodes[target];
            let is_full_sibling = placed.parent == parent && !frame.tree.has_room_for_child(&placed.node);
            parent.is_some() && (Some(target) == parent || is_full_sibling)
        };
        let can_wrap = held_top.is_loose && frame.tree.has_room_for_child(&held_top.node);
        if let Some(landing) = Self::under_pointer(frame, at, can_wrap, &is_moving)
            && !landing.target.is_some_and(is_passed)
            && (landing.place != Place::Root || at.distance(START) <= ROOT_REACH)
        {
            return Some(landing);
        }

        // Siblings that are dragged past another sibling change places with it.
        let parent = parent.filter(|_| tops.iter().all(|&top| layout.nodes[top].parent == parent))?;
        let before = Self::among_children(layout, parent, held_top.rect.center(), &is_moving);
        let after = Self::among_children(layout, parent, held_top.rect.center() + shift, &is_moving);
        (after.marker != before.marker).then_some(after)
    }

    /// Under `parent`, among its children where `at` lies.
    pub fn among_children(layout: &Layout, parent: usize, at: Pos2, is_moving: IsMoving) -> Self {
        let axis = usize::from(layout.nodes[parent].lists_children);
        let mut staying = layout.children(parent).filter(|&child| !is_moving(child) && !layout.is_transition(child));
        let top = |child: usize| layout.nodes[child].rect.top();
        // Among children in rows, only those of the pointer's row are told apart from left to right.
        let row = layout.children(parent).map(top).filter(|&top| top <= at.y + ROW_REACH).reduce(f32::max);
        let row = row.or(layout.children(parent).next().map(top)).filter(|_| layout.nodes[parent].wraps_children);
        let comes_after = |&child: &usize| match row {
            Some(row) if (top(child) - row).abs() > ROW_REACH => top(child) > row,
            _ => layout.nodes[child].rect.center()[axis] > at[axis],
        };
        let found = match staying.find(comes_after) {
            Some(next) => Self::beside(layout, next, false),
            None => Self::after_last_child(layout, parent, is_moving),
        };
        found.unwrap_or_else(|| Self::last_under(layout, parent, None))
    }

    fn last_under(layout: &Layout, parent: usize, marker: Option<Rect>) -> Self {
        let place = Place::Child { parent: layout.nodes[parent].node.id.clone(), before: None };
        Self { place, target: Some(parent), marker }
    }

    fn after_last_child(layout: &Layout, parent: usize, is_moving: IsMoving) -> Option<Self> {
        let last = layout.children(parent).filter(|&child| !is_moving(child) && !layout.is_transition(child)).last()?;
        Self::beside(layout, last, true)
    }

    /// Just before or after `sibling`.
    fn beside(layout: &Layout, sibling: usize, is_after: bool) -> Option<Self> {
        let placed = &layout.nodes[sibling];
        let parent = &layout.nodes[placed.parent?].node;
        let before = parent.children.get(placed.rank + usize::from(is_after)).map(|next| next.id.clone());
        let rect = placed.rect;
        let marker = if layout.is_listed(sibling) {
            let y = if is_after { layout.branch_rect(sibling).bottom() + 3.5 } else { rect.top() - 3.5 };
            Rect::from_x_y_ranges(rect.x_range(), Rangef::point(y))
        } else {
            let x = if is_after { rect.right() + 6.0 } else { rect.left() - 6.0 };
            Rect::from_x_y_ranges(Rangef::point(x), rect.y_range())
        };
        let place = Place::Child { parent: parent.id.clone(), before };
        Some(Self { place, target: placed.parent, marker: Some(marker) })
    }

    /// On a node, or else on a wire, or else in the gap beside a node.
    fn under_pointer(frame: &CanvasFrame, at: Pos2, can_wrap: bool, is_moving: IsMoving) -> Option<Self> {
        let layout = frame.layout;
        let is_near = |index: usize| {
            layout.nodes[index].rect.expand(200.0).contains(at) && !is_moving(index) && !layout.is_transition(index)
        };
        let near: Vec<usize> = (0..layout.nodes.len()).rev().filter(|&index| is_near(index)).collect();
        if let Some(&index) = near.iter().find(|&&index| node_core(frame, index).contains(at)) {
            let marker = Self::after_last_child(layout, index, is_moving).and_then(|landing| landing.marker);
            return Some(Self::last_under(layout, index, marker));
        }
        if can_wrap && let Some(landing) = near.iter().find_map(|&index| Self::on_wire(frame, index, at)) {
            return Some(landing);
        }

        let is_in_gap = |index: usize| {
            let gap = if layout.is_listed(index) { vec2(20.0, 14.0) } else { vec2(36.0, 6.0) };
            can_have_siblings(frame, index) && layout.nodes[index].rect.expand2(gap).contains(at)
        };
        let distance = |index: usize| layout.nodes[index].rect.distance_to_pos(at);
        let closest =
            near.into_iter().filter(|&index| is_in_gap(index)).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        if let Some(index) = closest {
            let axis = usize::from(layout.is_listed(index));
            return Self::beside(layout, index, at[axis] > layout.nodes[index].rect.center()[axis]);
        }
        let is_at_start = at.distance(START) < ROOT_REACH || layout.nodes.is_empty();
        (frame.tree.doc.root.is_none() && is_at_start).then(Self::root)
    }

    /// Above the node `index`, if `at` is on its wire.
    fn on_wire(frame: &CanvasFrame, index: usize, at: Pos2) -> Option<Self> {
        let [start, _, last_bend, end] = frame.layout.wire(index, |_| Vec2::ZERO)?;
        // Only a wire's last stretch is its own. The rest is shared with its siblings.
        let stretch = Rect::from_two_pos(if can_have_siblings(frame, index) { last_bend } else { start }, end);
        stretch.expand(7.0).contains(at).then(|| Self {
            place: Place::Above(frame.layout.nodes[index].node.id.clone()),
            target: Some(index),
            marker: Some(stretch),
        })
    }

    /// What would happen, in words.
    pub fn caption(&self, layout: &Layout) -> String {
        let target = self.target.map(|index| layout.nodes[index].label.short()).unwrap_or_default();
        match &self.place {
            Place::Root => tr!("Make it the root"),
            Place::Loose(_) => tr!("Leave it unconnected"),
            Place::Above(_) => tr!("Wrap {0}", target),
            Place::Child { before: Some(before), .. } => {
                tr!("Insert before {0}", layout.get(before).map(|next| next.label.short()).unwrap_or_default())
            }
            Place::Child { before: None, .. } => tr!("Last under {0}", target),
        }
    }
}

fn can_have_siblings(frame: &CanvasFrame, index: usize) -> bool {
    let nodes = &frame.layout.nodes;
    nodes[index].parent.is_some_and(|parent| frame.tree.kinds.child_count(&nodes[parent].node).max != Some(1))
}

/// The part of a node that takes a child. The rest of it, or all of a node that is full, stands for a gap beside it.
fn node_core(frame: &CanvasFrame, index: usize) -> Rect {
    let rect = frame.layout.nodes[index].rect;
    if !can_have_siblings(frame, index) {
        return rect;
    }
    if !frame.tree.has_room_for_child(&frame.layout.nodes[index].node) {
        return Rect::NOTHING;
    }
    rect.shrink2(if frame.layout.is_listed(index) { vec2(0.0, rect.height() * 0.3) } else { vec2(6.0, 0.0) })
}

//! Where something that is being dragged would land.

use egui::{Pos2, Rect, vec2};

use super::Frame;
use crate::model::layout::{Layout, START};
use crate::model::tree_edit::Place;

#[derive(Clone)]
pub struct Landing {
    pub place: Place,
    /// The node that it goes under, or above.
    pub target: Option<usize>,
    /// A bar that shows the exact spot.
    pub marker: Option<Rect>,
}

impl Landing {
    pub fn loose(at: Pos2) -> Self {
        Self { place: Place::Loose([at.x as i32, at.y as i32 - 12]), target: None, marker: None }
    }

    /// Under `parent`, just before or after its child `sibling`.
    pub fn beside(layout: &Layout, sibling: usize, is_after: bool) -> Option<Self> {
        let (placed, rect) = (&layout.nodes[sibling], layout.nodes[sibling].rect);
        let parent = placed.parent?;
        let before =
            layout.nodes[parent].node.children.get(placed.rank + usize::from(is_after)).map(|next| next.id.clone());
        let marker = match (layout.is_listed(sibling), is_after) {
            (true, true) => {
                Rect::from_x_y_ranges(rect.x_range(), egui::Rangef::point(layout.branch_rect(sibling).bottom() + 3.5))
            }
            (true, false) => Rect::from_x_y_ranges(rect.x_range(), egui::Rangef::point(rect.top() - 3.5)),
            (false, _) => Rect::from_x_y_ranges(
                egui::Rangef::point(if is_after { rect.right() + 6.0 } else { rect.left() - 6.0 }),
                rect.y_range(),
            ),
        };
        Some(Self {
            place: Place::Child { parent: layout.nodes[parent].node.id.clone(), before },
            target: Some(parent),
            marker: Some(marker),
        })
    }

    /// Under `parent`, among its children where `at` lies.
    pub fn among_children(layout: &Layout, parent: usize, at: Pos2, is_moving: &dyn Fn(usize) -> bool) -> Self {
        let axis = usize::from(layout.nodes[parent].lists_children);
        let children = || layout.children(parent).filter(|&child| !is_moving(child));
        let next =
            children().find(|&child| layout.nodes[child].rect.center()[axis] > at[axis]).map(|child| (child, false));
        let found = next
            .or(children().last().map(|child| (child, true)))
            .and_then(|(child, is_after)| Self::beside(layout, child, is_after));
        found.unwrap_or_else(|| Self {
            place: Place::Child { parent: layout.nodes[parent].node.id.clone(), before: None },
            target: Some(parent),
            marker: None,
        })
    }

    /// What lies under the pointer: a node, the gap beside one, or a wire.
    pub fn at(frame: &Frame, at: Pos2, wraps: bool, is_moving: &dyn Fn(usize) -> bool) -> Option<Self> {
        let layout = frame.layout;
        let near = || {
            (0..layout.nodes.len())
                .rev()
                .filter(|&index| layout.nodes[index].rect.expand(200.0).contains(at) && !is_moving(index))
        };
        let takes_siblings = |index: usize| {
            let parent = layout.nodes[index].parent.map(|parent| &layout.nodes[parent].node);
            parent.is_some_and(|parent| frame.open.kinds.child_count(parent).max != Some(1))
        };
        let core = |index: usize| {
            let edge = if layout.is_listed(index) { vec2(0.0, 4.0) } else { vec2(6.0, 0.0) };
            layout.nodes[index].rect.shrink2(if takes_siblings(index) { edge } else { edge * 0.0 })
        };
        if let Some(index) = near().find(|&index| core(index).contains(at)) {
            let last = layout
                .children(index)
                .filter(|&child| !is_moving(child))
                .last()
                .and_then(|child| Self::beside(layout, child, true));
            let place = Place::Child { parent: layout.nodes[index].node.id.clone(), before: None };
            return Some(Self { place, target: Some(index), marker: last.and_then(|it| it.marker) });
        }
        // Only a wire's last stretch is its own. The rest is shared with its siblings.
        let stretch = |index: usize| {
            layout
                .wire(index, |_| egui::Vec2::ZERO)
                .map(|wire| Rect::from_two_pos(wire[if takes_siblings(index) { 2 } else { 0 }], wire[3]))
        };
        if let Some((index, wire)) = near()
            .filter(|_| wraps)
            .find_map(|index| Some((index, stretch(index).filter(|it| it.expand(7.0).contains(at))?)))
        {
            return Some(Self {
                place: Place::Above(layout.nodes[index].node.id.clone()),
                target: Some(index),
                marker: Some(wire),
            });
        }
        let reach = |index: usize| {
            layout.nodes[index].rect.expand2(if layout.is_listed(index) { vec2(0.0, 12.0) } else { vec2(36.0, 6.0) })
        };
        let distance = |index: &usize| layout.nodes[*index].rect.distance_to_pos(at);
        let closest = near()
            .filter(|&index| takes_siblings(index) && reach(index).contains(at))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(index) = closest {
            let axis = usize::from(layout.is_listed(index));
            return Self::beside(layout, index, at[axis] > layout.nodes[index].rect.center()[axis]);
        }
        (frame.open.root.is_none() && (at.distance(START) < 70.0 || layout.nodes.is_empty())).then_some(Self::root())
    }

    pub fn root() -> Self {
        Self { place: Place::Root, target: None, marker: Some(Rect::from_two_pos(START + vec2(0.0, 10.0), Pos2::ZERO)) }
    }

    /// What would happen, in words.
    pub fn caption(&self, layout: &Layout) -> String {
        let target = self.target.map(|index| layout.nodes[index].label.short()).unwrap_or_default();
        match &self.place {
            Place::Root => tr!("Make it the root"),
            Place::Loose(_) => tr!("Leave it unconnected"),
            Place::Above(_) => tr!("Wrap {0}", target),
            Place::Child { before: Some(before), .. } => {
                tr!("Insert before {0}", layout.get(before).map(|it| it.label.short()).unwrap_or_default())
            }
            Place::Child { before: None, .. } => tr!("Last under {0}", target),
        }
    }
}

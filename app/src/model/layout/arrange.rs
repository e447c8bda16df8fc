//! Works out where the nodes of a layout go: first each relative to its parent, and then on the canvas.

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use regraft_formats::TreeDoc;

use super::outline::Outline;
use super::{InMachine, LEVEL_GAP, LIST_INDENT, Layout};

pub(super) const SIBLING_GAP: f32 = 12.0;
/// Between a decorator and its only child, which read as one.
const CHAIN_GAP: f32 = 14.0;
/// Between the branches of a list.
const LIST_GAP: f32 = 7.0;
/// What is added to [`LIST_GAP`] between a node and the first row of its own list.
const LIST_HEAD_GAP: f32 = 2.0;
const MAX_LIST_ROWS: usize = 12;
/// Children that are wider than this side by side, about three screens, are spread over several rows.
const MAX_ROW_WIDTH: f32 = 3600.0;
/// The width over the height that those rows aim for.
const PAGE_SHAPE: f32 = 1.7;
/// How near a move by hand can take a node to its parent's bottom edge.
const MIN_LEVEL_GAP: f32 = 4.0;
/// How near a move by hand can take a node's anchor to that of the sibling before it.
const MIN_SIBLING_STEP: f32 = 16.0;

/// Which nodes list their children downwards, instead of spreading them sideways.
#[derive(Clone, Copy)]
pub(super) enum Listing {
    /// None does, in a narrow tree.
    Never,
    /// The tops of small branches do, in a wide tree.
    SmallBranches,
    /// All do, inside a list.
    Always,
}

impl Layout {
    /// Places a node's children relative to the middle of its top edge, and gives the branch's outline.
    pub(super) fn arrange(&mut self, index: usize, listing: Listing) -> Outline {
        let children: Vec<usize> = self.children(index).collect();
        let lists_children = match listing {
            Listing::Never => false,
            Listing::SmallBranches => children.len() > 1 && self.fits_a_column(index),
            Listing::Always => !children.is_empty(),
        };
        self.nodes[index].lists_children = lists_children;
        let size = self.nodes[index].rect.size();
        let mut outline = Outline::default();
        outline.add_rect(Rect::from_min_size(pos2(-size.x / 2.0, 0.0), size));
        if self.is_machine(index) {
            self.arrange_machine(&children, size, listing, &mut outline);
        } else if lists_children {
            self.list_downwards(&children, size, &mut outline);
        } else if !children.is_empty() {
            self.spread_sideways(&children, size, listing, &mut outline);
        }
        outline
    }

    /// Whether a node is one of several branches, and small enough to be a column of its own. A machine can't be in one.
    fn fits_a_column(&self, top: usize) -> bool {
        let mut ancestors = std::iter::successors(self.nodes[top].parent, |&index| self.nodes[index].parent);
        self.nodes[top].end - top <= MAX_LIST_ROWS
            && self.nodes[top..self.nodes[top].end]
                .iter()
                .all(|placed| placed.in_machine == InMachine::No || placed.parent < Some(top))
            && ancestors.any(|index| self.nodes[index].node.children.len() > 1)
    }

    fn list_downwards(&mut self, children: &[usize], parent_size: Vec2, outline: &mut Outline) {
        let mut top = parent_size.y + LIST_GAP + LIST_HEAD_GAP;
        for &child in children {
            let child_outline = self.arrange(child, Listing::Always);
            let place = vec2(LIST_INDENT + (self.nodes[child].rect.width() - parent_size.x) / 2.0, top);
            self.nodes[child].tidy_place = place;
            outline.add_below(&child_outline, place);
            let rows = &self.nodes[child..self.nodes[child].end];
            top += rows.iter().map(|row| row.rect.height() + LIST_GAP + LIST_HEAD_GAP).sum::<f32>() - LIST_HEAD_GAP;
        }
        let left_edge = Rect::from_min_size(pos2(-parent_size.x / 2.0, 0.0), vec2(1.0, top - LIST_GAP));
        outline.add_rect(left_edge);
    }

    fn spread_sideways(&mut self, children: &[usize], parent_size: Vec2, listing: Listing, outline: &mut Outline) {
        // Pack the children from left to right, with the first at 0.
        let mut row = Outline::default();
        let mut x = 0.0_f32;
        let mut boxes = Vec::new();
        for &child in children {
            let child_outline = self.arrange(child, listing);
            x = x.max(row.clearance(&child_outline, SIBLING_GAP));
            row.add_beside(&child_outline, x);
            boxes.push(child_outline.bounds());
            self.nodes[child].tidy_place = vec2(x, 0.0);
        }
        if row.bounds().width() > MAX_ROW_WIDTH && self.wrap_into_rows(children, &boxes, parent_size, outline) {
            return;
        }
        // Centre the row below the parent.
        let middle = (x / 2.0).round();
        let top = parent_size.y + if children.len() == 1 { CHAIN_GAP } else { LEVEL_GAP };
        let shift = vec2(-middle, top);
        for &child in children {
            self.nodes[child].tidy_place += shift;
        }
        outline.add_below(&row, shift);
        let wires = Rect::from_min_max(pos2(-middle, parent_size.y + 8.0), pos2(middle, top));
        outline.add_rect(wires);
    }

    /// Sets children in rows to the right of their parent's wire, unless one row has the best shape. `boxes` has the
    /// bounds of each one's branch, relative to the middle of its top edge.
    fn wrap_into_rows(&mut self, children: &[usize], boxes: &[Rect], parent_size: Vec2, outline: &mut Outline) -> bool {
        let width = boxes.iter().map(|bounds| bounds.width() + SIBLING_GAP).sum::<f32>();
        let height = boxes.iter().map(|bounds| bounds.height() + LEVEL_GAP).fold(0.0, f32::max);
        let area =
            boxes.iter().map(|bounds| (bounds.width() + SIBLING_GAP) * (bounds.height() + LEVEL_GAP)).sum::<f32>();
        if children.len() < 2 || width < 2.0 * PAGE_SHAPE * height {
            return false;
        }
        let row_width = (area * PAGE_SHAPE).sqrt();
        let mut corner = pos2(LIST_INDENT, parent_size.y + LEVEL_GAP);
        let mut page = Rect::from_min_size(pos2(0.0, parent_size.y), Vec2::ZERO);
        for (&child, bounds) in children.iter().zip(boxes) {
            // A branch stays in the row if half of it fits.
            if corner.x > LIST_INDENT && corner.x + bounds.width() / 2.0 > row_width {
                corner = pos2(LIST_INDENT, page.bottom() + LEVEL_GAP);
            }
            self.nodes[child].tidy_place = (corner - bounds.min).round();
            page |= Rect::from_min_size(corner, bounds.size());
            corner.x += bounds.width() + SIBLING_GAP;
        }
        if let Some(parent) = self.nodes[children[0]].parent {
            self.nodes[parent].wraps_children = true;
        }
        outline.add_rect(page);
        true
    }

    /// Gives a branch its places on the canvas, with the moves made by hand. None can take a node past a sibling.
    ///
    /// A node's anchor is the middle of its top edge. `origin` is the anchor of `top`.
    pub(super) fn place_on_canvas(&mut self, top: usize, origin: Pos2, tree: &TreeDoc) {
        // For each parent in the branch, the anchor of its child that was placed last.
        let mut last_anchors: Vec<Option<Pos2>> = vec![None; self.nodes[top].end - top];
        for index in top..self.nodes[top].end {
            let placed = &self.nodes[index];
            let offset = tree.editor.offsets.get(&placed.node.id);
            let offset = offset.map_or(Vec2::ZERO, |&[x, y]| vec2(x as f32, y as f32));
            let parent_anchor = placed.parent.map_or(origin, |parent| self.nodes[parent].rect.center_top());
            let mut anchor = parent_anchor + placed.tidy_place + offset;
            if let Some(parent) = placed.parent.filter(|_| !self.is_transition(index)) {
                debug_assert!((top..index).contains(&parent), "a parent is placed before its children");
                anchor.y = anchor.y.max(self.nodes[parent].rect.bottom() + MIN_LEVEL_GAP);
                match last_anchors[parent - top] {
                    Some(sibling) if self.is_listed(index) => anchor.y = anchor.y.max(sibling.y + MIN_SIBLING_STEP),
                    Some(sibling) if self.nodes[parent].wraps_children && anchor.y > sibling.y + LEVEL_GAP => {}
                    Some(sibling) => anchor.x = anchor.x.max(sibling.x + MIN_SIBLING_STEP),
                    None => {}
                }
                last_anchors[parent - top] = Some(anchor);
            }
            let size = placed.rect.size();
            self.nodes[index].rect = Rect::from_min_size(anchor - vec2(size.x / 2.0, 0.0), size);
        }
    }
}

//! Where each node is drawn. Siblings are always drawn in the order that they run.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use hashbrown::HashTable;
use regraft_formats::{Category, Node, TreeDoc};

use super::kinds::Kinds;
use super::label::Label;

const SIBLING_GAP: f32 = 12.0;
const LEVEL_GAP: f32 = 30.0;
/// Between a decorator and its only child, which read as one.
const CHAIN_GAP: f32 = 14.0;
const LIST_GAP: f32 = 7.0;
const LIST_INDENT: f32 = 24.0;
/// A tree with more leaves than this lists them downwards, so that it stays about as wide as a screen.
const MAX_SPREAD_LEAVES: usize = 8;
const MAX_LIST_ROWS: usize = 12;
/// How far above the root the start marker is.
pub const START: Pos2 = pos2(0.0, -26.0);

pub struct Placed {
    pub node: Arc<Node>,
    pub label: Rc<Label>,
    pub category: Category,
    pub rect: Rect,
    pub parent: Option<usize>,
    /// Its index among its siblings.
    pub rank: usize,
    /// One past its last descendant in the layout.
    pub end: usize,
    pub depth: usize,
    /// Whether its children are listed downwards instead of spread sideways.
    pub lists_children: bool,
    pub is_folded: bool,
    /// Whether it never runs: it is unconnected, or it or a node above is disabled.
    pub is_off: bool,
    pub is_loose: bool,
    /// Kept so that indexing a large layout needn't go to every node for its id.
    id_hash: u64,
    /// Its place relative to its parent's, before any move by hand.
    tidy: Vec2,
    /// Holds its branch, and the wire that leads to it.
    reach: Rect,
}

/// What a layout is made from.
struct Source<'a> {
    tree: &'a TreeDoc,
    kinds: &'a Kinds,
    measure: &'a mut dyn FnMut(&Label) -> Vec2,
    earlier: &'a Layout,
    /// Where in `earlier` the next node is likeliest to be.
    cursor: usize,
}

fn hash_of(id: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(id)
}

impl Source<'_> {
    /// A node's label, category, size and id's hash.
    fn look(&mut self, node: &Arc<Node>) -> (Rc<Label>, Category, Vec2, u64) {
        let is_it = |index: &usize| self.earlier.nodes.get(*index).is_some_and(|it| Arc::ptr_eq(&it.node, node));
        let index = Some(self.cursor).filter(is_it).or_else(|| self.earlier.index_of(&node.id).filter(is_it));
        self.cursor = index.map_or(self.cursor, |index| index + 1);
        // An impulse's label names another node, which may have changed.
        if let Some(same) = index.filter(|_| node.kind != "impulse").map(|index| &self.earlier.nodes[index]) {
            return (same.label.clone(), same.category, same.rect.size().round(), same.id_hash);
        }
        let label = Label::of(node, self.tree, self.kinds);
        let size = (self.measure)(&label);
        (Rc::new(label), self.kinds.category(node), size, hash_of(&node.id))
    }
}

#[derive(Default)]
pub struct Layout {
    /// Parents come before their children.
    pub nodes: Vec<Placed>,
    by_id: HashTable<u32>,
}

/// The outline of a branch: its left and right edge in each band of height, from its top down.
type Outline = Vec<(f32, f32)>;
const BAND: f32 = 8.0;

fn cover(outline: &mut Outline, band: usize, (left, right): (f32, f32)) {
    if outline.len() <= band {
        outline.resize(band + 1, (f32::INFINITY, f32::NEG_INFINITY));
    }
    outline[band] = (outline[band].0.min(left), outline[band].1.max(right));
}

fn cover_rect(outline: &mut Outline, rect: Rect) {
    (((rect.top() / BAND) as usize)..=(rect.bottom() / BAND) as usize)
        .for_each(|band| cover(outline, band, (rect.left(), rect.right())));
}

fn merge(outline: &mut Outline, other: &Outline, shift: Vec2) {
    let first = (shift.y / BAND) as usize;
    for (band, (left, right)) in other.iter().enumerate() {
        (0..2).for_each(|spill| cover(outline, first + band + spill, (left + shift.x, right + shift.x)));
    }
}

impl Layout {
    /// `measure` gives the size of a node with this label. Unchanged nodes take theirs from `earlier`, which must have
    /// been made with the same kinds and in the same language.
    pub fn new(tree: &TreeDoc, kinds: &Kinds, earlier: &Self, measure: &mut dyn FnMut(&Label) -> Vec2) -> Self {
        let mut layout = Self { nodes: Vec::with_capacity(earlier.nodes.len() + 1), by_id: HashTable::new() };
        let mut source = Source { tree, kinds, measure, earlier, cursor: 0 };
        let is_compact = tree
            .root
            .iter()
            .flat_map(|root| root.descendants())
            .filter(|it| it.children.is_empty())
            .nth(MAX_SPREAD_LEAVES)
            .is_some();
        let loose =
            tree.editor.loose.iter().map(|loose| (&loose.node, Some(pos2(loose.at[0] as f32, loose.at[1] as f32))));
        for (top, at) in tree.root.iter().map(|root| (root, None)).chain(loose) {
            let index = layout.nodes.len();
            layout.add(top, None, 0, at.is_some(), &mut source);
            layout.arrange(index, is_compact, false);
            layout.settle(index, at.unwrap_or(Pos2::ZERO), tree);
        }
        for index in (0..layout.nodes.len()).rev() {
            let wire = layout.wire(index, |_| Vec2::ZERO).map_or(Rect::NOTHING, |corners| Rect::from_points(&corners));
            let placed = &mut layout.nodes[index];
            placed.reach |= placed.rect | wire;
            if let (Some(parent), reach) = (placed.parent, placed.reach) {
                layout.nodes[parent].reach |= reach;
            }
        }
        let (nodes, mut by_id) = (&layout.nodes, HashTable::with_capacity(layout.nodes.len()));
        for (index, placed) in (0..).zip(nodes) {
            by_id.insert_unique(placed.id_hash, index, |&other| nodes[other as usize].id_hash);
        }
        Self { by_id, ..layout }
    }

    /// The nodes that, with their wires, may reach into `area`. It passes over whole branches that don't.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = usize> + '_ {
        let next = move |mut index: usize| {
            while !self.nodes.get(index)?.reach.intersects(area) {
                index = self.nodes[index].end;
            }
            Some(index)
        };
        std::iter::successors(next(0), move |index| next(index + 1))
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        self.by_id.find(hash_of(id), |&index| self.nodes[index as usize].node.id == id).map(|&index| index as usize)
    }

    pub fn get(&self, id: &str) -> Option<&Placed> {
        self.nodes.get(self.index_of(id)?)
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + '_ {
        let within = move |child: usize| (child < self.nodes[parent].end).then_some(child);
        std::iter::successors(within(parent + 1), move |&child| within(self.nodes[child].end))
    }

    /// How far a node is drawn from its tidy place, which is less than the file says where a sibling is in the way.
    pub fn offset(&self, index: usize) -> [i32; 2] {
        let placed = &self.nodes[index];
        let offset = placed.rect.center_top()
            - placed.parent.map_or(Pos2::ZERO, |parent| self.nodes[parent].rect.center_top())
            - placed.tidy;
        [offset.x.round() as i32, offset.y.round() as i32]
    }

    pub fn branch_rect(&self, top: usize) -> Rect {
        self.nodes[top..self.nodes[top].end].iter().fold(Rect::NOTHING, |all, placed| all.union(placed.rect))
    }

    pub fn bounds(&self) -> Rect {
        let tops = std::iter::successors(self.nodes.first(), |top| self.nodes.get(top.end));
        tops.fold(Rect::from_center_size(START, vec2(60.0, 20.0)), |all, top| all.union(top.reach))
    }

    /// Whether this node is a row of its parent's list, and so is entered from the left.
    pub fn is_listed(&self, index: usize) -> bool {
        self.nodes[index].parent.is_some_and(|parent| self.nodes[parent].lists_children)
    }

    /// The corners of the wire that leads to a node, from its parent or from the start marker.
    pub fn wire(&self, index: usize, shift: impl Fn(usize) -> Vec2) -> Option<[Pos2; 4]> {
        let placed = &self.nodes[index];
        let to = placed.rect.translate(shift(index));
        let from = match placed.parent {
            Some(parent) => self.nodes[parent].rect.translate(shift(parent)),
            None if placed.is_loose => return None,
            None => Rect::from_pos(START),
        };
        Some(if self.is_listed(index) {
            let (rail, end) = (from.left() + LIST_INDENT / 2.0 - 3.0, to.left_center());
            [pos2(rail, from.bottom()), pos2(rail, end.y), pos2(rail, end.y), end]
        } else {
            let (start, end) = (from.center_bottom(), to.center_top());
            let bus = start.y + ((end.y - start.y) / 2.0).clamp(4.0, LEVEL_GAP / 2.0);
            [start, pos2(start.x, bus), pos2(end.x, bus), end]
        })
    }

    fn add(&mut self, node: &Arc<Node>, parent: Option<usize>, rank: usize, is_loose: bool, source: &mut Source) {
        let (index, (label, category, size, id_hash), above) =
            (self.nodes.len(), source.look(node), parent.map(|parent| &self.nodes[parent]));
        let is_folded = !node.children.is_empty() && source.tree.editor.folded.contains(&node.id);
        self.nodes.push(Placed {
            rect: Rect::from_min_size(Pos2::ZERO, size),
            reach: Rect::NOTHING,
            category,
            is_off: is_loose || node.disabled || above.is_some_and(|above| above.is_off),
            depth: above.map_or(0, |above| above.depth + 1),
            node: node.clone(),
            label,
            parent,
            rank,
            end: 0,
            lists_children: false,
            is_folded,
            is_loose,
            id_hash,
            tidy: Vec2::ZERO,
        });
        for (rank, child) in node.children.iter().enumerate().filter(|_| !is_folded) {
            self.add(child, Some(index), rank, is_loose, source);
        }
        self.nodes[index].end = self.nodes.len();
    }

    /// Whether a node is one of several branches, and small enough to be a column of its own.
    fn is_column(&self, top: usize) -> bool {
        let mut above = std::iter::successors(self.nodes[top].parent, |&index| self.nodes[index].parent);
        self.nodes[top].end - top <= MAX_LIST_ROWS && above.any(|index| self.nodes[index].node.children.len() > 1)
    }

    /// Places a node's children relative to the middle of its top edge, and gives the branch's outline.
    fn arrange(&mut self, index: usize, is_compact: bool, is_in_list: bool) -> Outline {
        let size = self.nodes[index].rect.size();
        let children: Vec<usize> = self.children(index).collect();
        let is_list = children.len() > 1 && self.is_column(index);
        self.nodes[index].lists_children = !children.is_empty() && (is_in_list || (is_compact && is_list));
        let mut outline = Outline::new();
        cover_rect(&mut outline, Rect::from_min_size(pos2(-size.x / 2.0, 0.0), size));
        if self.nodes[index].lists_children {
            let mut top = size.y + LIST_GAP + 2.0;
            for child in children {
                let inner = self.arrange(child, is_compact, true);
                let shift = vec2(LIST_INDENT + (self.nodes[child].rect.width() - size.x) / 2.0, top);
                self.nodes[child].tidy = shift;
                merge(&mut outline, &inner, shift);
                top += (child..self.nodes[child].end)
                    .map(|row| self.nodes[row].rect.height() + LIST_GAP + 2.0)
                    .sum::<f32>()
                    - 2.0;
            }
            cover_rect(&mut outline, Rect::from_min_size(pos2(-size.x / 2.0, 0.0), vec2(1.0, top - LIST_GAP)));
            return outline;
        }
        let (mut row, mut places) = (Outline::new(), Vec::new());
        for &child in &children {
            let inner = self.arrange(child, is_compact, false);
            let clearances = row.iter().zip(&inner).map(|(placed, next)| placed.1 - next.0 + SIBLING_GAP);
            let x = clearances.fold(places.last().copied().unwrap_or(0.0), f32::max);
            inner.iter().enumerate().for_each(|(band, (left, right))| cover(&mut row, band, (left + x, right + x)));
            places.push(x);
        }
        let middle = (places.last().copied().unwrap_or_default() / 2.0).round();
        let top = size.y + if children.len() == 1 { CHAIN_GAP } else { LEVEL_GAP };
        for (&child, x) in children.iter().zip(&places) {
            self.nodes[child].tidy = vec2(x - middle, top);
        }
        merge(&mut outline, &row, vec2(-middle, top));
        if !children.is_empty() {
            cover_rect(&mut outline, Rect::from_min_max(pos2(-middle, size.y + 8.0), pos2(middle, top)));
        }
        outline
    }

    /// Gives a branch its final places, with the moves made by hand. None can take a node past a sibling.
    fn settle(&mut self, top: usize, at: Pos2, tree: &TreeDoc) {
        let mut previous_sibling: Vec<Option<Pos2>> = vec![None; self.nodes[top].end - top];
        for index in top..self.nodes[top].end {
            let placed = &self.nodes[index];
            let offset =
                tree.editor.offsets.get(&placed.node.id).map_or(Vec2::ZERO, |&[x, y]| vec2(x as f32, y as f32));
            let mut anchor =
                placed.parent.map_or(at, |parent| self.nodes[parent].rect.center_top()) + placed.tidy + offset;
            if let Some(parent) = placed.parent {
                anchor.y = anchor.y.max(self.nodes[parent].rect.bottom() + 4.0);
                match previous_sibling[parent - top] {
                    Some(previous) if self.is_listed(index) => anchor.y = anchor.y.max(previous.y + 16.0),
                    Some(previous) => anchor.x = anchor.x.max(previous.x + 16.0),
                    None => {}
                }
                previous_sibling[parent - top] = Some(anchor);
            }
            let size = placed.rect.size();
            self.nodes[index].rect = Rect::from_min_size(anchor - vec2(size.x / 2.0, 0.0), size);
        }
    }
}

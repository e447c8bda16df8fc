//! Where each node is drawn. Siblings are always drawn in the order that they run.

mod arrange;
mod machine;
mod outline;

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use hashbrown::HashTable;
use regraft_formats::{Category, Node, TreeDoc};

use self::arrange::Listing;
pub use self::machine::{InMachine, arrowhead};
use super::kinds::Kinds;
use super::label::Label;
use super::transitions::is_machine;
use super::tree_edit::jumps;

/// Between a node and its children, when they are spread sideways.
const LEVEL_GAP: f32 = 30.0;
const LIST_INDENT: f32 = 24.0;
/// A tree with more leaves than this lists them downwards, so that it stays about as wide as a screen.
const MAX_SPREAD_LEAVES: usize = 8;
/// How far above the root the start marker is.
pub const START: Pos2 = pos2(0.0, -26.0);

/// One node on the canvas.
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
    /// Whether its children are spread over several rows, like the words of a page.
    pub wraps_children: bool,
    pub is_folded: bool,
    /// Whether it never runs: it is unconnected, or it or a node above is disabled.
    pub is_off: bool,
    pub is_loose: bool,
    pub in_machine: InMachine,
    /// Kept so that indexing a large layout needn't go to every node for its id.
    id_hash: u64,
    /// Whether it jumps to another node. Its label then names that node, and so can change while it doesn't.
    is_jump: bool,
    /// Its place relative to its parent's, before any move by hand.
    tidy_place: Vec2,
    /// Holds its branch, and the wire that leads to it.
    branch_bounds: Rect,
}

/// What a layout is made from.
struct Inputs<'a> {
    tree: &'a TreeDoc,
    kinds: &'a Kinds,
    measure: &'a mut dyn FnMut(&Label) -> Vec2,
    earlier: &'a Layout,
    /// Where in `earlier` the next node is likeliest to be.
    next_in_earlier: usize,
}

/// What is slow to work out about a node, and so is taken from the earlier layout if the node hasn't changed.
struct Appearance {
    label: Rc<Label>,
    category: Category,
    size: Vec2,
    id_hash: u64,
    is_jump: bool,
}

fn hash_of(id: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(id)
}

impl<'a> Inputs<'a> {
    /// The place of `node` in the earlier layout, if it was there and hasn't changed.
    fn find_unchanged(&mut self, node: &Arc<Node>) -> Option<&'a Placed> {
        let earlier = self.earlier;
        let is_same = |&index: &usize| earlier.nodes.get(index).is_some_and(|placed| Arc::ptr_eq(&placed.node, node));
        let index =
            Some(self.next_in_earlier).filter(is_same).or_else(|| earlier.index_of(&node.id).filter(is_same))?;
        self.next_in_earlier = index + 1;
        Some(&earlier.nodes[index])
    }

    fn appearance(&mut self, node: &Arc<Node>) -> Appearance {
        if let Some(same) = self.find_unchanged(node).filter(|same| !same.is_jump) {
            return Appearance {
                label: same.label.clone(),
                category: same.category,
                size: same.rect.size().round(),
                id_hash: same.id_hash,
                is_jump: false,
            };
        }
        let label = Label::of(node, self.tree, self.kinds);
        Appearance {
            size: (self.measure)(&label),
            label: Rc::new(label),
            category: self.kinds.category(node),
            id_hash: hash_of(&node.id),
            is_jump: jumps(node, self.kinds).next().is_some(),
        }
    }
}

#[derive(Default)]
pub struct Layout {
    /// Parents come before their children.
    pub nodes: Vec<Placed>,
    /// Indices into `nodes`, found by the hash of a node's id.
    by_id: HashTable<u32>,
}

impl Layout {
    /// `measure` gives the size of a node with this label. Unchanged nodes take theirs from `earlier`, which must have
    /// been made with the same kinds and in the same language.
    pub fn new(tree: &TreeDoc, kinds: &Kinds, earlier: &Self, measure: &mut dyn FnMut(&Label) -> Vec2) -> Self {
        let mut layout = Self { nodes: Vec::with_capacity(earlier.nodes.len() + 1), by_id: HashTable::new() };
        let mut inputs = Inputs { tree, kinds, measure, earlier, next_in_earlier: 0 };
        let mut leaves = tree.root.iter().flat_map(|root| root.descendants()).filter(|node| node.children.is_empty());
        let listing = if leaves.nth(MAX_SPREAD_LEAVES).is_some() { Listing::SmallBranches } else { Listing::Never };
        let mut add_top = |top: &Arc<Node>, origin: Pos2, is_loose: bool| {
            let index = layout.nodes.len();
            layout.add_branch(top, None, 0, is_loose, &mut inputs);
            layout.arrange(index, listing);
            layout.place_on_canvas(index, origin, tree);
        };
        if let Some(root) = &tree.root {
            add_top(root, Pos2::ZERO, false);
        }
        for loose in &tree.editor.loose {
            add_top(&loose.node, pos2(loose.at[0] as f32, loose.at[1] as f32), true);
        }
        layout.find_branch_bounds();
        layout.index_ids();
        layout
    }

    fn find_branch_bounds(&mut self) {
        // Backwards, so that a node's children are done before it.
        for index in (0..self.nodes.len()).rev() {
            let wire = self.wire(index, |_| Vec2::ZERO).map_or(Rect::NOTHING, |corners| Rect::from_points(&corners));
            let wire = if self.is_machine(index) { wire | self.machine_frame(index, |_| Vec2::ZERO) } else { wire };
            let placed = &mut self.nodes[index];
            placed.branch_bounds |= placed.rect | wire;
            let bounds = placed.branch_bounds;
            if let Some(parent) = placed.parent {
                self.nodes[parent].branch_bounds |= bounds;
            }
        }
    }

    fn index_ids(&mut self) {
        self.by_id = HashTable::with_capacity(self.nodes.len());
        for (index, placed) in (0..).zip(&self.nodes) {
            self.by_id.insert_unique(placed.id_hash, index, |&other| self.nodes[other as usize].id_hash);
        }
    }

    /// The nodes that, with their wires, may reach into `area`. It passes over whole branches that don't.
    pub fn near(&self, area: Rect) -> impl Iterator<Item = usize> + '_ {
        let next = move |mut index: usize| {
            while !self.nodes.get(index)?.branch_bounds.intersects(area) {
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
            - placed.tidy_place;
        [offset.x.round() as i32, offset.y.round() as i32]
    }

    pub fn branch_rect(&self, top: usize) -> Rect {
        self.nodes[top..self.nodes[top].end].iter().fold(Rect::NOTHING, |all, placed| all.union(placed.rect))
    }

    pub fn bounds(&self) -> Rect {
        let tops = std::iter::successors(self.nodes.first(), |top| self.nodes.get(top.end));
        tops.fold(Rect::from_center_size(START, vec2(60.0, 20.0)), |all, top| all.union(top.branch_bounds))
    }

    /// Whether this node is a row of its parent's list, and so is entered from the left.
    pub fn is_listed(&self, index: usize) -> bool {
        self.nodes[index].parent.is_some_and(|parent| self.nodes[parent].lists_children)
    }

    /// The corners of the wire that leads to a node, from its parent or from the start marker. `shift` says how
    /// far each node is being dragged.
    pub fn wire(&self, index: usize, shift: impl Fn(usize) -> Vec2) -> Option<[Pos2; 4]> {
        let placed = &self.nodes[index];
        let to = placed.rect.translate(shift(index));
        let from = match placed.parent {
            // A machine has a frame around its children, and a wire only to the state that it starts in.
            _ if !matches!(placed.in_machine, InMachine::No | InMachine::State { is_first: true }) => return None,
            Some(parent) => self.nodes[parent].rect.translate(shift(parent)),
            None if placed.is_loose => return None,
            None => Rect::from_pos(START),
        };
        Some(if self.is_listed(index) {
            let rail_x = from.left() + LIST_INDENT / 2.0 - 3.0;
            let end = to.left_center();
            [pos2(rail_x, from.bottom()), pos2(rail_x, end.y), pos2(rail_x, end.y), end]
        } else {
            let start = from.center_bottom();
            let end = to.center_top();
            let drop = ((end.y - start.y) / 2.0).clamp(4.0, LEVEL_GAP / 2.0);
            let is_in_rows = placed.parent.is_some_and(|parent| self.nodes[parent].wraps_children);
            let crossbar_y = if is_in_rows { end.y - drop } else { start.y + drop };
            [start, pos2(start.x, crossbar_y), pos2(end.x, crossbar_y), end]
        })
    }

    /// Appends `node` and its unfolded descendants, with their sizes but no places yet.
    fn add_branch(
        &mut self,
        node: &Arc<Node>,
        parent: Option<usize>,
        rank: usize,
        is_loose: bool,
        inputs: &mut Inputs,
    ) {
        let index = self.nodes.len();
        let Appearance { label, category, size, id_hash, is_jump } = inputs.appearance(node);
        let above = parent.map(|parent| &self.nodes[parent]);
        let is_folded = !node.children.is_empty() && inputs.tree.editor.folded.contains(&node.id);
        self.nodes.push(Placed {
            rect: Rect::from_min_size(Pos2::ZERO, size),
            branch_bounds: Rect::NOTHING,
            category,
            is_off: is_loose || node.disabled || above.is_some_and(|above| above.is_off),
            depth: above.map_or(0, |above| above.depth + 1),
            node: node.clone(),
            label,
            parent,
            rank,
            end: 0,
            lists_children: false,
            wraps_children: false,
            is_folded,
            is_loose,
            in_machine: InMachine::No,
            id_hash,
            is_jump,
            tidy_place: Vec2::ZERO,
        });
        if !is_folded {
            for (rank, child) in node.children.iter().enumerate() {
                self.add_branch(child, Some(index), rank, is_loose, inputs);
            }
        }
        self.nodes[index].end = self.nodes.len();
        if !node.children.is_empty() && is_machine(node, inputs.kinds) {
            self.mark_states(index, inputs.kinds);
        }
    }
}

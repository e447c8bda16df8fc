//! Works out all that follows from a tree's nodes, for the compiler and for a bundle alike.

use std::sync::Arc;

use foldhash::HashSet;

use super::ops::{AfterChild, GameControl, GameLeaf};
use super::{
    CellIndex, Interface, KeySource, Layout, Migrations, Node, NodeIndex, NodeName, Op, Outcome, ROOT, Site, Tested,
    Top, Tree, Word, first_step,
};

/// What a tree is made from. [`Tree`] describes the fields.
pub(crate) struct TreeParts {
    pub interface: Interface,
    pub nodes: Vec<Node>,
    pub layout: Layout,
    pub top: Top,
    /// The nodes that look at their branches again when keys change.
    pub watchers: HashSet<NodeIndex>,
    pub words_not_in_format_1: Box<[Word]>,
    pub chosen_tags: Option<Word>,
    pub key_words: u32,
    pub word_count: u32,
    pub object_count: u32,
    pub shape: u64,
}

impl TreeParts {
    pub fn assemble(self) -> Tree {
        let Self { interface, mut nodes, layout, .. } = self;
        add_shortcuts(&mut nodes, &self.watchers);
        find_reset_targets(&mut nodes, &layout);
        mark_twins(&mut nodes, &interface.sites);
        let mut site_cells = vec![0; interface.sites.len()].into_boxed_slice();
        let cell_count = hand_out_cells(&mut nodes, ROOT, 0, &mut site_cells);
        let group_keys = (0..).zip(interface.keys.iter()).filter(|(_, key)| key.source == KeySource::Group);
        let mut watchers = nodes.iter().flat_map(|node| match &node.op {
            Op::Selector(selector) => &selector.watchers[..],
            _ => &[],
        });
        let progress_words = (0..).zip(&nodes).filter_map(|(index, node)| Some((index, node.op.progress_word()?)));
        Tree {
            top: self.top,
            tested: Tested::of(&nodes, &interface.keys),
            watch_words: watchers.clone().map(|watcher| watcher.watch).collect(),
            watches_mounts: watchers.any(|watcher| watcher.site.is_some()),
            progress_words: progress_words.collect(),
            group_keys: group_keys.map(|(index, _)| index).collect(),
            words_not_in_format_1: self.words_not_in_format_1,
            nodes: nodes.into(),
            layout: Arc::new(layout),
            migrations: Migrations::default(),
            chosen_tags: self.chosen_tags,
            key_words: self.key_words,
            word_count: self.word_count,
            object_count: self.object_count,
            cell_count,
            site_cells,
            shape: self.shape,
            interface,
        }
    }
}

/// Gives a cell from `first` on to each node under `top` that needs one, and gives the next that is free. Nodes that
/// never run at the same time share one.
fn hand_out_cells(nodes: &mut [Node], top: NodeIndex, first: CellIndex, site_cells: &mut [CellIndex]) -> CellIndex {
    let node = &mut nodes[top as usize];
    let mut first_below = first;
    match &mut node.op {
        Op::GameLeaf(GameLeaf(game)) | Op::GameControl(GameControl(game)) if game.has_state => {
            game.cell = first;
            first_below += 1;
        }
        Op::Subtree(subtree) => {
            subtree.cell = first;
            site_cells[subtree.site as usize] = first;
            first_below += 1;
        }
        _ => {}
    }
    let run_together = node.op.runs_children_together();
    let end = node.end;
    let mut next_free = first_below;
    let mut child = top + 1;
    while child < end {
        let start = if run_together { next_free } else { first_below };
        next_free = next_free.max(hand_out_cells(nodes, child, start, site_cells));
        child = nodes[child as usize].end;
    }
    next_free
}

fn mark_twins(nodes: &mut [Node], sites: &[Site]) {
    let borrowed: HashSet<_> = sites.iter().filter(|site| site.copy != 0).map(|site| &site.node_id).collect();
    for site in sites.iter().filter(|site| borrowed.contains(&site.node_id)) {
        if let Op::Subtree(subtree) = &mut nodes[site.node as usize].op {
            subtree.has_twins = true;
        }
    }
}

/// A `reset` may name a node that comes after it.
fn find_reset_targets(nodes: &mut [Node], layout: &Layout) {
    for node in nodes {
        if let Op::Reset(reset) = &mut node.op {
            let is_target = |name: &NodeName| name.id == reset.target_id && name.copy == layout.node(ROOT).copy;
            let position = layout.nodes.iter().position(is_target);
            reset.target = position.map(|position| position as NodeIndex);
        }
    }
}

/// Fills in what each node knows of those above it, so that a tick needn't climb to ask them.
fn add_shortcuts(nodes: &mut [Node], watchers: &HashSet<NodeIndex>) {
    let ignores_abort = |node: &Node| node.op.after_child(Outcome::Success) != AfterChild::Tick;
    nodes[0].ignores_abort = ignores_abort(&nodes[0]);
    for index in 1..nodes.len() {
        let parent_index = nodes[index].parent;
        debug_assert!((parent_index as usize) < index, "a parent comes before its children");
        let parent = &nodes[parent_index as usize];
        let sibling = nodes[index].end;
        let after = |outcome, after_parent| match parent.op.after_child(outcome) {
            AfterChild::NextChild if sibling < parent.end => first_step(nodes, sibling),
            AfterChild::NextChild | AfterChild::SameResult => after_parent,
            AfterChild::Tick => Node::PARENT_DECIDES,
        };
        let after_success = after(Outcome::Success, parent.after_success);
        let after_failure = after(Outcome::Failure, parent.after_failure);
        let watched_by = if watchers.contains(&parent_index) { parent_index } else { parent.watched_by };
        let ancestors_ignore_abort = parent.ignores_abort && parent.ancestors_ignore_abort;

        let node = &mut nodes[index];
        node.after_success = after_success;
        node.after_failure = after_failure;
        node.watched_by = watched_by;
        node.ignores_abort = ignores_abort(node);
        node.ancestors_ignore_abort = ancestors_ignore_abort;
    }
}

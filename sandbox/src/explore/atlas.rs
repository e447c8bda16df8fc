//! Numbers the nodes of all the project's trees, and says what each is.

use foldhash::HashMap;
use regraft::{Checker, NodeRef};
use regraft_formats::{ChildOrder, Node, NodeAddress, ParamType, Role, Sources};

/// Parents come first, so a branch is the range from its top to that one's `end`.
pub(super) struct Atlas<'a> {
    pub places: Vec<Place<'a>>,
    by_tree_and_id: HashMap<&'a str, HashMap<&'a str, usize>>,
}

pub(super) struct Place<'a> {
    pub tree: &'a str,
    pub doc: &'a Node,
    pub parent: Option<usize>,
    pub end: usize,
    pub role: Role,
    pub is_games: bool,
    /// Whether it interrupts a branch to start another, and not because time is up or the job is done.
    pub interrupts_by_choice: bool,
    /// Whether a node above it starts it again in every tick.
    pub is_under_reactive: bool,
    /// The first node of its tree that asks the game the same question. They all get one answer.
    pub twin: usize,
    /// The tree that it runs or swaps in.
    pub named_tree: Option<&'a str>,
    /// The slot that it swaps.
    pub swapped_slot: Option<&'a str>,
}

impl<'a> Atlas<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let kinds = Checker::new(sources.clone());
        let mut atlas = Self { places: Vec::new(), by_tree_and_id: HashMap::default() };
        for name in sources.tree_names() {
            if let Some(root) = sources.tree(name).and_then(|tree| tree.root.as_deref()) {
                atlas.add(name, root, None, false, &kinds);
            }
        }
        atlas
    }

    fn add(&mut self, tree: &'a str, doc: &'a Node, parent: Option<usize>, is_under_reactive: bool, kinds: &Checker) {
        let Some(kind) = kinds.kind(&doc.kind).filter(|_| !doc.disabled) else { return };
        let description = kind.description;
        let traits = &description.traits;
        let index = self.places.len();
        let is_games = kind.file.is_some();
        let asks_the_same =
            |&other: &usize| self.places[other].doc.kind == doc.kind && self.places[other].doc.args == doc.args;
        let in_tree = (0..index).rev().take_while(|&other| self.places[other].tree == tree);
        let twin = in_tree.take_while(|_| is_games && description.role == Role::Condition).find(asks_the_same);
        self.places.push(Place {
            tree,
            doc,
            parent,
            end: index,
            role: description.role,
            is_games,
            interrupts_by_choice: !traits.has_deadline && traits.child_order != ChildOrder::Together,
            is_under_reactive,
            twin: twin.map_or(index, |other| self.places[other].twin),
            named_tree: description.text_of_type(doc, &ParamType::Tree),
            swapped_slot: description.text_of_type(doc, &ParamType::Slot),
        });
        self.by_tree_and_id.entry(tree).or_default().insert(&doc.id, index);
        for child in &doc.children {
            self.add(tree, child, Some(index), is_under_reactive || traits.is_reactive, kinds);
        }
        self.places[index].end = self.places.len();
    }

    pub fn find(&self, tree: &str, id: &str) -> Option<usize> {
        self.by_tree_and_id.get(tree)?.get(id).copied()
    }

    pub fn of(&self, node: &NodeRef) -> Option<usize> {
        self.find(&node.tree, &node.id)
    }

    pub fn address(&self, node: usize) -> NodeAddress {
        NodeAddress { tree: self.places[node].tree.to_owned(), node: self.places[node].doc.id.clone() }
    }

    pub fn branch(&self, top: usize) -> std::ops::Range<usize> {
        top..self.places[top].end
    }

    /// The nodes of a branch, and of the trees that it names, at any depth.
    pub fn branch_with_subtrees(&self, top: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> = self.branch(top).collect();
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            let inner = self.places[node].named_tree.and_then(|tree| self.by_tree_and_id.get(tree)?.values().min());
            if let Some(&root) = inner.filter(|root| !nodes.contains(root)) {
                nodes.extend(self.branch(root));
            }
            next += 1;
        }
        nodes
    }
}

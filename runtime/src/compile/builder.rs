//! Compiles one node. Each kind's own function gets a [`Builder`], and says what it needs.

use std::sync::Arc;

use regraft_formats::{self as formats, MAX_DEPTH, NodeDescription, Problem, Role, did_you_mean};

use super::{Compiler, MAX_NODES, unknown_fields};
use crate::library::{Declarations, Kind};
use crate::nodes::{self, After, Op};
use crate::tree::{Node, NodeIndex, Outcomes, Site, SwapTarget, TREE_ENDS, UNOBSERVED, Word};

const NODE_FIELDS: [&str; 11] =
    ["id", "kind", "name", "comment", "warnings", "disabled", "tags", "args", "branch", "remap", "children"];

/// Whether a node decides, for a selector above it, if its branch is relevant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Rank {
    None,
    Selector,
    PriorityList,
}

/// A compiled branch, as its parent sees it.
pub(crate) struct Child<'a> {
    pub index: NodeIndex,
    pub doc: &'a formats::Node,
    pub outcomes: Outcomes,
    /// The gates at its top that pre-empt later siblings, outermost first.
    pub gates: Vec<NodeIndex>,
}

pub(crate) struct Builder<'c, 'a> {
    pub(super) compiler: &'c mut Compiler<'a>,
    pub doc: &'a formats::Node,
    pub description: &'a NodeDescription,
    pub index: NodeIndex,
    pub rank: Rank,
    /// How the node can finish. Any way, unless its kind knows better.
    pub outcomes: Outcomes,
    pub gates: Vec<NodeIndex>,
    has_children: bool,
}

/// Whether a branch is left out: it is disabled, or all its children are.
fn is_off(node: &formats::Node) -> bool {
    node.disabled || (!node.children.is_empty() && node.children.iter().all(|child| is_off(child)))
}

// `branch` and `untagged` recurse once for each level of a tree. What needn't be on the stack meanwhile has a function
// of its own, because a debug build gives every temporary its own room.
impl<'a> Compiler<'a> {
    pub(super) fn branch(&mut self, doc: &'a formats::Node, parent: NodeIndex, rank: Rank) -> Child<'a> {
        // A branch that can't be left out, such as the root, still needs something in its place.
        if is_off(doc) {
            return self.stand_in(doc, parent, nodes::nothing);
        }
        if doc.tags.require.is_empty() && doc.tags.forbid.is_empty() {
            return self.untagged(doc, parent, rank);
        }
        let mut builder = self.begin(doc, parent, rank, "tags");
        let op = nodes::tag_gate(&mut builder);
        let mut child = builder.compiler.untagged(doc, builder.index, rank);
        builder.gates.append(&mut child.gates);
        builder.outcomes = child.outcomes.or(Outcomes::only(false));
        builder.hide();
        builder.finish(op)
    }

    fn untagged(&mut self, doc: &'a formats::Node, parent: NodeIndex, rank: Rank) -> Child<'a> {
        self.path.push(doc);
        let mut builder = self.begin(doc, parent, rank, &doc.kind);
        let op = match builder.look_up_kind() {
            Some(kind) => kind.compile(&mut builder),
            None => nodes::nothing(),
        };
        let child = builder.finish(op);
        self.path.pop();
        child
    }

    pub(super) fn stand_in(&mut self, doc: &'a formats::Node, parent: NodeIndex, op: fn() -> Op) -> Child<'a> {
        let mut builder = self.begin(doc, parent, Rank::None, "off");
        builder.hide();
        builder.finish(op())
    }

    fn begin(&mut self, doc: &'a formats::Node, parent: NodeIndex, rank: Rank, what: &str) -> Builder<'_, 'a> {
        let index = self.nodes.len() as NodeIndex;
        let (acts, passes_on, hidden) = Default::default();
        self.nodes.push(Node {
            op: nodes::nothing(),
            parent,
            end: 0,
            then: [TREE_ENDS; 2],
            lanes: 0..0,
            acts,
            observer: UNOBSERVED,
            passes_on,
            ancestors_pass_on: true,
            hidden,
        });
        self.size += 1;
        self.ids.push(doc.id.as_str().into());
        self.depth = self.depth.max(self.path.len() as u32);
        self.shape(what);
        let description = &self.declarations.unknown_kind;
        let (outcomes, gates) = (Outcomes::ANY, Vec::new());
        Builder { compiler: self, doc, description, index, rank, outcomes, gates, has_children: false }
    }
}

impl<'a> Builder<'_, 'a> {
    /// Finds the node's kind, and checks the node against its description.
    fn look_up_kind(&mut self) -> Option<&'a Kind> {
        let (doc, kinds) = (self.doc, &self.declarations().kinds);
        if !doc.unknown.is_empty() {
            let unknown = unknown_fields(self.compiler.file, &doc.unknown, &NODE_FIELDS, &[]);
            self.compiler.problems.extend(unknown.into_iter().map(|problem| problem.on_node(&doc.id)));
        }
        for warning in &doc.warnings {
            self.warn(doc, &["warnings"], warning, "make sure that the node does what you need, and dismiss this");
        }
        let Some(kind) = kinds.get(&doc.kind) else {
            let otherwise = "declare it in a .nodes.json file, or register it in the game";
            let fix = did_you_mean(&doc.kind, kinds.keys().map(String::as_str), otherwise);
            self.error(&["kind"], format!("there is no node kind `{}`", doc.kind), fix);
            return None;
        };
        self.description = &kind.description;
        self.check_args();
        self.check_child_count();
        Some(kind)
    }

    fn finish(&mut self, op: Op) -> Child<'a> {
        if !self.has_children {
            self.children(Rank::None);
        }
        self.compiler.shape("end");
        let end = self.compiler.nodes.len() as NodeIndex;
        let node = self.node();
        node.passes_on = !matches!(op.after_child(true), After::Tick);
        (node.op, node.end) = (op, end);
        Child { index: self.index, doc: self.doc, outcomes: self.outcomes, gates: std::mem::take(&mut self.gates) }
    }

    pub fn declarations(&self) -> &'a Declarations {
        self.compiler.declarations
    }

    pub fn title(&self) -> String {
        self.description.title_for(&self.doc.kind)
    }

    pub fn error(&mut self, field: &[&str], message: impl Into<String>, fix: impl Into<String>) {
        self.report(Problem::error(self.compiler.file, message).on_node(&self.doc.id).in_field(field).with_fix(fix));
    }

    pub fn warn(&mut self, node: &formats::Node, field: &[&str], message: impl Into<String>, fix: impl Into<String>) {
        self.report(Problem::warning(self.compiler.file, message).on_node(&node.id).in_field(field).with_fix(fix));
    }

    pub(super) fn report(&mut self, problem: Problem) {
        self.compiler.problems.push(problem);
    }

    fn node(&mut self) -> &mut Node {
        &mut self.compiler.nodes[self.index as usize]
    }

    /// A node below this one.
    pub fn compiled(&self, node: NodeIndex) -> &Op {
        &self.compiler.nodes[node as usize].op
    }

    fn hide(&mut self) {
        self.has_children = true;
        self.node().hidden = true;
    }

    /// Starting this node does something, so a search stops short of it.
    pub fn acts(&mut self) {
        self.node().acts = true;
    }

    /// This node reviews its running branch when keys change.
    pub fn observes(&mut self) {
        self.compiler.observers.insert(self.index);
    }

    /// Records something about the node that is logic: if it changes, a reload restarts the tree.
    pub fn logic(&mut self, fact: impl std::fmt::Display) {
        self.compiler.shape(fact);
    }

    /// Reserves `count` words of state for each agent.
    pub fn words(&mut self, count: usize) -> Word {
        let first = self.compiler.words;
        self.compiler.words += count as Word;
        first
    }

    /// Reserves a word that keeps its meaning between the node's runs.
    pub fn lasting_word(&mut self) -> Word {
        let word = self.compiler.lasting.get(self.doc.id.as_str()).copied().unwrap_or_else(|| self.words(1));
        self.compiler.lasting.insert(&self.doc.id, word);
        word
    }

    /// Reserves words for the cursors of `count` running children. Aborts and safe points follow them.
    pub fn lanes(&mut self, count: usize) -> Word {
        let first = self.words(count);
        self.node().lanes = first..first + count as Word;
        first
    }

    /// Reserves a place for a game node's state, shared with nodes that never run at the same time.
    pub fn state_cell(&mut self) -> u32 {
        self.compiler.next_state += 1;
        self.compiler.next_state - 1
    }

    pub fn add_site(&mut self, mut site: Site) -> u32 {
        site.depth = self.compiler.path.len() as u32;
        self.compiler.sites.push(site);
        self.compiler.sites.len() as u32 - 1
    }

    /// Whether no other node of the file has a slot called `name`.
    pub fn claim_slot(&mut self, name: &'a str) -> bool {
        *self.compiler.slots.entry(name).or_insert(&self.doc.id) == self.doc.id
    }

    pub fn add_swap(&mut self, slot: Arc<str>, tree: Option<Arc<str>>) -> u32 {
        self.compiler.swaps.push(SwapTarget { node: self.index, slot, tree });
        self.compiler.swaps.len() as u32 - 1
    }

    /// Compiles children of which one runs at a time.
    pub fn children(&mut self, rank: Rank) -> Vec<Child<'a>> {
        self.compile_children(rank, false)
    }

    /// Compiles children of which several can be running at once.
    pub fn concurrent_children(&mut self) -> Vec<Child<'a>> {
        self.compile_children(Rank::None, true)
    }

    /// Compiles a decorator's child, and gives the ways it can finish.
    pub fn child(&mut self) -> Outcomes {
        self.children(Rank::None).first().map_or(Outcomes::ANY, |child| child.outcomes)
    }

    /// As [`Self::child`], for a decorator that passes failure on, so that a guard below it still speaks to the
    /// selector above.
    pub fn ranked_child(&mut self) -> Outcomes {
        let Some(child) = self.children(self.rank).pop() else { return Outcomes::ANY };
        self.gates.extend(child.gates);
        child.outcomes
    }

    fn compile_children(&mut self, rank: Rank, concurrent: bool) -> Vec<Child<'a>> {
        self.has_children = true;
        // Where each child has its own job, as in an if/else, one that is off keeps its place.
        let has_fixed_places = self.description.child_count().max.is_some();
        let (first_state, mut most_states) = (self.compiler.next_state, self.compiler.next_state);
        let mut children = Vec::with_capacity(self.doc.children.len());
        for doc in self.doc.children.iter().filter(|child| has_fixed_places || !is_off(child)) {
            self.compiler.next_state = if concurrent { most_states } else { first_state };
            children.push(self.compiler.child_branch(doc, self.index, rank));
            most_states = most_states.max(self.compiler.next_state);
        }
        self.compiler.next_state = most_states;
        children
    }

    /// Compiles the node with this `id` again, as this node's child.
    pub fn borrowed_child(&mut self, param: &str, id: &str) -> Outcomes {
        self.has_children = true;
        let compiler = &mut *self.compiler;
        compiler.jumps += 1;
        if compiler.by_id.is_empty() {
            let wired = compiler.doc.root.iter().flat_map(|root| root.descendants());
            compiler.by_id.extend(wired.map(|node| (node.id.as_str(), node)));
        }
        let (message, fix) = match compiler.by_id.get(id).copied() {
            None => (format!("no node of this tree has the id `{id}`"), "pick a node that is wired to the tree"),
            Some(target) if compiler.path.iter().any(|above| std::ptr::eq(*above, target)) => {
                ("this jumps into a branch that leads back to it".to_owned(), "pick a node in another branch")
            }
            Some(target) if compiler.path.len() + target.depth() > MAX_DEPTH || compiler.size > MAX_NODES => {
                ("jumps make this tree too deep or too large".to_owned(), "move the shared branch into a subtree")
            }
            Some(target) if is_off(target) => {
                compiler.stand_in(target, self.index, nodes::failure);
                return Outcomes::only(false);
            }
            Some(target) => return compiler.branch(target, self.index, Rank::None).outcomes,
        };
        self.error(&["args", param], message, fix);
        Outcomes::ANY
    }

    fn check_child_count(&mut self) {
        let (allowed, count) = (self.description.child_count(), self.doc.children.len());
        let needs = match (allowed.min, allowed.max) {
            _ if count >= allowed.min && allowed.max.is_none_or(|max| count <= max) => return,
            (_, Some(0)) => "takes no children".to_owned(),
            (1, Some(1)) => "needs one child".to_owned(),
            (1, None) => "needs at least one child".to_owned(),
            (min, None) => format!("needs at least {min} children"),
            (min, Some(max)) if min == max => format!("needs {min} children"),
            (min, Some(max)) => format!("needs {min} to {max} children"),
        };
        let fix = match self.description.role {
            _ if count < allowed.min => "add a child",
            Role::Action | Role::Condition => "put it and its children under a Sequence",
            _ => "group the extra children under a Sequence or a Selector",
        };
        self.error(&["children"], format!("{} {needs}, and has {count}", self.title()), fix);
    }
}

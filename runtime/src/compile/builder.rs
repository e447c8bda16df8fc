//! Compiles one node. Each kind's own function gets a [`Builder`], and says what it needs.

use std::fmt::Display;
use std::sync::Arc;

use regraft_formats::{self as formats, NodeDescription, Preemption, Problem, Traits, did_you_mean};

use super::children::is_off;
use super::declarations::{Declarations, DeclaredKind};
use super::fields::unknown_fields;
use super::kinds;
use super::tree::Compiler;
use crate::base::Complaint;
use crate::program::{KeyInfo, Node, NodeIndex, Op, Outcome, Outcomes, Site, SwapTarget, Top};

const NODE_FIELDS: [&str; 13] = [
    "id",
    "kind",
    "name",
    "comment",
    "warnings",
    "dismissed",
    "disabled",
    "tags",
    "args",
    "branch",
    "remap",
    "values",
    "children",
];

/// A compiled branch, as its parent sees it.
pub(super) struct Child<'a> {
    pub index: NodeIndex,
    pub doc: &'a formats::Node,
    pub outcomes: Outcomes,
    pub top: Top,
}

pub(super) struct Builder<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub doc: &'a formats::Node,
    pub description: &'a NodeDescription,
    pub index: NodeIndex,
    /// What the nodes above would do with a gate here. `PassesThrough` leaves that to what is around the file.
    pub preemption_above: Preemption,
    /// How the node can finish. Any way, unless its kind knows better.
    pub outcomes: Outcomes,
    pub top: Top,
    pub has_compiled_children: bool,
}

// `branch` and `untagged` recurse once for each level of a tree. What needn't be on the stack meanwhile has a function
// of its own, because a debug build gives every temporary its own room.
impl<'a> Compiler<'a> {
    /// Compiles `doc` and all below it.
    pub fn branch(&mut self, doc: &'a formats::Node, parent: NodeIndex, above: Preemption) -> Child<'a> {
        // A branch that can't be left out, such as the root, still needs something in its place.
        if is_off(doc) {
            return self.stand_in(doc, parent, Outcome::Success);
        }
        if doc.tags.require.is_empty() && doc.tags.forbid.is_empty() {
            return self.untagged(doc, parent, above);
        }
        let mut builder = self.begin(doc, parent, above, "#tags");
        let op = kinds::tag_gate(&mut builder);
        let mut child = builder.compiler.untagged(doc, builder.index, above);
        builder.top.append(&mut child.top);
        builder.outcomes = child.outcomes.or(Outcome::Failure);
        builder.hide();
        builder.finish(op)
    }

    fn untagged(&mut self, doc: &'a formats::Node, parent: NodeIndex, above: Preemption) -> Child<'a> {
        self.path.push(doc);
        let mut builder = self.begin(doc, parent, above, &doc.kind);
        let op = match builder.look_up_kind() {
            Some(kind) => kind.compile(&mut builder),
            None => kinds::placeholder(),
        };
        let child = builder.finish(op);
        self.path.pop();
        child
    }

    /// A hidden leaf in the place of the branch `doc`.
    pub fn stand_in(&mut self, doc: &'a formats::Node, parent: NodeIndex, outcome: Outcome) -> Child<'a> {
        let mut builder = self.begin(doc, parent, Preemption::Blocks, "#off");
        builder.hide();
        builder.finish(kinds::always(outcome))
    }

    /// Adds a node. The `kind` of a hidden one starts with `#`, which the shape hash leaves out.
    fn begin(&mut self, doc: &'a formats::Node, parent: NodeIndex, above: Preemption, kind: &str) -> Builder<'_, 'a> {
        let output = &mut self.output;
        let index = output.nodes.len() as NodeIndex;
        output.nodes.push(Node::new(kinds::placeholder(), parent));
        output.node_count += 1;
        output.depth = output.depth.max(self.path.len() as u32);
        self.add_to_shape(kind.trim_start_matches('#'));
        self.name_node(doc, parent, kind);
        Builder {
            description: &self.declarations.unknown_kind,
            compiler: self,
            doc,
            index,
            preemption_above: above,
            outcomes: Outcomes::ANY,
            top: Top::default(),
            has_compiled_children: false,
        }
    }
}

impl<'a> Builder<'_, 'a> {
    /// Finds the node's kind, and checks the node against its description.
    fn look_up_kind(&mut self) -> Option<&'a DeclaredKind> {
        let doc = self.doc;
        if !doc.unknown.is_empty() {
            let unknown = unknown_fields(self.compiler.file, &doc.unknown, &NODE_FIELDS, &[]);
            self.compiler.problems.extend(unknown.into_iter().map(|problem| problem.on_node(&doc.id)));
        }
        for warning in &doc.warnings {
            self.warn(doc, &["warnings"], warning, "make sure that the node does what you need, and dismiss this");
        }
        let kinds = &self.declarations().kinds;
        let Some(kind) = kinds.get(&doc.kind) else {
            let otherwise = "declare it in a .nodes.json file, or register it in the game";
            let fix = if self.declarations().functions.contains_key(&doc.kind) {
                format!("it is a function: call it in a condition or a guard, as `{}(…)`", doc.kind)
            } else {
                did_you_mean(&doc.kind, kinds.keys().map(String::as_str), otherwise)
            };
            self.error(&["kind"], format!("there is no node kind `{}`", doc.kind), fix);
            return None;
        };
        self.description = &kind.description;
        self.check_args();
        self.check_child_count();
        Some(kind)
    }

    fn finish(&mut self, op: Op) -> Child<'a> {
        if !self.has_compiled_children {
            // A leaf with children is an error, and they are checked all the same.
            self.children();
        }
        self.compiler.add_to_shape("end");
        let end = self.compiler.output.nodes.len() as NodeIndex;
        let node = self.node();
        node.op = op;
        node.end = end;
        Child { index: self.index, doc: self.doc, outcomes: self.outcomes, top: std::mem::take(&mut self.top) }
    }

    pub fn node(&mut self) -> &mut Node {
        &mut self.compiler.output.nodes[self.index as usize]
    }

    fn hide(&mut self) {
        self.has_compiled_children = true;
        self.node().is_hidden = true;
    }

    pub fn declarations(&self) -> &'a Declarations {
        self.compiler.declarations
    }

    /// What messages call the node's kind.
    pub fn title(&self) -> String {
        self.description.title_for(&self.doc.kind)
    }

    /// Reports an error in a `field` of this node. Compiling goes on, but the tree won't run.
    pub fn error(&mut self, field: &[&str], message: impl Into<String>, fix: impl Into<String>) {
        self.error_on(self.doc, field, message, fix);
    }

    /// As [`Self::error`], for any node.
    pub fn error_on(
        &mut self,
        node: &formats::Node,
        field: &[&str],
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        let problem = Complaint::new(message, fix).into_error(self.compiler.file);
        self.compiler.problems.push(problem.on_node(&node.id).in_field(field));
    }

    /// The tree's keys, as far as they are known.
    pub fn keys(&self) -> &[KeyInfo] {
        &self.compiler.keys.keys
    }

    pub fn warn(&mut self, node: &formats::Node, field: &[&str], message: impl Into<String>, fix: impl Into<String>) {
        let problem: Problem = Complaint::new(message, fix).into_warning(self.compiler.file);
        self.compiler.problems.push(problem.on_node(&node.id).in_field(field));
    }

    /// The node above this one. For a branch that an impulse has borrowed, that is the impulse.
    pub fn parent(&self) -> Option<&'a formats::Node> {
        self.compiler.path.iter().nth_back(1).copied()
    }

    pub fn traits_of(&self, node: &formats::Node) -> Traits {
        self.declarations().kinds.get(&node.kind).map(|kind| kind.description.traits).unwrap_or_default()
    }

    /// What a node below this one has compiled to.
    pub fn op_at(&self, node: NodeIndex) -> &Op {
        &self.compiler.output.nodes[node as usize].op
    }

    /// Says that starting this node does something, such as writing a key or letting time pass. A search for a branch
    /// that can pre-empt stops short of it.
    pub fn has_effect(&mut self) {
        self.node().has_effect = true;
    }

    /// Says that this node must be ticked when a key has changed, even while a node below it is running.
    pub fn watches_keys(&mut self) {
        self.compiler.output.watchers.insert(self.index);
    }

    /// Adds a fact about the node to the tree's shape hash. Reading an argument adds that argument by itself.
    pub fn add_to_shape(&mut self, fact: impl Display) {
        self.compiler.add_to_shape(fact);
    }

    /// Reads a parameter that is newer than snapshot format 1. A file that leaves it out keeps the shape that it had.
    pub fn newer_param<T>(&mut self, name: &str, read: impl FnOnce(&mut Self, &str) -> T) -> T {
        let shape = self.compiler.output.shape;
        let argument = read(self, name);
        if !self.doc.args.contains_key(name) {
            self.compiler.output.shape = shape;
        }
        argument
    }

    /// How many levels are above the node's children.
    pub fn depth(&self) -> u32 {
        self.compiler.path.len() as u32
    }

    pub fn add_site(&mut self, site: Site) -> u32 {
        self.top.site = Some(self.index);
        self.compiler.output.layout.sites.push(self.index);
        let sites = &mut self.compiler.output.sites;
        sites.push(site);
        sites.len() as u32 - 1
    }

    /// Whether no other node of the file has a slot called `name`.
    pub fn claim_slot(&mut self, name: &'a str) -> bool {
        *self.compiler.slot_owners.entry(name).or_insert(&self.doc.id) == self.doc.id
    }

    pub fn add_swap(&mut self, slot: Arc<str>, tree: Option<Arc<str>>) -> u32 {
        let swaps = &mut self.compiler.output.swaps;
        swaps.push(SwapTarget { node_id: self.doc.id.as_str().into(), slot, tree });
        swaps.len() as u32 - 1
    }
}

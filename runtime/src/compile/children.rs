//! Compiles a node's children, as the traits of its kind say that they run.

use regraft_formats::{self as formats, MAX_DEPTH, Preemption, Role};

use super::{Builder, Child};
use crate::program::{MAX_NODES, Outcome, Outcomes};

/// Whether a branch is left out: it is disabled, or all its children are.
pub(super) fn is_off(node: &formats::Node) -> bool {
    node.disabled || (!node.children.is_empty() && node.children.iter().all(|child| is_off(child)))
}

impl<'a> Builder<'_, 'a> {
    /// Compiles all the node's children.
    pub fn children(&mut self) -> Vec<Child<'a>> {
        self.has_compiled_children = true;
        let traits = self.description.traits;
        let passes_through = traits.preemption == Preemption::PassesThrough;
        let preemption = if passes_through { self.preemption_above } else { traits.preemption };
        // Where each child has its own job, as in an if / else, one that is off keeps its place.
        let has_fixed_places = self.description.child_count().max.is_some();

        let mut children = Vec::with_capacity(self.doc.children.len());
        for doc in self.doc.children.iter().filter(|child| has_fixed_places || !is_off(child)) {
            let child = children.push_mut(self.compiler.child_branch(doc, self.index, preemption));
            if passes_through {
                self.top.append(&mut child.top);
            }
        }
        children
    }

    /// Compiles a decorator's child, and gives the ways in which that can finish.
    pub fn child(&mut self) -> Outcomes {
        self.children().first().map_or(Outcomes::ANY, |child| child.outcomes)
    }

    /// The node of this tree that has this `id`. `param` is where the id stands.
    pub fn wired_node(&mut self, param: &str, id: &str) -> Option<&'a formats::Node> {
        let compiler = &mut *self.compiler;
        compiler.output.reference_count += 1;
        if compiler.nodes_by_id.is_empty() {
            let wired = compiler.doc.root.iter().flat_map(|root| root.descendants());
            compiler.nodes_by_id.extend(wired.map(|node| (node.id.as_str(), node)));
        }
        let found = compiler.nodes_by_id.get(id).copied();
        if found.is_none() {
            let message = format!("no node of this tree has the id `{id}`");
            self.error(&["args", param], message, "pick a node that is wired to the tree");
        }
        found
    }

    /// Compiles the node with this `id` once more, as this node's child. `param` is where the id stands.
    pub fn borrowed_child(&mut self, param: &str, id: &str) -> Outcomes {
        self.has_compiled_children = true;
        let Some(target) = self.wired_node(param, id) else { return Outcomes::ANY };
        let compiler = &mut *self.compiler;
        let is_too_large = compiler.output.node_count > MAX_NODES;
        if compiler.path.iter().any(|above| std::ptr::eq(*above, target)) {
            let message = "this jumps into a branch that leads back to it";
            self.error(&["args", param], message, "pick a node in another branch");
            return Outcomes::ANY;
        }
        if is_too_large || compiler.path.len() + target.depth() > MAX_DEPTH {
            let message = "jumps make this tree too deep or too large";
            self.error(&["args", param], message, "move the shared branch into a subtree");
            return Outcomes::ANY;
        }
        if is_off(target) {
            compiler.stand_in(target, self.index, Outcome::Failure);
            return Outcomes::FAILURE;
        }
        let outer_copy = compiler.output.layout.copy;
        compiler.output.layout.copy.feed(format_args!("{}/", self.doc.id));
        let outcomes = compiler.branch(target, self.index, Preemption::Blocks).outcomes;
        compiler.output.layout.copy = outer_copy;
        outcomes
    }

    pub fn check_child_count(&mut self) {
        let allowed = self.description.child_count();
        let count = self.doc.children.len();
        if count >= allowed.min && allowed.max.is_none_or(|max| count <= max) {
            return;
        }
        let needs = match (allowed.min, allowed.max) {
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

//! What a gate really aborts, which depends on where it stands.

use regraft_formats::{GateTest, Node, Preemption, TreeDoc};

use super::kinds::Kinds;
use super::tree_path::path_to;

pub struct Aborts<'a> {
    /// What stands above it: a selector, a priority list, neither, or with `PassesThrough`, only the top of the file.
    pub above: Preemption,
    pub own_branch: bool,
    /// The children of its selector that it can pre-empt.
    pub later_branches: Vec<&'a Node>,
}

impl<'a> Aborts<'a> {
    /// None if `node` is no gate, and has no tags.
    pub fn of(node: &Node, tree: &'a TreeDoc, kinds: &Kinds) -> Option<Self> {
        let description = kinds.description(node)?;
        let has_tags = !(node.tags.require.is_empty() && node.tags.forbid.is_empty());
        if description.traits.gate.is_none() && !has_tags {
            return None;
        }
        let path = path_to(tree, &node.id)?;
        let selector =
            path.array_windows().rfind(|[parent, _]| kinds.traits(parent.node).preemption != Preemption::PassesThrough);
        let above = selector.map_or(Preemption::PassesThrough, |[parent, _]| kinds.traits(parent.node).preemption);
        let is_in_list = above == Preemption::Always;
        let preempts = is_in_list || (above == Preemption::OnRequest && description.asks_to_preempt(node));
        let later =
            selector.filter(|_| preempts).map_or(&[][..], |[parent, child]| &parent.node.children[child.index + 1..]);
        let asks_for_own = match description.traits.gate {
            Some(GateTest::Condition) => is_in_list || matches!(node.text_arg("aborts"), Some("self" | "both")),
            Some(GateTest::Event) => description.restarts(node),
            None => false,
        };
        let own_branch = asks_for_own || (has_tags && is_in_list);
        Some(Self { above, own_branch, later_branches: later.iter().map(AsRef::as_ref).collect() })
    }
}

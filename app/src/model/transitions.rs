//! Edits that concern a state machine's transitions.

use std::sync::Arc;

use regraft_formats::{Arg, ChildOrder, Node, TreeDoc};

use super::Edit;
use super::kinds::Kinds;
use super::tree_edit::{find, node_mut, parent_of};

/// The ids of the states that a transition leads from and to. None stands for any state, and for the machine's end.
pub type Ends<'a> = [Option<&'a str>; 2];

pub fn is_machine(node: &Node, kinds: &Kinds) -> bool {
    kinds.traits(node).child_order == ChildOrder::ByTransition
}

/// What `node` leads from and to, if it is a transition.
pub fn ends<'a>(node: &'a Node, kinds: &Kinds) -> Option<Ends<'a>> {
    kinds.description(node)?.route(node)
}

/// A new transition, which is taken when its state ends.
pub fn new_transition(kinds: &Kinds, [from, to]: Ends) -> Edit<Node> {
    let kind = kinds.all().find(|kind| kind.description.traits.is_transition);
    let kind = kind.ok_or_else(|| tr!("A game node hides the built-in transition. Rename it first."))?;
    let mut transition = Node::new(&kind.name);
    for (param, state) in [("from", from), ("to", to)] {
        transition.args.extend(state.map(|id| (param.to_owned(), Arg::Literal(id.into()))));
    }
    Ok(transition)
}

/// The ids of the transitions that lead from or to the node `id`, if that is a state.
pub fn touching(tree: &TreeDoc, kinds: &Kinds, id: &str) -> Vec<String> {
    let Some(((machine, _), state)) = parent_of(tree, id).zip(find(tree, id)) else { return Vec::new() };
    if !is_machine(machine, kinds) {
        return Vec::new();
    }
    let is_in_state = |end: &str| state.descendants().any(|node| node.id == end);
    let touches =
        |child: &&Arc<Node>| ends(child, kinds).is_some_and(|ends| ends.into_iter().flatten().any(is_in_state));
    machine.children.iter().filter(touches).map(|transition| transition.id.clone()).collect()
}

/// The node `new` has taken the place of the state `old`, and takes over its transitions.
pub fn hand_over(tree: &mut TreeDoc, kinds: &Kinds, old: &str, new: &str) -> Edit {
    let Some(machine) = parent_of(tree, new).filter(|(parent, _)| is_machine(parent, kinds)) else { return Ok(()) };
    let machine = machine.0.id.clone();
    for child in &mut node_mut(tree, &machine)?.children {
        for (param, end) in ["from", "to"].into_iter().zip(ends(&child.clone(), kinds).unwrap_or_default()) {
            if end == Some(old) {
                Arc::make_mut(child).args.insert(param.to_owned(), Arg::Literal(new.into()));
            }
        }
    }
    Ok(())
}

//! What an agent is doing at the end of a tick, and what its keys hold there.

use std::sync::Arc;

use regraft::{NodeRef, TreeView, Value};
use regraft_formats::{Arg, Node, Sources, TreeDoc};

use crate::AgentTick;

/// The nodes that are running, from the root down through its subtrees to one leaf.
pub fn running_path<'a>(tick: &AgentTick, sources: &'a Sources) -> Vec<(NodeRef, &'a Node)> {
    let mut path = Vec::new();
    let mut next_copy = tick.view.trees.first();
    while let Some(copy) = next_copy {
        let Some(tree) = sources.tree(&copy.tree) else { break };
        let is_running = |node: &&Arc<Node>| copy.running.iter().any(|id| **id == *node.id);
        let first = tree.root.as_ref().filter(is_running);
        let below =
            |&node: &&'a Arc<Node>| node.children.iter().find(is_running).or_else(|| jumped_to(node, copy, tree));
        // The count keeps an argument that only looks like an id from leading round in a circle.
        let nodes: Vec<_> = std::iter::successors(first, below).take(copy.running.len()).collect();
        for node in &nodes {
            let id = node.id.as_str().into();
            path.push((NodeRef { tree: copy.tree.clone(), mount: copy.mount.clone(), id }, &***node));
        }
        let inner = nodes.last().map(|site| inner_mount(&copy.mount, &site.id));
        next_copy = tick.view.trees.iter().find(|copy| Some(&*copy.mount) == inner.as_deref());
    }
    path
}

/// The running node that a leaf names by its id, as an impulse does.
fn jumped_to<'a>(node: &Node, copy: &TreeView, tree: &'a TreeDoc) -> Option<&'a Arc<Node>> {
    let mut texts = node.args.keys().filter_map(|param| node.text_arg(param)).filter(|_| node.children.is_empty());
    let target = texts.find(|&text| text != node.id && copy.running.iter().any(|id| **id == *text))?;
    tree.nodes().flat_map(|node| &node.children).find(|node| node.id == target)
}

/// The mount of the tree that runs at the node `site_id` of the copy at `outer`.
pub fn inner_mount(outer: &str, site_id: &str) -> String {
    if outer.is_empty() { site_id.to_owned() } else { format!("{outer}/{site_id}") }
}

/// What an agent is doing, in two nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Activity<'a> {
    /// The name of the outermost named branch that it has chosen among several, such as "Patrol".
    pub branch: Option<&'a str>,
    /// The leaf that is running.
    pub leaf: (NodeRef, &'a Node),
}

impl<'a> Activity<'a> {
    /// None if nothing is running.
    pub fn of(tick: &AgentTick, sources: &'a Sources) -> Option<Self> {
        tick.status?;
        let mut path = running_path(tick, sources);
        let leaf = path.pop()?;
        let chosen = path.iter().map(|(_, node)| *node).skip_while(|node| node.children.len() < 2).skip(1);
        let branch = chosen.map(|node| node.name.as_str()).find(|name| !name.is_empty());
        Some(Self { branch, leaf })
    }
}

/// What the key `name` holds for the copy of a tree at `mount`, through its contract and the remaps above it.
pub fn value_in(tick: &AgentTick, sources: &Sources, mount: &str, name: &str) -> Option<Value> {
    let copy_at = |mount: &str| tick.view.trees.iter().find(|copy| *copy.mount == *mount);
    if let Some((_, value)) = copy_at(mount)?.locals.iter().find(|(local, _)| **local == *name) {
        return Some(value.clone());
    }
    if mount.is_empty() {
        return tick.key(name).cloned();
    }
    let (outer, site_id) = mount.rsplit_once('/').unwrap_or(("", mount));
    let site = sources.tree(&copy_at(outer)?.tree)?.nodes().find(|node| node.id == site_id)?;
    match site.remap.get(name) {
        None => value_in(tick, sources, outer, name),
        Some(Arg::Key(outer_name)) => value_in(tick, sources, outer, outer_name),
        Some(Arg::Literal(json)) => Value::from_json(json),
        Some(Arg::Expr(_)) => None,
    }
}

//! Tells which of the base's nodes are meant by nodes that were typed without ids.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::versions::Versions;
use crate::outline::node_fields;
use crate::tidy::for_each_node;
use crate::{Node, TreeDoc, new_id};

/// A tree, and the ids that reading made up for it.
pub(super) struct ReadTree<'a> {
    pub tree: &'a mut TreeDoc,
    pub made_up: HashSet<String>,
}

impl ReadTree<'_> {
    fn typed_ids(&self) -> HashSet<String> {
        self.tree.nodes().map(|node| node.id.clone()).filter(|id| !self.made_up.contains(id)).collect()
    }

    fn rename(&mut self, new_ids: &HashMap<String, String>) {
        for_each_node(self.tree, |node| {
            if let Some(id) = new_ids.get(&node.id) {
                node.id.clone_from(id);
            }
        });
    }
}

/// Gives each node that was typed without an id the id of the same node in the other versions, or else a new one.
/// The ids that reading makes up won't do: they go by position among twins, and are the same for two sides' new nodes.
///
/// Gives the id of a node that one side may have been mistaken for, and that the other side has changed.
pub(super) fn identify(Versions { mut base, ours, theirs }: Versions<ReadTree>) -> Option<String> {
    let mut sides = [ours, theirs];
    for index in 0..sides.len() {
        take_ids_from(&sides[index], &sides[1 - index], &mut base);
    }
    let base = &*base.tree;
    let mut new_ids = NewIds::new();
    let guessed = sides.each_mut().map(|side| match_with(base, side, &mut new_ids));
    let [ours, theirs] = sides.each_ref().map(|side| side.tree.nodes().collect::<Vec<_>>());
    let old: HashMap<_, _> = base.nodes().map(|node| (&node.id, node)).collect();
    let changed_in = |other: &[&Node], ids: &[String]| {
        let now: HashMap<_, _> = other.iter().map(|&node| (&node.id, node)).collect();
        ids.iter().find(|&id| now.get(id) != old.get(id)).cloned()
    };
    changed_in(&theirs, &guessed[0]).or_else(|| changed_in(&ours, &guessed[1]))
}

/// In a rebase, the base is a file as it was typed, and a `side` has the ids that an earlier merge gave its nodes.
fn take_ids_from(side: &ReadTree, other: &ReadTree, base: &mut ReadTree) {
    let typed = side.typed_ids();
    let in_use = &typed | &other.typed_ids();
    for fingerprint in [CONTENT, FIELDS] {
        let in_base: HashSet<&String> = base.tree.nodes().map(|node| &node.id).collect();
        let nameless = base.tree.nodes().filter(|node| base.made_up.contains(&node.id) && !in_use.contains(&node.id));
        let named = side.tree.nodes().filter(|node| typed.contains(&node.id) && !in_base.contains(&node.id));
        let new_ids = unique_pairs(nameless, named, fingerprint);
        base.rename(&new_ids);
    }
}

/// The id of each of `nodes` that has no twin, with the id of the only one of `others` that is like it.
fn unique_pairs<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    others: impl Iterator<Item = &'a Node>,
    fingerprint: fn(&Node) -> String,
) -> HashMap<String, String> {
    let mut twins: HashMap<String, (Vec<&String>, Vec<&String>)> = HashMap::new();
    for node in nodes {
        twins.entry(fingerprint(node)).or_default().0.push(&node.id);
    }
    if !twins.is_empty() {
        for other in others {
            twins.entry(fingerprint(other)).or_default().1.push(&other.id);
        }
    }
    let pairs = twins.into_values().filter(|(nodes, others)| nodes.len() == 1 && others.len() == 1);
    pairs.map(|(nodes, others)| (nodes[0].clone(), others[0].clone())).collect()
}

/// Gives the ids of the base's nodes that it had to choose among.
fn match_with(base: &TreeDoc, side: &mut ReadTree, new_ids: &mut NewIds) -> Vec<String> {
    if side.made_up.is_empty() {
        return Vec::new();
    }
    let mut taken = side.typed_ids();
    // A branch that has no twin is known wherever it has moved to.
    let nameless = side.tree.nodes().filter(|node| side.made_up.contains(&node.id));
    let known = unique_pairs(nameless, base.nodes().filter(|node| !taken.contains(&node.id)), CONTENT);
    taken.extend(known.values().cloned());
    let mut ids: HashMap<_, _> = side.made_up.iter().map(|id| (id.clone(), String::new())).collect();
    ids.extend(known);
    side.rename(&ids);

    let base_nodes = base.nodes().map(|node| (node.id.as_str(), node)).collect();
    let mut matcher = Matcher { taken, base: base_nodes, new_ids, guessed: Vec::new() };
    matcher.match_siblings("", side.tree.tops_mut().collect(), base.tops().collect());
    matcher.guessed
}

/// The ids of new nodes, by their parent, their content, and how many twins come before them. So a node that both
/// sides have added is one node.
type NewIds = HashMap<(String, String, usize), String>;

struct Matcher<'a> {
    /// The ids that the side has so far.
    taken: HashSet<String>,
    base: HashMap<&'a str, &'a Node>,
    new_ids: &'a mut NewIds,
    guessed: Vec<String>,
}

/// All that a branch says, less its ids.
const CONTENT: fn(&Node) -> String =
    |node| node.descendants().map(|node| format!("{:?}", (&node.kind, &node.name, &node.args))).collect();

/// All that a node says, less its id and its children.
const FIELDS: fn(&Node) -> String = |node| node_fields(&Node { id: String::new(), ..node.clone() }).to_string();

/// These match nodes that have been edited. The stricter comes first.
const LOOSE_LIKENESSES: [fn(&Node) -> String; 2] =
    [|node| format!("{:?}", (&node.kind, &node.name)), |node| node.kind.clone()];

impl Matcher<'_> {
    /// `candidates` are the nodes that the base has under the same `parent`.
    fn match_siblings(&mut self, parent: &str, nodes: Vec<&mut Arc<Node>>, mut candidates: Vec<&Arc<Node>>) {
        let mut nodes: Vec<&mut Node> = nodes.into_iter().map(Arc::make_mut).collect();
        if nodes.iter().any(|node| node.id.is_empty()) {
            self.pair_in_order(&mut nodes, &candidates);
            let paired: HashSet<String> = nodes.iter().map(|node| node.id.clone()).collect();
            candidates.retain(|candidate| !self.taken.contains(&candidate.id) && !paired.contains(&candidate.id));
            for likeness in [CONTENT, FIELDS] {
                pair_alike(&mut nodes, &mut candidates, likeness);
            }
            for likeness in LOOSE_LIKENESSES {
                self.guessed.extend(pair_alike(&mut nodes, &mut candidates, likeness));
            }
        }
        let mut twin_counts: HashMap<String, usize> = HashMap::new();
        for node in nodes {
            if node.id.is_empty() {
                let content = CONTENT(node);
                let count = twin_counts.entry(content.clone()).or_default();
                *count += 1;
                node.id = self.new_ids.entry((parent.to_owned(), content, *count)).or_insert_with(new_id).clone();
            }
            let candidates = self.base.get(node.id.as_str()).map(|old| old.children.iter().collect());
            self.match_siblings(&node.id, node.children.iter_mut().collect(), candidates.unwrap_or_default());
        }
    }

    /// Pairs the nodes that have no twin, and then the twins that stand in the same places between those.
    fn pair_in_order(&self, nodes: &mut [&mut Node], candidates: &[&Arc<Node>]) {
        let free = candidates.iter().copied().filter(|candidate| !self.taken.contains(&candidate.id));
        for (indices, ids) in alike_groups(nodes, free, CONTENT) {
            if let (&[index], &[id]) = (&indices[..], &ids[..]) {
                id.clone_into(&mut nodes[index].id);
            }
        }
        // The candidates that are left, by the paired one that they follow.
        let paired: HashSet<String> = nodes.iter().map(|node| node.id.clone()).collect();
        let mut gaps: HashMap<String, Vec<&Node>> = HashMap::new();
        let mut leader = "";
        for candidate in candidates {
            if paired.contains(&candidate.id) {
                leader = &candidate.id;
            } else if !self.taken.contains(candidate.id.as_str()) {
                gaps.entry(leader.to_owned()).or_default().push(candidate);
            }
        }
        for run in nodes.chunk_by_mut(|_, next| next.id.is_empty()) {
            let leader = run[0].id.clone();
            let start = usize::from(!leader.is_empty());
            pair_gap(&mut run[start..], &gaps.remove(&leader).unwrap_or_default());
        }
    }
}

/// Pairs what is unchanged at either end, and then the rest if each has the kind and the name of the one in its place.
fn pair_gap(nodes: &mut [&mut Node], old: &[&Node]) {
    let is_same = |(node, old): &(&&mut Node, &&Node)| CONTENT(node) == CONTENT(old);
    let head = nodes.iter().zip(old).take_while(is_same).count();
    let tail = nodes[head..].iter().rev().zip(old[head..].iter().rev()).take_while(is_same).count();
    let is_edited_in_place = nodes.len() == old.len()
        && nodes.iter().zip(old).all(|(node, old)| node.kind == old.kind && node.name == old.name);
    let head = if is_edited_in_place { nodes.len() - tail } else { head };
    for (node, old) in nodes.iter_mut().zip(old).take(head) {
        node.id.clone_from(&old.id);
    }
    for (node, old) in nodes.iter_mut().rev().zip(old.iter().rev()).take(tail) {
        node.id.clone_from(&old.id);
    }
}

/// Gives each node that has no id that of the first candidate which is like it, and takes that candidate out.
/// Gives the ids of the candidates among which there was a choice.
fn pair_alike(nodes: &mut [&mut Node], candidates: &mut Vec<&Arc<Node>>, likeness: fn(&Node) -> String) -> Vec<String> {
    let mut paired = HashSet::new();
    let mut guessed = Vec::new();
    for (indices, ids) in alike_groups(nodes, candidates.iter().copied(), likeness) {
        for (&index, &id) in indices.iter().zip(&ids) {
            id.clone_into(&mut nodes[index].id);
            paired.insert(id);
        }
        if indices.len() > 1 || ids.len() > 1 {
            guessed.extend(ids.into_iter().map(str::to_owned));
        }
    }
    candidates.retain(|candidate| !paired.contains(candidate.id.as_str()));
    guessed.sort();
    guessed
}

/// Each group of nodes that have no id and are alike: their indices, with the ids of the candidates that are like them.
fn alike_groups<'a>(
    nodes: &[&mut Node],
    candidates: impl Iterator<Item = &'a Arc<Node>>,
    likeness: fn(&Node) -> String,
) -> Vec<(Vec<usize>, Vec<&'a str>)> {
    let mut groups: HashMap<String, (Vec<usize>, Vec<&str>)> = HashMap::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.id.is_empty()) {
        groups.entry(likeness(node)).or_default().0.push(index);
    }
    for candidate in candidates {
        if let Some((_, ids)) = groups.get_mut(&likeness(candidate)) {
            ids.push(&candidate.id);
        }
    }
    groups.into_values().collect()
}

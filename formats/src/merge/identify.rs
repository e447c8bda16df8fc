//! Tells which of the base's nodes are meant by nodes that were typed without ids.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::outline::node_fields;
use crate::{Document, Node, SourceFile, TreeDoc, new_id};

/// A side's document, in which each node that was typed without an id has the id of the most similar node in `base`,
/// or else a new one.
///
/// The ids that reading makes up won't do: they go by position among twins, and are the same for two sides' new nodes.
pub fn identified(side: &SourceFile, base: Option<&Document>) -> Option<Document> {
    let mut document = side.document().ok()?.clone();
    let typed = side.text().and_then(crate::read::without_made_up_ids);
    let (Document::Tree(tree), Some(typed)) = (&mut document, typed) else { return Some(document) };
    let made_up = tree.nodes().zip(typed.nodes()).filter(|(_, typed)| typed.id.is_empty());
    let made_up: HashSet<String> = made_up.map(|(node, _)| node.id.clone()).collect();
    let empty = TreeDoc::default();
    let base = base.and_then(Document::tree).unwrap_or(&empty);
    let taken: HashSet<&str> = typed.nodes().map(|node| node.id.as_str()).collect();
    let matcher = Matcher { made_up, taken, base: base.nodes().map(|node| (node.id.as_str(), node)).collect() };
    matcher.match_siblings(tree.tops_mut().collect(), base.tops().collect());
    Some(document)
}

struct Matcher<'a> {
    /// The ids that reading made up.
    made_up: HashSet<String>,
    /// The ids that the side's text gives.
    taken: HashSet<&'a str>,
    base: HashMap<&'a str, &'a Node>,
}

/// All that a branch says, less its ids.
const CONTENT: fn(&Node) -> String =
    |node| node.descendants().map(|node| format!("{:?}", (&node.kind, &node.name, &node.args))).collect();

/// Two nodes are alike if one of these gives the same text for both. The strictest comes first.
const FINGERPRINTS: [fn(&Node) -> String; 4] = [
    CONTENT,
    |node| node_fields(&Node { id: String::new(), ..node.clone() }).to_string(),
    |node| format!("{:?}", (&node.kind, &node.name)),
    |node| node.kind.clone(),
];

impl Matcher<'_> {
    /// `candidates` are the nodes that the base has in the same place.
    fn match_siblings(&self, nodes: Vec<&mut Arc<Node>>, mut candidates: Vec<&Arc<Node>>) {
        let mut nodes: Vec<&mut Node> = nodes.into_iter().map(Arc::make_mut).collect();
        for node in &mut nodes {
            if self.made_up.contains(&node.id) {
                node.id.clear();
            }
        }
        if nodes.iter().any(|node| node.id.is_empty()) {
            self.pair_in_order(&mut nodes, &candidates);
        }
        let paired: HashSet<String> = nodes.iter().map(|node| node.id.clone()).collect();
        candidates.retain(|candidate| !self.taken.contains(candidate.id.as_str()) && !paired.contains(&candidate.id));
        for fingerprint in FINGERPRINTS {
            if nodes.iter().any(|node| node.id.is_empty()) {
                pair_alike(&mut nodes, &mut candidates, fingerprint);
            }
        }
        for node in nodes {
            if node.id.is_empty() {
                node.id = new_id();
            }
            let candidates = self.base.get(node.id.as_str()).map(|old| old.children.iter().collect());
            self.match_siblings(node.children.iter_mut().collect(), candidates.unwrap_or_default());
        }
    }

    /// Pairs the nodes that have no twin, and then the twins that stand in the same places between those.
    fn pair_in_order(&self, nodes: &mut [&mut Node], candidates: &[&Arc<Node>]) {
        let mut twins: HashMap<String, (Vec<usize>, Vec<&str>)> = HashMap::new();
        for (index, node) in nodes.iter().enumerate().filter(|(_, node)| node.id.is_empty()) {
            twins.entry(CONTENT(node)).or_default().0.push(index);
        }
        for candidate in candidates.iter().filter(|candidate| !self.taken.contains(candidate.id.as_str())) {
            twins.entry(CONTENT(candidate)).or_default().1.push(&candidate.id);
        }
        for (indices, ids) in twins.values() {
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
fn pair_alike(nodes: &mut [&mut Node], candidates: &mut Vec<&Arc<Node>>, fingerprint: fn(&Node) -> String) {
    let mut unpaired: HashMap<String, VecDeque<&str>> = HashMap::new();
    for &candidate in candidates.iter() {
        unpaired.entry(fingerprint(candidate)).or_default().push_back(&candidate.id);
    }
    for node in nodes.iter_mut().filter(|node| node.id.is_empty()) {
        if let Some(id) = unpaired.get_mut(&fingerprint(node)).and_then(VecDeque::pop_front) {
            node.id = id.to_owned();
        }
    }
    let left: HashSet<&str> = unpaired.into_values().flatten().collect();
    candidates.retain(|candidate| left.contains(candidate.id.as_str()));
}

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

/// Two nodes are alike if one of these gives the same text for both. The strictest comes first.
const FINGERPRINTS: [fn(&Node) -> String; 4] = [
    |node| node.descendants().map(|node| format!("{:?}", (&node.kind, &node.name, &node.args))).collect(),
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
        candidates.retain(|candidate| !self.taken.contains(candidate.id.as_str()));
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

//! Tells which of the base's nodes are meant by nodes that were typed without ids.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::outline::fields;
use crate::{Document, Node, SourceFile, TreeDoc, new_id};

/// A side's document, in which a node that its text gives no id has that of its like in `base`, or else a new one.
/// Reading alone can't know that: it numbers twins by position, and gives two sides' new nodes the same id.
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
    matcher.siblings(tree.tops_mut().collect(), base.tops().collect());
    Some(document)
}

struct Matcher<'a> {
    made_up: HashSet<String>,
    taken: HashSet<&'a str>,
    base: HashMap<&'a str, &'a Node>,
}

impl Matcher<'_> {
    fn siblings(&self, nodes: Vec<&mut Arc<Node>>, mut candidates: Vec<&Arc<Node>>) {
        let mut nodes: Vec<&mut Node> = nodes.into_iter().map(Arc::make_mut).collect();
        nodes.iter_mut().filter(|node| self.made_up.contains(&node.id)).for_each(|node| node.id.clear());
        candidates.retain(|candidate| !self.taken.contains(candidate.id.as_str()));
        // The most alike are paired first.
        let likenesses: [fn(&Node) -> String; 4] = [
            |node| node.descendants().map(|node| format!("{:?}", (&node.kind, &node.name, &node.args))).collect(),
            |node| fields(&Node { id: String::new(), ..node.clone() }).to_string(),
            |node| format!("{:?}", (&node.kind, &node.name)),
            |node| node.kind.clone(),
        ];
        for likeness in likenesses {
            if nodes.iter().all(|node| !node.id.is_empty()) {
                break;
            }
            let mut unpaired: HashMap<String, VecDeque<&str>> = HashMap::new();
            candidates
                .iter()
                .for_each(|candidate| unpaired.entry(likeness(candidate)).or_default().push_back(&candidate.id));
            for node in nodes.iter_mut().filter(|node| node.id.is_empty()) {
                node.id =
                    unpaired.get_mut(&likeness(node)).and_then(VecDeque::pop_front).unwrap_or_default().to_owned();
            }
            let left: HashSet<&str> = unpaired.into_values().flatten().collect();
            candidates.retain(|candidate| left.contains(candidate.id.as_str()));
        }
        for node in nodes {
            if node.id.is_empty() {
                node.id = new_id();
            }
            let candidates = self.base.get(node.id.as_str()).into_iter().flat_map(|was| &was.children).collect();
            self.siblings(node.children.iter_mut().collect(), candidates);
        }
    }
}

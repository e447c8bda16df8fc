//! A tree as a table of nodes by id, which is how merges and diffs look at it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::{Document, Json, Loose, MAX_DEPTH, Node, Placement, TreeDoc};

/// What a node hangs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parent<'a> {
    /// It is the tree's root.
    Root,
    /// It is the top of an unconnected branch.
    Loose,
    Node(&'a str),
}

impl<'a> Parent<'a> {
    pub fn id(self) -> Option<&'a str> {
        if let Self::Node(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct Row<'a> {
    /// Its own `children` are ignored: [`Outline::children`] says what hangs from it.
    pub node: Cow<'a, Node>,
    pub parent: Parent<'a>,
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    /// By id. [`Self::of`] puts parents before their children.
    pub rows: IndexMap<&'a str, Row<'a>>,
    /// The ids under each parent, in order.
    pub child_lists: HashMap<Parent<'a>, Vec<&'a str>>,
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a TreeDoc) -> Self {
        let mut outline = Self::default();
        if let Some(root) = &tree.root {
            outline.add(root, Parent::Root);
        }
        for loose in &tree.editor.loose {
            outline.add(&loose.node, Parent::Loose);
        }
        for parent in tree.nodes() {
            for child in &parent.children {
                outline.add(child, Parent::Node(&parent.id));
            }
        }
        outline
    }

    fn add(&mut self, node: &'a Node, parent: Parent<'a>) {
        self.rows.insert(&node.id, Row { node: Cow::Borrowed(node), parent });
        self.child_lists.entry(parent).or_default().push(&node.id);
    }

    pub fn has(&self, id: &str) -> bool {
        self.rows.contains_key(id)
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.rows.get(id).map(|row| row.node.as_ref())
    }

    pub fn parent(&self, id: &str) -> Option<Parent<'a>> {
        self.rows.get(id).map(|row| row.parent)
    }

    pub fn children(&self, parent: Parent<'a>) -> &[&'a str] {
        self.child_lists.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The sibling before each node that has one.
    pub fn predecessors(&self) -> HashMap<&'a str, &'a str> {
        self.child_lists.values().flat_map(|list| list.windows(2)).map(|pair| (pair[1], pair[0])).collect()
    }

    pub fn placement(&self, id: &str, predecessors: &HashMap<&str, &str>) -> Option<Placement> {
        let parent = self.parent(id)?;
        let after = predecessors.get(id).filter(|_| parent.id().is_some()).map(|&id| id.to_owned());
        Some(Placement {
            node: id.to_owned(),
            parent: parent.id().map(str::to_owned),
            loose: parent == Parent::Loose,
            after,
        })
    }

    /// Replaces the nodes of `tree` with these. A branch that was unconnected and still is keeps its place on the
    /// canvas. None if a branch is too deep.
    pub fn write_into(&self, tree: &mut TreeDoc) -> Option<()> {
        let mut old_places: HashMap<_, _> =
            tree.editor.loose.drain(..).map(|loose| (loose.node.id.clone(), loose)).collect();
        tree.root = self.branches(Parent::Root, 1)?.pop();
        for (index, node) in (0..).zip(self.branches(Parent::Loose, 1)?) {
            let loose = match old_places.remove(&node.id) {
                Some(old) => Loose { node, ..old },
                // In a row to the left of the root, and above it.
                None => Loose::new([-220 * (index % 1000 + 1), -90], node),
            };
            tree.editor.loose.push(loose);
        }
        Some(())
    }

    /// Builds the branches under `parent`, whose tops are `depth` levels down.
    fn branches(&self, parent: Parent<'a>, depth: usize) -> Option<Vec<Arc<Node>>> {
        let mut branches = Vec::new();
        for id in self.children(parent) {
            if depth > MAX_DEPTH {
                return None;
            }
            let children = self.branches(Parent::Node(id), depth + 1)?;
            branches.push(Arc::new(Node { children, ..self.node(id)?.clone() }));
        }
        Some(branches)
    }
}

fn without_children(node: &Node) -> Node {
    Node { children: Vec::new(), ..node.clone() }
}

/// A node's fields, less its children.
pub(crate) fn node_fields(node: &Node) -> Json {
    serde_json::to_value(without_children(node)).unwrap_or_default()
}

/// A document's fields, less a tree's nodes and its editor section.
pub(crate) fn document_fields(document: &Document) -> Json {
    let json = match document.tree() {
        Some(tree) => serde_json::to_value(TreeDoc { root: None, editor: Default::default(), ..tree.clone() }),
        None => serde_json::to_value(document),
    };
    let mut json = json.unwrap_or_default();
    // An event gets its long form, so that giving it values is no change to its swaps.
    let events =
        json.get_mut("events").and_then(Json::as_object_mut).filter(|_| matches!(document, Document::Project(_)));
    for event in events.into_iter().flat_map(|events| events.values_mut()) {
        if event.is_array() {
            *event = serde_json::json!({ "values": {}, "swaps": event.take() });
        } else if let Some(fields) = event.as_object_mut() {
            fields.entry("swaps").or_insert(Json::Array(Vec::new()));
        }
    }
    json
}

pub(crate) fn has_same_fields(a: &Node, b: &Node) -> bool {
    std::ptr::eq(a, b)
        || without_children(a) == without_children(b)
        || is_same_value(Some(&node_fields(a)), Some(&node_fields(b)))
}

/// Equality, except that `3.0` is 3.
pub(crate) fn is_same_value(a: Option<&Json>, b: Option<&Json>) -> bool {
    match (a, b) {
        (Some(Json::Number(a)), Some(Json::Number(b))) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Some(Json::Array(a)), Some(Json::Array(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same_value(Some(a), Some(b)))
        }
        (Some(Json::Object(a)), Some(Json::Object(b))) => {
            a.len() == b.len() && a.iter().all(|(name, a)| is_same_value(Some(a), b.get(name)))
        }
        _ => a == b,
    }
}

/// Whether a node stands in for a branch that has a file of its own.
pub(crate) fn is_call(node: &Node) -> bool {
    matches!(node.kind.as_str(), "subtree" | "slot")
}

//! A tree as a table of nodes by id, which is how merges and diffs look at it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::{Json, Loose, MAX_DEPTH, Node, Placement, TreeDoc};

/// What a node hangs from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Holder<'a> {
    Root,
    Loose,
    Node(&'a str),
}

impl<'a> Holder<'a> {
    pub fn id(self) -> Option<&'a str> {
        if let Self::Node(id) = self { Some(id) } else { None }
    }
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    /// A node's own `children` count for nothing here.
    pub nodes: IndexMap<&'a str, (Cow<'a, Node>, Holder<'a>)>,
    pub lists: HashMap<Holder<'a>, Vec<&'a str>>,
}

impl<'a> Outline<'a> {
    pub fn of(tree: &'a TreeDoc) -> Self {
        let mut outline = Self::default();
        let tops = tree
            .root
            .iter()
            .map(|root| (root, Holder::Root))
            .chain(tree.editor.loose.iter().map(|it| (&it.node, Holder::Loose)));
        let below =
            tree.nodes().flat_map(|parent| parent.children.iter().map(|child| (child, Holder::Node(&parent.id))));
        for (node, holder) in tops.chain(below) {
            outline.nodes.insert(&node.id, (Cow::Borrowed(node), holder));
            outline.lists.entry(holder).or_default().push(&node.id);
        }
        outline
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.nodes.get(id).map(|(node, _)| node.as_ref())
    }

    pub fn holder(&self, id: &str) -> Option<Holder<'a>> {
        self.nodes.get(id).map(|(_, holder)| *holder)
    }

    pub fn list(&self, holder: Holder<'a>) -> &[&'a str] {
        self.lists.get(&holder).map_or(&[], Vec::as_slice)
    }

    /// The sibling before each node that has one.
    pub fn predecessors(&self) -> HashMap<&'a str, &'a str> {
        self.lists.values().flat_map(|list| list.windows(2)).map(|pair| (pair[1], pair[0])).collect()
    }

    pub fn placement(&self, id: &str, predecessors: &HashMap<&str, &str>) -> Option<Placement> {
        let holder = self.holder(id)?;
        let after = predecessors.get(id).filter(|_| holder.id().is_some()).map(|&id| id.to_owned());
        Some(Placement {
            node: id.to_owned(),
            parent: holder.id().map(str::to_owned),
            loose: holder == Holder::Loose,
            after,
        })
    }

    /// Gives `tree` these nodes. Those of its unconnected branches that are still so keep their places.
    pub fn fill(&self, tree: &mut TreeDoc) -> Option<()> {
        let build = |holder| self.list(holder).iter().map(|id| self.branch(id, 1)).collect::<Option<Vec<_>>>();
        let mut places: HashMap<_, _> =
            tree.editor.loose.drain(..).map(|loose| (loose.node.id.clone(), loose)).collect();
        tree.root = build(Holder::Root)?.pop();
        for (index, node) in (0..).zip(build(Holder::Loose)?) {
            let place =
                places.remove(&node.id).unwrap_or_else(|| Loose::new([-220 * (index % 1000 + 1), -90], node.clone()));
            tree.editor.loose.push(Loose { node, ..place });
        }
        Some(())
    }

    /// None if it is too deep.
    fn branch(&self, id: &'a str, depth: usize) -> Option<Arc<Node>> {
        let (node, mut children) = (self.node(id).filter(|_| depth <= MAX_DEPTH)?, Vec::new());
        for child in self.list(Holder::Node(id)) {
            children.push(self.branch(child, depth + 1)?);
        }
        Some(Arc::new(Node { children, ..node.clone() }))
    }
}

/// A node's own fields.
pub(crate) fn fields(node: &Node) -> Json {
    serde_json::to_value(Node { children: Vec::new(), ..node.clone() }).unwrap_or_default()
}

pub(crate) fn has_same_fields(a: &Node, b: &Node) -> bool {
    let alone = |node: &Node| Node { children: Vec::new(), ..node.clone() };
    std::ptr::eq(a, b) || alone(a) == alone(b) || same(Some(&fields(a)), Some(&fields(b)))
}

/// A tree without its nodes and its editor section.
pub(crate) fn shell(tree: &TreeDoc) -> TreeDoc {
    TreeDoc { root: None, editor: Default::default(), ..tree.clone() }
}

/// Equality, except that `3.0` is 3.
pub(crate) fn same(a: Option<&Json>, b: Option<&Json>) -> bool {
    match (a, b) {
        (Some(Json::Number(a)), Some(Json::Number(b))) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Some(Json::Array(a)), Some(Json::Array(b))) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(Some(a), Some(b)))
        }
        (Some(Json::Object(a)), Some(Json::Object(b))) => {
            a.len() == b.len() && a.iter().all(|(name, a)| same(Some(a), b.get(name)))
        }
        _ => a == b,
    }
}

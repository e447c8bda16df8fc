//! Trees on their way in. Their scripts, key names and tree references are still the other tool's.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::script::Language;
use crate::{Arg, Direction, Json, Loose, MAX_DEPTH, Node, Problem, Role, TreeDoc, Type};

/// A prefix for the kind of a game's node, so that it can't be taken for a built-in of the same name.
const CUSTOM: char = '*';

#[derive(Default)]
pub(super) struct Draft {
    pub trees: Vec<DraftTree>,
    /// By the name that the files use.
    pub kinds: IndexMap<String, Custom>,
    pub problems: Vec<Problem>,
    /// The ids of the subtree calls that share all the keys they don't remap.
    pub sharing_calls: HashSet<String>,
    /// How many foreign files were read.
    pub file_count: usize,
    /// How many nodes and private keys have been made. It numbers them.
    pub made_count: usize,
    /// How many levels each parent had when it was made, by its id.
    depths: HashMap<String, usize>,
}

pub(super) struct DraftTree {
    /// What calls know it by.
    pub id: String,
    pub name: String,
    pub source: PathBuf,
    pub language: Language,
    pub doc: TreeDoc,
}

/// A game's node, as far as its files describe it.
#[derive(Default)]
pub(super) struct Custom {
    pub role: Option<Role>,
    /// Whether it is known never to run a child.
    pub is_leaf: bool,
    pub title: String,
    pub help: String,
    pub ports: IndexMap<String, Port>,
}

/// A parameter of a game's node.
#[derive(Clone, Default)]
pub(super) struct Port {
    pub ty: Option<Type>,
    /// Its type if nothing else tells.
    pub likely: Option<Type>,
    pub direction: Option<Direction>,
    pub default: Option<Json>,
    pub help: String,
}

impl Draft {
    /// A branch that is too deep already grows no further. Its tree is refused later, and until then
    /// it must fit the stack.
    pub fn node(&mut self, kind: &str, children: impl IntoIterator<Item = Node>) -> Node {
        let mut children: Vec<Node> = children.into_iter().collect();
        let depth_of = |node: &Node| self.depths.get(&node.id).copied().unwrap_or(1);
        if let Some(too_deep) = children.iter().position(|child| depth_of(child) > MAX_DEPTH) {
            return children.swap_remove(too_deep);
        }
        self.made_count += 1;
        let id = format!("n{}", self.made_count);
        if let Some(below) = children.iter().map(depth_of).max() {
            self.depths.insert(id.clone(), below + 1);
        }
        Node { id, kind: kind.to_owned(), children: children.into_iter().map(Arc::new).collect(), ..Node::default() }
    }

    pub fn custom(&mut self, name: &str, children: impl IntoIterator<Item = Node>) -> Node {
        self.kinds.entry(name.to_owned()).or_default();
        self.node(&format!("{CUSTOM}{name}"), children)
    }

    /// A node that the other runtime has built in and we haven't.
    pub fn left_to_game(&mut self, name: &str, children: impl IntoIterator<Item = Node>) -> Node {
        self.custom(name, children).warned(format!("`{name}` has no equivalent, so the game must implement it"))
    }

    /// A subtree call. One that `shares_keys` lets the subtree see every key that it doesn't remap.
    pub fn call(&mut self, tree: &str, shares_keys: bool) -> Node {
        let node = self.node("subtree", []).with("tree", tree);
        if shares_keys {
            self.sharing_calls.insert(node.id.clone());
        }
        node
    }

    /// A key that only one node's translation uses.
    pub fn private_key(&mut self, purpose: &str) -> String {
        self.made_count += 1;
        format!("_{purpose}_{}", self.made_count)
    }
}

pub(super) fn custom_name(node: &Node) -> Option<&str> {
    node.kind.strip_prefix(CUSTOM)
}

/// Keeps a branch that never runs, above the tree and clear of those that are there already.
pub(super) fn add_loose(doc: &mut TreeDoc, node: Node) {
    let left = doc.editor.loose.last().map_or(0, |last| last.at[0].saturating_add(half_width(&last.node)));
    let at = [left.saturating_add(half_width(&node)), -60 - 80 * node.depth() as i32];
    doc.editor.loose.push(Loose::new(at, Arc::new(node)));
}

/// About half of what a branch takes on the canvas.
fn half_width(branch: &Node) -> i32 {
    let leaves = branch.descendants().filter(|node| node.children.is_empty()).count();
    leaves.min(1000) as i32 * 90
}

impl Node {
    pub(super) fn with(self, param: &str, literal: impl Into<Json>) -> Self {
        self.with_arg(param, Arg::Literal(literal.into()))
    }

    pub(super) fn with_arg(mut self, param: &str, arg: Arg) -> Self {
        self.args.insert(param.to_owned(), arg);
        self
    }

    pub(super) fn warned(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// Keeps a setting that our node has no parameter for.
    pub(super) fn with_leftover(self, name: &str, value: &str) -> Self {
        let mut node = self.warned(format!("`{name}` has no equivalent here, and is kept in the comment"));
        node.add_comment(&format!("{name}: {value}"));
        node
    }
}

/// A field's text, which is empty if it has none.
pub(super) fn text<'a>(json: &'a Json, field: &str) -> &'a str {
    json[field].as_str().unwrap_or_default()
}

pub(super) fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

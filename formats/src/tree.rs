//! `*.tree.json`: one tree, its keys and its contract.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Conflict, FORMAT, Json, Keys, Outcome, RenamedInTree, Type, UnknownFields, is_default, new_id};

/// One tree file. Nodes are shared, so a copy with one node changed costs only the path to that node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a tree, which is an object with \"format\" and \"root\"")]
pub struct TreeDoc {
    /// The file format's version.
    #[serde(deserialize_with = "crate::read::whole")]
    pub format: u32,
    /// What the tree is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// The project's key sets that this main tree has as actor keys, and its sets of group keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    /// A main tree's own actor keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<Keys>,
    /// Outer keys that the subtree reads.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub requires: IndexMap<String, Type>,
    /// Outer keys that the subtree may also write.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub outputs: IndexMap<String, Type>,
    /// The only results that the subtree promises to return.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<Vec<Outcome>>,
    /// Keys that live for one mounting or one call.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub locals: Keys,
    /// Old names, which running NPCs and saved games follow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub renamed: RenamedInTree,
    /// The top node. A tree that has only just been created has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<Arc<Node>>,
    /// What a merge has left to be settled. Until it is, the file is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
    /// What only the editor needs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub editor: EditorSection,
}

impl Default for TreeDoc {
    fn default() -> Self {
        Self {
            format: FORMAT,
            help: String::new(),
            uses: Vec::new(),
            actor: None,
            requires: IndexMap::new(),
            outputs: IndexMap::new(),
            returns: None,
            locals: Keys::new(),
            renamed: RenamedInTree::default(),
            root: None,
            conflicts: Vec::new(),
            unknown: UnknownFields::new(),
            editor: EditorSection::default(),
        }
    }
}

impl TreeDoc {
    /// Whether this tree declares actor keys, rather than a contract.
    pub fn is_main(&self) -> bool {
        self.actor.is_some() || !self.uses.is_empty()
    }

    /// The root, then the top node of each unconnected branch.
    pub fn tops(&self) -> impl Iterator<Item = &Arc<Node>> + Clone {
        self.root.iter().chain(self.editor.loose.iter().map(|loose| &loose.node))
    }

    /// As [`Self::tops`], to change them.
    pub fn tops_mut(&mut self) -> impl Iterator<Item = &mut Arc<Node>> {
        self.root.iter_mut().chain(self.editor.loose.iter_mut().map(|loose| &mut loose.node))
    }

    /// Every node, connected or not, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.tops().flat_map(|top| top.descendants())
    }
}

/// One node and the branch below it.
// With `Eq`, comparing two versions of a tree skips the branches that they share.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a node, which is an object with a \"kind\"")]
pub struct Node {
    /// Unique in its file, and stable across edits.
    #[serde(default)]
    pub id: String,
    /// A built-in kind, or one of the game's.
    pub kind: String,
    /// The designer's own name for this node.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The designer's remark on this node.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// What an import couldn't carry over exactly. The checker repeats each, until the designer dismisses it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The sorts of finding that exploring no longer reports for this node, such as `never_runs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dismissed: Vec<String>,
    /// Whether the branch is left out when the tree runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub disabled: bool,
    /// The agent's tags that this node needs, or can't have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tags: Tags,
    /// Arguments for the parameters of its kind.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub args: IndexMap<String, Arg>,
    /// Arguments that its parent asks of each child, such as a weight.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub branch: IndexMap<String, Arg>,
    /// On a subtree call or a slot: what the inner tree's contract keys stand for here.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub remap: IndexMap<String, Arg>,
    /// On a node that names an event: what it sends as each of the event's values, or the key that takes that.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub values: IndexMap<String, Arg>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
    /// In the order they run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Arc<Node>>,
}

impl Node {
    /// A node with a fresh id and no arguments.
    pub fn new(kind: &str) -> Self {
        Self { id: new_id(), kind: kind.to_owned(), ..Self::default() }
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children.iter().rev().map(Arc::as_ref));
            Some(node)
        })
    }

    /// How many levels this branch has.
    pub fn depth(&self) -> usize {
        1 + self.children.iter().map(|child| child.depth()).max().unwrap_or(0)
    }

    pub(crate) fn add_comment(&mut self, line: &str) {
        if !self.comment.is_empty() && !line.is_empty() {
            self.comment.push('\n');
        }
        self.comment.push_str(line);
    }

    /// An argument that is literal text.
    pub fn text_arg(&self, name: &str) -> Option<&str> {
        match self.args.get(name)? {
            Arg::Literal(literal) => literal.as_str(),
            Arg::Key(_) | Arg::Expr(_) => None,
        }
    }
}

/// The tags under which a node may start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "tags such as {\"require\": [\"mounted\"]}")]
pub struct Tags {
    /// The agent must have all of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub require: Vec<String>,
    /// The agent must have none of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
}

/// What a node is given for one parameter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(from = "Json", into = "Json")]
pub enum Arg {
    /// `{"key": name}`: whatever the key holds when the node runs.
    Key(String),
    /// `{"expr": text}`: what the expression gives when the node reads it.
    Expr(String),
    /// A fixed value, or the text of a parameter that is always an expression.
    Literal(Json),
}

impl From<Json> for Arg {
    fn from(json: Json) -> Self {
        let only_field = json.as_object().filter(|object| object.len() == 1).and_then(|object| object.iter().next());
        match only_field.map(|(name, value)| (name.as_str(), value)) {
            Some(("key", Json::String(key))) => Self::Key(key.clone()),
            Some(("expr", Json::String(text))) => Self::Expr(text.clone()),
            _ => Self::Literal(json),
        }
    }
}

impl From<Arg> for Json {
    fn from(arg: Arg) -> Self {
        match arg {
            Arg::Key(key) => serde_json::json!({ "key": key }),
            Arg::Expr(text) => serde_json::json!({ "expr": text }),
            Arg::Literal(json) => json,
        }
    }
}

/// The part of a tree file that never affects how it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
pub struct EditorSection {
    /// How far each node that was placed by hand sits from its tidy place, by id. Its branch moves with it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", deserialize_with = "crate::read::whole")]
    pub offsets: Arc<BTreeMap<String, [i32; 2]>>,
    /// The ids of nodes whose branches are hidden.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub folded: Arc<BTreeSet<String>>,
    /// Notes on the canvas.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// Branches that aren't wired to the tree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loose: Vec<Loose>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// A note on the canvas.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
pub struct Note {
    /// Unique in its file.
    pub id: String,
    /// The middle of its top edge.
    #[serde(deserialize_with = "crate::read::whole")]
    pub at: [i32; 2],
    /// What it says.
    pub text: String,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// A branch that isn't wired to the tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
pub struct Loose {
    /// The middle of its top node's top edge.
    #[serde(deserialize_with = "crate::read::whole")]
    pub at: [i32; 2],
    /// Its top node.
    pub node: Arc<Node>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Loose {
    /// The branch under `node`, with its top at `at`.
    pub fn new(at: [i32; 2], node: Arc<Node>) -> Self {
        Self { at, node, unknown: UnknownFields::new() }
    }
}

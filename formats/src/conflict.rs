//! What two branches did that a merge couldn't reconcile. A file holds both sides until someone picks one.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Json, Node, Problem, is_default};

/// One of the two versions that were merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The version that was merged into.
    Ours,
    /// The version that was merged in.
    Theirs,
}

impl Side {
    pub(crate) fn pick<T>(self, ours: T, theirs: T) -> T {
        match self {
            Self::Ours => ours,
            Self::Theirs => theirs,
        }
    }
}

/// One disagreement. Meanwhile the file is as ours had it, except that it has what either side added or kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(tag = "about", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Conflict {
    /// Both changed one value. A side that has none removed it.
    Value {
        /// The node that has the value, if one does.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        node: Option<String>,
        /// The way to the value, from the node or else from the top of the file.
        field: Vec<String>,
        /// Our value.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "keep_null")]
        ours: Option<Json>,
        /// Their value.
        #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "keep_null")]
        theirs: Option<Json>,
    },
    /// Both reordered one node's children.
    Order {
        /// The parent.
        node: String,
        /// The children in our order.
        ours: Vec<String>,
        /// The children in their order.
        theirs: Vec<String>,
    },
    /// Both moved one node, or their moves together would make a cycle or a second root.
    Place {
        /// The node to show it on.
        node: String,
        /// Where we put the nodes concerned.
        ours: Vec<Placement>,
        /// Where they put them.
        theirs: Vec<Placement>,
        /// New parents that go if they are left with no child.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        wrappers: Vec<String>,
    },
    /// One side deleted a branch that the other changed.
    Deletion {
        /// The top of the branch.
        node: String,
        /// Who deleted it.
        deleted_by: Side,
        /// All that was deleted.
        nodes: Vec<String>,
        /// What must move for the branch to be as the other side had it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        kept: Vec<Placement>,
        /// What stands for the branch after an extract or an inline. It is disconnected if the branch is kept.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        copies: Vec<String>,
    },
    /// Both changed one node's children, in ways that don't add up.
    Children {
        /// The parent.
        node: String,
        /// Its children as we have them. A node that the file has anyway is given without its own.
        ours: Vec<Arc<Node>>,
        /// Its children as they have them.
        theirs: Vec<Arc<Node>>,
    },
    /// The file has both sides' edits, and they don't go together.
    File {
        /// The node to show it on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        node: Option<String>,
        /// Why they don't.
        cause: String,
        /// Our whole file.
        ours: Json,
        /// Their whole file.
        theirs: Json,
    },
}

/// Reads `null` as a value, where serde would take it for a missing one.
fn keep_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// Of two versions of a list of entries, such as a scenario's events, the entries of each that the other lacks. None if
/// they are other values, or differ only in their order.
pub fn differing_entries(versions: [Option<&Json>; 2]) -> Option<[Vec<&Json>; 2]> {
    let [one, other] = versions.map(|json| json?.as_array().filter(|list| list.iter().all(Json::is_object)));
    let differing = [(one?, other?), (other?, one?)]
        .map(|(own, other)| own.iter().filter(|entry| !other.contains(entry)).collect::<Vec<_>>());
    differing.iter().any(|entries| !entries.is_empty()).then_some(differing)
}

/// Where one side has a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Placement {
    /// The node.
    pub node: String,
    /// Its parent. The root and an unconnected node have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// Whether it is unconnected.
    #[serde(default, skip_serializing_if = "is_default")]
    pub loose: bool,
    /// The sibling before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl Conflict {
    /// The id of the node that it is about.
    pub fn node(&self) -> Option<&str> {
        match self {
            Self::Value { node, .. } | Self::File { node, .. } => node.as_deref(),
            Self::Order { node, .. }
            | Self::Place { node, .. }
            | Self::Deletion { node, .. }
            | Self::Children { node, .. } => Some(node),
        }
    }

    /// Whether the file may stay as it stands, once someone has looked at it or repaired it.
    pub fn can_be_kept_as_is(&self) -> bool {
        matches!(self, Self::Value { .. } | Self::Children { .. } | Self::File { .. })
    }

    /// The error that it is in `file`.
    pub fn problem(&self, file: &str) -> Problem {
        let cause = match self {
            Self::Value { field, ours, theirs, .. } => {
                let versions = [ours.as_ref(), theirs.as_ref()];
                let field = field.join(".");
                if let Some(entries) = differing_entries(versions) {
                    let [ours, theirs] = entries.map(|entries| entries.into_iter().cloned().collect::<Json>());
                    format!("`{field}` has {ours} in ours, where theirs has {theirs}")
                } else {
                    let [ours, theirs] = versions.map(|value| value.map_or("removed".to_owned(), Json::to_string));
                    format!("`{field}` is {ours} in ours, and {theirs} in theirs")
                }
            }
            Self::Order { .. } => "both sides reordered its children".to_owned(),
            Self::Place { .. } => "the two sides' moves don't go together".to_owned(),
            Self::Deletion { copies, .. } if !copies.is_empty() => {
                "one side extracted or inlined this branch, and the other changed it where it was".to_owned()
            }
            Self::Deletion { deleted_by: Side::Ours, .. } => {
                "ours deleted this branch, and theirs changed it".to_owned()
            }
            Self::Deletion { .. } => "theirs deleted this branch, and ours changed it".to_owned(),
            Self::Children { .. } => "the two sides' changes to its children don't go together".to_owned(),
            Self::File { cause, .. } => cause.clone(),
        };
        let fix = match self {
            Self::File { .. } => {
                "repair the file, and keep it in the editor's Changes panel or with `regraft resolve --as-is`; picking a \
                 side drops all the other's edits of this file"
            }
            Self::Deletion { copies, .. } if !copies.is_empty() => {
                "make that change again in the branch's new place, and then pick the side that moved it"
            }
            _ => "pick a side in the editor's Changes panel, or with `regraft resolve`",
        };
        let mut problem = Problem::error(file, format!("merge conflict: {cause}")).with_fix(fix);
        problem.node = self.node().map(str::to_owned);
        problem.in_field(&["conflicts"])
    }
}

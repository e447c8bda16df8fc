//! What a node kind is: the one description behind palette, inspector, label, checker and reference.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Conflict, Direction, FORMAT, Json, Role, Traits, Type, UnknownFields, is_default};

/// `*.nodes.json`: the nodes that a game implements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "node declarations, which are an object with \"format\" and \"nodes\"")]
pub struct NodesDoc {
    /// The file format's version.
    #[serde(deserialize_with = "crate::read::whole")]
    pub format: u32,
    /// The descriptions, by kind.
    #[serde(default)]
    pub nodes: IndexMap<String, NodeDescription>,
    /// What a merge has left to be settled. Until it is, the file is refused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    #[doc(hidden)]
    pub unknown: UnknownFields,
}

impl Default for NodesDoc {
    fn default() -> Self {
        Self { format: FORMAT, nodes: IndexMap::new(), conflicts: Vec::new(), unknown: UnknownFields::new() }
    }
}

/// One kind of node, built-in or the game's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a node description such as {\"role\": \"action\"}")]
pub struct NodeDescription {
    /// What it does in a tree.
    pub role: Role,
    /// Its name for people. Without one, `walk_to` reads "Walk to".
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// What follows the title on the canvas, with `{param}` for each argument. Without it, all arguments do.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// Its rule, in a sentence or two.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// The name of a Phosphor icon, such as `door-open`. Without one it has its category's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub icon: String,
    /// Where the palette lists it, if not under its role.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<Category>,
    /// How many children it takes, if not as its role says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub children: Option<ChildCount>,
    /// Its parameters, by name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, Param>,
    /// For a function, the type of its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub returns: Option<Type>,
    /// Parameters that it asks of each child, in the child's `branch`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    #[doc(hidden)]
    pub branch_params: IndexMap<String, Param>,
    /// How it runs, for tools. Files don't hold these: the runtime fills them in.
    #[serde(skip)]
    #[doc(hidden)]
    pub traits: Traits,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    #[doc(hidden)]
    pub unknown: UnknownFields,
}

impl NodeDescription {
    /// A description with a role and nothing else.
    pub fn new(role: Role) -> Self {
        Self {
            role,
            title: String::new(),
            label: String::new(),
            help: String::new(),
            icon: String::new(),
            category: None,
            children: None,
            params: IndexMap::new(),
            returns: None,
            branch_params: IndexMap::new(),
            traits: Traits::default(),
            unknown: UnknownFields::new(),
        }
    }

    /// Its title, or one made from its `kind`.
    #[doc(hidden)]
    pub fn title_for(&self, kind: &str) -> String {
        if !self.title.is_empty() {
            return self.title.clone();
        }
        let mut letters = kind.chars().map(|letter| if letter == '_' { ' ' } else { letter });
        let Some(first) = letters.next() else { return String::new() };
        first.to_uppercase().chain(letters).collect()
    }

    /// How many children it takes.
    pub fn child_count(&self) -> ChildCount {
        self.children.unwrap_or(match self.role {
            Role::Decorator | Role::Service => ChildCount { min: 1, max: Some(1) },
            Role::Composite => ChildCount { min: 1, max: None },
            _ => ChildCount { min: 0, max: Some(0) },
        })
    }

    /// Where the palette lists it.
    #[doc(hidden)]
    pub fn listed_under(&self) -> Category {
        self.category.unwrap_or(match self.role {
            Role::Condition | Role::Function => Category::Condition,
            Role::Decorator => Category::Decorator,
            Role::Service => Category::Service,
            Role::Composite => Category::Composite,
            _ => Category::Action,
        })
    }
}

/// A section of the palette, with its own icon colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Category {
    /// Nodes that choose among children.
    Composite,
    /// Leaves that do something.
    Action,
    /// Nodes that test something.
    Condition,
    /// Nodes that change how a child runs.
    Decorator,
    /// Nodes that write keys.
    Blackboard,
    /// Nodes that work at an interval.
    Service,
    /// Nodes that run other trees.
    Subtree,
}

/// How many children a node takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ChildCount {
    /// At least this many.
    #[serde(deserialize_with = "crate::read::whole")]
    pub min: usize,
    /// At most this many, if there is a limit.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::read::whole")]
    pub max: Option<usize>,
}

impl ChildCount {
    /// Whether a node that has `count` children can take another.
    #[doc(hidden)]
    pub fn has_room(self, count: usize) -> bool {
        self.max.is_none_or(|max| count < max)
    }
}

/// One parameter of a node kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(expecting = "a parameter such as {\"type\": \"float\"}")]
pub struct Param {
    /// What it takes.
    #[serde(rename = "type")]
    pub ty: ParamType,
    /// Whether the node reads it, writes it, or both.
    #[serde(default, skip_serializing_if = "is_default")]
    pub direction: Direction,
    /// What it is when a tree gives no argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// Whether a tree may leave it out although it has no default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// The values of a [`ParamType::Choice`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// What it is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub help: String,
    /// See [`UnknownFields`].
    #[serde(flatten)]
    #[doc(hidden)]
    pub unknown: UnknownFields,
}

impl Param {
    /// An input with no default.
    pub fn new(ty: impl Into<ParamType>) -> Self {
        Self {
            ty: ty.into(),
            direction: Direction::In,
            default: None,
            optional: false,
            choices: Vec::new(),
            help: String::new(),
            unknown: UnknownFields::new(),
        }
    }

    /// Whether a tree must give an argument. An output that nobody wants can be left unbound.
    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.optional && self.direction != Direction::Out
    }
}

/// What a parameter takes. A game's parameters are all [`Self::Value`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum ParamType {
    /// A literal or a key of this type.
    Value(Type),
    /// An expression that is true or false.
    Condition,
    /// An expression of whatever type the node needs.
    Expression,
    /// A key's name.
    Key,
    /// The name of a key that holds a list.
    ListKey,
    /// One of [`Param::choices`].
    Choice,
    /// True or false, fixed in the file.
    Flag,
    /// A whole number, fixed in the file.
    Count,
    /// A name or a message, fixed in the file.
    Text,
    /// A tree of the project.
    Tree,
    /// The id of a node in the same file.
    Node,
    /// A slot's name or path.
    Slot,
    /// An event of the project.
    Event,
    /// A sort of token of the project.
    Token,
}

const SPECIAL_TYPES: [(&str, ParamType); 13] = [
    ("condition", ParamType::Condition),
    ("expression", ParamType::Expression),
    ("key", ParamType::Key),
    ("list key", ParamType::ListKey),
    ("choice", ParamType::Choice),
    ("flag", ParamType::Flag),
    ("count", ParamType::Count),
    ("text", ParamType::Text),
    ("tree", ParamType::Tree),
    ("node", ParamType::Node),
    ("slot", ParamType::Slot),
    ("event", ParamType::Event),
    ("token", ParamType::Token),
];

impl From<Type> for ParamType {
    fn from(ty: Type) -> Self {
        Self::Value(ty)
    }
}

// The special types are spelt with a leading `@`, so that a project's enums can have any name.
impl From<String> for ParamType {
    fn from(name: String) -> Self {
        let special = SPECIAL_TYPES.into_iter().find(|(special, _)| name.strip_prefix('@') == Some(special));
        special.map_or_else(|| Self::Value(name.into()), |(_, ty)| ty)
    }
}

impl From<ParamType> for String {
    fn from(ty: ParamType) -> Self {
        if matches!(ty, ParamType::Value(_)) { ty.to_string() } else { format!("@{ty}") }
    }
}

impl std::fmt::Display for ParamType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Value(ty) => ty.fmt(f),
            special => f.write_str(SPECIAL_TYPES.iter().find(|(_, ty)| ty == special).map_or("", |(name, _)| name)),
        }
    }
}

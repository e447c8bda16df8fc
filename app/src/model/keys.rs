//! The keys that a tree can name, and the keys that a node does name.

use std::ops::Range;

use regraft_formats::expression::{self, is_name};
use regraft_formats::{Arg, Direction, Json, KeyDecl, Node, ParamType, ProjectDoc, TreeDoc, Type};

use super::Edit;
use super::kinds::Kinds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Local,
    Output,
    Required,
    Actor,
    World,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyEntry {
    pub name: String,
    pub ty: Type,
    pub tier: Tier,
}

impl KeyEntry {
    pub fn is_writable(&self) -> bool {
        !matches!(self.tier, Tier::Required | Tier::World)
    }
}

/// Every key that `tree` can name, nearest first.
pub fn visible(tree: &TreeDoc, project: &ProjectDoc) -> Vec<KeyEntry> {
    let shared = tree.uses.iter().filter_map(|set| project.key_sets.get(set));
    let declared = [(&tree.locals, Tier::Local)]
        .into_iter()
        .chain(tree.actor.iter().chain(shared).map(|keys| (keys, Tier::Actor)));
    let declared = declared.chain(tree.is_main().then_some((&project.world, Tier::World)));
    let declared = declared.flat_map(|(keys, tier)| keys.iter().map(move |(name, key)| (name, &key.ty, tier)));
    let contract = [(&tree.outputs, Tier::Output), (&tree.requires, Tier::Required)];
    let contract = contract.into_iter().flat_map(|(keys, tier)| keys.iter().map(move |(name, ty)| (name, ty, tier)));
    let mut entries: Vec<KeyEntry> = Vec::new();
    for (name, ty, tier) in contract.chain(declared) {
        if !entries.iter().any(|entry| entry.name == *name) {
            entries.push(KeyEntry { name: name.clone(), ty: ty.clone(), tier });
        }
    }
    entries
}

pub fn bad_name() -> String {
    tr!("A name has letters, digits and _, and doesn't start with a digit.")
}

pub fn check_new_name<'a>(name: &str, taken: impl IntoIterator<Item = &'a String>) -> Edit {
    match is_name(name) {
        false => Err(bad_name()),
        true if taken.into_iter().any(|taken| taken == name) => Err(tr!("{0} already exists.", name)),
        true => Ok(()),
    }
}

/// Declares a key where a tree's outer keys belong: among a main tree's actor keys, or in a subtree's contract.
pub fn declare(tree: &mut TreeDoc, name: &str, ty: Type, is_written: bool) {
    if tree.is_main() {
        tree.actor.get_or_insert_default().insert(name.to_owned(), KeyDecl::from(ty));
    } else if is_written {
        tree.requires.shift_remove(name);
        tree.outputs.insert(name.to_owned(), ty);
    } else if !tree.outputs.contains_key(name) {
        tree.requires.insert(name.to_owned(), ty);
    }
}

/// One place where a node names a key.
pub struct Mention {
    pub section: Section,
    pub param: String,
    pub name: String,
    /// Where in the argument's text. With none, the name is the whole argument.
    pub span: Option<Range<usize>>,
    pub writes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Section {
    Args,
    Branch,
    Remap,
}

impl Section {
    pub fn field(self) -> &'static str {
        match self {
            Self::Args => "args",
            Self::Branch => "branch",
            Self::Remap => "remap",
        }
    }

    pub fn of(self, node: &Node) -> &indexmap::IndexMap<String, Arg> {
        match self {
            Self::Args => &node.args,
            Self::Branch => &node.branch,
            Self::Remap => &node.remap,
        }
    }

    pub fn of_mut(self, node: &mut Node) -> &mut indexmap::IndexMap<String, Arg> {
        match self {
            Self::Args => &mut node.args,
            Self::Branch => &mut node.branch,
            Self::Remap => &mut node.remap,
        }
    }
}

/// Each name in a node's own arguments that could be a key, from left to right. An enum's bare value is among them.
pub fn mentions(node: &Node, kinds: &Kinds) -> Vec<Mention> {
    let mut found = Vec::new();
    for section in [Section::Args, Section::Branch, Section::Remap] {
        for (name, arg) in section.of(node) {
            let param = kinds
                .get(&node.kind)
                .and_then(|kind| kind.description.params.get(name))
                .filter(|_| section == Section::Args);
            let ty =
                if section == Section::Branch { Some(&ParamType::Expression) } else { param.map(|param| &param.ty) };
            let writes = param.is_some_and(|param| param.direction != Direction::In)
                || ty == Some(&ParamType::Key)
                || (ty == Some(&ParamType::ListKey) && matches!(node.kind.as_str(), "push" | "pop"));
            let mut add = |key: &str, span| {
                found.push(Mention { section, param: name.clone(), name: key.to_owned(), span, writes })
            };
            match (arg, ty) {
                (Arg::Key(key), _) => add(key, None),
                (Arg::Literal(Json::String(key)), _) if writes || ty == Some(&ParamType::ListKey) => add(key, None),
                (Arg::Literal(Json::String(text)), Some(ParamType::Condition | ParamType::Expression)) => {
                    let parsed = expression::parse(text).ok();
                    parsed.iter().flat_map(|it| it.names()).for_each(|(key, span)| add(key, Some(span)));
                }
                _ => {}
            }
        }
    }
    found
}

/// `node` with each key that it names replaced as `rename` says, if that changes anything.
pub fn renamed(node: &Node, kinds: &Kinds, rename: impl Fn(&str) -> Option<String>) -> Option<Node> {
    let mut result: Option<Node> = None;
    // From the right, so that each span still holds when its turn comes.
    for mention in mentions(node, kinds).into_iter().rev() {
        let Some(new) = rename(&mention.name) else { continue };
        let args = mention.section.of_mut(result.get_or_insert_with(|| node.clone()));
        if let Some(Arg::Key(text) | Arg::Literal(Json::String(text))) = args.get_mut(&mention.param) {
            text.replace_range(mention.span.unwrap_or(0..text.len()), &new);
        }
    }
    result
}

/// The type that an undeclared key probably has, going by what an expression does with it.
fn guess_type(key: &str, text: &str, is_condition: bool) -> Type {
    use expression::{Expression, Operator, Syntax};
    fn guess(key: &str, expression: &Expression, around: Type) -> Option<Type> {
        let literal = |part: &Expression| match part.syntax {
            Syntax::Float(_) => Some(Type::Float),
            Syntax::String(_) => Some(Type::String),
            Syntax::Bool(_) => Some(Type::Bool),
            Syntax::None => Some(Type::Entity),
            _ => None,
        };
        let inside = match &expression.syntax {
            Syntax::Name(name) => return (name == key).then_some(around),
            Syntax::Not(_) | Syntax::Binary(Operator::And | Operator::Or, _) => Type::Bool,
            Syntax::Call(function, _) if function == "is_set" => Type::Entity,
            Syntax::Call(function, _) if function == "distance" => Type::Vec2,
            Syntax::Field(..) => Type::Vec2,
            _ => expression.parts().iter().find_map(literal).unwrap_or(Type::Int),
        };
        expression.parts().iter().find_map(|part| guess(key, part, inside.clone()))
    }
    // Reading `set key = value` as `key == value` lets the value speak for the key.
    let text = if is_condition { text.to_owned() } else { format!("{key} == ({text})") };
    expression::parse(&text).ok().and_then(|parsed| guess(key, &parsed, Type::Bool)).unwrap_or(Type::Int)
}

/// The keys that a node names and its tree lacks, each with the type that it probably has.
pub fn undeclared(node: &Node, tree: &TreeDoc, project: &ProjectDoc, kinds: &Kinds) -> Vec<(Mention, Type)> {
    let known = visible(tree, project);
    let mut found: Vec<(Mention, Type)> = Vec::new();
    for mention in mentions(node, kinds) {
        let is_taken = known.iter().any(|key| key.name == mention.name)
            || found.iter().any(|(other, _)| other.name == mention.name);
        if is_taken || !is_name(&mention.name) || project.enums.values().flatten().any(|value| *value == mention.name) {
            continue;
        }
        let param =
            kinds.get(&node.kind).and_then(|kind| kind.description.params.get(&mention.param)).map(|param| &param.ty);
        let ty = match (project.world.get(&mention.name), param) {
            (Some(world), _) => world.ty.clone(),
            (_, Some(ParamType::Value(ty))) => ty.clone(),
            (_, Some(ParamType::ListKey)) => Type::List(Box::new(Type::Entity)),
            (_, Some(ParamType::Condition)) => {
                guess_type(&mention.name, node.text_arg(&mention.param).unwrap_or_default(), true)
            }
            _ => guess_type(
                &mention.name,
                &node.args.get("value").map(super::label::show_arg).unwrap_or_default(),
                false,
            ),
        };
        found.push((mention, ty));
    }
    found
}

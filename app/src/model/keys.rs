//! The keys that a tree can name, and the keys that a node does name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use regraft_formats::expression::{self, Expression, Operator, Syntax, is_name};
use regraft_formats::{Arg, Direction, Json, KeyDecl, Node, ParamType, ProjectDoc, Sources, TreeDoc, Type};

use super::Edit;
use super::kinds::Kinds;
use super::label::show_arg;

/// Where a key is declared. `Output` and `Required` make up a subtree's contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Local,
    Output,
    Required,
    Actor,
    Group,
    World,
}

/// A key that a tree can name.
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
    let mut entries: Vec<KeyEntry> = Vec::new();
    let mut add = |name: &String, ty: &Type, tier: Tier| {
        if !entries.iter().any(|entry| entry.name == *name) {
            entries.push(KeyEntry { name: name.clone(), ty: ty.clone(), tier });
        }
    };
    for (name, ty) in &tree.outputs {
        add(name, ty, Tier::Output);
    }
    for (name, ty) in &tree.requires {
        add(name, ty, Tier::Required);
    }
    for (name, key) in &tree.locals {
        add(name, &key.ty, Tier::Local);
    }
    let key_sets = tree.uses.iter().filter_map(|name| project.key_sets.get(name));
    for (name, key) in tree.actor.iter().chain(key_sets).flatten() {
        add(name, &key.ty, Tier::Actor);
    }
    for (name, key) in tree.uses.iter().filter_map(|name| project.group_keys.get(name)).flatten() {
        add(name, &key.ty, Tier::Group);
    }
    if tree.is_main() {
        for (name, key) in &project.world {
            add(name, &key.ty, Tier::World);
        }
    }
    entries
}

/// The keys that the subtree `name` could have and hasn't: those of the trees that run it, and the world's. Each comes
/// with the name of the tree that has it. A subtree that nothing runs yet is offered those of every main tree.
pub fn of_callers(sources: &Sources, kinds: &Kinds, name: &str) -> Vec<(KeyEntry, String)> {
    let Some(subtree) = sources.tree(name).filter(|tree| !tree.is_main()) else { return Vec::new() };
    let project = sources.project().cloned().unwrap_or_default();
    let trees = || sources.tree_names().filter_map(|name| Some((name, sources.tree(name)?)));
    let mut callers: Vec<&str> = vec![name];
    let mut next = 0;
    while let Some(&inner) = callers.get(next) {
        next += 1;
        let by_node = trees().filter(|(_, tree)| tree.nodes().any(|node| kinds.named_tree(node) == Some(inner)));
        let by_archetype =
            project.archetypes.values().filter(|archetype| archetype.slots.values().any(|tree| tree == inner));
        let found: BTreeSet<&str> =
            by_node.map(|(name, _)| name).chain(by_archetype.map(|archetype| archetype.tree.as_str())).collect();
        let new: Vec<&str> = found.into_iter().filter(|caller| !callers.contains(caller)).collect();
        callers.extend(new);
    }
    if callers.len() == 1 {
        callers.extend(trees().filter(|(_, tree)| tree.is_main()).map(|(name, _)| name));
    }
    let mut known: BTreeSet<String> = visible(subtree, &project).into_iter().map(|key| key.name).collect();
    let mut offered = Vec::new();
    for &caller in &callers[1..] {
        let keys = sources.tree(caller).map(|tree| visible(tree, &project)).unwrap_or_default();
        offered
            .extend(keys.into_iter().filter(|key| known.insert(key.name.clone())).map(|key| (key, caller.to_owned())));
    }
    offered
}

/// A key that a branch names.
pub(super) struct UsedKey {
    pub key: KeyEntry,
    pub is_written: bool,
}

/// The keys of `tree` that these branches name.
pub(super) fn used_by(branches: &[Arc<Node>], tree: &TreeDoc, project: &ProjectDoc, kinds: &Kinds) -> Vec<UsedKey> {
    let nodes = branches.iter().flat_map(|branch| branch.descendants());
    let mut is_written_by_name: HashMap<String, bool> = HashMap::new();
    for mention in nodes.flat_map(|node| mentions(node, kinds)) {
        *is_written_by_name.entry(mention.name).or_default() |= mention.writes;
    }
    let as_used = |key: KeyEntry| Some(UsedKey { is_written: *is_written_by_name.get(&key.name)?, key });
    visible(tree, project).into_iter().filter_map(as_used).collect()
}

/// Refuses a name that isn't valid, or is among those that are `taken`.
pub fn check_new_name<'a>(name: &str, taken: impl IntoIterator<Item = &'a String>) -> Edit {
    if !is_name(name) {
        return Err(tr!("A name has letters, digits and _, and doesn't start with a digit."));
    }
    if taken.into_iter().any(|taken| taken == name) {
        return Err(tr!("{0} already exists.", name));
    }
    Ok(())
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

/// One of the maps of arguments that a node has.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Section {
    Args,
    Branch,
    Remap,
    Values,
}

impl Section {
    /// Its name in a tree file.
    pub fn field(self) -> &'static str {
        match self {
            Self::Args => "args",
            Self::Branch => "branch",
            Self::Remap => "remap",
            Self::Values => "values",
        }
    }

    pub fn of(self, node: &Node) -> &IndexMap<String, Arg> {
        match self {
            Self::Args => &node.args,
            Self::Branch => &node.branch,
            Self::Remap => &node.remap,
            Self::Values => &node.values,
        }
    }

    pub fn of_mut(self, node: &mut Node) -> &mut IndexMap<String, Arg> {
        match self {
            Self::Args => &mut node.args,
            Self::Branch => &mut node.branch,
            Self::Remap => &mut node.remap,
            Self::Values => &mut node.values,
        }
    }
}

/// Each name in a node's own arguments that could be a key, from left to right. An enum's bare value is among them.
pub fn mentions(node: &Node, kinds: &Kinds) -> Vec<Mention> {
    let description = kinds.description(node);
    let mut found = Vec::new();
    for section in [Section::Args, Section::Branch, Section::Remap, Section::Values] {
        for (name, arg) in section.of(node) {
            let param = description.filter(|_| section == Section::Args).and_then(|kind| kind.params.get(name));
            let ty = match section {
                Section::Branch => Some(&ParamType::Expression),
                _ => param.map(|param| &param.ty),
            };
            let takes_value = description.is_some_and(|kind| kind.traits.event_values == Some(Direction::Out));
            let writes = param.is_some_and(|param| param.direction != Direction::In || param.ty == ParamType::Key)
                || (section == Section::Values && takes_value);
            let mut add = |key: &str, span| {
                found.push(Mention { section, param: name.clone(), name: key.to_owned(), span, writes })
            };
            match (arg, ty) {
                (Arg::Key(key), _) => add(key, None),
                (Arg::Literal(Json::String(key)), _) if writes || ty == Some(&ParamType::ListKey) => add(key, None),
                (Arg::Expr(text), _)
                | (Arg::Literal(Json::String(text)), Some(ParamType::Condition | ParamType::Expression)) => {
                    let Ok(parsed) = expression::parse(text) else { continue };
                    for (key, span) in parsed.names() {
                        add(key, Some(span));
                    }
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
    // From the right, so that a replacement doesn't shift the spans that are still to come.
    for mention in mentions(node, kinds).into_iter().rev() {
        let Some(new) = rename(&mention.name) else { continue };
        let args = mention.section.of_mut(result.get_or_insert_with(|| node.clone()));
        if let Some(Arg::Key(text) | Arg::Expr(text) | Arg::Literal(Json::String(text))) = args.get_mut(&mention.param)
        {
            text.replace_range(mention.span.unwrap_or(0..text.len()), &new);
        }
    }
    result
}

/// The type that `key` probably has, going by what `expression` does with it. `expected` is the type that the whole
/// expression probably has.
fn guess_type_from_use(key: &str, expression: &Expression, expected: Type) -> Option<Type> {
    let type_of_literal = |part: &Expression| match part.syntax {
        Syntax::Float(_) => Some(Type::Float),
        Syntax::String(_) => Some(Type::String),
        Syntax::Bool(_) => Some(Type::Bool),
        Syntax::None => Some(Type::Entity),
        _ => None,
    };
    let type_of_parts = match &expression.syntax {
        Syntax::Name(name) => return (name == key).then_some(expected),
        Syntax::Not(_) | Syntax::Binary(Operator::And | Operator::Or, _) => Type::Bool,
        Syntax::Call(function, _) if function == "is_set" => Type::Entity,
        Syntax::Call(function, _) if function == "distance" => Type::Vec2,
        Syntax::Field(..) => Type::Vec2,
        _ => expression.parts().iter().find_map(type_of_literal).unwrap_or(Type::Int),
    };
    expression.parts().iter().find_map(|part| guess_type_from_use(key, part, type_of_parts.clone()))
}

/// The type that an undeclared key probably has, going by how `node` mentions it.
fn guess_type(mention: &Mention, node: &Node, known: &[KeyEntry], kinds: &Kinds) -> Type {
    let description = kinds.description(node);
    let param = description.and_then(|kind| kind.params.get(&mention.param));
    let type_of = |name: &str| known.iter().find(|key| key.name == name).map(|key| &key.ty);
    let condition = match param.map(|param| &param.ty) {
        Some(ParamType::Value(ty)) => return ty.clone(),
        Some(ParamType::ListKey) => {
            let items = mentions(node, kinds).into_iter().filter(|other| is_whole_argument(other, node));
            let item_type = items.filter_map(|item| type_of(&item.name)).next();
            return Type::List(Box::new(item_type.cloned().unwrap_or(Type::Entity)));
        }
        // Beside a list, a key takes or gives its items.
        Some(ParamType::Key | ParamType::Expression)
            if is_whole_argument(mention, node)
                && let Some(list) = description.and_then(|kind| kind.text_of_type(node, &ParamType::ListKey)) =>
        {
            return type_of(list).and_then(Type::item).cloned().unwrap_or(Type::Entity);
        }
        Some(ParamType::Condition) => node.text_arg(&mention.param).unwrap_or_default().to_owned(),
        // Read `set key = value` as `key == value`, so that the value gives the key its type.
        _ => {
            let value = description.and_then(|kind| node.args.get(kind.param_of_type(&ParamType::Expression)?));
            let value = value.map(show_arg).unwrap_or_default();
            let written = description.and_then(|kind| kind.text_of_type(node, &ParamType::Key)).unwrap_or_default();
            let sides = [written, value.trim()];
            let other_side = known.iter().find(|key| sides.contains(&key.name.as_str()));
            if let Some(key) = other_side.filter(|_| sides.contains(&mention.name.as_str())) {
                return key.ty.clone();
            }
            format!("{} == ({value})", mention.name)
        }
    };
    let parsed = expression::parse(&condition).ok();
    parsed.and_then(|parsed| guess_type_from_use(&mention.name, &parsed, Type::Bool)).unwrap_or(Type::Int)
}

fn is_whole_argument(mention: &Mention, node: &Node) -> bool {
    mention.span.is_none() || node.text_arg(&mention.param).is_some_and(|text| text.trim() == mention.name)
}

/// Declares every key that these nodes of `tree` name and it lacks. `outer` is as for [`undeclared`].
pub fn declare_missing(
    tree: &mut TreeDoc,
    nodes: &[&Arc<Node>],
    project: &ProjectDoc,
    kinds: &Kinds,
    outer: &[(KeyEntry, String)],
) {
    let all_mentions = nodes.iter().flat_map(|node| mentions(node, kinds));
    let written: BTreeSet<String> = all_mentions.filter(|it| it.writes).map(|it| it.name).collect();
    // A parameter's own type is certain. Those come first, so that the guesses can go by them.
    for takes_guesses in [false, true] {
        for node in nodes {
            for (mention, ty) in undeclared(node, tree, project, kinds, outer) {
                let param = kinds.description(node).and_then(|kind| kind.params.get(&mention.param));
                let is_certain = mention.span.is_none() && param.is_some_and(|it| matches!(it.ty, ParamType::Value(_)));
                if is_certain || takes_guesses {
                    declare(tree, &mention.name, ty, written.contains(&mention.name));
                }
            }
        }
    }
}

/// The keys that a node names and its tree lacks, each with the type that it probably has. `outer` is what
/// [`of_callers`] gives for that tree.
pub fn undeclared(
    node: &Node,
    tree: &TreeDoc,
    project: &ProjectDoc,
    kinds: &Kinds,
    outer: &[(KeyEntry, String)],
) -> Vec<(Mention, Type)> {
    let known = visible(tree, project);
    let mut found: Vec<(Mention, Type)> = Vec::new();
    for mention in mentions(node, kinds) {
        let name = &mention.name;
        let is_declared = known.iter().any(|key| key.name == *name);
        let is_listed = found.iter().any(|(other, _)| other.name == *name);
        let is_enum_value = project.enums.values().flatten().any(|value| value == name);
        if is_declared || is_listed || is_enum_value || !is_name(name) {
            continue;
        }
        let group_key = project.group_keys.values().find_map(|keys| keys.get(name));
        // A main tree gets a group key by using its set.
        if group_key.is_some() && tree.is_main() {
            continue;
        }
        let event =
            kinds.description(node).and_then(|kind| project.events.get(kind.text_of_type(node, &ParamType::Event)?));
        let value = event.filter(|_| mention.section == Section::Values && mention.span.is_none());
        let ty = match project.world.get(name).or(group_key).or_else(|| value?.values.get(&mention.param)) {
            Some(declared) => declared.ty.clone(),
            None if let Some((key, _)) = outer.iter().find(|(key, _)| key.name == *name) => key.ty.clone(),
            None => guess_type(&mention, node, &known, kinds),
        };
        found.push((mention, ty));
    }
    found
}

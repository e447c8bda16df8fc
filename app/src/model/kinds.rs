//! The node kinds that a project can use, and finding one by what the designer types.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use regraft::Checker;
use regraft_formats::{
    Arg, Category, ChildCount, Direction, Json, Node, NodeDescription, NodesDoc, ParamType, Role, Sources, Traits, Type,
};

use super::Edit;
use super::keys::KeyEntry;
use super::workspace::edit_nodes;
use crate::language::translate;

/// Where a designer's own declarations go.
const DESIGNER_NODES: &str = "game.nodes.json";

pub struct Kind {
    pub name: String,
    pub description: NodeDescription,
    /// The file that declares it. A built-in has none.
    pub file: Option<String>,
}

impl Kind {
    /// Only built-ins are translated: a game's own words are shown as they were written.
    pub fn words<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.file.is_none() { translate(text) } else { text.into() }
    }

    pub fn title(&self) -> String {
        self.words(&self.description.title_for(&self.name)).into_owned()
    }

    /// A new node of this kind. `typed` becomes its first argument, or its name if it takes none.
    pub fn instantiate(&self, typed: &str, keys: &[KeyEntry]) -> Node {
        let mut node = Node::new(&self.name);
        let params = &self.description.params;
        let mut fillable =
            params.iter().filter(|(_, it)| !matches!(it.ty, ParamType::Flag | ParamType::Choice | ParamType::Count));
        let assignment = typed.split_once('=').filter(|_| params.get("key").is_some_and(|it| it.ty == ParamType::Key));
        match (assignment, fillable.next()) {
            _ if typed.is_empty() => {}
            (Some((key, value)), _) => {
                node.args.extend(
                    [("key", key), ("value", value)]
                        .map(|(name, it)| (name.to_owned(), Arg::Literal(it.trim().into()))),
                );
            }
            (None, Some((name, param))) => drop(node.args.insert(name.clone(), argument(&param.ty, typed, keys))),
            (None, None) => typed.clone_into(&mut node.name),
        }
        // Where only one key could be meant, or one has the parameter's name, it is chosen already.
        for (name, param) in params.iter().filter(|(_, param)| param.is_required()) {
            let ParamType::Value(ty) = &param.ty else { continue };
            let fits: Vec<_> = keys
                .iter()
                .filter(|key| key.ty == *ty && (param.direction == Direction::In || key.is_writable()))
                .collect();
            let only = fits.first().filter(|_| fits.len() == 1 && *ty == Type::Entity);
            if let Some(key) = fits.iter().find(|key| key.name == *name).or(only) {
                node.args.entry(name.clone()).or_insert_with(|| Arg::Key(key.name.clone()));
            }
        }
        node
    }
}

fn argument(ty: &ParamType, typed: &str, keys: &[KeyEntry]) -> Arg {
    let is_key = keys.iter().any(|key| key.name == typed);
    match ty {
        ParamType::Value(Type::String | Type::Enum(_)) if !is_key => Arg::Literal(typed.into()),
        ParamType::Value(_) => {
            let literal =
                serde_json::from_str::<Json>(typed.trim_end_matches(['s', '%', ' '])).ok().filter(|_| !is_key);
            literal.map_or_else(|| Arg::Key(typed.to_owned()), Arg::Literal)
        }
        _ => Arg::Literal(typed.into()),
    }
}

pub struct Kinds(IndexMap<String, Kind>);

impl Kinds {
    pub fn of(checker: &Checker) -> Self {
        let own = |kind: regraft::NodeKind| Kind {
            name: kind.name.into(),
            description: kind.description.clone(),
            file: kind.file.map(Into::into),
        };
        Self(checker.kinds().map(|kind| (kind.name.to_owned(), own(kind))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Kind> {
        self.0.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &Kind> {
        self.0.values()
    }

    /// The description of `node`'s kind, if the project has that kind.
    pub fn description(&self, node: &Node) -> Option<&NodeDescription> {
        self.get(&node.kind).map(|kind| &kind.description)
    }

    /// How `node` runs. A kind that nothing declares has the default traits.
    pub fn traits(&self, node: &Node) -> Traits {
        self.description(node).map(|description| description.traits).unwrap_or_default()
    }

    /// The tree that a subtree call runs, or that a slot starts with.
    pub fn mounted_tree<'a>(&self, node: &'a Node) -> Option<&'a str> {
        self.description(node)?.mounted_tree(node)
    }

    /// The tree that `node` names, whether it runs that tree itself or swaps it into a slot.
    pub fn named_tree<'a>(&self, node: &'a Node) -> Option<&'a str> {
        self.description(node)?.text_of_type(node, &ParamType::Tree)
    }

    pub fn title(&self, node: &Node) -> String {
        self.get(&node.kind).map_or_else(|| node.kind.clone(), Kind::title)
    }

    /// A kind that nothing declares may take any children, so that nothing is lost before it is declared.
    pub fn child_count(&self, node: &Node) -> ChildCount {
        self.get(&node.kind).map_or(ChildCount { min: 0, max: None }, |kind| kind.description.child_count())
    }

    pub fn category(&self, node: &Node) -> Category {
        self.get(&node.kind).map_or(Category::Action, |kind| kind.description.listed_under())
    }

    /// The kinds that `query` could mean, best first. After a whole title may come an argument: `wait 2`.
    pub fn search<'q>(&self, query: &'q str) -> Vec<(&Kind, &'q str)> {
        let query = query.trim_start();
        let mut found = Vec::new();
        for kind in self.all() {
            let titles = [kind.title(), kind.description.title_for(&kind.name), kind.name.clone()];
            let rank = |title: &String| match query.split_at_checked(title.len()) {
                Some((start, rest))
                    if start.to_lowercase() == title.to_lowercase() && (rest.is_empty() || rest.starts_with(' ')) =>
                {
                    Some(((u8::from(!rest.trim().is_empty()) * 2, usize::MAX - title.len()), rest.trim()))
                }
                _ => match_rank(query, title).map(|rank| ((if rank == 0 { 1 } else { 2 + rank }, 0), "")),
            };
            found.extend(titles.iter().filter_map(rank).min().map(|(rank, rest)| (rank, kind, rest)));
        }
        found.sort_by_key(|(rank, ..)| *rank);
        found.into_iter().map(|(_, kind, rest)| (kind, rest)).collect()
    }
}

/// How well `query` matches `text`: 0 at its start, 1 anywhere, 2 with its words scattered.
pub fn match_rank(query: &str, text: &str) -> Option<u8> {
    let (query, text) = (query.trim().to_lowercase(), text.to_lowercase());
    match text.find(&query) {
        Some(start) => Some((start > 0).into()),
        None => query.split_whitespace().all(|word| text.contains(word)).then_some(2),
    }
}

/// `sound_alarm` for "Sound alarm".
pub fn kind_name(title: &str) -> Edit<String> {
    let name = title.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
    if regraft_formats::expression::is_name(&name) { Ok(name) } else { Err(super::keys::bad_name()) }
}

/// Declares a game node that no programmer has written yet.
pub fn declare(sources: &mut Sources, kinds: &Kinds, name: &str, role: Role) -> Edit {
    if kinds.get(name).is_some() {
        return Err(tr!("{0} already exists.", name));
    }
    edit_nodes(sources, DESIGNER_NODES, |doc| drop(doc.nodes.insert(name.to_owned(), NodeDescription::new(role))))
}

/// Changes the file that declares `kind`.
pub fn edit_declaration(sources: &mut Sources, kind: &Kind, edit: impl FnOnce(&mut NodesDoc)) -> Edit {
    edit_nodes(sources, kind.file.as_deref().unwrap_or(DESIGNER_NODES), edit)
}

/// Declares those of a game's nodes that the project lacks, and with `replaces`, those that it describes otherwise.
/// Gives how many that was, and the files that declare the game's nodes.
pub fn adopt(sources: &mut Sources, kinds: &Kinds, game: &NodesDoc, replaces: bool) -> Edit<(usize, BTreeSet<String>)> {
    let (mut changed, mut files) = (0, BTreeSet::new());
    for (name, theirs) in &game.nodes {
        let known = kinds.get(name);
        let Some(file) = known.map_or(Some(DESIGNER_NODES), |kind| kind.file.as_deref()) else { continue };
        if known.is_none_or(|kind| replaces && kind.description != *theirs) {
            edit_nodes(sources, file, |doc| drop(doc.nodes.insert(name.clone(), theirs.clone())))?;
            changed += 1;
        }
        files.insert(file.to_owned());
    }
    Ok((changed, files))
}

//! The node kinds that a project can use, and finding one by what the designer types.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use regraft::Checker;
use regraft_formats::{
    Arg, Category, ChildCount, Direction, Json, Node, NodeDescription, NodesDoc, Param, ParamType, Role, Sources,
    Traits, Type,
};

use super::Edit;
use super::keys::{KeyEntry, check_new_name};
use super::workspace::edit_nodes;
use crate::language::translate;

/// Where a designer's own declarations go.
const DESIGNER_NODES: &str = "game.nodes.json";

/// One kind of node, built-in or the game's.
pub struct Kind {
    pub name: String,
    pub description: NodeDescription,
    /// The file that declares it. A built-in has none.
    pub file: Option<String>,
}

impl Kind {
    /// Only built-ins are translated: a game's own words are shown as they were written.
    pub fn translated<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.file.is_none() { translate(text) } else { text.into() }
    }

    pub fn title(&self) -> String {
        self.translated(&self.description.title_for(&self.name)).into_owned()
    }

    /// A new node of this kind. `typed` becomes its first argument, or its name if it takes none.
    pub fn instantiate(&self, typed: &str, keys: &[KeyEntry]) -> Node {
        let mut node = Node::new(&self.name);
        if !typed.is_empty() {
            self.fill_in_typed(&mut node, typed, keys);
        }
        for (name, param) in self.description.params.iter().filter(|(_, param)| param.is_required()) {
            if let Some(key) = obvious_key(name, param, keys) {
                node.args.entry(name.clone()).or_insert_with(|| Arg::Key(key.name.clone()));
            }
        }
        node
    }

    fn fill_in_typed(&self, node: &mut Node, typed: &str, keys: &[KeyEntry]) {
        // A kind that writes an expression to a key takes both at once: `health = 100`.
        if let Some(key_param) = self.description.param_of_type(&ParamType::Key)
            && let Some(value_param) = self.description.param_of_type(&ParamType::Expression)
            && let Some((key, value)) = typed.split_once('=')
        {
            node.args.insert(key_param.to_owned(), Arg::Literal(key.trim().into()));
            node.args.insert(value_param.to_owned(), Arg::Literal(value.trim().into()));
            return;
        }
        let is_setting = |param: &Param| matches!(param.ty, ParamType::Flag | ParamType::Choice | ParamType::Count);
        if let Some((name, param)) = self.description.params.iter().find(|(_, param)| !is_setting(param)) {
            node.args.insert(name.clone(), argument(&param.ty, typed, keys));
        } else {
            node.name = typed.to_owned();
        }
    }
}

/// The key that a parameter most likely wants: one with its name and type, or else the only entity key.
fn obvious_key<'a>(name: &str, param: &Param, keys: &'a [KeyEntry]) -> Option<&'a KeyEntry> {
    let ParamType::Value(ty) = &param.ty else { return None };
    let fits = |key: &&KeyEntry| key.ty == *ty && (param.direction == Direction::In || key.is_writable());
    let candidates: Vec<&KeyEntry> = keys.iter().filter(fits).collect();
    match candidates[..] {
        [only] if *ty == Type::Entity => Some(only),
        _ => candidates.into_iter().find(|key| key.name == name),
    }
}

/// A bare name is a key, even one that is yet to be declared.
fn key_or_expression(typed: &str) -> Arg {
    let is_formula = typed.contains(|letter| "+-*/%(.[<>=!?".contains(letter));
    if is_formula { Arg::Expr(typed.to_owned()) } else { Arg::Key(typed.to_owned()) }
}

/// Reads what the designer has typed as an argument of this type.
fn argument(ty: &ParamType, typed: &str, keys: &[KeyEntry]) -> Arg {
    let is_key = keys.iter().any(|key| key.name == typed);
    match ty {
        ParamType::Value(_) if is_key => Arg::Key(typed.to_owned()),
        ParamType::Value(Type::String | Type::Enum(_)) => Arg::Literal(typed.into()),
        ParamType::Value(_) => {
            let without_unit = typed.trim_end_matches(['s', '%', ' ']);
            serde_json::from_str::<Json>(without_unit).map_or_else(|_| key_or_expression(typed), Arg::Literal)
        }
        _ => Arg::Literal(typed.into()),
    }
}

/// Every kind that a project can use, and the game's functions. A game's node hides a built-in of the same name.
pub struct Kinds {
    nodes: KindsByName,
    functions: KindsByName,
}

type KindsByName = IndexMap<String, Kind, foldhash::fast::RandomState>;

impl Kinds {
    pub fn of(checker: &Checker) -> Self {
        let to_owned = |kind: regraft::NodeKind| Kind {
            name: kind.name.into(),
            description: kind.description.clone(),
            file: kind.file.map(Into::into),
        };
        let entry = |kind: regraft::NodeKind| (kind.name.to_owned(), to_owned(kind));
        Self { nodes: checker.kinds().map(entry).collect(), functions: checker.game_functions().map(entry).collect() }
    }

    pub fn get(&self, name: &str) -> Option<&Kind> {
        self.nodes.get(name).or_else(|| self.functions.get(name))
    }

    pub fn all(&self) -> impl Iterator<Item = &Kind> {
        self.nodes.values()
    }

    pub fn functions(&self) -> impl Iterator<Item = &Kind> {
        self.functions.values()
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

    pub fn slot_name<'a>(&self, node: &'a Node) -> Option<&'a str> {
        self.description(node)?.slot_name(node)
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
            if let Some(best) = titles.iter().filter_map(|title| TitleMatch::find(query, title)).min() {
                found.push((kind, best));
            }
        }
        found.sort_by_key(|(_, best)| best.quality);
        found.into_iter().map(|(kind, best)| (kind, best.argument)).collect()
    }
}

/// How a query matches one of a kind's titles. A better match is less than a worse one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TitleMatch<'q> {
    quality: MatchQuality,
    /// What follows the title in the query.
    argument: &'q str,
}

/// From best to worst. Among whole titles, longer ones come first: "Wait until" before "Wait".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchQuality {
    WholeTitle(Reverse<usize>),
    StartOfTitle,
    WholeTitleAndArgument(Reverse<usize>),
    /// With its [`match_rank`].
    InsideTitle(u8),
}

impl<'q> TitleMatch<'q> {
    fn find(query: &'q str, title: &str) -> Option<Self> {
        if let Some((start, rest)) = query.split_at_checked(title.len())
            && start.to_lowercase() == title.to_lowercase()
            && (rest.is_empty() || rest.starts_with(' '))
        {
            let argument = rest.trim();
            let length = Reverse(title.len());
            let quality = if argument.is_empty() {
                MatchQuality::WholeTitle(length)
            } else {
                MatchQuality::WholeTitleAndArgument(length)
            };
            return Some(Self { quality, argument });
        }
        let quality = match match_rank(query, title)? {
            0 => MatchQuality::StartOfTitle,
            rank => MatchQuality::InsideTitle(rank),
        };
        Some(Self { quality, argument: "" })
    }
}

/// How well `query` matches `text`: 0 at its start, 1 anywhere, 2 with its words scattered.
pub fn match_rank(query: &str, text: &str) -> Option<u8> {
    let query = query.trim().to_lowercase();
    let text = text.to_lowercase();
    match text.find(&query) {
        Some(0) => Some(0),
        Some(_) => Some(1),
        None => query.split_whitespace().all(|word| text.contains(word)).then_some(2),
    }
}

/// `sound_alarm` for "Sound alarm".
pub fn kind_name(title: &str) -> Edit<String> {
    let name = title.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
    check_new_name(&name, [])?;
    Ok(name)
}

/// Declares a game node that no programmer has written yet.
pub fn declare(sources: &mut Sources, kinds: &Kinds, name: &str, role: Role) -> Edit {
    if kinds.get(name).is_some() {
        return Err(tr!("{0} already exists.", name));
    }
    edit_nodes(sources, DESIGNER_NODES, |doc| {
        doc.nodes.insert(name.to_owned(), NodeDescription::new(role));
    })
}

/// Changes the file that declares `kind`.
pub fn edit_declaration(sources: &mut Sources, kind: &Kind, edit: impl FnOnce(&mut NodesDoc)) -> Edit {
    edit_nodes(sources, kind.file.as_deref().unwrap_or(DESIGNER_NODES), edit)
}

/// Declares those of a game's nodes that the project lacks, and with `replaces`, those that it describes otherwise.
/// Gives how many that was, and the files that declare the game's nodes.
pub fn declare_game_nodes(
    sources: &mut Sources,
    kinds: &Kinds,
    game: &NodesDoc,
    replaces: bool,
) -> Edit<(usize, BTreeSet<String>)> {
    let mut changed = 0;
    let mut files = BTreeSet::new();
    for (name, theirs) in &game.nodes {
        let known = kinds.get(name);
        let file = match known.map(|kind| &kind.file) {
            None => DESIGNER_NODES,
            Some(Some(file)) => file,
            // It has the name of a built-in.
            Some(None) => continue,
        };
        if known.is_none_or(|kind| replaces && !declares_the_same(&kind.description, theirs)) {
            edit_nodes(sources, file, |doc| {
                doc.nodes.insert(name.clone(), theirs.clone());
            })?;
            changed += 1;
        }
        files.insert(file.to_owned());
    }
    Ok((changed, files))
}

/// Compares all but the traits, which the runtime fills in and a game doesn't send.
fn declares_the_same(ours: &NodeDescription, theirs: &NodeDescription) -> bool {
    *ours == NodeDescription { traits: ours.traits, ..theirs.clone() }
}

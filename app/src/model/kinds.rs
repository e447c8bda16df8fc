//! The node kinds that a project can use, and declaring the game's.

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use regraft::Checker;
use regraft_formats::{Category, ChildCount, Node, NodeDescription, NodesDoc, ParamType, Role, Sources, Traits};

use super::Edit;
use super::keys::check_new_name;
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

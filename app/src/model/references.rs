//! Names that files share: finding where one is used, and renaming it everywhere.

use std::collections::{BTreeMap, BTreeSet};

use regraft_formats::{
    Direction, Document, Noise, ParamType, ProjectDoc, RenamedInTree, ScenarioDoc, ScenarioEvent, SourceFile, Sources,
    TreeDoc, Type, old_names, tree_name,
};

use super::Edit;
use super::keys::{self, check_new_name};
use super::kinds::Kinds;
use super::renamer::Renamer;

/// Something that files refer to by name.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    /// An actor, world or contract key.
    Key(String),
    /// A local of the tree in `file`.
    Local {
        file: String,
        name: String,
    },
    Kind(String),
    Param {
        kind: String,
        name: String,
    },
    Tree(String),
    Slot(String),
    Tag(String),
    Event(String),
    EventValue {
        event: String,
        name: String,
    },
    Token(String),
    /// A key set, or a set of group keys.
    KeySet(String),
    Archetype(String),
    Enum(String),
    EnumValue {
        of: String,
        name: String,
    },
}

impl Symbol {
    pub fn name(&self) -> &str {
        match self {
            Self::Key(name) | Self::Kind(name) | Self::Tree(name) | Self::Tag(name) | Self::Event(name) => name,
            Self::Slot(name) | Self::Local { name, .. } | Self::Param { name, .. } => name,
            Self::Token(name) | Self::KeySet(name) | Self::Archetype(name) | Self::Enum(name) => name,
            Self::EventValue { name, .. } | Self::EnumValue { name, .. } => name,
        }
    }
}

/// Each file that names `symbol`, with the node that does if it is in a tree.
pub fn uses(sources: &Sources, kinds: &Kinds, symbol: &Symbol) -> Vec<(String, Option<String>)> {
    // A use is whatever a rename would change. No symbol can have this name already.
    let renamer = Renamer::new(sources, kinds, symbol, "\0");
    let mut found = Vec::new();
    for file in sources.files() {
        let found_before = found.len();
        if let Some(tree) = file.tree() {
            let nodes = tree.nodes().filter(|node| renamer.renamed_node(file.path(), tree, node).is_some());
            found.extend(nodes.map(|node| (file.path().to_owned(), Some(node.id.clone()))));
        }
        if found.len() == found_before && renamer.renamed_file(file).is_some() {
            found.push((file.path().to_owned(), None));
        }
    }
    found
}

/// Renames `symbol` in every file.
pub fn rename(sources: &mut Sources, kinds: &Kinds, symbol: &Symbol, new: &str) -> Edit {
    if new == symbol.name() {
        return Ok(());
    }
    ensure_name_is_free(sources, kinds, symbol, new)?;
    ensure_no_scene_needs(sources, symbol)?;
    let renamer = Renamer::new(sources, kinds, symbol, new);
    let changed: Vec<SourceFile> = sources.files().filter_map(|file| renamer.renamed_file(file)).collect();
    for file in changed {
        sources.insert(file);
    }
    Ok(())
}

/// The sandbox knows a noise, its place and an NPC's health by their names.
fn ensure_no_scene_needs(sources: &Sources, symbol: &Symbol) -> Edit {
    let needs_it = |event: &ScenarioEvent| match symbol {
        Symbol::Event(name) => event.noise.is_some() && name == Noise::EVENT,
        Symbol::EventValue { event: of, name } => event.noise.is_some() && of == Noise::EVENT && name == Noise::PLACE,
        Symbol::Key(name) => name == "health" && event.change.values().any(|change| change.hurt.is_some()),
        _ => false,
    };
    match sources.files().find(|file| file.scenario().is_some_and(|scenario| scenario.events.iter().any(needs_it))) {
        Some(file) => Err(tr!("The scene of {0} knows {1} by that name.", file.path(), symbol.name())),
        None => Ok(()),
    }
}

/// Refuses a `new` name that isn't valid, or that something else has where `symbol` is visible.
fn ensure_name_is_free(sources: &Sources, kinds: &Kinds, symbol: &Symbol, new: &str) -> Edit {
    let project = sources.project().cloned().unwrap_or_default();
    match symbol {
        Symbol::Key(name) | Symbol::Local { name, .. } => {
            let mut taken: Vec<String> = project.world.keys().cloned().collect();
            for file in sources.files() {
                let Some(tree) = file.tree() else { continue };
                if matches!(symbol, Symbol::Local { file: owner, .. } if owner != file.path()) {
                    continue;
                }
                let visible = keys::visible(tree, &project);
                if visible.iter().any(|key| key.name == *name) {
                    taken.extend(visible.into_iter().map(|key| key.name));
                }
            }
            // A group stores its keys by name, whichever set they are in.
            let group_keys = || project.group_keys.values().flat_map(|keys| keys.keys());
            if matches!(symbol, Symbol::Key(_)) && group_keys().any(|key| key == name) {
                taken.extend(group_keys().cloned());
            }
            check_new_name(new, &taken)
        }
        Symbol::Kind(_) => check_new_name(new, kinds.all().chain(kinds.functions()).map(|kind| &kind.name)),
        Symbol::Param { kind, .. } => {
            check_new_name(new, kinds.get(kind).into_iter().flat_map(|kind| kind.description.params.keys()))
        }
        Symbol::Slot(_) if new.trim().is_empty() || new.contains('/') => {
            Err(tr!("A slot's name can't be empty, or contain /."))
        }
        Symbol::Slot(_) => {
            let mut nodes = sources.files().filter_map(|file| file.tree()).flat_map(TreeDoc::nodes);
            let is_taken = nodes.any(|node| kinds.slot_name(node) == Some(new));
            if is_taken { Err(tr!("There is a slot called {0} already.", new)) } else { Ok(()) }
        }
        Symbol::Tag(_) => check_new_name(new, &project.tags),
        Symbol::Event(_) => check_new_name(new, project.events.keys()),
        Symbol::EventValue { event, .. } => {
            check_new_name(new, project.events.get(event).into_iter().flat_map(|event| event.values.keys()))
        }
        Symbol::Token(_) => check_new_name(new, project.tokens.keys()),
        Symbol::KeySet(_) => check_new_name(new, project.key_sets.keys().chain(project.group_keys.keys())),
        Symbol::Archetype(_) => check_new_name(new, &names_to_spawn(sources)),
        Symbol::Enum(_) => check_new_name(new, &type_names(&project)),
        Symbol::EnumValue { of, name } => {
            // In an expression, only the checker could tell the two apart.
            if let Some((other, _)) = project.enums.iter().find(|(other, values)| *other != of && values.contains(name))
            {
                return Err(tr!("{0} has a value {1} too, so its uses can't be told apart.", other, name));
            }
            let trees = sources.files().filter_map(|file| file.tree());
            let keys: Vec<String> = trees.flat_map(|tree| keys::visible(tree, &project)).map(|key| key.name).collect();
            check_new_name(new, project.enums.values().flatten().chain(&keys))
        }
        // A tree's name is its file's path, which `move_file` checks.
        Symbol::Tree(_) => Ok(()),
    }
}

/// The names of the archetypes and the trees, which a new archetype can't have.
pub fn names_to_spawn(sources: &Sources) -> Vec<String> {
    let archetypes = sources.project().into_iter().flat_map(|project| project.archetypes.keys().cloned());
    archetypes.chain(sources.tree_names().map(str::to_owned)).collect()
}

/// The names of the built-in types and the enums.
pub fn type_names(project: &ProjectDoc) -> Vec<String> {
    Type::BUILT_IN.iter().map(Type::to_string).chain(project.enums.keys().cloned()).collect()
}

/// Moves or renames a file, and updates every reference to it.
pub fn move_file(sources: &mut Sources, kinds: &Kinds, from: &str, to: &str) -> Edit {
    if from == to {
        return Ok(());
    }
    if sources.get(to).is_some() {
        return Err(tr!("{0} already exists.", to));
    }
    if let (Some(old), Some(new)) = (tree_name(from), tree_name(to)) {
        rename(sources, kinds, &Symbol::Tree(old.to_owned()), new)?;
    }
    let file = sources.get(from).cloned().ok_or_else(|| tr!("{0} isn't there any more.", from))?;
    sources.remove(from);
    sources.insert(match file.document() {
        Ok(Document::Tree(tree)) if let (Some(old), Some(new)) = (tree_name(from), tree_name(to)) => {
            let mut tree = tree.clone();
            tree.renamed.from.retain(|name| name != new && name != old);
            tree.renamed.from.push(old.to_owned());
            SourceFile::unsaved(to, Document::Tree(tree))
        }
        Ok(document) if file.text().is_none() => SourceFile::unsaved(to, document.clone()),
        _ => SourceFile::parse(to, file.text().unwrap_or_default().as_bytes()),
    });
    Ok(())
}

/// `edited` with a record of each slot whose name was typed over since the `saved` version, if there is any.
pub(super) fn with_slot_renames(saved: &TreeDoc, edited: &TreeDoc, kinds: &Kinds) -> Option<TreeDoc> {
    let slots = |tree| TreeDoc::nodes(tree).filter_map(|node| Some((node.id.as_str(), kinds.slot_name(node)?)));
    let saved_names: BTreeMap<_, _> = slots(saved).collect();
    let mut recorded = edited.renamed.slots.clone();
    for (id, name) in slots(edited) {
        if let Some(&old) = saved_names.get(id).filter(|&&old| old != name && !old.is_empty()) {
            let earlier = old_names(&saved.renamed.slots, old).chain([old]);
            recorded.insert(name.to_owned(), earlier.map(str::to_owned).collect());
            if slots(edited).all(|(_, other)| other != old) {
                recorded.shift_remove(old);
            }
        }
    }
    let renamed = RenamedInTree { slots: recorded, ..edited.renamed.clone() };
    (renamed != edited.renamed).then(|| TreeDoc { renamed, ..edited.clone() })
}

/// The trees that an NPC of this scenario could come to run.
pub fn trees_of(sources: &Sources, kinds: &Kinds, scenario: &ScenarioDoc) -> BTreeSet<String> {
    let project = sources.project().cloned().unwrap_or_default();
    // Each is the name of a tree or of an archetype.
    let mut unvisited: Vec<&str> = vec![&scenario.tree];
    if let Some(scene) = &scenario.scene {
        unvisited.extend(scene.things.values().filter_map(|thing| thing.tree.as_deref()));
    }
    for event in &scenario.events {
        unvisited.extend(event.swap.as_ref().and_then(|swap| swap.tree.as_deref()));
        if let Some(fired) = event.fire.as_ref().and_then(|fire| project.events.get(&fire.event)) {
            unvisited.extend(fired.swaps.iter().filter_map(|swap| swap.tree.as_deref()));
        }
    }
    let mut found = BTreeSet::new();
    while let Some(name) = unvisited.pop() {
        if !found.insert(name.to_owned()) {
            continue;
        }
        if let Some(archetype) = project.archetypes.get(name) {
            unvisited.push(&archetype.tree);
            unvisited.extend(archetype.slots.values().map(String::as_str));
        }
        let nodes = sources.tree(name).into_iter().flat_map(TreeDoc::nodes);
        for node in nodes {
            unvisited.extend(kinds.named_tree(node));
            let sends = kinds.description(node).filter(|kind| kind.traits.event_values == Some(Direction::In));
            let sent = sends.and_then(|kind| project.events.get(kind.text_of_type(node, &ParamType::Event)?));
            unvisited.extend(sent.iter().flat_map(|event| &event.swaps).filter_map(|swap| swap.tree.as_deref()));
        }
    }
    found
}

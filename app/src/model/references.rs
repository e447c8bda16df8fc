//! Names that files share: finding where one is used, and renaming it everywhere.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use regraft_formats::{
    Arg, Document, FileKind, Node, NodesDoc, ParamType, ProjectDoc, ScenarioDoc, SourceFile, Sources, TreeDoc,
    tree_name,
};

use super::Edit;
use super::keys::{self, check_new_name};
use super::kinds::Kinds;
use super::tree_edit::map_nodes;
use super::workspace::ensure_free;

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
    Tag(String),
    Event(String),
}

impl Symbol {
    pub fn name(&self) -> &str {
        match self {
            Self::Key(name) | Self::Kind(name) | Self::Tree(name) | Self::Tag(name) | Self::Event(name) => name,
            Self::Local { name, .. } | Self::Param { name, .. } => name,
        }
    }
}

/// Each file that names `symbol`, with the node that does if it is in a tree.
pub fn uses(sources: &Sources, kinds: &Kinds, symbol: &Symbol) -> Vec<(String, Option<String>)> {
    let (renamer, mut found) = (Renamer { sources, kinds, symbol, old: symbol.name(), new: "\0" }, Vec::new());
    for file in sources.files() {
        let nodes = file
            .tree()
            .into_iter()
            .flat_map(|tree| tree.nodes().filter(|node| renamer.node(file.path(), tree, node).is_some()));
        let count = found.len();
        found.extend(nodes.map(|node| (file.path().to_owned(), Some(node.id.clone()))));
        if found.len() == count && renamer.file(file).is_some() {
            found.push((file.path().to_owned(), None));
        }
    }
    found
}

pub fn rename(sources: &mut Sources, kinds: &Kinds, symbol: &Symbol, new: &str) -> Edit {
    if new == symbol.name() {
        return Ok(());
    }
    let all = sources.clone();
    let (renamer, project) =
        (Renamer { sources: &all, kinds, symbol, old: symbol.name(), new }, all.project().cloned().unwrap_or_default());
    let changed: Vec<SourceFile> = all.files().filter_map(|file| renamer.file(file)).collect();
    let taken: Vec<String> = match symbol {
        Symbol::Key(_) | Symbol::Local { .. } => {
            let trees = all.files().filter_map(|file| {
                Some(keys::visible(file.tree()?, &project))
                    .filter(|_| !matches!(symbol, Symbol::Local { file: own, .. } if own != file.path()))
            });
            let sharing = trees.filter(|keys| keys.iter().any(|key| key.name == symbol.name()));
            sharing.flatten().map(|key| key.name).chain(project.world.keys().cloned()).collect()
        }
        Symbol::Kind(_) => kinds.all().map(|kind| kind.name.clone()).collect(),
        Symbol::Param { kind, .. } => {
            kinds.get(kind).into_iter().flat_map(|it| it.description.params.keys().cloned()).collect()
        }
        Symbol::Tag(_) => project.tags.clone(),
        Symbol::Event(_) => project.events.keys().cloned().collect(),
        Symbol::Tree(_) => Vec::new(),
    };
    if !matches!(symbol, Symbol::Tree(_)) {
        check_new_name(new, &taken)?;
    }
    changed.into_iter().for_each(|file| sources.insert(file));
    Ok(())
}

/// Moves or renames a file, and updates every reference to it.
pub fn move_file(sources: &mut Sources, kinds: &Kinds, from: &str, to: &str) -> Edit {
    if from == to {
        return Ok(());
    }
    ensure_free(sources, to)?;
    if let (Some(old), Some(new)) = (tree_name(from), tree_name(to)) {
        rename(sources, kinds, &Symbol::Tree(old.to_owned()), new)?;
    }
    let file = sources.get(from).cloned().ok_or_else(|| tr!("{0} isn't there any more.", from))?;
    sources.remove(from);
    sources.insert(match file.document() {
        Ok(document) if file.text().is_none() => SourceFile::unsaved(to, document.clone()),
        _ => SourceFile::parse(to, file.text().unwrap_or_default().as_bytes()),
    });
    Ok(())
}

/// The trees that an NPC of this scenario could come to run.
pub fn trees_of(sources: &Sources, kinds: &Kinds, scenario: &ScenarioDoc) -> BTreeSet<String> {
    let project = sources.project().cloned().unwrap_or_default();
    let cast = scenario.scene.iter().flat_map(|scene| scene.things.values().filter_map(|thing| thing.tree.as_ref()));
    let swapped = scenario.events.iter().filter_map(|event| event.swap.as_ref()?.tree.as_ref());
    let fired = scenario.events.iter().filter_map(|event| project.events.get(&event.fire.as_ref()?.event));
    let mut unvisited: Vec<&str> =
        cast.chain(swapped).chain(fired.flatten().flat_map(|it| &it.tree)).map(String::as_str).collect();
    unvisited.push(&scenario.tree);
    let mut found = BTreeSet::new();
    while let Some(name) = unvisited.pop() {
        if found.insert(name.to_owned()) {
            unvisited.extend(
                project
                    .archetypes
                    .get(name)
                    .into_iter()
                    .flat_map(|it| it.slots.values().chain([&it.tree]))
                    .map(String::as_str),
            );
            let nodes = sources.tree(name).into_iter().flat_map(TreeDoc::nodes);
            unvisited.extend(nodes.filter_map(|node| kinds.named_tree(node)));
        }
    }
    found
}

struct Renamer<'a> {
    sources: &'a Sources,
    kinds: &'a Kinds,
    symbol: &'a Symbol,
    old: &'a str,
    new: &'a str,
}

impl Renamer<'_> {
    fn text<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        texts.into_iter().filter(|text| *text == self.old).for_each(|text| self.new.clone_into(text));
    }

    /// Renames an entry where it stands.
    fn entry<V>(&self, map: &mut IndexMap<String, V>) {
        if let Some((index, _, value)) = map.shift_remove_full(self.old) {
            map.insert_before(index, self.new.to_owned(), value);
        }
    }

    fn file(&self, file: &SourceFile) -> Option<SourceFile> {
        let mut document = file.document().ok()?.clone();
        match &mut document {
            Document::Tree(tree) => self.tree(file.path(), tree),
            Document::Project(project) => self.project(project),
            Document::Nodes(nodes) => self.declarations(nodes),
            Document::Scenario(scenario) => self.scenario(scenario),
        }
        (Ok(&document) != file.document() && FileKind::of(file.path()).is_some())
            .then(|| SourceFile::unsaved(file.path(), document))
    }

    /// Whether the old name, in this tree, is the key being renamed.
    fn means_key(&self, path: &str, tree: &TreeDoc) -> bool {
        match self.symbol {
            Symbol::Key(_) => !tree.locals.contains_key(self.old),
            Symbol::Local { file, .. } => file == path,
            _ => false,
        }
    }

    fn tree(&self, path: &str, tree: &mut TreeDoc) {
        let before = tree.clone();
        tree.tops_mut().for_each(|top| map_nodes(top, &mut |node| self.node(path, &before, node)));
        if self.means_key(path, &before) {
            tree.actor.iter_mut().chain([&mut tree.locals]).for_each(|keys| self.entry(keys));
            [&mut tree.requires, &mut tree.outputs].into_iter().for_each(|keys| self.entry(keys));
        }
    }

    fn node(&self, path: &str, tree: &TreeDoc, node: &Node) -> Option<Node> {
        let rename = |name: &str| (name == self.old && self.means_key(path, tree)).then(|| self.new.to_owned());
        let mut changed =
            keys::renamed(node, self.kinds, rename).unwrap_or_else(|| Node { children: Vec::new(), ..node.clone() });
        changed.children.clear();
        let params = self.kinds.get(&node.kind).map(|kind| &kind.description.params);
        let mut arguments_of = |wanted: ParamType| {
            for (name, arg) in &mut changed.args {
                if params.and_then(|params| params.get(name)).is_some_and(|it| it.ty == wanted)
                    && *arg == Arg::Literal(self.old.into())
                {
                    *arg = Arg::Literal(self.new.into());
                }
            }
        };
        match self.symbol {
            Symbol::Tree(_) => arguments_of(ParamType::Tree),
            Symbol::Event(_) => arguments_of(ParamType::Event),
            Symbol::Kind(_) => self.text([&mut changed.kind]),
            Symbol::Param { kind, .. } if *kind == node.kind => self.entry(&mut changed.args),
            Symbol::Param { .. } => {}
            Symbol::Tag(_) => self.text(changed.tags.require.iter_mut().chain(&mut changed.tags.forbid)),
            Symbol::Key(_) | Symbol::Local { .. } => self.remap(path, tree, &mut changed),
        }
        let bare = Node { children: Vec::new(), ..node.clone() };
        (changed != bare).then(|| Node { children: node.children.clone(), ..changed })
    }

    /// A subtree finds an enclosing tree's local by name. Where only one of the two is renamed, a remap joins them.
    fn remap(&self, path: &str, tree: &TreeDoc, call: &mut Node) {
        let inner = self.kinds.mounted_tree(call).and_then(|name| self.sources.tree(name));
        let binds_local = tree.locals.contains_key(self.old)
            && !call.remap.contains_key(self.old)
            && inner.is_some_and(|inner| inner.requires.contains_key(self.old) || inner.outputs.contains_key(self.old));
        if binds_local && (self.means_key(path, tree) || matches!(self.symbol, Symbol::Key(_))) {
            let local = if self.means_key(path, tree) { self.new } else { self.old };
            call.remap.insert(self.old.to_owned(), Arg::Key(local.to_owned()));
        }
        if matches!(self.symbol, Symbol::Key(_)) {
            self.entry(&mut call.remap);
        }
    }

    fn project(&self, project: &mut ProjectDoc) {
        let archetypes = project.archetypes.values_mut();
        match self.symbol {
            Symbol::Key(_) => {
                project.key_sets.values_mut().chain([&mut project.world]).for_each(|keys| self.entry(keys));
                archetypes.for_each(|archetype| self.entry(&mut archetype.keys));
            }
            Symbol::Tree(_) => {
                self.text(archetypes.flat_map(|it| it.slots.values_mut().chain([&mut it.tree])));
                self.text(project.events.values_mut().flatten().flat_map(|swap| &mut swap.tree));
            }
            Symbol::Tag(_) => self.text(archetypes.flat_map(|it| &mut it.tags).chain(&mut project.tags)),
            Symbol::Event(_) => self.entry(&mut project.events),
            Symbol::Local { .. } | Symbol::Kind(_) | Symbol::Param { .. } => {}
        }
    }

    fn declarations(&self, doc: &mut NodesDoc) {
        match self.symbol {
            Symbol::Kind(_) => self.entry(&mut doc.nodes),
            Symbol::Param { kind, .. } => doc.nodes.get_mut(kind).into_iter().for_each(|node| {
                self.entry(&mut node.params);
                node.label = node.label.replace(&format!("{{{}}}", self.old), &format!("{{{}}}", self.new));
            }),
            _ => {}
        }
    }

    fn scenario(&self, scenario: &mut ScenarioDoc) {
        let ScenarioDoc { tree, stubs, scene, events, expect, .. } = scenario;
        let has_namesake = scene.as_ref().is_some_and(|scene| scene.things.contains_key(self.old));
        let things = scene.iter_mut().flat_map(|scene| scene.things.values_mut());
        match self.symbol {
            Symbol::Key(_) => {
                for npc in things.filter(|thing| thing.kind == regraft_formats::ThingKind::Npc) {
                    // The key started out as the thing that shared its name, and must go on doing so.
                    if has_namesake && self.has_entity_key(npc.tree.as_ref().unwrap_or(tree)) {
                        npc.keys.entry(self.old.to_owned()).or_insert(self.old.into());
                    }
                    self.entry(&mut npc.keys);
                }
                let is_param =
                    |kind: &str| self.kinds.get(kind).is_some_and(|it| it.description.params.contains_key(self.old));
                let written = stubs.iter_mut().filter(|(kind, _)| !is_param(kind)).map(|(_, stub)| &mut stub.writes);
                let set = events.iter_mut().map(|event| &mut event.set);
                written
                    .chain(set)
                    .chain(expect.iter_mut().map(|it| &mut it.keys))
                    .for_each(|values| self.entry(values));
            }
            Symbol::Tree(_) => {
                self.text(things.flat_map(|thing| &mut thing.tree).chain([tree]));
                for event in events {
                    self.text(
                        event
                            .swap
                            .iter_mut()
                            .flat_map(|swap| &mut swap.tree)
                            .chain(event.force.iter_mut().map(|it| &mut it.tree)),
                    );
                }
                for summary in expect.iter_mut().flat_map(|it| it.slots.values_mut()) {
                    *summary = summary
                        .split(" → ")
                        .map(|it| if it == self.old { self.new } else { it })
                        .collect::<Vec<_>>()
                        .join(" → ");
                }
            }
            Symbol::Kind(_) => {
                self.entry(stubs);
                for call in expect.iter_mut().flat_map(|it| it.did.iter_mut().flatten()) {
                    if call.rsplit_once(": ").is_some_and(|(kind, _)| kind == self.old) {
                        call.replace_range(..self.old.len(), self.new);
                    }
                }
            }
            Symbol::Param { kind, .. } => stubs.get_mut(kind).into_iter().for_each(|stub| self.entry(&mut stub.writes)),
            Symbol::Tag(_) => self.text(events.iter_mut().flat_map(|event| event.tags.iter_mut().flatten())),
            Symbol::Event(_) => {
                self.text(events.iter_mut().flat_map(|event| &mut event.fire).map(|fire| &mut fire.event))
            }
            Symbol::Local { .. } => {}
        }
    }

    fn has_entity_key(&self, tree: &str) -> bool {
        let project = self.sources.project().cloned().unwrap_or_default();
        let tree = self.sources.tree(project.archetypes.get(tree).map_or(tree, |archetype| &archetype.tree));
        let is_it = |key: &keys::KeyEntry| {
            key.name == self.old && key.ty == regraft_formats::Type::Entity && key.tier != keys::Tier::Local
        };
        tree.is_some_and(|tree| keys::visible(tree, &project).iter().any(is_it))
    }
}

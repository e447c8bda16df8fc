//! Renames one symbol in each kind of file.

use indexmap::IndexMap;
use regraft_formats::{
    Arg, Document, FileKind, Json, Node, NodesDoc, ParamType, ProjectDoc, ScenarioDoc, SourceFile, Sources, ThingKind,
    TreeDoc, Type, record_rename,
};

use super::calls::rename_calls;
use super::keys::{self, KeyEntry, Tier};
use super::kinds::Kinds;
use super::references::Symbol;
use super::tree_edit::map_nodes;

/// Between the present and the next tree in a slot's summary.
const SWAP_ARROW: &str = " → ";

pub(super) struct Renamer<'a> {
    sources: &'a Sources,
    kinds: &'a Kinds,
    symbol: &'a Symbol,
    old: &'a str,
    new: &'a str,
}

impl<'a> Renamer<'a> {
    pub fn new(sources: &'a Sources, kinds: &'a Kinds, symbol: &'a Symbol, new: &'a str) -> Self {
        Self { sources, kinds, symbol, old: symbol.name(), new }
    }

    /// `file` with the symbol renamed, if it names the symbol.
    pub fn renamed_file(&self, file: &SourceFile) -> Option<SourceFile> {
        let original = file.document().ok()?;
        let mut document = original.clone();
        match &mut document {
            Document::Tree(tree) => self.rename_in_tree(file.path(), tree),
            Document::Project(project) => self.rename_in_project(project),
            Document::Nodes(nodes) => self.rename_in_declarations(nodes),
            Document::Scenario(scenario) => self.rename_in_scenario(scenario),
        }
        let has_changed = document != *original && FileKind::of(file.path()).is_some();
        has_changed.then(|| SourceFile::unsaved(file.path(), document))
    }

    /// `node` with the symbol renamed, if the node itself names the symbol. Its children are left as they are.
    pub fn renamed_node(&self, path: &str, tree: &TreeDoc, node: &Node) -> Option<Node> {
        // Without children, so that comparing the two versions doesn't walk the whole branch.
        let original = Node { children: Vec::new(), ..node.clone() };
        let rename_key = |name: &str| (name == self.old && self.is_key_in(path, tree)).then(|| self.new.to_owned());
        let mut changed = keys::renamed(&original, self.kinds, rename_key).unwrap_or_else(|| original.clone());
        match self.symbol {
            Symbol::Tree(_) => self.rename_arguments(&mut changed, &ParamType::Tree),
            Symbol::Slot(_) if self.kinds.slot_name(node).is_some() => {
                self.rename_arguments(&mut changed, &ParamType::Text)
            }
            Symbol::Slot(_) => self.rename_slot_argument(&mut changed),
            Symbol::Event(_) => self.rename_arguments(&mut changed, &ParamType::Event),
            Symbol::Kind(_) if self.is_function() => rename_calls(&mut changed, self.kinds, self.old, self.new),
            Symbol::Kind(_) => self.rename_texts([&mut changed.kind]),
            Symbol::Param { kind, .. } if *kind == node.kind => self.rename_entry(&mut changed.args),
            Symbol::Param { .. } => {}
            Symbol::Tag(_) => self.rename_texts(changed.tags.require.iter_mut().chain(&mut changed.tags.forbid)),
            Symbol::Key(_) | Symbol::Local { .. } => self.update_remap(path, tree, &mut changed),
        }
        (changed != original).then(|| Node { children: node.children.clone(), ..changed })
    }

    fn is_function(&self) -> bool {
        self.kinds.functions().any(|function| function.name == self.old)
    }

    /// Replaces each of these texts that is the old name.
    fn rename_texts<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        for text in texts {
            if text == self.old {
                *text = self.new.to_owned();
            }
        }
    }

    /// Renames the entry with the old name, and keeps its position.
    fn rename_entry<V>(&self, map: &mut IndexMap<String, V>) {
        if let Some((index, _, value)) = map.shift_remove_full(self.old) {
            map.insert_before(index, self.new.to_owned(), value);
        }
    }

    /// Replaces the old name where it is the argument for a parameter of this type.
    fn rename_arguments(&self, node: &mut Node, ty: &ParamType) {
        let Some(description) = self.kinds.description(node) else { return };
        for (name, arg) in &mut node.args {
            let has_type = description.params.get(name).is_some_and(|param| param.ty == *ty);
            if has_type && *arg == Arg::Literal(self.old.into()) {
                *arg = Arg::Literal(self.new.into());
            }
        }
    }

    fn rename_slot_argument(&self, node: &mut Node) {
        let param = self.kinds.description(node).and_then(|description| description.param_of_type(&ParamType::Slot));
        if let Some(Arg::Literal(Json::String(path))) = param.and_then(|param| node.args.get_mut(param)) {
            *path = self.renamed_path(path);
        }
    }

    /// A slot's path, with the new name for each step that has the old one.
    fn renamed_path(&self, path: &str) -> String {
        path.split('/').map(|step| if step == self.old { self.new } else { step }).collect::<Vec<_>>().join("/")
    }

    fn rename_paths<V>(&self, by_path: &mut IndexMap<String, V>) {
        *by_path = by_path.drain(..).map(|(path, value)| (self.renamed_path(&path), value)).collect();
    }

    /// Whether the old name, in this tree, means the key that is being renamed.
    fn is_key_in(&self, path: &str, tree: &TreeDoc) -> bool {
        match self.symbol {
            Symbol::Key(_) => !tree.locals.contains_key(self.old),
            Symbol::Local { file, .. } => file == path,
            _ => false,
        }
    }

    fn rename_in_tree(&self, path: &str, tree: &mut TreeDoc) {
        let before = tree.clone();
        for top in tree.tops_mut() {
            map_nodes(top, &mut |node| self.renamed_node(path, &before, node));
        }
        if matches!(self.symbol, Symbol::Slot(_))
            && before.nodes().any(|node| self.kinds.slot_name(node) == Some(self.old))
        {
            record_rename(&mut tree.renamed.slots, self.old, self.new);
        }
        if self.is_key_in(path, &before) {
            let own_keys = before.actor.iter().flatten().chain(&before.locals).map(|(name, _)| name);
            if own_keys.chain(before.requires.keys()).chain(before.outputs.keys()).any(|name| name == self.old) {
                record_rename(&mut tree.renamed.keys, self.old, self.new);
            }
            if let Some(actor_keys) = &mut tree.actor {
                self.rename_entry(actor_keys);
            }
            self.rename_entry(&mut tree.locals);
            self.rename_entry(&mut tree.requires);
            self.rename_entry(&mut tree.outputs);
        }
    }

    /// A subtree finds an enclosing tree's local by name. Where only one of the two is renamed, a remap joins them.
    fn update_remap(&self, path: &str, tree: &TreeDoc, site: &mut Node) {
        let inner = self.kinds.mounted_tree(site).and_then(|name| self.sources.tree(name));
        let binds_local = tree.locals.contains_key(self.old)
            && !site.remap.contains_key(self.old)
            && inner.is_some_and(|inner| inner.requires.contains_key(self.old) || inner.outputs.contains_key(self.old));
        let renames_local = self.is_key_in(path, tree);
        let renames_contract = matches!(self.symbol, Symbol::Key(_));
        if binds_local && (renames_local || renames_contract) {
            let local = if renames_local { self.new } else { self.old };
            site.remap.insert(self.old.to_owned(), Arg::Key(local.to_owned()));
        }
        if renames_contract {
            self.rename_entry(&mut site.remap);
        }
    }

    fn rename_in_project(&self, project: &mut ProjectDoc) {
        match self.symbol {
            Symbol::Key(_) => {
                let sets = project.key_sets.values().chain(project.group_keys.values());
                if sets.chain([&project.world]).any(|keys| keys.contains_key(self.old)) {
                    record_rename(&mut project.renamed.keys, self.old, self.new);
                }
                self.rename_entry(&mut project.world);
                for key_set in project.key_sets.values_mut().chain(project.group_keys.values_mut()) {
                    self.rename_entry(key_set);
                }
                for archetype in project.archetypes.values_mut() {
                    self.rename_entry(&mut archetype.keys);
                }
            }
            Symbol::Tree(_) => {
                for archetype in project.archetypes.values_mut() {
                    self.rename_texts([&mut archetype.tree]);
                    self.rename_texts(archetype.slots.values_mut());
                }
                for swap in project.events.values_mut().flat_map(|event| &mut event.swaps) {
                    self.rename_texts(&mut swap.tree);
                }
            }
            Symbol::Tag(_) => {
                if project.tags.iter().any(|tag| tag == self.old) {
                    record_rename(&mut project.renamed.tags, self.old, self.new);
                }
                self.rename_texts(&mut project.tags);
                for archetype in project.archetypes.values_mut() {
                    self.rename_texts(&mut archetype.tags);
                }
            }
            Symbol::Slot(_) => {
                for archetype in project.archetypes.values_mut() {
                    self.rename_paths(&mut archetype.slots);
                }
                for swap in project.events.values_mut().flat_map(|event| &mut event.swaps) {
                    swap.slot = self.renamed_path(&swap.slot);
                }
            }
            Symbol::Event(_) => self.rename_entry(&mut project.events),
            Symbol::Local { .. } | Symbol::Kind(_) | Symbol::Param { .. } => {}
        }
    }

    fn rename_in_declarations(&self, doc: &mut NodesDoc) {
        match self.symbol {
            Symbol::Kind(_) => self.rename_entry(&mut doc.nodes),
            Symbol::Param { kind, .. } => {
                let Some(description) = doc.nodes.get_mut(kind) else { return };
                self.rename_entry(&mut description.params);
                let in_braces = |name: &str| format!("{{{name}}}");
                description.label = description.label.replace(&in_braces(self.old), &in_braces(self.new));
            }
            _ => {}
        }
    }

    fn rename_in_scenario(&self, scenario: &mut ScenarioDoc) {
        match self.symbol {
            Symbol::Key(_) => self.rename_key_in_scenario(scenario),
            Symbol::Tree(_) => self.rename_tree_in_scenario(scenario),
            Symbol::Kind(_) => {
                self.rename_entry(&mut scenario.stubs);
                for event in scenario.events.iter_mut().filter(|_| self.is_function()) {
                    self.rename_entry(&mut event.set);
                }
                // Each call reads like `walk_to: running`.
                for call in scenario.expect.iter_mut().flat_map(|expectation| expectation.did.iter_mut().flatten()) {
                    if call.rsplit_once(": ").is_some_and(|(kind, _)| kind == self.old) {
                        call.replace_range(..self.old.len(), self.new);
                    }
                }
            }
            Symbol::Param { kind, .. } => {
                if let Some(stub) = scenario.stubs.get_mut(kind) {
                    self.rename_entry(&mut stub.writes);
                }
            }
            Symbol::Tag(_) => {
                self.rename_texts(scenario.events.iter_mut().flat_map(|event| event.tags.iter_mut().flatten()));
            }
            Symbol::Event(_) => {
                let firings = scenario.events.iter_mut().filter_map(|event| event.fire.as_mut());
                self.rename_texts(firings.map(|fire| &mut fire.event));
            }
            Symbol::Slot(_) => {
                for swap in scenario.events.iter_mut().filter_map(|event| event.swap.as_mut()) {
                    swap.slot = self.renamed_path(&swap.slot);
                }
                for expectation in &mut scenario.expect {
                    self.rename_paths(&mut expectation.slots);
                }
            }
            Symbol::Local { .. } => {}
        }
    }

    fn rename_key_in_scenario(&self, scenario: &mut ScenarioDoc) {
        if let Some(scene) = &mut scenario.scene {
            let has_thing_of_old_name = scene.things.contains_key(self.old);
            for npc in scene.things.values_mut().filter(|thing| thing.kind == ThingKind::Npc) {
                // The key started out as the thing that shared its name, and must go on doing so.
                if has_thing_of_old_name && self.is_entity_key_of(npc.tree.as_ref().unwrap_or(&scenario.tree)) {
                    npc.keys.entry(self.old.to_owned()).or_insert(self.old.into());
                }
                self.rename_entry(&mut npc.keys);
            }
        }
        for (kind, stub) in &mut scenario.stubs {
            // A stub writes to its parameter of a name, if it has one, rather than to the key.
            let is_param = self.kinds.get(kind).is_some_and(|kind| kind.description.params.contains_key(self.old));
            if !is_param {
                self.rename_entry(&mut stub.writes);
            }
        }
        for event in &mut scenario.events {
            self.rename_entry(&mut event.set);
        }
        for expectation in &mut scenario.expect {
            self.rename_entry(&mut expectation.keys);
        }
    }

    fn rename_tree_in_scenario(&self, scenario: &mut ScenarioDoc) {
        self.rename_texts([&mut scenario.tree]);
        if let Some(scene) = &mut scenario.scene {
            self.rename_texts(scene.things.values_mut().filter_map(|thing| thing.tree.as_mut()));
        }
        for event in &mut scenario.events {
            if let Some(swap) = &mut event.swap {
                self.rename_texts(&mut swap.tree);
            }
            if let Some(force) = &mut event.force {
                self.rename_texts([&mut force.tree]);
            }
        }
        for summary in scenario.expect.iter_mut().flat_map(|expectation| expectation.slots.values_mut()) {
            let mut trees: Vec<String> = summary.split(SWAP_ARROW).map(str::to_owned).collect();
            self.rename_texts(&mut trees);
            *summary = trees.join(SWAP_ARROW);
        }
    }

    /// Whether the old name is an entity key, and not a local, of this tree or archetype.
    fn is_entity_key_of(&self, tree_or_archetype: &str) -> bool {
        let project = self.sources.project().cloned().unwrap_or_default();
        let tree = project.archetypes.get(tree_or_archetype).map_or(tree_or_archetype, |archetype| &archetype.tree);
        let is_match = |key: &KeyEntry| key.name == self.old && key.ty == Type::Entity && key.tier != Tier::Local;
        self.sources.tree(tree).is_some_and(|tree| keys::visible(tree, &project).iter().any(is_match))
    }
}

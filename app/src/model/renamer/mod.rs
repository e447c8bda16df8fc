//! Renames one symbol in each kind of file.

mod enums;
mod scenario;

use indexmap::IndexMap;
use regraft_formats::{
    Arg, Document, FileKind, Json, Node, NodesDoc, ParamType, ProjectDoc, SourceFile, Sources, TreeDoc, record_rename,
};

use super::calls::rename_calls;
use super::keys;
use super::kinds::Kinds;
use super::references::Symbol;
use super::tree_edit::map_nodes;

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
        self.rename_in_types(&mut document);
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
            Symbol::Token(_) => self.rename_arguments(&mut changed, &ParamType::Token),
            Symbol::EventValue { event, .. } if self.event_of(node) == Some(event) => {
                self.rename_entry(&mut changed.values)
            }
            Symbol::EnumValue { of, .. } => self.rename_enum_value_in_node(of, tree, &mut changed),
            Symbol::Param { .. }
            | Symbol::EventValue { .. }
            | Symbol::KeySet(_)
            | Symbol::Archetype(_)
            | Symbol::Enum(_) => {}
            Symbol::Tag(_) => self.rename_texts(changed.tags.require.iter_mut().chain(&mut changed.tags.forbid)),
            Symbol::Key(_) | Symbol::Local { .. } => self.update_remap(path, tree, &mut changed),
        }
        (changed != original).then(|| Node { children: node.children.clone(), ..changed })
    }

    fn event_of<'n>(&self, node: &'n Node) -> Option<&'n str> {
        self.kinds.description(node)?.text_of_type(node, &ParamType::Event)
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
        if matches!(self.symbol, Symbol::KeySet(_)) {
            self.rename_texts(&mut tree.uses);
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
            Symbol::EventValue { event, .. } => {
                if let Some(event) = project.events.get_mut(event) {
                    self.rename_entry(&mut event.values);
                }
            }
            Symbol::Token(_) => self.rename_entry(&mut project.tokens),
            Symbol::KeySet(_) => {
                self.rename_entry(&mut project.key_sets);
                self.rename_entry(&mut project.group_keys);
            }
            Symbol::Archetype(_) => self.rename_entry(&mut project.archetypes),
            Symbol::Enum(_) => self.rename_entry(&mut project.enums),
            Symbol::EnumValue { of, .. } => {
                self.rename_texts(project.enums.get_mut(of).into_iter().flatten());
                for archetype in project.archetypes.values_mut() {
                    self.rename_enum_value_in_keys(of, &mut archetype.keys);
                }
            }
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
}

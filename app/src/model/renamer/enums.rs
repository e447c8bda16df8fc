//! Renames an enum, or one of its values, wherever a type says that it is meant.

use indexmap::IndexMap;
use regraft_formats::{Arg, Document, Json, Keys, Node, ParamType, ScenarioDoc, TreeDoc, Type};

use super::Renamer;
use crate::model::keys;
use crate::model::references::Symbol;

/// Whether `ty` is the enum `name`, or a list of it.
fn holds(ty: &Type, name: &str) -> bool {
    matches!(ty.item().unwrap_or(ty), Type::Enum(other) if other == name)
}

/// A type, and the default that goes with it.
type Typed<'a> = (&'a mut Type, Option<&'a mut Json>);

fn typed_keys<'a>(sets: impl Iterator<Item = &'a mut Keys>) -> impl Iterator<Item = Typed<'a>> {
    sets.flat_map(Keys::values_mut).map(|key| (&mut key.ty, key.default.as_mut()))
}

/// Every type that a document declares.
fn types_in(document: &mut Document) -> Vec<Typed<'_>> {
    let mut types = Vec::new();
    match document {
        Document::Tree(tree) => {
            types.extend(typed_keys(tree.actor.iter_mut().chain([&mut tree.locals])));
            types.extend(tree.requires.values_mut().chain(tree.outputs.values_mut()).map(|ty| (ty, None)));
        }
        Document::Project(project) => {
            types.extend(typed_keys(project.key_sets.values_mut().chain(project.group_keys.values_mut())));
            types.extend(typed_keys(
                project.events.values_mut().map(|event| &mut event.values).chain([&mut project.world]),
            ));
        }
        Document::Nodes(nodes) => {
            for kind in nodes.nodes.values_mut() {
                types.extend(kind.returns.iter_mut().map(|ty| (ty, None)));
                for param in kind.params.values_mut() {
                    if let ParamType::Value(ty) = &mut param.ty {
                        types.push((ty, param.default.as_mut()));
                    }
                }
            }
        }
        Document::Scenario(_) => {}
    }
    types
}

impl Renamer<'_> {
    pub(super) fn rename_in_types(&self, document: &mut Document) {
        match self.symbol {
            Symbol::Enum(old) => {
                for (ty, _) in types_in(document).into_iter().filter(|(ty, _)| holds(ty, old)) {
                    let renamed = Type::Enum(self.new.to_owned());
                    *ty = if ty.item().is_some() { Type::List(Box::new(renamed)) } else { renamed };
                }
            }
            Symbol::EnumValue { of, .. } => {
                for default in
                    types_in(document).into_iter().filter_map(|(ty, default)| default.filter(|_| holds(ty, of)))
                {
                    self.rename_in_json(default);
                }
            }
            _ => {}
        }
    }

    fn rename_in_json(&self, json: &mut Json) {
        match json {
            Json::String(text) => self.rename_texts([text]),
            Json::Array(items) => {
                for item in items {
                    self.rename_in_json(item);
                }
            }
            _ => {}
        }
    }

    /// Whether some key, parameter, function or event's value of this `name` holds the enum.
    fn is_of_enum(&self, of: &str, name: &str) -> bool {
        let project = self.sources.project().cloned().unwrap_or_default();
        let mut keys =
            self.sources.files().filter_map(|file| file.tree()).flat_map(|tree| keys::visible(tree, &project));
        let mut values = project.events.values().filter_map(|event| event.values.get(name));
        let mut params = self.kinds.all().filter_map(|kind| kind.description.params.get(name));
        let returns = self.kinds.get(name).and_then(|kind| kind.description.returns.as_ref());
        keys.any(|key| key.name == name && holds(&key.ty, of))
            || values.any(|value| holds(&value.ty, of))
            || params.any(|param| matches!(&param.ty, ParamType::Value(ty) if holds(ty, of)))
            || returns.is_some_and(|ty| holds(ty, of))
    }

    /// Renames it in the value of the key or parameter `name`, if that holds the enum.
    fn rename_enum_value_of(&self, of: &str, name: &str, json: &mut Json) {
        let mut renamed = json.clone();
        self.rename_in_json(&mut renamed);
        if renamed != *json && self.is_of_enum(of, name) {
            *json = renamed;
        }
    }

    pub(super) fn rename_enum_value_in_keys(&self, of: &str, values: &mut IndexMap<String, Json>) {
        for (name, json) in values {
            self.rename_enum_value_of(of, name, json);
        }
    }

    pub(super) fn rename_enum_value_in_node(&self, of: &str, tree: &TreeDoc, node: &mut Node) {
        let is_key = || {
            keys::visible(tree, &self.sources.project().cloned().unwrap_or_default())
                .iter()
                .any(|key| key.name == self.old)
        };
        let rename = |name: &str| (name == self.old && !is_key()).then(|| self.new.to_owned());
        if let Some(renamed) = keys::renamed(node, self.kinds, rename) {
            *node = renamed;
        }
        for (name, arg) in node.args.iter_mut().chain(&mut node.remap).chain(&mut node.values) {
            if let Arg::Literal(json) = arg {
                self.rename_enum_value_of(of, name, json);
            }
        }
    }

    pub(super) fn rename_enum_value_in_scenario(&self, of: &str, scenario: &mut ScenarioDoc) {
        let mut maps: Vec<&mut IndexMap<String, Json>> = Vec::new();
        maps.extend(scenario.scene.iter_mut().flat_map(|scene| scene.things.values_mut()).map(|thing| &mut thing.keys));
        maps.extend(scenario.expect.iter_mut().map(|expectation| &mut expectation.keys));
        for event in &mut scenario.events {
            maps.push(&mut event.set);
            maps.extend(event.fire.as_mut().map(|fire| &mut fire.values));
            maps.extend(event.stub.as_mut().map(|stub| &mut stub.writes));
        }
        for (kind, stub) in &mut scenario.stubs {
            maps.push(&mut stub.writes);
            if let Some(json) = &mut stub.returns {
                self.rename_enum_value_of(of, kind, json);
            }
        }
        for map in maps {
            self.rename_enum_value_in_keys(of, map);
        }
    }
}

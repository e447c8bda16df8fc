//! What an archetype can override, and what that is without it.

use indexmap::IndexMap;
use regraft_formats::{Archetype, Keys, ProjectDoc, Sources, Type};

use super::kinds::Kinds;

/// The actor keys of an archetype's tree. Entities are left out, since a file can't name one.
pub fn keys(archetype: &Archetype, sources: &Sources, project: &ProjectDoc) -> Keys {
    let Some(tree) = sources.tree(&archetype.tree) else { return Keys::new() };
    let key_sets = tree.uses.iter().filter_map(|name| project.key_sets.get(name));
    let mut keys: Keys = tree.actor.iter().chain(key_sets).flat_map(Keys::clone).collect();
    keys.retain(|_, key| *key.ty.item().unwrap_or(&key.ty) != Type::Entity);
    keys
}

/// The slots that an archetype starts out with, each with the tree that its node names.
pub fn slots(archetype: &Archetype, sources: &Sources, kinds: &Kinds) -> IndexMap<String, Option<String>> {
    let mut slots = IndexMap::new();
    let mut trees = vec![archetype.tree.as_str()];
    let mut next = 0;
    while let Some(name) = trees.get(next) {
        next += 1;
        for node in sources.tree(name).into_iter().flat_map(|tree| &tree.root).flat_map(|root| root.descendants()) {
            let usual = kinds.mounted_tree(node);
            let slot = kinds.slot_name(node);
            if let Some(slot) = slot {
                slots.entry(slot.to_owned()).or_insert(usual.map(str::to_owned));
            }
            let own = slot.and_then(|slot| archetype.slots.get(slot)).map(String::as_str);
            if let Some(inner) = own.or(usual).filter(|inner| !trees.contains(inner)) {
                trees.push(inner);
            }
        }
    }
    slots
}

//! Checks the project file, and lays out what it declares.

use std::sync::Arc;

use indexmap::IndexMap;
use regraft_formats::{self as formats, PROJECT_FILE, Problem, ProjectDoc, old_names};

use super::fields::unknown_fields;
use super::keys::check_key;
use crate::base::hash;
use crate::program::{Archetype, EventSwap, ProjectLayout, Tag, WorldKey};

/// An agent's tags are the bits of one word.
const MAX_TAGS: usize = u64::BITS as usize;
const PROJECT_FIELDS: [&str; 8] = ["format", "world", "tags", "enums", "key_sets", "events", "archetypes", "renamed"];

/// Brings `layout` up to date with `project`. What it had before keeps its place.
pub(super) fn lay_out(layout: &mut ProjectLayout, project: &ProjectDoc, problems: &mut Vec<Problem>) {
    problems.extend(unknown_fields(PROJECT_FILE, &project.unknown, &PROJECT_FIELDS, &[]));
    lay_out_world(&mut layout.world, project, problems);
    check_key_sets_and_enums(project, problems);
    lay_out_tags(&mut layout.tags, project, problems);
    layout.events = events(project);
    layout.archetypes = project.archetypes.iter().map(|(name, doc)| (name.clone(), archetype(doc))).collect();
}

/// Whether one is a rename of the other, or that rename undone. Each is a name, with its old names.
fn is_same_thing(one: (&str, &[Arc<str>]), other: (&str, &[Arc<str>])) -> bool {
    let was_called = |old_names: &[Arc<str>], name: &str| old_names.iter().any(|old| **old == *name);
    was_called(one.1, other.0) || was_called(other.1, one.0)
}

fn lay_out_world(world: &mut Vec<WorldKey>, project: &ProjectDoc, problems: &mut Vec<Problem>) {
    for key in world.iter_mut() {
        key.is_declared = false;
    }
    for (name, key) in &project.world {
        let (ty, default) = check_key(PROJECT_FILE, &["world", name], key, project, problems);
        let old_names = old_names(&project.renamed.keys, name).map(Arc::from).collect();
        let key = WorldKey { name: name.as_str().into(), hash: hash(name), old_names, ty, default, is_declared: true };
        let is_free = |old: &WorldKey| !old.is_declared && old.ty.ty == key.ty.ty;
        let is_renamed = |old: &WorldKey| {
            is_same_thing((&old.name, &old.old_names), (name, &key.old_names))
                && !project.world.contains_key(&*old.name)
        };
        let called_so = world.iter().position(|old| is_free(old) && old.name == key.name);
        match called_so.or_else(|| world.iter().position(|old| is_free(old) && is_renamed(old))) {
            Some(place) => world[place] = key,
            None => world.push(key),
        }
    }
}

fn check_key_sets_and_enums(project: &ProjectDoc, problems: &mut Vec<Problem>) {
    for (set, keys) in &project.key_sets {
        for (name, key) in keys {
            check_key(PROJECT_FILE, &["key_sets", set, name], key, project, problems);
        }
    }
    for (name, _) in project.enums.iter().filter(|(_, values)| values.is_empty()) {
        let problem = Problem::error(PROJECT_FILE, format!("the enum `{name}` has no values"));
        problems.push(problem.in_field(&["enums", name]).with_fix("give it at least one"));
    }
}

fn lay_out_tags(tags: &mut Vec<Tag>, project: &ProjectDoc, problems: &mut Vec<Problem>) {
    for tag in tags.iter_mut() {
        tag.is_declared = false;
    }
    for name in &project.tags {
        let old_names = old_names(&project.renamed.tags, name).map(Arc::from).collect();
        let tag = Tag { name: name.clone(), old_names, is_declared: true };
        let is_renamed = |old: &Tag| {
            is_same_thing((&old.name, &old.old_names), (name, &tag.old_names)) && !project.tags.contains(&old.name)
        };
        match tags.iter().position(|old| old.name == *name).or_else(|| tags.iter().position(is_renamed)) {
            Some(place) => tags[place] = tag,
            None => tags.push(tag),
        }
    }
    if tags.len() > MAX_TAGS {
        tags.truncate(MAX_TAGS);
        let problem = Problem::error(PROJECT_FILE, format!("there are more than {MAX_TAGS} tags"));
        let fix = "use bool keys for some; a running game also counts the tags removed since it started";
        problems.push(problem.in_field(&["tags"]).with_fix(fix));
    }
}

fn events(project: &ProjectDoc) -> IndexMap<String, Vec<EventSwap>> {
    let mut events = IndexMap::new();
    for (name, swaps) in &project.events {
        let swaps = swaps.iter().cloned().map(|swap| EventSwap { with: swap.with, slot: swap.slot, tree: swap.tree });
        events.insert(name.clone(), swaps.collect());
    }
    events
}

fn archetype(doc: &formats::Archetype) -> Archetype {
    Archetype {
        tree: doc.tree.clone(),
        keys: doc.keys.iter().map(|(name, json)| (name.clone(), json.into())).collect(),
        tags: doc.tags.clone(),
        slots: doc.slots.clone(),
    }
}

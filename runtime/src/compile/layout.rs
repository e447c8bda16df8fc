//! Checks the project file, and lays out what it declares.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use regraft_formats::{self as formats, PROJECT_FILE, Problem, ProjectDoc, old_names};

use super::fields::unknown_fields;
use super::keys::check_key;
use crate::base::hash;
use crate::program::{
    Archetype, EventLayout, EventSwap, ProjectLayout, Tag, ValueDecl, WorldKey, lineage, match_lineages,
};

/// An agent's tags are the bits of one word.
const MAX_TAGS: usize = u64::BITS as usize;
const PROJECT_FIELDS: [&str; 10] =
    ["format", "world", "tags", "enums", "key_sets", "group_keys", "tokens", "events", "archetypes", "renamed"];

/// Brings `layout` up to date with `project`. What it had before keeps its place.
pub(super) fn lay_out(layout: &mut ProjectLayout, project: &ProjectDoc, problems: &mut Vec<Problem>) {
    problems.extend(unknown_fields(PROJECT_FILE, &project.unknown, &PROJECT_FIELDS, &[]));
    lay_out_world(&mut layout.world, project, problems);
    check_key_sets_and_enums(project, problems);
    lay_out_tags(&mut layout.tags, project, problems);
    layout.group_keys = group_keys(project, problems);
    layout.tokens = project.tokens.clone().into_iter().collect();
    for (token, _) in project.tokens.iter().filter(|&(_, &count)| count == 0) {
        let warning =
            Problem::warning(PROJECT_FILE, format!("a group has no `{token}` token, so no claim ever gets one"));
        problems.push(warning.in_field(&["tokens", token]).with_fix("give it a count of 1 or more"));
    }
    layout.events = events(project, problems);
    layout.archetypes = project.archetypes.iter().map(|(name, doc)| (name.clone(), archetype(doc))).collect();
}

/// The place that each of the `new` things had among the `old`. Each is a name, with its old names.
fn old_places<'a>(
    old: impl Iterator<Item = (&'a [Arc<str>], &'a str)>,
    new: impl Iterator<Item = (&'a [Arc<str>], &'a str)>,
) -> Vec<Option<usize>> {
    let old: Vec<_> = old.map(|(old_names, name)| lineage(old_names, name)).collect();
    let new: Vec<_> = new.map(|(old_names, name)| lineage(old_names, name)).collect();
    let mut places = vec![None; new.len()];
    for (place, found) in match_lineages(&old, &new).into_iter().enumerate() {
        if let Some(index) = found {
            places[index] = Some(place);
        }
    }
    places
}

fn lay_out_world(world: &mut Vec<WorldKey>, project: &ProjectDoc, problems: &mut Vec<Problem>) {
    let mut keys = Vec::new();
    for (name, key) in &project.world {
        let (ty, default) = check_key(PROJECT_FILE, &["world", name], key, project, problems);
        let old_names = old_names(&project.renamed.keys, name).map(Arc::from).collect();
        keys.push(WorldKey { name: name.as_str().into(), hash: hash(name), old_names, ty, default, is_declared: true });
    }
    // A key that has changed its type has left a place behind, which no later key takes.
    let is_live = |old: &WorldKey| old.is_declared || !world.iter().any(|key| key.is_declared && key.name == old.name);
    let old = world.iter().map(|old| if is_live(old) { (&old.old_names[..], &*old.name) } else { (&[][..], "") });
    let places = old_places(old, keys.iter().map(|key| (&key.old_names[..], &*key.name)));
    for key in world.iter_mut() {
        key.is_declared = false;
    }
    for (key, place) in keys.into_iter().zip(places) {
        match place.filter(|&place| world[place].ty.ty == key.ty.ty) {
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
    let declare = |name: &String| {
        let old_names = old_names(&project.renamed.tags, name).map(Arc::from).collect();
        Tag { name: name.clone(), old_names, is_declared: true }
    };
    let declared: Vec<Tag> = project.tags.iter().collect::<IndexSet<_>>().into_iter().map(declare).collect();
    let [old, new] = [&*tags, &declared].map(|tags| tags.iter().map(|tag| (&tag.old_names[..], tag.name.as_str())));
    let places = old_places(old, new);
    for tag in tags.iter_mut() {
        tag.is_declared = false;
    }
    for (tag, place) in declared.into_iter().zip(places) {
        match place {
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

/// A group stores its keys by name, so a name means one key in all the sets.
fn group_keys(project: &ProjectDoc, problems: &mut Vec<Problem>) -> Vec<ValueDecl> {
    let mut all: Vec<ValueDecl> = Vec::new();
    for (set, keys) in &project.group_keys {
        if project.key_sets.contains_key(set) {
            let problem = Problem::error(PROJECT_FILE, format!("`{set}` is also the name of a key set"));
            problems.push(problem.in_field(&["group_keys", set]).with_fix("rename one of them"));
        }
        for (name, key) in keys {
            let field = ["group_keys", set, name];
            let (ty, default) = check_key(PROJECT_FILE, &field, key, project, problems);
            let old_names = old_names(&project.renamed.keys, name).map(Arc::from).collect();
            let key = ValueDecl { name: name.as_str().into(), old_names, ty, default };
            if project.world.contains_key(name) || all.iter().any(|other| other.name == key.name && *other != key) {
                let problem = Problem::error(PROJECT_FILE, format!("`{name}` is declared twice, as different keys"));
                problems.push(problem.in_field(&field).with_fix("rename one of them"));
            }
            all.push(key);
        }
    }
    all
}

fn events(project: &ProjectDoc, problems: &mut Vec<Problem>) -> BTreeMap<String, EventLayout> {
    let mut events = BTreeMap::new();
    for (event, declared) in &project.events {
        let values = declared.values.iter().map(|(name, value)| {
            let (ty, default) = check_key(PROJECT_FILE, &["events", event, "values", name], value, project, problems);
            ValueDecl { name: name.as_str().into(), old_names: Vec::new(), ty, default }
        });
        let swaps = declared.swaps.iter().cloned();
        let swaps = swaps.map(|swap| EventSwap { with: swap.with, slot: swap.slot, tree: swap.tree });
        events.insert(event.clone(), EventLayout { values: values.collect(), swaps: swaps.collect() });
    }
    events
}

fn archetype(doc: &formats::Archetype) -> Archetype {
    Archetype {
        tree: doc.tree.clone(),
        keys: doc.keys.iter().map(|(name, json)| (name.clone(), json.into())).collect(),
        tags: doc.tags.clone(),
        slots: doc.slots.clone().into_iter().collect(),
        group: doc.group.as_deref().map(Arc::from),
    }
}

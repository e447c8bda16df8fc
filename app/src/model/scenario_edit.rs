//! Edits to a scenario that reach further than one field: its scene, its things' names, and routes.

use regraft_formats::{
    Document, FileKind, Intent, Json, KeyDecl, Noise, PROJECT_FILE, ScenarioDoc, ScenarioEvent, Scene, Sign,
    SourceFile, Sources, Thing, ThingKind, Type, tree_file,
};
use regraft_sandbox::{Stage, sandbox_nodes};

use super::keys::{self, KeyEntry, Tier, check_new_name};
use super::kinds::Kinds;
use super::workspace::{edit_nodes, ensure_free};
use super::{Edit, edit_tree};

const SANDBOX_NODES: &str = "sandbox.nodes.json";
/// The key that a route is drawn into, for a tree that has no list of entities.
const ROUTE: &str = "route";

/// A scenario's path without its suffix.
pub fn stem(path: &str) -> &str {
    path.strip_suffix(FileKind::Scenario.suffix()).unwrap_or(path)
}

/// `stem`, or else `stem_2`, `stem_3` and so on.
pub fn free_name(stem: &str, is_free: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default()
}

/// A path for a new scenario, as near to `stem` as is free.
pub fn free_path(sources: &Sources, stem: &str) -> String {
    let path = |name: &str| format!("{name}{}", FileKind::Scenario.suffix());
    path(&free_name(stem, |name| ensure_free(sources, &path(name)).is_ok()))
}

/// Whether the project lacks anything that [`equip_project`] would give it.
pub fn lacks_sandbox(sources: &Sources) -> bool {
    sources.get(SANDBOX_NODES).is_none()
        || sources.project().is_some_and(|project| !project.events.contains_key(Noise::EVENT))
}

/// Declares the sandbox's nodes and its event for noises. Whatever the project has of those names stays as it is.
pub fn equip_project(sources: &mut Sources, kinds: &Kinds) -> Edit {
    let own = SourceFile::parse(SANDBOX_NODES, sandbox_nodes().as_bytes());
    let missing =
        own.nodes().into_iter().flat_map(|doc| doc.nodes.clone()).filter(|(name, _)| kinds.get(name).is_none());
    edit_nodes(sources, SANDBOX_NODES, |doc| doc.nodes.extend(missing))?;
    if let Some(mut project) = sources.project().filter(|project| !project.events.contains_key(Noise::EVENT)).cloned() {
        let noise = project.events.entry(Noise::EVENT.to_owned()).or_default();
        noise.values.insert(Noise::PLACE.to_owned(), KeyDecl::from(Type::Vec2));
        sources.insert(SourceFile::unsaved(PROJECT_FILE, Document::Project(project)));
    }
    Ok(())
}

/// Gives a scenario a yard with an NPC and a player. One with nothing timed in it also gets a pace to play at.
pub fn add_scene(scenario: &mut ScenarioDoc) {
    let things =
        [("npc", Thing::new(ThingKind::Npc, [4.0, 4.0])), ("player", Thing::new(ThingKind::Player, [21.0, 12.0]))];
    scenario.scene =
        Some(Scene { size: [24.0, 14.0], things: things.map(|(name, thing)| (name.to_owned(), thing)).into() });
    if scenario.events.is_empty() && !scenario.is_test() {
        scenario.dt = 0.1;
        scenario.ticks = 600;
    }
}

/// The thing called `name`, which is put into the scene if the sandbox had made it up.
pub fn thing_mut<'a>(scenario: &'a mut ScenarioDoc, name: &str) -> Option<&'a mut Thing> {
    let stage = Stage::new(scenario.scene.as_ref());
    let thing = stage.things[stage.find(name)?].thing.clone();
    Some(scenario.scene.as_mut()?.things.entry(name.to_owned()).or_insert(thing))
}

/// A name for a new thing of this kind.
pub fn name_for(stage: &Stage, kind: ThingKind) -> String {
    free_name(&format!("{kind:?}").to_lowercase(), |name| stage.find(name).is_none())
}

/// The main tree that the NPC `name` runs, or with none, that the scenario's own does.
pub fn main_tree_of(scenario: &ScenarioDoc, sources: &Sources, npc: Option<&str>) -> String {
    let own = npc.and_then(|name| scenario.scene.as_ref()?.things.get(name)?.tree.as_ref());
    let name = own.unwrap_or(&scenario.tree);
    sources.project().and_then(|project| project.archetypes.get(name)).map_or(name, |archetype| &archetype.tree).clone()
}

/// The actor, group and world keys of an NPC. See [`main_tree_of`].
pub fn keys_of(scenario: &ScenarioDoc, sources: &Sources, npc: Option<&str>) -> Vec<KeyEntry> {
    let project = sources.project().cloned().unwrap_or_default();
    let tree = sources.tree(&main_tree_of(scenario, sources, npc));
    let mut keys = tree.map(|tree| keys::visible(tree, &project)).unwrap_or_default();
    keys.retain(|key| key.tier != Tier::Local);
    keys
}

/// Adds the thing `post` to the end of an NPC's route: its key `route`, or else its first list of entities. A tree that
/// has none gets one.
pub fn extend_route(scenario: &mut ScenarioDoc, sources: &mut Sources, npc: &str, post: &str) -> Edit {
    let route_type = Type::List(Box::new(Type::Entity));
    let keys = keys_of(scenario, sources, Some(npc));
    let lists = keys.iter().filter(|key| key.ty == route_type && key.tier == Tier::Actor);
    let key = match lists.min_by_key(|key| key.name != ROUTE) {
        Some(key) => key.name.clone(),
        None => {
            let name = free_name(ROUTE, |name| keys.iter().all(|key| key.name != name));
            edit_tree(sources, &tree_file(&main_tree_of(scenario, sources, Some(npc))), |tree| {
                tree.actor.get_or_insert_default().insert(name.clone(), route_type.into());
                Ok(name)
            })?
        }
    };
    let route = thing_mut(scenario, npc).map(|thing| thing.keys.entry(key).or_insert(Json::Array(Vec::new())));
    if let Some(Json::Array(posts)) = route {
        posts.push(post.into());
    }
    Ok(())
}

pub fn rename_thing(scenario: &mut ScenarioDoc, sources: &Sources, old: &str, new: &str) -> Edit {
    if old == new || thing_mut(scenario, old).is_none() {
        return Ok(());
    }
    check_new_name(new, scenario.scene.iter().flat_map(|scene| scene.things.keys()))?;
    replace_thing(scenario, sources, old, Some(new));
    Ok(())
}

/// Removes a thing from the scene and from every key, with the events that are only about it.
pub fn remove_thing(scenario: &mut ScenarioDoc, sources: &Sources, name: &str) {
    let is_empty = |event: &ScenarioEvent| {
        *event == ScenarioEvent { tick: event.tick, npc: event.npc.clone(), ..Default::default() }
    };
    replace_thing(scenario, sources, name, None);
    scenario.events.retain(|event| event.npc.as_deref() != Some(name) && !is_empty(event));
}

/// Puts `new` wherever the thing `old` is named, or with none, takes it out of values. A check that names a thing
/// which is gone is left as it is, and so fails.
fn replace_thing(scenario: &mut ScenarioDoc, sources: &Sources, old: &str, new: Option<&str>) {
    let project = sources.project().cloned().unwrap_or_default();
    let keys = sources.files().filter_map(|file| file.tree()).flat_map(|tree| keys::visible(tree, &project));
    let values = project.events.values().flat_map(|event| event.values.clone()).map(|(name, value)| (name, value.ty));
    let typed = keys.map(|key| (key.name, key.ty)).chain(values);
    let entity_keys: Vec<String> =
        typed.filter(|(_, ty)| *ty.item().unwrap_or(ty) == Type::Entity).map(|(name, _)| name).collect();
    let in_values = |values: &mut indexmap::IndexMap<String, Json>| {
        for (_, json) in values.iter_mut().filter(|(key, _)| entity_keys.contains(key)) {
            replace_in_json(json, old, new);
        }
    };
    let rename = |name: &mut String| {
        if let Some(new) = new.filter(|_| name == old) {
            new.clone_into(name);
        }
    };
    if let Some(scene) = &mut scenario.scene {
        replace_entry(&mut scene.things, old, new);
        for thing in scene.things.values_mut() {
            in_values(&mut thing.keys);
        }
    }
    for stub in scenario.stubs.values_mut() {
        in_values(&mut stub.writes);
    }
    let mut names: Vec<&mut String> = Vec::new();
    for event in &mut scenario.events {
        replace_entry(&mut event.change, old, new);
        in_values(&mut event.set);
        if let Some(fire) = &mut event.fire {
            in_values(&mut fire.values);
        }
        event.forget.retain(|name| new.is_some() || name != old);
        names.extend(event.npc.iter_mut().chain(&mut event.forget));
    }
    for expectation in scenario.expect.iter_mut().filter(|_| new.is_some()) {
        in_values(&mut expectation.keys);
        names.extend(expectation.npc.iter_mut().chain(expectation.tokens.values_mut().flatten()));
    }
    for name in names {
        rename(name);
    }
    for intent in &mut scenario.intents {
        if let Some(Some(npc)) = intent.npc_mut() {
            rename(npc);
        }
        for sign in Intent::signs_mut(intent) {
            if let Sign::Sees(thing) = sign {
                rename(thing);
            }
        }
    }
}

fn replace_entry<V>(map: &mut indexmap::IndexMap<String, V>, old: &str, new: Option<&str>) {
    if let Some((index, _, value)) = map.shift_remove_full(old)
        && let Some(new) = new
    {
        map.insert_before(index, new.to_owned(), value);
    }
}

fn replace_in_json(json: &mut Json, old: &str, new: Option<&str>) {
    if let Json::Array(items) = json {
        items.retain(|item| new.is_some() || item != old);
        for item in items {
            replace_in_json(item, old, new);
        }
    } else if json == old {
        *json = new.into();
    }
}

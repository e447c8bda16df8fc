//! Saved games, as JSON text. A node has another instance id in each run, so a save knows it by its path.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::Engine;
use godot::prelude::*;
use regraft::{Agent, Entity, SavedGroups, Snapshot, Value};
use serde::{Deserialize, Serialize};

use crate::calls::RunId;
use crate::level::Level;
use crate::npc::Npc;
use crate::report;
use crate::values::{entity_of, node_of};

const FORMAT: u32 = 1;

/// The field names here are those of the format.
#[derive(Serialize, Deserialize)]
struct Save {
    format: u32,
    /// An entity in the rest of the save is an index into these.
    nodes: Vec<String>,
    brains: Vec<SavedBrain>,
    /// The save of one brain has neither of these.
    world: Option<Vec<(Arc<str>, Value)>>,
    groups: Option<SavedGroups>,
}

#[derive(Serialize, Deserialize)]
struct SavedBrain {
    path: String,
    /// Its tree or archetype.
    tree: String,
    agent: Snapshot,
    actions: BTreeMap<RunId, String>,
}

/// Numbers the nodes that a save names.
#[derive(Default)]
struct NodeTable {
    paths: Vec<String>,
    numbers: BTreeMap<u64, Entity>,
}

impl NodeTable {
    fn number(&mut self, entity: Entity) -> Entity {
        *self.numbers.entry(entity.0).or_insert_with(|| {
            let Some(node) = node_of(entity) else { return Entity::NONE };
            if !node.is_inside_tree() {
                report::warning(format_args!(
                    "{} isn't in the scene tree, so keys that hold it are saved as none",
                    node.get_name()
                ));
                return Entity::NONE;
            }
            self.paths.push(node.get_path().to_string());
            Entity(self.paths.len() as u64 - 1)
        })
    }
}

fn node_at(path: &str) -> Option<Gd<Node>> {
    let tree = Engine::singleton().get_main_loop()?;
    tree.get("root").try_to::<Gd<Node>>().ok()?.get_node_or_null(path)
}

fn refuse_in_tick(level: &Level) -> Result<(), String> {
    if level.is_busy() {
        return Err("a game can't be saved or loaded in the middle of a tick: use call_deferred".to_owned());
    }
    Ok(())
}

/// Saves these NPCs, and if it `is_whole_game`, the world's keys and the groups.
pub fn save(level: &Level, npcs: &[Rc<Npc>], is_whole_game: bool) -> Result<String, String> {
    refuse_in_tick(level)?;
    let mut table = NodeTable::default();
    let mut brains = Vec::new();
    for npc in npcs {
        let snapshot = npc.agent().and_then(|agent| Some(level.runtime.borrow().save(agent.as_ref()?)));
        let (Some(mut agent), Some(brain)) = (snapshot, npc.brain_node().filter(|_| npc.is_in_tree())) else {
            continue;
        };
        agent.map_entities(|entity| table.number(entity));
        let tree = npc.tree.borrow().clone();
        brains.push(SavedBrain { path: brain.get_path().to_string(), tree, agent, actions: npc.save_runs() });
    }
    if !is_whole_game && brains.is_empty() {
        return Err("only a brain that is in the scene tree, and whose tree runs, can be saved".to_owned());
    }
    let runtime = level.runtime.borrow();
    let mut world: Option<Vec<_>> =
        is_whole_game.then(|| runtime.world_values().map(|(key, value)| (key.clone(), value.clone())).collect());
    let mut groups = is_whole_game.then(|| runtime.save_groups());
    map_shared(&mut world, &mut groups, |entity| table.number(entity));
    serde_json::to_string(&Save { format: FORMAT, nodes: table.paths, brains, world, groups })
        .map_err(|error| error.to_string())
}

fn map_shared(
    world: &mut Option<Vec<(Arc<str>, Value)>>,
    groups: &mut Option<SavedGroups>,
    mut replace: impl FnMut(Entity) -> Entity,
) {
    for (_, value) in world.iter_mut().flatten() {
        value.map_entities(&mut replace);
    }
    if let Some(groups) = groups {
        groups.map_entities(replace);
    }
}

/// Reads a save, with its entities as they are in this run.
fn read(level: &Level, text: &str) -> Result<Save, String> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    refuse_in_tick(level)?;
    let unreadable = |error| format!("this isn't a Regraft save: {error}");
    let Header { format } = serde_json::from_str(text).map_err(unreadable)?;
    if format > FORMAT {
        return Err(format!("the save has format {format}, and this Regraft reads up to format {FORMAT}"));
    }
    let mut save: Save = serde_json::from_str(text).map_err(unreadable)?;
    let find = |path: &String| {
        let entity = node_at(path).map(|node| level.entities.add(entity_of(node.instance_id())));
        if entity.is_none() {
            report::warning(format_args!("the save names {path}, which isn't in the scene tree"));
        }
        entity.unwrap_or(Entity::NONE)
    };
    let entities: Vec<Entity> = save.nodes.iter().map(find).collect();
    let replace = |saved: Entity| {
        usize::try_from(saved.0).ok().and_then(|index| entities.get(index).copied()).unwrap_or(Entity::NONE)
    };
    for brain in &mut save.brains {
        brain.agent.map_entities(replace);
    }
    map_shared(&mut save.world, &mut save.groups, replace);
    Ok(save)
}

pub fn load_brain(level: &Level, npc: &Npc, text: &str) -> Result<(), String> {
    let Save { brains, world, .. } = read(level, text)?;
    let [brain] = brains
        .try_into()
        .ok()
        .filter(|_| world.is_none())
        .ok_or("this is the save of a whole game: use Regraft.load_game")?;
    if !npc.is_in_tree() {
        return Err("add a brain to the scene tree before loading it".to_owned());
    }
    let agent = restore(level, &brain)?;
    npc.abort_now(level);
    level.do_chores();
    install(level, npc, agent, brain);
    Ok(())
}

/// A brain that the save doesn't have goes on as it is.
pub fn load_game(level: &Level, text: &str) -> Result<(), String> {
    let Save { brains, world: Some(world), groups: Some(groups), .. } = read(level, text)? else {
        return Err("this is the save of one brain: use that brain's load_state".to_owned());
    };
    let npcs = level.npcs().into_iter().filter(|npc| npc.is_in_tree());
    let mut by_path: BTreeMap<_, _> =
        npcs.filter_map(|npc| Some((npc.brain_node()?.get_path().to_string(), npc))).collect();
    let mut loaded = Vec::new();
    for brain in brains {
        match by_path.remove(&brain.path) {
            Some(npc) => loaded.push((npc, brain)),
            None => {
                report::warning(format_args!("the save has a brain at {}, and the scene has none there", brain.path))
            }
        }
    }
    // The old agents give back their tokens first, and say no more to their groups.
    for (npc, _) in &loaded {
        npc.abort_now(level);
    }
    level.do_chores();
    level.update();
    load_shared(level, &world, &groups)?;
    let mut result = Ok(());
    for (npc, brain) in loaded {
        match restore(level, &brain) {
            Ok(agent) => install(level, &npc, agent, brain),
            Err(cause) => result = Err(cause),
        }
    }
    result
}

pub fn load_shared(level: &Level, world: &[(Arc<str>, Value)], groups: &SavedGroups) -> Result<(), String> {
    let mut runtime = level.runtime.borrow_mut();
    runtime.restore_groups(groups).map_err(|error| error.to_string())?;
    // A key that a patch has added isn't in the save.
    for (key, value) in level.fresh.0.iter().chain(world) {
        if let Err(error) = runtime.set_world_value(key, value) {
            report::warning(format_args!("the world key `{key}` has lost its saved value {value}: {error}"));
        }
    }
    Ok(())
}

fn restore(level: &Level, brain: &SavedBrain) -> Result<Agent, String> {
    let restored = level
        .runtime
        .borrow()
        .restore(&brain.agent)
        .map_err(|error| format!("{} can't be loaded: {error}", brain.path))?;
    for loss in &restored.lost {
        report::warning(loss);
    }
    Ok(restored.agent)
}

fn install(level: &Level, npc: &Npc, agent: Agent, brain: SavedBrain) {
    let group = agent.group().unwrap_or_default().to_variant();
    if let Some(mut place) = npc.agent() {
        npc.adopt(level, place.insert(agent));
    }
    npc.load_runs(brain.actions);
    npc.tree.replace(brain.tree.clone());
    if let Some(mut node) = npc.brain_node() {
        node.set("group", &group);
        node.set("tree", &brain.tree.to_variant());
    }
}

/// What an NPC has kept of its run, as the text of a file.
pub fn recording(level: &Level, npc: &Npc) -> Result<String, String> {
    if level.is_busy() {
        return Err("a recording can't be taken in the middle of a tick: use call_deferred".to_owned());
    }
    let recording = npc.agent().and_then(|agent| level.runtime.borrow().recording(agent.as_ref()?));
    Ok(recording.map(|recording| recording.to_json()).unwrap_or_default())
}

//! Saved games, as JSON text. A node has another instance id in each run, so a save knows it by its address.

use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use regraft::{Agent, Entity, SavedShared, Snapshot};
use serde::{Deserialize, Serialize};

use crate::addresses::Addresses;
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
    /// The save of one brain has none.
    shared: Option<SavedShared>,
}

#[derive(Serialize, Deserialize)]
struct SavedBrain {
    path: String,
    /// Its tree or archetype.
    tree: String,
    agent: Snapshot,
    actions: BTreeMap<RunId, SavedRun>,
}

/// A running action's variables.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedRun {
    /// As its script writes them.
    pub variables: String,
    /// The nodes that those name by their places here.
    pub nodes: Vec<Entity>,
}

impl SavedBrain {
    fn map_entities(&mut self, mut replace: impl FnMut(Entity) -> Entity) {
        self.agent.map_entities(&mut replace);
        for run in self.actions.values_mut() {
            for node in &mut run.nodes {
                *node = replace(*node);
            }
        }
    }
}

/// Numbers the nodes that a save names.
#[derive(Default)]
struct NodeTable {
    addresses: Addresses,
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
            self.paths.push(self.addresses.of(&node));
            Entity(self.paths.len() as u64 - 1)
        })
    }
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
        let (Some(agent), Some(brain)) = (snapshot, npc.brain_node().filter(|_| npc.is_in_tree())) else {
            continue;
        };
        let tree = npc.tree.borrow().clone();
        let mut saved = SavedBrain { path: table.addresses.of(&brain), tree, agent, actions: npc.save_runs() };
        saved.map_entities(|entity| table.number(entity));
        brains.push(saved);
    }
    if !is_whole_game && brains.is_empty() {
        return Err("only a brain that is in the scene tree, and whose tree runs, can be saved".to_owned());
    }
    let mut shared = is_whole_game.then(|| level.runtime.borrow().save_shared());
    if let Some(shared) = &mut shared {
        shared.map_entities(|entity| table.number(entity));
    }
    serde_json::to_string(&Save { format: FORMAT, nodes: table.paths, brains, shared })
        .map_err(|error| error.to_string())
}

/// Reads a save, with its entities as they are in this run. With a `body`, that stands for the NPC that was saved.
fn read(level: &Level, text: &str, body: Option<&Gd<Node>>) -> Result<Save, String> {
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
    let mut addresses = Addresses::default();
    let saved_body = save.brains.first().and_then(|brain| Some(brain.path.rsplit_once('/')?.0));
    let find = |path: &String| {
        let rest =
            saved_body.and_then(|top| path.strip_prefix(top)).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let node = match body.zip(rest) {
            Some((body, rest)) => addresses.find_below(body.clone(), rest),
            None => addresses.find(path),
        };
        let entity = node.map(|node| level.entities.add(entity_of(node.instance_id())));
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
        brain.map_entities(replace);
    }
    if let Some(shared) = &mut save.shared {
        shared.map_entities(replace);
    }
    Ok(save)
}

pub fn load_brain(level: &Level, npc: &Npc, text: &str) -> Result<(), String> {
    let Save { brains, shared, .. } = read(level, text, node_of(npc.entity()).as_ref())?;
    let [brain] = brains
        .try_into()
        .ok()
        .filter(|_| shared.is_none())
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
    let Save { brains, shared: Some(shared), .. } = read(level, text, None)? else {
        return Err("this is the save of one brain: use that brain's load_state".to_owned());
    };
    let npcs = level.npcs().into_iter().filter(|npc| npc.is_in_tree());
    let mut by_brain: BTreeMap<_, _> = npcs.map(|npc| (npc.id(), npc)).collect();
    let mut addresses = Addresses::default();
    let mut loaded = Vec::new();
    for brain in brains {
        match addresses.find(&brain.path).and_then(|node| by_brain.remove(&entity_of(node.instance_id()).0)) {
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
    load_shared(level, &shared)?;
    let mut result = Ok(());
    for (npc, brain) in loaded {
        match restore(level, &brain) {
            Ok(agent) => install(level, &npc, agent, brain),
            Err(cause) => result = Err(cause),
        }
    }
    result
}

pub fn load_shared(level: &Level, shared: &SavedShared) -> Result<(), String> {
    for loss in level.runtime.borrow_mut().restore_shared(shared).map_err(|error| error.to_string())? {
        report::warning(loss);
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
        report::warning(format_args!("{}: {loss}", brain.path));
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

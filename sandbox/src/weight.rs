//! A generous guess at the memory behind a remembered tick.

use std::collections::HashMap;
use std::sync::Arc;

use regraft::{Event, Value};
use regraft_formats::Sources;

use crate::{Actor, AgentTick, Tick};

/// What an agent may keep for one node: its timers, counters and cursors.
const NODE_BYTES: usize = 24;

/// Weighs ticks.
#[derive(Default)]
pub(crate) struct Scales {
    /// By tree, so that a large one isn't counted on every tick.
    node_counts: HashMap<Arc<str>, usize>,
}

impl Scales {
    /// The bytes of a tick and of its checkpoint, which holds the agents and a second copy of the stage.
    pub fn weigh(&mut self, tick: &Tick, sources: &Sources) -> usize {
        let count = |name: &Arc<str>| sources.tree(name).map_or(0, |tree| tree.nodes().count());
        let trees = tick.npcs.iter().flat_map(|npc| &npc.view.trees);
        let nodes: usize = trees.map(|it| *self.node_counts.entry(it.tree.clone()).or_insert_with_key(count)).sum();
        nodes * NODE_BYTES
            + tick.npcs.iter().map(npc).sum::<usize>()
            + 2 * tick.stage.things.iter().map(thing).sum::<usize>()
    }
}

fn npc(AgentTick { events, view, .. }: &AgentTick) -> usize {
    let keys = view.actor.iter().chain(&view.world).chain(view.trees.iter().flat_map(|tree| &tree.locals));
    let running: usize = view.trees.iter().map(|tree| tree.running.capacity()).sum();
    1024 * (1 + view.trees.len() + view.slots.len())
        + events.capacity() * size_of::<Event>()
        + events.iter().map(payload).sum::<usize>()
        + running * size_of::<Arc<str>>()
        + 2 * keys.map(|(_, held)| value(held)).sum::<usize>()
}

/// What an event holds outside itself. A list that changes twice in a tick leaves a whole copy in each event.
fn payload(event: &Event) -> usize {
    match event {
        Event::KeyChanged { value: held, .. } => value(held),
        Event::Tested { reads, .. } => reads.iter().map(|(_, held)| value(held)).sum(),
        Event::Log { message, .. } | Event::Fault { message, .. } => message.capacity(),
        Event::Refused { .. } | Event::Swap { .. } | Event::Reload { .. } => 256,
        _ => 0,
    }
}

fn value(held: &Value) -> usize {
    let text = |held: &Value| if let Value::String(text) = held { 16 + text.len() } else { 0 };
    64 + match held {
        Value::List(items) => items.capacity() * size_of::<Value>() + items.iter().map(text).sum::<usize>(),
        other => text(other),
    }
}

fn thing(actor: &Actor) -> usize {
    let list = |json: &regraft_formats::Json| json.as_array().map_or(0, Vec::len);
    size_of::<Actor>() + 128 + actor.thing.keys.values().map(|json| 256 + 128 * list(json)).sum::<usize>()
}

//! Estimates the memory that a remembered tick takes. It errs on the high side.

use std::collections::HashMap;
use std::sync::Arc;

use regraft::{Event, Value};
use regraft_formats::Sources;

use crate::{Actor, AgentTick, Tick};

/// What an agent may keep for one node: its timers, counters and cursors.
const NODE_BYTES: usize = 24;

/// Estimates how much memory ticks take.
#[derive(Default)]
pub(crate) struct SizeEstimator {
    /// By tree, so that a large one isn't counted on every tick.
    node_counts: HashMap<Arc<str>, usize>,
}

impl SizeEstimator {
    /// The bytes of a tick and of its checkpoint, which holds the agents and a second copy of the stage.
    pub fn bytes_of(&mut self, tick: &Tick, sources: &Sources) -> usize {
        let count_nodes = |name: &Arc<str>| sources.tree(name).map_or(0, |tree| tree.nodes().count());
        let trees = tick.npcs.iter().flat_map(|npc| &npc.view.trees);
        let nodes: usize =
            trees.map(|mounted| *self.node_counts.entry(mounted.tree.clone()).or_insert_with_key(count_nodes)).sum();
        nodes * NODE_BYTES
            + tick.npcs.iter().map(npc_bytes).sum::<usize>()
            + 2 * size_of_val(tick.stage.noises.as_slice())
            + 2 * tick.stage.things.iter().map(actor_bytes).sum::<usize>()
    }
}

fn npc_bytes(AgentTick { events, view, .. }: &AgentTick) -> usize {
    let keys = view.actor.iter().chain(&view.world).chain(view.trees.iter().flat_map(|tree| &tree.locals));
    let keys = keys.chain(view.group_keys()).chain(view.in_flight.iter().flat_map(|(_, message)| &message.values));
    let running: usize = view.trees.iter().map(|tree| tree.running.capacity() + 2 * tree.timers.capacity()).sum();
    1024 * (1 + view.trees.len() + view.slots.len() + view.in_flight.len() + view.group.iter().len())
        + events.capacity() * size_of::<Event>()
        + events.iter().map(event_heap_bytes).sum::<usize>()
        + running * size_of::<Arc<str>>()
        + 2 * keys.map(|(_, value)| value_bytes(value)).sum::<usize>()
}

/// What an event holds outside itself. A list that changes twice in a tick leaves a whole copy in each event.
fn event_heap_bytes(event: &Event) -> usize {
    match event {
        Event::KeyChanged { value, .. } => value_bytes(value),
        Event::Tested { reads, .. } => reads.iter().map(|(_, value)| value_bytes(value)).sum(),
        Event::Log { message, .. } | Event::Fault { message, .. } => message.capacity(),
        Event::FailureReason { reason, .. } => reason.capacity(),
        Event::FiredValues { values, .. } => values.iter().map(|(_, value)| value_bytes(value)).sum(),
        Event::Sent { message, .. } => 128 + message.values.iter().map(|(_, value)| value_bytes(value)).sum::<usize>(),
        Event::Scored { scores, .. } => 32 * scores.capacity(),
        Event::Lost { loss } => 256 + loss.value.capacity(),
        Event::Refused { .. } | Event::Swap { .. } | Event::Reload { .. } => 256,
        _ => 0,
    }
}

fn value_bytes(value: &Value) -> usize {
    let text_bytes = |value: &Value| if let Value::String(text) = value { 16 + text.len() } else { 0 };
    64 + match value {
        Value::List(items) => items.capacity() * size_of::<Value>() + items.iter().map(text_bytes).sum::<usize>(),
        other => text_bytes(other),
    }
}

fn actor_bytes(actor: &Actor) -> usize {
    let item_count = |json: &regraft_formats::Json| json.as_array().map_or(0, Vec::len);
    size_of::<Actor>() + 128 + actor.thing.keys.values().map(|json| 256 + 128 * item_count(json)).sum::<usize>()
}

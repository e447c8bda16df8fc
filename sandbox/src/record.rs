//! What one tick did.

use regraft::{AgentView, Event, NodeStatus, SlotState, SlotView, Status, Value};
use regraft_formats::Json;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Stage;
use crate::debug::is_step;

/// One tick of a simulation. Tick 0 is how it stood before the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// Counted from 1.
    pub number: u64,
    /// What each NPC did. The scenario's own comes first.
    pub npcs: Vec<AgentTick>,
    /// The world afterwards.
    pub stage: Stage,
}

/// One tick of one agent: all that the debugger ever reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentTick {
    /// Counted from 1.
    pub number: u64,
    /// Its root's status. There is none before the first tick.
    pub status: Option<Status>,
    /// What happened, in order, from the end of the last tick to the end of this one.
    pub events: Vec<Event>,
    /// How it stood afterwards.
    pub view: AgentView,
}

impl AgentTick {
    /// Every call to a game node and every abort of one, in order.
    pub fn leaves(&self) -> impl Iterator<Item = (&str, NodeStatus)> {
        self.events.iter().filter_map(|event| match event {
            Event::Called { kind, status, .. } => Some((&**kind, *status)),
            _ => None,
        })
    }

    /// [`Self::leaves`] as expectations write them, such as `open: failure`. Services are left out: they run to
    /// their own beat, which would give every tick an entry of its own.
    pub fn did(&self) -> Vec<String> {
        let describe = |event: &Event| match event {
            Event::Called { kind, status, .. } => Some(format!("{kind}: {}", json!(status).as_str()?)),
            _ => None,
        };
        self.events_without_services().filter_map(describe).collect()
    }

    /// The events, less the calls to services. Only a service is called, succeeds, and doesn't end there.
    pub(crate) fn events_without_services(&self) -> impl Iterator<Item = &Event> {
        let is_service = |index: usize| {
            let Event::Called { node, status: NodeStatus::Success, .. } = &self.events[index] else { return false };
            let next_step = self.events[index + 1..].iter().find(|event| is_step(event).is_some());
            !matches!(next_step, Some(Event::Exited { node: ended, .. }) if ended == node)
        };
        (0..self.events.len()).filter(move |&index| !is_service(index)).map(|index| &self.events[index])
    }

    /// An actor key's value, or else a world key's.
    pub fn key(&self, name: &str) -> Option<&Value> {
        self.view.actor.iter().chain(&self.view.world).find(|(key, _)| **key == *name).map(|(_, value)| value)
    }
}

/// A slot in a few words: its tree, `empty`, or `old → new`.
pub fn slot_summary(slot: &SlotView) -> String {
    let [now, next] = [&slot.tree, &slot.next].map(|tree| tree.as_deref().unwrap_or("empty"));
    if slot.state == SlotState::SwitchPending { format!("{now} → {next}") } else { now.to_owned() }
}

impl Tick {
    /// The scenario's own NPC's tick, as `--json` prints it.
    pub fn to_json(&self) -> Json {
        let Some(npc) = self.npcs.first() else { return Json::Null };
        let board = |keys: &regraft::Blackboard| -> Json {
            keys.iter().map(|(name, value)| (name.to_string(), self.stage.to_json(value))).collect()
        };
        let slots = npc
            .view
            .slots
            .iter()
            .map(|slot| (slot.path.to_string(), json!({ "state": slot.state, "tree": slot.tree })));
        let is_notice = |event: &&Event| {
            matches!(
                event,
                Event::Swap { .. }
                    | Event::Reload { .. }
                    | Event::Log { .. }
                    | Event::LongWait { .. }
                    | Event::Fault { .. }
            )
        };
        json!({
            "tick": self.number,
            "status": npc.status,
            "leaves": npc.leaves().collect::<Vec<_>>(),
            "slots": slots.collect::<Json>(),
            "actor": board(&npc.view.actor),
            "world": board(&npc.view.world),
            "notices": npc.events.iter().filter(is_notice).collect::<Vec<_>>(),
        })
    }
}

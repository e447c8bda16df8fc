//! What one tick did.

use regraft::{AgentView, Event, NodeStatus, SlotState, SlotView, Status, Value};
use regraft_formats::Json;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Stage;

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

    /// [`Self::leaves`] as expectations write them, such as `open: failure`.
    pub fn did(&self) -> Vec<String> {
        self.leaves().map(|(kind, status)| format!("{kind}: {}", json!(status).as_str().unwrap_or_default())).collect()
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

//! What one tick did.

use regraft::{Event, SlotState, SlotView};
use regraft_formats::Json;
use serde_json::json;

use crate::expect::holders;
use crate::{AgentTick, Stage};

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

/// A slot in a few words: its tree, `empty`, or `old → new`.
pub fn slot_summary(slot: &SlotView) -> String {
    let [now, next] = [&slot.tree, &slot.next].map(|tree| tree.as_deref().unwrap_or("empty"));
    if slot.state == SlotState::SwitchPending { format!("{now} → {next}") } else { now.to_owned() }
}

impl Tick {
    /// The scenario's own NPC's tick, as `--json` prints it.
    pub fn to_json(&self) -> Json {
        let Some(npc) = self.npcs.first() else { return Json::Null };
        let keys_json = |keys: &regraft::Blackboard| -> Json {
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
                    | Event::Lost { .. }
                    | Event::Log { .. }
                    | Event::LongWait { .. }
                    | Event::Fault { .. }
                    | Event::Sent { .. }
                    | Event::FailureReason { .. }
            )
        };
        let mut line = json!({
            "tick": self.number,
            "status": npc.status,
            "leaves": npc.leaves().collect::<Vec<_>>(),
            "slots": slots.collect::<Json>(),
            "actor": keys_json(&npc.view.actor),
            "world": keys_json(&npc.view.world),
            "notices": npc.events.iter().filter(is_notice).collect::<Vec<_>>(),
        });
        if let Some(group) = &npc.view.group {
            let tokens: Json = holders(npc, &self.stage).collect();
            line["group"] = json!({ "name": group.name, "keys": keys_json(&group.keys), "tokens": tokens });
        }
        line
    }
}

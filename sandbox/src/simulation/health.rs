//! Damage, and going down. An NPC's health is its key `health`, so that its tree can read it.

use regraft::Value;
use regraft_formats::Property;

use super::Simulation;

const HEALTH: &str = "health";

impl Simulation {
    /// Takes the damage that has been dealt off everyone's health. Whoever it leaves with none goes down.
    pub(super) fn settle_health(&mut self) {
        for (index, actor) in self.state.stage.things.iter_mut().enumerate() {
            let damage = std::mem::take(&mut actor.damage);
            let agent = self.state.npcs.iter_mut().find(|npc| npc.thing == index).map(|npc| &mut npc.agent);
            let key = agent.as_ref().and_then(|agent| agent.value(HEALTH));
            let before = match key {
                Some(Value::Int(health)) => health as f64,
                Some(Value::Float(health)) => health,
                _ if let Some(health) = actor.health => health.now,
                _ => continue,
            };
            actor.set_health(before);
            if damage == 0.0 {
                continue;
            }
            let is_int = matches!(key, Some(Value::Int(_)));
            // An int loses whole points, and the rest waits for more.
            let dealt = if is_int { damage.trunc() } else { damage };
            actor.damage = if dealt.is_finite() { damage - dealt } else { 0.0 };
            let left = (before - dealt).clamp(0.0, f64::MAX);
            actor.set_health(left);
            if let Some(agent) = agent {
                // This fails only for an NPC whose health is the scene's, and no key.
                agent.set_value(HEALTH, &if is_int { Value::Int(left as i64) } else { Value::Float(left) }).ok();
            }
            if left == 0.0 {
                actor.thing.is.insert(Property::Down);
            }
        }
        self.keep_the_fallen_out_of_groups();
    }

    fn keep_the_fallen_out_of_groups(&mut self) {
        for npc in &mut self.state.npcs {
            if !self.state.stage.things[npc.thing].is(Property::Down) {
                if let Some(group) = npc.left_group.take() {
                    self.runtime.set_group(&mut npc.agent, Some(&group));
                }
            } else if let Some(group) = self.runtime.inspect(&npc.agent).group {
                npc.left_group = Some(group.name);
                self.runtime.set_group(&mut npc.agent, None);
            }
        }
    }
}

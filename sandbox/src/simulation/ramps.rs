//! Keys that a scenario keeps changing as time passes, such as the hour of the day.

use std::collections::BTreeMap;

use regraft::Value;
use regraft_formats::{Ramp, ScenarioEvent};

use super::Simulation;

/// A key that is shared moves once, however many NPCs an event is for.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    World,
    Group(String),
    Npc(usize),
}

impl Simulation {
    fn world_value(&self, key: &str) -> Option<Value> {
        self.runtime.world_values().find(|(name, _)| ***name == *key).map(|(_, value)| value.clone())
    }

    fn key_value(&self, npc: usize, key: &str) -> Option<Value> {
        self.state.npcs[npc].agent.value(key).or_else(|| self.world_value(key))
    }

    pub(super) fn check_ramps(&self, npc: usize, event: &ScenarioEvent) -> Result<(), String> {
        for (key, ramp) in &event.ramp {
            if !matches!(self.key_value(npc, key), Some(Value::Int(_) | Value::Float(_))) {
                return Err(format!("a ramp needs a number key, and `{key}` isn't one"));
            }
            if ramp.wraps_at.is_some_and(|end| end <= 0.0) {
                return Err("`wraps_at` must be above 0".to_owned());
            }
        }
        Ok(())
    }

    /// Moves each key on by one tick of the latest ramp that has begun for it.
    /// Those `of_groups` move once the members' writes have come in, and the others before the tick's events.
    pub(super) fn advance_ramps(&mut self, of_groups: bool) {
        let mut begun: Vec<_> = self
            .scenario
            .events
            .iter()
            .filter(|event| !event.ramp.is_empty() && event.tick < self.state.tick)
            .collect();
        begun.sort_by_key(|event| event.tick);
        let mut latest = BTreeMap::new();
        for event in begun {
            for npc in self.npcs_of(event).unwrap_or_default() {
                for (key, &ramp) in &event.ramp {
                    latest.insert((self.owner_of(npc, key), key.clone()), (npc, ramp, self.state.tick - event.tick));
                }
            }
        }
        latest.retain(|(owner, _), _| matches!(owner, Owner::Group(_)) == of_groups);
        for ((owner, key), (npc, ramp, ticks)) in latest {
            let advance = |old: Option<Value>| advanced(&old?, ramp, ticks, self.scenario.dt);
            if let Owner::Group(group) = &owner {
                if let Some(value) = advance(self.runtime.group_value(group, &key)) {
                    self.runtime.set_group_value(group, &key, &value).ok();
                }
            } else if let Some(value) = advance(self.key_value(npc, &key)) {
                self.set_key(npc, &key, &value.to_json()).ok();
            }
        }
    }

    fn owner_of(&self, npc: usize, key: &str) -> Owner {
        let agent = &self.state.npcs[npc].agent;
        match agent.group().filter(|group| self.runtime.group_value(group, key).is_some()) {
            _ if agent.value(key).is_none() => Owner::World,
            Some(group) => Owner::Group(group.to_owned()),
            None => Owner::Npc(npc),
        }
    }
}

/// A value after one more tick of a ramp, which has then run for `ticks`.
fn advanced(value: &Value, ramp: Ramp, ticks: u64, dt: f64) -> Option<Value> {
    // Rounded, so that ten steps of 0.1 reach 1.
    let tidy = |number: f64| (number * 1e9).round() / 1e9;
    let gain = |ticks: u64| tidy(ramp.per_second * dt * ticks as f64);
    let wrapped = |number: f64| ramp.wraps_at.map_or(number, |end| tidy(number.rem_euclid(end)));
    match *value {
        Value::Float(number) => Some(Value::Float(wrapped(tidy(number + gain(ticks) - gain(ticks - 1))))),
        Value::Int(number) => {
            Some(Value::Int(wrapped(number as f64 + gain(ticks).trunc() - gain(ticks - 1).trunc()) as i64))
        }
        _ => None,
    }
}

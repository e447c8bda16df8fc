//! Keys that a scenario keeps changing as time passes, such as the hour of the day.

use std::collections::BTreeMap;

use regraft::Value;
use regraft_formats::{Ramp, ScenarioEvent};

use super::Simulation;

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
    pub(super) fn advance_ramps(&mut self) {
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
                    // A world key moves once, whoever the event is for.
                    let owner = self.state.npcs[npc].agent.value(key).map(|_| npc);
                    latest.insert((owner, key.clone()), (npc, ramp, self.state.tick - event.tick));
                }
            }
        }
        for ((_, key), (npc, ramp, ticks)) in latest {
            if let Some(value) = self.key_value(npc, &key).and_then(|old| advanced(&old, ramp, ticks, self.scenario.dt))
            {
                self.set_key(npc, &key, &value.to_json()).ok();
            }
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

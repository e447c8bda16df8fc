//! The world's keys as a resource.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use regraft::{Key, KeyValue, Runtime, Value};

use crate::Turn;

/// The keys that every tree can read. It can be set before the project has loaded.
#[derive(Resource, Default)]
pub struct WorldBlackboard {
    values: HashMap<Arc<str>, Value>,
    /// What has been set since the last tick.
    writes: HashMap<&'static str, Value>,
}

impl WorldBlackboard {
    /// A key's value. None if there is no such key, or it has another type.
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.writes.get(key.name()).or_else(|| self.values.get(key.name()))?.clone())
    }

    /// Sets a key for the next tick. One that the project doesn't have is logged then.
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) {
        self.writes.insert(key.name(), value.into_value());
    }

    /// Hands the writes to the runtime, and takes in what the editor or a reload has changed.
    pub(crate) fn exchange(mut blackboard: Mut<Self>, runtime: &mut Runtime<Turn<'static>>) {
        for (key, value) in blackboard.bypass_change_detection().writes.drain() {
            if let Err(error) = runtime.set_world_value(key, &value) {
                tracing::warn!("{error}");
            }
        }
        for (key, value) in runtime.world_values() {
            if blackboard.values.get(key) != Some(value) {
                blackboard.values.insert(key.clone(), value.clone());
            }
        }
    }
}

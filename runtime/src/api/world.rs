//! The world blackboard, which a game writes and all its agents read.

use std::sync::Arc;

use super::{Context, Runtime};
use crate::base::{Error, Key, KeyValue, Value, hash};
use crate::state::WorldMark;

impl<C: Context> Runtime<C> {
    /// A world key's value. None if there is no such key, or it has another type.
    pub fn world<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.world.get(key.hash, &self.library().layout)?.clone())
    }

    /// Sets a world key. Each agent's guards that read it look again on its next tick.
    ///
    /// # Errors
    /// If there is no such key, or it has another type.
    pub fn set_world<T: KeyValue>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        self.world.set(key.hash, key.name(), &value.into_value(), &self.library.layout)
    }

    /// Every world key, with its value. Save these with a game's agents.
    pub fn world_values(&self) -> impl Iterator<Item = (&Arc<str>, &Value)> {
        self.world.declared(&self.library().layout)
    }

    /// As [`Self::set_world`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such key, or the value doesn't fit it.
    pub fn set_world_value(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.world.set(hash(key), key, value, &self.library.layout)
    }

    /// Marks how the world's keys and the groups stand now.
    pub fn mark_world(&self) -> WorldMark {
        self.world.mark(self.library())
    }

    /// Puts those back as they were marked, without counting that as a change. From then on, tick only
    /// agents that were cloned at the mark. Files that have been reloaded since stay as they are.
    pub fn rewind_world(&mut self, mark: &WorldMark) {
        self.world.rewind(mark, &self.library);
    }
}

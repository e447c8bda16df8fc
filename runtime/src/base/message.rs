//! An event on its way, with its values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Blackboard, Entity, Key, KeyValue, Value};

/// One of the project's events, with its values. A value that is left out has its default.
///
/// ```
/// const AT: regraft::Key<[f32; 2]> = regraft::Key::new("at");
/// let noise = regraft::Message::new("noise").set(AT, [4.0, 2.0]);
/// assert_eq!(noise.get(AT), Some([4.0, 2.0]));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// The event's name.
    pub event: Arc<str>,
    /// The detail that picks among the event's swaps, such as `sword`.
    pub with: Option<Arc<str>>,
    /// Its values, by name.
    pub values: Blackboard,
}

impl Message {
    /// The event of this name, with no values yet.
    pub fn new(event: &str) -> Self {
        Self { event: event.into(), with: None, values: Vec::new() }
    }

    /// Gives it the detail that picks among its swaps.
    #[must_use]
    pub fn with(self, detail: Option<&str>) -> Self {
        Self { with: detail.map(Arc::from), ..self }
    }

    /// Gives it one of its values.
    #[must_use]
    pub fn set<T: KeyValue>(self, name: Key<T>, value: T) -> Self {
        self.set_value(name.name(), value.into_value())
    }

    /// As [`Self::set`], for a value that is only known at run time.
    #[must_use]
    pub fn set_value(mut self, name: &str, value: Value) -> Self {
        self.values.retain(|(earlier, _)| **earlier != *name);
        self.values.push((name.into(), value));
        self
    }

    /// One of its values. None if it has no such value, or that has another type.
    pub fn get<T: KeyValue>(&self, name: Key<T>) -> Option<T> {
        T::from_value(self.value(name.name())?.clone())
    }

    /// As [`Self::get`], for a value that is only known at run time.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(other, _)| **other == *name).map(|(_, value)| value)
    }
}

/// Whom an event is sent to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Recipient {
    /// The agent that sends it.
    Itself,
    /// The other members of the sender's group.
    OwnGroup,
    /// The members of the group of this name, apart from the sender.
    Group(Arc<str>),
    /// The agent that [stands for](crate::Runtime::set_entity) this entity.
    Entity(Entity),
    /// The game, which finds it among the sender's events.
    Game,
}

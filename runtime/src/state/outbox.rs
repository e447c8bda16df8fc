//! Where agents and other threads leave what takes effect between frames.

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use serde::{Deserialize, Serialize};

use super::KeyEdit;
use super::membership::Card;
use crate::base::{Entity, Message, Value};

/// Only a tick that has something to send takes the lock.
#[derive(Debug, Default)]
pub(crate) struct Outbox(Mutex<Mail>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Mail {
    pub letters: Vec<Letter>,
    /// Each with its agent's lease. Those of one agent are in order.
    pub cards: Vec<(Weak<()>, Card)>,
    /// Each group that an agent has joined, with what lasts for as long as it stays.
    pub joins: Vec<(Arc<str>, Weak<()>)>,
    /// The highest [`Card::number`] so far.
    pub last_number: u64,
}

/// Saved groups store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Letter {
    /// None for the game.
    pub from: Option<Signature>,
    pub topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub entity: u64,
    /// See [`Card::number`].
    pub number: Option<u64>,
    /// Orders the letters of one agent.
    pub serial: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Topic {
    Write { group: Arc<str>, key: Arc<str>, value: Value },
    Edit { group: Arc<str>, key: Arc<str>, edits: Vec<KeyEdit> },
    ToGroup(Arc<str>, Message),
    ToEntity(Entity, Message),
}

impl Outbox {
    pub fn lock(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Letter {
    /// The game's letters come first, as they arrived. The agents' follow in an order that threads can't change.
    pub fn order(&self, other: &Self) -> Ordering {
        // Agents that have neither an entity nor a group can only be told apart by what they say.
        let by_content = || format!("{:?}", self.topic).cmp(&format!("{:?}", other.topic));
        self.from.cmp(&other.from).then_with(|| if self.from.is_some() { by_content() } else { Ordering::Equal })
    }
}

//! Ops that deal with other agents, and with events.

use std::sync::Arc;

use crate::base::Value;
use crate::program::{Expr, KeyIndex, Word};

pub(crate) struct Claim {
    pub token: Arc<str>,
    /// 1 while its child runs, and 0 while it waits for the group.
    pub is_holding: Word,
    /// Whether it waits in the queue, instead of failing.
    pub waits: bool,
}

pub(crate) struct SendEvent {
    pub dispatch: Box<Dispatch>,
}

pub(crate) struct Dispatch {
    pub event: Arc<str>,
    pub values: Box<[(Arc<str>, Expr)]>,
    pub to: Destination,
}

pub(crate) enum Destination {
    Group,
    Itself,
    Entity(Expr),
    Game,
}

/// The event that a node answers.
#[derive(Default)]
pub(crate) struct Listener {
    /// The hash of its name.
    pub event: u64,
    pub outputs: Box<[EventOutput]>,
}

/// One of an event's values, and the key that takes it.
pub(crate) struct EventOutput {
    pub name: Arc<str>,
    pub key: KeyIndex,
    /// For a firing from before the event had this value.
    pub default: Value,
}

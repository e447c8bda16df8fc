//! Events that have values, and sending them.

use std::ffi::c_char;

use regraft::{Entity, Message, Recipient};

use crate::agent::try_to_change;
use crate::{
    CallResult, Failure, RegraftAgent, RegraftResult, RegraftRuntime, RegraftValue, guarded, optional_text, slice, text,
};

/// One of an event's values.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftNamedValue {
    /// Its name in the project's declaration of the event.
    pub name: *const c_char,
    /// It is copied.
    pub value: RegraftValue,
}

/// One of the project's events, with its values. A value that is left out has its default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftMessage {
    /// The event's name.
    pub event: *const c_char,
    /// The detail that picks among the event's swaps, such as `sword`. It may be null.
    pub detail: *const c_char,
    /// Its values.
    pub values: *const RegraftNamedValue,
    /// How many there are.
    pub count: usize,
}

/// Which field of a RegraftRecipient counts.
pub type RegraftRecipientKind = i32;
/// The agent that stands for `entity`.
pub const REGRAFT_TO_ENTITY: RegraftRecipientKind = 1;
/// The members of `group`, apart from the sender.
pub const REGRAFT_TO_GROUP: RegraftRecipientKind = 2;
/// From a callback: its own agent.
pub const REGRAFT_TO_SELF: RegraftRecipientKind = 3;
/// From a callback: the other members of its agent's group.
pub const REGRAFT_TO_OWN_GROUP: RegraftRecipientKind = 4;
/// From a callback: the game, which polls it as REGRAFT_EVENT_SENT.
pub const REGRAFT_TO_GAME: RegraftRecipientKind = 5;

/// Whom an event is sent to.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "the kinds' constants cover the fields")]
pub struct RegraftRecipient {
    pub kind: RegraftRecipientKind,
    pub entity: u64,
    pub group: *const c_char,
}

impl RegraftMessage {
    /// # Safety
    /// Its pointers are null or valid.
    pub(crate) unsafe fn read(message: Option<&Self>) -> CallResult<Message> {
        let given = message.ok_or_else(|| Failure::argument("the pointer to the message is null"))?;
        let mut message = unsafe { Message::new(text(given.event)?).with(optional_text(given.detail)?) };
        for named in unsafe { slice(given.values, given.count) }? {
            message = unsafe { message.set_value(text(named.name)?, RegraftValue::read(Some(&named.value))?) };
        }
        Ok(message)
    }
}

impl RegraftRecipient {
    /// # Safety
    /// If its kind uses `group`, that is null or valid.
    pub(crate) unsafe fn read(self) -> CallResult<Recipient> {
        Ok(match self.kind {
            REGRAFT_TO_ENTITY => Recipient::Entity(Entity(self.entity)),
            REGRAFT_TO_GROUP => Recipient::Group(unsafe { text(self.group) }?.into()),
            REGRAFT_TO_SELF => Recipient::Itself,
            REGRAFT_TO_OWN_GROUP => Recipient::OwnGroup,
            REGRAFT_TO_GAME => Recipient::Game,
            other => return Err(Failure::argument(format!("{other} isn't a RegraftRecipientKind"))),
        })
    }
}

/// As regraft_fire, for an event that has values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_fire_message(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    message: Option<&RegraftMessage>,
) -> RegraftResult {
    guarded(|| {
        let message = unsafe { RegraftMessage::read(message) }?;
        try_to_change(runtime, agent, move |runtime, agent| runtime.fire_message(agent, &message))
    })
}

/// Sends an event to an entity or a group, from any thread or callback. It never waits. The event arrives
/// in their first tick after the next regraft_update, and a mistake in it is a fault then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_send(
    runtime: RegraftRuntime,
    to: RegraftRecipient,
    message: Option<&RegraftMessage>,
) -> RegraftResult {
    guarded(|| {
        let to = unsafe { to.read() }?;
        if !matches!(to, Recipient::Entity(_) | Recipient::Group(_)) {
            return Err(Failure::argument("the game can only send to an entity or a group"));
        }
        runtime.event_sender()?.send(to, unsafe { RegraftMessage::read(message) }?);
        Ok(())
    })
}

//! One tick in short, for a timeline and a table.

use regraft::{Event, LossKind, NodeRef, NodeStatus, Recipient, Stage, Value};

use super::answer::{code, link};
use super::{Part, Sentence};
use crate::AgentTick;

/// What a timeline shows for one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Marks<'a> {
    /// The last game node that was left running, or else the last that was called.
    pub action: Option<&'a NodeRef>,
    /// Whether that action started in this tick.
    pub starts: bool,
    /// Whether something was left running away from a safe point.
    pub is_unsafe: bool,
    /// Whether an interruption was pending.
    pub is_waiting: bool,
    /// Whether a swap or a reload was committed.
    pub swapped: bool,
    /// Whether anything was aborted.
    pub aborted: bool,
}

impl<'a> Marks<'a> {
    /// The marks of `tick`.
    pub fn of(tick: &'a AgentTick) -> Self {
        let mut marks = Self::default();
        let mut is_running = false;
        for event in tick.events_without_services() {
            match event {
                Event::Called { node, status, safe, .. } if *status == NodeStatus::Running || !is_running => {
                    is_running = *status == NodeStatus::Running;
                    marks.action = Some(node);
                    marks.is_unsafe |= is_running && !safe;
                }
                Event::Waiting { .. } => {
                    marks.is_waiting = true;
                    marks.is_unsafe = true;
                }
                Event::Swap { stage: Stage::Committed, .. }
                | Event::Reload { stage: Stage::Committed | Stage::Tuned, .. } => {
                    marks.swapped = true;
                }
                Event::Exited { status: NodeStatus::Aborted, .. } => marks.aborted = true,
                _ => {}
            }
        }
        marks.starts =
            tick.events.iter().any(|event| matches!(event, Event::Entered { node } if Some(node) == marks.action));
        marks
    }
}

/// What happened in `tick` besides nodes running: swaps, reloads, events, messages and changed keys.
pub fn notices(tick: &AgentTick) -> Vec<Sentence> {
    tick.events.iter().flat_map(|event| notice(event).into_iter().chain(values_of(event))).collect()
}

/// Whether `tick` has any [`notices`].
pub fn has_notices(tick: &AgentTick) -> bool {
    tick.events.iter().any(|event| notice(event).is_some())
}

/// Each call to a game node in `tick`, without those to services that changed no key.
pub fn worthwhile_calls(tick: &AgentTick) -> Vec<(&NodeRef, NodeStatus)> {
    let mut others = tick.events_without_services().peekable();
    let has_written =
        |node| tick.events.iter().any(|event| matches!(event, Event::KeyChanged { by: Some(by), .. } if by == node));
    let mut calls = Vec::new();
    for event in &tick.events {
        let is_service = others.next_if(|&other| std::ptr::eq(other, event)).is_none();
        if let Event::Called { node, status, .. } = event
            && (!is_service || has_written(node))
        {
            calls.push((node, *status));
        }
    }
    calls
}

/// The values that an event came with, or was sent with.
fn values_of(event: &Event) -> impl Iterator<Item = Sentence> {
    let values = match event {
        Event::FiredValues { values, .. } => &values[..],
        Event::Sent { message, .. } => &message.values,
        _ => &[],
    };
    values.iter().filter_map(|(name, value)| say("with {0} = {1}", &[code(name), Part::Value(value.clone())]))
}

fn say(text: &'static str, parts: &[Part]) -> Option<Sentence> {
    Some(Sentence { text, parts: parts.to_vec() })
}

fn notice(event: &Event) -> Option<Sentence> {
    match event {
        Event::Swap { slot, tree, stage } => {
            let slot = code(slot);
            let tree = code(tree.as_deref().unwrap_or("empty"));
            match stage {
                Stage::Pending(action) => say("{0} waits for {2} before it takes {1}", &[slot, tree, link(action)]),
                Stage::Committed => say("{0} now holds {1}", &[slot, tree]),
                Stage::Rejected(reason) => say("{0} refused {1}: {2}", &[slot, tree, Part::Text(reason.clone())]),
                _ => None,
            }
        }
        Event::Reload { tree, stage, .. } => match stage {
            Stage::Pending(action) => say("the new {0} waits for {1}", &[code(tree), link(action)]),
            Stage::Committed => say("{0} reloaded", &[code(tree)]),
            Stage::Tuned => say("{0} reloaded, and kept its place", &[code(tree)]),
            Stage::Rejected(reason) => say("the new {0} was refused: {1}", &[code(tree), Part::Text(reason.clone())]),
            _ => None,
        },
        Event::Lost { loss } => match loss.kind {
            LossKind::Key => say("the key {0} lost its value {1}", &[code(&loss.name), code(&loss.value)]),
            LossKind::Slot => say("the slot {0} lost its tree {1}", &[code(&loss.name), code(&loss.value)]),
            _ => None,
        },
        Event::Fired { event, with: None } => say("event {0}", &[code(event)]),
        Event::Fired { event, with: Some(with) } => say("event {0} with {1}", &[code(event), code(with)]),
        Event::Sent { to, message, .. } => match to {
            Recipient::Itself => say("sent {0} to itself", &[code(&message.event)]),
            Recipient::Game => say("sent {0} to the game", &[code(&message.event)]),
            Recipient::Entity(entity) => {
                say("sent {0} to {1}", &[code(&message.event), Part::Value(Value::Entity(*entity))])
            }
            Recipient::Group(group) => say("sent {0} to {1}", &[code(&message.event), code(group)]),
            _ => say("sent {0} to its group", &[code(&message.event)]),
        },
        Event::FailureReason { node, reason } => say("{0} failed: {1}", &[link(node), Part::Text(reason.clone())]),
        Event::KeyChanged { key, value, .. } => say("{0} = {1}", &[code(key), Part::Value(value.clone())]),
        Event::LongWait { action, .. } => say("{0} has held up an interruption for long", &[link(action)]),
        Event::Log { message, .. } | Event::Fault { message, .. } => say("{0}", &[Part::Text(message.clone())]),
        _ => None,
    }
}

//! What has happened, for the game to poll.

use std::collections::VecDeque;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use regraft::{Event, Loss, Recipient, Reload, Stage, Value};

use crate::handle::index;
use crate::{
    Failure, REGRAFT_NOT_FOUND, RegraftAgent, RegraftResult, RegraftRuntime, RegraftValue, guarded_with_answer, text,
    value_answer, with_answer_storage,
};

/// How many events a runtime keeps for a game that doesn't poll.
const MAX_EVENTS: usize = 1 << 20;

/// What an event is about. Later versions may add to these, so ignore any that you don't know.
pub type RegraftEventKind = i32;
/// There are no more events.
pub const REGRAFT_EVENT_NONE: RegraftEventKind = 0;
/// Start the action `name` as `task`, and answer with regraft_report. regraft_event_arg gives its arguments.
pub const REGRAFT_EVENT_TASK_STARTED: RegraftEventKind = 1;
/// An interruption now waits for `task`.
pub const REGRAFT_EVENT_TASK_YIELD: RegraftEventKind = 2;
/// No interruption waits for `task` any more.
pub const REGRAFT_EVENT_TASK_GO_ON: RegraftEventKind = 3;
/// Stop `task`.
pub const REGRAFT_EVENT_TASK_ABORTED: RegraftEventKind = 4;
/// A new version of the file `name` was taken.
pub const REGRAFT_EVENT_FILE_APPLIED: RegraftEventKind = 5;
/// A new version of the file `name` is held back, for the reasons in `text`.
pub const REGRAFT_EVENT_FILE_HELD: RegraftEventKind = 6;
/// A swap of the slot `name` to the tree `text`, or with an empty `name` a reload of that tree, was asked for.
pub const REGRAFT_EVENT_SWAP_REQUESTED: RegraftEventKind = 7;
/// It waits for a safe point.
pub const REGRAFT_EVENT_SWAP_PENDING: RegraftEventKind = 8;
/// The new tree is in place.
pub const REGRAFT_EVENT_SWAP_COMMITTED: RegraftEventKind = 9;
/// The agent runs a new version of the tree `text`, and has kept its place.
pub const REGRAFT_EVENT_TUNED: RegraftEventKind = 10;
/// The old tree runs on in the slot `name`, for the reason in `text`.
pub const REGRAFT_EVENT_SWAP_REJECTED: RegraftEventKind = 11;
/// An interruption has waited five seconds for the node with the id `text` in the tree `name`.
pub const REGRAFT_EVENT_LONG_WAIT: RegraftEventKind = 12;
/// A `log` node of the tree `name` says `text`.
pub const REGRAFT_EVENT_LOG: RegraftEventKind = 13;
/// Something made no sense and was ignored, as `text` says.
pub const REGRAFT_EVENT_FAULT: RegraftEventKind = 14;
/// A restored agent can't go on with an action, for the reason in `text`.
pub const REGRAFT_EVENT_RESTARTED: RegraftEventKind = 15;
/// A million events weren't polled, and later ones were dropped.
pub const REGRAFT_EVENT_OVERFLOW: RegraftEventKind = 16;
/// A reload, a save or a restore couldn't carry over the key, tag, slot or node `name`, as `text` says.
pub const REGRAFT_EVENT_LOST: RegraftEventKind = 17;
/// An agent has sent the event `name` to the game, with the detail `text`. regraft_event_arg gives its values.
pub const REGRAFT_EVENT_SENT: RegraftEventKind = 18;

/// One thing that has happened. What its kind doesn't use is zero or empty. `agent_data` is null once the
/// agent has been despawned.
#[derive(Clone, Copy)]
#[repr(C)]
#[expect(missing_docs, reason = "the kinds' constants cover the fields")]
pub struct RegraftEvent {
    pub kind: RegraftEventKind,
    pub agent: RegraftAgent,
    pub agent_data: *mut c_void,
    pub task: u64,
    pub name: *const c_char,
    pub text: *const c_char,
}

/// A `RegraftEvent` that owns its texts.
#[derive(Default)]
struct QueuedEvent {
    kind: RegraftEventKind,
    agent: Option<RegraftAgent>,
    task: u64,
    name: String,
    text: String,
    args: Vec<(Arc<str>, Value)>,
}

#[derive(Default)]
pub(crate) struct Events {
    queue: VecDeque<QueuedEvent>,
    /// Kept for `regraft_event_arg`.
    last_polled: QueuedEvent,
}

fn text_event(kind: RegraftEventKind, name: &str, text: &str) -> QueuedEvent {
    QueuedEvent { kind, name: name.to_owned(), text: text.to_owned(), ..QueuedEvent::default() }
}

fn swap_event(slot: &str, tree: &str, stage: &Stage) -> Option<QueuedEvent> {
    Some(match stage {
        Stage::Requested => text_event(REGRAFT_EVENT_SWAP_REQUESTED, slot, tree),
        Stage::Pending(_) => text_event(REGRAFT_EVENT_SWAP_PENDING, slot, tree),
        Stage::Committed => text_event(REGRAFT_EVENT_SWAP_COMMITTED, slot, tree),
        Stage::Tuned => text_event(REGRAFT_EVENT_TUNED, slot, tree),
        Stage::Rejected(reason) => text_event(REGRAFT_EVENT_SWAP_REJECTED, slot, reason),
        _ => return None,
    })
}

fn loss_event(loss: &Loss) -> QueuedEvent {
    text_event(REGRAFT_EVENT_LOST, &loss.name, &loss.to_string())
}

impl Events {
    fn push(&mut self, event: QueuedEvent) {
        if self.queue.len() < MAX_EVENTS {
            self.queue.push_back(event);
        } else if self.queue.len() == MAX_EVENTS {
            self.queue.push_back(text_event(REGRAFT_EVENT_OVERFLOW, "", ""));
        }
    }

    pub fn add(&mut self, agent: RegraftAgent, event: Event) {
        let of_task = |kind, task: regraft::TaskId| QueuedEvent { kind, task: task.0, ..QueuedEvent::default() };
        let queued = match event {
            Event::TaskStarted { task, kind, args } => {
                Some(QueuedEvent { name: kind.to_string(), args, ..of_task(REGRAFT_EVENT_TASK_STARTED, task) })
            }
            Event::TaskYield { task, requested: true } => Some(of_task(REGRAFT_EVENT_TASK_YIELD, task)),
            Event::TaskYield { task, .. } => Some(of_task(REGRAFT_EVENT_TASK_GO_ON, task)),
            Event::TaskAborted { task } => Some(of_task(REGRAFT_EVENT_TASK_ABORTED, task)),
            Event::Swap { slot, tree, stage } => swap_event(&slot, &tree.unwrap_or_default(), &stage),
            Event::Reload { tree, stage, .. } => swap_event("", &tree, &stage),
            Event::Sent { to: Recipient::Game, message, .. } => {
                let sent = text_event(REGRAFT_EVENT_SENT, &message.event, message.with.as_deref().unwrap_or_default());
                Some(QueuedEvent { args: message.values, ..sent })
            }
            Event::Lost { loss } => Some(loss_event(&loss)),
            Event::LongWait { action, .. } => Some(text_event(REGRAFT_EVENT_LONG_WAIT, &action.tree, &action.id)),
            Event::Log { node, message } => Some(text_event(REGRAFT_EVENT_LOG, &node.tree, &message)),
            Event::Fault { message, .. } => Some(text_event(REGRAFT_EVENT_FAULT, "", &message)),
            _ => None,
        };
        if let Some(queued) = queued {
            self.push(QueuedEvent { agent: Some(agent), ..queued });
        }
    }

    pub fn add_restart(&mut self, agent: RegraftAgent, text: String) {
        self.push(QueuedEvent { kind: REGRAFT_EVENT_RESTARTED, agent: Some(agent), text, ..QueuedEvent::default() });
    }

    pub fn add_reload(&mut self, reload: Reload) {
        let reason = reload.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        for file in &reload.applied {
            self.push(text_event(REGRAFT_EVENT_FILE_APPLIED, file, ""));
        }
        for file in &reload.held {
            self.push(text_event(REGRAFT_EVENT_FILE_HELD, file, &reason));
        }
        for loss in &reload.lost {
            self.push(loss_event(loss));
        }
    }
}

/// Takes the oldest event. Its kind is REGRAFT_EVENT_NONE once there are no more.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_poll(
    runtime: RegraftRuntime,
    event: Option<&mut MaybeUninit<RegraftEvent>>,
) -> RegraftResult {
    guarded_with_answer(event, || {
        runtime.with(|level| {
            let mut events = level.events();
            events.last_polled = events.queue.pop_front().unwrap_or_default();
            let QueuedEvent { kind, agent, task, ref name, ref text, .. } = events.last_polled;
            let agent = agent.unwrap_or(RegraftAgent { id: 0 });
            let slot = level.npcs.at(index(agent.id)).filter(|slot| slot.holds(agent));
            let agent_data = slot.map_or(std::ptr::null_mut(), |slot| slot.data().pointer());
            Ok(with_answer_storage(|storage| RegraftEvent {
                kind,
                agent,
                agent_data,
                task,
                name: storage.text(name),
                text: storage.text(text),
            }))
        })
    })
}

/// Gives an argument of a task or a value of an event, right after the poll that gave REGRAFT_EVENT_TASK_STARTED or
/// REGRAFT_EVENT_SENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_event_arg(
    runtime: RegraftRuntime,
    param: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let param = unsafe { text(param) }?;
        runtime.with(|level| match level.events().last_polled.args.iter().find(|(name, _)| **name == *param) {
            Some((_, value)) => Ok(value_answer(value)),
            None => Err(Failure::new(REGRAFT_NOT_FOUND, format!("the last event has no argument `{param}`"))),
        })
    })
}

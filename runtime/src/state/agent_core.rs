//! What an agent has besides its trees' state: its clock, dice, tags and listeners.

use std::sync::Arc;

use super::sleep::Nap;
use super::{Firing, Membership, Recorder, Shelf, SwapRequests, Task, Unsettled};
use crate::base::changes::{Changes, EVENTS, POLL, TAGS};
use crate::base::{Dice, Event, Listen, Loss, Message, NodeRef, TaskId, Value, log_fault};
use crate::bind::Library;
use crate::program::Outcome;

/// How many events an agent keeps for a listener that doesn't collect them.
const MAX_EVENTS: usize = 1 << 20;
/// How many it keeps for an editor: few enough to fit in one message.
#[cfg(feature = "live")]
const MAX_PROBE_EVENTS: usize = MAX_EVENTS / 32;

#[derive(Clone)]
pub(crate) struct AgentCore {
    /// Seconds of game time since it was spawned.
    pub clock: f64,
    pub dice: Dice,
    /// A bit for each of the project's tags.
    pub tags: u64,
    /// What guards must look at in the next tick.
    pub changed: Changes,
    /// The last change to the runtime that this agent has caught up with. See [`World`](super::World).
    pub stamp: u32,
    pub extras: Option<Box<AgentExtras>>,
}

/// What most agents never need, behind one pointer.
#[derive(Clone, Default)]
pub(crate) struct AgentExtras {
    pub listen: Listen,
    pub events: Vec<Event>,
    pub unsettled: Option<Unsettled>,
    pub shelf: Shelf,
    /// What reloads have lost, until an editor collects it.
    pub losses: Vec<Loss>,
    pub waiting: Option<Waiting>,
    /// What `swap` nodes have asked for in this tick.
    pub swap_requests: SwapRequests,
    /// Oldest first.
    pub firings: Vec<Firing>,
    pub tasks: Vec<Task>,
    /// The last number that was given to a firing, a task or a swap request.
    pub serial: u64,
    pub forced: Vec<Forced>,
    /// Its address in the queue of swap requests from other threads.
    pub mailbox: Option<Arc<()>>,
    pub membership: Option<Box<Membership>>,
    /// The events that it has sent to itself, for its next tick.
    pub own_mail: Vec<Message>,
    /// When its guards must look again, although no key has changed.
    pub alarm: Option<f64>,
    /// The change bits of the outer keys that are tested by trees which it has had in place of the defaults.
    pub tested_in_swaps: Changes,
    pub naps: Vec<Nap>,
    /// Whether a write has ended those since its last tick in a crowd.
    pub is_roused: bool,
    pub recorder: Option<Box<Recorder>>,
    #[cfg(feature = "live")]
    pub probe: Option<Box<super::Probe>>,
}

/// An interruption that waits for a safe point.
#[derive(Clone)]
pub(crate) struct Waiting {
    since: f64,
    /// Whether listeners have been told that it takes long.
    is_reported: bool,
}

/// A result that a debugger has forced on a node.
#[derive(Clone)]
pub(crate) struct Forced {
    pub tree: Arc<str>,
    pub id: Arc<str>,
    pub outcome: Outcome,
}

impl Forced {
    pub fn succeeds(&self) -> bool {
        self.outcome == Outcome::Success
    }
}

impl AgentExtras {
    /// Whether it can be dropped. An agent that kept it after a reload would pay a cache miss on every tick.
    pub fn is_unused(&self) -> bool {
        // Requests, firings and tasks all take a serial number.
        self.serial == 0
            && self.listen == Listen::Off
            && !self.is_probed()
            && self.events.is_empty()
            && self.forced.is_empty()
            && self.unsettled.is_none()
            && self.shelf.is_empty()
            && self.losses.is_empty()
            && self.waiting.is_none()
            && self.mailbox.is_none()
            && self.alarm.is_none()
            && self.tested_in_swaps == 0
            && self.naps.is_empty()
            && self.recorder.is_none()
            && !self.has_dealings()
    }

    /// Whether it deals with other agents, or has an event of its own to take in.
    #[inline]
    pub fn has_dealings(&self) -> bool {
        self.membership.is_some() || !self.own_mail.is_empty()
    }

    #[inline]
    fn is_probed(&self) -> bool {
        #[cfg(feature = "live")]
        return self.probe.is_some();
        #[cfg(not(feature = "live"))]
        false
    }
}

impl AgentCore {
    #[inline]
    pub fn new(seed: u64, stamp: u32) -> Self {
        Self { clock: 0.0, dice: Dice::new(seed), tags: 0, changed: 0, stamp, extras: None }
    }

    /// Its extras, which are allocated if it has none yet.
    pub fn extras(&mut self) -> &mut AgentExtras {
        self.extras.get_or_insert_default()
    }

    #[inline]
    pub fn unsettled(&self) -> Option<&Unsettled> {
        self.extras.as_ref()?.unsettled.as_ref()
    }

    pub fn next_serial(&mut self) -> u64 {
        let extras = self.extras();
        extras.serial = extras.serial.wrapping_add(1);
        extras.serial
    }

    pub fn set_tags(&mut self, tags: u64) {
        if self.tags != tags {
            self.tags = tags;
            self.changed |= TAGS;
        }
    }

    /// Notes that an interruption is pending. Gives how long it has been, the first time that this reaches `long`.
    pub fn note_waiting(&mut self, long: f64) -> Option<f64> {
        let now = self.clock;
        let waiting = self.extras().waiting.get_or_insert(Waiting { since: now, is_reported: false });
        let seconds = now - waiting.since;
        if seconds < long || waiting.is_reported {
            return None;
        }
        waiting.is_reported = true;
        Some(seconds)
    }

    /// During a tick: whether it has changed something that a guard may read.
    #[inline]
    pub fn has_written(&self) -> bool {
        self.changed & !POLL != 0
    }

    #[inline]
    pub fn listens(&self, level: Listen) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.is_probed() || extras.listen >= level)
    }

    /// Whether a tick of `dt` seconds has nothing to see to but the trees, so that it can take the quick path.
    #[inline]
    pub fn is_undisturbed(&self, dt: f32) -> bool {
        let Some(extras) = &self.extras else { return true };
        std::hint::cold_path();
        extras.unsettled.is_none()
            && extras.alarm.is_none_or(|alarm| self.clock + f64::from(dt) < alarm)
            && extras.waiting.is_none()
            && self.changed & EVENTS == 0
            && !self.is_watched()
    }

    /// Whether a debugger or a recorder must hear of each step of its ticks.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.listens(Listen::Everything) || self.extras.as_ref().is_some_and(|extras| extras.recorder.is_some())
    }

    /// The library with unsaved trees that an editor is trying on this agent.
    pub fn trial(&self) -> Option<Arc<Library>> {
        #[cfg(feature = "live")]
        return self.probe()?.trial.clone();
        #[cfg(not(feature = "live"))]
        None
    }

    /// Adds an event to the stream, and builds it only if someone listens at `level`.
    #[inline]
    pub fn report(&mut self, level: Listen, event: impl FnOnce() -> Event) {
        if self.listens(level) {
            self.push_event(level, event());
        }
    }

    /// Reports a mistake of the game's, to the log and to any listener.
    #[cold]
    pub fn fault(&mut self, node: Option<NodeRef>, message: String) {
        log_fault(node.as_ref(), &message);
        self.report(Listen::Notices, || Event::Fault { node, message });
    }

    /// Takes a long list out of the events that hold it as it is now, because `key` is about to change it. Otherwise
    /// each change would have to copy it. The event of that change then stands for the one before.
    #[cold]
    pub fn release_list(&mut self, key: &str, list: &Arc<Vec<Value>>) {
        let extras = self.extras();
        #[cfg(feature = "live")]
        if let Some(probe) = &mut extras.probe {
            release_list(&mut probe.events, key, list);
        }
        release_list(&mut extras.events, key, list);
    }

    #[cold]
    fn push_event(&mut self, level: Listen, event: Event) {
        let extras = self.extras();
        #[cfg(feature = "live")]
        if let Some(probe) = &mut extras.probe {
            push_within(&mut probe.events, event.clone(), MAX_PROBE_EVENTS);
        }
        if extras.listen >= level {
            push_within(&mut extras.events, event, MAX_EVENTS);
        }
    }

    pub fn task(&mut self, id: TaskId) -> Option<&mut Task> {
        self.extras.as_mut()?.tasks.iter_mut().find(|task| task.id == id)
    }
}

/// Past the `limit`, one [`Event::Overflow`] stands for all the rest.
fn push_within(events: &mut Vec<Event>, event: Event, limit: usize) {
    if events.len() < limit {
        events.push(event);
    } else if events.len() == limit {
        events.push(Event::Overflow);
    }
}

fn release_list(events: &mut Vec<Event>, name: &str, list: &Arc<Vec<Value>>) {
    let is_it = |value: &Value| matches!(value, Value::List(other) if Arc::ptr_eq(other, list));
    for index in (0..events.len()).rev() {
        match &mut events[index] {
            Event::Tested { reads, .. } => reads.retain(|(_, value)| !is_it(value)),
            Event::KeyChanged { key, value, .. } if **key == *name && is_it(value) => {
                events.remove(index);
                return;
            }
            _ => {}
        }
    }
}

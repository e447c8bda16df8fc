//! What an agent has besides its trees' state: its clock, dice, tags and listeners.

use std::sync::Arc;

use regraft_formats::{Dice, Status};
use serde::{Deserialize, Serialize};

use super::{Request, Wanted};
use crate::library::Library;
use crate::{Event, Listen, TaskId};

/// How many events an agent keeps for a listener that doesn't collect them.
const MAX_EVENTS: usize = 1 << 20;

#[derive(Clone)]
pub(crate) struct Mind {
    /// Seconds of game time since it was spawned.
    pub clock: f64,
    pub random: Dice,
    pub tags: u64,
    /// What guards must look at in the next tick. See [`super::changes`].
    pub changed: u32,
    /// The last change to the runtime that this agent has caught up with.
    pub stamp: u32,
    /// What most agents never need, behind one pointer.
    pub extra: Option<Box<Extra>>,
}

#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub listen: Listen,
    pub events: Vec<Event>,
    /// A new version of the main tree that waits for a safe point.
    pub reload: Option<Wanted>,
    /// Since when an interruption has been pending, and whether that has been reported.
    pub waiting: Option<(f64, bool)>,
    /// What `swap` nodes have asked for in this tick.
    pub requests: Vec<Request>,
    pub firings: Vec<Firing>,
    pub tasks: Vec<Task>,
    /// Numbers firings, tasks and swap requests.
    pub serial: u64,
    /// The results that a debugger has forced, by tree and node id.
    pub forced: Vec<(Arc<str>, Arc<str>, bool)>,
    /// Its address in the shared queue of swap requests.
    pub token: Option<Arc<()>>,
    #[cfg(feature = "live")]
    pub probe: Option<Box<crate::live::Probe>>,
}

impl Extra {
    /// Whether it can go. An agent that keeps it after a reload would pay a cache miss on every tick.
    pub fn is_unused(&self) -> bool {
        #[cfg(feature = "live")]
        if self.probe.is_some() {
            return false;
        }
        // Requests, firings and tasks all take a serial number.
        (self.listen == Listen::Off && self.serial == 0 && self.events.is_empty() && self.forced.is_empty())
            && (self.reload.is_none() && self.waiting.is_none() && self.token.is_none())
    }
}

/// The latest time that one of the project's events fired.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Firing {
    pub event: u64,
    /// The time of the first tick that saw it. Until that tick, none.
    pub at: Option<f64>,
    pub serial: u64,
}

/// An external action, as the game last reported it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    pub kind: Arc<str>,
    pub args: Vec<(Arc<str>, crate::Value)>,
    pub status: Status,
    pub safe: bool,
    pub asked_to_yield: bool,
    pub outputs: Vec<(String, crate::Value)>,
}

impl Mind {
    pub fn new(seed: u64, stamp: u32) -> Self {
        Self { clock: 0.0, random: Dice::new(seed), tags: 0, changed: 0, stamp, extra: None }
    }

    pub fn extra(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    pub fn next_serial(&mut self) -> u64 {
        let extra = self.extra();
        extra.serial = extra.serial.wrapping_add(1);
        extra.serial
    }

    #[inline]
    pub fn listens(&self, level: Listen) -> bool {
        let Some(extra) = &self.extra else { return false };
        #[cfg(feature = "live")]
        if extra.probe.is_some() {
            return true;
        }
        extra.listen >= level
    }

    /// Whether a tick has nothing to see to but the trees.
    #[inline]
    pub fn is_undisturbed(&self) -> bool {
        let is_settled =
            |extra: &Extra| extra.reload.is_none() && extra.waiting.is_none() && self.changed & super::EVENTS == 0;
        let Some(extra) = &self.extra else { return true };
        std::hint::cold_path();
        is_settled(extra) && !self.listens(Listen::Everything)
    }

    /// The library with unsaved trees that an editor is trying on this agent.
    pub fn trial(&self) -> Option<Arc<Library>> {
        #[cfg(feature = "live")]
        return self.extra.as_ref()?.probe.as_ref()?.trial.clone();
        #[cfg(not(feature = "live"))]
        None
    }

    /// Adds an event to the stream, and builds it only if someone listens at `level`.
    #[inline]
    pub fn report(&mut self, level: Listen, event: impl FnOnce() -> Event) {
        if self.listens(level) {
            self.push(level, event());
        }
    }

    #[cold]
    fn push(&mut self, level: Listen, event: Event) {
        let add = |events: &mut Vec<Event>, event, limit| {
            if events.len() <= limit {
                events.push(if events.len() < limit { event } else { Event::Overflow });
            }
        };
        let extra = self.extra();
        #[cfg(feature = "live")]
        if let Some(probe) = &mut extra.probe {
            // Few enough to fit in one message.
            add(&mut probe.events, event.clone(), MAX_EVENTS / 32);
        }
        if extra.listen >= level {
            add(&mut extra.events, event, MAX_EVENTS);
        }
    }

    pub fn task(&mut self, id: TaskId) -> Option<&mut Task> {
        self.extra.as_mut()?.tasks.iter_mut().find(|task| task.id == id)
    }
}

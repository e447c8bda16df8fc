//! The events that have been fired at an agent.

use serde::{Deserialize, Serialize};

use super::{AgentCore, Storage, TreeInstance};
use crate::base::changes::EVENTS;
use crate::base::{Blackboard, Value};
use crate::program::Op;

/// How many firings of one event an agent keeps. Another pushes the oldest out.
pub(super) const MAX_FIRINGS: usize = 16;

/// One time that one of the project's events fired. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Firing {
    /// The hash of the event's name.
    pub event: u64,
    /// The time of the first tick that saw it. Until that tick, none.
    pub at: Option<f64>,
    pub serial: u64,
    /// Whether some stimulus has answered it.
    pub is_answered: bool,
    pub values: Blackboard,
}

impl AgentCore {
    /// Notes that the event with this hash has fired.
    pub fn fire(&mut self, event: u64, values: Blackboard) {
        let serial = self.next_serial();
        let firings = &mut self.extras().firings;
        let mut earlier = firings.iter().enumerate().filter(|(_, firing)| firing.event == event);
        if let Some((oldest, _)) = earlier.nth_back(MAX_FIRINGS - 1) {
            firings.remove(oldest);
        }
        firings.push(Firing { event, at: None, serial, is_answered: false, values });
        self.changed |= EVENTS;
    }

    fn firings(&self) -> &[Firing] {
        self.extras.as_ref().map_or(&[], |extras| &extras.firings)
    }

    #[inline]
    pub fn has_firings(&self) -> bool {
        !self.firings().is_empty()
    }

    /// The time and the serial number of each firing of an event that a tick has seen, oldest first.
    pub fn firings_of(&self, event: u64) -> impl DoubleEndedIterator<Item = (f64, u64)> {
        let firings = self.firings().iter().filter(move |firing| firing.event == event);
        firings.filter_map(|firing| Some((firing.at?, firing.serial)))
    }

    /// The first firing after the one with this `serial` number that a tick has seen: its event, and its own number.
    pub fn firing_after(&self, serial: u64) -> Option<(u64, u64)> {
        let next = self.firings().iter().find(|firing| firing.serial > serial && firing.at.is_some())?;
        Some((next.event, next.serial))
    }

    /// The serial number of the last firing that was seen before this moment on the clock, or 0.
    pub fn last_old_firing(&self) -> u64 {
        let last = self.firings().iter().rfind(|firing| firing.at.is_some_and(|at| at < self.clock));
        last.map_or(0, |firing| firing.serial)
    }

    /// One of the values that came with a firing.
    pub fn firing_value(&self, serial: u64, name: &str) -> Option<&Value> {
        let firing = self.firings().iter().find(|firing| firing.serial == serial)?;
        firing.values.iter().find(|(other, _)| **other == *name).map(|(_, value)| value)
    }

    pub fn note_answer(&mut self, serial: u64) {
        let mut firings = self.extras.iter_mut().flat_map(|extras| &mut extras.firings);
        if let Some(firing) = firings.find(|firing| firing.serial == serial) {
            firing.is_answered = true;
        }
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Keeps the stimuli of a tree that has just been mounted from answering what others have answered.
    pub fn skip_answered_firings(&mut self, core: &AgentCore) {
        let parts = self.storage.parts_mut();
        for node in self.bound.nodes.iter() {
            if let Op::Gate(gate) = &node.op
                && let Some(stimulus) = gate.stimulus()
                && let Some(last) =
                    core.firings().iter().rfind(|firing| firing.event == stimulus.listener.event && firing.is_answered)
            {
                let answered = &mut parts.words[stimulus.answered as usize];
                *answered = last.serial.max(*answered);
            }
        }
        for inner in parts.mounts.iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.skip_answered_firings(core);
        }
    }
}

//! What an agent carries while an editor watches it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use regraft_terms::Status;
use serde::{Deserialize, Serialize};

use super::{AgentCore, Start, Step};
use crate::base::{AgentTick, AgentView, Breakpoint, Event};
use crate::bind::Library;

/// How many ticks it keeps for a game that ticks more often than it serves the editor.
const MAX_TICKS: usize = 256;

/// What it takes to replay one tick of the followed agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedTick {
    /// How things stood before it, if a replay can start here.
    pub start: Option<Start>,
    /// What the agent was given and did.
    pub step: Step,
    /// Whether it follows on from the tick before, on the same trees.
    pub follows_on: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Probe {
    /// The agent that it was put on. A clone under another id mustn't stay paused.
    pub agent_id: u64,
    /// Set when the editor has gone.
    pub is_lost: Arc<AtomicBool>,
    pub breakpoints: Arc<[Breakpoint]>,
    /// Whether all its ticks are wanted, rather than only the one that hits a breakpoint.
    pub is_followed: bool,
    pub is_paused: bool,
    /// How many ticks it may take while it is paused.
    pub steps: u32,
    /// The breakpoint that its last tick hit.
    pub hit: Option<Breakpoint>,
    /// The ticks that the editor hasn't been sent yet.
    pub ticks: VecDeque<(AgentTick, Option<RecordedTick>)>,
    /// Whether the agent is recorded only because the editor follows it.
    pub owns_recorder: bool,
    /// The nodes whose results the editor has forced, by tree and id.
    pub forced: Vec<(String, String)>,
    /// The events of the tick under way. They are apart from the game's own, which it may collect or not.
    pub events: Vec<Event>,
    /// The library with unsaved trees that this agent alone runs.
    pub trial: Option<Arc<Library>>,
    tick_count: u64,
    last_tick: Option<AgentTick>,
}

impl AgentCore {
    pub fn probe(&self) -> Option<&Probe> {
        self.extras.as_ref()?.probe.as_deref()
    }

    pub fn probe_mut(&mut self) -> Option<&mut Probe> {
        self.extras.as_mut()?.probe.as_deref_mut()
    }
}

impl Probe {
    pub fn new(agent_id: u64, is_lost: Arc<AtomicBool>) -> Self {
        Self { agent_id, is_lost, ..Self::default() }
    }

    pub fn has_lost_editor(&self) -> bool {
        self.is_lost.load(Ordering::Acquire)
    }

    /// Whether the agent's next tick does nothing.
    pub fn holds_agent(&self) -> bool {
        self.is_paused && self.steps == 0 && !self.has_lost_editor()
    }

    /// Whether every tick needs a view of the agent. Only a view shows that a world key has changed.
    pub fn needs_view(&self) -> bool {
        self.is_followed || self.breakpoints.iter().any(|breakpoint| matches!(breakpoint, Breakpoint::Key(_)))
    }

    /// Closes the record of a tick, and pauses if it has hit a breakpoint.
    pub fn finish_tick(&mut self, status: Status, view: Option<AgentView>, recorded: Option<RecordedTick>) {
        let has_view = view.is_some();
        self.tick_count += 1;
        let tick = AgentTick {
            number: self.tick_count,
            status: Some(status),
            events: std::mem::take(&mut self.events),
            view: view.unwrap_or_default(),
        };
        let hits = self.breakpoints.iter().filter_map(|breakpoint| {
            let events_before = breakpoint.hit(self.last_tick.as_ref(), &tick)?;
            Some((events_before, breakpoint))
        });
        self.hit = hits.min().map(|(_, first)| first.clone());
        self.is_paused |= self.hit.is_some();
        self.steps = self.steps.saturating_sub(1);
        if self.is_followed || self.hit.is_some() {
            self.ticks.drain(..self.ticks.len().saturating_sub(MAX_TICKS - 1));
            self.ticks.push_back((tick.clone(), recorded));
        }
        self.last_tick = has_view.then_some(tick);
    }
}

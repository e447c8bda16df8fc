//! What an agent carries while an editor watches it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::debug::{AgentTick, Breakpoint};
use crate::library::Library;
use crate::{Agent, Context, Event, Runtime, Status};

/// How many ticks it keeps for a game that ticks more often than it serves.
const MAX_TICKS: usize = 256;

#[derive(Clone)]
pub(crate) struct Probe {
    /// The agent that it was put on. A clone under another id mustn't stay paused.
    pub(super) id: u64,
    pub(super) is_lost: Arc<AtomicBool>,
    pub(super) breakpoints: Arc<[Breakpoint]>,
    /// Whether its ticks are wanted, rather than only the one that hits a breakpoint.
    pub(super) is_followed: bool,
    pub(super) is_paused: bool,
    pub(super) steps: u32,
    pub(super) hit: Option<Breakpoint>,
    pub(super) ticks: VecDeque<AgentTick>,
    /// The results that the editor has forced, by tree and node id.
    pub(super) forced: Vec<(String, String)>,
    count: u64,
    last: Option<AgentTick>,
    /// Apart from the game's own, which it may collect or not.
    pub events: Vec<Event>,
    /// The library with unsaved trees that this agent alone runs.
    pub trial: Option<Arc<Library>>,
}

impl Probe {
    pub(super) fn new(id: u64, is_lost: Arc<AtomicBool>, breakpoints: Arc<[Breakpoint]>) -> Self {
        let (is_followed, is_paused, steps, hit, ticks, forced, count, last, events, trial) = Default::default();
        Self { id, is_lost, breakpoints, is_followed, is_paused, steps, hit, ticks, forced, count, last, events, trial }
    }
}

impl Agent {
    pub(crate) fn probe(&mut self) -> Option<&mut Probe> {
        self.mind.extra.as_mut()?.probe.as_deref_mut()
    }

    pub(crate) fn is_held_by_editor(&self) -> bool {
        let probe = self.mind.extra.as_ref().and_then(|extra| extra.probe.as_ref());
        probe.is_some_and(|probe| probe.is_paused && probe.steps == 0 && !probe.is_lost.load(Ordering::Acquire))
    }
}

impl<C: Context> Runtime<C> {
    pub(crate) fn tick_probed(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        if agent.probe().is_some_and(|probe| probe.is_lost.load(Ordering::Acquire)) {
            self.release(agent);
        }
        if agent.is_paused() {
            return Status::Running;
        }
        let status = self.run_traced(agent, game, dt);
        // Only a view shows that a world key has changed.
        let reads_view =
            |it: &Probe| it.is_followed || it.breakpoints.iter().any(|it| matches!(it, Breakpoint::Key(_)));
        let view = agent.probe().is_some_and(|it| reads_view(it)).then(|| self.inspect(agent));
        let (Some(probe), lacks_view) = (agent.probe(), view.is_none()) else { return status };
        let view = view.unwrap_or_default();
        probe.count += 1;
        let number = probe.count;
        let tick = AgentTick { number, status: Some(status), events: std::mem::take(&mut probe.events), view };
        let hits = probe.breakpoints.iter().filter_map(|it| Some((it.hit(probe.last.as_ref(), &tick)?, it)));
        probe.hit = hits.min().map(|(_, hit)| hit.clone());
        probe.is_paused |= probe.hit.is_some();
        probe.steps = probe.steps.saturating_sub(1);
        if probe.is_followed || probe.hit.is_some() {
            probe.ticks.drain(..probe.ticks.len().saturating_sub(MAX_TICKS - 1));
            probe.ticks.push_back(tick.clone());
        }
        probe.last = Some(tick).filter(|_| !lacks_view);
        if lacks_view && probe.hit.is_some() {
            let view = self.inspect(agent);
            agent.probe().and_then(|probe| probe.ticks.back_mut()).into_iter().for_each(|it| it.view = view.clone());
        }
        status
    }

    /// Undoes whatever an editor is holding an agent to. Keys that it set and trees that it swapped in stay.
    pub(super) fn release(&self, agent: &mut Agent) {
        let Some(probe) = agent.mind.extra.as_mut().and_then(|extra| extra.probe.take()) else { return };
        probe.forced.iter().for_each(|(tree, id)| agent.force(tree, id, None));
        if probe.trial.is_some() {
            self.take_library(agent);
        }
    }
}

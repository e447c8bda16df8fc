//! Ticks an agent that an editor is watching.

use regraft_terms::Status;

use super::{Context, Runtime};
use crate::exec::Tap;
use crate::state::{Agent, Probe};

/// The editor keeps a followed agent's steps itself, so the agent needs only the newest.
const SECONDS_KEPT: f64 = 1.0;

impl<C: Context> Runtime<C> {
    pub(super) fn tick_probed(
        &self,
        agent: &mut Agent,
        game: &mut C::Of<'_>,
        dt: f32,
        tap: Option<&mut dyn Tap>,
    ) -> Status {
        if agent.core.probe().is_some_and(Probe::has_lost_editor) {
            self.remove_probe(agent);
        }
        if agent.is_paused() {
            return Status::Running;
        }
        let is_followed = agent.core.probe().is_some_and(|probe| probe.is_followed);
        if is_followed && agent.core.recorder().is_none() {
            agent.record(SECONDS_KEPT);
            if let Some(probe) = agent.core.probe_mut() {
                probe.owns_recorder = true;
            }
        }
        let status = self.tick_traced(agent, game, dt, tap);
        let recorded = agent.core.recorder().filter(|_| is_followed).and_then(|recorder| recorder.last_step());
        let needs_view = agent.core.probe().is_some_and(Probe::needs_view);
        let view = needs_view.then(|| self.inspect(agent));
        let Some(probe) = agent.core.probe_mut() else { return status };
        probe.finish_tick(status, view, recorded);
        // A view is costly, so an agent that only waits for a breakpoint gets one when it has hit that.
        if !needs_view && probe.hit.is_some() {
            let view = self.inspect(agent);
            if let Some((tick, _)) = agent.core.probe_mut().and_then(|probe| probe.ticks.back_mut()) {
                tick.view = view;
            }
        }
        status
    }

    /// Undoes whatever an editor is holding an agent to. Keys that it set and trees that it swapped in stay.
    pub(crate) fn remove_probe(&self, agent: &mut Agent) {
        let Some(probe) = agent.core.extras.as_mut().and_then(|extras| extras.probe.take()) else { return };
        if probe.owns_recorder && agent.core.recorder().is_some_and(|recorder| recorder.seconds == SECONDS_KEPT) {
            agent.record(0.0);
        }
        for (tree, id) in &probe.forced {
            agent.force(tree, id, None);
        }
        if probe.trial.is_some() {
            self.end_trial(agent);
        }
    }

    /// Moves an agent back to the saved files.
    pub(crate) fn end_trial(&self, agent: &mut Agent) {
        if let Some(probe) = agent.core.probe_mut() {
            probe.trial = None;
        }
        agent.reload(self.library(), &self.world.values, false);
    }
}

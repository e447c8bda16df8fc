//! Ticks an agent that an editor is watching.

use regraft_terms::Status;

use super::{Context, Runtime};
use crate::state::{Agent, Probe};

impl<C: Context> Runtime<C> {
    pub(super) fn tick_probed(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        if agent.core.probe().is_some_and(Probe::has_lost_editor) {
            self.remove_probe(agent);
        }
        if agent.is_paused() {
            return Status::Running;
        }
        let status = self.tick_traced(agent, game, dt);
        let needs_view = agent.core.probe().is_some_and(Probe::needs_view);
        let view = needs_view.then(|| self.inspect(agent));
        let Some(probe) = agent.core.probe_mut() else { return status };
        probe.finish_tick(status, view);
        // A view is costly, so an agent that only waits for a breakpoint gets one when it has hit that.
        if !needs_view && probe.hit.is_some() {
            let view = self.inspect(agent);
            if let Some(tick) = agent.core.probe_mut().and_then(|probe| probe.ticks.back_mut()) {
                tick.view = view;
            }
        }
        status
    }

    /// Undoes whatever an editor is holding an agent to. Keys that it set and trees that it swapped in stay.
    pub(crate) fn remove_probe(&self, agent: &mut Agent) {
        let Some(probe) = agent.core.extras.as_mut().and_then(|extras| extras.probe.take()) else { return };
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

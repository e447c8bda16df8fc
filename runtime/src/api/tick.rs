//! Chooses the path that a tick takes, and catches an agent up with the runtime first.

use regraft_terms::Status;

use super::{Context, Runtime};
use crate::exec::quick::{self, Quick};
use crate::exec::{Run, Tap};
use crate::program::Flow;
use crate::state::{Agent, Input, InstanceMut, OuterScope};

// `tick` is inlined into the game's loop, so all but the commonest case has a function of its own.
impl<C: Context> Runtime<C> {
    /// Moves an agent on by `dt` seconds, and gives its root's status. A root that has finished starts over on the
    /// next tick. A `dt` that is negative or not finite counts as 0.
    #[inline(always)]
    pub fn tick(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        let dt = checked_dt(agent, dt);
        self.catch_up(agent);
        if let Some(extras) = &agent.core.extras {
            std::hint::cold_path();
            if extras.has_dealings() {
                return self.tick_among_others(agent, game, dt);
            }
            if !agent.core.is_undisturbed(dt) {
                return self.tick_disturbed(agent, game, dt);
            }
        }
        self.tick_undisturbed(agent, game, dt)
    }

    /// As [`Self::tick`]. It also says if the agent is known to be in an action that needs its next tick.
    #[inline(always)]
    pub(super) fn tick_in_crowd(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> (Status, bool) {
        if agent.core.extras.is_some() || agent.core.stamp != self.world.stamps.now || !is_plain(dt) {
            return (self.tick_with_fresh_naps(agent, game, dt), false);
        }
        agent.core.clock += f64::from(dt);
        let mut host = self.handlers.host::<false>(game);
        let main = InstanceMut { instance: &mut agent.main, first_cell: &mut agent.first_cell };
        let outer = OuterScope::world(&self.world.values);
        match quick::continue_action::<false, _>(&mut host, &mut agent.core, main, outer, dt) {
            // An action that asks to sleep notes that in the extras.
            Some(Flow::Running(_)) => (Status::Running, agent.core.extras.is_none()),
            answer => (self.finish_tick(agent, game, dt, answer), false),
        }
    }

    #[inline(never)]
    fn tick_with_fresh_naps(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        agent.forget_naps();
        self.tick(agent, game, dt)
    }

    #[inline(never)]
    fn tick_among_others(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        self.catch_up_with_others(agent);
        if !agent.core.is_undisturbed(dt) {
            let was_paused = agent.is_paused();
            let status = self.tick_disturbed(agent, game, dt);
            // A token that it has been given waits until an editor lets it go on.
            if !was_paused {
                agent.send_news(&self.world);
            }
            return status;
        }
        let status = self.tick_undisturbed(agent, game, dt);
        agent.send_news(&self.world);
        status
    }

    #[inline(always)]
    fn tick_undisturbed(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        agent.core.clock += f64::from(dt);
        let mut host = self.handlers.host::<false>(game);
        let main = InstanceMut { instance: &mut agent.main, first_cell: &mut agent.first_cell };
        match quick::continue_action::<true, _>(
            &mut host,
            &mut agent.core,
            main,
            OuterScope::world(&self.world.values),
            dt,
        ) {
            Some(Flow::Running(_)) => Status::Running,
            answer => self.finish_tick(agent, game, dt, answer),
        }
    }

    #[inline(never)]
    fn finish_tick(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, answer: Option<Flow>) -> Status {
        let mut host = self.handlers.host::<false>(game);
        let main = InstanceMut { instance: &mut agent.main, first_cell: &mut agent.first_cell };
        match quick::finish(&mut host, &mut agent.core, main, OuterScope::world(&self.world.values), dt, answer) {
            Quick::Answered(status) => status,
            Quick::Declined => self.run_untraced(agent, game, dt, false),
            Quick::Begun => self.run_untraced(agent, game, dt, true),
        }
    }

    #[inline(never)]
    fn tick_disturbed(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        if agent.core.is_watched() {
            return self.tick_watched(agent, game, dt, None);
        }
        agent.core.clock += f64::from(dt);
        self.run_untraced(agent, game, dt, false)
    }

    /// The general path, for an agent whose clock has been moved on.
    #[inline(never)]
    fn run_untraced(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, is_begun: bool) -> Status {
        let mut run =
            Run::new(self.handlers.host::<false>(game), &mut agent.core, self.library(), &self.world.values, dt);
        if is_begun {
            run.take_over_from_quick_path();
        }
        run.tick_main(&mut agent.main, &mut agent.first_cell).status()
    }

    pub(super) fn tick_watched(
        &self,
        agent: &mut Agent,
        game: &mut C::Of<'_>,
        dt: f32,
        tap: Option<&mut dyn Tap>,
    ) -> Status {
        #[cfg(feature = "live")]
        if agent.core.probe().is_some() {
            return self.tick_probed(agent, game, dt, tap);
        }
        self.tick_traced(agent, game, dt, tap)
    }

    pub(super) fn tick_traced(
        &self,
        agent: &mut Agent,
        game: &mut C::Of<'_>,
        dt: f32,
        tap: Option<&mut dyn Tap>,
    ) -> Status {
        if agent.core.recorder().is_some() {
            return self.tick_recorded(agent, game, dt, tap);
        }
        self.run_traced(agent, game, dt, tap)
    }

    pub(super) fn run_traced(
        &self,
        agent: &mut Agent,
        game: &mut C::Of<'_>,
        dt: f32,
        tap: Option<&mut dyn Tap>,
    ) -> Status {
        agent.core.clock += f64::from(dt);
        let trial = agent.core.trial();
        let library = trial.as_ref().unwrap_or(self.library());
        let mut run = Run::new(
            self.handlers.tapped_host(game, tap.map(|tap| tap as _)),
            &mut agent.core,
            library,
            &self.world.values,
            dt,
        );
        run.tick_main(&mut agent.main, &mut agent.first_cell).status()
    }

    /// Aborts whatever an agent is doing, safe point or not, as for a death. Its next tick starts from the root.
    pub fn abort(&self, agent: &mut Agent, game: &mut C::Of<'_>) {
        self.catch_up_with_others(agent);
        agent.core.record(|| Input::Abort);
        let trial = agent.core.trial();
        let library = trial.as_ref().unwrap_or(self.library());
        Run::new(self.handlers.host::<true>(game), &mut agent.core, library, &self.world.values, 0.0)
            .abort_main(&mut agent.main, &mut agent.first_cell);
        if let Some(membership) = agent.core.membership() {
            membership.drop_claims(|_| true);
        }
        agent.send_news(&self.world);
    }

    /// Brings an agent up to date with the world's keys, the newest files and its mail.
    #[inline(always)]
    pub(crate) fn catch_up(&self, agent: &mut Agent) {
        if agent.core.stamp != self.world.stamps.now {
            self.take_changes(agent);
        }
    }

    #[cold]
    #[inline(never)]
    fn take_changes(&self, agent: &mut Agent) {
        let stamps = &self.world.stamps;
        let seen = std::mem::replace(&mut agent.core.stamp, stamps.now);
        agent.core.changed |= stamps.keys_written(seen);
        if stamps.has_new_library(seen) {
            self.take_library(agent);
        }
        if stamps.has_mail(seen) {
            self.take_mail(agent);
        }
    }

    /// Moves an agent to the newest files, which ends any trial of unsaved ones.
    #[inline(never)]
    fn take_library(&self, agent: &mut Agent) {
        #[cfg(feature = "live")]
        if let Some(probe) = agent.core.probe_mut() {
            probe.trial = None;
        }
        #[cfg(feature = "live")]
        let keeps_losses = self.feed.as_ref().is_some_and(|feed| feed.has_editor());
        #[cfg(not(feature = "live"))]
        let keeps_losses = false;
        agent.reload(self.library(), &self.world.values, keeps_losses);
        if let Some(membership) = agent.core.membership() {
            membership.needs_keys = true;
        }
    }
}

/// Whether `dt` is finite, and has no minus sign. Testing its bits takes one comparison.
#[inline(always)]
fn is_plain(dt: f32) -> bool {
    dt.to_bits() < f32::INFINITY.to_bits()
}

#[inline(always)]
pub(super) fn checked_dt(agent: &mut Agent, dt: f32) -> f32 {
    if is_plain(dt) { dt } else { refuse_dt(agent, dt) }
}

#[cold]
fn refuse_dt(agent: &mut Agent, dt: f32) -> f32 {
    if dt != 0.0 {
        agent.core.fault(None, format!("a dt of {dt} was taken as 0"));
    }
    0.0
}

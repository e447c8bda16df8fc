//! Sleep for one agent, for a binding that can't keep its agents in a [`Crowd`](super::Crowd).

use regraft_terms::Status;

use crate::api::{Context, Runtime};
use crate::state::Agent;

/// Stands in for an agent whose ticks would only move its clock on. End it before anything touches that agent,
/// other than a write to a key.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Sleep {
    clock: f64,
    until: f64,
    /// What the world was like when it began.
    seen: (u32, u64),
}

impl Sleep {
    /// The agent's clock, as it would be by now.
    pub fn clock(self) -> f64 {
        self.clock
    }

    /// Whether a write to one of its keys has given a sleeping agent something to do.
    #[inline]
    pub fn must_end(agent: &Agent) -> bool {
        agent.core.is_roused()
    }

    /// Gives the agent the time that has passed.
    pub fn end(self, agent: &mut Agent) {
        agent.core.clock = self.clock;
        agent.forget_naps();
    }
}

impl<C: Context> Runtime<C> {
    /// As [`Self::tick`]. It also gives the sleep that begins, unless the agent has something to do.
    #[doc(hidden)]
    #[inline]
    pub fn tick_and_sleep(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> (Status, Option<Sleep>) {
        let (status, is_acting) = self.tick_in_crowd(agent, game, dt);
        if is_acting {
            return (status, None);
        }
        let sleep = Sleep { clock: agent.core.clock, until: agent.idle_until(), seen: self.world_version() };
        (status, (sleep.until > sleep.clock).then_some(sleep))
    }

    /// The sleep after a frame of `dt` seconds. None if the agent must be ticked in that frame.
    #[doc(hidden)]
    #[inline]
    pub fn sleep_through(&self, sleep: Sleep, dt: f32) -> Option<Sleep> {
        let clock = sleep.clock + f64::from(dt);
        (dt >= 0.0 && clock < sleep.until && sleep.seen == self.world_version()).then_some(Sleep { clock, ..sleep })
    }

    #[inline]
    fn world_version(&self) -> (u32, u64) {
        (self.world.stamps.now, self.world.exchange.version)
    }
}

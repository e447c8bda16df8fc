//! Sleep for one agent, for a binding that can't keep its agents in a [`Crowd`](super::Crowd).

use regraft_terms::Status;

use crate::api::{Context, Runtime};
use crate::state::{Agent, Doorplate};

/// Stands in for an agent whose ticks would only move its clock on. End it before anything touches that agent,
/// other than a write to a key.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Sleep {
    clock: f64,
    until: f64,
    /// The last change to the world that it has seen.
    stamp: u32,
    /// The same for what agents share.
    exchange_version: u64,
    plate: Option<Doorplate>,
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
        let sleep = Sleep {
            clock: agent.core.clock,
            until: agent.idle_until(),
            stamp: self.world.stamps.now,
            exchange_version: self.world.exchange.version,
            plate: agent.core.doorplate(),
        };
        (status, (sleep.until > sleep.clock).then_some(sleep))
    }

    /// The sleep after a frame of `dt` seconds. None if the agent must be ticked in that frame.
    #[doc(hidden)]
    #[inline]
    pub fn sleep_through(&self, sleep: Sleep, dt: f32) -> Option<Sleep> {
        let clock = sleep.clock + f64::from(dt);
        let exchange = &self.world.exchange;
        let has_news = || sleep.plate.is_some_and(|plate| exchange.has_news(plate, sleep.exchange_version));
        let goes_on = dt >= 0.0 && clock < sleep.until && sleep.stamp == self.world.stamps.now && !has_news();
        goes_on.then_some(Sleep { clock, exchange_version: exchange.version, ..sleep })
    }
}

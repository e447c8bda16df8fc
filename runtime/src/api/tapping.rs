//! Ticks for the tools that replay and explore trees.

use regraft_terms::Status;

use super::{Context, Runtime};
use crate::base::changes::{TREES, USED_BITS};
use crate::bind::Survey;
use crate::exec::Tap;
use crate::state::Agent;

impl<C: Context> Runtime<C> {
    /// As [`Self::tick`], by way of a `tap`.
    #[doc(hidden)]
    pub fn tick_tapped(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, tap: &mut dyn Tap) -> Status {
        let dt = super::tick::checked_dt(agent, dt);
        self.catch_up_with_others(agent);
        let was_paused = agent.is_paused();
        let status = self.tick_watched(agent, game, dt, Some(tap));
        if !was_paused {
            agent.send_news(&self.world);
        }
        status
    }

    /// As [`Self::tick_tapped`], and then throws away all that is on its way to other agents.
    #[doc(hidden)]
    pub fn tick_alone(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, tap: &mut dyn Tap) -> Status {
        let status = self.tick_tapped(agent, game, dt, tap);
        let mut mail = self.world.outbox.lock();
        mail.letters.clear();
        mail.cards.clear();
        status
    }

    /// Makes an agent's guards all look in its next tick, as if every input had changed.
    #[doc(hidden)]
    pub fn suspect_changes(&self, agent: &mut Agent) {
        agent.core.changed |= ((1 << USED_BITS) - 1) & !TREES;
    }

    /// What an agent's trees go by, and those that these `swaps` could bring. Each is a slot and a tree.
    #[doc(hidden)]
    pub fn survey(&self, agent: &Agent, swaps: &[(String, String)]) -> Survey {
        Survey::of(&agent.main.bound, &self.library, swaps)
    }
}

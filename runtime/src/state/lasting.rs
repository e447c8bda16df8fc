//! What the end of a run does to the words that belong to the agent.

use super::{AgentCore, Dependencies, Scope};
use crate::program::Op;
use crate::program::ops::{Cooldown, Gate, GateTest, Stimulus, UseLimit};

/// `start + seconds`, less a hair: fifty ticks of 0.02 add up to just under 1, and should count as a second.
#[inline]
pub(crate) fn time_after(start: f64, seconds: f64) -> f64 {
    start + seconds * (1.0 - 1e-6)
}

impl Cooldown {
    /// Its word, if its child's run ends now.
    #[inline]
    pub fn after_use(&self, scope: &Scope, core: &AgentCore, read: &mut Dependencies) -> u64 {
        time_after(core.clock, self.seconds.eval(scope, read).number()).to_bits()
    }
}

impl UseLimit {
    /// Its word, if its child's run ends now.
    #[inline]
    pub fn after_use(&self, scope: &Scope) -> u64 {
        scope.words[self.used as usize].get().saturating_add(1)
    }
}

impl Stimulus {
    /// The time and the serial number of its event's latest firing.
    pub fn firing(&self, core: &AgentCore) -> Option<(f64, u64)> {
        let firing = core.extras.as_ref()?.firings.iter().find(|firing| firing.event == self.event)?;
        Some((firing.at?, firing.serial))
    }
}

/// The lasting word of a running node, if its run ends now.
pub(super) fn after_use(op: &Op, scope: &Scope, core: &AgentCore) -> Option<u64> {
    match op {
        Op::Cooldown(cooldown) => Some(cooldown.after_use(scope, core, &mut Dependencies::default())),
        Op::UseLimit(limit) => Some(limit.after_use(scope)),
        Op::Gate(Gate { opens_on: GateTest::Stimulus(stimulus), .. }) => {
            stimulus.firing(core).map(|(_, serial)| serial)
        }
        _ => None,
    }
}

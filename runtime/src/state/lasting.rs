//! What the end of a run does to the words that belong to the agent.

use super::{AgentCore, Dependencies, Evaluate, Scope};
use crate::program::Op;
use crate::program::ops::{Cooldown, Gate, GateTest, UseLimit};

/// `start + seconds`, less a hair: fifty ticks of 0.02 add up to just under 1, and should count as a second.
#[inline]
pub(crate) fn time_after(start: f64, seconds: f64) -> f64 {
    start + seconds * (1.0 - 1e-6)
}

/// A cooldown's word, if its child's run ends now.
#[inline]
pub(crate) fn ready_at(cooldown: &Cooldown, scope: &Scope, core: &AgentCore, read: &mut Dependencies) -> u64 {
    time_after(core.clock, cooldown.seconds.eval(scope, read).number()).to_bits()
}

/// A use limit's word, if its child's run ends now.
#[inline]
pub(crate) fn uses(limit: &UseLimit, scope: &Scope) -> u64 {
    scope.words[limit.used as usize].get().saturating_add(1)
}

/// The lasting word of a running node, if its run ends now.
pub(super) fn after_use(op: &Op, scope: &Scope, core: &AgentCore) -> Option<u64> {
    match op {
        Op::Cooldown(cooldown) => Some(ready_at(cooldown, scope, core, &mut Dependencies::default())),
        Op::UseLimit(limit) => Some(uses(limit, scope)),
        Op::Gate(Gate { opens_on: GateTest::Stimulus(stimulus), .. }) => {
            core.firing(stimulus.event).map(|(_, serial)| serial)
        }
        _ => None,
    }
}

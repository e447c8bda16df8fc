//! What the end of a run does to the words that belong to the agent.

use super::{AgentCore, Aside, Evaluate, Evaluator, Scope};
use crate::base::Value;
use crate::program::ops::{Cooldown, Stimulus, UseLimit};
use crate::program::{GameFunction, Op};

/// `start + seconds`, less a hair: fifty ticks of 0.02 add up to just under 1, and should count as a second.
#[inline]
pub(crate) fn time_after(start: f64, seconds: f64) -> f64 {
    start + seconds * (1.0 - 1e-6)
}

/// A cooldown's word, if its child's run ends now.
#[inline]
pub(crate) fn ready_at(cooldown: &Cooldown, scope: &Scope, by: &mut impl Evaluator) -> u64 {
    time_after(by.clock(), cooldown.seconds.eval(scope, by).number().max(0.0)).to_bits()
}

/// When a cooldown's run ended, if its length has yet to be asked of the game. The word then has that time, negated.
#[inline]
pub(crate) fn unmeasured_since(word: u64) -> Option<f64> {
    Some(-f64::from_bits(word)).filter(|time| time.is_sign_positive())
}

/// A use limit's word, if its child's run ends now.
#[inline]
pub(crate) fn uses(limit: &UseLimit, scope: &Scope) -> u64 {
    scope.words[limit.used as usize].get().saturating_add(1)
}

/// A stimulus's word, if its child's run ends now. A run that has no firing of its own answers the latest.
pub(crate) fn answered(stimulus: &Stimulus, scope: &Scope, core: &AgentCore) -> u64 {
    let serial = match scope.words[stimulus.answering as usize].get() {
        0 => core.firings_of(stimulus.listener.event).next_back().map_or(0, |(_, serial)| serial),
        own => own,
    };
    serial.max(scope.words[stimulus.answered as usize].get())
}

/// The lasting word of a running node, if its run ends now.
pub(super) fn after_use(op: &Op, scope: &Scope, core: &AgentCore) -> Option<u64> {
    match op {
        Op::Cooldown(cooldown) => {
            let mut needs_game = false;
            let mut note_need = |function: &GameFunction, _: &[Value], _: &Scope| {
                needs_game = true;
                function.returns.empty_value()
            };
            let word = ready_at(cooldown, scope, &mut Aside::new(core).asking(&mut note_need));
            Some(if needs_game { (-core.clock).to_bits() } else { word })
        }
        Op::UseLimit(limit) => Some(uses(limit, scope)),
        Op::Gate(gate) => Some(answered(gate.stimulus()?, scope, core)),
        _ => None,
    }
}

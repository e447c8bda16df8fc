//! Attacks, each with a stretch in which it can't be interrupted.

use std::f64::consts::PI;

use regraft::{Action, Call, Key, Status};
use serde::{Deserialize, Serialize};

use super::{Elapsed, Entry, SECONDS, Sandbox, TARGET, Turn, until_done};
use crate::stage::{Pose, REACH};

const SAFE_AFTER: Key<f64> = Key::new("safe_after");

pub(super) const NODES: &[Entry] = &[
    Entry(
        "combo",
        "sword",
        "{target}",
        "A run of swings. It can be interrupted only in its recovery, from `safe_after` on.",
        |nodes, name| {
            nodes.stateful_action::<Combo>(name).input(TARGET).input_or(SECONDS, 1.5).input_or(SAFE_AFTER, 1.0)
        },
    ),
    Entry("shoot", "target", "{target}", "Shoots an arrow. It can be interrupted at any time.", |nodes, name| {
        nodes.stateful_action::<Shoot>(name).input(TARGET).input_or(SECONDS, 1.0)
    }),
    Entry(
        "leap_slam",
        "lightning",
        "{target}",
        "Leaps at the target. It can't be interrupted until it has landed.",
        |nodes, name| {
            nodes
                .stateful_action::<Leap>(name)
                .input(TARGET)
                .input_or(SECONDS, 1.5)
                .on_abort(|turn, _| turn.me().height = 0.0)
        },
    ),
];

/// Turns to the target, and gives it with the share of the attack that has passed.
fn attack(elapsed: &mut Elapsed, turn: &mut Turn, call: &mut Call) -> Option<(usize, f64)> {
    let (target, seconds) = (turn.thing(call, TARGET)?, call.get(SECONDS));
    let at = turn.stage.things[target].at();
    turn.me().face(at);
    Some((target, elapsed.advance(call, seconds)))
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Combo(Elapsed);

impl Action<Sandbox> for Combo {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let Some((_, share)) = attack(&mut self.0, turn, call) else { return Status::Failure };
        let is_safe = self.0.0 >= call.get(SAFE_AFTER) * (1.0 - 1e-6);
        if !is_safe {
            turn.me().pose = Pose::Swinging((self.0.0 * 1.7).fract());
        }
        call.set_safe(is_safe);
        until_done(share == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Shoot(Elapsed);

impl Action<Sandbox> for Shoot {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let Some((target, share)) = attack(&mut self.0, turn, call) else { return Status::Failure };
        turn.me().pose = Pose::Shooting(turn.stage.things[target].thing.at, share);
        until_done(share == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Leap {
    elapsed: Elapsed,
    share: f64,
}

impl Action<Sandbox> for Leap {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let Some((target, share)) = attack(&mut self.elapsed, turn, call) else {
            turn.me().height = 0.0;
            return Status::Failure;
        };
        let (from, to) = (turn.me().at(), turn.stage.things[target].at());
        let left = (from.distance(to) - REACH).max(0.0);
        turn.stage.place(turn.me, from.move_towards(to, left * (share - self.share) / (1.0 - self.share)));
        turn.me().height = if share < 1.0 { 0.2 + 1.6 * (share * PI).sin() } else { 0.0 };
        self.share = share;
        call.set_safe(false);
        until_done(share == 1.0)
    }
}

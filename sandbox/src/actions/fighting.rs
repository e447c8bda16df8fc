//! Attacks, each with a stretch in which it can't be interrupted.

use std::f64::consts::PI;

use regraft::{Action, Call, Key, Status};
use serde::{Deserialize, Serialize};

use super::{Elapsed, NpcContext, SECONDS, Sandbox, SandboxNode, TARGET, optional_number, until_done};
use crate::stage::{Pose, REACH};

const SAFE_AFTER: Key<f64> = Key::new("safe_after");
pub(super) const DAMAGE: &str = "damage";
/// How far a blow reaches.
const SWING: f64 = 2.0 * REACH;

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "combo",
        icon: "sword",
        label: "{target}",
        help: "A run of swings, which hurt a target that is still within reach when they end. It can be interrupted only in its recovery, from `safe_after` on.",
        register: |nodes, name| {
            nodes
                .stateful_action::<Combo>(name)
                .input(TARGET)
                .input_or(SECONDS, 1.5)
                .input_or(SAFE_AFTER, 1.0)
                .input_or(Key::new(DAMAGE), 20.0)
        },
    },
    SandboxNode {
        name: "shoot",
        icon: "target",
        label: "{target}",
        help: "Shoots an arrow, which hurts the target unless a wall is between them. It can be interrupted at any time.",
        register: |nodes, name| {
            nodes.stateful_action::<Shoot>(name).input(TARGET).input_or(SECONDS, 1.0).input_or(Key::new(DAMAGE), 10.0)
        },
    },
    SandboxNode {
        name: "leap_slam",
        icon: "lightning",
        label: "{target}",
        help: "Leaps at the target, and hurts it. It can't be interrupted until it has landed.",
        register: |nodes, name| {
            nodes
                .stateful_action::<Leap>(name)
                .input(TARGET)
                .input_or(SECONDS, 1.5)
                .input_or(Key::new(DAMAGE), 30.0)
                .on_abort(|turn, _| turn.actor().height = 0.0)
        },
    },
];

/// Turns the NPC to its target, and gives that.
fn face_target(turn: &mut NpcContext, call: &mut Call) -> Option<usize> {
    let target = turn.thing(call, TARGET)?;
    let at = turn.stage.things[target].at();
    turn.actor().face(at);
    Some(target)
}

/// Hurts `target` if it is within `range`, and no wall is in the way.
fn hit(turn: &mut NpcContext, call: &Call, target: usize, range: f64) {
    if turn.stage.distance(turn.npc, target) <= range && turn.stage.is_in_sight(turn.npc, target) {
        turn.stage.things[target].damage += optional_number(call, DAMAGE).unwrap_or_default();
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Combo {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Combo {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(target) = face_target(turn, call) else { return Status::Failure };
        let swings_end = call.get(SAFE_AFTER).min(call.get(SECONDS));
        let has_hit = !call.is_first() && self.elapsed.has_reached(swings_end);
        let progress = self.elapsed.advance(call.get(SECONDS), call);
        if !has_hit && self.elapsed.has_reached(swings_end) {
            hit(turn, call, target, SWING);
        }
        let is_safe = self.elapsed.has_reached(call.get(SAFE_AFTER));
        if !is_safe {
            turn.actor().pose = Pose::Swinging((self.elapsed.seconds * 1.7).fract());
        }
        call.set_safe(is_safe);
        until_done(progress == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Shoot {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Shoot {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(target) = face_target(turn, call) else { return Status::Failure };
        let progress = self.elapsed.advance(call.get(SECONDS), call);
        turn.actor().pose = Pose::Shooting(turn.stage.things[target].thing.at, progress);
        if progress == 1.0 {
            hit(turn, call, target, f64::INFINITY);
        }
        until_done(progress == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Leap {
    elapsed: Elapsed,
    /// The progress after the previous call.
    progress: f64,
}

impl Action<Sandbox> for Leap {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(target) = face_target(turn, call) else {
            turn.actor().height = 0.0;
            return Status::Failure;
        };
        let progress = self.elapsed.advance(call.get(SECONDS), call);
        let from = turn.actor().at();
        let to = turn.stage.things[target].at();
        let distance_left = (from.distance(to) - REACH).max(0.0);
        let step = distance_left * (progress - self.progress) / (1.0 - self.progress);
        turn.stage.place(turn.npc, from.move_towards(to, step));
        turn.actor().height = if progress < 1.0 { 0.2 + 1.6 * (progress * PI).sin() } else { 0.0 };
        self.progress = progress;
        if progress == 1.0 {
            hit(turn, call, target, SWING);
        }
        call.set_safe(false);
        until_done(progress == 1.0)
    }
}

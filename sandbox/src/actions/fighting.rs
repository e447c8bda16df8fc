//! Attacks, each with a stretch in which it can't be interrupted.

use std::f64::consts::PI;

use regraft::{Action, Call, Key, Status};
use serde::{Deserialize, Serialize};

use super::{Elapsed, NpcContext, SECONDS, Sandbox, SandboxNode, TARGET, until_done};
use crate::stage::{Pose, REACH};

const SAFE_AFTER: Key<f64> = Key::new("safe_after");

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "combo",
        icon: "sword",
        label: "{target}",
        help: "A run of swings. It can be interrupted only in its recovery, from `safe_after` on.",
        register: |nodes, name| {
            nodes.stateful_action::<Combo>(name).input(TARGET).input_or(SECONDS, 1.5).input_or(SAFE_AFTER, 1.0)
        },
    },
    SandboxNode {
        name: "shoot",
        icon: "target",
        label: "{target}",
        help: "Shoots an arrow. It can be interrupted at any time.",
        register: |nodes, name| nodes.stateful_action::<Shoot>(name).input(TARGET).input_or(SECONDS, 1.0),
    },
    SandboxNode {
        name: "leap_slam",
        icon: "lightning",
        label: "{target}",
        help: "Leaps at the target. It can't be interrupted until it has landed.",
        register: |nodes, name| {
            nodes
                .stateful_action::<Leap>(name)
                .input(TARGET)
                .input_or(SECONDS, 1.5)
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

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Combo {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Combo {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        if face_target(turn, call).is_none() {
            return Status::Failure;
        }
        let progress = self.elapsed.advance(call.get(SECONDS), call);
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
        call.set_safe(false);
        until_done(progress == 1.0)
    }
}

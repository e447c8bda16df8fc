//! Doors, keys and talk.

use std::sync::Arc;

use regraft::{Action, Call, Key, Status};
use regraft_formats::Property::{Broken, HoldingKey, Locked, Open, Sturdy};
use serde::{Deserialize, Serialize};

use super::{Elapsed, NpcContext, SECONDS, Sandbox, SandboxNode, TARGET, until_done};
use crate::stage::Pose;

const TEXT: Key<Arc<str>> = Key::new("text");
const PRICE: Key<i64> = Key::new("price");
const DISCOUNT: Key<i64> = Key::new("discount");

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "open",
        icon: "door-open",
        label: "{target}",
        help: "Opens a door or a window that is within reach. Fails if it is locked.",
        register: |nodes, name| nodes.action(name, open).input(TARGET),
    },
    SandboxNode {
        name: "unlock",
        icon: "key",
        label: "{target}",
        help: "Unlocks and opens a door or a window. Fails without the key.",
        register: |nodes, name| nodes.stateful_action::<Unlock>(name).input(TARGET),
    },
    SandboxNode {
        name: "smash",
        icon: "hammer",
        label: "{target}",
        help: "Breaks a door or a window open. Fails if it is sturdy. Can't be interrupted mid-swing.",
        register: |nodes, name| nodes.stateful_action::<Smash>(name).input(TARGET),
    },
    SandboxNode {
        name: "take_key",
        icon: "hand-grabbing",
        label: "from {target}",
        help: "Searches a desk or a pocket, and takes the key. Fails if it isn't there.",
        register: |nodes, name| nodes.stateful_action::<TakeKey>(name).input(TARGET).input_or(SECONDS, 1.0),
    },
    SandboxNode {
        name: "has_key",
        icon: "key",
        label: "",
        help: "Whether the NPC has the key.",
        register: |nodes, name| nodes.condition(name, |turn, _| turn.actor().is(HoldingKey)),
    },
    SandboxNode {
        name: "say",
        icon: "chat-circle-dots",
        label: "{text}",
        help: "Says something.",
        register: |nodes, name| nodes.stateful_action::<Say>(name).input(TEXT).input_or(SECONDS, 1.0),
    },
    SandboxNode {
        name: "haggle",
        icon: "coins",
        label: "{price}",
        help: "Comes down on the price, for a customer who is close by. Fails if there is none.",
        register: |nodes, name| nodes.stateful_action::<Haggle>(name).input(TARGET).in_out(PRICE).input_or(DISCOUNT, 5),
    },
];

/// The target, if it is near enough to touch. The NPC turns to it.
fn face_target_in_reach(turn: &mut NpcContext, call: &mut Call) -> Option<usize> {
    let target = turn.target_in_reach(call)?;
    let at = turn.stage.things[target].at();
    turn.actor().face(at);
    Some(target)
}

/// Leaves a door or a window open and unlocked, and succeeds.
fn leave_open(turn: &mut NpcContext, door: usize) -> Status {
    let properties = &mut turn.stage.things[door].thing.is;
    properties.remove(&Locked);
    properties.insert(Open);
    Status::Success
}

fn open(turn: &mut NpcContext, call: &mut Call) -> Status {
    let Some(door) = face_target_in_reach(turn, call) else { return Status::Failure };
    let is_locked_shut = turn.stage.things[door].is(Locked) && !turn.stage.things[door].is(Open);
    if is_locked_shut { Status::Failure } else { leave_open(turn, door) }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Unlock {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Unlock {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(door) = face_target_in_reach(turn, call).filter(|_| turn.actor().is(HoldingKey)) else {
            return Status::Failure;
        };
        turn.actor().pose = Pose::Working;
        if self.elapsed.advance(0.5, call) < 1.0 { Status::Running } else { leave_open(turn, door) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Smash {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Smash {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(door) = face_target_in_reach(turn, call).filter(|&door| !turn.stage.things[door].is(Sturdy)) else {
            return Status::Failure;
        };
        let progress = self.elapsed.advance(1.0, call);
        turn.actor().pose = Pose::Swinging(progress);
        call.set_safe(false);
        if progress < 1.0 {
            return Status::Running;
        }
        turn.stage.things[door].thing.is.insert(Broken);
        leave_open(turn, door)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct TakeKey {
    elapsed: Elapsed,
}

impl Action<Sandbox> for TakeKey {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let Some(holder) = face_target_in_reach(turn, call) else { return Status::Failure };
        turn.actor().pose = Pose::Working;
        if self.elapsed.advance(call.get(SECONDS), call) < 1.0 {
            return Status::Running;
        }
        let had_key = turn.stage.things[holder].thing.is.remove(&HoldingKey);
        if had_key {
            turn.actor().thing.is.insert(HoldingKey);
        }
        had_key.into()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Say {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Say {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        turn.actor().pose = Pose::Speaking(call.get(TEXT));
        until_done(self.elapsed.advance(call.get(SECONDS), call) == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Haggle {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Haggle {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        if face_target_in_reach(turn, call).is_none() {
            return Status::Failure;
        }
        let offer = call.get(PRICE).saturating_sub(call.get(DISCOUNT));
        turn.actor().pose = Pose::Speaking(format!("{offer}?").into());
        if self.elapsed.advance(1.0, call) < 1.0 {
            return Status::Running;
        }
        call.set(PRICE, offer);
        Status::Success
    }
}

//! Doors, keys and talk.

use std::sync::Arc;

use regraft::{Action, Call, Key, Status};
use regraft_formats::Property::{self, Broken, HoldingKey, Locked, Open, Sturdy};
use serde::{Deserialize, Serialize};

use super::{Elapsed, Entry, SECONDS, Sandbox, TARGET, Turn, until_done};
use crate::stage::{Pose, REACH};

const TEXT: Key<Arc<str>> = Key::new("text");
const PRICE: Key<i64> = Key::new("price");
const DISCOUNT: Key<i64> = Key::new("discount");

pub(super) const NODES: &[Entry] = &[
    Entry(
        "open",
        "door-open",
        "{target}",
        "Opens a door or a window that is within reach. Fails if it is locked.",
        |nodes, name| nodes.action(name, open).input(TARGET),
    ),
    Entry(
        "unlock",
        "key",
        "{target}",
        "Unlocks and opens a door or a window. Fails without the key.",
        |nodes, name| nodes.stateful_action::<Unlock>(name).input(TARGET),
    ),
    Entry(
        "smash",
        "hammer",
        "{target}",
        "Breaks a door or a window open. Fails if it is sturdy. Can't be interrupted mid-swing.",
        |nodes, name| nodes.stateful_action::<Smash>(name).input(TARGET),
    ),
    Entry(
        "take_key",
        "hand-grabbing",
        "from {target}",
        "Searches a desk or a pocket, and takes the key. Fails if it isn't there.",
        |nodes, name| nodes.stateful_action::<TakeKey>(name).input(TARGET).input_or(SECONDS, 1.0),
    ),
    Entry("has_key", "key", "", "Whether the NPC has the key.", |nodes, name| {
        nodes.condition(name, |turn, _| turn.me().is(HoldingKey))
    }),
    Entry("say", "chat-circle-dots", "{text}", "Says something.", |nodes, name| {
        nodes.stateful_action::<Say>(name).input(TEXT).input_or(SECONDS, 1.0)
    }),
    Entry(
        "haggle",
        "coins",
        "{price}",
        "Comes down on the price, for a customer who is close by. Fails if there is none.",
        |nodes, name| nodes.stateful_action::<Haggle>(name).input(TARGET).in_out(PRICE).input_or(DISCOUNT, 5),
    ),
];

/// The target, if it is near enough to touch. The NPC turns to it.
fn at_hand(turn: &mut Turn, call: &mut Call) -> Option<usize> {
    let target = turn.thing(call, TARGET).filter(|&target| turn.stage.distance(turn.me, target) <= 2.0 * REACH)?;
    let at = turn.stage.things[target].at();
    turn.me().face(at);
    Some(target)
}

fn change(turn: &mut Turn, thing: usize, gains: &[Property], loses: Property) -> Status {
    let is = &mut turn.stage.things[thing].thing.is;
    is.remove(&loses);
    is.extend(gains);
    Status::Success
}

fn open(turn: &mut Turn, call: &mut Call) -> Status {
    match at_hand(turn, call) {
        Some(door) if turn.stage.things[door].is(Open) || !turn.stage.things[door].is(Locked) => {
            change(turn, door, &[Open], Locked)
        }
        _ => Status::Failure,
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Unlock(Elapsed);

impl Action<Sandbox> for Unlock {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let Some(door) = at_hand(turn, call).filter(|_| turn.me().is(HoldingKey)) else { return Status::Failure };
        turn.me().pose = Pose::Working;
        if self.0.advance(call, 0.5) < 1.0 { Status::Running } else { change(turn, door, &[Open], Locked) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Smash(Elapsed);

impl Action<Sandbox> for Smash {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let Some(door) = at_hand(turn, call).filter(|&door| !turn.stage.things[door].is(Sturdy)) else {
            return Status::Failure;
        };
        let share = self.0.advance(call, 1.0);
        turn.me().pose = Pose::Swinging(share);
        call.set_safe(false);
        if share < 1.0 { Status::Running } else { change(turn, door, &[Open, Broken], Locked) }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct TakeKey(Elapsed);

impl Action<Sandbox> for TakeKey {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let (Some(holder), seconds) = (at_hand(turn, call), call.get(SECONDS)) else { return Status::Failure };
        turn.me().pose = Pose::Working;
        if self.0.advance(call, seconds) < 1.0 {
            return Status::Running;
        }
        let has_it = turn.stage.things[holder].thing.is.remove(&HoldingKey);
        turn.me().thing.is.extend(has_it.then_some(HoldingKey));
        has_it.into()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Say(Elapsed);

impl Action<Sandbox> for Say {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        turn.me().pose = Pose::Speaking(call.get(TEXT));
        let seconds = call.get(SECONDS);
        until_done(self.0.advance(call, seconds) == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Haggle(Elapsed);

impl Action<Sandbox> for Haggle {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        if at_hand(turn, call).is_none() {
            return Status::Failure;
        }
        let offer = call.get(PRICE).saturating_sub(call.get(DISCOUNT));
        turn.me().pose = Pose::Speaking(format!("{offer}?").into());
        if self.0.advance(call, 1.0) < 1.0 {
            return Status::Running;
        }
        call.set(PRICE, offer);
        Status::Success
    }
}

//! Getting about, and noticing what is near.

use glam::DVec2;
use regraft::{Action, Call, Entity, Key, Status};
use regraft_formats::{Property, ThingKind};
use serde::{Deserialize, Serialize};

use super::{Elapsed, Entry, SECONDS, Sandbox, TARGET, Turn, until_done};
use crate::stage::{CLEARANCE, Pose, REACH};

const SPEED: Key<f64> = Key::new("speed");
const DISTANCE: Key<f64> = Key::new("distance");
const FOUND: Key<Entity> = Key::new("found");

/// How many times faster a horse is.
const GALLOP: f64 = 2.0;

pub(super) const NODES: &[Entry] = &[
    Entry(
        "walk_to",
        "person-simple-walk",
        "{target}",
        "Walks to something. Fails if there is no target.",
        |nodes, name| nodes.action(name, walk_to).input(TARGET).input_or(SPEED, 2.0),
    ),
    Entry(
        "flee_from",
        "person-simple-run",
        "{target}",
        "Runs away, and succeeds when it is far enough or cornered.",
        |nodes, name| nodes.action(name, flee_from).input(TARGET).input_or(DISTANCE, 6.0).input_or(SPEED, 3.0),
    ),
    Entry(
        "go_through",
        "sign-in",
        "{target}",
        "Goes in or out by a door or a window. Fails unless it is open. Can't be interrupted halfway.",
        |nodes, name| nodes.stateful_action::<GoThrough>(name).input(TARGET).input_or(SECONDS, 1.0),
    ),
    Entry(
        "mount",
        "horse",
        "{target}",
        "Gets on a horse that is within reach, which gives the NPC the tag `mounted`.",
        |nodes, name| nodes.stateful_action::<Mount>(name).input(TARGET),
    ),
    Entry("hide", "eye-slash", "{seconds} s", "Keeps out of sight for a while.", |nodes, name| {
        nodes.stateful_action::<Hide>(name).input_or(SECONDS, 1.0)
    }),
    Entry("is_near", "crosshair", "{target}", "Whether something is within this distance.", |nodes, name| {
        let is_near = |turn: &mut Turn, call: &mut Call| {
            turn.thing(call, TARGET).is_some_and(|target| turn.stage.distance(turn.me, target) <= call.get(DISTANCE))
        };
        nodes.condition(name, is_near).input(TARGET).input_or(DISTANCE, 1.5)
    }),
    Entry(
        "watch_for_enemies",
        "binoculars",
        "→ {found}",
        "Writes the nearest enemy within this distance, or none.",
        |nodes, name| nodes.service(name, watch_for_enemies).output(FOUND).input_or(DISTANCE, 5.0),
    ),
];

fn step(turn: &mut Turn, call: &mut Call) -> f64 {
    call.get(SPEED) * f64::from(call.dt()) * if turn.me().riding.is_some() { GALLOP } else { 1.0 }
}

fn walk_to(turn: &mut Turn, call: &mut Call) -> Status {
    let Some(target) = turn.thing(call, TARGET) else { return Status::Failure };
    let (goal, step) = (turn.stage.approach(turn.me, target), step(turn, call));
    until_done(turn.stage.walk(turn.me, goal, step))
}

fn flee_from(turn: &mut Turn, call: &mut Call) -> Status {
    let Some(threat) = turn.thing(call, TARGET) else { return Status::Success };
    let (from, step) = (turn.me().at(), step(turn, call));
    let away = (from - turn.stage.things[threat].at()).normalize_or(DVec2::X);
    turn.stage.walk(turn.me, (from + away * step, 0.0), step);
    let is_cornered = step > 0.0 && turn.me().at().distance(from) < step / 10.0;
    until_done(is_cornered || turn.stage.distance(turn.me, threat) >= call.get(DISTANCE))
}

fn watch_for_enemies(turn: &mut Turn, call: &mut Call) {
    let (stage, range) = (&*turn.stage, call.get(DISTANCE));
    let enemies = (0..stage.things.len()).filter(|&it| stage.things[it].thing.kind == ThingKind::Enemy);
    let near = enemies.map(|enemy| (stage.distance(turn.me, enemy), enemy)).filter(|&(distance, _)| distance <= range);
    call.set(FOUND, near.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Entity::NONE, |(_, enemy)| Entity(enemy as u64)));
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct GoThrough {
    elapsed: Elapsed,
    /// Which way it goes, once it has started.
    heading: Option<[f64; 2]>,
}

impl Action<Sandbox> for GoThrough {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let is_passable =
            |&it: &usize| turn.stage.things[it].is(Property::Open) && turn.stage.distance(turn.me, it) <= 2.0 * REACH;
        let Some(opening) = turn.thing(call, TARGET).filter(is_passable) else { return Status::Failure };
        let (at, outward) =
            (turn.stage.things[opening].at(), turn.stage.outward(opening).map_or(-DVec2::X, DVec2::from));
        let is_inside = (turn.me().at() - at).dot(outward) < 0.0;
        let heading = DVec2::from(*self.heading.get_or_insert(if is_inside { outward } else { -outward }.into()));
        let seconds = call.get(SECONDS);
        let share = self.elapsed.advance(call, seconds);
        turn.me().facing = heading.to_angle();
        turn.stage.place(turn.me, at + heading * CLEARANCE * (3.0 * share - 1.0));
        call.set_safe(false);
        until_done(share == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Mount(Elapsed);

impl Action<Sandbox> for Mount {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let is_at_hand = |&it: &usize| {
            turn.stage.things[it].thing.kind == ThingKind::Horse && turn.stage.distance(turn.me, it) <= 2.0 * REACH
        };
        let Some(horse) = turn.thing(call, TARGET).filter(is_at_hand) else { return Status::Failure };
        call.set_safe(false);
        if self.0.advance(call, 0.5) < 1.0 {
            turn.me().pose = Pose::Working;
            return Status::Running;
        }
        turn.me().riding = Some(horse);
        turn.stage.place(turn.me, turn.stage.things[horse].at());
        Status::Success
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Hide(Elapsed);

impl Action<Sandbox> for Hide {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        turn.me().pose = Pose::Hiding;
        let seconds = call.get(SECONDS);
        until_done(self.0.advance(call, seconds) == 1.0)
    }
}

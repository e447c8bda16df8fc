//! Getting about.

use glam::{DVec2, Vec2};
use regraft::{Action, Call, Key, Status};
use regraft_formats::{Property, ThingKind};
use serde::{Deserialize, Serialize};

use super::{DISTANCE, Elapsed, NpcContext, SECONDS, Sandbox, SandboxNode, TARGET, until_done};
use crate::stage::{CLEARANCE, Goal, Pose, Walk};

const SPEED: Key<f64> = Key::new("speed");
const POINT: Key<[f32; 2]> = Key::new("point");

/// How many times faster a horse is.
const GALLOP: f64 = 2.0;

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "walk_to",
        icon: "person-simple-walk",
        label: "{target}",
        help: "Walks to something, around walls. Fails if there is no target, or no way to it.",
        register: |nodes, name| nodes.action(name, walk_to).input(TARGET).input_or(SPEED, 2.0),
    },
    SandboxNode {
        name: "walk_to_point",
        icon: "map-pin",
        label: "{point}",
        help: "Walks to a place, around walls. Fails if there is no way to it.",
        register: |nodes, name| nodes.action(name, walk_to_point).input(POINT).input_or(SPEED, 2.0),
    },
    SandboxNode {
        name: "flee_from",
        icon: "person-simple-run",
        label: "{target}",
        help: "Runs away, and succeeds when it is far enough or cornered.",
        register: |nodes, name| {
            nodes.action(name, flee_from).input(TARGET).input_or(DISTANCE, 6.0).input_or(SPEED, 3.0)
        },
    },
    SandboxNode {
        name: "go_through",
        icon: "sign-in",
        label: "{target}",
        help: "Goes in or out by a door or a window. Fails unless it is open. Can't be interrupted halfway.",
        register: |nodes, name| nodes.stateful_action::<GoThrough>(name).input(TARGET).input_or(SECONDS, 1.0),
    },
    SandboxNode {
        name: "mount",
        icon: "horse",
        label: "{target}",
        help: "Gets on a horse that is within reach, which gives the NPC the tag `mounted`.",
        register: |nodes, name| nodes.stateful_action::<Mount>(name).input(TARGET),
    },
    SandboxNode {
        name: "hide",
        icon: "eye-slash",
        label: "{seconds} s",
        help: "Keeps out of sight for a while.",
        register: |nodes, name| nodes.stateful_action::<Hide>(name).input_or(SECONDS, 1.0),
    },
    SandboxNode {
        name: "is_near",
        icon: "crosshair",
        label: "{target}",
        help: "Whether something is within this distance.",
        register: |nodes, name| {
            let is_near = |turn: &mut NpcContext, call: &mut Call| {
                turn.thing(call, TARGET)
                    .is_some_and(|target| turn.stage.distance(turn.npc, target) <= call.get(DISTANCE))
            };
            nodes.condition(name, is_near).input(TARGET).input_or(DISTANCE, 1.5)
        },
    },
];

/// How far the NPC can move in this call.
fn step_length(turn: &mut NpcContext, call: &mut Call) -> f64 {
    let speed_factor = if turn.actor().riding.is_some() { GALLOP } else { 1.0 };
    call.get(SPEED) * f64::from(call.dt()) * speed_factor
}

fn walk_to(turn: &mut NpcContext, call: &mut Call) -> Status {
    let Some(target) = turn.thing(call, TARGET) else { return call.fail_because("it has no target") };
    let goal = turn.stage.goal_near(turn.npc, target);
    walk(turn, call, goal)
}

fn walk_to_point(turn: &mut NpcContext, call: &mut Call) -> Status {
    let point = Vec2::from(call.get(POINT)).as_dvec2();
    if !point.is_finite() {
        return call.fail_because("its point is nowhere");
    }
    let goal = turn.stage.goal_at(point);
    walk(turn, call, goal)
}

fn walk(turn: &mut NpcContext, call: &mut Call, goal: Goal) -> Status {
    let step = step_length(turn, call);
    match turn.stage.walk(turn.npc, goal, step) {
        Walk::OnItsWay => Status::Running,
        Walk::Arrived => Status::Success,
        Walk::NoWay => call.fail_because("walls are in the way"),
    }
}

fn flee_from(turn: &mut NpcContext, call: &mut Call) -> Status {
    let Some(threat) = turn.thing(call, TARGET) else { return Status::Success };
    let from = turn.actor().at();
    let step = step_length(turn, call);
    let away = (from - turn.stage.things[threat].at()).normalize_or(DVec2::X);
    turn.stage.run_towards(turn.npc, away, step);
    let is_cornered = step > 0.0 && turn.actor().at().distance(from) < step / 10.0;
    until_done(is_cornered || turn.stage.distance(turn.npc, threat) >= call.get(DISTANCE))
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct GoThrough {
    elapsed: Elapsed,
    /// Which way it goes, once it has started.
    heading: Option<[f64; 2]>,
}

impl Action<Sandbox> for GoThrough {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let is_open = |&thing: &usize| turn.stage.things[thing].is(Property::Open);
        let Some(opening) = turn.target_in_reach(call).filter(is_open) else {
            return call.fail_because("no open door or window is within reach");
        };
        let at = turn.stage.things[opening].at();
        let outward = turn.stage.outward(opening).map_or(-DVec2::X, DVec2::from);
        let is_inside = (turn.actor().at() - at).dot(outward) < 0.0;
        let way_through = if is_inside { outward } else { -outward };
        let heading = DVec2::from(*self.heading.get_or_insert(way_through.into()));
        let progress = self.elapsed.advance(call.get(SECONDS), call);
        turn.actor().facing = heading.to_angle();
        turn.stage.place(turn.npc, at + heading * CLEARANCE * (3.0 * progress - 1.0));
        call.set_safe(false);
        until_done(progress == 1.0)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Mount {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Mount {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let is_horse = |&thing: &usize| turn.stage.things[thing].thing.kind == ThingKind::Horse;
        let Some(horse) = turn.target_in_reach(call).filter(is_horse) else { return Status::Failure };
        call.set_safe(false);
        if self.elapsed.advance(0.5, call) < 1.0 {
            turn.actor().pose = Pose::Working;
            return Status::Running;
        }
        turn.actor().riding = Some(horse);
        turn.stage.place(turn.npc, turn.stage.things[horse].at());
        Status::Success
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
struct Hide {
    elapsed: Elapsed,
}

impl Action<Sandbox> for Hide {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        turn.actor().pose = Pose::Hiding;
        until_done(self.elapsed.advance(call.get(SECONDS), call) == 1.0)
    }
}

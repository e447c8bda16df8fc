//! Looking out, and the functions that expressions can call.

use std::f64::consts::TAU;

use regraft::{Action, Arguments, Call, Entity, Key, Status, Value};
use serde::{Deserialize, Serialize};

use super::{DISTANCE, Elapsed, NpcContext, SECONDS, Sandbox, SandboxNode, TARGET, optional_number, until_done};
use crate::stage::Sight;

const FOUND: Key<Entity> = Key::new("found");
pub(super) const ANGLE: &str = "angle";
pub(super) const LAST_SEEN: &str = "last_seen";
/// How far to each side someone turns who looks around, in radians.
const SWEEP: f64 = 1.6;

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "watch_for_enemies",
        icon: "binoculars",
        label: "→ {found}",
        help: "Writes the nearest enemy in its vision cone, or none. Walls block the view. While it sees one, it \
               writes that one's place to `last_seen`.",
        register: |nodes, name| {
            nodes
                .service(name, watch_for_enemies)
                .output(FOUND)
                .output(Key::<[f32; 2]>::new(LAST_SEEN))
                .input_or(DISTANCE, 5.0)
                .input_or(Key::new(ANGLE), 120.0)
        },
    },
    SandboxNode {
        name: "look_around",
        icon: "eye",
        label: "{seconds} s",
        help: "Turns to one side and then to the other, and so sweeps its vision cone.",
        register: |nodes, name| nodes.stateful_action::<LookAround>(name).input_or(SECONDS, 2.0),
    },
    SandboxNode {
        name: "position",
        icon: "",
        label: "",
        help: "Where something is. Without a target, it is (0, 0).",
        register: |nodes, name| nodes.function(name, position).input(TARGET),
    },
    SandboxNode {
        name: "can_see",
        icon: "",
        label: "",
        help: "Whether no wall stands between the NPC and something, whichever way it faces.",
        register: |nodes, name| nodes.function(name, can_see).input(TARGET),
    },
];

fn watch_for_enemies(turn: &mut NpcContext, call: &mut Call) {
    let angle = optional_number(call, ANGLE).map_or(TAU, f64::to_radians);
    let sight = Sight { distance: call.get(DISTANCE), angle, has_found: false };
    turn.actor().sight = Some(sight);
    let enemy = turn.stage.enemy_in_sight(turn.npc);
    turn.actor().sight = Some(Sight { has_found: enemy.is_some(), ..sight });
    call.set(FOUND, enemy.map_or(Entity::NONE, |enemy| Entity(enemy as u64)));
    if let Some(enemy) = enemy
        && call.value(LAST_SEEN).is_some()
    {
        call.set_value(LAST_SEEN, &Value::Vec2(turn.stage.things[enemy].at().as_vec2().into()));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct LookAround {
    elapsed: Elapsed,
    /// The way that it faced when it started.
    ahead: Option<f64>,
}

impl Action<Sandbox> for LookAround {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let ahead = *self.ahead.get_or_insert(turn.actor().facing);
        let progress = self.elapsed.advance(call.get(SECONDS), call);
        turn.actor().facing = ahead + SWEEP * (progress * TAU).sin();
        until_done(progress == 1.0)
    }
}

fn position(turn: &mut NpcContext, arguments: &Arguments) -> [f32; 2] {
    let target = turn.stage.index_of(arguments.get(TARGET));
    target.map(|target| turn.stage.things[target].at().as_vec2().into()).unwrap_or_default()
}

fn can_see(turn: &mut NpcContext, arguments: &Arguments) -> bool {
    turn.stage.index_of(arguments.get(TARGET)).is_some_and(|target| turn.stage.is_in_sight(turn.npc, target))
}

//! The ready-made nodes that move an NPC in a straight line. They run no script, so a crowd can afford them.

use godot::prelude::*;
use regraft::formats::Role;
use regraft::{Call, Entity, Key, KeyValue, Next, Nodes, Registration, Status};

use crate::calls::Turn;
use crate::report;
use crate::values::node_of;

const TARGET: Key<Entity> = Key::new("target");
const SPEED: Key<f32> = Key::new("speed");
const WITHIN: Key<f32> = Key::new("within");
/// How near counts as there, since a position in 32 bits can't be hit exactly.
const SLACK: f32 = 0.001;

type GameNodes = Nodes<Turn<'static>>;

/// A node that has a place. In 2D, places and steps have a `z` of 0.
pub struct Body {
    space: Space,
    /// Whether it is a `CharacterBody2D` or a `CharacterBody3D`, which slides along walls.
    is_character: bool,
}

enum Space {
    Flat(Gd<Node2D>),
    Deep(Gd<Node3D>),
}

/// A `vec2` or a `vec3`.
trait Point: KeyValue + Copy + 'static {
    const IS_FLAT: bool;
    const SUFFIX: &str = if Self::IS_FLAT { "2d" } else { "3d" };
    fn vector(self) -> Vector3;
}

impl Point for [f32; 2] {
    const IS_FLAT: bool = true;
    fn vector(self) -> Vector3 {
        Vector3::new(self[0], self[1], 0.0)
    }
}

impl Point for [f32; 3] {
    const IS_FLAT: bool = false;
    fn vector(self) -> Vector3 {
        Vector3::from_array(self)
    }
}

fn flat(vector: Vector3) -> Vector2 {
    Vector2::new(vector.x, vector.y)
}

impl Body {
    pub fn of(node: Gd<Node>) -> Option<Self> {
        let is_character = node.is_class("CharacterBody2D") || node.is_class("CharacterBody3D");
        Some(Self { space: Space::of(node)?, is_character })
    }

    /// The part of a `way` that it can go by itself. Falling is the game's business.
    fn walkable(&self, way: Vector3) -> Vector3 {
        if self.is_character && !self.space.is_flat() { Vector3 { y: 0.0, ..way } } else { way }
    }

    fn step(&mut self, step: Vector3, dt: f32) {
        if step == Vector3::ZERO {
            return;
        }
        if self.is_character {
            self.set_velocity(step / dt);
            self.space.object().call("move_and_slide", &[]);
            return;
        }
        match &mut self.space {
            Space::Flat(node) => node.global_translate(flat(step)),
            Space::Deep(node) => node.global_translate(step),
        }
    }

    fn set_velocity(&mut self, velocity: Vector3) {
        if !self.is_character {
            return;
        }
        let mut object = self.space.object();
        let velocity = match object.get("velocity").try_to::<Vector3>() {
            Ok(old) => Vector3 { y: old.y, ..velocity }.to_variant(),
            Err(_) => flat(velocity).to_variant(),
        };
        object.set("velocity", &velocity);
    }
}

impl Space {
    fn of(node: Gd<Node>) -> Option<Self> {
        node.try_cast().map(Self::Flat).or_else(|node| node.try_cast().map(Self::Deep)).ok()
    }

    fn is_flat(&self) -> bool {
        matches!(self, Self::Flat(_))
    }

    fn object(&self) -> Gd<Object> {
        match self {
            Self::Flat(node) => node.clone().upcast(),
            Self::Deep(node) => node.clone().upcast(),
        }
    }

    fn place(&self) -> Vector3 {
        match self {
            Self::Flat(node) => node.get_global_position().to_array().vector(),
            Self::Deep(node) => node.get_global_position(),
        }
    }
}

/// One tick of a move. `go` says whether the body has arrived.
#[inline]
fn with_body(turn: &Turn, call: &mut Call, is_flat: bool, go: impl FnOnce(&mut Body, &mut Call) -> bool) -> Status {
    let Some(mut body) = turn.npc.movable.take().filter(|_| turn.npc.is_in_tree()) else {
        return misfit(call, "the NPC is no Node2D or Node3D");
    };
    let status = if body.space.is_flat() != is_flat {
        misfit(call, "the NPC and where it should go aren't both in 2D or both in 3D")
    } else if go(&mut body, call) {
        body.set_velocity(Vector3::ZERO);
        Status::Success
    } else {
        Status::Running
    };
    turn.npc.movable.set(Some(body));
    status
}

#[cold]
fn misfit(call: &mut Call, reason: &str) -> Status {
    report::warning(format_args!("`{}` fails: {reason}", call.kind()));
    call.fail_because(reason)
}

/// Ends a move that hasn't arrived.
pub fn stop(turn: &Turn) {
    if let Some(mut body) = turn.npc.movable.take() {
        body.set_velocity(Vector3::ZERO);
        turn.npc.movable.set(Some(body));
    }
}

/// How far it may go in this call.
fn reach(call: &mut Call) -> f32 {
    call.get(SPEED).max(0.0) * call.dt()
}

fn approach(body: &mut Body, call: &mut Call, place: Vector3) -> bool {
    let way = body.walkable(place - body.space.place());
    let left = way.length() - call.get(WITHIN).max(0.0);
    let reach = reach(call);
    if left > SLACK {
        body.step(way.limit_length(Some(left.min(reach))), call.dt());
    }
    // A wall may have stopped a character short, so it looks again in its next tick.
    left <= SLACK || (left <= reach && !body.is_character)
}

fn move_to_node(turn: &mut Turn, call: &mut Call) -> Status {
    let target = node_of(call.get(TARGET)).filter(|node| node.is_inside_tree());
    let Some(target) = target.and_then(Space::of) else {
        stop(turn);
        return call.fail_because("its `target` is none, or has no place");
    };
    with_body(turn, call, target.is_flat(), |body, call| approach(body, call, target.place()))
}

fn described<'a>(node: Registration<'a, Turn<'static>>, label: &str, help: &str) -> Registration<'a, Turn<'static>> {
    node.input(SPEED).help(help).on_abort(|turn, _| stop(turn)).describe(|node| {
        node.label = label.to_owned();
        node.icon = "arrow-right".to_owned();
        node.params["speed"].help = "In pixels or metres a second.".to_owned();
    })
}

fn with_within(node: Registration<'_, Turn<'static>>) {
    node.input_or(WITHIN, 0.0).describe(|node| node.params["within"].help = "How near is near enough.".to_owned());
}

fn register_for<P: Point>(nodes: &mut GameNodes, is_free: &impl Fn(&str) -> bool) {
    let name = format!("move_to_{}", P::SUFFIX);
    if is_free(&name) {
        let point = Key::<P>::new("point");
        let node = nodes.action(&name, move |turn, call| {
            let place = call.get(point).vector();
            with_body(turn, call, P::IS_FLAT, |body, call| approach(body, call, place))
        });
        with_within(described(node.input(point), "{point}", "Moves straight to a point."));
    }

    let name = format!("move_by_{}", P::SUFFIX);
    if is_free(&name) {
        let offset = Key::<P>::new("offset");
        let tick = move |left: &mut [f32; 3], turn: &mut Turn, call: &mut Call| -> Next {
            if call.is_first() {
                *left = call.get(offset).vector().to_array();
            }
            let go = |body: &mut Body, call: &mut Call| {
                let way = body.walkable(left.vector());
                let step = way.limit_length(Some(reach(call)));
                body.step(step, call.dt());
                *left = (way - step).to_array();
                (way - step).length() <= SLACK
            };
            with_body(turn, call, P::IS_FLAT, go).into()
        };
        let node = nodes.with_state(&name, Role::Action, tick, |_, _, _| ()).input(offset);
        described(node, "{offset}", "Moves straight by an offset, as in a dash. A wall doesn't make it take longer.");
    }
}

/// Registers those whose name `is_free`.
pub fn register(nodes: &mut GameNodes, is_free: impl Fn(&str) -> bool) {
    if is_free("move_to") {
        let node = nodes.action("move_to", move_to_node).input(TARGET);
        with_within(described(node, "{target}", "Moves straight to a node, and follows it if that moves."));
    }
    register_for::<[f32; 2]>(nodes, &is_free);
    register_for::<[f32; 3]>(nodes, &is_free);
}

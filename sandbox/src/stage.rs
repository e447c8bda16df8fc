//! The sandbox world while it runs: where things are, and how they can move.

use std::sync::Arc;

use glam::DVec2;
use regraft::{Entity, Value};
use regraft_formats::{Json, Property, Scene, Thing, ThingKind, Type};

/// How close counts as being at something.
pub(crate) const REACH: f64 = 0.9;
/// How far from a wall people keep.
pub(crate) const CLEARANCE: f64 = 0.6;

/// The world at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    /// Its width and height.
    pub size: [f64; 2],
    /// Everything in it. A thing's index is its entity.
    pub things: Vec<Actor>,
}

/// One thing, with what it is visibly doing.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// Its name in the scenario.
    pub name: Arc<str>,
    /// What it is, where, and what is true of it.
    pub thing: Thing,
    /// The way it faces, in radians from the x axis.
    pub facing: f64,
    /// How far off the ground it is.
    pub height: f64,
    /// What it is doing in this tick.
    pub pose: Pose,
    /// The horse that it rides.
    pub riding: Option<usize>,
}

/// What someone is visibly doing.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Pose {
    /// Nothing to see.
    #[default]
    Standing,
    /// Saying this.
    Speaking(Arc<str>),
    /// This far through a swing, from 0 to 1.
    Swinging(f64),
    /// Shooting at this point, with the shot this far on its way.
    Shooting([f64; 2], f64),
    /// Busy with its hands.
    Working,
    /// Keeping out of sight.
    Hiding,
}

/// Where a walk ends.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    point: DVec2,
    /// How near to `point` is near enough.
    within: f64,
}

impl Goal {
    pub fn exactly(point: DVec2) -> Self {
        Self { point, within: 0.0 }
    }
}

impl Actor {
    pub(crate) fn at(&self) -> DVec2 {
        self.thing.at.into()
    }

    /// Whether `property` is true of it.
    pub fn is(&self, property: Property) -> bool {
        self.thing.is.contains(&property)
    }

    pub(crate) fn face(&mut self, point: DVec2) {
        if point != self.at() {
            self.facing = (point - self.at()).to_angle();
        }
    }

    /// A building's top left and bottom right corners.
    pub fn corners(&self) -> [[f64; 2]; 2] {
        let half = DVec2::from(self.thing.size.unwrap_or([4.0, 4.0])).abs() / 2.0;
        [(self.at() - half).into(), (self.at() + half).into()]
    }

    fn contains(&self, point: DVec2, margin: f64) -> bool {
        let [min, max] = self.corners().map(DVec2::from);
        point.cmpgt(min - margin).all() && point.cmplt(max + margin).all()
    }
}

impl Stage {
    /// The stage of a scene. Without a scene, or without an NPC for the scenario's own tree, it gets one.
    pub(crate) fn new(scene: Option<&Scene>) -> Self {
        let size = scene.map_or([16.0, 10.0], |scene| scene.size);
        let mut things: Vec<_> = scene.iter().flat_map(|scene| scene.things.clone()).collect();
        if !things.iter().any(|(_, thing)| thing.kind == ThingKind::Npc && thing.tree.is_none()) {
            things.push(("npc".to_owned(), Thing::new(ThingKind::Npc, size.map(|side| side / 2.0))));
        }
        let actor = |(name, thing): (String, Thing)| Actor {
            name: name.into(),
            thing,
            facing: 0.0,
            height: 0.0,
            pose: Pose::Standing,
            riding: None,
        };
        Self { size, things: things.into_iter().map(actor).collect() }
    }

    /// The index of the thing called `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.things.iter().position(|actor| *actor.name == *name)
    }

    pub(crate) fn index_of(&self, entity: Entity) -> Option<usize> {
        usize::try_from(entity.0).ok().filter(|&index| index < self.things.len())
    }

    /// A value as a scenario writes it, with things by name.
    pub fn to_json(&self, value: &Value) -> Json {
        match value {
            Value::Entity(entity) => {
                self.index_of(*entity).map_or_else(|| value.to_json(), |index| (*self.things[index].name).into())
            }
            Value::List(items) => items.iter().map(|item| self.to_json(item)).collect(),
            other => other.to_json(),
        }
    }

    /// A value for people to read, with things by name.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Entity(entity) => {
                self.index_of(*entity).map_or_else(|| value.to_string(), |index| self.things[index].name.to_string())
            }
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.show(item)).collect::<Vec<_>>().join(", "))
            }
            other => other.to_string(),
        }
    }

    /// `json` as a value of type `ty`, where an entity is a thing's name.
    pub(crate) fn value_of_type(&self, json: &Json, ty: Option<&Type>) -> Option<Value> {
        let holds_entities = ty.is_some_and(|ty| *ty.item().unwrap_or(ty) == Type::Entity);
        if holds_entities { self.with_entities(json) } else { Value::from_json(json) }
    }

    /// `json` with things' names read as entities, if all its text names things.
    pub(crate) fn with_entities(&self, json: &Json) -> Option<Value> {
        match json {
            Json::String(name) => Some(Value::Entity(Entity(self.find(name)? as u64))),
            Json::Array(items) => {
                Some(Value::List(Arc::new(items.iter().map(|item| self.with_entities(item)).collect::<Option<_>>()?)))
            }
            other => Value::from_json(other),
        }
    }

    fn buildings(&self) -> impl Iterator<Item = &Actor> {
        self.things.iter().filter(|actor| actor.thing.kind == ThingKind::Building)
    }

    /// The direction that leads out of the building through a door or a window, if it is in a wall.
    pub fn outward(&self, opening: usize) -> Option<[f64; 2]> {
        let opening =
            self.things.get(opening).filter(|actor| matches!(actor.thing.kind, ThingKind::Door | ThingKind::Window))?;
        let at = opening.at();
        let [min, max] = self.buildings().find(|building| building.contains(at, CLEARANCE))?.corners().map(DVec2::from);
        // The distance from each wall, and the way out through it.
        let walls =
            [(at.x - min.x, -DVec2::X), (max.x - at.x, DVec2::X), (at.y - min.y, -DVec2::Y), (max.y - at.y, DVec2::Y)];
        walls.into_iter().min_by(|(a, _), (b, _)| a.abs().total_cmp(&b.abs())).map(|(_, outward)| outward.into())
    }

    /// Where `who` walks to, to be at `target`. For a door or a window, that is on `who`'s own side of the wall.
    pub(crate) fn goal_near(&self, who: usize, target: usize) -> Goal {
        let at = self.things[target].at();
        if let Some(outward) = self.outward(target).map(DVec2::from) {
            let is_indoors = self.buildings().any(|building| building.contains(self.things[who].at(), 0.0));
            let own_side = if is_indoors { -outward } else { outward };
            return Goal::exactly(at + own_side * CLEARANCE);
        }
        match self.things[target].thing.kind {
            ThingKind::Marker | ThingKind::Bush => Goal::exactly(at),
            _ => Goal { point: at, within: REACH },
        }
    }

    pub(crate) fn distance(&self, a: usize, b: usize) -> f64 {
        self.things[a].at().distance(self.things[b].at())
    }

    /// Whether no building stands between two things. One that they are both in doesn't.
    pub(crate) fn is_in_sight(&self, a: usize, b: usize) -> bool {
        let [from, to] = [a, b].map(|thing| self.things[thing].at());
        let holds_both = |building: &Actor| building.contains(from, 0.0) && building.contains(to, 0.0);
        self.buildings().all(|building| holds_both(building) || !crosses(building, from, to))
    }

    /// Moves `who` up to `step` towards `goal`, around buildings, and says whether it has arrived.
    pub(crate) fn walk(&mut self, who: usize, goal: Goal, mut step: f64) -> bool {
        // A long step can pass all four corners of a building, which makes five straight legs.
        for _ in 0..5 {
            let from = self.things[who].at();
            let leg = self.detour(from, goal.point).map_or(goal, Goal::exactly);
            let length = (from.distance(leg.point) - leg.within).clamp(0.0, step.max(0.0));
            self.things[who].face(leg.point);
            self.place(who, from.move_towards(leg.point, length));
            step -= length;
        }
        self.things[who].at().distance(goal.point) <= goal.within + 1e-4
    }

    /// Puts `who` at a point, or as near to it as the stage goes. Its horse comes along.
    pub(crate) fn place(&mut self, who: usize, at: DVec2) {
        let at = at.min(self.size.into()).max(DVec2::ZERO);
        self.things[who].thing.at = at.into();
        if let Some(horse) = self.things[who].riding {
            self.things[horse].thing.at = at.into();
            self.things[horse].facing = self.things[who].facing;
        }
    }

    /// The corner to head for, if a building is in the way.
    fn detour(&self, from: DVec2, goal: DVec2) -> Option<DVec2> {
        let is_outside = |building: &&Actor| !building.contains(from, 0.0) && !building.contains(goal, 0.0);
        let building = self.buildings().filter(is_outside).find(|building| crosses(building, from, goal))?;
        let [min, max] = building.corners().map(DVec2::from);
        let min = min - CLEARANCE;
        let max = max + CLEARANCE;
        let corners = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
        // The distance from a corner to the goal: straight, or else by way of one more corner.
        let onward = |corner: DVec2| {
            if !crosses(building, corner, goal) {
                return corner.distance(goal);
            }
            corners
                .into_iter()
                .filter(|&next| !crosses(building, corner, next) && !crosses(building, next, goal))
                .map(|next| corner.distance(next) + next.distance(goal))
                .fold(f64::INFINITY, f64::min)
        };
        let reachable =
            corners.into_iter().filter(|&corner| from.distance(corner) > 1e-6 && !crosses(building, from, corner));
        reachable.min_by(|&a, &b| (from.distance(a) + onward(a)).total_cmp(&(from.distance(b) + onward(b))))
    }
}

/// Whether the straight line between two points goes through a building.
fn crosses(building: &Actor, from: DVec2, to: DVec2) -> bool {
    let [min, max] = building.corners().map(DVec2::from);
    // How far along the line, from 0 to 1, it meets the building's two sides on each axis.
    let meets_min = (min - from) / (to - from);
    let meets_max = (max - from) / (to - from);
    let enters = meets_min.min(meets_max).max_element().max(0.0);
    let leaves = meets_min.max(meets_max).min_element().min(1.0);
    enters < leaves
}

//! The sandbox world while it runs: where things are, and how they can move.

use std::sync::Arc;

use glam::DVec2;
use regraft::{Entity, Value};
use regraft_formats::{Json, Property, Scene, Thing, ThingKind};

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
                self.index_of(*entity).map_or_else(|| value.to_json(), |it| (*self.things[it].name).into())
            }
            Value::List(items) => items.iter().map(|item| self.to_json(item)).collect(),
            other => other.to_json(),
        }
    }

    /// A value for people to read, with things by name.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Entity(entity) => {
                self.index_of(*entity).map_or_else(|| value.to_string(), |it| self.things[it].name.to_string())
            }
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.show(item)).collect::<Vec<_>>().join(", "))
            }
            other => other.to_string(),
        }
    }

    /// `json` with things' names read as entities, if all its text names things.
    pub(crate) fn with_entities(&self, json: &Json) -> Option<Value> {
        match json {
            Json::String(name) => Some(Value::Entity(Entity(self.find(name)? as u64))),
            Json::Array(items) => {
                Some(Value::List(Arc::new(items.iter().map(|it| self.with_entities(it)).collect::<Option<_>>()?)))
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
            self.things.get(opening).filter(|it| matches!(it.thing.kind, ThingKind::Door | ThingKind::Window))?;
        let at = opening.at();
        let [min, max] = self.buildings().find(|building| building.contains(at, CLEARANCE))?.corners().map(DVec2::from);
        let walls =
            [(at.x - min.x, -DVec2::X), (max.x - at.x, DVec2::X), (at.y - min.y, -DVec2::Y), (max.y - at.y, DVec2::Y)];
        walls.into_iter().min_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).map(|(_, outward)| outward.into())
    }

    /// Where `who` goes to be at `target`, and how near to that is near enough.
    pub(crate) fn approach(&self, who: usize, target: usize) -> (DVec2, f64) {
        let (from, at) = (self.things[who].at(), self.things[target].at());
        match (self.outward(target).map(DVec2::from), self.things[target].thing.kind) {
            (Some(outward), _) if self.buildings().any(|it| it.contains(from, 0.0)) => (at - outward * CLEARANCE, 0.0),
            (Some(outward), _) => (at + outward * CLEARANCE, 0.0),
            (None, ThingKind::Marker | ThingKind::Bush) => (at, 0.0),
            (None, _) => (at, REACH),
        }
    }

    pub(crate) fn distance(&self, a: usize, b: usize) -> f64 {
        self.things[a].at().distance(self.things[b].at())
    }

    /// Moves `who` up to `step` towards `goal`, around buildings, and says whether it is now `within` that of it.
    pub(crate) fn walk(&mut self, who: usize, (goal, within): (DVec2, f64), mut step: f64) -> bool {
        // A long step can round a building's every corner.
        for _ in 0..5 {
            let from = self.things[who].at();
            let corner = self.detour(from, goal);
            let way = corner.unwrap_or(goal);
            let length = (from.distance(way) - if corner.is_some() { 0.0 } else { within }).clamp(0.0, step.max(0.0));
            self.things[who].face(way);
            self.place(who, from.move_towards(way, length));
            step -= length;
        }
        self.things[who].at().distance(goal) <= within + 1e-4
    }

    pub(crate) fn place(&mut self, who: usize, at: DVec2) {
        let at = at.min(self.size.into()).max(DVec2::ZERO);
        let facing = self.things[who].facing;
        for moved in [Some(who), self.things[who].riding].into_iter().flatten() {
            (self.things[moved].thing.at, self.things[moved].facing) = (at.into(), facing);
        }
    }

    /// The corner to head for, if a building is in the way.
    fn detour(&self, from: DVec2, goal: DVec2) -> Option<DVec2> {
        let is_outside = |building: &&Actor| !building.contains(from, 0.0) && !building.contains(goal, 0.0);
        let building = self.buildings().filter(is_outside).find(|building| crosses(building, from, goal))?;
        let [min, max] = building.corners().map(DVec2::from);
        let (min, max) = (min - CLEARANCE, max + CLEARANCE);
        let corners = [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)];
        let onward = |corner: DVec2| match crosses(building, corner, goal) {
            false => corner.distance(goal),
            true => corners
                .into_iter()
                .filter(|&next| !crosses(building, corner, next) && !crosses(building, next, goal))
                .map(|next| corner.distance(next) + next.distance(goal))
                .fold(f64::INFINITY, f64::min),
        };
        let reachable =
            corners.into_iter().filter(|&corner| from.distance(corner) > 1e-6 && !crosses(building, from, corner));
        reachable.min_by(|&a, &b| (from.distance(a) + onward(a)).total_cmp(&(from.distance(b) + onward(b))))
    }
}

/// Whether the straight line between two points goes through a building.
fn crosses(building: &Actor, from: DVec2, to: DVec2) -> bool {
    let [min, max] = building.corners().map(DVec2::from);
    let (a, b) = ((min - from) / (to - from), (max - from) / (to - from));
    a.min(b).max_element().max(0.0) < a.max(b).min_element().min(1.0)
}

//! The sandbox world while it runs: where things are, and what state they are in.

mod paths;
mod senses;
mod walls;

use std::sync::Arc;

use glam::DVec2;
use regraft::{Entity, Value};
use regraft_formats::{Json, Noise, Property, Scene, Thing, ThingChange, ThingKind, Type};

pub(crate) use self::paths::Walk;
pub use self::senses::Sight;

/// How close counts as being at something.
pub(crate) const REACH: f64 = 0.9;
/// How far from a wall people keep.
pub(crate) const CLEARANCE: f64 = 0.6;
const PLAYER_HEALTH: f64 = 100.0;

/// The world at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stage {
    /// Its width and height.
    pub size: [f64; 2],
    /// Everything in it. A thing's index is its entity.
    pub things: Vec<Actor>,
    /// The noises of the last moments, each with its age in seconds.
    pub noises: Vec<(Noise, f64)>,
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
    /// What it can see, once it has looked out for enemies.
    pub sight: Option<Sight>,
    /// Set if it can be hurt.
    pub health: Option<Health>,
    /// Where an event has sent it, until it is there.
    pub destination: Option<[f64; 2]>,
    /// What it has suffered and its health doesn't show yet.
    pub(crate) damage: f64,
}

/// How well someone is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Health {
    /// What is left.
    pub now: f64,
    /// The most that it has had.
    pub full: f64,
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

    pub fn beside(point: DVec2) -> Self {
        Self { point, within: REACH }
    }
}

impl Actor {
    fn new(name: &str, thing: Thing) -> Self {
        let health = thing.health.or((thing.kind == ThingKind::Player).then_some(PLAYER_HEALTH));
        Self {
            name: name.into(),
            facing: thing.facing.unwrap_or_default().to_radians(),
            thing,
            height: 0.0,
            pose: Pose::Standing,
            riding: None,
            sight: None,
            health: health.map(|health| Health { now: health, full: health }),
            destination: None,
            damage: 0.0,
        }
    }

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

    /// A building's or a wall's top left and bottom right corners.
    pub fn corners(&self) -> [[f64; 2]; 2] {
        let half = DVec2::from(self.thing.size.or(self.thing.kind.default_size()).unwrap_or_default()).abs() / 2.0;
        [(self.at() - half).into(), (self.at() + half).into()]
    }

    pub(crate) fn set_health(&mut self, now: f64) {
        self.health = Some(Health { now, full: self.health.map_or(now, |health| health.full.max(now)) });
    }

    /// Does what an event says of it.
    pub fn apply(&mut self, change: &ThingChange) {
        self.thing.apply(change);
        if change.at.is_some() || change.walk_to.is_some() {
            self.destination = change.walk_to;
        }
        self.damage += change.hurt.unwrap_or_default();
    }

    fn contains(&self, point: DVec2, margin: f64) -> bool {
        let [min, max] = self.corners().map(DVec2::from);
        point.cmpgt(min - margin).all() && point.cmplt(max + margin).all()
    }
}

impl Stage {
    /// The stage of a scene. Without a scene, or without an NPC for the scenario's own tree, it gets one.
    pub fn new(scene: Option<&Scene>) -> Self {
        let size = scene.map_or([16.0, 10.0], |scene| scene.size);
        let mut things: Vec<_> = scene.iter().flat_map(|scene| scene.things.clone()).collect();
        if !things.iter().any(|(_, thing)| thing.kind == ThingKind::Npc && thing.tree.is_none()) {
            things.push(("npc".to_owned(), Thing::new(ThingKind::Npc, size.map(|side| side / 2.0))));
        }
        Self {
            size,
            things: things.into_iter().map(|(name, thing)| Actor::new(&name, thing)).collect(),
            noises: Vec::new(),
        }
    }

    /// The index of the thing that the designer steers: the first player, or else the first enemy.
    pub fn player(&self) -> Option<usize> {
        let first = |kind| self.things.iter().position(|actor| actor.thing.kind == kind);
        first(ThingKind::Player).or_else(|| first(ThingKind::Enemy))
    }

    /// The things along each list that an NPC starts out with, such as the posts of its patrol.
    pub fn routes(&self, npc: usize) -> impl Iterator<Item = Vec<usize>> {
        let lists = self.things[npc].thing.keys.values().filter_map(Json::as_array);
        lists.map(|names| names.iter().filter_map(|name| self.find(name.as_str()?)).collect())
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
            let is_indoors = self
                .buildings()
                .any(|building| building.contains(at, CLEARANCE) && building.contains(self.things[who].at(), 0.0));
            let own_side = if is_indoors { -outward } else { outward };
            return Goal::exactly(at + own_side * CLEARANCE);
        }
        match self.things[target].thing.kind {
            ThingKind::Marker | ThingKind::Bush => Goal::exactly(at),
            _ => Goal::beside(at),
        }
    }

    pub(crate) fn distance(&self, a: usize, b: usize) -> f64 {
        self.things[a].at().distance(self.things[b].at())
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
}

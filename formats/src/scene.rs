//! The sandbox world of a scenario, seen from above. Lengths are in metres, with y pointing down.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Json;

/// The things in a scenario's world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a scene, which is an object with \"size\" and \"things\"")]
pub struct Scene {
    /// Its width and height.
    pub size: [f64; 2],
    /// Its things, by name. An NPC's entity key that has a thing's name starts out as that thing.
    #[serde(default)]
    pub things: IndexMap<String, Thing>,
}

/// One thing in a scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a thing such as {\"kind\": \"door\", \"at\": [7, 4]}")]
pub struct Thing {
    /// What it is.
    pub kind: ThingKind,
    /// Its middle.
    pub at: [f64; 2],
    /// A building's or a wall's width and height.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<[f64; 2]>,
    /// The way that it faces at first, in degrees clockwise from the right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub facing: Option<f64>,
    /// How much damage it can take. A player has 100 without this, and an NPC has its `health` key if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health: Option<f64>,
    /// What is true of it.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub is: BTreeSet<Property>,
    /// An NPC's tree or archetype, if not the scenario's. The first NPC without one is the scenario's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<String>,
    /// Starting values for an NPC's actor keys. An entity is given as a thing's name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keys: IndexMap<String, Json>,
    /// The group that an NPC starts in, if not its archetype's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

impl Thing {
    /// A thing with no properties.
    pub fn new(kind: ThingKind, at: [f64; 2]) -> Self {
        Self {
            kind,
            at,
            size: None,
            facing: None,
            health: None,
            is: BTreeSet::new(),
            tree: None,
            keys: IndexMap::new(),
            group: None,
        }
    }

    /// Makes the part of a change that takes no time: its place, and what is true of it.
    pub fn apply(&mut self, change: &ThingChange) {
        self.at = change.at.unwrap_or(self.at);
        if let Some(properties) = &change.is {
            self.is.clone_from(properties);
        }
    }
}

/// The sorts of thing that the sandbox has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ThingKind {
    /// Someone who runs a tree.
    Npc,
    /// Someone hostile, whom the designer steers.
    Player,
    /// Someone friendly, who only moves when the scenario says so.
    Person,
    /// Someone hostile, who only moves when the scenario says so.
    Enemy,
    /// Four walls that NPCs walk around.
    Building,
    /// A solid block, which nobody sees or walks through.
    Wall,
    /// A way into the building that it stands on.
    Door,
    /// Another way in.
    Window,
    /// Furniture that can be searched.
    Desk,
    /// Something to ride.
    Horse,
    /// Something to hide in.
    Bush,
    /// A place to go to.
    Marker,
}

impl ThingKind {
    /// Every sort.
    pub const ALL: [Self; 12] = [
        Self::Npc,
        Self::Player,
        Self::Person,
        Self::Enemy,
        Self::Building,
        Self::Wall,
        Self::Door,
        Self::Window,
        Self::Desk,
        Self::Horse,
        Self::Bush,
        Self::Marker,
    ];

    /// Whether it has a body that walks, faces some way and can be hurt.
    pub fn is_someone(self) -> bool {
        matches!(self, Self::Npc | Self::Player | Self::Person | Self::Enemy)
    }

    /// Its width and height when its `size` is left out. Only buildings and walls have one.
    pub fn default_size(self) -> Option<[f64; 2]> {
        match self {
            Self::Building => Some([4.0, 4.0]),
            Self::Wall => Some([4.0, 0.4]),
            _ => None,
        }
    }

    /// The properties that mean something for this sort.
    pub fn properties(self) -> &'static [Property] {
        match self {
            Self::Door | Self::Window => &[Property::Locked, Property::Sturdy, Property::Open],
            Self::Npc | Self::Player | Self::Person | Self::Enemy => &[Property::HoldingKey, Property::Down],
            Self::Desk => &[Property::HoldingKey],
            Self::Building | Self::Wall | Self::Horse | Self::Bush | Self::Marker => &[],
        }
    }
}

/// Something that can be true of a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// It needs the key.
    Locked,
    /// It can't be smashed.
    Sturdy,
    /// It can be walked through.
    Open,
    /// It has been smashed.
    Broken,
    /// It has the key.
    HoldingKey,
    /// It has no health left. It does nothing, and nobody looks for it.
    Down,
}

/// What happens to a thing during a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ThingChange {
    /// Its new place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<[f64; 2]>,
    /// All that is true of it from now on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is: Option<BTreeSet<Property>>,
    /// Where it walks to from now on, around whatever is in the way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub walk_to: Option<[f64; 2]>,
    /// How much health it loses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hurt: Option<f64>,
}

/// A sound. Each NPC that hears it gets the project's event [`Noise::EVENT`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a noise such as {\"at\": [7, 4]}")]
pub struct Noise {
    /// Where it is made.
    pub at: [f64; 2],
    /// How far it carries. Through a wall it carries half as far.
    #[serde(default = "default_radius")]
    pub radius: f64,
}

fn default_radius() -> f64 {
    8.0
}

impl Noise {
    /// The event that stands for hearing one.
    pub const EVENT: &str = "noise";
    /// The event's value that takes its place, if the project declares that as a vec2.
    pub const PLACE: &str = "at";

    /// One of the usual loudness.
    pub fn at(at: [f64; 2]) -> Self {
        Self { at, radius: default_radius() }
    }
}

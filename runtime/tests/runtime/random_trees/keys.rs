//! The keys that random projects declare.
//!
//! The runtime notes a change to a key in one of 8 bits for the world's keys, or one of 17 for the others. Spare keys,
//! which no tree reads, take each project past those numbers, and a random order decides which keys share a bit.

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};

pub const SPARE_WORLD_KEYS: usize = 14;
pub const SPARE_ACTOR_KEYS: usize = 28;

fn world_keys() -> Json {
    json!({
        "alarm": { "type": "bool", "default": false },
        "threat": { "type": "int", "default": 0 },
        "wind": { "type": "float", "default": 1.0 },
    })
}

fn actor_keys() -> Json {
    json!({
        "a": { "type": "bool", "default": false },
        "b": { "type": "bool", "default": false },
        "c": { "type": "bool", "default": true },
        "n": { "type": "int", "default": 0 },
        "m": { "type": "int", "default": 1 },
        "x": { "type": "float", "default": 0.5 },
        "items": { "type": "list<int>", "default": [] },
        "route": { "type": "list<int>", "default": [2, 0] },
    })
}

/// The `world` section of `regraft.json`.
pub fn world(random: &mut Rng) -> Json {
    among_spares(world_keys(), "world_spare", SPARE_WORLD_KEYS, random)
}

pub fn main_tree_header(random: &mut Rng) -> Json {
    json!({ "actor": among_spares(actor_keys(), "spare", SPARE_ACTOR_KEYS, random) })
}

/// The header of a subtree that has every key in its contract.
pub fn header_without_locals() -> Json {
    let types = |keys: Json| {
        Map::from_iter(keys.as_object().unwrap().iter().map(|(name, key)| (name.clone(), key["type"].clone())))
    };
    json!({ "format": 1, "requires": types(world_keys()), "outputs": types(actor_keys()) })
}

/// A subtree has every key that the templates use: most in its contract, and some as locals that hide the outer key.
pub fn subtree_header(random: &mut Rng) -> Json {
    let mut header = json!({ "requires": {}, "outputs": {} });
    let mut locals = json!({});
    for (name, key) in world_keys().as_object().unwrap() {
        header["requires"][name] = key["type"].clone();
    }
    for (name, key) in actor_keys().as_object().unwrap() {
        // A `remap` can only name contract keys.
        let is_remapped_in_templates = name == "a" || name == "n";
        if !is_remapped_in_templates && random.u8(..3) == 0 {
            locals[name] = key.clone();
        } else {
            header["outputs"][name] = key["type"].clone();
        }
    }
    header["locals"] = among_spares(locals, "local_spare", random.usize(..4), random);
    header
}

fn among_spares(keys: Json, prefix: &str, spare_count: usize, random: &mut Rng) -> Json {
    let mut keys: Vec<_> = keys.as_object().unwrap().clone().into_iter().collect();
    for number in 0..spare_count {
        keys.push((format!("{prefix}{number}"), json!({ "type": "bool", "default": false })));
    }
    random.shuffle(&mut keys);
    Map::from_iter(keys).into()
}

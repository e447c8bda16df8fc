//! Seeded random projects, and random things for a host to do between ticks.

mod edits;
mod inputs;
mod keys;
mod templates;
mod writer;

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use serde_json::{Value as Json, json};

pub use self::edits::SEALED;
pub use self::inputs::Input;
use self::writer::Writer;
use crate::harness::Project;

const TREE_NAMES: [&str; 5] = ["main", "inner0", "inner1", "outer0", "outer1"];
/// The subtrees, which the main tree may call or mount.
const PARTS: &[&str] = &["inner0", "inner1", "outer0", "outer1"];
/// The subtrees that the outer ones may call or mount. They run no other tree, so there is no cycle.
const INNER_PARTS: &[&str] = &["inner0", "inner1"];

/// A random project.
#[derive(Clone)]
pub struct Trees {
    /// The content of `regraft.json`.
    pub settings: Json,
    /// The content of each tree's file, by the tree's name.
    pub files: BTreeMap<String, Json>,
}

impl Trees {
    pub fn new(random: &mut Rng) -> Self {
        let files = TREE_NAMES.map(|name| (name.to_owned(), tree_file(name, random)));
        Self { files: files.into(), settings: settings(random) }
    }

    pub fn project(&self) -> Project {
        let trees = self.files.iter().map(|(name, file)| (format!("{name}.tree.json"), file.to_string()));
        Project(trees.chain([("regraft.json".to_owned(), self.settings.to_string())]).collect())
    }
}

/// A new version of one of a random project's files, as its path and text.
pub fn random_file(random: &mut Rng) -> (String, String) {
    match TREE_NAMES.get(random.usize(..=TREE_NAMES.len())) {
        Some(name) => (format!("{name}.tree.json"), tree_file(name, random).to_string()),
        None => ("regraft.json".to_owned(), settings(random).to_string()),
    }
}

fn settings(random: &mut Rng) -> Json {
    json!({
        "format": 1,
        "world": keys::world(random),
        "tags": ["mounted"],
        "tokens": { "attack": 1 },
        "events": {
            "noise": [],
            "shout": [{ "slot": "s1", "tree": "outer0" }],
            "ping": { "values": { "k": { "type": "int", "default": 1 } } },
        },
    })
}

fn tree_file(name: &str, random: &mut Rng) -> Json {
    let mut file;
    if name == "main" {
        let depth = random.u32(1..=5);
        file = keys::main_tree_header(random);
        file["root"] = Writer::new(random, name, "s", PARTS).branch(depth);
    } else {
        let depth = random.u32(1..=2);
        let inner_trees = if name.starts_with("outer") { INNER_PARTS } else { &[] };
        file = keys::subtree_header(random);
        file["root"] = Writer::new(random, name, "t", inner_trees).branch(depth);
    }
    file["format"] = 1.into();
    file
}

/// Shows each tree with its locals, in the [notation](crate::notation).
impl fmt::Display for Trees {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, file) in &self.files {
            let locals: Vec<_> = file["locals"].as_object().into_iter().flat_map(|locals| locals.keys()).collect();
            writeln!(out, "{name}, with locals {locals:?}: {}", in_notation(&file["root"]))?;
        }
        Ok(())
    }
}

fn in_notation(node: &Json) -> String {
    let mut arguments = Vec::new();
    for (name, value) in node["args"].as_object().into_iter().flatten() {
        arguments.push(format!("{name}: {value}"));
    }
    for field in ["branch", "remap", "values", "tags", "disabled"] {
        if let Some(value) = node.get(field) {
            arguments.push(format!("@{field}: {value}"));
        }
    }
    let children: Vec<_> = node["children"].as_array().unwrap().iter().map(in_notation).collect();
    let mut text = format!("{}#{}", node["kind"].as_str().unwrap(), node["id"].as_str().unwrap());
    if !arguments.is_empty() {
        text += &format!("({})", arguments.join(", "));
    }
    if !children.is_empty() {
        text += &format!("[{}]", children.join(", "));
    }
    text
}

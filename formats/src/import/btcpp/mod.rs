//! BehaviorTree.CPP's XML, versions 3 and 4, and Groot's projects.

mod abilities;
mod built_in;
mod conditions;
mod convert;
mod decorators;
mod if_else;
mod parallel;
mod skip;
mod version;
mod wake_ups;
mod xml;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use abilities::Abilities;
use convert::{Converter, plain_keys};
use version::Version;
use wake_ups::Above;
pub(super) use xml::{Element, in_declared_encoding, parse};

use super::Draft;
use super::draft::{DraftTree, Port, add_loose};
use super::script::Language;
use crate::{Direction, Problem, Role, TreeDoc, Type};

pub(super) fn recognises(document: &Element) -> bool {
    roots(document)
        .flat_map(|root| &root.children)
        .any(|section| matches!(&*section.tag, "BehaviorTree" | "TreeNodesModel" | "include"))
}

/// The elements that may hold trees and models: the top-level ones, and the document itself.
fn roots(document: &Element) -> impl Iterator<Item = &Element> {
    document.children.iter().chain([document])
}

fn sections<'a>(document: &'a Element, tag: &'a str) -> impl Iterator<Item = &'a Element> {
    roots(document).flat_map(|root| root.all(tag))
}

pub(super) fn includes(document: &Element, file: &Path, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for include in sections(document, "include") {
        let written = include.get("path").unwrap_or_default();
        let path = crate::on_disk(file.parent().unwrap_or(file), &written.replace('\\', "/"));
        if path.is_file() && include.get("ros_pkg").is_none() {
            found.push(path);
            continue;
        }
        let package = include.get("ros_pkg").map(|name| format!(" of the ROS package `{name}`")).unwrap_or_default();
        let mut problem =
            Problem::warning(&file.display().to_string(), format!("the included `{written}`{package} isn't here"));
        problem.position = include.position;
        problems.push(problem.with_fix("import that file into the same project"));
    }
    found
}

/// What all the files say of subtrees. What they say of other nodes goes into the draft.
#[derive(Default)]
pub(super) struct Models<'a> {
    /// Each node's ports with their defaults, by its id.
    ports: HashMap<&'a str, Vec<&'a Element>>,
    /// The ids of the game's conditions.
    conditions: HashSet<&'a str>,
    trees: Vec<&'a Element>,
    /// Each tree's, by its id.
    abilities: HashMap<&'a str, Abilities>,
    /// The ids of the trees that some tree calls.
    called: HashSet<&'a str>,
}

/// A node's kind, whether it is written `<Kind/>` or `<Action ID="Kind"/>`.
fn id_of(element: &Element) -> &str {
    role(&element.tag).and(element.get("ID")).unwrap_or(&element.tag)
}

fn is_call(element: &Element) -> bool {
    matches!(id_of(element), "SubTree" | "SubTreePlus")
}

/// A tree's top nodes. Old versions of Groot put a `Root` around them.
fn tops(tree: &Element) -> impl Iterator<Item = &Element> {
    tree.children.iter().flat_map(|top| if top.tag == "Root" { &top.children } else { std::slice::from_ref(top) })
}

fn role(tag: &str) -> Option<Role> {
    match tag {
        "Action" => Some(Role::Action),
        "Condition" => Some(Role::Condition),
        "Decorator" => Some(Role::Decorator),
        "Control" => Some(Role::Composite),
        _ => None,
    }
}

fn port_type(name: &str) -> Option<Type> {
    let name = name.replace("std::", "");
    if let Some(item) = name.strip_prefix("vector<") {
        return port_type(item.split([',', '>']).next()?.trim())
            .filter(|item| item.item().is_none())
            .map(|item| Type::List(Box::new(item)));
    }
    match name
        .trim_end_matches("_t")
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .trim_start_matches("unsigned ")
    {
        "bool" => Some(Type::Bool),
        "int" | "uint" | "long" | "long long" | "short" | "size" | "unsigned" | "chrono::milliseconds" => {
            Some(Type::Int)
        }
        "float" | "double" => Some(Type::Float),
        "string" => Some(Type::String),
        _ => None,
    }
}

impl<'a> Models<'a> {
    pub fn read(&mut self, document: &'a Element, draft: &mut Draft) {
        let is_version_4 = Version::of(document) == Version::Four;
        for model in sections(document, "TreeNodesModel").flat_map(|models| &models.children) {
            let Some(id) = model.get("ID") else { continue };
            let ports = model.children.iter().filter(|child| child.get("name").is_some());
            self.ports.entry(id).or_default().extend(ports.clone());
            let Some(role) = role(&model.tag).filter(|_| !built_in::is_built_in(id, is_version_4)) else {
                continue;
            };
            if role == Role::Condition {
                self.conditions.insert(id);
            }
            let custom = draft.kinds.entry(id.to_owned()).or_default();
            custom.role = Some(role);
            custom.help = help_of(model);
            for port in ports {
                custom.ports.entry(port.attributes["name"].clone()).or_insert_with(|| read_port(port));
            }
        }
        self.trees.extend(sections(document, "BehaviorTree"));
    }
}

/// Each version of Groot has its own place for it.
fn help_of(model: &Element) -> String {
    let mut metadata = model.all("MetadataFields").flat_map(|fields| &fields.children);
    let in_metadata = metadata.find_map(|field| field.get("description"));
    let in_child = model.all("description").next().map(|description| description.text.trim());
    in_metadata.or(in_child).or(model.get("description")).map_or_else(|| model.comments.join("\n"), str::to_owned)
}

fn read_port(port: &Element) -> Port {
    Port {
        ty: port.get("type").and_then(port_type),
        // A C++ object that trees only pass along is a handle to us.
        likely: port.get("type").filter(|name| !name.contains("Any")).map(|_| Type::Entity),
        direction: Some(match port.tag.as_str() {
            "output_port" => Direction::Out,
            "inout_port" | "bidirectional_port" => Direction::InOut,
            _ => Direction::In,
        }),
        default: port.get("default").filter(|text| !text.starts_with('{') && *text != "=").map(Into::into),
        help: port.text.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

pub(super) fn read_trees(document: &Element, source: &Path, models: &Models, draft: &mut Draft) {
    let version = Version::of(document);
    for tree in sections(document, "BehaviorTree") {
        let id = tree.get("ID").map_or_else(|| source.file_stem().unwrap_or_default().to_string_lossy(), Into::into);
        let around = document.children.iter().filter(|root| root.tag != tree.tag).flat_map(|root| &root.comments);
        let help = tree.get("_description").into_iter().chain(around.chain(&tree.comments).map(String::as_str));
        let mut doc = TreeDoc { help: help.collect::<Vec<_>>().join("\n"), ..TreeDoc::default() };
        let mut converter = Converter { draft, models, version, plain_keys: plain_keys(tree), above: Above::default() };
        for top in tops(tree) {
            let node = converter.top(top, models.called.contains(&*id));
            match doc.root {
                None => doc.root = Some(Arc::new(node)),
                Some(_) => {
                    add_loose(&mut doc, node.warned("a tree has one top node, so this second one is unconnected"))
                }
            }
        }
        draft.trees.push(DraftTree {
            id: id.to_string(),
            name: id.into(),
            source: source.to_owned(),
            language: Language::BehaviorTreeCpp,
            doc,
        });
    }
}

//! Classic Behavior3 JSON: one tree, a project, or a `.b3` file around a project.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::Draft;
use super::draft::{DraftTree, Port, add_loose, items, text};
use super::idioms::{numeric, whole};
use crate::{Arg, Direction, Json, MAX_DEPTH, MAX_NODES, Node, Outcome, Role, TreeDoc, UnknownFields};

fn project(json: &Json) -> &Json {
    json.get("data").unwrap_or(json)
}

fn trees(json: &Json) -> &[Json] {
    project(json)["trees"].as_array().map_or(std::slice::from_ref(project(json)), Vec::as_slice)
}

/// The descriptions of the game's nodes.
fn models(json: &Json) -> impl Iterator<Item = &Json> {
    let lists = trees(json).iter().chain([project(json)]).map(|owner| &owner["custom_nodes"]).chain([json]);
    lists.flat_map(items).filter(|model| model["name"].is_string() && model["category"].is_string())
}

fn is_tree(json: &Json) -> bool {
    json["nodes"].is_object() && json.get("root").is_some_and(|root| !root.is_object())
}

pub(super) fn recognises(json: &Json) -> bool {
    trees(json).iter().any(is_tree) || models(json).next().is_some()
}

/// Old versions of the editor have both fields, and mean the same by them.
fn properties(json: &Json) -> UnknownFields {
    ["parameters", "properties"]
        .iter()
        .filter_map(|field| json[field].as_object())
        .flatten()
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

fn role(json: &Json) -> Option<Role> {
    serde_json::from_value(text(json, "category").to_lowercase().into()).ok()
}

pub(super) fn read_models(json: &Json, draft: &mut Draft) {
    let is_built_in = |name| built_in(&mut Draft::default(), name, &mut UnknownFields::new(), Vec::new()).is_ok();
    for model in models(json).filter(|model| !is_built_in(text(model, "name"))) {
        let custom = draft.kinds.entry(text(model, "name").to_owned()).or_default();
        custom.role = role(model);
        custom.help = text(model, "description").to_owned();
        // A title with `<property>` in it is a pattern, and our labels show the arguments anyway.
        if text(model, "title") != text(model, "name") && !text(model, "title").contains('<') {
            custom.title = text(model, "title").to_owned();
        }
        for (name, default) in properties(model) {
            let port = Port { direction: Some(Direction::In), default: Some(default), ..Port::default() };
            custom.ports.insert(name, port);
        }
    }
}

pub(super) fn read_trees(json: &Json, source: &Path, draft: &mut Draft) {
    let ids: HashSet<&str> = trees(json).iter().filter_map(|tree| tree["id"].as_str()).collect();
    for tree in trees(json).iter().filter(|tree| is_tree(tree)) {
        let settings = properties(tree).into_iter().map(|(name, value)| format!("\n{name}: {value}"));
        let mut doc = TreeDoc {
            help: (text(tree, "description").to_owned() + &settings.collect::<String>()).trim().to_owned(),
            ..TreeDoc::default()
        };
        let mut reader = Reader { draft, nodes: &tree["nodes"], trees: &ids, used: HashSet::new(), path: Vec::new() };
        doc.root = tree["root"].as_str().map(|root| Arc::new(reader.node(root)));
        let nodes = || tree["nodes"].as_object().into_iter().flatten();
        let wired: HashSet<&str> = nodes().flat_map(|(_, node)| children(node)).collect();
        // The tops of unconnected branches first, and then whatever only a cycle holds.
        for (id, _) in nodes().filter(|(id, _)| !wired.contains(id.as_str())).chain(nodes()) {
            if !reader.used.contains(id.as_str()) {
                add_loose(&mut doc, reader.node(id));
            }
        }
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        let name = Some(text(tree, "title")).filter(|title| !title.is_empty()).unwrap_or(&stem).to_owned();
        let id = tree["id"].as_str().unwrap_or(&name).to_owned();
        draft.trees.push(DraftTree { id, name, source: source.to_owned(), is_textual: false, doc });
    }
}

fn children(node: &Json) -> impl Iterator<Item = &str> {
    items(&node["children"]).iter().chain([&node["child"]]).filter_map(Json::as_str)
}

struct Reader<'a> {
    draft: &'a mut Draft,
    /// The tree's nodes, by id.
    nodes: &'a Json,
    /// The ids of the file's trees.
    trees: &'a HashSet<&'a str>,
    /// The ids of the nodes that have been read.
    used: HashSet<&'a str>,
    /// The ids of the nodes above the one that is being read.
    path: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn node(&mut self, id: &'a str) -> Node {
        let json = &self.nodes[id];
        let is_repeat = !self.used.insert(id);
        // A node with two parents is copied, which could multiply without end.
        let is_too_much = self.path.len() > MAX_DEPTH || (is_repeat && self.draft.made_count > MAX_NODES / 4);
        if !json.is_object() || self.path.contains(&id) || is_too_much {
            let warning = format!("this stands for `{id}`, which is missing, holds itself, or repeats too often");
            return self.draft.node("fail", []).warned(warning);
        }
        self.path.push(id);
        let children = children(json).map(|child| self.node(child)).collect();
        self.path.pop();

        let mut node = self.convert(json, children);
        self.copy_title_and_description(json, &mut node);
        node
    }

    fn convert(&mut self, json: &Json, children: Vec<Node>) -> Node {
        let name = text(json, "name");
        let mut properties = properties(json);
        let mut node = match built_in(self.draft, name, &mut properties, children) {
            Ok(node) => node,
            Err(children) if children.is_empty() && (self.trees.contains(name) || json["category"] == "tree") => {
                self.draft.call(name, true)
            }
            Err(children) => {
                let mut node = self.draft.custom(name, children);
                node.args.extend(properties.into_iter().map(|(name, value)| (name, Arg::Literal(value))));
                self.draft.kinds[name].role = self.draft.kinds[name].role.or(role(json));
                return node;
            }
        };
        for (name, value) in properties {
            node = node.with_leftover(&name, &value.to_string());
        }
        node
    }

    /// Leaves out those that only repeat the kind's.
    fn copy_title_and_description(&self, json: &Json, node: &mut Node) {
        let name = text(json, "name");
        let title = text(json, "title");
        let custom = self.draft.kinds.get(name);
        let has_stock_title =
            title == name || title.replace(' ', "") == name || custom.is_some_and(|custom| custom.title == title);
        if !has_stock_title {
            node.name = title.to_owned();
            for (property, value) in properties(json) {
                node.name = node.name.replace(&format!("<{property}>"), value.to_string().trim_matches('"'));
            }
        }
        if custom.is_none_or(|custom| custom.help != text(json, "description")) {
            node.add_comment(text(json, "description"));
        }
    }
}

/// Gives the children back if `name` is no node of Behavior3's own.
fn built_in(
    draft: &mut Draft,
    name: &str,
    properties: &mut UnknownFields,
    children: Vec<Node>,
) -> Result<Node, Vec<Node>> {
    let mut take = |name: &str, otherwise: i64| Arg::Literal(properties.shift_remove(name).unwrap_or(otherwise.into()));
    // Its loops take a limit of 0 as none.
    let limit = |rounds: Arg| if whole(&rounds) == Some(0) { Arg::Literal((-1).into()) } else { rounds };
    Ok(match name {
        "Sequence" | "MemSequence" if children.is_empty() => draft.node("succeed", []),
        "Priority" | "MemPriority" if children.is_empty() => draft.node("fail", []),
        "Sequence" => draft.node("reactive_sequence", children),
        "Priority" => draft.node("reactive_selector", children),
        "MemSequence" => draft.node("sequence", children),
        "MemPriority" => draft.node("selector", children),
        "Inverter" => draft.node("invert", children),
        "Succeeder" if children.is_empty() => draft.node("succeed", []),
        "Failer" if children.is_empty() => draft.node("fail", []),
        "Runner" => draft.node("run_forever", children),
        "Error" => draft.node("fail", children).warned("there is no Error status, so this fails"),
        "Wait" => draft.timed("wait", take("milliseconds", 0), children),
        "MaxTime" => draft.timed("timeout", take("maxTime", 0), children),
        "RepeatUntilFailure" => draft.repeat_at_most(Outcome::Failure, limit(take("maxLoop", -1)), children),
        "RepeatUntilSuccess" => draft.repeat_at_most(Outcome::Success, limit(take("maxLoop", -1)), children),
        "Limiter" => draft.node("use_limit", children).with_arg("times", numeric(take("maxLoop", 1))).warned(
            "this limit holds for the agent's life; behavior3js starts its count again each time the node opens",
        ),
        "Repeater" => match limit(take("maxLoop", -1)) {
            rounds if whole(&rounds).is_some_and(|rounds| rounds < 0) => {
                draft.node("repeat_forever", children).with("same_tick", true)
            }
            rounds => {
                // It goes on after a failure, and gives the last round's result.
                let worked = draft.private_key("worked");
                let child = draft.in_turn(children);
                let success = draft.set(&worked, "true");
                let failure = draft.set(&worked, "false");
                let round = draft.node("if_else", [child, success, failure]);
                let steps = [draft.repeat_at_most(Outcome::Failure, rounds, vec![round]), draft.condition(&worked)];
                draft.node("sequence", steps)
            }
        },
        _ => return Err(children),
    })
}

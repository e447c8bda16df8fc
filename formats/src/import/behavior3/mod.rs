//! Classic Behavior3 JSON: one tree, a project, or a `.b3` file around a project.

mod built_in;
mod resume;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use built_in::built_in;
use resume::Resumption;

use super::Draft;
use super::draft::{DraftTree, Port, add_loose, items, text};
use super::script::Language;
use crate::{Arg, Direction, Json, MAX_DEPTH, MAX_NODES, Node, Role, TreeDoc, UnknownFields};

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
    let is_built_in = |name| built_in(&mut Draft::default(), name, &mut UnknownFields::new(), Vec::new(), None).is_ok();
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
        doc.root = tree["root"].as_str().map(|root| Arc::new(reader.node(root, None)));
        let nodes = || tree["nodes"].as_object().into_iter().flatten();
        let wired: HashSet<&str> = nodes().flat_map(|(_, node)| children(node)).collect();
        // The tops of unconnected branches first, and then whatever only a cycle holds.
        for (id, _) in nodes().filter(|(id, _)| !wired.contains(id.as_str())).chain(nodes()) {
            if !reader.used.contains(id.as_str()) {
                add_loose(&mut doc, reader.node(id, None));
            }
        }
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        let name = Some(text(tree, "title")).filter(|title| !title.is_empty()).unwrap_or(&stem).to_owned();
        let id = tree["id"].as_str().unwrap_or(&name).to_owned();
        draft.trees.push(DraftTree { id, name, source: source.to_owned(), language: Language::LuaOrJavaScript, doc });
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
    /// `progress` is the key in which it keeps its place, if it must outlast an abort.
    fn node(&mut self, id: &'a str, progress: Option<&str>) -> Node {
        let json = &self.nodes[id];
        let is_repeat = !self.used.insert(id);
        // A node with two parents is copied, which could multiply without end.
        let is_too_much = self.path.len() > MAX_DEPTH || (is_repeat && self.draft.made_count > MAX_NODES / 4);
        if !json.is_object() || self.path.contains(&id) || is_too_much {
            let warning = format!("this stands for `{id}`, which is missing, holds itself, or repeats too often");
            return self.draft.node("fail", []).warned(warning);
        }
        let is_in_loop = self.path.iter().any(|above| text(&self.nodes[above], "name").starts_with("Repeat"));
        let mut resumption = Resumption::under(text(json, "name"), is_in_loop);
        let mut branches = Vec::new();
        self.path.push(id);
        for child in children(json) {
            let progress = resumption.key_for(&self.nodes[child], self.draft);
            let branch = self.node(child, progress.as_deref());
            branches.push(resumption.add(branch, &self.nodes[child], progress, self.draft));
        }
        self.path.pop();

        let branches = resumption.marking_the_running(branches, self.draft);
        let mut node = self.convert(json, branches, progress);
        self.copy_title_and_description(json, &mut node);
        resumption.finish(node, self.draft)
    }

    fn convert(&mut self, json: &Json, children: Vec<Node>, progress: Option<&str>) -> Node {
        let name = text(json, "name");
        let mut properties = properties(json);
        let mut node = match built_in(self.draft, name, &mut properties, children, progress) {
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

//! The JSON of behavior3lua, behavior3-ts and their editor, and its `.b3-setting` file of node descriptions.

mod built_in;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use built_in::built_in;

use super::Draft;
use super::draft::{DraftTree, Port, add_loose, items, text};
use super::input::identity;
use super::script::Language;
use super::types::is_blank;
use crate::{Arg, Direction, Json, Node, Role, TreeDoc, Type};

/// How many folders up from a tree its workspace's own may be.
const WORKSPACE_DEPTH: usize = 4;
/// Each case of a switch adds a level to the tree.
const MAX_CASES: usize = 100;
/// Its built-in nodes that we have an equivalent for.
const TRANSLATED: &str = "Sequence Selector Parallel Race IfElse Switch Case Invert Inverter Not AlwaysSuccess AlwaysFail \
    AlwaysFailure AlwaysRunning JustSuccess JustFailure Once Repeat RepeatUntilSuccess RetryUntilSuccess RepeatUntilFailure \
    RetryUntilFailure Timeout Wait Check Calculate Let Log ForEach Push";
/// Its built-in nodes that the game must implement.
const UNTRANSLATED: &str = "Assert Clear Cmp Concat Delay Filter GetField Includes Index IsNull IsStatus Listen Loop Math \
    NotNull Now Random RandomIndex SetField WaitForEvent Watchdog";

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

pub(super) fn recognises(json: &Json) -> bool {
    let is_model = |model: &Json| model["name"].is_string() && model["type"].is_string();
    json["root"]["name"].is_string() || (!items(json).is_empty() && items(json).iter().all(is_model))
}

fn called_file(node: &Json, source: &Path) -> Option<PathBuf> {
    let path = Some(text(node, "path")).filter(|path| !path.is_empty())?.replace('\\', "/");
    source
        .ancestors()
        .skip(1)
        .take(WORKSPACE_DEPTH)
        .map(|folder| crate::on_disk(folder, &path))
        .find(|file| file.is_file())
}

/// The nearest settings file, and the trees that this one calls.
pub(super) fn companions(json: &Json, source: &Path) -> Vec<PathBuf> {
    let entries = source.ancestors().skip(1).take(WORKSPACE_DEPTH).flat_map(std::fs::read_dir).flatten().flatten();
    let settings = entries
        .map(|entry| entry.path())
        .find(|path| path.extension().is_some_and(|extension| extension == "b3-setting"));
    let mut found = Vec::from_iter(settings.filter(|_| json.is_object()));
    let mut nodes = vec![&json["root"]];
    while let Some(node) = nodes.pop() {
        found.extend(called_file(node, source));
        nodes.extend(items(&node["children"]));
    }
    found
}

/// Inputs and outputs have only a place and a caption, so they are named `input`, `input2` and so on.
fn port_name(list: &str, index: usize) -> String {
    if index == 0 { list.to_owned() } else { format!("{list}{}", index + 1) }
}

/// An argument's name, clear of those of the inputs and outputs.
fn arg_name(name: &str) -> String {
    let is_taken = matches!(name.trim_end_matches(|letter: char| letter.is_ascii_digit()), "input" | "output");
    if is_taken { format!("{name}_arg") } else { name.to_owned() }
}

fn variable_port(list: &str, help: &str) -> Port {
    let direction = Some(if list == "input" { Direction::In } else { Direction::Out });
    Port { likely: Some(Type::Entity), direction, help: help.to_owned(), ..Port::default() }
}

fn arg_type(name: &str) -> Option<Type> {
    match name.trim_end_matches('?') {
        "int" => Some(Type::Int),
        "float" => Some(Type::Float),
        "bool" | "boolean" => Some(Type::Bool),
        "string" | "code" | "expr" | "lua" => Some(Type::String),
        other => arg_type(other.strip_suffix("[]").filter(|item| !item.contains('['))?)
            .map(|item| Type::List(Box::new(item))),
    }
}

pub(super) fn read_models(json: &Json, draft: &mut Draft) {
    for model in items(json).iter().filter(|model| !is_in(TRANSLATED, text(model, "name"))) {
        let custom = draft.kinds.entry(text(model, "name").to_owned()).or_default();
        custom.role = serde_json::from_value(text(model, "type").to_lowercase().into()).ok().or(Some(Role::Action));
        // Some of its own nodes are listed as actions and do run a child. Newer files say how many a node takes.
        custom.is_leaf = matches!(custom.role, Some(Role::Action | Role::Condition))
            && model["children"].as_i64().is_none_or(|count| count == 0)
            && !is_in(UNTRANSLATED, text(model, "name"));
        custom.title = text(model, "desc").to_owned();
        custom.help = text(model, "doc").trim().to_owned();
        for list in ["input", "output"] {
            for (index, caption) in items(&model[list]).iter().enumerate() {
                custom.ports.insert(port_name(list, index), variable_port(list, caption.as_str().unwrap_or_default()));
            }
        }
        for arg in items(&model["args"]).iter().filter(|arg| arg["name"].is_string()) {
            let port = Port {
                ty: arg_type(text(arg, "type")),
                likely: None,
                direction: Some(Direction::In),
                default: arg.get("default").cloned(),
                help: text(arg, "desc").to_owned(),
            };
            custom.ports.insert(arg_name(text(arg, "name")), port);
        }
    }
}

pub(super) fn read_tree(json: &Json, source: &Path, draft: &mut Draft) {
    let Some(root) = json.get("root") else { return };
    let variables = items(&json["vars"]).iter().map(|key| format!("\n{}: {}", text(key, "name"), text(key, "desc")));
    let help = (text(json, "desc").to_owned() + &variables.collect::<String>()).trim().to_owned();
    let mut reader = Reader { draft, source, doc: TreeDoc { help, ..TreeDoc::default() } };
    reader.doc.root = Some(Arc::new(reader.node(root)));
    let doc = reader.doc;
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    let name = Some(text(json, "name")).filter(|name| !name.is_empty()).unwrap_or(&stem).to_owned();
    draft.trees.push(DraftTree {
        id: source.display().to_string(),
        name,
        source: source.to_owned(),
        language: Language::LuaOrJavaScript,
        doc,
    });
}

struct Reader<'a> {
    draft: &'a mut Draft,
    source: &'a Path,
    doc: TreeDoc,
}

/// A node's arguments, inputs and outputs. Each is taken out as it is used.
struct Given(indexmap::IndexMap<String, Arg>);

impl Given {
    fn of(node: &Json) -> Self {
        let mut given = indexmap::IndexMap::new();
        for list in ["input", "output"] {
            for (index, key) in items(&node[list]).iter().enumerate() {
                if let Some(key) = key.as_str().filter(|key| !key.is_empty()) {
                    given.insert(port_name(list, index), Arg::Key(key.to_owned()));
                }
            }
        }
        for (name, value) in node["args"].as_object().into_iter().flatten() {
            if !is_blank(value) {
                given.insert(arg_name(name), Arg::Literal(value.clone()));
            }
        }
        Self(given)
    }

    /// Takes out all of `names`, and gives the first that was there.
    fn take(&mut self, names: &[&str]) -> Option<Arg> {
        names.iter().filter_map(|name| self.0.shift_remove(*name)).reduce(|first, _| first)
    }

    fn text(&mut self, name: &str) -> Option<String> {
        match self.take(&[name])? {
            Arg::Key(text) | Arg::Expr(text) | Arg::Literal(Json::String(text)) => Some(text),
            Arg::Literal(other) => Some(other.to_string()),
        }
    }
}

impl Reader<'_> {
    fn node(&mut self, json: &Json) -> Node {
        let name = text(json, "name");
        let path = text(json, "path");
        let mut node = match called_file(json, self.source) {
            Some(file) => self.draft.call(&identity(&file).display().to_string(), true),
            // An export holds its subtrees' nodes itself.
            None if !path.is_empty() && items(&json["children"]).is_empty() => {
                self.draft.call(path.trim_end_matches(".json"), true)
            }
            None if name == "Switch"
                && let Some(switch) = self.switch(items(&json["children"])) =>
            {
                switch
            }
            None => {
                let mut children: Vec<Node> = items(&json["children"]).iter().map(|child| self.node(child)).collect();
                self.set_disabled_aside(name, &mut children);
                let mut unused = Given::of(json);
                match built_in(self.draft, name, &mut unused, &mut children) {
                    Some(node) => self.with_leftovers(node, unused, children),
                    None => self.custom(name, Given::of(json), children),
                }
            }
        };
        node.name = text(json, "desc").to_owned();
        node.disabled = json["disabled"] == true;
        node
    }

    /// A disabled child is dropped as the tree loads, and the next takes its place. It stays where places don't matter.
    fn set_disabled_aside(&mut self, name: &str, children: &mut Vec<Node>) {
        let ignores_places = matches!(name, "Sequence" | "Selector" | "Parallel" | "Race") || !is_in(TRANSLATED, name);
        if ignores_places && children.iter().any(|child| !child.disabled) {
            return;
        }
        for child in children.extract_if(.., |child| child.disabled) {
            add_loose(&mut self.doc, child);
        }
    }

    fn with_leftovers(&mut self, mut node: Node, unused: Given, children: Vec<Node>) -> Node {
        for (name, arg) in unused.0 {
            match (name.as_str(), Json::from(arg).to_string()) {
                ("level", level) => node.add_comment(&format!("level: {level}")),
                (name, value) => node = node.with_leftover(name, &value),
            }
        }
        for child in children {
            add_loose(&mut self.doc, child.warned("its parent never ran this extra child"));
        }
        node
    }

    fn custom(&mut self, name: &str, given: Given, mut children: Vec<Node>) -> Node {
        if self.draft.kinds.get(name).is_some_and(|custom| custom.is_leaf) {
            for child in children.drain(..) {
                add_loose(
                    &mut self.doc,
                    child.warned(format!("`{name}` is no decorator or composite, so this child of it is unconnected")),
                );
            }
        }
        let is_built_in = is_in(TRANSLATED, name) || is_in(UNTRANSLATED, name);
        let node =
            if is_built_in { self.draft.left_to_game(name, children) } else { self.draft.custom(name, children) };
        for (port, _) in given.0.iter().filter(|(_, arg)| matches!(arg, Arg::Key(_))) {
            let list = port.trim_end_matches(|letter: char| letter.is_ascii_digit());
            self.draft.kinds[name].ports.entry(port.clone()).or_insert_with(|| variable_port(list, ""));
        }
        Node { args: given.0, ..node }
    }

    /// A chain of `if_else` nodes. None unless every case is a test and a branch.
    fn switch(&mut self, cases: &[Json]) -> Option<Node> {
        let is_plain =
            |case: &Json| case["name"] == "Case" && case["disabled"] != true && items(&case["children"]).len() == 2;
        if cases.is_empty() || cases.len() >= MAX_CASES || !cases.iter().all(is_plain) {
            return None;
        }
        let mut later = None;
        for case in cases.iter().rev() {
            let branches: Vec<Node> =
                items(&case["children"]).iter().map(|child| self.node(child)).chain(later).collect();
            later = Some(Node { name: text(case, "desc").to_owned(), ..self.draft.node("if_else", branches) });
        }
        Some(self.draft.node("sequence", later))
    }
}

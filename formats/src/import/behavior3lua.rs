//! The JSON of behavior3lua, behavior3-ts and their editor, and its `.b3-setting` file of node descriptions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{DraftTree, Port, add_loose, items, text};
use super::idioms::{number, numeric, takes_time, whole};
use super::input::identity;
use super::script::Language;
use super::types::is_blank;
use super::{Draft, script};
use crate::expression::is_name;
use crate::{Arg, Direction, Json, Node, Outcome, Role, TreeDoc, Type};

/// How many folders up from a tree its workspace's own may be.
const WORKSPACE_DEPTH: usize = 4;
/// Each case of a switch adds a level to the tree.
const MAX_CASES: usize = 100;
/// Its `Wait` always lasts into the next tick, and ours does unless it is for 0 seconds.
const SHORTEST_WAIT: f64 = 0.001;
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
            Arg::Key(text) | Arg::Literal(Json::String(text)) => Some(text),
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
                match self.built_in(name, &mut unused, &mut children) {
                    Some(node) => self.with_leftovers(node, unused, children),
                    None => self.custom(name, Given::of(json), children),
                }
            }
        };
        node.name = text(json, "desc").to_owned();
        node.disabled = json["disabled"] == true;
        node
    }

    /// A disabled child is dropped as the tree loads, so the next takes its place. It can stay where places don't matter.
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

    /// Takes the arguments that it uses, and the children that it runs. If it gives None, it has taken no child.
    fn built_in(&mut self, name: &str, given: &mut Given, children: &mut Vec<Node>) -> Option<Node> {
        let draft = &mut *self.draft;
        let is_leaf = children.is_empty();
        let mut take = |count: usize| children.drain(..count.min(children.len())).collect::<Vec<_>>();
        Some(match (name, is_leaf) {
            ("Sequence" | "AlwaysSuccess" | "JustSuccess" | "Parallel", true) => draft.node("succeed", []),
            ("Selector" | "AlwaysFail" | "AlwaysFailure" | "JustFailure", true) => draft.node("fail", []),
            ("AlwaysRunning", true) => draft.node("run_forever", []),
            ("Check", _) => draft.condition(&given.text("value")?),
            ("Calculate", _) => draft.set(&given.text("output")?, &given.text("value")?),
            ("Let", _) => {
                let value = match given.take(&["input", "value"])? {
                    Arg::Key(key) => script::key(&key),
                    Arg::Literal(Json::String(text)) => script::quoted(&text),
                    Arg::Literal(json) => (json.is_number() || json.is_boolean()).then(|| json.to_string())?,
                };
                draft.set(&given.text("output")?, &value)
            }
            ("Push", _) => {
                let list = given.text("input")?;
                let item = given.text("input2")?;
                draft.node("push", []).with("list", list).with("value", script::key(&item))
            }
            ("Log", _) => {
                let log = draft.node("log", []).with("message", given.text("message").unwrap_or_default());
                match given.text("input") {
                    Some(key) if is_name(&key) => log.with("value", key),
                    _ => log,
                }
            }
            ("Wait", _) => {
                let time = given.take(&["input", "time"])?;
                let is_zero = number(&time).is_some_and(|time| time <= 0.0);
                let seconds = if is_zero { Arg::Literal(SHORTEST_WAIT.into()) } else { numeric(time) };
                let wait = draft.node("wait", []).with_arg("seconds", seconds);
                match given.take(&["random"]).as_ref().and_then(number) {
                    Some(spread) => wait.with("jitter", spread / 2.0),
                    None => wait,
                }
            }
            (_, true) => return None,
            ("Sequence", _) => draft.node("sequence", take(usize::MAX)),
            ("Selector", _) => draft.node("selector", take(usize::MAX)),
            ("Race", _) => draft.node("parallel", take(usize::MAX)).with("successes", 1),
            ("Parallel", _) => {
                let lanes = draft.force_each_to_succeed(take(usize::MAX));
                draft
                    .node("parallel", lanes)
                    .warned("these run side by side; early versions of behavior3lua ran them in turn")
            }
            ("IfElse", _) => draft.node("if_else", take(3)),
            ("Invert" | "Inverter" | "Not", _) => draft.node("invert", take(1)),
            ("AlwaysSuccess", _) => draft.node("force_success", take(1)),
            ("AlwaysFail" | "AlwaysFailure", _) => draft.node("force_failure", take(1)),
            ("AlwaysRunning", _) => draft.node("repeat_forever", take(1)),
            ("Once", _) => {
                let done = draft.private_key("done");
                let steps = [draft.force_each_to_succeed(take(1)), vec![draft.set(&done, "true")]].concat();
                let once = draft.in_turn(steps);
                draft.unless(&done, false, once)
            }
            ("Timeout", _) => {
                let seconds = numeric(given.take(&["input", "time"])?);
                draft.node("timeout", take(1)).with_arg("seconds", seconds)
            }
            ("Repeat", _) => counted(draft, Outcome::Failure, given.take(&["input", "count"])?, take(1)),
            ("ForEach", _) => {
                let list = given.text("input")?;
                let item = given.text("output")?;
                draft.node("for_each", take(1)).with("list", list).with("item", item)
            }
            ("RepeatUntilSuccess" | "RetryUntilSuccess" | "RepeatUntilFailure" | "RetryUntilFailure", _) => {
                let attempts = given.take(&["input", "maxLoop", "count"]);
                let child = if name.ends_with("Success") { take(1) } else { vec![draft.node("invert", take(1))] };
                let may_hang = child.iter().any(starts_with_if_else);
                let node = until_success(draft, attempts, child);
                if may_hang {
                    node.warned("this tries again; in behavior3lua an `IfElse` that starts a later attempt never ends")
                } else {
                    node
                }
            }
            _ => return None,
        })
    }
}

fn starts_with_if_else(branch: &Node) -> bool {
    // The `set` nodes in front may be ones that the import has added.
    let first = branch.children.iter().find(|child| !child.disabled && child.kind != "set");
    branch.kind == "if_else" || first.is_some_and(|child| starts_with_if_else(child))
}

fn counted(draft: &mut Draft, until: Outcome, rounds: Arg, children: Vec<Node>) -> Node {
    let node = draft.repeat_at_most(until, rounds.clone(), children);
    let Arg::Key(key) = rounds else { return node };
    node.warned(format!("`{key}` is read only as the loop starts"))
}

/// After an attempt that fails at once it waits a tick. After one that took time it goes straight on.
fn until_success(draft: &mut Draft, attempts: Option<Arg>, children: Vec<Node>) -> Node {
    if attempts.is_none() && !children.iter().any(|child| takes_time(child, draft)) {
        return draft.node("repeat_until_success", children);
    }
    let at_once = draft.private_key("at_once");
    let child = draft.in_turn(children);
    let attempt = draft.after_setting(&at_once, "true", child);
    let pause = draft.node("wait_until", []).with("when", script::not(&at_once));
    let pause = draft.node("force_failure", [pause]);
    let round = draft.node("selector", [attempt, pause]);
    let node = match attempts {
        None => draft.node("repeat_until_success", [round]).with("same_tick", true),
        // The limit is looked at only after an attempt.
        Some(limit) if whole(&limit).is_some_and(|limit| limit < 1) => round,
        Some(limit) => counted(draft, Outcome::Success, limit, vec![round]),
    };
    draft.setting_each_tick(&at_once, "false", node)
}

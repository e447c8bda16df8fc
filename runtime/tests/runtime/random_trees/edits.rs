//! Random edits to a random project, such as a designer makes. Nodes keep their ids.

use fastrand::Rng;
use regraft::Runtime;
use serde_json::{Value as Json, json};

use super::writer::Writer;
use super::{TREE_NAMES, Trees, keys, settings};
use crate::game::Game;
use crate::notation;

/// The id of a branch that edits may move or remove, and don't look into.
pub const SEALED: &str = "sealed";

impl Trees {
    /// Makes one edit that leaves no error, reloads it in `runtime`, and describes the project after it.
    pub fn edit_in(&mut self, runtime: &mut Runtime<Game>, random: &mut Rng) -> String {
        loop {
            let mut edited = self.clone();
            let path = edited.edit(random);
            edited.slow_loops_down();
            let mut project = edited.project();
            if all_trees_run(&project.load()) {
                assert_eq!(runtime.reload(project.0.remove_entry(&path)).problems, []);
                *self = edited;
                return format!("edited {path}:\n{self}");
            }
        }
    }

    /// Gives the path of the file that it has changed.
    fn edit(&mut self, random: &mut Rng) -> String {
        let name = if random.bool() { "main" } else { random.choice(TREE_NAMES).unwrap() };
        let file = self.files.get_mut(name).unwrap();
        match random.u8(..16) {
            0 => {
                self.settings = settings(random);
                return "regraft.json".to_owned();
            }
            1 if name == "main" => file["actor"] = keys::main_tree_header(random)["actor"].take(),
            1 => file["locals"] = keys::subtree_header(random)["locals"].take(),
            _ => edit_nodes(&mut file["root"], name, random),
        }
        format!("{name}.tree.json")
    }

    /// Makes an edit that can't affect any run.
    pub fn edit_harmlessly(&mut self, random: &mut Rng) {
        let file = self.files.get_mut(random.choice(TREE_NAMES).unwrap()).unwrap();
        let node = pick(&mut file["root"], random);
        let kind = node["kind"].as_str().unwrap();
        let has_free_places = ["sequence", "selector", "priority_list", "parallel"].contains(&kind);
        if has_free_places && random.bool() {
            let children = node["children"].as_array_mut().unwrap();
            children.insert(random.usize(..=children.len()), new_node("fail(@disabled: true)", random));
        } else if kind == "sequence" && node.pointer("/args/keep_progress").is_none() && !is_all_disabled(node) {
            node["children"].as_array_mut().unwrap().insert(0, new_node("succeed", random));
        } else if ["act", "wait"].contains(&kind) && node.get("tags").is_none() {
            wrap(node, new_node("sequence", random));
        } else {
            node["name"] = format!("Step {}", random.u8(..)).into();
        }
    }

    /// Moves a random branch of the main tree to a file of its own, if that needs nothing else changed.
    pub fn extract(&mut self, name: &str, random: &mut Rng) {
        let root = &mut self.files.get_mut("main").unwrap()["root"];
        let whole = root.clone();
        let node = pick(root, random);
        let text = node.to_string();
        // A jump stays within its file, and a slot inside a slot would get another path.
        let is_jumped_to_or_from = text.contains("\"target\"") || targets(&whole).iter().any(|id| contains(node, id));
        let has_slots = ["slot", "swap", "subtree"].iter().any(|kind| text.contains(&format!("\"kind\":\"{kind}\"")));
        if is_jumped_to_or_from || is_all_disabled(node) {
            return;
        }
        let site = if has_slots || random.bool() {
            format!(r#"subtree(tree: "{name}")"#)
        } else {
            format!(r#"slot(name: "{name}", default: "{name}")"#)
        };
        let site = new_node(&site, random);
        let ids = [&node["id"], &site["id"]].map(Json::clone);
        wrap(node, site);
        let mut file = keys::header_without_locals();
        file["root"] = node["children"].as_array_mut().unwrap().remove(0);
        redirect_transitions(root, &ids);
        self.files.insert(name.to_owned(), file);
    }

    /// With another child, a `same_tick` loop could go round until each tick's work is used up, which is only slow.
    pub fn slow_loops_down(&mut self) {
        self.change_nodes(|node| {
            if let Some(same_tick) = node.pointer_mut("/args/same_tick") {
                *same_tick = false.into();
            }
        });
    }

    /// Shows `change` every node of every tree.
    pub fn change_nodes(&mut self, mut change: impl FnMut(&mut Json)) {
        let mut nodes: Vec<_> = self.files.values_mut().map(|file| &mut file["root"]).collect();
        while let Some(node) = nodes.pop() {
            change(node);
            nodes.extend(node["children"].as_array_mut().unwrap());
        }
    }

    /// Puts a branch beside a random node of each tree.
    pub fn add_to_each(&mut self, branch: &Json, random: &mut Rng) {
        for file in self.files.values_mut() {
            let node = pick(&mut file["root"], random);
            wrap(node, new_node(random.choice(["sequence", "selector", "parallel"]).unwrap(), random));
            node["children"].as_array_mut().unwrap().insert(random.usize(..2), branch.clone());
        }
    }
}

fn all_trees_run(runtime: &Runtime<Game>) -> bool {
    TREE_NAMES.iter().all(|name| runtime.spawn(name, 0).is_ok())
}

fn is_all_disabled(node: &Json) -> bool {
    let children = node["children"].as_array().unwrap();
    node["disabled"] == true || (!children.is_empty() && children.iter().all(is_all_disabled))
}

fn edit_nodes(root: &mut Json, tree: &str, random: &mut Rng) {
    let moved = pick(root, random).clone();
    let node = pick(root, random);
    let child_count = if node["id"] == SEALED { 0 } else { node["children"].as_array().unwrap().len() };
    let position = random.usize(..child_count.max(1));
    match random.u8(..9) {
        0 if child_count > 1 => drop(node["children"].as_array_mut().unwrap().remove(position)),
        1 if child_count > 1 => random.shuffle(node["children"].as_array_mut().unwrap()),
        2 if child_count > 0 => *node = node["children"][position].take(),
        3 if child_count > 0 => node["children"].as_array_mut().unwrap().insert(position, new_branch(tree, 1, random)),
        4 => *node = new_branch(tree, 0, random),
        5 => node["disabled"] = (node["disabled"] != true).into(),
        6 if child_count > 0 => {
            // Another kind, or other arguments, under the same id.
            let other = new_branch(tree, 1, random);
            node["kind"] = other["kind"].clone();
            node["args"] = other.get("args").cloned().unwrap_or(json!({}));
        }
        7 if node["id"] != moved["id"] && !contains(&moved, &node["id"]) && !contains(node, &moved["id"]) => {
            let other = node.clone();
            *node = json!({ "id": "moving", "children": [] });
            *find(root, &moved["id"]).unwrap() = other;
            *find(root, &"moving".into()).unwrap() = moved;
        }
        _ => {
            let mut parent = new_branch(tree, 1, random);
            let children = parent["children"].as_array_mut().unwrap();
            if let Some(child) = random.choice(children) {
                let mut wrapped = node.take();
                wrapped["branch"] = child.get("branch").cloned().unwrap_or(json!({}));
                *child = wrapped;
                *node = parent;
            }
        }
    }
}

fn pick<'a>(mut node: &'a mut Json, random: &mut Rng) -> &'a mut Json {
    while node["id"] != SEALED && !node["children"].as_array().unwrap().is_empty() && random.u8(..4) > 0 {
        let children = node["children"].as_array_mut().unwrap();
        // A transition can't stand just anywhere. An edit may have left nothing else.
        children.sort_by_key(|child| child["kind"] == "transition");
        let count = children.iter().filter(|child| child["kind"] != "transition").count();
        node = &mut children[random.usize(..count.max(1))];
    }
    node
}

fn contains(node: &Json, id: &Json) -> bool {
    node["id"] == *id || node["children"].as_array().unwrap().iter().any(|child| contains(child, id))
}

/// The ids that the impulses in a branch jump to.
fn targets(node: &Json) -> Vec<Json> {
    let below = node["children"].as_array().unwrap().iter().flat_map(targets);
    below.chain(node["args"].get("target").cloned()).collect()
}

fn redirect_transitions(node: &mut Json, ids @ [old, new]: &[Json; 2]) {
    for end in ["/args/from", "/args/to"] {
        if let Some(state) = node.pointer_mut(end).filter(|state| *state == old) {
            state.clone_from(new);
        }
    }
    for child in node["children"].as_array_mut().unwrap() {
        redirect_transitions(child, ids);
    }
}

fn find<'a>(node: &'a mut Json, id: &Json) -> Option<&'a mut Json> {
    if node["id"] == *id {
        return Some(node);
    }
    node["children"].as_array_mut()?.iter_mut().find_map(|child| find(child, id))
}

/// What the node's parent asks of it passes to the `wrapper`.
fn wrap(node: &mut Json, mut wrapper: Json) {
    if let Some(branch) = node.as_object_mut().unwrap().remove("branch") {
        wrapper["branch"] = branch;
    }
    wrapper["children"] = json!([node.take()]);
    *node = wrapper;
}

fn new_node(text: &str, random: &mut Rng) -> Json {
    let mut node = notation::parse(text);
    node["id"] = format!("e{}", random.u32(..)).into();
    node["children"] = json!([]);
    node
}

fn new_branch(tree: &str, depth: u32, random: &mut Rng) -> Json {
    let prefix = format!("e{}n", random.u32(..));
    let text = Writer::new(random, &format!("{tree}.new"), "u", &[]).branch(depth).to_string();
    // The writer's ids are `n0`, `n1` and so on.
    (0..10)
        .fold(text, |text, digit| text.replace(&format!("\"n{digit}"), &format!("\"{prefix}{digit}")))
        .parse()
        .unwrap()
}

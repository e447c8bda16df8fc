//! One running copy of a tree's file: its keys, and how its nodes are built.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use regraft::Value;
use serde_json::{Value as Json, json};

use super::kinds;
use super::node::{Node, Phase};
use crate::random_trees::Trees;

/// A key's value. A contract key shares the cell of the outer key that it is bound to.
type Cell = Rc<RefCell<Value>>;

pub struct Tree {
    pub name: String,
    /// The tree that it is called or mounted in.
    outer: Option<Rc<Tree>>,
    /// The path of the innermost slot around it, or nothing.
    pub slot_path: String,
    files: Rc<BTreeMap<String, Json>>,
    keys: BTreeMap<String, Cell>,
    /// The first values of the keys that are its own.
    first_values: BTreeMap<String, Value>,
    /// Names the way to it from the main tree. Each time that it is swapped in there, the name is the same.
    pub place: String,
    /// The progress that its sequences keep, by id. So an impulse's branch shares it with the original.
    pub progress: RefCell<BTreeMap<String, usize>>,
    /// What belongs to the agent, by place and id. All its trees share this.
    pub memory: Rc<RefCell<BTreeMap<(String, String), f64>>>,
}

impl Tree {
    pub fn main(trees: &Trees) -> Rc<Self> {
        let mut tree = Self::without_keys("main", Rc::new(trees.files.clone()));
        tree.declare(&trees.settings["world"]);
        tree.declare(&trees.files["main"]["actor"]);
        Rc::new(tree)
    }

    /// A cold copy of the tree called `name`, to run in a slot or a subtree call.
    pub fn inside(site: &Node, name: &str, slot_path: String) -> Rc<Self> {
        let outer = &site.tree;
        let file = &outer.files[name];
        let mut tree = Self { outer: Some(outer.clone()), slot_path, ..Self::without_keys(name, outer.files.clone()) };
        tree.place = format!("{}/{} {name}", outer.place, site.json["id"]);
        tree.memory = outer.memory.clone();
        tree.keys = outer.keys.clone();
        for (key, stand_in) in entries(&site.json["remap"]) {
            if let Some(outer_key) = stand_in["key"].as_str() {
                tree.keys.insert(key.clone(), outer.keys[outer_key].clone());
            } else {
                tree.add_own_key(key, stand_in);
            }
        }
        tree.declare(&file["locals"]);
        Rc::new(tree)
    }

    fn without_keys(name: &str, files: Rc<BTreeMap<String, Json>>) -> Self {
        Self {
            name: name.to_owned(),
            outer: None,
            slot_path: String::new(),
            files,
            keys: BTreeMap::new(),
            first_values: BTreeMap::new(),
            place: String::new(),
            progress: RefCell::default(),
            memory: Rc::default(),
        }
    }

    fn declare(&mut self, keys: &Json) {
        for (name, key) in entries(keys) {
            self.add_own_key(name, &key["default"]);
        }
    }

    fn add_own_key(&mut self, name: &str, first_value: &Json) {
        let value = Value::from_json(first_value).unwrap();
        self.keys.insert(name.to_owned(), Rc::new(RefCell::new(value.clone())));
        self.first_values.insert(name.to_owned(), value);
    }

    pub fn read(&self, key: &str) -> Value {
        self.keys[key].borrow().clone()
    }

    pub fn write(&self, key: &str, value: Value) {
        self.keys[key].replace(value);
    }

    pub fn read_list(&self, key: &str) -> Vec<Value> {
        let Value::List(items) = self.read(key) else { panic!("`{key}` isn't a list") };
        items.to_vec()
    }

    /// Whether a key is a local, or stands for a literal.
    pub fn owns(&self, key: &str) -> bool {
        self.first_values.contains_key(key)
    }

    /// Whether what an `inner` tree calls `key` is one of this tree's own keys.
    pub fn stores(&self, inner: &Self, key: &str) -> bool {
        self.first_values.keys().any(|own| Rc::ptr_eq(&self.keys[own], &inner.keys[key]))
    }

    pub fn reset_locals(&self) {
        for (key, value) in &self.first_values {
            self.write(key, value.clone());
        }
    }

    /// This tree, and each around it.
    pub fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |tree| tree.outer.as_deref())
    }

    /// The path that a slot of this tree has.
    pub fn path_of_slot(&self, name: &str) -> String {
        if self.slot_path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.slot_path) }
    }

    pub fn has_slot(&self, name: &str) -> bool {
        self.has_slot_below(&self.files[&self.name]["root"], name)
    }

    fn has_slot_below(&self, json: &Json, name: &str) -> bool {
        let is_the_slot = json["kind"] == "slot" && json["args"]["name"] == name;
        let mut below = children_of(json).iter().chain(self.target_of(json));
        !is_left_out(json) && (is_the_slot || below.any(|child| self.has_slot_below(child, name)))
    }

    /// The node that an impulse jumps to.
    fn target_of(&self, json: &Json) -> Option<&Json> {
        let id = json["args"]["target"].as_str().filter(|_| json["kind"] == "impulse")?;
        find_node(&self.files[&self.name]["root"], id)
    }

    pub fn build_root(self: &Rc<Self>, selector_above: Option<&'static str>) -> Node {
        self.build(&self.files[&self.name]["root"], selector_above)
    }

    fn build(self: &Rc<Self>, json: &Json, selector_above: Option<&'static str>) -> Node {
        if is_left_out(json) {
            return self.childless(&json!({ "kind": "succeed" }), selector_above);
        }
        if json.get("tags").is_none() {
            return self.build_untagged(json, selector_above);
        }
        // Tags work as a gate just above their node.
        let gate = json!({ "kind": "tags", "tags": json["tags"], "branch": json["branch"] });
        Node { children: vec![self.build_untagged(json, selector_above)], ..self.childless(&gate, selector_above) }
    }

    fn build_untagged(self: &Rc<Self>, json: &Json, selector_above: Option<&'static str>) -> Node {
        let mut node = self.childless(json, selector_above);
        let selector_for_children = match node.kind.name {
            "selector" | "priority_list" => Some(node.kind.name),
            _ if node.kind.passes_gates_up => selector_above,
            _ => None,
        };
        for child in children_of(json) {
            if node.kind.has_fixed_places || !is_left_out(child) {
                node.children.push(self.build(child, selector_for_children));
            }
        }
        if let Some(target) = self.target_of(json) {
            let fail = json!({ "kind": "fail" });
            node.children.push(self.build(if is_left_out(target) { &fail } else { target }, None));
        }
        (node.kind.set_up)(&mut node);
        node
    }

    fn childless(self: &Rc<Self>, json: &Json, selector_above: Option<&'static str>) -> Node {
        let kind = kinds::find(json["kind"].as_str().unwrap());
        let fields = entries(json).filter(|(field, _)| *field != "children");
        let mut json: Json = fields.map(|(field, value)| (field.clone(), value.clone())).collect();
        kind.fill_in_defaults(&mut json["args"]);
        Node {
            kind,
            json,
            tree: self.clone(),
            children: Vec::new(),
            phase: Phase::Idle,
            run: Default::default(),
            selector_above,
            standing: Default::default(),
            slot: Default::default(),
            kept_item: None,
        }
    }
}

/// A disabled branch is left out, and so is a node whose children are all left out.
fn is_left_out(json: &Json) -> bool {
    let children = children_of(json);
    json["disabled"] == true || (!children.is_empty() && children.iter().all(is_left_out))
}

fn find_node<'a>(json: &'a Json, id: &str) -> Option<&'a Json> {
    if json["id"] == id {
        return Some(json);
    }
    children_of(json).iter().find_map(|child| find_node(child, id))
}

fn children_of(json: &Json) -> &[Json] {
    json["children"].as_array().map_or(&[], Vec::as_slice)
}

fn entries(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

//! The first pass over a draft: every use of a key, a parameter and a tree.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::expression::Expression;
use crate::import::draft::{Draft, DraftTree, custom_name};
use crate::import::names::KeyNames;
use crate::import::scopes::{Call, Scope, spread};
use crate::import::script::{self, Language};
use crate::import::types::{Class, Inference, Typed};
use crate::{Arg, Direction, Node, Role, Type};

#[derive(Default)]
pub(super) struct Survey {
    pub names: KeyNames,
    pub scopes: Vec<Scope>,
    /// By the id of the calling node. A call of a tree that isn't there has none.
    pub calls: HashMap<String, Call>,
    pub types: HashMap<Typed, Type>,
    /// By node id.
    pub misfits: HashMap<String, Vec<Misfit>>,
    /// They wait until all else is known of their types.
    keyed_inputs: Vec<KeyedInput>,
}

/// An input that is given a key of a type that it can't take, as happens to a port that prints anything.
pub(super) struct Misfit {
    pub port: String,
    /// The key's type.
    pub ty: Type,
}

/// An input of a game's node that is given a key.
struct KeyedInput {
    node_id: String,
    kind: String,
    port: String,
    key: Class,
}

impl KeyedInput {
    /// Gives the key and the port one type, unless that spoils the type of either. Says whether it has.
    fn join_if_it_fits(&self, inference: &mut Inference) -> bool {
        let port = inference.class(Typed::Param(self.kind.clone(), self.port.clone()));
        let fits = inference.can_join(port, self.key);
        if fits {
            inference.join(port, self.key);
        }
        fits
    }
}

/// Finds the tree that a subtree call means.
struct Callees<'a> {
    trees: &'a [DraftTree],
    indices_by_id: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Callees<'a> {
    fn new(trees: &'a [DraftTree]) -> Self {
        let mut indices_by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, tree) in trees.iter().enumerate() {
            indices_by_id.entry(&tree.id).or_default().push(index);
        }
        Self { trees, indices_by_id }
    }

    /// Files in one folder often use the same id, so a call means the nearest, and of those the first.
    fn of(&self, node: &Node, caller: usize) -> Option<usize> {
        if node.kind != "subtree" {
            return None;
        }
        let shared_path_parts = |&index: &usize| {
            self.trees[index].source.iter().zip(&self.trees[caller].source).take_while(|(a, b)| a == b).count()
        };
        self.indices_by_id.get(node.text_arg("tree")?)?.iter().copied().rev().max_by_key(shared_path_parts)
    }
}

/// The name of a second port beside `port`, for keys of another type.
pub(super) fn twin_port(port: &str, ty: &Type) -> String {
    format!("{port}_{}", ty.to_string().replace('<', "_").replace('>', ""))
}

/// In BehaviorTree.CPP a name in capitals is, by custom, an enum's value that the program registers.
fn is_enum_value(name: &str) -> bool {
    name.len() > 1 && name.starts_with(|letter: char| letter.is_ascii_uppercase()) && !name.contains(char::is_lowercase)
}

impl Survey {
    pub fn new(draft: &mut Draft, mut inference: Inference) -> Self {
        let mut survey = Self::of_uses(draft, &mut inference);
        inference.join_compared();
        let mut inputs = std::mem::take(&mut survey.keyed_inputs);
        // Keys that may be text come first, so that a typed key sees what its port must take.
        inputs.sort_by_cached_key(|input| inference.is_typed(input.key));
        inputs.retain(|input| !input.join_if_it_fits(&mut inference));
        for input in inputs {
            // Its key's type may have changed since.
            if input.join_if_it_fits(&mut inference) {
                continue;
            }
            let KeyedInput { node_id, kind, port, key } = input;
            let ty = inference.type_so_far(key);
            let twin = twin_port(&port, &ty);
            let twin_class = inference.class(Typed::Param(kind.clone(), twin.clone()));
            inference.join(twin_class, key);
            draft.kinds[&kind].ports.entry(twin).or_default().direction = Some(Direction::In);
            survey.misfits.entry(node_id).or_default().push(Misfit { port, ty });
        }
        Self { types: inference.decide(), ..survey }
    }

    fn of_uses(draft: &Draft, inference: &mut Inference) -> Self {
        let callees = Callees::new(&draft.trees);
        let nodes =
            || (0..).zip(&draft.trees).flat_map(|(index, tree)| tree.doc.nodes().map(move |node| (index, node)));
        let scopes = draft.trees.iter().map(|_| Scope { is_main: true, ..Scope::default() }).collect();
        let mut survey = Self { scopes, ..Self::default() };
        for callee in nodes().filter_map(|(tree, node)| callees.of(node, tree)) {
            survey.scopes[callee].is_main = false;
        }
        // Names that can stay as they are come first, so that no other is respelt into one of them.
        for arg in nodes().flat_map(|(_, node)| node.args.values().chain(node.remap.values())) {
            if let Arg::Key(key) = arg
                && crate::expression::is_name(key)
            {
                survey.names.our_name(key, false);
            }
        }
        let mut call_ids = Vec::new();
        let mut calls = Vec::new();
        for (tree, node) in nodes() {
            let mut visit = Visit { survey: &mut survey, inference, draft, tree };
            if let Some(kind) = custom_name(node) {
                visit.custom(node, kind);
            } else if let Some(callee) = callees.of(node, tree) {
                calls.push(visit.call(node, callee));
                call_ids.push(node.id.clone());
            } else {
                visit.built_in(node);
            }
        }
        spread(&mut survey.scopes, &mut calls, &mut survey.names, inference);
        Self { calls: call_ids.into_iter().zip(calls).collect(), ..survey }
    }

    /// Our name for a foreign key of this tree.
    pub fn key(&mut self, tree: usize, foreign: &str) -> String {
        self.names.our_name(foreign, self.scopes[tree].is_main)
    }

    pub fn type_of(&self, typed: &Typed) -> Type {
        self.types.get(typed).cloned().unwrap_or(Type::String)
    }

    /// Parses a script, and gives the names in it that were taken as enum values.
    pub fn parse(&mut self, tree: usize, language: Language, code: &str) -> (Option<Expression>, Vec<String>) {
        let mut enum_values = Vec::new();
        let name = |name: &str| {
            if is_enum_value(name) && !self.names.ours.contains_key(name) {
                script::quoted(enum_values.push_mut(name.to_owned()))
            } else {
                self.key(tree, name)
            }
        };
        (script::parse(code, language, name), enum_values)
    }
}

/// Notes what one node of `tree` uses.
struct Visit<'a> {
    survey: &'a mut Survey,
    inference: &'a mut Inference,
    draft: &'a Draft,
    tree: usize,
}

impl Visit<'_> {
    fn key(&mut self, foreign: &str, is_written: bool) -> Class {
        let name = self.survey.key(self.tree, foreign);
        self.survey.scopes[self.tree].keys.entry(name.clone()).or_default().is_written |= is_written;
        self.inference.class(Typed::Key(self.tree, name))
    }

    fn script(&mut self, arg: Option<&Arg>) -> Class {
        let Some(Arg::Literal(crate::Json::String(code))) = arg else { return self.inference.unnamed(None) };
        let language = self.draft.trees[self.tree].language;
        let (expression, _) = self.survey.parse(self.tree, language, code);
        let Some(expression) = expression else { return self.inference.unnamed(None) };
        for (name, _) in expression.names() {
            self.survey.scopes[self.tree].keys.entry(name.to_owned()).or_default();
        }
        self.inference.learn(self.tree, language, &expression)
    }

    /// Notes that `arg` has the type of `class`.
    fn add_argument(&mut self, class: Class, arg: &Arg, is_written: bool) {
        match arg {
            Arg::Literal(json) => {
                // In XML all literals are text, so `"3"` may mean a number.
                let is_textual = self.draft.trees[self.tree].language == Language::BehaviorTreeCpp;
                self.inference.add_literal(class, json, is_textual);
            }
            Arg::Key(key) => {
                let key = self.key(key, is_written);
                self.inference.join(class, key);
            }
            // No importer makes one.
            Arg::Expr(_) => {}
        }
    }

    fn custom(&mut self, node: &Node, kind: &str) {
        for (name, arg) in &node.args {
            let custom = &self.draft.kinds[kind];
            // A condition writes no key unless its model says so.
            let direction = custom.ports[name].direction;
            let is_input = direction.map_or(custom.role == Some(Role::Condition), |way| way == Direction::In);
            if is_input && let Arg::Key(key) = arg {
                let key = self.key(key, false);
                let input = KeyedInput { node_id: node.id.clone(), kind: kind.to_owned(), port: name.clone(), key };
                self.survey.keyed_inputs.push(input);
            } else {
                let class = self.inference.class(Typed::Param(kind.to_owned(), name.clone()));
                self.add_argument(class, arg, !is_input);
            }
        }
    }

    fn call(&mut self, node: &Node, callee: usize) -> Call {
        let mut bound = IndexMap::new();
        for (inner, arg) in &node.remap {
            let inner = self.survey.key(callee, inner);
            self.survey.scopes[callee].keys.entry(inner.clone()).or_default();
            let class = self.inference.class(Typed::Key(callee, inner.clone()));
            self.add_argument(class, arg, false);
            bound.insert(inner, if let Arg::Key(key) = arg { Some(self.survey.key(self.tree, key)) } else { None });
        }
        Call { caller: self.tree, callee, shares_keys: self.draft.sharing_calls.contains(&node.id), bound }
    }

    fn built_in(&mut self, node: &Node) {
        let written = node.text_arg("key").or(node.text_arg("item")).map(|key| self.key(key, true));
        let test = self.script(node.args.get("when"));
        let mut value = self.script(node.args.get("value"));
        self.inference.guess(test, Type::Bool);
        for case in node.children.iter().filter_map(|child| child.branch.get("case")) {
            let case = self.script(Some(case));
            value = self.inference.join(value, case);
        }
        if let Some(key) = written {
            value = self.inference.join(value, key);
        }
        if let Some(list) = node.text_arg("list").map(|list| self.key(list, node.kind == "push")) {
            self.inference.add_list(list, value);
        }
        for (name, arg) in node.args.iter().chain(&node.remap).filter(|(_, arg)| matches!(arg, Arg::Key(_))) {
            // An int is a fine number of seconds too.
            let class = self.inference.unnamed(node.args.contains_key(name).then_some(Type::Int));
            self.add_argument(class, arg, false);
        }
    }
}

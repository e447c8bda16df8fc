//! The first pass over a draft: every use of a key, a parameter and a tree.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;

use crate::expression::Expression;
use crate::import::draft::{Draft, custom_name};
use crate::import::names::KeyNames;
use crate::import::scopes::{Call, Scope, spread};
use crate::import::script;
use crate::import::types::{Class, Inference, Typed};
use crate::{Arg, Direction, Node, Type};

#[derive(Default)]
pub(super) struct Survey {
    pub names: KeyNames,
    pub scopes: Vec<Scope>,
    /// By the id of the calling node. A call of a tree that isn't there has none.
    pub calls: HashMap<String, Call>,
    pub types: HashMap<Typed, Type>,
    /// By node id: the inputs that are given a key of a type that they can't take, as a port that prints anything is.
    pub misfits: HashMap<String, Vec<(String, Type)>>,
    /// Each input that is given a key, with its node's id. They wait until all else is known of both.
    inputs: Vec<(String, Typed, Class)>,
}

/// The name of a second port beside `port`, for keys of another type.
pub(super) fn twin_port(port: &str, ty: &Type) -> String {
    format!("{port}_{}", ty.to_string().replace('<', "_").replace('>', ""))
}

/// In BehaviorTree.CPP a name in capitals is, by custom, an enum's value that the program registers.
pub(super) fn is_enum_value(name: &str) -> bool {
    name.len() > 1 && name.starts_with(|it: char| it.is_ascii_uppercase()) && !name.contains(char::is_lowercase)
}

impl Survey {
    pub fn new(draft: &mut Draft, mut inference: Inference) -> Self {
        let mut this = Self::of_uses(draft, &mut inference);
        for (node, input, key) in std::mem::take(&mut this.inputs) {
            let class = inference.class(input.clone());
            let (Some(ty), Typed::Param(kind, port)) = (inference.misfit(class, key), input) else {
                inference.join(class, key);
                continue;
            };
            let twin = twin_port(&port, &ty);
            let class = inference.class(Typed::Param(kind.clone(), twin.clone()));
            inference.join(class, key);
            draft.kinds[&kind].ports.entry(twin).or_default().direction = Some(Direction::In);
            this.misfits.entry(node).or_default().push((port, ty));
        }
        Self { types: inference.decide(), ..this }
    }

    fn of_uses(draft: &Draft, inference: &mut Inference) -> Self {
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        draft.trees.iter().enumerate().for_each(|(index, tree)| by_id.entry(&tree.id).or_default().push(index));
        // Files in one folder often use the same id, so a call means the nearest.
        let callee = |caller: &Path, node: &Node| {
            let shared =
                |index: &usize| draft.trees[*index].source.iter().zip(caller).take_while(|(a, b)| a == b).count();
            by_id
                .get(node.text_arg("tree").filter(|_| node.kind == "subtree")?)?
                .iter()
                .copied()
                .rev()
                .max_by_key(shared)
        };
        let scopes = draft.trees.iter().map(|_| Scope { is_main: true, ..Scope::default() }).collect();
        let mut this = Self { scopes, ..Self::default() };
        let nodes =
            || (0..).zip(&draft.trees).flat_map(|(index, tree)| tree.doc.nodes().map(move |node| (index, tree, node)));
        nodes().filter_map(|(_, tree, node)| callee(&tree.source, node)).for_each(|it| this.scopes[it].is_main = false);
        // Names that can stay as they are come first, so that no other is respelt into one of them.
        for arg in nodes().flat_map(|(.., node)| node.args.values().chain(node.remap.values())) {
            if let Arg::Key(key) = arg
                && crate::expression::is_name(key)
            {
                this.names.of(key, false);
            }
        }
        let (mut ids, mut calls) = (Vec::new(), Vec::new());
        for (tree, drafted, node) in nodes() {
            let mut visit = Visit { survey: &mut this, inference, draft, tree };
            match (custom_name(node), callee(&drafted.source, node)) {
                (Some(kind), _) => visit.custom(node, kind),
                (None, Some(callee)) => (calls.push(visit.call(node, callee)), ids.push(node.id.clone())).0,
                (None, None) => visit.built_in(node),
            }
        }
        spread(&mut this.scopes, &mut calls, &mut this.names, inference);
        Self { calls: ids.into_iter().zip(calls).collect(), ..this }
    }

    pub fn key(&mut self, tree: usize, foreign: &str) -> String {
        self.names.of(foreign, self.scopes[tree].is_main)
    }

    pub fn type_of(&self, typed: &Typed) -> Type {
        self.types.get(typed).cloned().unwrap_or(Type::String)
    }

    /// Parses a script, and gives the names in it that were taken as enum values.
    pub fn parse(&mut self, tree: usize, code: &str) -> (Option<Expression>, Vec<String>) {
        let mut enum_values = Vec::new();
        let name = |name: &str| {
            if is_enum_value(name) && !self.names.ours.contains_key(name) {
                script::quoted(enum_values.push_mut(name.to_owned()))
            } else {
                self.key(tree, name)
            }
        };
        (script::parse(code, name), enum_values)
    }
}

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
        let Some(expression) = self.survey.parse(self.tree, code).0 else { return self.inference.unnamed(None) };
        for (name, _) in expression.names() {
            self.survey.scopes[self.tree].keys.entry(name.to_owned()).or_default();
        }
        self.inference.learn(self.tree, &expression)
    }

    fn give(&mut self, class: Class, arg: &Arg, is_written: bool) {
        match arg {
            Arg::Literal(json) => self.inference.add_literal(class, json, self.draft.trees[self.tree].is_textual),
            Arg::Key(key) => {
                let key = self.key(key, is_written);
                self.inference.join(class, key);
            }
        }
    }

    fn custom(&mut self, node: &Node, kind: &str) {
        for (name, arg) in &node.args {
            let (port, is_input) = (
                Typed::Param(kind.to_owned(), name.clone()),
                self.draft.kinds[kind].ports[name].direction == Some(Direction::In),
            );
            if let (Arg::Key(key), true) = (arg, is_input) {
                let key = self.key(key, false);
                self.survey.inputs.push((node.id.clone(), port, key));
            } else {
                let class = self.inference.class(port);
                self.give(class, arg, !is_input);
            }
        }
    }

    fn call(&mut self, node: &Node, callee: usize) -> Call {
        let mut bound = IndexMap::new();
        for (inner, arg) in &node.remap {
            let inner = self.survey.key(callee, inner);
            self.survey.scopes[callee].keys.entry(inner.clone()).or_default();
            let class = self.inference.class(Typed::Key(callee, inner.clone()));
            self.give(class, arg, false);
            bound.insert(inner, if let Arg::Key(key) = arg { Some(self.survey.key(self.tree, key)) } else { None });
        }
        Call { caller: self.tree, callee, shares_keys: self.draft.sharing_calls.contains(&node.id), bound }
    }

    fn built_in(&mut self, node: &Node) {
        let written = node.text_arg("key").or(node.text_arg("item")).map(|key| self.key(key, true));
        let (test, mut value) = (self.script(node.args.get("when")), self.script(node.args.get("value")));
        self.inference.is_likely(test, Type::Bool);
        for case in node.children.iter().filter_map(|child| child.branch.get("case")) {
            let case = self.script(Some(case));
            value = self.inference.join(value, case);
        }
        written.into_iter().for_each(|key| value = self.inference.join(value, key));
        if let Some(list) = node.text_arg("list").map(|list| self.key(list, node.kind == "push")) {
            self.inference.is_list_of(list, value);
        }
        for (name, arg) in node.args.iter().chain(&node.remap).filter(|(_, arg)| matches!(arg, Arg::Key(_))) {
            // An int is a fine number of seconds too.
            let class = self.inference.unnamed(node.args.contains_key(name).then_some(Type::Int));
            self.give(class, arg, false);
        }
    }
}

//! The second pass over a draft: each node gets our names, our expressions and typed literals.

use std::collections::HashMap;
use std::sync::Arc;

use super::survey::{Survey, twin_port};
use crate::import::draft::{Draft, custom_name};
use crate::import::script;
use crate::import::types::{Typed, fit, is_blank, zero};
use crate::{Arg, Direction, Json, Node, Type};

pub(super) struct Rewrite<'a> {
    pub survey: &'a mut Survey,
    pub draft: &'a mut Draft,
    pub tree: usize,
    pub may_be_lua: bool,
    pub tree_names: &'a [String],
    /// Game nodes that can't keep their names.
    pub renamed_kinds: &'a HashMap<String, String>,
}

impl Rewrite<'_> {
    pub fn branch(&mut self, node: &mut Arc<Node>) {
        let node = Arc::make_mut(node);
        node.children.iter_mut().for_each(|child| self.branch(child));
        if node.kind == "subtree" {
            self.call(node);
        } else if custom_name(node).is_none() && self.scripts(node).is_none() {
            self.leave_to_game(node);
        }
        if let Some(kind) = custom_name(node).map(str::to_owned) {
            node.args.retain(|name, arg| {
                let takes_key =
                    self.draft.kinds[&kind].ports.get(name).is_some_and(|it| it.direction != Some(Direction::In));
                matches!(arg, Arg::Key(_))
                    || (!takes_key && self.literal(arg, &Typed::Param(kind.clone(), name.clone())))
            });
            for (port, ty) in self.survey.misfits.remove(&node.id).unwrap_or_default() {
                let twin = twin_port(&port, &ty);
                node.warnings.push(format!("`{port}` has another type elsewhere, so this {ty} key goes to `{twin}`"));
                node.args.shift_remove(&port).into_iter().for_each(|arg| drop(node.args.insert(twin.clone(), arg)));
            }
            node.kind = self.renamed_kinds.get(&kind).cloned().unwrap_or(kind);
        } else {
            for param in ["key", "item", "list"] {
                if let Some(Arg::Literal(Json::String(key))) = node.args.get_mut(param) {
                    *key = self.survey.key(self.tree, key);
                }
            }
        }
        for arg in node.args.values_mut() {
            if let Arg::Key(key) = arg {
                *key = self.survey.key(self.tree, key);
            }
        }
    }

    /// Gives a literal its type, and says whether there is an argument at all.
    fn literal(&self, arg: &mut Arg, of: &Typed) -> bool {
        let (Arg::Literal(json), ty) = (arg, self.survey.type_of(of)) else { return true };
        if is_blank(json) {
            return json.is_string() && ty == Type::String;
        }
        fit(json, &ty).into_iter().for_each(|typed| *json = typed);
        true
    }

    fn call(&mut self, node: &mut Node) {
        let given: Vec<_> =
            node.remap.drain(..).map(|(inner, arg)| (self.survey.names.of(&inner, false), arg)).collect();
        let Some(call) = self.survey.calls.get(&node.id) else {
            let name = node.text_arg("tree").unwrap_or_default().to_owned();
            node.warnings.push(format!("the tree `{name}` wasn't among the imported files"));
            node.args["tree"] = Arg::Literal(crate::import::names::file_name(&name).into());
            for (inner, arg) in given {
                let arg = if let Arg::Key(key) = arg { Arg::Key(self.survey.key(self.tree, &key)) } else { arg };
                node.remap.insert(inner, arg);
            }
            return;
        };
        let (keys, mut given): (_, HashMap<_, _>) =
            (&self.survey.scopes[call.callee].keys, given.into_iter().collect());
        for (inner, _) in keys.iter().filter(|(_, used)| used.is_outer) {
            let typed = Typed::Key(call.callee, inner.clone());
            let arg = match call.bound.get(inner) {
                Some(Some(outer)) if outer == inner => continue,
                Some(Some(outer)) => Some(Arg::Key(outer.clone())),
                _ => given.remove(inner).and_then(|mut arg| self.literal(&mut arg, &typed).then_some(arg)),
            };
            // A literal makes the key this call's own, as it was where nothing remapped it.
            node.remap.insert(inner.clone(), arg.unwrap_or_else(|| Arg::Literal(zero(&self.survey.type_of(&typed)))));
        }
        node.args["tree"] = Arg::Literal(self.tree_names[call.callee].as_str().into());
        if keys.iter().any(|(key, used)| used.is_written && !matches!(call.bound.get(key), Some(Some(_)))) {
            node.args.insert("keep_locals".to_owned(), Arg::Literal(true.into()));
        }
    }

    fn script(&mut self, code: &str, wanted: Option<&Type>, warnings: &mut Vec<String>) -> Option<Arg> {
        let (expression, enum_values) = self.survey.parse(self.tree, code);
        let key = |name: &str| self.survey.type_of(&Typed::Key(self.tree, name.to_owned()));
        let text = script::print(&expression?, wanted, &key)?;
        // Only a number that is used as a test gains a comparison with 0.
        let tests_a_number = text.matches('0').count() > code.matches('0').count() && text.contains("!= 0");
        if self.may_be_lua && (tests_a_number || text.contains(" % ")) {
            warnings.push(
                "this follows JavaScript: in Lua, 0 is true, and `%` takes the sign of its right side".to_owned(),
            );
        }
        warnings
            .extend(enum_values.iter().map(|name| format!("`{name}` was taken for an enum's value, and is text here")));
        Some(Arg::Literal(text.into()))
    }

    /// Translates all of a built-in's scripts, or none.
    fn scripts(&mut self, node: &mut Node) -> Option<()> {
        let mut warnings = Vec::new();
        let mut type_of = |key: &str| {
            let key = self.survey.key(self.tree, key);
            self.survey.type_of(&Typed::Key(self.tree, key))
        };
        let wanted = match (node.kind.as_str(), node.text_arg("key").or(node.text_arg("list"))) {
            ("push", Some(list)) => type_of(list).item().cloned(),
            ("switch", _) => node.text_arg("value").map(|key| type_of(key.trim_matches('`'))),
            (_, key) => key.map(type_of),
        };
        let mut translated = Vec::new();
        for (param, wanted) in [("when", Some(&Type::Bool)), ("value", wanted.as_ref())] {
            if let Some(code) = node.text_arg(param) {
                translated.push((param.to_owned(), self.script(code, wanted, &mut warnings)?));
            }
        }
        node.args.extend(translated);
        for case in node.children.iter_mut().filter_map(|child| Arc::make_mut(child).branch.get_mut("case")) {
            let Arg::Literal(Json::String(code)) = case.clone() else { continue };
            self.script(&code, wanted.as_ref(), &mut warnings).into_iter().for_each(|ours| *case = ours);
        }
        node.warnings.append(&mut warnings);
        Some(())
    }

    /// Replaces a script that we can't run with a game node that holds it.
    fn leave_to_game(&mut self, node: &mut Node) {
        let text = |param| node.text_arg(param).unwrap_or_default();
        let (test, assignment) = (text("when").to_owned(), format!("{} := {}", text("key"), text("value")));
        let mut replacement = match node.kind.as_str() {
            "set" => self.draft.untranslated("Script", &assignment),
            "condition" | "guard" | "wait_until" => self.draft.untranslated("ScriptCondition", &test),
            _ => return node.warnings.push("its value couldn't be translated".to_owned()),
        };
        let around = match node.kind.as_str() {
            "guard" if node.args.contains_key("aborts") => Some("reactive_sequence"),
            "guard" => Some("sequence"),
            "wait_until" => Some("repeat_until_success"),
            _ => None,
        };
        if let Some(kind) = around {
            let mut test = Arc::new(replacement);
            self.branch(&mut test);
            replacement = self.draft.node(kind, []);
            replacement.children = [test].into_iter().chain(node.children.drain(..)).collect();
        }
        (node.kind, node.args, node.children) = (replacement.kind, replacement.args, replacement.children);
        node.warnings.append(&mut replacement.warnings);
    }
}

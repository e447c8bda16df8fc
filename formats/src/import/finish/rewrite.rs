//! The second pass over a draft: each node gets our names, our expressions and typed literals.

use std::collections::HashMap;
use std::sync::Arc;

use super::survey::{Misfit, Survey, twin_port};
use crate::import::draft::{Draft, custom_name};
use crate::import::names::file_name;
use crate::import::print::Printer;
use crate::import::script::{self, Language};
use crate::import::types::{Typed, fit, is_blank, zero};
use crate::{Arg, Direction, Json, Node, Type};

pub(super) struct Rewrite<'a> {
    pub survey: &'a mut Survey,
    pub draft: &'a mut Draft,
    pub tree: usize,
    pub language: Language,
    pub tree_names: &'a [String],
    /// Game nodes that can't keep their names.
    pub renamed_kinds: &'a HashMap<String, String>,
}

impl Rewrite<'_> {
    pub fn branch(&mut self, node: &mut Arc<Node>) {
        let node = Arc::make_mut(node);
        for child in &mut node.children {
            self.branch(child);
        }
        if node.kind == "subtree" {
            self.call(node);
        } else if custom_name(node).is_none() && self.translate_scripts(node).is_none() {
            self.leave_to_game(node);
        }
        if let Some(kind) = custom_name(node).map(str::to_owned) {
            self.custom(node, kind);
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

    fn custom(&mut self, node: &mut Node, kind: String) {
        node.args.retain(|name, arg| {
            let port = self.draft.kinds[&kind].ports.get(name);
            let takes_key = port.is_some_and(|port| port.direction != Some(Direction::In));
            matches!(arg, Arg::Key(_))
                || (!takes_key && self.type_literal(arg, &Typed::Param(kind.clone(), name.clone())))
        });
        for Misfit { port, ty } in self.survey.misfits.remove(&node.id).unwrap_or_default() {
            let twin = twin_port(&port, &ty);
            node.warnings.push(format!("`{port}` has another type elsewhere, so this {ty} key goes to `{twin}`"));
            if let Some(arg) = node.args.shift_remove(&port) {
                node.args.insert(twin, arg);
            }
        }
        node.kind = self.renamed_kinds.get(&kind).cloned().unwrap_or(kind);
    }

    /// Gives a literal its type, and says whether there is an argument at all.
    fn type_literal(&self, arg: &mut Arg, owner: &Typed) -> bool {
        let Arg::Literal(json) = arg else { return true };
        let ty = self.survey.type_of(owner);
        if is_blank(json) {
            return json.is_string() && ty == Type::String;
        }
        if let Some(typed) = fit(json, &ty) {
            *json = typed;
        }
        true
    }

    fn call(&mut self, node: &mut Node) {
        let given: Vec<_> =
            node.remap.drain(..).map(|(inner, arg)| (self.survey.names.our_name(&inner, false), arg)).collect();
        let Some(call) = self.survey.calls.get(&node.id) else {
            let name = node.text_arg("tree").unwrap_or_default().to_owned();
            node.warnings.push(format!("the tree `{name}` wasn't among the imported files"));
            node.args["tree"] = Arg::Literal(file_name(&name).into());
            for (inner, arg) in given {
                let arg = if let Arg::Key(key) = arg { Arg::Key(self.survey.key(self.tree, &key)) } else { arg };
                node.remap.insert(inner, arg);
            }
            return;
        };
        let keys = &self.survey.scopes[call.callee].keys;
        let mut given: HashMap<_, _> = given.into_iter().collect();
        for (inner, _) in keys.iter().filter(|(_, used)| used.is_outer) {
            let typed = Typed::Key(call.callee, inner.clone());
            let arg = match call.bound.get(inner) {
                Some(Some(outer)) if outer == inner => continue,
                Some(Some(outer)) => Some(Arg::Key(outer.clone())),
                _ => given.remove(inner).and_then(|mut arg| self.type_literal(&mut arg, &typed).then_some(arg)),
            };
            // A literal makes the key this call's own, as it was where nothing remapped it.
            node.remap.insert(inner.clone(), arg.unwrap_or_else(|| Arg::Literal(zero(&self.survey.type_of(&typed)))));
        }
        node.args["tree"] = Arg::Literal(self.tree_names[call.callee].as_str().into());
        // In every other runtime, a subtree's own keys outlast its calls.
        if keys.iter().any(|(key, used)| used.is_written && !matches!(call.bound.get(key), Some(Some(_)))) {
            node.args.insert("keep_locals".to_owned(), Arg::Literal(true.into()));
        }
    }

    fn translate_script(&mut self, code: &str, wanted: Option<&Type>, warnings: &mut Vec<String>) -> Option<Arg> {
        let (expression, enum_values) = self.survey.parse(self.tree, self.language, code);
        let expression = expression?;
        let type_of_key = |name: &str| self.survey.type_of(&Typed::Key(self.tree, name.to_owned()));
        let printer = Printer { language: self.language, type_of_key: &type_of_key };
        let printed = wanted.map_or_else(|| printer.print(&expression), |ty| printer.print_as(&expression, ty))?;
        warnings.extend(printed.warnings);
        if self.language == Language::BehaviorTreeCpp && script::has_and_after_or(&expression) {
            warnings
                .push("`&&` comes before `||` here; BehaviorTree.CPP before 4.9 goes from left to right".to_owned());
        }
        for name in enum_values {
            warnings.push(format!("`{name}` was taken for an enum's value, and is text here"));
        }
        Some(Arg::Literal(printed.text.into()))
    }

    /// Translates all of a built-in's scripts, or none.
    fn translate_scripts(&mut self, node: &mut Node) -> Option<()> {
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
                translated.push((param.to_owned(), self.translate_script(code, wanted, &mut warnings)?));
            }
        }
        node.args.extend(translated);
        if node.kind == "switch"
            && let Some(ty) = &wanted
        {
            self.translate_cases(node, ty, &mut warnings);
        }
        for warning in warnings {
            if !node.warnings.contains(&warning) {
                node.warnings.push(warning);
            }
        }
        Some(())
    }

    /// BehaviorTree.CPP's switch writes its value as text: a float with six decimals, and a bool as 1 or 0.
    fn translate_cases(&mut self, switch: &mut Node, ty: &Type, warnings: &mut Vec<String>) {
        if *ty == Type::Float {
            let rounded = format!("round({} * 1e6) / 1e6", switch.text_arg("value").unwrap_or_default());
            switch.args.insert("value".to_owned(), Arg::Literal(rounded.into()));
        }
        for case in switch.children.iter_mut().filter_map(|child| Arc::make_mut(child).branch.get_mut("case")) {
            let Arg::Literal(Json::String(code)) = case.clone() else { continue };
            if *ty != Type::String && code.starts_with('\'') {
                warnings.push(format!("the case {code} matches a {ty} here; in BehaviorTree.CPP it matches only text"));
            }
            let spelling = script::unmarked(&code);
            if *ty == Type::String && spelling.trim_matches('\'').parse::<f64>().is_ok() {
                warnings.push(format!("the key is text, so the case {spelling} doesn't match other spellings of it"));
            }
            *case = self.translate_script(&code, Some(ty), warnings).unwrap_or_else(|| {
                warnings.push(format!("the case {spelling} is no {ty}"));
                Arg::Literal(spelling.into())
            });
        }
    }

    /// Replaces a script that we can't run with a game node that holds it.
    fn leave_to_game(&mut self, node: &mut Node) {
        let text = |param| script::unmarked(node.text_arg(param).unwrap_or_default());
        let mut replacement = match node.kind.as_str() {
            "set" => self.draft.untranslated("Script", &format!("{} := {}", text("key"), text("value"))),
            "condition" | "guard" | "wait_until" => self.draft.untranslated("ScriptCondition", &text("when")),
            _ => {
                node.warnings.push("its value couldn't be translated".to_owned());
                return;
            }
        };
        let around = match node.kind.as_str() {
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
        node.kind = replacement.kind;
        node.args = replacement.args;
        node.children = replacement.children;
        node.warnings.append(&mut replacement.warnings);
    }
}

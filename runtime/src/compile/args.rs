//! Reads a node's arguments as its description types them. After an error each gives a placeholder, so that the
//! rest of the file is still checked.

use std::sync::Arc;

use regraft_formats::expression::{self, ExpressionError};
use regraft_formats::{self as formats, Arg, Direction, Json, Param, ParamType, Problem, Type, did_you_mean};

use super::{Builder, Child};
use crate::Value;
use crate::expr::{Checker, Expr, KeyLookup};
use crate::tree::{KeyIndex, Remap};
use crate::value::{Complaint, ValueType};

/// An expression, with what the debugger needs to explain it.
pub(crate) struct Condition {
    pub expr: Expr,
    pub reads: Box<[KeyIndex]>,
    pub text: Arc<str>,
}

/// Where an argument stands: its node, its section and its name.
type Place<'a> = (&'a formats::Node, &'static str, &'a str);

fn placeholder() -> Expr {
    Expr::Const(Value::default())
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn check_args(&mut self) {
        let (doc, description) = (self.doc, self.description);
        for name in doc.args.keys().filter(|name| !description.params.contains_key(*name)) {
            let fix = did_you_mean(name, description.params.keys().map(String::as_str), "remove it");
            self.error(&["args", name], format!("{} has no parameter `{name}`", self.title()), fix);
        }
        for (name, param) in description.params.iter().filter(|(name, _)| !doc.args.contains_key(*name)) {
            if param.is_required() {
                self.error(
                    &["args", name],
                    format!("{} needs `{name}`", self.title()),
                    format!("give it a value for `{name}`"),
                );
            }
        }
        if !doc.remap.is_empty() && description.listed_under() != formats::Category::Subtree {
            self.warn(doc, &["remap"], "`remap` has no effect here", "only a subtree call or a slot remaps keys");
        }
    }

    fn complain(&mut self, (node, section, name): Place, (message, fix): Complaint) {
        let problem = Problem::error(self.compiler.file, format!("`{name}`: {message}"));
        self.report(problem.on_node(&node.id).in_field(&[section, name]).with_fix(fix));
    }

    fn or_complain<T>(&mut self, name: &str, result: Result<T, Complaint>) -> Option<T> {
        result.map_err(|complaint| self.complain((self.doc, "args", name), complaint)).ok()
    }

    /// The argument, or else the parameter's default.
    fn arg(&self, name: &str) -> Option<Arg> {
        let default = || self.description.params.get(name)?.default.clone().map(Arg::Literal);
        self.doc.args.get(name).cloned().or_else(default)
    }

    /// An argument that is fixed in the file and counts as logic.
    fn fixed<T>(&mut self, name: &str, wanted: &str, read: impl FnOnce(&'a Json) -> Option<T>) -> Option<T> {
        let (doc, description) = (self.doc, self.description);
        let json = match doc.args.get(name) {
            Some(Arg::Literal(json)) if !json.is_null() => Some(json),
            Some(Arg::Key(_)) => {
                return self.or_complain(name, Err(("this can't come from a key".into(), format!("write {wanted}"))));
            }
            _ => description.params.get(name)?.default.as_ref(),
        };
        let Some(json) = json else {
            self.logic("");
            return None;
        };
        self.logic(json);
        self.or_complain(
            name,
            read(json).ok_or_else(|| (format!("{json} doesn't fit here"), format!("write {wanted}"))),
        )
    }

    pub fn flag(&mut self, name: &str) -> bool {
        self.fixed(name, "true or false", Json::as_bool).unwrap_or_default()
    }

    pub fn count(&mut self, name: &str) -> usize {
        let whole = |json: &Json| json.as_f64().filter(|count| *count >= 0.0 && count.fract() == 0.0);
        self.fixed(name, "a whole number, 0 or more", whole).unwrap_or_default() as usize
    }

    /// Fixed text. It is an error for it to be empty, unless the parameter is optional.
    pub fn text(&mut self, name: &str) -> Option<&'a str> {
        let is_optional = self.description.params.get(name).is_some_and(|param| param.optional);
        let is_null = matches!(self.doc.args.get(name), Some(Arg::Literal(Json::Null)));
        let text = self.fixed(name, "text in quotes", Json::as_str);
        if !is_optional && (is_null || text == Some("")) {
            self.complain((self.doc, "args", name), ("this is empty".into(), "fill it in".into()));
        }
        text.filter(|text| !text.is_empty())
    }

    /// Another node's id. What counts as logic is that node, not what it is called.
    pub fn node_id(&mut self, name: &str) -> Option<&'a str> {
        let shape = self.compiler.shape;
        let id = self.text(name);
        self.compiler.shape = shape;
        id
    }

    pub fn choice(&mut self, name: &str) -> &'a str {
        let choices = self.description.params.get(name).map_or(&[][..], |param| &param.choices);
        let Some(text) = self.text(name) else { return "" };
        if !choices.iter().any(|choice| choice == text) {
            let fix =
                did_you_mean(text, choices.iter().map(String::as_str), &format!("use one of: {}", choices.join(", ")));
            self.complain((self.doc, "args", name), (format!("`{text}` isn't one of its choices"), fix));
        }
        text
    }

    /// A key that the node reads, or also writes.
    pub fn key(&mut self, name: &str, writes: bool) -> Option<(KeyIndex, ValueType)> {
        let key = match self.arg(name)? {
            Arg::Key(key) | Arg::Literal(Json::String(key)) => key,
            Arg::Literal(other) => {
                return self.or_complain(name, Err((format!("{other} isn't a key"), "name a key".into())));
            }
        };
        self.logic(&key);
        let keys = &mut self.compiler.keys;
        let found = if writes { keys.find_writable(&key) } else { keys.find(&key) };
        self.or_complain(name, found)
    }

    pub fn key_name(&self, key: KeyIndex) -> &str {
        &self.compiler.keys.keys[key as usize].name
    }

    /// A key that holds a list, and the type of its items.
    pub fn list_key(&mut self, name: &str, writes: bool) -> Option<(KeyIndex, ValueType)> {
        let (key, ty) = self.key(name, writes)?;
        let complaint = || (format!("this key has type {}, not a list", ty.ty), "name a key of type list<…>".into());
        Some((key, self.or_complain(name, ty.item().ok_or_else(complaint))?))
    }

    /// A key that the node writes values of type `written` to.
    pub fn output(&mut self, name: &str, written: Option<&Type>) -> Option<(KeyIndex, ValueType)> {
        let (key, ty) = self.key(name, true)?;
        match written {
            Some(written) if ty.ty != *written => self.or_complain(name, Err(mismatch(&ty.ty, written))),
            _ => Some((key, ty)),
        }
    }

    /// An argument that is a literal or a key, of the parameter's own type.
    pub fn operand(&mut self, name: &str) -> Expr {
        let Some(Param { ty: ParamType::Value(ty), .. }) = self.description.params.get(name) else {
            return placeholder();
        };
        let Some(ty) = self.or_complain(name, ValueType::resolve(ty, &self.declarations().project)) else {
            return placeholder();
        };
        let operand = match self.arg(name) {
            None => Ok(Expr::Const(ty.zero())),
            Some(Arg::Literal(json)) => ty.literal(&json).map(Expr::Const),
            Some(Arg::Key(key)) => {
                self.logic(&key);
                self.compiler.keys.find(&key).and_then(|(key, found)| match found.ty {
                    _ if found.ty == ty.ty => Ok(Expr::Key(key)),
                    _ if ty.ty.accepts(&found.ty) => Ok(Expr::ToFloat(Box::new(Expr::Key(key)))),
                    _ => Err(mismatch(&found.ty, &ty.ty)),
                })
            }
        };
        let operand = self.or_complain(name, operand).unwrap_or_else(placeholder);
        self.record(&operand, "key");
        operand
    }

    /// An operand that is a length of time, a count or a share, and so makes no sense below zero.
    pub fn amount(&mut self, name: &str) -> Box<Expr> {
        let amount = self.operand(name);
        if matches!(&amount, Expr::Const(value) if value.number() < 0.0) {
            self.complain((self.doc, "args", name), ("this can't be negative".into(), "write 0 or more".into()));
        }
        Box::new(amount)
    }

    /// A parameter of a game node: what it reads, and the key that it writes.
    pub fn binding(&mut self, name: &str, param: &Param) -> (Expr, Option<(KeyIndex, ValueType)>) {
        self.logic(format_args!("{name} {} {:?}", param.ty, param.direction));
        let (ParamType::Value(ty), Direction::Out | Direction::InOut) = (&param.ty, param.direction) else {
            return (self.operand(name), None);
        };
        if !self.doc.args.contains_key(name) {
            return (self.operand(name), None);
        }
        let output = self.output(name, Some(ty));
        (output.as_ref().map_or_else(placeholder, |(key, _)| Expr::Key(*key)), output)
    }

    pub fn condition(&mut self, name: &str) -> Box<Condition> {
        Box::new(self.expression(name, Some(&ValueType::plain(Type::Bool))).0)
    }

    /// An expression of the `wanted` type, or of any. Its type is unknown after an error.
    pub fn expression(&mut self, name: &str, wanted: Option<&ValueType>) -> (Condition, Option<ValueType>) {
        self.expression_at((self.doc, "args", name), self.arg(name), wanted)
    }

    /// What `child` gives for one of this node's branch parameters, if it has a value or a default.
    pub fn branch_expression(&mut self, child: &Child<'a>, name: &str, wanted: Option<&ValueType>) -> Option<Expr> {
        let params = &self.description.branch_params;
        for unknown in child.doc.branch.keys().filter(|given| !params.contains_key(*given)) {
            let message = format!("{} asks its children for no `{unknown}`", self.title());
            self.warn(child.doc, &["branch", unknown], message, format!("use `{name}`, or remove it"));
        }
        let arg = child.doc.branch.get(name).cloned().or_else(|| params.get(name)?.default.clone().map(Arg::Literal));
        self.logic(if arg.is_some() { name } else { "" });
        arg.is_some().then(|| self.expression_at((child.doc, "branch", name), arg, wanted).0.expr)
    }

    fn expression_at(
        &mut self,
        place: Place,
        arg: Option<Arg>,
        wanted: Option<&ValueType>,
    ) -> (Condition, Option<ValueType>) {
        let text = match arg {
            Some(Arg::Key(text) | Arg::Literal(Json::String(text))) => text,
            Some(Arg::Literal(json)) => match wanted.and_then(|wanted| wanted.literal(&json).ok()) {
                Some(value) => {
                    let expr = Expr::Const(value);
                    self.record(&expr, "");
                    return (Condition { expr, reads: Box::default(), text: json.to_string().into() }, wanted.cloned());
                }
                None => json.to_string(),
            },
            None => return (Condition { expr: placeholder(), reads: Box::default(), text: Arc::default() }, None),
        };
        let mut checker = Checker::new(&mut self.compiler.keys);
        let checked = expression::parse(&text).and_then(|parsed| {
            let (expr, ty) = match wanted {
                Some(wanted) => (checker.check_as(&parsed, wanted)?, wanted.clone()),
                None => checker.check(&parsed, None)?,
            };
            Ok((expr, ty, parsed))
        });
        let mut reads = checker.reads;
        reads.sort_unstable();
        reads.dedup();
        let (expr, ty) = match checked {
            Ok((expr, ty, canonical)) => {
                self.record(&expr, &canonical);
                (expr, Some(ty))
            }
            Err(ExpressionError { span, message, fix }) => {
                let part = text.get(span).filter(|part| !part.is_empty() && !message.contains(*part));
                let message = part.map_or_else(|| message.clone(), |part| format!("{message} (at `{part}`)"));
                self.complain(place, (message, fix));
                (placeholder(), None)
            }
        };
        (Condition { expr, reads: reads.into(), text: text.into() }, ty)
    }

    /// A constant can be tuned while the tree runs. Anything else is `logic`.
    fn record(&mut self, expr: &Expr, logic: impl std::fmt::Display) {
        match expr {
            Expr::Const(value) => {
                self.logic("literal");
                self.compiler.tune(value.to_json());
            }
            _ => self.logic(logic),
        }
    }

    /// What the inner tree's contract keys stand for here. Literals can be tuned only where each start takes them
    /// anew, which a node that keeps its locals doesn't.
    pub fn remap(&mut self, keeps_locals: bool) -> Vec<(String, Remap)> {
        let mut remap = Vec::new();
        for (inner, arg) in &self.doc.remap {
            self.logic(inner);
            match arg {
                Arg::Literal(json) if !keeps_locals => self.compiler.tune(json),
                _ => self.logic(Json::from(arg.clone())),
            }
            match arg {
                Arg::Literal(json) => remap.push((inner.clone(), Remap::Literal(json.clone()))),
                Arg::Key(key) => match self.compiler.keys.find(key) {
                    Ok((key, _)) => remap.push((inner.clone(), Remap::Key(key))),
                    Err(complaint) => self.complain((self.doc, "remap", inner), complaint),
                },
            }
        }
        remap
    }
}

fn mismatch(found: &Type, wanted: &Type) -> Complaint {
    (format!("this key has type {found}, where {wanted} is needed"), format!("use a key of type {wanted}"))
}

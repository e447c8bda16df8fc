//! Reads a node's arguments as its description types them. After an error each gives a placeholder, so that the
//! rest of the file is still checked.

use std::fmt::Display;
use std::sync::Arc;

use regraft_formats::expression::{self, ExpressionError};
use regraft_formats::{self as formats, Arg, Direction, Json, Param, ParamType, Type, did_you_mean, respelt};

use super::expression::TypeChecker;
use super::keys::{TypedKey, resolve_type};
use super::quotient::doubtful_cut;
use super::wakes::add_wakes;
use super::{Builder, Child, shape};
use crate::base::{Complaint, Value, ValueType};
use crate::program::{Condition, Expr, KeyIndex, Remap};

/// Where an argument stands in a file.
#[derive(Clone, Copy)]
pub(super) struct ArgPlace<'a> {
    pub node: &'a formats::Node,
    /// `args`, `branch`, `remap` or `values`.
    pub section: &'static str,
    pub name: &'a str,
}

/// Whether a node only reads a key, or may write it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

/// A checked expression. Its type is unknown if it is missing, or has an error.
pub(super) struct Checked {
    pub condition: Condition,
    pub ty: Option<ValueType>,
}

fn placeholder() -> Expr {
    Expr::Const(Value::default())
}

impl<'a> Builder<'_, 'a> {
    pub fn check_args(&mut self) {
        let doc = self.doc;
        let params = &self.description.params;
        for name in doc.args.keys().filter(|name| !params.contains_key(*name)) {
            let fix = did_you_mean(name, params.keys().map(String::as_str), "remove it");
            self.error(&["args", name], format!("{} has no parameter `{name}`", self.title()), fix);
        }
        for (name, param) in params {
            if param.is_required() && !doc.args.contains_key(name) {
                let fix = format!("give it a value for `{name}`");
                self.error(&["args", name], format!("{} needs `{name}`", self.title()), fix);
            }
        }
        if !doc.remap.is_empty() && self.description.listed_under() != formats::Category::Subtree {
            self.warn(doc, &["remap"], "`remap` has no effect here", "only a subtree call or a slot remaps keys");
        }
        if !doc.values.is_empty() && self.description.traits.event_values.is_none() {
            self.warn(doc, &["values"], "`values` has no effect here", "only a node that names an event has values");
        }
    }

    pub fn complain_at(&mut self, place: ArgPlace, complaint: Complaint) {
        let problem = complaint.about(format_args!("`{}`", place.name)).into_error(self.compiler.file);
        self.compiler.problems.push(problem.on_node(&place.node.id).in_field(&[place.section, place.name]));
    }

    fn complain(&mut self, name: &str, complaint: Complaint) {
        self.complain_at(ArgPlace { node: self.doc, section: "args", name }, complaint);
    }

    fn or_complain<T>(&mut self, name: &str, result: Result<T, Complaint>) -> Option<T> {
        result.map_err(|complaint| self.complain(name, complaint)).ok()
    }

    /// The argument, or else the parameter's default.
    fn arg(&self, name: &str) -> Option<Arg> {
        let default = || self.description.params.get(name)?.default.clone().map(Arg::Literal);
        self.doc.args.get(name).cloned().or_else(default)
    }

    /// An argument that is fixed in the file and counts as logic. `wanted` says what fits, for a message.
    fn fixed<T>(&mut self, name: &str, wanted: &str, read: impl FnOnce(&'a Json) -> Option<T>) -> Option<T> {
        let json = match self.doc.args.get(name) {
            Some(Arg::Literal(json)) if !json.is_null() => Some(json),
            Some(arg @ (Arg::Key(_) | Arg::Expr(_))) => {
                let source = if matches!(arg, Arg::Key(_)) { "a key" } else { "an expression" };
                self.complain(
                    name,
                    Complaint::new(format!("this can't come from {source}"), format!("write {wanted}")),
                );
                return None;
            }
            _ => self.description.params.get(name)?.default.as_ref(),
        };
        let Some(json) = json else {
            self.add_to_shape("");
            return None;
        };
        self.add_to_shape(json);
        let misfit = || Complaint::new(format!("{json} doesn't fit here"), format!("write {wanted}"));
        self.or_complain(name, read(json).ok_or_else(misfit))
    }

    /// A [`ParamType::Flag`].
    pub fn flag(&mut self, name: &str) -> bool {
        self.fixed(name, "true or false", Json::as_bool).unwrap_or_default()
    }

    /// A [`ParamType::Count`].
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
            self.complain(name, Complaint::new("this is empty", "fill it in"));
        }
        text.filter(|text| !text.is_empty())
    }

    /// A [`ParamType::Tree`].
    pub fn tree_name(&mut self, name: &str) -> Option<Arc<str>> {
        self.text(name).map(|tree| respelt(tree).into())
    }

    /// A [`ParamType::Node`]. What counts as logic is that node, not its id.
    pub fn node_id(&mut self, name: &str) -> Option<&'a str> {
        let shape = self.compiler.output.shape;
        let id = self.text(name);
        self.compiler.output.shape = shape;
        id
    }

    /// A [`ParamType::Choice`].
    pub fn choice(&mut self, name: &str) -> &'a str {
        let choices = self.description.params.get(name).map_or(&[][..], |param| &param.choices);
        let Some(text) = self.text(name) else { return "" };
        if !choices.iter().any(|choice| choice == text) {
            let otherwise = format!("use one of: {}", choices.join(", "));
            let fix = did_you_mean(text, choices.iter().map(String::as_str), &otherwise);
            self.complain(name, Complaint::new(format!("`{text}` isn't one of its choices"), fix));
        }
        text
    }

    /// A [`ParamType::Key`].
    pub fn key(&mut self, name: &str, access: Access) -> Option<TypedKey> {
        let key = match self.arg(name)? {
            Arg::Key(key) | Arg::Literal(Json::String(key)) => key,
            other => {
                let other = Json::from(other);
                self.complain(name, Complaint::new(format!("{other} isn't a key"), "name a key"));
                return None;
            }
        };
        self.add_to_shape(&key);
        let found = match access {
            Access::Read => self.compiler.keys.find(&key),
            Access::Write => self.compiler.keys.find_writable(&key),
        };
        self.or_complain(name, found)
    }

    pub fn key_name(&self, key: KeyIndex) -> &str {
        &self.compiler.keys.keys[key as usize].name
    }

    /// A [`ParamType::ListKey`], with the type of its items.
    pub fn list_key(&mut self, name: &str, access: Access) -> Option<TypedKey> {
        let (key, ty) = self.key(name, access)?;
        let not_a_list =
            || Complaint::new(format!("this key has type {}, not a list", ty.ty), "name a key of type list<…>");
        let item = self.or_complain(name, ty.item().ok_or_else(not_a_list))?;
        Some((key, item))
    }

    /// A key that the node writes values of type `written` to.
    pub fn output(&mut self, name: &str, written: Option<&Type>) -> Option<TypedKey> {
        let (key, ty) = self.key(name, Access::Write)?;
        if let Some(written) = written.filter(|written| ty.ty != **written) {
            self.complain(name, mismatch(&ty.ty, written));
            return None;
        }
        Some((key, ty))
    }

    /// A [`ParamType::Value`]: a literal, a key or an expression, of the parameter's own type.
    pub fn operand(&mut self, name: &str) -> Expr {
        let Some(Param { ty: ParamType::Value(ty), .. }) = self.description.params.get(name) else {
            return placeholder();
        };
        let Some(ty) = self.or_complain(name, resolve_type(ty, &self.declarations().project)) else {
            return placeholder();
        };
        let place = ArgPlace { node: self.doc, section: "args", name };
        match self.arg(name) {
            Some(arg) => self.operand_at(place, arg, &ty),
            None => {
                let empty = Expr::Const(ty.empty_value());
                self.record(&empty, "");
                empty
            }
        }
    }

    /// As [`Self::operand`], for an argument at any place.
    pub fn operand_at(&mut self, place: ArgPlace, arg: Arg, ty: &ValueType) -> Expr {
        let operand = match arg {
            Arg::Literal(json) => ty.fit_json(&json).map(Expr::Const).map_err(|complaint| match json {
                Json::String(ref text) if self.compiler.keys.type_of(text).is_some() || text.contains('(') => {
                    let fix = format!(r#"{}, or {{"key": {json}}}, or {{"expr": {json}}}"#, complaint.fix);
                    Complaint { fix, ..complaint }
                }
                _ => complaint,
            }),
            Arg::Key(key) => self.key_operand(&key, &ty.ty),
            Arg::Expr(text) => return self.parse_expression(place, &text, Some(ty)).condition.expr,
        };
        let operand = operand.unwrap_or_else(|complaint| {
            self.complain_at(place, complaint);
            placeholder()
        });
        self.record(&operand, "key");
        operand
    }

    fn key_operand(&mut self, name: &str, wanted: &Type) -> Result<Expr, Complaint> {
        self.add_to_shape(name);
        let (key, found) = self.compiler.keys.find(name)?;
        if found.ty == *wanted {
            Ok(Expr::Key(key))
        } else if wanted.accepts(&found.ty) {
            Ok(Expr::ToFloat(Box::new(Expr::Key(key))))
        } else {
            Err(mismatch(&found.ty, wanted))
        }
    }

    /// An operand that is a length of time, a count or a share, and so makes no sense below zero.
    pub fn amount(&mut self, name: &str) -> Box<Expr> {
        let amount = self.operand(name);
        if matches!(&amount, Expr::Const(value) if value.number() < 0.0) {
            self.complain(name, Complaint::new("this can't be negative", "write 0 or more"));
        }
        Box::new(amount)
    }

    /// A parameter of a game node: what it reads, and the key that it writes.
    pub fn game_argument(&mut self, name: &str, param: &Param) -> (Expr, Option<TypedKey>) {
        self.add_to_shape(format_args!("{name} {} {}", param.ty, shape::direction(param.direction)));
        let is_written = param.direction != Direction::In && self.doc.args.contains_key(name);
        match &param.ty {
            ParamType::Value(ty) if is_written => {
                let output = self.output(name, Some(ty));
                let input = output.as_ref().map_or_else(placeholder, |(key, _)| Expr::Key(*key));
                (input, output)
            }
            _ => (self.operand(name), None),
        }
    }

    /// A [`ParamType::Condition`].
    pub fn condition(&mut self, name: &str) -> Box<Condition> {
        let condition = self.checked_expression(name, Some(&ValueType::plain(Type::Bool))).condition;
        self.forbid_dice(&["args", name], &condition.expr);
        Box::new(condition)
    }

    /// A condition that wakes its node when it may have changed, and if that can't be foreseen, after `poll` seconds.
    pub fn watched_condition(&mut self, name: &str, poll: &Expr) -> Box<Condition> {
        let mut condition = self.condition(name);
        add_wakes(&mut condition.expr, poll);
        condition
    }

    /// A [`ParamType::Expression`] of the `wanted` type, or of any.
    pub fn expression(&mut self, name: &str, wanted: Option<&ValueType>) -> Box<Expr> {
        Box::new(self.checked_expression(name, wanted).condition.expr)
    }

    /// As [`Self::expression`], with its type and its text.
    pub fn checked_expression(&mut self, name: &str, wanted: Option<&ValueType>) -> Checked {
        let place = ArgPlace { node: self.doc, section: "args", name };
        match self.arg(name) {
            Some(arg) => self.expression_at(place, arg, wanted),
            None => {
                let condition = Condition { expr: placeholder(), reads: Box::default(), text: Arc::default() };
                Checked { condition, ty: None }
            }
        }
    }

    /// What `child` gives for one of this node's branch parameters, if it has a value or a default.
    pub fn branch_expression(&mut self, child: &Child<'a>, name: &str, wanted: Option<&ValueType>) -> Option<Expr> {
        let params = &self.description.branch_params;
        for unknown in child.doc.branch.keys().filter(|given| !params.contains_key(*given)) {
            let message = format!("{} asks its children for no `{unknown}`", self.title());
            self.warn(child.doc, &["branch", unknown], message, format!("use `{name}`, or remove it"));
        }
        let default = || params.get(name)?.default.clone().map(Arg::Literal);
        let arg = child.doc.branch.get(name).cloned().or_else(default);
        self.add_to_shape(if arg.is_some() { name } else { "" });
        let place = ArgPlace { node: child.doc, section: "branch", name };
        Some(self.expression_at(place, arg?, wanted).condition.expr)
    }

    fn expression_at(&mut self, place: ArgPlace, arg: Arg, wanted: Option<&ValueType>) -> Checked {
        let json = match arg {
            Arg::Key(text) | Arg::Expr(text) | Arg::Literal(Json::String(text)) => {
                return self.parse_expression(place, &text, wanted);
            }
            Arg::Literal(json) => json,
        };
        let Some(value) = wanted.and_then(|wanted| wanted.fit_json(&json).ok()) else {
            return self.parse_expression(place, &json.to_string(), wanted);
        };
        let expr = Expr::Const(value);
        self.record(&expr, "");
        let condition = Condition { expr, reads: Box::default(), text: json.to_string().into() };
        Checked { condition, ty: wanted.cloned() }
    }

    fn parse_expression(&mut self, place: ArgPlace, text: &str, wanted: Option<&ValueType>) -> Checked {
        let mut checker = TypeChecker::new(&mut self.compiler.keys);
        let checked = expression::parse(text).and_then(|parsed| {
            let (expr, ty) = match wanted {
                Some(wanted) => (checker.check_as(&parsed, wanted)?, wanted.clone()),
                None => checker.check(&parsed, None)?,
            };
            Ok((expr, ty, parsed))
        });
        let TypeChecker { mut reads, doubt, .. } = checker;
        reads.sort_unstable();
        reads.dedup();
        let (expr, ty) = match checked {
            Ok((expr, ty, parsed)) => {
                self.record(&expr, &parsed);
                let doubt = doubt.or_else(|| doubtful_cut(&expr).filter(|_| ty.ty == Type::Int));
                if let Some(Complaint { message, fix }) = doubt {
                    self.warn(place.node, &[place.section, place.name], message, fix);
                }
                (expr, Some(ty))
            }
            Err(error) => {
                self.complain_at(place, quoting_its_place(error, text));
                (placeholder(), None)
            }
        };
        Checked { condition: Condition { expr, reads: reads.into(), text: text.into() }, ty }
    }

    /// A constant can be tuned while the tree runs. Anything else is logic, which the shape hash knows as `text`.
    fn record(&mut self, expr: &Expr, text: impl Display) {
        match expr {
            Expr::Const(value) => {
                self.add_to_shape("literal");
                self.compiler.add_to_tuning(value.to_json());
            }
            _ => self.add_to_shape(text),
        }
    }

    /// What the inner tree's contract keys stand for here. Literals can be tuned only where each start takes them
    /// anew, which a node that keeps its locals doesn't.
    pub fn remap(&mut self, keeps_locals: bool) -> Vec<(String, Remap)> {
        let mut remap = Vec::new();
        for (name, arg) in &self.doc.remap {
            self.add_to_shape(name);
            match arg {
                Arg::Literal(json) if !keeps_locals => self.compiler.add_to_tuning(json),
                _ => self.add_to_shape(Json::from(arg.clone())),
            }
            let source = match arg {
                Arg::Literal(json) => Ok(Remap::Literal(json.into())),
                Arg::Key(key) => self.compiler.keys.find(key).map(|(key, _)| Remap::Key(key)),
                Arg::Expr(_) => Err(Complaint::new(
                    "a contract key can't stand for an expression",
                    "set a key to it first, and name that key here",
                )),
            };
            match source {
                Ok(source) => remap.push((name.clone(), source)),
                Err(complaint) => self.complain_at(ArgPlace { node: self.doc, section: "remap", name }, complaint),
            }
        }
        remap
    }
}

pub(super) fn mismatch(found: &Type, wanted: &Type) -> Complaint {
    Complaint::new(
        format!("this key has type {found}, where {wanted} is needed"),
        format!("use a key of type {wanted}"),
    )
}

/// Adds the part of the expression's `text` that is wrong, unless the message has it already.
fn quoting_its_place(error: ExpressionError, text: &str) -> Complaint {
    let ExpressionError { span, message, fix } = error;
    match text.get(span).filter(|part| !part.is_empty() && !message.contains(*part)) {
        Some(part) => Complaint::new(format!("{message} (at `{part}`)"), fix),
        None => Complaint::new(message, fix),
    }
}

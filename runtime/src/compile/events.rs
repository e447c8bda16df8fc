//! Reads the event that a node names, and its `values`.

use std::sync::Arc;

use regraft_formats::{Arg, Json, did_you_mean};

use super::Builder;
use super::args::ArgPlace;
use crate::base::{Complaint, hash};
use crate::program::ops::{EventOutput, Listener};
use crate::program::{Expr, ValueDecl};

impl<'a> Builder<'_, 'a> {
    /// A [`ParamType::Event`](regraft_formats::ParamType::Event), with the values that it declares.
    fn event(&mut self, param: &str) -> Option<(&'a str, &'a [ValueDecl])> {
        let Some(name) = self.text(param) else {
            if !self.doc.values.is_empty() && self.description.params.get(param).is_some_and(|param| param.optional) {
                self.error(&["values"], "this has `values`, but no event", "pick an event, or remove them");
            }
            return None;
        };
        let events = &self.declarations().layout.events;
        let Some(event) = events.get(name) else {
            let fix = did_you_mean(name, events.keys().map(String::as_str), "add it to `events` in regraft.json");
            self.error(&["args", param], format!("there is no event `{name}`"), fix);
            return None;
        };
        let doc = self.doc;
        for given in doc.values.keys().filter(|given| event.values.iter().all(|value| *value.name != ***given)) {
            let fix = did_you_mean(given, event.values.iter().map(|value| &*value.name), "remove it");
            self.error(&["values", given], format!("the event `{name}` has no value `{given}`"), fix);
        }
        Some((name, &event.values))
    }

    /// The event that the node listens for, and the keys that take its values.
    pub fn listener(&mut self, param: &str) -> Option<Listener> {
        let (name, values) = self.event(param)?;
        let mut outputs = Vec::new();
        for value in values {
            let Some(arg) = self.doc.values.get(&*value.name) else { continue };
            self.add_to_shape(format_args!("{} {}", value.name, Json::from(arg.clone())));
            let found = match arg {
                Arg::Key(key) | Arg::Literal(Json::String(key)) => self.compiler.keys.find_writable(key),
                _ => Err(Complaint::new("this isn't a key", "name the key that takes the value")),
            };
            let place = ArgPlace { node: self.doc, section: "values", name: &value.name };
            match found {
                Ok((key, ty)) if ty.ty.accepts(&value.ty.ty) => {
                    outputs.push(EventOutput { name: value.name.clone(), key, default: value.default.clone() });
                }
                Ok((_, ty)) => self.complain_at(place, super::args::mismatch(&ty.ty, &value.ty.ty)),
                Err(complaint) => self.complain_at(place, complaint),
            }
        }
        Some(Listener { event: hash(name), outputs: outputs.into() })
    }

    /// The event that the node sends, and what each of its values is.
    pub fn sent_event(&mut self, param: &str) -> (Arc<str>, Vec<(Arc<str>, Expr)>) {
        let (name, values) = self.event(param).unwrap_or_default();
        let mut inputs = Vec::new();
        for value in values {
            let arg = self.doc.values.get(&*value.name).cloned();
            self.add_to_shape(&value.name);
            let place = ArgPlace { node: self.doc, section: "values", name: &value.name };
            let input =
                arg.map_or_else(|| Expr::Const(value.default.clone()), |arg| self.operand_at(place, arg, &value.ty));
            inputs.push((value.name.clone(), input));
        }
        (name.into(), inputs)
    }
}

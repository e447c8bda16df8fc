//! The control for one argument of a node, chosen by its parameter's type.

use std::collections::BTreeSet;

use egui::{Popup, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Arg, Direction, Json, Node, Param, ParamType, Type};

use crate::model::keys::{self, KeyEntry, Section};
use crate::model::label::{Label, choice_title, show_arg};
use crate::model::tree_edit;
use crate::ui::state::{Documents, OpenTree};
use crate::ui::widgets::expression::Vocabulary;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{expression, focus_field, icon_button, line, name_picker, picker, text_field};

/// What a field wants done with its argument.
pub enum ArgumentChange {
    Set(Arg),
    Clear,
    /// Add a caller's key to the subtree's contract, and use it.
    TakeKey(KeyEntry),
    /// Ask for a new key of this type, and use it.
    NewKey(Type),
}

fn literal(value: impl Into<Json>) -> ArgumentChange {
    ArgumentChange::Set(Arg::Literal(value.into()))
}

fn text_or_clear(text: String) -> ArgumentChange {
    if text.is_empty() { ArgumentChange::Clear } else { literal(text) }
}

pub struct ArgumentField<'a> {
    pub documents: Documents<'a>,
    pub tree: OpenTree<'a>,
    pub node: &'a Node,
    pub section: Section,
    pub title: &'a str,
    pub param: &'a Param,
    /// What the node gives, or else the parameter's default.
    pub arg: Option<Arg>,
}

impl ArgumentField<'_> {
    pub fn show(&self, ui: &mut Ui, takes_focus: bool) -> Option<ArgumentChange> {
        let Self { title, param, .. } = *self;
        let project = self.documents.workspace.project();
        let names = Names { project: &project, things: &[] };
        let keys = keys::visible(self.tree.doc, &project);
        let text = self.arg.as_ref().map(show_arg).unwrap_or_default();
        let json = self.literal_value().unwrap_or(&Json::Null);
        if takes_focus && matches!(param.ty, ParamType::Condition | ParamType::Expression | ParamType::Text) {
            focus_field(ui, title, &text);
        }
        match &param.ty {
            ParamType::Value(ty) => self.value_or_key(ui, ty, &keys, names),
            ParamType::Condition | ParamType::Expression => self.edit_expression(ui, &text, &keys).map(text_or_clear),
            ParamType::Flag => value::edit(ui, title, &Type::Bool, json, names).map(literal),
            ParamType::Count => {
                value::edit(ui, title, &Type::Int, json, names).map(|count| literal(count.as_u64().unwrap_or_default()))
            }
            ParamType::Choice => picker(ui, title, &choice_title(&text), || {
                param.choices.iter().map(|choice| (literal(choice.as_str()), choice_title(choice))).collect()
            }),
            ParamType::Key | ParamType::ListKey => self.key_name_picker(ui, &text, &keys),
            ParamType::Tree => picker(ui, title, &text, || {
                let none = param.optional.then(|| (ArgumentChange::Clear, tr!("(none)")));
                let trees = self.documents.subtree_names().filter(|name| *name != self.tree.name());
                none.into_iter().chain(trees.map(|name| (literal(name), name.to_owned()))).collect()
            }),
            ParamType::Slot => picker(ui, title, &text, || {
                let slots: BTreeSet<&str> = self.documents.slot_names().collect();
                slots.into_iter().map(|name| (literal(name), name.to_owned())).collect()
            }),
            ParamType::Event => picker(ui, title, &text, || {
                let none = param.optional.then(|| (ArgumentChange::Clear, tr!("(none)")));
                none.into_iter()
                    .chain(project.events.keys().map(|name| (literal(name.as_str()), name.clone())))
                    .collect()
            }),
            ParamType::Token => name_picker(ui, title, &text, project.tokens.keys().map(String::as_str)).map(literal),
            ParamType::Node => self.node_picker(ui, &text),
            _ => text_field(ui, title, &text, "").map(text_or_clear),
        }
    }

    /// While it is typed in, it completes the keys of the tree's callers too.
    fn edit_expression(&self, ui: &mut Ui, text: &str, keys: &[KeyEntry]) -> Option<String> {
        let mut keys = keys.to_vec();
        if ui.memory(|memory| memory.has_focus(ui.make_persistent_id(self.title))) {
            keys.extend(self.documents.callers_keys().into_iter().map(|(key, _)| key));
        }
        let words = Vocabulary { keys: &keys, project: &self.documents.workspace.project(), kinds: self.tree.kinds };
        expression::edit(ui, self.title, text, words)
    }

    /// The keys that `fit`: the tree's own, then its callers', then a new one.
    fn key_options(
        &self,
        keys: &[KeyEntry],
        fits: impl Fn(&&KeyEntry) -> bool,
        use_key: impl Fn(&str) -> ArgumentChange,
        new_type: Type,
    ) -> Vec<(ArgumentChange, String)> {
        let mut options: Vec<_> = keys.iter().filter(&fits).map(|key| (use_key(&key.name), key.name.clone())).collect();
        for (key, caller) in self.documents.callers_keys().into_iter().filter(|(key, _)| fits(&key)) {
            let title = tr!("{0}, from {1}", key.name, caller);
            options.push((ArgumentChange::TakeKey(key), title));
        }
        options.push((ArgumentChange::NewKey(new_type), tr!("New key…")));
        options
    }

    fn literal_value(&self) -> Option<&Json> {
        match &self.arg {
            Some(Arg::Literal(json)) => Some(json),
            _ => None,
        }
    }

    /// A literal, a key or an expression, with buttons to change from one to another.
    fn value_or_key(&self, ui: &mut Ui, ty: &Type, keys: &[KeyEntry], names: Names) -> Option<ArgumentChange> {
        let Self { title, param, .. } = *self;
        let writes = param.direction != Direction::In;
        let takes = |key: &KeyEntry| key.ty == *ty || (self.section == Section::Values && key.ty.accepts(ty));
        let fits = |key: &&KeyEntry| if writes { takes(key) && key.is_writable() } else { ty.accepts(&key.ty) };
        let use_key = |name: &str| ArgumentChange::Set(Arg::Key(name.to_owned()));
        let can_be_literal = !writes && ty.item().unwrap_or(ty) != &Type::Entity;
        let value = self.literal_value().filter(|_| can_be_literal);

        let formula = if let Some(Arg::Expr(text)) = &self.arg { Some(text) } else { None };

        let mut switched = None;
        let switch_button = |ui: &mut Ui| {
            let can_be_formula = !writes && self.section != Section::Remap && formula.is_none();
            if can_be_formula && icon_button(ui, icon::FUNCTION, &tr!("Use an expression for {0}", title)).clicked() {
                let as_json = value.filter(|_| *ty == Type::String).map(Json::to_string);
                switched = Some(ArgumentChange::Set(Arg::Expr(
                    as_json.or(self.arg.as_ref().map(show_arg)).unwrap_or_default(),
                )));
            }
            let can_be_key = value.is_some() || formula.is_some();
            if can_be_key {
                Popup::menu(&icon_button(ui, icon::DATABASE, &tr!("Use a key for {0}", title))).show(|ui| {
                    for (change, title) in self.key_options(keys, fits, use_key, ty.clone()) {
                        if ui.button(title).clicked() {
                            switched = Some(change);
                        }
                    }
                });
            }
            if can_be_literal
                && value.is_none()
                && icon_button(ui, icon::PENCIL_SIMPLE, &tr!("Use a value for {0}", title)).clicked()
            {
                switched = Some(literal(param.default.clone().unwrap_or_else(|| value::zero(ty, names.project))));
            }
        };
        let edited = line(ui, switch_button, |ui| {
            if let Some(text) = formula {
                let edited = self.edit_expression(ui, text, keys)?;
                return Some(if edited.is_empty() {
                    ArgumentChange::Clear
                } else {
                    ArgumentChange::Set(Arg::Expr(edited))
                });
            }
            if let Some(json) = value {
                return value::edit(ui, title, ty, json, names).map(literal);
            }
            let none = if self.section == Section::Remap { tr!("(the key of that name)") } else { tr!("(none)") };
            let none = (!param.is_required()).then_some(none);
            let current = self.arg.as_ref().map(show_arg).or(none.clone()).unwrap_or_default();
            picker(ui, title, &current, || after_none(none, self.key_options(keys, fits, use_key, ty.clone())))
        });
        switched.or(edited)
    }

    /// For a parameter that is the bare name of a key. Beside a list, that key takes the list's items.
    fn key_name_picker(&self, ui: &mut Ui, current: &str, keys: &[KeyEntry]) -> Option<ArgumentChange> {
        let wants_list = self.param.ty == ParamType::ListKey;
        let list =
            self.tree.kinds.description(self.node).and_then(|kind| kind.text_of_type(self.node, &ParamType::ListKey));
        let item_type = list.and_then(|list| keys.iter().find(|key| key.name == list)?.ty.item());
        let fits = |key: &&KeyEntry| {
            if wants_list {
                key.ty.item().is_some()
            } else {
                key.is_writable() && item_type.is_none_or(|ty| key.ty == *ty)
            }
        };
        let new_type =
            if wants_list { Type::List(Box::new(Type::Entity)) } else { item_type.cloned().unwrap_or(Type::Int) };
        let none = self.param.optional.then(|| tr!("(none)"));
        picker(ui, self.title, current, || {
            after_none(none, self.key_options(keys, fits, |name| literal(name), new_type))
        })
    }

    /// Offers a transition its machine's states. Any other node gets the tree's nodes, except itself and those above it.
    fn node_picker(&self, ui: &mut Ui, current_id: &str) -> Option<ArgumentChange> {
        let OpenTree { doc, kinds, .. } = self.tree;
        let label = |node: &Node| Label::of(node, doc, kinds).text();
        let current = tree_edit::find(doc, current_id).map(|node| label(node)).unwrap_or_default();
        if kinds.traits(self.node).is_transition {
            let current = if current_id.is_empty() { tr!("(none)") } else { current };
            return picker(ui, self.title, &current, || {
                let siblings =
                    tree_edit::parent_of(doc, &self.node.id).into_iter().flat_map(|(parent, _)| &parent.children);
                let states = siblings.filter(|sibling| !kinds.traits(sibling).is_transition);
                let states = states.map(|state| (literal(state.id.as_str()), label(state)));
                [(ArgumentChange::Clear, tr!("(none)"))].into_iter().chain(states).collect()
            });
        }
        picker(ui, self.title, &current, || {
            let above = tree_edit::ancestors(doc, &self.node.id);
            let connected = doc.root.iter().flat_map(|root| root.descendants());
            let others = connected.filter(|node| node.id != self.node.id && !above.contains(&node.id));
            others.map(|node| (literal(node.id.as_str()), label(node))).collect()
        })
    }
}

/// Puts no key before the other `options`, if `none` has a title for that.
fn after_none(none: Option<String>, options: Vec<(ArgumentChange, String)>) -> Vec<(ArgumentChange, String)> {
    none.map(|title| (ArgumentChange::Clear, title)).into_iter().chain(options).collect()
}

//! The inspector's form for a node's arguments, built from its kind's description.

use egui::{CollapsingHeader, Id, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Arg, Direction, KeyDecl, Node, Param, ParamType, Preemption, Problem, Type};

use super::argument_fields::{ArgumentChange, ArgumentField};
use super::set_entry;
use crate::model::aborts::Aborts;
use crate::model::calls::polls;
use crate::model::keys::{self, KeyEntry, Section, Tier};
use crate::model::kinds::Kind;
use crate::model::label::{choice_title, param_title, show_arg};
use crate::model::tree_edit;
use crate::ui::actions::{Actions, Field};
use crate::ui::state::{Documents, OpenTree, Prompt};
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::zero;
use crate::ui::widgets::{field, heading, icon_button, line, put_cursor};

pub struct ArgumentForm<'a> {
    pub documents: Documents<'a>,
    pub tree: OpenTree<'a>,
    pub node: &'a Node,
    /// The node's problems. Each is taken out when it is shown under its field.
    pub problems: Vec<&'a Problem>,
    pub focus: &'a mut Option<Field>,
    pub actions: &'a mut Actions,
}

/// One line of the form.
#[derive(Clone, Copy)]
struct Argument<'a> {
    section: Section,
    name: &'a str,
    title: &'a str,
    help: &'a str,
    param: &'a Param,
}

impl ArgumentForm<'_> {
    /// Shows every argument, and then the problems that belong to none.
    pub fn show(mut self, ui: &mut Ui) {
        let OpenTree { doc, kinds, .. } = self.tree;
        let kind = kinds.get(&self.node.kind);
        if let Some(kind) = kind {
            self.show_params(ui, kind, Section::Args);
        }
        if let Some((parent, _)) = tree_edit::parent_of(doc, &self.node.id)
            && let Some(parent_kind) = kinds.get(&parent.kind)
        {
            self.show_params(ui, parent_kind, Section::Branch);
        }
        self.show_leftovers(ui, kind);
        self.show_remap(ui);
        self.show_event_values(ui, kind);
        if let Some(kind) = kind {
            self.show_import_param(ui, kind);
        }
        for problem in self.problems {
            explain(ui, problem);
        }
    }

    fn show_params(&mut self, ui: &mut Ui, kind: &Kind, section: Section) {
        let params = if section == Section::Args { &kind.description.params } else { &kind.description.branch_params };
        let aborts = Aborts::of(self.node, self.tree.doc, self.tree.kinds).filter(|_| section == Section::Args);
        let for_imports = kind.description.traits.import_param.filter(|_| section == Section::Args);
        for (name, param) in params.iter().filter(|(name, _)| Some(name.as_str()) != for_imports) {
            let is_poll = kind.description.traits.polls && name == "poll" && !self.node.args.contains_key(name);
            if is_poll && !polls(self.node, self.tree.kinds) {
                continue;
            }
            let title = param_title(kind, name);
            let is_aborts = kind.description.traits.gate.is_some() && param.ty == ParamType::Choice;
            let above = aborts.as_ref().filter(|_| is_aborts).map(|aborts| aborts.above);
            if above == Some(Preemption::Always) {
                field(ui, &title, &kind.translated(&param.help), |ui| {
                    ui.label(choice_title("both"));
                    ui.weak(tr!("The priority list above decides this."));
                });
                continue;
            }
            self.show_argument(
                ui,
                Argument { section, name, title: &title, help: &kind.translated(&param.help), param },
            );
            if above == Some(Preemption::PassesThrough) && !self.tree.doc.is_main() {
                field(ui, "", "", |ui| ui.weak(tr!("Where a priority list runs this tree, it is Both.")));
            }
        }
    }

    /// A setting that makes a tree run as it did in another tool. It is folded away unless the node has it.
    fn show_import_param(&mut self, ui: &mut Ui, kind: &Kind) {
        let name = kind.description.traits.import_param;
        let Some((name, param)) = name.and_then(|name| kind.description.params.get_key_value(name)) else { return };
        let header = CollapsingHeader::new(RichText::new(tr!("For imported trees")).weak());
        header.default_open(self.node.args.contains_key(name)).show_unindented(ui, |ui| {
            let title = param_title(kind, name);
            self.show_argument(
                ui,
                Argument { section: Section::Args, name, title: &title, help: &kind.translated(&param.help), param },
            );
        });
    }

    /// Arguments that the kind has no parameter for. They are kept until the designer removes them.
    fn show_leftovers(&mut self, ui: &mut Ui, kind: Option<&Kind>) {
        for (name, arg) in &self.node.args {
            if !kind.is_some_and(|kind| kind.description.params.contains_key(name)) {
                self.show_leftover(ui, Section::Args, name, arg);
            }
        }
    }

    fn show_leftover(&mut self, ui: &mut Ui, section: Section, name: &str, arg: &Arg) {
        let remove_button = |ui: &mut Ui| {
            if icon_button(ui, icon::TRASH, &tr!("Remove {0}", name)).clicked() {
                self.set(section, name, name, None);
            }
        };
        field(ui, name, "", |ui| line(ui, remove_button, |ui| ui.label(show_arg(arg))));
    }

    /// What each key of the inner tree's contract stands for here.
    fn show_remap(&mut self, ui: &mut Ui) {
        let workspace = self.documents.workspace;
        let inner = self.tree.kinds.mounted_tree(self.node).and_then(|name| workspace.sources().tree(name));
        let mut contract = inner.map(|inner| keys::visible(inner, &workspace.project())).unwrap_or_default();
        contract.retain(|key| matches!(key.tier, Tier::Required | Tier::Output));
        // A remap of a key that the contract has lost is listed too, so that it can be cleared.
        for name in self.node.remap.keys() {
            if !contract.iter().any(|key| key.name == *name) {
                contract.push(KeyEntry { name: name.clone(), ty: Type::Int, tier: Tier::Required });
            }
        }
        if contract.is_empty() {
            return;
        }
        heading(ui, &tr!("Its keys, here"), &tr!("What each key of the inner tree's contract stands for."), |_| ());
        for KeyEntry { name, ty, tier } in contract {
            let direction = if tier == Tier::Output { Direction::InOut } else { Direction::In };
            let param = Param { direction, optional: true, ..Param::new(ty) };
            self.show_argument(
                ui,
                Argument { section: Section::Remap, name: &name, title: &name, help: "", param: &param },
            );
        }
        ui.separator();
    }

    /// What the node sends as each of its event's values, or the key that takes it.
    fn show_event_values(&mut self, ui: &mut Ui, kind: Option<&Kind>) {
        let Some((description, direction)) =
            kind.and_then(|kind| Some((&kind.description, kind.description.traits.event_values?)))
        else {
            return;
        };
        let project = self.documents.workspace.project();
        let event = description.text_of_type(self.node, &ParamType::Event).and_then(|name| project.events.get(name));
        let declared = event.map(|event| event.values.clone()).unwrap_or_default();
        if declared.is_empty() && self.node.values.is_empty() {
            return;
        }
        let help = if direction == Direction::In {
            tr!("What the event carries.")
        } else {
            tr!("The key that takes each value.")
        };
        heading(ui, &tr!("The event's values"), &help, |_| ());
        for (name, value) in &declared {
            let is_literal = direction == Direction::In && value.ty.item().unwrap_or(&value.ty) != &Type::Entity;
            let default = is_literal.then(|| value.default.clone().unwrap_or_else(|| zero(&value.ty, &project)));
            let param = Param { direction, default, optional: true, ..Param::new(value.ty.clone()) };
            self.show_argument(
                ui,
                Argument { section: Section::Values, name, title: name, help: &value.help, param: &param },
            );
        }
        for (name, arg) in self.node.values.iter().filter(|(name, _)| !declared.contains_key(*name)) {
            self.show_leftover(ui, Section::Values, name, arg);
        }
        ui.separator();
    }

    fn show_argument(&mut self, ui: &mut Ui, argument: Argument) {
        let Argument { section, name, title, help, param } = argument;
        let Self { documents, tree, node, .. } = *self;
        let arg = section.of(node).get(name).cloned().or(param.default.clone().map(Arg::Literal));
        let takes_focus = self.focus.take_if(|field| *field == Field::FirstArgument).is_some();
        let control = |ui: &mut Ui| {
            let next_widget = ui.next_auto_id();
            let change = ArgumentField { documents, tree, node, section, title, param, arg }.show(ui, takes_focus);
            if takes_focus && ui.memory(|memory| memory.focused().is_none()) {
                focus_first_widget(ui, next_widget);
            }
            change
        };
        // A parameter may have the title of one of the inspector's own fields.
        match ui.push_id((section, name), |ui| field(ui, title, help, control)).inner {
            Some(ArgumentChange::Set(arg)) => self.set(section, name, title, Some(arg)),
            Some(ArgumentChange::Clear) => self.set(section, name, title, None),
            Some(ArgumentChange::TakeKey(key)) => self.use_of_new_key(argument).apply(key.name, key.ty, self.actions),
            Some(ArgumentChange::NewKey(ty)) => self.ask_for_new_key(argument, ty),
            None => {}
        }

        if documents.selection.len() > 1 {
            let ids = self.nodes_with(section, name);
            let mut others = documents.selected_nodes().filter(|other| ids.contains(&other.id));
            if others.any(|other| section.of(other).get(name) != section.of(node).get(name)) {
                field(ui, "", "", |ui| ui.weak(tr!("The selected nodes differ in this.")));
            }
        }
        let problems: Vec<_> =
            self.problems.extract_if(.., |problem| problem.field == [section.field(), name]).collect();
        for problem in &problems {
            explain(ui, problem);
        }
        if !problems.is_empty() {
            self.offer_missing_keys(ui, argument);
            self.offer_missing_definition(ui, argument);
        }
    }

    /// The ids of the selected nodes for which this argument means the same as for the one that shows.
    fn nodes_with(&self, section: Section, name: &str) -> Vec<String> {
        let OpenTree { doc, kinds, .. } = self.tree;
        let param_type = |node: &Node| Some(&kinds.description(node)?.params.get(name)?.ty);
        let parent_kind = |node: &Node| tree_edit::parent_of(doc, &node.id).map(|(parent, _)| &parent.kind);
        let event = |node: &Node| Some(kinds.description(node)?.text_of_type(node, &ParamType::Event)?.to_owned());
        let has_it = |node: &&Node| match section {
            Section::Args => param_type(node) == param_type(self.node),
            Section::Branch => parent_kind(node) == parent_kind(self.node),
            Section::Remap => kinds.mounted_tree(node) == kinds.mounted_tree(self.node),
            Section::Values => node.kind == self.node.kind && event(node) == event(self.node),
        };
        self.documents.selected_nodes().filter(has_it).map(|node| node.id.clone()).collect()
    }

    fn set(&mut self, section: Section, name: &str, title: &str, arg: Option<Arg>) {
        let ids = self.nodes_with(section, name);
        let name = name.to_owned();
        self.actions.edit_nodes(tr!("Change {0}", title), self.tree.path(), ids, move |node| {
            set_entry(section.of_mut(node), &name, arg.clone());
        });
    }

    fn use_of_new_key(&self, Argument { section, name, param, .. }: Argument) -> KeyUse {
        let path = self.tree.path().to_owned();
        KeyUse { path, ids: self.nodes_with(section, name), section, name: name.to_owned(), param: param.clone() }
    }

    fn ask_for_new_key(&mut self, argument: Argument, ty: Type) {
        let visible = keys::visible(self.tree.doc, &self.documents.workspace.project());
        let taken: Vec<String> = visible.into_iter().map(|key| key.name).collect();
        let help = tr!("Its type is {0}. Change that in the Keys panel.", ty);
        let key_use = self.use_of_new_key(argument);
        self.actions.ask(Prompt::new(tr!("New key"), help).suggesting(argument.name), move |key, actions| {
            keys::check_new_name(&key, &taken)?;
            key_use.clone().apply(key, ty.clone(), actions);
            Ok(())
        });
    }

    /// A button that declares the event or the token which an argument names and the project lacks.
    fn offer_missing_definition(&mut self, ui: &mut Ui, argument: Argument) {
        let project = self.documents.workspace.project();
        let Some(name) = self.node.text_arg(argument.name).filter(|name| keys::check_new_name(name, []).is_ok()) else {
            return;
        };
        let name = name.to_owned();
        let add_event = tr!("Add the event {0}", name);
        let add_token = tr!("Add the token {0}", name);
        if argument.param.ty == ParamType::Event
            && !project.events.contains_key(&name)
            && ui.button(&add_event).clicked()
        {
            // Each value takes the type of the key that the node has for it.
            let keys = keys::visible(self.tree.doc, &project);
            let declare = |(value, arg): (&String, &Arg)| {
                let key = keys.iter().find(|key| key.name == show_arg(arg))?;
                Some((value.clone(), KeyDecl::from(key.ty.clone())))
            };
            let values = self.node.values.iter().filter_map(declare).collect();
            self.actions.edit_project(add_event, |project| project.events.entry(name).or_default().values = values);
        } else if argument.param.ty == ParamType::Token
            && !project.tokens.contains_key(&name)
            && ui.button(&add_token).clicked()
        {
            self.actions.edit_project(add_token, move |project| set_entry(&mut project.tokens, &name, Some(1)));
        }
    }

    /// Buttons that declare the keys which an argument names and the tree lacks.
    fn offer_missing_keys(&mut self, ui: &mut Ui, argument: Argument) {
        let tree = self.tree;
        for (mention, ty) in keys::undeclared(
            self.node,
            tree.doc,
            &self.documents.workspace.project(),
            tree.kinds,
            &self.documents.callers_keys(),
        ) {
            if mention.section != argument.section || mention.param != argument.name {
                continue;
            }
            let is_written = mention.writes || argument.param.direction != Direction::In;
            let key = mention.name;
            ui.horizontal_wrapped(|ui| {
                let declare = ui.button(tr!("Add the key {0}: {1}", key, ty));
                let declare_local = ui.button(tr!("as a local"));
                if declare.clicked() {
                    self.actions
                        .edit_tree(tr!("New key"), tree.path(), move |doc| keys::declare(doc, &key, ty, is_written));
                } else if declare_local.clicked() {
                    self.actions.edit_tree(tr!("New key"), tree.path(), move |doc| {
                        doc.locals.insert(key, KeyDecl::from(ty));
                    });
                }
            });
        }
    }
}

/// The argument of some nodes that is to be a key which their tree doesn't have yet.
#[derive(Clone)]
struct KeyUse {
    path: String,
    ids: Vec<String>,
    section: Section,
    name: String,
    param: Param,
}

impl KeyUse {
    /// Declares the key, and puts it into the argument.
    fn apply(self, key: String, ty: Type, actions: &mut Actions) {
        let Self { path, ids, section, name, param } = self;
        let is_written = param.ty == ParamType::Key || param.direction != Direction::In;
        let takes_bare_name = matches!(param.ty, ParamType::Key | ParamType::ListKey);
        let arg = if takes_bare_name { Arg::Literal(key.as_str().into()) } else { Arg::Key(key.clone()) };
        actions.try_edit_tree(tr!("New key"), &path, move |doc, _| {
            keys::declare(doc, &key, ty, is_written);
            for id in &ids {
                section.of_mut(tree_edit::node_mut(doc, id)?).insert(name.clone(), arg.clone());
            }
            Ok(())
        });
    }
}

/// Gives the keyboard to the leftmost widget in `ui`'s line, for fields whose ids egui makes up.
fn focus_first_widget(ui: &Ui, fallback: Id) {
    let area = ui.min_rect().expand(1.0);
    let first = ui.ctx().viewport(|viewport| {
        let widgets = viewport.this_pass.widgets.get_layer(ui.layer_id());
        widgets
            .filter(|widget| {
                widget.sense.is_focusable() && widget.sense.senses_click() && area.contains_rect(widget.rect)
            })
            .min_by(|a, b| a.rect.left().total_cmp(&b.rect.left()))
            .map_or(fallback, |widget| widget.id)
    });
    ui.memory_mut(|memory| memory.request_focus(first));
    put_cursor(ui.ctx(), first, 0..usize::MAX);
}

//! The inspector's fields for a node's arguments, built from its kind's description.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{Arg, Direction, Json, KeyDecl, Node, Param, ParamType, Problem, Type};

use crate::model::keys::{self, KeyEntry, Section, Tier};
use crate::model::kinds::Kind;
use crate::model::label::{Label, choice_title, param_title, show_arg};
use crate::model::tree_edit;
use crate::ui::Editor;
use crate::ui::editor::{Focus, Open};
use crate::ui::overlays::Prompt;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{expression, field, focus_field, heading, icon_button, line, name_picker, picker, text_field};

pub struct Form<'a, 'p> {
    pub editor: &'a mut Editor,
    pub open: &'a Open,
    pub node: &'a Node,
    /// The node's problems. Each is taken out when it is shown under its field.
    pub problems: &'a mut Vec<&'p Problem>,
}

/// What a field wants done with its argument.
enum Change {
    Set(Arg),
    Clear,
    /// Ask for a new key of this type, and use it.
    NewKey(Type),
}

fn literal(value: impl Into<Json>) -> Change {
    Change::Set(Arg::Literal(value.into()))
}

impl Form<'_, '_> {
    pub fn params(&mut self, ui: &mut Ui, kind: &Kind, section: Section) {
        let params = if section == Section::Args { &kind.description.params } else { &kind.description.branch_params };
        for (name, param) in params {
            self.argument(ui, (section, name), &param_title(kind, name), &kind.words(&param.help), param);
        }
    }

    /// Arguments that the kind has no parameter for. They are kept until the designer removes them.
    pub fn leftovers(&mut self, ui: &mut Ui, kind: Option<&Kind>) {
        for (name, arg) in self
            .node
            .args
            .iter()
            .filter(|(name, _)| kind.is_none_or(|kind| !kind.description.params.contains_key(*name)))
        {
            let mut removes = false;
            let remove = |ui: &mut Ui| removes = icon_button(ui, icon::TRASH, &tr!("Remove {0}", name)).clicked();
            field(ui, name, "", |ui| line(ui, remove, |ui| ui.label(show_arg(arg))));
            if removes {
                self.apply((Section::Args, name), name, Change::Clear, false);
            }
        }
    }

    /// What each key of the inner tree's contract stands for here.
    pub fn remap(&mut self, ui: &mut Ui) {
        let inner = self
            .editor
            .workspace
            .kinds()
            .mounted_tree(self.node)
            .and_then(|name| self.editor.workspace.sources().tree(name));
        let mut contract =
            inner.map(|inner| keys::visible(inner, &self.editor.workspace.project())).unwrap_or_default();
        contract.retain(|key| matches!(key.tier, Tier::Required | Tier::Output));
        let stale = self.node.remap.keys().filter(|name| !contract.iter().any(|key| key.name == **name));
        contract.extend(
            stale.map(|name| KeyEntry { name: name.clone(), ty: Type::Int, tier: Tier::Required }).collect::<Vec<_>>(),
        );
        if !contract.is_empty() {
            heading(ui, &tr!("Its keys, here"), &tr!("What each key of the inner tree's contract stands for."), |_| ());
        }
        let has_keys = !contract.is_empty();
        for key in contract {
            let direction = if key.tier == Tier::Output { Direction::InOut } else { Direction::In };
            let param = Param { direction, optional: true, ..Param::new(key.ty) };
            self.argument(ui, (Section::Remap, &key.name), &key.name, "", &param);
        }
        if has_keys {
            ui.separator();
        }
    }

    fn argument(&mut self, ui: &mut Ui, at: (Section, &str), title: &str, help: &str, param: &Param) {
        let (given, writes) = (
            at.0.of(self.node).get(at.1),
            param.direction != Direction::In || matches!(param.ty, ParamType::Key | ParamType::ListKey),
        );
        let arg = given.cloned().or(param.default.clone().map(Arg::Literal));
        // A parameter may have the title of one of the inspector's own fields.
        let change = ui
            .push_id(at, |ui| {
                field(ui, title, help, |ui| {
                    let takes_focus = self.editor.focus.take_if(|focus| *focus == Focus::FirstArgument).is_some();
                    let next_widget = ui.next_auto_id();
                    let change = self.widget(ui, (at.0, title), param, arg.as_ref(), takes_focus);
                    if takes_focus && ui.memory(|memory| memory.focused().is_none()) {
                        focus_first_widget(ui, next_widget);
                    }
                    change
                })
            })
            .inner;
        change.into_iter().for_each(|change| self.apply(at, title, change, writes));
        let own: Vec<_> = self.problems.extract_if(.., |it| it.field == [at.0.field(), at.1]).collect();
        own.iter().for_each(|problem| super::problems::explain(ui, problem));
        if !own.is_empty() {
            self.offer_keys(ui, at, param);
        }
    }

    fn widget(
        &self,
        ui: &mut Ui,
        (section, title): (Section, &str),
        param: &Param,
        arg: Option<&Arg>,
        takes_focus: bool,
    ) -> Option<Change> {
        let (workspace, text) = (&self.editor.workspace, arg.map(show_arg).unwrap_or_default());
        let project = workspace.project();
        let (names, visible) = (Names { project: &project, things: &[] }, keys::visible(self.open, &project));
        let json = if let Some(Arg::Literal(json)) = arg { json } else { &Json::Null };
        let typed = |text: String| if text.is_empty() { Change::Clear } else { literal(text) };
        let is_text = matches!(param.ty, ParamType::Condition | ParamType::Expression | ParamType::Text);
        if takes_focus && is_text {
            focus_field(ui, title, &text);
        }
        match &param.ty {
            ParamType::Value(ty) => operand(ui, (section, title), (param, ty), arg, &visible, names),
            ParamType::Condition | ParamType::Expression => {
                expression::edit(ui, title, &text, &visible, &project).map(typed)
            }
            ParamType::Flag => value::edit(ui, title, &Type::Bool, json, names).map(literal),
            ParamType::Count => {
                value::edit(ui, title, &Type::Int, json, names).map(|count| literal(count.as_u64().unwrap_or_default()))
            }
            ParamType::Choice => picker(ui, title, &choice_title(&text), || {
                param.choices.iter().map(|it| (literal(it.as_str()), choice_title(it))).collect()
            }),
            ParamType::Key | ParamType::ListKey => {
                let (wants_list, item) = (
                    param.ty == ParamType::ListKey,
                    self.node.text_arg("list").and_then(|list| visible.iter().find(|it| it.name == list)?.ty.item()),
                );
                let fits = |key: &&KeyEntry| {
                    if wants_list {
                        key.ty.item().is_some()
                    } else {
                        key.is_writable() && item.is_none_or(|item| key.ty == *item)
                    }
                };
                let new =
                    if wants_list { Type::List(Box::new(Type::Entity)) } else { item.cloned().unwrap_or(Type::Int) };
                key_picker(
                    ui,
                    title,
                    &text,
                    visible.iter().filter(fits).map(|key| (literal(key.name.as_str()), key)),
                    param.optional.then(|| tr!("(none)")),
                    new,
                )
            }
            ParamType::Tree => {
                let sources = workspace.sources();
                let trees = sources
                    .tree_names()
                    .filter(|name| *name != self.open.name() && sources.tree(name).is_some_and(|tree| !tree.is_main()));
                let none = param.optional.then(|| (Change::Clear, tr!("(none)")));
                picker(ui, title, &text, || {
                    none.into_iter().chain(trees.map(|name| (literal(name), name.to_owned()))).collect()
                })
            }
            ParamType::Slot => {
                let sources = workspace.sources();
                let slots = sources
                    .files()
                    .filter_map(|file| file.tree())
                    .flat_map(|tree| tree.nodes())
                    .filter(|node| node.kind == "slot");
                let slots =
                    || slots.filter_map(|node| node.text_arg("name")).collect::<std::collections::BTreeSet<_>>();
                picker(ui, title, &text, || slots().into_iter().map(|name| (literal(name), name.to_owned())).collect())
            }
            ParamType::Event => name_picker(ui, title, &text, project.events.keys().map(String::as_str)).map(literal),
            ParamType::Node => {
                let label = |node: &Node| Label::of(node, self.open, &self.open.kinds).text();
                let (current, above) = (
                    tree_edit::find(self.open, &text).map(|it| label(it)),
                    tree_edit::ancestors(self.open, &self.node.id),
                );
                let others = self
                    .open
                    .root
                    .iter()
                    .flat_map(|root| root.descendants())
                    .filter(|it| it.id != self.node.id && !above.contains(&it.id));
                picker(ui, title, &current.unwrap_or_default(), || {
                    others.map(|node| (literal(node.id.as_str()), label(node))).collect()
                })
            }
            _ => text_field(ui, title, &text, "").map(typed),
        }
    }

    fn apply(&mut self, (section, name): (Section, &str), title: &str, change: Change, writes: bool) {
        let (label, id, name) = (tr!("Change {0}", title), self.node.id.clone(), name.to_owned());
        let kind = self.open.kinds.get(&self.node.kind).filter(|_| section == Section::Args);
        let param = kind.and_then(|kind| kind.description.params.get(&name));
        match change {
            Change::Clear => self.editor.edit_node(&label, &id, |node| drop(section.of_mut(node).shift_remove(&name))),
            Change::Set(arg) => self.editor.edit_node(&label, &id, |node| drop(section.of_mut(node).insert(name, arg))),
            Change::NewKey(ty) => {
                let is_bare = param.is_some_and(|param| !matches!(param.ty, ParamType::Value(_)));
                let taken: Vec<_> = keys::visible(self.open, &self.editor.workspace.project())
                    .into_iter()
                    .map(|key| key.name)
                    .collect();
                Prompt::new(tr!("New key"), tr!("Its type is {0}. Change that in the Keys panel.", ty), name.clone())
                    .open(self.editor, move |editor, key| {
                        keys::check_new_name(key, &taken)?;
                        editor.edit(&tr!("New key"), |tree, _| {
                            keys::declare(tree, key, ty.clone(), writes);
                            let arg = if is_bare { Arg::Literal(key.into()) } else { Arg::Key(key.to_owned()) };
                            tree_edit::node_mut(tree, &id)
                                .map(|node| drop(section.of_mut(node).insert(name.clone(), arg)))
                        });
                        Ok(())
                    });
            }
        }
    }

    /// Buttons that declare the keys which an argument names and the tree lacks.
    fn offer_keys(&mut self, ui: &mut Ui, (section, name): (Section, &str), param: &Param) {
        let project = self.editor.workspace.project().into_owned();
        let missing = keys::undeclared(self.node, self.open, &project, &self.open.kinds).into_iter();
        for (mention, ty) in missing.filter(|(mention, _)| mention.section == section && mention.param == name) {
            let is_written = mention.writes || param.direction != Direction::In;
            ui.horizontal_wrapped(|ui| {
                if ui.button(tr!("Add the key {0}: {1}", mention.name, ty)).clicked() {
                    self.editor
                        .change(&tr!("New key"), |tree| keys::declare(tree, &mention.name, ty.clone(), is_written));
                }
                if ui.button(tr!("as a local")).clicked() {
                    self.editor.change(&tr!("New key"), |tree| {
                        drop(tree.locals.insert(mention.name.clone(), KeyDecl::from(ty.clone())))
                    });
                }
            });
        }
    }
}

/// Gives the keyboard to the leftmost widget in `ui`'s line, for fields whose ids egui makes up.
fn focus_first_widget(ui: &Ui, fallback: egui::Id) {
    let first = ui.ctx().viewport(|viewport| {
        let widgets = viewport.this_pass.widgets.get_layer(ui.layer_id());
        let inside = widgets.filter(|it| {
            it.sense.is_focusable() && it.sense.senses_click() && ui.min_rect().expand(1.0).contains_rect(it.rect)
        });
        inside.min_by(|a, b| a.rect.left().total_cmp(&b.rect.left())).map(|it| it.id)
    });
    ui.memory_mut(|memory| memory.request_focus(first.unwrap_or(fallback)));
    crate::ui::widgets::put_cursor(ui.ctx(), first.unwrap_or(fallback), 0..usize::MAX);
}

/// A literal or a key, with a button to change from one to the other.
fn operand(
    ui: &mut Ui,
    (section, title): (Section, &str),
    (param, ty): (&Param, &Type),
    arg: Option<&Arg>,
    keys: &[KeyEntry],
    names: Names,
) -> Option<Change> {
    let writes = param.direction != Direction::In;
    let fitting =
        || keys.iter().filter(|key| if writes { key.ty == *ty && key.is_writable() } else { ty.accepts(&key.ty) });
    let can_be_literal = !writes && ty.item().unwrap_or(ty) != &Type::Entity;
    let value = if let Some(Arg::Literal(json)) = arg { Some(json).filter(|_| can_be_literal) } else { None };
    let mut toggled = None;
    let toggle = |ui: &mut Ui| {
        let (glyph, name) = if value.is_some() {
            (icon::DATABASE, tr!("Use a key for {0}", title))
        } else {
            (icon::PENCIL_SIMPLE, tr!("Use a value for {0}", title))
        };
        if can_be_literal && icon_button(ui, glyph, &name).clicked() {
            toggled = Some(match (value, fitting().next()) {
                (Some(_), Some(key)) => Change::Set(Arg::Key(key.name.clone())),
                (Some(_), None) => Change::NewKey(ty.clone()),
                (None, _) => literal(param.default.clone().unwrap_or_else(|| value::zero(ty, names.project))),
            });
        }
    };
    let edited = line(ui, toggle, |ui| match value {
        Some(json) => value::edit(ui, title, ty, json, names).map(literal),
        None => {
            let none = (!param.is_required())
                .then(|| if section == Section::Remap { tr!("(the key of that name)") } else { tr!("(none)") });
            let current = arg.map(show_arg).or(none.clone()).unwrap_or_default();
            key_picker(
                ui,
                title,
                &current,
                fitting().map(|key| (Change::Set(Arg::Key(key.name.clone())), key)),
                none,
                ty.clone(),
            )
        }
    });
    toggled.or(edited)
}

fn key_picker<'k>(
    ui: &mut Ui,
    title: &str,
    current: &str,
    keys: impl Iterator<Item = (Change, &'k KeyEntry)>,
    none: Option<String>,
    new: Type,
) -> Option<Change> {
    let keys = keys.map(|(change, key)| (change, key.name.clone()));
    picker(ui, title, current, || {
        none.map(|none| (Change::Clear, none))
            .into_iter()
            .chain(keys)
            .chain([(Change::NewKey(new), tr!("New key…"))])
            .collect()
    })
}

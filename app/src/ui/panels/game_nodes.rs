//! The game's node declarations, so that a designer can invent a node before a programmer writes it.

use egui::Ui;
use regraft_formats::{Direction, NodeDescription, Param, ParamType, Role, Type};

use super::keys::{put, symbol_actions};
use crate::model::keys::check_new_name;
use crate::model::kinds::{self, Kind};
use crate::model::references::Symbol;
use crate::ui::overlays::Prompt;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{Row, empty, field, heading_with_add, line, more_menu, picker, scrolled, share, text_area};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let (all, palette) = (editor.workspace.kinds().clone(), theme::palette(ui));
    if heading_with_add(
        ui,
        &tr!("Game nodes"),
        &tr!("Nodes that the game implements. Until it does, they preview as stubs."),
    ) {
        let known = all.clone();
        Prompt::new(tr!("New game node"), tr!("Its name, such as Sound alarm."), String::new()).open(
            editor,
            move |editor, title| {
                let name = kinds::kind_name(title)?;
                editor
                    .workspace
                    .edit(&tr!("New game node"), |sources| kinds::declare(sources, &known, &name, Role::Action))?;
                editor.panels.game_node = Some(name);
                Ok(())
            },
        );
    }
    let mut declared: Vec<_> = all.all().filter(|kind| kind.file.is_some()).collect();
    declared.sort_by_key(|kind| (&kind.file, &kind.name));
    if declared.is_empty() {
        return empty(ui, &tr!("Press + to invent an action or a condition."));
    }
    scrolled(ui, |ui| {
        for kind in declared {
            let (is_open, (glyph, color), title) =
                (editor.panels.game_node.as_ref() == Some(&kind.name), palette.kind(Some(kind)), kind.title());
            let actions = |ui: &mut Ui| {
                symbol_actions(ui, editor, Symbol::Kind(kind.name.clone()));
                if ui.button(tr!("Delete")).clicked() {
                    store(editor, kind, None);
                }
            };
            let row = |ui: &mut Ui| {
                Row::new(glyph, color, &title).trailing(&role_title(kind.description.role)).selected(is_open).show(ui)
            };
            if line(ui, |ui| more_menu(ui, &kind.name, actions), row).clicked() {
                editor.panels.game_node = (!is_open).then(|| kind.name.clone());
            }
            if is_open {
                ui.indent(&kind.name, |ui| form(ui, editor, kind));
            }
        }
    });
}

fn role_title(role: Role) -> String {
    match role {
        Role::Condition => tr!("Condition"),
        Role::Decorator => tr!("Decorator"),
        Role::Composite => tr!("Composite"),
        Role::Service => tr!("Service"),
        _ => tr!("Action"),
    }
}

fn store(editor: &mut Editor, kind: &Kind, description: Option<NodeDescription>) {
    let label = tr!("Change {0}", kind.title());
    let result = editor.workspace.edit(&label, |sources| {
        kinds::edit_declaration(sources, kind, |doc| put(&mut doc.nodes, &kind.name, description))
    });
    editor.report(result);
}

/// The declaration as its file has it, without the parameters that the runtime gives every service.
fn declaration(editor: &Editor, kind: &Kind) -> Option<NodeDescription> {
    editor.workspace.sources().get(kind.file.as_ref()?)?.nodes()?.nodes.get(&kind.name).cloned()
}

fn form(ui: &mut Ui, editor: &mut Editor, kind: &Kind) {
    let Some(before) = declaration(editor, kind) else { return };
    let (mut node, project) = (before.clone(), editor.workspace.project().into_owned());
    let roles = || {
        [Role::Action, Role::Condition, Role::Service, Role::Decorator, Role::Composite]
            .map(|it| (it, role_title(it)))
            .into()
    };
    node.role =
        field(ui, &tr!("Role"), "", |ui| picker(ui, &tr!("Role"), &role_title(node.role), roles)).unwrap_or(node.role);
    node.help = field(ui, &tr!("Help"), "", |ui| text_area(ui, &tr!("Help"), &node.help, "")).unwrap_or(node.help);
    if heading_with_add(ui, &tr!("Parameters"), "") {
        let (all, name) = (editor.workspace.kinds().clone(), kind.name.clone());
        Prompt::new(tr!("New parameter"), tr!("Its name, and perhaps its type: speed: float"), String::new()).open(
            editor,
            move |editor, text| {
                let (param, ty) =
                    text.split_once([':', '：']).map_or((text, "float"), |(name, ty)| (name.trim(), ty.trim()));
                let Some((kind, mut node)) = all.get(&name).and_then(|kind| Some((kind, declaration(editor, kind)?)))
                else {
                    return Ok(());
                };
                check_new_name(param, kind.description.params.keys())?;
                node.params.insert(param.to_owned(), Param::new(Type::from(ty.to_owned())));
                store(editor, kind, Some(node));
                Ok(())
            },
        );
    }
    for (name, param) in &before.params {
        let (mut edited, mut removes) = (param.clone(), false);
        let ParamType::Value(ty) = &param.ty else { continue };
        let actions = |ui: &mut Ui| {
            symbol_actions(ui, editor, Symbol::Param { kind: kind.name.clone(), name: name.clone() });
            removes = ui.button(tr!("Delete")).clicked();
        };
        ui.push_id(name, |ui| {
            line(
                ui,
                |ui| more_menu(ui, name, actions),
                |ui| {
                    share(ui, 0.3, |ui| ui.add(egui::Label::new(name).truncate()));
                    if let Some(ty) = share(ui, 0.5, |ui| value::type_picker(ui, name, ty, &project)) {
                        (edited.ty, edited.default) = (ty.into(), None);
                    }
                    let ways = vec![
                        (Direction::In, tr!("in")),
                        (Direction::Out, tr!("out")),
                        (Direction::InOut, tr!("in, out")),
                    ];
                    let current = ways[param.direction as usize].1.clone();
                    edited.direction =
                        picker(ui, &tr!("Direction of {0}", name), &current, || ways).unwrap_or(param.direction);
                },
            );
            if param.direction == Direction::In && *ty != Type::Entity {
                ui.horizontal(|ui| {
                    if ui.checkbox(&mut param.default.is_some(), tr!("Default of {0}", name)).changed() {
                        edited.default = param.default.is_none().then(|| value::zero(ty, &project));
                    }
                    let default = param
                        .default
                        .as_ref()
                        .and_then(|it| value::edit(ui, name, ty, it, Names { project: &project, things: &[] }));
                    edited.default = default.or(edited.default.take());
                });
            }
        });
        put(&mut node.params, name, (!removes).then_some(edited));
    }
    let problems = editor
        .workspace
        .problems()
        .iter()
        .filter(|it| Some(&it.file) == kind.file.as_ref() && it.field.get(1) == Some(&kind.name));
    problems.for_each(|problem| super::problems::explain(ui, problem));
    if node != before {
        store(editor, kind, Some(node));
    }
}

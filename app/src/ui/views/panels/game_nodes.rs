//! The game's node declarations, so that a designer can invent a node before a programmer writes it.

use egui::{Label, Ui};
use regraft_formats::{Direction, NodeDescription, Param, ParamType, ProjectDoc, Role, Type};

use super::set_entry;
use crate::model::Workspace;
use crate::model::keys::check_new_name;
use crate::model::kinds::{self, Kind};
use crate::model::references::Symbol;
use crate::model::typed;
use crate::ui::actions::{Actions, ViewRequest};
use crate::ui::look::theme;
use crate::ui::state::Prompt;
use crate::ui::views::parts::buttons::symbol_items;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{Row, empty, field, heading_with_add, line, more_menu, picker, scrolled, share, text_area};

const ROLES: [Role; 6] =
    [Role::Action, Role::Condition, Role::Service, Role::Decorator, Role::Composite, Role::Function];

#[derive(Default)]
pub struct GameNodesPanel {
    /// The kind whose form is showing.
    pub open_kind: Option<String>,
}

impl GameNodesPanel {
    pub fn show(&mut self, ui: &mut Ui, workspace: &Workspace, actions: &mut Actions) {
        let help = tr!("Nodes that the game implements. Until it does, they preview as stubs.");
        if heading_with_add(ui, &tr!("Game nodes"), &help) {
            ask_for_new_kind(actions);
        }
        let kinds = workspace.kinds();
        let mut declared: Vec<&Kind> =
            kinds.all().chain(kinds.functions()).filter(|kind| kind.file.is_some()).collect();
        declared.sort_by_key(|kind| (&kind.file, &kind.name));
        if declared.is_empty() {
            return empty(ui, &tr!("Press + to invent an action or a condition."));
        }
        scrolled(ui, |ui| {
            for kind in declared {
                self.show_kind(ui, kind, workspace, actions);
            }
        });
    }

    fn show_kind(&mut self, ui: &mut Ui, kind: &Kind, workspace: &Workspace, actions: &mut Actions) {
        let is_open = self.open_kind.as_ref() == Some(&kind.name);
        let menu = |ui: &mut Ui| {
            symbol_items(ui, Symbol::Kind(kind.name.clone()), actions);
            if ui.button(tr!("Delete")).clicked() {
                store(&kind.name, &kind.title(), None, actions);
            }
        };
        let row = |ui: &mut Ui| {
            let icon = theme::palette(ui).kind_icon(Some(kind));
            Row::new(icon, &kind.title()).trailing(&role_title(kind.description.role)).selected(is_open).show(ui)
        };
        if line(ui, |ui| more_menu(ui, &kind.name, menu), row).clicked() {
            self.open_kind = (!is_open).then(|| kind.name.clone());
        }
        if is_open {
            ui.indent(&kind.name, |ui| show_form(ui, kind, workspace, actions));
        }
    }
}

fn ask_for_new_kind(actions: &mut Actions) {
    actions.ask(Prompt::new(tr!("New game node"), tr!("Its name, such as Sound alarm.")), |title, actions| {
        let name = kinds::kind_name(&title)?;
        let open_its_form = ViewRequest::OpenGameNode(name.clone());
        actions.edit_sources(tr!("New game node"), move |sources, known| {
            kinds::declare(sources, known, &name, Role::Action)
        });
        actions.push(open_its_form);
        Ok(())
    });
}

fn role_title(role: Role) -> String {
    match role {
        Role::Condition => tr!("Condition"),
        Role::Decorator => tr!("Decorator"),
        Role::Composite => tr!("Composite"),
        Role::Service => tr!("Service"),
        Role::Function => tr!("Function"),
        _ => tr!("Action"),
    }
}

fn direction_title(direction: Direction) -> String {
    match direction {
        Direction::In => tr!("in"),
        Direction::Out => tr!("out"),
        Direction::InOut => tr!("in, out"),
    }
}

/// Replaces the declaration of the kind `name`, or with none removes it.
fn store(name: &str, title: &str, declaration: Option<NodeDescription>, actions: &mut Actions) {
    let name = name.to_owned();
    actions.edit_sources(tr!("Change {0}", title), move |sources, known| match known.get(&name) {
        Some(kind) => kinds::edit_declaration(sources, kind, |doc| set_entry(&mut doc.nodes, &name, declaration)),
        None => Ok(()),
    });
}

/// The declaration as its file has it, without the parameters that the runtime gives every service.
fn declaration<'a>(kind: &Kind, workspace: &'a Workspace) -> Option<&'a NodeDescription> {
    workspace.sources().get(kind.file.as_ref()?)?.nodes()?.nodes.get(&kind.name)
}

fn show_form(ui: &mut Ui, kind: &Kind, workspace: &Workspace, actions: &mut Actions) {
    let Some(declared) = declaration(kind, workspace) else { return };
    let mut edited = declared.clone();
    let roles = || ROLES.map(|role| (role, role_title(role))).into();
    if let Some(role) = field(ui, &tr!("Role"), "", |ui| picker(ui, &tr!("Role"), &role_title(declared.role), roles)) {
        edited.role = role;
        edited.returns = (role == Role::Function).then(|| declared.returns.clone().unwrap_or(Type::Bool));
    }
    if let Some(returns) = &declared.returns {
        let type_picker = |ui: &mut Ui| value::type_picker(ui, &tr!("Gives"), returns, &workspace.project());
        edited.returns = field(ui, &tr!("Gives"), "", type_picker).or(edited.returns);
    }
    if let Some(help) = field(ui, &tr!("Help"), "", |ui| text_area(ui, &tr!("Help"), &declared.help, "")) {
        edited.help = help;
    }
    if heading_with_add(ui, &tr!("Parameters"), "") {
        ask_for_new_param(kind, actions);
    }
    for (name, param) in &declared.params {
        let ParamType::Value(ty) = &param.ty else { continue };
        let mut param = param.clone();
        let mut is_removed = false;
        let menu = |ui: &mut Ui| {
            symbol_items(ui, Symbol::Param { kind: kind.name.clone(), name: name.clone() }, actions);
            is_removed = ui.button(tr!("Delete")).clicked();
        };
        ui.push_id(name, |ui| edit_param(ui, name, ty, &mut param, &workspace.project(), menu));
        set_entry(&mut edited.params, name, (!is_removed).then_some(param));
    }
    for problem in workspace.problems().iter() {
        if Some(&problem.file) == kind.file.as_ref() && problem.field.get(1) == Some(&kind.name) {
            explain(ui, problem);
        }
    }
    if edited != *declared {
        store(&kind.name, &kind.title(), Some(edited), actions);
    }
}

fn ask_for_new_param(kind: &Kind, actions: &mut Actions) {
    let kind_name = kind.name.clone();
    let label = tr!("Change {0}", kind.title());
    let prompt = Prompt::new(tr!("New parameter"), tr!("Its name, and perhaps its type and default: speed: float = 2"));
    actions.ask(prompt, move |typed, actions| {
        let kind_name = kind_name.clone();
        actions.edit_sources(label.clone(), move |sources, known| {
            let Some(kind) = known.get(&kind_name) else { return Ok(()) };
            let project = sources.project().cloned().unwrap_or_default();
            let (name, key) = typed::declaration(&typed, Type::Float, &project)?;
            check_new_name(name, kind.description.params.keys())?;
            kinds::edit_declaration(sources, kind, |doc| {
                if let Some(declared) = doc.nodes.get_mut(&kind_name) {
                    declared.params.insert(name.to_owned(), Param { default: key.default, ..Param::new(key.ty) });
                }
            })
        });
        Ok(())
    });
}

fn edit_param(ui: &mut Ui, name: &str, ty: &Type, param: &mut Param, project: &ProjectDoc, menu: impl FnOnce(&mut Ui)) {
    let type_and_direction = |ui: &mut Ui| {
        share(ui, 0.3, |ui| ui.add(Label::new(name).truncate()));
        if let Some(ty) = share(ui, 0.5, |ui| value::type_picker(ui, name, ty, project)) {
            param.ty = ty.into();
            param.default = None;
        }
        let options =
            || [Direction::In, Direction::Out, Direction::InOut].map(|way| (way, direction_title(way))).into();
        if let Some(direction) = picker(ui, &tr!("Direction of {0}", name), &direction_title(param.direction), options)
        {
            param.direction = direction;
        }
    };
    line(ui, |ui| more_menu(ui, name, menu), type_and_direction);
    if param.direction != Direction::In || *ty == Type::Entity {
        return;
    }
    ui.horizontal(|ui| {
        let mut has_default = param.default.is_some();
        if ui.checkbox(&mut has_default, tr!("Default of {0}", name)).changed() {
            param.default = has_default.then(|| value::zero(ty, project));
        }
        if let Some(default) = &mut param.default
            && let Some(edited) = value::edit(ui, name, ty, default, Names { project, things: &[] })
        {
            *default = edited;
        }
    });
}

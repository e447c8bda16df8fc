//! How the game's nodes behave in the preview.

use std::collections::BTreeSet;

use egui::{CollapsingHeader, Label, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Direction, Outcome, ParamType, Role, ScenarioDoc, Status, Stub, Type};
use regraft_sandbox::{DEFAULT_SECONDS, StandIn};

use super::set_entry;
use crate::model::Workspace;
use crate::model::calls::calls;
use crate::model::keys::KeyEntry;
use crate::model::kinds::{Kind, Kinds};
use crate::model::preview::Preview;
use crate::model::references::trees_of;
use crate::model::scenario_edit::keys_of;
use crate::ui::actions::Actions;
use crate::ui::look::theme;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{empty, field, heading, icon_button, line, named, picker, scrolled, text_field};

pub fn show(ui: &mut Ui, workspace: &Workspace, preview: &Preview, actions: &mut Actions) {
    let Some(scenario) = preview.edited_scenario(workspace) else { return empty(ui, &tr!("Open a tree first.")) };
    let project = workspace.project();
    let things: Vec<&str> = scenario.scene.iter().flat_map(|scene| scene.things.keys()).map(String::as_str).collect();
    let names = Names { project: &project, things: &things };
    let keys = keys_of(&scenario, workspace.sources(), None);
    let game_kinds = game_kinds_in(&scenario, workspace);
    scrolled(ui, |ui| {
        heading(ui, &tr!("Stubs"), &tr!("Stand-ins for the game's nodes, kept in the scenario."), |_| ());
        if game_kinds.is_empty() {
            ui.weak(tr!("This tree uses none of the game's nodes."));
        }
        for kind in game_kinds {
            let form = StubForm { kind, kinds: workspace.kinds(), keys: &keys, names };
            let is_simulated = preview.run().is_ok_and(|run| run.simulation().is_simulated(&kind.name));
            let icon = theme::palette(ui).kind_icon(Some(kind));
            let title = RichText::new(format!("{} {}", icon.glyph, kind.title())).color(icon.color);
            let section = CollapsingHeader::new(title).id_salt(&kind.name).show(ui, |ui| {
                form.show(ui, scenario.stubs.get(&kind.name), is_simulated, actions);
            });
            named(section.header_response, &tr!("Stub for {0}", kind.title()));
        }
    });
}

/// The game's kinds and functions that the scenario's trees use, by name.
fn game_kinds_in<'a>(scenario: &ScenarioDoc, workspace: &'a Workspace) -> Vec<&'a Kind> {
    let tree_names = trees_of(workspace.sources(), workspace.kinds(), scenario);
    let trees = tree_names.iter().filter_map(|name| workspace.sources().tree(name));
    let kinds = workspace.kinds();
    let mut used = BTreeSet::new();
    for node in trees.flat_map(|tree| tree.nodes()) {
        used.insert(node.kind.as_str());
        let called = kinds.functions().next().map(|_| calls(node, kinds)).unwrap_or_default();
        used.extend(called.iter().filter_map(|call| Some(kinds.get(&call.function)?.name.as_str())));
    }
    used.into_iter().filter_map(|name| kinds.get(name)).filter(|kind| kind.file.is_some()).collect()
}

struct StubForm<'a> {
    kind: &'a Kind,
    kinds: &'a Kinds,
    /// The keys that a stub may write.
    keys: &'a [KeyEntry],
    names: Names<'a>,
}

impl StubForm<'_> {
    fn show(&self, ui: &mut Ui, stored: Option<&Stub>, is_simulated: bool, actions: &mut Actions) {
        let mut store = |stub: Option<Stub>| {
            let name = self.kind.name.clone();
            actions.edit_scenario(tr!("Change a stub"), move |scenario| set_entry(&mut scenario.stubs, &name, stub));
        };
        if is_simulated {
            ui.weak(tr!("The scene decides its result."));
            if ui.button(tr!("Use a stub instead")).clicked() {
                store(Some(Stub::default()));
            }
            return;
        }
        let before = stored.cloned().unwrap_or_default();
        let mut stub = before.clone();
        self.edit(ui, &mut stub);
        if stored.is_some() && ui.button(tr!("Remove the stub")).clicked() {
            store(None);
        } else if stub != before {
            store(Some(stub));
        }
    }

    fn edit(&self, ui: &mut Ui, stub: &mut Stub) {
        let role = self.kind.description.role;
        if let Some(ty) = &self.kind.description.returns {
            let current = stub.returns.clone().unwrap_or_else(|| value::zero(ty, self.names.project));
            let edited = field(ui, &tr!("Gives"), "", |ui| value::edit(ui, &tr!("Gives"), ty, &current, self.names));
            stub.returns = edited.or(stub.returns.take());
            return;
        }
        if let stand_ins @ [default, ..] = StandIn::for_role(role) {
            let title = |name: &str| self.kinds.get(name).map_or(name.to_owned(), Kind::title);
            let options = || stand_ins.iter().map(|stand_in| (stand_in.word(), title(&stand_in.word()))).collect();
            let current = title(stub.like.as_deref().unwrap_or(&default.word()));
            if let Some(like) = field(ui, &tr!("Acts like"), "", |ui| picker(ui, &tr!("Acts like"), &current, options))
            {
                stub.like = Some(like);
            }
            return;
        }
        if !stub.script.is_empty() {
            edit_script(ui, stub);
        } else if role != Role::Service {
            edit_result(ui, stub);
        }
        if role == Role::Action {
            edit_timing(ui, stub);
        }
        if role != Role::Condition {
            self.edit_writes(ui, stub);
        }
    }

    fn edit_writes(&self, ui: &mut Ui, stub: &mut Stub) {
        let params = &self.kind.description.params;
        let mut targets: Vec<(String, Type)> = Vec::new();
        for (name, param) in params.iter().filter(|(_, param)| param.direction != Direction::In) {
            if let ParamType::Value(ty) = &param.ty {
                targets.push((name.clone(), ty.clone()));
            }
        }
        targets.extend(
            self.keys
                .iter()
                .filter(|key| !params.contains_key(&key.name))
                .map(|key| (key.name.clone(), key.ty.clone())),
        );

        value::edit_values(ui, &mut stub.writes, &targets, &tr!("Write a key…"), self.names);
    }
}

fn status_word(status: Status) -> String {
    theme::status_word(status.into())
}

/// A script is written in the scenario's file. Here it can only be removed.
fn edit_script(ui: &mut Ui, stub: &mut Stub) {
    let words: Vec<String> = stub.script.iter().copied().map(status_word).collect();
    let remove_button = |ui: &mut Ui| {
        if icon_button(ui, icon::TRASH, &tr!("Remove {0}", tr!("Script"))).clicked() {
            stub.script.clear();
        }
    };
    field(ui, &tr!("Script"), "", |ui| line(ui, remove_button, |ui| ui.add(Label::new(words.join(", ")).truncate())));
}

fn edit_result(ui: &mut Ui, stub: &mut Stub) {
    let options = || vec![(None, status_word(Status::Success)), (Some(Outcome::Failure), status_word(Status::Failure))];
    let current = status_word(if stub.result == Some(Outcome::Failure) { Status::Failure } else { Status::Success });
    if let Some(result) = field(ui, &tr!("Result"), "", |ui| picker(ui, &tr!("Result"), &current, options)) {
        stub.result = result;
    }
    if stub.result == Some(Outcome::Failure)
        && let Some(reason) = field(ui, &tr!("Reason"), "", |ui| text_field(ui, &tr!("Reason"), &stub.reason, ""))
    {
        stub.reason = reason;
    }
}

fn edit_timing(ui: &mut Ui, stub: &mut Stub) {
    let seconds_field =
        |ui: &mut Ui, name: String, seconds: f64| value::number(ui, &name, seconds).map(|new| new.max(0.0));
    if stub.script.is_empty() {
        let current = stub.seconds.unwrap_or(DEFAULT_SECONDS);
        stub.seconds =
            field(ui, &tr!("Seconds"), "", |ui| seconds_field(ui, tr!("Duration"), current)).or(stub.seconds);
    }
    field(ui, &tr!("Unsafe"), &tr!("From when, and until when, it can't be interrupted."), |ui| {
        ui.horizontal(|ui| {
            stub.unsafe_from = seconds_field(ui, tr!("Unsafe from"), stub.unsafe_from).unwrap_or(stub.unsafe_from);
            ui.weak("–");
            stub.safe_after = seconds_field(ui, tr!("Safe after"), stub.safe_after).unwrap_or(stub.safe_after);
        });
    });
}

//! How the game's nodes behave in the preview, and the scenario's own settings.

use egui::{CollapsingHeader, DragValue, Ui};
use regraft_formats::{Direction, Outcome, ParamType, Role, Status, Stub, Type};
use regraft_sandbox::{DEFAULT_SECONDS, StandIn};

use super::keys::put;
use crate::model::keys::{self, KeyEntry};
use crate::model::kinds::Kind;
use crate::model::references::trees_of;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{empty, field, heading, icon_button, line, named, picker, scrolled};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(scenario) = editor.preview.edited_scenario(&editor.workspace) else {
        return empty(ui, &tr!("Open a tree first."));
    };
    let (sources, kinds, project) =
        (editor.workspace.sources().clone(), editor.workspace.kinds().clone(), editor.workspace.project().into_owned());
    let trees: Vec<_> =
        trees_of(&sources, editor.workspace.kinds(), &scenario).iter().filter_map(|name| sources.tree(name)).collect();
    let used: std::collections::BTreeSet<_> =
        trees.iter().flat_map(|tree| tree.nodes()).map(|node| node.kind.as_str()).collect();
    let main = sources.tree(project.archetypes.get(&scenario.tree).map_or(&scenario.tree, |archetype| &archetype.tree));
    let keys: Vec<_> = main
        .into_iter()
        .flat_map(|tree| keys::visible(tree, &project))
        .filter(|key| key.tier != keys::Tier::Local)
        .collect();
    let things: Vec<_> = scenario.scene.iter().flat_map(|scene| scene.things.keys()).map(String::as_str).collect();
    scrolled(ui, |ui| {
        heading(ui, &tr!("Stubs"), &tr!("Stand-ins for the game's nodes, kept in the scenario."), |_| ());
        let game_kinds: Vec<_> =
            used.iter().filter_map(|name| kinds.get(name)).filter(|kind| kind.file.is_some()).collect();
        if game_kinds.is_empty() {
            ui.weak(tr!("This tree uses none of the game's nodes."));
        }
        for kind in game_kinds {
            let before = scenario.stubs.get(&kind.name);
            let is_simulated = editor.preview.run().is_ok_and(|run| run.simulation().is_simulated(&kind.name));
            let (glyph, color) = theme::palette(ui).kind(Some(kind));
            let title = egui::RichText::new(format!("{glyph} {}", kind.title())).color(color);
            let section = CollapsingHeader::new(title).id_salt(&kind.name).show(ui, |ui| {
                if is_simulated {
                    ui.weak(tr!("The scene decides its result."));
                    return ui.button(tr!("Use a stub instead")).clicked().then(|| Some(Stub::default()));
                }
                let mut stub = before.cloned().unwrap_or_default();
                form(ui, editor, kind, &mut stub, &keys, Names { project: &project, things: &things });
                let removes = before.is_some() && ui.button(tr!("Remove the stub")).clicked();
                (removes || stub != before.cloned().unwrap_or_default()).then(|| Some(stub).filter(|_| !removes))
            });
            named(section.header_response, &tr!("Stub for {0}", kind.title()));
            if let Some(stub) = section.body_returned.flatten() {
                editor.edit_scenario(&tr!("Change a stub"), |scenario| put(&mut scenario.stubs, &kind.name, stub));
            }
        }
        heading(ui, &tr!("Scenario"), "", |_| ());
        let (mut dt, mut ticks, mut seed) = (scenario.dt, scenario.ticks, scenario.seed);
        let mut drag =
            |title: String, value: DragValue| field(ui, &title, "", |ui| named(ui.add(value), &title).changed());
        let changed =
            drag(
                tr!("Seconds a tick"),
                DragValue::new(&mut dt).speed(0.005).range(0.001..=60.0).clamp_existing_to_range(false),
            ) | drag(tr!("Ticks"), DragValue::new(&mut ticks).range(1..=u32::MAX).clamp_existing_to_range(false))
                | drag(tr!("Seed"), DragValue::new(&mut seed));
        if changed {
            editor.edit_scenario(&tr!("Change the scenario"), |scenario| {
                (scenario.dt, scenario.ticks, scenario.seed) = (dt, ticks, seed)
            });
        }
    });
}

fn form(ui: &mut Ui, editor: &Editor, kind: &Kind, stub: &mut Stub, keys: &[KeyEntry], names: Names) {
    let role = kind.description.role;
    if let Some(default) = StandIn::for_role(role).first() {
        let title = |like: &str| editor.workspace.kinds().get(like).map_or(like.to_owned(), Kind::title);
        let options = || StandIn::for_role(role).iter().map(|like| (like.word(), title(&like.word()))).collect();
        let like = field(ui, &tr!("Acts like"), "", |ui| {
            picker(ui, &tr!("Acts like"), &title(stub.like.as_deref().unwrap_or(&default.word())), options)
        });
        return stub.like = like.or(stub.like.take());
    }
    let word = |status: Status| theme::status_look(status.into()).1;
    if !stub.script.is_empty() {
        let script = stub.script.iter().map(|&status| word(status)).collect::<Vec<_>>().join(", ");
        let mut clears = false;
        field(ui, &tr!("Script"), "", |ui| {
            line(
                ui,
                |ui| {
                    clears = icon_button(ui, egui_phosphor::regular::TRASH, &tr!("Remove {0}", tr!("Script"))).clicked()
                },
                |ui| ui.add(egui::Label::new(script).truncate()),
            )
        });
        stub.script.retain(|_| !clears);
    } else if role != Role::Service {
        let options = || vec![(None, word(Status::Success)), (Some(Outcome::Failure), word(Status::Failure))];
        let current = word((stub.result != Some(Outcome::Failure)).into());
        stub.result =
            field(ui, &tr!("Result"), "", |ui| picker(ui, &tr!("Result"), &current, options)).unwrap_or(stub.result);
    }
    if role == Role::Action {
        let seconds =
            |ui: &mut Ui, name: String, value: f64| value::number(ui, &name, value).map(|value| value.max(0.0));
        if stub.script.is_empty() {
            stub.seconds = field(ui, &tr!("Seconds"), "", |ui| {
                seconds(ui, tr!("Duration"), stub.seconds.unwrap_or(DEFAULT_SECONDS))
            })
            .or(stub.seconds);
        }
        field(ui, &tr!("Unsafe"), &tr!("From when, and until when, it can't be interrupted."), |ui| {
            ui.horizontal(|ui| {
                stub.unsafe_from = seconds(ui, tr!("Unsafe from"), stub.unsafe_from).unwrap_or(stub.unsafe_from);
                ui.weak("–");
                stub.safe_after = seconds(ui, tr!("Safe after"), stub.safe_after).unwrap_or(stub.safe_after);
            });
        });
    }
    if role != Role::Condition {
        writes(ui, kind, stub, keys, names);
    }
}

fn writes(ui: &mut Ui, kind: &Kind, stub: &mut Stub, keys: &[KeyEntry], names: Names) {
    let outputs = kind.description.params.iter().filter(|(_, param)| param.direction != Direction::In);
    let outputs =
        outputs.filter_map(|(name, param)| if let ParamType::Value(ty) = &param.ty { Some((name, ty)) } else { None });
    let keys =
        keys.iter().filter(|key| !kind.description.params.contains_key(&key.name)).map(|key| (&key.name, &key.ty));
    let targets: Vec<(&String, &Type)> = outputs.chain(keys).collect();
    for (name, current) in stub.writes.clone() {
        let (ty, mut removes) = (targets.iter().find(|(target, _)| **target == name).map(|(_, ty)| *ty), false);
        let remove =
            |ui: &mut Ui| removes = icon_button(ui, egui_phosphor::regular::MINUS, &tr!("Remove {0}", name)).clicked();
        let edited = field(ui, &name, "", |ui| line(ui, remove, |ui| value::edit(ui, &name, ty?, &current, names)));
        put(&mut stub.writes, &name, (!removes).then(|| edited.unwrap_or(current)));
    }
    let unwritten = || {
        targets
            .iter()
            .filter(|(name, _)| !stub.writes.contains_key(*name))
            .map(|&(name, ty)| ((name, ty), name.clone()))
            .collect()
    };
    if let Some((name, ty)) = picker(ui, &tr!("Write a key…"), &tr!("Write a key…"), unwritten) {
        stub.writes.insert(name.clone(), value::zero(ty, names.project));
    }
}

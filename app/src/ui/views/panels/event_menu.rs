//! Fires one of the project's events by hand.

use std::collections::BTreeSet;

use egui::{Button, Popup, Ui};
use egui_phosphor::regular as icon;
use indexmap::IndexMap;
use regraft_formats::{EventDecl, FiredEvent, Intent, Json, ProjectDoc, ScenarioEvent};

use crate::ui::actions::Actions;
use crate::ui::state::Prompt;
use crate::ui::widgets::{named, value};

pub fn show(ui: &mut Ui, project: &ProjectDoc, is_one_fired: bool, has_other_npcs: bool, actions: &mut Actions) {
    if project.events.is_empty() {
        return;
    }
    let title = tr!("Fire an event");
    let button = ui.add(Button::new(format!("{} {title}", icon::BELL_RINGING)).selected(is_one_fired).small());
    Popup::menu(&named(button, &title)).show(|ui| {
        list_events(ui, project, None, actions);
        if has_other_npcs {
            ui.separator();
            ui.menu_button(tr!("At every NPC"), |ui| list_events(ui, project, Some(Intent::EVERY_NPC), actions));
        }
    });
}

fn list_events(ui: &mut Ui, project: &ProjectDoc, npc: Option<&'static str>, actions: &mut Actions) {
    for (event, declared) in &project.events {
        let mut details: BTreeSet<Option<String>> = declared.swaps.iter().map(|swap| swap.with.clone()).collect();
        if details.is_empty() {
            details.insert(None);
        }
        for with in details {
            let title = with.as_ref().map_or_else(|| event.clone(), |with| format!("{event}: {with}"));
            let fired = FiredEvent { event: event.clone(), with, values: IndexMap::new() };
            if declared.values.is_empty() {
                if ui.button(title).clicked() {
                    fire(fired, npc, actions);
                }
            } else if ui.button(format!("{title}…")).clicked() {
                ask_for_values(fired, npc, declared, project, actions);
            }
        }
    }
}

fn fire(fired: FiredEvent, npc: Option<&str>, actions: &mut Actions) {
    actions.intervene(ScenarioEvent { npc: npc.map(str::to_owned), fire: Some(fired), ..Default::default() });
}

fn ask_for_values(
    fired: FiredEvent,
    npc: Option<&'static str>,
    declared: &EventDecl,
    project: &ProjectDoc,
    actions: &mut Actions,
) {
    let defaults =
        declared.values.values().map(|one| one.default.clone().unwrap_or_else(|| value::zero(&one.ty, project)));
    let defaults: Vec<_> = defaults.map(|default| default.to_string()).collect();
    let names: Vec<String> = declared.values.keys().cloned().collect();
    let help = tr!("Its values, with commas between them: {0}. A thing's name goes in quotes.", names.join(", "));
    let prompt = Prompt::new(tr!("Fire {0}", fired.event), help.clone()).suggesting(defaults.join(", "));
    actions.ask(prompt, move |typed, actions| {
        let values = serde_json::from_str::<Vec<Json>>(&format!("[{typed}]")).ok();
        let values = values.filter(|values| values.len() == names.len()).ok_or_else(|| help.clone())?;
        fire(FiredEvent { values: names.iter().cloned().zip(values).collect(), ..fired.clone() }, npc, actions);
        Ok(())
    });
}

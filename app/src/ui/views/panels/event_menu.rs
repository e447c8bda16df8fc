//! Fires one of the project's events by hand.

use std::collections::BTreeSet;

use egui::{Button, Popup, Ui};
use egui_phosphor::regular as icon;
use indexmap::IndexMap;
use regraft_formats::{EventDecl, FiredEvent, Json, ProjectDoc, ScenarioEvent};

use crate::ui::actions::Actions;
use crate::ui::state::Prompt;
use crate::ui::widgets::{named, value};

pub fn show(ui: &mut Ui, project: &ProjectDoc, is_one_fired: bool, actions: &mut Actions) {
    if project.events.is_empty() {
        return;
    }
    let title = tr!("Fire an event");
    let button = ui.add(Button::new(format!("{} {title}", icon::BELL_RINGING)).selected(is_one_fired).small());
    Popup::menu(&named(button, &title)).show(|ui| {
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
                        fire(fired, actions);
                    }
                } else if ui.button(format!("{title}…")).clicked() {
                    ask_for_values(fired, declared, project, actions);
                }
            }
        }
    });
}

fn fire(fired: FiredEvent, actions: &mut Actions) {
    actions.intervene(ScenarioEvent { fire: Some(fired), ..Default::default() });
}

fn ask_for_values(fired: FiredEvent, declared: &EventDecl, project: &ProjectDoc, actions: &mut Actions) {
    let defaults =
        declared.values.values().map(|one| one.default.clone().unwrap_or_else(|| value::zero(&one.ty, project)));
    let defaults: Vec<_> = defaults.map(|default| default.to_string()).collect();
    let names: Vec<String> = declared.values.keys().cloned().collect();
    let help = tr!("Its values, with commas between them: {0}. A thing's name goes in quotes.", names.join(", "));
    let prompt = Prompt::new(tr!("Fire {0}", fired.event), help.clone()).suggesting(defaults.join(", "));
    actions.ask(prompt, move |typed, actions| {
        let values = serde_json::from_str::<Vec<Json>>(&format!("[{typed}]")).ok();
        let values = values.filter(|values| values.len() == names.len()).ok_or_else(|| help.clone())?;
        fire(FiredEvent { values: names.iter().cloned().zip(values).collect(), ..fired.clone() }, actions);
        Ok(())
    });
}

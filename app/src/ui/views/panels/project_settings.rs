//! The rest of `regraft.json`, under the keys: groups, tags, events, enums and key sets.

use std::collections::BTreeSet;

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{EventDecl, EventSwap, PROJECT_FILE, ProjectDoc, Type};

use super::key_list::{self, KeyHome, ProjectKeys};
use super::set_entry;
use crate::model::keys::check_new_name;
use crate::model::references::Symbol;
use crate::ui::actions::Actions;
use crate::ui::state::{Documents, Prompt};
use crate::ui::views::parts::buttons::symbol_items;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{
    field, heading_with_add, icon_button, line, more_menu, name_picker, picker, share, text_field,
};

/// What the tree picker calls an empty slot.
const NO_TREE: &str = "-";

/// Adds the entry of this name to one of the project's lists, or removes it.
type ListEdit = fn(&mut ProjectDoc, &str);

pub fn show(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let project = documents.workspace.project();
    show_group_keys(ui, &project, documents, actions);
    show_tokens(ui, &project, actions);
    show_tags(ui, &project, actions);
    show_events(ui, &project, documents, actions);
    show_enums(ui, &project, actions);
    show_key_sets(ui, &project, documents, actions);
    for problem in documents.problems_in(PROJECT_FILE) {
        let path: Vec<&str> = problem.field.iter().map(String::as_str).collect();
        let is_shown_with_its_key =
            matches!(path[..], ["world" | "key_sets", ..] | ["group_keys", _, _, ..] | ["events", _, "values", ..]);
        if !is_shown_with_its_key {
            explain(ui, problem);
        }
    }
}

fn show_group_keys(ui: &mut Ui, project: &ProjectDoc, documents: Documents, actions: &mut Actions) {
    let help = tr!("Sets of keys that the members of a group share. A main tree uses a set by its name.");
    let add: ListEdit = |project, name| set_entry(&mut project.group_keys, name, Some(Default::default()));
    let remove: ListEdit = |project, name| set_entry(&mut project.group_keys, name, None);
    list_heading(ui, tr!("Group keys"), help, project.group_keys.keys().chain(project.key_sets.keys()), add, actions);
    for (set, keys) in &project.group_keys {
        let home = KeyHome::Project(ProjectKeys::GroupKeys(set.clone()));
        ui.indent(set, |ui| key_list::show(ui, &home, documents, actions));
        if keys.is_empty() {
            list_entry(ui, set, None, remove, actions);
        }
    }
}

fn show_tokens(ui: &mut Ui, project: &ProjectDoc, actions: &mut Actions) {
    let help = tr!("How many members of a group may do something at once. A Claim node takes one.");
    let add: ListEdit = |project, name| set_entry(&mut project.tokens, name, Some(1));
    let remove: ListEdit = |project, name| set_entry(&mut project.tokens, name, None);
    list_heading(ui, tr!("Tokens"), help, project.tokens.keys(), add, actions);
    for (name, &count) in &project.tokens {
        list_entry(ui, name, None, remove, actions);
        let names = Names { project, things: &[] };
        let count_field = |ui: &mut Ui| value::edit(ui, &tr!("How many {0}", name), &Type::Int, &count.into(), names);
        if let Some(count) = ui.indent(name, |ui| field(ui, &tr!("In each group"), "", count_field)).inner {
            let name = name.clone();
            actions.edit_project(tr!("Change {0}", name), move |project| {
                project.tokens.insert(name, count.as_u64().map_or(0, |count| count.try_into().unwrap_or(u32::MAX)));
            });
        }
    }
}

fn show_tags(ui: &mut Ui, project: &ProjectDoc, actions: &mut Actions) {
    let help = tr!("States that an NPC is in or not, which nodes can require or forbid.");
    let add: ListEdit = |project, name| project.tags.push(name.to_owned());
    let remove: ListEdit = |project, name| project.tags.retain(|other| other != name);
    list_heading(ui, tr!("Tags"), help, &project.tags, add, actions);
    for tag in &project.tags {
        list_entry(ui, tag, Some(Symbol::Tag(tag.clone())), remove, actions);
    }
}

fn show_events(ui: &mut Ui, project: &ProjectDoc, documents: Documents, actions: &mut Actions) {
    let help = tr!("What the game or a tree fires at an NPC. An event switches stimuli on, and can swap slots.");
    let add: ListEdit = |project, name| set_entry(&mut project.events, name, Some(Default::default()));
    let remove: ListEdit = |project, name| set_entry(&mut project.events, name, None);
    list_heading(ui, tr!("Events"), help, project.events.keys(), add, actions);
    for (event, EventDecl { swaps, .. }) in &project.events {
        list_entry(ui, event, Some(Symbol::Event(event.clone())), remove, actions);
        let values = KeyHome::Project(ProjectKeys::EventValues(event.clone()));
        ui.indent(("values", event), |ui| key_list::show(ui, &values, documents, actions));
        if let Some(swaps) = ui.indent(event, |ui| edit_swaps(ui, event, swaps, documents)).inner {
            let event = event.clone();
            actions.edit_project(tr!("Change {0}", event), |project| {
                project.events.entry(event).or_default().swaps = swaps;
            });
        }
    }
}

fn show_enums(ui: &mut Ui, project: &ProjectDoc, actions: &mut Actions) {
    let add: ListEdit = |project, name| set_entry(&mut project.enums, name, Some(vec!["first".to_owned()]));
    let remove: ListEdit = |project, name| set_entry(&mut project.enums, name, None);
    list_heading(ui, tr!("Enums"), tr!("Types with a few named values."), project.enums.keys(), add, actions);
    let list_of_strings = Type::List(Box::new(Type::String));
    for (name, values) in &project.enums {
        list_entry(ui, name, None, remove, actions);
        let names = Names { project, things: &[] };
        let edited = ui.indent(name, |ui| value::edit(ui, name, &list_of_strings, &values.clone().into(), names)).inner;
        if let Some(values) = edited.and_then(|json| serde_json::from_value(json).ok()) {
            let name = name.clone();
            actions.edit_project(tr!("Change {0}", name), |project| {
                project.enums.insert(name, values);
            });
        }
    }
}

fn show_key_sets(ui: &mut Ui, project: &ProjectDoc, documents: Documents, actions: &mut Actions) {
    let help = tr!("Actor keys that several main trees share.");
    let add: ListEdit = |project, name| set_entry(&mut project.key_sets, name, Some(Default::default()));
    let remove: ListEdit = |project, name| set_entry(&mut project.key_sets, name, None);
    list_heading(ui, tr!("Key sets"), help, project.key_sets.keys().chain(project.group_keys.keys()), add, actions);
    for (set, keys) in &project.key_sets {
        let home = KeyHome::Project(ProjectKeys::KeySet(set.clone()));
        ui.indent(set, |ui| key_list::show(ui, &home, documents, actions));
        if keys.is_empty() {
            list_entry(ui, set, None, remove, actions);
        }
    }
}

fn list_heading<'a>(
    ui: &mut Ui,
    title: String,
    help: String,
    taken: impl IntoIterator<Item = &'a String>,
    add: ListEdit,
    actions: &mut Actions,
) {
    if heading_with_add(ui, &title, &help) {
        let label = tr!("Add to {0}", title);
        let taken: Vec<String> = taken.into_iter().cloned().collect();
        actions.ask(Prompt::new(label.clone(), help), move |name, actions| {
            check_new_name(&name, &taken)?;
            actions.edit_project(label.clone(), move |project| add(project, &name));
            Ok(())
        });
    }
}

fn list_entry(ui: &mut Ui, name: &str, symbol: Option<Symbol>, remove: ListEdit, actions: &mut Actions) {
    let menu = |ui: &mut Ui| {
        if let Some(symbol) = symbol {
            symbol_items(ui, symbol, actions);
        }
        if ui.button(tr!("Delete")).clicked() {
            let name = name.to_owned();
            actions.edit_project(tr!("Remove {0}", name), move |project| remove(project, &name));
        }
    };
    line(ui, |ui| more_menu(ui, name, menu), |ui| ui.label(name));
}

/// The swaps that an event causes. Returns them all when one changes.
fn edit_swaps(ui: &mut Ui, event: &str, before: &[EventSwap], documents: Documents) -> Option<Vec<EventSwap>> {
    let mut swaps = Vec::new();
    for (index, swap) in before.iter().enumerate() {
        let name = format!("{event} {}", index + 1);
        swaps.extend(ui.push_id(index, |ui| edit_swap(ui, &name, swap.clone(), documents)).inner);
    }
    if ui.small_button(tr!("Add a swap to {0}", event)).clicked() {
        let slot = documents.slot_names().next().unwrap_or_default().to_owned();
        swaps.push(EventSwap { slot, ..Default::default() });
    }
    (swaps != before).then_some(swaps)
}

/// Returns the swap as it is now, or None if it was removed.
fn edit_swap(ui: &mut Ui, name: &str, mut swap: EventSwap, documents: Documents) -> Option<EventSwap> {
    let mut is_removed = false;
    let remove_button = |ui: &mut Ui| is_removed = icon_button(ui, icon::MINUS, &tr!("Remove {0}", name)).clicked();
    let with_field =
        |ui: &mut Ui| text_field(ui, &tr!("With"), swap.with.as_deref().unwrap_or_default(), &tr!("anything"));
    let help = tr!("Only when the event comes with this detail.");
    if let Some(with) = field(ui, &tr!("With"), &help, |ui| line(ui, remove_button, with_field)) {
        swap.with = (!with.is_empty()).then_some(with);
    }
    ui.horizontal(|ui| {
        let slots = || {
            let names: BTreeSet<&str> = documents.slot_names().collect();
            names.into_iter().map(|name| (name, name.to_owned())).collect()
        };
        if let Some(slot) = share(ui, 0.38, |ui| picker(ui, &tr!("Slot"), &swap.slot, slots)) {
            swap.slot = slot.to_owned();
        }
        let trees = [NO_TREE].into_iter().chain(documents.subtree_names());
        if let Some(tree) = name_picker(ui, &tr!("Tree"), swap.tree.as_deref().unwrap_or(NO_TREE), trees) {
            swap.tree = (tree != NO_TREE).then_some(tree);
        }
    });
    (!is_removed).then_some(swap)
}

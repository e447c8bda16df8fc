//! The rest of `regraft.json`, under the keys: tags, events, enums and key sets.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{EventSwap, ProjectDoc, Type};

use super::keys::{self, Home, symbol_actions};
use crate::model::keys::check_new_name;
use crate::model::references::Symbol;
use crate::ui::Editor;
use crate::ui::overlays::Prompt;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{
    field, heading_with_add, icon_button, line, more_menu, name_picker, picker, share, text_field,
};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let project = editor.workspace.project().into_owned();
    adder(
        ui,
        editor,
        (tr!("Tags"), tr!("States that an NPC is in or not, which nodes can require or forbid.")),
        &project.tags,
        |it, name| it.tags.push(name),
    );
    for tag in &project.tags {
        entry(ui, editor, tag, Some(Symbol::Tag(tag.clone())), |project| project.tags.retain(|other| other != tag));
    }
    let words =
        (tr!("Events"), tr!("What the game fires at an NPC. An event switches stimuli on, and can swap slots."));
    adder(ui, editor, words, project.events.keys(), |it, name| drop(it.events.insert(name, Vec::new())));
    for (event, swaps) in &project.events {
        entry(ui, editor, event, Some(Symbol::Event(event.clone())), |project| {
            drop(project.events.shift_remove(event))
        });
        if let Some(swaps) = ui.indent(event, |ui| mappings(ui, editor, event, swaps)).inner {
            editor.edit_project(&tr!("Change {0}", event), |project| drop(project.events.insert(event.clone(), swaps)));
        }
    }
    let words = (tr!("Enums"), tr!("Types with a few named values."));
    adder(ui, editor, words, project.enums.keys(), |it, name| drop(it.enums.insert(name, vec!["first".to_owned()])));
    for (name, values) in &project.enums {
        entry(ui, editor, name, None, |project| drop(project.enums.shift_remove(name)));
        let (ty, names) = (Type::List(Box::new(Type::String)), Names { project: &project, things: &[] });
        let edited = ui.indent(name, |ui| value::edit(ui, name, &ty, &values.clone().into(), names)).inner;
        if let Some(values) = edited.and_then(|json| serde_json::from_value(json).ok()) {
            editor.edit_project(&tr!("Change {0}", name), |project| drop(project.enums.insert(name.clone(), values)));
        }
    }
    let words = (tr!("Key sets"), tr!("Actor keys that several main trees share."));
    adder(ui, editor, words, project.key_sets.keys(), |it, name| drop(it.key_sets.insert(name, Default::default())));
    for (set, declared) in &project.key_sets {
        ui.indent(set, |ui| keys::section(ui, editor, &Home::Set(set.clone())));
        if declared.is_empty() {
            entry(ui, editor, set, None, |project| drop(project.key_sets.shift_remove(set)));
        }
    }
    let problems = editor.workspace.problems().iter().filter(|it| it.file == regraft_formats::PROJECT_FILE);
    problems
        .filter(|it| it.field.first().is_none_or(|it| it != "world" && it != "key_sets"))
        .for_each(|it| super::problems::explain(ui, it));
}

fn adder<'a>(
    ui: &mut Ui,
    editor: &mut Editor,
    (title, help): (String, String),
    taken: impl IntoIterator<Item = &'a String>,
    add: fn(&mut ProjectDoc, String),
) {
    if heading_with_add(ui, &title, &help) {
        let (label, taken): (_, Vec<_>) = (tr!("Add to {0}", title), taken.into_iter().cloned().collect());
        Prompt::new(label.clone(), help, String::new()).open(editor, move |editor, name| {
            check_new_name(name, &taken)?;
            editor.workspace.edit_project(&label, |project| add(project, name.to_owned()))
        });
    }
}

fn entry(ui: &mut Ui, editor: &mut Editor, name: &str, symbol: Option<Symbol>, remove: impl FnOnce(&mut ProjectDoc)) {
    let actions = |ui: &mut Ui| {
        symbol.into_iter().for_each(|symbol| symbol_actions(ui, editor, symbol));
        if ui.button(tr!("Delete")).clicked() {
            editor.edit_project(&tr!("Remove {0}", name), remove);
        }
    };
    line(ui, |ui| more_menu(ui, name, actions), |ui| ui.label(name));
}

/// The swaps that an event causes. Gives them all when one changes.
fn mappings(ui: &mut Ui, editor: &Editor, event: &str, before: &[EventSwap]) -> Option<Vec<EventSwap>> {
    let sources = editor.workspace.sources();
    let slots = || {
        sources.files().filter_map(|file| file.tree()).flat_map(|tree| tree.nodes()).filter(|node| node.kind == "slot")
    };
    let subtrees = || sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| !tree.is_main()));
    let mut swaps = Vec::new();
    for (index, swap) in before.iter().enumerate() {
        let (mut swap, mut removes) = (swap.clone(), false);
        ui.push_id(index, |ui| {
            field(ui, &tr!("With"), &tr!("Only when the event comes with this detail."), |ui| {
                let remove = |ui: &mut Ui| {
                    removes =
                        icon_button(ui, icon::MINUS, &tr!("Remove {0}", format!("{event} {}", index + 1))).clicked()
                };
                let with = line(ui, remove, |ui| {
                    text_field(ui, &tr!("With"), swap.with.as_deref().unwrap_or_default(), &tr!("anything"))
                });
                with.into_iter().for_each(|with| swap.with = Some(with).filter(|with| !with.is_empty()));
            });
            ui.horizontal(|ui| {
                let names =
                    || slots().filter_map(|node| node.text_arg("name")).collect::<std::collections::BTreeSet<_>>();
                let slot = share(ui, 0.38, |ui| {
                    picker(ui, &tr!("Slot"), &swap.slot, || {
                        names().into_iter().map(|it| (it.to_owned(), it.to_owned())).collect()
                    })
                });
                slot.into_iter().for_each(|slot| swap.slot = slot);
                let tree = name_picker(
                    ui,
                    &tr!("Tree"),
                    swap.tree.as_deref().unwrap_or("-"),
                    ["-"].into_iter().chain(subtrees()),
                );
                tree.into_iter().for_each(|tree| swap.tree = Some(tree).filter(|tree| tree != "-"));
            });
        });
        swaps.extend((!removes).then_some(swap));
    }
    if ui.small_button(tr!("Add a swap to {0}", event)).clicked() {
        swaps.push(EventSwap {
            slot: slots().find_map(|node| node.text_arg("name")).unwrap_or_default().to_owned(),
            ..Default::default()
        });
    }
    (swaps != before).then_some(swaps)
}

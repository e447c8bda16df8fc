//! What the project's trees share: events, tags, enums, what groups have, and key sets.

use std::collections::BTreeSet;

use egui::{DragValue, Frame, Label, Popup, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{EventSwap, PROJECT_FILE, ProjectDoc};

use super::key_list::{self, KeyHome, ProjectKeys};
use super::set_entry;
use crate::model::keys::check_new_name;
use crate::model::references::{Symbol, type_names};
use crate::ui::actions::Actions;
use crate::ui::look::theme;
use crate::ui::state::{Documents, Prompt};
use crate::ui::views::parts::buttons::symbol_items;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::{
    field, heading_with_add, icon_button, line, more_menu, named, optional_name_picker, picker, scrolled, share,
    text_field,
};

/// A panel that is at least this wide has two columns.
const TWO_COLUMNS_WIDTH: f32 = 620.0;

pub fn show(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let mut panel = Definitions { project: &documents.workspace.project(), documents, actions };
    scrolled(ui, |ui| {
        for problem in documents.problems_in(PROJECT_FILE) {
            let path: Vec<&str> = problem.field.iter().map(String::as_str).collect();
            let is_shown_elsewhere = matches!(
                path[..],
                ["world" | "archetypes", ..] | ["group_keys" | "key_sets", _, _, ..] | ["events", _, "values", ..]
            );
            if !is_shown_elsewhere {
                explain(ui, problem);
            }
        }
        let count = if ui.available_width() < TWO_COLUMNS_WIDTH { 1 } else { 2 };
        ui.columns(count, |columns| {
            let left = &mut columns[0];
            panel.show_events(left);
            panel.show_tags(left);
            panel.show_enums(left);
            let right = &mut columns[count - 1];
            panel.show_group_keys(right);
            panel.show_tokens(right);
            panel.show_key_sets(right);
        });
    });
}

/// Declares `symbol`, or with false removes it.
fn declare(project: &mut ProjectDoc, symbol: &Symbol, exists: bool) {
    let toggle = |names: &mut Vec<String>, name: &String| {
        names.retain(|other| other != name);
        names.extend(exists.then(|| name.clone()));
    };
    match symbol {
        Symbol::Event(name) => set_entry(&mut project.events, name, exists.then(Default::default)),
        Symbol::Token(name) => set_entry(&mut project.tokens, name, exists.then_some(1)),
        Symbol::Enum(name) => set_entry(&mut project.enums, name, exists.then(|| vec!["first".to_owned()])),
        Symbol::Tag(name) => toggle(&mut project.tags, name),
        Symbol::EnumValue { of, name } => toggle(project.enums.entry(of.clone()).or_default(), name),
        Symbol::KeySet(name) if !exists => {
            project.key_sets.shift_remove(name);
            project.group_keys.shift_remove(name);
        }
        _ => {}
    }
}

struct Definitions<'a> {
    project: &'a ProjectDoc,
    documents: Documents<'a>,
    actions: &'a mut Actions,
}

impl Definitions<'_> {
    fn show_events(&mut self, ui: &mut Ui) {
        let help = tr!("What the game or a tree fires at an NPC. An event switches stimuli on, and can swap slots.");
        self.heading(ui, tr!("Events"), help, self.project.events.keys(), |project, name| {
            declare(project, &Symbol::Event(name), true)
        });
        for (event, declared) in &self.project.events {
            self.card(ui, icon::BELL_RINGING, Symbol::Event(event.clone()), |panel, ui| {
                let values = KeyHome::Project(ProjectKeys::EventValues(event.clone()));
                key_list::show_rows(ui, &values, panel.documents, panel.actions);
                let mut swaps = Vec::new();
                for (index, swap) in declared.swaps.iter().enumerate() {
                    let name = format!("{event} {}", index + 1);
                    swaps.extend(ui.push_id(index, |ui| edit_swap(ui, &name, swap.clone(), panel.documents)).inner);
                }
                ui.horizontal(|ui| {
                    key_list::add_button(ui, &values, &tr!("Add a value"), panel.documents, panel.actions);
                    if named(ui.small_button(tr!("Add a swap")), &tr!("Add a swap to {0}", event)).clicked() {
                        let slot = panel.documents.slot_names().next().unwrap_or_default().to_owned();
                        swaps.push(EventSwap { slot, ..Default::default() });
                    }
                });
                if swaps != declared.swaps {
                    let event = event.clone();
                    panel.actions.edit_project(tr!("Change {0}", event), |project| {
                        project.events.entry(event).or_default().swaps = swaps;
                    });
                }
            });
        }
    }

    fn show_tags(&mut self, ui: &mut Ui) {
        let help = tr!("States that an NPC is in or not, which nodes can require or forbid.");
        self.heading(ui, tr!("Tags"), help, &self.project.tags, |project, name| {
            declare(project, &Symbol::Tag(name), true)
        });
        ui.horizontal_wrapped(|ui| {
            for tag in &self.project.tags {
                self.chip(ui, &format!("#{tag}"), Symbol::Tag(tag.clone()));
            }
        });
    }

    fn show_enums(&mut self, ui: &mut Ui) {
        let help = tr!("Types with a few named values.");
        self.heading(ui, tr!("Enums"), help, &type_names(self.project), |project, name| {
            declare(project, &Symbol::Enum(name), true)
        });
        for (of, values) in &self.project.enums {
            self.card(ui, icon::LIST_BULLETS, Symbol::Enum(of.clone()), |panel, ui| {
                ui.horizontal_wrapped(|ui| {
                    for name in values {
                        panel.chip(ui, name, Symbol::EnumValue { of: of.clone(), name: name.clone() });
                    }
                    let label = tr!("Add to {0}", of);
                    if icon_button(ui, icon::PLUS, &label).clicked() {
                        let of = of.clone();
                        let add = move |project: &mut _, name| {
                            declare(project, &Symbol::EnumValue { of: of.clone(), name }, true)
                        };
                        panel.ask_for_name(label, tr!("The name of the value."), values, add);
                    }
                });
            });
        }
    }

    fn show_group_keys(&mut self, ui: &mut Ui) {
        let help = tr!("Sets of keys that the members of a group share. A main tree uses a set by its name.");
        let taken = self.project.group_keys.keys().chain(self.project.key_sets.keys());
        self.heading(ui, tr!("Group keys"), help, taken, |project, name| {
            set_entry(&mut project.group_keys, &name, Some(Default::default()))
        });
        for set in self.project.group_keys.keys() {
            self.show_key_set(ui, icon::USERS_THREE, set, ProjectKeys::GroupKeys(set.clone()));
        }
    }

    fn show_key_sets(&mut self, ui: &mut Ui) {
        let help = tr!("Actor keys that several main trees share.");
        let taken = self.project.group_keys.keys().chain(self.project.key_sets.keys());
        self.heading(ui, tr!("Key sets"), help, taken, |project, name| {
            set_entry(&mut project.key_sets, &name, Some(Default::default()))
        });
        for set in self.project.key_sets.keys() {
            self.show_key_set(ui, icon::DATABASE, set, ProjectKeys::KeySet(set.clone()));
        }
    }

    fn show_key_set(&mut self, ui: &mut Ui, glyph: &str, set: &str, keys: ProjectKeys) {
        self.card(ui, glyph, Symbol::KeySet(set.to_owned()), |panel, ui| {
            let home = KeyHome::Project(keys);
            key_list::show_rows(ui, &home, panel.documents, panel.actions);
            ui.horizontal(|ui| key_list::add_button(ui, &home, &tr!("Add a key"), panel.documents, panel.actions));
        });
    }

    fn show_tokens(&mut self, ui: &mut Ui) {
        let help = tr!("How many members of a group may do something at once. A Claim node takes one.");
        self.heading(ui, tr!("Tokens"), help, self.project.tokens.keys(), |project, name| {
            declare(project, &Symbol::Token(name), true)
        });
        for (name, mut count) in self.project.tokens.clone() {
            self.card(ui, icon::TICKET, Symbol::Token(name.clone()), |panel, ui| {
                let number =
                    |ui: &mut Ui| named(ui.add(DragValue::new(&mut count).speed(0.05)), &tr!("How many {0}", name));
                if field(ui, &tr!("In each group"), "", number).changed() {
                    panel.actions.edit_project(tr!("Change {0}", name), move |project| {
                        set_entry(&mut project.tokens, &name, Some(count))
                    });
                }
            });
        }
    }

    /// A list's title and purpose, with a button that asks for a name to `add`.
    fn heading<'t>(
        &mut self,
        ui: &mut Ui,
        title: String,
        help: String,
        taken: impl IntoIterator<Item = &'t String>,
        add: fn(&mut ProjectDoc, String),
    ) {
        ui.add_space(4.0);
        let adds = heading_with_add(ui, &title, "");
        ui.vertical(|ui| ui.label(RichText::new(&help).weak().size(12.0)));
        if adds {
            self.ask_for_name(tr!("Add to {0}", title), help, taken, add);
        }
    }

    fn ask_for_name<'t>(
        &mut self,
        label: String,
        help: String,
        taken: impl IntoIterator<Item = &'t String>,
        add: impl Fn(&mut ProjectDoc, String) + Clone + 'static,
    ) {
        let taken: Vec<String> = taken.into_iter().cloned().collect();
        self.actions.ask(Prompt::new(label.clone(), help), move |name, actions| {
            check_new_name(&name, &taken)?;
            let add = add.clone();
            actions.edit_project(label.clone(), move |project| add(project, name));
            Ok(())
        });
    }

    /// A box for one definition, with its name and its menu above the `content`.
    fn card(&mut self, ui: &mut Ui, glyph: &str, symbol: Symbol, content: impl FnOnce(&mut Self, &mut Ui)) {
        let palette = theme::palette(ui);
        let name = symbol.name().to_owned();
        let card = |ui: &mut Ui| {
            let title = RichText::new(format!("{glyph} {name}")).color(palette.strong);
            line(ui, |ui| more_menu(ui, &name, |ui| self.menu(ui, symbol)), |ui| ui.add(Label::new(title).truncate()));
            ui.vertical(|ui| content(self, ui));
        };
        ui.push_id((glyph, &name), |ui| {
            Frame::new().stroke((1.0, palette.line)).corner_radius(5).inner_margin(6).show(ui, card)
        });
    }

    /// A name that opens its menu.
    fn chip(&mut self, ui: &mut Ui, text: &str, symbol: Symbol) {
        Popup::menu(&named(ui.button(text), &tr!("More for {0}", symbol.name()))).show(|ui| self.menu(ui, symbol));
    }

    fn menu(&mut self, ui: &mut Ui, symbol: Symbol) {
        symbol_items(ui, symbol.clone(), self.actions);
        if ui.button(tr!("Delete")).clicked() {
            self.actions
                .edit_project(tr!("Remove {0}", symbol.name()), move |project| declare(project, &symbol, false));
        }
    }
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
        let picked =
            optional_name_picker(ui, &tr!("Tree"), swap.tree.as_deref(), &tr!("(empty)"), documents.subtree_names());
        swap.tree = picked.unwrap_or(swap.tree.take());
    });
    (!is_removed).then_some(swap)
}

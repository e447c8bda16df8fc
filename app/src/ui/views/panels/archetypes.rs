//! The archetypes as a table: a column for each, and a row for each key, tag and slot.

use egui::{Align, Label, Layout, RichText, ScrollArea, Sense, Ui, UiBuilder, vec2};
use egui_phosphor::regular as icon;
use indexmap::{IndexMap, IndexSet};
use regraft_formats::{Archetype, Keys, PROJECT_FILE, ProjectDoc, Type};

use super::set_entry;
use crate::model::archetypes;
use crate::model::keys::check_new_name;
use crate::model::preview::Subject;
use crate::model::references::{Symbol, names_to_spawn};
use crate::model::scenario_edit::free_name;
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::{fonts, theme};
use crate::ui::state::{Documents, Prompt};
use crate::ui::views::parts::buttons::symbol_items;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{
    empty, heading, icon_button, line, more_menu, name_picker, named, optional_name_picker, text_field,
};

const TITLE_WIDTH: f32 = 130.0;
const COLUMN_WIDTH: f32 = 170.0;

/// One archetype, as it is being edited in this frame.
struct Column<'a> {
    name: &'a str,
    archetype: Archetype,
    keys: Keys,
    slots: IndexMap<String, Option<String>>,
}

pub fn show(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    let workspace = documents.workspace;
    let project = workspace.project();
    ui.horizontal(|ui| {
        if named(ui.button((icon::PLUS, tr!("New archetype"))), &tr!("New archetype")).clicked() {
            ask_for_new(documents, actions);
        }
        ui.weak(tr!("A marked cell differs from its tree."));
    });
    if project.archetypes.is_empty() {
        return empty(ui, &tr!("An archetype is a kind of NPC: a main tree with its own keys, tags and slots."));
    }

    let column = |(name, archetype): (_, &Archetype)| Column {
        name: String::as_str(name),
        archetype: archetype.clone(),
        keys: archetypes::keys(archetype, workspace.sources(), &project),
        slots: archetypes::slots(archetype, workspace.sources(), workspace.kinds()),
    };
    let mut table = Table { columns: project.archetypes.iter().map(column).collect(), documents, project: &project };
    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing = [4.0, 2.0].into();
        table.show_heads(ui, actions);
        table.show_keys(ui);
        table.show_tags(ui);
        table.show_slots(ui);
        for problem in documents
            .problems_in(PROJECT_FILE)
            .filter(|problem| problem.field.first().is_some_and(|it| it == "archetypes"))
        {
            explain(ui, problem);
        }
    });
    for Column { name, archetype, .. } in table.columns {
        if archetype != project.archetypes[name] {
            store(tr!("Change {0}", name), name, Some(archetype), actions);
        }
    }
}

fn store(label: String, name: &str, archetype: Option<Archetype>, actions: &mut Actions) {
    let name = name.to_owned();
    actions.edit_project(label, move |project| set_entry(&mut project.archetypes, &name, archetype));
}

fn ask_for_new(documents: Documents, actions: &mut Actions) {
    let open = documents.tree.filter(|tree| tree.doc.is_main()).map(|tree| tree.name());
    let tree = open.or_else(|| documents.main_tree_names().next()).unwrap_or_default().to_owned();
    ask_for_name(tr!("New archetype"), "", Archetype { tree, ..Default::default() }, documents, actions);
}

fn ask_for_name(title: String, like: &str, archetype: Archetype, documents: Documents, actions: &mut Actions) {
    let taken = names_to_spawn(documents.workspace.sources());
    let suggestion = free_name(like, |name| taken.iter().all(|taken| taken != name));
    actions.ask(
        Prompt::new(title.clone(), tr!("Its name, such as archer.")).suggesting(suggestion),
        move |name, actions| {
            check_new_name(&name, &taken)?;
            store(title.clone(), &name, Some(archetype.clone()), actions);
            Ok(())
        },
    );
}

struct Table<'a> {
    columns: Vec<Column<'a>>,
    documents: Documents<'a>,
    project: &'a ProjectDoc,
}

impl Table<'_> {
    /// `cell` draws one archetype's part of the row. It gets that cell's name, and says whether it is an override.
    fn row(&mut self, ui: &mut Ui, title: &str, mut cell: impl FnMut(&mut Ui, &mut Column, &str) -> bool) {
        let palette = theme::palette(ui);
        ui.horizontal_top(|ui| {
            fixed_width(ui, TITLE_WIDTH, title, |ui| ui.add(Label::new(RichText::new(title).weak()).truncate()));
            for column in &mut self.columns {
                let name = tr!("{0} of {1}", title, column.name);
                let backdrop = ui.painter().add(egui::Shape::Noop);
                let shown = fixed_width(ui, COLUMN_WIDTH, &name, |ui| cell(ui, column, &name));
                if shown.inner {
                    let rect = shown.response.rect;
                    ui.painter().set(backdrop, egui::Shape::rect_filled(rect, 4.0, palette.tint(palette.accent)));
                    ui.painter().vline(rect.left() + 1.0, rect.y_range(), (2.0, palette.accent));
                }
            }
        });
    }

    fn show_heads(&mut self, ui: &mut Ui, actions: &mut Actions) {
        let documents = self.documents;
        self.row(ui, "", |ui, column, _| {
            let title = RichText::new(column.name).font(fonts::bold(13.5)).color(theme::palette(ui).strong);
            line(
                ui,
                |ui| more_menu(ui, column.name, |ui| menu(ui, column, documents, actions)),
                |ui| ui.add(Label::new(title).truncate()),
            );
            false
        });
        self.row(ui, &tr!("Tree"), |ui, Column { archetype, .. }, name| {
            if let Some(tree) = name_picker(ui, name, &archetype.tree, documents.main_tree_names()) {
                archetype.tree = tree;
            }
            false
        });
        self.row(ui, &tr!("Group"), |ui, Column { archetype, .. }, name| {
            if let Some(group) = text_field(ui, name, archetype.group.as_deref().unwrap_or_default(), &tr!("(none)")) {
                archetype.group = (!group.is_empty()).then_some(group);
            }
            false
        });
    }

    fn show_keys(&mut self, ui: &mut Ui) {
        let names = Names { project: self.project, things: &[] };
        let of_column =
            |column: &Column| Vec::from_iter(column.keys.keys().chain(column.archetype.keys.keys()).cloned());
        let keys: IndexSet<String> = self.columns.iter().flat_map(of_column).collect();
        section(ui, &tr!("Keys"), keys.is_empty());
        for key in &keys {
            self.row(ui, key, |ui, column, name| {
                let usual = column
                    .keys
                    .get(key)
                    .map(|key| (&key.ty, key.default.clone().unwrap_or_else(|| value::zero(&key.ty, names.project))));
                overridable(ui, name, &mut column.archetype.keys, key, |ui, own| match usual {
                    Some((ty, usual)) => value::edit(ui, name, ty, own.unwrap_or(&usual), names).map(Some),
                    None => show_missing(ui, own.map(ToString::to_string)),
                })
            });
        }
    }

    fn show_tags(&mut self, ui: &mut Ui) {
        let project = self.project;
        let tags: IndexSet<&String> =
            project.tags.iter().chain(project.archetypes.values().flat_map(|archetype| &archetype.tags)).collect();
        section(ui, &tr!("Tags"), tags.is_empty());
        for tag in tags {
            self.row(ui, &format!("#{tag}"), |ui, Column { archetype, .. }, name| {
                let has_it = archetype.tags.contains(tag);
                let names = Names { project, things: &[] };
                if value::edit(ui, name, &Type::Bool, &has_it.into(), names).is_some() {
                    archetype.tags.retain(|other| other != tag);
                    archetype.tags.extend((!has_it).then(|| tag.clone()));
                }
                has_it
            });
        }
    }

    fn show_slots(&mut self, ui: &mut Ui) {
        let documents = self.documents;
        let of_column =
            |column: &Column| Vec::from_iter(column.slots.keys().chain(column.archetype.slots.keys()).cloned());
        let slots: IndexSet<String> = self.columns.iter().flat_map(of_column).collect();
        section(ui, &tr!("Slots"), slots.is_empty());
        for slot in &slots {
            self.row(ui, slot, |ui, column, name| {
                let usual = column.slots.get(slot);
                overridable(ui, name, &mut column.archetype.slots, slot, |ui, own| {
                    if usual.is_none() && own.is_none() {
                        return show_missing(ui, None);
                    }
                    let usual = usual.cloned().flatten();
                    let others = documents.subtree_names().filter(|tree| Some(*tree) != usual.as_deref());
                    optional_name_picker(
                        ui,
                        name,
                        own.map(String::as_str),
                        usual.as_deref().unwrap_or(&tr!("(empty)")),
                        others,
                    )
                })
            });
        }
    }
}

fn menu(ui: &mut Ui, column: &Column, documents: Documents, actions: &mut Actions) {
    if ui.button(tr!("Preview it alone")).clicked() {
        actions.push(PreviewAction::Choose(Subject::Tree(column.name.to_owned())));
    }
    if ui.button(tr!("Duplicate…")).clicked() {
        ask_for_name(tr!("New archetype"), column.name, column.archetype.clone(), documents, actions);
    }
    symbol_items(ui, Symbol::Archetype(column.name.to_owned()), actions);
    if ui.button(tr!("Delete")).clicked() {
        store(tr!("Remove {0}", column.name), column.name, None, actions);
    }
}

fn section(ui: &mut Ui, title: &str, is_empty: bool) {
    if !is_empty {
        fixed_width(ui, TITLE_WIDTH, title, |ui| heading(ui, title, "", |_| ()));
    }
}

fn fixed_width<T>(ui: &mut Ui, width: f32, id: &str, content: impl FnOnce(&mut Ui) -> T) -> egui::InnerResponse<T> {
    let area = egui::Rect::from_min_size(ui.cursor().min, vec2(width, 24.0));
    let builder =
        UiBuilder::new().id_salt(id).max_rect(area).layout(Layout::left_to_right(Align::Center)).sense(Sense::hover());
    ui.scope_builder(builder, |ui| {
        ui.set_min_size(area.size());
        ui.add_space(6.0);
        content(ui)
    })
}

/// A cell for something that this archetype's tree doesn't have.
fn show_missing<T>(ui: &mut Ui, own: Option<String>) -> Option<T> {
    ui.weak(own.unwrap_or_else(|| "–".to_owned()));
    None
}

/// A cell for the entry `key` of `overrides`, with a button that removes it. `edit` returns the new entry when that
/// changes. Returns whether there was one.
fn overridable<V>(
    ui: &mut Ui,
    name: &str,
    overrides: &mut IndexMap<String, V>,
    key: &str,
    edit: impl FnOnce(&mut Ui, Option<&V>) -> Option<Option<V>>,
) -> bool {
    let own = overrides.get(key);
    let is_override = own.is_some();
    let mut is_reset = false;
    // The button keeps its place while it is hidden, so that a drag in the field beside it goes on.
    let reset_button = |ui: &mut Ui| {
        let button = |ui: &mut Ui| icon_button(ui, icon::ARROW_COUNTER_CLOCKWISE, &tr!("Reset {0}", name));
        let builder = if is_override { UiBuilder::new() } else { UiBuilder::new().invisible() };
        is_reset = ui.scope_builder(builder, button).inner.clicked();
    };
    let edited = line(ui, reset_button, |ui| edit(ui, own));
    if let Some(entry) = edited.or(is_reset.then_some(None)) {
        set_entry(overrides, key, entry);
    }
    is_override
}

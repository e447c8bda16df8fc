//! Picks a file or a folder inside the editor. The system's own dialog isn't there on every desktop.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, PROJECT_FILE};

use super::Overlay;
use super::dialogs::{buttons, modal};
use crate::model::Edit;
use crate::ui::widgets::{Row, named, put_cursor};
use crate::ui::{Editor, theme};

pub struct PathPicker {
    title: String,
    verb: String,
    text: String,
    /// The folder that was last listed, and what is in it.
    listing: (PathBuf, Vec<Entry>),
    error: Option<String>,
    lists_any_file: bool,
    accept: fn(&mut Editor, &Path) -> Edit,
}

struct Entry {
    name: String,
    path: PathBuf,
    glyph: &'static str,
    is_file: bool,
}

fn list(folder: &Path, any_file: bool) -> Vec<Entry> {
    let entry = |path: PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
        let glyph = match path.is_dir() {
            true if path.join(PROJECT_FILE).exists() => icon::FOLDER_STAR,
            true => icon::FOLDER,
            false => (any_file || FileKind::of(&name).is_some()).then_some(icon::FILE)?,
        };
        Some(Entry { name, glyph, is_file: !path.is_dir(), path })
    };
    let mut entries: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|it| entry(it.path())).collect();
    entries.sort_by_key(|entry| (entry.is_file, entry.name.to_lowercase()));
    let up = folder.parent().map(|parent| Entry {
        name: "..".to_owned(),
        path: parent.to_owned(),
        glyph: icon::ARROW_UP,
        is_file: false,
    });
    up.into_iter().chain(entries).collect()
}

fn as_folder(path: &Path) -> String {
    format!("{}{MAIN_SEPARATOR}", path.display().to_string().trim_end_matches(MAIN_SEPARATOR))
}

impl PathPicker {
    pub fn open(editor: &mut Editor, title: String, verb: String, accept: fn(&mut Editor, &Path) -> Edit) {
        Self::for_any_file(editor, title, verb, "", accept);
        if let Some(Overlay::PathPicker(picker)) = &mut editor.overlay {
            picker.lists_any_file = false;
        }
    }

    /// As [`Self::open`], where files that aren't a project's count too. `name` is the one that it suggests.
    pub fn for_any_file(
        editor: &mut Editor,
        title: String,
        verb: String,
        name: &str,
        accept: fn(&mut Editor, &Path) -> Edit,
    ) {
        let text = as_folder(editor.workspace.root()) + name;
        put_cursor(&editor.ctx, "path".into(), 0..text.chars().count());
        let picker = Self { title, verb, text, listing: Default::default(), error: None, lists_any_file: true, accept };
        editor.overlay = Some(Overlay::PathPicker(picker));
    }

    pub(super) fn show(&mut self, ui: &Ui, editor: &mut Editor) -> bool {
        let typed = PathBuf::from(self.text.trim());
        let folder = typed.ancestors().find(|folder| folder.is_dir()).unwrap_or(&typed);
        if self.listing.0 != folder {
            self.listing = (folder.to_owned(), list(folder, self.lists_any_file));
        }
        let mut pressed = None;
        let dismissed = modal(ui, &self.title, 520.0, |ui| {
            if ui.memory(|memory| memory.focused().is_none()) {
                ui.memory_mut(|memory| memory.request_focus("path".into()));
            }
            named(
                ui.add(TextEdit::singleline(&mut self.text).id("path".into()).desired_width(f32::INFINITY)),
                &tr!("Path"),
            );
            ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for entry in &self.listing.1 {
                    let row = Row::new(entry.glyph, theme::palette(ui).accent, &entry.name)
                        .selected(entry.path == typed)
                        .show(ui);
                    if row.clicked() {
                        self.text =
                            if entry.is_file { entry.path.display().to_string() } else { as_folder(&entry.path) };
                    }
                    if row.double_clicked() && entry.is_file {
                        pressed = Some(0);
                    }
                }
            });
            self.error.iter().for_each(|error| drop(ui.colored_label(theme::palette(ui).error, error)));
            pressed = buttons(ui, &[self.verb.clone(), tr!("Cancel"), tr!("System dialog…")]).or(pressed);
        });
        match pressed {
            Some(0) => {
                self.error = (self.accept)(editor, Path::new(self.text.trim())).err();
                self.error.is_some()
            }
            Some(2) => {
                let picked = rfd::FileDialog::new().set_directory(&self.listing.0).pick_folder();
                picked.into_iter().for_each(|folder| self.text = as_folder(&folder));
                true
            }
            _ => !dismissed && pressed.is_none(),
        }
    }
}

//! Picks a file or a folder inside the editor. The system's own dialog isn't there on every desktop.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{Context, ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, PROJECT_FILE};

use super::modal;
use crate::ui::actions::{Actions, DialogAction};
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::PathPrompt;
use crate::ui::widgets::{Row, named, put_cursor};

const PATH_FIELD: &str = "path";

pub struct PathPicker {
    text: String,
    /// The folder that `entries` are in.
    folder: PathBuf,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    path: PathBuf,
    glyph: &'static str,
    is_file: bool,
}

#[derive(Clone, Copy)]
enum Answer {
    Accept,
    Cancel,
    SystemDialog,
}

impl PathPicker {
    pub fn new(ctx: &Context, prompt: &PathPrompt, folder: &Path) -> Self {
        let text = folder_text(folder) + &prompt.suggested_name;
        put_cursor(ctx, PATH_FIELD.into(), 0..text.chars().count());
        Self { text, folder: PathBuf::new(), entries: Vec::new() }
    }

    pub fn show(&mut self, ui: &Ui, prompt: &PathPrompt, error: Option<&str>, actions: &mut Actions) {
        let typed = PathBuf::from(self.text.trim());
        let folder = typed.ancestors().find(|folder| folder.is_dir()).unwrap_or(&typed);
        if self.folder != folder {
            self.folder = folder.to_owned();
            self.entries = list(folder, prompt.lists_any_file);
        }
        let buttons = [
            (Answer::Accept, prompt.verb.clone()),
            (Answer::Cancel, tr!("Cancel")),
            (Answer::SystemDialog, tr!("System dialog…")),
        ];
        let mut answer = None;
        let is_dismissed = modal::frame(ui, &prompt.title, 520.0, |ui| {
            if ui.memory(|memory| memory.focused().is_none()) {
                ui.memory_mut(|memory| memory.request_focus(PATH_FIELD.into()));
            }
            let field = TextEdit::singleline(&mut self.text).id(PATH_FIELD.into()).desired_width(f32::INFINITY);
            named(ui.add(field), &tr!("Path"));
            let area = ScrollArea::vertical().max_height(260.0).min_scrolled_height(260.0).auto_shrink(false);
            let from_list = area.show(ui, |ui| self.show_entries(ui, &typed)).inner;
            modal::error_line(ui, error);
            answer = modal::buttons(ui, &buttons).or(from_list);
        });
        match answer.or(is_dismissed.then_some(Answer::Cancel)) {
            Some(Answer::Accept) => actions.push(DialogAction::Answer(self.text.trim().to_owned())),
            Some(Answer::Cancel) => actions.push(DialogAction::Close),
            Some(Answer::SystemDialog) => {
                if let Some(folder) = rfd::FileDialog::new().set_directory(&self.folder).pick_folder() {
                    self.text = folder_text(&folder);
                }
            }
            None => {}
        }
    }

    /// A double click on a file accepts it.
    fn show_entries(&mut self, ui: &mut Ui, typed: &Path) -> Option<Answer> {
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut answer = None;
        for entry in &self.entries {
            let icon = Icon::new(entry.glyph, theme::palette(ui).accent);
            let row = Row::new(icon, &entry.name).selected(entry.path == typed).show(ui);
            if row.clicked() {
                self.text = if entry.is_file { entry.path.display().to_string() } else { folder_text(&entry.path) };
            }
            if row.double_clicked() && entry.is_file {
                answer = Some(Answer::Accept);
            }
        }
        answer
    }
}

fn list(folder: &Path, lists_any_file: bool) -> Vec<Entry> {
    let to_entry = |path: PathBuf| {
        let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?.to_owned();
        let is_file = !path.is_dir();
        let glyph = if is_file {
            (lists_any_file || FileKind::of(&name).is_some()).then_some(icon::FILE)?
        } else if path.join(PROJECT_FILE).exists() {
            icon::FOLDER_STAR
        } else {
            icon::FOLDER
        };
        Some(Entry { name, path, glyph, is_file })
    };
    let readable = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<Entry> = readable.filter_map(|entry| to_entry(entry.path())).collect();
    entries.sort_by_key(|entry| (entry.is_file, entry.name.to_lowercase()));
    if let Some(parent) = folder.parent() {
        let up = Entry { name: "..".to_owned(), path: parent.to_owned(), glyph: icon::ARROW_UP, is_file: false };
        entries.insert(0, up);
    }
    entries
}

/// The path with one separator at its end.
fn folder_text(path: &Path) -> String {
    format!("{}{MAIN_SEPARATOR}", path.display().to_string().trim_end_matches(MAIN_SEPARATOR))
}

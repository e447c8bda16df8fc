//! The project's files, by folder.

use std::collections::{BTreeSet, HashSet};

use egui::{DragAndDrop, Response, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, PROJECT_FILE, Sources, tree_name};

use crate::model::references::Symbol;
use crate::ui::actions::{Actions, FileAction, FileMove};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::Documents;
use crate::ui::views::parts::Dragged;
use crate::ui::views::parts::buttons::command_button;
use crate::ui::views::parts::names::{file_name, file_title};
use crate::ui::widgets::{Row, drag_label, line, rows};

#[derive(Default)]
pub struct ProjectPanel {
    /// The paths of the files that `entries` were made from.
    listed_files: Vec<String>,
    /// The paths of the files and folders, in the order of their rows.
    entries: Vec<String>,
    closed_folders: BTreeSet<String>,
}

impl ProjectPanel {
    pub fn show(&mut self, ui: &mut Ui, documents: Documents, available: Availability, actions: &mut Actions) {
        let workspace = documents.workspace;
        let buttons = |ui: &mut Ui| {
            command_button(ui, Command::NewSubtree, available, actions);
            command_button(ui, Command::NewMainTree, available, actions);
        };
        let name = workspace.root().file_name().unwrap_or_default().display().to_string();
        let root_icon = Icon::new(icon::FOLDER_STAR, theme::palette(ui).dim);
        let root = line(ui, buttons, |ui| Row::new(root_icon, &name).bold(true).show(ui));
        accept_dropped_file(&root, "", actions);

        let paths = || workspace.sources().files().map(|file| file.path());
        if !paths().eq(&self.listed_files) {
            self.listed_files = paths().map(str::to_owned).collect();
            self.entries = entries(workspace.sources());
        }
        let is_hidden = |path: &str| folders_above(path).any(|folder| self.closed_folders.contains(folder));
        let visible: Vec<&String> = self.entries.iter().filter(|path| !is_hidden(path)).collect();
        rows(ui, visible.len(), None, |ui, index| {
            show_entry(ui, visible[index], &mut self.closed_folders, documents, actions);
        });
    }
}

fn show_entry(
    ui: &mut Ui,
    path: &str,
    closed_folders: &mut BTreeSet<String>,
    documents: Documents,
    actions: &mut Actions,
) {
    let palette = theme::palette(ui);
    let file = documents.workspace.sources().get(path);
    let (icon, title) = match file {
        Some(file) => (palette.file_icon(file), file_title(path)),
        None if closed_folders.contains(path) => (Icon::new(icon::FOLDER, palette.dim), file_name(path)),
        None => (Icon::new(icon::FOLDER_OPEN, palette.dim), file_name(path)),
    };
    let worst_problem = documents.problems_in(path).map(|problem| problem.severity).min();
    let row = Row::new(icon, title)
        .detail(if documents.workspace.dirty().contains(path) { "•" } else { "" })
        .draggable()
        .indent(folders_above(path).count())
        .mark(worst_problem.map(|severity| palette.severity_icon(severity)))
        .selected(documents.tabs.is_active(path))
        .show(ui);

    if file.is_none() {
        if !row.clicked() {
            accept_dropped_file(&row, &format!("{path}/"), actions);
        } else if !closed_folders.remove(path) {
            closed_folders.insert(path.to_owned());
        }
    } else if row.clicked() {
        actions.push(FileAction::Show(path.to_owned()));
    } else if row.dragged() && path != PROJECT_FILE {
        if row.drag_started() {
            DragAndDrop::set_payload(ui.ctx(), Dragged::File(path.to_owned()));
        }
        drag_label(ui, icon, title);
    }
    row.context_menu(|ui| context_menu(ui, path, file.is_none(), actions));
}

/// `a` and `a/b`, for `a/b/c`.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// The order of what a folder holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum EntryGroup {
    Tree,
    Folder,
    OtherFile,
}

fn entries(sources: &Sources) -> Vec<String> {
    let mut files: Vec<&str> =
        sources.files().map(|file| file.path()).filter(|path| FileKind::of(path).is_some()).collect();
    files.sort_by_cached_key(|path| {
        let group = if tree_name(path).is_some() { EntryGroup::Tree } else { EntryGroup::OtherFile };
        let folders = folders_above(path).map(|folder| (EntryGroup::Folder, file_name(folder).to_lowercase()));
        Vec::from_iter(folders.chain([(group, file_name(path).to_lowercase())]))
    });
    let mut entries = Vec::new();
    let mut seen_folders = HashSet::new();
    for path in files {
        entries.extend(folders_above(path).filter(|&folder| seen_folders.insert(folder)).map(str::to_owned));
        entries.push(path.to_owned());
    }
    entries
}

/// `folder` is empty, or ends in `/`.
fn accept_dropped_file(row: &Response, folder: &str, actions: &mut Actions) {
    if let Some(Dragged::File(from)) = row.dnd_release_payload::<Dragged>().as_deref() {
        actions.push(FileAction::Move(FileMove { from: from.clone(), to: format!("{folder}{}", file_name(from)) }));
    }
}

fn context_menu(ui: &mut Ui, path: &str, is_folder: bool, actions: &mut Actions) {
    let folder = if is_folder { Some(path) } else { folders_above(path).last() };
    for command in [Command::NewMainTree, Command::NewSubtree] {
        if ui.button(command.title()).clicked() {
            let folder = folder.map(|folder| format!("{folder}/")).unwrap_or_default();
            actions.push(FileAction::NewTree { folder, is_main: command == Command::NewMainTree });
        }
    }
    if path == PROJECT_FILE {
        return;
    }
    ui.separator();
    if let Some(tree) = tree_name(path)
        && ui.button(tr!("Find uses")).clicked()
    {
        actions.find_uses(Symbol::Tree(tree.to_owned()));
    }
    if ui.button(tr!("Rename or move…")).clicked() {
        actions.push(FileAction::Rename(path.to_owned()));
    }
    if ui.button(tr!("Delete…")).clicked() {
        actions.push(FileAction::Delete(path.to_owned()));
    }
}

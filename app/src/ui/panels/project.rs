//! The project's files, by folder.

use std::collections::HashSet;
use std::rc::Rc;

use egui::{Color32, DragAndDrop, Response, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Category, FileKind, SourceFile, Sources, tree_name};

use crate::model::references::Symbol;
use crate::ui::canvas::Dragged;
use crate::ui::handlers::{edit, file};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets::{Row, command_button, ghost, line, rows};
use crate::ui::{Editor, commands};

/// A file's short name, icon and colour.
pub fn file_look<'a>(file: &'a SourceFile, kind: FileKind, palette: &Palette) -> (&'a str, (&'static str, Color32)) {
    let name = file.path().rsplit('/').next().unwrap_or_default();
    let look = match kind {
        FileKind::Tree if file.tree().is_some_and(|tree| tree.is_main()) => {
            (icon::TREE_STRUCTURE, palette.category(Category::Composite))
        }
        FileKind::Tree => (icon::TREE_VIEW, palette.category(Category::Subtree)),
        FileKind::Scenario => (icon::FILM_SLATE, palette.category(Category::Service)),
        FileKind::Nodes => (icon::LIGHTNING, palette.category(Category::Action)),
        _ => (icon::GEAR, palette.dim),
    };
    (name.strip_suffix(kind.suffix()).filter(|name| !name.is_empty()).unwrap_or(name), look)
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let (palette, sources) = (theme::palette(ui), editor.workspace.sources().clone());
    let name = editor.workspace.root().file_name().unwrap_or_default().display().to_string();
    let buttons = |ui: &mut Ui| {
        [&commands::NEW_SUBTREE, &commands::NEW_TREE].into_iter().for_each(|it| command_button(ui, editor, it))
    };
    let root = line(ui, buttons, |ui| Row::new(icon::FOLDER_STAR, palette.dim, &name).bold(true).show(ui));
    take_drop(editor, &root, "");
    let all = editor.panels.listing.entries(&sources);
    let is_hidden = |path: &str| {
        editor
            .panels
            .closed_folders
            .iter()
            .any(|folder| path.strip_prefix(folder).is_some_and(|it| it.starts_with('/')))
    };
    let entries: Vec<_> = all.iter().filter(|(path, _)| !is_hidden(path)).collect();
    rows(ui, entries.len(), None, |ui, index| {
        let (path, kind) = (entries[index].0.as_str(), entries[index].1);
        let file = sources.get(path).zip(kind).map(|(file, kind)| file_look(file, kind, palette));
        let folder_icon = if editor.panels.closed_folders.contains(path) { icon::FOLDER } else { icon::FOLDER_OPEN };
        let (name, (glyph, color)) =
            file.unwrap_or((path.rsplit('/').next().unwrap_or(path), (folder_icon, palette.dim)));
        let worst = editor
            .workspace
            .problems()
            .iter()
            .filter(|problem| problem.file == path)
            .map(|problem| problem.severity)
            .min();
        let row = Row::new(glyph, color, name)
            .detail(if editor.workspace.dirty().contains(path) { "•" } else { "" })
            .draggable();
        let row = row.indent(path.matches('/').count()).mark(worst.map(|it| palette.severity(it)));
        let response = row.selected(editor.tab().is_some_and(|tab| tab.path == path)).show(ui);
        match (file, response.clicked()) {
            (Some(_), true) => editor.show_file(path),
            (None, true) if !editor.panels.closed_folders.remove(path) => {
                editor.panels.closed_folders.extend([path.to_owned()])
            }
            (Some(_), false) if response.dragged() && path != regraft_formats::PROJECT_FILE => {
                if response.drag_started() {
                    DragAndDrop::set_payload(ui.ctx(), Dragged::File(path.to_owned()));
                }
                ghost(ui, glyph, color, name);
            }
            (None, false) => take_drop(editor, &response, &format!("{path}/")),
            _ => {}
        }
        response.context_menu(|ui| actions(ui, editor, path, file.is_none()));
    });
}

/// A row's path, and its kind unless it is a folder.
type Entry = (String, Option<FileKind>);

/// The panel's rows, kept for as long as the project has the same files.
#[derive(Default)]
pub struct Listing {
    paths: Vec<String>,
    entries: Rc<[Entry]>,
}

impl Listing {
    fn entries(&mut self, sources: &Sources) -> Rc<[Entry]> {
        let paths = || sources.files().map(|file| file.path());
        if !paths().eq(&self.paths) {
            let (mut entries, mut folders) = (Vec::new(), HashSet::new());
            for path in in_listed_order(sources) {
                let Some(kind) = FileKind::of(&path) else { continue };
                let above = path.match_indices('/').map(|(end, _)| path[..end].to_owned());
                entries.extend(above.filter(|folder| folders.insert(folder.clone())).map(|folder| (folder, None)));
                entries.push((path, Some(kind)));
            }
            *self = Self { paths: paths().map(str::to_owned).collect(), entries: entries.into() };
        }
        self.entries.clone()
    }
}

/// In each folder its trees come first, then its folders, then whatever else it has.
fn in_listed_order(sources: &Sources) -> Vec<String> {
    let mut paths: Vec<_> = sources.files().map(|file| file.path().to_owned()).collect();
    paths.sort_by_cached_key(|path| {
        let (last, own) = (path.matches('/').count(), if tree_name(path).is_some() { 0 } else { 2 });
        path.split('/')
            .enumerate()
            .map(|(depth, part)| (if depth == last { own } else { 1 }, part.to_lowercase()))
            .collect::<Vec<_>>()
    });
    paths
}

fn take_drop(editor: &mut Editor, response: &Response, folder: &str) {
    if let Some(Dragged::File(from)) = response.dnd_release_payload::<Dragged>().as_deref() {
        let result = file::move_files(
            editor,
            &[(from.clone(), format!("{folder}{}", from.rsplit('/').next().unwrap_or_default()))],
        );
        editor.report(result);
    }
}

fn actions(ui: &mut Ui, editor: &mut Editor, path: &str, is_folder: bool) {
    let folder =
        if is_folder { format!("{path}/") } else { path[..path.rfind('/').map_or(0, |slash| slash + 1)].to_owned() };
    for (command, is_main) in [(&commands::NEW_TREE, true), (&commands::NEW_SUBTREE, false)] {
        if ui.button(command.title()).clicked() {
            file::new_tree_in(editor, is_main, folder.clone());
        }
    }
    if path == regraft_formats::PROJECT_FILE {
        return;
    }
    ui.separator();
    if let Some(tree) = tree_name(path).filter(|_| ui.button(tr!("Find uses")).clicked()) {
        edit::find_uses(editor, Symbol::Tree(tree.to_owned()));
    }
    if ui.button(tr!("Rename or move…")).clicked() {
        file::rename(editor, path);
    }
    if ui.button(tr!("Delete…")).clicked() {
        file::delete(editor, path);
    }
}

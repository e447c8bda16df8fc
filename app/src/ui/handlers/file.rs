//! Creating, opening, saving, moving and closing files.

use std::path::{Path, PathBuf};

use regraft_formats::{Document, FileKind, Keys, PROJECT_FILE, ProjectDoc, Severity, TreeDoc, to_text, tree_name};

use crate::model::references::{self, Symbol};
use crate::model::{Edit, file_path};
use crate::ui::Editor;
use crate::ui::editor::Request;
use crate::ui::overlays::{Choice, PathPicker, Prompt};

/// The folder of the showing tab, to start a new name in.
pub fn current_folder(editor: &Editor) -> String {
    editor.tab().and_then(|tab| tab.path.rsplit_once('/')).map(|(folder, _)| format!("{folder}/")).unwrap_or_default()
}

pub fn new_tree(editor: &mut Editor, is_main: bool) {
    new_tree_in(editor, is_main, if is_main { String::new() } else { current_folder(editor) });
}

pub fn new_tree_in(editor: &mut Editor, is_main: bool, folder: String) {
    let title = if is_main { tr!("New main tree") } else { tr!("New subtree") };
    Prompt::for_file(title.clone(), folder).open(editor, move |editor, name| {
        let tree = TreeDoc { actor: is_main.then(Keys::new), ..TreeDoc::default() };
        create(editor, &title, name, &Document::Tree(tree))
    });
}

fn create(editor: &mut Editor, label: &str, name: &str, document: &Document) -> Edit {
    let path = file_path(name, FileKind::Tree)?;
    editor.workspace.create(label, &path, document).map(|()| editor.show_file(&path))
}

pub fn new_project(editor: &mut Editor) {
    PathPicker::open(editor, tr!("New project"), tr!("Create here"), |editor, folder| {
        start_project(folder).map(|()| editor.request = Some(Request::Open(folder.to_owned())))
    });
}

pub fn start_project(folder: &Path) -> Edit {
    let file = folder.join(PROJECT_FILE);
    if file.exists() {
        return Err(tr!("{0} already exists.", file.display()));
    }
    regraft_formats::save(&file, &to_text(&ProjectDoc::default()))
        .map_err(|error| tr!("Can't write {0}: {1}", file.display(), error))
}

pub fn project_around(path: &Path) -> Edit<PathBuf> {
    regraft_formats::find_project(path)
        .ok_or_else(|| tr!("{0} isn't in a Regraft project: no folder above it has a regraft.json.", path.display()))
}

pub fn open(editor: &mut Editor) {
    PathPicker::open(editor, tr!("Open a project or a tree"), tr!("Open"), |editor, path| {
        project_around(path).map(|_| editor.request = Some(Request::Open(path.to_owned())))
    });
}

pub fn open_samples(editor: &mut Editor) {
    editor.request = Some(Request::OpenSamples);
}

pub fn quit(editor: &mut Editor) {
    editor.request = Some(Request::Quit);
}

/// Saves the showing tree, and with it whatever has no tab to be saved from: keys, declarations, scenarios, and
/// trees that a rename has reached.
pub fn save(editor: &mut Editor) {
    let is_other_tab =
        |path: &String| editor.tabs.iter().enumerate().any(|(index, tab)| tab.path == *path && index != editor.active);
    let paths = editor.workspace.dirty().iter().filter(|path| !is_other_tab(path)).cloned().collect();
    save_files(editor, paths);
}

pub fn save_all(editor: &mut Editor) {
    save_files(editor, editor.workspace.dirty().iter().cloned().collect());
}

fn save_files(editor: &mut Editor, paths: Vec<String>) -> bool {
    let result = editor.workspace.save(paths.clone());
    let is_saved = editor.report(result).is_some();
    let has_errors =
        editor.workspace.problems().iter().any(|problem| problem.is_error() && paths.contains(&problem.file));
    if is_saved && has_errors {
        editor.tell(Some(Severity::Warning), tr!("Saved, with errors. A running game keeps the last good version."));
    } else if is_saved && !paths.is_empty() {
        editor.tell(None, tr!("Saved {0}", paths.join(", ")));
    }
    is_saved
}

pub fn save_as(editor: &mut Editor) {
    let Some(open) = editor.open() else { return };
    Prompt::for_file(tr!("Save as"), open.name().to_owned()).open(editor, move |editor, name| {
        create(editor, &tr!("Save as"), name, &Document::Tree(TreeDoc::clone(&open)))?;
        // The edits now belong to the new file, and the old one stays as it was saved.
        if editor.workspace.dirty().contains(open.path()) {
            editor.workspace.revert(open.path());
        }
        editor.close_tab(open.path());
        Ok(())
    });
}

pub fn close_active_tab(editor: &mut Editor) {
    editor.tab().map(|tab| tab.path.clone()).into_iter().for_each(|path| close_tab(editor, path));
}

pub fn close_tab(editor: &mut Editor, path: String) {
    if !editor.workspace.dirty().contains(&path) {
        return editor.close_tab(&path);
    }
    ask_to_save(editor, vec![path.clone()], move |editor| editor.close_tab(&path));
}

pub fn ask_to_save_all(editor: &mut Editor, then: Request) {
    let files = editor.workspace.dirty().iter().cloned().collect();
    ask_to_save(editor, files, move |editor| editor.request = Some(then.clone()));
}

fn ask_to_save(editor: &mut Editor, files: Vec<String>, then: impl Fn(&mut Editor) + Clone + 'static) {
    let (discarded, after_discarding) = (files.clone(), then.clone());
    Choice::new(tr!("Save your changes?"), files.join("\n"))
        .option(tr!("Save"), move |editor| {
            if save_files(editor, files.clone()) {
                then(editor);
            }
        })
        .option(tr!("Don't save"), move |editor| {
            discarded.iter().for_each(|path| editor.workspace.revert(path));
            after_discarding(editor);
        })
        .open(editor);
}

/// Moves files, each from one path to another, as one step.
pub fn move_files(editor: &mut Editor, moves: &[(String, String)]) -> Edit {
    let kinds = editor.workspace.kinds().clone();
    editor.workspace.edit_files(&tr!("Rename or move"), |sources| {
        moves.iter().try_for_each(|(from, to)| references::move_file(sources, &kinds, from, to))
    })?;
    for (from, to) in moves {
        let paths =
            editor.tabs.iter_mut().flat_map(|tab| tab.trail.iter_mut().map(|(path, _)| path).chain([&mut tab.path]));
        paths.filter(|path| *path == from).for_each(|path| path.clone_from(to));
    }
    Ok(())
}

/// Asks for a new name for a file, or for a folder with the files in it.
pub fn rename(editor: &mut Editor, path: &str) {
    let (old, kind) = (path.to_owned(), FileKind::of(path));
    let name = kind.and_then(|kind| path.strip_suffix(kind.suffix())).unwrap_or(path);
    Prompt::for_file(tr!("Rename or move"), name.to_owned()).open(editor, move |editor, name| match kind {
        Some(kind) => move_files(editor, &[(old.clone(), file_path(name, kind)?)]),
        None => {
            let inside = editor
                .workspace
                .sources()
                .files()
                .filter_map(|file| Some((file.path(), file.path().strip_prefix(&format!("{old}/"))?)));
            let moved = |(from, rest): (&str, &str)| {
                Ok((
                    from.to_owned(),
                    file_path(&format!("{name}/{rest}"), FileKind::of(from).unwrap_or(FileKind::Tree))?,
                ))
            };
            let moves = inside.map(moved).collect::<Edit<Vec<_>>>()?;
            move_files(editor, &moves)
        }
    });
}

/// Asks before deleting a file, or the project's files in a folder.
pub fn delete(editor: &mut Editor, path: &str) {
    let (sources, kinds) = (editor.workspace.sources(), editor.workspace.kinds());
    let is_doomed = |file: &str| file == path || file.starts_with(&format!("{path}/"));
    let doomed: Vec<String> = sources.files().map(|file| file.path().to_owned()).filter(|it| is_doomed(it)).collect();
    let uses = doomed
        .iter()
        .filter_map(|it| tree_name(it))
        .flat_map(|tree| references::uses(sources, kinds, &Symbol::Tree(tree.to_owned())));
    let users: std::collections::BTreeSet<_> = uses.map(|(file, _)| file).filter(|file| !is_doomed(file)).collect();
    let mut text = tr!("Undo brings it back, for as long as the editor stays open.");
    if !users.is_empty() {
        text = format!("{}\n{text}", tr!("It is used by: {0}", users.into_iter().collect::<Vec<_>>().join(", ")));
    }
    let delete_all = move |editor: &mut Editor| {
        let result = editor.workspace.edit_files(&tr!("Delete"), |sources| {
            doomed.iter().for_each(|path| sources.remove(path));
            Ok(())
        });
        editor.report(result);
    };
    Choice::new(tr!("Delete {0}?", path), text).option(tr!("Delete"), delete_all).open(editor);
}

/// Asks which version of a file to keep, when it has changed on disk and in the editor.
pub fn ask_about_conflict(editor: &mut Editor, path: &str) {
    let settle = |keeps_mine: bool| {
        let path = path.to_owned();
        move |editor: &mut Editor| {
            let result = editor.workspace.settle(&path, keeps_mine);
            if let Some(backup) = editor.report(result).flatten() {
                editor.tell(Some(Severity::Warning), tr!("The other version is in {0}", backup));
            }
        }
    };
    let text =
        tr!("It also has unsaved edits here. The version that you don't choose is kept beside it, as a .bak file.");
    let choice = Choice::new(tr!("{0} has changed on disk", path), text);
    choice
        .option(tr!("Keep my edits"), settle(true))
        .option(tr!("Take the file on disk"), settle(false))
        .insist()
        .open(editor);
}

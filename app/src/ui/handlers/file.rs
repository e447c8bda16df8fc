//! Creating, opening, saving, moving and closing files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regraft_formats::{Document, FileKind, Keys, PROJECT_FILE, ProjectDoc, Severity, TreeDoc, to_text, tree_name};

use crate::model::references::{self, Symbol};
use crate::model::{Edit, file_path};
use crate::ui::actions::{AppRequest, FileMove, Toast};
use crate::ui::editor::{ABOUT_SAVING, Choice, Editor};
use crate::ui::state::{PathPrompt, Prompt};

/// The folder of the active tab, to start a new name in. It is empty, or ends in `/`.
pub fn current_folder(editor: &Editor) -> String {
    match editor.tabs.active().and_then(|tab| tab.path.rsplit_once('/')) {
        Some((folder, _)) => format!("{folder}/"),
        None => String::new(),
    }
}

pub fn new_tree(editor: &mut Editor, folder: String, is_main: bool) {
    let title = if is_main { tr!("New main tree") } else { tr!("New subtree") };
    editor.ask_for_text(Prompt::for_file(title.clone()).suggesting(folder), move |editor, name| {
        create_tree(editor, &title, name, TreeDoc { actor: is_main.then(Keys::new), ..TreeDoc::default() })
    });
}

fn create_tree(editor: &mut Editor, label: &str, name: &str, tree: TreeDoc) -> Edit {
    let path = file_path(name, FileKind::Tree)?;
    editor.workspace.create(label, &path, &Document::Tree(tree))?;
    editor.show_file(&path);
    Ok(())
}

fn project_prompt(title: String, verb: String) -> PathPrompt {
    PathPrompt { title, verb, suggested_name: String::new(), lists_any_file: false }
}

pub fn new_project(editor: &mut Editor) {
    editor.ask_for_path(project_prompt(tr!("New project"), tr!("Create here")), |editor, folder| {
        start_project(folder)?;
        editor.app_request = Some(AppRequest::Open(folder.to_owned()));
        Ok(())
    });
}

/// Writes an empty project file into `folder`.
pub fn start_project(folder: &Path) -> Edit {
    let file = folder.join(PROJECT_FILE);
    if file.exists() {
        return Err(tr!("{0} already exists.", file.display()));
    }
    regraft_formats::save(&file, &to_text(&ProjectDoc::default()))
        .map_err(|error| tr!("Can't write {0}: {1}", file.display(), error))
}

/// The project's folder, and the way from there to `path`.
pub fn project_around(path: &Path) -> Edit<(PathBuf, PathBuf)> {
    regraft_formats::locate(path)
        .ok_or_else(|| tr!("{0} isn't in a Regraft project: no folder above it has a regraft.json.", path.display()))
}

pub fn open(editor: &mut Editor) {
    editor.ask_for_path(project_prompt(tr!("Open a project or a tree"), tr!("Open")), |editor, path| {
        project_around(path)?;
        editor.app_request = Some(AppRequest::Open(path.to_owned()));
        Ok(())
    });
}

fn unsaved_files(editor: &Editor) -> Vec<String> {
    editor.workspace.dirty().iter().cloned().collect()
}

/// Saves the open tree, whatever has no tab to be saved from, and every file that was changed in one edit with those.
pub fn save(editor: &mut Editor) -> Edit {
    let mut paths = editor.workspace.dirty().clone();
    paths.retain(|path| editor.tabs.is_active(path) || editor.tabs.index_of(path).is_none());
    save_files(editor, &Vec::from_iter(editor.workspace.with_linked_files(paths)))
}

pub fn save_all(editor: &mut Editor) -> Edit {
    save_files(editor, &unsaved_files(editor))
}

fn save_files(editor: &mut Editor, paths: &[String]) -> Edit {
    editor.workspace.save(paths.to_vec())?;
    if editor.workspace.problems().iter().any(|problem| problem.is_error() && paths.contains(&problem.file)) {
        let text = tr!("Saved, with errors. A running game keeps the last good version.");
        editor.toast(Toast { text, severity: Some(Severity::Warning), topic: Some(ABOUT_SAVING) });
    } else if !paths.is_empty() {
        editor.toast(Toast { text: tr!("Saved {0}", paths.join(", ")), severity: None, topic: Some(ABOUT_SAVING) });
    }
    Ok(())
}

pub fn save_as(editor: &mut Editor) {
    let Some(tree) = editor.open_tree() else { return };
    let old_path = tree.path().to_owned();
    let mut doc = tree.doc.clone();
    // The old names stay with the original.
    doc.renamed.from.clear();
    editor.ask_for_text(Prompt::for_file(tr!("Save as")).suggesting(tree.name()), move |editor, name| {
        create_tree(editor, &tr!("Save as"), name, doc.clone())?;
        // The edits now belong to the new file, and the old one stays as it was saved.
        if editor.workspace.dirty().contains(&old_path) {
            editor.workspace.revert(&old_path);
        }
        editor.tabs.close(&old_path);
        Ok(())
    });
}

pub fn close_active_tab(editor: &mut Editor) {
    if let Some(tab) = editor.tabs.active() {
        close_tab(editor, tab.path.clone());
    }
}

pub fn close_tab(editor: &mut Editor, path: String) {
    if editor.workspace.dirty().contains(&path) {
        ask_to_save(editor, vec![path.clone()], move |editor| editor.tabs.close(&path));
    } else {
        editor.tabs.close(&path);
    }
}

/// Asks what to do with the unsaved files, and then makes `request` again.
pub fn ask_to_save_all(editor: &mut Editor, request: AppRequest) {
    ask_to_save(editor, unsaved_files(editor), move |editor| editor.app_request = Some(request));
}

fn ask_to_save(editor: &mut Editor, paths: Vec<String>, then: impl FnOnce(&mut Editor) + Clone + 'static) {
    let question = Choice::new(tr!("Save your changes?"), paths.join("\n"));
    let save = {
        let paths = paths.clone();
        let then = then.clone();
        move |editor: &mut Editor| {
            let linked = editor.workspace.with_linked_files(paths.iter().cloned().collect());
            save_files(editor, &Vec::from_iter(linked))?;
            then(editor);
            Ok(())
        }
    };
    let discard = move |editor: &mut Editor| {
        for path in &paths {
            editor.workspace.revert(path);
        }
        then(editor);
        Ok(())
    };
    editor.ask_to_choose(question.option(tr!("Save"), save).option(tr!("Don't save"), discard));
}

/// Moves files as one undo step.
pub fn move_files(editor: &mut Editor, moves: &[FileMove]) -> Edit {
    let kinds = editor.workspace.kinds().clone();
    editor.workspace.edit_files(&tr!("Rename or move"), |sources| {
        moves.iter().try_for_each(|FileMove { from, to }| references::move_file(sources, &kinds, from, to))?;
        // Only now, since a folder whose case changes has both spellings until its last file has moved.
        moves.iter().try_for_each(|FileMove { to, .. }| crate::model::ensure_no_case_clash(sources, to))
    })?;
    for FileMove { from, to } in moves {
        editor.tabs.follow_move(from, to);
    }
    Ok(())
}

/// Asks for a new name for a file, or for a folder with the files in it.
pub fn rename(editor: &mut Editor, path: String) {
    let kind = FileKind::of(&path);
    let old_name = kind.and_then(|kind| path.strip_suffix(kind.suffix())).unwrap_or(&path);
    let prompt = Prompt::for_file(tr!("Rename or move")).suggesting(old_name);
    editor.ask_for_text(prompt, move |editor, name| match kind {
        Some(kind) => move_files(editor, &[FileMove { from: path.clone(), to: file_path(name, kind)? }]),
        None => move_folder(editor, &path, name),
    });
}

fn move_folder(editor: &mut Editor, old_folder: &str, new_folder: &str) -> Edit {
    let prefix = format!("{old_folder}/");
    let mut moves = Vec::new();
    for file in editor.workspace.sources().files() {
        if let Some(rest) = file.path().strip_prefix(&prefix) {
            let kind = FileKind::of(file.path()).unwrap_or(FileKind::Tree);
            let to = file_path(&format!("{new_folder}/{rest}"), kind)?;
            moves.push(FileMove { from: file.path().to_owned(), to });
        }
    }
    move_files(editor, &moves)
}

/// Asks before deleting a file, or the project's files in a folder.
pub fn delete(editor: &mut Editor, path: &str) {
    let sources = editor.workspace.sources();
    let prefix = format!("{path}/");
    let is_deleted = |file: &str| file == path || file.starts_with(&prefix);
    let deleted: Vec<String> =
        sources.files().map(|file| file.path()).filter(|file| is_deleted(file)).map(str::to_owned).collect();
    let mut users = BTreeSet::new();
    for tree in deleted.iter().filter_map(|file| tree_name(file)) {
        let uses = references::uses(sources, editor.workspace.kinds(), &Symbol::Tree(tree.to_owned()));
        users.extend(uses.into_iter().map(|(file, _)| file).filter(|file| !is_deleted(file)));
    }
    let mut text = tr!("Undo brings it back, for as long as the editor stays open.");
    if !users.is_empty() {
        text = format!("{}\n{text}", tr!("It is used by: {0}", Vec::from_iter(users).join(", ")));
    }
    let delete_all = move |editor: &mut Editor| {
        editor.workspace.edit_files(&tr!("Delete"), |sources| {
            for file in &deleted {
                sources.remove(file);
            }
            Ok(())
        })
    };
    editor.ask_to_choose(Choice::new(tr!("Delete {0}?", path), text).option(tr!("Delete"), delete_all));
}

/// If a file has changed both on disk and in the editor, and no dialog is open, asks which version to keep.
pub fn ask_about_conflict(editor: &mut Editor) {
    let Some(path) = editor.workspace.conflict().filter(|_| editor.dialog().is_none()) else { return };
    let settle = |keeps_edits: bool| {
        let path = path.to_owned();
        move |editor: &mut Editor| {
            if let Some(backup) = editor.workspace.settle(&path, keeps_edits)? {
                editor.warn(tr!("The other version is in {0}", backup));
            }
            Ok(())
        }
    };
    let text =
        tr!("It also has unsaved edits here. The version that you don't choose is kept beside it, as a .bak file.");
    let question = Choice::new(tr!("{0} has changed on disk", path), text)
        .option(tr!("Keep my edits"), settle(true))
        .option(tr!("Take the file on disk"), settle(false))
        .without_cancel();
    editor.ask_to_choose(question);
}

//! Bringing other tools' trees in, and taking pictures and bundles out.

use std::path::Path;

use regraft_formats::{SourceFile, tree_name};

use crate::language::quoted;
use crate::model::Edit;
use crate::ui::editor::{Choice, Editor};
use crate::ui::export::{Format, Picture};
use crate::ui::state::{Pane, PathPrompt};

pub fn import(editor: &mut Editor) {
    let prompt = PathPrompt {
        title: tr!("Import a file or a folder"),
        verb: tr!("Import"),
        suggested_name: String::new(),
        lists_any_file: true,
    };
    editor.ask_for_path(prompt, import_from);
}

fn import_from(editor: &mut Editor, path: &Path) -> Edit {
    let import = regraft_formats::import::import(path, editor.workspace.sources());
    if let Some(problem) = import.problems.first().filter(|problem| problem.is_error() && import.files.is_empty()) {
        return Err(quoted(&problem.to_string()));
    }
    editor.workspace.edit_files(&tr!("Import"), |sources| {
        for (path, document) in &import.files {
            sources.insert(SourceFile::unsaved(path, document.clone()));
        }
        Ok(())
    })?;
    let trees: Vec<_> = import.files.iter().filter(|(path, _)| tree_name(path).is_some()).collect();
    let main_tree = trees.iter().find(|(_, document)| document.tree().is_some_and(|tree| tree.is_main()));
    if let Some((path, _)) = main_tree.or(trees.first()).copied().or(import.files.first()) {
        editor.show_file(path);
    }
    editor.preview_open_tree();

    // A warning on a node stays in the Problems panel. The others are said only now.
    let (on_nodes, others): (Vec<_>, Vec<_>) = import.problems.iter().partition(|problem| problem.node.is_some());
    let summary = tr!("Trees imported: {0}. Warnings: {1}.", trees.len(), import.problems.len());
    if !on_nodes.is_empty() {
        editor.show_pane(Pane::Problems);
    }
    if !others.is_empty() {
        let lines: Vec<String> = others.iter().map(ToString::to_string).collect();
        let notice = Choice::new(summary, quoted(&lines.join("\n")));
        editor.ask_to_choose(notice.option(tr!("OK"), |_| Ok(())).without_cancel());
    } else if on_nodes.is_empty() {
        editor.inform(summary);
    } else {
        editor.warn(summary);
    }
    Ok(())
}

pub fn export(editor: &mut Editor) {
    let Some(tree) = editor.open_tree() else { return };
    let prompt = PathPrompt {
        title: tr!("Export as .svg, or as Mermaid in .mmd"),
        verb: tr!("Export"),
        suggested_name: format!("{}.svg", tree.name().rsplit('/').next().unwrap_or_default()),
        lists_any_file: true,
    };
    editor.ask_for_path(prompt, export_to);
}

fn export_to(editor: &mut Editor, path: &Path) -> Edit {
    let Some(tree) = editor.open_tree() else { return Ok(()) };
    let extension = path.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("svg") && !extension.eq_ignore_ascii_case("mmd") {
        return Err(tr!("End the name in .svg or .mmd."));
    }
    let statuses = editor.run().statuses_in(tree);
    let picture = Picture { name: tree.name(), tree: tree.doc, kinds: tree.kinds, statuses };
    let text = picture.write(Format::of(path));
    write_unless_declined(editor, path, text.into_bytes());
    Ok(())
}

pub fn pack(editor: &mut Editor) {
    let prompt = PathPrompt {
        title: tr!("Pack the project as one bundle, for a game to ship with"),
        verb: tr!("Pack"),
        suggested_name: "ai.regraft".to_owned(),
        lists_any_file: true,
    };
    editor.ask_for_path(prompt, pack_to);
}

fn pack_to(editor: &mut Editor, path: &Path) -> Edit {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("regraft")) {
        return Err(tr!("End the name in .regraft."));
    }
    let bundle = regraft::pack(editor.workspace.sources()).map_err(|_| tr!("Fix the errors under Problems first."))?;
    write_unless_declined(editor, path, bundle);
    Ok(())
}

/// Asks before it replaces a file.
fn write_unless_declined(editor: &mut Editor, path: &Path, bytes: Vec<u8>) {
    let target = path.to_owned();
    let write = move |editor: &mut Editor| {
        regraft_formats::save(&target, &bytes).map_err(|error| tr!("Can't write {0}: {1}", target.display(), error))?;
        editor.inform(tr!("Saved {0}", target.display()));
        Ok(())
    };
    if path.exists() {
        let question = Choice::new(tr!("Replace it?"), tr!("{0} already exists.", path.display()));
        editor.ask_to_choose(question.option(tr!("Replace"), write));
    } else {
        let written = write(editor);
        editor.report(written);
    }
}

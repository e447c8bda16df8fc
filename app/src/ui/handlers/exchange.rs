//! Bringing other tools' trees in, and taking pictures out.

use regraft_formats::{Severity, SourceFile, tree_name};

use crate::ui::Editor;
use crate::ui::dock::Pane;
use crate::ui::export::{Format, Picture};
use crate::ui::overlays::{Choice, PathPicker};

pub fn import(editor: &mut Editor) {
    PathPicker::for_any_file(editor, tr!("Import a file or a folder"), tr!("Import"), "", |editor, path| {
        let import = regraft_formats::import::import(path, editor.workspace.sources());
        let lines = |problems: Vec<&regraft_formats::Problem>| {
            problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        };
        if let Some(problem) = import.problems.first().filter(|it| it.is_error() && import.files.is_empty()) {
            return Err(crate::language::quoted(&problem.to_string()));
        }
        editor.workspace.edit_files(&tr!("Import"), |sources| {
            import
                .files
                .iter()
                .for_each(|(path, document)| sources.insert(SourceFile::unsaved(path, document.clone())));
            Ok(())
        })?;
        let trees: Vec<_> = import.files.iter().filter(|(path, _)| tree_name(path).is_some()).collect();
        let first = trees.iter().min_by_key(|(_, document)| !document.tree().is_some_and(|tree| tree.is_main()));
        first.copied().or(import.files.first()).into_iter().for_each(|(path, _)| editor.show_file(path));
        editor.follow_tab(true);

        // A warning on a node is in the Problems panel. The others are said only now.
        let (on_nodes, others): (Vec<_>, Vec<_>) = import.problems.iter().partition(|problem| problem.node.is_some());
        let summary = tr!("Trees imported: {0}. Warnings: {1}.", trees.len(), import.problems.len());
        if !on_nodes.is_empty() {
            editor.shown_pane = Some(Pane::Problems);
        }
        if others.is_empty() {
            editor.tell((!on_nodes.is_empty()).then_some(Severity::Warning), summary);
        } else {
            Choice::new(summary, crate::language::quoted(&lines(others)))
                .option(tr!("OK"), |_| ())
                .insist()
                .open(editor);
        }
        Ok(())
    });
}

pub fn export(editor: &mut Editor) {
    let Some(open) = editor.open() else { return };
    let name = format!("{}.svg", open.name().rsplit('/').next().unwrap_or_default());
    PathPicker::for_any_file(
        editor,
        tr!("Export as .svg, or as Mermaid in .mmd"),
        tr!("Export"),
        &name,
        |editor, path| {
            let Some(open) = editor.open() else { return Ok(()) };
            if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg") || it.eq_ignore_ascii_case("mmd")) {
                return Err(tr!("End the name in .svg or .mmd."));
            }
            let mount = editor.mount(&open).filter(|_| editor.preview.tick_number() > 0);
            let statuses = mount.and_then(|mount| editor.preview.statuses().in_tree(&mount, &open.name().into()));
            let text = Picture { name: open.name(), tree: &open, kinds: &open.kinds, statuses }.write(Format::of(path));
            let (target, exists) = (path.to_owned(), path.exists());
            let write = move |editor: &mut Editor| {
                let saved = regraft_formats::save(&target, &text)
                    .map_err(|error| tr!("Can't write {0}: {1}", target.display(), error));
                editor.report(saved).into_iter().for_each(|()| editor.tell(None, tr!("Saved {0}", target.display())));
            };
            match exists {
                true => Choice::new(tr!("Replace it?"), tr!("{0} already exists.", path.display()))
                    .option(tr!("Replace"), write)
                    .open(editor),
                false => write(editor),
            }
            Ok(())
        },
    );
}

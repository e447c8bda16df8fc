//! Merge conflicts to settle, and what has changed in the showing tree since the last commit.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Document, Side, SourceFile, TreeDoc, merge};

use crate::model::Edit;
use crate::model::changes::{Line, Names, Sort, committed, describe};
use crate::ui::widgets::{Row, empty, rows, scrolled};
use crate::ui::{Editor, commands, theme};

/// More than anyone settles one by one without the list getting shorter.
const MAX_CONFLICTS_SHOWN: usize = 50;

/// One tree against its last commit.
pub struct Comparison {
    path: String,
    old: Edit<Document>,
    /// The version that `lines` are about.
    new: Option<Arc<SourceFile>>,
    lines: Rc<[Line]>,
    pub by_node: HashMap<String, Vec<(Sort, String)>>,
}

/// Keeps the comparison true to the showing tree, while the canvas shows changes.
pub fn compare(editor: &mut Editor) {
    let file = editor
        .tab()
        .and_then(|tab| editor.workspace.sources().get(&tab.path))
        .filter(|_| editor.panels.shows_changes)
        .cloned();
    // A commit is made in another window.
    let is_back = editor.ctx.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
    let comparison = &mut editor.panels.comparison;
    comparison.take_if(|it| is_back || file.as_ref().is_none_or(|file| file.path() != it.path));
    let Some(file) = file else { return };
    let comparison = comparison.get_or_insert_with(|| {
        let document = |old: SourceFile| old.document().cloned().map_err(ToString::to_string);
        let old = committed(editor.workspace.root(), file.path())
            .and_then(|old| old.map_or(Ok(Document::Tree(TreeDoc::default())), document));
        Comparison { path: file.path().to_owned(), old, new: None, lines: Rc::default(), by_node: HashMap::new() }
    });
    if let (Ok(old), Ok(new), false) =
        (&comparison.old, file.document(), comparison.new.as_ref().is_some_and(|it| Arc::ptr_eq(it, &file)))
    {
        let plain = |line: Line| Line { text: line.text.replace('*', ""), ..line };
        comparison.lines = describe(old, new, editor.workspace.kinds()).into_iter().map(plain).collect();
        comparison.by_node.clear();
        for line in comparison.lines.iter() {
            line.node
                .iter()
                .for_each(|id| comparison.by_node.entry(id.clone()).or_default().push((line.sort, line.text.clone())));
        }
        comparison.new = Some(file);
    }
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let disputed = editor.workspace.sources().files().filter(|file| file.conflicts().next().is_some());
    let disputed: Vec<_> = disputed.cloned().collect();
    if !disputed.is_empty() {
        return scrolled(ui, |ui| {
            for file in disputed {
                ui.weak(file.path());
                conflicts(ui, editor, &file, None);
            }
        });
    }
    if ui.checkbox(&mut editor.panels.shows_changes.clone(), commands::CHANGES.title()).clicked() {
        commands::CHANGES.run(editor);
    }
    let (path, lines) = match &editor.panels.comparison {
        None => return empty(ui, &tr!("Merge conflicts show up here too.")),
        Some(Comparison { old: Err(why), .. }) => return empty(ui, why),
        Some(comparison) if comparison.lines.is_empty() => return empty(ui, &tr!("This tree is as it was committed.")),
        Some(comparison) => (comparison.path.clone(), comparison.lines.clone()),
    };
    rows(ui, lines.len(), None, |ui, index| {
        let (glyph, color) = theme::palette(ui).change(lines[index].sort);
        if Row::new(glyph, color, &lines[index].text).show(ui).clicked() {
            editor.show_node(&path, lines[index].node.as_deref());
        }
    });
}

/// A file's conflicts, or one node's, each with a button for either side.
pub fn conflicts(ui: &mut Ui, editor: &mut Editor, file: &SourceFile, of_node: Option<&str>) {
    let Ok(document) = file.document() else { return };
    let conflicts = document.conflicts().iter().enumerate().filter(|(_, it)| of_node.is_none() || it.node() == of_node);
    let kinds = editor.workspace.kinds().clone();
    let names = std::cell::LazyCell::new(|| Names::new(document, &kinds));
    for (index, conflict) in conflicts.take(MAX_CONFLICTS_SHOWN) {
        let (what, [ours, theirs]) = names.conflict(conflict);
        let title = RichText::new(format!("{} {what}", icon::GIT_MERGE)).color(theme::palette(ui).error);
        if ui.add(egui::Label::new(title).sense(egui::Sense::CLICK)).clicked() {
            editor.show_node(file.path(), conflict.node());
        }
        ui.horizontal_wrapped(|ui| {
            for (side, text) in [(Side::Ours, tr!("Ours: {0}", ours)), (Side::Theirs, tr!("Theirs: {0}", theirs))] {
                // Narrow enough to wrap as a whole, and never wider than the panel.
                let fits = text.chars().count() as f32 * 7.0 < ui.max_rect().width();
                if ui
                    .add(Button::new(text).wrap_mode(if fits {
                        egui::TextWrapMode::Extend
                    } else {
                        egui::TextWrapMode::Wrap
                    }))
                    .clicked()
                {
                    let result = editor.workspace.edit(&tr!("Settle a conflict"), |sources| {
                        let settled = merge::settle(document, side, |other| other == index)
                            .ok_or_else(|| tr!("That would make the tree too deep."));
                        settled.map(|settled| sources.insert(SourceFile::unsaved(file.path(), settled)))
                    });
                    editor.report(result);
                }
            }
        });
    }
}

//! Merge conflicts to settle, and what has changed in the open tree since the last commit.

use egui::Ui;

use crate::model::Workspace;
use crate::ui::actions::Actions;
use crate::ui::commands::Command;
use crate::ui::look::theme;
use crate::ui::state::Comparison;
use crate::ui::views::parts::conflicts;
use crate::ui::widgets::{Row, empty, rows, scrolled};

pub fn show(
    ui: &mut Ui,
    workspace: &Workspace,
    mut shows_changes: bool,
    comparison: Option<&Comparison>,
    actions: &mut Actions,
) {
    let conflicted: Vec<_> = workspace.sources().files().filter(|file| file.conflicts().next().is_some()).collect();
    if !conflicted.is_empty() {
        return scrolled(ui, |ui| {
            for file in conflicted {
                ui.weak(file.path());
                conflicts::show(ui, file, None, workspace.kinds(), actions);
            }
        });
    }
    if ui.checkbox(&mut shows_changes, Command::ToggleChanges.title()).clicked() {
        actions.push(Command::ToggleChanges);
    }
    let Some(comparison) = comparison else { return empty(ui, &tr!("Merge conflicts show up here too.")) };
    if let Some(failure) = comparison.failure() {
        return empty(ui, failure);
    }
    if comparison.lines.is_empty() {
        return empty(ui, &tr!("This tree is as it was committed."));
    }
    rows(ui, comparison.lines.len(), None, |ui, index| {
        let line = &comparison.lines[index];
        if Row::new(theme::palette(ui).change_icon(line.sort), &line.text).show(ui).clicked() {
            actions.show_node(&comparison.path, line.node.as_deref());
        }
    });
}

//! Why the selected node ran, didn't run or was aborted, at the tick that is showing.

use egui::Ui;
use regraft::NodeRef;

use crate::ui::actions::Actions;
use crate::ui::state::{Documents, Run};
use crate::ui::views::parts::sentence;
use crate::ui::widgets::{empty, scrolled};

pub fn show(ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
    let has_run = run.has_ticked() && run.preview.sources().is_some();
    let (Some(tree), Some(node), true) = (documents.tree, documents.selected, has_run) else {
        return empty(ui, &tr!("Step the preview, then select any node to see why it ran, didn't run or was aborted."));
    };
    let mount = run.mount_of(tree).cloned().unwrap_or_default();
    let answer = run.preview.why(&NodeRef { tree: tree.name().into(), mount, id: node.id.as_str().into() });
    scrolled(ui, |ui| {
        for part in &answer {
            sentence::show(ui, part, run, actions);
        }
    });
}

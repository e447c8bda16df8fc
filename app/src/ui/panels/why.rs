//! Why the selected node ran, didn't run or was aborted, at the tick that is showing.

use egui::Ui;
use regraft::NodeRef;

use crate::ui::Editor;
use crate::ui::widgets::{empty, scrolled, sentence};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let preview = &editor.preview;
    let (Some(open), Some(node), Some(_), 1..) =
        (editor.open(), editor.selected(), preview.sources(), preview.tick_number())
    else {
        return empty(ui, &tr!("Step the preview, then select any node to see why it ran, didn't run or was aborted."));
    };
    let node = NodeRef {
        tree: open.name().into(),
        mount: editor.mount(&open).unwrap_or_default(),
        id: node.id.as_str().into(),
    };
    let answer = preview.why(&node);
    scrolled(ui, |ui| answer.iter().for_each(|it| sentence::show(ui, editor, it)));
}

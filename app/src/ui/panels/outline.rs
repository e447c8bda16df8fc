//! The tree as indented prose.

use egui::Ui;
use regraft::NodeStatus;

use crate::ui::widgets::{Row, empty, rows};
use crate::ui::{Editor, commands, menu, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let layout = editor.tab().map(|tab| tab.canvas.layout.clone()).unwrap_or_default();
    let Some(open) = editor.open().filter(|_| !layout.nodes.is_empty()) else {
        return empty(ui, &tr!("A tree's nodes are listed here."));
    };
    let (palette, selection) = (theme::palette(ui), editor.selection());
    let statuses =
        editor.mount(&open).and_then(|mount| editor.preview.statuses().in_tree(&mount, &open.name().into()).cloned());
    let moved = std::mem::replace(&mut editor.panels.outlined, selection.last().cloned()).as_ref() != selection.last();
    let scroll_to = selection.last().filter(|_| moved).and_then(|id| layout.index_of(id));
    rows(ui, layout.nodes.len(), scroll_to, |ui, index| {
        let (placed, id) = (&layout.nodes[index], &layout.nodes[index].node.id);
        let (glyph, color) = palette.kind(open.kinds.get(&placed.node.kind));
        let status =
            statuses.as_ref().and_then(|all| all.get(id.as_str())).filter(|status| **status != NodeStatus::Ready);
        let problem =
            editor.workspace.problems().iter().find(|it| it.node.as_ref() == Some(id) && it.file == open.path());
        let mark = problem
            .map(|it| palette.severity(it.severity))
            .or(status.map(|&it| (theme::status_look(it).0, palette.status(it))));
        let row = Row::new(glyph, color, &placed.label.title)
            .detail(&placed.label.detail)
            .bold(placed.label.is_named)
            .indent(placed.depth);
        let row = row
            .trailing(if placed.is_folded { "…" } else { "" })
            .mark(mark)
            .faint(placed.is_off)
            .selected(selection.contains(id))
            .show(ui);
        if row.clicked() || (row.secondary_clicked() && !selection.contains(id)) {
            let kept =
                selection.iter().filter(|other| *other != id && ui.input(|input| input.modifiers.command)).cloned();
            editor.select(kept.chain([id.clone()]).collect::<Vec<_>>());
        }
        if row.double_clicked() {
            if placed.node.children.is_empty() { &commands::EDIT_ARGS } else { &commands::FOLD }.run(editor);
        }
        row.context_menu(|ui| menu::for_node(ui, editor));
    });
}

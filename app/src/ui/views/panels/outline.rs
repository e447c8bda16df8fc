//! The tree as indented prose.

use egui::Ui;
use regraft::NodeStatus;

use crate::ui::actions::{Actions, TreeAction};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Run};
use crate::ui::views::parts::buttons::node_menu;
use crate::ui::widgets::{Row, empty, rows};

#[derive(Default)]
pub struct OutlinePanel {
    /// The id of the node that the list last scrolled to.
    scrolled_to: Option<String>,
}

impl OutlinePanel {
    pub fn show(&mut self, ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
        let Some(tree) = documents.tree.filter(|tree| !tree.tab.layout.nodes.is_empty()) else {
            return empty(ui, &tr!("A tree's nodes are listed here."));
        };
        let palette = theme::palette(ui);
        let layout = &tree.tab.layout;
        let selection = documents.selection;
        let statuses = run.statuses_in(tree);
        let mut scroll_to = None;
        if self.scrolled_to.as_ref() != selection.last() {
            self.scrolled_to = selection.last().cloned();
            scroll_to = selection.last().and_then(|id| layout.index_of(id));
        }
        rows(ui, layout.nodes.len(), scroll_to, |ui, index| {
            let placed = &layout.nodes[index];
            let id = &placed.node.id;
            let status = statuses.and_then(|all| all.get(id.as_str())).filter(|&&status| status != NodeStatus::Ready);
            let mark = match documents.problems_in(tree.path()).find(|problem| problem.node.as_ref() == Some(id)) {
                Some(problem) => Some(palette.severity_icon(problem.severity)),
                None => status.map(|&status| palette.status_icon(status)),
            };
            let row = Row::new(palette.kind_icon(tree.kinds.get(&placed.node.kind)), &placed.label.title)
                .detail(&placed.label.detail)
                .bold(placed.label.is_named)
                .indent(placed.depth)
                .trailing(if placed.is_folded { "…" } else { "" })
                .mark(mark)
                .faint(placed.is_off)
                .selected(selection.contains(id))
                .show(ui);

            let mut documents = documents;
            let mut new_selection = Vec::new();
            if row.clicked() || (row.secondary_clicked() && !selection.contains(id)) {
                if ui.input(|input| input.modifiers.command) {
                    new_selection.extend(selection.iter().filter(|&other| other != id).cloned());
                }
                new_selection.push(id.clone());
                actions.push(TreeAction::SelectAndReveal(new_selection.clone()));
                documents = documents.with_selection(&new_selection);
            }
            if row.double_clicked() {
                actions.push(if placed.node.children.is_empty() {
                    Command::EditArguments
                } else {
                    Command::ToggleFolded
                });
            }
            row.context_menu(|ui| node_menu(ui, Availability::new(documents, run), actions));
        });
    }
}

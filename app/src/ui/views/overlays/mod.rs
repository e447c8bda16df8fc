//! What floats above the panels: one dialog or search at a time, and passing messages.

mod modal;
mod path_picker;
mod search_box;
mod search_items;
mod toasts;

use egui::Ui;
use path_picker::PathPicker;
use search_box::SearchBox;
pub use toasts::Toasts;

use crate::model::Workspace;
use crate::ui::actions::Actions;
use crate::ui::commands::Availability;
use crate::ui::look::theme;
use crate::ui::state::{Dialog, Question};

/// What has been typed into the open dialog.
#[derive(Default)]
pub struct DialogView {
    dialog_id: u64,
    text: Option<String>,
    path_picker: Option<PathPicker>,
    search_box: SearchBox,
}

impl DialogView {
    pub fn show(
        &mut self,
        ui: &Ui,
        dialog: &Dialog,
        workspace: &Workspace,
        available: Availability,
        actions: &mut Actions,
    ) {
        if self.dialog_id != dialog.id {
            *self = Self { dialog_id: dialog.id, ..Self::default() };
        }
        let error = dialog.error.as_deref();
        match &dialog.question {
            Question::Text(prompt) => {
                let text = self.text.get_or_insert_with(|| modal::start_prompt(ui.ctx(), prompt));
                modal::show_prompt(ui, prompt, text, error, actions);
            }
            Question::Path(prompt) => {
                let picker =
                    self.path_picker.get_or_insert_with(|| PathPicker::new(ui.ctx(), prompt, workspace.root()));
                picker.show(ui, prompt, error, actions);
            }
            Question::Choice { title, text, options, can_cancel } => {
                modal::show_choice(ui, title, text, options, *can_cancel, actions);
            }
            Question::Kind { purpose, at } => {
                let find = |query: &str| search_items::kinds(query, purpose, workspace.kinds(), theme::palette(ui));
                self.search_box.show(ui, *at, &tr!("A node, then its argument: wait 2"), find, actions);
            }
            Question::CommandPalette => {
                let find = |query: &str| search_items::commands_and_files(ui, query, workspace.sources(), available);
                self.search_box.show(ui, None, &tr!("A command or a file"), find, actions);
            }
        }
    }
}

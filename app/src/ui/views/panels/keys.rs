//! Keys by tier: the open tree's own, then the project's.

use egui::Ui;

use super::key_list::{self, KeyHome, ProjectKeys, TreeKeys};
use super::project_settings;
use crate::ui::actions::Actions;
use crate::ui::state::{Documents, OpenTree};
use crate::ui::views::parts::problems::missing_keys_button;
use crate::ui::widgets::scrolled;

pub fn show(ui: &mut Ui, documents: Documents, actions: &mut Actions) {
    scrolled(ui, |ui| {
        if let Some(tree) = documents.tree {
            for list in TreeKeys::shown_for(tree.doc) {
                key_list::show(ui, &KeyHome::Tree { path: tree.path().to_owned(), list }, documents, actions);
            }
            if tree.doc.is_main() {
                let project = documents.workspace.project();
                for set in project.key_sets.keys().chain(project.group_keys.keys()) {
                    key_set_checkbox(ui, tree, set.clone(), actions);
                }
            }
            missing_keys_button(ui, documents, actions);
            ui.separator();
        }
        key_list::show(ui, &KeyHome::Project(ProjectKeys::World), documents, actions);
        project_settings::show(ui, documents, actions);
    });
}

fn key_set_checkbox(ui: &mut Ui, tree: OpenTree, set: String, actions: &mut Actions) {
    let mut is_used = tree.doc.uses.contains(&set);
    if ui.checkbox(&mut is_used, tr!("Uses the key set {0}", set)).changed() {
        actions.edit_tree(tr!("Change the keys"), tree.path(), move |doc| {
            // It stays a main tree, even if its last key set goes.
            doc.actor.get_or_insert_default();
            doc.uses.retain(|other| *other != set);
            if is_used {
                doc.uses.push(set);
            }
        });
    }
}

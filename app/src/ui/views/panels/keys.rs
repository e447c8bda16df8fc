//! Keys by tier: the open tree's own, then the world's.

use egui::Ui;
use regraft_formats::{Json, ThingKind, Type};
use regraft_sandbox::Stage;

use super::key_list::{self, KeyHome, ProjectKeys, TreeKeys};
use crate::model::keys::{self, Tier};
use crate::model::scenario_edit::{main_tree_of, thing_mut};
use crate::ui::actions::Actions;
use crate::ui::state::{Documents, OpenTree, Run};
use crate::ui::views::parts::problems::missing_keys_button;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{field, heading, scrolled};

pub fn show(ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
    scrolled(ui, |ui| {
        if let Some(tree) = documents.tree {
            for list in TreeKeys::shown_for(tree.doc) {
                key_list::show(ui, &KeyHome::Tree { path: tree.path().to_owned(), list }, documents, actions);
                if list == TreeKeys::Actor {
                    show_things_in_scene(ui, tree, documents, run, actions);
                }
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
    });
}

/// A tree's file can't name an entity, so these keys get their values from the previewed scene.
fn show_things_in_scene(ui: &mut Ui, tree: OpenTree, documents: Documents, run: Run, actions: &mut Actions) {
    let workspace = documents.workspace;
    let project = workspace.project();
    let mut keys = keys::visible(tree.doc, &project);
    keys.retain(|key| key.tier == Tier::Actor && *key.ty.item().unwrap_or(&key.ty) == Type::Entity);
    let scenario = run.preview.edited_scenario(workspace).filter(|scenario| scenario.scene.is_some());
    let Some(scenario) = scenario.filter(|_| !keys.is_empty()) else { return };
    let stage = Stage::new(scenario.scene.as_ref());
    let npcs = stage.things.iter().filter(|actor| actor.thing.kind == ThingKind::Npc);
    let runners = npcs.filter(|npc| main_tree_of(&scenario, workspace.sources(), Some(&npc.name)) == tree.name());
    let Some(npc) = runners.min_by_key(|npc| Some(&*npc.name) != run.preview.followed_name()) else { return };

    heading(ui, &tr!("In the scene, for {0}", npc.name), &tr!("The things that its entity keys start out as."), |_| ());
    let things: Vec<&str> = stage.things.iter().map(|actor| &*actor.name).collect();
    for key in keys {
        // Without a value of its own, a key takes the thing of its name.
        let namesake = stage.find(&key.name).filter(|_| key.ty == Type::Entity).map(|_| Json::from(key.name.as_str()));
        let current = npc.thing.keys.get(&key.name).cloned().or(namesake).unwrap_or_default();
        let title = tr!("Value of {0}", key.name);
        let names = Names { project: &project, things: &things };
        if let Some(edited) = field(ui, &key.name, "", |ui| value::edit(ui, &title, &key.ty, &current, names)) {
            let npc = npc.name.to_string();
            actions.edit_scenario(tr!("Change the scene"), move |scenario| {
                if let Some(thing) = thing_mut(scenario, &npc) {
                    thing.keys.insert(key.name, edited);
                }
            });
        }
    }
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

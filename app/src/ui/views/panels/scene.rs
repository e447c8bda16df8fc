//! The sandbox world. Before the first tick, changes go into the scenario; after it, they happen in this run.

use egui::{Label, Popup, Pos2, Rect, Response, RichText, Sense, StrokeKind, Ui, UiBuilder, Vec2, vec2};
use egui_phosphor::regular as icon;
use regraft_formats::{Property, ScenarioEvent, Scene, Thing, ThingChange, ThingKind};
use regraft_sandbox::{Actor, History, Stage};

use crate::model::keys::check_new_name;
use crate::model::preview::Preview;
use crate::ui::actions::{Actions, PreviewAction, ViewRequest};
use crate::ui::look::stage::{Motion, StagePicture, fit_into, point, thing_icon};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Prompt};
use crate::ui::views::parts::problems::missing_keys_button;
use crate::ui::widgets::{empty, icon_button, line, name_picker, named};

#[derive(Default)]
pub struct ScenePanel {
    pub selected_thing: Option<String>,
}

impl ScenePanel {
    pub fn show(&mut self, ui: &mut Ui, documents: Documents, preview: &Preview, actions: &mut Actions) {
        if preview.feed.is_some() {
            return empty(ui, &tr!("A game's world is drawn by the game."));
        }
        match preview.run() {
            Err(problems) => {
                let cause = problems.first().map(|problem| tr!("The preview can't start: {0}", problem.message));
                empty(ui, &cause.unwrap_or_else(|| tr!("Open a tree first.")));
                ui.vertical_centered(|ui| missing_keys_button(ui, documents, actions));
            }
            Ok(_) if preview.scenario().is_none_or(|scenario| scenario.scene.is_none()) => offer_scene(ui, actions),
            Ok(history) => self.show_world(ui, history, documents, preview, actions),
        }
    }

    fn show_world(
        &mut self,
        ui: &mut Ui,
        history: &History,
        documents: Documents,
        preview: &Preview,
        actions: &mut Actions,
    ) {
        let palette = theme::palette(ui);
        let mut stage = stage_with_upcoming_changes(history);
        let area = ui.max_rect().shrink(6.0);
        let (world, bar) = area.split_top_bottom_at_y(area.bottom() - 24.0);
        let to_screen = fit_into(&stage, world);
        let npcs: Vec<_> = history.simulation().npc_names().collect();
        let followed = npcs.get(preview.npc()).and_then(|name| stage.find(name));

        if ui.interact(world, ui.id().with("ground"), Sense::CLICK).clicked() {
            self.selected_thing = None;
        }
        let still = StagePicture { stage: &stage, motion: None, followed, to_screen };
        let handles: Vec<_> = still.drawing_order().into_iter().map(|index| (index, still.bounds(index))).collect();
        for (index, bounds) in handles {
            let actor = &mut stage.things[index];
            let response = ui.interact(bounds, ui.id().with(&actor.name), Sense::click_and_drag());
            let response = named(response, &tr!("Thing: {0}", actor.name));
            if response.clicked() || response.drag_started() {
                self.selected_thing = Some(actor.name.to_string());
            }
            if response.clicked()
                && let Some(npc) = npcs.iter().position(|name| **name == actor.name)
            {
                actions.push(PreviewAction::FollowNpc(npc));
            }
            let dragged = total_drag(&response);
            if dragged != Vec2::ZERO {
                let to = (point(actor.thing.at) + dragged / to_screen.scaling).min(point(stage.size)).max(Pos2::ZERO);
                actor.thing.at = [to.x, to.y].map(|coordinate| (f64::from(coordinate) * 10.0).round() / 10.0);
                if response.drag_stopped() {
                    change_thing(actor, ThingChange { at: Some(actor.thing.at), is: None }, preview, actions);
                }
            }
        }

        let tick_before = history.tick(history.current().number.wrapping_sub(1)).filter(|_| preview.is_playing);
        let motion = tick_before.map(|tick| Motion { from: &tick.stage, progress: preview.blend() as f32 });
        let picture = StagePicture { stage: &stage, motion, followed, to_screen };
        picture.paint(&ui.painter().with_clip_rect(world.expand(6.0)), palette);
        let selected = self.selected_thing.as_ref().and_then(|name| stage.find(name));
        if let Some(index) = selected {
            ui.painter().rect_stroke(picture.bounds(index), 4.0, (1.0, palette.accent), StrokeKind::Outside);
        }

        let selected = selected.map(|index| &stage.things[index]);
        let mut bar = ui.new_child(UiBuilder::new().max_rect(Rect::from_min_max(bar.min + vec2(0.0, 4.0), bar.max)));
        let mut button_actions = Actions::default();
        line(
            &mut bar,
            |ui| add_and_remove_buttons(ui, &stage, selected, &mut button_actions),
            |ui| match selected {
                Some(actor) => thing_fields(ui, actor, documents, preview, actions),
                None => {
                    ui.add(Label::new(RichText::new(tr!("Drag things, or click one to change it.")).weak()).truncate());
                }
            },
        );
        for action in button_actions {
            actions.push(action);
        }
    }
}

fn offer_scene(ui: &mut Ui, actions: &mut Actions) {
    empty(ui, &tr!("With no scene, the game's nodes run as stubs."));
    if ui.vertical_centered(|ui| ui.button(tr!("Add a scene"))).inner.clicked() {
        let things = [("npc".to_owned(), Thing::new(ThingKind::Npc, [3.0, 5.0]))].into();
        let scene = Scene { size: [16.0, 10.0], things };
        actions.edit_scenario(tr!("Change the scene"), |scenario| scenario.scene = Some(scene));
    }
}

/// What has been done by hand shows at once, although the next tick is when it happens.
fn stage_with_upcoming_changes(history: &History) -> Stage {
    let mut stage = history.current().stage.clone();
    for (name, change) in history.upcoming().flat_map(|event| &event.change) {
        if let Some(index) = stage.find(name) {
            stage.things[index].thing.apply(change);
        }
    }
    stage
}

/// How far a widget has been dragged since the drag began.
fn total_drag(response: &Response) -> Vec2 {
    let step = (response.dragged() || response.drag_stopped()).then(|| response.drag_delta());
    response.ctx.data_mut(|data| {
        let total = data.get_temp_mut_or_default::<Vec2>(response.id);
        *total = step.map_or(Vec2::ZERO, |step| *total + step);
        *total
    })
}

/// Changes a thing in the scenario, and adds it there if the sandbox had made it up.
fn edit_thing(actor: &Actor, actions: &mut Actions, edit: impl FnOnce(&mut Thing) + 'static) {
    let name = actor.name.to_string();
    let thing = actor.thing.clone();
    actions.edit_scenario(tr!("Change the scene"), |scenario| {
        if let Some(scene) = &mut scenario.scene {
            edit(scene.things.entry(name).or_insert(thing));
        }
    });
}

fn change_thing(actor: &Actor, change: ThingChange, preview: &Preview, actions: &mut Actions) {
    if preview.tick_number() == 0 {
        edit_thing(actor, actions, move |thing| thing.apply(&change));
    } else {
        actions.intervene(ScenarioEvent { change: [(actor.name.to_string(), change)].into(), ..Default::default() });
    }
}

fn add_and_remove_buttons(ui: &mut Ui, stage: &Stage, selected: Option<&Actor>, actions: &mut Actions) {
    Popup::menu(&icon_button(ui, icon::PLUS, &tr!("Add a thing"))).show(|ui| {
        for kind in ThingKind::ALL {
            let icon = thing_icon(kind, theme::palette(ui));
            let title = thing_title(kind);
            if named(ui.button((RichText::new(icon.glyph).color(icon.color), title.as_str())), &title).clicked() {
                ask_for_new_thing(stage, kind, actions);
            }
        }
    });
    if let Some(actor) = selected
        && icon_button(ui, icon::TRASH, &tr!("Remove {0}", actor.name)).clicked()
    {
        let name = actor.name.to_string();
        actions.edit_scenario(tr!("Change the scene"), move |scenario| {
            if let Some(scene) = &mut scenario.scene {
                scene.things.shift_remove(&name);
            }
        });
    }
}

fn thing_fields(ui: &mut Ui, actor: &Actor, documents: Documents, preview: &Preview, actions: &mut Actions) {
    let properties = actor.thing.kind.properties();
    let has_room_for_name = properties.len() < 3;
    if has_room_for_name {
        ui.weak(&*actor.name);
    }
    for &property in properties {
        if ui.checkbox(&mut actor.is(property), property_title(property)).changed() {
            let toggled = actor.thing.is.symmetric_difference(&[property].into()).copied().collect();
            change_thing(actor, ThingChange { at: None, is: Some(toggled) }, preview, actions);
        }
    }
    if let Some(current) = &actor.thing.tree
        && let Some(tree) = name_picker(ui, &tr!("Tree"), current, documents.main_tree_names())
    {
        edit_thing(actor, actions, |thing| thing.tree = Some(tree));
    }
}

/// A key takes the thing of its name, so the designer names each new thing.
fn ask_for_new_thing(stage: &Stage, kind: ThingKind, actions: &mut Actions) {
    let taken: Vec<String> = stage.things.iter().map(|actor| actor.name.to_string()).collect();
    let stem = format!("{kind:?}").to_lowercase();
    let mut candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    let suggestion = candidates.find(|name| !taken.contains(name)).unwrap_or_default();
    let middle = stage.size.map(|side| side / 2.0);
    let help = tr!("An NPC's entity key that has this name starts out as this thing.");
    actions.ask(Prompt::new(tr!("Add a thing"), help).suggesting(suggestion), move |name, actions| {
        check_new_name(&name, &taken)?;
        actions.push(ViewRequest::SelectThing(name.clone()));
        actions.edit_scenario(tr!("Change the scene"), move |scenario| {
            let tree = (kind == ThingKind::Npc).then(|| scenario.tree.clone());
            if let Some(scene) = &mut scenario.scene {
                scene.things.insert(name, Thing { tree, ..Thing::new(kind, middle) });
            }
        });
        Ok(())
    });
}

fn property_title(property: Property) -> String {
    match property {
        Property::Locked => tr!("locked"),
        Property::Sturdy => tr!("sturdy"),
        Property::Open => tr!("open"),
        Property::Broken => tr!("broken"),
        Property::HoldingKey => tr!("holds the key"),
    }
}

fn thing_title(kind: ThingKind) -> String {
    match kind {
        ThingKind::Npc => tr!("NPC"),
        ThingKind::Person => tr!("Person"),
        ThingKind::Enemy => tr!("Enemy"),
        ThingKind::Building => tr!("Building"),
        ThingKind::Door => tr!("Door"),
        ThingKind::Window => tr!("Window"),
        ThingKind::Desk => tr!("Desk"),
        ThingKind::Horse => tr!("Horse"),
        ThingKind::Bush => tr!("Bush"),
        ThingKind::Marker => tr!("Marker"),
    }
}

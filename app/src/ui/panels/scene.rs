//! The sandbox world. Before the first tick, changes go into the scenario; after it, they happen in this run.

use egui::{Rect, Sense, Ui, vec2};
use egui_phosphor::regular as icon;
use regraft_formats::{Property, ScenarioEvent, Scene, Thing, ThingChange, ThingKind};
use regraft_sandbox::{Actor, Stage};

use crate::ui::stage::{Picture, fitted, kind_look, point};
use crate::ui::widgets::{empty, icon_button, line, name_picker, named};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let (palette, area) = (theme::palette(ui), ui.max_rect().shrink(6.0));
    if editor.preview.feed.is_some() {
        return empty(ui, &tr!("A game's world is drawn by the game."));
    }
    let Ok(run) = editor.preview.run() else {
        let cause = editor
            .preview
            .run()
            .err()
            .and_then(<[_]>::first)
            .map(|problem| tr!("The preview can't start: {0}", problem.message));
        empty(ui, &cause.unwrap_or_else(|| tr!("Open a tree first.")));
        return drop(ui.vertical_centered(|ui| super::keys::missing(ui, editor)));
    };
    if editor.preview.scenario().is_none_or(|scenario| scenario.scene.is_none()) {
        empty(ui, &tr!("With no scene, the game's nodes run as stubs."));
        if ui.vertical_centered(|ui| ui.button(tr!("Add a scene"))).inner.clicked() {
            let things = [("npc".to_owned(), Thing::new(ThingKind::Npc, [3.0, 5.0]))].into();
            editor.edit_scenario(&tr!("Change the scene"), |scenario| {
                scenario.scene = Some(Scene { size: [16.0, 10.0], things })
            });
        }
        return;
    }
    let mut stage = run.current().stage.clone();
    // What has been done by hand shows at once, although the next tick is when it happens.
    for (name, change) in run.upcoming().flat_map(|event| &event.change) {
        stage.find(name).into_iter().for_each(|index| stage.things[index].thing.apply(change));
    }
    let before = run
        .tick(run.current().number.wrapping_sub(1))
        .filter(|_| editor.preview.is_playing)
        .map(|tick| tick.stage.clone());
    let npcs: Vec<_> = run.simulation().npc_names().cloned().collect();
    let (world, bar) = area.split_top_bottom_at_y(area.bottom() - 24.0);
    let (to_screen, followed) =
        (fitted(&stage, world), npcs.get(editor.preview.npc()).and_then(|name| stage.find(name)));
    if ui.interact(world, ui.id().with("ground"), Sense::CLICK).clicked() {
        editor.panels.thing = None;
    }
    let grips: Vec<_> = {
        let picture = Picture { stage: &stage, before: None, followed, to_screen };
        picture.order().into_iter().map(|index| (index, picture.bounds(index))).collect()
    };
    for (index, bounds) in grips {
        let actor = &mut stage.things[index];
        let response = named(
            ui.interact(bounds, ui.id().with(&actor.name), Sense::click_and_drag()),
            &tr!("Thing: {0}", actor.name),
        );
        if response.clicked() || response.drag_started() {
            editor.panels.thing = Some(actor.name.to_string());
        }
        if let Some(npc) = npcs.iter().position(|name| *name == actor.name).filter(|_| response.clicked()) {
            editor.preview.follow_npc(npc);
            editor.show_previewed_tree();
        }
        let step = (response.dragged() || response.drag_stopped()).then(|| response.drag_delta());
        let dragged = ui.data_mut(|data| {
            let total = data.get_temp_mut_or_default::<egui::Vec2>(response.id);
            *total = step.map_or(egui::Vec2::ZERO, |step| *total + step);
            *total
        });
        if dragged != egui::Vec2::ZERO {
            let to = (point(actor.thing.at) + dragged / to_screen.scaling).min(point(stage.size)).max(egui::Pos2::ZERO);
            actor.thing.at = [to.x, to.y].map(|part| (f64::from(part) * 10.0).round() / 10.0);
            if response.drag_stopped() {
                change(editor, actor, ThingChange { at: Some(actor.thing.at), is: None });
            }
        }
    }
    let picture = Picture {
        stage: &stage,
        before: before.as_ref().map(|before| (before, editor.preview.blend() as f32)),
        followed,
        to_screen,
    };
    picture.paint(&ui.painter().with_clip_rect(world.expand(6.0)), palette);
    let selected = editor.panels.thing.as_ref().and_then(|name| stage.find(name));
    if let Some(index) = selected {
        ui.painter().rect_stroke(picture.bounds(index), 4.0, (1.0, palette.accent), egui::StrokeKind::Outside);
    }
    let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(Rect::from_min_max(bar.min + vec2(0.0, 4.0), bar.max)));
    toolbar(&mut ui, editor, &stage, selected.map(|index| &stage.things[index]));
}

fn edit_thing(editor: &mut Editor, actor: &Actor, edit: impl FnOnce(&mut Thing)) {
    editor.edit_scenario(&tr!("Change the scene"), |scenario| {
        scenario
            .scene
            .iter_mut()
            .next()
            .map(|scene| scene.things.entry(actor.name.to_string()).or_insert_with(|| actor.thing.clone()))
            .map(edit);
    });
}

fn change(editor: &mut Editor, actor: &Actor, change: ThingChange) {
    if editor.preview.tick_number() == 0 {
        edit_thing(editor, actor, |thing| thing.apply(&change));
    } else {
        editor.intervene(ScenarioEvent { change: [(actor.name.to_string(), change)].into(), ..Default::default() });
    }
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

fn toolbar(ui: &mut Ui, editor: &mut Editor, stage: &Stage, selected: Option<&Actor>) {
    let (palette, mut added, mut removes) = (theme::palette(ui), None, false);
    let buttons = |ui: &mut Ui| {
        egui::Popup::menu(&icon_button(ui, icon::PLUS, &tr!("Add a thing"))).show(|ui| {
            for kind in ThingKind::ALL {
                let (glyph, color, title) = kind_look(kind, palette);
                added = added.or(named(ui.button((egui::RichText::new(glyph).color(color), title.as_str())), &title)
                    .clicked()
                    .then_some(kind));
            }
        });
        removes = selected.is_some_and(|actor| icon_button(ui, icon::TRASH, &tr!("Remove {0}", actor.name)).clicked());
    };
    line(ui, buttons, |ui| {
        let Some(actor) = selected else {
            return drop(ui.add(
                egui::Label::new(egui::RichText::new(tr!("Drag things, or click one to change it.")).weak()).truncate(),
            ));
        };
        if actor.thing.kind.properties().len() < 3 {
            ui.weak(&*actor.name);
        }
        for &property in actor.thing.kind.properties() {
            if ui.checkbox(&mut actor.is(property), property_title(property)).changed() {
                let is = actor.thing.is.symmetric_difference(&[property].into()).copied().collect();
                change(editor, actor, ThingChange { at: None, is: Some(is) });
            }
        }
        let sources = editor.workspace.sources().clone();
        let mains = sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| tree.is_main()));
        if let Some(tree) = actor.thing.tree.as_ref().and_then(|current| name_picker(ui, &tr!("Tree"), current, mains))
        {
            edit_thing(editor, actor, |thing| thing.tree = Some(tree));
        }
    });
    if let Some(actor) = selected.filter(|_| removes) {
        editor.edit_scenario(&tr!("Change the scene"), |it| {
            it.scene.iter_mut().for_each(|scene| drop(scene.things.shift_remove(&*actor.name)))
        });
    }
    added.into_iter().for_each(|kind| add(editor, stage, kind));
}

/// A key takes the thing of its name, so the designer names each new thing.
fn add(editor: &mut Editor, stage: &Stage, kind: ThingKind) {
    let (stem, taken): (_, Vec<_>) =
        (format!("{kind:?}").to_lowercase(), stage.things.iter().map(|actor| actor.name.to_string()).collect());
    let name = [stem.clone()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}_{number}")))
        .find(|name| !taken.contains(name));
    let (help, at) =
        (tr!("An NPC's entity key that has this name starts out as this thing."), stage.size.map(|side| side / 2.0));
    crate::ui::overlays::Prompt::new(tr!("Add a thing"), help, name.unwrap_or_default()).open(
        editor,
        move |editor, name| {
            crate::model::keys::check_new_name(name, &taken)?;
            editor.edit_scenario(&tr!("Change the scene"), |scenario| {
                let thing =
                    Thing { tree: (kind == ThingKind::Npc).then(|| scenario.tree.clone()), ..Thing::new(kind, at) };
                scenario.scene.iter_mut().for_each(|scene| drop(scene.things.insert(name.to_owned(), thing.clone())));
            });
            editor.panels.thing = Some(name.to_owned());
            Ok(())
        },
    );
}

//! The scene's toolbar, and what a click or a drag on the ground adds with each tool.

use egui::{Align2, Button, FontId, Popup, Rect, Response, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{ScenarioDoc, Thing, ThingKind};

use super::route_owner;
use crate::model::scenario_edit::{extend_route, name_for};
use crate::ui::actions::Actions;
use crate::ui::commands::{Availability, Command};
use crate::ui::look::stage::{StagePicture, point, thing_icon, thing_title};
use crate::ui::look::theme;
use crate::ui::state::{Run, ScenarioPart};
use crate::ui::views::parts::buttons::command_button;
use crate::ui::widgets::steering::place_at;
use crate::ui::widgets::{line, named};

/// The thinnest wall, in metres.
const MIN_THICKNESS: f64 = 0.4;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Select,
    Noise,
    Route,
    Place(ThingKind),
}

impl Tool {
    pub fn show_bar(&mut self, ui: &mut Ui, available: Availability, actions: &mut Actions) {
        let tools = [
            (Self::Select, icon::CURSOR, tr!("Select")),
            (Self::Place(ThingKind::Wall), icon::WALL, tr!("Wall")),
            (Self::Route, icon::PATH, tr!("Route")),
            (Self::Noise, icon::SPEAKER_HIGH, tr!("Noise")),
        ];
        let buttons = |ui: &mut Ui| {
            let has_room_for_titles = ui.available_width() > 400.0;
            let tool_button = |ui: &mut Ui, glyph: &str, title: &str, is_on| {
                let text = if has_room_for_titles { format!("{glyph} {title}") } else { glyph.to_owned() };
                named(ui.add(Button::selectable(is_on, text)), title).on_hover_text(title)
            };
            for (tool, glyph, title) in &tools {
                if tool_button(ui, glyph, title, self == tool).clicked() {
                    *self = *tool;
                }
            }
            let is_adding = tools.iter().all(|(tool, ..)| tool != self);
            Popup::menu(&tool_button(ui, icon::PLUS, &tr!("Add a thing"), is_adding)).show(|ui| self.show_kinds(ui));
        };
        line(ui, |ui| command_button(ui, Command::SwapSceneAndCanvas, available, actions), buttons);
    }

    fn show_kinds(&mut self, ui: &mut Ui) {
        for kind in ThingKind::ALL.into_iter().filter(|&kind| kind != ThingKind::Wall) {
            let icon = thing_icon(kind, theme::palette(ui));
            let title = thing_title(kind);
            if named(ui.button((RichText::new(icon.glyph).color(icon.color), title.as_str())), &title).clicked() {
                *self = Self::Place(kind);
            }
        }
    }

    pub fn hint(self, is_playing: bool) -> String {
        match self {
            Self::Select if is_playing => tr!("Point at the scene to steer the player."),
            Self::Select => tr!("Drag things, or click one to change it."),
            Self::Noise => tr!("Click to make a noise at the next tick."),
            Self::Route => tr!("Click an NPC, then each post of its route. Esc ends."),
            Self::Place(kind) if kind.default_size().is_some() => tr!("Drag from corner to corner. Esc ends."),
            Self::Place(_) => tr!("Click where it goes. Hold Shift to place several."),
        }
    }

    /// Adds what the pointer asks for on the `ground`, and paints what that would be.
    pub fn use_on(&mut self, ui: &Ui, ground: &Response, picture: &StagePicture, run: Run, actions: &mut Actions) {
        let StagePicture { stage, to_screen, .. } = *picture;
        let kind = match *self {
            Self::Select | Self::Noise => return,
            Self::Route => ThingKind::Marker,
            Self::Place(kind) => kind,
        };
        let Some(pointer) = ground.interact_pointer_pos().or(ground.hover_pos()) else { return };
        let mut thing = Thing::new(kind, place_at(stage, to_screen, pointer));
        let ghost = thing_icon(kind, theme::palette(ui));
        let start = drag_start(ground).filter(|_| kind.default_size().is_some());
        if let Some(start) = start {
            let (at, size) = block_between(place_at(stage, to_screen, start), thing.at);
            thing.at = at;
            thing.size = Some(size);
            let block = to_screen * Rect::from_center_size(point(at), point(size).to_vec2());
            ui.painter().rect_filled(block, 2.0, ghost.color.gamma_multiply(0.6));
        } else {
            ui.painter().text(pointer, Align2::RIGHT_BOTTOM, ghost.glyph, FontId::proportional(18.0), ghost.color);
        }
        if !(ground.clicked() || (start.is_some() && ground.drag_stopped())) {
            return;
        }

        let name = name_for(stage, kind);
        if *self == Self::Route {
            let Some(npc) = route_owner(run, stage) else { return };
            return actions.try_edit_scenario(tr!("Draw a route"), move |scenario, sources, _| {
                add_thing(scenario, &name, thing);
                extend_route(scenario, sources, &npc, &name)
            });
        }
        let part = ScenarioPart::Thing(name.clone());
        actions.edit_scenario(tr!("Add a thing"), move |scenario| add_thing(scenario, &name, thing));
        actions.select_part(part);
        if kind != ThingKind::Wall && !ui.input(|input| input.modifiers.shift) {
            *self = Self::Select;
        }
    }
}

fn add_thing(scenario: &mut ScenarioDoc, name: &str, thing: Thing) {
    // Only the scenario's own NPC names no tree.
    let tree = (thing.kind == ThingKind::Npc).then(|| scenario.tree.clone());
    if let Some(scene) = &mut scenario.scene {
        scene.things.insert(name.to_owned(), Thing { tree, ..thing });
    }
}

/// Where the drag on the `ground` began, up to and including the frame in which it ends.
fn drag_start(ground: &Response) -> Option<egui::Pos2> {
    if let Some(origin) = ground.ctx.input(|input| input.pointer.press_origin()) {
        ground.ctx.data_mut(|data| data.insert_temp(ground.id, origin));
    }
    let button = egui::PointerButton::Primary;
    ground
        .ctx
        .data(|data| data.get_temp(ground.id))
        .filter(|_| ground.dragged_by(button) || ground.drag_stopped_by(button))
}

/// The middle and the size of a wall or a building with these corners.
pub fn block_between(a: [f64; 2], b: [f64; 2]) -> ([f64; 2], [f64; 2]) {
    let rounded = |metres: f64| (metres * 100.0).round() / 100.0;
    let middle = [0, 1].map(|axis| rounded(a[axis].midpoint(b[axis])));
    (middle, [0, 1].map(|axis| rounded((a[axis] - b[axis]).abs()).max(MIN_THICKNESS)))
}

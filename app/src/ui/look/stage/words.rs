//! The words on a stage: things' names, what NPCs are doing, and what they say.

use std::sync::Arc;

use egui::{Align2, Color32, FontId, Galley, Painter, Rect, StrokeKind, Vec2, vec2};
use regraft_formats::{Property, ThingKind};
use regraft_sandbox::debug::Activity;
use regraft_sandbox::{Pose, Simulation, Tick};

use super::{StagePicture, point};
use crate::language::translate;
use crate::model::label::humanize;
use crate::ui::look::theme::Palette;

/// With fewer pixels to a metre than this, markers and bushes go without their names.
const MIN_SCALE_FOR_ALL_NAMES: f32 = 20.0;

pub fn thing_title(kind: ThingKind) -> String {
    match kind {
        ThingKind::Npc => tr!("NPC"),
        ThingKind::Player => tr!("Player"),
        ThingKind::Person => tr!("Person"),
        ThingKind::Enemy => tr!("Enemy"),
        ThingKind::Building => tr!("Building"),
        ThingKind::Wall => tr!("Wall"),
        ThingKind::Door => tr!("Door"),
        ThingKind::Window => tr!("Window"),
        ThingKind::Desk => tr!("Desk"),
        ThingKind::Horse => tr!("Horse"),
        ThingKind::Bush => tr!("Bush"),
        ThingKind::Marker => tr!("Marker"),
    }
}

pub fn property_title(property: Property) -> String {
    match property {
        Property::Locked => tr!("locked"),
        Property::Sturdy => tr!("sturdy"),
        Property::Open => tr!("open"),
        Property::Broken => tr!("broken"),
        Property::HoldingKey => tr!("holds the key"),
        Property::Down => tr!("down"),
    }
}

/// What each NPC is doing, such as "Patrol › Walk to", with its index on the stage.
pub fn captions(tick: &Tick, simulation: &Simulation) -> Vec<(usize, String)> {
    let mut captions = Vec::new();
    for (name, npc) in simulation.npc_names().zip(&tick.npcs) {
        let Some(Activity { branch, leaf: (_, leaf) }) = Activity::of(npc, simulation.sources()) else { continue };
        let action =
            if leaf.name.is_empty() { translate(&humanize(&leaf.kind)).into_owned() } else { leaf.name.clone() };
        let text = branch.map(|branch| format!("{branch} › ")).unwrap_or_default() + &action;
        captions.extend(tick.stage.find(name).map(|index| (index, text)));
    }
    captions
}

impl StagePicture<'_> {
    /// Captions are placed first and then people's names, and no name covers a figure or other words.
    pub(super) fn paint_words(&self, painter: &Painter, palette: &Palette) {
        let mut order = self.drawing_order();
        order.retain(|&index| self.stage.things[index].thing.kind.default_size().is_none());
        let mut occupied: Vec<Rect> =
            order.iter().map(|&index| self.bounds(index).shrink(self.radius() * 0.4)).collect();
        let mut boxes = Vec::new();
        for &index in order.iter().rev() {
            if let Some((_, caption)) = self.captions.iter().find(|(thing, _)| *thing == index) {
                let galley = painter.layout(caption.clone(), self.font(), palette.strong, 190.0);
                self.paint_box(painter, index, galley, palette.field.gamma_multiply(0.85), &mut boxes);
            }
            if let Pose::Speaking(text) = &self.stage.things[index].pose {
                let galley = painter.layout(text.to_string(), self.font(), palette.canvas, 150.0);
                self.paint_box(painter, index, galley, palette.text, &mut boxes);
            }
        }
        occupied.extend(boxes);
        for &index in order.iter().rev() {
            self.paint_name(painter, index, &mut occupied, palette);
        }
    }

    fn font(&self) -> FontId {
        FontId::proportional((self.radius() * 0.9).round().clamp(10.0, 13.0))
    }

    fn moved_inside(&self, rect: Rect) -> Rect {
        let ground = self.ground();
        rect.translate((ground.max - rect.max).min(Vec2::ZERO) + (ground.min - rect.min).max(Vec2::ZERO))
    }

    /// Text in a box over a thing. If other `boxes` are there it goes above them, or else below the thing.
    fn paint_box(&self, painter: &Painter, index: usize, galley: Arc<Galley>, fill: Color32, boxes: &mut Vec<Rect>) {
        let size = galley.size() + vec2(10.0, 3.0);
        let over =
            Align2::CENTER_BOTTOM.anchor_size(self.position(index).ground - vec2(0.0, self.radius() * 1.4), size);
        let under = self.radius() * 2.9 + size.y;
        let step = size.y + 1.0;
        let mut places = [0.0, -step, under, -2.0 * step, under + step]
            .into_iter()
            .map(|down| self.moved_inside(over.translate(vec2(0.0, down))));
        let figure = self.bounds(index).shrink(self.radius() * 0.3);
        let is_free = |rect: &Rect| !boxes.iter().chain([&figure]).any(|other| other.intersects(rect.shrink(0.5)));
        let rect = places.find(is_free).unwrap_or(self.moved_inside(over));
        painter.rect(rect, 5.0, fill, egui::Stroke::NONE, StrokeKind::Inside);
        painter.galley(rect.min + vec2(5.0, 1.5), galley, fill);
        boxes.push(rect);
    }

    fn paint_name(&self, painter: &Painter, index: usize, occupied: &mut Vec<Rect>, palette: &Palette) {
        let actor = &self.stage.things[index];
        let is_minor = matches!(actor.thing.kind, ThingKind::Marker | ThingKind::Bush);
        if is_minor && self.to_screen.scaling < MIN_SCALE_FOR_ALL_NAMES {
            return;
        }
        let at = self.position(index).ground;
        let color = if is_minor { palette.dim } else { palette.text };
        let name = painter.layout_no_wrap(actor.name.to_string(), self.font(), color);
        let distance = Vec2::splat(self.radius() * 1.3) + name.size() / 2.0;
        let inward = self.stage.outward(index).map(|outward| -point(outward).to_vec2());
        let sides = inward.into_iter().chain([Vec2::DOWN, Vec2::UP, Vec2::RIGHT, Vec2::LEFT]);
        let mut places = sides.map(|side| self.moved_inside(Rect::from_center_size(at + side * distance, name.size())));
        if let Some(free) = places.find(|rect| !occupied.iter().any(|other| other.intersects(rect.shrink(1.0)))) {
            occupied.push(free);
            painter.galley(free.min, name, color);
        }
    }
}

//! Paints the sandbox world, for the Scene panel and for the game's window.

mod signs;
mod words;

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use egui::emath::TSTransform;
use egui::{Align2, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft_formats::{Property, ThingKind};
use regraft_sandbox::{Pose, Stage};

pub use self::words::{captions, property_title, thing_title};
use super::node_card::badge;
use super::theme::{Icon, Palette};

pub fn point([x, y]: [f64; 2]) -> Pos2 {
    pos2(x as f32, y as f32)
}

/// One moment of a stage, fitted into part of the screen.
pub struct StagePicture<'a> {
    pub stage: &'a Stage,
    /// Set while things are drawn on their way from the tick before.
    pub motion: Option<Motion<'a>>,
    /// The thing that has a ring around it.
    pub followed: Option<usize>,
    /// What to write over some of the things, by index.
    pub captions: &'a [(usize, String)],
    pub to_screen: TSTransform,
}

#[derive(Clone, Copy)]
pub struct Motion<'a> {
    /// The stage of the tick before.
    pub from: &'a Stage,
    /// How far things have come from there, from 0 to 1.
    pub progress: f32,
}

/// Where a thing is at this moment.
struct Position {
    /// The spot on screen that it stands on, or is above.
    ground: Pos2,
    /// In metres.
    height: f32,
    /// In radians.
    facing: f32,
}

/// The transform that shows all of `stage` in the middle of `area`.
pub fn fit_into(stage: &Stage, area: Rect) -> TSTransform {
    let size = point(stage.size).to_vec2();
    let scaling = (area.size() / size).min_elem().max(0.001);
    TSTransform::new(area.center().to_vec2() - size * scaling / 2.0, scaling)
}

pub fn thing_icon(kind: ThingKind, palette: &Palette) -> Icon {
    match kind {
        ThingKind::Npc => Icon::new(icon::PERSON, palette.accent),
        ThingKind::Player => Icon::new(icon::DETECTIVE, palette.aborted),
        ThingKind::Wall => Icon::new(icon::WALL, palette.wall),
        ThingKind::Person => Icon::new(icon::USER, palette.success),
        ThingKind::Enemy => Icon::new(icon::SKULL, palette.error),
        ThingKind::Building => Icon::new(icon::HOUSE, palette.wall),
        ThingKind::Door => Icon::new(icon::DOOR, palette.wood),
        ThingKind::Window => Icon::new(icon::GRID_FOUR, palette.glass),
        ThingKind::Desk => Icon::new(icon::DESK, palette.wood),
        ThingKind::Horse => Icon::new(icon::HORSE, palette.wood),
        ThingKind::Bush => Icon::new(icon::TREE, palette.leaves),
        ThingKind::Marker => Icon::new(icon::FLAG, palette.dim),
    }
}

impl StagePicture<'_> {
    fn position(&self, index: usize) -> Position {
        let now = &self.stage.things[index];
        let earlier = self.motion.and_then(|motion| Some((motion.from.things.get(index)?, motion.progress)));
        let (before, progress) = earlier.unwrap_or((now, 1.0));
        let shorter_turn = ((now.facing - before.facing) as f32 + PI).rem_euclid(TAU) - PI;
        Position {
            facing: before.facing as f32 + shorter_turn * progress,
            ground: self.to_screen * point(before.thing.at).lerp(point(now.thing.at), progress),
            height: egui::lerp(before.height as f32..=now.height as f32, progress),
        }
    }

    /// A person's radius on screen, which stays large enough to see in a small panel.
    fn radius(&self) -> f32 {
        (self.to_screen.scaling * 0.42).max(8.0)
    }

    /// The part of the screen in which a thing can be grabbed.
    pub fn bounds(&self, index: usize) -> Rect {
        let actor = &self.stage.things[index];
        if actor.thing.kind.default_size().is_some() {
            self.to_screen * Rect::from_points(&actor.corners().map(point))
        } else {
            Rect::from_center_size(self.position(index).ground, Vec2::splat(self.radius() * 2.4))
        }
    }

    /// The things' indices in the order that they are drawn: buildings first, people last.
    pub fn drawing_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.stage.things.len()).collect();
        order.sort_by_key(|&index| match self.stage.things[index].thing.kind {
            ThingKind::Building | ThingKind::Wall => 0,
            ThingKind::Npc => 3,
            ThingKind::Player | ThingKind::Person | ThingKind::Enemy => 2,
            _ => 1,
        });
        order
    }

    fn ground(&self) -> Rect {
        self.to_screen * Rect::from_min_max(Pos2::ZERO, point(self.stage.size))
    }

    pub fn paint(&self, painter: &Painter, palette: &Palette) {
        self.paint_grass(painter, palette);
        let order = self.drawing_order();
        let (blocks, others) = order
            .split_at(order.partition_point(|&index| self.stage.things[index].thing.kind.default_size().is_some()));
        for &index in blocks {
            self.paint_thing(painter, index, palette);
        }
        self.paint_cones(&painter.with_clip_rect(self.ground()), palette);
        self.paint_routes(painter, palette);
        for &index in others {
            self.paint_thing(painter, index, palette);
        }
        self.paint_noises(painter, palette);
        self.paint_words(painter, palette);
    }

    fn paint_grass(&self, painter: &Painter, palette: &Palette) {
        let ground = self.ground();
        let blade_scale = self.to_screen.scaling.min(40.0);
        painter.rect_filled(ground, 6.0, palette.grass);
        for tuft in 0..60 {
            // Multiples of two irrational numbers scatter evenly, and the same way every time.
            let scatter = vec2((tuft as f32 * 0.754_877).fract(), (tuft as f32 * 0.569_84).fract());
            let at = ground.shrink(6.0).lerp_inside(scatter);
            let blades = [vec2(-0.1, -0.14), Vec2::ZERO, vec2(0.1, -0.18)].map(|offset| at + offset * blade_scale);
            painter.add(Shape::line(blades.into(), (1.0, palette.leaves.gamma_multiply(0.6))));
        }
    }

    fn paint_thing(&self, painter: &Painter, index: usize, palette: &Palette) {
        let actor = &self.stage.things[index];
        let at = self.position(index).ground;
        let radius = self.radius();
        let Icon { glyph, color } = thing_icon(actor.thing.kind, palette);
        match actor.thing.kind {
            ThingKind::Building => {
                let rect = self.bounds(index);
                painter.rect_filled(rect.translate(Vec2::splat(radius * 0.5)), 2.0, palette.shadow);
                painter.rect(rect, 1.0, palette.floor, (radius * 0.45, palette.wall), StrokeKind::Middle);
            }
            ThingKind::Wall => {
                painter.rect_filled(self.bounds(index).translate(Vec2::splat(radius * 0.25)), 2.0, palette.shadow);
                painter.rect_filled(self.bounds(index), 2.0, color);
            }
            ThingKind::Door | ThingKind::Window => self.paint_opening(painter, index, palette),
            ThingKind::Bush => {
                for (offset, size) in [(vec2(-0.6, 0.3), 0.9), (vec2(0.6, 0.3), 0.85), (vec2(0.0, -0.4), 1.0)] {
                    painter.circle(at + offset * radius, size * radius, color, (1.0, palette.shadow));
                }
            }
            ThingKind::Desk | ThingKind::Horse | ThingKind::Marker => {
                let size = if actor.thing.kind == ThingKind::Marker { 1.6 } else { 3.0 };
                painter.text(at, Align2::CENTER_CENTER, glyph, FontId::proportional((radius * size).round()), color);
            }
            ThingKind::Npc | ThingKind::Player | ThingKind::Person | ThingKind::Enemy => {
                self.paint_figure(painter, index, palette);
                self.paint_health(painter, index, palette);
            }
        }
        if actor.is(Property::HoldingKey) {
            let key = Icon::new(icon::KEY, palette.running);
            badge(painter, at + vec2(radius, -radius), (radius / 10.0).min(1.4), key, palette.on_figure);
        }
    }

    /// A door or a window: a gap in the wall, and a leaf that swings from one end of it.
    fn paint_opening(&self, painter: &Painter, index: usize, palette: &Palette) {
        let actor = &self.stage.things[index];
        let at = self.position(index).ground;
        let radius = self.radius();
        let outward = self.stage.outward(index).map_or(Vec2::LEFT, |direction| point(direction).to_vec2());
        let half_gap = outward.rot90() * radius * 1.3;
        let hinge = at - half_gap;
        painter.line_segment([hinge, at + half_gap], (radius * 0.55, palette.floor));
        let half_leaf = if actor.is(Property::Open) {
            (half_gap * 0.3 - outward * half_gap.length()).normalized() * half_gap.length()
        } else {
            half_gap
        };
        let length = if actor.is(Property::Broken) { 0.7 } else { 2.0 };
        let thickness = if actor.is(Property::Sturdy) { 0.75 } else { 0.45 };
        let color = thing_icon(actor.thing.kind, palette).color;
        painter.line_segment([hinge, hinge + half_leaf * length], (radius * thickness, color));
        if actor.is(Property::Locked) {
            let lock = Icon::new(icon::LOCK_SIMPLE, palette.running);
            badge(painter, at, (radius / 9.0).min(1.5), lock, palette.on_figure);
        }
    }

    fn paint_figure(&self, painter: &Painter, index: usize, palette: &Palette) {
        let actor = &self.stage.things[index];
        let Icon { glyph, color } = thing_icon(actor.thing.kind, palette);
        let (glyph, color) = if actor.is(Property::Down) { (icon::X, palette.wire) } else { (glyph, color) };
        let Position { ground, height, facing } = self.position(index);
        let saddle = if actor.riding.is_some() { self.radius() } else { 0.0 };
        let at = ground - vec2(0.0, height * self.radius() * 1.9 + saddle);
        let radius = self.radius() * (1.0 + 0.16 * height);

        let mut painter = painter.clone();
        if actor.pose == Pose::Hiding || self.stage.is_hidden(index) {
            painter.multiply_opacity(0.45);
        }
        let shadow_size = vec2(1.0, 0.45) * self.radius() / (1.0 + 0.2 * height);
        painter.add(Shape::ellipse_filled(ground + vec2(0.0, self.radius() * 0.7), shadow_size, palette.shadow));
        if height > 0.0 {
            painter.extend(Shape::dashed_line(&[ground, at], Stroke::new(1.0, palette.dim), 3.0, 3.0));
        }
        // A point at an angle from where it faces, and at a distance in radii.
        let around = |angle: f32, distance: f32| at + Vec2::angled(facing + angle) * radius * distance;
        match actor.pose {
            Pose::Swinging(progress) => {
                let blade = FRAC_PI_2 * 0.9 - PI * 0.9 * progress as f32;
                let trail = (0..8).map(|step| around(blade + step as f32 * 0.13, 2.2)).collect();
                painter.add(Shape::line(trail, (radius * 0.3, palette.strong.gamma_multiply(0.3))));
                painter.line_segment([around(blade, 1.0), around(blade, 2.4)], (2.5, palette.strong));
            }
            Pose::Shooting(target, progress) => {
                let tip = at.lerp(self.to_screen * point(target), progress as f32);
                painter.arrow(tip, Vec2::angled(facing) * radius * 1.6, (1.5, palette.strong));
            }
            Pose::Working => {
                let font = FontId::proportional(radius.round() * 1.4);
                painter.text(around(0.6, 1.7), Align2::CENTER_CENTER, icon::HAND_GRABBING, font, palette.strong);
            }
            _ => {}
        }
        if actor.thing.kind == ThingKind::Npc {
            let nose = vec![around(0.0, 1.6), around(0.6, 0.95), around(-0.6, 0.95)];
            painter.add(Shape::convex_polygon(nose, color, Stroke::NONE));
        }
        let ring = if self.followed == Some(index) { Stroke::new(2.0, palette.strong) } else { Stroke::NONE };
        painter.circle(at, radius, color, ring);
        let font = FontId::proportional((radius * 1.45).round());
        painter.text(at, Align2::CENTER_CENTER, glyph, font, palette.on_figure);
    }
}

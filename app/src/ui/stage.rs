//! Paints the sandbox world, for the Scene panel and for the game's window.

use std::f32::consts::{FRAC_PI_2, PI};

use egui::emath::TSTransform;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft_formats::{Property, ThingKind};
use regraft_sandbox::{Actor, Pose, Stage};

use super::theme::Palette;

pub fn point([x, y]: [f64; 2]) -> Pos2 {
    pos2(x as f32, y as f32)
}

/// One moment of a stage, fitted into part of the screen.
pub struct Picture<'a> {
    pub stage: &'a Stage,
    /// The tick before, and how far the picture has moved on from it, from 0 to 1.
    pub before: Option<(&'a Stage, f32)>,
    /// The thing that has a ring around it.
    pub followed: Option<usize>,
    pub to_screen: TSTransform,
}

pub fn fitted(stage: &Stage, area: Rect) -> TSTransform {
    let size = point(stage.size).to_vec2();
    let scaling = (area.size() / size).min_elem().max(0.001);
    TSTransform::new(area.center().to_vec2() - size * scaling / 2.0, scaling)
}

pub fn kind_look(kind: ThingKind, palette: &Palette) -> (&'static str, Color32, String) {
    match kind {
        ThingKind::Npc => (icon::PERSON, palette.accent, tr!("NPC")),
        ThingKind::Person => (icon::USER, palette.success, tr!("Person")),
        ThingKind::Enemy => (icon::SKULL, palette.error, tr!("Enemy")),
        ThingKind::Building => (icon::HOUSE, palette.wall, tr!("Building")),
        ThingKind::Door => (icon::DOOR, palette.wood, tr!("Door")),
        ThingKind::Window => (icon::GRID_FOUR, palette.glass, tr!("Window")),
        ThingKind::Desk => (icon::DESK, palette.wood, tr!("Desk")),
        ThingKind::Horse => (icon::HORSE, palette.wood, tr!("Horse")),
        ThingKind::Bush => (icon::TREE, palette.leaves, tr!("Bush")),
        ThingKind::Marker => (icon::FLAG, palette.dim, tr!("Marker")),
    }
}

impl Picture<'_> {
    /// Where a thing stands on screen, and how high it is in metres.
    fn place(&self, index: usize) -> (Pos2, f32) {
        let now = &self.stage.things[index];
        let (then, blend) =
            self.before.and_then(|(stage, blend)| Some((stage.things.get(index)?, blend))).unwrap_or((now, 1.0));
        (
            self.to_screen * point(then.thing.at).lerp(point(now.thing.at), blend),
            egui::lerp(then.height as f32..=now.height as f32, blend),
        )
    }

    /// People stay large enough to see in a small panel.
    fn radius(&self) -> f32 {
        (self.to_screen.scaling * 0.42).max(8.0)
    }

    /// The part of the screen in which a thing can be grabbed.
    pub fn bounds(&self, index: usize) -> Rect {
        match &self.stage.things[index] {
            building if building.thing.kind == ThingKind::Building => {
                self.to_screen * Rect::from_points(&building.corners().map(point))
            }
            _ => Rect::from_center_size(self.place(index).0, Vec2::splat(self.radius() * 2.4)),
        }
    }

    /// Things in the order that they are drawn: the ground first, people last.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.stage.things.len()).collect();
        order.sort_by_key(|&index| match self.stage.things[index].thing.kind {
            ThingKind::Building => 0,
            ThingKind::Npc => 3,
            ThingKind::Person | ThingKind::Enemy => 2,
            _ => 1,
        });
        order
    }

    pub fn paint(&self, painter: &Painter, palette: &Palette) {
        let (ground, metre) =
            (self.to_screen * Rect::from_min_max(Pos2::ZERO, point(self.stage.size)), self.to_screen.scaling);
        painter.rect_filled(ground, 6.0, palette.grass);
        for tuft in 0..60 {
            // Multiples of two irrational numbers scatter evenly, and the same way every time.
            let at = ground
                .shrink(6.0)
                .lerp_inside(vec2((tuft as f32 * 0.754_877).fract(), (tuft as f32 * 0.569_84).fract()));
            let blades = [vec2(-0.1, -0.14), Vec2::ZERO, vec2(0.1, -0.18)].map(|offset| at + offset * metre.min(40.0));
            painter.add(Shape::line(blades.into(), (1.0, palette.leaves.gamma_multiply(0.6))));
        }
        let order = self.order();
        order.iter().for_each(|&index| self.thing(painter, index, palette));
        // People's names are placed first, and no name covers a figure or another name.
        let figures = order.iter().filter(|&&index| self.stage.things[index].thing.kind != ThingKind::Building);
        let mut taken: Vec<Rect> = figures.map(|&index| self.bounds(index).shrink(self.radius() * 0.4)).collect();
        order.iter().rev().for_each(|&index| self.words(painter, index, (ground, &mut taken), palette));
    }

    fn thing(&self, painter: &Painter, index: usize, palette: &Palette) {
        let (actor, (at, _), radius) = (&self.stage.things[index], self.place(index), self.radius());
        let (glyph, color, _) = kind_look(actor.thing.kind, palette);
        match actor.thing.kind {
            ThingKind::Building => {
                let rect = self.bounds(index);
                painter.rect_filled(rect.translate(Vec2::splat(radius * 0.5)), 2.0, palette.shadow);
                painter.rect(rect, 1.0, palette.floor, (radius * 0.45, palette.wall), StrokeKind::Middle);
            }
            ThingKind::Door | ThingKind::Window => {
                let outward = self.stage.outward(index).map_or(Vec2::LEFT, |it| point(it).to_vec2());
                let along = outward.rot90() * radius * 1.3;
                painter.line_segment([at - along, at + along], (radius * 0.55, palette.floor));
                let leaf = if actor.is(Property::Open) {
                    (along * 0.3 - outward * along.length()).normalized() * along.length()
                } else {
                    along
                };
                let length = if actor.is(Property::Broken) { 0.7 } else { 2.0 };
                painter.line_segment(
                    [at - along, at - along + leaf * length],
                    (radius * if actor.is(Property::Sturdy) { 0.75 } else { 0.45 }, color),
                );
                if actor.is(Property::Locked) {
                    super::canvas::badge(
                        painter,
                        at,
                        (radius / 9.0).min(1.5),
                        icon::LOCK_SIMPLE,
                        (palette.running, palette.on_figure),
                    );
                }
            }
            ThingKind::Bush => {
                for (offset, size) in [(vec2(-0.6, 0.3), 0.9), (vec2(0.6, 0.3), 0.85), (vec2(0.0, -0.4), 1.0)] {
                    painter.circle(at + offset * radius, size * radius, color, (1.0, palette.shadow));
                }
            }
            ThingKind::Desk | ThingKind::Horse | ThingKind::Marker => {
                let size = if actor.thing.kind == ThingKind::Marker { 1.6 } else { 3.0 };
                painter.text(at, Align2::CENTER_CENTER, glyph, FontId::proportional((radius * size).round()), color);
            }
            ThingKind::Npc | ThingKind::Person | ThingKind::Enemy => {
                self.figure(painter, index, (glyph, color), palette)
            }
        }
        if actor.is(Property::HoldingKey) {
            super::canvas::badge(
                painter,
                at + vec2(radius, -radius),
                (radius / 10.0).min(1.4),
                icon::KEY,
                (palette.running, palette.on_figure),
            );
        }
    }

    fn figure(&self, painter: &Painter, index: usize, (glyph, color): (&str, Color32), palette: &Palette) {
        let (actor, (ground, height), facing) =
            (&self.stage.things[index], self.place(index), self.stage.things[index].facing as f32);
        let lift = height * self.radius() * 1.9 + if actor.riding.is_some() { self.radius() } else { 0.0 };
        let (at, radius, mut painter) =
            (ground - vec2(0.0, lift), self.radius() * (1.0 + 0.16 * height), painter.clone());
        painter.multiply_opacity(if actor.pose == Pose::Hiding { 0.45 } else { 1.0 });
        painter.add(Shape::ellipse_filled(
            ground + vec2(0.0, self.radius() * 0.7),
            vec2(1.0, 0.45) * self.radius() / (1.0 + 0.2 * height),
            palette.shadow,
        ));
        if height > 0.0 {
            painter.extend(Shape::dashed_line(&[ground, at], Stroke::new(1.0, palette.dim), 3.0, 3.0));
        }
        let around = |angle: f32, distance: f32| at + Vec2::angled(facing + angle) * radius * distance;
        match actor.pose {
            Pose::Swinging(share) => {
                let blade = FRAC_PI_2 * 0.9 - PI * 0.9 * share as f32;
                let trail = (0..8).map(|step| around(blade + step as f32 * 0.13, 2.2)).collect();
                painter.add(Shape::line(trail, (radius * 0.3, palette.strong.gamma_multiply(0.3))));
                painter.line_segment([around(blade, 1.0), around(blade, 2.4)], (2.5, palette.strong));
            }
            Pose::Shooting(target, share) => {
                let tip = at.lerp(self.to_screen * point(target), share as f32);
                painter.arrow(tip, Vec2::angled(facing) * radius * 1.6, (1.5, palette.strong));
            }
            Pose::Working => drop(painter.text(
                around(0.6, 1.7),
                Align2::CENTER_CENTER,
                icon::HAND_GRABBING,
                FontId::proportional(radius.round() * 1.4),
                palette.strong,
            )),
            _ => {}
        }
        if actor.thing.kind == ThingKind::Npc {
            painter.add(Shape::convex_polygon(
                vec![around(0.0, 1.6), around(0.6, 0.95), around(-0.6, 0.95)],
                color,
                Stroke::NONE,
            ));
        }
        painter.circle(
            at,
            radius,
            color,
            if self.followed == Some(index) { Stroke::new(2.0, palette.strong) } else { Stroke::NONE },
        );
        painter.text(
            at,
            Align2::CENTER_CENTER,
            glyph,
            FontId::proportional((radius * 1.45).round()),
            palette.on_figure,
        );
    }

    /// A thing's name and what it says, kept inside the picture.
    fn words(&self, painter: &Painter, index: usize, (ground, taken): (Rect, &mut Vec<Rect>), palette: &Palette) {
        let (actor, (at, _), radius): (&Actor, _, _) = (&self.stage.things[index], self.place(index), self.radius());
        let font = FontId::proportional((radius * 0.9).round().clamp(10.0, 14.0));
        let inside = |rect: Rect| {
            rect.translate((ground.max - rect.max).min(Vec2::ZERO) + (ground.min - rect.min).max(Vec2::ZERO))
        };
        if let Pose::Speaking(text) = &actor.pose {
            let galley = painter.layout(text.to_string(), font.clone(), palette.strong, 150.0);
            let rect = inside(
                Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, radius * 1.6), galley.size() + vec2(10.0, 4.0)),
            );
            painter.rect(rect, 6.0, palette.raised, (1.0, palette.wire), StrokeKind::Inside);
            painter.galley(rect.min + vec2(5.0, 2.0), galley, palette.strong);
            taken.push(rect);
        }
        if actor.thing.kind == ThingKind::Building {
            return;
        }
        let galley = painter.layout_no_wrap(actor.name.to_string(), font, palette.text);
        let inwards = self.stage.outward(index).map(|outward| -point(outward).to_vec2());
        let beside = |side: Vec2| {
            inside(Rect::from_center_size(at + side * (Vec2::splat(radius * 1.2) + galley.size() / 2.0), galley.size()))
        };
        let mut places = inwards.into_iter().chain([Vec2::DOWN, Vec2::UP, Vec2::RIGHT, Vec2::LEFT]).map(beside);
        if let Some(rect) = places.find(|rect| !taken.iter().any(|other| other.intersects(rect.shrink(1.0)))) {
            taken.push(rect);
            painter.galley(rect.min, galley, palette.text);
        }
    }
}

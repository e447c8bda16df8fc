//! What a stage shows besides its things: vision cones, routes, noises and health.

use egui::{Mesh, Painter, Pos2, Rect, Shape, Stroke, vec2};
use regraft_formats::Property;

use super::{StagePicture, point};
use crate::ui::look::theme::Palette;

impl StagePicture<'_> {
    pub(super) fn paint_cones(&self, painter: &Painter, palette: &Palette) {
        for (index, actor) in self.stage.things.iter().enumerate() {
            let Some(sight) = actor.sight.filter(|_| !actor.is(Property::Down)) else { continue };
            let position = self.position(index);
            let eye = self.to_screen.inverse() * position.ground;
            let edge = self.stage.edge_of_sight([eye.x.into(), eye.y.into()], position.facing.into(), sight);
            let color = if sight.has_found { palette.error } else { palette.running };
            let mut fan = Mesh::default();
            fan.colored_vertex(position.ground, color.gamma_multiply(0.3));
            for (corner, at) in (1..).zip(edge) {
                let faded = point(at).distance(eye) / (sight.distance as f32).max(0.1);
                fan.colored_vertex(self.to_screen * point(at), color.gamma_multiply(0.3 - 0.2 * faded.min(1.0)));
                if corner > 1 {
                    fan.add_triangle(0, corner - 1, corner);
                }
            }
            painter.add(fan);
        }
    }

    /// Each NPC's routes as a round, and the place that anyone has been sent to.
    pub(super) fn paint_routes(&self, painter: &Painter, palette: &Palette) {
        for (index, actor) in self.stage.things.iter().enumerate() {
            let color = palette.accent.gamma_multiply(if self.followed == Some(index) { 0.9 } else { 0.45 });
            for route in self.stage.routes(index) {
                let mut posts: Vec<Pos2> = route.iter().map(|&post| self.position(post).ground).collect();
                if posts.len() > 2 {
                    posts.push(posts[0]);
                }
                painter.extend(Shape::dashed_line(&posts, Stroke::new(1.3, color), 6.0, 4.0));
            }
            if let Some(destination) = actor.destination {
                painter.circle_stroke(self.to_screen * point(destination), self.radius() * 0.4, (1.5, palette.aborted));
            }
        }
    }

    /// A ring that spreads to as far as the noise carries, and fades.
    pub(super) fn paint_noises(&self, painter: &Painter, palette: &Palette) {
        let painter = painter.with_clip_rect(self.ground());
        for (noise, age) in &self.stage.noises {
            let at = self.to_screen * point(noise.at);
            let reach = noise.radius.clamp(0.0, 1000.0) as f32 * self.to_screen.scaling;
            let color = palette.glass.gamma_multiply((1.0 - *age as f32).clamp(0.0, 1.0));
            painter.circle(at, reach, color.gamma_multiply(0.06), (1.0, color.gamma_multiply(0.5)));
            painter.circle_stroke(at, reach * (0.1 + 1.5 * *age as f32).min(1.0), (2.0, color));
            painter.circle_filled(at, 3.0, color);
        }
    }

    /// A bar under someone who has been hurt.
    pub(super) fn paint_health(&self, painter: &Painter, index: usize, palette: &Palette) {
        let Some(health) = self.stage.things[index].health.filter(|health| health.now < health.full) else { return };
        let radius = self.radius();
        let bar =
            Rect::from_center_size(self.position(index).ground + vec2(0.0, radius * 1.15), vec2(radius * 2.4, 3.5));
        let share = (health.now / health.full).clamp(0.0, 1.0) as f32;
        painter.rect_filled(bar.expand(1.0), 2.0, palette.field);
        let color = if share > 0.3 { palette.success } else { palette.error };
        painter.rect_filled(bar.with_max_x(bar.left() + bar.width() * share), 1.5, color);
    }
}

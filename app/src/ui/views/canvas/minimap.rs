//! A small picture of the whole tree, for when it doesn't all fit.

use egui::emath::RectTransform;
use egui::{Mesh, Painter, Pos2, Rect, StrokeKind, Vec2, vec2};

use super::frame::CanvasFrame;
use crate::ui::look::theme::Palette;

pub struct Minimap {
    pub rect: Rect,
    to_map: RectTransform,
}

impl Minimap {
    pub fn new(frame: &CanvasFrame, bounds: Rect) -> Option<Self> {
        let rect = Rect::from_min_size(frame.screen.max - vec2(158.0, 98.0), vec2(150.0, 90.0));
        let room = rect.size() - Vec2::splat(12.0);
        // A very wide or tall tree is stretched, since it would be a hairline.
        let size = (bounds.size() * (room / bounds.size()).min_elem()).max(room * 0.4);
        let to_map = RectTransform::from_to(bounds, Rect::from_center_size(rect.center(), size));
        (!frame.screen.expand(2.0).contains_rect(frame.to_screen * bounds)).then_some(Self { rect, to_map })
    }

    /// `view`, moved so that its middle is what lies at `point` of the map, or the nearest part of the tree.
    pub fn view_at(&self, point: Pos2, view: Rect) -> Rect {
        Rect::from_center_size(self.to_map.inverse() * self.to_map.to().clamp(point), view.size())
    }

    fn on_map(&self, rect: Rect, min_size: f32) -> Rect {
        let rect = self.to_map.transform_rect(rect);
        Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(min_size)))
    }

    pub fn paint(&self, painter: &Painter, frame: &CanvasFrame, palette: &Palette) {
        painter.rect(self.rect, 5.0, palette.panel.gamma_multiply(0.94), (1.0, palette.line), StrokeKind::Inside);
        let mut mesh = Mesh::default();
        // More nodes than this would only be drawn over each other.
        for placed in frame.layout.nodes.iter().step_by(frame.layout.nodes.len() / 2000 + 1) {
            let color = palette.category(placed.category).gamma_multiply(0.75);
            mesh.add_colored_rect(self.on_map(placed.rect, 1.0).expand(0.3), color);
        }
        painter.add(mesh);
        let view = self.on_map(frame.to_screen.inverse() * frame.screen, 5.0).intersect(self.rect);
        if view.is_positive() {
            painter.rect(view, 3.0, palette.accent.gamma_multiply(0.1), (1.0, palette.accent), StrokeKind::Inside);
        }
    }
}

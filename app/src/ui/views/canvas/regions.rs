//! Makes a map of a tree that is too small to read, by framing and naming its large branches.

use egui::{Painter, Rect, StrokeKind, Vec2, vec2};

use super::frame::CanvasFrame;
use crate::ui::look::theme::Palette;
use crate::ui::widgets::truncated_text;

/// The smallest branch on screen that gets a frame.
const MIN_SIZE: Vec2 = vec2(44.0, 20.0);
/// The branches of one that is wider than this on screen get frames of their own.
const MIN_WIDTH_TO_DIVIDE: f32 = 260.0;

pub fn paint(painter: &Painter, frame: &CanvasFrame, palette: &Palette) {
    let layout = frame.layout;
    let mut titles: Vec<Rect> = Vec::new();
    // Outer branches come first, and so get the room for their titles.
    let mut branches: Vec<usize> = layout.nodes.first().map(|_| 0).into_iter().collect();
    let mut next = 0;
    while let Some(&index) = branches.get(next) {
        next += 1;
        let placed = &layout.nodes[index];
        let area = (frame.to_screen * layout.branch_rect(index)).expand(1.5);
        if !area.intersects(frame.screen) || area.width() < MIN_SIZE.x || area.height() < MIN_SIZE.y {
            continue;
        }
        if area.width() > MIN_WIDTH_TO_DIVIDE {
            branches.extend(layout.children(index).filter(|&child| layout.nodes[child].end > child + 1));
        }
        let has_siblings = placed.parent.is_some_and(|parent| layout.nodes[parent].node.children.len() > 1);
        if !has_siblings {
            continue;
        }
        painter.rect_stroke(area, 3.0, (1.0, palette.wire.gamma_multiply(0.6)), StrokeKind::Outside);
        let text = truncated_text(painter, placed.label.short(), 11.5, palette.strong, area.width() - 6.0);
        let title = Rect::from_min_size(area.intersect(frame.screen).min, text.size() + vec2(6.0, 1.0));
        if titles.iter().all(|other| !other.intersects(title)) {
            painter.rect_filled(title, 3.0, palette.panel.gamma_multiply(0.9));
            painter.galley(title.min + vec2(3.0, 0.0), text, palette.strong);
            titles.push(title);
        }
    }
}

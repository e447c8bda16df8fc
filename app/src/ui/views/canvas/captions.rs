//! What is painted on top of the tree: the gesture in progress, hints and the legend.

use egui::{Color32, FontId, LayerId, Order, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};
use egui_graph::edge::EdgeShape;
use egui_phosphor::regular as icon;

use super::drag::{DropPreview, Feedback};
use super::frame::CanvasFrame;
use crate::language::quoted;
use crate::model::Workspace;
use crate::model::layout::arrowhead;
use crate::ui::look::node_card::MIN_TEXT_ZOOM;
use crate::ui::look::theme::{self, Palette};
use crate::ui::state::Run;
use crate::ui::widgets::truncated_text;

pub fn paint_gesture(painter: &Painter, frame: &CanvasFrame, feedback: &Feedback, palette: &Palette) {
    if let Some(area) = feedback.selection_box {
        let fill = palette.accent.gamma_multiply(0.1);
        painter.rect(frame.to_screen * area, 2.0, fill, (1.0, palette.accent), StrokeKind::Inside);
    }
    if let Some([from, to]) = feedback.wire.map(|ends| ends.map(|end| frame.to_screen * end)) {
        let path = EdgeShape::bezier(0.6).path((from, Vec2::DOWN), &[], (to, Vec2::UP));
        painter.add(Shape::line(path.flatten(5.0).collect(), Stroke::new(2.0, palette.accent)));
    }
    if let Some([from, to]) = feedback.arrow.map(|ends| ends.map(|end| frame.to_screen * end)) {
        painter.line_segment([from, to], (2.0, palette.accent));
        painter.add(Shape::convex_polygon(arrowhead(from, to, 10.0).into(), palette.accent, Stroke::NONE));
    }
    let Some(DropPreview { landing, verdict }) = &feedback.drop else { return };
    let (caption, color) = match verdict {
        Ok(outcome) => (outcome, palette.accent),
        Err(refusal) => (refusal, palette.error),
    };
    if let Some(target) = landing.target {
        let rect = frame.to_screen * frame.layout.nodes[target].rect;
        painter.rect_stroke(rect.expand(2.0), 8.0, (2.0, color), StrokeKind::Outside);
    }
    if let Some(marker) = landing.marker.filter(|_| verdict.is_ok()) {
        painter.rect_filled((frame.to_screen * marker).expand(2.0), 2.0, color);
    }
    if let Some(pointer) = painter.ctx().pointer_latest_pos() {
        paint_tooltip(painter, pointer + vec2(16.0, 22.0), caption, color, palette);
    }
}

/// A few words in a box, above everything.
pub fn paint_tooltip(painter: &Painter, at: Pos2, text: &str, edge: Color32, palette: &Palette) {
    if text.is_empty() {
        return;
    }
    let top = painter.ctx().layer_painter(LayerId::new(Order::Tooltip, "canvas tooltip".into()));
    let galley = top.layout(quoted(text), FontId::proportional(12.5), palette.strong, 320.0);
    let rect = Rect::from_min_size(at, galley.size() + vec2(14.0, 8.0));
    let overhang = (rect.right() - painter.clip_rect().right()).max(0.0);
    let rect = rect.translate(vec2(-overhang, 0.0));
    top.rect(rect, 5.0, palette.tint(edge), (1.0, edge), StrokeKind::Inside);
    top.galley(rect.min + vec2(7.0, 4.0), galley, palette.strong);
}

/// What to do with an empty tree, and the line at the bottom.
pub fn paint_hints(painter: &Painter, frame: &CanvasFrame, workspace: &Workspace, run: Run, palette: &Palette) {
    if frame.layout.nodes.is_empty() {
        let text = tr!("Drag a node here from the palette, or press A and type its name.");
        let text = painter.layout(text, FontId::proportional(14.0), palette.dim, frame.screen.width() - 24.0);
        painter.galley(frame.screen.center() - vec2(text.size().x / 2.0, 0.0), text, palette.dim);
    }
    let strip = Rect::from_min_max(frame.screen.left_bottom() - vec2(0.0, 22.0), frame.screen.max);
    // The backdrop goes under the text, but its width is known only afterwards.
    let backdrop = painter.add(Shape::Noop);
    let mut at = strip.left_center() + vec2(10.0, 0.0);
    let mut write = |text: String, color, gap: f32| {
        let text = truncated_text(painter, text, 12.0, color, strip.right() - at.x);
        let size = text.size();
        painter.galley(at - vec2(0.0, size.y / 2.0), text, color);
        at.x += size.x + gap;
    };
    if run.preview.is_behind(workspace, frame.tree.path()) {
        let text = format!(
            "{} {}",
            icon::FLOPPY_DISK,
            tr!("Save to hand these edits to the run, or press R to replay it with them.")
        );
        write(text, palette.warning, 0.0);
    } else if frame.to_screen.scaling < MIN_TEXT_ZOOM {
        write(tr!("Double-click to go there · F fit · right-drag pan · Ctrl+wheel zoom"), palette.dim, 0.0);
    } else if run.has_ticked() {
        for status in theme::STATUSES {
            write(theme::status_text(status), palette.status(status), 12.0);
        }
    } else {
        let text = tr!("A add · S sibling · W wrap · Enter edit · F fit · right-drag pan · Ctrl+wheel zoom");
        write(text, palette.dim, 0.0);
    }
    painter.set(backdrop, Shape::rect_filled(strip.with_max_x(at.x + 6.0), 0.0, palette.canvas.gamma_multiply(0.9)));
}

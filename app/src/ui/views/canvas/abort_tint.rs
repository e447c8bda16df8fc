//! Tints the branches that the selected gate can abort.

use egui::{Align2, Color32, FontId, Painter, Rect, StrokeKind, vec2};
use regraft_formats::Node;

use super::frame::CanvasFrame;
use crate::model::aborts::Aborts;
use crate::ui::look::node_card::MIN_TEXT_ZOOM;
use crate::ui::look::theme::Palette;

pub fn paint(painter: &Painter, frame: &CanvasFrame, gate: &Node, palette: &Palette) {
    let Some(aborts) = Aborts::of(gate, frame.tree.doc, frame.tree.kinds) else { return };
    if aborts.own_branch {
        tint(painter, frame, gate, palette.accent, &tr!("Aborts itself"));
    }
    for branch in aborts.later_branches {
        tint(painter, frame, branch, palette.warning, &tr!("Pre-empted"));
    }
}

/// Tints each node rather than the box around them, since the boxes of neighbouring branches overlap.
fn tint(painter: &Painter, frame: &CanvasFrame, branch: &Node, color: Color32, caption: &str) {
    let Some(top) = frame.layout.index_of(&branch.id) else { return };
    let scale = frame.to_screen.scaling;
    let nodes = &frame.layout.nodes[top..frame.layout.nodes[top].end];
    let halo = |rect: Rect| frame.to_screen * rect.expand(6.0);
    for area in nodes.iter().map(|placed| halo(placed.rect)).filter(|area| area.intersects(frame.screen)) {
        painter.rect(
            area,
            10.0 * scale,
            color.gamma_multiply(0.2),
            (1.0, color.gamma_multiply(0.5)),
            StrokeKind::Inside,
        );
    }
    if scale >= MIN_TEXT_ZOOM {
        let at = halo(nodes[0].rect).left_top() + vec2(2.0, -1.0);
        painter.text(at, Align2::LEFT_BOTTOM, caption, FontId::proportional((10.0 * scale).round()), color);
    }
}

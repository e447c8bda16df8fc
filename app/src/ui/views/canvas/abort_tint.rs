//! Tints the branches that the selected gate can abort.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, StrokeKind, vec2};
use regraft_formats::Node;

use super::frame::CanvasFrame;
use crate::model::aborts::Aborts;
use crate::ui::look::theme::Palette;

pub fn paint(painter: &Painter, frame: &CanvasFrame, gate: &Node, palette: &Palette) {
    let Some(aborts) = Aborts::of(gate, frame.tree.doc, frame.tree.kinds) else { return };
    let mut legend_at = frame.screen.left_top() + vec2(12.0, 16.0);
    if aborts.own_branch {
        tint(painter, frame, gate, palette.accent);
        paint_legend_line(painter, &mut legend_at, palette.accent, tr!("Its own branch, which it can abort"), palette);
    }
    for branch in &aborts.later_branches {
        tint(painter, frame, branch, palette.aborted);
    }
    if !aborts.later_branches.is_empty() {
        paint_legend_line(
            painter,
            &mut legend_at,
            palette.aborted,
            tr!("Later branches, which it can pre-empt"),
            palette,
        );
    }
}

/// Tints each node rather than the box around them, since the boxes of neighbouring branches overlap.
fn tint(painter: &Painter, frame: &CanvasFrame, branch: &Node, color: Color32) {
    let Some(top) = frame.layout.index_of(&branch.id) else { return };
    let nodes = &frame.layout.nodes[top..frame.layout.nodes[top].end];
    let halos = nodes.iter().map(|placed| frame.to_screen * placed.rect.expand(4.5));
    for halo in halos.filter(|halo| halo.intersects(frame.screen)) {
        paint_halo(painter, halo, 9.0 * frame.to_screen.scaling, color);
    }
}

fn paint_halo(painter: &Painter, area: Rect, radius: f32, color: Color32) {
    painter.rect(area, radius, color.gamma_multiply(0.3), (1.0, color.gamma_multiply(0.6)), StrokeKind::Inside);
}

/// Moves `at` on to the next line.
fn paint_legend_line(painter: &Painter, at: &mut Pos2, color: Color32, text: String, palette: &Palette) {
    paint_halo(painter, Rect::from_center_size(*at + vec2(6.0, 0.0), vec2(12.0, 12.0)), 3.0, color);
    painter.text(*at + vec2(18.0, 0.0), Align2::LEFT_CENTER, text, FontId::proportional(12.0), palette.dim);
    at.y += 18.0;
}

//! How one node looks, and how large it is.

use std::collections::HashMap;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, Context, FontId, Galley, Painter, Pos2, Rect, Stroke, StrokeKind, TextFormat, Vec2, pos2, vec2,
};
use egui_phosphor::regular as icon;
use regraft::NodeStatus;
use regraft_formats::{Note, Severity};

use crate::model::label::Label;
use crate::model::layout::Placed;
use crate::ui::fonts;
use crate::ui::theme::{self, Palette};

/// Below this zoom no text could be read, and none is drawn.
pub const MIN_TEXT_ZOOM: f32 = 0.3;
const TITLE_SIZE: f32 = 13.0;
const DETAIL_SIZE: f32 = 12.0;
const LINE: f32 = 15.0;
const PADDING: Vec2 = vec2(9.0, 5.0);
const TEXT_LEFT: f32 = 25.0;
/// A title and its arguments share a line up to this width.
const MAX_ONE_LINE: f32 = 124.0;
const MAX_TEXT_WIDTH: f32 = 170.0;
const MAX_DETAIL_LINES: usize = 4;
const NOTE_WIDTH: f32 = 180.0;

fn title_font(label: &Label, scale: f32) -> FontId {
    if label.is_named { fonts::bold(sized(TITLE_SIZE, scale)) } else { FontId::proportional(sized(TITLE_SIZE, scale)) }
}

/// In steps, so that zooming doesn't fill the font atlas with every size there is; and never larger than fits.
fn sized(size: f32, scale: f32) -> f32 {
    ((size * scale * 4.0).floor() / 4.0).max(1.0)
}

fn detail_job(text: &str, color: Color32, width: f32, scale: f32) -> LayoutJob {
    let format = TextFormat {
        line_height: Some(LINE * scale),
        ..TextFormat::simple(FontId::proportional(sized(DETAIL_SIZE, scale)), color)
    };
    LayoutJob {
        wrap: TextWrapping { max_width: width, max_rows: MAX_DETAIL_LINES, ..Default::default() },
        ..LayoutJob::single_section(text.to_owned(), format)
    }
}

/// Gives each label's size. It adds up the letters' widths, which is far quicker than laying the text out.
pub fn measurer(ctx: &Context) -> impl FnMut(&Label) -> Vec2 {
    let mut known: HashMap<(u8, char), f32> = HashMap::new();
    move |label| {
        let mut width = |style: u8, font: FontId, text: &str| -> f32 {
            text.chars()
                .map(|letter| {
                    *known.entry((style, letter)).or_insert_with(|| ctx.fonts_mut(|it| it.glyph_width(&font, letter)))
                })
                .sum()
        };
        let title = width(label.is_named.into(), title_font(label, 1.0), &label.title);
        let detail = width(2, FontId::proportional(DETAIL_SIZE), &label.detail);
        let text = if label.detail.is_empty() {
            vec2(title, LINE)
        } else if !label.is_named && title + detail <= MAX_ONE_LINE {
            vec2(title + 4.0 + detail, LINE)
        } else if detail <= MAX_TEXT_WIDTH {
            vec2(title.max(detail), 2.0 * LINE)
        } else {
            let wrapped = ctx
                .fonts_mut(|it| it.layout_job(detail_job(&label.detail, Color32::PLACEHOLDER, MAX_TEXT_WIDTH, 1.0)))
                .size();
            vec2(title.max(wrapped.x), LINE + wrapped.y)
        };
        vec2(
            ((text.x.min(2.0 * MAX_TEXT_WIDTH) + TEXT_LEFT + PADDING.x) / 2.0).ceil() * 2.0,
            (text.y + 2.0 * PADDING.y).round(),
        )
    }
}

/// All that shows on a node besides its label.
pub struct Look {
    pub icon: (&'static str, Color32),
    /// None until the preview has run.
    pub status: Option<NodeStatus>,
    pub is_selected: bool,
    pub is_hovered: bool,
    pub is_faint: bool,
    pub problem: Option<Severity>,
    /// Small marks along its bottom edge: a breakpoint, a forced result, a comment and the like.
    pub marks: Vec<(&'static str, Color32)>,
}

pub fn paint(painter: &Painter, rect: Rect, scale: f32, placed: &Placed, look: &Look, palette: &Palette) {
    let mut painter = painter.clone();
    let active = look.status.filter(|status| *status != NodeStatus::Ready).map(|status| palette.status(status));
    let edge = active.or(look.problem.map(|it| palette.severity(it).1)).unwrap_or(if look.is_hovered {
        palette.dim
    } else {
        palette.line
    });
    let radius = 6.0 * scale;
    painter.rect_filled(rect, radius, palette.canvas);
    if look.is_selected {
        painter.rect_stroke(rect.expand(2.0), radius + 2.0, Stroke::new(2.0, palette.accent), StrokeKind::Outside);
    }
    painter.multiply_opacity(if look.is_faint { 0.5 } else { 1.0 });
    if placed.is_folded {
        painter.rect(
            rect.translate(Vec2::splat(3.0 * scale)),
            radius,
            palette.raised,
            Stroke::new(1.0, palette.wire),
            StrokeKind::Inside,
        );
    }
    let width = if look.status == Some(NodeStatus::Running) { 1.8 } else { 1.0 };
    painter.rect(
        rect,
        radius,
        active.map_or(palette.raised, |it| palette.tint(it)),
        Stroke::new(width, edge),
        StrokeKind::Inside,
    );
    let icon_font = FontId::proportional(sized(15.0, scale));
    painter.text(icon_center(rect, scale), Align2::CENTER_CENTER, look.icon.0, icon_font, look.icon.1);
    for (at, galley) in texts(painter.ctx(), rect, scale, placed, palette) {
        painter.galley(at, galley, palette.text);
    }

    match look.status {
        Some(NodeStatus::Ready) => badge(
            &painter,
            rect.right_top() + vec2(-2.0, 1.0) * scale,
            scale * 0.85,
            icon::CIRCLE_DASHED,
            (palette.canvas, palette.dim),
        ),
        Some(status) => badge(
            &painter,
            rect.right_top() + vec2(-2.0, 1.0) * scale,
            scale,
            theme::status_look(status).0,
            (palette.status(status), palette.on_figure),
        ),
        None => {}
    }
    let problem = look.problem.map(|severity| palette.severity(severity));
    for (index, (glyph, color)) in problem.iter().chain(&look.marks).enumerate() {
        badge(
            &painter,
            rect.right_bottom() + vec2(-2.0 - 15.0 * index as f32, -1.0) * scale,
            scale,
            glyph,
            (*color, palette.on_figure),
        );
    }
}

pub fn icon_center(rect: Rect, scale: f32) -> Pos2 {
    rect.min + vec2(13.5, PADDING.y + LINE / 2.0) * scale
}

/// A node's title and its detail, each with its place.
pub fn texts(ctx: &Context, rect: Rect, scale: f32, placed: &Placed, palette: &Palette) -> [(Pos2, Arc<Galley>); 2] {
    let lay_out = |job| ctx.fonts_mut(|fonts| fonts.layout_job(job));
    let (label, left, first_line) = (&placed.label, rect.left() + TEXT_LEFT * scale, icon_center(rect, scale).y);
    let room = rect.right() - left - 2.0 * scale;
    let mut title =
        TextFormat::simple(title_font(label, scale), if label.is_named { palette.strong } else { palette.text });
    title.strikethrough = if placed.node.disabled { Stroke::new(1.0, palette.text) } else { Stroke::NONE };
    let title = lay_out(LayoutJob {
        wrap: TextWrapping::truncate_at_width(room),
        ..LayoutJob::single_section(label.title.clone(), title)
    });
    let detail_at = if placed.rect.height() < 2.0 * LINE {
        pos2(left + title.size().x + 4.0 * scale, first_line - 7.8 * scale)
    } else {
        pos2(left, first_line + (LINE / 2.0 - 0.5) * scale)
    };
    // It wraps where it was measured to, unless it was measured as one line.
    let width = if placed.rect.height() > 3.0 * LINE { room.min(MAX_TEXT_WIDTH * scale) } else { room };
    let detail = lay_out(detail_job(&label.detail, palette.dim, width, scale));
    [(pos2(left, first_line - title.size().y / 2.0), title), (detail_at, detail)]
}

pub fn badge(painter: &Painter, at: Pos2, scale: f32, glyph: &str, (fill, ink): (Color32, Color32)) {
    painter.circle_filled(at, 7.0 * scale, fill);
    // Twice, a hair apart, because the icons' strokes are too thin at this size.
    for nudge in [-0.2, 0.2] {
        painter.text(
            at + vec2(nudge, 0.0),
            Align2::CENTER_CENTER,
            glyph,
            FontId::proportional(sized(10.5, scale)),
            ink,
        );
    }
}

fn note_job(note: &Note, color: Color32, scale: f32) -> LayoutJob {
    let mut job = detail_job(
        &if note.text.is_empty() { tr!("Note") } else { note.text.clone() },
        color,
        (NOTE_WIDTH - 16.0) * scale,
        scale,
    );
    job.wrap.max_rows = usize::MAX;
    job
}

pub fn note_rect(ctx: &Context, note: &Note) -> Rect {
    let height = ctx.fonts_mut(|fonts| fonts.layout_job(note_job(note, Color32::PLACEHOLDER, 1.0))).size().y + 16.0;
    Rect::from_min_size(pos2(note.at[0] as f32 - NOTE_WIDTH / 2.0, note.at[1] as f32), vec2(NOTE_WIDTH, height))
}

pub fn paint_note(painter: &Painter, rect: Rect, scale: f32, note: &Note, is_selected: bool, palette: &Palette) {
    let edge = if is_selected {
        Stroke::new(2.0, palette.accent)
    } else {
        Stroke::new(1.0, palette.warning.gamma_multiply(0.4))
    };
    painter.rect(rect, 3.0 * scale, palette.note, edge, StrokeKind::Outside);
    if scale >= MIN_TEXT_ZOOM {
        painter.galley(
            rect.min + Vec2::splat(8.0 * scale),
            painter.layout_job(note_job(note, palette.text, scale)),
            palette.text,
        );
    }
}

//! How a node and a note look on the canvas, and how large they are.

use std::collections::HashMap;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, Context, FontId, Galley, Painter, Pos2, Rect, Stroke, StrokeKind, TextFormat, Vec2, pos2, vec2,
};
use regraft::NodeStatus;
use regraft_formats::{Note, Severity};

use super::fonts;
use super::theme::{Icon, Palette};
use crate::model::label::Label;
use crate::model::layout::Placed;

/// Below this zoom no text could be read, and none is drawn.
pub const MIN_TEXT_ZOOM: f32 = 0.3;
const TITLE_SIZE: f32 = 13.0;
const DETAIL_SIZE: f32 = 12.0;
const LINE_HEIGHT: f32 = 15.0;
const PADDING: Vec2 = vec2(9.0, 5.0);
/// From a card's left edge to its text. The icon lies between.
const TEXT_LEFT: f32 = 25.0;
/// A title and its arguments share a line up to this width.
const MAX_ONE_LINE_WIDTH: f32 = 124.0;
const MAX_TEXT_WIDTH: f32 = 170.0;
const MAX_DETAIL_LINES: usize = 4;
const NOTE_WIDTH: f32 = 180.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum TextRole {
    /// The title of the node's kind.
    Title,
    /// A title that the designer gave it.
    Name,
    /// Its arguments.
    Detail,
}

impl TextRole {
    fn of_title(label: &Label) -> Self {
        if label.is_named { Self::Name } else { Self::Title }
    }

    fn font(self, scale: f32) -> FontId {
        match self {
            Self::Title => FontId::proportional(font_size(TITLE_SIZE, scale)),
            Self::Name => fonts::bold(font_size(TITLE_SIZE, scale)),
            Self::Detail => FontId::proportional(font_size(DETAIL_SIZE, scale)),
        }
    }
}

/// Rounds down to a quarter point, so that text still fits, and zooming doesn't fill the font atlas with sizes.
fn font_size(size: f32, scale: f32) -> f32 {
    ((size * scale * 4.0).floor() / 4.0).max(1.0)
}

fn detail_job(text: &str, color: Color32, width: f32, scale: f32) -> LayoutJob {
    let format = TextFormat {
        line_height: Some(LINE_HEIGHT * scale),
        ..TextFormat::simple(TextRole::Detail.font(scale), color)
    };
    LayoutJob {
        wrap: TextWrapping { max_width: width, max_rows: MAX_DETAIL_LINES, ..Default::default() },
        ..LayoutJob::single_section(text.to_owned(), format)
    }
}

fn lay_out(ctx: &Context, job: LayoutJob) -> Arc<Galley> {
    ctx.fonts_mut(|fonts| fonts.layout_job(job))
}

/// A function that gives the size of a label's card. It adds up the letters' widths, which is far quicker than
/// laying the text out.
pub fn measurer(ctx: &Context) -> impl FnMut(&Label) -> Vec2 {
    let mut letter_widths: HashMap<(TextRole, char), f32> = HashMap::new();
    move |label| {
        let mut width = |role: TextRole, text: &str| -> f32 {
            let measure = |letter| ctx.fonts_mut(|fonts| fonts.glyph_width(&role.font(1.0), letter));
            text.chars().map(|letter| *letter_widths.entry((role, letter)).or_insert_with(|| measure(letter))).sum()
        };
        let title_width = width(TextRole::of_title(label), &label.title);
        let detail_width = width(TextRole::Detail, &label.detail);
        let text_size = if label.detail.is_empty() {
            vec2(title_width, LINE_HEIGHT)
        } else if !label.is_named && title_width + detail_width <= MAX_ONE_LINE_WIDTH {
            vec2(title_width + 4.0 + detail_width, LINE_HEIGHT)
        } else if detail_width <= MAX_TEXT_WIDTH {
            vec2(title_width.max(detail_width), 2.0 * LINE_HEIGHT)
        } else {
            let wrapped = lay_out(ctx, detail_job(&label.detail, Color32::PLACEHOLDER, MAX_TEXT_WIDTH, 1.0)).size();
            vec2(title_width.max(wrapped.x), LINE_HEIGHT + wrapped.y)
        };
        let card_width = text_size.x.min(2.0 * MAX_TEXT_WIDTH) + TEXT_LEFT + PADDING.x;
        let even_width = (card_width / 2.0).ceil() * 2.0;
        vec2(even_width, (text_size.y + 2.0 * PADDING.y).round())
    }
}

/// All that shows on a node besides its label.
pub struct Appearance {
    pub icon: Icon,
    /// None until the preview has run.
    pub status: Option<NodeStatus>,
    /// Whether that status is a result which it has kept from an earlier tick.
    pub is_earlier: bool,
    pub is_selected: bool,
    pub is_hovered: bool,
    pub is_faint: bool,
    pub problem: Option<Severity>,
    /// Small marks along its bottom edge: a breakpoint, a forced result, a comment and the like.
    pub marks: Vec<Icon>,
}

pub fn paint(painter: &Painter, rect: Rect, scale: f32, placed: &Placed, appearance: &Appearance, palette: &Palette) {
    let status_color = appearance.status.filter(|status| *status != NodeStatus::Ready).map(|it| palette.status(it));
    let problem = appearance.problem.map(|severity| palette.severity_icon(severity));
    let plain_edge = if appearance.is_hovered { palette.dim } else { palette.line };
    let status_color =
        status_color.map(|color| if appearance.is_earlier { color.lerp_to_gamma(palette.line, 0.55) } else { color });
    let edge_color = status_color.or(problem.map(|problem| problem.color)).unwrap_or(plain_edge);
    let edge_width = if appearance.status == Some(NodeStatus::Running) { 1.8 } else { 1.0 };
    let radius = 6.0 * scale;

    let mut painter = painter.clone();
    painter.rect_filled(rect, radius, palette.canvas);
    if appearance.is_selected {
        painter.rect_stroke(rect.expand(2.0), radius + 2.0, Stroke::new(2.0, palette.accent), StrokeKind::Outside);
    }
    if appearance.is_faint {
        painter.multiply_opacity(0.5);
    }
    if placed.is_folded {
        let card_behind = rect.translate(Vec2::splat(3.0 * scale));
        painter.rect(card_behind, radius, palette.raised, Stroke::new(1.0, palette.wire), StrokeKind::Inside);
    }
    let fill = status_color.filter(|_| !appearance.is_earlier).map_or(palette.raised, |color| palette.tint(color));
    painter.rect(rect, radius, fill, Stroke::new(edge_width, edge_color), StrokeKind::Inside);
    let Icon { glyph, color } = appearance.icon;
    let icon_font = FontId::proportional(font_size(15.0, scale));
    painter.text(icon_center(rect, scale), Align2::CENTER_CENTER, glyph, icon_font, color);
    let CardText { title, detail } = card_text(painter.ctx(), rect, scale, placed, palette);
    painter.galley(title.at, title.galley, palette.text);
    painter.galley(detail.at, detail.galley, palette.text);

    let corner = rect.right_top() + vec2(-2.0, 1.0) * scale;
    if let Some(status) = appearance.status.filter(|status| *status != NodeStatus::Ready) {
        let size = if appearance.is_earlier { 0.8 } else { 1.0 };
        badge(&painter, corner, scale * size, palette.status_icon(status), palette.on_figure);
    }
    for (index, mark) in problem.iter().chain(&appearance.marks).enumerate() {
        let at = rect.right_bottom() + vec2(-2.0 - 15.0 * index as f32, -1.0) * scale;
        badge(&painter, at, scale, *mark, palette.on_figure);
    }
}

pub fn icon_center(rect: Rect, scale: f32) -> Pos2 {
    rect.min + vec2(13.5, PADDING.y + LINE_HEIGHT / 2.0) * scale
}

pub struct PlacedText {
    /// Its top left corner.
    pub at: Pos2,
    pub galley: Arc<Galley>,
}

pub struct CardText {
    pub title: PlacedText,
    pub detail: PlacedText,
}

pub fn card_text(ctx: &Context, rect: Rect, scale: f32, placed: &Placed, palette: &Palette) -> CardText {
    let label = &placed.label;
    let left = rect.left() + TEXT_LEFT * scale;
    let first_line_middle = icon_center(rect, scale).y;
    let room = rect.right() - left - 2.0 * scale;

    let title_color = if label.is_named { palette.strong } else { palette.text };
    let mut title_format = TextFormat::simple(TextRole::of_title(label).font(scale), title_color);
    if placed.node.disabled {
        title_format.strikethrough = Stroke::new(1.0, palette.text);
    }
    let mut title_job = LayoutJob::single_section(label.title.clone(), title_format);
    title_job.wrap = TextWrapping::truncate_at_width(room);
    let title = lay_out(ctx, title_job);

    let detail_at = if placed.rect.height() < 2.0 * LINE_HEIGHT {
        pos2(left + title.size().x + 4.0 * scale, first_line_middle - 7.8 * scale)
    } else {
        pos2(left, first_line_middle + (LINE_HEIGHT / 2.0 - 0.5) * scale)
    };
    // A detail of several lines must wrap at the width that it was measured with.
    let width = if placed.rect.height() > 3.0 * LINE_HEIGHT { room.min(MAX_TEXT_WIDTH * scale) } else { room };
    let detail = lay_out(ctx, detail_job(&label.detail, palette.dim, width, scale));
    CardText {
        title: PlacedText { at: pos2(left, first_line_middle - title.size().y / 2.0), galley: title },
        detail: PlacedText { at: detail_at, galley: detail },
    }
}

/// A small circle in the icon's colour, with its glyph in `ink`.
pub fn badge(painter: &Painter, at: Pos2, scale: f32, icon: Icon, ink: Color32) {
    painter.circle_filled(at, 7.0 * scale, icon.color);
    // Drawn twice, slightly apart, because the icons' strokes are too thin at this size.
    for offset in [-0.2, 0.2] {
        let font = FontId::proportional(font_size(10.5, scale));
        painter.text(at + vec2(offset, 0.0), Align2::CENTER_CENTER, icon.glyph, font, ink);
    }
}

fn note_job(note: &Note, color: Color32, scale: f32) -> LayoutJob {
    let text = if note.text.is_empty() { &tr!("Note") } else { &note.text };
    let mut job = detail_job(text, color, (NOTE_WIDTH - 16.0) * scale, scale);
    job.wrap.max_rows = usize::MAX;
    job
}

pub fn note_rect(ctx: &Context, note: &Note) -> Rect {
    let height = lay_out(ctx, note_job(note, Color32::PLACEHOLDER, 1.0)).size().y + 16.0;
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
        let text = painter.layout_job(note_job(note, palette.text, scale));
        painter.galley(rect.min + Vec2::splat(8.0 * scale), text, palette.text);
    }
}

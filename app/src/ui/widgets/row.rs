//! One line of a list: an icon, a title, and dimmer words after it.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, Color32, FontId, Response, Sense, TextFormat, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::ui::{fonts, theme};

pub struct Row<'a> {
    look: (&'a str, Color32),
    title: &'a str,
    detail: &'a str,
    trailing: (&'a str, Option<Color32>),
    indent: usize,
    is_selected: bool,
    is_bold: bool,
    is_faint: bool,
    sense: Sense,
}

impl<'a> Row<'a> {
    pub const HEIGHT: f32 = 22.0;

    pub fn new(glyph: &'a str, color: Color32, title: &'a str) -> Self {
        let (detail, trailing, indent, is_selected, is_bold, is_faint) = Default::default();
        Self {
            look: (glyph, color),
            title,
            detail,
            trailing,
            indent,
            is_selected,
            is_bold,
            is_faint,
            sense: Sense::CLICK,
        }
    }

    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn trailing(self, text: &'a str) -> Self {
        Self { trailing: (text, None), ..self }
    }

    pub fn mark(self, mark: Option<(&'a str, Color32)>) -> Self {
        Self { trailing: mark.map_or(self.trailing, |(glyph, color)| (glyph, Some(color))), ..self }
    }

    pub fn indent(self, indent: usize) -> Self {
        Self { indent, ..self }
    }

    pub fn selected(self, is_selected: bool) -> Self {
        Self { is_selected, ..self }
    }

    pub fn bold(self, is_bold: bool) -> Self {
        Self { is_bold, ..self }
    }

    pub fn faint(self, is_faint: bool) -> Self {
        Self { is_faint, ..self }
    }

    pub fn draggable(self) -> Self {
        Self { sense: Sense::CLICK | Sense::DRAG, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), Self::HEIGHT), self.sense);
        let text = || format!("{} {}", self.title, self.detail).trim().to_owned();
        response.widget_info(|| WidgetInfo::selected(WidgetType::SelectableLabel, true, self.is_selected, text()));
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let (palette, mut painter, font) = (theme::palette(ui), ui.painter().clone(), FontId::proportional(13.0));
        if self.is_selected || response.hovered() {
            painter.rect_filled(
                rect,
                4.0,
                if self.is_selected { ui.visuals().selection.bg_fill } else { palette.hovered.gamma_multiply(0.6) },
            );
        }
        painter.multiply_opacity(if self.is_faint { 0.5 } else { 1.0 });
        let left = rect.left() + 4.0 + (self.indent as f32 * 11.0).min(rect.width() / 2.0);
        painter.text(
            pos2(left, rect.center().y),
            Align2::LEFT_CENTER,
            self.look.0,
            FontId::proportional(14.0),
            self.look.1,
        );
        let (trailing, color) = (self.trailing.0, self.trailing.1.unwrap_or(palette.dim));
        let end = painter.text(
            rect.right_center() - vec2(6.0, 0.0),
            Align2::RIGHT_CENTER,
            trailing,
            FontId::proportional(12.0),
            color,
        );
        let mut job =
            LayoutJob { wrap: TextWrapping::truncate_at_width(end.left() - left - 20.0), ..Default::default() };
        job.append(
            self.title,
            0.0,
            TextFormat::simple(if self.is_bold { fonts::bold(13.0) } else { font.clone() }, palette.text),
        );
        if !self.detail.is_empty() {
            job.append(self.detail, 5.0, TextFormat::simple(font, palette.dim));
        }
        let galley = painter.layout_job(job);
        let is_elided = galley.elided;
        painter.galley(pos2(left + 19.0, rect.center().y - galley.size().y / 2.0), galley, palette.text);
        if is_elided { response.on_hover_text(text()) } else { response }
    }
}

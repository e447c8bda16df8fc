//! One line of a list: an icon, a title, and dimmer words after it.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Align2, FontId, Response, Sense, TextFormat, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::ui::look::fonts;
use crate::ui::look::theme::{self, Icon};

pub struct Row<'a> {
    icon: Icon,
    title: &'a str,
    detail: &'a str,
    trailing: &'a str,
    /// Shown at the right, in place of `trailing`.
    mark: Option<Icon>,
    indent: usize,
    is_selected: bool,
    is_bold: bool,
    is_faint: bool,
    sense: Sense,
}

impl<'a> Row<'a> {
    pub const HEIGHT: f32 = 22.0;

    pub fn new(icon: Icon, title: &'a str) -> Self {
        Self {
            icon,
            title,
            detail: "",
            trailing: "",
            mark: None,
            indent: 0,
            is_selected: false,
            is_bold: false,
            is_faint: false,
            sense: Sense::CLICK,
        }
    }

    pub fn detail(self, detail: &'a str) -> Self {
        Self { detail, ..self }
    }

    pub fn trailing(self, text: &'a str) -> Self {
        Self { trailing: text, ..self }
    }

    pub fn mark(self, mark: Option<Icon>) -> Self {
        Self { mark, ..self }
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
        let palette = theme::palette(ui);
        let mut painter = ui.painter().clone();
        if self.is_selected {
            painter.rect_filled(rect, 4.0, ui.visuals().selection.bg_fill);
        } else if response.hovered() {
            painter.rect_filled(rect, 4.0, palette.hovered.gamma_multiply(0.6));
        }
        if self.is_faint {
            painter.multiply_opacity(0.5);
        }
        let left = rect.left() + 4.0 + (self.indent as f32 * 11.0).min(rect.width() / 2.0);
        let Icon { glyph, color } = self.icon;
        painter.text(pos2(left, rect.center().y), Align2::LEFT_CENTER, glyph, FontId::proportional(14.0), color);
        let (trailing, color) = self.mark.map_or((self.trailing, palette.dim), |mark| (mark.glyph, mark.color));
        let right = rect.right_center() - vec2(6.0, 0.0);
        let text_end = painter.text(right, Align2::RIGHT_CENTER, trailing, FontId::proportional(12.0), color).left();

        let font = FontId::proportional(13.0);
        let title_font = if self.is_bold { fonts::bold(13.0) } else { font.clone() };
        let mut job = LayoutJob { wrap: TextWrapping::truncate_at_width(text_end - left - 20.0), ..Default::default() };
        job.append(self.title, 0.0, TextFormat::simple(title_font, palette.text));
        if !self.detail.is_empty() {
            job.append(self.detail, 5.0, TextFormat::simple(font, palette.dim));
        }
        let galley = painter.layout_job(job);
        let is_elided = galley.elided;
        painter.galley(pos2(left + 19.0, rect.center().y - galley.size().y / 2.0), galley, palette.text);
        if is_elided { response.on_hover_text(text()) } else { response }
    }
}

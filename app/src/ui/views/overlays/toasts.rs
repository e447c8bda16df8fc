//! Messages that show for a few seconds, at the bottom of the window.

use std::time::Duration;

use egui::{Align2, Area, Frame, Label, Order, Popup, Sense, Ui};
use egui_phosphor::regular as icon;

use crate::language::quoted;
use crate::ui::actions::Toast;
use crate::ui::look::theme::{self, Icon};

const MAX_SHOWN: usize = 4;
const NEWS_SECONDS: f64 = 3.0;
const PROBLEM_SECONDS: f64 = 9.0;

/// Oldest first.
#[derive(Default)]
pub struct Toasts(Vec<ShownToast>);

struct ShownToast {
    toast: Toast,
    /// When it goes, on egui's clock.
    until: f64,
}

impl Toasts {
    pub fn add(&mut self, mut toast: Toast, now: f64) {
        toast.text = quoted(&toast.text);
        let is_replaced = |old: &Toast| old.text == toast.text || (old.topic.is_some() && old.topic == toast.topic);
        self.0.retain(|shown| !is_replaced(&shown.toast));
        let seconds = if toast.severity.is_some() { PROBLEM_SECONDS } else { NEWS_SECONDS };
        self.0.push(ShownToast { toast, until: now + seconds });
        self.0.drain(..self.0.len().saturating_sub(MAX_SHOWN));
    }

    pub fn retract(&mut self, topic: &str) {
        self.0.retain(|shown| shown.toast.topic != Some(topic));
    }

    pub fn show(&mut self, ui: &Ui) {
        let now = ui.input(|input| input.time);
        self.0.retain(|shown| shown.until > now);
        let Some(soonest) = self.0.iter().map(|shown| shown.until).reduce(f64::min) else { return };
        ui.ctx().request_repaint_after(Duration::from_secs_f64(soonest - now));
        let order = if Popup::is_any_open(ui.ctx()) { Order::Middle } else { Order::Tooltip };
        Area::new("toasts".into()).order(order).anchor(Align2::CENTER_BOTTOM, [0.0, -14.0]).show(ui.ctx(), |ui| {
            ui.set_max_width(560.0);
            for shown in &mut self.0 {
                shown.show(ui, now);
            }
        });
    }
}

impl ShownToast {
    fn show(&mut self, ui: &mut Ui, now: f64) {
        let palette = theme::palette(ui);
        let Icon { glyph, color } = match self.toast.severity {
            Some(severity) => palette.severity_icon(severity),
            None => Icon::new(icon::CHECK_CIRCLE, palette.success),
        };
        let frame = Frame::popup(ui.style()).fill(palette.tint(color)).stroke((1.0, color)).inner_margin(8);
        let shown = frame.show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.colored_label(color, glyph);
                ui.add(Label::new(&self.toast.text).wrap());
            });
        });
        // It stays while it is being read, and goes at a click.
        let response = shown.response.interact(Sense::click());
        if response.hovered() {
            self.until = if response.clicked() { now } else { self.until.max(now + 1.0) };
        }
    }
}

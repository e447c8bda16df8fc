//! The timeline's lane of events, which can be selected, dragged and deleted.

use egui::{CursorIcon, Rect, Sense, Ui, Vec2, pos2};
use regraft_formats::ScenarioEvent;

use super::Axis;
use super::lanes::EVENTS;
use crate::ui::actions::Actions;
use crate::ui::commands::Command;
use crate::ui::look::node_card::badge;
use crate::ui::look::theme;
use crate::ui::state::{Run, ScenarioPart};
use crate::ui::views::parts::events::{event_icon, event_text};
use crate::ui::widgets::named;

const MARKER_SIZE: f32 = 16.0;
/// Events that are close in time are set this far apart, so that each can be grabbed.
const MIN_STEP: f32 = 5.0;

pub fn show(ui: &Ui, events: &[ScenarioEvent], axis: Axis, run: Run, actions: &mut Actions) {
    let palette = theme::palette(ui);
    let painter = ui.painter_at(axis.rect.expand(MARKER_SIZE / 2.0));
    let x_of = |tick: u64| axis.x(tick).midpoint(axis.x(tick.saturating_add(1)));
    let mut in_view: Vec<_> =
        events.iter().enumerate().filter(|(_, event)| axis.rect.x_range().contains(x_of(event.tick))).collect();
    in_view.sort_by_key(|(_, event)| event.tick);
    let mut last_x = f32::MIN;
    for (index, event) in in_view {
        let part = ScenarioPart::Event(index);
        last_x = (last_x + MIN_STEP).clamp(x_of(event.tick), x_of(event.tick) + MARKER_SIZE);
        let mut at = pos2(last_x, axis.rect.top() + EVENTS.center());
        let text = tr!("Tick {0}: {1}", event.tick, event_text(event, run));
        let response = ui.interact(
            Rect::from_center_size(at, Vec2::splat(MARKER_SIZE)),
            ui.id().with(&part),
            Sense::CLICK | Sense::DRAG,
        );
        let response = named(response, &text).on_hover_text(text).on_hover_cursor(CursorIcon::Grab);

        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged() || response.drag_stopped())
        {
            let tick = axis.tick_at(pointer.x).max(1);
            at.x = axis.rect.x_range().clamp(x_of(tick));
            painter.vline(at.x, axis.rect.y_range(), (1.0, palette.accent));
            if response.drag_stopped() {
                actions.edit_event(tr!("Move an event"), index, move |event| event.tick = tick);
            }
        }
        if response.clicked() || response.secondary_clicked() || response.drag_started() {
            actions.select_part(part.clone());
        }
        response.context_menu(|ui| {
            if ui.button(Command::Delete.title()).clicked() {
                actions.push(Command::Delete);
            }
        });

        let ring = if run.selected_part == Some(&part) { palette.strong } else { palette.field };
        painter.circle_filled(at, 9.2, ring);
        let problem = run.problems_of(&part).next().map(|problem| palette.severity_icon(problem.severity));
        let mut painter = painter.clone();
        if run.preview.is_for_another(event) {
            painter.set_opacity(0.4);
        }
        badge(&painter, at, 1.1, problem.unwrap_or_else(|| event_icon(event, palette)), palette.on_figure);
    }
}

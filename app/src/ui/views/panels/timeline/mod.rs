//! The run over time: lanes to scrub and to move events in, and a table of what the ticks in them did.

mod lanes;
mod table;
mod track;

use std::ops::RangeInclusive;

use egui::{Rect, Response, Sense, Ui, vec2};

use self::lanes::{LANES_HEIGHT, Lanes, TITLE_WIDTH};
use crate::model::Workspace;
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::theme;
use crate::ui::state::Run;
use crate::ui::widgets::{empty, named};

/// A short run isn't stretched over the whole width.
const MIN_TICKS_SHOWN: f64 = 12.0;
/// Until the designer zooms, a long run scrolls rather than have its ticks narrower than this.
const USUAL_TICK_WIDTH: f64 = 3.0;

#[derive(Default)]
pub struct TimelinePanel {
    /// The tick at the left edge.
    first_shown: f64,
    /// How many ticks the designer has zoomed to.
    zoom: Option<f64>,
    /// The tick that it last scrolled to, and the workspace's revision then.
    scrolled_to: (u64, u64),
    /// The NPC that it has shown last.
    npc: Option<String>,
}

/// Which ticks are in view, and where on screen.
#[derive(Clone, Copy)]
struct Axis {
    rect: Rect,
    first: f64,
    count: f64,
}

impl Axis {
    /// The left edge of a tick.
    fn x(self, tick: u64) -> f32 {
        self.rect.left() + ((tick as f64 - self.first) / self.count) as f32 * self.rect.width()
    }

    fn tick_at(self, x: f32) -> u64 {
        (self.first + f64::from((x - self.rect.left()) / self.rect.width()) * self.count) as u64
    }

    fn ticks(self) -> RangeInclusive<u64> {
        self.first as u64..=(self.first + self.count).ceil() as u64
    }
}

impl TimelinePanel {
    pub fn show(&mut self, ui: &mut Ui, workspace: &Workspace, run: Run, actions: &mut Actions) {
        let preview = run.preview;
        let scenario = preview.edited_scenario(workspace).filter(|_| preview.feed.is_none());
        let events = scenario.as_ref().map_or(&[][..], |scenario| &scenario.events);
        let (oldest, newest) = preview.span().into_inner();
        if newest == 0 && events.is_empty() {
            return empty(ui, &tr!("Press Step or Play, and each tick is listed here."));
        }

        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), LANES_HEIGHT), Sense::hover());
        let area = rect.with_min_x(rect.left() + TITLE_WIDTH);
        let response =
            named(ui.interact(area, ui.id().with("lanes"), Sense::CLICK | Sense::DRAG), &tr!("Timeline strip"));
        // Tick 0 is the state before anything has run. Past the last event there is room to drag it into.
        let last = events.iter().map(|event| event.tick.saturating_add(event.tick / 8 + 2)).fold(newest, u64::max);
        let now = preview.tick_number();
        let (last_tick, last_revision) = std::mem::replace(&mut self.scrolled_to, (now, workspace.revision()));
        let last_npc = std::mem::replace(&mut self.npc, preview.followed_name().map(str::to_owned));
        let has_moved = last_tick != now || last_npc != self.npc;
        let axis = self.place(&response, oldest.max(1)..=last, has_moved.then_some(now));

        let lanes = Lanes { painter: ui.painter_at(area), palette: theme::palette(ui), axis, run };
        lanes.paint(&ui.painter_at(rect));
        if let Some(pointer) = response.interact_pointer_pos() {
            let tick = axis.tick_at(pointer.x);
            let runs_on = tick > newest && preview.feed.is_none() && response.clicked();
            actions.push(if runs_on { PreviewAction::RunTo(tick) } else { PreviewAction::Seek(tick) });
        } else if let Some(text) = response.hover_pos().and_then(|pointer| lanes.text_at(axis.tick_at(pointer.x))) {
            response.on_hover_text_at_pointer(text);
        }
        track::show(ui, events, axis, run, actions);
        table::show(ui, axis.ticks(), has_moved || last_revision != workspace.revision(), run, actions);
    }

    /// Lets the wheel scroll and zoom within `all`, and brings the tick `to_reveal` into view.
    fn place(&mut self, response: &Response, all: RangeInclusive<u64>, to_reveal: Option<u64>) -> Axis {
        let width = f64::from(response.rect.width()).max(MIN_TICKS_SHOWN * USUAL_TICK_WIDTH);
        let [start, end] = [*all.start() as f64, *all.end() as f64 + 1.0];
        let limited = |count: f64| count.min(end - start).clamp(MIN_TICKS_SHOWN, width);
        let mut count = limited(self.zoom.unwrap_or(width / USUAL_TICK_WIDTH));
        if let Some(pointer) = response.hover_pos() {
            let (scroll, zoom) = response.ctx.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
            self.first_shown -= f64::from(scroll.x + scroll.y) / width * count;
            if zoom != 1.0 {
                let zoomed = limited(count / f64::from(zoom));
                self.first_shown += f64::from(pointer.x - response.rect.left()) / width * (count - zoomed);
                self.zoom = Some(zoomed);
                count = zoomed;
            }
        }
        if let Some(tick) = to_reveal.map(|tick| tick as f64) {
            self.first_shown = self.first_shown.clamp(tick + 1.0 - count * 0.9, tick);
        }
        self.first_shown = self.first_shown.min(end - count).max(start);
        Axis { rect: response.rect, first: self.first_shown, count }
    }
}

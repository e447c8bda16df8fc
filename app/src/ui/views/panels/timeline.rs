//! The run over time: a strip to scrub, and a table of what each tick did.

use egui::{Align2, FontId, Painter, Rangef, Rect, Sense, StrokeKind, Ui, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft::debug::AgentTick;
use regraft::{Event, NodeRef, NodeStatus};
use regraft_sandbox::debug::{Marks, notices};

use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::theme::{self, Icon, Palette};
use crate::ui::state::Run;
use crate::ui::views::parts::sentence;
use crate::ui::widgets::{Row, empty, named, rows, truncated_text};

/// A short run isn't stretched over the whole strip.
const MIN_TICKS_SHOWN: u64 = 12;
const MIN_BAR_WIDTH: f32 = 2.0;
/// The most calls, and the most notices, that a row lists.
const MAX_ITEMS_IN_ROW: usize = 12;

#[derive(Default)]
pub struct TimelinePanel {
    /// The tick that the table last scrolled to.
    scrolled_to: u64,
}

impl TimelinePanel {
    pub fn show(&mut self, ui: &mut Ui, run: Run, actions: &mut Actions) {
        let (oldest, last) = run.preview.span().into_inner();
        if last == 0 {
            return empty(ui, &tr!("Press Step or Play, and each tick is listed here."));
        }
        // Tick 0 is the state before anything has run.
        let first = oldest.max(1);
        let now = run.preview.tick_number();
        show_strip(ui, run, first, last, actions);
        let scroll_to = now.checked_sub(first).filter(|_| self.scrolled_to != now).map(|row| row as usize);
        self.scrolled_to = now;
        rows(ui, (last + 1 - first) as usize, scroll_to, |ui, row| {
            if let Some(tick) = run.preview.tick(first + row as u64) {
                show_row(ui, tick, run, actions);
            }
        });
    }
}

fn show_row(ui: &mut Ui, tick: &AgentTick, run: Run, actions: &mut Actions) {
    let describe =
        |node: &NodeRef, status| format!("{} {}", theme::status_glyph(status), run.node_text_at(node, Some(tick)));
    let calls = tick.events.iter().filter_map(|event| match event {
        Event::Called { node, status, .. } => Some(describe(node, *status)),
        _ => None,
    });
    let mut calls: Vec<String> = calls.take(MAX_ITEMS_IN_ROW).collect();
    if let Some(node) = running_built_in(tick) {
        calls.push(describe(&node, NodeStatus::Running));
    }
    let title = format!("{:<3} ·  {}", tick.number, calls.join("  "));
    let notices: Vec<String> =
        notices(tick).iter().take(MAX_ITEMS_IN_ROW).map(|notice| sentence::plain_text(notice, run)).collect();
    let icon = theme::palette(ui).status_icon(tick.status.map(Into::into).unwrap_or_default());
    let now = run.preview.tick_number();
    let row = Row::new(icon, &title)
        .detail(&notices.join(" · "))
        .faint(tick.number > now)
        .selected(tick.number == now)
        .show(ui);
    if row.clicked() {
        actions.push(PreviewAction::Seek(tick.number));
    }
}

/// The built-in node, such as a Wait, that a tick ended on when it left no game node running.
fn running_built_in(tick: &AgentTick) -> Option<NodeRef> {
    if tick.leaves().any(|(_, status)| status == NodeStatus::Running) {
        return None;
    }
    let tree = tick.view.trees.iter().rfind(|tree| !tree.running.is_empty())?;
    Some(NodeRef { tree: tree.tree.clone(), mount: tree.mount.clone(), id: tree.running.first()?.clone() })
}

/// Actions as bars, unsafe windows under them, and swaps and aborts above.
fn show_strip(ui: &mut Ui, run: Run, first: u64, last: u64, actions: &mut Actions) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::click_and_drag());
    let tick_width = rect.width() / (last + 1 - first).max(MIN_TICKS_SHOWN) as f32;
    let strip = Strip { painter: ui.painter_at(rect), palette: theme::palette(ui), rect, first, tick_width };
    let ticks = (first..=last).filter_map(|number| run.preview.tick(number));
    let ticks: Vec<_> = ticks.map(|tick| MarkedTick { number: tick.number, marks: Marks::of(tick) }).collect();
    strip.painter.rect_filled(rect, 4.0, strip.palette.field);
    strip.paint_actions(&ticks, run);
    strip.paint_unsafe_windows(&ticks);
    strip.paint_swaps_and_aborts(&ticks);
    strip.paint_cursor(run.preview.tick_number());

    let swap = format!("{} {}", icon::ARROWS_LEFT_RIGHT, tr!("swap"));
    let abort = format!("{} {}", icon::PROHIBIT, tr!("abort"));
    let legend = format!("{swap}   {abort}   {}", tr!("An amber line: not at a safe point"));
    if let Some(at) = named(response, &tr!("Timeline strip")).on_hover_text(legend).interact_pointer_pos() {
        let pointed = first as f32 + ((at.x - rect.left()) / tick_width).floor();
        actions.push(PreviewAction::Seek(pointed.max(0.0) as u64));
    }
}

struct MarkedTick<'a> {
    number: u64,
    marks: Marks<'a>,
}

struct Strip<'a> {
    painter: Painter,
    palette: &'a Palette,
    rect: Rect,
    /// The tick at the left edge.
    first: u64,
    tick_width: f32,
}

impl Strip<'_> {
    /// The left edge of a tick.
    fn x(&self, tick: u64) -> f32 {
        self.rect.left() + (tick - self.first) as f32 * self.tick_width
    }

    /// `ticks` must not be empty.
    fn x_range(&self, ticks: &[MarkedTick]) -> Rangef {
        Rangef::new(self.x(ticks[0].number), self.x(ticks[ticks.len() - 1].number + 1))
    }

    fn band(&self, x_range: Rangef, top: f32, height: f32) -> Rect {
        Rect::from_x_y_ranges(x_range, self.rect.top() + top..=self.rect.top() + top + height)
    }

    fn paint_actions(&self, ticks: &[MarkedTick], run: Run) {
        let Self { painter, palette, .. } = self;
        let is_same_bar =
            |tick: &MarkedTick, next: &MarkedTick| tick.marks.action == next.marks.action && !next.marks.starts;
        let mut taken_until = f32::MIN;
        for bar in ticks.chunk_by(is_same_bar) {
            let Rangef { min, max } = self.x_range(bar);
            // Of the bars that are too short to tell apart, the first stands for all.
            let Some(action) = bar[0].marks.action.filter(|_| max > taken_until) else { continue };
            let left = min.max(taken_until);
            taken_until = max.max(left + MIN_BAR_WIDTH);
            let area = self.band(Rangef::new(left, taken_until), 15.0, 19.0).shrink2(vec2(0.5, 0.0));
            painter.rect_filled(area, 3.0, palette.raised.lerp_to_gamma(palette.accent, 0.3));
            if area.width() > 24.0 {
                let text = run.node_text_at(action, run.preview.tick(bar[0].number));
                let galley = truncated_text(painter, text, 11.0, palette.strong, area.width() - 5.0);
                painter.galley(area.min + vec2(3.0, 2.0), galley, palette.strong);
            }
        }
    }

    fn paint_unsafe_windows(&self, ticks: &[MarkedTick]) {
        for window in ticks.chunk_by(|tick, next| tick.marks.is_unsafe == next.marks.is_unsafe) {
            if window[0].marks.is_unsafe {
                self.painter.rect_filled(self.band(self.x_range(window), 35.0, 4.0), 1.0, self.palette.running);
            }
        }
    }

    /// A glyph that would overlap the one before it is left out.
    fn paint_swaps_and_aborts(&self, ticks: &[MarkedTick]) {
        let mut taken_until = f32::MIN;
        for tick in ticks {
            let Icon { glyph, color } = if tick.marks.swapped {
                Icon::new(icon::ARROWS_LEFT_RIGHT, self.palette.success)
            } else if tick.marks.aborted {
                Icon::new(icon::PROHIBIT, self.palette.aborted)
            } else {
                continue;
            };
            let at = pos2(self.x(tick.number) + self.tick_width / 2.0, self.rect.top() + 7.5);
            if at.x > taken_until {
                taken_until =
                    self.painter.text(at, Align2::CENTER_CENTER, glyph, FontId::proportional(13.0), color).right();
            }
        }
    }

    fn paint_cursor(&self, now: u64) {
        let x_range = if now < self.first {
            Rangef::point(self.rect.left() + 1.0)
        } else {
            Rangef::new(self.x(now), self.x(now + 1))
        };
        self.painter.rect_stroke(self.band(x_range, 1.0, 40.0), 3.0, (1.5, self.palette.strong), StrokeKind::Middle);
    }
}

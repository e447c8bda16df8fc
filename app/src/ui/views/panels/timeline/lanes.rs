//! Paints the timeline's ruler, and its lanes of branches and actions.

use egui::{Align2, Color32, FontId, Painter, Rangef, Rect, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft::debug::AgentTick;
use regraft::{Event, NodeRef};
use regraft_sandbox::debug::{Activity, Marks};

use super::Axis;
use crate::ui::look::theme::{Icon, Palette};
use crate::ui::state::Run;
use crate::ui::widgets::truncated_text;

pub const TITLE_WIDTH: f32 = 48.0;
pub const LANES_HEIGHT: f32 = 86.0;
/// Each lane's top and bottom, from the top of them all.
const RULER: Rangef = Rangef { min: 0.0, max: 14.0 };
pub const EVENTS: Rangef = Rangef { min: 14.0, max: 33.0 };
const BRANCHES: Rangef = Rangef { min: 35.0, max: 53.0 };
const ACTIONS: Rangef = Rangef { min: 55.0, max: 73.0 };
const MARKS: Rangef = Rangef { min: 74.0, max: 86.0 };
/// A large tree is searched only this far for a colour.
const MAX_COLOURED_NAMES: usize = 50;

pub struct Lanes<'a> {
    pub painter: Painter,
    pub palette: &'a Palette,
    pub axis: Axis,
    pub run: Run<'a>,
}

/// What the lanes show of one tick.
struct Moment<'a> {
    tick: &'a AgentTick,
    branch: Option<&'a str>,
    action: Option<NodeRef>,
    marks: Marks<'a>,
}

impl Moment<'_> {
    fn starts_action(&self) -> bool {
        self.tick
            .events
            .iter()
            .any(|event| matches!(event, Event::Entered { node } if Some(node) == self.action.as_ref()))
    }
}

impl<'a> Lanes<'a> {
    fn moment(&self, number: u64) -> Option<Moment<'a>> {
        let tick = self.run.preview.tick(number)?;
        let activity = Activity::of(tick, self.run.preview.versions_at(number).next()?);
        let marks = Marks::of(tick);
        let branch = activity.as_ref().and_then(|activity| activity.branch);
        let action = activity.map(|activity| activity.leaf.0).or(marks.action.cloned());
        Some(Moment { tick, branch, action, marks })
    }

    fn action_text(&self, moment: &Moment) -> Option<String> {
        Some(self.run.node_text_at(moment.action.as_ref()?, Some(moment.tick)))
    }

    /// What the lanes hold at a tick, in words.
    pub fn text_at(&self, number: u64) -> Option<String> {
        let moment = self.moment(number)?;
        let mut parts = vec![tr!("Tick {0}", number)];
        parts.extend(moment.branch.map(str::to_owned));
        parts.extend(self.action_text(&moment));
        parts.extend(moment.marks.is_unsafe.then(|| tr!("Not at a safe point")));
        parts.extend(moment.marks.swapped.then(|| tr!("swap")));
        parts.extend(moment.marks.aborted.then(|| tr!("abort")));
        Some(parts.join(" · "))
    }

    /// `margin` reaches to the left of the lanes, for their titles.
    pub fn paint(&self, margin: &Painter) {
        for (lane, title) in [(EVENTS, tr!("Events")), (BRANCHES, tr!("Branch")), (ACTIONS, tr!("Action"))] {
            let band = self.band(self.axis.rect.x_range(), lane);
            self.painter.rect_filled(band, 3.0, self.palette.field);
            margin.text(
                band.left_center() - vec2(TITLE_WIDTH, 0.0),
                Align2::LEFT_CENTER,
                title,
                FontId::proportional(11.5),
                self.palette.dim,
            );
        }
        self.paint_ruler();
        let moments: Vec<_> = self.axis.ticks().filter_map(|number| self.moment(number)).collect();
        for bar in moments.chunk_by(|moment, next| moment.branch == next.branch) {
            if let Some(name) = bar[0].branch {
                self.paint_bar(bar, BRANCHES, self.color_of(&bar[0]), 0.4, || name.to_owned());
            }
        }
        for bar in moments.chunk_by(|moment, next| moment.action == next.action && !next.starts_action()) {
            if bar[0].action.is_some() {
                let color = if bar[0].branch.is_some() { self.color_of(&bar[0]) } else { self.palette.accent };
                self.paint_bar(bar, ACTIONS, color, 0.22, || self.action_text(&bar[0]).unwrap_or_default());
            }
        }
        for window in moments.chunk_by(|moment, next| moment.marks.is_unsafe == next.marks.is_unsafe) {
            if window[0].marks.is_unsafe {
                let line = Rangef::new(ACTIONS.max - 2.5, ACTIONS.max);
                self.painter.rect_filled(self.band(self.x_range(window), line), 1.0, self.palette.running);
            }
        }
        self.paint_swaps_and_aborts(&moments);
        self.paint_cursor();
    }

    /// The main tree's named nodes take the colours in turn, so that neighbouring branches differ.
    fn color_of(&self, moment: &Moment) -> Color32 {
        let sources = self.run.preview.versions_at(moment.tick.number).next();
        let main = moment.tick.view.trees.first().and_then(|copy| sources?.tree(&copy.tree));
        let named = main.into_iter().flat_map(|tree| tree.nodes()).filter(|node| !node.name.is_empty());
        let place = named.take(MAX_COLOURED_NAMES).position(|node| Some(&*node.name) == moment.branch);
        self.palette.hue(place.or(moment.branch.map(str::len)).unwrap_or_default())
    }

    fn band(&self, x_range: Rangef, lane: Rangef) -> Rect {
        let top = self.axis.rect.top();
        Rect::from_x_y_ranges(x_range, top + lane.min..=top + lane.max)
    }

    /// `moments` must not be empty.
    fn x_range(&self, moments: &[Moment]) -> Rangef {
        let end = self.axis.x(moments[moments.len() - 1].tick.number + 1);
        Rangef::new(self.axis.x(moments[0].tick.number), end).intersection(self.axis.rect.x_range())
    }

    /// Tick numbers at round steps, about 60 points apart.
    fn paint_ruler(&self) {
        let least = self.axis.count * 60.0 / f64::from(self.axis.rect.width());
        let step = [1, 2, 5, 10, 20, 50, 100].into_iter().find(|&step| step as f64 >= least).unwrap_or(200);
        for tick in self.axis.ticks().filter(|tick| tick % step == 0) {
            let mark = self.band(Rangef::point(self.axis.x(tick)), RULER);
            self.painter.vline(mark.left(), mark.top() + 4.0..=mark.bottom(), (1.0, self.palette.wire));
            self.painter.text(
                mark.left_center() + vec2(3.0, 0.0),
                Align2::LEFT_CENTER,
                tick,
                FontId::proportional(10.5),
                self.palette.dim,
            );
        }
    }

    fn paint_bar(
        &self,
        moments: &[Moment],
        lane: Rangef,
        color: Color32,
        strength: f32,
        text: impl FnOnce() -> String,
    ) {
        let Self { painter, palette, .. } = self;
        let area = self.band(self.x_range(moments), lane);
        let gap = (area.width() / 6.0).min(0.5);
        painter.rect_filled(area.shrink2(vec2(gap, 0.0)), 3.0, palette.raised.lerp_to_gamma(color, strength));
        if area.width() > 26.0 {
            let galley = truncated_text(painter, text(), 11.0, palette.strong, area.width() - 5.0);
            painter.galley(pos2(area.left() + 3.0, area.center().y - galley.size().y / 2.0), galley, palette.strong);
        }
    }

    /// A glyph that would overlap the one before it is left out.
    fn paint_swaps_and_aborts(&self, moments: &[Moment]) {
        let mut taken_until = f32::MIN;
        for moment in moments {
            let Icon { glyph, color } = if moment.marks.swapped {
                Icon::new(icon::ARROWS_LEFT_RIGHT, self.palette.success)
            } else if moment.marks.aborted {
                Icon::new(icon::PROHIBIT, self.palette.aborted)
            } else {
                continue;
            };
            let at = self.band(self.x_range(std::slice::from_ref(moment)), MARKS).center();
            if at.x > taken_until {
                taken_until =
                    self.painter.text(at, Align2::CENTER_CENTER, glyph, FontId::proportional(12.0), color).right();
            }
        }
    }

    /// A line at the end of the tick that is showing.
    fn paint_cursor(&self) {
        let area = self.axis.rect;
        let x = self.axis.x(self.run.preview.tick_number() + 1);
        if area.x_range().expand(1.0).contains(x) {
            self.painter.vline(area.x_range().shrink(1.0).clamp(x), area.y_range(), (1.5, self.palette.strong));
        }
    }
}

//! Lays out a state machine: its states in a row, and above them each transition as a card on an arrow.
//!
//! ```text
//!            State machine
//!    ┌─────────────┘
//!    │ ┌─[To Flee]─┐
//!    │ │           ▼
//!    Idle        Flee
//! ```
//!
//! Each card stands in a gap between two states' columns, so that no arrow runs through it.

use std::ops::RangeInclusive;

use emath::{Pos2, Rect, Vec2, pos2, vec2};

use super::arrange::{Listing, SIBLING_GAP};
use super::outline::Outline;
use super::{LEVEL_GAP, Layout};
use crate::model::kinds::Kinds;
use crate::model::transitions::ends;

/// Between two rows of cards, and below the lowest.
const LANE_GAP: f32 = 12.0;
/// Between a card and the arrows' legs on either side of it.
const CARD_MARGIN: f32 = 14.0;
/// Between two legs on one state, and from its middle to the first.
const LEG_STEP: f32 = 10.0;
/// Around all the states and cards.
const FRAME_MARGIN: f32 = 8.0;

/// What a node is to the state machine above it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum InMachine {
    #[default]
    No,
    State {
        is_first: bool,
    },
    Transition {
        from: Option<Leg>,
        to: Option<Leg>,
    },
}

/// Where an arrow meets a state.
#[derive(Clone, Copy, PartialEq)]
pub struct Leg {
    pub state: usize,
    /// From the middle of the state's top edge.
    offset: f32,
}

/// A transition, while its place is being worked out. States and gaps are numbered together from the left: gap 0,
/// state 1, gap 2, and so on.
struct Card {
    index: usize,
    ends: [Option<usize>; 2],
    gap: usize,
    lane: usize,
}

impl Card {
    fn span(&self) -> RangeInclusive<usize> {
        let columns = || self.ends.into_iter().flatten().chain([self.gap]);
        columns().min().unwrap_or_default()..=columns().max().unwrap_or_default()
    }
}

impl Layout {
    /// Notes which children of a `machine` are states, and which states each of the others joins.
    pub(super) fn mark_states(&mut self, machine: usize, kinds: &Kinds) {
        let children: Vec<usize> = self.children(machine).collect();
        let states: Vec<usize> =
            children.iter().copied().filter(|&child| !kinds.traits(&self.nodes[child].node).is_transition).collect();
        let first = states.iter().copied().find(|&state| !self.nodes[state].node.disabled);
        for child in children {
            let leg = |id: Option<&str>| {
                let holds_it = |&state: &usize| self.nodes[state].node.descendants().any(|node| Some(&*node.id) == id);
                Some(Leg { state: states.iter().copied().find(holds_it)?, offset: 0.0 })
            };
            self.nodes[child].in_machine = match ends(&self.nodes[child].node, kinds) {
                Some([from, to]) => InMachine::Transition { from: leg(from), to: leg(to) },
                None => InMachine::State { is_first: Some(child) == first },
            };
        }
    }

    pub fn is_transition(&self, index: usize) -> bool {
        matches!(self.nodes[index].in_machine, InMachine::Transition { .. })
    }

    /// Whether it is a state machine whose children are showing.
    pub fn is_machine(&self, index: usize) -> bool {
        self.children(index).next().is_some_and(|child| self.nodes[child].in_machine != InMachine::No)
    }

    pub(super) fn arrange_machine(&mut self, children: &[usize], size: Vec2, listing: Listing, outline: &mut Outline) {
        let states: Vec<usize> = children.iter().copied().filter(|&child| !self.is_transition(child)).collect();
        let cards = self.cards(children, &states);
        let reaches = self.spread_legs(&cards, &states);
        let room_in = |layout: &Self, gap: usize| {
            let widths = cards.iter().filter(|card| card.gap == gap).map(|card| layout.nodes[card.index].rect.width());
            widths.reduce(f32::max).map_or(0.0, |width| width + 2.0 * CARD_MARGIN)
        };

        // From left to right, with the first state at 0.
        let mut row = Outline::default();
        let mut gap_middles = Vec::new();
        let mut x = 0.0_f32;
        let mut legs_end = -room_in(self, 0) - reaches.first().unwrap_or(&0.0);
        let left = legs_end;
        for (position, (&state, reach)) in states.iter().zip(reaches).enumerate() {
            let state_outline = self.arrange(state, listing);
            x = row.clearance(&state_outline, SIBLING_GAP).max(legs_end + room_in(self, 2 * position) + reach).round();
            row.add_beside(&state_outline, x);
            self.nodes[state].tidy_place = vec2(x, 0.0);
            gap_middles.push((legs_end + x - reach) / 2.0);
            legs_end = x + reach;
        }
        let right = legs_end + room_in(self, 2 * states.len());
        gap_middles.push((legs_end + right) / 2.0);

        let card_height = cards.iter().map(|card| self.nodes[card.index].rect.height()).fold(0.0, f32::max);
        let lane_count = cards.iter().map(|card| card.lane + 1).max().unwrap_or(0);
        let top = size.y + LEVEL_GAP + lane_count as f32 * (card_height + LANE_GAP) + LANE_GAP / 2.0;
        let shift = vec2(-(x / 2.0).round(), top);
        for &state in &states {
            self.nodes[state].tidy_place += shift;
        }
        for card in &cards {
            let middle = top - (card.lane + 1) as f32 * (card_height + LANE_GAP) - LANE_GAP / 2.0 + card_height / 2.0;
            let placed = &mut self.nodes[card.index];
            placed.tidy_place = vec2(gap_middles[card.gap / 2] + shift.x, middle - placed.rect.height() / 2.0).round();
        }
        outline.add_below(&row, shift);
        let lanes = Rect::from_min_max(pos2(left + shift.x, size.y + 8.0), pos2(right + shift.x, top));
        let state_rect = |&state: &usize| {
            self.nodes[state]
                .rect
                .translate(self.nodes[state].tidy_place - vec2(self.nodes[state].rect.width() / 2.0, 0.0))
        };
        outline.add_rect(states.iter().map(state_rect).fold(lanes, Rect::union).expand2(vec2(FRAME_MARGIN, 0.0)));
    }

    /// Gives each transition its gap, and the lowest lane in which it has room. Short arrows choose first.
    fn cards(&self, children: &[usize], states: &[usize]) -> Vec<Card> {
        let column =
            |leg: Option<Leg>| Some(2 * states.iter().position(|&state| Some(state) == leg.map(|leg| leg.state))? + 1);
        let mut cards = Vec::new();
        for &index in children {
            let InMachine::Transition { from, to } = self.nodes[index].in_machine else { continue };
            let ends = [column(from), column(to)];
            let gap = match ends {
                [Some(from), Some(to)] if from >= to => to + 1,
                [_, Some(to)] => to - 1,
                [Some(from), None] => from + 1,
                [None, None] => 2 * states.len(),
            };
            cards.push(Card { index, ends, gap, lane: 0 });
        }
        cards.sort_by_key(|card| card.span().count());
        for next in 0..cards.len() {
            let span = cards[next].span();
            let overlaps = |other: &&Card| other.span().start() <= span.end() && span.start() <= other.span().end();
            // Two that meet at a state stay on their own sides of it.
            let only_meets = |other: &Card| {
                let meets_at = |end: &usize, start: &usize| end == start && end % 2 == 1;
                meets_at(other.span().end(), span.start()) || meets_at(span.end(), other.span().start())
            };
            let taken: Vec<usize> = cards[..next]
                .iter()
                .filter(overlaps)
                .filter(|other| !only_meets(other))
                .map(|other| other.lane)
                .collect();
            cards[next].lane = (0..).find(|lane| !taken.contains(lane)).unwrap_or_default();
        }
        cards
    }

    /// Gives each leg its own place on its state, with those of higher lanes further in. Gives how far each state's
    /// legs reach from its middle.
    fn spread_legs(&mut self, cards: &[Card], states: &[usize]) -> Vec<f32> {
        let mut counts = vec![[0.0_f32; 2]; states.len()];
        let mut highest_first: Vec<&Card> = cards.iter().collect();
        highest_first.sort_by_key(|card| std::cmp::Reverse(card.lane));
        for card in highest_first {
            let [from, to] = card.ends.map(|column| {
                let column = column?;
                let is_on_right = card.gap > column;
                let count = &mut counts[column / 2][usize::from(is_on_right)];
                *count += 1.0;
                let state = states[column / 2];
                let reach = (*count * LEG_STEP).min(self.nodes[state].rect.width() / 2.0 - 4.0);
                Some(Leg { state, offset: if is_on_right { reach } else { -reach } })
            });
            self.nodes[card.index].in_machine = InMachine::Transition { from, to };
        }
        counts.into_iter().map(|[left, right]| left.max(right) * LEG_STEP).collect()
    }

    /// The corners of a transition's arrow: from its first state to its card, and from there to its second.
    pub fn arrow(&self, index: usize, shift: impl Fn(usize) -> Vec2) -> [Option<[Pos2; 3]>; 2] {
        let InMachine::Transition { from, to } = self.nodes[index].in_machine else { return [None; 2] };
        let card = self.nodes[index].rect.translate(shift(index));
        // One that leads back to its own state comes and goes on the same side.
        let spread = if from.map(|leg| leg.state) == to.map(|leg| leg.state) { 5.0 } else { 0.0 };
        let towards_card = |leg: Leg, y: f32| {
            let foot = self.nodes[leg.state].rect.center_top() + shift(leg.state) + vec2(leg.offset, 0.0);
            let knee = pos2(foot.x, y);
            [foot, knee, card.clamp(knee)]
        };
        let onward =
            to.map(|leg| towards_card(leg, card.center().y + spread)).map(|[foot, knee, edge]| [edge, knee, foot]);
        [from.map(|leg| towards_card(leg, card.center().y - spread)), onward]
    }

    /// The area that holds a machine's states and transitions.
    pub fn machine_frame(&self, machine: usize, shift: impl Fn(usize) -> Vec2) -> Rect {
        let rects = self.children(machine).map(|child| self.nodes[child].rect.translate(shift(child)));
        rects.fold(Rect::NOTHING, Rect::union).expand(FRAME_MARGIN)
    }
}

/// The triangle at the end of an arrow, which comes from `before` to `tip`.
pub fn arrowhead(before: Pos2, tip: Pos2, length: f32) -> [Pos2; 3] {
    let back = (before - tip).normalized() * length;
    [tip, tip + back + back.rot90() * 0.5, tip + back - back.rot90() * 0.5]
}

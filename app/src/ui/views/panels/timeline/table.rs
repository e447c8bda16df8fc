//! What the timeline's ticks did, in words. Ticks in which nothing new happened share a row.

use std::ops::RangeInclusive;

use egui::Ui;
use regraft::debug::AgentTick;
use regraft::{NodeRef, NodeStatus};
use regraft_sandbox::debug::{has_notices, notices, worthwhile_calls};

use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::theme;
use crate::ui::state::Run;
use crate::ui::widgets::{Row, rows};

/// The most calls, and the most notices, that a row lists.
const MAX_ITEMS_IN_ROW: usize = 12;

/// Ticks that did the same.
struct Stretch<'a> {
    first: &'a AgentTick,
    last: u64,
    calls: Vec<(NodeRef, NodeStatus)>,
}

pub fn show(ui: &mut Ui, ticks: RangeInclusive<u64>, scrolls_to_now: bool, run: Run, actions: &mut Actions) {
    let mut stretches: Vec<Stretch> = Vec::new();
    for tick in ticks.filter_map(|number| run.preview.tick(number)) {
        let calls = calls_of(tick);
        match stretches.last_mut() {
            Some(last) if last.calls == calls && last.first.status == tick.status && !has_notices(tick) => {
                last.last = tick.number
            }
            _ => stretches.push(Stretch { first: tick, last: tick.number, calls }),
        }
    }
    let now = run.preview.tick_number();
    let scroll_to = stretches.iter().position(|stretch| stretch.last >= now).filter(|_| scrolls_to_now);
    rows(ui, stretches.len(), scroll_to, |ui, row| show_row(ui, &stretches[row], run, actions));
}

/// The game's nodes that a tick called, and the built-in one, such as a Wait, that it ended on instead.
fn calls_of(tick: &AgentTick) -> Vec<(NodeRef, NodeStatus)> {
    let called = worthwhile_calls(tick).into_iter().take(MAX_ITEMS_IN_ROW);
    let mut calls: Vec<_> = called.map(|(node, status)| (node.clone(), status)).collect();
    if !tick.leaves().any(|(_, status)| status == NodeStatus::Running)
        && let Some(copy) = tick.view.trees.iter().rfind(|copy| !copy.running.is_empty())
    {
        let node = NodeRef { tree: copy.tree.clone(), mount: copy.mount.clone(), id: copy.running[0].clone() };
        calls.push((node, NodeStatus::Running));
    }
    calls
}

fn show_row(ui: &mut Ui, stretch: &Stretch, run: Run, actions: &mut Actions) {
    let tick = stretch.first;
    let describe = |(node, status): &(NodeRef, NodeStatus)| {
        format!("{} {}", theme::status_glyph(*status), run.node_text_at(node, Some(tick)))
    };
    let calls: Vec<String> = stretch.calls.iter().map(describe).collect();
    let numbers = if stretch.last == tick.number {
        tick.number.to_string()
    } else {
        format!("{}–{}", tick.number, stretch.last)
    };
    let idle = tick.status.map(|status| theme::status_word(status.into())).unwrap_or_default();
    let title = format!("{numbers:<3} ·  {}", if calls.is_empty() { idle } else { calls.join("  ") });
    let notices: Vec<String> =
        notices(tick).iter().take(MAX_ITEMS_IN_ROW).map(|notice| run.sentence_text(notice)).collect();
    let icon = theme::palette(ui).status_icon(tick.status.map(Into::into).unwrap_or_default());
    let now = run.preview.tick_number();
    let row = Row::new(icon, &title)
        .detail(&notices.join(" · "))
        .faint(tick.number > now)
        .selected((tick.number..=stretch.last).contains(&now))
        .show(ui);
    if row.clicked() {
        actions.push(PreviewAction::Seek(tick.number));
    }
}

//! The run over time: a strip to scrub, and a table of what each tick did.

use egui::{Align2, FontId, Rangef, Rect, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft::{Event, NodeRef, NodeStatus};
use regraft_sandbox::AgentTick;
use regraft_sandbox::debug::{Marks, notices};

use crate::ui::widgets::{Row, empty, named, rows, sentence};
use crate::ui::{Editor, theme};

/// A short run isn't stretched over the whole strip.
const MIN_TICKS_SHOWN: u64 = 12;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let run = &editor.preview;
    if *run.span().end() == 0 {
        return empty(ui, &tr!("Press Step or Play, and each tick is listed here."));
    }
    let (first, now, palette) = (*run.span().start().max(&1), run.tick_number(), theme::palette(ui));
    let mut sought = strip(ui, editor, first);
    let scroll_to = now.checked_sub(first).filter(|_| editor.panels.tabled != now).map(|row| row as usize);
    rows(ui, (run.span().end() + 1 - first) as usize, scroll_to, |ui, row| {
        let Some(tick) = run.tick(first + row as u64) else {
            return;
        };
        let status = tick.status.map(Into::into).unwrap_or_default();
        let calls = tick.events.iter().filter_map(|event| match event {
            Event::Called { node, status, .. } => {
                Some(format!("{} {}", theme::status_look(*status).0, editor.node_text_at(node, Some(tick))))
            }
            _ => None,
        });
        let resting = resting_on(tick).map(|node| {
            format!("{} {}", theme::status_look(NodeStatus::Running).0, editor.node_text_at(&node, Some(tick)))
        });
        let title = format!("{:<3} ·  {}", tick.number, calls.take(12).chain(resting).collect::<Vec<_>>().join("  "));
        let detail =
            notices(tick).iter().take(12).map(|it| sentence::plain(editor, it)).collect::<Vec<_>>().join(" · ");
        let row = Row::new(theme::status_look(status).0, palette.status(status), &title)
            .detail(&detail)
            .faint(tick.number > now);
        sought = sought.or(row.selected(tick.number == now).show(ui).clicked().then_some(tick.number));
    });
    editor.panels.tabled = now;
    sought.into_iter().for_each(|tick| editor.preview.seek(tick));
}

/// The built-in node, such as a Wait, that a tick ended on when it left no game node running.
fn resting_on(tick: &AgentTick) -> Option<NodeRef> {
    let is_acting = tick.leaves().any(|(_, status)| status == NodeStatus::Running);
    let tree = tick.view.trees.iter().rfind(|tree| !tree.running.is_empty()).filter(|_| !is_acting)?;
    Some(NodeRef { tree: tree.tree.clone(), mount: tree.mount.clone(), id: tree.running.first()?.clone() })
}

/// Actions as bars, unsafe windows under them, and swaps and aborts above. Gives the tick that was pointed at.
fn strip(ui: &mut Ui, editor: &Editor, first: u64) -> Option<u64> {
    let run = &editor.preview;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 42.0), Sense::click_and_drag());
    let (palette, painter, last) = (theme::palette(ui), ui.painter_at(rect), *run.span().end());
    let width = rect.width() / (last + 1 - first).max(MIN_TICKS_SHOWN) as f32;
    let span = |from: u64, to: u64| {
        Rangef::new(rect.left() + (from - first) as f32 * width, rect.left() + (to + 1 - first) as f32 * width)
    };
    let band =
        |x: Rangef, top: f32, height: f32| Rect::from_x_y_ranges(x, rect.top() + top..=rect.top() + top + height);
    painter.rect_filled(rect, 4.0, palette.field);
    let ticks = (first..=last).filter_map(|number| run.tick(number));
    let marks: Vec<_> = ticks.map(|tick| (tick.number, Marks::of(tick))).collect();
    // Ticks that share a pixel are drawn as one.
    let is_same_pixel = |a: u64, b: u64| span(a, a).min as i32 == span(b, b).min as i32;
    for bar in
        marks.chunk_by(|(a, one), (b, next)| is_same_pixel(*a, *b) || (one.action == next.action && !next.starts))
    {
        let (Some(action), area) =
            (bar[0].1.action, band(span(bar[0].0, bar[bar.len() - 1].0), 15.0, 19.0).shrink2(vec2(0.5, 0.0)))
        else {
            continue;
        };
        painter.rect_filled(area, 3.0, palette.raised.lerp_to_gamma(palette.accent, 0.3));
        if area.width() > 24.0 {
            let mut job = egui::text::LayoutJob::simple_singleline(
                editor.node_text_at(action, run.tick(bar[0].0)),
                FontId::proportional(11.0),
                palette.strong,
            );
            job.wrap = egui::text::TextWrapping::truncate_at_width(area.width() - 5.0);
            painter.galley(area.min + vec2(3.0, 2.0), painter.layout_job(job), palette.strong);
        }
    }
    for window in marks.chunk_by(|(_, one), (_, next)| one.is_unsafe == next.is_unsafe).filter(|it| it[0].1.is_unsafe) {
        painter.rect_filled(band(span(window[0].0, window[window.len() - 1].0), 35.0, 4.0), 1.0, palette.running);
    }
    let mut taken_until = f32::MIN;
    for (number, marks) in marks.iter().filter(|(_, marks)| marks.swapped || marks.aborted) {
        let (x, (glyph, color)) = (
            span(*number, *number).center(),
            if marks.swapped { (icon::ARROWS_LEFT_RIGHT, palette.success) } else { (icon::PROHIBIT, palette.aborted) },
        );
        if x > taken_until {
            taken_until = painter
                .text(pos2(x, rect.top() + 7.5), Align2::CENTER_CENTER, glyph, FontId::proportional(13.0), color)
                .right();
        }
    }
    let now = run.tick_number();
    let cursor = if now < first { Rangef::point(rect.left() + 1.0) } else { span(now, now) };
    painter.rect_stroke(band(cursor, 1.0, 40.0), 3.0, (1.5, palette.strong), egui::StrokeKind::Middle);
    let legend = format!(
        "{} {}   {} {}   {}",
        icon::ARROWS_LEFT_RIGHT,
        tr!("swap"),
        icon::PROHIBIT,
        tr!("abort"),
        tr!("An amber line: not at a safe point")
    );
    let response = named(response, &tr!("Timeline strip")).on_hover_text(legend);
    response.interact_pointer_pos().map(|at| (first as f32 + ((at.x - rect.left()) / width).floor()).max(0.0) as u64)
}

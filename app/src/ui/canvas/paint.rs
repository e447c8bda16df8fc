//! Paints the tree, and what is said on top of it.

use std::collections::{HashMap, HashSet};

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rangef, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
    WidgetType, vec2,
};
use egui_graph::edge::EdgeShape;
use egui_phosphor::regular as icon;
use regraft::{Event, NodeStatus};
use regraft_formats::{Problem, Role};
use regraft_sandbox::debug::Breakpoint;

use super::Frame;
use super::gestures::{Feedback, inlet, outlet};
use super::node::{self, Look, MIN_TEXT_ZOOM};
use crate::model::layout::{Placed, START};
use crate::ui::Editor;
use crate::ui::theme::{self, Palette};

/// Dots that move with the tree, as one mesh. Every other one goes when they come too close.
fn grid(frame: &Frame, color: Color32) -> Mesh {
    let (origin, mut step, mut mesh) = (frame.to_screen * Pos2::ZERO, 32.0 * frame.to_screen.scaling, Mesh::default());
    step *= (24.0 / step).log2().ceil().max(0.0).exp2();
    let along = |range: Rangef, origin: f32| {
        let first = range.min + (origin - range.min).rem_euclid(step);
        (0..=(range.span() / step) as u16).map(move |index| (first + f32::from(index) * step).round())
    };
    for x in along(frame.screen.x_range(), origin.x) {
        for y in along(frame.screen.y_range(), origin.y) {
            mesh.add_colored_rect(Rect::from_min_size(Pos2::new(x, y), Vec2::splat(1.0)), color);
        }
    }
    mesh
}

pub fn tree(ui: &Ui, painter: &Painter, editor: &Editor, frame: &Frame, feedback: &Feedback) {
    let (palette, layout, scale) = (theme::palette(ui), frame.layout, frame.to_screen.scaling);
    let selection: HashSet<&str> = editor.tab().iter().flat_map(|tab| &tab.selection).map(String::as_str).collect();
    let mut is_moving = vec![false; layout.nodes.len()];
    for index in selection.iter().filter_map(|id| layout.index_of(id)).filter(|_| feedback.shift != Vec2::ZERO) {
        is_moving[index..layout.nodes[index].end].fill(true);
    }
    let shift = |index: usize| if is_moving[index] { feedback.shift } else { Vec2::ZERO };
    let on_screen = |index: usize| frame.to_screen * layout.nodes[index].rect.translate(shift(index));
    let mount = editor.mount(frame.open).filter(|_| editor.preview.tick_number() > 0);
    let statuses = mount.as_ref().and_then(|mount| editor.preview.statuses().in_tree(mount, &frame.open.name().into()));
    let status = |placed: &Placed| {
        statuses.filter(|_| !placed.is_off).map(|all| all.get(placed.node.id.as_str()).copied().unwrap_or_default())
    };
    let changed = |placed: &Placed| {
        Some(palette.change(editor.panels.comparison.as_ref()?.by_node.get(&placed.node.id)?.first()?.0).1)
    };

    painter.add(grid(frame, ui.visuals().noninteractive().bg_stroke.color));
    for (note, rect) in &frame.notes {
        let is_selected = selection.contains(note.id.as_str());
        node::paint_note(
            painter,
            frame.to_screen * rect.translate(if is_selected { feedback.shift } else { Vec2::ZERO }),
            scale,
            note,
            is_selected,
            palette,
        );
    }
    let area = (frame.to_screen.inverse() * frame.screen.expand(12.0)).expand2(feedback.shift.abs());
    let wires = layout
        .near(area)
        .filter_map(|index| Some((index, layout.wire(index, shift)?.map(|corner| frame.to_screen * corner))));
    let wires = wires.filter(|(_, corners)| frame.screen.intersects(Rect::from_points(corners)));
    let visible = || layout.near(area).filter(|&index| frame.screen.expand(12.0).intersects(on_screen(index)));

    if scale < MIN_TEXT_ZOOM {
        let mut far = FarView::default();
        for (_, corners) in wires {
            let long = corners.windows(2).filter(|pair| pair[0].distance_sq(pair[1]) > 2.0);
            long.for_each(|pair| far.add(Rect::from_two_pos(pair[0], pair[1]).expand(0.5), palette.line));
        }
        visible().for_each(|index| {
            far.add(on_screen(index).expand(0.3), palette.category(layout.nodes[index].category).gamma_multiply(0.55))
        });
        // The few that stand out go on top, and are found from their own lists.
        let active = statuses
            .into_iter()
            .flatten()
            .filter(|(_, it)| **it != NodeStatus::Ready)
            .map(|(id, it)| (&**id, palette.status(*it)));
        let changes = editor
            .panels
            .comparison
            .iter()
            .flat_map(|it| &it.by_node)
            .filter_map(|(id, it)| Some((id.as_str(), palette.change(it.first()?.0).1)));
        for (id, color) in active.chain(changes).chain(selection.iter().map(|&id| (id, palette.accent))) {
            layout.index_of(id).into_iter().for_each(|index| far.add(on_screen(index).expand(1.0), color));
        }
        painter.add(far.mesh);
        return gesture(painter, frame, feedback, palette);
    }

    let mut wires: Vec<_> = wires.collect();
    // The active path goes on top where wires are shared.
    wires.sort_by_key(|(index, _)| {
        status(&layout.nodes[*index]).map(|it| (it == NodeStatus::Running, it != NodeStatus::Ready))
    });
    for (index, corners) in wires {
        let stroke = match status(&layout.nodes[index]) {
            Some(NodeStatus::Running) => Stroke::new(2.6 * scale, palette.running),
            Some(NodeStatus::Ready) | None => Stroke::new(1.2, palette.wire),
            Some(other) => Stroke::new(1.5, palette.status(other).lerp_to_gamma(palette.wire, 0.35)),
        };
        painter.add(Shape::line(rounded(corners, 6.0 * scale), stroke));
    }
    let start = Rect::from_center_size(frame.to_screen * START, vec2(46.0, 18.0) * scale);
    painter.rect(start, 9.0 * scale, palette.panel, (1.0, palette.wire), StrokeKind::Inside);
    painter.text(start.center(), Align2::CENTER_CENTER, tr!("Start"), small(scale), palette.dim);
    let mut problems: HashMap<&str, Vec<&Problem>> = HashMap::new();
    for problem in editor.workspace.problems().iter().filter(|problem| problem.file == frame.open.path()) {
        problem.node.iter().for_each(|id| problems.entry(id).or_default().push(problem));
    }
    let coverage = editor.panels.tests.as_ref().filter(|run| run.shades_unreached).map(|run| &run.coverage);
    let mut order: Vec<usize> = visible().collect();
    order.sort_by_key(|&index| is_moving[index]);
    for index in order {
        let (placed, rect) = (&layout.nodes[index], on_screen(index));
        let (id, problems) =
            (placed.node.id.as_str(), problems.get(placed.node.id.as_str()).map_or(&[][..], Vec::as_slice));
        let is_unreached = coverage.is_some_and(|coverage| !coverage.reached(frame.open.name(), id));
        let has_news = !problems.is_empty() || status(placed).is_some_and(|status| status != NodeStatus::Ready);
        let mut look = Look {
            icon: palette.kind(frame.open.kinds.get(&placed.node.kind)),
            status: status(placed),
            is_selected: selection.contains(id),
            is_hovered: feedback.hovered == Some(index),
            is_faint: placed.is_off || is_moving[index] || (is_unreached && !has_news),
            problem: problems.iter().map(|problem| problem.severity).min(),
            marks: Vec::new(),
        };
        let marks = marks(editor, frame, placed, is_unreached, palette);
        look.marks = marks.iter().map(|(glyph, color, _)| (*glyph, *color)).collect();
        if let Some(color) = changed(placed) {
            painter.rect_filled(rect.expand(4.0 * scale), 9.0 * scale, color.gamma_multiply(0.45));
        }
        node::paint(painter, rect, scale, placed, &look, palette);
        if let Some((_, color, mounted)) = marks.iter().find(|(glyph, ..)| *glyph == icon::ARROWS_LEFT_RIGHT) {
            let font = FontId::proportional((12.0 * scale).round());
            // No wider than its node, so that it can't run into a neighbour's branch.
            let caption = painter.layout(tr!("Now: {0}", mounted), font, *color, rect.width());
            painter.galley(rect.center_bottom() + vec2(-caption.size().x / 2.0, 7.0 * scale), caption, *color);
        }
        if editor.preview.cursor().is_some_and(|cursor| *cursor.id == *id && *cursor.tree == *frame.open.name()) {
            painter.rect_stroke(rect.expand(5.0), 10.0 * scale, (2.0, palette.strong), StrokeKind::Outside);
        }
        ports(painter, frame, index, shift(index), look.is_hovered || look.is_selected, palette);
        let text = || {
            [placed.label.text()]
                .into_iter()
                .chain(look.status.map(|it| theme::status_look(it).1))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let response = ui.interact(rect, ui.id().with(id), Sense::hover());
        response
            .widget_info(|| WidgetInfo::selected(WidgetType::Other, true, look.is_selected, tr!("Node: {0}", text())));
        let advice = problems
            .iter()
            .map(|it| it.fix.iter().fold(it.message.clone(), |all, fix| format!("{all}\n{} {fix}", icon::LIGHTBULB)));
        if look.is_hovered && !ui.input(|input| input.pointer.any_down()) {
            let lines: Vec<_> =
                advice.chain(marks.into_iter().map(|(glyph, _, text)| format!("{glyph} {text}"))).collect();
            chip(painter, rect.left_bottom() + vec2(0.0, 12.0), &lines.join("\n"), palette.line, palette);
        }
    }
    gesture(painter, frame, feedback, palette);
}

/// A tree too small to read, as one mesh of rectangles.
#[derive(Default)]
struct FarView {
    mesh: Mesh,
    last: Option<(Rect, Color32)>,
}

impl FarView {
    /// Neighbours in the tree often fall on the same pixels, and then one of them is enough.
    fn add(&mut self, rect: Rect, color: Color32) {
        let is_repeat = |(last, its): (Rect, Color32)| its == color && last.expand(0.7).contains_rect(rect);
        if !self.last.is_some_and(is_repeat) {
            self.mesh.add_colored_rect(rect, color);
            self.last = Some((rect, color));
        }
    }
}

fn small(scale: f32) -> FontId {
    FontId::proportional((10.5 * scale).round().max(7.0))
}

/// A node's small marks, each with what it means.
fn marks(
    editor: &Editor,
    frame: &Frame,
    placed: &Placed,
    is_unreached: bool,
    palette: &Palette,
) -> Vec<(&'static str, Color32, String)> {
    let (node, tree, mut marks) = (&placed.node, frame.open.name(), Vec::new());
    let is_it = |other: &regraft::NodeRef| *other.id == *node.id && *other.tree == *tree;
    if editor
        .preview
        .breakpoints
        .iter()
        .any(|it| matches!(it, Breakpoint::Node { tree: other, id, .. } if other == tree && *id == node.id))
    {
        marks.push((icon::PAUSE, palette.accent, tr!("Breakpoint")));
    }
    if let Some(result) = editor.preview.forced(tree, &node.id) {
        let is_success = result == regraft_formats::Outcome::Success;
        marks.push((
            icon::HAND,
            if is_success { palette.success } else { palette.failure },
            tr!("Its result is forced"),
        ));
    }
    let mut events = editor.preview.agent().into_iter().flat_map(|tick| &tick.events);
    if events.any(|it| matches!(it, Event::Called { node, safe: false, status: NodeStatus::Running, .. } | Event::Waiting { action: node, .. } if is_it(node))) {
        marks.push((icon::LOCK_SIMPLE, palette.running, tr!("Not at a safe point")));
    }
    let mut slots =
        editor.preview.agent().into_iter().flat_map(|tick| &tick.view.slots).filter(|_| node.kind == "slot");
    if let Some(slot) = slots.find(|slot| slot.path.rsplit('/').next() == node.text_arg("name")) {
        let is_pending = slot.state == regraft::SlotState::SwitchPending;
        if is_pending || slot.tree.as_deref() != node.text_arg("default") {
            marks.push((
                icon::ARROWS_LEFT_RIGHT,
                if is_pending { palette.running } else { palette.accent },
                regraft_sandbox::slot_summary(slot),
            ));
        }
    }
    let game = frame.open.kinds.get(&node.kind).filter(|kind| kind.file.is_some()).map(|kind| kind.description.role);
    if matches!(game, Some(Role::Composite | Role::Decorator)) {
        let default = regraft_sandbox::StandIn::default().word();
        let like =
            editor.preview.scenario().and_then(|it| it.stubs.get(&node.kind)?.like.as_deref()).unwrap_or(&default);
        marks.push((
            icon::MASK_HAPPY,
            palette.aborted,
            tr!(
                "In the preview, {0} stands in for it",
                frame.open.kinds.get(like).map_or(like.to_owned(), |it| it.title())
            ),
        ));
    }
    for (sort, text) in editor.panels.comparison.iter().filter_map(|it| it.by_node.get(&node.id)).flatten().take(4) {
        let (glyph, color) = palette.change(*sort);
        marks.push((glyph, color, text.clone()));
    }
    marks.extend(is_unreached.then(|| (icon::FLASK, palette.dim, tr!("No test reaches it"))));
    marks.extend((!node.comment.is_empty()).then(|| (icon::CHAT_TEXT, palette.dim, node.comment.clone())));
    marks
}

/// A node's priority number, the handles that wires are drawn from, and how much a fold hides.
fn ports(painter: &Painter, frame: &Frame, index: usize, shift: Vec2, is_lit: bool, palette: &Palette) {
    let (layout, placed, scale) = (frame.layout, &frame.layout.nodes[index], frame.to_screen.scaling);
    let top = frame.to_screen * (inlet(layout, index) + shift);
    if placed.parent.is_some_and(|parent| layout.nodes[parent].node.children.len() > 1) {
        let offset = if layout.is_listed(index) { vec2(-7.0, -6.5) } else { vec2(7.0, -7.0) };
        painter.text(top + offset * scale, Align2::CENTER_CENTER, placed.rank + 1, small(scale), palette.dim);
    }
    let bottom = outlet(frame, index)
        .filter(|_| is_lit || placed.node.children.is_empty())
        .map(|it| frame.to_screen * (it + shift));
    for handle in bottom.into_iter().chain((is_lit || (placed.is_loose && placed.parent.is_none())).then_some(top)) {
        painter.circle(handle, 3.5 * scale, palette.canvas, (1.5, palette.accent));
    }
    if placed.is_folded {
        let below = frame.to_screen * (placed.rect.center_bottom() + shift + vec2(0.0, 5.0));
        painter.text(
            below,
            Align2::CENTER_TOP,
            format!("+{}", placed.node.descendants().count() - 1),
            small(scale),
            palette.dim,
        );
    }
}

fn rounded(corners: [Pos2; 4], radius: f32) -> Vec<Pos2> {
    let mut corners = corners.to_vec();
    corners.dedup_by(|a, b| a.distance(*b) < 1.0);
    let mut points = vec![corners[0]];
    for bend in corners.windows(3) {
        let towards =
            |other: Pos2| bend[1] + (other - bend[1]).normalized() * radius.min(other.distance(bend[1]) / 2.0);
        let curve = egui_graph::bezier::Cubic::corner(towards(bend[0]), bend[1], towards(bend[2]));
        points.extend((0..=4).map(|step| curve.sample(step as f32 / 4.0)));
    }
    points.extend(corners.last());
    points.dedup();
    points
}

fn gesture(painter: &Painter, frame: &Frame, feedback: &Feedback, palette: &Palette) {
    if let Some(area) = feedback.selection_box {
        painter.rect(
            frame.to_screen * area,
            2.0,
            palette.accent.gamma_multiply(0.1),
            (1.0, palette.accent),
            StrokeKind::Inside,
        );
    }
    if let Some([from, to]) = feedback.wire.map(|ends| ends.map(|end| frame.to_screen * end)) {
        let path = EdgeShape::bezier(0.6).path((from, Vec2::DOWN), &[], (to, Vec2::UP));
        painter.add(Shape::line(path.flatten(5.0).collect(), Stroke::new(2.0, palette.accent)));
    }
    let Some((landing, verdict)) = &feedback.landing else { return };
    let color = if verdict.is_ok() { palette.accent } else { palette.error };
    if let Some(target) = landing.target {
        painter.rect_stroke(
            (frame.to_screen * frame.layout.nodes[target].rect).expand(2.0),
            8.0,
            (2.0, color),
            StrokeKind::Outside,
        );
    }
    if let Some(marker) = landing.marker.filter(|_| verdict.is_ok()) {
        painter.rect_filled((frame.to_screen * marker).expand(2.0), 2.0, color);
    }
}

/// A few words in a box, above everything.
fn chip(painter: &Painter, at: Pos2, text: &str, edge: Color32, palette: &Palette) {
    if text.is_empty() {
        return;
    }
    let top = painter.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, "chip".into()));
    let galley = top.layout(crate::language::quoted(text), FontId::proportional(12.5), palette.strong, 320.0);
    let rect = Rect::from_min_size(at, galley.size() + vec2(14.0, 8.0));
    let rect = rect.translate((painter.clip_rect().max - rect.max).min(Vec2::ZERO) * vec2(1.0, 0.0));
    top.rect(rect, 5.0, palette.tint(edge), (1.0, edge), StrokeKind::Inside);
    top.galley(rect.min + vec2(7.0, 4.0), galley, palette.strong);
}

/// What a drop would do, what to do with an empty tree, and the legend.
pub fn captions(painter: &Painter, editor: &Editor, frame: &Frame, feedback: &Feedback, palette: &Palette) {
    if let (Some((_, verdict)), Some(pointer)) = (&feedback.landing, painter.ctx().pointer_latest_pos()) {
        let (text, color) = verdict.as_ref().map_or_else(|why| (why, palette.error), |what| (what, palette.accent));
        chip(painter, pointer + vec2(16.0, 22.0), text, color, palette);
    }
    let font = FontId::proportional(12.0);
    if frame.layout.nodes.is_empty() {
        let text = tr!("Drag a node here from the palette, or press A and type its name.");
        painter.text(frame.screen.center(), Align2::CENTER_CENTER, text, FontId::proportional(14.0), palette.dim);
    }
    let strip = Rect::from_min_max(frame.screen.left_bottom() - vec2(0.0, 22.0), frame.screen.max);
    let backdrop = painter.add(Shape::Noop);
    let mut at = strip.left_center() + vec2(10.0, 0.0);
    if editor.preview.is_behind(&editor.workspace, frame.open.path()) {
        let text = format!("{} {}", icon::FLOPPY_DISK, tr!("The preview takes these edits when you save or reset."));
        at.x = painter.text(at, Align2::LEFT_CENTER, text, font, palette.warning).right();
    } else if editor.preview.tick_number() > 0 {
        for status in theme::STATUSES {
            let (glyph, word) = theme::status_look(status);
            at.x = painter
                .text(at, Align2::LEFT_CENTER, format!("{glyph} {word}"), font.clone(), palette.status(status))
                .right()
                + 12.0;
        }
    } else {
        let text = tr!("A add · S sibling · W wrap · Enter edit · F fit · right-drag pan · Ctrl+wheel zoom");
        at.x = painter.text(at, Align2::LEFT_CENTER, text, font, palette.dim).right();
    }
    painter.set(backdrop, Shape::rect_filled(strip.with_max_x(at.x + 6.0), 0.0, palette.canvas.gamma_multiply(0.9)));
}

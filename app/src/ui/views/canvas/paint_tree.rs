//! Paints the grid, the notes, the wires and the nodes that are in view.

use std::collections::{HashMap, HashSet};

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rangef, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, WidgetInfo,
    WidgetType, vec2,
};
use egui_phosphor::regular as icon;
use regraft::{NodeStatus, Value};
use regraft_formats::{ChildOrder, Problem};

use super::captions::paint_tooltip;
use super::drag::Feedback;
use super::frame::CanvasFrame;
use super::gauges::{Gauge, RunningCopy};
use super::marks::{Annotations, Mark};
use crate::language::{message_of, reworded};
use crate::model::layout::{InMachine, START, arrowhead};
use crate::ui::look::node_card::{self, Appearance, MIN_TEXT_ZOOM};
use crate::ui::look::theme::{self, Palette};
use crate::ui::state::{Documents, NodeStatuses};

struct TreePainter<'a> {
    painter: &'a Painter,
    palette: &'a Palette,
    frame: &'a CanvasFrame<'a>,
    scale: f32,
    annotations: Annotations<'a>,
    feedback: &'a Feedback,
    selection: HashSet<&'a str>,
    statuses: Option<&'a NodeStatuses>,
    running: Option<RunningCopy<'a>>,
    /// For each node of the layout, whether it is being dragged.
    is_moving: Vec<bool>,
}

pub fn paint(
    ui: &Ui,
    painter: &Painter,
    frame: &CanvasFrame,
    documents: Documents,
    annotations: Annotations,
    feedback: &Feedback,
) {
    let layout = frame.layout;
    let mut is_moving = vec![false; layout.nodes.len()];
    if feedback.shift != Vec2::ZERO {
        for top in documents.selection.iter().filter_map(|id| layout.index_of(id)) {
            is_moving[top..layout.nodes[top].end].fill(true);
        }
    }
    let tree = TreePainter {
        painter,
        palette: theme::palette(ui),
        frame,
        scale: frame.to_screen.scaling,
        annotations,
        feedback,
        selection: documents.selection.iter().map(String::as_str).collect(),
        statuses: annotations.run.statuses_in(frame.tree),
        running: RunningCopy::of(frame, annotations.run),
        is_moving,
    };
    painter.add(grid(frame, ui.visuals().noninteractive().bg_stroke.color));
    tree.paint_notes();
    // A replay's two branches have tints of their own.
    if let [_] = documents.selection
        && annotations.parting.is_none()
        && let Some(selected) = documents.selected.filter(|_| feedback.shift == Vec2::ZERO)
    {
        super::abort_tint::paint(painter, frame, selected, tree.palette);
    }
    if tree.scale < MIN_TEXT_ZOOM {
        tree.paint_from_afar();
        super::regions::paint(painter, frame, tree.palette);
    } else {
        tree.paint_machines();
        tree.paint_wires();
        tree.paint_start_marker();
        tree.paint_nodes(ui, documents);
        tree.paint_scores();
    }
}

impl TreePainter<'_> {
    fn shift(&self, index: usize) -> Vec2 {
        if self.is_moving[index] { self.feedback.shift } else { Vec2::ZERO }
    }

    fn on_screen(&self, index: usize) -> Rect {
        self.frame.to_screen * self.frame.layout.nodes[index].rect.translate(self.shift(index))
    }

    /// None when nothing runs, and for a disabled node.
    fn status(&self, index: usize) -> Option<NodeStatus> {
        let placed = &self.frame.layout.nodes[index];
        let statuses = self.statuses.filter(|_| !placed.is_off)?;
        Some(statuses.get(placed.node.id.as_str()).copied().unwrap_or_default())
    }

    /// For a node that has changed since the last commit, or that only one run of a replay is in.
    fn change_color(&self, id: &str) -> Option<Color32> {
        if let Some(side) = self.annotations.parting.and_then(|parting| parting.side_in(self.frame.tree.name(), id)) {
            return Some(crate::ui::views::parts::findings::side_icon(side, self.palette).color);
        }
        let first_change = self.annotations.comparison?.lines_about(id).next()?;
        Some(self.palette.change_icon(first_change.sort).color)
    }

    /// The nodes that could be in view, or whose wires could be.
    fn nearby_nodes(&self) -> impl Iterator<Item = usize> {
        let area = self.frame.to_screen.inverse() * self.frame.screen.expand(12.0);
        self.frame.layout.near(area.expand2(self.feedback.shift.abs()))
    }

    fn visible_nodes(&self) -> impl Iterator<Item = usize> {
        self.nearby_nodes().filter(|&index| self.frame.screen.expand(12.0).intersects(self.on_screen(index)))
    }

    /// The node that each wire leads to, and the wire's corners on screen.
    fn visible_wires(&self) -> impl Iterator<Item = (usize, [Pos2; 4])> {
        self.nearby_nodes().filter_map(|index| {
            let corners = self.frame.layout.wire(index, |index| self.shift(index))?;
            let corners = corners.map(|corner| self.frame.to_screen * corner);
            self.frame.screen.intersects(Rect::from_points(&corners)).then_some((index, corners))
        })
    }

    fn paint_notes(&self) {
        for (note, rect) in &self.frame.notes {
            let is_selected = self.selection.contains(note.id.as_str());
            let rect = if is_selected { rect.translate(self.feedback.shift) } else { *rect };
            let on_screen = self.frame.to_screen * rect;
            node_card::paint_note(self.painter, on_screen, self.scale, note, is_selected, self.palette);
        }
    }

    /// A tree too small to read is one mesh of rectangles.
    fn paint_from_afar(&self) {
        let Self { palette, frame, .. } = *self;
        let mut mesh = SparseMesh::default();
        for (_, corners) in self.visible_wires() {
            for ends in corners.windows(2).filter(|ends| ends[0].distance_sq(ends[1]) > 2.0) {
                mesh.add(Rect::from_two_pos(ends[0], ends[1]).expand(0.5), palette.line);
            }
        }
        for index in self.visible_nodes() {
            let color = palette.category(frame.layout.nodes[index].category).gamma_multiply(0.55);
            mesh.add(self.on_screen(index).expand(0.3), color);
        }

        // The few that stand out go on top, and are found from their own lists.
        let mut highlight = |id: &str, color| {
            if let Some(index) = frame.layout.index_of(id) {
                mesh.add(self.on_screen(index).expand(1.0), color);
            }
        };
        for (id, &status) in self.statuses.into_iter().flatten() {
            if status != NodeStatus::Ready {
                highlight(id, palette.status(status));
            }
        }
        for id in self.annotations.comparison.iter().flat_map(|comparison| comparison.changed_nodes()) {
            if let Some(color) = self.change_color(id) {
                highlight(id, color);
            }
        }
        for id in &self.selection {
            highlight(id, palette.accent);
        }
        self.painter.add(mesh.mesh);
    }

    fn paint_wires(&self) {
        let palette = self.palette;
        let mut wires: Vec<_> = self.visible_wires().map(|(index, corners)| (self.status(index), corners)).collect();
        // The active path goes on top where wires are shared.
        wires.sort_by_key(|(status, _)| {
            status.map(|status| (status == NodeStatus::Running, status != NodeStatus::Ready))
        });
        for (status, corners) in wires {
            let stroke = match status {
                Some(NodeStatus::Running) => Stroke::new(2.6 * self.scale, palette.running),
                Some(NodeStatus::Ready) | None => Stroke::new(1.2, palette.wire),
                Some(other) => Stroke::new(1.5, palette.status(other).lerp_to_gamma(palette.wire, 0.35)),
            };
            self.painter.add(Shape::line(with_round_corners(corners, 6.0 * self.scale), stroke));
        }
    }

    /// The frame of each state machine, and its transitions' arrows.
    fn paint_machines(&self) {
        let Self { painter, palette, frame, scale, .. } = *self;
        let layout = frame.layout;
        for machine in self.nearby_nodes().filter(|&index| layout.is_machine(index)) {
            let area = frame.to_screen * layout.machine_frame(machine, |index| self.shift(index));
            painter.rect(
                area,
                10.0 * scale,
                palette.panel.gamma_multiply(0.5),
                (1.0, palette.line),
                StrokeKind::Inside,
            );
            for transition in layout.children(machine) {
                let color = match self.status(transition) {
                    _ if self.selection.contains(layout.nodes[transition].node.id.as_str()) => palette.accent,
                    Some(NodeStatus::Success) => palette.success,
                    _ => palette.dim,
                };
                let parts = layout.arrow(transition, |index| self.shift(index));
                let parts: Vec<_> =
                    parts.into_iter().flatten().map(|part| part.map(|at| frame.to_screen * at)).collect();
                for &[start, knee, end] in &parts {
                    painter.add(Shape::line(with_round_corners([start, knee, end, end], 6.0 * scale), (1.4, color)));
                }
                if let Some(&[_, knee, tip]) = parts.last() {
                    painter.add(Shape::convex_polygon(arrowhead(knee, tip, 8.0 * scale).into(), color, Stroke::NONE));
                }
            }
        }
    }

    /// The latest score of each child of a utility selector.
    fn paint_scores(&self) {
        let Self { frame, annotations, scale, .. } = *self;
        let Some(running) = &self.running else { return };
        for selector in
            self.nearby_nodes().filter(|&index| self.status(index).is_some_and(|it| it != NodeStatus::Ready))
        {
            let node = &frame.layout.nodes[selector].node;
            if frame.tree.kinds.traits(node).child_order != ChildOrder::Picked {
                continue;
            }

            for (id, score) in annotations.run.preview.scores(&running.node(selector)) {
                let Some(child) = frame.layout.index_of(id) else { continue };
                let font = FontId::proportional((11.5 * scale).round().max(7.0));
                let text = self.painter.layout_no_wrap(Value::Float(*score).to_string(), font, self.palette.strong);
                let pill = Rect::from_center_size(
                    self.on_screen(child).left_top() + vec2(12.0, -3.0) * scale,
                    text.size() + vec2(10.0, 1.0),
                );
                let color = if self.status(child) == Some(NodeStatus::Running) {
                    self.palette.running
                } else {
                    self.palette.dim
                };
                self.painter.rect(pill, 8.0 * scale, self.palette.panel, (1.0, color), StrokeKind::Inside);
                self.painter.galley(pill.center() - text.size() / 2.0, text, self.palette.strong);
            }
        }
    }

    fn paint_start_marker(&self) {
        let rect = Rect::from_center_size(self.frame.to_screen * START, vec2(46.0, 18.0) * self.scale);
        self.painter.rect(rect, 9.0 * self.scale, self.palette.panel, (1.0, self.palette.wire), StrokeKind::Inside);
        self.small_text(rect.center(), Align2::CENTER_CENTER, tr!("Start"));
    }

    fn paint_nodes(&self, ui: &Ui, documents: Documents) {
        let mut problems_by_node: HashMap<&str, Vec<&Problem>> = HashMap::new();
        for problem in documents.problems_in(self.frame.tree.path()) {
            if let Some(id) = &problem.node {
                problems_by_node.entry(id).or_default().push(problem);
            }
        }
        let mut order: Vec<usize> = self.visible_nodes().collect();
        // Last to first, so that a live value under a node lies over the node that is listed below it.
        order.sort_by_key(|&index| (self.is_moving[index], std::cmp::Reverse(index)));
        for index in order {
            let problems = problems_by_node.get(self.frame.layout.nodes[index].node.id.as_str());
            self.paint_node(ui, index, problems.map_or(&[], Vec::as_slice));
        }
    }

    fn paint_node(&self, ui: &Ui, index: usize, problems: &[&Problem]) {
        let Self { painter, palette, scale, annotations, .. } = *self;
        let tree = self.frame.tree;
        let placed = &self.frame.layout.nodes[index];
        let id = placed.node.id.as_str();
        let rect = self.on_screen(index);
        let running = self.running.as_ref().filter(|_| !placed.is_off);
        let is_idle = self.status(index).is_none_or(|status| status == NodeStatus::Ready);
        let kept_result = running.filter(|_| is_idle).and_then(|running| running.kept_result(index));
        let status = kept_result.or(self.status(index));
        let gauge = running.and_then(|running| running.gauge(index));
        let marks = annotations.marks(tree, &placed.node, palette);
        let has_news = !problems.is_empty() || status.is_some_and(|status| status != NodeStatus::Ready);
        let is_shaded = annotations.is_unreached(tree, &placed.node) && !has_news;
        let appearance = Appearance {
            icon: palette.kind_icon(tree.kinds.get(&placed.node.kind)),
            status,
            is_earlier: kept_result.is_some(),
            is_selected: self.selection.contains(id),
            is_hovered: self.feedback.hovered == Some(index),
            is_faint: placed.is_off || self.is_moving[index] || is_shaded,
            problem: problems.iter().map(|problem| problem.severity).min(),
            marks: marks.iter().map(|mark| mark.icon).collect(),
        };

        if let Some(color) = self.change_color(id) {
            painter.rect_filled(rect.expand(4.0 * scale), 9.0 * scale, color.gamma_multiply(0.45));
        }
        node_card::paint(painter, rect, scale, placed, &appearance, palette);
        if let Some(gauge) = &gauge {
            gauge.paint(painter, rect, marks.len() + problems.len().min(1), scale, palette);
        }
        if let Some(Mark { icon, meaning }) = annotations.swap_mark(tree, &placed.node, palette) {
            let font = FontId::proportional((12.0 * scale).round());
            // No wider than its node, so that it can't run into a neighbour's branch.
            let caption = painter.layout(tr!("Now: {0}", meaning), font, icon.color, rect.width());
            painter.galley(rect.center_bottom() + vec2(-caption.size().x / 2.0, 11.0 * scale), caption, icon.color);
        }
        if annotations.run.preview.cursor().is_some_and(|cursor| *cursor.id == *id && *cursor.tree == *tree.name()) {
            painter.rect_stroke(rect.expand(5.0), 10.0 * scale, (2.0, palette.strong), StrokeKind::Outside);
        }
        self.paint_handles(index, appearance.is_hovered || appearance.is_selected);

        // For screen readers.
        ui.interact(rect, ui.id().with(id), Sense::hover()).widget_info(|| {
            let status = status.map(|status| format!(", {}", theme::status_word(status))).unwrap_or_default();
            let earlier = if kept_result.is_some() { format!(" {}", tr!("earlier")) } else { String::new() };
            let name = tr!("Node: {0}", placed.label.text() + &status + &earlier);
            WidgetInfo::selected(WidgetType::Other, true, appearance.is_selected, name)
        });
        if let Some(gauge) = &gauge {
            let name = || tr!("Live: {0}: {1}", placed.label.short(), gauge.text);
            ui.interact(rect, ui.id().with((id, "live")), Sense::hover())
                .widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, name()));
        }
        if appearance.is_hovered && !ui.input(|input| input.pointer.any_down()) && !egui::Popup::is_any_open(ui.ctx()) {
            let at = rect.left_bottom() + vec2(0.0, 12.0);
            paint_tooltip(painter, at, &tooltip_text(problems, &marks, gauge), palette.line, palette);
        }
    }

    /// A node's priority number, the handles that wires are drawn from, and how much a fold hides.
    fn paint_handles(&self, index: usize, is_highlighted: bool) {
        let frame = self.frame;
        let placed = &frame.layout.nodes[index];
        let on_screen = |point: Pos2| frame.to_screen * (point + self.shift(index));
        let paint_handle = |at: Pos2| {
            self.painter.circle(at, 3.5 * self.scale, self.palette.canvas, (1.5, self.palette.accent));
        };
        let inlet = on_screen(frame.inlet(index));
        for handle in [false, true].into_iter().filter_map(|from_any| frame.transition_handle(index, from_any)) {
            let color = if is_highlighted { self.palette.accent } else { self.palette.dim };
            let way = (handle - placed.rect.center()).normalized() * 5.0;
            let [base, tip] = [handle - way * 0.4, handle + way].map(on_screen);
            self.painter.add(Shape::convex_polygon(arrowhead(base, tip, 8.0 * self.scale).into(), color, Stroke::NONE));
        }
        if frame.layout.is_transition(index) {
            // Transitions are tested in the order of their numbers.
            let siblings = placed.parent.into_iter().flat_map(|parent| frame.layout.children(parent));
            let number = siblings.filter(|&other| other <= index && frame.layout.is_transition(other)).count();
            return self.small_text(on_screen(placed.rect.left_top() + vec2(-5.0, 3.0)), Align2::CENTER_CENTER, number);
        }
        let has_siblings = placed.parent.is_some_and(|parent| frame.layout.nodes[parent].node.children.len() > 1);
        if has_siblings && placed.in_machine == InMachine::No {
            let offset = if frame.layout.is_listed(index) { vec2(-7.0, -6.5) } else { vec2(7.0, -7.0) };
            self.small_text(inlet + offset * self.scale, Align2::CENTER_CENTER, placed.rank + 1);
        }
        if let Some(outlet) = frame.outlet(index)
            && (is_highlighted || placed.node.children.is_empty())
        {
            paint_handle(on_screen(outlet));
        }
        if is_highlighted || (placed.is_loose && placed.parent.is_none()) {
            paint_handle(inlet);
        }
        if placed.is_folded {
            let hidden = placed.node.descendants().count() - 1;
            let below = on_screen(placed.rect.center_bottom() + vec2(0.0, 5.0));
            self.small_text(below, Align2::CENTER_TOP, format!("+{hidden}"));
        }
    }

    fn small_text(&self, at: Pos2, anchor: Align2, text: impl ToString) {
        let font = FontId::proportional((10.5 * self.scale).round().max(7.0));
        self.painter.text(at, anchor, text, font, self.palette.dim);
    }
}

fn tooltip_text(problems: &[&Problem], marks: &[Mark], gauge: Option<Gauge>) -> String {
    let mut lines = Vec::from_iter(gauge.map(|gauge| gauge.text));
    for problem in problems {
        lines.push(message_of(problem));
        if let Some(fix) = &problem.fix {
            lines.push(format!("{} {}", icon::LIGHTBULB, reworded(fix)));
        }
    }
    lines.extend(marks.iter().map(|mark| format!("{} {}", mark.icon.glyph, mark.meaning)));
    lines.join("\n")
}

/// Dots that move with the tree, as one mesh. Every other one goes when they come too close.
fn grid(frame: &CanvasFrame, color: Color32) -> Mesh {
    let origin = frame.to_screen * Pos2::ZERO;
    let finest_step = 32.0 * frame.to_screen.scaling;
    let step = finest_step * (24.0 / finest_step).log2().ceil().max(0.0).exp2();
    let along = |range: Rangef, origin: f32| {
        let first = range.min + (origin - range.min).rem_euclid(step);
        (0..=(range.span() / step) as u16).map(move |index| (first + f32::from(index) * step).round())
    };
    let mut mesh = Mesh::default();
    for x in along(frame.screen.x_range(), origin.x) {
        for y in along(frame.screen.y_range(), origin.y) {
            mesh.add_colored_rect(Rect::from_min_size(Pos2::new(x, y), Vec2::splat(1.0)), color);
        }
    }
    mesh
}

/// Leaves out a rectangle that falls on the same pixels as the one before it, as neighbours in a tree often do.
#[derive(Default)]
struct SparseMesh {
    mesh: Mesh,
    last_rect: Option<Rect>,
    last_color: Color32,
}

impl SparseMesh {
    fn add(&mut self, rect: Rect, color: Color32) {
        if color == self.last_color && self.last_rect.is_some_and(|last| last.expand(0.7).contains_rect(rect)) {
            return;
        }
        self.mesh.add_colored_rect(rect, color);
        self.last_rect = Some(rect);
        self.last_color = color;
    }
}

fn with_round_corners(corners: [Pos2; 4], radius: f32) -> Vec<Pos2> {
    let mut corners = corners.to_vec();
    corners.dedup_by(|a, b| a.distance(*b) < 1.0);
    let mut points = vec![corners[0]];
    for bend in corners.windows(3) {
        let corner = bend[1];
        let towards = |other: Pos2| corner + (other - corner).normalized() * radius.min(other.distance(corner) / 2.0);
        let curve = egui_graph::bezier::Cubic::corner(towards(bend[0]), corner, towards(bend[2]));
        points.extend((0..=4).map(|step| curve.sample(step as f32 / 4.0)));
    }
    points.extend(corners.last());
    points.dedup();
    points
}

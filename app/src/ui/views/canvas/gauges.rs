//! A running tree's live values: a timer's progress, a guard's keys, and the action inside a slot.

use std::sync::Arc;

use egui::{Color32, Painter, Rect, StrokeKind, pos2, vec2};
use indexmap::IndexSet;
use regraft::{NodeRef, NodeStatus};
use regraft_formats::ParamType;
use regraft_sandbox::debug::{Progress, inner_mount, value_in};

use super::frame::CanvasFrame;
use crate::model::keys::{self, Section};
use crate::ui::look::theme::{self, Palette};
use crate::ui::state::Run;
use crate::ui::widgets::truncated_text;

/// The copy of the open tree that the debugger shows. Nodes are known by their index in the layout.
pub struct RunningCopy<'a> {
    frame: &'a CanvasFrame<'a>,
    run: Run<'a>,
    tree: Arc<str>,
    mount: Arc<str>,
}

/// What one node shows.
pub struct Gauge {
    pub text: String,
    /// How much of a bar is filled, from 0 to 1.
    share: Option<f32>,
    is_running: bool,
}

impl<'a> RunningCopy<'a> {
    /// None before the first tick, and if the agent doesn't run the tree.
    pub fn of(frame: &'a CanvasFrame<'a>, run: Run<'a>) -> Option<Self> {
        let mount = run.mount_of(frame.tree).filter(|_| run.has_ticked())?.clone();
        Some(Self { frame, run, tree: frame.tree.name().into(), mount })
    }

    pub fn node(&self, index: usize) -> NodeRef {
        let id = self.frame.layout.nodes[index].node.id.as_str().into();
        NodeRef { tree: self.tree.clone(), mount: self.mount.clone(), id }
    }

    fn above(&self, index: usize) -> impl Iterator<Item = NodeRef> {
        let parent = |&index: &usize| self.frame.layout.nodes[index].parent;
        std::iter::successors(parent(&index), parent).map(|index| self.node(index))
    }

    /// How a node ended in an earlier tick, unless its parent has started again since.
    pub fn kept_result(&self, index: usize) -> Option<NodeStatus> {
        self.run.preview.results().kept(&self.node(index), self.above(index))
    }

    pub fn gauge(&self, index: usize) -> Option<Gauge> {
        if let Some(Progress { share, seconds_left }) = self.progress(index) {
            return Some(Gauge { text: format!("{seconds_left:.1} s"), share: Some(share as f32), is_running: true });
        }
        if let Some(action) = self.action_inside(index) {
            let text = format!("{} {action}", theme::status_glyph(NodeStatus::Running));
            return Some(Gauge { text, share: None, is_running: true });
        }
        Some(Gauge { text: self.keys_tested(index)?, share: None, is_running: false })
    }

    fn progress(&self, index: usize) -> Option<Progress> {
        let results = self.run.preview.results();
        let until_child_runs = || {
            let child = self
                .frame
                .layout
                .children(index)
                .next()
                .filter(|_| self.frame.layout.nodes[index].node.children.len() == 1)?;
            results.comeback(&self.node(child), self.above(child))
        };
        results.timer(&self.node(index)).or_else(until_child_runs)
    }

    /// The innermost node that runs in the tree which this node has mounted.
    fn action_inside(&self, index: usize) -> Option<String> {
        let node = &self.frame.layout.nodes[index].node;
        self.frame.tree.kinds.traits(node).mounts?;
        let inner = inner_mount(&self.mount, &node.id);
        let is_inside =
            |mount: &str| mount.strip_prefix(&inner).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let copy = self
            .run
            .preview
            .agent()?
            .view
            .trees
            .iter()
            .rfind(|copy| is_inside(&copy.mount) && !copy.running.is_empty())?;
        Some(self.run.node_text(&NodeRef {
            tree: copy.tree.clone(),
            mount: copy.mount.clone(),
            id: copy.running[0].clone(),
        }))
    }

    /// The keys in a node's conditions with their values, such as `health = 80`.
    fn keys_tested(&self, index: usize) -> Option<String> {
        let node = &self.frame.layout.nodes[index].node;
        let kinds = self.frame.tree.kinds;
        let params = &kinds.description(node)?.params;
        params.values().find(|param| param.ty == ParamType::Condition)?;
        let is_condition = |name: &str| params.get(name).is_some_and(|param| param.ty == ParamType::Condition);
        let mentions =
            keys::mentions(node, kinds).into_iter().filter(|it| it.section == Section::Args && is_condition(&it.param));
        let names: IndexSet<String> = mentions.map(|mention| mention.name).collect();
        let tick = self.run.preview.agent()?;
        let sources = self.run.preview.sources()?;
        let show = |name: &String| {
            Some(format!("{name} = {}", self.run.value_text(&value_in(tick, sources, &self.mount, name)?)))
        };
        let values: Vec<String> = names.iter().filter_map(show).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }
}

impl Gauge {
    /// Paints it along the bottom edge of a node's `card`, clear of the `marks` at its right end.
    pub fn paint(&self, painter: &Painter, card: Rect, marks: usize, scale: f32, palette: &Palette) {
        let color = if self.is_running { palette.running } else { palette.wire };
        if let Some(share) = self.share {
            let track =
                Rect::from_min_max(card.left_bottom() + vec2(5.0, -4.5) * scale, card.max - vec2(5.0, 2.0) * scale);
            painter.rect_filled(track, 1.0, palette.line);
            painter.rect_filled(track.with_max_x(track.left() + track.width() * share), 1.0, color);
        }
        let right = card.right() - (2.0 + 15.0 * marks as f32) * scale;
        let size = (10.0 * scale).round().max(7.0);
        let room = (right - card.left() - 12.0 * scale).max(30.0);
        let text = truncated_text(painter, self.text.clone(), size, Color32::PLACEHOLDER, room);
        let top = card.bottom() - 2.5 * scale;
        let pill = Rect::from_min_max(pos2(right - text.size().x - 8.0 * scale, top), pos2(right, top + size + 3.5));
        painter.rect(pill, 5.0 * scale, palette.field, (1.0, color), StrokeKind::Inside);
        painter.galley(pill.center() - text.size() / 2.0, text, palette.text);
    }
}

//! The small marks on a node, each with what it means.

use egui_phosphor::regular as icon;
use regraft::debug::Breakpoint;
use regraft::{Event, NodeRef, NodeStatus, SlotState};
use regraft_formats::{Node, NodeAddress, Outcome, Role};
use regraft_sandbox::debug::finding_text;
use regraft_sandbox::explore::Fault;
use regraft_sandbox::{StandIn, slot_summary};

use crate::model::exploration::Exploration;
use crate::model::kinds::Kind;
use crate::model::replaying::Parting;
use crate::ui::look::theme::{Icon, Palette};
use crate::ui::state::{Comparison, OpenTree, Run, TestRun};
use crate::ui::views::parts::findings::{fault_icon, side_icon, side_title};

const MAX_CHANGES_MARKED: usize = 4;

/// What the canvas says about a tree, besides what its file holds.
#[derive(Clone, Copy)]
pub struct Annotations<'a> {
    pub run: Run<'a>,
    pub comparison: Option<&'a Comparison>,
    /// Set if the nodes that no test reached are to be dimmed.
    pub shaded_tests: Option<&'a TestRun>,
    pub exploration: Option<&'a Exploration>,
    /// Where an open recording parts from its replay.
    pub parting: Option<&'a Parting>,
}

pub struct Mark {
    pub icon: Icon,
    pub meaning: String,
}

impl Annotations<'_> {
    pub fn is_unreached(self, tree: OpenTree, node: &Node) -> bool {
        // Dimming all of a tree that no test enters would say nothing.
        let Some(tests) = self.shaded_tests.filter(|tests| tests.had(tree.name(), tree.doc, &node.id)) else {
            return false;
        };
        tests.coverage.in_tree(tree.name(), tree.doc).is_some_and(|reached| !reached.contains(node.id.as_str()))
    }

    pub fn marks(self, tree: OpenTree, node: &Node, palette: &Palette) -> Vec<Mark> {
        let mut marks = Vec::new();
        let mut add = |icon, meaning| marks.push(Mark { icon, meaning });
        if self.has_breakpoint(tree, node) {
            add(Icon::new(icon::PAUSE, palette.accent), tr!("Breakpoint"));
        }
        if let Some(result) = self.run.preview.forced(tree.name(), &node.id) {
            let color = if result == Outcome::Success { palette.success } else { palette.failure };
            add(Icon::new(icon::HAND, color), tr!("Its result is forced"));
        }
        if self.is_unsafe(tree, node) {
            add(Icon::new(icon::LOCK_SIMPLE, palette.running), tr!("Not at a safe point"));
        }
        if let Some(mark) = self.swap_mark(tree, node, palette) {
            add(mark.icon, mark.meaning);
        }
        if let Some(stand_in) = self.stand_in_title(tree, node) {
            add(Icon::new(icon::MASK_HAPPY, palette.aborted), tr!("In the preview, {0} stands in for it", stand_in));
        }
        if let Some(comparison) = self.comparison {
            for line in comparison.lines_about(&node.id).take(MAX_CHANGES_MARKED) {
                add(palette.change_icon(line.sort), line.text.clone());
            }
        }
        if let Some(side) = self.parting.and_then(|parting| parting.side_in(tree.name(), &node.id)) {
            add(side_icon(side, palette), side_title(side));
        }
        let is_here = |address: &NodeAddress| address.node == node.id && address.tree == tree.name();
        for (_, finding) in self.exploration.iter().flat_map(|exploration| exploration.findings(false)) {
            if is_here(&finding.node) || matches!(&finding.fault, Fault::FlipFlop(other) if is_here(other)) {
                add(
                    fault_icon(&finding.fault, palette),
                    finding_text(finding, &|sentence| self.run.sentence_text(sentence)),
                );
            }
        }
        if self.is_unreached(tree, node) {
            add(Icon::new(icon::FLASK, palette.dim), tr!("No test reaches it"));
        }
        if !node.comment.is_empty() {
            add(Icon::new(icon::CHAT_TEXT, palette.dim), node.comment.clone());
        }
        marks
    }

    /// For a slot that has left its default tree, or is about to.
    pub fn swap_mark(self, tree: OpenTree, node: &Node, palette: &Palette) -> Option<Mark> {
        let name = tree.kinds.description(node)?.slot_name(node)?;
        let slots = &self.run.preview.agent()?.view.slots;
        let slot = slots.iter().find(|slot| slot.path.rsplit('/').next() == Some(name))?;
        let color = if slot.state == SlotState::SwitchPending {
            palette.running
        } else if slot.tree.as_deref() != tree.kinds.mounted_tree(node) {
            palette.accent
        } else {
            return None;
        };
        Some(Mark { icon: Icon::new(icon::ARROWS_LEFT_RIGHT, color), meaning: slot_summary(slot) })
    }

    fn has_breakpoint(self, open: OpenTree, node: &Node) -> bool {
        self.run.preview.breakpoints.iter().any(|breakpoint| match breakpoint {
            Breakpoint::Node { tree, id, .. } => tree == open.name() && *id == node.id,
            _ => false,
        })
    }

    /// Whether it is an action that can't be interrupted now.
    fn is_unsafe(self, tree: OpenTree, node: &Node) -> bool {
        let Some(tick) = self.run.preview.agent() else { return false };
        let is_this_node = |other: &NodeRef| *other.id == *node.id && *other.tree == *tree.name();
        tick.events.iter().any(|event| match event {
            Event::Called { node, safe: false, status: NodeStatus::Running, .. } => is_this_node(node),
            Event::Waiting { action, .. } => is_this_node(action),
            _ => false,
        })
    }

    /// The preview can't run a game's own composite or decorator, and runs a built-in in its place.
    fn stand_in_title(self, tree: OpenTree, node: &Node) -> Option<String> {
        let kind = tree.kinds.get(&node.kind)?;
        if kind.file.is_none() || !matches!(kind.description.role, Role::Composite | Role::Decorator) {
            return None;
        }
        let chosen = self.run.preview.scenario().and_then(|scenario| scenario.stubs.get(&node.kind)?.like.clone());
        let name = chosen.unwrap_or_else(|| StandIn::default().word());
        Some(tree.kinds.get(&name).map_or(name, Kind::title))
    }
}

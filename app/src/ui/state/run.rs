//! The preview or the live agent that the debugger shows, and its nodes in words.

use std::collections::HashMap;
use std::sync::Arc;

use regraft::debug::AgentTick;
use regraft::{Event, NodeRef, NodeStatus, Problem, Value};
use regraft_formats::FileKind;
use regraft_sandbox::debug::{Part, Piece, Sentence};

use super::documents::OpenTree;
use crate::language::{quoted, translate};
use crate::model::label::Label;
use crate::model::preview::Preview;
use crate::model::{Workspace, tree_edit};

/// The statuses of one tree's nodes, by id.
pub type NodeStatuses = HashMap<Arc<str>, NodeStatus>;

/// Something in the previewed scenario that the designer can select.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ScenarioPart {
    Thing(String),
    /// With its index among the scenario's events.
    Event(usize),
    Intent(usize),
}

impl ScenarioPart {
    /// The part that a problem in a scenario's file is about.
    pub fn of(problem: &Problem) -> Option<Self> {
        match problem.field.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["scene", "things", name, ..] => Some(Self::Thing(name.to_owned())),
            ["events", index, ..] => index.parse().ok().map(Self::Event),
            ["intents", index, ..] => index.parse().ok().map(Self::Intent),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub preview: &'a Preview,
    /// While one is selected, the inspector shows it.
    pub selected_part: Option<&'a ScenarioPart>,
    /// For naming nodes.
    workspace: &'a Workspace,
}

impl<'a> Run<'a> {
    pub fn new(preview: &'a Preview, selected_part: Option<&'a ScenarioPart>, workspace: &'a Workspace) -> Self {
        Self { preview, selected_part, workspace }
    }

    pub fn has_ticked(self) -> bool {
        self.preview.tick_number() > 0
    }

    /// An agent may run `tree` in several places. This is the one that the designer entered, or else the most active.
    pub fn mount_of(self, tree: OpenTree) -> Option<&'a Arc<str>> {
        let entered_nodes: Vec<_> = tree.tab.trail.iter().map(|step| step.node.as_str()).collect();
        let entered_mount = entered_nodes.join("/");
        let instances = &self.preview.agent()?.view.trees;
        let entered = instances.iter().find(|it| *it.tree == *tree.name() && *it.mount == *entered_mount);
        entered.map(|instance| &instance.mount).or_else(|| self.preview.statuses().most_active_mount(tree.name()))
    }

    /// None before the first tick, and if the agent doesn't run `tree`.
    pub fn statuses_in(self, tree: OpenTree) -> Option<&'a NodeStatuses> {
        if !self.has_ticked() {
            return None;
        }
        self.preview.statuses().in_tree(self.mount_of(tree)?, &tree.name().into())
    }

    /// The project's problems, and then those that only the preview has found.
    pub fn all_problems(self) -> Vec<&'a Problem> {
        let checked = self.workspace.problems();
        checked.iter().chain(self.scenario_problems().filter(|problem| !checked.contains(problem))).collect()
    }

    /// What is wrong with the previewed scenario itself.
    pub fn scenario_problems(self) -> impl Iterator<Item = &'a Problem> {
        self.preview.problems().iter().filter(|problem| FileKind::of(&problem.file) == Some(FileKind::Scenario))
    }

    pub fn problems_of(self, part: &ScenarioPart) -> impl Iterator<Item = &'a Problem> {
        self.scenario_problems().filter(move |problem| ScenarioPart::of(problem).as_ref() == Some(part))
    }

    /// The node of `tree` with this `id`, in words.
    pub fn text_of_id(self, tree: &str, id: &str) -> String {
        self.node_text_of_kind(&NodeRef { tree: tree.into(), mount: "".into(), id: id.into() }, None)
    }

    /// A value for people to read, with entities by name.
    pub fn value_text(self, value: &Value) -> String {
        match (self.preview.stage(), &self.preview.feed) {
            (Some(stage), _) => stage.show(value),
            (_, Some(feed)) => feed.show(value),
            _ => value.to_string(),
        }
    }

    /// One of the debugger's sentences, in the designer's language.
    pub fn sentence_text(self, sentence: &Sentence) -> String {
        sentence.pieces(&translate(sentence.text)).map(|piece| self.piece_text(piece)).collect()
    }

    pub fn piece_text(self, piece: Piece) -> String {
        match piece {
            Piece::Part(Part::Node(node)) => self.node_text(node),
            Piece::Part(Part::Tick(number)) => tr!("tick {0}", number),
            Piece::Part(Part::Value(value)) => self.value_text(value),
            Piece::Part(Part::Code(text)) => text.clone(),
            Piece::Part(Part::Text(text)) => quoted(text),
            Piece::Words(words) => words.to_owned(),
        }
    }

    /// A node of the run, in words.
    pub fn node_text(self, node: &NodeRef) -> String {
        self.node_text_at(node, self.preview.agent())
    }

    /// The node as it was at `tick`. A save may have changed or removed it since.
    pub fn node_text_at(self, node: &NodeRef, tick: Option<&AgentTick>) -> String {
        let kind_then = tick.into_iter().flat_map(|tick| &tick.events).find_map(|event| match event {
            Event::Called { node: called, kind, .. } if called == node => Some(&**kind),
            _ => None,
        });
        self.node_text_near(node, kind_then, tick.map_or(u64::MAX, |tick| tick.number))
    }

    /// The newest version of the node that was of this `kind`.
    pub(super) fn node_text_of_kind(self, node: &NodeRef, kind: Option<&str>) -> String {
        self.node_text_near(node, kind, u64::MAX)
    }

    /// The version of the node that was of this `kind`, and is nearest to the one that ran in a `tick`.
    fn node_text_near(self, node: &NodeRef, kind: Option<&str>, tick: u64) -> String {
        let kinds = self.workspace.kinds();
        for sources in self.preview.versions_at(tick).chain([self.workspace.sources()]) {
            if let Some(tree) = sources.tree(&node.tree)
                && let Some(found) = tree_edit::find(tree, &node.id)
                && kind.is_none_or(|kind| kind == found.kind)
            {
                return Label::of(found, tree, kinds).short();
            }
        }
        match kind {
            Some(name) => kinds.get(name).map_or_else(|| name.to_owned(), |kind| kind.title()),
            None => node.id.to_string(),
        }
    }
}

//! Lists a game's agents for the editor, and counts how far a save has come among them.

use std::sync::Arc;

use regraft_formats::{FileKind, tree_name};

use super::protocol::{Listed, SaveReport, ToEditor, Waiting};
use crate::base::{Error, NodeRef};
use crate::bind::Library;
use crate::state::{Agent, AnyInstance, Mount};

const MAX_LISTED: usize = 500;

/// The agents that have been counted so far.
#[derive(Default)]
pub(super) struct AgentList {
    listed: Vec<Listed>,
    matching: usize,
    total: usize,
}

impl AgentList {
    /// `filter` is in lower case.
    pub fn count(&mut self, id: u64, name: &str, agent: &Agent, filter: &str) {
        self.total += 1;
        let matches = |text: &str| text.to_lowercase().contains(filter);
        if filter.is_empty() || matches(name) || matches(agent.tree()) {
            self.matching += 1;
            if self.listed.len() < MAX_LISTED {
                self.listed.push(listing(id, name, agent));
            }
        }
    }

    pub fn into_message(self) -> ToEditor {
        ToEditor::Agents { listed: self.listed, matching: self.matching, total: self.total }
    }
}

pub(super) fn listing(id: u64, name: &str, agent: &Agent) -> Listed {
    Listed { id, name: name.to_owned(), tree: agent.tree().to_owned() }
}

impl SaveReport {
    /// Counts `agent`, if the save concerns it.
    pub(super) fn count(&mut self, agent: &Agent, library: &Library) {
        if !self.concerns(&agent.main) {
            return;
        }
        if let Some(error) = agent.main.all_instances().find_map(|outer| self.broken_contract(outer, library)) {
            let (count, _) = self.kept.get_or_insert_with(|| (0, error.message().to_owned()));
            *count += 1;
            return;
        }
        let Some(instance) = self.waiting_instance(agent) else {
            self.updated += 1;
            return;
        };
        let action = instance.with_inner_instances().filter_map(running_game_node).last();
        match self.waiting.iter_mut().find(|other| other.action == action) {
            Some(waiting) => waiting.count += 1,
            None => self.waiting.push(Waiting { action, count: 1 }),
        }
    }

    /// Whether the save changes `instance`, or a tree inside it.
    fn concerns(&self, instance: &AnyInstance) -> bool {
        self.reload.applied.iter().any(|path| match tree_name(path) {
            Some(tree) => instance.with_inner_instances().any(|inner| **inner.bound.name() == *tree),
            None => FileKind::of(path) != Some(FileKind::Scenario),
        })
    }

    /// A tree that a swap chose is checked against its slot in `outer` only now.
    fn broken_contract(&self, outer: &AnyInstance, library: &Library) -> Option<Error> {
        outer.mounts().iter().enumerate().find_map(|(site, mount)| {
            let inner = mount.any_instance().filter(|&inner| mount.is_chosen() && self.concerns(inner))?;
            outer.bound.bind_at(site, inner.bound.name(), library).err()
        })
    }

    /// The outermost of an agent's trees that must reach a safe point to take the save.
    fn waiting_instance<'a>(&self, agent: &'a Agent) -> Option<&'a AnyInstance> {
        if agent.core.extras.as_ref().is_some_and(|extras| extras.pending_main.is_some()) {
            return Some(&agent.main);
        }
        let mounts = agent.main.all_instances().flat_map(AnyInstance::mounts);
        let mut waiting = mounts.filter(|mount| mount.pending().is_some()).filter_map(Mount::any_instance);
        waiting.find(|&instance| self.concerns(instance))
    }
}

/// A running game node, with its kind. The mount is left out, so that all copies of a tree count together.
fn running_game_node(instance: &AnyInstance) -> Option<(NodeRef, Arc<str>)> {
    instance.running_nodes().into_iter().find_map(|node| {
        let game = instance.bound.nodes[node as usize].op.game_node()?;
        Some((NodeRef { mount: Arc::default(), ..instance.bound.node_ref(node) }, game.site.kind.clone()))
    })
}

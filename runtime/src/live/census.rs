//! Lists a game's agents for the editor, and counts how far a save has come among them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use regraft_formats::{FileKind, tree_name};

use super::protocol::{CountedLoss, Listed, SaveReport, ToEditor, Waiting};
use crate::base::{Error, Loss, LossKind, NodeRef};
use crate::bind::Library;
use crate::state::{Activity, Agent, AnyInstance};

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
        if filter.is_empty() || matches(name) || matches(agent.tree()) || agent.archetype().is_some_and(matches) {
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
    Listed { id, name: name.to_owned(), tree: agent.tree().to_owned(), archetype: agent.archetype().map(str::to_owned) }
}

/// What the agents have lost since a save.
#[derive(Default)]
pub(super) struct Losses {
    counted: Vec<CountedLoss>,
    /// The ids of the agents that couldn't go on with an action.
    restarted: HashSet<u64>,
}

impl Losses {
    /// Takes what an agent has lost since it was last asked.
    pub fn collect(&mut self, id: u64, agent: &mut Agent) {
        let Some(extras) = &mut agent.core.extras else { return };
        for loss in extras.losses.drain(..) {
            if loss.kind == LossKind::Action {
                self.restarted.insert(id);
            }
            let is_alike = |other: &Loss| *other == Loss { value: other.value.clone(), ..loss.clone() };
            match self.counted.iter_mut().find(|counted| is_alike(&counted.loss)) {
                Some(counted) => counted.count += 1,
                None => self.counted.push(CountedLoss { loss, count: 1 }),
            }
        }
        agent.core.extras.take_if(|extras| extras.is_unused());
    }

    pub fn commonest(&mut self) -> Vec<CountedLoss> {
        self.counted.sort_by_key(|counted| Reverse(counted.count));
        self.counted.iter().take(MAX_LISTED).cloned().collect()
    }
}

impl SaveReport {
    /// Counts `agent`, if the save concerns it.
    pub(super) fn count(&mut self, id: u64, agent: &Agent, library: &Library, losses: &Losses) {
        let has_restarted = losses.restarted.contains(&id);
        if !(has_restarted || self.concerns(&agent.main, library)) {
            return;
        }
        if let Some(error) = agent.main.all_instances().find_map(|outer| self.broken_contract(outer, library)) {
            let (count, _) = self.kept.get_or_insert_with(|| (0, error.message().to_owned()));
            *count += 1;
            return;
        }
        let Some(unsettled) = agent.core.unsettled() else {
            self.updated += 1;
            self.restarted += usize::from(has_restarted);
            return;
        };
        // The mount is left out, so that all copies of a tree count together.
        let acting = unsettled.orphans.iter().find(|orphan| orphan.activity != Activity::Idle);
        let action =
            acting.map(|orphan| (NodeRef { mount: Arc::default(), ..orphan.node.clone() }, orphan.call.kind.clone()));
        let action = action.or_else(|| agent.main.all_instances().filter_map(running_game_node).last());
        match self.waiting.iter_mut().find(|other| other.action == action) {
            Some(waiting) => waiting.count += 1,
            None => self.waiting.push(Waiting { action, count: 1 }),
        }
    }

    /// Whether the save changes `instance`, or a tree inside it.
    fn concerns(&self, instance: &AnyInstance, library: &Library) -> bool {
        self.reload.applied.iter().any(|path| match tree_name(path) {
            Some(tree) => {
                let name = library.present_name(tree).map_or(tree, AsRef::as_ref);
                instance.with_inner_instances().any(|inner| **inner.bound.name() == *name)
            }
            None => FileKind::of(path) != Some(FileKind::Scenario),
        })
    }

    /// A tree that a swap chose is checked against its slot in `outer` only now.
    fn broken_contract(&self, outer: &AnyInstance, library: &Library) -> Option<Error> {
        outer.mounts().iter().enumerate().find_map(|(site, mount)| {
            let inner = mount.any_instance().filter(|&inner| mount.is_chosen() && self.concerns(inner, library))?;
            outer.bound.bind_at(site, inner.bound.name(), library).err()
        })
    }
}

/// A running game node, with its kind.
fn running_game_node(instance: &AnyInstance) -> Option<(NodeRef, Arc<str>)> {
    instance.running_nodes().into_iter().find_map(|node| {
        let game = instance.bound.nodes[node as usize].op.game_node()?;
        Some((NodeRef { mount: Arc::default(), ..instance.bound.node_ref(node) }, game.site.kind.clone()))
    })
}

//! Shows how an agent stands, for a debugger.

use super::instance::AnyInstance;
use super::{Activity, Agent, Mount, World};
use crate::base::{AgentView, NodeRef, SlotState, SlotView, TreeView};
use crate::program::{KeySource, ProjectLayout};

impl Agent {
    pub(crate) fn inspect(&self, world: &World, layout: &ProjectLayout) -> AgentView {
        let mut slots: Vec<SlotView> = Vec::new();
        self.main.visit_slots(&mut |path, mount| {
            let slot = SlotView {
                path: path.clone(),
                state: slot_state(mount),
                tree: mount.tree_name(),
                next: mount.pending().and_then(|pending| pending.tree_name()),
                waits_for: mount.pending().and_then(|pending| pending.waits_for.as_deref().cloned()),
            };
            // To a viewer, an action that a reload has removed holds the slot up as it would a swap.
            let slot = match self.orphan_in(mount).filter(|_| mount.pending().is_none()) {
                Some(action) => SlotView {
                    state: SlotState::SwitchPending,
                    next: mount.tree_name(),
                    waits_for: Some(action.clone()),
                    ..slot
                },
                None => slot,
            };
            // Of two mounts with one path, the one that is still switching says more.
            match slots.iter_mut().find(|twin| twin.path == slot.path) {
                Some(twin) if slot.state == SlotState::SwitchPending => *twin = slot,
                Some(_) => {}
                None => slots.push(slot),
            }
        });
        AgentView {
            clock: self.core.clock,
            world: world.declared(layout).map(|(name, value)| (name.clone(), value.clone())).collect(),
            actor: self.main.actor_blackboard(),
            tags: layout.tag_names(self.core.tags).map(str::to_owned).collect(),
            trees: self.main.all_instances().map(tree_view).collect(),
            slots,
            ending: self
                .core
                .unsettled()
                .iter()
                .flat_map(|left| &left.orphans)
                .map(|orphan| orphan.node.clone())
                .collect(),
        }
    }

    /// An action that was running in a slot or further in, and is winding down.
    fn orphan_in(&self, mount: &Mount) -> Option<&NodeRef> {
        let inner = &mount.instance.as_ref()?.bound;
        let mut orphans = self.core.unsettled()?.orphans.iter();
        orphans.find(|orphan| orphan.activity != Activity::Idle && orphan.ran_within(inner)).map(|orphan| &orphan.node)
    }
}

fn slot_state(mount: &Mount) -> SlotState {
    if mount.pending().is_some() {
        SlotState::SwitchPending
    } else if mount.instance.is_some() {
        SlotState::Active
    } else {
        SlotState::Empty
    }
}

fn tree_view(instance: &AnyInstance) -> TreeView {
    let tree = &instance.bound.tree;
    let running = instance.running_nodes().into_iter().filter(|&node| !tree.nodes[node as usize].is_hidden);
    TreeView {
        tree: instance.bound.name().clone(),
        mount: instance.bound.mount().clone(),
        locals: instance.blackboard(|key| key.source == KeySource::Local),
        running: running.map(|node| tree.id(node).clone()).collect(),
    }
}

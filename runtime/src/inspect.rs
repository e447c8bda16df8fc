//! How an agent stands between two ticks, as plain data for a debugger.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::AnyFrame;
use crate::tree::KeySource;
use crate::{Agent, Context, NodeRef, Runtime, Value};

/// Keys with their values.
pub type Blackboard = Vec<(Arc<str>, Value)>;

/// How an agent stands between two ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentView {
    /// Its game time, in seconds.
    pub clock: f64,
    /// The world's keys.
    pub world: Blackboard,
    /// Its actor keys.
    pub actor: Blackboard,
    /// Its tags.
    pub tags: Vec<String>,
    /// Its main tree, then every subtree that is in place, outer ones first.
    pub trees: Vec<TreeView>,
    /// Its slots, outer ones first.
    pub slots: Vec<SlotView>,
}

/// One copy of a tree in an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeView {
    /// The tree's name.
    pub tree: Arc<str>,
    /// Which copy. See [`NodeRef::mount`].
    pub mount: Arc<str>,
    /// Its locals.
    pub locals: Blackboard,
    /// The ids of its nodes that have started and not ended, each branch from its innermost node up.
    pub running: Vec<Arc<str>>,
}

/// One slot of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SlotView {
    /// The names of the slots around it and its own, joined by `/`.
    pub path: Arc<str>,
    /// Whether it holds a tree, and whether that is about to change.
    pub state: SlotState,
    /// The tree that is mounted now.
    pub tree: Option<Arc<str>>,
    /// The tree that is pending.
    pub next: Option<Arc<str>>,
    /// The action that the pending tree waits for, if the agent has a listener.
    pub waits_for: Option<NodeRef>,
}

/// The state of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SlotState {
    /// Nothing is mounted.
    Empty,
    /// A tree is mounted.
    Active,
    /// A swap or a reload waits for a safe point.
    SwitchPending,
}

impl<C: Context> Runtime<C> {
    /// Looks at everything in an agent. It allocates, so it is for tools, not for every agent on every frame.
    pub fn inspect(&self, agent: &Agent) -> AgentView {
        let mut view = AgentView {
            clock: agent.mind.clock,
            world: self.world_values().map(|(name, value)| (name.clone(), value.clone())).collect(),
            actor: agent.frame.actor_keys().map(|key| (key.name.clone(), agent.frame.value(key))).collect(),
            tags: self.library.declarations.tag_names(agent.mind.tags).map(str::to_owned).collect(),
            trees: agent.frames().map(tree_view).collect(),
            slots: Vec::new(),
        };
        agent.frame.visit_slots(&mut |path, mount| {
            let state = match (mount.wanted(), &mount.frame) {
                (Some(_), _) => SlotState::SwitchPending,
                (None, Some(_)) => SlotState::Active,
                (None, None) => SlotState::Empty,
            };
            let slot = SlotView {
                path: path.clone(),
                state,
                tree: mount.frame.as_ref().map(|frame| frame.link.tree.name.clone()),
                next: mount.wanted().and_then(|wanted| wanted.tree()),
                waits_for: mount.wanted().and_then(|wanted| wanted.waits_for.as_deref().cloned()),
            };
            // Of two mounts with one path, the one that is still switching says more.
            match view.slots.iter_mut().find(|twin| twin.path == slot.path) {
                Some(twin) if state == SlotState::SwitchPending => *twin = slot,
                Some(_) => {}
                None => view.slots.push(slot),
            }
        });
        view
    }
}

fn tree_view(frame: &AnyFrame) -> TreeView {
    let tree = &frame.link.tree;
    let locals = frame.own_keys().filter(|(_, key)| key.source == KeySource::Local);
    let running = frame.running_nodes().into_iter().filter(|&node| !tree.nodes[node as usize].hidden);
    TreeView {
        tree: tree.name.clone(),
        mount: frame.link.mount().clone(),
        locals: locals.map(|(_, key)| (key.name.clone(), frame.value(key))).collect(),
        running: running.map(|node| tree.ids[node as usize].clone()).collect(),
    }
}

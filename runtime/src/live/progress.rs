//! Counts how far a save has come among the agents.

use std::sync::Arc;

use regraft_formats::{FileKind, tree_name};

use super::protocol::{SaveReport, Waiting};
use crate::engine::{AnyFrame, Mount};
use crate::library::Library;
use crate::{Agent, NodeRef};

impl SaveReport {
    /// Counts `agent`, if the save concerns it.
    pub(super) fn count(&mut self, agent: &Agent, library: &Library) {
        let concerns = |frame: &AnyFrame| {
            self.reload.applied.iter().any(|path| match tree_name(path) {
                Some(tree) => frame.with_inner_frames().any(|frame| *frame.link.tree.name == *tree),
                None => FileKind::of(path) != Some(FileKind::Scenario),
            })
        };
        if !concerns(&agent.frame) {
            return;
        }
        // A tree that a swap chose is checked against its slot only now.
        let breach = |outer: &AnyFrame| {
            outer.mounts().iter().enumerate().find_map(|(site, mount)| {
                let inner = mount.frame.as_ref().filter(|&inner| mount.is_chosen() && concerns(inner))?;
                outer.link.link_at(site, &inner.link.tree.name, library).err()
            })
        };
        if let Some(error) = agent.frames().find_map(breach) {
            self.kept.get_or_insert_with(|| (0, error.message().to_owned())).0 += 1;
            return;
        }
        let is_main_waiting = agent.mind.extra.as_ref().is_some_and(|extra| extra.reload.is_some());
        let mounts = agent.frames().flat_map(AnyFrame::mounts);
        let waiting = mounts.filter(|mount| mount.wanted().is_some()).filter_map(Mount::any_frame);
        let Some(frame) =
            is_main_waiting.then_some::<&AnyFrame>(&agent.frame).or_else(|| { waiting }.find(|frame| concerns(frame)))
        else {
            self.updated += 1;
            return;
        };
        let action = frame.with_inner_frames().filter_map(running_game_node).last();
        match self.waiting.iter_mut().find(|other| other.action == action) {
            Some(waiting) => waiting.count += 1,
            None => self.waiting.push(Waiting { action, count: 1 }),
        }
    }
}

/// The mount is left out, so that all copies of a tree count together.
fn running_game_node(frame: &AnyFrame) -> Option<(NodeRef, Arc<str>)> {
    let (tree, mut running) = (&frame.link.tree, frame.running_nodes().into_iter().map(|node| node as usize));
    let (node, game) = running.find_map(|node| Some((node, tree.nodes[node].op.game_node()?)))?;
    Some((
        NodeRef { tree: tree.name.clone(), mount: Arc::default(), id: tree.ids[node].clone() },
        game.site.kind.clone(),
    ))
}

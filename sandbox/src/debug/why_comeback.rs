//! Answers when a branch that a selector has gone past is tried again.

use regraft::{Comeback, Event, NodeRef, NodeStatus};
use regraft_formats::GateTest;

use super::answer::{Answer, link, seconds};
use super::trees::in_same_tree;

impl Answer<'_> {
    /// Speaks of the nearest branch around `node`, through files, that a selector is watching.
    pub(super) fn explain_comeback(&mut self, node: &NodeRef, now: usize) {
        for [parent, child] in self.trees.path(node).array_windows().rev() {
            let branch = in_same_tree(node, child);
            let selector = in_same_tree(node, parent);
            if self.ticks.status(&branch, now) == NodeStatus::Running || self.was_only_searched(&branch, now) {
                return;
            }
            if self.ticks.status(&selector, now) == NodeStatus::Running {
                return self.explain_watch(&branch, &selector, now);
            }
        }
        if let Some(site) = self.ticks.mount_site(node, now) {
            self.explain_comeback(&site, now);
        }
    }

    fn explain_watch(&mut self, branch: &NodeRef, selector: &NodeRef, now: usize) {
        let newest_first = (0..=now).rev().flat_map(|tick| self.ticks.events(tick).iter().rev());
        let mut in_this_run = newest_first.take_while(|event| match event {
            Event::Entered { node } => node != selector,
            // An earlier child has taken over since.
            Event::Interrupted { by: Some(by), .. } => !self.is_in_earlier_child(by, branch, selector),
            _ => true,
        });
        let latest = in_this_run.find_map(|event| match event {
            Event::Watching { branch: watched, again, blocker } if watched == branch => Some((again, blocker)),
            _ => None,
        });
        let Some((&again, blocker)) = latest else { return };
        let clock = self.ticks.get(now).view.clock;
        match (again, blocker) {
            (Comeback::At(time), _) => self.say("{0} is tried again in {1} s.", [link(branch), seconds(time - clock)]),
            (Comeback::WhenUnblocked, Some(blocker)) => {
                self.say("{0} is tried again once {1} lets it through.", [link(branch), link(blocker)]);
            }
            (Comeback::WhenUnblocked, None) => self.say("{0} takes over as soon as it can start.", [link(branch)]),
            (Comeback::WhenOpen, Some(gate)) => match self.trees.traits(gate).gate {
                Some(GateTest::Condition) => {
                    self.say("{0} is being watched, and takes over once its condition is true.", [link(gate)]);
                }
                Some(GateTest::Event) => {
                    self.say("{0} is being watched, and takes over once its event fires.", [link(gate)])
                }
                None => self.say("{0} is being watched, and takes over once the NPC's tags match.", [link(gate)]),
            },
            _ => {
                let parts = [link(branch), link(selector)];
                self.say("{0} has had its turn, until {1} starts again, or a guard at its top turns true anew.", parts);
            }
        }
    }

    fn is_in_earlier_child(&self, node: &NodeRef, branch: &NodeRef, selector: &NodeRef) -> bool {
        let children = self.trees.doc(selector).into_iter().flat_map(|doc| &doc.children);
        let mut earlier = children.take_while(|child| *child.id != *branch.id);
        let path = if node.mount == selector.mount { self.trees.path(node) } else { Vec::new() };
        // One that has failed again has let the selector come past the branch anew, which gives a later event.
        earlier.any(|child| path.iter().any(|above| above.id == child.id))
    }
}

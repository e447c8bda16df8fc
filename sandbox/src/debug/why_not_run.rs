//! Answers why a node didn't run.

use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::{ChildOrder, GateTest, Node, ParamType, Preemption};

use super::answer::{Answer, code, link};
use super::ticks::Verdict;
use super::trees::in_same_tree;

/// Where a tick turned away from a node: `parent` was ticked, but not its child `branch`.
struct Fork<'a> {
    /// The node that was asked about. It is `branch`, or is inside it.
    node: &'a NodeRef,
    parent: NodeRef,
    parent_doc: &'a Node,
    branch: NodeRef,
    branch_doc: &'a Node,
    /// All of `parent`'s children.
    children: Vec<NodeRef>,
}

impl<'a> Fork<'a> {
    fn new(node: &'a NodeRef, parent_doc: &'a Node, branch_doc: &'a Node) -> Self {
        Self {
            node,
            parent: in_same_tree(node, parent_doc),
            parent_doc,
            branch: in_same_tree(node, branch_doc),
            branch_doc,
            children: parent_doc.children.iter().map(|child| in_same_tree(node, child)).collect(),
        }
    }

    fn comes_after_branch(&self, child: &NodeRef) -> bool {
        let position = |wanted: &NodeRef| self.children.iter().position(|child| child == wanted);
        position(child) > position(&self.branch)
    }
}

impl Answer<'_> {
    pub(super) fn explain_not_run(&mut self, node: &NodeRef, tick: usize) {
        let path = self.trees.path(node);
        if path.is_empty() {
            self.say("{0} isn't wired into the tree that is running.", [link(node)]);
            return;
        }
        if let Some(disabled) = path.iter().find(|doc| doc.disabled) {
            self.say("{0} is disabled.", [link(&in_same_tree(node, disabled))]);
            return;
        }
        if let Some(action) = self.ticks.action_waited_for(tick)
            && path.iter().any(|doc| self.was_only_searched(&in_same_tree(node, doc), tick))
        {
            self.say("{0} is next, but must wait until {1} reaches a safe point.", [link(node), link(action)]);
            return;
        }
        let Some(depth) = path.iter().rposition(|doc| self.ticks.was_ticked(&in_same_tree(node, doc), tick)) else {
            self.explain_tree_not_run(node, tick);
            return;
        };
        debug_assert!(depth + 1 < path.len(), "the node itself wasn't ticked");
        let fork = Fork::new(node, path[depth], path[depth + 1]);
        if !self.try_explain_verdict(&fork.parent, Some(node), tick) {
            self.explain_fork(&fork, tick);
        }
    }

    /// Whether `node` was entered while an interruption searched for what runs next, and then left without a result.
    pub(super) fn was_only_searched(&self, node: &NodeRef, tick: usize) -> bool {
        self.ticks.events(tick).iter().any(|event| match event {
            Event::Exited { node: exited, status: NodeStatus::Ready } => exited == node,
            _ => false,
        })
    }

    fn explain_fork(&mut self, fork: &Fork, tick: usize) {
        if self.trees.traits_of_doc(fork.parent_doc).child_order == ChildOrder::ByTransition
            && self.ticks.status(&fork.parent, tick) == NodeStatus::Running
        {
            return self.explain_idle_in_machine(&fork.parent, &fork.branch, tick);
        }
        let running = fork.children.iter().rfind(|child| self.ticks.status(child, tick) == NodeStatus::Running);
        let Some(active) = running.or_else(|| self.ticks.last_to_end(tick, |node| fork.children.contains(node))) else {
            let parts = [link(fork.node), link(&fork.parent)];
            self.say("{0} wasn't reached: {1} didn't start a child in this tick.", parts);
            if let Some(token) = self.trees.text_of_type(&fork.parent, &ParamType::Token) {
                self.explain_lack_of_token(&fork.parent, token, tick);
            }
            return;
        };
        let Some(ended) = self.earlier_end_of_branch(fork, tick) else {
            self.explain_other_child(fork, active, tick);
            return;
        };
        if self.try_explain_retest(fork, ended, tick) {
            self.explain_if_unwatched(fork, ended);
            return;
        }
        self.explain_earlier_end(fork, running, ended);
        if let Some(running) = running {
            self.explain_scores(&fork.parent, &fork.branch, running, tick);
        }
        if running.is_some_and(|running| fork.comes_after_branch(running)) {
            self.explain_if_unwatched(fork, ended);
        }
    }

    /// The tick before `now` in which the branch ended, if that was during the parent's present run.
    fn earlier_end_of_branch(&self, fork: &Fork, now: usize) -> Option<usize> {
        let branch_start = self.ticks.last_tried(&fork.branch, now)?;
        let parent_start = self.ticks.last_tried(&fork.parent, now);
        if parent_start.is_some_and(|parent_start| parent_start > branch_start) {
            return None;
        }
        (branch_start..now).rfind(|&tick| self.ticks.was_ticked(&fork.branch, tick))
    }

    /// The parent ran its child `active`, and hasn't come to the branch.
    fn explain_other_child(&mut self, fork: &Fork, active: &NodeRef, tick: usize) {
        let parent_status = self.ticks.status(&fork.parent, tick);
        let active_status = self.ticks.status(active, tick);
        let child_order = self.trees.traits_of_doc(fork.parent_doc).child_order;
        let was_chosen_instead = match child_order {
            ChildOrder::Picked | ChildOrder::ByValue | ChildOrder::ByTransition => true,
            // The first child is the test, and only the others are alternatives.
            ChildOrder::ByFirstChild => fork.children.first() != Some(active),
            ChildOrder::InTurn | ChildOrder::Together => fork.comes_after_branch(active),
        };
        let node_and_parent = [link(fork.node), link(&fork.parent)];
        let node_and_active = [link(fork.node), link(active)];
        if parent_status == NodeStatus::Aborted {
            self.say("{0} wasn't reached before {1} was aborted.", node_and_parent);
            self.explain_abort(&fork.parent, tick);
        } else if was_chosen_instead {
            self.say("{0} wasn't chosen: {1} was.", node_and_active);
            self.explain_scores(&fork.parent, &fork.branch, active, tick);
            let Some(decided) = self.ticks.last_tried(active, tick) else { return };
            if child_order == ChildOrder::ByFirstChild {
                self.explain(&fork.children[0], decided);
            } else {
                self.try_explain_verdict(&fork.parent, None, decided);
            }
        } else if active_status == NodeStatus::Running {
            self.say("{0} wasn't reached: {1} comes first, and is still running.", node_and_active);
        } else if parent_status == NodeStatus::Success && active_status == NodeStatus::Success {
            self.say("{0} wasn't needed: {1} succeeded first.", node_and_active);
        } else if parent_status == NodeStatus::Running {
            self.say("{0} wasn't reached: {1} went no further in this tick.", node_and_parent);
        } else {
            self.say("{0} wasn't reached: {1} ended the branch first.", node_and_active);
            self.explain(active, tick);
        }
    }

    /// If the branch is a guard that has been found false again since it `ended`, gives that test and returns true.
    fn try_explain_retest(&mut self, fork: &Fork, ended: usize, now: usize) -> bool {
        let latest = (ended + 1..=now).rev().find_map(|tick| self.ticks.verdict(&fork.branch, tick));
        let Some(Verdict::Tested(test)) = latest else { return false };
        if test.passed {
            return false;
        }
        let parts = [link(fork.node), code(test.expression), self.tick_link(test.tick)];
        self.say("{0} isn't running: its guard {1} was false at {2}.", parts);
        self.explain_values(&test);
        true
    }

    /// The branch `ended` in an earlier tick, and its sibling may be `running` now.
    fn explain_earlier_end(&mut self, fork: &Fork, running: Option<&NodeRef>, ended: usize) {
        let has_succeeded = self.ticks.status(&fork.branch, ended) == NodeStatus::Success;
        let branch = link(&fork.branch);
        let when = self.tick_link(ended);
        match running.map(link) {
            Some(running) if has_succeeded => {
                self.say("{0} succeeded at {2}, and {1} has the turn now.", [branch, running, when]);
            }
            Some(running) => self.say("{0} had its chance at {2}, and {1} has the turn now.", [branch, running, when]),
            None if has_succeeded => self.say("{0} succeeded at {1}.", [branch, when]),
            None => self.say("{0} had its chance at {1}.", [branch, when]),
        }
        if !has_succeeded || *fork.node != fork.branch {
            self.explain(fork.node, ended);
        }
    }

    /// If the branch is a guard that was false, and won't be tested again, says so. Designers often expect it to be.
    fn explain_if_unwatched(&mut self, fork: &Fork, ended: usize) {
        let Some(description) = self.trees.description(fork.branch_doc) else { return };
        let was_false = self.ticks.test(&fork.branch, ended).is_some_and(|test| !test.passed);
        if !was_false || description.traits.gate != Some(GateTest::Condition) {
            return;
        }
        let is_in_selector = self.trees.traits_of_doc(fork.parent_doc).preemption == Preemption::OnRequest;
        if is_in_selector && !description.asks_to_preempt(fork.branch_doc) {
            let parts = [link(&fork.branch), code("aborts")];
            self.say("{0} isn't checked again while a later branch runs. Set its {1} to pre-empt.", parts);
        }
    }

    /// Not even the root of `node`'s tree was ticked.
    fn explain_tree_not_run(&mut self, node: &NodeRef, tick: usize) {
        let trees = &self.ticks.get(tick).view.trees;
        let is_mounted = trees.iter().any(|tree| tree.tree == node.tree && tree.mount == node.mount);
        if is_mounted && let Some(site) = self.ticks.mount_site(node, tick) {
            self.say("{0} runs inside {1}.", [link(node), link(&site)]);
            self.explain(&site, tick);
        } else {
            self.say("{0} didn't run: {1} isn't mounted in this NPC.", [link(node), code(&node.tree)]);
        }
    }
}

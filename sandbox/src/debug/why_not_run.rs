//! Answers why a node didn't run.

use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::Node;

use super::answer::{Answer, beside, code, link};

impl Answer<'_> {
    pub(super) fn not_run(&mut self, node: &NodeRef, at: usize) {
        let path = self.path(node);
        let waited_for = self.past[at]
            .events
            .iter()
            .find_map(|it| if let Event::Waiting { action, .. } = it { Some(action) } else { None });
        if path.is_empty() {
            return self.say("{0} isn't wired into the tree that is running.", [link(node)]);
        }
        if let Some(disabled) = path.iter().find(|above| above.disabled) {
            return self.say("{0} is disabled.", [link(&beside(node, disabled))]);
        }
        let was_searched = |above: &&Node| {
            let above = beside(node, above);
            self.past[at]
                .events
                .iter()
                .any(|it| matches!(it, Event::Exited { node: it, status: NodeStatus::Ready } if *it == above))
        };
        if let Some(action) = waited_for.filter(|_| path.iter().any(was_searched)) {
            return self.say("{0} is next, but must wait until {1} reaches a safe point.", [link(node), link(action)]);
        }
        let Some(depth) = path.iter().rposition(|above| self.status(&beside(node, above), at) != NodeStatus::Ready)
        else {
            return self.tree_not_run(node, at);
        };
        if !self.own_reason(&beside(node, path[depth]), Some(node), at) {
            self.passed_over(node, path[depth], path[depth + 1], at);
        }
    }

    /// `parent` was ticked, and its `child`, which is `node` or holds it, was not.
    fn passed_over(&mut self, node: &NodeRef, parent: &Node, child: &Node, at: usize) {
        let (above, branch) = (beside(node, parent), beside(node, child));
        let siblings: Vec<_> = parent.children.iter().map(|child| beside(node, child)).collect();
        let position = |of: &NodeRef| siblings.iter().position(|sibling| sibling == of);
        let running = siblings.iter().rfind(|sibling| self.status(sibling, at) == NodeStatus::Running);
        let Some(active) = running.or_else(|| self.last_ended(at, |it| siblings.contains(it))) else {
            return self.say("{0} wasn't reached: {1} didn't start a child in this tick.", [link(node), link(&above)]);
        };
        let tried = self.last_tried(&branch, at).filter(|&tried| Some(tried) >= self.last_tried(&above, at));
        let ended = tried.and_then(|tried| (tried..at).rfind(|&at| self.status(&branch, at) != NodeStatus::Ready));
        if let Some(ended) = ended {
            if self.is_still_shut(node, &branch, ended, at) {
                return self.second_chance(parent, child, &branch, ended);
            }
            self.had_its_turn(node, &branch, running, ended);
            if running.is_some_and(|running| position(running) > position(&branch)) {
                self.second_chance(parent, child, &branch, ended);
            }
            return;
        }
        let parts = [link(node), link(active)];
        let is_in_order = !matches!(
            parent.kind.as_str(),
            "random_selector" | "random_sequence" | "weighted_selector" | "utility_selector" | "switch"
        );
        let is_other_arm = parent.kind.ends_with("if_else") && position(active) > Some(0);
        match (self.status(&above, at), self.status(active, at)) {
            (NodeStatus::Aborted, _) => {
                self.say("{0} wasn't reached before {1} was aborted.", [link(node), link(&above)]);
                self.aborted(&above, at);
            }
            _ if !is_in_order || is_other_arm || position(active) > position(&branch) => {
                self.say("{0} wasn't chosen: {1} was.", parts);
                if let Some(decided) = self.last_tried(active, at) {
                    self.grounds_of_choice(parent, &above, decided);
                }
            }
            (_, NodeStatus::Running) => self.say("{0} wasn't reached: {1} comes first, and is still running.", parts),
            (NodeStatus::Success, NodeStatus::Success) => self.say("{0} wasn't needed: {1} succeeded first.", parts),
            (NodeStatus::Running, _) => {
                self.say("{0} wasn't reached: {1} went no further in this tick.", [link(node), link(&above)]);
            }
            _ => {
                self.say("{0} wasn't reached: {1} ended the branch first.", parts);
                self.explain(active, at);
            }
        }
    }

    /// If a watched `guard` has been tested again since it `ended`, gives the latest test rather than the first.
    fn is_still_shut(&mut self, node: &NodeRef, guard: &NodeRef, ended: usize, now: usize) -> bool {
        let latest = (ended + 1..=now).rev().find_map(|at| Some((at, self.last_word(guard, at)?)));
        let Some((at, (index, Event::Tested { expression, passed: false, reads, .. }))) = latest else { return false };
        self.say("{0} isn't running: its guard {1} was false at {2}.", [link(node), code(expression), self.tick(at)]);
        self.origins(guard, reads, at, index);
        true
    }

    /// `branch`, which is `node` or holds it, `ended` in an earlier tick of its parent's present run.
    fn had_its_turn(&mut self, node: &NodeRef, branch: &NodeRef, running: Option<&NodeRef>, ended: usize) {
        let has_succeeded = self.status(branch, ended) == NodeStatus::Success;
        let (past, when) = (link(branch), self.tick(ended));
        match running.map(link) {
            Some(now) if has_succeeded => {
                self.say("{0} succeeded at {2}, and {1} has the turn now.", [past, now, when])
            }
            Some(now) => self.say("{0} had its chance at {2}, and {1} has the turn now.", [past, now, when]),
            None if has_succeeded => self.say("{0} succeeded at {1}.", [past, when]),
            None => self.say("{0} had its chance at {1}.", [past, when]),
        }
        if !has_succeeded || node != branch {
            self.explain(node, ended);
        }
    }

    /// The test behind a switch's or an if / else's choice.
    fn grounds_of_choice(&mut self, parent: &Node, chooser: &NodeRef, at: usize) {
        match parent.children.first().filter(|_| parent.kind.ends_with("if_else")) {
            Some(test) => self.explain(&beside(chooser, test), at),
            None => drop(self.own_reason(chooser, None, at)),
        }
    }

    /// Whether a guard that was false will be looked at again. That it won't is the commonest surprise of all.
    fn second_chance(&mut self, parent: &Node, guard: &Node, branch: &NodeRef, ended: usize) {
        if !matches!(self.last_word(branch, ended), Some((_, Event::Tested { passed: false, .. }))) {
            return;
        }
        let default = if guard.kind == "impulse" { "lower_priority" } else { "none" };
        let preempts = matches!(guard.text_arg("aborts").unwrap_or(default), "lower_priority" | "both");
        match (parent.kind.as_str(), guard.kind.as_str(), preempts) {
            ("priority_list", "guard" | "impulse", _) | ("selector", _, true) => {
                self.say("{0} is being watched, and takes over once its condition is true.", [link(branch)]);
            }
            ("selector", "guard" | "impulse", false) => self.say(
                "{0} isn't checked again while a later branch runs. Set its {1} to pre-empt.",
                [link(branch), code("aborts")],
            ),
            _ => {}
        }
    }

    fn tree_not_run(&mut self, node: &NodeRef, at: usize) {
        let is_in_place = self.past[at].view.trees.iter().any(|it| it.tree == node.tree && it.mount == node.mount);
        match self.site(node, at).filter(|_| is_in_place) {
            Some(site) => {
                self.say("{0} runs inside {1}.", [link(node), link(&site)]);
                self.explain(&site, at);
            }
            None => self.say("{0} didn't run: {1} isn't mounted in this NPC.", [link(node), code(&node.tree)]),
        }
    }
}

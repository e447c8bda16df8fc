//! `IfThenElse` and `WhileDoElse`.

use std::sync::Arc;

use super::Element;
use super::conditions::AT_START;
use super::convert::Converter;
use super::skip::OnSkip;
use crate::Node;
use crate::import::idioms::takes_time;
use crate::import::script::not;

/// Our kinds that tick their running children, and start or abort none until one has finished.
const PASSIVE: [&str; 11] = [
    "sequence",
    "selector",
    "if_else",
    "parallel",
    "guard",
    "keep_set",
    "invert",
    "force_success",
    "force_failure",
    "repeat",
    "retry",
];

impl Converter<'_> {
    pub fn if_else(&mut self, element: &Element, is_reactive: bool, on_skip: &OnSkip) -> Option<Node> {
        let (test, branches) = element.children.split_first()?;
        let takes_time = |child| self.models.abilities_of(child).takes_time;
        let tests_again = is_reactive && branches.iter().any(takes_time);
        let can_pause = tests_again && takes_time(test);
        // These are the two cases in which the test isn't reset before it is ticked again.
        let is_test_unreset = tests_again || (!is_reactive && branches.len() == 1);
        let loses_pre_conditions = is_test_unreset && test.has_any(&AT_START);

        let test = self.convert_unskipped(test);
        let branches = self.convert_all(branches, on_skip);
        let kind = if is_reactive { "reactive_if_else" } else { "if_else" };
        let mut node = if can_pause && branches.iter().any(has_place_to_keep) {
            self.pausing_for_its_test(test, branches)
        } else {
            self.draft.node(kind, [test].into_iter().chain(branches))
        };
        if can_pause {
            node = node.warned(
                "if its test answers Running, the running action is aborted and later starts again; BehaviorTree.CPP \
                 only pauses it",
            );
        }
        if loses_pre_conditions {
            node = node.warned(
                "its test's pre-conditions always count; BehaviorTree.CPP passes over them when it tests again",
            );
        }
        Some(node)
    }

    /// While its test is running, a `WhileDoElse` neither ticks nor halts its branch. So the two run side by side here,
    /// and the branch waits where it stands.
    fn pausing_for_its_test(&mut self, test: Node, branches: Vec<Node>) -> Node {
        let is_testing = self.draft.private_key("testing");
        let passed = self.draft.private_key("passed");
        let answers = [test, self.draft.set(&passed, "true"), self.draft.set(&passed, "false")];
        let steps = [
            self.draft.set(&is_testing, "true"),
            self.draft.node("if_else", answers),
            self.draft.set(&is_testing, "false"),
        ];
        let round = self.draft.node("sequence", steps);
        let testing = self.draft.node("repeat_forever", [round]);

        let may_go_on = not(&is_testing);
        let mut choices = vec![self.draft.condition(&passed)];
        for branch in branches {
            choices.push(self.pausable(branch, &may_go_on));
        }
        let choice = self.draft.node("reactive_if_else", choices);
        let acting = self.once_it_holds("sequence", &may_go_on, choice);
        self.draft.node("parallel", [testing, acting]).with("successes", 1).with("failures", 1)
    }

    /// Makes each node at which a tick could enter the running `branch` wait for `may_go_on`.
    fn pausable(&mut self, mut branch: Node, may_go_on: &str) -> Node {
        if !takes_time(&branch, self.draft) {
            return branch;
        }
        if branch.kind == "wait" {
            // Its time runs on, as it did.
            let pause = self.draft.node("wait_until", []).with("when", may_go_on);
            return self.draft.node("sequence", [branch, pause]);
        }
        if !has_place_to_keep(&branch) {
            return self.once_it_holds("reactive_sequence", may_go_on, branch);
        }
        for child in std::mem::take(&mut branch.children) {
            let mut child = self.pausable(Arc::unwrap_or_clone(child), may_go_on);
            if starts_child_later(&branch) {
                child = self.once_it_holds("sequence", may_go_on, child);
            }
            branch.children.push(Arc::new(child));
        }
        branch
    }

    /// `node` after a wait for `test`, under a sequence of this `kind`.
    fn once_it_holds(&mut self, kind: &str, test: &str, node: Node) -> Node {
        let pause = self.draft.node("wait_until", []).with("when", test);
        self.draft.node(kind, [pause, node])
    }
}

/// Whether it can start its child at the beginning of a later tick.
fn starts_child_later(node: &Node) -> bool {
    node.kind == "delay" || node.kind.starts_with("repeat_")
}

/// Whether it can stay running through a pause, with only what is below it made to wait.
fn has_place_to_keep(node: &Node) -> bool {
    node.kind == "wait" || PASSIVE.contains(&node.kind.as_str()) || starts_child_later(node)
}

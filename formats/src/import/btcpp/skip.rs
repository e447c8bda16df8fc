//! The Skipped status, which we don't have.
//!
//! A skipped branch gives the result that its parent asks for, which is usually the one that lets the parent go on. A
//! parent that must tell a skip from that result also has it noted in a key.

use super::Element;
use super::convert::Converter;
use crate::Node;
use crate::import::idioms::Afterwards;
use crate::import::script::not;

/// The key through which a called tree tells that it was skipped whole.
pub(super) const TREE_SKIPPED: &str = "_tree_skipped";

/// What a branch does instead of answering Skipped.
#[derive(Clone)]
pub(super) struct OnSkip {
    /// A script that it runs first. Most often there is none.
    pub note: String,
    pub result: bool,
}

impl OnSkip {
    pub fn gives(result: bool) -> Self {
        Self { note: String::new(), result }
    }

    /// It also sets the bool `key`.
    pub fn sets(key: &str, result: bool) -> Self {
        Self { note: format!("{key} := true"), result }
    }

    pub fn only_gives(&self, result: bool) -> bool {
        self.note.is_empty() && self.result == result
    }

    pub fn and(&self, statement: &str) -> Self {
        Self { note: format!("{}; {statement}", self.note), result: self.result }
    }
}

impl Converter<'_> {
    /// The branch that runs in place of a skipped one.
    pub fn skipped(&mut self, on_skip: &OnSkip) -> Node {
        let note = self.draft.statements(&on_skip.note);
        self.draft.giving(on_skip.result, note)
    }

    /// Skips `node` if `test` holds as it would start.
    pub fn skip_if(&mut self, test: &str, on_skip: &OnSkip, node: Node) -> Node {
        if on_skip.note.is_empty() {
            return self.draft.unless(test, on_skip.result, node);
        }
        let branches = [self.draft.condition(test), self.skipped(on_skip), node];
        self.draft.node("if_else", branches)
    }

    /// Runs `node`. If it gives `result` and `test` then holds, it was skipped.
    pub fn skipped_after(&mut self, node: Node, result: bool, test: &str, on_skip: &OnSkip) -> Node {
        let check = if on_skip.only_gives(!result) {
            self.draft.condition(&if result { not(test) } else { test.to_owned() })
        } else {
            let skipped = self.skipped(on_skip);
            self.draft.unless(&not(test), result, skipped)
        };
        self.draft.node(if result { "sequence" } else { "selector" }, [node, check])
    }

    /// For a node that gives `result` when a child that was skipped gives that. `build` makes it, from what the child
    /// must do when it is skipped.
    pub fn passing_skip_on(
        &mut self,
        element: &Element,
        result: bool,
        on_skip: &OnSkip,
        build: &mut dyn FnMut(&mut Self, &OnSkip) -> Node,
    ) -> Node {
        if on_skip.result == result {
            return build(self, on_skip);
        }
        if !self.models.abilities_inside(element).can_be_skipped {
            return build(self, &OnSkip::gives(result));
        }
        let key = self.draft.private_key("skipped");
        let node = build(self, &OnSkip::sets(&key, result));
        let node = self.skipped_after(node, result, &key, on_skip);
        self.draft.after_setting(&key, "false", node)
    }

    /// What `build` makes, and then the `scripts` for its result. After a skip none runs.
    pub fn followed_unless_skipped(
        &mut self,
        can_be_skipped: bool,
        scripts: &Afterwards,
        on_skip: &OnSkip,
        build: &mut dyn FnMut(&mut Self, &OnSkip) -> Node,
    ) -> Node {
        if !can_be_skipped || scripts.is_empty() {
            let node = build(self, on_skip);
            return self.draft.followed_by(node, scripts);
        }
        let key = self.draft.private_key("skipped");
        let node = build(self, &OnSkip::sets(&key, false));
        let success = self.draft.statements(&format!("{};{}", scripts.success, scripts.either));
        let success = self.draft.giving(true, success);
        let failure = self.draft.statements(&format!("{};{}", scripts.failure, scripts.either));
        let failure = self.draft.giving(false, failure);
        let otherwise = self.skip_if(&key, on_skip, failure);
        let node = self.draft.node("if_else", [node, success, otherwise]);
        self.draft.after_setting(&key, "false", node)
    }

    /// Converts a child whose parent ticks it again after a skip, without resetting it.
    pub fn convert_unreset(&mut self, element: &Element, on_skip: &OnSkip) -> Node {
        let node = self.convert(element, on_skip);
        if !self.models.abilities_of(element).needs_reset {
            return node;
        }
        node.warned(
            "after a skip inside it, this starts afresh; BehaviorTree.CPP keeps its counts and timers, and passes over \
             its pre-conditions",
        )
    }
}

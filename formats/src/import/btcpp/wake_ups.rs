//! Wake-ups: after a step that finishes at once, some nodes have the whole tree ticked again before their next.
//!
//! Our trees are ticked once. But all that a `_while` above does in such a tick is to look at its test, so the step
//! does that for it, and sets a key that makes a guard end the branch.

use super::Element;
use super::convert::Converter;
use super::skip::OnSkip;
use crate::Node;
use crate::import::script::not;

/// Each step tests all the watches above it, so their number is bounded.
const MAX_WATCHES: usize = 8;

/// What stands above the element that is being converted.
#[derive(Default)]
pub(super) struct Above {
    /// Whether a node above would do more in another tick than to pass it down.
    pub is_retested: bool,
    /// Outermost first.
    watches: Vec<Watch>,
    /// For each waking node, the key that is true while its step hasn't been ticked a second time.
    at_once_keys: Vec<String>,
}

/// A `_while` whose own branch may turn it false before a wake-up.
struct Watch {
    test: String,
    /// The key that ends its branch.
    ended: String,
}

impl Converter<'_> {
    /// The node that `build` makes of `element`, whose waking nodes look at its `_while` if that is needed.
    pub fn watched(&mut self, element: &Element, on_skip: &OnSkip, build: &mut dyn FnMut(&mut Self) -> Node) -> Node {
        let is_needed =
            |test: &&str| self.models.abilities_inside(element).wakes && self.models.may_change(element, test);
        let Some(test) = element.get("_while").filter(is_needed) else { return build(self) };
        if self.above.watches.len() == MAX_WATCHES {
            return build(self).warned("below so many others, this `_while` is looked at only as a tick starts");
        }
        let ended = self.draft.private_key("ended");
        self.above.watches.push(Watch { test: test.to_owned(), ended: ended.clone() });
        let node = build(self);
        self.above.watches.pop();
        let mut node = self.draft.node("guard", [node]).with("when", not(&ended)).with("aborts", "self");
        if !on_skip.only_gives(false) {
            node = self.skipped_after(node, false, &ended, on_skip);
        }
        self.draft.after_setting(&ended, "false", node)
    }

    /// Converts the `children` of a waking node, and has `build` make the node from them.
    pub fn waking(
        &mut self,
        children: &[Element],
        on_skip: &OnSkip,
        build: &mut dyn FnMut(&mut Self, Vec<Node>) -> Node,
    ) -> Node {
        if self.above.watches.is_empty() {
            let children = self.convert_all(children, on_skip);
            return build(self, children);
        }
        let at_once = self.draft.private_key("at_once");
        self.above.at_once_keys.push(at_once.clone());
        // No wake-up follows a skipped step.
        let children = self.convert_all(children, &on_skip.and(&format!("{at_once} := false")));
        self.above.at_once_keys.pop();
        let steps = children.into_iter().map(|child| self.step(&at_once, child)).collect();
        let node = build(self, steps);
        self.draft.setting_each_tick(&at_once, "false", node)
    }

    /// Runs `child`, but first stands in for the wake-up if the last step finished at once.
    fn step(&mut self, at_once: &str, child: Node) -> Node {
        let mut steps = Vec::new();
        // Only the outermost `_while` that is false ends its branch.
        let mut goes_on = Vec::new();
        for Watch { test, ended } in &self.above.watches {
            let reasons = [vec![at_once.to_owned(), not(test)], goes_on.clone()].concat();
            steps.push(self.draft.set(ended, &reasons.join(" && ")));
            goes_on.push(not(ended));
        }
        // A guard acts before a wait, and not between two `set` nodes.
        steps.push(self.draft.node("wait_until", []).with("when", goes_on.join(" && ")));
        for outer in &self.above.at_once_keys {
            steps.push(self.draft.set(outer, &format!("{outer} && !{at_once}")));
        }
        steps.push(self.draft.set(at_once, "true"));
        steps.push(child);
        self.draft.node("sequence", steps)
    }

    /// Marks a waking node, or a call of a tree that has one, if something above would miss its wake-ups.
    pub fn mark_lost_wake_ups(&self, node: Node, is_call: bool) -> Node {
        if self.above.is_retested {
            node.warned(
                "between two steps that finish at once, the reactive, parallel or switch node above isn't ticked again",
            )
        } else if is_call && !self.above.watches.is_empty() {
            node.warned("between two steps of this tree that finish at once, the `_while` above isn't looked at")
        } else {
            node
        }
    }
}

//! The pre- and post-conditions that any element can have as attributes.

use super::Element;
use super::convert::Converter;
use super::skip::OnSkip;
use crate::Node;
use crate::import::idioms::Afterwards;

/// The pre-conditions that are looked at only as a node starts.
pub(super) const AT_START: [&str; 3] = ["_failureIf", "_successIf", "_skipIf"];
/// The post-conditions that run when a node finishes.
pub(super) const AFTERWARDS: [&str; 3] = ["_onSuccess", "_onFailure", "_post"];

/// Whether the attribute of this name holds a script.
pub(super) fn is_scripted(name: &str) -> bool {
    AT_START.contains(&name) || AFTERWARDS.contains(&name) || matches!(name, "_while" | "_onHalted")
}

impl Converter<'_> {
    /// An element's node, with what its attributes ask for around it.
    pub fn convert(&mut self, element: &Element, on_skip: &OnSkip) -> Node {
        if !element.attributes.keys().any(|name| is_scripted(name)) {
            return self.bare(element, on_skip);
        }
        let [success, failure, either] = AFTERWARDS.map(|name| element.get(name).unwrap_or_default());
        let scripts = Afterwards { success, failure, either };
        // The scripts also run after a verdict, so then they must stand outside the pre-conditions.
        if element.has_any(&["_failureIf", "_successIf"]) {
            let can_be_skipped = self.models.abilities_of(element).can_be_skipped;
            return self.followed_unless_skipped(can_be_skipped, &scripts, on_skip, &mut |this, on_skip| {
                this.under_pre_conditions(element, &Afterwards::default(), on_skip)
            });
        }
        self.under_pre_conditions(element, &scripts, on_skip)
    }

    /// The one that is looked at first ends up outermost.
    fn under_pre_conditions(&mut self, element: &Element, scripts: &Afterwards, on_skip: &OnSkip) -> Node {
        let can_be_skipped = self.models.abilities_inside(element).can_be_skipped;
        let mut node = self.watched(element, on_skip, &mut |this| {
            this.followed_unless_skipped(can_be_skipped, scripts, on_skip, &mut |this, on_skip| {
                this.bare(element, on_skip)
            })
        });
        if let Some(test) = element.get("_while") {
            node = self.skip_unless_still(test, on_skip, node);
        }
        if let Some(test) = element.get("_skipIf") {
            node = self.skip_if(test, on_skip, node);
        }
        if let Some(test) = element.get("_successIf") {
            node = self.draft.unless(test, true, node);
        }
        if let Some(test) = element.get("_failureIf") {
            node = self.draft.unless(test, false, node);
        }
        node
    }

    /// Skips `node` in the first tick at whose start `test` doesn't hold.
    fn skip_unless_still(&mut self, test: &str, on_skip: &OnSkip, node: Node) -> Node {
        if on_skip.note.is_empty() {
            return self.draft.only_while(test, on_skip.result, node);
        }
        let branches = [self.draft.condition(test), node, self.skipped(on_skip)];
        self.draft.node("reactive_if_else", branches)
    }
}

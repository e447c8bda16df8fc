//! Writes a key.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::Set;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Set {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        self.assign(run, view, node);
        Flow::Success
    }
}

impl Set {
    pub(super) fn assign<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) {
        let value = run.eval(view, &self.value);
        view.scope.write(self.key, value, run.core, Some(node));
    }
}

//! Leaves that always give the same answer.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::Constant;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Constant {
    #[inline]
    fn tick<H: Host>(&self, _run: &mut Run<H>, _view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        self.outcome.map_or(Flow::running(node), Flow::from)
    }
}

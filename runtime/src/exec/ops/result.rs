//! Decorators that change their child's result.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::MapResult;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for MapResult {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        match run.tick(view, node + 1, at) {
            Flow::Success => self.on_success.into(),
            Flow::Failure => self.on_failure.into(),
            running @ Flow::Running(_) => running,
        }
    }
}

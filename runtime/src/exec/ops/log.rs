//! Puts a message in the event stream.

use super::Behavior;
use crate::base::{Event, Listen, Value};
use crate::exec::{Host, Run};
use crate::program::ops::Log;
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::InstanceView;

impl Behavior for Log {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        if run.core.listens(Listen::Notices) {
            let parts = self.parts.iter().map(|part| match run.eval_aside(&view.scope, part) {
                Value::String(text) => text.to_string(),
                other => other.to_string(),
            });
            let message = parts.collect::<Vec<_>>().join(" ").trim().to_owned();
            run.core.report(Listen::Notices, || Event::Log { node: view.scope.node_ref(node), message });
        }
        Flow::Success
    }
}

//! Sends events, and writes the values of those that arrive.

use super::Behavior;
use crate::base::{Entity, KeyValue, Message, Recipient, Value};
use crate::exec::{Host, Run};
use crate::program::ops::{Destination, Dispatch, EventOutput, Listener, SendEvent};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::{AgentCore, InstanceView, Scope};

impl Behavior for SendEvent {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let Dispatch { event, values, to } = &*self.dispatch;
        let values = values.iter().map(|(name, value)| (name.clone(), run.eval(view, value))).collect();
        let to = match to {
            Destination::Group => Recipient::OwnGroup,
            Destination::Itself => Recipient::Itself,
            Destination::Game => Recipient::Game,
            Destination::Entity(entity) => {
                Recipient::Entity(Entity::from_value(run.eval(view, entity)).unwrap_or_default())
            }
        };
        let message = Message { event: event.clone(), with: None, values };
        run.core.send(to, message, run.world, || view.scope.node_ref(node));
        Flow::Success
    }
}

impl Listener {
    /// Writes the values of the firing with this `serial` number to their keys.
    pub(super) fn write<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex, serial: u64) {
        for output in &self.outputs {
            view.scope.write(output.key, output.value(serial, run.core, &view.scope), run.core, Some(node));
        }
    }

    /// Does some `work` that only tests, as if those values had been written.
    pub(super) fn supposing<H: Host, T>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        serial: u64,
        work: impl FnOnce(&mut Run<H>, &mut InstanceView) -> T,
    ) -> T {
        let old_values: Vec<_> = self.outputs.iter().map(|output| view.scope.read(output.key, &mut 0)).collect();
        for output in &self.outputs {
            view.scope.store(output.key, output.value(serial, run.core, &view.scope));
        }
        let result = work(run, view);
        for (output, old) in self.outputs.iter().zip(old_values) {
            view.scope.store(output.key, old);
        }
        result
    }
}

impl EventOutput {
    fn value(&self, serial: u64, core: &AgentCore, scope: &Scope) -> Value {
        let ty = &scope.bound.key(self.key).ty;
        let given = core.firing_value(serial, &self.name).and_then(|value| ty.fit(value));
        given.or_else(|| ty.fit(&self.default)).unwrap_or_else(|| ty.empty_value())
    }
}

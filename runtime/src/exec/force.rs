//! Results that a debugger forces on nodes.

use super::interrupt::{Cause, Interruption};
use super::{Host, Run};
use crate::base::Event;
use crate::program::{Cursor, Flow, NodeIndex, Op, Outcome};
use crate::state::{InstanceView, Scope};

impl<H: Host> Run<'_, H> {
    #[inline]
    pub(super) fn has_forced_nodes(&self) -> bool {
        H::TRACED && self.core.extras.as_ref().is_some_and(|extras| !extras.forced.is_empty())
    }

    #[inline]
    pub(super) fn forced_outcome(&self, scope: &Scope, node: NodeIndex) -> Option<Outcome> {
        let bound = scope.bound;
        if !H::TRACED || bound.nodes[node as usize].is_hidden {
            return None;
        }
        let mut all = self.core.extras.as_ref()?.forced.iter();
        let forced = all.find(|forced| forced.tree == *bound.name() && forced.id == *bound.tree.id(node))?;
        Some(forced.outcome)
    }

    /// A forced node's answer. One that is running is interrupted first, at its safe point like any other.
    #[cold]
    pub(super) fn forced_answer(&mut self, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Option<Flow> {
        // For a gate it is the test that is forced.
        if matches!(view.node(node).op, Op::Gate(_)) || !(at.is_idle() || self.may_interrupt()) {
            return None;
        }
        let result = Flow::from(self.forced_outcome(&view.scope, node)?);
        if !at.is_idle() {
            if let Interruption::Pending(at) = self.interrupt(view, node, at, |_, _, _| Some(Cause::new(None))) {
                return Some(Flow::Running(at));
            }
            // The run that was under way has ended, so the forced answer is a run of its own.
            self.trace(view, node, |node| Event::Entered { node });
        }
        self.trace(view, node, |node| Event::Forced { node });
        self.trace(view, node, |node| Event::Exited { node, status: result.status().into() });
        Some(result)
    }
}

//! Results that a debugger forces on nodes.

use super::{Cursor, Flow, Host, Run, View, WindDown};
use crate::Event;
use crate::nodes::Op;
use crate::tree::NodeIndex;

impl<H: Host> Run<'_, H> {
    #[inline]
    pub(super) fn has_forced(&self) -> bool {
        H::TRACED && self.mind.extra.as_ref().is_some_and(|extra| !extra.forced.is_empty())
    }

    #[inline]
    pub fn forced(&self, view: &View, node: NodeIndex) -> Option<bool> {
        let forced = &self.mind.extra.as_ref().filter(|_| H::TRACED && !view.node(node).hidden)?.forced;
        let tree = &view.scope.link.tree;
        forced.iter().find(|(name, id, _)| *name == tree.name && *id == tree.ids[node as usize]).map(|found| found.2)
    }

    /// A forced node's answer. One that is running is interrupted first, at its safe point like any other.
    #[cold]
    pub(super) fn force(&mut self, view: &mut View, node: NodeIndex, at: Cursor) -> Option<Flow> {
        let applies = !matches!(view.node(node).op, Op::Gate(_)) && (at.is_idle() || self.may_interrupt());
        let result = Flow::from(self.forced(view, node).filter(|_| applies)?);
        match self.wind_down(view, node, at, None) {
            WindDown::Pending(at) => return Some(Flow::Running(at)),

            WindDown::Safe(at) => self.abort(view, node, at, None),
        }
        if !at.is_idle() {
            // The run that was under way has ended, so the forced answer is a run of its own.
            self.trace(view, node, |node| Event::Entered { node });
        }
        self.trace(view, node, |node| Event::Forced { node });
        self.trace(view, node, |node| Event::Exited { node, status: result.status().into() });
        Some(result)
    }
}

//! Nothing starts under a guard that this tick's own writes have turned false.
//!
//! The node that would start is parked instead, which is a *stall*. As that answer goes up the tree, the outermost
//! such guard aborts its branch and fails, in the same tick.

use super::{Host, Run};
use crate::program::{Cursor, Flow, NodeIndex, Op, ROOT, entered};
use crate::state::{InstanceView, Scope};

impl<H: Host> Run<'_, H> {
    /// Whether `node` must stop short of what it was about to start.
    #[inline]
    pub(super) fn stalls_at(&mut self, view: &InstanceView, node: NodeIndex) -> bool {
        let stalls = self.core.has_written() && self.may_interrupt() && self.is_under_false_guard(&view.scope, node);
        self.is_stalled |= stalls;
        stalls
    }

    /// Lets the guards in `branch` act on a stall, after it has answered `flow`. Gives its answer after that.
    #[inline(always)]
    pub(super) fn end_stalled_guards(&mut self, view: &mut InstanceView, branch: NodeIndex, flow: Flow) -> Flow {
        if self.is_stalled { self.fail_false_guards(view, branch, flow) } else { flow }
    }

    #[cold]
    fn fail_false_guards(&mut self, view: &mut InstanceView, branch: NodeIndex, mut flow: Flow) -> Flow {
        while let Flow::Running(at) = flow
            && let Some(guard) =
                entered(view.nodes, branch, at).filter(|&node| self.is_false_guard(&view.scope, node)).last()
            && self.abort_if_false(view, guard, at)
        {
            flow = self.climb(view, branch, guard + 1, Flow::Failure);
        }
        flow
    }

    /// After a stall, aborts the branch of `node` if that is the outermost false guard. Says whether it has.
    /// A branch that isn't safe has had its tick, so it is left for the next.
    #[cold]
    pub(super) fn abort_if_false(&mut self, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> bool {
        let Op::Gate(gate) = &view.node(node).op else { return false };
        let aborts = self.may_interrupt()
            && self.is_false_guard(&view.scope, node)
            && !self.is_under_false_guard(&view.scope, node)
            && self.is_safe(view, at);
        if aborts {
            gate.explain(self, view, node, false);
            let by = self.node_ref_if_traced(&view.scope, node);
            self.abort(view, node + 1, at, by);
        }
        aborts
    }

    fn is_false_guard(&mut self, scope: &Scope, node: NodeIndex) -> bool {
        let Op::Gate(gate) = &scope.bound.nodes[node as usize].op else { return false };
        scope.bound.is_aborted_by(gate) && !gate.is_open(self, scope, node)
    }

    /// Looks outwards from `node`, through files, as far as the nearest `uninterruptible`.
    #[inline(never)]
    fn is_under_false_guard(&mut self, scope: &Scope, mut node: NodeIndex) -> bool {
        let nodes = &scope.bound.nodes;
        while node != ROOT {
            node = nodes[node as usize].parent;
            if matches!(nodes[node as usize].op, Op::Uninterruptible(_)) {
                return false;
            }
            if self.is_false_guard(scope, node) {
                return true;
            }
        }
        scope.outer.instance().is_some_and(|outer| self.is_under_false_guard(outer, scope.bound.site_node()))
    }
}

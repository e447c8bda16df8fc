//! The gates at the top of a watched child, which go on into the tree that is mounted there.

use crate::base::NodeRef;
use crate::base::changes::{RECHECK, TREES};
use crate::exec::{Host, Run};
use crate::program::ops::{Gate, Watcher};
use crate::program::{NodeIndex, Op};
use crate::state::{Evaluate, InstanceView, TreeInstance};

/// Something that is asked of each gate.
trait GateVisitor: FnMut(&InstanceView, NodeIndex, &Gate) -> bool {}
impl<F: FnMut(&InstanceView, NodeIndex, &Gate) -> bool> GateVisitor for F {}

impl Watcher {
    /// Whether the child may pre-empt: its gates are all open, and under a plain selector, it has one.
    #[inline(always)]
    pub(super) fn is_open<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> bool {
        if !self.are_own_gates_open(run, view) {
            return false;
        }
        let Some(site) = self.site else { return true };
        let mut has_gate = !self.gates.is_empty();
        let is_shut = self.any_inner_gate(view, site, &mut |view: &InstanceView, index, gate: &Gate| {
            has_gate = true;
            !gate.is_open(run, &view.scope, index)
        });
        !is_shut && (has_gate || self.is_in_list())
    }

    /// Those in the selector's own file.
    #[inline(always)]
    pub(super) fn are_own_gates_open<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        // A traced tick goes by the gate itself, whose test a debugger may have forced.
        if let Some(test) = self.sole_test.as_ref().filter(|_| !H::TRACED) {
            return test.test(&view.scope, run);
        }
        gates_at(view, &self.gates).all(|(index, gate)| gate.is_open(run, &view.scope, index))
    }

    #[inline(always)]
    pub(super) fn gates_may_have_changed<H: Host>(&self, run: &Run<H>, view: &mut InstanceView) -> bool {
        let mut has_changed = |view: &InstanceView, _, gate: &Gate| gate.may_have_changed(run, &view.scope);
        self.own_gates_may_have_changed(run, view)
            || self.site.is_some_and(|site| self.any_inner_gate(view, site, &mut has_changed))
    }

    #[inline(always)]
    pub(super) fn own_gates_may_have_changed<H: Host>(&self, run: &Run<H>, view: &InstanceView) -> bool {
        if let Some(test) = &self.sole_test {
            return run.changed() & (view.scope.change_bit(test.key) | RECHECK | TREES) != 0;
        }
        run.changed() & (RECHECK | TREES) != 0
            || gates_at(view, &self.gates).any(|(_, gate)| gate.may_have_changed(run, &view.scope))
    }

    /// Shows `visit` each gate, outermost first.
    pub(super) fn for_each_gate(
        &self,
        view: &mut InstanceView,
        mut visit: impl FnMut(&InstanceView, NodeIndex, &Gate),
    ) {
        for (index, gate) in gates_at(view, &self.gates) {
            visit(view, index, gate);
        }
        if let Some(site) = self.site {
            self.any_inner_gate(view, site, &mut |view: &InstanceView, index, gate: &Gate| {
                visit(view, index, gate);
                false
            });
        }
    }

    /// What events name as the cause of a pre-emption. A child with no gate stands for itself.
    pub(super) fn first_gate(&self, view: &mut InstanceView) -> NodeRef {
        let mut first = None;
        self.for_each_gate(view, |view, index, _| {
            first.get_or_insert_with(|| view.scope.node_ref(index));
        });
        first.unwrap_or_else(|| view.scope.node_ref(self.child))
    }

    /// Whether `test` holds for a gate at the top of the idle tree at `site`, or further in.
    fn any_inner_gate(&self, view: &mut InstanceView, site: NodeIndex, test: &mut impl GateVisitor) -> bool {
        let Op::Subtree(subtree) = &view.node(site).op else { return false };
        let (scope, mount, cell) = view.mount(subtree);
        let Some(inner) = &mut mount.instance else { return false };
        if !subtree.keeps_locals && top_may_read_own_keys(inner) {
            inner.start_call();
        }
        let view = &mut inner.view(scope.as_outer(), cell);
        let top = &view.scope.bound.tree.top;
        gates_at(view, &top.gates).any(|(index, gate)| (gate.preempts || self.is_in_list()) && test(view, index, gate))
            || top.site.is_some_and(|site| self.any_inner_gate(view, site, test))
    }
}

#[inline(always)]
fn gates_at<'a>(view: &InstanceView<'a>, at: &'a [NodeIndex]) -> impl Iterator<Item = (NodeIndex, &'a Gate)> + use<'a> {
    let nodes = view.nodes;
    at.iter().filter_map(move |&index| match &nodes[index as usize].op {
        Op::Gate(gate) => Some((index, gate)),
        _ => None,
    })
}

/// If so, its gates must see the locals that the next call starts with, not those that the last one left.
fn top_may_read_own_keys(instance: &TreeInstance) -> bool {
    let bound = &instance.bound;
    let reads_own_key = |&index: &NodeIndex| match &bound.nodes[index as usize].op {
        Op::Gate(gate) => gate.keys().any(|key| bound.addresses[key as usize].is_own()),
        _ => false,
    };
    bound.tree.top.site.is_some() || bound.tree.top.gates.iter().any(reads_own_key)
}

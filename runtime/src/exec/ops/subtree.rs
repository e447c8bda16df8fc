//! Nodes that run other trees: subtree calls, slots, and the node that swaps a slot.

use super::Behavior;
use crate::base::{Event, Listen, NodeStatus, Stage};
use crate::exec::{Host, Run};
use crate::program::ops::{Subtree, Swap};
use crate::program::{Cursor, Flow, NodeIndex, ROOT};
use crate::state::{InstanceMut, InstanceView, Mount, Scope, StateCell, SwapRequest};

/// What a swap counts for, in nodes, against the work that one tick may do.
const SWAP_COST: u32 = 10_000;

impl Behavior for Subtree {
    #[inline]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if self.has_twins { self.tick_among_twins(run, view, node, at) } else { self.tick_site(run, view, node, at) }
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        let (scope, mount, cell) = view.mount(self);
        if let Some(instance) = &mut mount.instance {
            let at = std::mem::take(&mut instance.cursor);
            run.unwind(&mut instance.view(scope.as_outer(), cell), ROOT, at);
        }
        if self.has_twins {
            view.give_counts_to_twins(self.site as usize);
        }
        view.mounts[self.site as usize].commit_if_idle(run.core, run.library);
    }

    fn find_blocker<H: Host, T>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        let (scope, mount, cell) = view.mount(self);
        let instance = mount.instance.as_mut()?;
        let at = instance.cursor;
        run.find_blocker(&mut instance.view(scope.as_outer(), cell), at, found)
    }
}

impl Subtree {
    #[inline(always)]
    fn tick_site<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let (scope, mount, cell) = view.mount(self);
        if at.is_idle()
            && let Some(instance) = &mut mount.instance
        {
            // A loop around this node pays for the whole of the inner tree.
            run.spend(instance.bound.nodes.len() as u32);
            if !self.keeps_locals {
                instance.start_call();
            }
        }
        let flow = if mount.pending().is_none() && !run.has_swap_requests {
            let flow = self.tick_mounted(run, scope, mount, cell);
            if run.has_swap_requests { self.tick_swapping(run, scope, node, mount, cell, Some(flow)) } else { flow }
        } else {
            self.tick_swapping(run, scope, node, mount, cell, None)
        };
        if flow.is_running() { Flow::running(node) } else { flow }
    }

    #[cold]
    fn tick_among_twins<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        at: Cursor,
    ) -> Flow {
        view.take_counts_from_twins(self.site as usize);
        let flow = self.tick_site(run, view, node, at);
        view.give_counts_to_twins(self.site as usize);
        flow
    }

    #[inline]
    fn tick_mounted<H: Host>(&self, run: &mut Run<H>, scope: &Scope, mount: &mut Mount, cell: &mut StateCell) -> Flow {
        match &mut mount.instance {
            Some(instance) => run.tick_tree(InstanceMut { instance, first_cell: cell }, scope.as_outer()),
            None => self.when_empty.into(),
        }
    }

    /// A tick in which another tree may take this one's place. `answer` is the mounted tree's, if it has had its tick.
    #[cold]
    fn tick_swapping<H: Host>(
        &self,
        run: &mut Run<H>,
        scope: &Scope,
        node: NodeIndex,
        mount: &mut Mount,
        cell: &mut StateCell,
        mut answer: Option<Flow>,
    ) -> Flow {
        loop {
            if self.is_slot && run.has_swap_requests {
                mount.take_request(scope.bound, self.site as usize, run.core, run.library);
            }
            if let Some(instance) = mount.instance.as_mut().filter(|instance| !instance.cursor.is_idle())
                && run.may_interrupt()
                && let Some(mut pending) = instance.storage.take_pending()
            {
                let at = instance.cursor;
                let mut tree = InstanceMut { instance, first_cell: cell };
                // A tree that has had its tick can't wind down in the same one.
                let must_wait = answer.is_some() && !run.is_safe(&mut tree.view(scope.as_outer()), at);
                let by = run.node_ref_if_traced(scope, node);
                let has_stopped = !must_wait && run.interrupt_tree(tree, scope.as_outer(), &mut pending, by);
                mount.replace_when_safe(pending, run.core, run.library);
                // The cost makes two trees that swap each other in take turns from one tick to the next.
                if !has_stopped || !run.spend(SWAP_COST) {
                    return Flow::running(node);
                }
                answer = None;
            }
            mount.commit_if_idle(run.core, run.library);
            match answer {
                Some(answer) => return answer,
                None => answer = Some(self.tick_mounted(run, scope, mount, cell)),
            }
        }
    }
}

impl Behavior for Swap {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, _at: Cursor) -> Flow {
        let bound = view.scope.bound;
        let slot = &bound.swap_slots[self.target as usize];
        let tree = &bound.tree.interface.swaps[self.target as usize].tree;
        let requested = || Event::Swap { slot: slot.path.clone(), tree: tree.clone(), stage: Stage::Requested };
        run.core.report(Listen::Notices, requested);

        let serial = run.core.next_serial();
        run.core.extras().swap_requests.insert(slot.path.clone(), SwapRequest { tree: tree.clone(), serial });
        run.has_swap_requests = true;
        if !slot.encloses_node {
            return Flow::Success;
        }
        // This gap is a safe point of the slot being swapped, so the branch stops here for the slot to take it.
        run.trace(view, node, |node| Event::Exited { node, status: NodeStatus::Success });
        Flow::Running(Cursor::after(node, Flow::Success))
    }
}

//! What a tick does before and after an agent's main tree: reloads, firings and the swaps that nodes asked for.

use super::{Host, Run};
use crate::program::ROOT;
use crate::state::{Flow, InstanceMut, MainInstance, OuterScope, PendingTree, StateCell};

impl<H: Host> Run<'_, H> {
    /// Ticks an agent's main tree.
    #[inline(always)]
    pub fn tick_main(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) -> Flow {
        if let Some(extras) = &mut self.core.extras {
            for firing in &mut extras.firings {
                firing.at.get_or_insert(self.core.clock);
            }
            if let Some(pending) = extras.pending_main.take() {
                return self.tick_reloading(main, first_cell, pending);
            }
        }
        let flow = self.tick_tree(InstanceMut { instance: main, first_cell }, OuterScope::world(self.world));
        self.end_tick(main);
        flow
    }

    /// Ticks the `pending` version if the running one can stop, and otherwise the running one.
    #[inline(never)]
    pub fn tick_reloading(
        &mut self,
        main: &mut MainInstance,
        first_cell: &mut StateCell,
        mut pending: PendingTree,
    ) -> Flow {
        let outer = OuterScope::world(self.world);
        let mut tree = InstanceMut { instance: main, first_cell };
        let flow = if self.interrupt_tree(tree.reborrow(), outer, &mut pending, None) {
            tree.instance.commit(pending, self.core, self.library);
            self.tick_tree(tree, outer)
        } else {
            self.core.extras().pending_main = Some(pending);
            Flow::running(ROOT)
        };
        self.end_tick(main);
        flow
    }

    /// Aborts whatever the agent is doing, safe point or not.
    pub fn abort_main(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) {
        let at = std::mem::take(&mut main.cursor);
        self.abort(&mut main.view(OuterScope::world(self.world), first_cell), ROOT, at, None);
    }

    #[inline(always)]
    fn end_tick(&mut self, main: &mut MainInstance) {
        debug_assert!(self.may_interrupt() && !self.asked_to_yield, "every search and wind-down has ended");
        if self.core.extras.is_some() {
            self.tidy_extras(main);
        }
    }

    fn tidy_extras(&mut self, main: &mut MainInstance) {
        for request in std::mem::take(&mut self.core.extras().swap_requests) {
            // A tree's request can only be rejected in the event stream.
            main.deliver_swap(&request.slot, request.tree.as_deref(), request.serial, self.core, self.library).ok();
        }
        if !self.has_waited {
            self.core.extras().waiting = None;
        }
        self.core.extras.take_if(|extras| extras.is_unused());
    }
}

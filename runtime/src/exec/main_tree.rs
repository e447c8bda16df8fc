//! What a tick does before and after an agent's main tree: firings, its alarm, and the swaps that nodes asked for.

use super::{Host, Run};
use crate::base::changes::RECHECK;
use crate::program::{Flow, ROOT};
use crate::state::{InstanceMut, MainInstance, OuterScope, Reason, StateCell};

impl<H: Host> Run<'_, H> {
    /// Ticks an agent's main tree.
    #[inline(always)]
    pub fn tick_main(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) -> Flow {
        let mut is_unsettled = false;
        if let Some(extras) = &mut self.core.extras {
            for firing in extras.firings.iter_mut().rev().take_while(|firing| firing.at.is_none()) {
                firing.at = Some(self.core.clock);
            }
            if extras.alarm.take_if(|alarm| self.core.clock >= *alarm).is_some() {
                self.changed_before |= RECHECK;
            }
            is_unsettled = extras.unsettled.is_some();
        }
        let flow = if is_unsettled {
            self.tick_unsettled(main, first_cell)
        } else {
            self.tick_tree(InstanceMut { instance: main, first_cell }, OuterScope::world(self.world))
        };
        self.end_tick(main);
        flow
    }

    /// Aborts whatever the agent is doing, safe point or not.
    pub fn abort_main(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) {
        if self.core.unsettled().is_some() {
            // This makes orphans of all that runs, and tells no node of an end that has yet to start.
            main.migrate(first_cell, self.core, self.library, self.world, Reason::Stop, false);
            return self.abort_unsettled(main, first_cell);
        }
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
        if self.has_swap_requests {
            main.deliver_requests(self.core, self.library);
        }
        if !self.has_waited {
            self.core.extras().waiting = None;
        }
        self.core.extras.take_if(|extras| extras.is_unused());
    }
}

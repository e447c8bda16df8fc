//! What a tick does before and after an agent's main tree: reloads, firings and the swaps that nodes asked for.

use super::{Flow, Host, MainFrame, Run, Wanted};
use crate::game::StateCell;
use crate::tree::ROOT;

impl<H: Host> Run<'_, H> {
    /// Ticks an agent's main tree.
    #[inline(always)]
    pub fn tick_main(&mut self, frame: &mut MainFrame, state: &mut StateCell) -> Flow {
        if let Some(extra) = &mut self.mind.extra {
            extra.firings.iter_mut().for_each(|firing| firing.at = firing.at.or(Some(self.mind.clock)));
            if let Some(wanted) = extra.reload.take() {
                return self.tick_reloading(frame, state, wanted);
            }
        }
        let flow = self.tick_frame(frame, None, state);
        self.finish(frame, flow)
    }

    /// Ticks the version that is `wanted` if the running one can stop, and otherwise the running one.
    #[inline(never)]
    pub fn tick_reloading(&mut self, frame: &mut MainFrame, state: &mut StateCell, mut wanted: Wanted) -> Flow {
        let flow = if self.release(frame, None, state, &mut wanted, None) {
            frame.commit(wanted, self.mind, self.library);
            self.tick_frame(frame, None, state)
        } else {
            self.mind.extra().reload = Some(wanted);
            Flow::running(ROOT)
        };
        self.finish(frame, flow)
    }

    #[inline(always)]
    fn finish(&mut self, frame: &mut MainFrame, flow: Flow) -> Flow {
        if self.mind.extra.is_some() {
            self.tidy_up(frame);
        }
        flow
    }

    fn tidy_up(&mut self, frame: &mut MainFrame) {
        for request in std::mem::take(&mut self.mind.extra().requests) {
            // A rejection is in the event stream, which is the only place that a tree's request can report to.
            frame.deliver(&request.slot, request.tree.as_deref(), request.serial, self.mind, self.library).ok();
        }
        if !self.waited {
            self.mind.extra().waiting = None;
        }
        self.mind.extra.take_if(|extra| extra.is_unused());
    }
}

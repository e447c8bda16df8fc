//! A gate that an event opens, and that answers each firing once.

use crate::base::changes::{EVENTS, POLL, RECHECK};
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::run::{Mode, Stopper};
use crate::exec::{Host, Run};
use crate::program::ops::Stimulus;
use crate::program::{Cursor, Flow, NodeIndex, Word};
use crate::state::{Evaluate, InstanceView, Scope, lasting, time_after};

impl Stimulus {
    /// Ticks its branch. If `at` is idle, it has been found to be on.
    pub(super) fn answer<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        mut at: Cursor,
    ) -> Flow {
        let child = node + 1;
        if at.is_idle() {
            self.take_firing(run, view);
        } else if self.restarts && run.changed() & (EVENTS | RECHECK) != 0 && run.may_review(child, at) {
            let interruption = run.interrupt(view, child, at, |run, view, _| {
                let found = self.firing_after(self.answering, run, &view.scope)?;
                Some(Cause { by: run.node_ref_if_traced(&view.scope, node), found })
            });
            match interruption {
                Interruption::NoCause => {}
                Interruption::Pending(at) | Interruption::Lapsed(Flow::Running(at)) => return Flow::Running(at),
                Interruption::Lapsed(result) => at = Cursor::after(child, result),
                Interruption::Aborted { found, .. } => {
                    self.mark_answered(run, view);
                    view.set_word(self.answering, found);
                    at = Cursor::IDLE;
                }
            }
        }
        let (flow, was_used) = match self.has_written {
            None => run.tick_counting_use(view, child, at),
            Some(_) => self.tick_with_values(run, view, node, at),
        };
        if was_used || (flow == Flow::Failure && run.stopper == Stopper::Roll) {
            self.mark_answered(run, view);
            run.stopper = Stopper::Answer;
        }
        flow
    }

    /// The branch's conditions see a firing's values before they are written, so one that they turn down changes no
    /// key, and the next gets its turn.
    #[inline(never)]
    fn tick_with_values<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        at: Cursor,
    ) -> (Flow, bool) {
        let child = node + 1;
        let Some(has_written) = self.has_written.filter(|_| at.is_idle() || run.is_proceeding) else {
            return run.tick_counting_use(view, child, at);
        };
        if !at.is_idle() {
            if view.word(has_written) == 0 {
                self.write_values(run, view, node);
            }
            return run.tick_counting_use(view, child, at);
        }
        view.set_word(has_written, 0);
        loop {
            let search = |run: &mut Run<H>, view: &mut InstanceView| {
                run.in_mode(Mode::Search, |run| run.tick_counting_use(view, child, Cursor::IDLE))
            };
            let found = self.listener.supposing(run, view, view.word(self.answering), search);
            match found {
                (Flow::Running(parked), _) if !run.is_searching() => {
                    self.write_values(run, view, node);
                    return run.proceeding(|run| run.tick_counting_use(view, child, parked));
                }
                (Flow::Failure, false) if run.stopper != Stopper::Roll => {
                    let Some(next) = self.firing_after(self.answering, run, &view.scope) else { return found };
                    view.set_word(self.answering, next);
                }
                _ => return found,
            }
        }
    }

    /// Writes the values of the firing that it runs for.
    pub(super) fn write_values<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) {
        if let Some(has_written) = self.has_written {
            view.set_word(has_written, 1);
            self.listener.write(run, view, node, view.word(self.answering));
        }
    }

    pub(super) fn is_on<H: Host>(&self, run: &mut Run<H>, scope: &Scope) -> bool {
        let is_on = self.firing_after(self.answered, run, scope).is_some();
        // It goes off with time, which gives no notice.
        run.dependencies.changes |= if is_on { EVENTS | POLL } else { EVENTS };
        is_on
    }

    /// The firing to answer next, among those that came after the one in `word`, and are still waiting for a turn.
    fn firing_after<H: Host>(&self, word: Word, run: &mut Run<H>, scope: &Scope) -> Option<u64> {
        run.note_event_read(self.listener.event);
        let last = scope.words[word as usize].get();
        let seconds = self.seconds.eval(scope, run).number();
        // A firing counts in the tick that first sees it, however long that tick is.
        let is_waiting = |&(at, serial): &(f64, u64)| {
            serial > last && (run.core.clock == at || !run.has_reached(time_after(at, seconds)))
        };
        let mut waiting = run.core.firings_of(self.listener.event).filter(is_waiting).map(|(_, serial)| serial);
        if self.restarts { waiting.next_back() } else { waiting.next() }
    }

    /// Notes which firing the run that starts now is for.
    pub(super) fn take_firing<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        view.set_word(self.answering, self.firing_after(self.answered, run, &view.scope).unwrap_or(0));
    }

    pub(super) fn mark_answered<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        let serial = lasting::answered(self, &view.scope, run.core);
        view.set_word(self.answered, serial);
        run.core.note_answer(serial);
    }
}

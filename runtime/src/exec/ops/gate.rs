//! Gates: nodes that let a branch run only while it is relevant. Guards, impulses, stimuli and tags are all gates.

use super::Behavior;
use crate::base::changes::{EVENTS, RECHECK, TAGS};
use crate::base::{Event, Listen, Refusal};
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::{Gate, GateTest, Stimulus, TagTest};
use crate::program::{Cursor, Flow, NodeIndex, Outcome};
use crate::state::{Dependencies, Evaluate, InstanceView, time_after};

impl Behavior for Gate {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let child = node + 1;
        if at.is_idle() {
            let is_open = self.is_open(run, view, node);
            if H::TRACED {
                self.explain(run, view, node, is_open);
            }
            if !is_open {
                return Flow::Failure;
            }
        } else if self.aborts_self
            && run.may_review(child, at)
            && self.may_have_changed(run, view)
            && !self.is_open(run, view, node)
        {
            return self.shut(run, view, node, at);
        }
        let GateTest::Stimulus(stimulus) = &self.opens_on else { return run.resume(view, child, at) };
        let (flow, was_used) = run.tick_counting_use(view, child, at);
        if was_used {
            stimulus.mark_answered(run, view);
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if let GateTest::Stimulus(stimulus) = &self.opens_on
            && !run.is_searching()
        {
            stimulus.mark_answered(run, view);
        }
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        let is_open = self.is_open(run, view, node);
        if H::TRACED {
            self.explain(run, view, node, is_open);
        }
        (!is_open).then(|| Cursor::after(node, Flow::Failure))
    }
}

impl Gate {
    #[inline(always)]
    pub(super) fn is_open<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) -> bool {
        if let Some(forced) = run.forced_outcome(view, node) {
            return forced == Outcome::Success;
        }
        match &self.opens_on {
            GateTest::Condition(condition) => condition.expr.test(&view.scope, &mut run.dependencies),
            GateTest::Tags(test) => {
                run.dependencies.changes |= TAGS;
                run.core.tags & test.required == test.required && run.core.tags & test.forbidden == 0
            }
            GateTest::Stimulus(stimulus) => stimulus.is_on(run, view),
        }
    }

    /// Whether something that it reads may have changed since it last looked.
    #[inline(always)]
    pub(super) fn may_have_changed<H: Host>(&self, run: &Run<H>, view: &InstanceView) -> bool {
        let reads = match &self.opens_on {
            GateTest::Condition(condition) => condition.change_bits(view),
            GateTest::Tags(_) => TAGS,
            GateTest::Stimulus(_) => EVENTS,
        };
        run.changed() & (reads | RECHECK) != 0
    }

    /// Interrupts its running branch, now that it has shut.
    fn shut<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        if H::TRACED {
            self.explain(run, view, node, false);
        }
        let interruption = run.interrupt(view, node + 1, at, |run, view, _| {
            let is_shut = !self.is_open(run, view, node);
            is_shut.then(|| Cause::new(run.node_ref_if_traced(&view.scope, node)))
        });
        match interruption {
            Interruption::Pending(at) => Flow::Running(at),
            Interruption::Lapsed(flow) => flow,
            Interruption::NoCause | Interruption::Aborted { .. } => Flow::Failure,
        }
    }

    /// Tells the debugger that a watched condition was tested again, and is still false.
    pub(super) fn explain_if_shut<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) {
        if let GateTest::Condition(condition) = &self.opens_on
            && self.may_have_changed(run, view)
            && run.forced_outcome(view, node).is_none()
            && !condition.expr.test(&view.scope, &mut Dependencies::default())
        {
            condition.report(run, view, node, false);
        }
    }

    /// Tells the debugger why the gate is open or shut.
    fn explain<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex, is_open: bool) {
        if run.forced_outcome(view, node).is_some() {
            return run.trace(view, node, |node| Event::Forced { node });
        }
        match &self.opens_on {
            GateTest::Condition(condition) => condition.report(run, view, node, is_open),
            _ if is_open => {}
            GateTest::Stimulus(_) => run.trace(view, node, |node| Event::Refused { node, reason: Refusal::NoStimulus }),
            GateTest::Tags(test) => {
                // This gate is hidden, so it speaks for the node that has the tags.
                if let Some(reason) = test.refusal(run) {
                    run.core.report(Listen::Everything, || Event::Refused { node: view.scope.node_ref(node), reason });
                }
            }
        }
    }
}

impl TagTest {
    fn refusal<H: Host>(&self, run: &Run<H>) -> Option<Refusal> {
        let first_of = |bits| run.library.layout.tag_names(bits).next().map(str::to_owned);
        let missing = first_of(self.required & !run.core.tags).map(Refusal::MissingTag);
        missing.or_else(|| first_of(self.forbidden & run.core.tags).map(Refusal::ForbiddenTag))
    }
}

impl Stimulus {
    fn is_on<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        run.dependencies.changes |= EVENTS;
        let unanswered = run.core.firing(self.event).filter(|&(_, serial)| serial != view.word(self.answered));
        let Some((fired_at, _)) = unanswered else { return false };
        let seconds = run.eval(view, &self.seconds).number();
        // A firing counts in the tick that first sees it, however long that tick is.
        run.core.clock == fired_at || !run.has_reached(time_after(fired_at, seconds))
    }

    fn mark_answered<H: Host>(&self, run: &Run<H>, view: &InstanceView) {
        if let Some((_, serial)) = run.core.firing(self.event) {
            view.set_word(self.answered, serial);
        }
    }
}

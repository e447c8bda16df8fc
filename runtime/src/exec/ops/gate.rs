//! Gates: nodes that let a branch run only while it is relevant. Guards, impulses, stimuli and tags are all gates.

use super::Behavior;
use crate::base::changes::{EVENTS, POLL, RECHECK, TAGS};
use crate::base::{Event, Listen, Refusal};
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::{Host, Run};
use crate::program::ops::{Gate, GateTest, TagTest};
use crate::program::{Cursor, Flow, NodeIndex, Outcome};
use crate::state::{Evaluate, InstanceView, Scope};

impl Behavior for Gate {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        match self.tick_branch(run, view, node, at) {
            Flow::Running(at) if run.is_stalled && run.abort_if_false(view, node, at) => Flow::Failure,
            flow => flow,
        }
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
        let is_open = self.is_open(run, &view.scope, node);
        self.explain(run, view, node, is_open);
        if let Some(stimulus) = self.stimulus() {
            stimulus.take_firing(run, view);
            if is_open {
                stimulus.write_values(run, view, node);
            }
        }
        (!is_open).then(|| Cursor::after(node, Flow::Failure))
    }
}

impl Gate {
    #[inline(always)]
    fn tick_branch<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let child = node + 1;
        if at.is_idle() {
            let is_open = self.is_open(run, &view.scope, node);
            self.explain(run, view, node, is_open);
            if !is_open {
                return Flow::Failure;
            }
        } else if view.scope.bound.is_aborted_by(self)
            && run.may_review(child, at)
            && self.may_have_changed(run, &view.scope)
            && !self.is_open(run, &view.scope, node)
        {
            return self.shut(run, view, node, at);
        }
        match self.stimulus() {
            Some(stimulus) => stimulus.answer(run, view, node, at),
            None => run.resume(view, child, at),
        }
    }

    // In a debug build, inlining would add its temporaries to the stack of every level of a deep tree.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::exec) fn is_open<H: Host>(&self, run: &mut Run<H>, scope: &Scope, node: NodeIndex) -> bool {
        if let Some(forced) = run.forced_outcome(scope, node) {
            return forced == Outcome::Success;
        }
        match &self.opens_on {
            GateTest::Condition(condition) => condition.expr.test(scope, run),
            GateTest::Tags(test) => {
                run.dependencies.changes |= TAGS;
                run.note_tags_read(test.required | test.forbidden);
                run.core.tags & test.required == test.required && run.core.tags & test.forbidden == 0
            }
            GateTest::Stimulus(stimulus) => stimulus.is_on(run, scope),
        }
    }

    /// Whether something that it reads may have changed since it last looked.
    #[inline(always)]
    pub(super) fn may_have_changed<H: Host>(&self, run: &Run<H>, scope: &Scope) -> bool {
        let reads = match &self.opens_on {
            GateTest::Condition(condition) => condition.change_bits(scope),
            GateTest::Tags(_) => TAGS,
            GateTest::Stimulus(_) => self.keys().fold(EVENTS | POLL, |bits, key| bits | scope.change_bit(key)),
        };
        run.changed() & (reads | RECHECK) != 0
    }

    /// Interrupts its running branch, now that it has shut.
    fn shut<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        self.explain(run, view, node, false);
        let interruption = run.interrupt(view, node + 1, at, |run, view, _| {
            let is_shut = !self.is_open(run, &view.scope, node);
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
            && self.may_have_changed(run, &view.scope)
            && run.forced_outcome(&view.scope, node).is_none()
            && !run.eval_aside(&view.scope, &condition.expr).is_true()
        {
            condition.report(run, view, node, false);
        }
    }

    /// Tells the debugger why the gate is open or shut.
    #[inline]
    pub(in crate::exec) fn explain<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &InstanceView,
        node: NodeIndex,
        is_open: bool,
    ) {
        if !H::TRACED {
            return;
        }
        if run.forced_outcome(&view.scope, node).is_some() {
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

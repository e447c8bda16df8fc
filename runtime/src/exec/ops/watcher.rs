//! How a selector keeps an eye on a child that it has gone past, so that it comes back when it could go differently.

use regraft_terms::Dice;

use crate::base::changes::{EVENTS, POLL, TREES};
use crate::base::{Comeback, Event, Listen, NodeRef};
use crate::exec::outlook::{Luck, Outlook, trees_in};
use crate::exec::run::Stopper;
use crate::exec::{Host, Run};
use crate::program::ops::{GateTest, Watcher};
use crate::program::{Cursor, Flow, NodeIndex, Op};
use crate::state::{Dependencies, InstanceView, Reach, Watch};

/// What came of ticking or searching the child.
struct Attempt {
    flow: Flow,
    dependencies: Dependencies,
    /// Where the dice stood, if it has rolled them since its gates opened.
    dice: Option<u32>,
    has_acted: bool,
}

impl Watcher {
    #[inline]
    fn get(&self, view: &InstanceView) -> Watch {
        Watch::from_word(view.word(self.watch))
    }

    #[inline]
    fn set(&self, view: &InstanceView, watch: Watch) {
        view.set_word(self.watch, watch.to_word());
    }

    /// Ticks the child, and notes how it stands if it fails.
    #[inline]
    pub(super) fn tick_child<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, at: Cursor) -> Flow {
        // A shortcut: a tick that nobody watches tests the gates from here, and skips their nodes.
        let mut first = self.child;
        if let Some(below_gates) = self.below_gates.filter(|_| !H::TRACED) {
            if at.is_idle() && run.may_interrupt() {
                if !self.are_own_gates_open(run, view) {
                    run.stopper = Stopper::Other;
                    self.set(view, Watch::BehindGates);
                    return Flow::Failure;
                }
                first = below_gates;
            } else if at.node() >= below_gates
                && !(run.may_review(first, at) && self.own_gates_may_have_changed(run, view))
            {
                first = below_gates;
            }
        }
        self.tick_from(run, view, first, at)
    }

    #[inline(never)]
    fn tick_from<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, first: NodeIndex, at: Cursor) -> Flow {
        let mut attempt = self.attempt(run, view, |run, view| {
            let flow = run.resume(view, first, at);
            run.end_stalled_guards(view, self.child, flow)
        });
        if attempt.flow == Flow::Failure {
            attempt.has_acted |= !at.is_idle() && at != Cursor::parked(self.child);
            self.note_failure(run, view, &attempt);
        } else if attempt.flow != Flow::Running(Cursor::parked(self.child)) {
            self.set(view, Watch::BehindGates);
        }
        attempt.flow
    }

    /// Searches the child while a later one stands `at` a cursor. Gives what it found, unless the child failed.
    pub(super) fn search<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, at: Cursor) -> Option<Flow> {
        let stopper = run.stopper;
        let attempt = self.attempt(run, view, |run, view| run.search(view, self.child));
        if attempt.flow == Flow::Failure {
            self.note_failure(run, view, &attempt);
        } else if run.is_safe(view, at) {
            self.set(view, Watch::BehindGates);
        } else {
            // It can't start yet. The next search must roll the same numbers, or waiting would wear a chance down.
            run.withdraw(view, self.child, attempt.flow);
            self.set(
                view,
                attempt.dice.map_or(Watch::BehindGates, |dice| Watch::FailedAfterRolling { dice, changes: POLL }),
            );
            run.core.changed |= POLL;
        }
        run.stopper = stopper;
        Some(attempt.flow).filter(|&found| found != Flow::Failure)
    }

    /// Does some `work` with the child. If that has rolled the dice since its gates opened, it gets the same numbers.
    #[inline(always)]
    fn attempt<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        work: impl FnOnce(&mut Run<H>, &mut InstanceView) -> Flow,
    ) -> Attempt {
        let live_dice = run.core.dice;
        let earlier = if let Watch::FailedAfterRolling { dice, .. } = self.get(view) { Some(dice) } else { None };
        if let Some(position) = earlier {
            run.core.dice = live_dice.rewound_to(position);
        }
        let effects_before = run.effects;
        let (flow, dependencies) = run.noting_dependencies(|run| work(run, view));
        // It keeps the numbers that it has rolled beyond those that the rest of the tree has used.
        let rolls_since = |start: u32, dice: Dice| dice.position().wrapping_sub(start);
        if earlier.is_some_and(|start| rolls_since(start, run.core.dice) < rolls_since(start, live_dice)) {
            run.core.dice = live_dice;
        }
        let dice = earlier.or((run.core.dice != live_dice).then(|| live_dice.position()));
        Attempt { flow, dependencies, dice, has_acted: run.effects != effects_before }
    }

    fn note_failure<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, attempt: &Attempt) {
        let (is_open, of_gates) = run.noting_dependencies(|run| self.is_open(run, view));
        if !is_open {
            return self.note_shut(run, view);
        }
        if self.has_used_up_firing(run, view) {
            // Another firing is waiting for its turn.
            run.core.changed |= EVENTS;
            return self.set(view, Watch::BehindGates);
        }
        if !attempt.has_acted && self.rolls_by_cooldown(run, view) {
            self.retry_after(run, view, run.cooldown_over_roll.into());
            return self.set(view, Watch::WaitingToRoll);
        }
        let on = attempt.dependencies.and(of_gates);
        let watch = match attempt.dice {
            _ if attempt.has_acted => self.after_acting(run, view),
            Some(dice) => {
                Watch::FailedAfterRolling { dice, changes: on.changes | if needs_polling(on) { POLL } else { 0 } }
            }
            None => Watch::FailedOnConditions(on),
        };
        if !attempt.has_acted {
            let again = if run.stopper == Stopper::Roll { Comeback::NextTurn } else { when_unblocked(on) };
            self.report(run, view, again, None);
        }
        keep_polling_if(run, needs_polling(on));
        self.set(view, watch);
    }

    /// Whether the failure has answered one of the child's stimuli. A lost roll does, even if it came before them.
    /// Below a stimulus a failed action counts as an answer, so one that is left is a timeout that has ended the answer.
    fn has_used_up_firing<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> bool {
        let stopper = run.stopper;
        let mut has_stimulus = false;
        if matches!(stopper, Stopper::Roll | Stopper::Answer | Stopper::Action) {
            self.for_each_gate(view, |view, _, gate| {
                let Some(stimulus) = gate.stimulus() else { return };
                has_stimulus = true;
                if stopper == Stopper::Roll {
                    stimulus.take_firing(run, view);
                    stimulus.mark_answered(run, view);
                }
            });
        }
        if has_stimulus && let Some(Op::Subtree(subtree)) = self.site.map(|site| &view.node(site).op) {
            view.give_counts_to_twins(subtree.site as usize);
        }
        has_stimulus
    }

    #[cold]
    fn after_acting<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> Watch {
        let has_failed_action = run.stopper == Stopper::Action;
        let (outlook, on) = run.noting_dependencies(|run| run.outlook(view, self.child, Luck::MayWin));
        // If no test stands in its way, only trying again can show whether it works. Dice don't get another try.
        let is_free = |run: &mut Run<H>, view: &mut InstanceView| {
            if outlook.has_chance {
                run.outlook(view, self.child, Luck::Loses).can_succeed
            } else {
                outlook.can_succeed
            }
        };
        if let Some(retry) = &self.retry {
            let is_retried = has_failed_action || is_free(run, view);
            let seconds = if is_retried { run.eval(view, &retry.seconds).number() } else { f64::INFINITY };
            self.retry_after(run, view, seconds);
        }
        Watch::FailedAfterActing(self.go_on_watching(run, view, &outlook, on))
    }

    /// Infinite `seconds` mean never.
    fn retry_after<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, seconds: f64) {
        let Some(retry) = &self.retry else { return };
        let time = if seconds.is_finite() { run.deadline(seconds).max(f64::MIN_POSITIVE) } else { 0.0 };
        view.set_word(retry.at, time.to_bits());
        if seconds.is_finite() {
            self.report(run, view, Comeback::At(run.core.clock + seconds), None);
            run.core.changed |= POLL;
        }
    }

    fn retry_time(&self, view: &InstanceView) -> Option<f64> {
        self.retry.as_ref().filter(|retry| view.word(retry.at) != 0).map(|retry| view.time(retry.at))
    }

    /// If it isn't yet, the next tick looks again.
    fn is_retry_due<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> bool {
        let time = self.retry_time(view);
        keep_polling_if(run, time.is_some());
        time.is_some_and(|time| run.has_reached(time))
    }

    /// Whether the child has lost a roll under a cooldown, and has no gate to say when it rolls again.
    fn rolls_by_cooldown<H: Host>(&self, run: &Run<H>, view: &mut InstanceView) -> bool {
        if run.stopper != Stopper::Roll || run.cooldown_over_roll <= 0.0 || !self.is_in_list() {
            return false;
        }
        let mut has_gate = false;
        self.for_each_gate(view, |_, _, gate| has_gate |= !matches!(gate.opens_on, GateTest::Tags(_)));
        !has_gate
    }

    /// Notes how far the child could get now, and gives that.
    #[cold]
    fn look_ahead<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> Reach {
        let (outlook, on) = run.noting_dependencies(|run| run.outlook(view, self.child, Luck::MayWin));
        let reach = self.go_on_watching(run, view, &outlook, on);
        self.set(view, Watch::FailedAfterActing(reach));
        reach
    }

    /// Sees to it that the selector hears when an `outlook` may have changed, and tells the debugger what it waits for.
    fn go_on_watching<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &InstanceView,
        outlook: &Outlook,
        on: Dependencies,
    ) -> Reach {
        keep_polling_if(run, needs_polling(on));
        if H::TRACED && self.retry_time(view).is_none() {
            match outlook.blocker.clone().filter(|_| !outlook.can_succeed) {
                Some(blocker) => self.report(run, view, when_unblocked(on), Some(blocker)),
                None => self.report(run, view, Comeback::NextTurn, None),
            }
        }
        Reach::new(outlook.step_count, outlook.can_succeed, outlook.steps, trees_in(view, self.child))
    }

    #[inline]
    fn note_shut<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) {
        self.set(view, Watch::BehindGates);
        if H::TRACED {
            let mut shut = None;
            self.for_each_gate(view, |view, index, gate| {
                if shut.is_none() && !gate.is_open(run, &view.scope, index) {
                    shut = Some(view.scope.node_ref(index));
                }
            });
            if shut.is_some() {
                self.report(run, view, Comeback::WhenOpen, shut);
            }
        }
    }

    fn report<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, again: Comeback, blocker: Option<NodeRef>) {
        if H::TRACED {
            run.core.report(Listen::Everything, || Event::Watching {
                branch: view.scope.node_ref(self.child),
                again,
                blocker,
            });
        }
    }

    /// Whether the child might be able to start now.
    pub(super) fn is_worth_searching<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView) -> bool {
        let gates_may_have_changed = self.gates_may_have_changed(run, view);
        if gates_may_have_changed && !self.is_open(run, view) {
            if H::TRACED {
                self.for_each_gate(view, |view, index, gate| gate.explain_if_shut(run, view, index));
            }
            self.note_shut(run, view);
            return false;
        }
        match self.get(view) {
            Watch::BehindGates => gates_may_have_changed,
            Watch::FailedOnConditions(on) => {
                keep_polling_if(run, needs_polling(on));
                (on.changes | TREES) & run.changed() != 0 || run.has_reached(on.until.into())
            }
            Watch::FailedAfterRolling { changes, .. } => (changes | TREES) & run.changed() != 0,
            Watch::WaitingToRoll => self.is_retry_due(run, view),
            Watch::FailedAfterActing(earlier) => {
                if self.is_retry_due(run, view) {
                    return true;
                }
                self.look_ahead(run, view).has_more_than(earlier)
            }
            Watch::ActedInFormat1 => {
                self.look_ahead(run, view);
                self.is_in_list()
            }
        }
    }
}

fn when_unblocked(on: Dependencies) -> Comeback {
    if on.until.is_finite() { Comeback::At(on.until.into()) } else { Comeback::WhenUnblocked }
}

/// Whether a child is blocked `on` something that gives no notice when it changes.
#[inline]
pub(super) fn needs_polling(on: Dependencies) -> bool {
    on.changes & POLL != 0 || on.until.is_finite()
}

/// Makes the next tick look again.
#[inline]
pub(super) fn keep_polling_if<H: Host>(run: &mut Run<H>, is_needed: bool) {
    if is_needed {
        run.core.changed |= POLL;
    }
}

//! Selectors, and how an earlier branch pre-empts the running one.

use regraft_formats::Role;

use super::sequence::{InOrder, in_order};
use super::{After, Behavior, Kind, Op};
use crate::compile::{Builder, Rank};
use crate::engine::{Cursor, Flow, Host, POLL, RECHECK, Run, Seen, TREES, View, WindDown};
use crate::expr::KeyTest;
use crate::tree::{NodeIndex, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("selector", Role::Composite, "git-fork", |builder| compile(builder, Rank::Selector)).traits(|traits| traits.preemption = regraft_formats::Preemption::OnRequest)
            .help("Tries its children in order. Succeeds as soon as one succeeds, and fails when all have failed."),
        Kind::new("priority_list", Role::Composite, "list-numbers", |builder| compile(builder, Rank::PriorityList)).traits(|traits| traits.preemption = regraft_formats::Preemption::Always).help(
            "A selector that always runs its first relevant child. A child's guards and tags abort it when they turn \
             false, and pre-empt later children when they turn true.",
        ),
    ]
}

fn compile(builder: &mut Builder, rank: Rank) -> Op {
    let mut children = builder.children(rank);
    builder.outcomes = in_order(builder, &children, false);
    // The last child has nothing to pre-empt.
    children.pop();
    children.retain(|child| !child.gates.is_empty());
    if children.is_empty() {
        return InOrder { goes_on: false }.into();
    }
    builder.observes();
    let watchers = children.into_iter().map(|child| {
        let below_gates = child.index + child.gates.len() as NodeIndex;
        let only_tests = |gate| matches!(builder.compiled(gate), Op::Gate(op) if op.only_tests());
        let gates_lead = child.gates.iter().copied().eq(child.index..below_gates);
        let sole_test = match child.gates[..] {
            [gate] if let Op::Gate(op) = builder.compiled(gate) => op.key_test(),
            _ => None,
        };
        Watcher {
            child: child.index,
            sole_test,
            below_gates: (gates_lead && (child.index..below_gates).all(only_tests)).then_some(below_gates),
            state: builder.words(1),
            gates: child.gates.into(),
        }
    });
    Selector { watchers: watchers.collect() }.into()
}

pub(crate) struct Selector {
    watchers: Box<[Watcher]>,
}

impl Behavior for Selector {
    fn after_child(&self, success: bool) -> After {
        if success { After::SameResult } else { After::Tick }
    }
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, mut at: Cursor) -> Flow {
        let mut child = view.current_child(node, at);
        if run.changed() != 0 && run.may_review(child, at) {
            match self.review(run, view, child, at) {
                None => {}
                Some((_, running @ Flow::Running(_))) => return running,
                Some((finished, result)) => (child, at) = (finished, Cursor::after(finished, result)),
            }
        }
        let (mut watchers, end) = (&self.watchers[..], view.node(node).end);
        while child < end {
            let flow = match watchers {
                [passed, later @ ..] if passed.child < child => {
                    watchers = later;
                    continue;
                }
                [watcher, ..] if watcher.child == child => watcher.tick(run, view, at),
                _ => run.resume(view, child, at),
            };
            if flow != Flow::Failure {
                return flow;
            }
            (child, at) = (view.node(child).end, Cursor::IDLE);
        }
        Flow::Failure
    }
}

impl Selector {
    /// Lets an earlier child pre-empt the `running` one. If either then had its tick, gives it with its answer.
    fn review<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut View,
        running: NodeIndex,
        mut at: Cursor,
    ) -> Option<(NodeIndex, Flow)> {
        let mut wound_down = false;
        'search: loop {
            for watcher in self.watchers.iter().take_while(|watcher| watcher.child < running) {
                if !watcher.wants_search(run, view) {
                    continue;
                }
                let dice = run.mind.random;
                let (found, seen) = run.watching(|run| run.search(view, watcher.child));
                if found == Flow::Failure {
                    watcher.set(run, view, Watch::Blocked(seen));
                    continue;
                }
                let by = run.named(&view.scope, watcher.gates[0]);
                if !run.is_safe(view, at) {
                    // The next search must roll the same numbers, or waiting would wear a chance down.
                    run.mind.random = dice;
                    run.withdraw(view, watcher.child, found);
                    watcher.set(run, view, Watch::Off);
                    match run.wind_down(view, running, at, by) {
                        WindDown::Pending(at) => return Some((running, Flow::Running(at))),
                        WindDown::Safe(safe) => (at, wound_down) = (safe, true),
                    }
                    continue 'search;
                }
                run.abort(view, running, at, by);
                let flow =
                    if let Flow::Running(parked) = found { run.proceed(view, watcher.child, parked) } else { found };
                return Some((watcher.child, flow));
            }
            return wound_down.then(|| (running, run.carry_on(view, running, at)));
        }
    }
}

/// Watches one child's gates while a later child runs.
struct Watcher {
    child: NodeIndex,
    gates: Box<[NodeIndex]>,
    /// A copy of its only gate's condition, which spares an untraced tick the way to that node.
    sole_test: Option<KeyTest>,
    /// The node under its gates, if nothing stands above them and they only test. A tick can then skip them.
    below_gates: Option<NodeIndex>,
    state: Word,
}

/// How a child stood when the selector went past it.
enum Watch {
    /// A gate was shut. It pre-empts when they are all open.
    Off,
    /// It had its turn. It pre-empts only after a gate has shut again.
    Spent,
    /// Its gates were open, and it failed on its conditions. It is tried again when one of those changes.
    Blocked(Seen),
}

const SPENT: u64 = 1 << 30;
const BLOCKED: u64 = 1 << 31;

impl Watcher {
    #[inline]
    fn set<H: Host>(&self, run: &mut Run<H>, view: &View, watch: Watch) {
        view.set_word(
            self.state,
            match watch {
                Watch::Off => 0,
                Watch::Spent => SPENT,
                Watch::Blocked(seen) => {
                    keep_polling(run, seen);
                    BLOCKED | u64::from(seen.changes) | u64::from(seen.until.to_bits()) << 32
                }
            },
        );
    }

    #[inline]
    fn get(&self, view: &View) -> Watch {
        match view.word(self.state) {
            0 => Watch::Off,
            SPENT => Watch::Spent,
            word => Watch::Blocked(Seen {
                changes: (word % SPENT) as u32,
                until: f32::from_bits((word >> 32) as u32),
                ..Seen::default()
            }),
        }
    }

    #[inline(always)]
    fn is_open<H: Host>(&self, run: &mut Run<H>, view: &View) -> bool {
        if let Some(test) = self.sole_test.as_ref().filter(|_| !H::TRACED) {
            return test.passes(&view.scope, &mut run.seen.changes);
        }
        for &gate in &self.gates {
            if !matches!(&view.node(gate).op, Op::Gate(op) if op.is_open(run, view, gate)) {
                return false;
            }
        }
        true
    }

    #[inline]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, at: Cursor) -> Flow {
        let mut first = self.child;
        match self.below_gates.filter(|_| !H::TRACED) {
            Some(below_gates) if at.is_idle() && run.may_interrupt() => {
                if !self.is_open(run, view) {
                    self.set(run, view, Watch::Off);
                    return Flow::Failure;
                }
                first = below_gates;
            }
            Some(below_gates)
                if at.node() >= below_gates && !(run.may_review(first, at) && self.is_touched(run, view)) =>
            {
                first = below_gates;
            }
            _ => {}
        }
        self.tick_from(run, view, first, at)
    }

    #[inline(never)]
    fn tick_from<H: Host>(&self, run: &mut Run<H>, view: &mut View, first: NodeIndex, at: Cursor) -> Flow {
        let acts = run.acts;
        let (flow, mut seen) = run.watching(|run| run.resume(view, first, at));
        if flow == Flow::Failure {
            let had_started = !at.is_idle() && at != Cursor::parked(self.child);
            let had_its_turn = had_started || run.acts != acts;
            let (is_open, gates) = run.watching(|run| self.is_open(run, view).into());
            seen.changes |= if first == self.child { 0 } else { gates.changes };
            let watch = match is_open == Flow::Success {
                false => Watch::Off,
                true if had_its_turn => Watch::Spent,
                true => Watch::Blocked(seen),
            };
            self.set(run, view, watch);
        }
        flow
    }

    #[inline(always)]
    fn is_touched<H: Host>(&self, run: &Run<H>, view: &View) -> bool {
        if let Some(test) = &self.sole_test {
            return run.changed() & (test.change_bit(&view.scope) | RECHECK) != 0;
        }
        for &gate in &self.gates {
            if matches!(&view.node(gate).op, Op::Gate(op) if op.is_touched(run, view)) {
                return true;
            }
        }
        false
    }

    fn wants_search<H: Host>(&self, run: &mut Run<H>, view: &View) -> bool {
        let touched = self.is_touched(run, view);
        if touched && !self.is_open(run, view) {
            for &gate in self.gates.iter().filter(|_| H::TRACED) {
                if let Op::Gate(op) = &view.node(gate).op {
                    op.explain_if_shut(run, view, gate);
                }
            }
            self.set(run, view, Watch::Off);
            return false;
        }
        match self.get(view) {
            Watch::Off => touched,
            Watch::Spent => false,
            Watch::Blocked(seen) => {
                keep_polling(run, seen);
                (seen.changes | TREES) & run.changed() != 0 || run.has_reached(seen.until.into())
            }
        }
    }
}

fn keep_polling<H: Host>(run: &mut Run<H>, seen: Seen) {
    if seen.changes & POLL != 0 || seen.until.is_finite() {
        run.mind.changed |= POLL;
    }
}

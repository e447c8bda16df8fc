//! Nodes that let time pass.

use regraft_formats::{ParamType, Role, Type};

use super::kind::{or_default, required};
use super::{Behavior, Kind, Op};
use crate::compile::{Builder, Condition};
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) const JITTER: &str = "Up to this many seconds more or less, at random.";

pub(super) fn kinds() -> Vec<Kind> {
    let timed = |kind: Kind| {
        kind.label("{seconds} s").param("seconds", or_default(Type::Float, 1.0), "How long to wait.").param(
            "jitter",
            or_default(Type::Float, 0.0),
            JITTER,
        )
    };
    vec![
        timed(Kind::new("wait", Role::Action, "hourglass-medium", wait)).help("Runs for this long, and then succeeds."),
        timed(
            Kind::new("delay", Role::Decorator, "clock-countdown", wait)
                .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough),
        )
        .help("Waits, and then runs its child."),
        Kind::new("wait_until", Role::Action, "hourglass-high", wait_until)
            .label("{when}")
            .help("Runs until the condition is true, and then succeeds.")
            .param("when", required(ParamType::Condition), "What to wait for."),
    ]
}

fn wait(builder: &mut Builder) -> Op {
    builder.acts();
    builder.outcomes = if builder.doc.children.is_empty() { Outcomes::only(true) } else { builder.ranked_child() };
    Wait(Timer::compile(builder, "seconds")).into()
}

fn wait_until(builder: &mut Builder) -> Op {
    builder.acts();
    builder.outcomes = Outcomes::only(true);
    WaitUntil(builder.condition("when")).into()
}

/// A length of time with jitter, and when it next runs out.
pub(super) struct Timer {
    seconds_and_jitter: Box<[Expr; 2]>,
    deadline: Word,
}

impl Timer {
    pub fn compile(builder: &mut Builder, param: &str) -> Self {
        let seconds_and_jitter = Box::new([*builder.amount(param), *builder.amount("jitter")]);
        Self { seconds_and_jitter, deadline: builder.words(1) }
    }

    pub fn start<H: Host>(&self, run: &mut Run<H>, view: &View) {
        let [seconds, jitter] = [0, 1].map(|index| run.eval(view, &self.seconds_and_jitter[index]).number());
        let spread = if jitter > 0.0 { jitter * (run.mind.random.fraction() * 2.0 - 1.0) } else { 0.0 };
        view.set_time(self.deadline, run.deadline(seconds + spread));
    }

    #[inline]
    pub fn is_up<H: Host>(&self, run: &Run<H>, view: &View) -> bool {
        run.has_reached(view.time(self.deadline))
    }
}

/// A wait, or with a child a delay.
pub(crate) struct Wait(Timer);

impl Wait {
    /// Whether ticking this running node at `clock` would do nothing.
    #[inline]
    pub fn has_time_left(&self, words: &[u64], clock: f64) -> bool {
        clock < f64::from_bits(words[self.0.deadline as usize])
    }
}

impl Behavior for Wait {
    #[inline]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            self.0.start(run, view);
        } else if at.node() != node {
            return run.tick(view, node + 1, at);
        } else {
            run.dt = 0.0;
        }
        if !self.0.is_up(run, view) {
            return Flow::running(node);
        }
        view.children(node).next().map_or(Flow::Success, |child| run.tick(view, child, Cursor::IDLE))
    }
}

pub(crate) struct WaitUntil(Box<Condition>);

impl Behavior for WaitUntil {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        if self.0.test(run, view, node) { Flow::Success } else { Flow::running(node) }
    }
}

//! Sequences, and the reasoning about results that every ordered composite shares.

use regraft_formats::{ParamType, Role};

use super::kind::or_default;
use super::{After, Behavior, Kind, Op};
use crate::compile::{Builder, Child, Rank};
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Outcomes, Word, first_step};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("sequence", Role::Composite, "arrow-right", compile)
            .help("Runs its children in order. Fails as soon as one fails, and succeeds when all have.")
            .param(
                "keep_progress",
                or_default(ParamType::Flag, false),
                "After a failure or an abort, go on from that child instead of from the first.",
            )
            .param("restart_on_abort", or_default(ParamType::Flag, false), "Keep progress only after a failure."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let children = builder.children(Rank::None);
    builder.outcomes = in_order(builder, &children, true);
    if builder.flag("keep_progress") {
        ResumingSequence { done: builder.lasting_word(), restarts_on_abort: builder.flag("restart_on_abort") }.into()
    } else {
        InOrder { goes_on: true }.into()
    }
}

/// How a composite can finish if it moves on whenever a child's result is `goes_on`.
/// Warns about the first child that it can never reach.
pub(super) fn in_order(builder: &mut Builder, children: &[Child], goes_on: bool) -> Outcomes {
    let mut outcomes = Outcomes::NEVER;
    for (position, child) in children.iter().enumerate() {
        if child.outcomes.allows(!goes_on) {
            outcomes = outcomes.or(Outcomes::only(!goes_on));
        }
        if !child.outcomes.allows(goes_on) {
            if let Some(next) = children.get(position + 1) {
                let verb = if goes_on { "succeeds" } else { "fails" };
                let message = format!("this branch is never reached, because the one before it never {verb}");
                builder.warn(next.doc, &[], message, "move it earlier, or remove it");
            }
            return outcomes;
        }
    }
    outcomes.or(Outcomes::only(goes_on))
}

/// A sequence, or a selector that has nothing to watch.
pub(crate) struct InOrder {
    pub(super) goes_on: bool,
}

impl InOrder {
    /// As [`Behavior::tick`] from idle, for a tick in which nothing is traced or interrupted.
    #[inline(never)]
    pub fn start<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) -> Flow {
        let (mut index, end) = (first_step(view.nodes, node), view.node(node).end);
        loop {
            let (last, flow) = match &view.node(index).op {
                Op::GameLeaf(leaf) => leaf.start_row(run, view, index, end),
                _ => (index, run.tick(view, index, Cursor::IDLE)),
            };
            index = match flow {
                Flow::Running(_) => return flow,
                Flow::Failure => view.node(last).then[0],
                Flow::Success => view.node(last).then[1],
            };
            if index >= end {
                return flow;
            }
        }
    }
}

impl Behavior for InOrder {
    fn after_child(&self, success: bool) -> After {
        if success == self.goes_on { After::NextChild } else { After::SameResult }
    }
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        run_on(run, view, node, (view.current_child(node, at), at), self.goes_on.into())
    }
}

/// Ticks `child`, and then its later siblings for as long as each answers `goes_on`.
#[inline(always)]
pub(super) fn run_on<H: Host>(
    run: &mut Run<H>,
    view: &mut View,
    node: NodeIndex,
    (mut child, mut at): (NodeIndex, Cursor),
    goes_on: Flow,
) -> Flow {
    let end = view.node(node).end;
    while child < end {
        let next = view.node(child).end;
        let flow = run.tick_inline(view, child, at);
        if flow != goes_on {
            return flow;
        }
        (child, at) = (next, Cursor::IDLE);
    }
    goes_on
}

pub(crate) struct ResumingSequence {
    /// How far past the first child the next one to run is.
    done: Word,
    restarts_on_abort: bool,
}

impl Behavior for ResumingSequence {
    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, _node: NodeIndex) {
        if self.restarts_on_abort && !run.is_searching() {
            view.set_word(self.done, 0);
        }
    }
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, mut at: Cursor) -> Flow {
        let first = node + 1;
        let mut child = first + view.word(self.done) as NodeIndex;
        if !at.is_idle() {
            child = view.current_child(node, at);
        }
        loop {
            let (flow, next) = (run.tick(view, child, at), view.node(child).end);
            let done = match flow {
                Flow::Success if next < view.node(node).end => {
                    (child, at) = (next, Cursor::IDLE);
                    continue;
                }
                // A search may be withdrawn, so the progress that it made is only kept when it commits.
                Flow::Running(_) if run.is_searching() => return flow,
                Flow::Success if run.is_searching() && view.word(self.done) != 0 => {
                    return Flow::Running(Cursor::after(child, flow));
                }
                Flow::Success => 0,
                _ => child - first,
            };
            view.set_word(self.done, done.into());
            return flow;
        }
    }
}

//! A test, and a branch for each of its answers.

use regraft_formats::Role;

use super::{Behavior, Kind, Op};
use crate::compile::{Builder, Child, Rank};
use crate::engine::{Cursor, Flow, Host, Run, View, WindDown};
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("if_else", Role::Composite, "signpost", once)
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::ByFirstChild)
            .title("If / else")
            .children(2, 3)
            .help(
                "Runs its first child as a test, once. Then runs the second if that succeeded, or else the third. With \
             no third child, it fails.",
            ),
        Kind::new("reactive_if_else", Role::Composite, "swap", every_tick)
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::ByFirstChild)
            .traits(|traits| traits.is_reactive = true)
            .title("While / else")
            .children(2, 3)
            .help(
                "An if / else that runs its test on every tick, and aborts the running branch when the answer changes.",
            ),
    ]
}

fn once(builder: &mut Builder) -> Op {
    builder.outcomes = outcomes(&builder.children(Rank::None));
    IfElse.into()
}

fn every_tick(builder: &mut Builder) -> Op {
    builder.outcomes = outcomes(&builder.concurrent_children());
    ReactiveIfElse { lane: builder.lanes(1) }.into()
}

fn outcomes(children: &[Child]) -> Outcomes {
    let branch = |position: usize| children.get(position).map_or(Outcomes::only(false), |child| child.outcomes);
    branch(1).or(branch(2))
}

/// The branch for the test's `answer`.
fn branch_for(view: &View, node: NodeIndex, answer: Flow) -> Option<NodeIndex> {
    view.children(node).nth(if answer == Flow::Success { 1 } else { 2 })
}

/// Follows the test's `answer` with a fresh start of its branch.
fn follow<H: Host>(run: &mut Run<H>, view: &mut View, node: NodeIndex, answer: Flow) -> Flow {
    match branch_for(view, node, answer) {
        Some(branch) if !answer.is_running() => run.tick(view, branch, Cursor::IDLE),
        _ => answer,
    }
}

pub(crate) struct IfElse;

impl Behavior for IfElse {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let child = view.current_child(node, at);
        let flow = run.tick(view, child, at);
        if child == node + 1 { follow(run, view, node, flow) } else { flow }
    }
}

pub(crate) struct ReactiveIfElse {
    lane: Word,
}

impl Behavior for ReactiveIfElse {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let held = view.lane(self.lane);
        let running = view.current_child(node, held);
        let flow = if running != node + 1 && run.may_review(running, held) {
            retest(run, view, node, (running, held))
        } else {
            IfElse.tick(run, view, node, held)
        };
        view.hold(node, self.lane, flow)
    }
}

fn retest<H: Host>(
    run: &mut Run<H>,
    view: &mut View,
    node: NodeIndex,
    (running, mut held): (NodeIndex, Cursor),
) -> Flow {
    let test = node + 1;
    let by = run.named(&view.scope, test);
    let agrees = |view: &View, answer: Flow| !answer.is_running() && branch_for(view, node, answer) == Some(running);
    let was_safe = run.is_safe(view, held);
    let mut answer = None;
    if !was_safe {
        let found = run.search(view, test);
        run.withdraw(view, test, found);
        if agrees(view, found) {
            return run.tick(view, running, held);
        }
        match run.wind_down(view, running, held, by.clone()) {
            WindDown::Pending(at) => return Flow::Running(at),
            WindDown::Safe(at) => (held, answer) = (at, (!found.is_running()).then_some(found)),
        }
    }
    let answer = answer.unwrap_or_else(|| run.tick(view, test, Cursor::IDLE));
    if agrees(view, answer) {
        return if was_safe { run.tick(view, running, held) } else { run.carry_on(view, running, held) };
    }
    run.abort(view, running, held, by);
    follow(run, view, node, answer)
}

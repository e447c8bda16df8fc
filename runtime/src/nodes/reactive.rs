//! Composites that start at their first child on every tick.

use regraft_formats::Role;

use super::sequence::{in_order, run_on};
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View, WindDown};
use crate::tree::{NodeIndex, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("reactive_sequence", Role::Composite, "caret-double-right", |builder| compile(builder, true))
            .traits(|traits| traits.is_reactive = true)
            .help(
                "A sequence that starts at its first child on every tick. When an earlier child fails or runs, the \
             running one is aborted.",
            ),
        Kind::new("reactive_selector", Role::Composite, "arrows-split", |builder| compile(builder, false))
            .traits(|traits| traits.is_reactive = true)
            .help(
                "A selector that starts at its first child on every tick. When an earlier child succeeds or runs, the \
             running one is aborted.",
            ),
    ]
}

fn compile(builder: &mut Builder, goes_on: bool) -> Op {
    // An earlier child's action starts before the displaced one is aborted.
    let children = builder.concurrent_children();
    builder.outcomes = in_order(builder, &children, goes_on);
    Reactive { goes_on, lane: builder.lanes(1) }.into()
}

pub(crate) struct Reactive {
    goes_on: bool,
    lane: Word,
}

impl Behavior for Reactive {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let held = view.lane(self.lane);
        let running = view.current_child(node, held);
        let flow = if !run.may_review(running, held) {
            run_on(run, view, node, (running, held), self.goes_on.into())
        } else if run.is_safe(view, held) {
            self.start_over(run, view, node, held)
                .unwrap_or_else(|| run_on(run, view, node, (running, held), self.goes_on.into()))
        } else {
            self.look_only(run, view, node, held)
        };
        view.hold(node, self.lane, flow)
    }
}

impl Reactive {
    /// Ticks the children before the one at `held`. If one displaces it, gives that child's answer.
    fn start_over<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, held: Cursor) -> Option<Flow> {
        let running = view.current_child(node, held);
        view.children(node).take_while(|&child| child < running).find_map(|child| {
            let flow = run.tick(view, child, Cursor::IDLE);
            (flow != self.goes_on.into()).then(|| {
                run.abort(view, running, held, run.named(&view.scope, child));
                flow
            })
        })
    }

    /// While the running action isn't safe, earlier children are only searched.
    fn look_only<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, held: Cursor) -> Flow {
        let (running, goes_on) = (view.current_child(node, held), Flow::from(self.goes_on));
        let rival = view.children(node).take_while(|&child| child < running).find_map(|child| {
            let found = run.search(view, child);
            run.withdraw(view, child, found);
            (found != goes_on).then_some((child, found))
        });
        let Some((rival, found)) = rival else { return run_on(run, view, node, (running, held), goes_on) };
        let by = run.named(&view.scope, rival);
        match run.wind_down(view, running, held, by.clone()) {
            WindDown::Pending(at) => Flow::Running(at),
            WindDown::Safe(at) if !found.is_running() => {
                run.abort(view, running, at, by);
                found
            }
            // Only running the rival's action can show whether it displaces anything.
            WindDown::Safe(at) => {
                self.start_over(run, view, node, at).unwrap_or_else(|| match run.carry_on(view, running, at) {
                    flow if flow == goes_on => run_on(run, view, node, (view.node(running).end, Cursor::IDLE), goes_on),
                    flow => flow,
                })
            }
        }
    }
}

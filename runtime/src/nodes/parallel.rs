//! Composites that run their children at the same time.

use regraft_formats::{ParamType, Role};

use super::kind::{one_of, or_default};
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Outcomes, Word};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("parallel", Role::Composite, "columns", parallel)
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Together)
            .help(
                "Runs all its children at once. A child that has finished isn't ticked again, and the others are \
                 aborted as soon as the result is certain.",
            )
            .param("successes", or_default(ParamType::Count, 0), "How many must succeed. 0 means all.")
            .param(
                "failures",
                or_default(ParamType::Count, 0),
                "How many failures make it fail. At 0 it fails only when it can't succeed any more.",
            ),
        Kind::new("main_and_background", Role::Composite, "sidebar-simple", background)
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Together)
            .children(2, 2)
            .help("Runs its first child, and gives that child's result. Meanwhile the second runs, over and over.")
            .param(
                "at_end",
                one_of(&["abort", "wait"]),
                "When the main task ends: abort the background, or wait for its round to finish.",
            ),
    ]
}

fn parallel(builder: &mut Builder) -> Op {
    let (successes, failures) = (builder.count("successes"), builder.count("failures"));
    for (name, wanted) in [("successes", successes), ("failures", failures)] {
        if wanted > builder.doc.children.len() {
            let message = format!("`{name}` is {wanted}, and there are only {} children", builder.doc.children.len());
            builder.error(&["args", name], message, "lower it, or add children");
        }
    }
    let children = builder.concurrent_children();
    let count = children.len();
    let successes = if successes == 0 { count } else { successes.min(count) };
    let hopeless = count - successes + 1;
    let failures = if failures == 0 { hopeless } else { failures.min(hopeless) };
    let can = |result| children.iter().filter(|child| child.outcomes.allows(result)).count();
    builder.outcomes = Outcomes { success: can(true) >= successes, failure: can(false) >= failures };
    Parallel { lanes: builder.lanes(count), verdict: builder.words(1), needed: [successes as u32, failures as u32] }
        .into()
}

fn background(builder: &mut Builder) -> Op {
    builder.outcomes = builder.concurrent_children().first().map_or(Outcomes::ANY, |main| main.outcomes);
    Background { lanes: builder.lanes(2), waits: builder.choice("at_end") == "wait" }.into()
}

pub(crate) struct Parallel {
    lanes: Word,
    /// The result, once it is certain and only waits for the other children to stop.
    verdict: Word,
    /// How many successes decide it, and how many failures.
    needed: [u32; 2],
}

impl Behavior for Parallel {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() {
            view.set_lane(self.verdict, Cursor::IDLE);
        }
        let (dt, mut ticked) = (run.dt, node);
        if view.lane(self.verdict).is_idle() {
            let lanes = (self.lanes..).zip(view.children(node));
            let mut counts = [0, 0];
            for (lane, child) in (self.lanes..).zip(view.children(node)) {
                view.lane(lane)
                    .result_of(child)
                    .into_iter()
                    .for_each(|it| counts[usize::from(it == Flow::Failure)] += 1);
            }
            // A child can leave its result for the next tick, as a swap of the slot around it does.
            let mut verdict = (0..2).find(|&side| counts[side] >= self.needed[side]).map(|side| Flow::from(side == 0));
            for (lane, child) in lanes {
                if verdict.is_some() || view.lane(lane).result_of(child).is_some() {
                    continue;
                }
                let flow = tick_lane(run, view, (lane, child), dt);
                if flow.is_running() {
                    if run.is_searching() { break } else { continue }
                }
                let side = usize::from(flow == Flow::Failure);
                counts[side] += 1;
                if counts[side] >= self.needed[side] {
                    (verdict, ticked) = (Some(flow), child);
                    break;
                }
            }
            let Some(verdict) = verdict else { return Flow::running(node) };
            view.set_lane(self.verdict, Cursor::after(node, verdict));
        }
        let stopped = stop_lanes(run, view, node, ticked, dt);
        view.lane(self.verdict).result_of(node).filter(|_| stopped).unwrap_or(Flow::running(node))
    }
}

/// Ticks one child. Children that run side by side each get the whole of `dt`; what follows them gets the least
/// that any left.
fn tick_lane<H: Host>(run: &mut Run<H>, view: &mut View, (lane, child): (Word, NodeIndex), dt: f32) -> Flow {
    let left = std::mem::replace(&mut run.dt, dt);
    let flow = run.resume(view, child, view.lane(lane));
    run.dt = run.dt.min(left);
    view.set_lane(lane, Cursor::after(child, flow));
    flow
}

/// Aborts all of a node's children, if they are safe. If not, those after `ticked` still get their tick.
fn stop_lanes<H: Host>(run: &mut Run<H>, view: &mut View, node: NodeIndex, ticked: NodeIndex, dt: f32) -> bool {
    let (all, by) = (Cursor::running(node, true), run.named(&view.scope, node));
    if !run.is_safe(view, all) {
        let (ends, blocker) = (run.ends, run.blocker_name(view, all));
        for (lane, child) in view.node(node).lanes.clone().zip(view.children(node)) {
            if child > ticked && !view.lane(lane).is_idle() {
                let left = std::mem::replace(&mut run.dt, dt);
                let at = run.drain(view, child, view.lane(lane));
                run.dt = run.dt.min(left);
                view.set_lane(lane, at);
            }
        }
        if run.ends == ends || !run.is_safe(view, all) {
            run.wait_for(blocker, by);
            return false;
        }
    }
    for (lane, child) in view.node(node).lanes.clone().zip(view.children(node)) {
        let at = view.lane(lane);
        view.set_lane(lane, Cursor::IDLE);
        run.abort(view, child, at, by.clone());
    }
    true
}

pub(crate) struct Background {
    lanes: Word,
    waits: bool,
}

impl Behavior for Background {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let (main, dt) = (node + 1, run.dt);
        let background = (self.lanes + 1, view.node(main).end);
        let flow = tick_lane(run, view, (self.lanes, main), dt);
        let has_round =
            if flow.is_running() { !run.is_searching() } else { self.waits && !view.lane(background.0).is_idle() };
        if has_round {
            if tick_lane(run, view, background, dt).is_running() {
                return Flow::running(node);
            }
            view.set_lane(background.0, Cursor::IDLE);
        }
        if !flow.is_running() && stop_lanes(run, view, node, main, dt) { flow } else { Flow::running(node) }
    }
}

//! Nodes that the game implements.

use regraft_formats::{Role, Status};

use super::service::{Work, service};
use super::{Behavior, Kind, Op};
use crate::compile::{Builder, Rank};
use crate::engine::{Cursor, Flow, GameParts, Host, Mind, More, POLL, Run, Scope, StartedIn, View, state_cell};
use crate::game::{Call, CallSite, External, Next, Parameter, StateCell};
use crate::key::hash;
use crate::library::Binding;
use crate::tree::{Node, NodeIndex};
use crate::{Event, NodeStatus};

/// The game describes these itself.
pub(super) fn kinds() -> Vec<Kind> {
    Vec::new()
}

pub(crate) fn game_node(builder: &mut Builder, binding: Binding) -> Op {
    let description = builder.description;
    builder.logic(format_args!("{:?}", description.role));
    let params = description.params.iter().map(|(name, param)| {
        let (input, output) = builder.binding(name, param);
        Parameter { name: name.as_str().into(), hash: hash(name), direction: param.direction, input, output }
    });
    let (params, kind) = (params.collect(), builder.doc.kind.as_str().into());
    let is_condition = description.role == Role::Condition;
    let site = CallSite { params, kind, node: builder.index, may_write: !is_condition, children: Box::default() };
    let state = if binding.has_state { builder.state_cell() } else { 0 };
    let mut game = GameNode {
        site: Box::new(site),
        handler: binding.handler,
        state,
        is_condition,
        has_state: binding.has_state,
        is_external: binding.is_external,
    };
    if !is_condition {
        builder.acts();
    }
    match description.role {
        Role::Service => service(builder, Work::Game(game)),
        Role::Decorator | Role::Composite => {
            game.site.children = builder.children(Rank::None).iter().map(|child| child.index).collect();
            GameControl(game).into()
        }
        _ => GameLeaf(game).into(),
    }
}

pub(crate) struct GameNode {
    pub site: Box<CallSite>,
    pub handler: u32,
    state: u32,
    is_condition: bool,
    has_state: bool,
    is_external: bool,
}

impl Op {
    /// The game's node that this is, if it is one whose runs have state and fixed arguments.
    pub(crate) fn game_node(&self) -> Option<&GameNode> {
        match self {
            Self::GameLeaf(GameLeaf(game)) | Self::GameControl(GameControl(game)) => Some(game),
            _ => None,
        }
    }
}

impl GameNode {
    pub fn state_cell(&self) -> Option<u32> {
        self.has_state.then_some(self.state)
    }

    /// Calls the game, and gives its answer and whether the node is now safe.
    #[inline(always)]
    pub(super) fn call<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut View,
        node: NodeIndex,
        is_first: bool,
        finished_child: Option<(u32, Status)>,
    ) -> (Next, bool) {
        let (mut call, state) = self.prepare(run.mind, view.game_parts(), node, is_first);
        (call.dt, call.asked_to_yield, call.finished_child) = (run.dt, run.asked_to_yield, finished_child);
        let (next, safe) = (run.host.call(self.handler, &mut call, state), call.is_safe);
        let status = match next {
            Next::Success => NodeStatus::Success,
            Next::Failure => NodeStatus::Failure,
            Next::Wait | Next::Child(_) => NodeStatus::Running,
        };
        run.trace(view, node, |node| Event::Called { node, kind: self.site.kind.clone(), status, safe });
        (next, safe)
    }

    #[inline]
    pub(super) fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) {
        let (mut call, state) = self.prepare(run.mind, view.game_parts(), node, false);
        (call.dt, call.asked_to_yield) = (run.dt, run.asked_to_yield);
        run.host.abort(self.handler, &mut call, state);
        run.trace(view, node, |node| Event::Called {
            node,
            kind: self.site.kind.clone(),
            status: NodeStatus::Aborted,
            safe: true,
        });
    }

    /// What the game's code is handed: the call, and the node's state.
    #[inline(always)]
    fn prepare<'c>(
        &'c self,
        mind: &'c mut Mind,
        (scope, first_state, more): GameParts<'c, 'c>,
        node: NodeIndex,
        is_first: bool,
    ) -> (Call<'c>, &'c mut StateCell) {
        let (state, older) = match more {
            None => (first_state, None),
            Some(More { states, started_in, .. }) => (
                state_cell(self.state, first_state, states),
                if started_in.is_empty() { None } else { as_it_started(started_in, node, is_first) },
            ),
        };
        let call = Call {
            scope,
            mind,
            site: &older.unwrap_or(self).site,
            dt: 0.0,
            is_first,
            asked_to_yield: false,
            is_safe: true,
            finished_child: None,
        };
        (call, state)
    }

    /// A call that leaves the node running, or ends it.
    #[inline]
    fn flow<H: Host>(run: &mut Run<H>, node: NodeIndex, (next, safe): (Next, bool)) -> Flow {
        if next == Next::Wait {
            return Flow::Running(Cursor::running(node, safe));
        }
        run.ends = run.ends.wrapping_add(1);
        (next == Next::Success).into()
    }
}

/// The version of a node whose arguments it keeps, if it started before the tree was tuned.
#[cold]
fn as_it_started(started_in: &mut StartedIn, node: NodeIndex, is_first: bool) -> Option<&GameNode> {
    started_in.retain(|(started, _)| !is_first || *started != node);
    started_in.iter().find(|(started, _)| *started == node)?.1.nodes[node as usize].op.game_node()
}

pub(crate) struct GameLeaf(GameNode);

impl GameLeaf {
    #[inline]
    pub fn is_external(&self) -> bool {
        self.0.is_external
    }

    /// As [`Run::tick`] from idle, for a tick in which nothing is traced or interrupted.
    #[inline(always)]
    pub fn start<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) -> Flow {
        run.acts = run.acts.wrapping_add((!self.0.is_condition).into());
        self.tick(run, view, node, Cursor::IDLE)
    }

    /// As [`Self::start`], and on through the game's leaves that follow it before `end`, with one call to hand to them
    /// all. Gives the last that it started, with its answer.
    #[inline(always)]
    pub fn start_row<'a, H: Host>(
        &'a self,
        run: &mut Run<H>,
        view: &mut View<'a>,
        mut index: NodeIndex,
        end: NodeIndex,
    ) -> (NodeIndex, Flow) {
        if view.more.is_some() {
            return (index, self.start(run, view, index));
        }
        let (nodes, mut leaf) = (&view.nodes[..end as usize], &self.0);
        let (mut call, state) = leaf.prepare(run.mind, (&view.scope, view.first_state, None), index, true);
        (call.dt, call.asked_to_yield) = (run.dt, run.asked_to_yield);
        let (mut then, mut calls, mut conditions) = (&nodes[index as usize].then, 0, 0);
        let flow = loop {
            (calls, conditions) = (calls + 1, conditions + u32::from(leaf.is_condition));
            let (following, result) = match run.host.call(leaf.handler, &mut call, state) {
                Next::Success => (then[1], Flow::Success),
                Next::Wait if !leaf.is_condition => break Flow::Running(Cursor::running(index, call.is_safe)),
                _ => (then[0], Flow::Failure),
            };
            let Some(Node { op: Op::GameLeaf(GameLeaf(game)), then: after, .. }) = nodes.get(following as usize) else {
                break result;
            };
            (index, leaf, then) = (following, game, after);
            (call.site, call.is_safe) = (&leaf.site, true);
        };
        run.acts = run.acts.wrapping_add(calls - conditions);
        run.ends = run.ends.wrapping_add(calls - conditions - u32::from(flow.is_running()));
        run.seen.changes |= if conditions > 0 { POLL } else { 0 };
        (index, flow)
    }

    /// A call for the quick path: one that goes on by `dt`, or with none, the first.
    #[inline(always)]
    pub fn call_quietly<H: Host>(
        &self,
        host: &mut H,
        mind: &mut Mind,
        parts: GameParts,
        node: NodeIndex,
        dt: Option<f32>,
    ) -> Flow {
        let (mut call, state) = self.0.prepare(mind, parts, node, dt.is_none());
        call.dt = dt.unwrap_or_default();
        match host.call(self.0.handler, &mut call, state) {
            Next::Wait => Flow::Running(Cursor::running(node, call.is_safe)),
            next => (next == Next::Success).into(),
        }
    }
}

impl Behavior for GameLeaf {
    #[inline(always)]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let answer = self.0.call(run, view, node, at.is_idle(), None);
        if self.0.is_condition {
            run.seen.changes |= POLL;
            return (answer.0 == Next::Success).into();
        }
        if !at.is_idle() {
            run.dt = 0.0;
        }
        GameNode::flow(run, node, answer)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) {
        run.ends = run.ends.wrapping_add(1);
        self.0.abort(run, view, node);
    }

    /// An external action reports between ticks. One that has finished must be heard, so it isn't aborted either.
    #[inline]
    fn blocker<H: Host, T>(
        &self,
        run: &mut Run<H>,
        view: &mut View,
        node: NodeIndex,
        found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        let (scope, state) = self.0.is_external.then(|| view.game_state(self.0.state))?;
        let task = run.mind.task(state.as_ref()?.get::<External>()?.0)?;
        (!task.safe || task.status != Status::Running).then(|| found(scope, node))
    }
}

pub(crate) struct GameControl(GameNode);

impl Behavior for GameControl {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let children = &self.0.site.children;
        let mut next = (!at.is_idle() && at.node() != node).then(|| (view.current_child(node, at), at));
        let mut is_first = at.is_idle();
        loop {
            let mut finished = None;
            if let Some((child, at)) = next {
                let flow = run.tick(view, child, at);
                if flow.is_running() {
                    return flow;
                }
                finished = Some((children.partition_point(|&other| other < child) as u32, flow.status()));
            }
            let answer = self.0.call(run, view, node, std::mem::take(&mut is_first), finished);
            let Next::Child(position) = answer.0 else { return GameNode::flow(run, node, answer) };
            let Some(&child) = children.get(position as usize) else { return GameNode::flow(run, node, answer) };
            if finished.is_some() && !run.spend(view.node(child).end - child) {
                return Flow::Running(Cursor::parked(child));
            }
            // Its own wait is over, so an interruption that it held up can go ahead.
            run.ends = run.ends.wrapping_add(at.is_unsafe().into());
            next = Some((child, Cursor::IDLE));
        }
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) {
        run.ends = run.ends.wrapping_add(1);
        self.0.abort(run, view, node);
    }
}

//! One tick of one agent, and the one wrapper through which every node starts, resumes and ends.

use std::sync::Arc;

use super::{Cursor, Flow, Frame, Holder, Mind, Scope, View};
use crate::expr::Expr;
use crate::game::{Call, Next, StateCell};
use crate::library::Library;
use crate::nodes::{Behavior, Op};
use crate::tree::{NodeIndex, ROOT};
use crate::world::World;
use crate::{Event, Listen, NodeRef, Refusal, Value};

/// How many nodes' worth of extra rounds loops may take in one tick. After that each yields until the next.
const FUEL: u32 = 100_000;

/// The game, as the engine sees it.
pub(crate) trait Host {
    /// Whether every step is reported. It is a constant so that an unwatched agent pays nothing.
    const TRACED: bool;
    fn call(&mut self, handler: u32, call: &mut Call, state: &mut StateCell) -> Next;
    fn abort(&mut self, handler: u32, call: &mut Call, state: &mut StateCell);
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Act,
    /// Looking into a branch that might pre-empt another: it parks before its first action or side effect.
    Search,
    /// An interruption is pending: what runs may finish, and nothing starts.
    Drain,
}

/// What a branch looked at before it failed, and so what could let it through next time.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    pub changes: u32,
    /// When the first cooldown that it met ends.
    pub until: f32,
    /// What going through the lists that it read may have cost, in nodes. The next round of a loop pays for it.
    pub unpaid: u32,
}

impl Default for Seen {
    #[inline]
    fn default() -> Self {
        Self { changes: 0, until: f32::INFINITY, unpaid: 0 }
    }
}

/// A swap that a node asked for. A slot that is ticked later in the same tick takes it then; others, afterwards.
#[derive(Clone)]
pub(crate) struct Request {
    pub slot: Arc<str>,
    pub tree: Option<Arc<str>>,
    pub serial: u64,
}

pub(crate) struct Run<'r, H> {
    pub host: H,
    pub mind: &'r mut Mind,
    pub library: &'r Library,
    pub world: &'r World,
    /// The part of this tick's time that no action has had yet.
    pub dt: f32,
    pub seen: Seen,
    /// Counts the nodes started that do something.
    pub acts: u32,
    /// Counts the actions that have ended, finished or aborted.
    pub ends: u32,
    /// Whether an interruption waits for the branch being ticked.
    pub asked_to_yield: bool,
    /// Whether a `swap` node has asked for something in this tick.
    pub has_requests: bool,
    /// What changed before this tick began.
    pub(super) changed_before: u32,
    pub(super) mode: Mode,
    /// Whether the branch being ticked was already looked at in this tick, and only has to go on.
    pub(super) continuing: bool,
    /// Whether it is one that a search or a wind-down has parked. The nodes above that note their progress only now.
    pub(super) proceeding: bool,
    pub(super) waited: bool,
    fuel: u32,
}

impl<'r, H: Host> Run<'r, H> {
    #[inline]
    pub fn new(host: H, mind: &'r mut Mind, library: &'r Library, world: &'r World, dt: f32) -> Self {
        Self {
            host,
            library,
            world,
            dt,
            seen: Seen::default(),
            acts: 0,
            ends: 0,
            asked_to_yield: false,
            has_requests: false,
            changed_before: std::mem::take(&mut mind.changed),
            mode: Mode::Act,
            continuing: false,
            proceeding: false,
            waited: false,
            fuel: FUEL,
            mind,
        }
    }

    /// Finishes a tick that the quick path has begun. What that wrote is for the next tick's guards to look at.
    #[inline]
    pub fn take_over(&mut self) {
        (self.mind.changed, self.dt, self.continuing) = (std::mem::take(&mut self.changed_before), 0.0, true);
    }

    /// Ticks a whole frame.
    #[inline(always)]
    pub fn tick_frame(&mut self, frame: &mut Frame<impl Holder>, outer: Option<&Scope>, state: &mut StateCell) -> Flow {
        let at = frame.cursor;
        let flow = self.resume(&mut frame.view((self.world, outer), state), ROOT, at);
        frame.cursor = flow.cursor();
        flow
    }

    /// Ticks the branch at `branch`, going straight to `at`, or to the first guard above it that may have something
    /// to review.
    #[inline(always)]
    pub fn resume(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) -> Flow {
        let mut node = at.node();
        if at.is_idle() || self.proceeding || (self.changed() != 0 && self.has_forced()) {
            node = branch;
        } else if self.changed() != 0 {
            while (branch..node).contains(&view.node(node).observer) {
                node = view.node(node).observer;
            }
        }
        let flow = self.tick_inline(view, node, at);
        if flow.is_running() || node == branch { flow } else { self.climb(view, branch, node, flow) }
    }

    /// Hands the result of `node` to its ancestors, until one runs or `branch` has finished.
    #[inline(never)]
    fn climb(&mut self, view: &mut View, branch: NodeIndex, mut node: NodeIndex, mut flow: Flow) -> Flow {
        while node > branch && !flow.is_running() {
            let at = Cursor::after(node, flow);
            node = view.node(node).parent;
            flow = self.tick(view, node, at);
        }
        flow
    }

    /// As [`Self::tick`], for the hottest callers. The commonest nodes skip the general dispatch.
    #[inline(always)]
    pub fn tick_inline(&mut self, view: &mut View, index: NodeIndex, at: Cursor) -> Flow {
        let node = view.node(index);
        let is_plain = !H::TRACED && self.mode == Mode::Act;
        match &node.op {
            Op::GameLeaf(leaf) if is_plain && at.is_idle() => leaf.start(self, view, index),
            Op::GameLeaf(leaf) if is_plain && at.is_live() => leaf.tick(self, view, index, at),
            Op::InOrder(in_order) if is_plain && at.is_idle() => in_order.start(self, view, index),
            _ => self.tick(view, index, at),
        }
    }

    /// Ticks one node: from its start if `at` is idle, and otherwise from where `at` points.
    pub fn tick(&mut self, view: &mut View, index: NodeIndex, mut at: Cursor) -> Flow {
        let node = view.node(index);
        if at.is_idle() || at == Cursor::parked(index) {
            if self.mode != Mode::Act && (node.acts || self.mode == Mode::Drain) {
                return Flow::Running(Cursor::parked(index));
            }
            at = Cursor::IDLE;
            self.acts = self.acts.wrapping_add(node.acts.into());
            self.trace(view, index, |node| Event::Entered { node });
        } else if let Some(result) = at.result_of(index) {
            return result;
        }
        if self.has_forced()
            && let Some(flow) = self.force(view, index, at)
        {
            return flow;
        }
        let flow = node.op.tick(self, view, index, at);
        if !flow.is_running() {
            self.trace(view, index, |node| Event::Exited { node, status: flow.status().into() });
        }
        flow
    }

    /// Ticks the child of a node that counts its uses, and says whether a use has just ended.
    /// A branch that failed on its conditions wasn't used; one that succeeded on them was, which a search leaves
    /// for its commit.
    pub fn tick_use(&mut self, view: &mut View, child: NodeIndex, at: Cursor) -> (Flow, bool) {
        let acts = self.acts;
        match self.tick(view, child, at) {
            Flow::Success if self.is_searching() => (Flow::Running(Cursor::after(child, Flow::Success)), false),
            Flow::Failure => (Flow::Failure, !at.is_idle() || self.acts != acts),
            Flow::Success => {
                // A use is a side effect, even of a branch that only tested something.
                self.acts = self.acts.wrapping_add(1);
                (Flow::Success, true)
            }
            running @ Flow::Running(_) => (running, false),
        }
    }

    /// What has changed since guards last looked, this tick's own writes included.
    #[inline]
    pub fn changed(&self) -> u32 {
        self.changed_before | self.mind.changed
    }

    /// Pays for `work` more nodes' worth of looping, and says whether this tick has room for it.
    #[inline]
    pub fn spend(&mut self, work: u32) -> bool {
        self.fuel = self.fuel.saturating_sub(work).saturating_sub(std::mem::take(&mut self.seen.unpaid));
        self.fuel > 0
    }

    #[inline]
    pub fn eval(&mut self, view: &View, expr: &Expr) -> Value {
        expr.eval(&view.scope, &mut self.seen)
    }

    /// The time at which `seconds` from now will have passed.
    #[inline]
    pub fn deadline(&self, seconds: f64) -> f64 {
        after(self.mind.clock, seconds)
    }

    #[inline]
    pub fn has_reached(&self, deadline: f64) -> bool {
        self.mind.clock >= deadline
    }

    /// Reports a step of a node that the designer can see.
    #[inline]
    pub fn trace(&mut self, view: &View, node: NodeIndex, event: impl FnOnce(NodeRef) -> Event) {
        if H::TRACED && !view.node(node).hidden {
            self.mind.report(Listen::Everything, || event(view.scope.name(node)));
        }
    }

    /// Fails a node for a reason that the debugger can give.
    #[inline]
    pub fn refuse(&mut self, view: &View, node: NodeIndex, reason: Refusal) -> Flow {
        self.trace(view, node, |node| Event::Refused { node, reason });
        Flow::Failure
    }

    /// A node's name for the events of an interruption, if they are wanted.
    #[inline]
    pub fn named(&self, scope: &Scope, node: NodeIndex) -> Option<NodeRef> {
        H::TRACED.then(|| scope.name(node))
    }
}

/// `start + seconds`, less a hair: fifty ticks of 0.02 add up to just under 1, and should count as a second.
#[inline]
pub(crate) fn after(start: f64, seconds: f64) -> f64 {
    start + seconds * (1.0 - 1e-6)
}

//! The one protocol that every interruption follows: search, wait for a safe point, abort, go on.

use super::run::Mode;
use super::{Cursor, Flow, Frame, Host, RECHECK, Run, Scope, Seen, View};
use crate::game::StateCell;
use crate::nodes::Op;
use crate::tree::{self, NodeIndex, ROOT};
use crate::{Event, Listen, NodeRef, NodeStatus};

/// After how many seconds a pending interruption is reported.
const LONG_WAIT: f64 = 5.0;

/// How a branch stands after it has been asked to yield.
pub(crate) enum WindDown {
    /// It can be aborted now, or it has finished. It has had its tick only if it wasn't safe to begin with.
    Safe(Cursor),
    /// It has had its tick, and the interruption must wait.
    Pending(Cursor),
}

impl<H: Host> Run<'_, H> {
    #[inline]
    pub fn is_searching(&self) -> bool {
        self.mode == Mode::Search
    }

    /// Whether a node may start an interruption. It may not while an outer one is pending: the outermost wins.
    #[inline]
    pub fn may_interrupt(&self) -> bool {
        self.mode == Mode::Act
    }

    /// Whether a node should take a fresh look at its running `child`, before ticking it.
    #[inline]
    pub fn may_review(&self, child: NodeIndex, at: Cursor) -> bool {
        !at.is_idle() && self.may_interrupt() && !self.continuing && at.result_of(child).is_none()
    }

    #[inline]
    pub fn is_safe(&mut self, view: &mut View, at: Cursor) -> bool {
        match view.nodes.get(at.node() as usize).map(|node| &node.op) {
            Some(Op::GameLeaf(leaf)) if !leaf.is_external() => !at.is_unsafe(),
            _ => self.blocker(view, at, &|_, _| ()).is_none(),
        }
    }

    /// Finds the node that keeps the branch at `at` from being safe, and gives it to `found`.
    pub fn blocker<T>(&mut self, view: &mut View, at: Cursor, found: &impl Fn(&Scope, NodeIndex) -> T) -> Option<T> {
        if !at.is_live() {
            return None;
        }
        if at.is_unsafe() {
            return Some(found(&view.scope, at.node()));
        }
        let node = view.node(at.node());
        let in_lanes = node.lanes.clone().find_map(|lane| self.blocker(view, view.lane(lane), found));
        in_lanes.or_else(|| node.op.blocker(self, view, at.node(), found))
    }

    /// Runs `tick`, and returns what it looked at.
    #[inline]
    pub fn watching(&mut self, tick: impl FnOnce(&mut Self) -> Flow) -> (Flow, Seen) {
        let outer = std::mem::take(&mut self.seen);
        let flow = tick(self);
        let seen = self.seen;
        self.seen = Seen {
            changes: outer.changes | seen.changes,
            until: outer.until.min(seen.until),
            unpaid: outer.unpaid.saturating_add(seen.unpaid),
        };
        (flow, seen)
    }

    /// Starts a branch, as far as its conditions go. `Running` means that it is parked before its first action:
    /// follow up with [`Self::proceed`] or [`Self::withdraw`].
    pub fn search(&mut self, view: &mut View, branch: NodeIndex) -> Flow {
        self.in_mode(Mode::Search, |run| run.tick(view, branch, Cursor::IDLE))
    }

    /// Drops what a search found. Nothing in it had begun to act.
    pub fn withdraw(&mut self, view: &mut View, branch: NodeIndex, found: Flow) {
        self.in_mode(Mode::Search, |run| run.unwind(view, branch, found.cursor()));
    }

    /// Goes on, in the same tick, with a branch that is parked at `at`.
    pub fn proceed(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) -> Flow {
        let outer = (self.continuing, self.proceeding);
        (self.continuing, self.proceeding) = (true, true);
        let flow = self.tick(view, branch, at);
        (self.continuing, self.proceeding) = outer;
        flow
    }

    /// Goes on with a branch that was wound down in this tick, for an interruption that has lapsed.
    pub fn carry_on(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) -> Flow {
        if at.is_live() { Flow::Running(at) } else { self.proceed(view, branch, at) }
    }

    /// Asks a branch to yield, and gives it its tick if it can't yet.
    pub fn wind_down(&mut self, view: &mut View, branch: NodeIndex, at: Cursor, by: Option<NodeRef>) -> WindDown {
        if self.is_safe(view, at) {
            return WindDown::Safe(at);
        }
        let ends = self.ends;
        let blocker = self.blocker_name(view, at);
        let at = self.drain(view, branch, at);
        // An action that has only become safe has had its tick, and is aborted at the start of the next.
        if self.ends != ends && self.is_safe(view, at) {
            return WindDown::Safe(at);
        }
        let action = self.blocker_name(view, at).or(blocker);
        self.wait_for(action, by);
        WindDown::Pending(at)
    }

    /// Ticks a branch in which nothing may start.
    pub fn drain(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) -> Cursor {
        let outer = std::mem::replace(&mut self.asked_to_yield, true);
        let flow = self.in_mode(Mode::Drain, |run| run.resume(view, branch, at));
        self.asked_to_yield = outer;
        // The guards in there didn't look, and the one that interrupts must look again.
        self.mind.changed |= self.changed_before | RECHECK;
        Cursor::after(branch, flow)
    }

    /// Ticks a branch that runs to its end whatever is pending outside it.
    pub fn shield(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) -> Flow {
        let mode = if self.is_searching() { Mode::Search } else { Mode::Act };
        self.in_mode(mode, |run| run.resume(view, branch, at))
    }

    pub fn blocker_name(&mut self, view: &mut View, at: Cursor) -> Option<NodeRef> {
        if self.mind.listens(Listen::Notices) { self.blocker(view, at, &|scope, node| scope.name(node)) } else { None }
    }

    /// Reports that an interruption is pending, and once, that it has been for long.
    pub fn wait_for(&mut self, action: Option<NodeRef>, by: Option<NodeRef>) {
        let Some(action) = action else { return };
        self.waited = true;
        self.mind.report(Listen::Everything, || Event::Waiting { action: action.clone(), by });
        let now = self.mind.clock;
        let (since, reported) = self.mind.extra().waiting.get_or_insert((now, false));
        let seconds = now - *since;
        if seconds >= LONG_WAIT && !std::mem::replace(reported, true) {
            self.mind.report(Listen::Notices, || Event::LongWait { action, seconds });
        }
    }

    /// Aborts whatever runs in a branch, safe or not.
    #[inline]
    pub fn abort(&mut self, view: &mut View, branch: NodeIndex, at: Cursor, by: Option<NodeRef>) {
        if H::TRACED && tree::entered(view.nodes, branch, at).next().is_some() {
            self.mind.report(Listen::Everything, || Event::Interrupted { branch: view.scope.name(branch), by });
        }
        self.unwind(view, branch, at);
    }

    fn unwind(&mut self, view: &mut View, branch: NodeIndex, at: Cursor) {
        for index in tree::entered(view.nodes, branch, at) {
            let node = view.node(index);
            if H::TRACED || !node.passes_on {
                self.unwind_node(view, index);
            }
            if !H::TRACED && node.ancestors_pass_on {
                return;
            }
        }
    }

    #[inline(never)]
    fn unwind_node(&mut self, view: &mut View, index: NodeIndex) {
        let node = view.node(index);
        for lane in node.lanes.clone() {
            let at = view.lane(lane);
            view.set_lane(lane, Cursor::IDLE);
            self.unwind(view, view.current_child(index, at), at);
        }
        node.op.abort(self, view, index);
        let status = if self.is_searching() { NodeStatus::Ready } else { NodeStatus::Aborted };
        self.trace(view, index, |node| Event::Exited { node, status });
    }

    /// Aborts whatever runs in a frame, as part of a larger abort.
    pub fn unwind_frame(&mut self, frame: &mut Frame, outer: &Scope, state: &mut StateCell) {
        let at = std::mem::take(&mut frame.cursor);
        self.unwind(&mut frame.view(outer.around_inner(), state), ROOT, at);
    }

    #[inline]
    fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }
}

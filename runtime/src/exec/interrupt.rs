//! The one protocol that every interruption follows.
//!
//! 1. A node finds a *cause*: its guard has shut, its time is up, an earlier branch can start.
//! 2. If the branch is at a safe point, it is aborted, innermost node first.
//! 3. If not, it *winds down*: it gets its tick, with its action asked to yield, and nothing new starts in it.
//! 4. If that ended the action, the node looks for its cause again at once, and otherwise in the next tick.
//!
//! A node supplies only the first step. Guards, selectors, timeouts and swaps all go through
//! [`Run::interrupt`]. An action that a reload has taken out of its tree takes the same steps in `orphans.rs`.

use super::run::Mode;
use super::{Host, Run, ops};
use crate::base::changes::RECHECK;
use crate::base::{Event, Listen, NodeRef, NodeStatus};
use crate::program::ops::GameLeaf;
use crate::program::{Cursor, Flow, Node, NodeIndex, Op, ROOT, entered};
use crate::state::{InstanceMut, InstanceView, Mount, OuterScope, PendingSwap, Scope, Storage};

/// After how many seconds a pending interruption is reported.
const LONG_WAIT: f64 = 5.0;

/// Why a branch is to be interrupted.
pub(super) struct Cause<T = ()> {
    /// The node that events name as the cause. See [`Run::node_ref_if_traced`].
    pub by: Option<NodeRef>,
    /// Whatever the interrupting node needs in order to go on.
    pub found: T,
}

impl Cause {
    #[inline]
    pub fn new(by: Option<NodeRef>) -> Self {
        Self { by, found: () }
    }
}

/// What came of [`Run::interrupt`].
pub(super) enum Interruption<T = ()> {
    /// There is no cause. The branch hasn't had its tick.
    NoCause,
    /// The branch has had its tick, and isn't safe yet. It now stands here.
    Pending(Cursor),
    /// The cause went away while the branch wound down. So the branch went on, and gave this answer.
    Lapsed(Flow),
    /// The branch has been aborted. If it finished while winding down, `stopped_at` has its result.
    Aborted { found: T, stopped_at: Cursor },
}

impl<H: Host> Run<'_, H> {
    /// Whether a node may start an interruption. It may not while an outer one is pending: the outermost wins.
    #[inline]
    pub(super) fn may_interrupt(&self) -> bool {
        self.mode == Mode::Act
    }

    /// Whether a node should look for a cause to interrupt its running `child`, before ticking it.
    #[inline]
    pub(super) fn may_review(&self, child: NodeIndex, at: Cursor) -> bool {
        !at.is_idle() && self.may_interrupt() && !self.is_reviewed && at.result_of(child).is_none()
    }

    /// Interrupts the running `branch` at its next safe point, for as long as `find_cause` finds one. That is told
    /// where the branch stands. It is asked again if winding down ends an action, which may have removed the cause.
    /// It must not change whether the branch is safe, and what it has `found` is used only if the branch is.
    #[inline(always)]
    pub(super) fn interrupt<T>(
        &mut self,
        view: &mut InstanceView,
        branch: NodeIndex,
        mut at: Cursor,
        mut find_cause: impl FnMut(&mut Self, &mut InstanceView, Cursor) -> Option<Cause<T>>,
    ) -> Interruption<T> {
        debug_assert!((branch..view.node(branch).end).contains(&at.node()), "the cursor is in the branch");
        let mut has_had_tick = false;
        while let Some(Cause { by, found }) = find_cause(self, view, at) {
            if self.is_safe(view, at) {
                self.abort(view, branch, at, by);
                return Interruption::Aborted { found, stopped_at: at };
            }
            debug_assert!(!has_had_tick, "a branch winds down at most once in a tick");
            if !self.wind_down(view, &mut at, by, |run, view, at| run.drain(view, branch, at)) {
                return Interruption::Pending(at);
            }
            has_had_tick = true;
        }
        if !has_had_tick {
            Interruption::NoCause
        } else if has_had_its_tick(view.nodes, view.mounts, at) {
            Interruption::Lapsed(Flow::Running(at))
        } else {
            Interruption::Lapsed(self.proceed(view, branch, at))
        }
    }

    /// As [`Self::interrupt`], for all the children of a parallel `node` together. Says whether they have stopped.
    /// Those up to `last_ticked` have had their tick, and each of the others gets `dt`.
    pub(super) fn interrupt_lanes(
        &mut self,
        view: &mut InstanceView,
        node: NodeIndex,
        last_ticked: NodeIndex,
        dt: f32,
    ) -> bool {
        let lanes = |view: &InstanceView<'_>| view.node(node).lanes.clone();
        let by = self.node_ref_if_traced(&view.scope, node);
        let mut at = Cursor::running(node, true);
        let drain_the_rest = |run: &mut Self, view: &mut InstanceView, at| {
            for (lane, child) in lanes(view).zip(view.children(node)) {
                if child > last_ticked && !view.lane(lane).is_idle() {
                    let stands_at = run.side_by_side(dt, |run| run.drain(view, child, view.lane(lane)));
                    view.set_lane(lane, stands_at);
                }
            }
            at
        };
        if !self.is_safe(view, at) && !self.wind_down(view, &mut at, by.clone(), drain_the_rest) {
            return false;
        }
        for (lane, child) in lanes(view).zip(view.children(node)) {
            let at = view.lane(lane);
            view.set_lane(lane, Cursor::IDLE);
            self.abort(view, child, at, by.clone());
        }
        true
    }

    /// As [`Self::interrupt`], for a whole tree that another is to replace. Says whether it has stopped.
    #[inline(always)]
    pub(super) fn interrupt_tree(
        &mut self,
        mut tree: InstanceMut<impl Storage>,
        outer: OuterScope,
        pending: &mut PendingSwap,
        by: Option<NodeRef>,
    ) -> bool {
        let at = tree.instance.cursor;
        let mut view = tree.view(outer);
        let blocker = self.blocker_if_listened_to(&mut view, at);
        let interruption = self.interrupt(&mut view, ROOT, at, |_, _, _| Some(Cause::new(by.clone())));
        let Interruption::Pending(at) = interruption else {
            tree.instance.cursor = Cursor::IDLE;
            return true;
        };
        tree.instance.cursor = at;
        if let Some(action) = blocker {
            pending.note_waiting_for(action, self.core);
        }
        false
    }

    /// Whether the branch that stands `at` a cursor can be aborted now.
    #[inline]
    pub(super) fn is_safe(&mut self, view: &mut InstanceView, at: Cursor) -> bool {
        match &view.node(at.node()).op {
            Op::GameLeaf(GameLeaf(game)) if !game.is_external && !H::TRACED => !at.is_unsafe(),
            _ => self.find_blocker(view, at, &|_, _| ()).is_none(),
        }
    }

    /// Finds the node that keeps a branch from being safe, and gives it to `found`.
    pub(super) fn find_blocker<T>(
        &mut self,
        view: &mut InstanceView,
        at: Cursor,
        found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        if !at.is_running() {
            return None;
        }
        if at.is_unsafe() {
            return Some(found(&view.scope, at.node()));
        }
        let node = view.node(at.node());
        let in_lanes = node.lanes.clone().find_map(|lane| self.find_blocker(view, view.lane(lane), found));
        in_lanes.or_else(|| ops::find_blocker(&node.op, self, view, at.node(), found))
    }

    #[inline]
    pub(super) fn blocker_if_listened_to(&mut self, view: &mut InstanceView, at: Cursor) -> Option<NodeRef> {
        if !self.core.listens(Listen::Notices) {
            return None;
        }
        self.find_blocker(view, at, &|scope, node| scope.node_ref(node))
    }

    /// Gives a branch that isn't safe its tick, by way of `drain`, and says whether it can be aborted now.
    #[cold]
    fn wind_down(
        &mut self,
        view: &mut InstanceView,
        at: &mut Cursor,
        by: Option<NodeRef>,
        drain: impl FnOnce(&mut Self, &mut InstanceView, Cursor) -> Cursor,
    ) -> bool {
        let ended_before = self.ended_actions;
        let blocker_before = self.blocker_if_listened_to(view, *at);
        *at = drain(self, view, *at);
        // An action that has only become safe has had its tick, and is aborted at the start of the next.
        if self.ended_actions != ended_before && self.is_safe(view, *at) {
            return true;
        }
        if let Some(action) = self.blocker_if_listened_to(view, *at).or(blocker_before) {
            self.report_waiting(action, by);
        }
        false
    }

    /// Ticks a branch in which nothing may start.
    fn drain(&mut self, view: &mut InstanceView, branch: NodeIndex, at: Cursor) -> Cursor {
        let was_asked = std::mem::replace(&mut self.asked_to_yield, true);
        let flow = self.in_mode(Mode::Drain, |run| run.resume(view, branch, at));
        self.asked_to_yield = was_asked;
        // The guards in there didn't look, and the node that interrupts must look again.
        self.core.changed |= self.changed_before | RECHECK;
        Cursor::after(branch, flow)
    }

    /// Reports that an interruption is pending, and once, that it has been for long.
    pub(super) fn report_waiting(&mut self, action: NodeRef, by: Option<NodeRef>) {
        self.has_waited = true;
        self.core.report(Listen::Everything, || Event::Waiting { action: action.clone(), by });
        if let Some(seconds) = self.core.note_waiting(LONG_WAIT) {
            self.core.report(Listen::Notices, || Event::LongWait { action, seconds });
        }
    }

    /// Aborts whatever runs in a branch, safe or not.
    #[inline]
    pub(super) fn abort(&mut self, view: &mut InstanceView, branch: NodeIndex, at: Cursor, by: Option<NodeRef>) {
        if H::TRACED && entered(view.nodes, branch, at).next().is_some() {
            self.core.report(Listen::Everything, || Event::Interrupted { branch: view.scope.node_ref(branch), by });
        }
        self.unwind(view, branch, at);
    }

    /// Tells each node that runs in a branch that it has ended, innermost first.
    pub(super) fn unwind(&mut self, view: &mut InstanceView, branch: NodeIndex, at: Cursor) {
        for index in entered(view.nodes, branch, at) {
            let node = view.node(index);
            if H::TRACED || !node.ignores_abort {
                self.unwind_node(view, index);
            }
            if !H::TRACED && node.ancestors_ignore_abort {
                return;
            }
        }
    }

    #[inline(never)]
    fn unwind_node(&mut self, view: &mut InstanceView, index: NodeIndex) {
        let node = view.node(index);
        for lane in node.lanes.clone() {
            let at = view.lane(lane);
            view.set_lane(lane, Cursor::IDLE);
            self.unwind(view, view.current_child(index, at), at);
        }
        ops::abort(&node.op, self, view, index);
        let status = if self.is_searching() { NodeStatus::Ready } else { NodeStatus::Aborted };
        self.trace(view, index, |node| Event::Exited { node, status });
    }
}

/// Whether a branch that has wound down to `at` stands at a node that works in every tick, and so can't go on in this.
fn has_had_its_tick(nodes: &[Node], mounts: &[Mount], at: Cursor) -> bool {
    match &nodes[at.node() as usize].op {
        _ if !at.is_running() => false,
        Op::Subtree(subtree) => {
            let inner = mounts[subtree.site as usize].instance.as_ref();
            inner.is_some_and(|inner| has_had_its_tick(&inner.bound.nodes, inner.mounts(), inner.cursor))
        }
        _ => true,
    }
}

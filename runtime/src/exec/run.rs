//! One tick of one agent, and the one wrapper through which every node starts, resumes and ends.

use super::{Host, ops};
use crate::base::changes::Changes;
use crate::base::{Event, Listen, NodeRef, Refusal, Value};
use crate::bind::Library;
use crate::program::{Cursor, Expr, Flow, NodeIndex, Op, ROOT};
use crate::state::{
    AgentCore, Dependencies, Evaluate, InstanceMut, InstanceView, OuterScope, Scope, Storage, WorldValues, time_after,
};

/// How many nodes' worth of extra rounds loops may take in one tick. After that each yields until the next.
const FUEL: u32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The usual: nodes start and act.
    Act,
    /// Looking into a branch that might pre-empt another: it parks before its first effect.
    Search,
    /// An interruption is pending: what runs may finish, and nothing starts.
    Drain,
}

/// What a failure comes from, as far as that decides when a selector tries the branch again.
///
/// The node that fails sets it. On the way up, a cooldown turns `Action` into `Other`, since it now says when to try
/// again, and a stimulus turns a failure that has used up a firing into `Answer`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stopper {
    /// A game's action or decorator has failed, or time has run out.
    Action,
    /// A `chance` has lost its roll.
    Roll,
    /// A stimulus's branch has failed, which has used up a firing.
    Answer,
    /// A search has come to a `claim` that has yet to get its answer.
    UnansweredClaim,
    /// A `claim` has been refused its token.
    RefusedClaim,
    Other,
}

/// A branch that has only waited for a `claim`'s answer, and then fails, hasn't been used.
#[derive(Clone, Copy, Default)]
pub(super) struct UnspentUses {
    /// Of how many nodes above the claim that is so, innermost first.
    pub count: u32,
    /// It holds for as long as [`Run::effects`] is this.
    pub effects: u32,
}

/// One tick in progress.
pub(crate) struct Run<'r, H> {
    pub(super) host: H,
    pub(super) core: &'r mut AgentCore,
    pub(super) library: &'r Library,
    pub(super) world: &'r WorldValues,
    /// The part of this tick's time that no action has had yet.
    pub(super) dt: f32,
    /// What the nodes ticked so far have looked at.
    pub(super) dependencies: Dependencies,
    /// Counts the nodes started that have an effect. Comparing two counts tells whether a branch did anything.
    pub(super) effects: u32,
    /// Counts the actions that have finished or been aborted.
    pub(super) ended_actions: u32,
    /// Whether an interruption waits for the branch being ticked.
    pub(super) asked_to_yield: bool,
    /// Whether a `swap` node has asked for something in this tick.
    pub(super) has_swap_requests: bool,
    /// What changed before this tick began.
    pub(super) changed_before: Changes,
    pub(super) mode: Mode,
    /// Whether the guards in the branch being ticked have looked already in this tick.
    pub(super) is_reviewed: bool,
    /// Whether that branch was parked earlier in this tick. It is then ticked from its top, so that each node on the
    /// way down can keep the progress that it made.
    pub(super) is_proceeding: bool,
    /// Whether an interruption has had to wait in this tick.
    pub(super) has_waited: bool,
    /// Whether a node has been kept from starting in this tick, because a guard above it had turned false.
    pub(super) is_stalled: bool,
    /// What the failure that is on its way up comes from. Each node that starts resets it.
    pub(super) stopper: Stopper,
    /// After a lost roll: the seconds of the nearest cooldown above it that the failure has passed, or 0.
    pub(super) cooldown_over_roll: f32,
    pub(super) unspent_uses: UnspentUses,
    /// The serial number of the last firing that a state machine around this node has taken in this tick, or 0.
    pub(super) taken_firing: u64,
    /// In a traced tick, the innermost node that is being ticked.
    pub(super) ticked_node: NodeIndex,
    fuel: u32,
}

impl<'r, H: Host> Run<'r, H> {
    #[inline]
    pub fn new(host: H, core: &'r mut AgentCore, library: &'r Library, world: &'r WorldValues, dt: f32) -> Self {
        Self {
            host,
            library,
            world,
            dt,
            dependencies: Dependencies::default(),
            effects: 0,
            ended_actions: 0,
            asked_to_yield: false,
            has_swap_requests: false,
            changed_before: std::mem::take(&mut core.changed),
            mode: Mode::Act,
            is_reviewed: false,
            is_proceeding: false,
            has_waited: false,
            is_stalled: false,
            stopper: Stopper::Other,
            cooldown_over_roll: 0.0,
            unspent_uses: UnspentUses::default(),
            taken_firing: 0,
            ticked_node: ROOT,
            fuel: FUEL,
            core,
        }
    }

    /// Prepares to finish a tick that the quick path has begun.
    #[inline]
    pub fn take_over_from_quick_path(&mut self) {
        // What its actions wrote is for the next tick's guards, and they have had this tick's time.
        self.core.changed = std::mem::take(&mut self.changed_before);
        self.dt = 0.0;
        self.is_reviewed = true;
    }

    /// Ticks a whole tree.
    #[inline(always)]
    pub(super) fn tick_tree(&mut self, mut tree: InstanceMut<impl Storage>, outer: OuterScope) -> Flow {
        let at = tree.instance.cursor;
        let flow = self.resume(&mut tree.view(outer), ROOT, at);
        tree.instance.cursor = flow.cursor();
        flow
    }

    /// As [`Self::tick`] for the top of a `branch`, but it skips the way down: it goes straight to `at`, or to the
    /// outermost node above that which watches keys, if some have changed.
    #[inline(always)]
    pub(super) fn resume(&mut self, view: &mut InstanceView, branch: NodeIndex, at: Cursor) -> Flow {
        let mut node = at.node();
        if at.is_idle() || self.is_proceeding || (self.changed() != 0 && self.has_forced_nodes()) {
            node = branch;
        } else if self.changed() != 0 {
            while (branch..node).contains(&view.node(node).watched_by) {
                node = view.node(node).watched_by;
            }
        }
        let flow = self.tick_inline(view, node, at);
        let flow = if flow.is_running() || node == branch { flow } else { self.climb(view, branch, node, flow) };
        self.end_stalled_guards(view, branch, flow)
    }

    /// Hands the result of `node` to its ancestors, until one runs or `branch` has finished.
    #[inline(never)]
    pub(super) fn climb(
        &mut self,
        view: &mut InstanceView,
        branch: NodeIndex,
        mut node: NodeIndex,
        mut flow: Flow,
    ) -> Flow {
        while node > branch && !flow.is_running() {
            let at = Cursor::after(node, flow);
            node = view.node(node).parent;
            flow = self.tick(view, node, at);
        }
        flow
    }

    /// As [`Self::tick`], for the hottest callers. The commonest nodes skip the general dispatch.
    #[inline(always)]
    pub(super) fn tick_inline(&mut self, view: &mut InstanceView, index: NodeIndex, at: Cursor) -> Flow {
        let is_plain = !H::TRACED && self.mode == Mode::Act;
        match &view.node(index).op {
            Op::GameLeaf(leaf) if is_plain && at.is_idle() && !self.core.has_written() => {
                self.count_effects((!leaf.0.is_condition).into());
                ops::Behavior::tick(leaf, self, view, index, Cursor::IDLE)
            }
            Op::GameLeaf(leaf) if is_plain && at.is_running() => ops::Behavior::tick(leaf, self, view, index, at),
            Op::InOrder(_) if is_plain && at.is_idle() => ops::start_in_order(self, view, index),
            _ => self.tick(view, index, at),
        }
    }

    /// Ticks one node: from its start if `at` is idle, and otherwise from where `at` points.
    pub(super) fn tick(&mut self, view: &mut InstanceView, index: NodeIndex, mut at: Cursor) -> Flow {
        let node = view.node(index);
        debug_assert!(at.is_idle() || (index..node.end).contains(&at.node()), "the cursor is in the node's branch");
        if at.is_idle() || at == Cursor::parked(index) {
            if self.mode != Mode::Act && (node.has_effect || self.mode == Mode::Drain) {
                return Flow::Running(Cursor::parked(index));
            }
            if self.core.has_written() && node.waits_for_guards() && self.stalls_at(view, index) {
                return Flow::Running(Cursor::parked(index));
            }
            at = Cursor::IDLE;
            self.stopper = Stopper::Other;
            self.count_effects(node.has_effect.into());
            self.trace(view, index, |node| Event::Entered { node });
        } else if let Some(result) = at.result_of(index) {
            if let Op::GameLeaf(leaf) = &node.op {
                self.note_leaf_result(leaf, result);
            }
            return result;
        }
        if self.has_forced_nodes()
            && let Some(flow) = self.forced_answer(view, index, at)
        {
            return flow;
        }
        let outer = if H::TRACED { std::mem::replace(&mut self.ticked_node, index) } else { ROOT };
        let flow = ops::tick(&node.op, self, view, index, at);
        if H::TRACED {
            self.ticked_node = outer;
        }
        debug_assert!(
            !flow.is_running() || (index..node.end).contains(&flow.cursor().node()),
            "a node leaves the cursor in its own branch"
        );
        if !flow.is_running() {
            self.trace(view, index, |node| Event::Exited { node, status: flow.status().into() });
        }
        flow
    }

    /// Ticks the child of a node that counts its uses, and says whether a use has just ended.
    ///
    /// A branch that failed on its conditions wasn't used. One that succeeded on them was, so a search parks there.
    pub(super) fn tick_counting_use(&mut self, view: &mut InstanceView, child: NodeIndex, at: Cursor) -> (Flow, bool) {
        let effects_before = self.effects;
        match self.tick(view, child, at) {
            Flow::Success if self.is_searching() => (Flow::Running(Cursor::after(child, Flow::Success)), false),
            Flow::Success => {
                self.count_effects(1);
                (Flow::Success, true)
            }
            Flow::Failure
                if !at.is_idle() && self.unspent_uses.count > 0 && self.unspent_uses.effects == self.effects =>
            {
                self.unspent_uses.count -= 1;
                (Flow::Failure, false)
            }
            Flow::Failure => (Flow::Failure, !at.is_idle() || self.effects != effects_before),
            running @ Flow::Running(_) => (running, false),
        }
    }

    #[inline]
    pub(super) fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = outer;
        result
    }

    /// Does the `work` of one of several children that run side by side. Each gets the whole of `dt`, and what
    /// follows them gets the least that any of them left.
    #[inline]
    pub(super) fn side_by_side<T>(&mut self, dt: f32, work: impl FnOnce(&mut Self) -> T) -> T {
        let left_by_others = std::mem::replace(&mut self.dt, dt);
        let result = work(self);
        self.dt = self.dt.min(left_by_others);
        result
    }

    #[inline]
    pub(super) fn count_effects(&mut self, count: u32) {
        self.effects = self.effects.wrapping_add(count);
    }

    #[inline]
    pub(super) fn count_ended_actions(&mut self, count: u32) {
        self.ended_actions = self.ended_actions.wrapping_add(count);
    }

    /// What has changed since guards last looked, this tick's own writes included.
    #[inline]
    pub(super) fn changed(&self) -> Changes {
        self.changed_before | self.core.changed
    }

    /// Pays for `work` more nodes' worth of looping, and says whether this tick has room for it.
    #[inline]
    pub(super) fn spend(&mut self, work: u32) -> bool {
        let list_work = std::mem::take(&mut self.dependencies.list_work);
        self.fuel = self.fuel.saturating_sub(work).saturating_sub(list_work);
        self.fuel > 0
    }

    #[inline]
    pub(super) fn eval(&mut self, view: &InstanceView, expr: &Expr) -> Value {
        expr.eval(&view.scope, self)
    }

    /// The time at which `seconds` from now will have passed.
    #[inline]
    pub(super) fn deadline(&self, seconds: f64) -> f64 {
        time_after(self.core.clock, seconds)
    }

    #[inline]
    pub(super) fn has_reached(&self, deadline: f64) -> bool {
        self.core.clock >= deadline
    }

    /// Reports a step of a node that the designer can see.
    #[inline]
    pub(super) fn trace(&mut self, view: &InstanceView, node: NodeIndex, event: impl FnOnce(NodeRef) -> Event) {
        if H::TRACED && !view.node(node).is_hidden {
            self.core.report(Listen::Everything, || event(view.scope.node_ref(node)));
        }
    }

    /// Fails a node, for a reason that the debugger can give.
    #[inline]
    pub(super) fn refuse(&mut self, view: &InstanceView, node: NodeIndex, reason: Refusal) -> Flow {
        self.trace(view, node, |node| Event::Refused { node, reason });
        Flow::Failure
    }

    /// A node's name for the events of an interruption. Only a traced tick pays for it.
    #[inline]
    pub(super) fn node_ref_if_traced(&self, scope: &Scope, node: NodeIndex) -> Option<NodeRef> {
        H::TRACED.then(|| scope.node_ref(node))
    }
}

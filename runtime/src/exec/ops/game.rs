//! Nodes that the game implements.

use regraft_terms::Status;

use super::Behavior;
use crate::base::changes::POLL;
use crate::base::{Event, NodeStatus};
use crate::exec::game_call::{GameCall, Occasion, flow_of};
use crate::exec::run::Stopper;
use crate::exec::{Host, Next, Run};
use crate::program::ops::{GameControl, GameLeaf, GameNode};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::{ExternalTask, InstanceView, Scope};

/// What the game has said in one call.
pub(super) struct Answer {
    next: Next,
    is_safe: bool,
}

impl<H: Host> Run<'_, H> {
    #[inline(always)]
    pub(in crate::exec) fn occasion(&self, is_first: bool) -> Occasion {
        Occasion { is_first, dt: self.dt, asked_to_yield: self.asked_to_yield }
    }

    /// Calls the game, and tells the debugger.
    #[inline(always)]
    pub(super) fn call_game(
        &mut self,
        view: &mut InstanceView,
        game: &GameNode,
        is_first: bool,
        finished_child: Option<(u32, Status)>,
    ) -> Answer {
        let occasion = self.occasion(is_first);
        let mut call = GameCall::new(game, self.core, view.game_parts(), occasion);
        call.call.finished_child = finished_child;
        let next = call.tick(&mut self.host);
        let is_safe = call.call.is_safe;
        self.trace_call(view, game, next.node_status(), is_safe);
        Answer { next, is_safe }
    }

    #[inline]
    pub(super) fn abort_game_node(&mut self, view: &mut InstanceView, game: &GameNode) {
        debug_assert!(!self.is_searching(), "a search parks before it starts a game's action");
        let occasion = self.occasion(false);
        GameCall::new(game, self.core, view.game_parts(), occasion).abort(&mut self.host);
        self.trace_call(view, game, NodeStatus::Aborted, true);
    }

    #[inline(always)]
    fn trace_call(&mut self, view: &InstanceView, game: &GameNode, status: NodeStatus, safe: bool) {
        self.trace(view, game.site.node, |node| Event::Called { node, kind: game.site.kind.clone(), status, safe });
    }

    #[inline(always)]
    pub(in crate::exec) fn note_leaf_result(&mut self, leaf: &GameLeaf, flow: Flow) {
        let is_failed_action = flow == Flow::Failure && !leaf.0.is_condition;
        self.stopper = if is_failed_action { Stopper::Action } else { Stopper::Other };
    }

    /// Leaves an action running, or ends it, as the game's `answer` says.
    #[inline]
    fn follow_answer(&mut self, node: NodeIndex, answer: Answer) -> Flow {
        let flow = flow_of(answer.next, node, answer.is_safe);
        if !flow.is_running() {
            self.count_ended_actions(1);
        }
        self.stopper = if flow == Flow::Failure { Stopper::Action } else { Stopper::Other };
        flow
    }
}

impl Behavior for GameLeaf {
    #[inline(always)]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let answer = run.call_game(view, &self.0, at.is_idle(), None);
        if self.0.is_condition {
            run.dependencies.changes |= POLL;
            run.stopper = Stopper::Other;
            return Flow::success_if(answer.next == Next::Success);
        }
        if !at.is_idle() {
            run.dt = 0.0;
        }
        run.follow_answer(node, answer)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        run.count_ended_actions(1);
        run.abort_game_node(view, &self.0);
    }

    /// An external action says between ticks whether it is safe, so its cursor doesn't show it.
    #[inline]
    fn find_blocker<H: Host, T>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        if run.host.tap().is_some_and(|tap| tap.is_unsafe(&self.0.site.kind)) {
            return Some(found(&view.scope, node));
        }
        if !self.0.is_external {
            return None;
        }
        let ExternalTask(task) = *view.cell(self.0.cell).as_ref()?.get()?;
        run.core.task(task)?.blocks_interruption().then(|| found(&view.scope, node))
    }
}

impl Behavior for GameControl {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let children = &self.0.site.children;
        let is_in_child = !at.is_idle() && at.node() != node;
        let mut child_to_tick = is_in_child.then(|| (view.current_child(node, at), at));
        let mut is_first = at.is_idle();
        loop {
            let mut finished = None;
            if let Some((child, at)) = child_to_tick {
                let flow = run.tick(view, child, at);
                if flow.is_running() {
                    return flow;
                }
                let position = children.partition_point(|&other| other < child);
                finished = Some((position as u32, flow.status()));
            }
            let answer = run.call_game(view, &self.0, is_first, finished);
            is_first = false;
            let Next::Child(position) = answer.next else { return run.follow_answer(node, answer) };
            let Some(&child) = children.get(position as usize) else { return run.follow_answer(node, answer) };
            if finished.is_some() && (!run.spend(view.node(child).end - child) || run.stalls_at(view, child)) {
                return Flow::Running(Cursor::parked(child));
            }
            // Its own wait is over, so an interruption that it held up can go ahead.
            if at.is_unsafe() {
                run.count_ended_actions(1);
            }
            child_to_tick = Some((child, Cursor::IDLE));
        }
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        node: NodeIndex,
        child: NodeIndex,
    ) -> Option<Cursor> {
        let answer = run.call_game(view, &self.0, true, None);
        if let Next::Child(position) = answer.next
            && let Some(&chosen) = self.0.site.children.get(position as usize)
        {
            return (chosen != child).then(|| Cursor::parked(chosen));
        }
        Some(Cursor::after(node, flow_of(answer.next, node, answer.is_safe)))
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        run.count_ended_actions(1);
        run.abort_game_node(view, &self.0);
    }
}

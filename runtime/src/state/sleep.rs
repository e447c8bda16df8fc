//! How long an agent's ticks would do nothing but move its clock on.

use super::{Agent, AgentCore, AnyInstance, ClaimStanding};
use crate::base::changes::Changes;
use crate::bind::BoundTree;
use crate::program::ops::{GameLeaf, Parallel};
use crate::program::{Cursor, Expr, Flow, NodeIndex, Op, Word, children};

/// A time that has always come.
const NOW: f64 = f64::NEG_INFINITY;
const NEVER: f64 = f64::INFINITY;

/// A running action's word that it has nothing to do for a while.
#[derive(Clone)]
pub(crate) struct Nap {
    /// The address of the action's tree, and its node. They are only compared.
    action: (usize, NodeIndex),
    /// The clock when it said so. That holds for one tick.
    asked_at: f64,
    until: f64,
    /// The change bits of the keys that its arguments read.
    reads: Changes,
}

fn action_at(bound: &BoundTree, node: NodeIndex) -> (usize, NodeIndex) {
    (std::ptr::from_ref(bound).addr(), node)
}

impl AgentCore {
    pub fn note_nap(&mut self, bound: &BoundTree, node: NodeIndex, until: f64, reads: Changes) {
        let nap = Nap { action: action_at(bound, node), asked_at: self.clock, until, reads };
        let naps = &mut self.extras().naps;
        naps.retain(|other| other.asked_at == nap.asked_at && other.action != nap.action);
        naps.push(nap);
    }

    /// The change bits of the keys that its sleeping actions have as arguments.
    pub fn read_by_naps(&self) -> Changes {
        self.extras.iter().flat_map(|extras| &extras.naps).fold(0, |bits, nap| bits | nap.reads)
    }

    /// Notes that the game has changed a key in a way that no test cares about.
    pub fn end_naps_that_read(&mut self, change_bit: Changes) {
        if self.read_by_naps() & change_bit != 0 {
            let extras = self.extras();
            extras.naps.clear();
            extras.is_roused = true;
        }
    }

    /// Whether a write of the game's has given a sleeping agent something to do.
    #[inline(always)]
    pub fn is_roused(&self) -> bool {
        self.changed != 0 || self.extras.as_ref().is_some_and(|extras| extras.is_roused || !extras.events.is_empty())
    }
}

impl Agent {
    /// Forgets what its actions have said about sleeping, before a tick in which they say it anew.
    #[inline]
    pub(crate) fn forget_naps(&mut self) {
        if let Some(extras) = &mut self.core.extras {
            extras.naps.clear();
            extras.is_roused = false;
        }
    }

    /// Just after a tick: the time on its clock before which ticks do nothing, unless something is done to it.
    pub(crate) fn idle_until(&self) -> f64 {
        if self.core.changed != 0 || self.has_errands() {
            return NOW;
        }
        let alarm = self.core.extras.as_ref().and_then(|extras| extras.alarm);
        self.branch_idle_until(&self.main, self.main.cursor).min(alarm.unwrap_or(NEVER))
    }

    /// Whether its next tick has something to see to besides its running nodes.
    fn has_errands(&self) -> bool {
        let Some(extras) = &self.core.extras else { return false };
        let mut claims = extras.membership.iter().flat_map(|membership| &membership.card.claims);
        extras.unsettled.is_some()
            || extras.waiting.is_some()
            || !extras.events.is_empty()
            || !extras.own_mail.is_empty()
            || self.core.is_watched()
            || extras.membership.as_ref().is_some_and(|membership| membership.needs_keys)
            || claims.any(|claim| claim.standing == ClaimStanding::Held && claim.users == 0)
    }

    fn branch_idle_until(&self, instance: &AnyInstance, at: Cursor) -> f64 {
        if !at.is_running() {
            return NOW;
        }
        let time = |word: Word| f64::from_bits(instance.words()[word as usize]);
        let in_lane = |lane: Word| self.branch_idle_until(instance, instance.lane(lane));
        match &instance.bound.nodes[at.node() as usize].op {
            Op::Constant(_) => NEVER,
            Op::Wait(wait) => time(wait.timer.deadline),
            Op::WaitUntil(wait) if !wait.condition.expr.has(&|part| matches!(part, Expr::Time | Expr::Game(..))) => {
                NEVER
            }
            Op::GameLeaf(GameLeaf(game)) if game.is_external => self.tasks_idle_until(),
            Op::GameLeaf(_) => self.nap_until(action_at(&instance.bound, at.node())),
            Op::Subtree(subtree) => {
                let mount = &instance.mounts()[subtree.site as usize];
                let inner = mount.any_instance().filter(|_| mount.pending().is_none());
                inner.map_or(NOW, |inner| self.branch_idle_until(inner, inner.cursor))
            }
            Op::Timeout(timeout) => time(timeout.deadline).min(in_lane(timeout.lane)),
            Op::Service(service) => time(service.job.interval.deadline).min(in_lane(service.lane)),
            Op::Uninterruptible(branch) => in_lane(branch.lane),
            Op::Background(both) => in_lane(both.lanes).min(in_lane(both.lanes + 1)),
            Op::Parallel(parallel) => self.parallel_idle_until(instance, at.node(), parallel),
            _ => NOW,
        }
    }

    fn parallel_idle_until(&self, instance: &AnyInstance, node: NodeIndex, parallel: &Parallel) -> f64 {
        let mut until = NEVER;
        let mut successes = 0;
        let mut failures = 0;
        for (lane, child) in (parallel.lanes..).zip(children(&instance.bound.nodes, node)) {
            match instance.lane(lane).result_of(child) {
                Some(Flow::Success) => successes += 1,
                Some(_) => failures += 1,
                None => until = until.min(self.branch_idle_until(instance, instance.lane(lane))),
            }
        }
        let is_undecided = successes < parallel.successes_needed && failures < parallel.failures_needed;
        if is_undecided && instance.lane(parallel.verdict).is_idle() { until } else { NOW }
    }

    fn tasks_idle_until(&self) -> f64 {
        let tasks = self.core.extras.as_ref().map_or(&[][..], |extras| &extras.tasks);
        if !tasks.is_empty() && tasks.iter().all(|task| task.is_only_waiting()) { NEVER } else { NOW }
    }

    fn nap_until(&self, action: (usize, NodeIndex)) -> f64 {
        let mut naps = self.core.extras.iter().flat_map(|extras| &extras.naps);
        naps.find(|nap| nap.action == action).map_or(NOW, |nap| nap.until)
    }
}

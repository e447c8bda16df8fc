//! Ends the game nodes that a migration has left with no place, by the rules of any interruption.

use super::{Call, Host, Next, Run};
use crate::base::{Event, Listen, NodeRef, NodeStatus};
use crate::state::{Activity, ExternalTask, InstanceView, Mount, Orphan, Scope};

impl<H: Host> Run<'_, H> {
    fn is_orphan_safe(&mut self, orphan: &Orphan) -> bool {
        let task = orphan.state.as_ref().and_then(|state| state.get::<ExternalTask>());
        let is_task_blocking =
            task.and_then(|task| self.core.task(task.0)).is_some_and(|task| task.blocks_interruption());
        orphan.activity == Activity::Idle || (orphan.activity == Activity::Safe && !is_task_blocking)
    }

    /// `main` is the agent's main tree.
    pub(super) fn abort_orphans_if_safe(&mut self, orphans: &mut Vec<Orphan>, main: &mut InstanceView) {
        if orphans.iter().all(|orphan| self.is_orphan_safe(orphan)) {
            self.abort_orphans(orphans, main);
        }
    }

    pub(super) fn abort_orphans(&mut self, orphans: &mut Vec<Orphan>, main: &mut InstanceView) {
        for mut orphan in orphans.drain(..) {
            self.call_orphan(&mut orphan, main, |host, call, orphan| host.abort(orphan.kind, call, &mut orphan.state));
            self.trace_orphan(&orphan, NodeStatus::Aborted);
        }
    }

    /// Gives the orphans their tick. If they can't be aborted after that, gives the one that is waited for.
    pub(super) fn wind_down_orphans(&mut self, orphans: &mut Vec<Orphan>, main: &mut InstanceView) -> Option<NodeRef> {
        let blocker_before = self.blocking_orphan(orphans);
        let mut has_one_ended = false;
        orphans.retain_mut(|orphan| {
            if orphan.activity == Activity::Idle {
                return true;
            }
            let status = self.tick_orphan(orphan, main);
            has_one_ended |= status != NodeStatus::Running || orphan.activity == Activity::Idle;
            status == NodeStatus::Running
        });
        // An action that has only become safe has had its tick, and is aborted at the start of the next.
        let blocker = self.blocking_orphan(orphans).or(blocker_before.filter(|_| !has_one_ended));
        if blocker.is_none() {
            self.abort_orphans(orphans, main);
        }
        blocker
    }

    fn blocking_orphan(&mut self, orphans: &[Orphan]) -> Option<NodeRef> {
        orphans.iter().find(|orphan| !self.is_orphan_safe(orphan)).map(|orphan| orphan.node.clone())
    }

    fn tick_orphan(&mut self, orphan: &mut Orphan, main: &mut InstanceView) -> NodeStatus {
        let (next, is_safe) = self.call_orphan(orphan, main, |host, call, orphan| {
            call.asked_to_yield = true;
            (host.call(orphan.kind, call, &mut orphan.state), call.is_safe)
        });
        let is_past_last_child = matches!(next, Next::Child(child) if child >= orphan.call.child_count.into());
        let next = if is_past_last_child { Next::Failure } else { next };
        orphan.activity = match next {
            // It has no children any more.
            Next::Child(_) => Activity::Idle,
            _ if orphan.activity == Activity::MustFinish => Activity::MustFinish,
            _ if is_safe => Activity::Safe,
            _ => Activity::Unsafe,
        };
        let status = next.node_status();
        self.trace_orphan(orphan, status);
        status
    }

    /// Does some `work` with a call to `orphan`, in whichever instance around it reaches the most of its keys.
    fn call_orphan<T>(
        &mut self,
        orphan: &mut Orphan,
        view: &mut InstanceView,
        work: impl FnOnce(&mut H, &mut Call, &mut Orphan) -> T,
    ) -> T {
        if let Some((site, reach)) = best_reach(orphan, view.mounts)
            && reach > orphan.call.keys_within_reach(view.scope.bound)
            && let (scope, mount, cell) = view.mount_at(site)
            && let Some(inner) = &mut mount.instance
        {
            return self.call_orphan(orphan, &mut inner.view(scope.as_outer(), cell), work);
        }
        self.call_orphan_in(orphan, &view.scope, work)
    }

    fn call_orphan_in<T>(
        &mut self,
        orphan: &mut Orphan,
        scope: &Scope,
        work: impl FnOnce(&mut H, &mut Call, &mut Orphan) -> T,
    ) -> T {
        let site = orphan.call.site_in(scope.bound);
        let occasion = self.occasion(false);
        work(&mut self.host, &mut Call::new(scope, self.core, &site, occasion), orphan)
    }

    fn trace_orphan(&mut self, orphan: &Orphan, status: NodeStatus) {
        if !H::TRACED {
            return;
        }
        let node = || orphan.node.clone();
        let safe = status == NodeStatus::Aborted || orphan.activity != Activity::Unsafe;
        self.core.report(Listen::Everything, || Event::Called {
            node: node(),
            kind: orphan.call.kind.clone(),
            status,
            safe,
        });
        if status != NodeStatus::Running {
            self.core.report(Listen::Everything, || Event::Exited { node: node(), status });
        }
    }
}

/// The site among `mounts` that `orphan` ran in, and the most of its keys that an instance there or further in reaches.
fn best_reach(orphan: &Orphan, mounts: &[Mount]) -> Option<(usize, usize)> {
    mounts.iter().enumerate().find_map(|(site, mount)| {
        let inner = mount.instance.as_ref().filter(|inner| orphan.ran_within(&inner.bound))?;
        let further_in = best_reach(orphan, inner.mounts()).map_or(0, |(_, reach)| reach);
        Some((site, orphan.call.keys_within_reach(&inner.bound).max(further_in)))
    })
}

//! The first tick after a migration: nodes that are new above a running branch start, and orphans end.

use super::run::Mode;
use super::{Host, Run, ops};
use crate::base::changes::RECHECK;
use crate::base::{Event, Listen, NodeRef, Stage};
use crate::program::{Cursor, Flow, NodeIndex, Op};
use crate::state::standing::{Phase, Standing, standings};
use crate::state::{
    Activity, AnyInstance, Duty, InlineStorage, InstanceMut, InstanceView, MainInstance, OuterScope, Reason, StateCell,
    Storage, Unsettled,
};

/// How far the duties of an instance, and of those inside it, have come.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Duties {
    Done,
    /// A node doesn't want its branch, and must wait for an `uninterruptible` node in that.
    Waiting,
    /// A node has been given the duty to end its branch, which takes a migration.
    Ending,
}

impl<H: Host> Run<'_, H> {
    /// Ticks an agent that has something unsettled.
    #[inline(never)]
    pub(super) fn tick_unsettled(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) -> Flow {
        let outer = OuterScope::world(self.world);
        let mut tree = InstanceMut { instance: main, first_cell };
        let mut unsettled = self.settle(tree.reborrow());
        let waits_for_branch = unsettled.has_duties || unsettled.restart.is_some() || unsettled.is_reload_held;
        let mut may_start = !waits_for_branch;
        if !unsettled.orphans.is_empty() {
            let waits_for = self.wind_down_orphans(&mut unsettled.orphans, &mut tree.view(outer));
            if let Some(action) = &waits_for {
                self.report_orphan_wait(&mut unsettled, action);
            }
            // Whatever else runs needs this tick's time, which an orphan's successor mustn't get too.
            may_start &= waits_for.is_none() && !has_running_action(tree.instance);
            if may_start {
                self.dt = 0.0;
            }
        }
        if may_start {
            self.report_reloads(&unsettled, &Stage::Committed);
            return self.tick_tree(tree, outer);
        }
        let has_orphans = !unsettled.orphans.is_empty();
        self.core.extras().unsettled = Some(unsettled);
        self.asked_to_yield = waits_for_branch;
        let flow = self.in_mode(Mode::Drain, |run| run.tick_tree(tree.reborrow(), outer));
        self.asked_to_yield = false;
        self.core.changed |= self.changed_before | RECHECK;
        if !waits_for_branch || has_orphans || !flow.is_running() {
            return flow;
        }
        if let Some(action) = self.blocker_if_listened_to(&mut tree.view(outer), flow.cursor()) {
            self.report_waiting(action, None);
        }
        if tree.instance.is_uninterruptible() || has_running_action(tree.instance) {
            return flow;
        }
        // The branch has finished, so what waited for it goes ahead in this tick.
        self.dt = 0.0;
        self.tick_unsettled(main, first_cell)
    }

    /// Does all that can be done now, and gives what is left.
    fn settle(&mut self, mut tree: InstanceMut<InlineStorage>) -> Unsettled {
        let outer = OuterScope::world(self.world);
        loop {
            let mut unsettled = self.core.extras().unsettled.take().unwrap_or_default();
            self.abort_orphans_if_safe(&mut unsettled.orphans, &mut tree.view(outer));
            let is_interruptible = !tree.instance.is_uninterruptible();
            let mut resets_limits = false;
            let reason = if unsettled.is_reload_held && is_interruptible {
                unsettled.is_reload_held = false;
                Reason::Reload
            } else if let Some(restart) = unsettled.restart.take_if(|_| is_interruptible) {
                resets_limits = restart.resets_limits;
                Reason::Restart
            } else if unsettled.has_duties {
                let duties = self.do_duties(tree.reborrow(), outer);
                unsettled.has_duties = duties == Duties::Waiting;
                if duties != Duties::Ending {
                    tree.instance.shed_cold_storage();
                    return unsettled;
                }
                Reason::EndBranch
            } else {
                return unsettled;
            };
            let keeps_losses = unsettled.keeps_losses;
            self.core.extras().unsettled = Some(unsettled);
            tree.instance.migrate(tree.first_cell, self.core, self.library, self.world, reason, keeps_losses);
            if resets_limits {
                tree.instance.reset_all_limits(self.core);
            }
        }
    }

    /// Does the duties of an instance and those inside it, outermost first, until a node wants its branch ended.
    fn do_duties(&mut self, mut tree: InstanceMut<impl Storage>, outer: OuterScope) -> Duties {
        let at = tree.instance.cursor;
        let mut view = tree.view(outer);
        let mut progress = self.do_own_duties(&mut view, at);
        for site in 0..view.mounts.len() {
            let (scope, mount, first_cell) = view.mount_at(site);
            if let Some(instance) = mount.instance.as_mut().filter(|_| progress != Duties::Ending) {
                progress = progress.max(self.do_duties(InstanceMut { instance, first_cell }, scope.as_outer()));
            }
        }
        progress
    }

    #[inline(never)]
    fn do_own_duties(&mut self, view: &mut InstanceView, root: Cursor) -> Duties {
        let Some(storage) = &mut view.game_storage else { return Duties::Done };
        let mut duties = std::mem::take(&mut storage.duties).into_iter();
        let standings = standings(view.nodes, root, &|word| view.word(word));
        let mut left = Vec::new();
        let mut progress = Duties::Done;
        for (node, duty) in duties.by_ref() {
            let branch = node..view.node(node).end;
            let running: Vec<_> = standings.iter().filter(|other| branch.contains(&other.node)).copied().collect();
            // A branch may finish while its duty waits.
            if !running.first().is_some_and(|top| top.node == node && top.is_entered()) {
                continue;
            }
            let child = running.get(1).map_or(node + 1, |child| child.node);
            let op = &view.node(node).op;
            let Some(then) = ops::start_above(op, self, view, node, child) else { continue };
            // A game's node has given its answer, and can't be asked again.
            if op.game_node().is_none() && is_uninterruptible(view, &running) {
                left.push((node, duty));
                progress = Duties::Waiting;
            } else {
                left.push((node, Duty::EndBranch { then }));
                progress = Duties::Ending;
                break;
            }
        }
        if let Some(storage) = &mut view.game_storage {
            storage.duties = left.into_iter().chain(duties).collect();
        }
        progress
    }

    /// Aborts the orphans, safe or not, and forgets the duties. A reload or a restart that waited is left for the next tick.
    pub(super) fn abort_unsettled(&mut self, main: &mut MainInstance, first_cell: &mut StateCell) {
        let mut unsettled = self.core.extras().unsettled.take().unwrap_or_default();
        // They may come from several moves, and actions end before the nodes that stood above them.
        unsettled.orphans.sort_by_key(|orphan| orphan.activity == Activity::Idle);
        self.abort_orphans(&mut unsettled.orphans, &mut main.view(OuterScope::world(self.world), first_cell));
        self.report_reloads(&unsettled, &Stage::Committed);
        let Unsettled { is_reload_held, restart, keeps_losses, .. } = unsettled;
        if is_reload_held || restart.is_some() {
            self.core.extras().unsettled =
                Some(Unsettled { is_reload_held, restart, keeps_losses, ..Unsettled::default() });
        }
    }

    fn report_orphan_wait(&mut self, unsettled: &mut Unsettled, action: &NodeRef) {
        if !self.core.listens(Listen::Notices) {
            return;
        }
        if unsettled.waits_for.as_deref() != Some(action) {
            self.report_reloads(unsettled, &Stage::Pending(action.clone()));
            unsettled.waits_for = Some(Box::new(action.clone()));
        }
        self.report_waiting(action.clone(), None);
    }

    fn report_reloads(&mut self, unsettled: &Unsettled, stage: &Stage) {
        for (tree, mount) in &unsettled.reloads {
            let reload = || Event::Reload { tree: tree.clone(), mount: mount.clone(), stage: stage.clone() };
            self.core.report(Listen::Notices, reload);
        }
    }
}

fn has_running_action(main: &MainInstance) -> bool {
    main.all_instances().any(|instance: &AnyInstance| {
        let tree = &instance.bound.tree;
        let standings = standings(&tree.nodes, instance.cursor, &|word| instance.words()[word as usize]);
        let is_action =
            |node: NodeIndex| !tree.layout.sites.contains(&node) && tree.nodes[node as usize].lanes.is_empty();
        standings.iter().any(|standing| standing.phase == Phase::Running && is_action(standing.node))
    })
}

/// Whether an `uninterruptible` node is among the `running` ones, or in a tree that is mounted at one of them.
fn is_uninterruptible(view: &InstanceView, running: &[Standing]) -> bool {
    running.iter().filter(|standing| standing.is_entered()).any(|standing| match &view.node(standing.node).op {
        Op::Uninterruptible(_) => true,
        Op::Subtree(subtree) => view.mounts[subtree.site as usize].is_uninterruptible(),
        _ => false,
    })
}

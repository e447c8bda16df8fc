//! Moves one tree instance: its place, what its nodes remember, and the game's states.

use std::sync::Arc;

use super::extraction::{Extraction, Share};
use super::placing::place_all;
use super::{Migrator, Past, Reason, Target, is_protected};
use crate::base::changes::{RECHECK, TREES};
use crate::base::{Event, Listen, Loss, LossCause, LossKind, NodeRef, NodeStatus, Stage};
use crate::bind::{BoundTree, Version};
use crate::program::{Field, Layout, Lifetime, Migration, NodeIndex};
use crate::state::shelf::Newcomer;
use crate::state::standing::{Phase, Standing, Standings, find, standings};
use crate::state::{Activity, Duty, Orphan, StateCell, Storage, TreeInstance};

impl Migrator<'_> {
    pub(in crate::state) fn carry<S: Storage>(&mut self, past: &mut impl Past, mut target: Target) -> TreeInstance<S> {
        let migration = past.migration_to(&target.bound.tree);
        if migration.may_have_inlined
            && let Some(carried) = self.carry_inlined(past, &migration, &mut target)
        {
            return carried;
        }
        let before = past.standings();
        self.carry_branch(past, &migration, None, before, target)
    }

    /// Moves the branch under `top`, which stands as `before` says. With no `top`, that is the whole tree.
    // This recurses once for each level of subtrees, so its steps have functions of their own.
    pub(super) fn carry_branch<S: Storage>(
        &mut self,
        past: &mut impl Past,
        migration: &Migration,
        top: Option<NodeIndex>,
        mut before: Standings,
        target: Target,
    ) -> TreeInstance<S> {
        let Target { bound, first_cell, may_run } = target;
        let ended_before = self.ended_actions;
        let is_running = !before.is_empty();
        let has_new_site = migration.sites.contains(&None);
        self.has_other_sites |= has_new_site || migration.sites.len() != migration.from.sites.len();
        let extractions =
            if has_new_site { self.find_extractions(past, migration, &bound, top, &mut before) } else { Vec::new() };
        let share = Share { top, extractions: &extractions };
        let mut new = TreeInstance::<S>::without_mounts(bound);
        self.carry_keys(past, migration, &mut new, is_running, share);
        let mut after = Standings::new();
        if may_run && is_running {
            after = self.carry_place(past, migration, &mut before, &extractions, &mut new, first_cell);
        }
        self.carry_fields(past, Some((migration, &mut new)), &before, share);
        let mount = new.bound.mount();
        let newcomers =
            migration.new_rememberers.iter().map(|&node| Newcomer { mount: mount.clone(), node: Some(node) });
        self.newcomers.extend(newcomers);
        if !(migration.sites.is_empty() && past.layout().sites.is_empty()) {
            self.carry_mounts(past, migration, &before, share, &mut new, first_cell);
        }
        self.end_the_rest(past, Some(migration), &before);
        if top.is_none() {
            self.announce(past.version(), &new.bound, !migration.moves_nothing, ended_before);
        }
        self.announce_entries(&new.bound, &after);
        new
    }

    /// Drops an instance that has no place any more. What belongs to the agent is kept.
    pub(in crate::state) fn drop_instance(&mut self, past: &mut impl Past) {
        let before = past.standings();
        self.carry_fields::<crate::state::MountedStorage>(past, None, &before, Share::ALL);
        for site in 0..past.layout().sites.len() {
            self.drop_mount(past, site, &before);
        }
        self.end_the_rest(past, None, &before);
    }

    /// Puts the cursors in place, and marks who goes on. Gives how the new tree stands.
    #[inline(never)]
    fn carry_place<S: Storage>(
        &mut self,
        past: &mut impl Past,
        migration: &Migration,
        before: &mut Standings,
        extractions: &[Extraction],
        new: &mut TreeInstance<S>,
        first_cell: &mut StateCell,
    ) -> Standings {
        let calls = self.places_at_calls(migration, &new.bound, extractions, before);
        new.cursor = place_all(before, &calls, migration, &new.bound.tree, new.storage.parts_mut().words);
        let words = new.words();
        let mut after = standings(&new.bound.nodes, new.cursor, &|word| words[word as usize]);
        for old in before.iter_mut().filter(|old| old.is_entered()) {
            let moved = migration.node(old.node);
            let counterpart = moved.to.and_then(|to| find(&after, to)).map(|index| &mut after[index]);
            // A node that got the ticks goes on only if it has been placed as such. One above, if it still is above.
            let may_go_on = (old.is_carried || old.phase == Phase::Above) && !old.is_damaged;
            old.is_carried = false;
            let Some(now) = counterpart.filter(|now| may_go_on && now.is_entered() && !now.is_carried) else {
                continue;
            };
            old.is_carried = true;
            now.is_carried = true;
            if self.core.listens(Listen::Everything) {
                self.announce_new_id(past.node_ref(old.node), &new.bound, now.node);
            }
            now.duty = match old.duty {
                Some(Duty::EndBranch { .. }) => None,
                None if moved.has_new_test => Some(Duty::Retest),
                duty => duty,
            };
            if old.has_started() && new.bound.nodes[now.node as usize].op.game_node().is_some() {
                carry_call(past, migration, old.node, now.node, new, first_cell);
            }
        }
        for now in after.iter_mut().filter(|now| now.is_entered()) {
            if !now.is_carried && new.bound.nodes[now.node as usize].op.has_start() {
                now.duty = Some(Duty::Start);
            }
            if let Some(duty) = now.duty {
                new.storage.make_cold().game.duties.push((now.node, duty));
                self.unsettled().has_duties = true;
            }
        }
        after
    }

    #[inline(never)]
    fn carry_fields<S: Storage>(
        &mut self,
        past: &impl Past,
        mut new: Option<(&Migration, &mut TreeInstance<S>)>,
        before: &[Standing],
        share: Share,
    ) {
        let layout = past.layout();
        let with_calls = new.as_ref().and_then(|(migration, new)| self.fields_after_extractions(migration, &new.bound));
        for (index, field) in layout.fields.iter().enumerate() {
            let value = self.value_to_carry(past, field, before);
            if value == 0 || !share.has(layout, field.node) {
                continue;
            }
            if let Some((migration, new)) = &mut new
                && let Some(to) = with_calls.as_ref().unwrap_or(&migration.fields)[index]
            {
                new.bound.tree.layout.fields[to].pack(value, new.storage.parts_mut().words);
            } else if let Lifetime::Agent(lasting) = field.lifetime {
                self.core.shelve(|| past.steps(), layout.node(field.node), lasting, value);
            }
        }
    }

    /// A field's value, or 0 if that means nothing any more.
    #[inline]
    fn value_to_carry(&self, past: &impl Past, field: &Field, before: &[Standing]) -> u64 {
        let value = field.unpack(past.word(field.word));
        let owner = || find(before, field.node).map(|index| &before[index]);
        let goes_on = || value != 0 && owner().is_some_and(|owner| owner.is_carried);
        match field.lifetime {
            Lifetime::Run if goes_on() => value,
            Lifetime::Mount if self.reason != Reason::Restart => value,
            // A run that the move ends counts, as any aborted run does.
            Lifetime::Agent(_) if owner().is_some_and(|owner| owner.has_started() && !owner.is_carried) => {
                past.after_use(field.node, self.core).unwrap_or(value)
            }
            Lifetime::Agent(_) => value,
            _ => 0,
        }
    }

    /// Ends each node that was running and doesn't go on, innermost first.
    #[inline(never)]
    fn end_the_rest(&mut self, past: &mut impl Past, migration: Option<&Migration>, before: &[Standing]) {
        for old in ending_nodes(past.layout(), before) {
            let is_action = old.phase == Phase::Running && !past.layout().sites.contains(&old.node);
            if is_action || old.is_damaged {
                self.ended_actions += 1;
                let cause = match migration.and_then(|migration| migration.node(old.node).to) {
                    _ if old.is_damaged => LossCause::UnreadableState,
                    _ if self.reason == Reason::EndBranch => LossCause::Stopped,
                    Some(_) => LossCause::Displaced,
                    None => LossCause::Removed,
                };
                let name = past.layout().node(old.node);
                self.lose(|| Loss::new(LossKind::Action, past.tree_name(), &name.id, &name.kind, cause));
            }
            if let Some((call, Some(kind))) = old.has_started().then(|| past.loose_call(old.node)).flatten() {
                let activity = match old.phase {
                    Phase::Running if old.is_damaged => Activity::Idle,
                    Phase::Running if is_protected(past.layout(), before, old.node) => Activity::MustFinish,
                    Phase::Running if old.is_safe => Activity::Safe,
                    Phase::Running => Activity::Unsafe,
                    _ => Activity::Idle,
                };
                let orphan =
                    Orphan { node: past.node_ref(old.node), kind, call, state: past.take_state(old.node), activity };
                self.unsettled().orphans.push(orphan);
            } else if self.core.listens(Listen::Everything) && !past.layout().node(old.node).is_hidden() {
                let status = match old.duty {
                    Some(Duty::EndBranch { then }) => then.result_of(old.node).map(|result| result.status().into()),
                    _ => None,
                };
                let status = status.unwrap_or(NodeStatus::Aborted);
                self.core.report(Listen::Everything, || Event::Exited { node: past.node_ref(old.node), status });
            }
        }
    }

    /// Tells guards and listeners that an instance has moved from a version `before`.
    #[inline]
    fn announce(&mut self, before: Version, bound: &BoundTree, has_moved_nodes: bool, ended_before: u32) {
        let has_changed = (before.content, before.first_values) != (bound.version.content, bound.version.first_values)
            || has_moved_nodes;
        if has_changed || before.wiring != bound.version.wiring {
            self.core.changed |= RECHECK | TREES;
        }
        if has_changed && self.reason == Reason::Reload && self.core.listens(Listen::Notices) {
            let has_kept_place = self.ended_actions == ended_before;
            let stage = if has_kept_place { Stage::Tuned } else { Stage::Requested };
            bound.report_reload(self.core, stage);
            if !has_kept_place {
                self.unsettled().reloads.push((bound.name().clone(), bound.mount().clone()));
            }
        }
    }

    /// A debugger knows nodes by id, so to it a node with another id is another node.
    #[cold]
    fn announce_new_id(&mut self, old: NodeRef, bound: &BoundTree, node: NodeIndex) {
        let new = bound.node_ref(node);
        if old != new && !bound.nodes[node as usize].is_hidden {
            self.core.report(Listen::Everything, || Event::Exited { node: old, status: NodeStatus::Ready });
            self.core.report(Listen::Everything, || Event::Entered { node: new });
        }
    }

    #[inline]
    fn announce_entries(&mut self, bound: &Arc<BoundTree>, after: &[Standing]) {
        if !self.core.listens(Listen::Everything) {
            return;
        }
        for now in after.iter().filter(|now| now.is_entered() && !now.is_carried) {
            if !bound.nodes[now.node as usize].is_hidden {
                self.core.report(Listen::Everything, || Event::Entered { node: bound.node_ref(now.node) });
            }
        }
    }
}

/// The nodes that were running and don't go on, in the order of an abort: children first to last, then their parent.
#[inline]
fn ending_nodes(layout: &Layout, before: &[Standing]) -> Standings {
    let mut ending: Standings = before.iter().filter(|old| old.is_entered() && !old.is_carried).copied().collect();
    // They are in the order of the tree, so each only has to move past those below it.
    for first in (0..ending.len().saturating_sub(1)).rev() {
        let is_below = |other: &&Standing| layout.ancestors(other.node).any(|above| above == ending[first].node);
        let count = ending[first + 1..].iter().take_while(is_below).count();
        ending[first..=first + count].rotate_left(1);
    }
    ending
}

/// Gives a game node that goes on its state, and the literals that it started with.
fn carry_call<S: Storage>(
    past: &mut impl Past,
    migration: &Migration,
    from: NodeIndex,
    to: NodeIndex,
    new: &mut TreeInstance<S>,
    first_cell: &mut StateCell,
) {
    let Some(game) = new.bound.nodes[to as usize].op.game_node() else { return };
    let cell = game.state_cell();
    if let Some(site) = past.tuned_call(from, &game.site, migration) {
        new.storage.make_cold().game.started_with.push(site);
    }
    if let Some(cell) = cell {
        *new.view_alone(first_cell).cell(cell) = past.take_state(from);
    }
}

//! The first and last steps of a move: what concerns the agent as a whole.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Migrator, Past, Target};
use crate::base::Loss;
use crate::base::changes::TREES;
use crate::bind::{BoundTree, Library};
use crate::state::{Agent, AgentCore, MainInstance, OuterScope, StateCell, WorldValues};

/// Why an agent is moved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    /// There are new files, or the agent comes from a snapshot.
    Reload,
    /// Some node has the duty to end its branch.
    EndBranch,
    /// Whatever runs is to end.
    Stop,
    /// As `Stop`, and the agent starts afresh: without its locals, or any progress that it has kept.
    Restart,
}

impl Reason {
    pub(super) fn stops_agent(self) -> bool {
        matches!(self, Self::Stop | Self::Restart)
    }
}

impl Agent {
    /// Moves to the versions that `library` has. An editor is told of the losses if the agent `keeps_losses`.
    #[inline]
    pub(crate) fn reload(&mut self, library: &Library, world: &WorldValues, keeps_losses: bool) {
        let is_held = self.main.is_uninterruptible() && self.would_end_action(library, world);
        if is_held || self.core.unsettled().is_some() {
            let unsettled = self.core.extras().unsettled.get_or_insert_default();
            unsettled.is_reload_held = is_held;
            unsettled.keeps_losses |= keeps_losses;
        }
        if !is_held {
            self.migrate(library, world, Reason::Reload, keeps_losses);
        }
    }

    #[cold]
    fn would_end_action(&self, library: &Library, world: &WorldValues) -> bool {
        self.clone().migrate(library, world, Reason::Reload, false) > 0
    }

    fn migrate(&mut self, library: &Library, world: &WorldValues, reason: Reason, keeps_losses: bool) -> u32 {
        self.main.migrate(&mut self.first_cell, &mut self.core, library, world, reason, keeps_losses)
    }

    /// See [`Runtime::restart`](crate::Runtime::restart).
    pub(crate) fn restart(&mut self, library: &Library, world: &WorldValues) {
        if self.main.is_uninterruptible() {
            self.core.extras().unsettled.get_or_insert_default().restart.get_or_insert_default();
        } else {
            self.migrate(library, world, Reason::Restart, false);
        }
    }
}

impl MainInstance {
    /// Moves the whole agent, and gives the number of its actions and waits that can't go on.
    pub fn migrate(
        &mut self,
        first_cell: &mut StateCell,
        core: &mut AgentCore,
        library: &Library,
        world: &WorldValues,
        reason: Reason,
        keeps_losses: bool,
    ) -> u32 {
        // A main tree that has been deleted runs on.
        let newest = library.newest(&self.bound).filter(|_| reason == Reason::Reload);
        let bound = newest.map_or_else(|| Cow::Owned(self.bound.clone()), Cow::Borrowed);
        let chosen_tags = self.chosen_tags();
        let mut migrator = Migrator::new(core, library, reason, keeps_losses);
        migrator.had_archetype = self.bound.archetype.is_some();
        migrator.adopts_archetype = migrator.had_archetype && bound.archetype.is_none();
        migrator.move_running(self, OuterScope::world(world), first_cell, &bound, !reason.stops_agent());
        let ended_actions = migrator.ended_actions;
        let mut losses = migrator.finish(self, chosen_tags);
        if !losses.is_empty() {
            core.extras().losses.append(&mut losses);
        }
        ended_actions
    }
}

impl Migrator<'_> {
    /// The main tree of an agent that comes from a snapshot, and what it has lost.
    pub fn restore(
        mut self,
        past: &mut impl Past,
        bound: Arc<BoundTree>,
        first_cell: &mut StateCell,
        had_archetype: bool,
        chosen_tags: u64,
    ) -> (MainInstance, Vec<Loss>) {
        self.had_archetype = had_archetype;
        self.adopts_archetype = had_archetype && bound.archetype.is_none();
        let mut main = self.carry(past, Target { bound, first_cell, may_run: true });
        let losses = self.finish(&mut main, chosen_tags);
        (main, losses)
    }

    #[inline]
    fn finish(mut self, main: &mut MainInstance, chosen_tags: u64) -> Vec<Loss> {
        if let Some(archetype) = &main.bound.archetype {
            self.core.set_tags(self.core.tags & chosen_tags | archetype.tags & !chosen_tags);
            main.choose_tags(chosen_tags);
        }
        if self.has_other_sites || self.inlined_calls > 0 {
            main.forget_files_of_failed_branches();
        }
        if self.has_glided && main.may_watch_blocked_branch() {
            self.core.changed |= TREES;
        }
        if self.has_new_slots || !self.stray_choices.is_empty() {
            self.spread_choices(main);
        }
        if let Some(shelf) = self.core.shelf() {
            main.take_moved_counts(shelf, self.shelved_before.min(shelf.counts.len()), &self.newcomers, self.library);
            main.take_own_counts(shelf, self.library);
            shelf.follow_trees(self.library);
            shelf.keys.retain(|(name, value)| !main.restore_unwritten_actor_key(name, value));
        }
        if !main.mounts().is_empty() {
            self.core.note_swaps_in(main);
        }
        self.losses
    }
}

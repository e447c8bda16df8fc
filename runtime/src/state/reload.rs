//! How a running tree moves to a newer version of itself.

use std::sync::Arc;

use super::mount::{rejected, report_reload};
use super::{AgentCore, MainInstance, Mount, PendingTree, Storage, TreeInstance};
use crate::base::changes::{RECHECK, TREES};
use crate::base::{Listen, Stage};
use crate::bind::{BoundTree, Library};
use crate::program::SiteIndex;

impl MainInstance {
    /// Moves to `bound`, the newest version of this tree: at once if its logic is the same or it isn't running, and
    /// otherwise at its next safe point.
    pub fn reload(&mut self, bound: Arc<BoundTree>, core: &mut AgentCore, library: &Library) {
        let earlier = core.extras.as_mut().and_then(|extras| extras.pending_main.take());
        if bound.tree.shape == self.bound.tree.shape {
            return self.keep_place_in(bound, true, core, library);
        }
        let pending = PendingTree::reload_after(earlier, bound, core);
        if self.cursor.is_idle() {
            self.commit(pending, core, library);
        } else {
            core.extras().pending_main = Some(pending);
        }
    }

    /// Starts afresh on the `pending` version, with its actor keys.
    pub fn commit(&mut self, pending: PendingTree, core: &mut AgentCore, library: &Library) {
        debug_assert!(self.cursor.is_idle(), "its actions have all ended");
        pending.report(core, Stage::Committed);
        let Some(bound) = pending.bound else { return };
        let old = &self.bound.tree;
        let new = &bound.tree;
        // Whether a subtree's contract key is the world's or its own can change without the tree changing.
        if old.key_shape == new.key_shape && old.interface.is_main && new.interface.is_main {
            let choices = (!self.mounts().is_empty()).then(|| self.choices());
            self.storage.reset_but_for_actor_keys(&bound);
            self.bound = bound;
            if let Some(choices) = choices {
                self.mount_choices(&choices, core, library);
            }
        } else {
            let old = self.restart(bound, core, library);
            for key in old.actor_keys() {
                self.restore_actor_key(&key.name, &old.value(key));
            }
        }
    }
}

impl TreeInstance {
    /// As [`Self::restart`] for an idle subtree, in its own memory if that fits.
    #[inline]
    pub(super) fn restart_mounted(&mut self, bound: Arc<BoundTree>, core: &mut AgentCore, library: &Library) {
        if self.storage.reuse_for(&bound) {
            self.bound = bound;
        } else {
            self.restart(bound, core, library);
        }
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Moves to `bound`, a version of this tree with the same logic. `is_outside_unchanged` says that none of the
    /// trees around it has changed.
    fn keep_place_in(
        &mut self,
        bound: Arc<BoundTree>,
        is_outside_unchanged: bool,
        core: &mut AgentCore,
        library: &Library,
    ) {
        let is_unchanged = is_outside_unchanged && Arc::ptr_eq(&bound.tree, &self.bound.tree);
        if bound.tree.tuning != self.bound.tree.tuning {
            report_reload(core, &bound, Stage::Tuned);
            core.changed |= RECHECK | TREES;
            self.keep_running_arguments();
        }
        self.bound = bound;
        let (bound, mounts) = self.mounts_mut();
        for (site, mount) in mounts.iter_mut().enumerate() {
            if !(is_unchanged && mount.is_up_to_date(bound, site, library)) {
                mount.reload(bound, site, is_unchanged, core, library);
            }
        }
    }

    /// Lets each running game node keep the arguments that it started with.
    fn keep_running_arguments(&mut self) {
        let old = &self.bound.tree;
        let mut running = self.running_nodes();
        running.retain(|&node| {
            old.nodes[node as usize].op.game_node().is_some_and(|game| !game.site.arguments.is_empty())
        });
        if running.is_empty() && self.storage.parts().cold.is_none() {
            return;
        }
        let started_in = &mut self.storage.make_cold().game.started_in;
        started_in.retain(|(node, _)| running.contains(node));
        for node in running {
            if !started_in.iter().any(|(kept, _)| *kept == node) {
                started_in.push((node, old.clone()));
            }
        }
    }

    /// Starts afresh on another version of this tree, keeping the trees that swaps chose. Gives the old instance.
    #[inline(never)]
    fn restart(&mut self, bound: Arc<BoundTree>, core: &mut AgentCore, library: &Library) -> Self {
        let old = std::mem::replace(self, Self::new(bound));
        if !old.mounts().is_empty() {
            self.mount_choices(&old.choices(), core, library);
        }
        old
    }
}

impl Mount {
    /// Whether it runs the very tree that is the site's default in `outer`, with no subtree to look into.
    #[inline]
    fn is_up_to_date(&self, outer: &BoundTree, site: SiteIndex, library: &Library) -> bool {
        let Some(instance) = &self.instance else { return false };
        let Some(newest) = outer.newest_default(site, &instance.bound, library) else { return false };
        Arc::ptr_eq(&newest.tree, &instance.bound.tree) && newest.sites.is_empty() && self.pending().is_none()
    }

    /// Catches up with a new library. This mount is at `site` of `outer`.
    #[inline(never)]
    fn reload(
        &mut self,
        outer: &BoundTree,
        site: SiteIndex,
        is_outside_unchanged: bool,
        core: &mut AgentCore,
        library: &Library,
    ) {
        let Some(instance) = &mut self.instance else { return };
        if instance.storage.pending().is_some_and(PendingTree::is_swap) {
            // The running tree is on its way out, so only the one that follows it needs to be the newest.
            if let Some(PendingTree { bound: Some(next), .. }) = &mut instance.storage.make_full().pending
                && let Ok(newest) = outer.bind_at(site, next.name(), library)
            {
                *next = newest;
            }
            return;
        }
        let newest = match outer.newest_default(site, &instance.bound, library) {
            Some(default) => Ok(default.clone()),
            None => outer.bind_at(site, instance.bound.name(), library),
        };
        match newest {
            Err(error) => report_reload(core, &instance.bound, rejected(&error)),
            Ok(bound) if bound.tree.shape == instance.bound.tree.shape => {
                instance.storage.take_pending();
                instance.keep_place_in(bound, is_outside_unchanged, core, library);
            }
            Ok(bound) if instance.cursor.is_idle() && !core.listens(Listen::Notices) => {
                core.changed |= TREES;
                instance.restart_mounted(bound, core, library);
            }
            Ok(bound) => {
                let pending = PendingTree::reload_after(instance.storage.take_pending(), bound, core);
                self.replace_when_safe(pending, core, library);
            }
        }
    }
}

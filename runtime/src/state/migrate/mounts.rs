//! Decides which tree each site has after a move.

use std::sync::Arc;

use super::extraction::{Extraction, Share};
use super::{Migrator, Past, PastMount, PastTree, Reason, Target, is_protected};
use crate::base::changes::TREES;
use crate::base::{Loss, LossCause, LossKind, Stage};
use crate::bind::BoundTree;
use crate::program::{Migration, SiteIndex};
use crate::state::mount::{rejected, report_swap};
use crate::state::shelf::Newcomer;
use crate::state::standing::{Standing, find, standings};
use crate::state::{Activity, MainInstance, Mount, PendingSwap, StateCell, Storage, TreeInstance};

/// The tree for one site.
struct Decision {
    bound: Option<Arc<BoundTree>>,
    /// Whether that is a version of the tree that was there.
    is_same_tree: bool,
    is_chosen: bool,
}

impl Migrator<'_> {
    pub(super) fn carry_mounts<S: Storage>(
        &mut self,
        past: &mut impl Past,
        migration: &Migration,
        before: &[Standing],
        share: Share,
        new: &mut TreeInstance<S>,
        first_cell: &mut StateCell,
    ) {
        for (site, &old_site) in migration.sites.iter().enumerate() {
            let mut cell = None;
            let mount =
                if let Some(old_site) = old_site.filter(|&old| share.has(past.layout(), past.layout().sites[old])) {
                    let node = past.layout().sites[old_site];
                    let may_run = find(before, node).is_some_and(|index| before[index].is_carried);
                    let orphans_before = self.orphan_count();
                    let mount = self.carry_mount(past, old_site, (&new.bound, site), &mut cell, may_run);
                    if self.orphan_count() > orphans_before && is_protected(past.layout(), before, node) {
                        self.protect_orphans(orphans_before);
                    }
                    mount
                } else if let Some(extraction) = share.extractions.iter().find(|extraction| extraction.site == site) {
                    self.carry_extracted(past, extraction, new, &mut cell)
                } else {
                    self.has_new_slots = true;
                    self.new_mount(new.bound.default_at(site, self.library).ok().flatten())
                };
            new.mounts_mut().1[site] = mount;
            if cell.is_some() {
                let index = new.bound.tree.site_cells[site];
                *new.view_alone(first_cell).cell(index) = cell;
            }
        }
        if migration.sites.iter().flatten().count() < past.layout().sites.len() {
            for site in migration.lost_sites() {
                if share.has(past.layout(), past.layout().sites[site]) {
                    self.drop_mount(past, site, before);
                }
            }
        }
        if let Some(shelf) = self.core.shelf() {
            let (old, new) = (past.layout(), &new.bound.tree.layout);
            let sites = migration.sites.iter().zip(&new.sites);
            let names = sites.filter_map(|(&old_site, &node)| Some((old.node(old.sites[old_site?]), new.node(node))));
            shelf.follow_sites(self.shelved_before, &past.steps(), &names.collect::<Vec<_>>());
        }
    }

    #[cold]
    fn carry_extracted<S: Storage>(
        &mut self,
        past: &mut impl Past,
        extraction: &Extraction,
        outer: &TreeInstance<S>,
        first_cell: &mut StateCell,
    ) -> Mount {
        let Extraction { top, site, bound, standings: before } = extraction;
        // The call has had to give way if it now stands where another running branch does.
        let after = standings(&outer.bound.nodes, outer.cursor, &|word| outer.words()[word as usize]);
        let may_run = find(&after, outer.bound.tree.layout.sites[*site]).is_some_and(|index| after[index].is_entered());
        self.has_new_slots = true;
        self.newcomers.push(Newcomer { mount: bound.mount().clone(), node: None });
        let mut mount = Mount::new(None);
        let migration = past.migration_to(&bound.tree);
        let target = Target { bound: bound.clone(), first_cell, may_run };
        mount.instance = Some(self.carry_branch(past, &migration, Some(*top), before.clone(), target));
        mount
    }

    fn new_mount(&mut self, bound: Option<Arc<BoundTree>>) -> Mount {
        self.newcomers.extend(bound.iter().map(|bound| Newcomer { mount: bound.mount().clone(), node: None }));
        Mount::new(bound)
    }

    /// The mount at a `site` of the `outer` tree, which was at `old_site`. `cell` gets the inner tree's first.
    pub(super) fn carry_mount(
        &mut self,
        past: &mut impl Past,
        old_site: SiteIndex,
        (outer, site): (&BoundTree, SiteIndex),
        cell: &mut StateCell,
        may_run: bool,
    ) -> Mount {
        let was = past.mount(old_site);
        let Decision { bound, is_same_tree, is_chosen } = self.decide(&was, outer, site);
        let swap = was.is_switching.then(|| self.follow_swap(was.next, outer, site)).flatten();
        let was_empty = was.tree.is_none();
        let mut mount = Mount::new(None);
        match bound {
            Some(bound) if is_same_tree => {
                mount.instance = past.carry_mounted(old_site, Some(Target { bound, first_cell: cell, may_run }), self);
            }
            None if was_empty => {}
            other => {
                past.carry_mounted(old_site, None, self);
                self.core.changed |= TREES;
                self.has_new_slots = true;
                mount = self.new_mount(other);
            }
        }
        if is_chosen {
            mount.mark_chosen();
        }
        if let Some(swap) = swap {
            mount.replace_when_safe(swap, self.core, self.library);
        }
        mount
    }

    /// Drops what was mounted at a site that is gone.
    pub(super) fn drop_mount(&mut self, past: &mut impl Past, site: SiteIndex, before: &[Standing]) {
        let was = past.mount(site);
        if was.is_chosen || was.is_switching {
            self.keep_choice(&was);
        }
        let orphans_before = self.orphan_count();
        past.carry_mounted(site, None, self);
        if is_protected(past.layout(), before, past.layout().sites[site]) {
            self.protect_orphans(orphans_before);
        }
    }

    /// Keeps what a swap has chosen for a slot that is gone, since it may have moved to another tree.
    pub(super) fn keep_choice(&mut self, was: &PastMount) {
        let Some(path) = was.slot else { return };
        let tree = if was.is_switching { was.next } else { was.tree };
        let name = |tree: PastTree| tree.present_name(self.library).unwrap_or(tree.known.name).clone();
        self.stray_choices.push((path.clone(), tree.map(name)));
    }

    #[inline]
    fn decide(&mut self, was: &PastMount, outer: &BoundTree, site: SiteIndex) -> Decision {
        if !was.is_chosen
            && let Ok(bound) = outer.default_at(site, self.library)
        {
            let both = bound.as_ref().zip(was.tree);
            let is_same_tree = both.is_some_and(|(bound, tree)| self.library.is_version_of(bound, tree.known));
            if is_same_tree || !(self.adopts_archetype && was.slot.is_some() && was.tree.is_some()) {
                return Decision { bound, is_same_tree, is_chosen: false };
            }
        }
        self.keep_tree(was, outer, site)
    }

    /// Keeps the tree that was there, and failing that, falls back on the default.
    #[cold]
    fn keep_tree(&mut self, was: &PastMount, outer: &BoundTree, site: SiteIndex) -> Decision {
        let is_chosen = was.is_chosen || (self.adopts_archetype && was.slot.is_some());
        let Some(tree) = was.tree else { return Decision { bound: None, is_same_tree: false, is_chosen } };
        if let Some(bound) = self.follow(tree, outer, site) {
            return Decision { bound: Some(bound), is_same_tree: true, is_chosen };
        }
        Decision { bound: outer.default_at(site, self.library).ok().flatten(), is_same_tree: false, is_chosen: false }
    }

    #[cold]
    fn follow_swap(&mut self, next: Option<PastTree>, outer: &BoundTree, site: SiteIndex) -> Option<PendingSwap> {
        let bound = match next {
            Some(next) => Some(self.follow(next, outer, site)?),
            None => None,
        };
        Some(PendingSwap::new(outer.sites[site].path.clone(), bound))
    }

    /// The newest version of `tree` at a site. If that is gone or doesn't fit, a running agent keeps its own version.
    fn follow(&mut self, tree: PastTree, outer: &BoundTree, site: SiteIndex) -> Option<Arc<BoundTree>> {
        let present_name = tree.present_name(self.library);
        let error = match outer.bind_at(site, present_name.unwrap_or(tree.known.name), self.library) {
            Ok(bound) => return Some(bound),
            Err(error) => error,
        };
        let Some(kept) = tree.compiled.and_then(|compiled| outer.bind_anyway(site, compiled, self.library)) else {
            let cause = if present_name.is_some() { LossCause::Misfit } else { LossCause::Removed };
            self.lose(|| Loss::new(LossKind::Slot, outer.name(), &outer.sites[site].path, tree.known.name, cause));
            return None;
        };
        if present_name.is_some() && self.reason == Reason::Reload {
            kept.report_reload(self.core, rejected(&error));
        }
        Some(kept)
    }

    /// Gives each slot that no swap has reached the tree that one chose for a slot of the same path.
    #[cold]
    pub(super) fn spread_choices(&mut self, main: &mut MainInstance) {
        let strays = std::mem::take(&mut self.stray_choices);
        let stray_count = strays.len();
        for (index, (path, tree)) in strays.into_iter().chain(main.choices()).enumerate() {
            let mut cause = Some(LossCause::Removed);
            main.visit_mounts_at(&main.present_slot_path(&path), &mut |outer, site, mount| {
                let is_settled = mount.is_chosen() || mount.pending().is_some();
                let fits =
                    is_settled || mount.request_swap(outer, site, tree.as_deref(), self.core, self.library).is_ok();
                cause = (!fits).then_some(LossCause::Misfit);
            });
            if let Some((cause, tree)) = cause.zip(tree).filter(|_| index < stray_count) {
                if cause == LossCause::Removed {
                    report_swap(self.core, &path, Some(&tree), Stage::Rejected(format!("there is no slot `{path}`")));
                }
                self.lose(|| Loss::new(LossKind::Slot, main.bound.name(), &path, &tree, cause));
            }
        }
    }

    #[inline]
    pub(super) fn orphan_count(&self) -> usize {
        self.core.unsettled().map_or(0, |unsettled| unsettled.orphans.len())
    }

    /// Lets the orphans from `first` on finish, because they ran under an `uninterruptible` node.
    pub(super) fn protect_orphans(&mut self, first: usize) {
        if self.orphan_count() == first {
            return;
        }
        for orphan in self.unsettled().orphans[first..].iter_mut().filter(|orphan| orphan.activity != Activity::Idle) {
            orphan.activity = Activity::MustFinish;
        }
    }
}

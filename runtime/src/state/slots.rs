//! Finds an agent's slots at any depth, and hands swaps to them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::mount::{rejected, report_swap};
use super::{AgentCore, Mount, Storage, TreeInstance};
use crate::base::{Error, Stage};
use crate::bind::{BoundTree, Library, find_slot, matches_slot};
use crate::program::SiteIndex;

/// A slot's path, and the tree that a swap chose for it.
pub(super) type Choice = (Arc<str>, Option<Arc<str>>);

/// The serial number of a request from the host, which every mount takes.
const FROM_HOST: u64 = u64::MAX;

impl<S: Storage> TreeInstance<S> {
    /// Shows `visit` every slot at any depth, with its path, outer ones first.
    pub fn visit_slots<'a>(&'a self, visit: &mut impl FnMut(&'a Arc<str>, &'a Mount)) {
        for (site, mount) in self.bound.sites.iter().zip(self.mounts()) {
            if site.is_slot {
                visit(&site.path, mount);
            }
            if let Some(inner) = &mount.instance {
                inner.visit_slots(visit);
            }
        }
    }

    /// A subtree that is called twice has its slots twice, under one path. They are swapped together.
    pub(super) fn visit_mounts_at(&mut self, path: &str, visit: &mut impl FnMut(&BoundTree, SiteIndex, &mut Mount)) {
        let (bound, mounts) = self.mounts_mut();
        for (index, (site, mount)) in bound.sites.iter().zip(mounts).enumerate() {
            if site.is_slot && *site.path == *path {
                visit(bound, index, mount);
            } else if let Some(inner) = &mut mount.instance {
                inner.visit_mounts_at(path, visit);
            }
        }
    }

    pub fn has_slot(&self, address: &str) -> bool {
        let mut has_it = false;
        self.visit_slots(&mut |path, _| has_it |= matches_slot(path, address));
        has_it
    }

    /// The path of the one slot that `address` names.
    pub fn find_slot(&self, address: &str) -> Result<Arc<str>, Error> {
        let mut paths = BTreeSet::new();
        self.visit_slots(&mut |path, _| {
            paths.insert(path);
        });
        find_slot(&paths, address).or_else(|error| find_slot(&paths, &self.present_slot_path(address)).or(Err(error)))
    }

    /// `path`, with the present name of each slot in it that has been renamed.
    pub(super) fn present_slot_path(&self, path: &str) -> String {
        let present = |name| if self.has_slot(name) { name } else { self.renamed_slot(name).unwrap_or(name) };
        path.split('/').map(present).collect::<Vec<_>>().join("/")
    }

    fn renamed_slot(&self, old_name: &str) -> Option<&str> {
        let mut sites = self.bound.tree.interface.sites.iter();
        let own = sites.find(|site| site.old_names.iter().any(|name| **name == *old_name));
        let mut inner = self.mounts().iter().filter_map(|mount| mount.instance.as_ref());
        own.and_then(|site| site.slot.as_deref()).or_else(|| inner.find_map(|inner| inner.renamed_slot(old_name)))
    }

    /// Each slot that a swap has filled or is about to, outer ones first.
    pub(super) fn choices(&self) -> Vec<Choice> {
        let mut choices = Vec::new();
        self.visit_slots(&mut |path, mount| {
            if let Some(swap) = mount.pending() {
                choices.push((path.clone(), swap.tree_name()));
            } else if mount.is_chosen() {
                choices.push((path.clone(), mount.tree_name()));
            }
        });
        choices
    }

    /// Requests a swap for the host.
    pub fn swap(
        &mut self,
        slot: &str,
        tree: Option<&str>,
        core: &mut AgentCore,
        library: &Library,
    ) -> Result<(), Error> {
        report_swap(core, slot, tree, Stage::Requested);
        self.deliver_swap(slot, tree, FROM_HOST, core, library)
    }

    /// Hands a request to each mount of its slot that hasn't taken it yet.
    pub fn deliver_swap(
        &mut self,
        slot: &str,
        tree: Option<&str>,
        serial: u64,
        core: &mut AgentCore,
        library: &Library,
    ) -> Result<(), Error> {
        let path = self.find_slot(slot).inspect_err(|error| report_swap(core, slot, tree, rejected(error)))?;
        let mut result = Ok(());
        self.visit_mounts_at(&path, &mut |outer, site, mount| {
            if !mount.has_taken(serial)
                && let Err(error) = mount.request_swap(outer, site, tree, core, library)
            {
                result = Err(error);
            }
        });
        result
    }
}

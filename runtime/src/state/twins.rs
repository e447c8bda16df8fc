//! An impulse borrows a branch by compiling it again, so each slot or subtree call in it gets a *twin* site, with an
//! instance of its own. To a designer they are one place, so they must agree on cooldowns, uses and answered events.

use std::sync::Arc;

use super::{InstanceView, Mount, Storage};
use crate::program::{Lifetime, SiteIndex};

impl InstanceView<'_> {
    /// Before a site's tick: gives its tree what the twins have counted, as they may have before it was mounted.
    #[cold]
    pub fn take_counts_from_twins(&mut self, site: SiteIndex) {
        self.with_each_twin(site, |own, twin| copy_counts(twin, own, u64::max));
    }

    /// After a site's tick: gives the twins its counts, which a `reset` may also have lowered.
    #[cold]
    pub fn give_counts_to_twins(&mut self, site: SiteIndex) {
        self.with_each_twin(site, |own, twin| copy_counts(own, twin, |new, _| new));
    }

    fn with_each_twin(&mut self, site: SiteIndex, work: impl Fn(&mut Mount, &mut Mount)) {
        let sites = &self.scope.bound.tree.interface.sites;
        for twin in (0..sites.len()).filter(|&other| sites[other].node_id == sites[site].node_id) {
            // This leaves out the site itself.
            if let Ok([own, twin]) = self.mounts.get_disjoint_mut([site, twin]) {
                work(own, twin);
            }
        }
    }
}

/// `combine` gets the number to copy, and the one that it replaces. Only the same tree has the same counts.
fn copy_counts(from: &Mount, to: &mut Mount, combine: fn(u64, u64) -> u64) {
    let Some((from, to)) = from.instance.as_ref().zip(to.instance.as_mut()) else { return };
    if !Arc::ptr_eq(&from.bound.tree, &to.bound.tree) {
        return;
    }
    let parts = to.storage.parts_mut();
    for field in from.bound.tree.layout.fields.iter().filter(|field| matches!(field.lifetime, Lifetime::Agent(_))) {
        let word = field.word as usize;
        parts.words[word] = combine(from.words()[word], parts.words[word]);
    }
    for (from, to) in from.mounts().iter().zip(parts.mounts) {
        copy_counts(from, to, combine);
    }
}

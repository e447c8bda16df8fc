//! What is mounted at one site, and how one tree takes another's place there.

use std::sync::Arc;

use super::instance::AnyInstance;
use super::{AgentCore, TreeInstance};
use crate::base::changes::TREES;
use crate::base::{Error, Event, Listen, NodeRef, Stage};
use crate::bind::{BoundTree, Library};
use crate::program::SiteIndex;

/// What runs at one slot or subtree call.
#[derive(Clone)]
pub(crate) struct Mount {
    /// None for an empty slot.
    pub instance: Option<TreeInstance>,
    /// [`CHOSEN`], and below it the serial number of the last request from a `swap` node that it has taken.
    marks: u64,
}

/// A swap chose this tree, so it outlasts a reload of the tree around it.
const CHOSEN: u64 = 1 << 63;

/// A tree that waits for a safe point.
#[derive(Clone)]
pub(crate) struct PendingSwap {
    /// None empties the slot.
    pub bound: Option<Arc<BoundTree>>,
    /// The slot's path.
    slot: Arc<str>,
    /// The action that listeners were last told it waits for.
    pub waits_for: Option<Box<NodeRef>>,
}

impl PendingSwap {
    pub fn new(slot: Arc<str>, bound: Option<Arc<BoundTree>>) -> Self {
        Self { bound, slot, waits_for: None }
    }

    pub fn tree_name(&self) -> Option<Arc<str>> {
        self.bound.as_ref().map(|bound| bound.name().clone())
    }

    /// Tells listeners that it waits for `action`, unless they know.
    pub fn note_waiting_for(&mut self, action: NodeRef, core: &mut AgentCore) {
        if self.waits_for.as_deref() != Some(&action) {
            self.report(core, Stage::Pending(action.clone()));
            self.waits_for = Some(Box::new(action));
        }
    }

    #[inline]
    pub(super) fn report(&self, core: &mut AgentCore, stage: Stage) {
        report_swap(core, &self.slot, self.bound.as_ref().map(|bound| &**bound.name()), stage);
    }
}

pub(super) fn report_swap(core: &mut AgentCore, slot: &str, tree: Option<&str>, stage: Stage) {
    core.report(Listen::Notices, || Event::Swap { slot: slot.into(), tree: tree.map(Arc::from), stage });
}

impl BoundTree {
    pub(super) fn report_reload(&self, core: &mut AgentCore, stage: Stage) {
        core.report(Listen::Notices, || Event::Reload {
            tree: self.name().clone(),
            mount: self.mount().clone(),
            stage,
        });
    }
}

pub(super) fn rejected(error: &Error) -> Stage {
    Stage::Rejected(error.message().into())
}

impl Mount {
    pub fn new(bound: Option<Arc<BoundTree>>) -> Self {
        Self { instance: bound.map(TreeInstance::new), marks: 0 }
    }

    /// Whether a swap put its tree here.
    pub fn is_chosen(&self) -> bool {
        self.marks & CHOSEN != 0
    }

    pub(super) fn mark_chosen(&mut self) {
        self.marks |= CHOSEN;
    }

    /// Whether it has taken the request with this serial number, or a later one.
    pub(super) fn has_taken(&self, serial: u64) -> bool {
        self.marks & !CHOSEN >= serial
    }

    pub fn tree_name(&self) -> Option<Arc<str>> {
        self.instance.as_ref().map(|instance| instance.bound.name().clone())
    }

    /// The tree that waits for the running one's safe point.
    #[inline]
    pub fn pending(&self) -> Option<&PendingSwap> {
        self.instance.as_ref()?.storage.pending()
    }

    pub fn is_uninterruptible(&self) -> bool {
        self.instance.as_ref().is_some_and(TreeInstance::is_uninterruptible)
    }

    pub fn any_instance(&self) -> Option<&AnyInstance> {
        Some(self.instance.as_ref()?)
    }

    /// Puts the pending tree in place, if nothing runs here.
    #[inline]
    pub fn commit_if_idle(&mut self, core: &mut AgentCore, library: &Library) {
        let idle = self.instance.as_mut().filter(|instance| instance.cursor.is_idle());
        if let Some(pending) = idle.and_then(|instance| instance.storage.take_pending()) {
            self.commit(pending, core, library);
        }
    }

    /// Puts `pending` in place now if nothing runs here, and otherwise at the next safe point.
    pub fn replace_when_safe(&mut self, pending: PendingSwap, core: &mut AgentCore, library: &Library) {
        match &mut self.instance {
            Some(running) if !running.cursor.is_idle() => running.storage.make_full().pending = Some(pending),
            _ => self.commit(pending, core, library),
        }
    }

    fn commit(&mut self, pending: PendingSwap, core: &mut AgentCore, library: &Library) {
        debug_assert!(self.instance.as_ref().is_none_or(|old| old.cursor.is_idle()), "its actions have all ended");
        pending.report(core, Stage::Committed);
        core.changed |= TREES;
        self.mark_chosen();
        if let Some(old) = &self.instance {
            old.shelve(core);
        }
        self.instance = pending.bound.map(TreeInstance::new);
        if let Some(new) = &self.instance {
            core.note_swapped_in(new);
        }
        if let Some((new, shelf)) = self.instance.as_mut().zip(core.shelf()) {
            new.take_own_counts(shelf, library);
        }
        if let Some(new) = self.instance.as_mut().filter(|_| core.has_firings()) {
            new.skip_answered_firings(core);
        }
    }

    /// Checks a swap against the contract, and takes it in place of any that was pending. This mount is at `site` of
    /// `outer`.
    pub(super) fn request_swap(
        &mut self,
        outer: &BoundTree,
        site: SiteIndex,
        tree: Option<&str>,
        core: &mut AgentCore,
        library: &Library,
    ) -> Result<(), Error> {
        let slot = &outer.sites[site].path;
        let bound = tree.map(|tree| outer.bind_at(site, tree, library)).transpose();
        let bound = bound.inspect_err(|error| report_swap(core, slot, tree, rejected(error)))?;
        self.replace_when_safe(PendingSwap::new(slot.clone(), bound), core, library);
        Ok(())
    }

    /// Takes the request that a `swap` node has made for this slot in this tick, if one has.
    pub fn take_request(&mut self, outer: &BoundTree, site: SiteIndex, core: &mut AgentCore, library: &Library) {
        let request = core.extras().swap_requests.get(&outer.sites[site].path);
        if let Some(request) = request.filter(|request| !self.has_taken(request.serial)).cloned() {
            self.marks = (self.marks & CHOSEN) | (request.serial & !CHOSEN);
            // A tree's request can only be rejected in the event stream.
            self.request_swap(outer, site, request.tree.as_deref(), core, library).ok();
        }
    }
}

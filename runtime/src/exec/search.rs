//! Looks into a branch that might pre-empt the running one, without doing anything yet.

use super::run::Mode;
use super::{Host, Run};
use crate::program::{Cursor, Flow, NodeIndex};
use crate::state::{Dependencies, InstanceView};

impl<H: Host> Run<'_, H> {
    #[inline]
    pub(super) fn is_searching(&self) -> bool {
        self.mode == Mode::Search
    }

    /// Starts a branch, as far as its conditions go. `Running` means that it is parked before its first effect:
    /// follow up with [`Self::proceed`] or [`Self::withdraw`].
    pub(super) fn search(&mut self, view: &mut InstanceView, branch: NodeIndex) -> Flow {
        self.in_mode(Mode::Search, |run| run.tick(view, branch, Cursor::IDLE))
    }

    /// Drops what a search has `found`. Nothing in it had begun to act.
    pub(super) fn withdraw(&mut self, view: &mut InstanceView, branch: NodeIndex, found: Flow) {
        self.in_mode(Mode::Search, |run| run.unwind(view, branch, found.cursor()));
    }

    /// What a search of `branch` finds, with nothing kept of it.
    pub(super) fn peek(&mut self, view: &mut InstanceView, branch: NodeIndex) -> Flow {
        let found = self.search(view, branch);
        self.withdraw(view, branch, found);
        found
    }

    /// Goes on, in the same tick, with a branch that a search or a wind-down has parked `at` a cursor.
    pub(super) fn proceed(&mut self, view: &mut InstanceView, branch: NodeIndex, at: Cursor) -> Flow {
        self.proceeding(|run| run.tick(view, branch, at))
    }

    /// As [`Self::proceed`], for any `work` that ticks such a branch.
    #[inline]
    pub(super) fn proceeding<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_reviewed = std::mem::replace(&mut self.is_reviewed, true);
        let was_proceeding = std::mem::replace(&mut self.is_proceeding, true);
        let result = work(self);
        self.is_reviewed = was_reviewed;
        self.is_proceeding = was_proceeding;
        result
    }

    /// Does some `work`, and also gives what that depended on.
    #[inline]
    pub(super) fn noting_dependencies<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Dependencies) {
        let earlier = std::mem::take(&mut self.dependencies);
        let result = work(self);
        let own = self.dependencies;
        self.dependencies = earlier.and(own);
        (result, own)
    }
}

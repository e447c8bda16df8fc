//! Moves an agent to another version of its trees. Reloads, trials, restarts and snapshots all come through here.
//!
//! A move takes effect at once, and never calls the game. What does take the game, such as aborting an action that is
//! gone, is left [`Unsettled`] for the agent's next tick.

mod agent;
mod extraction;
mod gliding;
mod inlining;
mod instance;
mod keys;
mod mounts;
mod placing;
mod running;

use std::sync::Arc;

pub(crate) use agent::Reason;
pub(super) use running::Running;

use super::shelf::Newcomer;
use super::slots::Choice;
use super::standing::{Standing, Standings};
use super::{AgentCore, LooseCall, StateCell, TreeInstance, Unsettled};
use crate::base::{Event, Listen, Loss, NodeRef, Value};
use crate::bind::{BoundTree, KnownTree, Library, Step, Version};
use crate::program::ops::CallSite;
use crate::program::{GameKindIndex, KeyIndex, Layout, Migration, NodeIndex, SiteIndex, Tree, Word};

/// One tree instance as it was: in a running agent, or in a snapshot. All indexes are those of its layout.
pub(super) trait Past {
    fn layout(&self) -> &Arc<Layout>;
    fn migration_to(&self, new: &Tree) -> Arc<Migration>;
    fn version(&self) -> Version;
    fn node_ref(&self, node: NodeIndex) -> NodeRef;
    fn tree_name(&self) -> &Arc<str>;
    /// The way to it from the main tree.
    fn steps(&self) -> Vec<Step>;
    fn standings(&self) -> Standings;
    fn word(&self, word: Word) -> u64;
    /// The lasting word of a running node, if its run ends now.
    fn after_use(&self, node: NodeIndex, core: &AgentCore) -> Option<u64>;
    /// Copies its keys whole to a tree that stores them alike, which only a running instance can know.
    fn copy_keys(&self, _words: &mut [u64], _objects: &mut [Value]) {}
    /// Shows `visit` its own keys that were written, or `all` its own keys.
    fn visit_keys(&self, all: bool, visit: &mut dyn FnMut(PastKey));
    /// Takes the state of a game node that has started.
    fn take_state(&mut self, node: NodeIndex) -> StateCell;
    /// How to call a game node that has started. The kind is none if the game has no such kind any more.
    fn loose_call(&self, node: NodeIndex) -> Option<(LooseCall, Option<GameKindIndex>)>;
    /// A game node's `new` site under the literals that it started with, if they differ.
    fn tuned_call(&self, node: NodeIndex, new: &CallSite, migration: &Migration) -> Option<Arc<CallSite>>;
    fn mount(&self, site: SiteIndex) -> PastMount<'_>;
    /// Moves what is mounted at a site to a `target`, or with none, drops it.
    fn carry_mounted(&mut self, site: SiteIndex, target: Option<Target>, to: &mut Migrator) -> Option<TreeInstance>;
    /// Shows `visit` this instance together with the one that is mounted at a site, if one is.
    fn with_mounted(&mut self, site: SiteIndex, visit: &mut dyn FnMut(&mut dyn Past, &mut dyn Past));
}

pub(super) struct PastKey {
    pub index: KeyIndex,
    pub value: Value,
    pub is_written: bool,
    pub is_local: bool,
}

pub(super) struct PastMount<'a> {
    /// The slot's path. A subtree call has none.
    pub slot: Option<&'a Arc<str>>,
    pub tree: Option<PastTree<'a>>,
    pub is_chosen: bool,
    pub is_switching: bool,
    /// The tree of the swap that is pending.
    pub next: Option<PastTree<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct PastTree<'a> {
    pub known: KnownTree<'a>,
    /// A running agent has this, and can go on with it if the library has nothing that fits.
    pub compiled: Option<&'a Arc<Tree>>,
}

impl PastTree<'_> {
    fn present_name(self, library: &Library) -> Option<&Arc<str>> {
        if self.compiled.is_some() { library.follow_running(self.known) } else { library.follow(self.known) }
    }
}

/// Where an instance is to go.
pub(super) struct Target<'a> {
    pub bound: Arc<BoundTree>,
    pub first_cell: &'a mut StateCell,
    /// False if the node that it is mounted at doesn't go on.
    pub may_run: bool,
}

/// One agent's move.
pub(super) struct Migrator<'a> {
    core: &'a mut AgentCore,
    library: &'a Library,
    reason: Reason,
    /// Whether to make the list of `losses`.
    keeps_losses: bool,
    losses: Vec<Loss>,
    had_archetype: bool,
    /// Whether the agent's archetype is gone, so that what it gave has become the agent's own.
    adopts_archetype: bool,
    /// The trees that swaps chose for slots that aren't where they were.
    stray_choices: Vec<Choice>,
    has_new_slots: bool,
    /// Whether a tree has gained or lost a call or a slot.
    has_other_sites: bool,
    /// Whether some instance has moved to a changed tree in place.
    has_glided: bool,
    /// How many counts were on the agent's shelf before.
    shelved_before: usize,
    /// Where a count may have moved to from another tree.
    newcomers: Vec<Newcomer>,
    /// Counts the actions and waits that can't go on.
    ended_actions: u32,
    /// Counts the calls that it has followed into a copy of their tree.
    inlined_calls: u32,
}

impl<'a> Migrator<'a> {
    pub fn new(core: &'a mut AgentCore, library: &'a Library, reason: Reason, keeps_losses: bool) -> Self {
        Self {
            shelved_before: core.shelf().map_or(0, |shelf| shelf.counts.len()),
            core,
            library,
            reason,
            keeps_losses,
            losses: Vec::new(),
            had_archetype: false,
            adopts_archetype: false,
            stray_choices: Vec::new(),
            has_new_slots: false,
            has_other_sites: false,
            has_glided: false,
            newcomers: Vec::new(),
            ended_actions: 0,
            inlined_calls: 0,
        }
    }

    /// Reports a loss, and builds it only if someone wants to know.
    #[inline]
    fn lose(&mut self, loss: impl FnOnce() -> Loss) {
        if self.reason.stops_agent() || !(self.keeps_losses || self.core.listens(Listen::Notices)) {
            return;
        }
        let loss = loss();
        self.core.report(Listen::Notices, || Event::Lost { loss: loss.clone() });
        if self.keeps_losses {
            self.losses.push(loss);
        }
    }

    fn unsettled(&mut self) -> &mut Unsettled {
        let unsettled = self.core.extras().unsettled.get_or_insert_default();
        unsettled.keeps_losses |= self.keeps_losses && self.reason == Reason::Reload;
        unsettled
    }
}

/// Whether an `uninterruptible` node stands above `node`.
fn is_protected(layout: &Layout, standings: &[Standing], node: NodeIndex) -> bool {
    let is_unsafe = |above| super::standing::find(standings, above).is_some_and(|index| !standings[index].is_safe);
    layout.ancestors(node).any(is_unsafe)
}

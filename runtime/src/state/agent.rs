//! One NPC's whole state.

use std::sync::Arc;

use regraft_terms::{Outcome, Status};

use super::agent_core::Forced;
use super::{AgentCore, Input, MainInstance, StateCell};
use crate::base::changes::{RECHECK, TREES};
use crate::base::{Event, Key, KeyValue, Listen, TaskId, Value, hash};
use crate::bind::BoundTree;

/// One NPC: its actor keys, its place in its trees, its clock and its dice.
///
/// It is plain data. It can be sent to any thread, cloned to rewind to later, and saved with
/// [`Runtime::save`](crate::Runtime::save). Use it only with the runtime that made it.
// In this order, what a quick tick reads comes first and lies together.
#[derive(Clone)]
#[repr(C)]
pub struct Agent {
    pub(crate) core: AgentCore,
    /// The main tree's first cell. Most trees run one game node at a time, and need no other.
    pub(crate) first_cell: StateCell,
    pub(crate) main: MainInstance,
}

impl Agent {
    /// An agent of this main tree that hasn't run yet.
    #[inline(always)]
    pub(crate) fn new(bound: &Arc<BoundTree>, mut core: AgentCore) -> Self {
        core.tags = bound.archetype.as_ref().map_or(0, |archetype| archetype.tags);
        Self { core, first_cell: None, main: MainInstance::new(bound.clone()) }
    }

    /// The name of its main tree.
    pub fn tree(&self) -> &str {
        self.main.bound.name()
    }

    /// The archetype that it was spawned as.
    pub fn archetype(&self) -> Option<&str> {
        Some(&self.main.bound.archetype.as_ref()?.name)
    }

    /// Starts loading its mounted trees into the cache. A tick that came to them cold would have to wait.
    #[inline(always)]
    pub(crate) fn warm_up(&self) {
        if let Some(first) = self.main.mounts().first() {
            std::hint::black_box(first.is_chosen());
        }
    }

    /// Seconds of game time that it has been ticked for.
    pub fn clock(&self) -> f64 {
        self.core.clock
    }

    /// Whether an editor has paused it. Its ticks then do nothing, and a game may want to hold its body still too.
    pub fn is_paused(&self) -> bool {
        #[cfg(feature = "live")]
        return self.core.probe().is_some_and(super::Probe::holds_agent);
        #[cfg(not(feature = "live"))]
        false
    }

    /// An actor key's value. None if there is no such key, or it has another type.
    #[inline]
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        let (_, key) = self.main.actor_key(key.hash)?;
        T::from_value(self.main.value(key))
    }

    /// As [`Self::get`], for a key that is only known at run time.
    pub fn value(&self, key: &str) -> Option<Value> {
        let (_, key) = self.main.actor_key(hash(key))?;
        Some(self.main.value(key))
    }

    /// Makes all its cooldowns and use limits as new, those of trees that are swapped out included.
    pub fn reset_limits(&mut self) {
        self.core.record(|| Input::ResetLimits);
        self.main.reset_all_limits(&mut self.core);
    }

    /// For a binding whose actions also act between ticks: lets each that is running have its next tick before it is
    /// interrupted, so that it can give its result or say whether it is safe.
    #[doc(hidden)]
    pub fn mark_actions_unsafe(&mut self) {
        self.core.record(|| Input::Unsafe);
        self.main.cursor = self.main.with_unsafe_actions(self.main.cursor);
    }

    /// Chooses how much it reports from now on.
    pub fn listen(&mut self, level: Listen) {
        if level != Listen::Off || self.core.extras.is_some() {
            self.core.extras().listen = level;
        }
    }

    /// For a debugger: makes the node `id` of `tree` succeed or fail without running, or with none, run again. For a
    /// guard it forces the test instead. It applies only while the agent reports [`Listen::Everything`].
    #[doc(hidden)]
    pub fn force(&mut self, tree: &str, id: &str, success: Option<bool>) {
        self.core.record(|| Input::Force(tree.into(), id.into(), success));
        let forced = &mut self.core.extras().forced;
        forced.retain(|other| *other.tree != *tree || *other.id != *id);
        if let Some(success) = success {
            let outcome = if success { Outcome::Success } else { Outcome::Failure };
            forced.push(Forced { tree: tree.into(), id: id.into(), outcome });
        }
        self.core.changed |= RECHECK | TREES;
    }

    /// Takes the events since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.core.extras.iter_mut().flat_map(|extras| extras.events.drain(..))
    }

    /// Whether [`Self::events`] would give any. It is quicker to ask.
    #[doc(hidden)]
    #[inline]
    pub fn has_events(&self) -> bool {
        self.core.extras.as_ref().is_some_and(|extras| !extras.events.is_empty())
    }

    /// Says how an external action stands, for the next tick. A report for a task that has ended is ignored.
    pub fn report(&mut self, task: TaskId, status: Status, safe: bool) {
        if let Some(task) = self.core.task(task).filter(|task| task.status == Status::Running) {
            task.status = status;
            task.safe = safe;
        }
    }

    /// Gives an external action's output parameter a value, which the next tick writes to its key.
    pub fn report_output(&mut self, task: TaskId, param: &str, value: Value) {
        if let Some(task) = self.core.task(task) {
            task.outputs.retain(|(earlier, _)| earlier != param);
            task.outputs.push((param.to_owned(), value));
        }
    }

    /// Says why an external action fails, for "Why?". Unless the agent is being watched, `reason` isn't formatted.
    pub fn report_reason(&mut self, task: TaskId, reason: impl std::fmt::Display) {
        if self.core.is_watched()
            && let Some(task) = self.core.task(task)
        {
            task.reason = Some(reason.to_string());
        }
    }

    /// Announces each running external action again, for a game that has restored the agent but not those actions.
    pub fn restart_tasks(&mut self) {
        let Some(extras) = &mut self.core.extras else { return };
        let mut announcements = Vec::new();
        for task in &mut extras.tasks {
            task.asked_to_yield = false;
            if task.status == Status::Running {
                announcements.push(task.announcement());
            }
        }
        for announcement in announcements {
            self.core.report(Listen::Off, || announcement);
        }
    }

    /// The name of the tree that is mounted in a slot now.
    pub fn mounted(&self, slot: &str) -> Option<Arc<str>> {
        let wanted = self.main.find_slot(slot).ok()?;
        let mut mounted = None;
        self.main.visit_slots(&mut |path, mount| {
            if *path == wanted {
                mounted = mount.tree_name();
            }
        });
        mounted
    }
}

impl std::fmt::Debug for Agent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Agent").field("tree", &self.tree()).field("clock", &self.clock()).finish_non_exhaustive()
    }
}

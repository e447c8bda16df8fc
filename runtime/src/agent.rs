//! One NPC's whole state.

use std::sync::Arc;

use regraft_formats::Status;

use crate::engine::{AnyFrame, MainFrame, Mind, RECHECK, TREES};
use crate::game::StateCell;
use crate::key::hash;
use crate::tree::{KeyIndex, KeyInfo, KeySource};
use crate::{Error, ErrorKind, Event, Key, KeyValue, Listen, TaskId, Value};

/// One NPC: its actor keys, its place in its trees, its clock and its dice.
///
/// It is plain data. It can be sent to any thread, cloned to rewind to later, and saved with
/// [`Runtime::save`](crate::Runtime::save). Use it only with the runtime that made it.
#[derive(Clone)]
#[repr(C)]
pub struct Agent {
    pub(crate) mind: Mind,
    /// The running game node's state. Most trees run one at a time, so the first is kept here.
    pub(crate) state: StateCell,
    pub(crate) frame: MainFrame,
}

impl MainFrame {
    #[inline]
    fn find_actor_key(&self, hash: u64) -> Option<(KeyIndex, &KeyInfo)> {
        let index = self.link.own_key(hash)?;
        Some((index, &self.link.tree.keys[index as usize])).filter(|(_, key)| key.source != KeySource::Local)
    }

    #[inline]
    pub(crate) fn actor_key(&self, hash: u64, name: &str) -> Result<(KeyIndex, &KeyInfo), Error> {
        self.find_actor_key(hash)
            .ok_or_else(|| Error::not_found("actor key", name, self.actor_keys().map(|key| &*key.name)))
    }

    /// As [`Self::restore_key`], unless the name is now a local's.
    pub(crate) fn restore_actor_key(&mut self, name: &str, value: &Value) -> bool {
        self.find_actor_key(hash(name)).is_some() && self.restore_key(name, value)
    }

    pub(crate) fn actor_keys(&self) -> impl Iterator<Item = &KeyInfo> {
        self.own_keys().map(|(_, key)| key).filter(|key| key.source != KeySource::Local)
    }
}

pub(crate) fn wrong_type(name: &str, ty: &regraft_formats::Type, value: &Value) -> Error {
    Error::new(ErrorKind::WrongType, format!("`{name}` has type {ty}, and can't hold {value}"))
}

impl Agent {
    /// Its main tree's frame and every one that is mounted at any depth, outer ones first.
    pub(crate) fn frames(&self) -> impl Iterator<Item = &AnyFrame> {
        AnyFrame::with_inner_frames(&self.frame)
    }
    /// The name of its main tree.
    pub fn tree(&self) -> &str {
        &self.frame.link.tree.name
    }

    /// Seconds of game time that it has been ticked for.
    pub fn clock(&self) -> f64 {
        self.mind.clock
    }

    /// Whether an editor has paused it. Its ticks then do nothing, and a game may want to hold its body still too.
    pub fn is_paused(&self) -> bool {
        #[cfg(feature = "live")]
        return self.is_held_by_editor();
        #[cfg(not(feature = "live"))]
        false
    }

    /// An actor key's value. None if there is no such key, or it has another type.
    #[inline]
    pub fn get<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.frame.value(self.frame.find_actor_key(key.hash)?.1))
    }

    /// Sets an actor key. Guards that read it look again on the next tick.
    ///
    /// # Errors
    /// If there is no such key, or it has another type.
    #[inline]
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        self.write(key.hash, key.name(), &value.into_value())
    }

    /// As [`Self::get`], for a key that is only known at run time.
    pub fn value(&self, key: &str) -> Option<Value> {
        Some(self.frame.value(self.frame.find_actor_key(hash(key))?.1))
    }

    /// As [`Self::set`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such key, or the value doesn't fit it.
    pub fn set_value(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.write(hash(key), key, value)
    }

    #[inline]
    fn write(&mut self, hash: u64, name: &str, value: &Value) -> Result<(), Error> {
        let (index, key) = self.frame.actor_key(hash, name)?;
        let value = key.ty.admit(value).ok_or_else(|| wrong_type(name, &key.ty.ty, value))?;
        self.frame.view_alone(&mut self.state).scope.write(index, value, &mut self.mind, None);
        Ok(())
    }

    /// Chooses how much it reports from now on.
    pub fn listen(&mut self, level: Listen) {
        if level != Listen::Off || self.mind.extra.is_some() {
            self.mind.extra().listen = level;
        }
    }

    /// For a debugger: makes the node `id` of `tree` succeed or fail without running, or with none, run again. For a
    /// guard it forces the test instead. It applies only while the agent reports [`Listen::Everything`].
    #[doc(hidden)]
    pub fn force(&mut self, tree: &str, id: &str, success: Option<bool>) {
        let forced = &mut self.mind.extra().forced;
        forced.retain(|(other_tree, other_id, _)| (&**other_tree, &**other_id) != (tree, id));
        forced.extend(success.map(|success| (tree.into(), id.into(), success)));
        self.mind.changed |= RECHECK | TREES;
    }

    /// Takes the events since the last call, oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.mind.extra.iter_mut().flat_map(|extra| extra.events.drain(..))
    }

    /// Says how an external action stands, for the next tick. A report for a task that has ended is ignored.
    pub fn report(&mut self, task: TaskId, status: Status, safe: bool) {
        if let Some(task) = self.mind.task(task).filter(|task| task.status == Status::Running) {
            (task.status, task.safe) = (status, safe);
        }
    }

    /// Gives an external action's output parameter a value, which the next tick writes to its key.
    pub fn report_output(&mut self, task: TaskId, param: &str, value: Value) {
        if let Some(task) = self.mind.task(task) {
            task.outputs.retain(|(earlier, _)| earlier != param);
            task.outputs.push((param.to_owned(), value));
        }
    }

    /// Announces each running external action again, for a game that has restored the agent but not those actions.
    pub fn restart_tasks(&mut self) {
        for task in self.mind.extra.iter().flat_map(|extra| &extra.tasks).cloned().collect::<Vec<_>>() {
            let started = || Event::TaskStarted { task: task.id, kind: task.kind, args: task.args };
            if task.status == Status::Running {
                self.mind.report(Listen::Off, started);
            }
        }
        self.mind.extra.iter_mut().flat_map(|extra| &mut extra.tasks).for_each(|task| task.asked_to_yield = false);
    }

    /// The name of the tree that is mounted in a slot now.
    pub fn mounted(&self, slot: &str) -> Option<Arc<str>> {
        let (path, mut mounted) = (self.frame.find_slot(slot).ok()?, None);
        self.frame.visit_slots(&mut |found, mount| {
            if *found == path {
                mounted = mount.frame.as_ref().map(|frame| frame.link.tree.name.clone());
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

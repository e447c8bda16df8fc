//! What a `RegraftRuntime` is the handle of, and who may use that when.
//!
//! Most calls share the level, and lock only the agent that they are about. Those that change what all agents read
//! have it alone. A callback's calls use the share that its thread has already.

use std::cell::Cell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossbeam_utils::sync::ShardedLock;
use regraft::{EventSender, Runtime, Value};

use crate::handle::HandleTable;
use crate::npcs::Npcs;
use crate::{CallResult, Caller, Events, Failure, REGRAFT_BAD_HANDLE, REGRAFT_BUSY, RegraftRuntime, callback};

pub(crate) type GameRuntime = Runtime<Caller<'static>>;

pub(crate) struct Level {
    pub runtime: GameRuntime,
    pub npcs: Npcs,
    events: Mutex<Events>,
    /// What callbacks have asked for that needs the level alone, with the place of the agent that asked.
    chores: Mutex<Vec<(usize, Chore)>>,
}

/// A change to what all agents read.
pub(crate) enum Chore {
    /// Sets a key of this group, or with none, of the world.
    Set {
        group: Option<String>,
        key: String,
        value: Value,
    },
    Other(Box<dyn FnOnce(&mut Level) + Send>),
}

struct Entry {
    /// None once it has been destroyed.
    level: ShardedLock<Option<Level>>,
    sender: EventSender,
}

/// A level that a call further up this thread's stack is using.
struct InUse {
    id: u64,
    /// Null if that call has it alone.
    level: *const Level,
    outer: *const InUse,
}

impl Drop for InUse {
    fn drop(&mut self) {
        IN_USE.set(self.outer);
    }
}

thread_local! {
    static IN_USE: Cell<*const InUse> = const { Cell::new(std::ptr::null()) };
    /// The last runtime that this thread has used. Threads would otherwise queue at the table in every call.
    static LAST_USED: Cell<Option<(u64, Arc<Entry>)>> = const { Cell::new(None) };
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn entries() -> MutexGuard<'static, HandleTable<Arc<Entry>>> {
    static ENTRIES: Mutex<HandleTable<Arc<Entry>>> = Mutex::new(HandleTable::new("runtime"));
    locked(&ENTRIES)
}

#[cold]
fn destroyed() -> Failure {
    Failure::new(REGRAFT_BAD_HANDLE, "this runtime has been destroyed")
}

#[cold]
pub(crate) fn not_from_a_callback() -> Failure {
    Failure::new(REGRAFT_BUSY, "this can't be done from a callback: do it after the tick")
}

impl RegraftRuntime {
    pub(crate) fn new(runtime: GameRuntime) -> CallResult<Self> {
        crate::start_logging();
        let sender = runtime.event_sender();
        let level = Level { runtime, npcs: Npcs::default(), events: Mutex::default(), chores: Mutex::default() };
        entries().insert(Arc::new(Entry { level: ShardedLock::new(Some(level)), sender })).map(|id| Self { id })
    }

    pub(crate) fn event_sender(self) -> CallResult<EventSender> {
        Ok(entries().get(self.id)?.sender.clone())
    }

    #[inline]
    fn with_entry<T>(self, work: impl FnOnce(&Entry) -> CallResult<T>) -> CallResult<T> {
        let entry = match LAST_USED.try_with(Cell::take) {
            Ok(Some((id, entry))) if id == self.id => entry,
            _ => entries().get(self.id)?.clone(),
        };
        let answer = work(&entry);
        LAST_USED.try_with(|last| last.set(Some((self.id, entry)))).ok();
        answer
    }

    /// The level, as a call further up this thread's stack has it.
    #[inline]
    fn in_use(self) -> Option<*const Level> {
        // SAFETY: `while_using` takes each of these off the list before it is dropped.
        let mut calls = std::iter::successors(unsafe { IN_USE.get().as_ref() }, |call| unsafe { call.outer.as_ref() });
        calls.find(|call| call.id == self.id).map(|call| call.level)
    }

    #[inline]
    fn while_using<T>(self, level: *const Level, work: impl FnOnce() -> T) -> T {
        let in_use = InUse { id: self.id, level, outer: IN_USE.get() };
        IN_USE.set(&raw const in_use);
        work()
    }

    /// Shares the level with other threads.
    #[inline]
    pub(crate) fn with<T>(self, work: impl FnOnce(&Level) -> CallResult<T>) -> CallResult<T> {
        if let Some(level) = self.in_use() {
            // SAFETY: the call that has shared it outlasts this one.
            return work(unsafe { level.as_ref() }.ok_or_else(not_from_a_callback)?);
        }
        self.with_entry(|entry| {
            let level = entry.level.read().unwrap_or_else(PoisonError::into_inner);
            let level = level.as_ref().ok_or_else(destroyed)?;
            self.while_using(level, || work(level))
        })
    }

    /// As [`Self::with`], for what a callback of this runtime mustn't do.
    pub(crate) fn outside_callbacks<T>(self, work: impl FnOnce(&Level) -> CallResult<T>) -> CallResult<T> {
        if self.in_use().is_some() { Err(not_from_a_callback()) } else { self.with(work) }
    }

    /// Waits for the calls that other threads are in.
    fn lock<T>(self, work: impl FnOnce(&mut Option<Level>) -> CallResult<T>) -> CallResult<T> {
        if self.in_use().is_some() {
            return Err(not_from_a_callback());
        }
        self.with_entry(|entry| {
            // Two runtimes' callbacks could wait for each other.
            let mut level = if IN_USE.get().is_null() {
                entry.level.write().unwrap_or_else(PoisonError::into_inner)
            } else {
                entry.level.try_write().map_err(|_| not_from_a_callback())?
            };
            self.while_using(std::ptr::null(), || work(&mut level))
        })
    }

    /// Has the level alone.
    pub(crate) fn alone<T>(self, work: impl FnOnce(&mut Level) -> CallResult<T>) -> CallResult<T> {
        self.lock(|level| {
            let level = level.as_mut().ok_or_else(destroyed)?;
            level.do_chores();
            work(level)
        })
    }

    /// Does it now, or from a callback, in the next call that has the level alone.
    pub(crate) fn change(self, chore: Chore) -> CallResult {
        if self.in_use().is_none() {
            return self.alone(|level| level.do_chore(chore));
        }
        self.with(|level| {
            locked(&level.chores).push((callback::place_of_agent(), chore));
            Ok(())
        })
    }

    /// Frees the level, and waits for its threads.
    pub(crate) fn free(self) -> CallResult {
        let level = self.lock(|level| level.take().ok_or_else(destroyed))?;
        entries().remove(self.id)?;
        LAST_USED.try_with(Cell::take).ok();
        drop(level);
        #[cfg(feature = "live")]
        crate::ending_threads::wait();
        Ok(())
    }
}

impl Level {
    pub fn events(&self) -> MutexGuard<'_, Events> {
        locked(&self.events)
    }

    /// What a callback has last set this key of a group or of the world to, if that is still to be done.
    pub fn queued_value(&self, wanted_group: Option<&str>, wanted_key: &str) -> Option<Value> {
        locked(&self.chores).iter().rev().find_map(|(_, chore)| match chore {
            Chore::Set { group, key, value } if group.as_deref() == wanted_group && key == wanted_key => {
                Some(value.clone())
            }
            _ => None,
        })
    }

    fn do_chores(&mut self) {
        let mut chores = std::mem::take(&mut *locked(&self.chores));
        // So that it doesn't matter which thread was first.
        chores.sort_by_key(|(place, _)| *place);
        for (_, chore) in chores {
            if let Err(failure) = self.do_chore(chore) {
                failure.log();
            }
        }
    }

    fn do_chore(&mut self, chore: Chore) -> CallResult {
        match chore {
            Chore::Set { group: Some(group), key, value } => self.runtime.set_group_value(&group, &key, &value)?,
            Chore::Set { group: None, key, value } => self.runtime.set_world_value(&key, &value)?,
            Chore::Other(change) => change(self),
        }
        Ok(())
    }
}

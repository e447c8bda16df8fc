//! How a call gets at one agent: at once, after a wait, or by leaving an errand with whoever has it.
//!
//! A call from outside a callback waits. A callback may hold the very agent that another waits for, so its changes
//! become errands, and its reads go through [`callback::while_waiting`].

use std::sync::MutexGuard;
use std::sync::atomic::Ordering;
use std::time::Duration;

use regraft::{Agent, Sleep, Status, Value};

use crate::handle::index;
use crate::level::{GameRuntime, Level, locked, not_from_a_callback};
use crate::npcs::{Npc, Slot, no_such_agent};
use crate::{CallResult, Caller, Failure, REGRAFT_BUSY, RegraftAgent, callback};

type Place<'a> = MutexGuard<'a, Option<Npc>>;
type Change = Box<dyn FnOnce(&GameRuntime, &mut Agent) -> CallResult + Send>;

pub(crate) enum Errand {
    Set(String, Value),
    Change(Change),
    Abort,
    /// Its handle has been retired, so it gets no callbacks.
    Remove,
}

/// Tries for a few seconds, since a callback that waits for this very thread would never let go.
#[cold]
fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> CallResult<T> {
    const QUICK_TRIES: u32 = 2000;
    const SLOW_TRIES: u32 = 5000;
    callback::while_waiting(|| {
        for tries in 0..QUICK_TRIES + SLOW_TRIES {
            match attempt() {
                Some(answer) => return Ok(answer),
                None if tries < QUICK_TRIES => std::thread::yield_now(),
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        Err(Failure::new(REGRAFT_BUSY, "another thread has been in a call on this agent for seconds"))
    })
}

impl Level {
    /// Does something to an agent, and collects what that made it report.
    #[inline]
    pub fn visit<T>(&self, agent: RegraftAgent, work: impl FnOnce(&Slot, &mut Npc) -> CallResult<T>) -> CallResult<T> {
        self.visit_in(self.npcs.slot(agent)?, agent, work)
    }

    #[inline(always)]
    fn visit_in<T>(
        &self,
        slot: &Slot,
        agent: RegraftAgent,
        work: impl FnOnce(&Slot, &mut Npc) -> CallResult<T>,
    ) -> CallResult<T> {
        let place = match slot.try_lock() {
            Some(place) => place,
            None if callback::is_for(slot) => return Err(not_from_a_callback()),
            None => wait_for(|| slot.try_lock())?,
        };
        self.visit_locked(slot, place, agent, work)
    }

    #[inline]
    fn visit_locked<T>(
        &self,
        slot: &Slot,
        mut place: Place,
        agent: RegraftAgent,
        work: impl FnOnce(&Slot, &mut Npc) -> CallResult<T>,
    ) -> CallResult<T> {
        if slot.has_errands.load(Ordering::Acquire) {
            self.run_errands(slot, &mut place);
        }
        let answer = match place.as_mut().filter(|_| slot.holds(agent)) {
            Some(npc) => {
                let answer = work(slot, npc);
                self.collect_events(npc);
                answer
            }
            None => Err(no_such_agent(agent)),
        };
        drop(place);
        self.run_errands_if_free(slot);
        answer
    }

    #[inline(always)]
    fn collect_events(&self, npc: &mut Npc) {
        // One that sleeps has none, and its agent's memory may be far from the cache.
        if npc.sleep.is_none() && npc.agent.has_events() {
            self.take_events(npc);
        }
    }

    #[cold]
    fn take_events(&self, npc: &mut Npc) {
        for event in npc.agent.events() {
            self.events().add(npc.handle, event);
        }
    }

    #[inline]
    fn run_errands_if_free(&self, slot: &Slot) {
        while slot.has_errands.load(Ordering::Acquire)
            && let Some(mut place) = slot.try_lock()
        {
            self.run_errands(slot, &mut place);
        }
    }

    #[cold]
    fn run_errands(&self, slot: &Slot, place: &mut Place) {
        slot.has_errands.swap(false, Ordering::AcqRel);
        let errands = std::mem::take(&mut *locked(&slot.errands));
        for (agent, errand) in errands {
            let Some(npc) = place.as_mut().filter(|npc| npc.handle == agent) else { continue };
            let is_removal = matches!(errand, Errand::Remove);
            if let Err(failure) = self.run_errand(slot, npc, errand) {
                failure.log();
            }
            self.collect_events(npc);
            if is_removal {
                **place = None;
                self.npcs.release(agent);
            }
        }
    }

    fn run_errand(&self, slot: &Slot, npc: &mut Npc, errand: Errand) -> CallResult {
        match errand {
            Errand::Set(key, value) => Ok(npc.wake().set_value(&key, &value)?),
            Errand::Change(change) => change(&self.runtime, npc.wake()),
            Errand::Abort | Errand::Remove => {
                let mut caller = Caller::new(slot, npc);
                self.runtime.abort(npc.wake(), &mut caller);
                Ok(())
            }
        }
    }

    fn leave_errand(&self, slot: &Slot, agent: RegraftAgent, errand: Errand) {
        locked(&slot.errands).push((agent, errand));
        slot.has_errands.swap(true, Ordering::AcqRel);
        self.run_errands_if_free(slot);
    }

    /// Gives the lock of an agent's slot. None if this is a callback, and it would have to wait.
    #[inline]
    fn lock_unless_in_callback<'a>(&self, slot: &'a Slot) -> CallResult<Option<Place<'a>>> {
        match slot.try_lock() {
            None if !callback::is_running() => wait_for(|| slot.try_lock()).map(Some),
            place => Ok(place),
        }
    }

    /// Does an errand now, or if that would make a callback wait, as soon as the agent is free.
    pub fn ask(&self, agent: RegraftAgent, errand: Errand) -> CallResult {
        let slot = self.npcs.slot(agent)?;
        let Some(place) = self.lock_unless_in_callback(slot)? else {
            self.leave_errand(slot, agent, errand);
            return Ok(());
        };
        self.visit_locked(slot, place, agent, |slot, npc| self.run_errand(slot, npc, errand))
    }

    /// Sets a key by `write`, which wakes the agent only if that matters. An errand would set it to `value`.
    #[inline]
    pub fn set_key(
        &self,
        agent: RegraftAgent,
        key: &str,
        write: impl FnOnce(&mut Agent) -> CallResult,
        value: impl FnOnce() -> CallResult<Value>,
    ) -> CallResult {
        let slot = self.npcs.slot(agent)?;
        let Some(place) = self.lock_unless_in_callback(slot)? else {
            self.leave_errand(slot, agent, Errand::Set(key.to_owned(), value()?));
            return Ok(());
        };
        self.visit_locked(slot, place, agent, |_, npc| {
            let written = write(&mut npc.agent);
            if Sleep::must_end(&npc.agent) {
                npc.wake();
            }
            written
        })
    }

    /// None if the agent has no such key.
    pub fn key(&self, agent: RegraftAgent, key: &str) -> CallResult<Option<Value>> {
        let slot = self.npcs.slot(agent)?;
        let read_locked = |place| self.visit_locked(slot, place, agent, |_, npc| Ok(npc.agent.value(key)));
        if let Some(place) = slot.try_lock() {
            return read_locked(place);
        }
        let queued = locked(&slot.errands).iter().rev().find_map(|(whose, errand)| match errand {
            Errand::Set(other, value) if *whose == agent && other == key => Some(value.clone()),
            _ => None,
        });
        if let Some(value) = queued.map(Some).or_else(|| callback::read_own_key(slot, key)) {
            return Ok(value);
        }
        let lock_or_read = || slot.try_lock().map(Ok).or_else(|| callback::read_waiting_key(slot, key).map(Err));
        wait_for(lock_or_read)?.map_or_else(Ok, read_locked)
    }

    /// Skips the tick if the agent is asleep.
    #[inline]
    pub fn tick(&self, agent: RegraftAgent, dt: f32) -> CallResult<Status> {
        self.tick_in(self.npcs.slot(agent)?, agent, dt)
    }

    #[inline(always)]
    fn tick_in(&self, slot: &Slot, agent: RegraftAgent, dt: f32) -> CallResult<Status> {
        self.visit_in(slot, agent, |slot, npc| {
            if let Some(sleep) = npc.sleep.and_then(|sleep| self.runtime.sleep_through(sleep, dt)) {
                npc.sleep = Some(sleep);
                return Ok(Status::Running);
            }
            let mut caller = Caller::new(slot, npc);
            let (status, sleep) = self.runtime.tick_and_sleep(npc.wake(), &mut caller, dt);
            if sleep.is_some() {
                self.collect_events(npc);
                npc.sleep = sleep;
            }
            Ok(status)
        })
    }

    /// As [`Self::tick`], for one of many. None if it has been despawned meanwhile.
    #[inline]
    pub fn tick_if_there(&self, slot: &Slot, agent: RegraftAgent, dt: f32) -> CallResult<Option<Status>> {
        self.tick_in(slot, agent, dt)
            .map(Some)
            .or_else(|failure| if slot.holds(agent) { Err(failure) } else { Ok(None) })
    }

    /// Aborts what it is doing, and frees it.
    pub fn despawn(&self, agent: RegraftAgent) -> CallResult {
        self.visit(agent, |slot, npc| {
            self.run_errand(slot, npc, Errand::Abort)?;
            // Its abort may have discarded it already.
            self.discard(agent).ok();
            Ok(())
        })
    }

    /// Frees it with no callback, as soon as it is free.
    pub fn discard(&self, agent: RegraftAgent) -> CallResult {
        let slot = self.npcs.at(index(agent.id)).filter(|_| agent.id != 0).ok_or_else(|| no_such_agent(agent))?;
        slot.retire(agent)?;
        self.leave_errand(slot, agent, Errand::Remove);
        Ok(())
    }
}

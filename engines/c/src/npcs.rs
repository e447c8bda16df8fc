//! Where a level keeps its agents. Each has a lock of its own, and never moves, so a tick can spawn more.
//!
//! They sleep as a `Crowd`'s agents do. A crowd itself won't do here, since a callback may reach any agent while its
//! own is being ticked.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

use regraft::{Agent, Sleep};

use crate::handle::{INDEX_BITS, generation, index};
use crate::level::locked;
use crate::visit::Errand;
use crate::{CallResult, Failure, REGRAFT_BAD_HANDLE, REGRAFT_LIMIT, RegraftAgent, UserData};

/// The first shelf has `1 << FIRST_SHELF_BITS` slots, and each later one twice as many as the last.
const FIRST_SHELF_BITS: u32 = 6;
const SHELVES: usize = (INDEX_BITS - FIRST_SHELF_BITS + 1) as usize;

#[repr(C)]
pub(crate) struct Npc {
    pub handle: RegraftAgent,
    pub sleep: Option<Sleep>,
    pub data: UserData,
    /// Its clock is behind while it sleeps: see [`Self::wake`].
    pub agent: Agent,
    pub name: String,
}

impl Npc {
    /// Gives its agent, for anything but reading or writing a key.
    #[inline]
    pub fn wake(&mut self) -> &mut Agent {
        if let Some(sleep) = self.sleep.take() {
            sleep.end(&mut self.agent);
        }
        &mut self.agent
    }
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct Slot {
    /// Zero while it is empty, and as soon as its agent is being despawned.
    handle: AtomicU64,
    pub has_errands: AtomicBool,
    npc: Mutex<Option<Npc>>,
    /// The agent's data again, for those who can't wait for its lock.
    data: AtomicUsize,
    /// What callbacks have asked of its agent while that was locked.
    pub errands: Mutex<Vec<(RegraftAgent, Errand)>>,
}

impl Slot {
    #[inline]
    pub fn agent(&self) -> Option<RegraftAgent> {
        Some(RegraftAgent { id: self.handle.load(Ordering::Acquire) }).filter(|agent| agent.id != 0)
    }

    #[inline]
    pub fn holds(&self, agent: RegraftAgent) -> bool {
        self.agent() == Some(agent)
    }

    pub fn data(&self) -> UserData {
        UserData(self.data.load(Ordering::Relaxed))
    }

    /// Makes its agent's handle invalid.
    pub fn retire(&self, agent: RegraftAgent) -> CallResult {
        let retired = self.handle.compare_exchange(agent.id, 0, Ordering::AcqRel, Ordering::Acquire);
        retired.map(drop).map_err(|_| no_such_agent(agent))
    }

    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, Option<Npc>>> {
        match self.npc.try_lock() {
            Ok(npc) => Some(npc),
            Err(TryLockError::Poisoned(npc)) => Some(npc.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Npcs {
    shelves: [OnceLock<Box<[Slot]>>; SHELVES],
    /// How many slots have ever been used.
    used: AtomicUsize,
    /// The places of those that are empty again.
    free: Mutex<Vec<usize>>,
}

#[cold]
pub(crate) fn no_such_agent(agent: RegraftAgent) -> Failure {
    Failure::new(REGRAFT_BAD_HANDLE, format!("{:#x} isn't the handle of a live agent of this runtime", agent.id))
}

/// The shelf of the slot at `place`, and where it is on that.
#[inline]
fn locate(place: usize) -> (usize, usize) {
    let shifted = place + (1 << FIRST_SHELF_BITS);
    ((shifted.ilog2() - FIRST_SHELF_BITS) as usize, shifted - (1 << shifted.ilog2()))
}

impl Npcs {
    /// Every agent's place is less than this.
    pub fn places(&self) -> usize {
        self.used.load(Ordering::Acquire)
    }

    #[inline]
    pub fn at(&self, place: usize) -> Option<&Slot> {
        let (shelf, position) = locate(place);
        self.shelves.get(shelf)?.get()?.get(position)
    }

    #[inline]
    pub fn slot(&self, agent: RegraftAgent) -> CallResult<&Slot> {
        self.at(index(agent.id)).filter(|slot| slot.holds(agent)).ok_or_else(|| no_such_agent(agent))
    }

    pub fn add(&self, agent: Agent, name: Option<&str>, data: UserData) -> CallResult<RegraftAgent> {
        let mut free = locked(&self.free);
        let place = free.pop().unwrap_or(self.places());
        if place == 1 << INDEX_BITS {
            return Err(Failure::new(REGRAFT_LIMIT, "there is no room for another agent"));
        }
        let (shelf, position) = locate(place);
        let make_shelf = || (0..1 << FIRST_SHELF_BITS << shelf).map(|_| Slot::default()).collect();
        let slot = &self.shelves[shelf].get_or_init(make_shelf)[position];
        self.used.fetch_max(place + 1, Ordering::Release);
        drop(free);

        let handle = RegraftAgent { id: generation() << INDEX_BITS | place as u64 };
        let name = name.unwrap_or(agent.tree()).to_owned();
        *locked(&slot.npc) = Some(Npc { handle, sleep: None, data, agent, name });
        slot.data.store(data.0, Ordering::Relaxed);
        slot.handle.store(handle.id, Ordering::Release);
        Ok(handle)
    }

    /// Lets another agent have the slot that this one has been taken out of.
    pub fn release(&self, agent: RegraftAgent) {
        locked(&self.free).push(index(agent.id));
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Npc> {
        let slots = self.shelves.iter_mut().filter_map(OnceLock::get_mut).flatten();
        slots.filter_map(|slot| slot.npc.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut())
    }
}

//! Ties a [`Brain`](crate::Brain) to its agent, which lives in a [`Crowd`] with all the others.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use bevy_ecs::prelude::*;
use regraft::Crowd;

/// The plugin never holds the crowd's lock while it runs code of the game's that can reach a brain.
#[derive(Default)]
pub(crate) struct SharedCrowd {
    crowd: RwLock<Crowd>,
    /// The NPCs whose brains have made copies of their agents, which the next tick outdates.
    copied: Mutex<Vec<Entity>>,
}

impl SharedCrowd {
    pub fn read(&self) -> RwLockReadGuard<'_, Crowd> {
        self.crowd.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Crowd> {
        self.crowd.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn copied(&self) -> MutexGuard<'_, Vec<Entity>> {
        self.copied.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Where one NPC's agent is.
pub(crate) struct Seat {
    pub npc: Entity,
    pub shared: Arc<SharedCrowd>,
    /// It changes when another agent leaves.
    index: AtomicUsize,
}

const NOWHERE: usize = usize::MAX;

impl Seat {
    pub fn new(npc: Entity, shared: Arc<SharedCrowd>, index: usize) -> Arc<Self> {
        Arc::new(Self { npc, shared, index: index.into() })
    }

    /// None while the agent is out of the crowd for its tick, and once it has left.
    pub fn index(&self) -> Option<usize> {
        Some(self.index.load(Ordering::Relaxed)).filter(|&index| index != NOWHERE)
    }

    pub fn move_to(&self, index: Option<usize>) {
        self.index.store(index.unwrap_or(NOWHERE), Ordering::Relaxed);
    }
}

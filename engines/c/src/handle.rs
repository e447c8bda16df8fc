//! Handles that can be checked.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Failure, REGRAFT_BAD_HANDLE, REGRAFT_LIMIT};

pub(crate) const INDEX_BITS: u32 = 24;

/// A number that no other handle in this process has had, whatever its table.
pub(crate) fn generation() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// Values that C knows by handle. A handle has its slot's index in the low 24 bits, and a [`generation`] above them.
///
/// Slot map crates count generations for each slot, so with them one table's handle could pass for another's.
pub(crate) struct HandleTable<T> {
    /// What messages call a value.
    noun: &'static str,
    slots: Vec<Option<Slot<T>>>,
    /// The indices of the empty slots.
    free: Vec<usize>,
}

struct Slot<T> {
    handle: u64,
    value: T,
}

impl<T> HandleTable<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert(&mut self, value: T) -> Result<u64, Failure> {
        if self.free.is_empty() && self.slots.len() == 1 << INDEX_BITS {
            return Err(Failure::new(REGRAFT_LIMIT, format!("there is no room for another {}", self.noun)));
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        debug_assert!(self.slots[index].is_none(), "a free slot is empty");
        let handle = generation() << INDEX_BITS | index as u64;
        self.slots[index] = Some(Slot { handle, value });
        Ok(handle)
    }

    pub fn get(&mut self, handle: u64) -> Result<&mut T, Failure> {
        match self.slots.get_mut(index(handle)) {
            Some(Some(slot)) if slot.handle == handle => Ok(&mut slot.value),
            _ => Err(Failure::new(REGRAFT_BAD_HANDLE, format!("{handle:#x} isn't the handle of a live {}", self.noun))),
        }
    }

    pub fn remove(&mut self, handle: u64) -> Result<(), Failure> {
        self.get(handle)?;
        self.slots[index(handle)] = None;
        self.free.push(index(handle));
        Ok(())
    }
}

#[inline]
pub(crate) fn index(handle: u64) -> usize {
    (handle % (1 << INDEX_BITS)) as usize
}

//! Handles that can be checked.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Failure, REGRAFT_BAD_HANDLE, REGRAFT_LIMIT};

const INDEX_BITS: u32 = 24;

/// A number that no other handle in this process has had, whatever its table.
pub(crate) fn generation() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

/// A handle is a slot's index under a generation. Crates for this count generations by slot, so that one table's
/// handle can pass for another's.
pub(crate) struct Table<T> {
    what: &'static str,
    slots: Vec<Option<(u64, T)>>,
    free: Vec<usize>,
}

impl<T> Table<T> {
    pub const fn new(what: &'static str) -> Self {
        Self { what, slots: Vec::new(), free: Vec::new() }
    }

    pub fn insert(&mut self, value: T) -> Result<u64, Failure> {
        if self.free.is_empty() && self.slots.len() == 1 << INDEX_BITS {
            return Err(Failure::new(REGRAFT_LIMIT, format!("there is no room for another {}", self.what)));
        }
        let index = self.free.pop().unwrap_or_else(|| (self.slots.push(None), self.slots.len() - 1).1);
        let handle = generation() << INDEX_BITS | index as u64;
        self.slots[index] = Some((handle, value));
        Ok(handle)
    }

    pub fn get(&mut self, handle: u64) -> Result<&mut T, Failure> {
        match self.slots.get_mut(index(handle)) {
            Some(Some((own, value))) if *own == handle => Ok(value),
            _ => Err(Failure::new(REGRAFT_BAD_HANDLE, format!("{handle:#x} isn't the handle of a live {}", self.what))),
        }
    }

    pub fn remove(&mut self, handle: u64) -> Result<(), Failure> {
        self.get(handle)?;
        self.slots[index(handle)] = None;
        self.free.push(index(handle));
        Ok(())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u64, &mut T)> {
        self.slots.iter_mut().flatten().map(|(handle, value)| (*handle, value))
    }
}

fn index(handle: u64) -> usize {
    (handle % (1 << INDEX_BITS)) as usize
}

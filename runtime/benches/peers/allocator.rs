//! Counts bytes only while asked to. The crates for this count always, which would slow the peers that allocate as
//! they tick, and so flatter us.
#![expect(unsafe_code, reason = "an allocator can't be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicU64 = AtomicU64::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Counting;

fn count(gained: usize, lost: usize) {
    if IS_COUNTING.load(Relaxed) {
        BYTES.fetch_add((gained as u64).wrapping_sub(lost as u64), Relaxed);
    }
}

// SAFETY: every call goes on to `System` unchanged, under the contract that its own caller has met.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// The bytes that `work` allocates and doesn't free.
pub fn bytes_kept_by(work: impl FnOnce()) -> u64 {
    BYTES.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    work();
    IS_COUNTING.store(false, Relaxed);
    BYTES.load(Relaxed)
}

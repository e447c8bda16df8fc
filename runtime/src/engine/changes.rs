//! The bit mask of what has changed since an agent's guards last looked.
//!
//! Keys share bits, which can only cause a needless look: guards act on their value turning, not on the bit.

/// An interruption was pending, so every guard must look again.
pub(crate) const RECHECK: u32 = 1;
/// A guard is blocked by something that gives no notice: a game condition, or the clock.
pub(crate) const POLL: u32 = 1 << 1;
pub(crate) const TAGS: u32 = 1 << 2;
pub(crate) const EVENTS: u32 = 1 << 3;
/// A tree was mounted or tuned, or a result was forced, so any branch that was blocked may get through.
pub(crate) const TREES: u32 = 1 << 4;

pub(crate) const WORLD_BITS: usize = 8;
const FIRST_WORLD_BIT: u32 = 5;
const FIRST_FRAME_BIT: u32 = FIRST_WORLD_BIT + WORLD_BITS as u32;
/// The top two bits stay free, for a watcher's own state.
const FRAME_BITS: u32 = 30 - FIRST_FRAME_BIT;

pub(crate) fn world_bit(index: usize) -> u32 {
    1 << (FIRST_WORLD_BIT + (index % WORLD_BITS) as u32)
}

/// The bit of the key with this `number`, counting through all the frames from the main tree inwards.
pub(crate) fn frame_bit(number: u32) -> u32 {
    1 << (FIRST_FRAME_BIT + number % FRAME_BITS)
}

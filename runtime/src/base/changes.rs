//! A bit mask of what has changed since an agent's guards last looked.
//!
//! ```text
//! bit  31 30 | 29 ........ 13 | 12 ..... 5 |   4     3     2    1     0
//!      free  | the agent's keys | world keys | TREES EVENTS TAGS POLL RECHECK
//! ```
//!
//! Keys share bits when there are more keys than bits, so a set bit only means that a key *may* have changed.

/// Some of the bits below.
pub(crate) type Changes = u32;

/// Every guard must look again: an interruption was pending, or a time has come that one waited for.
pub(crate) const RECHECK: Changes = 1;
/// A guard is blocked by something that gives no notice when it changes: a game's condition, or the clock.
pub(crate) const POLL: Changes = 1 << 1;
/// The agent's tags have changed, or its group has answered a claim.
pub(crate) const TAGS: Changes = 1 << 2;
/// An event has fired.
pub(crate) const EVENTS: Changes = 1 << 3;
/// A tree was mounted or tuned, or a result was forced, so any branch that was passed over may get through.
pub(crate) const TREES: Changes = 1 << 4;

/// How many of the low bits are in use. A selector packs two flags of its own above them.
pub(crate) const USED_BITS: u32 = 30;
pub(crate) const WORLD_BITS: usize = 8;
const FIRST_WORLD_BIT: u32 = 5;
const FIRST_AGENT_BIT: u32 = FIRST_WORLD_BIT + WORLD_BITS as u32;
const AGENT_BITS: u32 = USED_BITS - FIRST_AGENT_BIT;

/// The bit of the world key at `index`.
pub(crate) fn world_key_bit(index: usize) -> Changes {
    1 << (FIRST_WORLD_BIT + (index % WORLD_BITS) as u32)
}

/// The bit of one of an agent's keys. Those are numbered from the main tree's inwards.
pub(crate) fn agent_key_bit(number: u32) -> Changes {
    1 << (FIRST_AGENT_BIT + number % AGENT_BITS)
}

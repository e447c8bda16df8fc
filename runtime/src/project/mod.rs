//! Layer 8: which saves go into a running game, and which are held back because they would break it.

mod reload;
mod versions;

pub use versions::FileChange;
pub(crate) use versions::{PreparedReload, Versions};

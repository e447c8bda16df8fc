//! Layer 4: a whole compiled project as one run of bytes, which a game loads with no parser and no compiler.
//!
//! | file | job |
//! |---|---|
//! | `envelope` | the header: what this is, which version, and a checksum |
//! | `encoding` | numbers, texts and lists as bytes |
//! | `records`, `ops` | which fields each type of [`program`](crate::program) stores |
//! | `verify` | refuses a tree that points outside itself |
//! | `fitting` | holds the bundle's nodes to those that the game has registered |
//! | `library` | the loaded trees, as a [`Library`](crate::bind::Library) takes them |

mod encoding;
mod envelope;
mod fitting;
mod library;
mod ops;
mod records;
mod verify;

pub(crate) use library::open;
#[cfg(feature = "files")]
pub(crate) use library::write;

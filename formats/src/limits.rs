//! How large one file may be. Together these bound the time, the memory and the stack that reading one takes.

/// How many levels one file's tree may have.
pub const MAX_DEPTH: usize = 256;
/// How many nodes one file may have.
pub const MAX_NODES: usize = 250_000;
/// How many bytes one file may have.
pub const MAX_FILE_BYTES: usize = 128 << 20;
/// How many JSON values one file may have, counting each list, object, text and number.
pub(crate) const MAX_VALUES: usize = 3_000_000;
/// Two levels for each level of a tree, and a few for what surrounds it and for arguments.
pub(crate) const MAX_NESTING: usize = 2 * MAX_DEPTH + 16;

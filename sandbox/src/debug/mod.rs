//! The debugger. It reads nothing but an agent's ticks and its trees' files, so it serves any source of them.

mod breakpoints;
mod statuses;
mod summary;
mod why;

pub use breakpoints::{Breakpoint, Moment};
pub use statuses::{Statuses, is_step};
pub use summary::{Marks, notices};
pub use why::{Part, Sentence, why};

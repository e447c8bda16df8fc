//! The debugger. It reads nothing but an agent's ticks and its trees' files, so it serves any source of them.

mod answer;
mod sentence;
mod statuses;
mod summary;
mod why;
mod why_aborted;
mod why_not_run;
mod why_value;

pub use regraft::debug::{Breakpoint, Moment, is_step};
pub use sentence::{Part, Sentence};
pub use statuses::Statuses;
pub use summary::{Marks, notices};
pub use why::why;

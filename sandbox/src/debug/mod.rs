//! The debugger. It reads only an agent's ticks and its project's files, so it works the same on the sandbox, a live
//! game and a recording.

mod answer;
mod sentence;
mod statuses;
mod summary;
mod ticks;
mod trees;
mod why;
mod why_aborted;
mod why_comeback;
mod why_failed;
mod why_machine;
mod why_not_run;
mod why_rivals;
mod why_value;

pub use sentence::{Part, Piece, Sentence};
pub use statuses::Statuses;
pub use summary::{Marks, notices};
pub use why::why;
pub use why_rivals::last_scores;

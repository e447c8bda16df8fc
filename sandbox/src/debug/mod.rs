//! The debugger. It reads only an agent's ticks and its project's files, so it works the same on the sandbox, a live
//! game and a recording.

mod activity;
mod answer;
mod explore_words;
mod intent_words;
mod replay_words;
mod results;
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

pub use activity::{Activity, inner_mount, running_path, value_in};
pub use explore_words::{finding_text, search_text};
pub use intent_words::{breach_text, intent_text, sign_sentence};
pub use replay_words::deeds_text;
pub use results::{Progress, Results};
pub use sentence::{Part, Piece, Sentence};
pub use statuses::Statuses;
pub use summary::{Marks, has_notices, notices, worthwhile_calls};
pub use why::why;
pub use why_rivals::last_scores;

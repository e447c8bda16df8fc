//! What Regraft's files and its runtime both speak of. A game that loads only bundles needs this, and no file reader.
//!
//! It is a part of Regraft, not a library of its own: only what `regraft` re-exports is stable.

mod dice;
pub mod expression;
mod file_names;
mod ids;
mod nodes;
mod problem;
mod suggestions;
mod types;

pub use dice::Dice;
pub use file_names::{PROJECT_FILE, TREE_SUFFIX, tree_file, tree_name};
pub use ids::{id_seed, inlined_id, inlined_local, roll_id};
pub use nodes::{Direction, Outcome, Preemption, Role, Status};
pub use problem::{Position, Problem, Severity};
pub use suggestions::{closest, did_you_mean};
pub use types::Type;

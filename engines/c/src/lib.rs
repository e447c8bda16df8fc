//! Regraft's C API. `include/regraft.h` is generated from this crate, and is its documentation.
#![expect(unsafe_code, reason = "this is the C binding")]
#![expect(clippy::missing_safety_doc, reason = "all share one contract, which the header starts with")]

mod agent;
mod boundary;
mod call;
mod callback;
mod direct;
#[cfg(feature = "live")]
mod ending_threads;
mod event;
mod function;
mod groups;
mod handle;
mod keys;
mod level;
mod logging;
mod message;
mod nodes;
mod npcs;
mod runtime;
mod saving;
mod value;
mod version;
mod visit;

pub use agent::*;
pub use boundary::*;
pub use call::*;
use callback::Caller;
pub use direct::*;
pub use event::*;
pub use function::*;
pub use groups::*;
pub use keys::*;
pub use logging::*;
pub use message::*;
pub use nodes::*;
pub use runtime::*;
pub use saving::*;
pub use value::*;
pub use version::*;

//! Regraft's C API. `include/regraft.h` is generated from this crate, and is its documentation.
#![expect(unsafe_code, reason = "this is the C binding")]
#![expect(clippy::missing_safety_doc, reason = "all share one contract, which the header starts with")]

mod agent;
mod boundary;
mod call;
mod event;
mod function;
mod groups;
mod handle;
mod logging;
mod message;
mod nodes;
mod runtime;
mod saving;
mod value;

pub use agent::*;
pub use boundary::*;
pub use call::*;
pub use event::*;
pub use function::*;
pub use groups::*;
pub use logging::*;
pub use message::*;
pub use nodes::*;
pub use runtime::*;
pub use saving::*;
pub use value::*;

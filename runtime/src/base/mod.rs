//! Layer 1: the values, keys, events and errors that every other layer speaks in.

mod agent_tick;
mod agent_view;
mod breakpoint;
pub(crate) mod changes;
mod error;
mod event;
mod fault;
pub(crate) mod float;
mod hash;
mod key;
mod loss;
mod message;
mod reload;
mod value;
mod value_type;

pub use agent_tick::{AgentTick, is_step};
pub use agent_view::{AgentView, Blackboard, GroupView, SlotState, SlotView, TokenView, TreeView};
pub use breakpoint::{Breakpoint, Moment};
pub(crate) use error::Complaint;
pub use error::{Error, ErrorKind};
pub use event::{Comeback, Event, Listen, NodeRef, NodeStatus, Refusal, Stage, TaskId};
pub use fault::log_fault;
pub(crate) use hash::TextHash;
pub use hash::hash;
pub(crate) use key::Plain;
pub use key::{Key, KeyValue};
pub use loss::{Loss, LossCause, LossKind};
pub use message::{Message, Recipient};
pub(crate) use regraft_terms::Dice;
pub use reload::Reload;
pub(crate) use value::Gone;
pub use value::{Entity, Value};
pub(crate) use value_type::{Literal, ValueType};

//! What a debugger reads: an agent's ticks, and the places to pause at.

mod breakpoints;
mod tick;

pub use breakpoints::{Breakpoint, Moment};
pub use tick::{AgentTick, is_step};

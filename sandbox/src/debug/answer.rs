//! An answer to "why?" while it is being put together.

use regraft::{Checker, NodeRef, Value};

use super::ticks::Ticks;
use super::trees::Trees;
use super::{Part, Sentence};
use crate::AgentTick;

/// An answer stops following causes once it has this many sentences.
const MAX_SENTENCES: usize = 12;

/// The sentences so far, and what they are worked out from.
///
/// The `why*.rs` files add its `explain_*` methods. Each `tick` that those take is an index into `ticks`.
pub(super) struct Answer<'a> {
    pub ticks: Ticks<'a>,
    pub trees: Trees<'a>,
    pub sentences: Vec<Sentence>,
}

impl<'a> Answer<'a> {
    pub fn new(past: &'a [&'a AgentTick], project: &'a Checker) -> Self {
        Self { ticks: Ticks(past), trees: Trees::new(project), sentences: Vec::new() }
    }

    /// Adds a sentence. Write `text` as a literal in the call: the test of translations finds it there.
    pub fn say<const N: usize>(&mut self, text: &'static str, parts: [Part; N]) {
        debug_assert_eq!(text.matches('{').count(), N, "one part for each place in {text:?}");
        self.sentences.push(Sentence { text, parts: parts.into() });
    }

    pub fn is_long_enough(&self) -> bool {
        self.sentences.len() >= MAX_SENTENCES
    }

    /// A link to a tick.
    pub fn tick_link(&self, tick: usize) -> Part {
        Part::Tick(self.ticks.get(tick).number)
    }
}

/// A link to a node.
pub(super) fn link(node: &NodeRef) -> Part {
    Part::Node(node.clone())
}

/// A key, an expression or a name, to show as code.
pub(super) fn code(text: &str) -> Part {
    Part::Code(text.to_owned())
}

/// A time that is yet to pass, rounded up to hundredths.
pub(super) fn seconds(left: f64) -> Part {
    // Less a hair, so that 0.7500001 isn't 0.76.
    Part::Value(Value::Float(((left * 100.0 - 0.01).ceil() / 100.0).max(0.0)))
}

//! Leaves that always give the same answer.

use regraft_formats::Role;

use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("succeed", Role::Action, "check", |builder| compile(builder, Some(true))).help("Succeeds at once."),
        Kind::new("fail", Role::Action, "x", |builder| compile(builder, Some(false))).help("Fails at once."),
        Kind::new("run_forever", Role::Action, "infinity", |builder| compile(builder, None))
            .help("Runs until something aborts it."),
    ]
}

fn compile(builder: &mut Builder, result: Option<bool>) -> Op {
    if result.is_none() {
        builder.acts();
    }
    builder.outcomes = result.map_or(Outcomes::NEVER, Outcomes::only);
    Constant(result).into()
}

/// With no result, it never finishes.
pub(crate) struct Constant(pub(super) Option<bool>);

impl Behavior for Constant {
    #[inline]
    fn tick<H: Host>(&self, _run: &mut Run<H>, _view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        self.0.map_or(Flow::running(node), Flow::from)
    }
}

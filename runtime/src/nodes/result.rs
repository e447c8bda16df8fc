//! Decorators that change their child's result.

use regraft_formats::Role;

use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("invert", Role::Decorator, "arrows-down-up", |builder| compile(builder, false, true))
            .help("Turns its child's success into failure, and failure into success."),
        Kind::new("force_success", Role::Decorator, "check-square", |builder| compile(builder, true, true))
            .help("Succeeds when its child finishes, whatever the child's result."),
        Kind::new("force_failure", Role::Decorator, "x-square", |builder| compile(builder, false, false))
            .help("Fails when its child finishes, whatever the child's result."),
    ]
}

fn compile(builder: &mut Builder, on_success: bool, on_failure: bool) -> Op {
    let child = builder.child();
    let mapped = |can: bool, result| if can { Outcomes::only(result) } else { Outcomes::NEVER };
    builder.outcomes = mapped(child.success, on_success).or(mapped(child.failure, on_failure));
    MapResult { on_success, on_failure }.into()
}

pub(crate) struct MapResult {
    on_success: bool,
    on_failure: bool,
}

impl Behavior for MapResult {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        match run.tick(view, node + 1, at) {
            Flow::Success => self.on_success.into(),
            Flow::Failure => self.on_failure.into(),
            running @ Flow::Running(_) => running,
        }
    }
}

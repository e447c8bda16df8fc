//! Puts a message in the event stream.

use regraft_formats::{ParamType, Role, Type};

use super::kind::{optional, or_default};
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, Seen, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes};
use crate::{Event, Listen, Value};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("log", Role::Action, "chat-text", compile)
            .label("{message} {value}")
            .help("Reports a message to whoever is listening, and succeeds.")
            .param("message", or_default(Type::String, ""), "What to say.")
            .param("value", optional(ParamType::Expression), "A value to show after it."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    builder.acts();
    builder.outcomes = Outcomes::only(true);
    let (value, ty) = builder.expression("value", None);
    Log([builder.operand("message")].into_iter().chain(ty.map(|_| value.expr)).collect()).into()
}

pub(crate) struct Log(Box<[Expr]>);

impl Behavior for Log {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        run.mind.report(Listen::Notices, || {
            let parts = self.0.iter().map(|part| match part.eval(&view.scope, &mut Seen::default()) {
                Value::String(text) => text.to_string(),
                other => other.to_string(),
            });
            Event::Log { node: view.scope.name(node), message: parts.collect::<Vec<_>>().join(" ").trim().to_owned() }
        });
        Flow::Success
    }
}

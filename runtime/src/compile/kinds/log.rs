//! Puts a message in the event stream.

use regraft_formats::{ParamType, Role, Type};

use super::Kind;
use super::kind::{optional, or_default};
use crate::compile::Builder;
use crate::program::ops::Log;
use crate::program::{Op, Outcomes};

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
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    let value = builder.checked_expression("value", None);
    let mut parts = vec![builder.operand("message")];
    if value.ty.is_some() {
        parts.push(value.condition.expr);
    }
    Op::Log(Log { parts: parts.into() })
}

//! Writes a key.

use regraft_formats::{Category, ParamType, Role};

use super::Kind;
use super::kind::required;
use crate::compile::Builder;
use crate::compile::args::Access;
use crate::program::ops::Set;
use crate::program::{Op, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    let set = Kind::new("set", Role::Action, "pencil-simple-line", compile)
        .category(Category::Blackboard)
        .label("{key} = {value}")
        .help("Writes a value to a key, and succeeds.");
    vec![with_assignment_params(set)]
}

pub(super) fn with_assignment_params(kind: Kind) -> Kind {
    let kind = kind.param("key", required(ParamType::Key), "The key to write.");
    kind.param("value", required(ParamType::Expression), "Its new value.")
}

fn compile(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    Op::Set(assignment(builder))
}

pub(super) fn assignment(builder: &mut Builder) -> Set {
    let (key, ty) = builder.key("key", Access::Write).unzip();
    Set { key: key.unwrap_or_default(), value: builder.expression("value", ty.as_ref()) }
}

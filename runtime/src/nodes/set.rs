//! Writes a key.

use regraft_formats::{Category, ParamType, Role};

use super::kind::required;
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{KeyIndex, NodeIndex, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    let set = Kind::new("set", Role::Action, "pencil-simple-line", compile).category(Category::Blackboard);
    vec![assignment_params(set).label("{key} = {value}").help("Writes a value to a key, and succeeds.")]
}

pub(super) fn assignment_params(kind: Kind) -> Kind {
    kind.param("key", required(ParamType::Key), "The key to write.").param(
        "value",
        required(ParamType::Expression),
        "Its new value.",
    )
}

fn compile(builder: &mut Builder) -> Op {
    builder.acts();
    builder.outcomes = Outcomes::only(true);
    Set::compile(builder).into()
}

pub(crate) struct Set {
    key: KeyIndex,
    value: Box<Expr>,
}

impl Set {
    pub(super) fn compile(builder: &mut Builder) -> Self {
        let (key, ty) = builder.key("key", true).unzip();
        Self { key: key.unwrap_or_default(), value: Box::new(builder.expression("value", ty.as_ref()).0.expr) }
    }
}

impl Behavior for Set {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let value = run.eval(view, &self.value);
        view.scope.write(self.key, value, run.mind, Some(node));
        Flow::Success
    }
}

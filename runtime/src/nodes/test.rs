//! Leaves that test something, and `chance`, which tests the dice.

use regraft_formats::{Category, ParamType, Role, Type};

use super::kind::{or_default, required};
use super::{Behavior, Kind, Op};
use crate::compile::{Builder, Condition};
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes};
use crate::{Refusal, Value};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("condition", Role::Condition, "question", |builder| Test(builder.condition("when")).into())
            .label("{when}")
            .help("Succeeds if the condition is true, and fails if it isn't.")
            .param("when", required(ParamType::Condition), "What must be true."),
        Kind::new("is_empty", Role::Condition, "tray", is_empty)
            .label("{list}")
            .help("Succeeds if the list has no items, and fails if it has.")
            .param("list", required(ParamType::ListKey), "The list or stack."),
        Kind::new("chance", Role::Decorator, "dice-three", chance)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .category(Category::Condition)
            .label("{percent}%")
            .help("Runs its child some of the time, and otherwise fails. It rolls once each time it starts.")
            .param("percent", or_default(Type::Float, 50.0), "How often it runs, from 0 to 100."),
    ]
}

fn is_empty(builder: &mut Builder) -> Op {
    let Some((list, _)) = builder.list_key("list", false) else { return super::nothing() };
    let is_equal = regraft_formats::expression::Operator::Equal;
    let expr = Expr::Binary(is_equal, Box::new([Expr::Key(list), Expr::Const(Value::List(Default::default()))]));
    Test(Box::new(Condition {
        expr,
        reads: Box::new([list]),
        text: format!("is_empty({})", builder.key_name(list)).into(),
    }))
    .into()
}

fn chance(builder: &mut Builder) -> Op {
    builder.outcomes = builder.ranked_child().or(Outcomes::only(false));
    Chance { percent: builder.amount("percent") }.into()
}

pub(crate) struct Test(Box<Condition>);

impl Behavior for Test {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        self.0.test(run, view, node).into()
    }
}

pub(crate) struct Chance {
    percent: Box<Expr>,
}

impl Behavior for Chance {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        if at.is_idle() && run.mind.random.fraction() * 100.0 >= run.eval(view, &self.percent).number() {
            return run.refuse(view, node, Refusal::Chance);
        }
        run.tick(view, node + 1, at)
    }
}

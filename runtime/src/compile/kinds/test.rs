//! Leaves that test something, and `chance`, which tests the dice.

use std::sync::Arc;

use regraft_formats::expression::Operator;
use regraft_formats::{Category, ParamType, Preemption, Role, Type};

use super::kind::{or_default, required};
use super::{Kind, placeholder};
use crate::base::Value;
use crate::compile::Builder;
use crate::compile::args::Access;
use crate::program::ops::{Chance, Test};
use crate::program::{Condition, Expr, Op, Outcome};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("condition", Role::Condition, "question", condition)
            .label("{when}")
            .help("Succeeds if the condition is true, and fails if it isn't.")
            .param("when", required(ParamType::Condition), "What must be true."),
        Kind::new("is_empty", Role::Condition, "tray", is_empty)
            .label("{list}")
            .help("Succeeds if the list has no items, and fails if it has.")
            .param("list", required(ParamType::ListKey), "The list or stack."),
        Kind::new("chance", Role::Decorator, "dice-three", chance)
            .preemption(Preemption::PassesThrough)
            .category(Category::Condition)
            .label("{percent}%")
            .help("Runs its child some of the time, and otherwise fails. It rolls once each time it starts.")
            .param("percent", or_default(Type::Float, 50.0), "How often it runs, from 0 to 100."),
    ]
}

fn condition(builder: &mut Builder) -> Op {
    let every_tick = builder.poll();
    Op::Test(Test { condition: builder.watched_condition("when", &every_tick) })
}

fn is_empty(builder: &mut Builder) -> Op {
    let Some((list, _)) = builder.list_key("list", Access::Read) else { return placeholder() };
    let empty_list = Expr::Const(Value::List(Arc::default()));
    let condition = Condition {
        expr: Expr::Binary(Operator::Equal, Box::new([Expr::Key(list), empty_list])),
        reads: Box::new([list]),
        text: format!("is_empty({})", builder.key_name(list)).into(),
    };
    Op::Test(Test { condition: Box::new(condition) })
}

fn chance(builder: &mut Builder) -> Op {
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::Chance(Chance { percent: builder.amount("percent") })
}

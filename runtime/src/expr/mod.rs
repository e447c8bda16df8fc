//! Type-checked expressions, and what they evaluate to. Evaluation can't fail: every odd case has a stated result.

mod check;
mod functions;
mod key_test;

use std::cmp::Ordering;
use std::sync::Arc;

pub(crate) use check::{Checker, KeyLookup};
pub use functions::{Function, functions};
pub(crate) use key_test::KeyTest;
use regraft_formats::expression::Operator;

use crate::Value;
use crate::engine::{Scope, Seen};
use crate::tree::KeyIndex;

/// How many items of a list take about as long to compare or copy as one node takes to tick.
const ITEMS_PER_NODE: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    Const(Value),
    Key(KeyIndex),
    KeyTest(KeyTest),
    Not(Box<Expr>),
    ToFloat(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Choose(Box<[Expr; 3]>),
    List(Box<[Expr]>),
    Part(Box<Expr>, usize),
    /// A list, an index, and the result when the index is out of range.
    Index(Box<[Expr; 3]>),
    Call(usize, Box<[Expr]>),
}

impl Expr {
    /// Evaluates a bool, adding the keys that it read to `seen`.
    #[inline(always)]
    pub fn test(&self, scope: &Scope, seen: &mut Seen) -> bool {
        match self {
            Self::KeyTest(test) => test.passes(scope, &mut seen.changes),
            _ => self.eval(scope, seen).is_true(),
        }
    }

    /// Evaluates it, adding the keys that it read to `seen`.
    pub fn eval(&self, scope: &Scope, seen: &mut Seen) -> Value {
        match self {
            Self::Const(value) => value.clone(),
            Self::Key(key) => {
                let value = scope.read(*key, &mut seen.changes);
                seen.unpaid = seen.unpaid.saturating_add((value.items().len() / ITEMS_PER_NODE) as u32);
                value
            }
            Self::KeyTest(_) => Value::Bool(self.test(scope, seen)),
            Self::Not(inner) => Value::Bool(!inner.test(scope, seen)),
            Self::ToFloat(inner) => Value::Float(inner.eval(scope, seen).number()),
            Self::Binary(Operator::And, both) => Value::Bool(both[0].test(scope, seen) && both[1].test(scope, seen)),
            Self::Binary(Operator::Or, both) => Value::Bool(both[0].test(scope, seen) || both[1].test(scope, seen)),
            Self::Binary(operator, both) => apply(*operator, &both[0].eval(scope, seen), &both[1].eval(scope, seen)),
            Self::Choose(parts) => parts[if parts[0].test(scope, seen) { 1 } else { 2 }].eval(scope, seen),
            Self::List(items) => Value::List(Arc::new(items.iter().map(|item| item.eval(scope, seen)).collect())),
            Self::Part(vector, index) => {
                Value::Float(vector.eval(scope, seen).parts().get(*index).copied().unwrap_or_default().into())
            }
            Self::Index(parts) => {
                let list = parts[0].eval(scope, seen);
                let index = usize::try_from(parts[1].eval(scope, seen).int()).ok();
                index.and_then(|index| list.items().get(index)).cloned().unwrap_or_else(|| parts[2].eval(scope, seen))
            }
            Self::Call(function, arguments) => {
                let argument =
                    |index| arguments.get(index).map_or_else(Value::default, |it: &Self| it.eval(scope, seen));
                (functions()[*function].eval)(&std::array::from_fn(argument))
            }
        }
    }
}

#[inline]
fn holds(operator: Operator, order: Ordering) -> bool {
    match operator {
        Operator::Equal => order.is_eq(),
        Operator::NotEqual => order.is_ne(),
        Operator::Less => order.is_lt(),
        Operator::LessOrEqual => order.is_le(),
        Operator::Greater => order.is_gt(),
        _ => order.is_ge(),
    }
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Value {
    use Operator::{Add, Divide, Equal, Multiply, NotEqual, Remainder, Subtract};
    let arithmetic = |a: f64, b: f64| match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        _ if b == 0.0 => 0.0,
        Divide => a / b,
        _ => a % b,
    };
    match (operator, left, right) {
        (Equal | NotEqual, ..) => Value::Bool((left == right) == (operator == Equal)),
        (Add, Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_add(*b)),
        (Subtract, Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_sub(*b)),
        (Multiply, Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_mul(*b)),
        (Divide | Remainder, Value::Int(_), Value::Int(0)) => Value::Int(0),
        (Divide, Value::Int(a), Value::Int(b)) => Value::Int(a.saturating_div(*b)),
        (Remainder, Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_rem(*b)),
        (_, Value::Int(a), Value::Int(b)) => Value::Bool(holds(operator, a.cmp(b))),
        (Add | Subtract | Multiply | Divide | Remainder, ..) => match left.parts().len().max(right.parts().len()) {
            0 => Value::float(arithmetic(left.number(), right.number())),
            size => {
                let part =
                    |value: &Value, index| value.parts().get(index).map_or(value.number(), |&part: &f32| part.into());
                Value::vector(size, |index| arithmetic(part(left, index), part(right, index)))
            }
        },
        _ => Value::Bool(left.number().partial_cmp(&right.number()).is_some_and(|order| holds(operator, order))),
    }
}

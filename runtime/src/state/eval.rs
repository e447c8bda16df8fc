//! What expressions evaluate to. Evaluation can't fail: every odd case has a stated result.

use std::cmp::Ordering;
use std::sync::Arc;

use regraft_terms::expression::Operator;

use super::{Evaluator, Scope, time_after};
use crate::base::changes::Changes;
use crate::base::{Value, float};
use crate::program::{Body, Expr, KeyTest, MAX_ARGUMENTS, compares, decode, functions, rough};

/// How many items of a list take about as long to compare or copy as one node takes to tick.
const ITEMS_PER_NODE: usize = 16;

/// What a branch has looked at. If it failed, this is what could let it through next time.
#[derive(Clone, Copy)]
pub(crate) struct Dependencies {
    pub changes: Changes,
    /// When the first cooldown that it met ends.
    pub until: f32,
    /// What going through the lists that it read may have cost, in nodes. The next round of a loop pays for it.
    pub list_work: u32,
}

impl Default for Dependencies {
    #[inline]
    fn default() -> Self {
        Self { changes: 0, until: f32::INFINITY, list_work: 0 }
    }
}

impl Dependencies {
    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self {
            changes: self.changes | other.changes,
            until: self.until.min(other.until),
            list_work: self.list_work.saturating_add(other.list_work),
        }
    }
}

/// What can be asked of an expression, in the scope of one tree instance. Each tells `by` what it has read.
pub(crate) trait Evaluate {
    /// The value of a bool.
    fn test(&self, scope: &Scope, by: &mut impl Evaluator) -> bool;
    fn eval(&self, scope: &Scope, by: &mut impl Evaluator) -> Value;
}

impl Evaluate for KeyTest {
    #[inline(always)]
    fn test(&self, scope: &Scope, by: &mut impl Evaluator) -> bool {
        by.note_key(scope, self.key);
        self.passes(scope.read_word(self.key, &mut by.dependencies().changes))
    }

    fn eval(&self, scope: &Scope, by: &mut impl Evaluator) -> Value {
        Value::Bool(self.test(scope, by))
    }
}

impl Evaluate for Expr {
    #[inline(always)]
    fn test(&self, scope: &Scope, by: &mut impl Evaluator) -> bool {
        match self {
            Self::KeyTest(test) => test.test(scope, by),
            _ => test_compound(self, scope, by),
        }
    }

    fn eval(&self, scope: &Scope, by: &mut impl Evaluator) -> Value {
        match self {
            Self::Const(value) => value.clone(),
            Self::Key(key) => {
                by.note_key(scope, *key);
                let value = scope.read(*key, &mut by.dependencies().changes);
                let read = by.dependencies();
                read.list_work = read.list_work.saturating_add((value.items().len() / ITEMS_PER_NODE) as u32);
                value
            }
            Self::KeyTest(test) => test.eval(scope, by),
            Self::Not(inner) => Value::Bool(!inner.test(scope, by)),
            Self::ToFloat(inner) => Value::Float(inner.eval(scope, by).number()),
            Self::Binary(Operator::And, both) => Value::Bool(both[0].test(scope, by) && both[1].test(scope, by)),
            Self::Binary(Operator::Or, both) => Value::Bool(both[0].test(scope, by) || both[1].test(scope, by)),
            Self::Binary(operator, both) => {
                let left = both[0].eval(scope, by);
                let right = both[1].eval(scope, by);
                apply_with_nans(*operator, &left, &right)
            }
            Self::Choose(parts) => parts[if parts[0].test(scope, by) { 1 } else { 2 }].eval(scope, by),
            Self::List(items) => Value::List(Arc::new(items.iter().map(|item| item.eval(scope, by)).collect())),
            Self::Part(vector, index) => {
                Value::Float(float::widen(vector.eval(scope, by).parts().get(*index).copied().unwrap_or_default()))
            }
            Self::Index(parts) => {
                let list = parts[0].eval(scope, by);
                let index = usize::try_from(parts[1].eval(scope, by).int()).ok();
                index.and_then(|index| list.items().get(index)).cloned().unwrap_or_else(|| parts[2].eval(scope, by))
            }
            Self::Call(function, arguments) => {
                let Body::Pure(body) = functions()[*function].body else { return Value::default() };
                let arguments = eval_all(arguments, scope, by);
                let result = body(&arguments);
                if arguments.iter().any(is_nan) { result.spoiled() } else { result }
            }
            Self::Stored(first, encoding) => decode(*encoding, |index| scope.words[*first as usize + index].get()),
            Self::Time | Self::Me | Self::Random(_) | Self::Game(..) | Self::Due(..) | Self::Polled(_) => {
                eval_beyond_keys(self, scope, by)
            }
        }
    }
}

/// As [`Evaluate::test`], with no [`Value`] made for what guards mostly are: comparisons that are joined by `&&`.
fn test_compound(expr: &Expr, scope: &Scope, by: &mut impl Evaluator) -> bool {
    match expr {
        Expr::Not(inner) => !inner.test(scope, by),
        Expr::Binary(Operator::And, both) => both[0].test(scope, by) && both[1].test(scope, by),
        Expr::Binary(Operator::Or, both) => both[0].test(scope, by) || both[1].test(scope, by),
        Expr::Binary(operator, both)
            if compares(*operator)
                && let Some(left) = rough_operand(&both[0], scope, by)
                && let Some(right) = rough_operand(&both[1], scope, by)
                // If they look equal, only their exact values can tell.
                && let Some(order) = left.partial_cmp(&right).filter(|order| order.is_ne()) =>
        {
            holds(*operator, order)
        }
        _ => expr.eval(scope, by).is_true(),
    }
}

/// The [`rough`] value of a number that is a literal, or an agent's key.
#[inline(always)]
fn rough_operand(expr: &Expr, scope: &Scope, by: &mut impl Evaluator) -> Option<f32> {
    if let Expr::Const(Value::Float(number)) = expr {
        return Some(*number as f32);
    }
    let key = expr.key()?;
    let (encoding, word) = scope.first_word(key).filter(|(encoding, _)| encoding.is_scalar())?;
    by.note_key(scope, key);
    by.dependencies().changes |= scope.change_bit(key);
    Some(rough(encoding, word))
}

/// The values of `arguments`, padded to `N`.
#[inline]
fn eval_all<const N: usize>(arguments: &[Expr], scope: &Scope, by: &mut impl Evaluator) -> [Value; N] {
    std::array::from_fn(|index| arguments.get(index).map_or_else(Value::default, |given| given.eval(scope, by)))
}

/// The expressions that need the agent or the game. They are kept apart, so that the others need little stack.
#[inline(never)]
fn eval_beyond_keys(expr: &Expr, scope: &Scope, by: &mut impl Evaluator) -> Value {
    match expr {
        Expr::Me => Value::Entity(by.entity()),
        Expr::Random(bounds) => {
            let [one, other] = eval_all(&bounds[..], scope, by);
            between(&one, &other, by.roll(scope))
        }
        Expr::Game(function, arguments) => {
            let values: [_; MAX_ARGUMENTS] = eval_all(arguments, scope, by);
            by.ask_game(function, &values[..arguments.len()], scope)
        }
        Expr::Due(operator, closing_speed, both) => {
            let [left, right] = eval_all(&both[..], scope, by);
            let seconds = (right.number() - left.number()) / closing_speed;
            if seconds >= 0.0 {
                // It may come a hair early, and then asks again.
                by.wake_at(time_after(by.clock(), seconds) - 1e-6);
            }
            apply_with_nans(*operator, &left, &right)
        }
        Expr::Polled(both) => {
            let [value, seconds] = eval_all(&both[..], scope, by);
            by.wake_at(time_after(by.clock(), seconds.number()));
            value
        }
        _ => Value::Float(by.clock()),
    }
}

/// The number that is a `fraction` of the way through the range between two bounds. Ints include both.
fn between(one: &Value, other: &Value, fraction: f64) -> Value {
    let (&Value::Int(one), &Value::Int(other)) = (one, other) else {
        return Value::float(one.number() * (1.0 - fraction) + other.number() * fraction);
    };
    let span = one.abs_diff(other);
    let offset = ((span as f64 + 1.0) * fraction) as u64;
    Value::Int(one.min(other).saturating_add_unsigned(offset.min(span)))
}

/// As [`apply`], for sides of which one may be a NaN.
#[inline(always)]
fn apply_with_nans(operator: Operator, left: &Value, right: &Value) -> Value {
    match apply(operator, left, right) {
        result if !(is_nan(left) || is_nan(right)) => result,
        Value::Bool(_) => Value::Bool(false),
        result => result.spoiled(),
    }
}

/// Whether it is a float or a vector with a NaN, which passes no comparison.
#[inline]
fn is_nan(value: &Value) -> bool {
    !matches!(value, Value::List(_)) && value.has_nan()
}

/// Whether a comparing `operator` is true of two numbers in this `order`.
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

/// Ints saturate, and dividing by 0 gives 0.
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

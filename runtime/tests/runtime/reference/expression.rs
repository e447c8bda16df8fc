//! Evaluates arguments, as far as the random trees use expressions. `expressions.rs` tests the rest of the language.

use regraft::Value;
use regraft_formats::expression::{Expression, Operator, Syntax, parse};
use serde_json::Value as Json;

use super::tree::Tree;

/// The value of an expression, a `{"key": …}` or a literal.
pub fn evaluate(argument: &Json, tree: &Tree) -> Value {
    match argument {
        Json::String(text) => value_of(&parse(text).unwrap(), tree),
        Json::Object(fields) if let Some(text) = fields.get("expr") => evaluate(text, tree),
        Json::Object(fields) => tree.read(fields["key"].as_str().unwrap()),
        literal => Value::from_json(literal).unwrap(),
    }
}

pub fn as_number(value: &Value) -> f64 {
    match *value {
        Value::Int(number) => number as f64,
        Value::Float(number) => number,
        _ => panic!("{value} isn't a number"),
    }
}

fn value_of(expression: &Expression, tree: &Tree) -> Value {
    match &expression.syntax {
        Syntax::Int(number) => Value::Int(*number),
        Syntax::Float(number) => Value::Float(*number),
        Syntax::Name(key) => tree.read(key),
        Syntax::List(items) => Value::List(items.iter().map(|item| value_of(item, tree)).collect::<Vec<_>>().into()),
        Syntax::Not(operand) => Value::Bool(value_of(operand, tree) == Value::Bool(false)),
        Syntax::Binary(operator, sides) => apply(*operator, &value_of(&sides[0], tree), &value_of(&sides[1], tree)),
        other => panic!("the interpreter can't evaluate {other:?}"),
    }
}

fn apply(operator: Operator, left: &Value, right: &Value) -> Value {
    match (operator, left, right) {
        (Operator::And, Value::Bool(left), Value::Bool(right)) => Value::Bool(*left && *right),
        (Operator::Or, Value::Bool(left), Value::Bool(right)) => Value::Bool(*left || *right),
        (Operator::Add, Value::Int(left), Value::Int(right)) => Value::Int(left + right),
        (Operator::Remainder, Value::Int(left), Value::Int(right)) => Value::Int(left % right),
        (Operator::Subtract, Value::Float(left), Value::Float(right)) => Value::Float(left - right),
        _ => Value::Bool(compare(operator, as_number(left), as_number(right))),
    }
}

fn compare(operator: Operator, left: f64, right: f64) -> bool {
    match operator {
        Operator::Equal => left == right,
        Operator::NotEqual => left != right,
        Operator::Less => left < right,
        Operator::LessOrEqual => left <= right,
        Operator::Greater => left > right,
        Operator::GreaterOrEqual => left >= right,
        _ => panic!("the interpreter can't evaluate {left} {operator} {right}"),
    }
}

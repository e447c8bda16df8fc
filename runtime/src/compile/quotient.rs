//! When a division of ints keeps its fraction, and when losing it is probably a mistake.

use regraft_formats::expression::Operator::{Add, Divide, Multiply, Subtract};

use crate::base::{Complaint, Value};
use crate::program::{Expr, functions};

/// The operands of an int `expr` whose fractions would show in its result. Those of `%` and of an index don't.
fn operands(expr: &Expr) -> &[Expr] {
    match expr {
        Expr::Binary(Add | Subtract | Multiply | Divide, both) => &both[..],
        Expr::Choose(parts) => &parts[1..],
        Expr::Call(function, arguments) if functions()[*function].keeps_fractions() => arguments,
        _ => &[],
    }
}

/// Whether an int `expr` would have a fraction, if its divisions kept theirs.
pub(super) fn has_quotient(expr: &Expr) -> bool {
    matches!(expr, Expr::Binary(Divide, _)) || operands(expr).iter().any(has_quotient)
}

/// An int `expr` as a float, with the fraction of each quotient in it.
pub(super) fn to_float(expr: Expr) -> Expr {
    match expr {
        Expr::Const(whole) => Expr::Const(Value::Float(whole.number())),
        // A wait of `random(1, 3)` seconds may be 1.4.
        Expr::Random(bounds) => Expr::Random(Box::new(bounds.map(to_float))),
        _ if !has_quotient(&expr) => Expr::ToFloat(Box::new(expr)),
        Expr::Binary(Multiply, both) => multiply_first(both.map(to_float)),
        Expr::Binary(operator, both) => Expr::Binary(operator, Box::new(both.map(to_float))),
        Expr::Call(function, arguments) => Expr::Call(function, arguments.into_iter().map(to_float).collect()),
        Expr::Choose(parts) => {
            let [test, then, otherwise] = *parts;
            Expr::Choose(Box::new([test, to_float(then), to_float(otherwise)]))
        }
        other => Expr::ToFloat(Box::new(other)),
    }
}

/// `a / b * c` as `a * c / b`, which is exact where the result is whole: 55 / 100 * 100 is a little over 55.
fn multiply_first(factors: [Expr; 2]) -> Expr {
    match factors {
        [Expr::Binary(Divide, parts), factor] | [factor, Expr::Binary(Divide, parts)] => {
            let [top, bottom] = *parts;
            Expr::Binary(Divide, Box::new([Expr::Binary(Multiply, Box::new([top, factor])), bottom]))
        }
        factors => Expr::Binary(Multiply, Box::new(factors)),
    }
}

/// A warning about an `expr` that stays an int, if it drops a fraction that the designer seems to count on.
pub(super) fn doubtful_cut(expr: &Expr) -> Option<Complaint> {
    let Expr::Binary(operator, both) = expr else { return operands(expr).iter().find_map(doubtful_cut) };
    // `gold / 10 * 10` rounds down on purpose.
    let is_scaled_up =
        |quotient: &Expr, factor: &Expr| matches!(quotient, Expr::Binary(Divide, parts) if parts[1] != *factor);
    match (operator, &**both) {
        (Multiply, [left, right]) if is_scaled_up(left, right) || is_scaled_up(right, left) => Some(Complaint::new(
            "a quotient of ints loses its fraction here, before it is multiplied",
            "multiply first, as in `hp * 100 / max_hp`, or wrap it all in `round(…)`",
        )),
        (Divide, [Expr::Const(Value::Int(top)), Expr::Const(Value::Int(bottom))])
            if top.checked_rem(*bottom).unwrap_or(0) != 0 =>
        {
            let message = format!("{top} / {bottom} is {} here, because it is an int", top / bottom);
            Some(Complaint::new(message, "use a float key, or wrap it all in `round(…)`"))
        }
        _ => operands(expr).iter().find_map(doubtful_cut),
    }
}

//! Keys give notice when they change, but the clock and the game's functions don't. This makes an expression that is
//! watched say when it must be looked at again.

use regraft_formats::expression::Operator;

use super::Builder;
use crate::base::Value;
use crate::program::Expr;

impl Builder<'_, '_> {
    /// The node's `poll`, or in a kind that has none, every tick.
    pub fn poll(&mut self) -> Expr {
        if !self.description.traits.polls {
            return Expr::Const(Value::Float(0.0));
        }
        let poll = self.newer_param("poll", Builder::amount);
        self.forbid_dice(&["args", "poll"], &poll);
        *poll
    }

    /// Refuses `random` in an expression that is read again and again, where each look would be another roll.
    pub fn forbid_dice(&mut self, field: &[&str], expr: &Expr) {
        if expr.has(&|part| matches!(part, Expr::Random(_))) {
            let message = "`random` can't be used here, because this is read again and again";
            self.error(field, message, "use a Chance node, or set a key to it first");
        }
    }
}

/// Makes `expr` wake its node. What can't be foreseen does so after `poll` seconds.
pub(super) fn add_wakes(expr: &mut Expr, poll: &Expr) {
    add_wakes_for(expr, poll, true);
}

fn add_wakes_for(expr: &mut Expr, poll: &Expr, polls_clock: bool) {
    let closing_speed = closing_speed(expr);
    for part in expr.parts_mut() {
        add_wakes_for(part, poll, polls_clock && closing_speed.is_none());
    }
    *expr = match (std::mem::replace(expr, Expr::Time), closing_speed) {
        (Expr::Binary(operator, both), Some(speed)) => Expr::Due(operator, speed, both),
        (Expr::Time, _) if !polls_clock => Expr::Time,
        (unforeseen @ (Expr::Time | Expr::Game(..)), _) => Expr::Polled(Box::new([unforeseen, poll.clone()])),
        (other, _) => other,
    };
}

/// For a comparison whose sides move steadily with the clock, how fast the left gains on the right.
fn closing_speed(expr: &Expr) -> Option<f64> {
    use Operator::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let Expr::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, both) = expr else { return None };
    Some(speed(&both[0])? - speed(&both[1])?).filter(|speed| speed.is_normal())
}

/// How much a number grows in a second. None if it doesn't do so steadily.
fn speed(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Time => Some(1.0),
        _ if !expr.has(&|part| matches!(part, Expr::Time)) => Some(0.0),
        Expr::Binary(operator, both) => match (operator, &**both) {
            (Operator::Add, [left, right]) => Some(speed(left)? + speed(right)?),
            (Operator::Subtract, [left, right]) => Some(speed(left)? - speed(right)?),
            (Operator::Multiply, [moving, Expr::Const(factor)] | [Expr::Const(factor), moving]) => {
                Some(speed(moving)? * factor.number())
            }
            (Operator::Divide, [moving, Expr::Const(divisor)]) => Some(speed(moving)? / divisor.number()),
            _ => None,
        },
        _ => None,
    }
}

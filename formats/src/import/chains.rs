//! BehaviorTree.CPP's chains of comparisons: `a < b <= c` means `a < b && b <= c`.

use super::script::opposite;
use crate::expression::{Expression, Operator, Syntax};

/// A chain copies its inner operands, so chains within chains could grow without end.
const MAX_PARTS: usize = 10_000;

/// `expression` with each chain spelt out. `text` is what it was parsed from. None if it grows too large.
pub(super) fn unchained(expression: &Expression, text: &str) -> Option<Expression> {
    let part = |part| unchained(part, text);
    let syntax = match &expression.syntax {
        _ if is_comparison(expression) => return spelt_out(expression, text),
        Syntax::Not(inner) => Syntax::Not(Box::new(part(inner)?)),
        Syntax::Negate(inner) => Syntax::Negate(Box::new(part(inner)?)),
        Syntax::Binary(operator, parts) => Syntax::Binary(*operator, Box::new([part(&parts[0])?, part(&parts[1])?])),
        Syntax::Choose(parts) => Syntax::Choose(Box::new([part(&parts[0])?, part(&parts[1])?, part(&parts[2])?])),
        other => other.clone(),
    };
    Some(Expression { syntax, span: expression.span.clone() })
}

fn is_comparison(expression: &Expression) -> bool {
    matches!(expression.syntax, Syntax::Binary(operator, _) if opposite(operator).is_some())
}

fn size(expression: &Expression) -> usize {
    1 + expression.parts().iter().map(size).sum::<usize>()
}

fn spelt_out(comparison: &Expression, text: &str) -> Option<Expression> {
    let mut chain = Chain::default();
    chain.add(comparison, text);
    let operands: Vec<Expression> =
        chain.operands.iter().map(|operand| unchained(operand, text)).collect::<Option<_>>()?;
    if operands.iter().map(size).sum::<usize>() > MAX_PARTS {
        return None;
    }
    // These have no place in the text, so they are never taken for an `&&` that was written without brackets.
    let binary =
        |operator, left, right| Expression { syntax: Syntax::Binary(operator, Box::new([left, right])), span: 0..0 };
    let pairs = chain.operators.iter().zip(operands.windows(2));
    let links = pairs.map(|(&operator, pair)| binary(operator, pair[0].clone(), pair[1].clone()));
    links.reduce(|all, link| binary(Operator::And, all, link))
}

/// Comparisons with no brackets between them, from left to right.
#[derive(Default)]
struct Chain<'a> {
    operands: Vec<&'a Expression>,
    operators: Vec<Operator>,
}

impl<'a> Chain<'a> {
    fn add(&mut self, comparison: &'a Expression, text: &str) {
        let Syntax::Binary(operator, operands) = &comparison.syntax else { return };
        let [left, right] = &**operands;
        // A span leaves out the brackets around it.
        let is_left_bracketed = text.get(left.span.end..right.span.start).is_some_and(|gap| gap.contains(')'));
        let is_right_bracketed = right.span.end < comparison.span.end;
        self.add_operand(left, is_left_bracketed, text);
        self.operators.push(*operator);
        self.add_operand(right, is_right_bracketed, text);
    }

    fn add_operand(&mut self, operand: &'a Expression, is_bracketed: bool, text: &str) {
        if is_comparison(operand) && !is_bracketed {
            self.add(operand, text);
        } else {
            self.operands.push(operand);
        }
    }
}

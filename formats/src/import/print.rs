//! Writes a foreign expression in our language, whose types are stricter.

use super::script::{opposite, quoted};
use crate::Type;
use crate::expression::{Expression, Operator, Syntax};

/// The precedence of `a ? b : c`, which is below every operator's.
const LOOSEST: u8 = 0;
/// The precedence of what never needs brackets.
const TIGHTEST: u8 = u8::MAX;

/// Writes `expression` so that it has the `wanted` type. None if our types don't allow that.
pub(super) fn print(
    expression: &Expression,
    wanted: Option<&Type>,
    type_of_key: &dyn Fn(&str) -> Type,
) -> Option<String> {
    let printer = Printer { type_of_key };
    let printed = match wanted {
        Some(wanted) => printer.print_as(expression, wanted)?,
        None => printer.print(expression)?,
    };
    Some(printed.text)
}

struct Printed {
    text: String,
    ty: Type,
    /// That of its outermost operator.
    precedence: u8,
}

impl Printed {
    fn atom(text: String, ty: Type) -> Self {
        Self { text, ty, precedence: TIGHTEST }
    }

    /// Its text, in brackets if its precedence is below `precedence`.
    fn operand(&self, precedence: u8) -> String {
        if self.precedence < precedence { format!("({})", self.text) } else { self.text.clone() }
    }

    /// `source` is the expression that this was printed from.
    fn convert(self, source: &Expression, wanted: &Type) -> Option<Self> {
        match (wanted, &source.syntax) {
            _ if wanted.accepts(&self.ty) => Some(self),
            (Type::String, Syntax::Bool(_) | Syntax::Int(_) | Syntax::Float(_)) => {
                Some(Self::atom(quoted(&self.text), Type::String))
            }
            (Type::Bool, _) if is_number(&self.ty) => {
                let precedence = Operator::NotEqual.precedence();
                Some(Self { text: format!("{} != 0", self.operand(precedence + 1)), ty: Type::Bool, precedence })
            }
            (Type::Bool, _) if self.ty == Type::Entity => {
                Some(Self::atom(format!("is_set({})", self.text), Type::Bool))
            }
            _ => None,
        }
    }
}

fn is_number(ty: &Type) -> bool {
    Type::Float.accepts(ty)
}

/// Two values that both fit `ty`.
struct Pair {
    left: Printed,
    right: Printed,
    ty: Type,
}

struct Printer<'a> {
    type_of_key: &'a dyn Fn(&str) -> Type,
}

impl Printer<'_> {
    fn print_as(&self, expression: &Expression, wanted: &Type) -> Option<Printed> {
        self.print(expression)?.convert(expression, wanted)
    }

    fn print(&self, expression: &Expression) -> Option<Printed> {
        let atom = |ty| Some(Printed::atom(expression.to_string(), ty));
        match &expression.syntax {
            Syntax::Bool(_) => atom(Type::Bool),
            Syntax::Int(_) => atom(Type::Int),
            Syntax::Float(_) => atom(Type::Float),
            Syntax::Name(name) => atom((self.type_of_key)(name)),
            Syntax::String(text) => Some(Printed::atom(quoted(text), Type::String)),
            Syntax::Not(inner) => self.print_not(inner),
            Syntax::Negate(inner) => {
                let inner = self.print(inner).filter(|inner| is_number(&inner.ty))?;
                Some(Printed::atom(format!("-{}", inner.operand(TIGHTEST)), inner.ty))
            }
            Syntax::Binary(operator, operands) => self.print_binary(*operator, operands),
            Syntax::Choose(parts) => {
                let [test, then, otherwise] = &**parts;
                let test = self.print_as(test, &Type::Bool)?.operand(LOOSEST + 1);
                let Pair { left, right, ty } = self.print_pair(then, otherwise)?;
                Some(Printed { text: format!("{test} ? {} : {}", left.text, right.text), ty, precedence: LOOSEST })
            }
            _ => None,
        }
    }

    /// Writes `!!a` as `a`, and `!(a < b)` as `a >= b`.
    fn print_not(&self, inner: &Expression) -> Option<Printed> {
        match &inner.syntax {
            Syntax::Not(innermost) => self.print_as(innermost, &Type::Bool),
            Syntax::Binary(operator, operands) if let Some(opposite) = opposite(*operator) => {
                self.print_binary(opposite, operands)
            }
            _ => Some(Printed::atom(format!("!{}", self.print_as(inner, &Type::Bool)?.operand(TIGHTEST)), Type::Bool)),
        }
    }

    fn print_pair(&self, left_source: &Expression, right_source: &Expression) -> Option<Pair> {
        let left = self.print(left_source)?;
        let right = self.print(right_source)?;
        let ty =
            if right.ty.accepts(&left.ty) || right.ty == Type::String { right.ty.clone() } else { left.ty.clone() };
        // `a == b == 6` is a chain of comparisons there, not a bool against a number.
        if ty == Type::Bool && right.ty != Type::Bool && !matches!(right.text.as_str(), "0" | "1") {
            return None;
        }
        Some(Pair { left: left.convert(left_source, &ty)?, right: right.convert(right_source, &ty)?, ty })
    }

    fn print_binary(&self, operator: Operator, [left, right]: &[Expression; 2]) -> Option<Printed> {
        let Pair { mut left, right, mut ty } = match operator {
            Operator::And | Operator::Or => Pair {
                left: self.print_as(left, &Type::Bool)?,
                right: self.print_as(right, &Type::Bool)?,
                ty: Type::Bool,
            },
            Operator::Equal | Operator::NotEqual => self.print_pair(left, right)?,
            _ => self.print_pair(left, right).filter(|pair| is_number(&pair.ty))?,
        };
        let is_comparison = opposite(operator).is_some();
        if is_comparison {
            ty = Type::Bool;
        }
        // Every one of these languages keeps a division's fraction.
        if operator == Operator::Divide && ty == Type::Int {
            left = Printed::atom(format!("float({})", left.text), Type::Float);
            ty = Type::Float;
        }
        let precedence = operator.precedence();
        let text = format!("{} {operator} {}", left.operand(precedence), right.operand(precedence + 1));
        Some(Printed { text, ty, precedence })
    }
}

//! Writes a foreign expression in our language, whose types are stricter.

use super::script::{Language, as_number, opposite, quoted, untyped_text};
use super::types::fit;
use crate::expression::{Expression, Operator, Syntax};
use crate::{Json, Type};

/// The precedence of `a ? b : c`, which is below every operator's.
const LOOSEST: u8 = 0;
/// The precedence of what never needs brackets.
const TIGHTEST: u8 = u8::MAX;
/// BehaviorTree.CPP takes two numbers as equal if they differ by no more than this, a 32-bit float's epsilon.
const TOLERANCE: &str = "1.1920929e-7";

pub(super) struct Printed {
    pub text: String,
    /// Where it may not mean what its source meant.
    pub warnings: Vec<String>,
    ty: Type,
    /// That of its outermost operator.
    precedence: u8,
}

impl Printed {
    fn atom(text: String, ty: Type) -> Self {
        Self::made_of([], text, ty, TIGHTEST)
    }

    /// It keeps the warnings of its `parts`.
    fn made_of<const N: usize>(parts: [&Self; N], text: String, ty: Type, precedence: u8) -> Self {
        Self { text, warnings: parts.iter().flat_map(|part| part.warnings.clone()).collect(), ty, precedence }
    }

    /// Its text, in brackets if its precedence is below `precedence`.
    fn operand(&self, precedence: u8) -> String {
        if self.precedence < precedence { format!("({})", self.text) } else { self.text.clone() }
    }

    fn warned(mut self, warning: String) -> Self {
        self.warnings.push(warning);
        self
    }
}

fn is_number(ty: &Type) -> bool {
    Type::Float.accepts(ty)
}

/// The value of a number or a bool that is written out.
fn constant(expression: &Expression) -> Option<f64> {
    match &expression.syntax {
        Syntax::Bool(value) => Some(f64::from(*value)),
        Syntax::Int(value) => Some(*value as f64),
        Syntax::Float(value) => Some(*value),
        Syntax::Negate(inner) => constant(inner).map(|value| -value),
        _ => None,
    }
}

fn json_text(json: &Json) -> String {
    match json {
        Json::String(text) => quoted(text),
        Json::Array(items) => format!("[{}]", items.iter().map(json_text).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

/// `text` as a literal of this type, if it can be read as one.
fn read_as(text: &str, ty: &Type) -> Option<Printed> {
    let json = fit(&text.into(), ty).or_else(|| fit(&as_number(text)?.into(), ty))?;
    // A whole number is written as an int, and a division must know that.
    let ty = if json.is_i64() { Type::Int } else { ty.clone() };
    Some(Printed::atom(json_text(&json), ty))
}

pub(super) struct Printer<'a> {
    pub language: Language,
    pub type_of_key: &'a dyn Fn(&str) -> Type,
}

impl Printer<'_> {
    /// Writes `expression` so that it has the `wanted` type. None if our types don't allow that.
    pub fn print_as(&self, expression: &Expression, wanted: &Type) -> Option<Printed> {
        let printed = self.print(expression)?;
        if let Some(converted) = self.convert(&printed, expression, wanted) {
            return Some(converted);
        }
        match (wanted, &expression.syntax) {
            (Type::Bool, _) => self.as_test(&printed),
            (_, Syntax::Choose(parts)) => {
                self.choice(&parts[0], [self.print_as(&parts[1], wanted)?, self.print_as(&parts[2], wanted)?], wanted)
            }
            _ => None,
        }
    }

    /// Writes `expression` with the type that it has by itself.
    pub fn print(&self, expression: &Expression) -> Option<Printed> {
        if let Some(text) = untyped_text(expression) {
            let own_type = [Type::Int, Type::Float, Type::Bool].into_iter().find(|ty| fit(&text.into(), ty).is_some());
            return read_as(text, &own_type.unwrap_or(Type::String));
        }
        let atom = |ty| Some(Printed::atom(expression.to_string(), ty));
        match &expression.syntax {
            Syntax::Bool(_) => atom(Type::Bool),
            Syntax::Int(_) => atom(Type::Int),
            Syntax::Float(_) => atom(Type::Float),
            Syntax::Name(name) => atom((self.type_of_key)(name)),
            Syntax::String(text) => Some(Printed::atom(quoted(text), Type::String)),
            Syntax::Not(inner) => self.print_not(inner),
            Syntax::Negate(inner) => {
                let inner = self.print_as(inner, &Type::Float)?;
                Some(Printed::made_of([&inner], format!("-{}", inner.operand(TIGHTEST)), inner.ty.clone(), TIGHTEST))
            }
            Syntax::Binary(operator, operands) => self.print_binary(*operator, operands),
            Syntax::Choose(parts) => {
                let (branches, ty) = self.print_pair(&parts[1], &parts[2], false)?;
                self.choice(&parts[0], branches, &ty)
            }
            _ => None,
        }
    }

    /// The same value in the `wanted` type, or in one that it accepts. `source` is what it was printed from.
    fn convert(&self, printed: &Printed, source: &Expression, wanted: &Type) -> Option<Printed> {
        if let Some(text) = untyped_text(source) {
            return read_as(text, wanted);
        }
        if wanted.accepts(&printed.ty) {
            return Some(Printed::made_of([printed], printed.text.clone(), printed.ty.clone(), printed.precedence));
        }
        let converted = match (&source.syntax, constant(source)) {
            (Syntax::String(text), _) if self.language == Language::BehaviorTreeCpp && wanted.item().is_none() => {
                return read_as(text, wanted);
            }
            (_, Some(_)) if *wanted == Type::String => {
                let warning = format!("`{}` is text here, since it meets text", printed.text);
                return Some(Printed::atom(quoted(&printed.text), Type::String).warned(warning));
            }
            (_, Some(value)) if wanted.item().is_none() => read_as(&value.to_string(), wanted)?,
            _ if printed.ty == Type::Bool && is_number(wanted) => {
                Printed::made_of([printed], format!("{} ? 1 : 0", printed.operand(LOOSEST + 1)), Type::Int, LOOSEST)
            }
            _ => return None,
        };
        let mixes_bools = (printed.ty == Type::Bool) != (*wanted == Type::Bool);
        Some(if mixes_bools { self.unlike_lua(converted, "a bool is no number, and 0 is true") } else { converted })
    }

    fn as_test(&self, value: &Printed) -> Option<Printed> {
        if value.ty == Type::Entity {
            return Some(Printed::made_of([value], format!("is_set({})", value.text), Type::Bool, TIGHTEST));
        }
        let precedence = Operator::NotEqual.precedence();
        let test = Printed::made_of([value], format!("{} != 0", value.operand(precedence + 1)), Type::Bool, precedence);
        is_number(&value.ty).then(|| self.unlike_lua(test, "0 is true"))
    }

    fn unlike_lua(&self, printed: Printed, rule: &str) -> Printed {
        match self.language {
            Language::LuaOrJavaScript => printed.warned(format!("this follows JavaScript: in Lua, {rule}")),
            Language::BehaviorTreeCpp => printed,
        }
    }

    fn choice(&self, test: &Expression, [then, otherwise]: [Printed; 2], ty: &Type) -> Option<Printed> {
        let test = self.print_as(test, &Type::Bool)?;
        let text = format!("{} ? {} : {}", test.operand(LOOSEST + 1), then.text, otherwise.text);
        let ty = if then.ty == otherwise.ty { &then.ty } else { ty };
        Some(Printed::made_of([&test, &then, &otherwise], text, ty.clone(), LOOSEST))
    }

    /// Writes `!!a` as `a`, and `!(a < b)` as `a >= b`.
    fn print_not(&self, inner: &Expression) -> Option<Printed> {
        match &inner.syntax {
            Syntax::Not(innermost) => self.print_as(innermost, &Type::Bool),
            Syntax::Binary(operator, operands) if let Some(opposite) = opposite(*operator) => {
                self.print_binary(opposite, operands)
            }
            _ => {
                let inner = self.print_as(inner, &Type::Bool)?;
                Some(Printed::made_of([&inner], format!("!{}", inner.operand(TIGHTEST)), Type::Bool, TIGHTEST))
            }
        }
    }

    /// Two values, in the first type that holds both.
    fn print_pair(&self, left: &Expression, right: &Expression, as_numbers: bool) -> Option<([Printed; 2], Type)> {
        let printed = [self.print(left)?, self.print(right)?];
        let mut types = if printed[0].ty == printed[1].ty && printed[0].ty != Type::Bool {
            vec![printed[0].ty.clone()]
        } else if printed.iter().any(|value| value.ty == Type::Bool) {
            vec![Type::Bool, Type::Int, Type::Float, Type::String]
        } else {
            vec![Type::Int, Type::Float, printed[0].ty.clone(), printed[1].ty.clone()]
        };
        types.retain(|ty| !as_numbers || is_number(ty));
        types
            .into_iter()
            .find_map(|ty| Some(([self.convert(&printed[0], left, &ty)?, self.convert(&printed[1], right, &ty)?], ty)))
    }

    fn print_binary(&self, operator: Operator, [left, right]: &[Expression; 2]) -> Option<Printed> {
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let ([mut left, right], mut ty) = match operator {
            Operator::And | Operator::Or => {
                ([self.print_as(left, &Type::Bool)?, self.print_as(right, &Type::Bool)?], Type::Bool)
            }
            _ => self.print_pair(left, right, !is_equality)?,
        };
        if is_equality && ty == Type::Float && self.language == Language::BehaviorTreeCpp {
            return Some(nearly_equal(&left, &right, operator == Operator::Equal));
        }
        // Every one of these languages keeps a division's fraction.
        if operator == Operator::Divide && left.ty == Type::Int && right.ty == Type::Int {
            left = Printed::made_of([&left], format!("float({})", left.text), Type::Float, TIGHTEST);
            ty = Type::Float;
        }
        if opposite(operator).is_some() {
            ty = Type::Bool;
        }
        let precedence = operator.precedence();
        let text = format!("{} {operator} {}", left.operand(precedence), right.operand(precedence + 1));
        let printed = Printed::made_of([&left, &right], text, ty, precedence);
        if operator == Operator::Remainder {
            return Some(self.unlike_lua(printed, "`%` takes the sign of its right side"));
        }
        Some(printed)
    }
}

fn nearly_equal(left: &Printed, right: &Printed, wants_equal: bool) -> Printed {
    let minus = Operator::Subtract.precedence();
    let operator = if wants_equal { Operator::LessOrEqual } else { Operator::Greater };
    let text = format!("abs({} - {}) {operator} {TOLERANCE}", left.operand(minus), right.operand(minus + 1));
    Printed::made_of([left, right], text, Type::Bool, operator.precedence())
}

//! Other runtimes' scripts: BehaviorTree.CPP's own language, and the Lua and JavaScript of behavior3lua's family.

use crate::Type;
use crate::expression::{self, Expression, Operator, Syntax};

/// Spellings that we write otherwise, longest first.
const RESPELT: [(&str, &str); 3] = [("===", "=="), ("!==", "!="), ("~=", "!=")];

pub(super) fn not(test: &str) -> String {
    format!("!({test})")
}

/// A key as a script names it. Backticks are our own, for a name that no script could spell.
pub(super) fn key(name: &str) -> String {
    if expression::is_name(name.trim_start_matches('@')) { name.to_owned() } else { format!("`{name}`") }
}

/// Text from a port as a script's literal: a number or a bool if it looks like one.
pub(super) fn literal(text: &str) -> String {
    let lower = text.to_lowercase();
    let is_plain = serde_json::from_str::<crate::Json>(&lower).is_ok_and(|it| it.is_number() || it.is_boolean());
    if is_plain { lower } else { quoted(text) }
}

pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// Takes one word, quoted text or other character off `rest`.
fn piece<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let is_word = |letter: char| letter == '@' || unicode_ident::is_xid_continue(letter);
    let first = rest.chars().next()?;
    let length = if matches!(first, '\'' | '"' | '`') {
        let mut is_escaped = false;
        let closes = |letter| {
            let was_escaped = is_escaped;
            is_escaped = letter == '\\' && !was_escaped;
            letter == first && !was_escaped
        };
        rest[1..].find(closes).map_or(rest.len(), |at| at + 2)
    } else if is_word(first) {
        rest.find(|letter| !is_word(letter)).unwrap_or(rest.len())
    } else {
        RESPELT.iter().find(|(theirs, _)| rest.starts_with(theirs)).map_or(first.len_utf8(), |it| it.0.len())
    };
    rest.split_at_checked(length).map(|(piece, after)| (*rest = after, piece).1)
}

pub(super) fn statements(code: &str) -> Vec<&str> {
    let (mut found, mut start, mut rest) = (Vec::new(), 0, code);
    while let Some(piece) = piece(&mut rest) {
        if piece == ";" {
            found.push(&code[start..code.len() - rest.len() - 1]);
            start = code.len() - rest.len();
        }
    }
    found.into_iter().chain([&code[start..]]).map(str::trim).filter(|statement| !statement.is_empty()).collect()
}

/// The key that a statement writes, and its new value.
pub(super) fn assignment(statement: &str) -> Option<(&str, String)> {
    let mut rest = statement;
    let key = piece(&mut rest).filter(|key| expression::is_name(key.trim_start_matches('@')))?;
    match rest.split_once('=').map(|(operator, value)| (operator.trim(), value.trim()))? {
        (_, value) if value.starts_with('=') => None,
        ("" | ":", value) => Some((key, value.to_owned())),
        (operator @ ("+" | "-" | "*" | "/"), value) => Some((key, format!("{key} {operator} ({value})"))),
        _ => None,
    }
}

/// Parses a foreign expression. `name` gives our spelling of each name in it.
pub(super) fn parse(mut code: &str, mut name: impl FnMut(&str) -> String) -> Option<Expression> {
    let mut ours = String::new();
    while let Some(piece) = piece(&mut code) {
        let is_key = piece.starts_with(['@', '`']) || expression::is_name(piece) || piece == "none";
        match piece {
            "and" => ours += "&&",
            "or" => ours += "||",
            "not" => ours += "!",
            "nil" | "null" | "undefined" => return None,
            ";" if code.trim().is_empty() => {}
            _ if is_key && (ours.ends_with('.') || code.trim_start().starts_with('(')) => return None,
            _ if is_key => ours += &name(piece.trim_matches('`')),
            _ => ours += RESPELT.iter().find(|(theirs, _)| *theirs == piece).map_or(piece, |it| it.1),
        }
    }
    expression::parse(&ours).ok()
}

/// An expression's text in our language, with its type and how tightly its outermost operator binds.
struct Printed(String, Type, u8);

const TIGHTEST: u8 = 9;

impl Printed {
    fn inside(self, binding: u8) -> String {
        if self.2 < binding { format!("({})", self.0) } else { self.0 }
    }
}

/// Writes `expression` so that it has the `wanted` type, if our stricter types allow it.
pub(super) fn print(expression: &Expression, wanted: Option<&Type>, key: &dyn Fn(&str) -> Type) -> Option<String> {
    let printer = Printer(key);
    wanted.map_or_else(|| printer.any(expression), |wanted| printer.as_type(expression, wanted)).map(|it| it.0)
}

struct Printer<'a>(&'a dyn Fn(&str) -> Type);

impl Printer<'_> {
    fn as_type(&self, expression: &Expression, wanted: &Type) -> Option<Printed> {
        fit(self.any(expression)?, expression, wanted)
    }

    fn any(&self, expression: &Expression) -> Option<Printed> {
        let atom = |ty| Some(Printed(expression.to_string(), ty, TIGHTEST));
        match &expression.syntax {
            Syntax::Bool(_) => atom(Type::Bool),
            Syntax::Int(_) => atom(Type::Int),
            Syntax::Float(_) => atom(Type::Float),
            Syntax::Name(name) => atom(self.0(name)),
            Syntax::String(text) => Some(Printed(quoted(text), Type::String, TIGHTEST)),
            Syntax::Not(inner) => match &inner.syntax {
                Syntax::Not(twice) => self.as_type(twice, &Type::Bool),
                Syntax::Binary(operator, both) if let Some(opposite) = opposite(*operator) => {
                    self.binary(opposite, both)
                }
                _ => {
                    let inner = self.as_type(inner, &Type::Bool)?.inside(TIGHTEST);
                    Some(Printed(format!("!{inner}"), Type::Bool, TIGHTEST))
                }
            },
            Syntax::Negate(inner) => {
                let inner = self.any(inner).filter(|it| Type::Float.accepts(&it.1))?;
                let ty = inner.1.clone();
                Some(Printed(format!("-{}", inner.inside(TIGHTEST)), ty, TIGHTEST))
            }
            Syntax::Binary(operator, both) => self.binary(*operator, both),
            Syntax::Choose(parts) => {
                let (test, ([then, otherwise], ty)) = (self.as_type(&parts[0], &Type::Bool)?, self.alike(&parts[1..])?);
                Some(Printed(format!("{} ? {} : {}", test.inside(1), then.0, otherwise.0), ty, 0))
            }
            _ => None,
        }
    }

    fn alike(&self, both: &[Expression]) -> Option<([Printed; 2], Type)> {
        let (left, right) = (self.any(&both[0])?, self.any(&both[1])?);
        let ty = if right.1.accepts(&left.1) || right.1 == Type::String { right.1.clone() } else { left.1.clone() };
        // `a == b == 6` is a chain of comparisons there, not a bool against a number.
        (ty != Type::Bool || right.1 == Type::Bool || matches!(right.0.as_str(), "0" | "1")).then_some(())?;
        Some(([fit(left, &both[0], &ty)?, fit(right, &both[1], &ty)?], ty))
    }

    fn binary(&self, operator: Operator, both: &[Expression; 2]) -> Option<Printed> {
        let ([mut left, right], mut ty) = match operator {
            Operator::And | Operator::Or => {
                ([self.as_type(&both[0], &Type::Bool)?, self.as_type(&both[1], &Type::Bool)?], Type::Bool)
            }
            Operator::Equal | Operator::NotEqual => (self.alike(both)?.0, Type::Bool),
            _ => {
                let (sides, ty) = self.alike(both).filter(|(_, ty)| Type::Float.accepts(ty))?;
                (sides, if opposite(operator).is_some() { Type::Bool } else { ty })
            }
        };
        // Every one of these languages keeps a division's fraction.
        if operator == Operator::Divide && ty == Type::Int {
            (left, ty) = (Printed(format!("float({})", left.0), Type::Float, TIGHTEST), Type::Float);
        }
        let binding = operator.binding();
        Some(Printed(format!("{} {operator} {}", left.inside(binding), right.inside(binding + 1)), ty, binding))
    }
}

fn fit(printed: Printed, expression: &Expression, wanted: &Type) -> Option<Printed> {
    let unequal = Operator::NotEqual.binding();
    match (wanted, &expression.syntax) {
        _ if wanted.accepts(&printed.1) => Some(printed),
        (Type::String, Syntax::Bool(_) | Syntax::Int(_) | Syntax::Float(_)) => {
            Some(Printed(quoted(&printed.0), Type::String, TIGHTEST))
        }
        (Type::Bool, _) if Type::Float.accepts(&printed.1) => {
            Some(Printed(format!("{} != 0", printed.inside(unequal + 1)), Type::Bool, unequal))
        }
        (Type::Bool, _) if printed.1 == Type::Entity => {
            Some(Printed(format!("is_set({})", printed.0), Type::Bool, TIGHTEST))
        }
        _ => None,
    }
}

/// The comparison that is true whenever this one is false.
pub(super) fn opposite(operator: Operator) -> Option<Operator> {
    use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let pairs = [(Equal, NotEqual), (Less, GreaterOrEqual), (Greater, LessOrEqual)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|(one, _)| *one == operator).map(|(_, other)| other)
}

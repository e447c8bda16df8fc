//! The syntax of expressions such as `health < 25 && !fleeing`. The runtime gives them types and values.

mod lexer;
mod parser;

use std::fmt;
use std::ops::Range;

pub use lexer::is_name;
pub use parser::parse;

/// How deeply an expression's operators and brackets may nest.
pub const MAX_DEPTH: usize = 128;

/// A parsed expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    /// What it is.
    pub syntax: Syntax,
    /// The bytes of the text that it covers.
    pub span: Range<usize>,
}

/// The forms that an expression takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Syntax {
    /// `true` or `false`
    Bool(bool),
    /// `25`
    Int(i64),
    /// `0.5`
    Float(f64),
    /// `"sword"` or `'sword'`
    String(String),
    /// `none`: the unset entity.
    None,
    /// A key, or an enum's value.
    Name(String),
    /// `[1, 2]`
    List(Vec<Expression>),
    /// `!a`
    Not(Box<Expression>),
    /// `-a`
    Negate(Box<Expression>),
    /// `a + b`
    Binary(Operator, Box<[Expression; 2]>),
    /// `a ? b : c`
    Choose(Box<[Expression; 3]>),
    /// `min(a, b)`
    Call(String, Vec<Expression>),
    /// `position.x`
    Field(Box<Expression>, String),
    /// `doors[0]`
    Index(Box<[Expression; 2]>),
}

/// An operator between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each name says it all")]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    const ALL: [Self; 13] = [
        Self::Or,
        Self::And,
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Remainder,
    ];

    fn symbol(self) -> &'static str {
        match self {
            Self::Or => "||",
            Self::And => "&&",
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Remainder => "%",
        }
    }

    /// An operator with a higher precedence binds more tightly. The order is C's.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Equal | Self::NotEqual => 3,
            Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual => 4,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide | Self::Remainder => 6,
        }
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

/// Why a text isn't a valid expression.
#[derive(Clone, Debug, PartialEq)]
pub struct ExpressionError {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// The cause.
    pub message: String,
    /// What would put it right.
    pub fix: String,
}

impl ExpressionError {
    /// An error about the bytes in `span`.
    pub fn new(span: Range<usize>, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { span, message: message.into(), fix: fix.into() }
    }
}

impl Expression {
    /// The expressions directly inside this one.
    pub fn parts(&self) -> &[Self] {
        match &self.syntax {
            Syntax::List(parts) | Syntax::Call(_, parts) => parts,
            Syntax::Not(part) | Syntax::Negate(part) | Syntax::Field(part, _) => std::slice::from_ref(part),
            Syntax::Binary(_, parts) | Syntax::Index(parts) => parts.as_slice(),
            Syntax::Choose(parts) => parts.as_slice(),
            _ => &[],
        }
    }

    /// Each bare name in it, with its place, from left to right.
    pub fn names(&self) -> Vec<(&str, Range<usize>)> {
        match &self.syntax {
            Syntax::Name(name) => vec![(name, self.span.clone())],
            _ => self.parts().iter().flat_map(Self::names).collect(),
        }
    }
}

/// A fully bracketed form, which is the same however the text was spaced.
///
/// Saved agents hold a hash of this text, so it can never change.
impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match &self.syntax {
            Syntax::Bool(value) => value.fmt(f),
            Syntax::Int(value) => value.fmt(f),
            Syntax::Float(value) => write!(f, "{value:?}"),
            Syntax::String(text) => write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Syntax::None => f.write_str("none"),
            Syntax::Name(name) => name.fmt(f),
            Syntax::List(items) => write!(f, "[{}]", listed(items)),
            Syntax::Not(part) => write!(f, "(!{part})"),
            Syntax::Negate(part) => write!(f, "(-{part})"),
            Syntax::Binary(operator, parts) => write!(f, "({} {operator} {})", parts[0], parts[1]),
            Syntax::Choose(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
            Syntax::Call(name, arguments) => write!(f, "{name}({})", listed(arguments)),
            Syntax::Field(part, name) => write!(f, "({part}).{name}"),
            Syntax::Index(parts) => write!(f, "{}[{}]", parts[0], parts[1]),
        }
    }
}

//! Builds an expression from its tokens, by precedence climbing.

use std::iter::Peekable;
use std::ops::Range;

use super::lexer::{Token, tokens};
use super::{Expression, ExpressionError, MAX_DEPTH, Operator, Syntax};

type Parsed = Result<Expression, ExpressionError>;

/// Parses an expression.
///
/// # Errors
/// The first place where `text` stops being one.
pub fn parse(text: &str) -> Result<Expression, ExpressionError> {
    let mut parser = Parser { text, tokens: tokens(text)?.into_iter().peekable(), end: 0, depth: 0 };
    let expression = parser.choice()?;
    match parser.tokens.peek() {
        None => Ok(expression),
        Some(_) => Err(parser.expected("an operator")),
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Peekable<std::vec::IntoIter<(Token, Range<usize>)>>,
    /// Where the last token taken ends.
    end: usize,
    depth: usize,
}

impl Parser<'_> {
    /// A whole expression, which may be `a ? b : c`.
    fn choice(&mut self) -> Parsed {
        self.nested(|parser| {
            let test = parser.binary(0)?;
            if !parser.take("?") {
                return Ok(test);
            }
            let then = parser.choice()?;
            parser.require(":")?;
            let start = test.span.start;
            let syntax = Syntax::Choose(Box::new([test, then, parser.choice()?]));
            parser.finish(start, syntax)
        })
    }

    /// Takes operators for as long as their precedence is higher than `above`.
    fn binary(&mut self, above: u8) -> Parsed {
        let mut left = self.unary()?;
        while let Some(operator) = self.take_operator(above) {
            let start = left.span.start;
            let syntax = Syntax::Binary(operator, Box::new([left, self.binary(operator.precedence())?]));
            left = self.finish(start, syntax)?;
        }
        Ok(left)
    }

    fn take_operator(&mut self, above: u8) -> Option<Operator> {
        Operator::ALL.into_iter().find(|operator| operator.precedence() > above && self.take(operator.symbol()))
    }

    fn unary(&mut self) -> Parsed {
        let start = self.next_span().start;
        let syntax = if self.take("!") {
            Syntax::Not(Box::new(self.nested(Self::unary)?))
        } else if self.take("-") {
            Syntax::Negate(Box::new(self.nested(Self::unary)?))
        } else {
            return self.postfix();
        };
        self.finish(start, syntax)
    }

    fn postfix(&mut self) -> Parsed {
        let mut value = self.primary()?;
        loop {
            let start = value.span.start;
            let syntax = if self.take(".") {
                match self.atom() {
                    Some(Syntax::Name(field)) => Syntax::Field(Box::new(value), field),
                    _ => return Err(self.expected("`x`, `y` or `z`")),
                }
            } else if self.take("[") {
                let index = self.choice()?;
                self.require("]")?;
                Syntax::Index(Box::new([value, index]))
            } else {
                return Ok(value);
            };
            value = self.finish(start, syntax)?;
        }
    }

    fn primary(&mut self) -> Parsed {
        let start = self.next_span().start;
        if self.take("(") {
            let inner = self.choice()?;
            self.require(")")?;
            return Ok(inner);
        }
        let syntax = match self.atom() {
            Some(Syntax::Name(function)) if self.take("(") => Syntax::Call(function, self.list(")")?),
            Some(atom) => atom,
            None if self.take("[") => Syntax::List(self.list("]")?),
            None => return Err(self.expected("a value")),
        };
        self.finish(start, syntax)
    }

    fn list(&mut self, close: &'static str) -> Result<Vec<Expression>, ExpressionError> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.choice()?);
            if !self.take(",") {
                self.require(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// A chain such as `a + b + c` grows deep without the parser recursing, so the result is measured too.
    fn finish(&mut self, start: usize, syntax: Syntax) -> Parsed {
        fn depth(expression: &Expression) -> usize {
            1 + expression.parts().iter().map(depth).max().unwrap_or(0)
        }
        let expression = Expression { syntax, span: start..self.end };
        if depth(&expression) > MAX_DEPTH { Err(self.too_deep()) } else { Ok(expression) }
    }

    fn atom(&mut self) -> Option<Syntax> {
        let (Token::Atom(atom), span) = self.tokens.next_if(|(token, _)| matches!(token, Token::Atom(_)))? else {
            return None;
        };
        self.end = span.end;
        Some(atom)
    }

    /// Takes the next token if it is `symbol`, and says whether it was.
    fn take(&mut self, symbol: &'static str) -> bool {
        let Some((_, span)) = self.tokens.next_if(|(token, _)| *token == Token::Symbol(symbol)) else { return false };
        self.end = span.end;
        true
    }

    fn require(&mut self, symbol: &'static str) -> Result<(), ExpressionError> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn next_span(&mut self) -> Range<usize> {
        self.tokens.peek().map_or(self.text.len()..self.text.len(), |(_, span)| span.clone())
    }

    fn expected(&mut self, wanted: &str) -> ExpressionError {
        let span = self.next_span();
        let (message, fix) = match &self.text[span.clone()] {
            "" => (format!("the expression ends where {wanted} should follow"), format!("add {wanted}")),
            found => {
                let fix = match found {
                    "and" => "write `&&` for \"and\"".to_owned(),
                    "or" => "write `||` for \"or\"".to_owned(),
                    _ => format!("put {wanted} before it, or remove it"),
                };
                (format!("expected {wanted}, found `{found}`"), fix)
            }
        };
        ExpressionError::new(span, message, fix)
    }

    fn too_deep(&mut self) -> ExpressionError {
        let message = format!("the expression is nested more than {MAX_DEPTH} deep");
        ExpressionError::new(self.next_span(), message, "work out a part of it into a key first")
    }
}

//! Splits an expression's text into tokens.

use std::ops::Range;

use super::{ExpressionError, Syntax};

/// Longer symbols come first, so that `<=` isn't read as `<`.
const SYMBOLS: [&str; 22] = [
    "||", "&&", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "!", "(", ")", "[", "]", ",", ".", "?", ":",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// A literal or a name.
    Atom(Syntax),
    Symbol(&'static str),
}

/// Whether `text` can be a key's name: letters of any script, digits and `_`, not starting with a digit.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(unicode_ident::is_xid_continue) && keyword(text).is_none()
}

fn starts_name(letter: char) -> bool {
    letter == '_' || unicode_ident::is_xid_start(letter)
}

fn keyword(word: &str) -> Option<Syntax> {
    match word {
        "true" => Some(Syntax::Bool(true)),
        "false" => Some(Syntax::Bool(false)),
        "none" => Some(Syntax::None),
        _ => None,
    }
}

pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Range<usize>)>, ExpressionError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let Scanned { token, length } = next_token(rest, first)
            .map_err(|bad| ExpressionError::new(start..start + bad.length, bad.message, bad.fix))?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// A token, and how many bytes it takes.
struct Scanned {
    token: Token,
    length: usize,
}

/// Bytes that are no token.
struct BadToken {
    length: usize,
    message: String,
    fix: String,
}

/// How far Unicode's full-width forms lie from their ASCII twins.
const FULL_WIDTH_OFFSET: u32 = 0xFEE0;

fn next_token(rest: &str, first: char) -> Result<Scanned, BadToken> {
    if starts_name(first) {
        let word = rest.split(|letter| !unicode_ident::is_xid_continue(letter)).next().unwrap_or(rest);
        let syntax = keyword(word).unwrap_or_else(|| Syntax::Name(word.to_owned()));
        return Ok(Scanned { token: Token::Atom(syntax), length: word.len() });
    }
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|letter: char| letter.is_ascii_digit()) {
        return number(rest);
    }
    if matches!(first, '"' | '\'') {
        return string(rest, first);
    }
    if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
        return Ok(Scanned { token: Token::Symbol(symbol), length: symbol.len() });
    }
    // An input method for Chinese types the full-width twins of ASCII punctuation.
    let narrow =
        u32::from(first).checked_sub(FULL_WIDTH_OFFSET).and_then(char::from_u32).filter(char::is_ascii_graphic);
    let fix = match (first, narrow) {
        ('=', _) => "compare with `==`".to_owned(),
        ('&', _) => "write `&&` for \"and\"".to_owned(),
        ('|', _) => "write `||` for \"or\"".to_owned(),
        ('“' | '”' | '‘' | '’', _) => "use straight quotes".to_owned(),
        (_, Some(narrow)) => format!("type the half-width `{narrow}`"),
        _ => "remove it".to_owned(),
    };
    Err(BadToken { length: first.len_utf8(), message: format!("`{first}` has no meaning in an expression"), fix })
}

fn number(rest: &str) -> Result<Scanned, BadToken> {
    let mut previous = ' ';
    let is_past_end = |letter: char| {
        let is_exponent_sign = matches!(previous, 'e' | 'E') && matches!(letter, '+' | '-');
        previous = letter;
        !(letter.is_ascii_alphanumeric() || letter == '.' || is_exponent_sign)
    };
    let digits = rest.split(is_past_end).next().unwrap_or(rest);
    let syntax = if digits.bytes().all(|digit| digit.is_ascii_digit()) {
        digits.parse().ok().map(Syntax::Int)
    } else {
        digits.parse().ok().filter(|value: &f64| value.is_finite()).map(Syntax::Float)
    };
    let length = digits.len();
    match syntax {
        Some(syntax) => Ok(Scanned { token: Token::Atom(syntax), length }),
        None => Err(BadToken {
            length,
            message: format!("`{digits}` isn't a number that fits"),
            fix: "write it like `25` or `0.5`".to_owned(),
        }),
    }
}

fn string(rest: &str, quote: char) -> Result<Scanned, BadToken> {
    let mut text = String::new();
    let mut letters = rest.char_indices().skip(1);
    while let Some((offset, letter)) = letters.next() {
        match letter {
            '\\' => text.extend(letters.next().map(|(_, escaped)| if escaped == 'n' { '\n' } else { escaped })),
            _ if letter == quote => {
                return Ok(Scanned { token: Token::Atom(Syntax::String(text)), length: offset + 1 });
            }
            _ => text.push(letter),
        }
    }
    let message = "this text has no closing quote".to_owned();
    Err(BadToken { length: rest.len(), message, fix: format!("end it with {quote}") })
}

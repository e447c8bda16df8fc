//! Reads other runtimes' scripts: BehaviorTree.CPP's own language, and the Lua and JavaScript of behavior3lua's family.

use crate::expression::{self, Expression, Operator, Syntax};

/// Spellings that we write otherwise, longest first.
const RESPELT: [(&str, &str); 3] = [("===", "=="), ("!==", "!="), ("~=", "!=")];

/// Our own mark before quoted text that came from a port. Such text has no type until it meets a key.
const UNTYPED_MARK: &str = "¤";
/// In a parsed script, that text is the argument of a call with this name.
const UNTYPED_CALL: &str = "untyped";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    /// Bools are numbers, text that meets a number is read as one, and comparisons form chains.
    BehaviorTreeCpp,
    /// behavior3lua's family doesn't say which.
    LuaOrJavaScript,
}

pub(super) fn not(test: &str) -> String {
    format!("!({test})")
}

/// A key as a script names it. Backticks are our own, for a name that no script could spell.
pub(super) fn key(name: &str) -> String {
    if expression::is_name(name.trim_start_matches('@')) { name.to_owned() } else { format!("`{name}`") }
}

/// Text from a port as a script's literal, which keeps its spelling until its type is known.
pub(super) fn literal(text: &str) -> String {
    if text.is_empty() { quoted(text) } else { format!("{UNTYPED_MARK}{}", quoted(text)) }
}

/// The text of a parsed [`literal`].
pub(super) fn untyped_text(expression: &Expression) -> Option<&str> {
    match (&expression.syntax, expression.parts()) {
        (Syntax::Call(name, _), [Expression { syntax: Syntax::String(text), .. }]) if name == UNTYPED_CALL => {
            Some(text)
        }
        _ => None,
    }
}

/// A script without our own marks, for the game to run.
pub(super) fn unmarked(mut code: &str) -> String {
    std::iter::from_fn(|| take_piece(&mut code)).filter(|piece| *piece != UNTYPED_MARK).collect()
}

/// The number that BehaviorTree.CPP reads in a text.
pub(super) fn as_number(text: &str) -> Option<f64> {
    match text {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => text.parse().ok().filter(|number: &f64| number.is_finite()),
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

/// Takes one word, quoted text or other character off `rest`.
fn take_piece<'a>(rest: &mut &'a str) -> Option<&'a str> {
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
        RESPELT.iter().find(|(theirs, _)| rest.starts_with(theirs)).map_or(first.len_utf8(), |(theirs, _)| theirs.len())
    };
    let (piece, after) = rest.split_at_checked(length)?;
    *rest = after;
    Some(piece)
}

/// The pieces of a script, among which are the names of its keys.
pub(super) fn words(mut code: &str) -> Vec<&str> {
    std::iter::from_fn(|| take_piece(&mut code)).map(|piece| piece.trim_matches('`')).collect()
}

pub(super) fn statements(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut rest = code;
    while let Some(piece) = take_piece(&mut rest) {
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
    let key = take_piece(&mut rest).filter(|key| expression::is_name(key.trim_start_matches('@')))?;
    match rest.split_once('=').map(|(operator, value)| (operator.trim(), value.trim()))? {
        (_, value) if value.starts_with('=') => None,
        ("" | ":", value) => Some((key, value.to_owned())),
        (operator @ ("+" | "-" | "*" | "/"), value) => Some((key, format!("{key} {operator} ({value})"))),
        _ => None,
    }
}

/// Parses a foreign expression. `name` gives our spelling of each name in it.
pub(super) fn parse(mut code: &str, language: Language, mut name: impl FnMut(&str) -> String) -> Option<Expression> {
    let mut ours = String::new();
    while let Some(piece) = take_piece(&mut code) {
        let is_key = piece.starts_with(['@', '`']) || expression::is_name(piece) || piece == "none";
        match piece {
            "and" => ours += "&&",
            "or" => ours += "||",
            "not" => ours += "!",
            "nil" | "null" | "undefined" => return None,
            UNTYPED_MARK => ours += &format!("{UNTYPED_CALL}({})", take_piece(&mut code)?),
            _ if let Some(digits) = piece.strip_prefix("0x").or(piece.strip_prefix("0X")) => {
                ours += &i64::from_str_radix(digits, 16).ok()?.to_string();
            }
            ";" if code.trim().is_empty() => {}
            _ if is_key && (ours.ends_with('.') || code.trim_start().starts_with('(')) => return None,
            _ if is_key => ours += &name(piece.trim_matches('`')),
            _ => ours += RESPELT.iter().find(|(theirs, _)| *theirs == piece).map_or(piece, |(_, ours)| ours),
        }
    }
    let parsed = expression::parse(&ours).ok()?;
    if language == Language::BehaviorTreeCpp { super::chains::unchained(&parsed, &ours) } else { Some(parsed) }
}

/// Whether it holds `a || b && c`, with no brackets to say which comes first.
pub(super) fn has_and_after_or(expression: &Expression) -> bool {
    let is_here = match &expression.syntax {
        Syntax::Binary(Operator::Or, operands) => {
            let right = &operands[1];
            matches!(right.syntax, Syntax::Binary(Operator::And, _)) && right.span.end == expression.span.end
        }
        _ => false,
    };
    is_here || expression.parts().iter().any(has_and_after_or)
}

/// The comparison that is true whenever this one is false.
pub(super) fn opposite(operator: Operator) -> Option<Operator> {
    match operator {
        Operator::Equal => Some(Operator::NotEqual),
        Operator::NotEqual => Some(Operator::Equal),
        Operator::Less => Some(Operator::GreaterOrEqual),
        Operator::GreaterOrEqual => Some(Operator::Less),
        Operator::Greater => Some(Operator::LessOrEqual),
        Operator::LessOrEqual => Some(Operator::Greater),
        _ => None,
    }
}

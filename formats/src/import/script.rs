//! Reads other runtimes' scripts: BehaviorTree.CPP's own language, and the Lua and JavaScript of behavior3lua's family.

use crate::expression::{self, Expression, Operator};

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
    let is_plain = serde_json::from_str::<crate::Json>(&lower).is_ok_and(|json| json.is_number() || json.is_boolean());
    if is_plain { lower } else { quoted(text) }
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
pub(super) fn parse(mut code: &str, mut name: impl FnMut(&str) -> String) -> Option<Expression> {
    let mut ours = String::new();
    while let Some(piece) = take_piece(&mut code) {
        let is_key = piece.starts_with(['@', '`']) || expression::is_name(piece) || piece == "none";
        match piece {
            "and" => ours += "&&",
            "or" => ours += "||",
            "not" => ours += "!",
            "nil" | "null" | "undefined" => return None,
            ";" if code.trim().is_empty() => {}
            _ if is_key && (ours.ends_with('.') || code.trim_start().starts_with('(')) => return None,
            _ if is_key => ours += &name(piece.trim_matches('`')),
            _ => ours += RESPELT.iter().find(|(theirs, _)| *theirs == piece).map_or(piece, |(_, ours)| ours),
        }
    }
    expression::parse(&ours).ok()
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

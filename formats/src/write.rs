//! The canonical text of a document.

use serde::Serialize;

use crate::Json;
use crate::huge_integers::digits_of;
use crate::ordered::Ordered;

/// How long a value may be and still get one line. Indentation doesn't count, so that wrapping a branch in a new
/// parent changes nothing in it but indentation.
const LINE_WIDTH: usize = 100;

/// The canonical text of a document: the same document always gives the same bytes, and one edit a small diff.
pub fn to_text(document: &impl Serialize) -> String {
    let mut text = String::new();
    write_value(&Ordered::of(document), 0, &mut text);
    text.push('\n');
    text
}

fn write_value(value: &Ordered, depth: usize, text: &mut String) {
    let start = text.len();
    if may_share_a_line(value, depth) && write_inline(value, start + LINE_WIDTH, text) {
        return;
    }
    text.truncate(start);
    match value {
        Ordered::Object(fields) => {
            text.push('{');
            for (index, (name, value)) in fields.iter().enumerate() {
                start_entry(index, depth + 1, text);
                write_name(name, text);
                write_value(value, depth + 1, text);
            }
            start_line(depth, text);
            text.push('}');
        }
        Ordered::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                start_entry(index, depth + 1, text);
                write_value(item, depth + 1, text);
            }
            start_line(depth, text);
            text.push(']');
        }
        Ordered::Scalar(scalar) => write_scalar(scalar, text),
    }
}

/// The document, and each of its sections that holds fields or objects, has one entry on a line however short it is.
fn may_share_a_line(value: &Ordered, depth: usize) -> bool {
    match (depth, value) {
        (0, _) => false,
        (1, Ordered::Object(fields)) => fields.is_empty(),
        (1, Ordered::Array(items)) => !items.iter().any(Ordered::is_object),
        _ => true,
    }
}

fn start_entry(index: usize, depth: usize, text: &mut String) {
    if index > 0 {
        text.push(',');
    }
    start_line(depth, text);
}

fn start_line(depth: usize, text: &mut String) {
    text.push('\n');
    text.extend(std::iter::repeat_n("  ", depth));
}

/// Writes `value` on one line, and gives up if that passes `limit` or would put two nodes on a line.
fn write_inline(value: &Ordered, limit: usize, text: &mut String) -> bool {
    match value {
        Ordered::Object(fields) if !fields.is_empty() => {
            for (index, (name, value)) in fields.iter().enumerate() {
                text.push_str(if index == 0 { "{ " } else { ", " });
                write_name(name, text);
                if !write_inline(value, limit, text) {
                    return false;
                }
            }
            text.push_str(" }");
        }
        Ordered::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index == 0 { "[" } else { ", " });
                if item.is_object() || !write_inline(item, limit, text) {
                    return false;
                }
            }
            text.push(']');
        }
        Ordered::Object(_) => text.push_str("{}"),
        Ordered::Array(_) => text.push_str("[]"),
        Ordered::Scalar(scalar) => write_scalar(scalar, text),
    }
    text.len() <= limit
}

fn write_scalar(value: &Json, text: &mut String) {
    match digits_of(value) {
        Some(digits) => text.push_str(digits),
        None => text.push_str(&value.to_string()),
    }
}

fn write_name(name: &str, text: &mut String) {
    text.push_str(&Json::from(name).to_string());
    text.push_str(": ");
}

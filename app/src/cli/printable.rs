//! Users' text as a terminal may be given it.

use std::fmt::Display;

/// A longer line loses its middle.
const LONGEST_LINE: usize = 2000;

/// As [`one_line`], for each line of `text`.
pub fn printable(text: impl Display) -> String {
    text.to_string().split('\n').map(one_line).collect::<Vec<_>>().join("\n")
}

/// `text` at a length that can be read, with each character that would steer a terminal spelled out.
pub fn one_line(text: &str) -> String {
    let length = text.chars().count();
    if length <= LONGEST_LINE {
        return escaped(text.chars());
    }
    let [start, end] =
        [0, length - LONGEST_LINE / 2].map(|skip| escaped(text.chars().skip(skip).take(LONGEST_LINE / 2)));
    format!("{start} … {} more characters … {end}", length - LONGEST_LINE)
}

fn escaped(letters: impl Iterator<Item = char>) -> String {
    let mut text = String::new();
    for letter in letters {
        let turns_text_round = matches!(letter, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || turns_text_round {
            text.extend(letter.escape_default());
        } else {
            text.push(letter);
        }
    }
    text
}

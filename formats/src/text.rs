//! From a file's bytes to its text, and from offsets in that to lines.

use std::io;

use encoding_rs::UTF_8;

use crate::{MAX_FILE_BYTES, Position, Problem};

pub(crate) fn unreadable(file: &str, error: &io::Error) -> Problem {
    Problem::error(file, format!("the file can't be read: {error}"))
}

/// The text of the file at `path`, read as a project's own files are. A problem calls it `name`.
///
/// # Errors
/// If it can't be read, or isn't text.
pub fn read_text(path: &std::path::Path, name: &str) -> Result<String, Box<Problem>> {
    decode(name, &crate::disk::read_bytes(path).map_err(|error| unreadable(name, &error))?)
}

pub(crate) fn half_written(file: &str, message: &str) -> Problem {
    Problem::error(file, message).with_fix("it may be half-written: save it again")
}

/// The text in `bytes`, which are UTF-8 unless a byte-order mark says UTF-16.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String, Box<Problem>> {
    if bytes.len() > MAX_FILE_BYTES {
        let problem = Problem::error(file, format!("the file is larger than {} MB", MAX_FILE_BYTES >> 20));
        return Err(Box::new(problem.with_fix("split it into subtrees")));
    }
    // JSON and XML start with an ASCII character, and only UTF-16 puts a zero beside that.
    if let [0, 1..=127, ..] | [1..=127, 0, ..] = bytes {
        let message = "this isn't UTF-8 text: it is probably UTF-16 without a byte-order mark";
        return Err(Box::new(not_utf8(file, message).at(Position::START)));
    }
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let ends_inside_a_character = std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
    let problem = if encoding != UTF_8 {
        half_written(file, "this UTF-16 text is damaged")
    } else if ends_inside_a_character {
        half_written(file, "the file ends too early")
    } else {
        not_utf8(file, "this isn't UTF-8 text: it is probably in a legacy encoding, such as GBK or Windows-1252")
    };
    let first_damage = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
    Err(Box::new(problem.at(Lines::new(&text).position(first_damage))))
}

fn not_utf8(file: &str, message: &str) -> Problem {
    Problem::error(file, message).with_fix("save the file as UTF-8")
}

/// Where git has left a conflict in the text, if it has.
pub(crate) fn merge_marker(file: &str, text: &str) -> Option<Box<Problem>> {
    let is_marker = |line: &str| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker));
    let line = text.lines().position(is_marker)? + 1;
    let problem = Problem::error(file, "this is a merge conflict's marker")
        .with_fix("resolve the conflict, and remove its markers; `regraft git-setup` avoids the next");
    Some(Box::new(problem.at(Position { line, column: 1 })))
}

/// Turns byte offsets into lines and columns, in a time that doesn't grow with a line's length.
pub(crate) struct Lines<'a> {
    text: &'a str,
    /// The position at every [`STRIDE`]th byte.
    marks: Vec<Position>,
}

const STRIDE: usize = 256;

/// The position that `bytes` lead to from `start`.
fn after(start: Position, bytes: &[u8]) -> Position {
    bytes.iter().fold(start, |Position { line, column }, &byte| match byte {
        b'\n' => Position { line: line + 1, column: 1 },
        // These bytes continue a character.
        0x80..0xC0 => Position { line, column },
        _ => Position { line, column: column + 1 },
    })
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut position = Position::START;
        let mut marks = vec![position];
        for chunk in text.as_bytes().chunks_exact(STRIDE) {
            position = after(position, chunk);
            marks.push(position);
        }
        Self { text, marks }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        after(self.marks[offset / STRIDE], &self.text.as_bytes()[offset - offset % STRIDE..offset])
    }
}

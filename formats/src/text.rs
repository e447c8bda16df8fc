//! From a file's bytes to its text, and from offsets in that to lines.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{MAX_FILE_BYTES, Position, Problem};

/// A file's bytes, or one more than [`MAX_FILE_BYTES`] of them.
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it isn't a plain file"));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn unreadable(file: &str, error: &io::Error) -> Problem {
    Problem::error(file, format!("the file can't be read: {error}"))
}

pub(crate) fn half_written(file: &str, message: &str) -> Problem {
    Problem::error(file, message).with_fix("it may be half-written: save it again")
}

/// The text in `bytes`, without a byte-order mark.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String, Box<Problem>> {
    if bytes.len() > MAX_FILE_BYTES {
        let problem = Problem::error(file, format!("the file is larger than {} MB", MAX_FILE_BYTES >> 20));
        return Err(Box::new(problem.with_fix("split it into subtrees")));
    }
    // JSON and XML start with an ASCII character, which shows UTF-16 even without a mark.
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if !is_damaged {
        return Ok(text.into_owned());
    }
    let is_cut_off = std::str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none());
    let problem = match encoding == UTF_8 {
        true if is_cut_off => half_written(file, "the file ends too early"),
        true => Problem::error(
            file,
            "this isn't UTF-8 text: it is probably in a legacy encoding, such as GBK or Windows-1252",
        )
        .with_fix("save the file as UTF-8"),
        false => half_written(file, "this UTF-16 text is damaged"),
    };
    Err(Box::new(problem.at(Lines::new(&text).position(text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default()))))
}

/// Where git has left a conflict in the text, if it has.
pub(crate) fn merge_marker(file: &str, text: &str) -> Option<Box<Problem>> {
    let line = text.lines().position(|line| ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|it| line.starts_with(it)))?;
    let problem = Problem::error(file, "this is a merge conflict's marker").at(Position { line: line + 1, column: 1 });
    Some(Box::new(
        problem.with_fix("resolve the conflict, and remove its markers; `regraft git-setup` avoids the next"),
    ))
}

/// Turns byte offsets into lines and columns, in a time that doesn't grow with a line's length.
pub(crate) struct Lines<'a> {
    text: &'a str,
    /// The position at every [`STRIDE`]th byte.
    marks: Vec<Position>,
}

const STRIDE: usize = 256;

fn after(start: Position, bytes: &[u8]) -> Position {
    bytes.iter().fold(start, |Position { line, column }, &byte| match byte {
        b'\n' => Position { line: line + 1, column: 1 },
        0x80..0xC0 => Position { line, column },
        _ => Position { line, column: column + 1 },
    })
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut marks = vec![Position { line: 1, column: 1 }];
        text.as_bytes().chunks_exact(STRIDE).for_each(|chunk| marks.push(after(marks[marks.len() - 1], chunk)));
        Self { text, marks }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        after(self.marks[offset / STRIDE], &self.text.as_bytes()[offset - offset % STRIDE..offset])
    }
}

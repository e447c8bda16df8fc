//! Turns the parser's error into a problem that a designer can act on.

use serde::de::DeserializeOwned;

use super::Reader;
use super::mismatch::{self, Cause, Mismatch};
use crate::text::half_written;
use crate::{Problem, closest};

/// A message quotes the value at fault, which can be of any length.
const MAX_MESSAGE_CHARACTERS: usize = 400;

impl Reader<'_> {
    /// Explains why the text couldn't be read as a `T`.
    pub(super) fn explain<T: DeserializeOwned>(&self, error: &serde_json::Error) -> Box<Problem> {
        let offset = self.offset_of(error);
        if error.is_eof() {
            let message = if self.text.trim().is_empty() { "the file is empty" } else { "the file ends too early" };
            return self.placed(half_written(self.file, message), offset);
        }
        // The parser's error has the place, but its cause is only text. Reading the values again gives it as data.
        if error.is_data()
            && let Err(mismatch) = mismatch::read::<T>(&self.map.values_up_to(offset))
        {
            return self.explain_mismatch(&mismatch, offset);
        }
        let mut problem = self.error(&syntax_message(error));
        problem.fix = syntax_fix(&self.text[offset..]).map(str::to_owned);
        self.placed(problem, offset)
    }

    fn explain_mismatch(&self, mismatch: &Mismatch, mut offset: usize) -> Box<Problem> {
        let mut problem = self.error(&mismatch.message);
        match &mismatch.cause {
            Cause::MissingField(missing) => {
                let is_slip = |typed: &str| typed != *missing && closest(typed, [*missing]).is_some();
                if let Some(slip) = self.map.fields_around(offset).find(|field| is_slip(field.name)) {
                    problem = self.error(&format!("there is no field `{}`", slip.name));
                    problem = problem.with_fix(format!("did you mean `{missing}`?"));
                    offset = slip.offset;
                }
            }
            Cause::UnknownName { typed, known } => {
                if let Some(meant) = closest(typed, known.iter().copied()) {
                    problem = problem.with_fix(format!("did you mean `{meant}`?"));
                }
            }
            // A value that is checked after it has been read is blamed at the next token, which may be on a later line.
            Cause::WrongValue if self.text[offset..].starts_with(['}', ']']) => {
                offset = self.text.floor_char_boundary(self.text[..offset].trim_end().len().saturating_sub(1));
            }
            Cause::WrongValue => {}
        }
        self.placed(problem, offset)
    }

    fn error(&self, message: &str) -> Problem {
        Problem::error(self.file, message.chars().take(MAX_MESSAGE_CHARACTERS).collect::<String>())
    }

    /// The parser counts columns in bytes.
    fn offset_of(&self, error: &serde_json::Error) -> usize {
        let earlier_lines = self.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let line_start: usize = earlier_lines.map(str::len).sum();
        self.text.floor_char_boundary(line_start + error.column().saturating_sub(1))
    }
}

/// The parser's own words, less the place that it appends. It has no other way to say which syntax error it met.
pub fn syntax_message(error: &serde_json::Error) -> String {
    let place = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().trim_end_matches(&place).replace("expected value", "expected a JSON value")
}

/// Advice on what other programs write that looks like JSON and isn't. `rest` starts at the error.
fn syntax_fix(rest: &str) -> Option<&'static str> {
    if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        Some("JSON has no NaN or Infinity: write a finite number")
    } else if rest.starts_with("```") {
        Some("remove the Markdown code fence from around the JSON")
    } else {
        None
    }
}

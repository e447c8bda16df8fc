//! Builds a source map in one pass over a text's tokens, and checks the file's limits on the way.

use std::borrow::Cow;
use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{Comment, Entry, EntryIndex, SourceMap};
use crate::limits::{MAX_NESTING, MAX_VALUES};
use crate::text::Lines;
use crate::{MAX_DEPTH, MAX_NODES, Problem};

pub(super) fn scan<'a>(file: &str, text: &'a str) -> Result<SourceMap<'a>, Box<Problem>> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut scan = Scan { file, map: SourceMap { text, ..SourceMap::default() }, ..Scan::default() };
    while let Ok(Some(token)) = scanner.scan() {
        scan.take_token(token, scanner.token_start()..scanner.token_end())?;
        scan.check_limits(scanner.token_start())?;
    }
    scan.add_field_without_value();
    Ok(scan.map)
}

/// An object or a list that hasn't been closed yet.
struct Open {
    entry: EntryIndex,
    is_object: bool,
}

/// A field's name, while its value is still to come.
struct FieldName<'a> {
    text: Cow<'a, str>,
    offset: usize,
}

#[derive(Default)]
struct Scan<'f, 'a> {
    file: &'f str,
    map: SourceMap<'a>,
    /// Outermost first.
    open: Vec<Open>,
    field_name: Option<FieldName<'a>>,
    /// The comma after the last value. It is a trailing one if a closing bracket comes next.
    comma: Option<Range<usize>>,
    /// The entry that was last begun or closed.
    last_entry: EntryIndex,
    /// Where the last token ended, not counting the first value's.
    last_token_end: usize,
    node_count: usize,
}

impl<'a> Scan<'_, 'a> {
    fn take_token(&mut self, token: Token<'a>, span: Range<usize>) -> Result<(), Box<Problem>> {
        let gap = self.last_token_end..span.start;
        let has_begun = !self.map.entries.is_empty();
        if has_begun {
            self.last_token_end = span.end;
        }
        match token {
            Token::CommentLine(text) | Token::CommentBlock(text) => {
                let is_beside_last_entry = has_begun && !self.map.text[gap].contains('\n');
                let entry = if is_beside_last_entry { self.last_entry } else { self.map.entries.len() };
                self.map.comments.push(Comment { entry, text });
                self.map.extensions.push(span);
            }
            Token::Colon => {}
            Token::Comma if self.comma.is_some() => {
                return Err(self.problem(span.start, "there are two commas in a row".to_owned(), "remove one of them"));
            }
            Token::Comma => {
                let follows_a_value = self.open.last().is_some_and(|open| open.entry != self.last_entry);
                self.comma = follows_a_value.then_some(span);
            }
            Token::CloseBrace | Token::CloseBracket => self.close()?,
            Token::String(text) if self.is_in_object() && self.field_name.is_none() => {
                self.field_name = Some(FieldName { text, offset: span.start });
                self.comma = None;
            }
            Token::OpenBrace | Token::OpenBracket => {
                self.add_entry(span.start);
                self.open.push(Open { entry: self.last_entry, is_object: token == Token::OpenBrace });
            }
            _ => self.add_entry(span.start),
        }
        Ok(())
    }

    fn is_in_object(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_object)
    }

    fn add_entry(&mut self, value_offset: usize) {
        let field_name = self.field_name.take();
        let offset = field_name.as_ref().map_or(value_offset, |name| name.offset);
        let name = field_name.map(|name| name.text);
        if name.as_deref() == Some("kind") {
            self.node_count += 1;
        }
        self.last_entry = self.map.entries.len();
        self.comma = None;
        let parent = self.open.last().map_or(SourceMap::TOP, |open| open.entry);
        self.map.entries.push(Entry { name, offset, value_offset, parent, children: Vec::new() });
        if !self.open.is_empty() {
            self.map.entries[parent].children.push(self.last_entry);
        }
    }

    /// Keeps a name that a syntax error follows, since the name itself may be the first thing wrong.
    fn add_field_without_value(&mut self) {
        if self.field_name.is_some() {
            self.add_entry(self.map.text.len());
        }
    }

    fn close(&mut self) -> Result<(), Box<Problem>> {
        self.add_field_without_value();
        self.map.extensions.extend(self.comma.take());
        let was_object = self.is_in_object();
        self.last_entry = self.open.pop().map_or(SourceMap::TOP, |open| open.entry);

        // Comments just before the bracket stand above nothing, so they belong to what it closes.
        let next_entry = self.map.entries.len();
        for comment in self.map.comments.iter_mut().rev().take_while(|comment| comment.entry == next_entry) {
            comment.entry = self.last_entry;
        }
        if was_object { self.sort_fields(self.last_entry) } else { Ok(()) }
    }

    /// Refuses two fields that have one name.
    fn sort_fields(&mut self, object: EntryIndex) -> Result<(), Box<Problem>> {
        let mut fields = std::mem::take(&mut self.map.entries[object].children);
        fields.sort_by_key(|&field| self.map.name(field));
        for &[first, second] in fields.array_windows() {
            if let Some(name) = self.map.name(first)
                && self.map.name(second) == Some(name)
            {
                let first_line = Lines::new(self.map.text).position(self.map.entries[first].offset).line;
                let message = format!("`{name}` is given twice: here and on line {first_line}");
                return Err(self.problem(self.map.entries[second].offset, message, "remove one of them"));
            }
        }
        self.map.entries[object].children = fields;
        Ok(())
    }

    fn check_limits(&self, offset: usize) -> Result<(), Box<Problem>> {
        let message = if self.open.len() > MAX_NESTING {
            format!("this is nested more than {MAX_DEPTH} nodes deep")
        } else if self.node_count > MAX_NODES {
            format!("the file has more than {MAX_NODES} nodes")
        } else if self.map.entries.len() + self.map.extensions.len() > MAX_VALUES {
            format!("the file has more than {MAX_VALUES} values")
        } else {
            return Ok(());
        };
        Err(self.problem(offset, message, "move a branch into a subtree"))
    }

    fn problem(&self, offset: usize, message: String, fix: &str) -> Box<Problem> {
        let position = Lines::new(self.map.text).position(offset);
        Box::new(Problem::error(self.file, message).with_fix(fix).at(position))
    }
}

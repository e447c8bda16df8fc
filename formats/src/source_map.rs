//! Where each value of a JSON file starts, so that a problem found in the document can name its line.

use std::borrow::Cow;
use std::collections::HashMap;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::{MAX_DEPTH, Node, Position, Problem, TreeDoc};

/// Two levels for each level of a tree, and a few for what surrounds it and for arguments.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 16;

struct Entry<'a> {
    /// Its name, if its parent is an object.
    name: Option<Cow<'a, str>>,
    offset: usize,
    children: Vec<usize>,
}

/// The outline of a JSON text. It stops quietly at a syntax error, which the real parser then explains.
pub(crate) struct SourceMap<'a> {
    entries: Vec<Entry<'a>>,
}

impl<'a> SourceMap<'a> {
    pub(crate) const TOP: usize = 0;

    pub(crate) fn new(file: &str, text: &'a str) -> Result<Self, Box<Problem>> {
        let mut scanner = Scanner::new(text, &ScannerOptions::default());
        let mut entries: Vec<Entry> = Vec::new();
        let mut open: Vec<(usize, bool)> = Vec::new();
        let mut name = None;
        while let Ok(Some(token)) = scanner.scan() {
            let start = scanner.token_start();
            let in_object = open.last().is_some_and(|&(_, is_object)| is_object);
            match token {
                Token::Colon | Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_) => {}
                Token::CloseBrace | Token::CloseBracket => drop(open.pop()),
                Token::String(text) if in_object && name.is_none() => name = Some((text, start)),
                value => {
                    let index = entries.len();
                    let (name, offset) = name.take().map_or((None, start), |(name, offset)| (Some(name), offset));
                    entries.push(Entry { name, offset, children: Vec::new() });
                    if let Some(&(parent, _)) = open.last() {
                        entries[parent].children.push(index);
                    }
                    if matches!(value, Token::OpenBrace | Token::OpenBracket) {
                        open.push((index, value == Token::OpenBrace));
                    }
                }
            }
            if open.len() > MAX_NESTING {
                let mut problem = Problem::error(file, format!("this is nested more than {MAX_DEPTH} nodes deep"))
                    .with_fix("move the deepest branch into a subtree");
                problem.position = Some(Lines::new(text).position(start));
                return Err(Box::new(problem));
            }
        }
        Ok(Self { entries })
    }

    fn child(&self, parent: usize, step: &str) -> Option<usize> {
        let children = &self.entries.get(parent)?.children;
        match self.entries[*children.first()?].name {
            Some(_) => children.iter().copied().find(|&child| self.entries[child].name.as_deref() == Some(step)),
            None => children.get(step.parse::<usize>().ok()?).copied(),
        }
    }

    /// Where `field` starts, or as much of the way to it as the text has.
    pub(crate) fn offset(&self, mut entry: usize, field: &[String]) -> usize {
        for step in field {
            let Some(child) = self.child(entry, step) else { break };
            entry = child;
        }
        self.entries.get(entry).map_or(0, |entry| entry.offset)
    }

    /// The entry of each node that is wired to the tree, by id.
    pub(crate) fn nodes<'t>(&self, tree: &'t TreeDoc) -> HashMap<&'t str, usize> {
        let mut found = HashMap::new();
        let mut stack: Vec<(&Node, usize)> =
            tree.root.as_deref().zip(self.child(Self::TOP, "root")).into_iter().collect();
        while let Some((node, entry)) = stack.pop() {
            found.insert(node.id.as_str(), entry);
            if let Some(list) = self.child(entry, "children") {
                let entries = self.entries[list].children.iter().copied();
                stack.extend(node.children.iter().map(AsRef::as_ref).zip(entries));
            }
        }
        found
    }
}

/// Turns byte offsets into lines and columns.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect();
        Self { text, starts }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset);
        let before = self.text.get(self.starts[line - 1]..offset).unwrap_or_default();
        Position { line, column: before.chars().count() + 1 }
    }
}

//! The outline of a JSON text: where each value starts, and where the comments are.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use crate::limits::{MAX_NESTING, MAX_VALUES};
use crate::text::Lines;
use crate::{MAX_DEPTH, MAX_NODES, Node, Problem, TreeDoc};

struct Entry<'a> {
    /// Its name, if its parent is an object.
    name: Option<Cow<'a, str>>,
    offset: usize,
    parent: usize,
    /// An object's are in the order of their names.
    children: Vec<usize>,
}

/// It stops quietly at a syntax error, which the real parser then explains.
#[derive(Default)]
pub(crate) struct SourceMap<'a> {
    entries: Vec<Entry<'a>>,
    /// Each comment, with the entry that it stands beside or above.
    pub comments: Vec<(usize, &'a str)>,
    /// The comments and the trailing commas.
    extras: Vec<Range<usize>>,
}

impl<'a> SourceMap<'a> {
    pub(crate) const TOP: usize = 0;

    pub(crate) fn new(file: &str, text: &'a str) -> Result<Self, Box<Problem>> {
        let refuse = |offset, message: String, fix: &str| {
            Err(Box::new(Problem::error(file, message).with_fix(fix).at(Lines::new(text).position(offset))))
        };
        let (mut scanner, mut map) = (Scanner::new(text, &ScannerOptions::default()), Self::default());
        let mut open: Vec<(usize, bool)> = Vec::new();
        let (mut name, mut comma, mut nodes) = (None, None, 0);
        // The entry that was last begun or ended, and where the last token ended.
        let (mut last, mut end) = (Self::TOP, 0);
        while let Ok(Some(token)) = scanner.scan() {
            let span = scanner.token_start()..scanner.token_end();
            let in_object = open.last().is_some_and(|&(_, is_object)| is_object);
            let is_beside =
                !map.entries.is_empty() && !text[std::mem::replace(&mut end, span.end)..span.start].contains('\n');
            match token {
                Token::CommentLine(comment) | Token::CommentBlock(comment) => {
                    map.comments.push((if is_beside { last } else { map.entries.len() }, comment));
                    map.extras.push(span.clone());
                }
                Token::Colon => {}
                Token::Comma if comma.is_some() => {
                    return refuse(span.start, "there are two commas in a row".to_owned(), "remove one of them");
                }
                Token::Comma => comma = Some(span.clone()).filter(|_| open.last().is_some_and(|it| it.0 != last)),
                Token::CloseBrace | Token::CloseBracket => {
                    map.extras.extend(comma.take());
                    last = open.pop().map_or(Self::TOP, |(entry, _)| entry);
                    let next = map.entries.len();
                    map.comments.iter_mut().rev().take_while(|it| it.0 == next).for_each(|comment| comment.0 = last);
                    if let Some([first, second]) = in_object.then(|| map.sort_fields(last)).flatten() {
                        let (name, line) =
                            (second.name.as_deref().unwrap_or_default(), Lines::new(text).position(first.offset).line);
                        return refuse(
                            second.offset,
                            format!("`{name}` is given twice: here and on line {line}"),
                            "remove one of them",
                        );
                    }
                }
                Token::String(text) if in_object && name.is_none() => (name, comma) = (Some((text, span.start)), None),
                value => {
                    let (name, offset) = name.take().map_or((None, span.start), |(name, offset)| (Some(name), offset));
                    nodes += usize::from(name.as_deref() == Some("kind"));
                    let parent = open.last().map_or(Self::TOP, |&(parent, _)| parent);
                    (last, comma) = (map.entries.len(), None);
                    map.entries.push(Entry { name, offset, parent, children: Vec::new() });
                    map.entries[parent].children.extend((!open.is_empty()).then_some(last));
                    if matches!(value, Token::OpenBrace | Token::OpenBracket) {
                        open.push((last, value == Token::OpenBrace));
                    }
                }
            }
            let excess = match () {
                () if open.len() > MAX_NESTING => format!("this is nested more than {MAX_DEPTH} nodes deep"),
                () if nodes > MAX_NODES => format!("the file has more than {MAX_NODES} nodes"),
                () if map.entries.len() + map.extras.len() > MAX_VALUES => {
                    format!("the file has more than {MAX_VALUES} values")
                }
                () => continue,
            };
            return refuse(span.start, excess, "move a branch into a subtree");
        }
        Ok(map)
    }

    /// Gives two fields that have one name, if there are any.
    fn sort_fields(&mut self, object: usize) -> Option<[&Entry<'a>; 2]> {
        let mut fields = std::mem::take(&mut self.entries[object].children);
        fields.sort_by_key(|&field| &self.entries[field].name);
        self.entries[object].children = fields;
        let pairs =
            self.entries[object].children.windows(2).map(|pair| [&self.entries[pair[0]], &self.entries[pair[1]]]);
        pairs.into_iter().find(|[a, b]| a.name.is_some() && a.name == b.name)
    }

    /// `text` as strict JSON, with everything where it was.
    pub(crate) fn strict<'t>(&self, text: &'t str) -> Cow<'t, [u8]> {
        let mut bytes = Cow::Borrowed(text.as_bytes());
        for extra in &self.extras {
            bytes.to_mut()[extra.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        bytes
    }

    fn child(&self, parent: usize, step: &str) -> Option<usize> {
        let children = &self.entries.get(parent)?.children;
        let position = match self.entries[*children.first()?].name {
            Some(_) => children.binary_search_by_key(&Some(step), |&child| self.entries[child].name.as_deref()).ok(),
            None => step.parse().ok(),
        };
        children.get(position?).copied()
    }

    /// Where `field` starts, or as much of the way to it as the text has.
    pub(crate) fn offset(&self, mut entry: usize, field: &[String]) -> usize {
        for step in field {
            let Some(child) = self.child(entry, step) else { break };
            entry = child;
        }
        self.entries.get(entry).map_or(0, |entry| entry.offset)
    }

    /// An entry and those around it, innermost first, each with its name.
    pub(crate) fn outwards(&self, entry: usize) -> impl Iterator<Item = (usize, Option<&str>)> {
        let first = Some(entry).filter(|&entry| entry < self.entries.len());
        let entries = std::iter::successors(first, |&entry| (entry != Self::TOP).then(|| self.entries[entry].parent));
        entries.map(|entry| (entry, self.entries[entry].name.as_deref()))
    }

    /// The names and places of the fields of each object around the last value before `offset`.
    pub(crate) fn fields_around(&self, offset: usize) -> impl Iterator<Item = (&str, usize)> {
        let last = self.entries.partition_point(|entry| entry.offset < offset).saturating_sub(1);
        let fields = self.outwards(last).flat_map(|(entry, _)| &self.entries[entry].children);
        fields.filter_map(|&field| Some((self.entries[field].name.as_deref()?, self.entries[field].offset)))
    }

    /// The entry of each node, by id.
    pub(crate) fn nodes<'t>(&self, tree: &'t TreeDoc) -> HashMap<&'t str, usize> {
        let loose = self.child(Self::TOP, "editor").and_then(|editor| self.child(editor, "loose"));
        let loose =
            loose.into_iter().flat_map(|list| &self.entries[list].children).filter_map(|&it| self.child(it, "node"));
        let tops = self.child(Self::TOP, "root").filter(|_| tree.root.is_some()).into_iter().chain(loose);
        let mut stack: Vec<(&Node, usize)> = tree.tops().map(AsRef::as_ref).zip(tops).collect();
        let mut found = HashMap::new();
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

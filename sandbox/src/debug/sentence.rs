//! Sentences whose words can be translated and whose parts can be links.

use regraft::{NodeRef, Value};

/// One sentence of an answer. Its text is fixed, so that it can be translated.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// English, with `{0}`, `{1}`… for its parts.
    pub text: &'static str,
    /// What goes in those places.
    pub parts: Vec<Part>,
}

/// Something that a sentence mentions.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// A node, to show by its name and link to.
    Node(NodeRef),
    /// A tick, to link to.
    Tick(u64),
    /// A key, an expression or a tree's name.
    Code(String),
    /// A key's value.
    Value(Value),
    /// Anything else.
    Text(String),
}

/// One stretch of a sentence.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'a> {
    /// One of its parts.
    Part(&'a Part),
    /// The plain words between two parts.
    Words(&'a str),
}

/// Turns a sentence into text, in the reader's language.
pub(super) type Render<'a> = &'a dyn Fn(&Sentence) -> String;

pub(super) fn say<const N: usize>(text: &'static str, parts: [Part; N]) -> Sentence {
    Sentence { text, parts: parts.into() }
}

impl Sentence {
    /// Splits `text`, which is this sentence's own or a translation of it.
    pub fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Piece<'a>> {
        let pieces = text.split(['{', '}']).enumerate().filter(|(_, piece)| !piece.is_empty());
        pieces.map(|(index, piece)| {
            let is_in_braces = index % 2 == 1;
            match piece.parse::<usize>() {
                Ok(number) if is_in_braces => self.parts.get(number).map_or(Piece::Words(piece), Piece::Part),
                _ => Piece::Words(piece),
            }
        })
    }

    /// The sentence as plain English, with each part as `show` gives it.
    pub fn to_text(&self, show: impl Fn(&Part) -> String) -> String {
        let text = |piece| match piece {
            Piece::Part(part) => show(part),
            Piece::Words(words) => words.to_owned(),
        };
        self.pieces(self.text).map(text).collect()
    }
}

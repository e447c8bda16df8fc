//! A state's text, parsed but not yet given a type.

use super::Error;

/// It bounds the stack that reading takes.
const MAX_DEPTH: usize = 128;

#[derive(Clone, PartialEq)]
pub(in crate::state) enum Data {
    /// `null`, `true`, `false` or a number, which is only parsed once its type is known.
    Word(String),
    Text(String),
    /// What follows a `?`.
    Some(Box<Self>),
    List(Vec<Self>),
    Map(Vec<(Self, Self)>),
}

impl Data {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { rest: text };
        let data = parser.value(0).filter(|_| parser.rest.trim().is_empty());
        data.ok_or_else(|| Error(format!("it is damaged, or nests more than {MAX_DEPTH} levels deep")))
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    /// Takes this sign, if it comes next.
    fn takes(&mut self, sign: char) -> bool {
        let after = self.rest.trim_start().strip_prefix(sign);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Data> {
        if depth > MAX_DEPTH {
            None
        } else if self.takes('"') {
            self.text().map(Data::Text)
        } else if self.takes('?') {
            self.value(depth + 1).map(Box::new).map(Data::Some)
        } else if self.takes('[') {
            self.items(']', |parser| parser.value(depth + 1)).map(Data::List)
        } else if self.takes('{') {
            self.items('}', |parser| parser.entry(depth + 1)).map(Data::Map)
        } else {
            self.word().map(Data::Word)
        }
    }

    fn entry(&mut self, depth: usize) -> Option<(Data, Data)> {
        let key = self.value(depth).filter(|_| self.takes(':'))?;
        Some((key, self.value(depth)?))
    }

    fn items<T>(&mut self, end: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.takes(end) {
            if !items.is_empty() && !self.takes(',') {
                return None;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn word(&mut self) -> Option<String> {
        let start = self.rest.trim_start();
        self.rest = start.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        let word = &start[..start.len() - self.rest.len()];
        (!word.is_empty()).then(|| word.to_owned())
    }

    fn text(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            match self.next_letter()? {
                '"' => return Some(text),
                '\\' => text.push(self.escaped_letter()?),
                letter => text.push(letter),
            }
        }
    }

    fn escaped_letter(&mut self) -> Option<char> {
        Some(match self.next_letter()? {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' => {
                let (digits, rest) = self.rest.split_at_checked(4)?;
                self.rest = rest;
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            letter => letter,
        })
    }

    fn next_letter(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }
}

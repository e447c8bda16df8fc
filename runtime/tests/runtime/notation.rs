//! A one-line way to write a tree: `guard(when: "a")[sequence[?door, walk:RS]]`.
//!
//! - `kind#id(name: json, …)[child, …]` is any node. An argument whose name starts with `@` is a field of the node.
//! - `walk:RS` is the test game's scripted action, and `?door` its condition. See [`crate::game`].

use serde_json::{Value as Json, json};

pub fn parse(text: &str) -> Json {
    let mut reader = Reader(text);
    let node = reader.node();
    assert_eq!(reader.0.trim(), "", "text after the tree in {text}");
    node
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn node(&mut self) -> Json {
        let is_fact = self.take('?');
        let name = self.word();
        let mut node = match () {
            () if is_fact => json!({ "id": name, "kind": "fact", "args": { "name": name } }),
            () if self.take(':') => {
                json!({ "id": name, "kind": "act", "args": { "name": name, "script": self.word() } })
            }
            () => json!({ "kind": name }),
        };
        if self.take('#') {
            node["id"] = self.word().into();
        }
        self.list('(', ')', |reader| {
            let place = if reader.take('@') { &mut node } else { &mut node["args"] };
            let name = reader.word();
            assert!(reader.take(':'), "no colon at {}", reader.0);
            place[name] = reader.json();
        });
        let mut children = Vec::new();
        self.list('[', ']', |reader| children.push(reader.node()));
        node["children"] = children.into();
        node
    }

    fn list(&mut self, open: char, close: char, mut item: impl FnMut(&mut Self)) {
        if self.take(open) {
            while !self.take(close) {
                item(self);
                self.take(',');
            }
        }
    }

    fn json(&mut self) -> Json {
        self.0 = self.0.trim_start();
        if !self.0.starts_with(['"', '[', '{']) {
            return serde_json::from_str(self.word()).unwrap();
        }
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter();
        let value = values.next().unwrap().unwrap();
        self.0 = &self.0[values.byte_offset()..];
        value
    }

    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_/.-".contains(letter));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        assert!(!word.is_empty(), "no word at {text}");
        self.0 = rest;
        word
    }

    fn take(&mut self, symbol: char) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }
}

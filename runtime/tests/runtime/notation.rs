//! A one-line way to write a tree: `guard(when: "a")[sequence[?door, walk:RS]]`.
//!
//! - `kind#id(name: json, …)[child, …]` is any node. An argument whose name starts with `@` is a field of the node.
//! - `walk:RS` is the test game's scripted action, and `?door` its condition. See [`crate::game`].

use serde_json::{Value as Json, json};

pub fn parse(text: &str) -> Json {
    let mut reader = Reader { unread: text };
    let node = reader.node();
    assert_eq!(reader.unread.trim(), "", "text after the tree in {text}");
    node
}

struct Reader<'a> {
    unread: &'a str,
}

impl<'a> Reader<'a> {
    fn node(&mut self) -> Json {
        let is_fact = self.take('?');
        let name = self.word();
        let mut node = if is_fact {
            json!({ "id": name, "kind": "fact", "args": { "name": name } })
        } else if self.take(':') {
            json!({ "id": name, "kind": "act", "args": { "name": name, "script": self.word() } })
        } else {
            json!({ "kind": name })
        };
        if self.take('#') {
            node["id"] = self.word().into();
        }
        self.list('(', ')', |reader| {
            let place = if reader.take('@') { &mut node } else { &mut node["args"] };
            let name = reader.word();
            assert!(reader.take(':'), "no colon at {}", reader.unread);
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
        self.unread = self.unread.trim_start();
        if !self.unread.starts_with(['"', '[', '{']) {
            return serde_json::from_str(self.word()).unwrap();
        }
        let mut values = serde_json::Deserializer::from_str(self.unread).into_iter();
        let value = values.next().unwrap().unwrap();
        self.unread = &self.unread[values.byte_offset()..];
        value
    }

    fn word(&mut self) -> &'a str {
        let text = self.unread.trim_start();
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_/.-".contains(letter));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        assert!(!word.is_empty(), "no word at {text}");
        self.unread = rest;
        word
    }

    /// Skips `symbol` if it comes next, and says whether it did.
    fn take(&mut self, symbol: char) -> bool {
        let Some(rest) = self.unread.trim_start().strip_prefix(symbol) else { return false };
        self.unread = rest;
        true
    }
}

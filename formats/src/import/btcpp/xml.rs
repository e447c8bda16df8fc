//! XML as BehaviorTree.CPP reads it, which allows a raw `&` or `<` in an attribute.

use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};

use crate::text::{Lines, merge_marker};
use crate::{MAX_DEPTH, MAX_NODES, Position, Problem};

#[derive(Default)]
pub(in crate::import) struct Element {
    pub tag: String,
    pub attributes: IndexMap<String, String>,
    pub children: Vec<Element>,
    pub text: String,
    /// The comments just before it, or after it on its line.
    pub comments: Vec<String>,
    pub position: Option<Position>,
}

impl Element {
    /// An attribute that isn't empty. Groot writes every port, filled in or not.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    pub fn has_any(&self, attributes: &[&str]) -> bool {
        attributes.iter().any(|name| self.get(name).is_some())
    }

    /// Itself, and all the elements in it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let element = waiting.pop()?;
            waiting.extend(&element.children);
            Some(element)
        })
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }
}

/// The text of a file that isn't UTF-8 and says what it is instead.
pub(in crate::import) fn in_declared_encoding(bytes: &[u8]) -> Option<String> {
    if !bytes.starts_with(b"<?xml") || std::str::from_utf8(bytes).is_ok() {
        return None;
    }
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event() else { return None };
    let encoding = encoding_rs::Encoding::for_label(&declaration.encoding()?.ok()?)?;
    encoding.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
}

/// An `&` that starts no entity stays as it is.
fn unescape(raw: &[u8]) -> String {
    let raw = String::from_utf8_lossy(raw).replace("\r\n", "\n");
    let mut parts = raw.split('&');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once(';').unwrap_or_default();
        match quick_xml::escape::unescape(&format!("&{name};")) {
            Ok(letter) => text.extend([&letter, rest]),
            Err(_) => text.extend(["&", part]),
        }
    }
    text
}

fn element(start: &BytesStart) -> Result<Element, String> {
    let mut element = Element { tag: unescape(start.name().as_ref()), ..Element::default() };
    for attribute in start.attributes().with_checks(false) {
        let attribute =
            attribute.map_err(|_| format!("an attribute of `{}` isn't written as name=\"value\"", element.tag))?;
        let name = unescape(attribute.key.as_ref());
        if element.attributes.insert(name.clone(), unescape(&attribute.value)).is_some() {
            return Err(format!("`{}` has the attribute `{name}` twice", element.tag));
        }
    }
    // Its scripts have no escapes, and ours have.
    let has_code = matches!(element.get("ID").unwrap_or(&element.tag), "Script" | "ScriptCondition" | "Precondition");
    for (name, value) in &mut element.attributes {
        if super::conditions::is_scripted(name) || (has_code && matches!(name.as_str(), "code" | "if")) {
            *value = value.replace('\\', r"\\");
        }
    }
    Ok(element)
}

/// The document, as an element whose children are the top-level ones.
pub(in crate::import) fn parse(file: &str, text: &str) -> Result<Element, Box<Problem>> {
    let lines = Lines::new(text);
    let mut reader = quick_xml::Reader::from_str(text);
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let mut current = Element::default();
    // The elements around `current`, outermost first.
    let mut open = Vec::new();
    // Comments that wait for the next element.
    let mut comments = Vec::new();
    let mut count = 0;
    loop {
        let position = lines.position(reader.buffer_position() as usize);
        let refuse = |message: String| Box::new(Problem::error(file, message).at(position));
        let refuse_syntax = |message: String| merge_marker(file, text).unwrap_or_else(|| refuse(message));
        match reader.read_event().map_err(|error| refuse_syntax(error.to_string()))? {
            // `root` and `BehaviorTree` stand above a tree's nodes.
            Event::Start(_) if open.len() >= MAX_DEPTH + 2 => {
                return Err(refuse(format!("this is nested more than {MAX_DEPTH} nodes deep")));
            }
            Event::Start(_) if count >= MAX_NODES => {
                return Err(refuse(format!("the file has more than {MAX_NODES} nodes")));
            }
            Event::Start(start) => {
                let inner = element(&start).map_err(refuse_syntax)?;
                let inner = Element { comments: std::mem::take(&mut comments), position: Some(position), ..inner };
                open.push(std::mem::replace(&mut current, inner));
                count += 1;
            }
            Event::End(_) => {
                let mut inner = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                inner.comments.append(&mut comments);
                current.children.push(inner);
            }
            Event::Text(text) => current.text += &unescape(&text),
            Event::CData(text) => current.text += &String::from_utf8_lossy(&text),
            Event::GeneralRef(name) => current.text += &unescape(&[b"&", &*name, b";"].concat()),
            // A comment with no letter or digit is one of the divider lines that Groot writes.
            Event::Comment(text) if String::from_utf8_lossy(&text).contains(char::is_alphanumeric) => {
                let comment = String::from_utf8_lossy(&text).trim().replace("\r\n", "\n");
                match current.children.last_mut() {
                    Some(last) if last.position.is_some_and(|start| start.line == position.line) => {
                        last.comments.push(comment);
                    }
                    _ => comments.push(comment),
                }
            }
            Event::Eof if open.is_empty() => return Ok(current),
            Event::Eof => return Err(refuse(format!("the file ends before `{}` is closed", current.tag))),
            _ => {}
        }
    }
}

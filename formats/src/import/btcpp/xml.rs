//! XML as BehaviorTree.CPP reads it, which allows a raw `&` or `<` in an attribute.

use indexmap::IndexMap;
use quick_xml::events::{BytesStart, Event};

use crate::text::Lines;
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

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.any(test))
    }
}

/// The text of a file that isn't UTF-8 and says what it is instead.
pub(in crate::import) fn in_declared_encoding(bytes: &[u8]) -> Option<String> {
    std::str::from_utf8(bytes).err().filter(|_| bytes.starts_with(b"<?xml"))?;
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(bytes).read_event() else { return None };
    let encoding = encoding_rs::Encoding::for_label(&declaration.encoding()?.ok()?)?;
    encoding.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
}

fn unescape(raw: &[u8]) -> String {
    let raw = String::from_utf8_lossy(raw).replace("\r\n", "\n");
    let mut parts = raw.split('&');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let (name, rest) = part.split_once(';').unwrap_or_default();
        match quick_xml::escape::unescape(&format!("&{name};")) {
            Ok(letter) => text + &letter + rest,
            Err(_) => text + "&" + part,
        }
    })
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
        if super::convert::SCRIPTED.contains(&name.as_str()) || (has_code && matches!(name.as_str(), "code" | "if")) {
            *value = value.replace('\\', r"\\");
        }
    }
    Ok(element)
}

/// The document, as an element whose children are the top-level ones.
pub(in crate::import) fn parse(file: &str, text: &str) -> Result<Element, Box<Problem>> {
    let (mut reader, lines) = (quick_xml::Reader::from_str(text), Lines::new(text));
    reader.config_mut().allow_dangling_amp = true;
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut open, mut comments, mut count) = (Element::default(), Vec::new(), Vec::new(), 0);
    loop {
        let position = lines.position(reader.buffer_position() as usize);
        let refuse = |message: String| Box::new(Problem::error(file, message).at(position));
        match reader
            .read_event()
            .map_err(|error| crate::text::merge_marker(file, text).unwrap_or_else(|| refuse(error.to_string())))?
        {
            // `root` and `BehaviorTree` stand above a tree's nodes.
            Event::Start(_) if open.len() >= MAX_DEPTH + 2 => {
                return Err(refuse(format!("this is nested more than {MAX_DEPTH} nodes deep")));
            }
            Event::Start(_) if count >= MAX_NODES => {
                return Err(refuse(format!("the file has more than {MAX_NODES} nodes")));
            }
            Event::Start(start) => {
                let inner = element(&start)
                    .map_err(|message| crate::text::merge_marker(file, text).unwrap_or_else(|| refuse(message)))?;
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
            // Groot draws lines with comments.
            Event::Comment(text) if String::from_utf8_lossy(&text).contains(char::is_alphanumeric) => {
                let beside =
                    current.children.last_mut().filter(|it| it.position.is_some_and(|at| at.line == position.line));
                beside
                    .map_or(&mut comments, |it| &mut it.comments)
                    .push(String::from_utf8_lossy(&text).trim().replace("\r\n", "\n"));
            }
            Event::Eof if open.is_empty() => return Ok(current),
            Event::Eof => return Err(refuse(format!("the file ends before `{}` is closed", current.tag))),
            _ => {}
        }
    }
}

//! The checker's messages in the editor's words, in English or Chinese.
//!
//! A message arrives as finished English text, perhaps from a connected game. It is matched against the format
//! strings in `messages/problems.json`, whose blanks are `{0}` to `{9}`.
//!
//! No entry is a single word, since a user's type or enum value could be that word. Where the source fills a blank
//! with one of a few words, the catalogue has an entry for each resulting sentence.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

/// How deep messages inside messages are reworded. It bounds the work on a long text.
const MAX_NESTING: usize = 8;

/// The catalogue, in the order in which its entries are tried.
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    // A test checks that the file can be read.
    let file: BTreeMap<String, Wordings> =
        serde_json::from_str(include_str!("../messages/problems.json")).unwrap_or_default();
    let mut entries: Vec<_> = file.iter().map(|(source, wordings)| Entry::new(source, wordings)).collect();
    entries.sort_by_key(|entry| Reverse((entry.wraps, entry.source.fixed_length())));
    entries
});

/// The interface's Chinese, which has the titles of the built-in nodes.
static INTERFACE: LazyLock<serde_json::Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../locales/zh-CN.json")).unwrap_or_default());

/// A message or a fix as the editor shows it. Names in backticks or quotes, and unknown texts, stay as they are.
///
/// For example, "add it to `tags` in regraft.json" becomes "add it under Tags, in the Definitions panel".
pub fn reworded(text: &str, in_chinese: bool) -> String {
    reworded_at(text, in_chinese, 0)
}

/// Rewords a text that is inside `depth` other messages.
fn reworded_at(text: &str, in_chinese: bool, depth: usize) -> String {
    if depth == MAX_NESTING {
        return text.to_owned();
    }
    let found = ENTRIES.iter().find_map(|entry| Some((entry, entry.source.values_in(text)?)));
    let Some((entry, values)) = found else { return text.to_owned() };
    let mut fillings = BTreeMap::new();
    for (blank, value) in entry.source.blanks.iter().zip(values) {
        let is_title = entry.titled && blank.number == 0;
        let filling = if is_title && in_chinese {
            INTERFACE[value].as_str().unwrap_or(value).to_owned()
        } else if is_title || blank.is_name {
            value.to_owned()
        } else {
            reworded_at(value, in_chinese, depth + 1)
        };
        fillings.insert(blank.number, filling);
    }
    let wording = if in_chinese { &entry.chinese } else { &entry.english };
    wording.filled(&fillings)
}

/// An entry as the catalogue's file has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wordings {
    /// The editor's English, where it differs from the command line's.
    editor: Option<String>,
    /// The editor's Chinese.
    zh: String,
    /// It adds words around another message, so it is tried before the messages that it may hold.
    #[serde(default)]
    wraps: bool,
    /// Its `{0}` is a node's title.
    #[serde(default)]
    titled: bool,
}

/// An entry that is ready to be matched.
struct Entry {
    /// What the checker says.
    source: Template,
    /// What the editor says in English.
    english: Template,
    /// What the editor says in Chinese.
    chinese: Template,
    /// See [`Wordings::wraps`].
    wraps: bool,
    /// See [`Wordings::titled`].
    titled: bool,
}

impl Entry {
    /// Prepares the entry whose key is `source`.
    fn new(source: &str, wordings: &Wordings) -> Self {
        Self {
            source: Template::new(source),
            english: Template::new(wordings.editor.as_deref().unwrap_or(source)),
            chinese: Template::new(&wordings.zh),
            wraps: wordings.wraps,
            titled: wordings.titled,
        }
    }
}

/// A text with blanks.
struct Template {
    /// The fixed text before the first blank.
    start: String,
    /// The blanks, from left to right.
    blanks: Vec<Blank>,
}

/// A blank, and the text that follows it.
struct Blank {
    /// The digit between its braces.
    number: u8,
    /// It is in backticks or quotes, so it holds a user's name.
    is_name: bool,
    /// The fixed text up to the next blank, or to the end.
    after: String,
}

impl Template {
    /// Splits `text` at its blanks. Any other brace is fixed text.
    fn new(text: &str) -> Self {
        let mut blanks = Vec::new();
        let mut end = text.len();
        for (position, _) in text.rmatch_indices('{') {
            let [_, digit @ b'0'..=b'9', b'}', ..] = text.as_bytes()[position..] else { continue };
            let before = &text[..position];
            let is_name = before.matches('`').count() % 2 == 1 || before.ends_with(['"', '\'']);
            let after = text[position + "{0}".len()..end].to_owned();
            blanks.push(Blank { number: digit - b'0', is_name, after });
            end = position;
        }
        blanks.reverse();
        Self { start: text[..end].to_owned(), blanks }
    }

    /// How much of it is fixed text. The more, the more specific it is.
    fn fixed_length(&self) -> usize {
        self.start.len() + self.blanks.iter().map(|blank| blank.after.len()).sum::<usize>()
    }

    /// What `text` has in each blank, if all of it matches. A blank ends as early as it can, with no backtracking.
    fn values_in<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let mut rest = text.strip_prefix(&self.start)?;
        let Some((last, others)) = self.blanks.split_last() else { return rest.is_empty().then(Vec::new) };
        rest = rest.strip_suffix(&last.after)?;
        let mut values = Vec::new();
        for blank in others {
            let end = if blank.is_name { rest.find(&blank.after) } else { find_unquoted(rest, &blank.after) }?;
            values.push(&rest[..end]);
            rest = &rest[end + blank.after.len()..];
        }
        values.push(rest);
        self.blanks.iter().zip(&values).all(|(blank, value)| blank.can_hold(value)).then_some(values)
    }

    /// The text, with each blank replaced by the filling of its number.
    fn filled(&self, fillings: &BTreeMap<u8, String>) -> String {
        let mut text = self.start.clone();
        for blank in &self.blanks {
            text.push_str(fillings.get(&blank.number).map_or("", String::as_str));
            text.push_str(&blank.after);
        }
        text
    }
}

impl Blank {
    /// A name can't run past its closing backtick. It can be one, as when a stray backtick is reported.
    fn can_hold(&self, value: &str) -> bool {
        !self.is_name || value == "`" || !value.contains('`')
    }
}

/// Where `wanted` first starts in `text`, outside backticks and quotes.
fn find_unquoted(text: &str, wanted: &str) -> Option<usize> {
    if !text.contains(wanted) {
        return None;
    }
    let mut open_quote = None;
    let mut previous = ' ';
    let mut characters = text.char_indices();
    while let Some((position, character)) = characters.next() {
        match (open_quote, character) {
            (None, _) if text[position..].starts_with(wanted) => return Some(position),
            // An apostrophe, as in "isn't".
            (None, '\'') if previous.is_alphanumeric() => {}
            (None, '`' | '"' | '\'') => open_quote = Some(character),
            // An escape in a JSON string.
            (Some('"'), '\\') => {
                characters.next();
            }
            (Some(quote), _) if quote == character => open_quote = None,
            _ => {}
        }
        previous = character;
    }
    None
}

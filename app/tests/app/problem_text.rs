//! The checker's messages reach the designer in the editor's words, in English and in Chinese.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regraft_app::problem_text::reworded;
use serde_json::Value;

/// The folders and files that make the messages which the editor can show.
const SCANNED: &[&str] = &[
    "formats/src",
    "runtime/src/api",
    "runtime/src/base/error.rs",
    "runtime/src/base/value_type.rs",
    "runtime/src/bind",
    "runtime/src/compile",
    "runtime/src/program",
    "runtime/src/project",
    "runtime/src/state/world.rs",
    "sandbox/src/expect.rs",
    "sandbox/src/replay",
    "sandbox/src/simulation",
    "terms/src",
];

/// The importers' warnings aren't in the catalogue.
const SKIPPED: &str = "formats/src/import";

/// Literals with words in them that need no entry.
const NOT_MESSAGES: &[&str] = &[
    // Assertions, and reasons for lints.
    "a node reserves all its lanes at once",
    "a parent comes before its children",
    "a tree that runs has no branch left out",
    "an object isn't stored in words",
    "each name says it all",
    "each variant's text covers its fields",
    "it only describes the schema",
    "no designer reads a shipped game's nodes",
    "there is no number below 0",
    // Names of parameters and types, and text that only the code reads.
    " at line {} column {}",
    "\\0integer ",
    "argument {} {}",
    "base, exponent",
    "expected value",
    "list key",
    "list, item",
    "low, high",
    "number, low, high",
    "renaming {}",
    // Pieces of `WHOLE_PROBLEMS`.
    "\\n    fix: {}",
    "node {}: ",
    // Only the command line or a game's code sees these.
    "the world was saved by a newer Regraft",
    "there is no agent {} here",
    "tick {}: {}\\n    expected {}\\n    got      {}",
];

/// Entries for what serde and serde_json say about a file.
const FROM_SERDE: &[&str] = &[
    "a boolean",
    "a map",
    "a sequence",
    "a string",
    "expected `{}`",
    "expected `{}` or `{}`",
    "invalid escape",
    "invalid length {}, expected {}",
    "invalid number",
    "invalid type: {}, expected {}",
    "invalid value: {}, expected {}",
    "key must be a string",
    "missing field `{}`",
    "number out of range",
    "one of `{}`, {}",
    "trailing characters",
    "unknown field `{}`, expected {}",
    "unknown variant `{}`, expected {}",
];

/// Entries for a `Problem` written out in full, as a game sends it when it refuses a save.
const WHOLE_PROBLEMS: &[&str] = &["{}: error: {}", "{}: error: node {}: {}", "{}\n    fix: {}"];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn json_object(path: &str) -> BTreeMap<String, Value> {
    serde_json::from_str(&std::fs::read_to_string(repository().join(path)).unwrap()).unwrap()
}

fn catalogue() -> BTreeMap<String, Value> {
    json_object("app/messages/problems.json")
}

/// `text` with each blank, such as `{0}` or `{name}`, written as `{}`.
fn with_plain_blanks(text: &str) -> String {
    let mut pieces = text.split('{');
    let mut plain = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_:?".contains(it));
        plain.push('{');
        plain.push_str(if rest.starts_with('}') { rest } else { piece });
    }
    plain
}

/// The string literals in Rust `code`. Of the escapes, only quotes and line continuations are undone.
fn literals_in(code: &str) -> Vec<String> {
    let mut literals = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("//") {
            rest = rest.split_once('\n').unwrap_or_default().1;
        } else if let Some(after) = ["'\"'", "'\\\"'"].iter().find_map(|quote| rest.strip_prefix(quote)) {
            rest = after;
        } else if let Some(inside) = rest.strip_prefix("r#\"") {
            let (literal, after) = inside.split_once("\"#").unwrap();
            literals.push(literal.to_owned());
            rest = after;
        } else if let Some(inside) = rest.strip_prefix('"') {
            let (literal, after) = up_to_closing_quote(inside);
            literals.push(literal);
            rest = after;
        } else {
            rest = &rest[first.len_utf8()..];
        }
    }
    literals
}

/// The literal that `code` starts inside, and the code after it.
fn up_to_closing_quote(code: &str) -> (String, &str) {
    let mut literal = String::new();
    let mut characters = code.chars();
    loop {
        match characters.next().unwrap() {
            '"' => return (literal, characters.as_str()),
            '\\' => match characters.next().unwrap() {
                '\r' | '\n' => characters = characters.as_str().trim_start().chars(),
                '"' => literal.push('"'),
                other => literal.extend(['\\', other]),
            },
            other => literal.push(other),
        }
    }
}

/// Adds the literals under `path`, with plain blanks. Unit tests are left out.
fn scan(path: &Path, found: &mut BTreeSet<String>) {
    if path.ends_with(SKIPPED) {
        return;
    }
    if path.is_dir() {
        for entry in std::fs::read_dir(path).unwrap() {
            scan(&entry.unwrap().path(), found);
        }
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        let code = std::fs::read_to_string(path).unwrap();
        for literal in literals_in(code.split("mod tests {").next().unwrap()) {
            // A format string doubles the braces that aren't blanks.
            let literal = with_plain_blanks(&literal);
            found.insert(if literal.contains("{{") { literal.replace("{{", "{").replace("}}", "}") } else { literal });
        }
    }
}

fn source_literals() -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for path in SCANNED {
        scan(&repository().join(path), &mut found);
    }
    found
}

/// The literals that make `text`: itself, or a format string and the literals in its blanks.
fn parts_of<'a>(text: &str, literals: &'a BTreeSet<String>) -> Option<Vec<&'a str>> {
    if text.is_empty() || text == "{}" {
        return Some(Vec::new());
    }
    if let Some(literal) = literals.get(text) {
        return Some(vec![literal]);
    }
    // One with no words could make almost anything. "{}: {}" puts a subject before a message.
    let is_format = |literal: &&String| literal.contains("{}") && (has_words(literal) || *literal == "{}: {}");
    let mut parts = Vec::new();
    for format in literals.iter().filter(is_format) {
        if let Some(fillings) = parts_in_blanks(format, text, literals) {
            parts.push(format.as_str());
            parts.extend(fillings);
        }
    }
    (!parts.is_empty()).then_some(parts)
}

/// The literals that turn `format` into `text` when they fill its blanks.
fn parts_in_blanks<'a>(format: &str, text: &str, literals: &'a BTreeSet<String>) -> Option<Vec<&'a str>> {
    let Some((start, format)) = format.split_once("{}") else { return (format == text).then(Vec::new) };
    let text = text.strip_prefix(start)?;
    (0..=text.len()).find_map(|end| {
        let (filling, rest) = text.split_at_checked(end)?;
        let mut parts = parts_in_blanks(format, rest, literals)?;
        parts.extend(parts_of(filling, literals)?);
        Some(parts)
    })
}

fn has_words(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic))
}

fn blanks_of(text: &str) -> Vec<String> {
    (0..10).map(|number| format!("{{{number}}}")).filter(|blank| text.contains(blank)).collect()
}

#[test]
fn every_message_is_in_the_catalogue() {
    let literals = source_literals();
    let mut present: BTreeSet<_> =
        json_object("app/locales/zh-CN.json").keys().map(|it| with_plain_blanks(it)).collect();
    present.extend(NOT_MESSAGES.iter().map(|&text| text.to_owned()));
    for source in catalogue().keys() {
        let parts = parts_of(&with_plain_blanks(source), &literals).unwrap_or_default();
        present.extend(parts.into_iter().map(str::to_owned));
    }
    let missing: Vec<_> = literals.difference(&present).filter(|it| it.contains(' ') && has_words(it)).collect();
    assert!(missing.is_empty(), "add these to app/messages/problems.json, or to NOT_MESSAGES: {missing:#?}");
}

#[test]
fn no_entry_is_stale() {
    let mut literals = source_literals();
    literals.extend(FROM_SERDE.iter().chain(WHOLE_PROBLEMS).map(|&text| text.to_owned()));
    let is_stale = |source: &String| parts_of(&with_plain_blanks(source), &literals).is_none();
    let stale: Vec<_> = catalogue().into_keys().filter(is_stale).collect();
    assert!(stale.is_empty(), "no source makes these any more: {stale:#?}");
}

#[test]
fn every_wording_has_the_blanks_of_its_source() {
    for (source, entry) in catalogue() {
        for wording in entry["editor"].as_str().into_iter().chain([entry["zh"].as_str().unwrap()]) {
            assert_eq!(blanks_of(wording), blanks_of(&source), "{source}");
        }
    }
}

#[test]
fn no_entry_is_hidden_by_another() {
    let filled = |text: &str| blanks_of(text).iter().fold(text.to_owned(), |text, it| text.replace(it, &it[1..2]));
    for (source, entry) in catalogue() {
        assert!(source.contains(' '), "a user's name could be the single word {source}");
        let text = filled(&source);
        assert_eq!(reworded(&text, true), filled(entry["zh"].as_str().unwrap()));
        assert_eq!(reworded(&text, false), filled(entry["editor"].as_str().unwrap_or(&source)));
    }
}

#[test]
fn the_editor_names_panels_instead_of_fields() {
    let fix = "declare it in `actor` or `locals`";
    assert_eq!(reworded(fix, false), "add it under Actor or Locals, in the Keys panel");
    assert_eq!(reworded(fix, true), "请在“键”面板的“角色”或“局部”中添加它");
    let fix = r#"add "alarm": "bool" to `requires`"#;
    assert_eq!(reworded(fix, false), "add `alarm` (bool) under Requires, in the Keys panel");
}

#[test]
fn messages_inside_messages_are_reworded() {
    for (english, chinese) in [
        ("Repeat forever needs one child, and has 0", "一直重复 需要一个子节点，现有 0 个"),
        ("key `hp`: \"x\" isn't a value of type int", "键 `hp`：\"x\" 不是 int 类型的值"),
        ("`<` doesn't apply to bool and int (at `a < 1`)", "`<` 不能用于 bool 和 int（位于 `a < 1`）"),
        ("expected an operator, found `b`", "遇到了 `b`，而这里应是：运算符"),
        ("call it as `abs(number)`. The number without its sign.", "请以 `abs(number)` 的形式调用。数的绝对值。"),
        ("archetype `a`: there is no slot `b`: did you mean `c`?", "原型 `a`：没有插槽 `b`：是不是想写 `c`？"),
        (
            "a.tree.json:3:5: error: node n1: `when`: there is no key `hp`\n    fix: did you mean `mp`?",
            "a.tree.json:3:5：错误：节点 n1：`when`：没有键 `hp`\n    建议：是不是想写 `mp`？",
        ),
        ("guard.tree.json: the tree has no root", "guard.tree.json: 这棵树没有根节点"),
    ] {
        assert_eq!(reworded(english, true), chinese);
        assert_eq!(reworded(english, false), english);
    }
}

#[test]
fn a_users_names_stay_as_they_are() {
    for (english, chinese) in [
        ("there is no key `remove it`", "没有键 `remove it`"),
        ("the event `{1}` has no value `{0}`", "事件 `{1}` 没有名为 `{0}` 的值"),
        ("`血量` can't hold \"a: remove it\"", "`血量` 不能存放 \"a: remove it\""),
        (
            r#""\" isn't a value of type x" isn't a value of type int"#,
            r#""\" isn't a value of type x" 不是 int 类型的值"#,
        ),
        ("use one of: fail", "请使用其中之一：fail"),
        ("``` has no meaning in an expression", "``` 在表达式中没有意义"),
    ] {
        assert_eq!(reworded(english, true), chinese);
    }
}

#[test]
fn unknown_text_is_returned_as_it_is() {
    let long = ["a: ", " needs ", "`", "\"\\", "键 / "].map(|piece| piece.repeat(20_000));
    for text in ["", "the door is stuck: {0}", "remove it now"].into_iter().chain(long.iter().map(String::as_str)) {
        assert_eq!(reworded(text, true), text);
        assert_eq!(reworded(text, false), text);
    }
}

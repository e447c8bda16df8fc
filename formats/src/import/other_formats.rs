//! What to say of a file in a format that we don't import.

use crate::Problem;

pub(super) const FIX: &str = "pick BehaviorTree.CPP XML, Behavior3 JSON or behavior3lua JSON";

/// How the files of other engines begin.
const SIGNATURES: [(&[u8], &str); 6] = [
    (b"[gd_resource", "a Godot resource"),
    (b"[gd_scene", "a Godot scene"),
    (b"RSRC", "a Godot resource"),
    (b"RSCC", "a Godot resource"),
    (b"%YAML 1.1", "a Unity asset or other YAML"),
    (b"\xC1\x83\x2A\x9E", "an Unreal asset"),
];

/// A file's first bytes that aren't a byte order mark or blank.
fn start(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start()
}

/// An error if the file `is_needed`. Among the other files of a folder, only a behavior tree is worth a warning.
pub(super) fn problem(file: &str, bytes: &[u8], is_needed: bool) -> Option<Problem> {
    let known = SIGNATURES.iter().find(|(signature, _)| start(bytes).starts_with(signature));
    let message = match known {
        Some((_, name)) => format!("this is {name}, which isn't a format that can be imported"),
        None => "this file isn't in a format that can be imported".to_owned(),
    };
    if is_needed {
        return Some(Problem::error(file, message).with_fix(FIX));
    }
    let word = b"BehaviorTree";
    let holds_a_tree = known.is_some() && bytes.windows(word.len()).any(|window| window == word);
    holds_a_tree.then(|| Problem::warning(file, message))
}

/// Whether it begins as the XML or JSON that we import does, so that a syntax error is worth reporting.
pub(super) fn starts_as_ours(bytes: &[u8]) -> bool {
    let text = start(bytes);
    text.starts_with(b"<") || text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start().starts_with(b"{")
}

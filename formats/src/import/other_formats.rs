//! What to say of a file in a format that we don't import.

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

pub(super) fn name_of(bytes: &[u8]) -> Option<&'static str> {
    SIGNATURES.iter().find(|(signature, _)| start(bytes).starts_with(signature)).map(|(_, name)| *name)
}

pub(super) fn message(bytes: &[u8]) -> String {
    match name_of(bytes) {
        Some(name) => format!("this is {name}, which isn't a format that can be imported"),
        None => "this file isn't in a format that can be imported".to_owned(),
    }
}

/// Whether it begins as the XML or JSON that we import does, so that a syntax error is worth reporting.
pub(super) fn starts_as_ours(bytes: &[u8]) -> bool {
    let text = start(bytes);
    text.starts_with(b"<") || text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start().starts_with(b"{")
}

/// Whether it is another engine's behavior tree, which someone who imports its folder would miss.
pub(super) fn holds_a_tree(bytes: &[u8]) -> bool {
    let word = b"BehaviorTree";
    name_of(bytes).is_some() && bytes.windows(word.len()).any(|window| window == word)
}

//! The runtime's layers depend on each other one way only. `docs/architecture.md` draws them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 10] = ["base", "program", "bind", "bundle", "compile", "state", "exec", "project", "api", "live"];
/// These run compiled trees, and so must work without the compiler.
const WITHOUT_COMPILER: [&str; 2] = ["state", "exec"];

struct SourceFile {
    path: PathBuf,
    layer: usize,
    /// Without its comments, whose links may point anywhere.
    lines: Vec<String>,
}

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn source_files() -> Vec<SourceFile> {
    let mut files = Vec::new();
    for (layer, name) in LAYERS.iter().enumerate() {
        let mut paths = vec![source_folder().join(name)];
        while let Some(path) = paths.pop() {
            if path.is_dir() {
                paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//")).map(str::to_owned).collect();
            files.push(SourceFile { path, layer, lines });
        }
    }
    files
}

fn first_word(text: &str) -> &str {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').next().unwrap()
}

#[test]
fn all_code_is_in_a_layer() {
    for entry in source_folder().read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name == "lib.rs" || LAYERS.contains(&name.as_str()), "src/{name} isn't a layer");
    }
}

#[test]
fn a_layer_names_only_earlier_layers() {
    for file in source_files() {
        let mut allowed = LAYERS[..=file.layer].to_vec();
        if WITHOUT_COMPILER.contains(&LAYERS[file.layer]) {
            allowed.retain(|layer| *layer != "compile");
        }
        for line in &file.lines {
            let place = format!("{}: {}", file.path.display(), line.trim());
            for path in line.split("crate::").skip(1) {
                assert!(allowed.contains(&first_word(path)), "{place}\nname one of {allowed:?} after `crate::`");
            }
            assert!(!line.contains("super::super"), "{place}\nstart the path with `crate::`");
        }
    }
}

/// A method needs no import, so one that is added to an earlier layer's type could be called from that layer.
#[test]
fn methods_that_a_layer_adds_to_earlier_types_are_its_own() {
    let files = source_files();
    let mut layer_of_type = BTreeMap::new();
    for file in &files {
        for line in file.lines.iter().filter(|line| !line.starts_with(' ')) {
            if let Some((_, rest)) = line.split_once("struct ").or_else(|| line.split_once("enum ")) {
                // Of two types with one name, the later layer's is the one that it can be extending.
                layer_of_type.insert(first_word(rest), file.layer);
            }
        }
    }
    for file in &files {
        let mut extended_type = None;
        for line in &file.lines {
            if let Some(header) = line.strip_prefix("impl").filter(|header| !header.contains(" for ")) {
                let name = first_word(header.split_once("> ").map_or(header, |(_, rest)| rest).trim_start());
                extended_type = layer_of_type.get(name).is_some_and(|&layer| layer < file.layer).then_some(name);
            } else if line == "}" {
                extended_type = None;
            }
            // `live` gives games more methods on their `Runtime`.
            let is_for_games = LAYERS[file.layer] == "live" && extended_type == Some("Runtime");
            let is_visible = line.starts_with("    pub(crate) ") || (line.starts_with("    pub ") && !is_for_games);
            assert!(extended_type.is_none() || !is_visible, "{}: {}\nmake it `pub(super)`", file.path.display(), line);
        }
    }
}

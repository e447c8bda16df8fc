//! The app's imports run one way, and no view can reach the editor.

use std::path::{Path, PathBuf};

/// Each layer's module, and the layers that it may use besides itself and `language`. Those come before it here.
const LAYERS: &[(&str, &[&str])] = &[
    ("problem_text", &[]),
    ("language", &["problem_text"]),
    ("samples", &[]),
    ("console", &[]),
    ("model", &["console"]),
    ("ui::look", &["model"]),
    ("ui::widgets", &["model", "ui::look"]),
    ("ui::export", &["model", "ui::look"]),
    ("ui::state", &["model", "ui::look"]),
    ("ui::commands", &["ui::state"]),
    ("ui::actions", &["model", "ui::state", "ui::commands"]),
    ("ui::views::parts", FOR_VIEWS),
    ("ui::views::canvas", FOR_VIEWS),
    ("ui::views::panels", FOR_VIEWS),
    ("ui::views::overlays", FOR_VIEWS),
    ("ui::views", FOR_WHOLE_WINDOW),
    ("ui::editor", &["model", "ui::state", "ui::actions"]),
    ("ui::handlers", &["model", "ui::look", "ui::export", "ui::state", "ui::commands", "ui::actions", "ui::editor"]),
    ("ui::recovery", &["model", "ui::editor"]),
    ("ui::mailbox", &[]),
    ("ui::app", FOR_APP),
    ("ui::game_window", &["ui::look", "ui::widgets"]),
    ("ui::window", &["ui::mailbox", "ui::app", "ui::game_window"]),
    // Only what `ui/mod.rs` exports.
    ("ui", &["ui::editor", "ui::handlers", "ui::app", "ui::game_window", "ui::window"]),
    ("cli", &["console", "model", "ui::export", "ui"]),
];

const FOR_VIEWS: &[&str] =
    &["model", "ui::look", "ui::widgets", "ui::state", "ui::commands", "ui::actions", "ui::views::parts"];

const FOR_WHOLE_WINDOW: &[&str] = &[
    "model",
    "ui::look",
    "ui::widgets",
    "ui::state",
    "ui::commands",
    "ui::actions",
    "ui::views::parts",
    "ui::views::canvas",
    "ui::views::panels",
    "ui::views::overlays",
];

const FOR_APP: &[&str] = &[
    "ui::mailbox",
    "samples",
    "model",
    "ui::look",
    "ui::state",
    "ui::actions",
    "ui::views",
    "ui::editor",
    "ui::handlers",
    "ui::recovery",
];

/// The index of the innermost layer that a path lies in.
fn layer_of(path: &str) -> Option<usize> {
    let contains = |layer: &str| path == layer || path.starts_with(&format!("{layer}::"));
    (0..LAYERS.len()).filter(|&index| contains(LAYERS[index].0)).max_by_key(|&index| LAYERS[index].0.len())
}

/// The paths that `text` starts with: `a::b` and `a::c` for `a::{b, c};`.
fn expand(text: &str) -> Vec<String> {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter)).unwrap_or(text.len());
    let (prefix, rest) = text.split_at(end);
    if !rest.starts_with('{') {
        return vec![prefix.to_owned()];
    }
    let mut paths = Vec::new();
    let mut depth = 0;
    for (index, letter) in rest.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 1 => break,
            '}' => depth -= 1,
            _ => {}
        }
        if depth == 1 && matches!(letter, '{' | ',') {
            let members = expand(rest[index + 1..].trim_start()).into_iter().filter(|member| !member.is_empty());
            paths.extend(members.map(|member| format!("{prefix}{member}")));
        }
    }
    paths
}

/// Every path that `module`'s code reaches through `crate::` or `super::`, from the top of the crate.
fn paths_used(module: &str, code: &str) -> Vec<String> {
    let code = code.split("#[cfg(test)]").next().unwrap();
    let lines: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = lines.join("\n");
    let starts = code.match_indices("crate::").chain(code.match_indices("super::")).map(|(start, _)| start);
    let mut paths = Vec::new();
    for path in starts.filter(|&start| !code[..start].ends_with(':')).flat_map(|start| expand(&code[start..])) {
        let mut resolved: Vec<&str> = module.split("::").collect();
        for step in path.split("::") {
            match step {
                "crate" => resolved.clear(),
                "super" => resolved.truncate(resolved.len() - 1),
                "self" => {}
                name => resolved.push(name),
            }
        }
        paths.push(resolved.join("::"));
    }
    paths
}

fn forbidden_paths(module: &str, code: &str) -> Vec<String> {
    let (own, allowed) = LAYERS[layer_of(module).unwrap_or_else(|| panic!("add `{module}` to LAYERS"))];
    let mut paths = paths_used(module, code);
    paths.retain(|path| {
        let layer = layer_of(path).map(|index| LAYERS[index].0);
        layer.is_some_and(|layer| layer != own && layer != "language" && !allowed.contains(&layer))
    });
    paths
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn every_module_uses_only_the_layers_that_it_may() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut findings = Vec::new();
    let mut unseen_layers: Vec<&str> = LAYERS.iter().map(|(layer, _)| *layer).collect();
    for file in rust_files(&source) {
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let steps: Vec<&str> =
            relative.iter().map(|step| step.to_str().unwrap()).filter(|&step| step != "mod").collect();
        let module = steps.join("::");
        if module != "lib" && module != "main" {
            unseen_layers.retain(|layer| *layer != module);
            let forbidden = forbidden_paths(&module, &std::fs::read_to_string(&file).unwrap());
            findings.extend(forbidden.iter().map(|path| format!("{module} uses {path}")));
        }
    }
    assert!(findings.is_empty(), "imports against the layers:\n{}", findings.join("\n"));
    assert!(unseen_layers.is_empty(), "these layers are gone: {unseen_layers:?}");
}

#[test]
fn the_layers_form_no_circle() {
    for (index, (layer, allowed)) in LAYERS.iter().enumerate() {
        for used in *allowed {
            assert!(LAYERS[..=index].iter().any(|(earlier, _)| earlier == used), "{layer} may use the later {used}");
        }
    }
}

#[test]
fn the_scan_finds_each_way_of_reaching_a_later_layer() {
    let found = |code| forbidden_paths("ui::views::panels::why", code);
    assert_eq!(found("use crate::ui::Editor;"), ["ui::Editor"]);
    assert_eq!(found("use super::super::super::editor::Editor;"), ["ui::editor::Editor"]);
    assert_eq!(found("use crate::{\n    model::{self, Edit},\n    cli::main,\n};"), ["cli::main"]);
    assert_eq!(found("let done = crate::ui::handlers::apply_all(a, b);"), ["ui::handlers::apply_all"]);
    assert!(found("use crate::ui::state::{Documents, Run};\n// crate::ui::Editor").is_empty());
}

//! Tools ask a kind's description, and never its name. Then a new kind needs no change to them, and a game's node can
//! hide a built-in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regraft::Checker;
use regraft_formats::Sources;

/// The folders whose code must not name a built-in kind, from the top of the repository.
const FOLDERS: &[&str] = &["sandbox/src", "app/src"];

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The built-in kinds whose names are whole string literals in a line of code.
fn kinds_named_in<'a>(line: &str, built_ins: &'a Checker) -> BTreeSet<&'a str> {
    if line.trim_start().starts_with("//") {
        return BTreeSet::new();
    }
    // A word that the editor shows may happen to be a kind's name too.
    let code = line.replace("tr!(\"", "");
    built_ins.kinds().map(|kind| kind.name).filter(|name| code.contains(&format!("\"{name}\""))).collect()
}

#[test]
fn no_tool_knows_a_built_in_kind_by_name() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let built_ins = Checker::new(Sources::default());
    let mut findings = Vec::new();
    for folder in FOLDERS {
        let files = rust_files(&repository.join(folder));
        assert!(!files.is_empty(), "{folder} has no code");
        for file in files {
            for (number, line) in (1..).zip(std::fs::read_to_string(&file).unwrap().lines()) {
                for name in kinds_named_in(line, &built_ins) {
                    findings.push(format!("{}:{number}: \"{name}\"", file.display()));
                }
            }
        }
    }
    assert!(
        findings.is_empty(),
        "ask the kind's description (formats/src/traits.rs) instead:\n{}",
        findings.join("\n")
    );
}

#[test]
fn the_scan_finds_names_in_code_but_not_in_comments_or_sentences() {
    let built_ins = Checker::new(Sources::default());
    let found = |line: &str| Vec::from_iter(kinds_named_in(line, &built_ins));
    assert_eq!(found(r#"if matches!(&*node.kind, "guard" | "impulse") {"#), ["guard", "impulse"]);
    assert_eq!(found(r#"let call = Node::new("subtree");"#), ["subtree"]);
    assert!(found(r#"    // As a "guard" does."#).is_empty());
    assert!(found(r#"say("Its guard was true.")"#).is_empty());
}

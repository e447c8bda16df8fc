//! Bundles, from the command line and from the editor.

use std::path::Path;

use egui::Key;
use serde_json::json;
use tempfile::TempDir;

use crate::command_line::{project, regraft};
use crate::designer::{Designer, guard};

#[test]
fn every_sample_runs_from_its_bundle_as_from_its_files() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees");
    let folder = TempDir::new().unwrap();
    let bundle = folder.path().join("ai.regraft").display().to_string();
    assert_eq!(regraft(&samples, &["pack", "--out", &bundle]).0, 0);
    let paths = regraft_formats::project_files(&samples).unwrap();
    for path in paths.iter().filter(|path| path.ends_with(".scenario.json")) {
        let expected = regraft(&samples, &["run", path, "--json"]);
        assert_eq!(regraft(&samples, &["run", path, "--json", "--bundle", &bundle]), expected, "{path}");
    }
}

#[test]
fn a_broken_project_leaves_the_old_bundle_which_still_runs() {
    let scenario = json!({ "format": 1, "tree": "guard", "ticks": 1 });
    let folder = project(&[("guard.tree.json", guard()), ("a.scenario.json", scenario)]);
    let run = |arguments: &[&str]| regraft(folder.path(), arguments);
    assert_eq!(run(&["pack", "--out", "guard.tree.json"]).0, 2);
    assert_eq!(run(&["pack", "--out", "ai.regraft"]).0, 0);
    let ticks = run(&["run", "a.scenario.json"]);

    std::fs::write(folder.path().join("guard.tree.json"), r#"{ "format": 1, "root": { "kind": "sequnce" } }"#).unwrap();
    let (status, text) = run(&["pack", "--out", "ai.regraft"]);
    assert!(status == 1 && text.starts_with("guard.tree.json:1:"), "{text}");
    assert_eq!(run(&["run", "a.scenario.json", "--bundle", "ai.regraft"]), ticks);

    let refusal = "regraft.json: error: this isn't a Regraft bundle: make one with `regraft pack`\n";
    assert_eq!(run(&["run", "a.scenario.json", "--bundle", "regraft.json"]), (1, refusal.to_owned()));
}

#[test]
fn the_editor_packs_what_it_shows() {
    let mut designer = Designer::with_guard();
    designer.command("Pack for shipping");
    designer.press(Key::Enter);
    let packed = std::fs::read(designer.path("ai.regraft")).unwrap();
    assert_eq!(packed, regraft::pack(designer.editor().workspace.sources()).unwrap());
}

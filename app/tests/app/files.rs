//! Saving, opening, and never losing work.

use egui::{Key, Modifiers, PointerButton};
use serde_json::json;

use crate::designer::{Designer, guard, write_project};

fn edited() -> Designer {
    let mut it = Designer::with_guard();
    it.select("Log");
    it.press(Key::Delete);
    it
}

fn change_on_disk(it: &Designer) {
    let mut tree = guard();
    tree["root"]["name"] = json!("Pulled");
    write_project(it.editor().workspace.root(), &[("guard.tree.json", tree)]);
}

#[test]
fn closing_unsaved_work_asks_first() {
    let mut it = edited();
    it.must_see("Tab guard •");
    it.ctrl(Key::W);
    it.click("Cancel");
    it.ctrl(Key::Q);
    it.must_see("Save your changes?");
    it.press(Key::Escape);
    it.ctrl(Key::W);
    it.press(Key::Enter);
    assert!(it.editor().tabs.all().is_empty());
    assert_eq!(it.on_disk("guard.tree.json").nodes().count(), 4);
}

#[test]
fn save_as_moves_the_edits_to_the_new_file_and_refuses_bad_names() {
    let mut it = edited();
    for (name, why) in [("../outside", "Use a name inside the project"), ("GUARD", "guard.tree.json already exists.")] {
        it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        it.answer(name);
        it.must_see(why);
        it.press(Key::Escape);
    }
    it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    it.answer("night/guard");
    assert_eq!(["guard.tree.json", "night/guard.tree.json"].map(|file| it.on_disk(file).nodes().count()), [5, 4]);
    assert_eq!(it.editor().tabs.active().unwrap().path, "night/guard.tree.json");
}

#[test]
fn a_tree_with_errors_can_be_saved() {
    let mut it = Designer::with_guard();
    it.add("guard nonsense +");
    it.ctrl(Key::S);
    it.must_see("Saved, with errors.");
    assert_eq!(it.on_disk("guard.tree.json").nodes().count(), 6);
}

#[test]
fn a_failed_save_says_so_and_keeps_the_file_and_the_edits() {
    let mut it = edited();
    let mut permissions = it.path("guard.tree.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(it.path("guard.tree.json"), permissions).unwrap();
    it.ctrl(Key::S);
    it.must_see("guard.tree.json wasn't saved: the file is read-only");
    assert_eq!((it.on_disk("guard.tree.json").nodes().count(), it.tree().nodes().count()), (5, 4));
    it.must_see("Tab guard •");
}

#[test]
fn unsaved_work_survives_a_kill() {
    let mut it = edited();
    it.harness.run_steps(12);
    let Designer { harness, folder } = it;
    drop(harness);
    let it = Designer::start(folder);
    it.must_see("Unsaved work was recovered: guard.tree.json");
    assert_eq!((it.on_disk("guard.tree.json").nodes().count(), it.tree().nodes().count()), (5, 4));
}

#[test]
fn a_clean_file_follows_the_disk() {
    let mut it = Designer::with_guard();
    change_on_disk(&it);
    it.wait_until("the file reloads", |it| it.sees("Node: Pulled"));
    assert!(it.editor().workspace.dirty().is_empty());
}

#[test]
fn an_edited_file_that_changes_on_disk_loses_neither_version() {
    for (choice, backup, top) in [("Keep my edits", "disk", "Selector["), ("Take the file on disk", "mine", "Pulled[")]
    {
        let mut it = edited();
        change_on_disk(&it);
        it.wait_until("the designer is asked", |it| it.sees("guard.tree.json has changed on disk"));
        it.settle();
        it.click(choice);
        assert!(it.shape().starts_with(top));
        let other = std::fs::read_to_string(it.path(&format!("guard.tree.json.{backup}-1.bak"))).unwrap();
        assert_eq!((other.contains("Pulled"), other.contains("\"log\"")), (backup == "disk", backup == "disk"));
    }
}

#[test]
fn a_broken_file_shows_its_line_and_leaves_the_rest_open() {
    let mut it = Designer::with_guard();
    std::fs::write(it.path("half.tree.json"), "{\n\"format\": 1,\n\"root\": {").unwrap();
    it.wait_until("the file is listed", |it| it.labels().contains(&"half".to_owned()));
    it.click("half");
    it.must_see("half.tree.json:3:9: error: the file ends too early");
    it.click("guard");
    it.must_see("Node: Fight");
}

#[test]
fn renaming_a_file_updates_references_without_saving_other_edits_and_undoes() {
    let mut main = guard();
    main["root"]["children"][1] = json!({ "id": "call", "kind": "subtree", "args": { "tree": "idle" } });
    let mut it = Designer::with(&[
        ("guard.tree.json", main),
        ("idle.tree.json", json!({ "format": 1, "root": { "kind": "wait" } })),
    ]);
    it.select("Fight");
    it.press(Key::Delete);
    it.click_with(it.rect("idle").center(), PointerButton::Secondary, Modifiers::NONE, 1);
    it.click("Rename or move…");
    it.answer("parts/rest");
    assert_eq!(it.shape(), "Selector[Subtree parts/rest]");
    let saved = it.on_disk("guard.tree.json").root.unwrap();
    assert_eq!((saved.children.len(), saved.children[1].text_arg("tree")), (2, Some("parts/rest")));
    assert!(!it.path("idle.tree.json").exists());
    it.ctrl(Key::Z);
    assert!(it.path("idle.tree.json").exists() && !it.path("parts/rest.tree.json").exists());
    assert_eq!(it.on_disk("guard.tree.json").root.unwrap().children[1].text_arg("tree"), Some("idle"));
}

#[test]
fn a_file_is_dragged_into_a_folder_deleted_and_brought_back() {
    let leaf = json!({ "format": 1, "root": { "kind": "wait" } });
    let mut it = Designer::with(&[
        ("guard.tree.json", guard()),
        ("idle.tree.json", leaf.clone()),
        ("parts/other.tree.json", leaf),
    ]);
    it.drag(it.rect("idle").center(), it.rect("parts").center());
    let text = std::fs::read(it.path("parts/idle.tree.json")).unwrap();
    it.click_with(it.rect("idle").center(), PointerButton::Secondary, Modifiers::NONE, 1);
    it.click("Delete…");
    it.press(Key::Enter);
    assert!(!it.path("parts/idle.tree.json").exists());
    it.ctrl(Key::Z);
    assert_eq!(std::fs::read(it.path("parts/idle.tree.json")).unwrap(), text);
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn projects_are_created_opened_dropped_and_remembered() {
    let mut it = Designer::with_guard();
    let (first, second) = (it.path(""), dunce::canonicalize(it.folder.path()).unwrap().join("second"));
    it.command("New project");
    it.answer(second.to_str().unwrap());
    assert_eq!(it.editor().workspace.root(), second);
    it.ctrl(Key::O);
    it.answer(first.join("guard.tree.json").to_str().unwrap());
    it.must_see("Node: Fight");
    it.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(second.join("regraft.json"))));
    it.settle();
    assert_eq!(it.editor().settings.recent, [second, first]);
}

//! Edits and renames in the editor, as a running NPC meets them.

use egui::{Key, Modifiers, PointerButton};
use regraft::{Agent, Nodes, Runtime, Status, Value};
use serde_json::json;

use crate::designer::Designer;

/// A knight that pays a reward once, and then counts in the tree of its slot.
fn with_knight() -> Designer {
    let reward = json!({ "id": "pay", "kind": "set", "args": { "key": "gold", "value": "gold + 10" } });
    let knight = json!({ "format": 1, "actor": { "gold": { "type": "int" } },
        "root": { "id": "top", "kind": "sequence", "children": [
            { "id": "once", "kind": "use_limit", "children": [reward] },
            { "id": "slot", "kind": "slot", "args": { "name": "Job", "default": "work" } } ] } });
    let work = json!({ "format": 1, "requires": { "gold": "int" }, "root": { "id": "toil", "kind": "toil" } });
    let nodes = json!({ "format": 1, "nodes": { "toil": { "role": "action" } } });
    let mut it = Designer::with(&[("knight.tree.json", knight), ("work.tree.json", work), ("game.nodes.json", nodes)]);
    it.command("knight");
    it
}

/// How often `toil` has started.
struct Starts(u32);

impl regraft::Context for Starts {
    type Of<'a> = Self;
}

fn load(it: &Designer) -> Runtime<Starts> {
    let mut nodes = Nodes::<Starts>::new();
    nodes.action("toil", |starts, call| {
        starts.0 += u32::from(call.is_first());
        Status::Running
    });
    Runtime::load(it.path(""), nodes).unwrap()
}

/// Saves a knight at work, lets the designer `edit`, and loads it into the files that are then on disk.
fn knight_after(edit: impl FnOnce(&mut Designer)) -> Agent {
    let mut it = with_knight();
    let mut starts = Starts(0);
    let runtime = load(&it);
    let mut agent = runtime.spawn("knight", 0).unwrap();
    runtime.swap(&mut agent, "Job", Some("work")).unwrap();
    runtime.tick(&mut agent, &mut starts, 0.1);
    let snapshot = runtime.save(&agent);

    edit(&mut it);
    assert!(it.editor().workspace.dirty().is_empty());
    let runtime = load(&it);
    let mut restored = runtime.restore(&snapshot).unwrap();
    runtime.tick(&mut restored.agent, &mut starts, 0.1);
    assert_eq!((restored.lost, starts.0), (vec![], 1));
    restored.agent
}

#[test]
fn a_renamed_key_is_one_save_and_keeps_its_value() {
    let agent = knight_after(|it| {
        it.panel("Keys");
        it.click("More for gold");
        it.click("Rename…");
        it.answer("coins");
        assert_eq!(it.editor().workspace.dirty().len(), 2);
        it.ctrl(Key::S);
    });
    assert_eq!(agent.value("coins"), Some(Value::Int(10)));
}

#[test]
fn a_renamed_slot_keeps_its_tree() {
    let agent = knight_after(|it| {
        it.select("Slot");
        it.command("Rename the slot");
        it.answer("Duty");
        it.chord(Modifiers::COMMAND | Modifiers::ALT, Key::S);
    });
    assert_eq!(agent.mounted("Duty").as_deref(), Some("work"));
}

#[test]
fn a_renamed_tree_is_followed_even_if_it_then_changes() {
    let agent = knight_after(|it| {
        it.click_with(it.rect("work").center(), PointerButton::Secondary, Modifiers::NONE, 1);
        it.click("Rename or move…");
        it.answer("jobs/labour");
        it.command("jobs/labour");
        it.select("Toil");
        it.press(Key::W);
        it.answer("sequence");
        it.ctrl(Key::S);
    });
    assert_eq!(agent.mounted("Job").as_deref(), Some("jobs/labour"));
}

#[test]
fn restarting_the_previews_npc_shows_a_spent_step_again() {
    let mut it = with_knight();
    it.press(Key::F10);
    it.must_see("gold = 10");
    it.press(Key::F8);
    it.press(Key::F10);
    it.must_see("gold = 20");
}

#[test]
fn at_tick_zero_the_preview_runs_the_canvas_even_after_a_key_is_set() {
    let mut it = with_knight();
    it.click("gold = 0");
    it.fill("Value of gold", "5");
    it.press(Key::Enter);
    it.press(Key::Escape);
    it.select("Use limit");
    it.press(Key::Delete);
    it.press(Key::F10);
    it.must_see("gold = 5");
    it.must_see("Node: Slot Job");
    assert_eq!(it.editor().preview.agent().unwrap().did(), ["toil: running"]);
}

fn rename(it: &mut Designer, old: &str, new: &str) {
    it.click_with(it.rect(old).center(), PointerButton::Secondary, Modifiers::NONE, 1);
    it.click("Rename or move…");
    it.answer(new);
}

#[test]
fn a_file_or_a_folder_can_change_only_its_case() {
    let mut it = with_knight();
    let expect_trees = |it: &Designer, path: &str| {
        let on_disk = regraft_formats::project_files(&it.path("")).unwrap();
        assert!(on_disk.contains(&format!("{path}.tree.json")) && on_disk.len() == 4, "{on_disk:?}");
        assert!(it.editor().workspace.saved().files().map(|file| file.path()).eq(&on_disk));
        assert!(it.on_disk("knight.tree.json").nodes().any(|node| format!("{:?}", node.args).contains(path)));
        assert!(it.editor().workspace.dirty().is_empty());
    };
    rename(&mut it, "work", "Work");
    expect_trees(&it, "Work");
    it.ctrl(Key::Z);
    expect_trees(&it, "work");
    rename(&mut it, "work", "jobs/work");
    rename(&mut it, "jobs", "Jobs");
    expect_trees(&it, "Jobs/work");
    it.ctrl(Key::Z);
    expect_trees(&it, "jobs/work");
}

#[test]
fn a_name_that_windows_would_mistake_is_refused() {
    let mut it = with_knight();
    rename(&mut it, "work", "jobs/work");
    for (name, refusal) in
        [("Jobs/axe", "jobs already exists"), ("Knight", "knight.tree.json already"), ("aux", "for a device")]
    {
        it.command("New tree");
        it.answer(name);
        assert!(it.labels().iter().any(|label| label.to_lowercase().contains(refusal)), "{name}: {:?}", it.labels());
        it.press(Key::Escape);
    }
    assert_eq!(regraft_formats::project_files(&it.path("")).unwrap().len(), 4);
}

//! Real git branches, merged and compared by the program, and settled in the editor.

use std::path::Path;
use std::process::Command;

use egui::Key;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command_line::{project, regraft};
use crate::designer::{Designer, write_project};

/// Whether it succeeded, and all that it printed.
fn git(folder: &Path, arguments: &str) -> (bool, String) {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "").env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git
        .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

const FILE: &str = "守卫 a.tree.json";

fn tree(order: [&str; 2], seconds: u32) -> Value {
    let child = |name: &str| match name {
        "Attack" => {
            json!({ "id": name, "kind": "sequence", "name": name, "children": [{ "id": "w", "kind": "wait", "args": { "seconds": seconds } }] })
        }
        _ => json!({ "id": name, "kind": "chance", "name": name, "children": [{ "id": "f", "kind": "fail" }] }),
    };
    json!({ "format": 1, "actor": {}, "root": { "id": "r", "kind": "random_selector", "children": order.map(child) } })
}

fn commit(folder: &Path, tree: Value) {
    write_project(folder, &[(FILE, tree)]);
    assert!(git(folder, "add -A").0 && git(folder, "commit -m edit").0);
}

/// A repository that is on `main`, about to merge `colleague`.
fn branches(ours: Value, theirs: Value) -> TempDir {
    let folder = project(&[("a.scenario.json", json!({ "format": 1, "tree": "守卫 a", "ticks": 1 }))]);
    git(folder.path(), "init -b main");
    (0..2).for_each(|_| assert_eq!(regraft(folder.path(), &["git-setup"]).0, 0));
    assert_eq!(std::fs::read_to_string(folder.path().join(".gitattributes")).unwrap().lines().count(), 4);
    commit(folder.path(), tree(["Attack", "Flee"], 2));
    git(folder.path(), "checkout -b colleague");
    commit(folder.path(), theirs);
    git(folder.path(), "checkout main");
    commit(folder.path(), ours);
    folder
}

#[test]
fn a_move_and_an_edit_merge_cleanly_and_the_diff_speaks_of_the_tree() {
    let folder = branches(tree(["Flee", "Attack"], 2), tree(["Attack", "Flee"], 3));
    assert!(git(folder.path(), "merge --no-edit colleague").0);
    let expected = format!("{FILE}\n  moved *Flee* above *Attack*\n  Wait: 2 s → 3 s\n");
    assert!(git(folder.path(), "diff HEAD~2").1.starts_with(&format!("{expected}diff --git ")));

    write_project(
        folder.path(),
        &[(FILE, tree(["Flee", "Attack"], 4)), ("new.tree.json", tree(["Flee", "Attack"], 4))],
    );
    assert_eq!(
        regraft(folder.path(), &["diff"]),
        (0, format!("new.tree.json\n  new file\n{FILE}\n  Wait: 3 s → 4 s\n"))
    );
}

#[test]
fn the_diff_tells_of_extracting_and_inlining_as_one_change_each() {
    let inline = tree(["Attack", "Flee"], 2);
    let mut extracted = inline.clone();
    extracted["root"]["children"] = json!([
        { "id": "a", "kind": "subtree", "args": { "tree": "attack" } },
        { "id": "b", "kind": "slot", "args": { "name": "Escape" } },
    ]);
    let mut rewritten = inline.clone();
    rewritten["root"]["children"][1] = json!({ "id": "c", "kind": "succeed" });
    let diff = |old: &Value, new: &Value| {
        let folder = project(&[("old.tree.json", old.clone()), ("new.tree.json", new.clone())]);
        let (_, text) = regraft(folder.path(), &["diff", "old.tree.json", "new.tree.json"]);
        text.lines().skip(1).map(|line| line.trim().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        diff(&inline, &extracted),
        ["replaced *Attack* (2 nodes) with *Subtree attack*", "replaced *Flee* (2 nodes) with *Slot Escape*"]
    );
    assert_eq!(
        diff(&extracted, &inline),
        ["replaced *Subtree attack* with *Attack* (2 nodes)", "replaced *Slot Escape* with *Flee* (2 nodes)"]
    );
    assert_eq!(
        diff(&inline, &rewritten),
        ["added *Succeed* to *Random selector*", "removed *Flee* (2 nodes) from *Random selector*"]
    );
}

#[test]
fn a_conflict_about_an_event_names_that_event_alone() {
    let version = |tick: u32| {
        let events = json!([{ "tick": 1, "set": { "hp": 77 } }, { "tick": tick, "set": { "hp": 1 } }]);
        json!({ "format": 1, "tree": "a", "events": events })
    };
    let tree = json!({ "format": 1, "actor": { "hp": { "type": "int" } }, "root": { "kind": "succeed" } });
    let files = [("base", version(5)), ("a.scenario.json", version(6)), ("theirs", version(7)), ("a.tree.json", tree)];
    let folder = project(&files);
    let (status, text) = regraft(folder.path(), &["merge", "base", "a.scenario.json", "theirs"]);
    let expected = r#"`events` has [{"tick":6,"set":{"hp":1}}] in ours, where theirs has [{"tick":7,"set":{"hp":1}}]"#;
    assert!(status == 1 && text.contains(expected), "{text}");
}

#[test]
fn rival_edits_are_refused_by_check_and_by_a_game_until_they_are_settled() {
    let folder = branches(tree(["Attack", "Flee"], 5), tree(["Flee", "Attack"], 3));
    let (is_merged, text) = git(folder.path(), "merge colleague");
    assert!(
        !is_merged && text.contains("node w: merge conflict: `args.seconds` is 5 in ours, and 3 in theirs"),
        "{text}"
    );
    let statuses = || [&["check"][..], &["run", "a.scenario.json"]].map(|call| regraft(folder.path(), call).0);
    assert_eq!(statuses(), [1, 1]);
    assert_eq!(regraft(folder.path(), &["resolve", FILE, "--theirs"]).0, 0);
    assert_eq!(statuses(), [0, 0]);
    assert_eq!(
        serde_json::from_slice::<Value>(&std::fs::read(folder.path().join(FILE)).unwrap()).unwrap(),
        tree(["Flee", "Attack"], 3)
    );
}

#[test]
fn a_conflict_in_the_project_file_stops_a_game_and_an_unreadable_side_changes_nothing() {
    let version = |default: u32| json!({ "format": 1, "world": { "k": { "type": "int", "default": default } } });
    let folder = project(&[("base", version(0)), ("theirs", version(2)), ("a.tree.json", tree(["Flee", "Attack"], 1))]);
    let write = |path: &str, text: String| std::fs::write(folder.path().join(path), text).unwrap();
    write("regraft.json", version(1).to_string());
    write("a.scenario.json", json!({ "format": 1, "tree": "a" }).to_string());
    write("broken", "{ \"format\": 1,".to_owned());
    let (status, text) = regraft(folder.path(), &["merge", "base", "regraft.json", "broken"]);
    assert!(status == 1 && text.starts_with("regraft.json (theirs):1:14: error"), "{text}");
    assert_eq!(std::fs::read_to_string(folder.path().join("regraft.json")).unwrap(), version(1).to_string());

    assert_eq!(regraft(folder.path(), &["merge", "base", "regraft.json", "theirs"]).0, 1);
    let (status, text) = regraft(folder.path(), &["run", "a.scenario.json"]);
    assert!(status == 1 && text.contains("`world.k.default` is 1 in ours, and 2 in theirs"), "{text}");
}

#[test]
fn the_editor_settles_a_conflict_on_its_node_and_shows_what_changed() {
    let folder = branches(tree(["Attack", "Flee"], 5), tree(["Flee", "Attack"], 3));
    git(folder.path(), "merge colleague");
    let home = TempDir::new().unwrap();
    std::fs::rename(folder.path(), home.path().join("project")).unwrap();
    let mut designer = Designer::start(home.into());
    designer.select("Wait 5 s");
    designer.click("Theirs: 3 s");
    assert_eq!(**designer.editor().workspace.problems(), []);
    designer.press(Key::G);
    designer.must_see("moved Flee above Attack");
    designer.must_see("Wait: 5 s → 3 s");
    designer.ctrl(Key::Z);
    designer.must_see("Ours: 5 s");
}

#[test]
fn a_diff_that_goes_to_a_file_is_a_patch() {
    let folder = branches(tree(["Attack", "Flee"], 5), tree(["Flee", "Attack"], 3));
    let folder = folder.path();
    write_project(folder, &[("new \"one\".tree.json", json!({ "format": 1 }))]);
    assert!(git(folder, "mv a.scenario.json b.scenario.json").0);
    commit(folder, tree(["Flee", "Attack"], 7));
    for (from, to) in [("colleague", "main"), ("main", "colleague")] {
        std::fs::write(folder.join(".git/patch"), git(folder, &format!("diff {from} {to}")).1).unwrap();
        assert!(git(folder, &format!("checkout -f --detach {from}")).0);
        assert_eq!(git(folder, "apply --index .git/patch"), (true, String::new()));
        assert_eq!(git(folder, &format!("diff --stat --cached {to}")), (true, String::new()));
    }
}

#[test]
fn branches_that_settled_one_conflict_differently_conflict_again() {
    let [five, three] = [5, 3].map(|seconds| tree(["Attack", "Flee"], seconds));
    let folder = branches(five.clone(), three.clone());
    let folder = folder.path();
    git(folder, "tag five");
    assert!(!git(folder, "merge colleague").0);
    commit(folder, five);
    git(folder, "checkout colleague");
    assert!(!git(folder, "merge five").0);
    commit(folder, three);
    let (is_merged, text) = git(folder, "merge --no-edit main");
    assert!(!is_merged && text.contains("settled an earlier conflict differently"), "{text}");
    assert_eq!(regraft(folder, &["resolve", FILE, "--theirs"]).0, 0);
    assert!(std::fs::read_to_string(folder.join(FILE)).unwrap().contains(r#""seconds": 5"#));
}

#[test]
fn a_merge_that_cannot_be_made_leaves_both_sides_between_markers() {
    let has_both = |folder: &Path| {
        assert!(!git(folder, "merge colleague").0);
        let text = std::fs::read_to_string(folder.join(FILE)).unwrap();
        assert!(["<<<<<<<", "55", "33"].iter().all(|part| text.contains(part)), "{text}");
    };
    has_both(branches(tree(["Attack", "Flee"], 55), json!({ "format": 33 })).path());

    let folder = branches(tree(["Attack", "Flee"], 55), tree(["Attack", "Flee"], 33));
    let settings = folder.path().join(".git/config");
    let moved = std::fs::read_to_string(&settings).unwrap().replace("' merge %O", "-moved' merge %O");
    std::fs::write(settings, moved).unwrap();
    has_both(folder.path());
}

#[test]
fn edits_that_are_invalid_together_conflict_and_can_be_kept_and_repaired() {
    let with = |keys: Value, when: &str| {
        let mut tree = tree(["Attack", "Flee"], 2);
        tree["actor"] = keys;
        tree["root"]["children"][1]["children"][0] =
            json!({ "id": "f", "kind": "condition", "args": { "when": when } });
        tree
    };
    let hp = json!({ "hp": { "type": "int" } });
    let versions =
        [("base", with(hp.clone(), "true")), (FILE, with(json!({}), "true")), ("theirs", with(hp, "hp > 1"))];
    let folder = project(&[]);
    for (name, tree) in versions {
        std::fs::write(folder.path().join(name), tree.to_string()).unwrap();
    }
    let (status, text) = regraft(folder.path(), &["merge", "base", FILE, "theirs"]);
    assert!(
        status == 1 && text.contains("node f: merge conflict: together, the two sides' edits give an error"),
        "{text}"
    );
    let (status, text) = regraft(folder.path(), &["resolve", FILE, "--as-is"]);
    assert!(
        status == 1 && text.contains("1 conflict settled") && text.contains("`hp`") && !text.contains("merge conflict"),
        "{text}"
    );
}

//! Finding a project's files, and saving them.

use std::fs;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};

use regraft_formats::{Sources, find_project, save};

const EMPTY: &str = r#"{ "format": 1 }"#;

#[test]
fn a_project_is_its_folder_less_hidden_files_and_inner_projects() {
    let folder = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(&folder).unwrap();
    let others = ["notes.txt", ".git/a.tree.json", ".b.tree.json", "inner/regraft.json", "inner/c.tree.json"];
    for path in ["regraft.json", "战斗/sword.tree.json"].iter().chain(&others) {
        save(&root.join(path), EMPTY).unwrap();
    }
    save(&root.join("broken.tree.json"), "{").unwrap();

    let sources = Sources::read(&root).unwrap();
    let paths: Vec<_> = sources.files().map(|file| file.path()).collect();
    assert_eq!(paths, ["broken.tree.json", "regraft.json", "战斗/sword.tree.json"]);
    assert!(sources.tree("战斗/sword").is_some() && sources.tree("broken").is_none());
    assert_eq!(find_project(&root.join("战斗/sword.tree.json")), Some(root.clone()));
    assert_eq!(find_project(&root.join("inner/c.tree.json")), Some(root.join("inner")));
}

#[test]
fn a_reader_never_sees_half_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tree.json");
    let versions = ["a".repeat(300_000), "b".repeat(200_000)];
    save(&path, &versions[0]).unwrap();
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                assert!(versions.contains(&fs::read_to_string(&path).unwrap()), "a save was seen half done");
                if cfg!(windows) {
                    // Not every disk there replaces a file that is open.
                    std::thread::sleep(std::time::Duration::from_millis(5));
                }
            }
        });
        let saved = versions.iter().cycle().take(30).try_for_each(|version| save(&path, version));
        is_done.store(true, Ordering::Relaxed);
        saved.unwrap();
    });
    assert_eq!(fs::read_to_string(&path).unwrap(), versions[1]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "a temporary file was left behind");
}

#[test]
fn a_read_only_file_is_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tree.json");
    save(&path, "old").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert_eq!(save(&path, "new").unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
}

#[cfg(unix)]
#[test]
fn a_save_goes_through_a_link_and_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["shared.tree.json", "link.tree.json"].map(|name| folder.path().join(name));
    save(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    save(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
}

#[test]
fn a_failed_save_leaves_nothing_behind_and_a_read_only_file_is_not_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let [taken, locked] = ["taken", "locked"].map(|name| folder.path().join(name));
    std::fs::create_dir(&taken).unwrap();
    assert!(save(&taken, "text").is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);

    save(&locked, "text").unwrap();
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&locked, permissions).unwrap();
    assert_eq!(regraft_formats::delete(&locked).unwrap_err().to_string(), "the file is read-only");
    assert!(locked.exists());
}

#[cfg(unix)]
#[test]
fn a_save_writes_into_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| std::fs::read_to_string(&pipe).unwrap());
        save(&pipe, "text").unwrap();
        assert_eq!(reader.join().unwrap(), "text");
    });
    assert!(!pipe.is_file());
}

#[test]
fn huge_integers_in_unknown_fields_are_saved_digit_for_digit() {
    let huge = "123456789012345678901234567890";
    let text = r#"{ "format": 1, "x-id": N, "actor": { "hp": { "type": "float", "default": N, "x-id": -N } },
        "root": { "id": "r", "kind": "invert", "children": [{ "id": "a", "kind": "fail", "x-ids": [1, { "of": N }] }] } }"#;
    let file = regraft_formats::SourceFile::parse("a.tree.json", text.replace('N', huge).as_bytes());
    let saved = regraft_formats::to_text(file.document().unwrap());
    for kept in [r#""x-id": N"#, r#""x-id": -N"#, r#""of": N"#, r#""default": 1.2345678901234568e+29"#] {
        assert!(saved.contains(&kept.replace('N', huge)), "{kept} in {saved}");
    }
}

#[test]
fn names_that_would_break_on_windows_are_warned_of() {
    let paths = ["Combat/axe", "Guard", "aux", "combat/bow", "com1/a", "com10", "guard", "null", "old./a", "why?"];
    let paths = paths.map(|name| format!("{name}.tree.json"));
    let problems = regraft_formats::unportable(paths.iter().map(String::as_str));
    let found: Vec<_> = problems.iter().map(|problem| problem.file.trim_end_matches(".tree.json")).collect();
    assert_eq!(found, ["aux", "combat/bow", "com1/a", "guard", "old./a", "why?"]);
    assert!(problems[1].message.starts_with("`combat` and `Combat` differ only in case"));
}

#[test]
fn a_file_is_found_only_as_it_is_spelt() {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join("Combat/Axe.tree.json"), EMPTY).unwrap();
    let is_found = |name| regraft_formats::SourceFile::read(folder.path(), &format!("{name}.tree.json")).is_some();
    assert_eq!(["Combat/Axe", "Combat/axe", "combat/Axe"].map(is_found), [true, false, false]);
}

#[cfg(windows)]
#[test]
fn a_save_and_a_delete_wait_for_a_program_that_shares_nothing() {
    use std::os::windows::fs::OpenOptionsExt;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tree.json");
    let hold_briefly = || {
        let held = fs::File::options().read(true).share_mode(0).open(&path).unwrap();
        assert!(fs::read(&path).is_err());
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            drop(held);
        });
    };
    save(&path, "old").unwrap();
    hold_briefly();
    save(&path, "new").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    hold_briefly();
    regraft_formats::delete(&path).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

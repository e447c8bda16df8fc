//! Finding a project's files, and saving them.

use std::fs;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicBool, Ordering};

use regraft_formats::{Sources, find_project, save};

const EMPTY: &str = r#"{ "format": 1 }"#;

#[test]
fn a_project_is_its_folder_less_hidden_files_and_inner_projects() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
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

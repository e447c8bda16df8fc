//! Saves to real files, taken in by a watching runtime.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use regraft::{Reload, Runtime};
use tempfile::TempDir;

use crate::game;
use crate::harness::{Npc, Project, main_file, part_file};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

/// Windows may refuse a rename while the watcher reads the file.
fn rename(from: PathBuf, to: PathBuf) {
    let start = std::time::Instant::now();
    while let Err(error) = fs::rename(&from, &to) {
        assert!(cfg!(windows) && start.elapsed() < PATIENCE, "{error}");
    }
}

struct Watched {
    npc: Npc,
    woken: Receiver<()>,
    folder: TempDir,
}

impl Watched {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in Project::new(r#"parallel[old:R, slot(name: "Job")]"#).0 {
            fs::write(folder.path().join(path), text).unwrap();
        }
        let mut npc = Npc::spawn(Runtime::load(&folder, game::nodes()).unwrap(), "main");
        let (wake, woken) = channel();
        npc.runtime.watch_and_wake(&folder, move || _ = wake.send(())).unwrap();
        npc.expect(&["old:R -> Running"]);
        Self { npc, woken, folder }
    }

    fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Takes in saves until one is `wanted`. On a slow machine, a save's halfway states may be reported first.
    fn wait_for(&mut self, wanted: impl Fn(&Reload) -> bool) -> Reload {
        loop {
            self.woken.recv_timeout(PATIENCE).expect("the save was never noticed");
            if let Some(report) = self.npc.runtime.update().into_iter().find(&wanted) {
                return report;
            }
        }
    }

    fn expect_applied(&mut self, file: &str, row: &str) {
        self.wait_for(|report| report.applied == [file]);
        self.npc.expect(&[row]);
    }
}

const MAIN: &str = "main.tree.json";

#[test]
fn saves_by_rename_are_taken_again_and_again() {
    let mut watched = Watched::new();
    for (tree, row) in [("one:R", "old! one:R -> Running"), ("invert[two:R]", "one! two:R -> Running")] {
        fs::write(watched.path("main.tmp"), main_file(tree).1).unwrap();
        rename(watched.path("main.tmp"), watched.path(MAIN));
        watched.expect_applied(MAIN, row);
    }
}

#[cfg(windows)]
#[test]
fn a_save_is_taken_once_the_program_that_shares_nothing_lets_go() {
    use std::os::windows::fs::OpenOptionsExt;
    let mut watched = Watched::new();
    let mut held = fs::File::options().write(true).truncate(true).share_mode(0).open(watched.path(MAIN)).unwrap();
    std::io::Write::write_all(&mut held, main_file("new:R").1.as_bytes()).unwrap();
    watched.wait_for(|report| report.held == [MAIN]);
    watched.npc.expect(&["old:R -> Running"]);
    drop(held);
    watched.expect_applied(MAIN, "old! new:R -> Running");
}

#[test]
fn a_rename_that_changes_only_case_leaves_no_old_tree() {
    let mut watched = Watched::new();
    fs::write(watched.path("job.tree.json"), part_file("job", "work:R").1).unwrap();
    watched.wait_for(|report| report.applied == ["job.tree.json"]);
    rename(watched.path("job.tree.json"), watched.path("job.tmp"));
    rename(watched.path("job.tmp"), watched.path("Job.tree.json"));
    watched.wait_for(|report| report.applied.contains(&"job.tree.json".to_owned()));
    assert_eq!(watched.npc.runtime.problems().iter().filter(|found| found.message.contains("case")).count(), 0);
}

#[test]
fn a_save_in_place_is_taken_once_it_is_complete() {
    let mut watched = Watched::new();
    let mut file = fs::File::create(watched.path(MAIN)).unwrap();
    for piece in main_file("new:R").1.as_bytes().chunks(16) {
        std::io::Write::write_all(&mut file, piece).unwrap();
    }
    watched.expect_applied(MAIN, "old! new:R -> Running");
}

#[test]
fn a_file_that_is_deleted_and_recreated_is_taken() {
    let mut watched = Watched::new();
    fs::remove_file(watched.path(MAIN)).unwrap();
    fs::write(watched.path(MAIN), main_file("new:R").1).unwrap();
    watched.expect_applied(MAIN, "old! new:R -> Running");
}

#[test]
fn a_broken_save_is_reported_and_the_last_good_version_runs_until_it_is_mended() {
    let mut watched = Watched::new();
    fs::write(watched.path(MAIN), "{\n  \"format\": 1,,\n}").unwrap();
    let report = watched
        .wait_for(|report| report.problems.iter().any(|problem| problem.position.is_some_and(|at| at.line == 2)));
    assert_eq!(report.held, [MAIN]);
    watched.npc.expect(&["old:R -> Running"]);
    fs::write(watched.path(MAIN), main_file("new:R").1).unwrap();
    watched.expect_applied(MAIN, "old! new:R -> Running");
}

#[test]
fn a_tree_in_a_new_folder_can_be_mounted_and_is_watched_from_then_on() {
    let mut watched = Watched::new();
    let (file, text) = part_file("jobs/farm/dig", "dig:R");
    fs::create_dir_all(watched.path("jobs/farm")).unwrap();
    fs::write(watched.path(&file), text).unwrap();
    watched.expect_applied(&file, "old:R -> Running");
    watched.npc.kill();
    watched.npc.swap("Job", "jobs/farm/dig").expect(&["old:R dig:R -> Running"]);
    fs::write(watched.path(&file), part_file("", "invert[sow:R]").1).unwrap();
    watched.expect_applied(&file, "dig! old:R sow:R -> Running");
}

#[test]
fn the_deepest_file_can_be_saved() {
    let mut watched = Watched::new();
    fs::write(watched.path(MAIN), crate::limits::deep_file(r#""kind": "sequence""#, 256, "new:R")).unwrap();
    watched.expect_applied(MAIN, "old! new:R -> Running");
}

#[test]
fn a_folder_that_does_not_exist_is_an_error() {
    let mut watched = Watched::new();
    let missing = watched.path("missing");
    assert_eq!(watched.npc.runtime.watch(&missing).unwrap_err().kind(), regraft::ErrorKind::Io);
    assert!(Runtime::load(&missing, game::nodes()).is_err());
}

#[test]
fn files_that_are_saved_as_a_batch_are_taken_together() {
    let mut watched = Watched::new();
    let batch = regraft_formats::SaveBatch::begin(watched.folder.path());
    regraft_formats::save(&watched.path(MAIN), &main_file(r#"subtree(tree: "new/part")"#).1).unwrap();
    assert!(watched.woken.recv_timeout(Duration::from_millis(100)).is_err());
    regraft_formats::save(&watched.path("new/part.tree.json"), &part_file("new/part", "inner:R").1).unwrap();
    drop(batch);
    let report = watched.wait_for(|_| true);
    assert_eq!((report.applied.len(), report.held.len()), (2, 0));
}

#[test]
fn a_folder_that_is_replaced_goes_on_being_watched() {
    let mut watched = Watched::new();
    let settings = fs::read(watched.path("regraft.json")).unwrap();
    for (tree, row) in [("one:R", "old! one:R -> Running"), ("invert[two:R]", "one! two:R -> Running")] {
        // Windows won't delete a folder at the very moment that the watcher lists it.
        let removed = (0..100).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            fs::remove_dir_all(&watched.folder).is_ok()
        });
        assert!(removed);
        fs::create_dir(&watched.folder).unwrap();
        fs::write(watched.path("regraft.json"), &settings).unwrap();
        fs::write(watched.path(MAIN), main_file(tree).1).unwrap();
        watched.wait_for(|report| report.applied.iter().any(|file| file == MAIN) && report.held.is_empty());
        watched.npc.expect(&[row]);
    }
}

#[cfg(unix)]
#[test]
fn saves_behind_links_are_taken_and_a_link_to_the_projects_own_folder_does_no_harm() {
    use std::os::unix::fs::symlink;
    let mut watched = Watched::new();
    let outside = tempfile::tempdir().unwrap();
    fs::create_dir(outside.path().join("jobs")).unwrap();
    for (target, link) in
        [(outside.path().join("jobs"), "jobs"), (watched.path(""), "again"), (watched.path(""), "jobs/back")]
    {
        symlink(target, watched.path(link)).unwrap();
    }
    fs::write(outside.path().join("jobs/dig.tree.json"), part_file("dig", "dig:R").1).unwrap();
    watched.expect_applied("jobs/dig.tree.json", "old:R -> Running");

    let real_main = outside.path().join(MAIN);
    fs::write(&real_main, main_file("one:R").1).unwrap();
    symlink(&real_main, watched.path("link.tmp")).unwrap();
    fs::rename(watched.path("link.tmp"), watched.path(MAIN)).unwrap();
    watched.expect_applied(MAIN, "old! one:R -> Running");
    fs::write(&real_main, main_file("invert[two:R]").1).unwrap();
    watched.expect_applied(MAIN, "one! two:R -> Running");
    assert_eq!(watched.npc.runtime.sources().files().count(), 3);
}

#[test]
fn an_announcement_that_is_cleaned_away_comes_back_until_the_game_ends() {
    use regraft::live::{Announcement, LinkOptions};
    let Watched { mut npc, folder, .. } = Watched::new();
    let announcement = npc.runtime.open_link(LinkOptions::new("game").project(folder.path())).unwrap();
    // Windows may keep the folder for as long as the file that was in it is open.
    assert!(fs::remove_dir_all(folder.path().join(".regraft")).is_ok() || cfg!(windows));
    let start = std::time::Instant::now();
    while Announcement::find(folder.path()) != [announcement.clone()] {
        assert!(start.elapsed() < PATIENCE, "it never came back");
        std::thread::sleep(Duration::from_millis(50));
    }
    drop(npc);
    assert_eq!(Announcement::find(folder.path()), []);
}

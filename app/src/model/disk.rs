//! A workspace and the disk: saving, files that change outside, and unsaved work that outlives a crash.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regraft::FileChange;
use regraft_formats::{Document, SaveBatch, SourceFile, is_spelt_otherwise, on_disk, respell_on_disk};
use serde::{Deserialize, Serialize};

use super::references::with_slot_renames;
use super::workspace::{Change, Version, is_same, put};
use super::{Edit, Workspace};

/// One unsaved file in a recovery file. A missing text is a missing file.
#[derive(Serialize, Deserialize)]
struct Unsaved {
    text: Option<String>,
    /// What was on disk then.
    saved_text: Option<String>,
}

/// The versions of a file with unsaved edits. They are cheap to collect, and are turned into text on another thread.
struct DirtyFile {
    path: String,
    edited: Version,
    saved: Version,
    is_conflict: bool,
}

impl DirtyFile {
    fn to_unsaved(&self) -> Unsaved {
        // An empty text differs from what is on disk, so an open conflict is still one after a restart.
        let saved_text =
            if self.is_conflict { Some(String::new()) } else { self.saved.as_deref().map(SourceFile::to_text) };
        Unsaved { text: self.edited.as_deref().map(SourceFile::to_text), saved_text }
    }
}

/// Reads recovered text as an edited file, which has no text of its own unless it is unreadable.
fn parse_as_unsaved(path: &str, text: &str) -> SourceFile {
    let file = SourceFile::parse(path, text.as_bytes());
    match file.document() {
        Ok(document) => SourceFile::unsaved(path, document.clone()),
        Err(_) => file,
    }
}

impl Workspace {
    /// Saves each file that can be saved. One that can't keeps both its old file and its edits.
    pub fn save(&mut self, paths: impl IntoIterator<Item = String>) -> Edit {
        let paths: Vec<_> = paths.into_iter().collect();
        let batch = (paths.len() > 1).then(|| SaveBatch::begin(&self.root));
        let mut errors = Vec::new();
        for path in paths {
            // The watcher may not have told us yet of a change that saving would overwrite.
            self.take_version(&path, SourceFile::read(&self.root, &path).map(Arc::new));
            if self.conflicts.contains(&path) {
                errors.push(tr!("{0} has changed on disk. Choose which version to keep.", path));
            } else if self.dirty().contains(&path) {
                self.record_slot_renames(&path);
                let written = self.write(&path, self.current.get(&path).cloned());
                errors.extend(written.err());
            }
        }
        drop(batch);
        self.refresh();
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
    }

    fn record_slot_renames(&mut self, path: &str) {
        let versions = self.saved.get(path).and_then(|file| file.tree()).zip(self.tree(path));
        if let Some(tree) = versions.and_then(|(saved, edited)| with_slot_renames(saved, edited, self.kinds())) {
            self.current.insert(SourceFile::unsaved(path, Document::Tree(tree)));
        }
    }

    fn write(&mut self, path: &str, version: Version) -> Edit {
        let file = on_disk(&self.root, path);
        let text = version.as_deref().map(SourceFile::to_text);
        let written = match &text {
            // An empty folder may be there already, in another case.
            Some(text) => respell_on_disk(&self.root, path.rsplit_once('/').unwrap_or_default().0)
                .and_then(|()| regraft_formats::save(&file, text)),
            None => regraft_formats::delete(&file),
        };
        written
            .map_err(|error| tr!("{0} wasn't saved: {1}. The old file and your edits are both intact.", path, error))?;
        put(&mut self.saved, path, text.map(|text| Arc::new(SourceFile::parse(path, text.as_bytes()))));
        Ok(())
    }

    /// Makes all the changes on disk, or none. New files come first, so that a crash in a move loses nothing.
    pub(super) fn write_all(&mut self, changes: &[Change]) -> Edit {
        let _batch = (changes.len() > 1).then(|| SaveBatch::begin(&self.root));
        // A disk that ignores case has one file for both names, so that is renamed, and then written as any other.
        let renames = self.case_renames(changes);
        let mut changes = changes.to_vec();
        let mut result = Ok(());
        for (from, to) in &renames {
            result = result.and_then(|()| self.respell(from, to));
            changes.retain(|change| change.path != *from);
            for change in changes.iter_mut().filter(|change| change.path == *to) {
                change.before = self.saved.get(to).cloned();
            }
        }
        result = result.and_then(|()| self.write_each(&changes));
        if result.is_err() {
            for (from, to) in &renames {
                self.respell(to, from).ok();
            }
            self.refresh();
        }
        result
    }

    /// The old and the new path of each move that this disk doesn't take for one.
    fn case_renames(&self, changes: &[Change]) -> Vec<(String, String)> {
        let created =
            changes.iter().filter(|change| change.before.is_none() && is_spelt_otherwise(&self.root, &change.path));
        let with_old_path = |new: &Change| {
            let is_old = |old: &&Change| old.after.is_none() && old.path.to_lowercase() == new.path.to_lowercase();
            Some((changes.iter().find(is_old)?.path.clone(), new.path.clone()))
        };
        created.filter_map(with_old_path).collect()
    }

    fn respell(&mut self, from: &str, to: &str) -> Edit {
        let Some(file) = self.saved.get(from).cloned() else { return Ok(()) };
        respell_on_disk(&self.root, to).map_err(|error| tr!("Can't write {0}: {1}", to, error))?;
        self.saved.remove(from);
        self.saved.insert(SourceFile::parse(to, file.to_text().as_bytes()));
        Ok(())
    }

    fn write_each(&mut self, changes: &[Change]) -> Edit {
        let mut ordered: Vec<_> = changes.iter().collect();
        ordered.sort_by_key(|change| (change.after.is_none(), change.before.is_some()));
        for (done, change) in ordered.iter().enumerate() {
            let result = self.write_change(change);
            if result.is_err() {
                for written in ordered[..done].iter().rev() {
                    // Only the first error is reported. If this fails too, `saved` still matches the disk.
                    self.write(&written.path, written.before.clone()).ok();
                }
                return result;
            }
        }
        Ok(())
    }

    /// Makes one change on disk, unless the file there isn't the one that it replaces.
    fn write_change(&mut self, change: &Change) -> Edit {
        let on_disk = SourceFile::read(&self.root, &change.path);
        if on_disk.as_ref().map(SourceFile::to_text) != change.before.as_deref().map(SourceFile::to_text) {
            return Err(tr!("{0} has just changed on disk. Try again.", change.path));
        }
        // The bytes of a file that isn't text aren't kept, so it could be neither moved nor brought back.
        if change.before.as_ref().is_some_and(|file| file.document().is_err() && file.text() == Some("")) {
            return Err(tr!("{0} can't be read. Repair it in a text editor first.", change.path));
        }
        self.write(&change.path, change.after.clone())
    }

    /// Takes in what the watcher has seen. A clean file follows the disk; an edited one becomes a conflict.
    pub fn take_changes(&mut self, changes: impl IntoIterator<Item = FileChange>) {
        for change in changes {
            let path = match &change {
                FileChange::Saved(file) => file.path(),
                FileChange::Removed(path) => path,
            };
            // Read again, since the change may be an earlier save of our own.
            self.take_version(path, SourceFile::read(&self.root, path).map(Arc::new));
        }
    }

    /// Takes in the version of a file that is on disk now.
    fn take_version(&mut self, path: &str, on_disk: Version) {
        let known = self.saved.get(path).cloned();
        if known.as_ref().map(|file| file.text()) == on_disk.as_ref().map(|file| file.text()) {
            return;
        }
        put(&mut self.saved, path, on_disk.clone());
        if is_same(known.as_ref(), on_disk.as_ref()) {
            self.refresh();
        } else if self.dirty().contains(path) {
            self.conflicts.insert(path.to_owned());
            self.refresh();
        } else {
            self.set_gesture(None);
            self.record(
                &tr!("Reload from disk"),
                vec![Change { path: path.to_owned(), before: known, after: on_disk }],
                Vec::new(),
            );
        }
    }

    /// The first file that has both changed on disk and been edited here.
    pub fn conflict(&self) -> Option<&str> {
        self.conflicts.first().map(String::as_str)
    }

    /// Settles a conflict. The version that loses is written beside the file, and this gives its path.
    pub fn settle(&mut self, path: &str, keeps_mine: bool) -> Edit<Option<String>> {
        let mine = self.current.get(path).cloned();
        let theirs = self.saved.get(path).cloned();
        let loser = if keeps_mine { &theirs } else { &mine };
        let mut backup = None;
        if let Some(loser) = loser {
            let whose = if keeps_mine { "disk" } else { "mine" };
            let mut names = (1..).map(|number| format!("{path}.{whose}-{number}.bak"));
            let name = names.find(|name| !self.root.join(name).exists()).unwrap_or_default();
            let written = if keeps_mine {
                std::fs::copy(on_disk(&self.root, path), self.root.join(&name)).map(|_bytes| ())
            } else {
                regraft_formats::save(&self.root.join(&name), &loser.to_text())
            };
            written.map_err(|error| tr!("Can't write {0}: {1}", name, error))?;
            backup = Some(name);
        }
        self.conflicts.remove(path);
        if !keeps_mine {
            self.record(
                &tr!("Reload from disk"),
                vec![Change { path: path.to_owned(), before: mine, after: theirs }],
                Vec::new(),
            );
        }
        Ok(backup)
    }

    /// Drops a file's unsaved edits, as a step that can be undone.
    pub fn revert(&mut self, path: &str) {
        let change = Change {
            path: path.to_owned(),
            before: self.current.get(path).cloned(),
            after: self.saved.get(path).cloned(),
        };
        self.record(&tr!("Discard changes"), vec![change], Vec::new());
    }

    /// The work of writing all that is unsaved to `file`, or of removing that if nothing is. Any thread can do it.
    pub fn recovery_job(&self, file: PathBuf) -> impl FnOnce() -> io::Result<()> + Send + use<> {
        let versions_of = |path: &String| DirtyFile {
            path: path.clone(),
            edited: self.current.get(path).cloned(),
            saved: self.saved.get(path).cloned(),
            is_conflict: self.conflicts.contains(path),
        };
        let dirty: Vec<_> = self.dirty().iter().map(versions_of).collect();
        move || {
            if dirty.is_empty() {
                return if file.exists() { std::fs::remove_file(file) } else { Ok(()) };
            }
            let by_path: BTreeMap<_, _> = dirty.iter().map(|file| (&file.path, file.to_unsaved())).collect();
            regraft_formats::save(&file, &serde_json::to_string(&by_path)?)
        }
    }

    /// Brings back the unsaved work in `file`, and gives the paths that it belongs to.
    pub fn recover(&mut self, file: &Path) -> Vec<String> {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let mut changes = Vec::new();
        for (path, unsaved) in serde_json::from_str::<BTreeMap<String, Unsaved>>(&text).unwrap_or_default() {
            let before = self.saved.get(&path).cloned();
            let after = unsaved.text.map(|text| Arc::new(parse_as_unsaved(&path, &text)));
            if is_same(before.as_ref(), after.as_ref()) {
                continue;
            }
            if before.as_deref().map(SourceFile::to_text) != unsaved.saved_text {
                self.conflicts.insert(path.clone());
            }
            changes.push(Change { path, before, after });
        }
        let paths = changes.iter().map(|change| change.path.clone()).collect();
        self.record(&tr!("Recover unsaved work"), changes, Vec::new());
        paths
    }
}

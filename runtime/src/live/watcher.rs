//! Watches a project's folder, and reads each file when its save is complete.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher as _};
use regraft_formats::{BATCH_MARKER, FileKind, PROJECT_FILE, SourceFile, Sources, project_files, relative_path};

use crate::base::{Error, ErrorKind};
use crate::project::FileChange;

/// A save in place, or by deleting and recreating, passes through broken states. A file is only called broken or
/// gone once it has been left alone for this long.
const SETTLE: Duration = Duration::from_millis(50);

/// How long a batch of saves is waited for. An editor that crashes never ends its batch.
const LONGEST_BATCH: Duration = Duration::from_secs(2);

/// Watches a project's folder until it is dropped. A game wants [`Runtime::watch`](crate::Runtime::watch) instead.
pub struct Watcher {
    _watcher: notify::RecommendedWatcher,
}

impl Watcher {
    /// Calls `on_change`, on a thread of its own, whenever files under `folder` come to differ from `known`.
    /// An unsaved file in `known` is left alone until its file is next saved.
    ///
    /// # Errors
    /// If the folder can't be watched.
    pub fn new(
        folder: &Path,
        known: Sources,
        on_change: impl FnMut(Vec<FileChange>) + Send + 'static,
    ) -> Result<Self, Error> {
        let start = || -> Result<Self, Box<dyn std::error::Error>> {
            let root = folder.canonicalize()?;
            let (sender, events) = crossbeam_channel::unbounded();
            let mut watcher = notify::recommended_watcher(move |event| drop(sender.send(event)))?;
            // A watch on a file would die at the first save by rename.
            watcher.watch(&root, RecursiveMode::Recursive)?;
            let mut folder = Folder { root, known, unsettled: BTreeMap::new() };
            let unsaved: Vec<_> = folder.known.files().filter(|file| file.text().is_none()).cloned().collect();
            for file in unsaved {
                folder.known.remove(file.path());
                if let Some(saved) = SourceFile::read(&folder.root, file.path()) {
                    folder.known.insert(saved);
                }
            }
            super::spawn("watcher", move || folder.watch(&events, on_change))?;
            Ok(Self { _watcher: watcher })
        };
        start().map_err(|error| Error::new(ErrorKind::Io, format!("can't watch {}: {error}", folder.display())))
    }
}

type Notice = notify::Result<notify::Event>;

struct Folder {
    root: PathBuf,
    known: Sources,
    /// Files that were broken or missing when last read, and when to believe it.
    unsettled: BTreeMap<String, Instant>,
}

impl Folder {
    fn watch(mut self, events: &Receiver<Notice>, mut on_change: impl FnMut(Vec<FileChange>)) {
        // Anything may have been saved between the caller's reading and the start of the watch.
        let mut touched = self.all_paths();
        let mut is_whole = false;
        loop {
            let changes = self.read(touched, is_whole);
            if !changes.is_empty() {
                on_change(changes);
            }
            let first = match self.unsettled.values().min() {
                Some(&deadline) => events.recv_deadline(deadline),
                None => events.recv().map_err(RecvTimeoutError::from),
            };
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let seen: Vec<_> = first.into_iter().chain(events.try_iter()).collect();
            is_whole = self.wait_for_batch(&seen, events);
            // A folder that a batch has made may have got its files before it got its watch.
            touched = if is_whole { self.all_paths() } else { self.touched_by(seen.into_iter()) };
        }
    }

    /// If an editor has begun a [`SaveBatch`](regraft_formats::SaveBatch) among the events `seen`, waits for its end.
    fn wait_for_batch(&self, seen: &[Notice], events: &Receiver<Notice>) -> bool {
        let marker = self.root.join(BATCH_MARKER);
        if !seen.iter().flatten().any(|event| event.paths.contains(&marker)) {
            return false;
        }
        let deadline = Instant::now() + LONGEST_BATCH;
        while marker.exists() && events.recv_deadline(deadline).is_ok() {}
        true
    }

    fn all_paths(&self) -> BTreeSet<String> {
        let known = self.known.files().map(|file| file.path().to_owned());
        known.chain(project_files(&self.root).unwrap_or_default()).collect()
    }

    fn touched_by(&self, events: impl Iterator<Item = Notice>) -> BTreeSet<String> {
        let mut touched = BTreeSet::new();
        let mut rescan = false;
        for event in events {
            let Ok(event) = event else {
                rescan = true;
                continue;
            };
            // Reading a file raises events too, our own reading included.
            if matches!(event.kind, EventKind::Access(kind) if kind != AccessKind::Close(AccessMode::Write)) {
                continue;
            }
            rescan |= event.need_rescan();
            for path in event.paths.iter().filter_map(|path| relative_path(&self.root, path)) {
                if FileKind::of(&path).is_some() {
                    touched.extend((!self.is_in_nested_project(&path)).then_some(path));
                } else if !path.split('/').any(|part| part.starts_with('.')) {
                    // A folder that comes or goes brings its files with it, with no event for each.
                    let inside = format!("{path}/");
                    rescan |= regraft_formats::on_disk(&self.root, &path).is_dir()
                        || self.known.files().any(|file| file.path().starts_with(&inside));
                }
            }
        }
        if rescan { self.all_paths() } else { touched }
    }

    fn is_in_nested_project(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.root.join(&path[..end]).join(PROJECT_FILE).exists())
    }

    /// If the saves are known to be `whole`, a file that is broken or gone is believed at once.
    fn read(&mut self, touched: BTreeSet<String>, is_whole: bool) -> Vec<FileChange> {
        let now = Instant::now();
        let is_settled = |path: &String, deadline: &mut Instant| *deadline <= now && !touched.contains(path);
        let settled: Vec<_> = self.unsettled.extract_if(.., is_settled).map(|(path, _)| (path, true)).collect();
        let mut changes = Vec::new();
        for (path, is_settled) in touched.into_iter().map(|path| (path, is_whole)).chain(settled) {
            self.unsettled.remove(&path);
            let known = self.known.get(&path);
            match SourceFile::read(&self.root, &path) {
                None if known.is_none() => {}
                Some(file)
                    if known
                        .is_some_and(|known| known.text() == file.text() && known.document() == file.document()) => {}
                Some(file) if is_settled || file.document().is_ok() => {
                    let file = Arc::new(file);
                    self.known.insert(file.clone());
                    changes.push(FileChange::Saved(file));
                }
                None if is_settled => {
                    self.known.remove(&path);
                    changes.push(FileChange::Removed(path));
                }
                _ => {
                    self.unsettled.insert(path, now + SETTLE);
                }
            }
        }
        changes
    }
}

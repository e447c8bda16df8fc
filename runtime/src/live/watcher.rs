//! Watches a project's folder, and reads each file when its save is complete.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use regraft_formats::{BATCH_MARKER, FileKind, PROJECT_FILE, SourceFile, Sources, project_files, relative_path};

use super::survey::Survey;
use super::thread::Thread;
use crate::base::{Error, ErrorKind};
use crate::project::FileChange;

/// A save in place, or by deleting and recreating, passes through broken states. A file is only called broken or
/// gone once it has been left alone for this long.
const SETTLE: Duration = Duration::from_millis(50);

/// How long a batch of saves is waited for. An editor that crashes never ends its batch.
const LONGEST_BATCH: Duration = Duration::from_secs(2);

/// Is called on the `notify` crate's thread as that ends, which is before a [`Watcher`]'s drop returns. The crate gives
/// no way to join it, and a library that is unloaded must outlast it.
#[doc(hidden)]
pub static AS_SYSTEM_WATCHER_ENDS: OnceLock<fn()> = OnceLock::new();

/// Passes the system's notices to our own thread, which ends when this is dropped.
struct Relay(Sender<Notice>);

impl notify::EventHandler for Relay {
    fn handle_event(&mut self, notice: Notice) {
        self.0.send(notice).ok();
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if std::thread::current().name().is_some_and(|name| name.starts_with("notify-rs"))
            && let Some(call) = AS_SYSTEM_WATCHER_ENDS.get()
        {
            call();
        }
    }
}

/// Watches a project's folder until it is dropped. A game wants [`Runtime::watch`](crate::Runtime::watch) instead.
pub struct Watcher {
    _watcher: Arc<Mutex<RecommendedWatcher>>,
    _thread: Thread,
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
            // A link to one of the project's own folders would take that folder's watch. Surveys cover links.
            let config = notify::Config::default().with_follow_symlinks(false);
            let mut watcher = RecommendedWatcher::new(Relay(sender), config)?;
            // A watch on a file would die at the first save by rename.
            watcher.watch(&root, RecursiveMode::Recursive)?;
            let watcher = Arc::new(Mutex::new(watcher));
            let mut folder = Folder {
                as_given: std::path::absolute(folder)?,
                root,
                known,
                unsettled: BTreeMap::new(),
                survey: Survey::new(),
                watcher: Arc::downgrade(&watcher),
            };
            let unsaved: Vec<_> = folder.known.files().filter(|file| file.text().is_none()).cloned().collect();
            for file in unsaved {
                folder.known.remove(file.path());
                if let Some(saved) = SourceFile::read(&folder.root, file.path()) {
                    folder.known.insert(saved);
                }
            }
            let thread = Thread::spawn("watcher", move || folder.watch(&events, on_change))?;
            Ok(Self { _watcher: watcher, _thread: thread })
        };
        start().map_err(|error| Error::new(ErrorKind::Io, format!("can't watch {}: {error}", folder.display())))
    }
}

type Notice = notify::Result<notify::Event>;

struct Folder {
    /// It may be a link that is pointed elsewhere later.
    as_given: PathBuf,
    /// The folder that the system watches.
    root: PathBuf,
    known: Sources,
    /// Files that were broken or missing when last read, and when to believe it.
    unsettled: BTreeMap<String, Instant>,
    survey: Survey,
    /// Once this is dropped, its events end, and so does the thread.
    watcher: Weak<Mutex<RecommendedWatcher>>,
}

impl Folder {
    fn watch(mut self, events: &Receiver<Notice>, mut on_change: impl FnMut(Vec<FileChange>)) {
        // Anything may have been saved between the caller's reading and the start of the watch.
        let mut paths = self.survey.look(&self.root);
        paths.extend(self.known.files().map(|file| file.path().to_owned()));
        let mut changes = self.read(paths, false);
        loop {
            // A batch may have begun while those were being read.
            if !changes.is_empty() && self.is_in_batch() {
                self.wait_for_batch(events);
                let later = self.read(self.all_paths(), true);
                changes.retain(|change| later.iter().all(|other| other.path() != change.path()));
                changes.extend(later);
            }
            if !changes.is_empty() {
                on_change(changes);
            }
            let deadline = self.unsettled.values().fold(self.survey.due, |first, &other| first.min(other));
            let first = events.recv_deadline(deadline);
            if matches!(first, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            let seen: Vec<_> = first.into_iter().chain(events.try_iter()).collect();
            let marker = self.root.join(BATCH_MARKER);
            let is_whole = seen.iter().flatten().any(|event| event.paths.contains(&marker));
            if is_whole {
                self.wait_for_batch(events);
            }
            // A folder that a batch has made may have got its files before it got its watch.
            let touched = if is_whole { self.all_paths() } else { self.touched_by(seen.into_iter()) };
            changes = self.read(touched, is_whole);
            if changes.is_empty() && self.survey.due <= Instant::now() {
                changes = self.take_survey();
            }
        }
    }

    fn take_survey(&mut self) -> Vec<FileChange> {
        let Some(root) = self.as_given.canonicalize().ok().filter(|_| !self.is_in_batch()) else {
            self.survey.put_off();
            return Vec::new();
        };
        let old_root = std::mem::replace(&mut self.root, root);
        let touched = self.survey.look(&self.root);
        let changes = self.read(touched, false);
        // The system has missed something, so its watch may be on a folder that is gone.
        if (!changes.is_empty() || old_root != self.root)
            && let Some(watcher) = self.watcher.upgrade()
            && let Ok(mut watcher) = watcher.lock()
        {
            watcher.unwatch(&old_root).ok();
            watcher.watch(&self.root, RecursiveMode::Recursive).ok();
        }
        changes
    }

    /// Whether an editor is in the middle of a [`SaveBatch`](regraft_formats::SaveBatch).
    fn is_in_batch(&self) -> bool {
        let began = self.root.join(BATCH_MARKER).metadata().and_then(|marker| marker.modified());
        began.is_ok_and(|began| began.elapsed().is_ok_and(|age| age < LONGEST_BATCH))
    }

    fn wait_for_batch(&self, events: &Receiver<Notice>) {
        let deadline = Instant::now() + LONGEST_BATCH;
        while self.root.join(BATCH_MARKER).exists() && events.recv_deadline(deadline).is_ok() {}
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
            let file = SourceFile::read(&self.root, &path);
            // A file that couldn't be opened may be free again later, with no sign of that.
            if file.as_ref().is_some_and(|file| file.text() == Some("")) {
                self.survey.forget(&path);
            }
            match file {
                // While the whole folder is gone, it is being replaced. A survey finds what is in the new one.
                None if known.is_none() || !self.root.exists() => {}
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

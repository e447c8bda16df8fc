//! Looks over a project's files now and then, for the changes that the system gives no notice of: behind a link, on a
//! network drive, or in a folder that has been replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use regraft_formats::{on_disk, project_files};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
/// In a large project, it pauses this many times as long as it has worked.
const PAUSE_PER_WORK: u32 = 100;

/// What changes when a file does.
#[derive(PartialEq)]
struct Stamp {
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    length: u64,
}

pub(super) struct Survey {
    stamps: BTreeMap<String, Stamp>,
    pub due: Instant,
}

impl Survey {
    pub fn new() -> Self {
        Self { stamps: BTreeMap::new(), due: Instant::now() }
    }

    /// The files that have come, gone or changed since the last look.
    pub fn look(&mut self, root: &Path) -> BTreeSet<String> {
        let start = Instant::now();
        let stamped = |path: String| {
            let file = on_disk(root, &path).metadata().ok()?;
            Some((path, Stamp { modified: file.modified().ok(), created: file.created().ok(), length: file.len() }))
        };
        let stamps = project_files(root).unwrap_or_default().into_iter().filter_map(stamped).collect();
        let earlier = std::mem::replace(&mut self.stamps, stamps);
        let paths = earlier.keys().chain(self.stamps.keys());
        let changed = paths.filter(|&path| earlier.get(path) != self.stamps.get(path)).cloned().collect();
        self.due = Instant::now() + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_WORK);
        changed
    }

    pub fn put_off(&mut self) {
        self.due = Instant::now() + SHORTEST_PAUSE;
    }

    /// Makes the next look give this file again.
    pub fn forget(&mut self, path: &str) {
        self.stamps.remove(path);
    }
}

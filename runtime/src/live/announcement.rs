//! The file through which a game tells editors on the same machine where it listens.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};
use serde::{Deserialize, Serialize};

use super::thread::Thread;

const FOLDER: &str = ".regraft";
/// How often a game looks whether its announcement is still there.
const CHECK_EVERY: Duration = Duration::from_millis(500);

/// How to reach a running game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Announcement {
    /// The game's name.
    pub game: String,
    /// Where it listens.
    pub address: SocketAddr,
    /// What a connection must know. It is new in each run.
    pub token: String,
}

/// An announcement that is kept on disk until this is dropped, even if `git clean` or a build removes it.
pub(super) struct Posted {
    _stop: Sender<()>,
    _keeper: Thread,
}

/// An announcement's file. Its lock tells a game that runs from one that was killed.
struct LockedFile {
    path: PathBuf,
    _lock: File,
}

impl Announcement {
    /// A game that was told of by other means, such as its log.
    #[doc(hidden)]
    pub fn new(game: &str, address: SocketAddr, token: &str) -> Self {
        Self { game: game.to_owned(), address, token: token.to_owned() }
    }

    /// The games that are running on the project in `folder`, the newest first.
    #[doc(hidden)]
    pub fn find(folder: &Path) -> Vec<Self> {
        let paths = fs::read_dir(folder.join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut found: Vec<_> = paths.filter_map(|path| Self::read(&path)).collect();
        found.sort_by_key(|(since, game)| (std::cmp::Reverse(*since), game.address));
        found.into_iter().map(|(_, announcement)| announcement).collect()
    }

    fn read(path: &Path) -> Option<(std::time::SystemTime, Self)> {
        let name = path.file_name()?.to_str()?;
        let metadata = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
        let file = (name.starts_with("game-") && name.ends_with(".json")).then(|| File::open(path))?.ok()?;
        if file.try_lock().is_ok() {
            // Its game is gone, and the port may be another program's by now.
            fs::remove_file(path).ok();
            return None;
        }
        Some((metadata.modified().ok()?, serde_json::from_reader(io::BufReader::new(file)).ok()?))
    }

    pub(super) fn post(&self, project: &Path) -> io::Result<Posted> {
        let project = std::path::absolute(project)?;
        let mut file = Some(self.write(&project)?);
        let announcement = self.clone();
        let (stop, stopped) = crossbeam_channel::bounded(1);
        let keep = move || {
            while stopped.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                // It is written again one check later, so as not to get in the way of whatever is clearing the folder.
                if file.is_none() && project.join(regraft_formats::PROJECT_FILE).exists() {
                    file = announcement.write(&project).ok();
                }
                file.take_if(|file| !file.is_in_place());
            }
        };
        Ok(Posted { _stop: stop, _keeper: Thread::spawn("announcer", keep)? })
    }

    fn write(&self, project: &Path) -> io::Result<LockedFile> {
        let folder = project.join(FOLDER);
        fs::create_dir_all(&folder)?;
        regraft_formats::save(&folder.join(".gitignore"), "*\n")?;
        // Looking clears away what killed games have left.
        Self::find(project);
        let path = folder.join(format!("game-{}-{}.json", std::process::id(), self.address.port()));
        let draft = path.with_extension("draft");
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.read(true).write(true).create_new(true).open(&draft)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.lock_shared()?;
        fs::rename(draft, &path)?;
        Ok(LockedFile { path, _lock: file })
    }
}

impl LockedFile {
    /// A copy in its place won't do, since that has no lock.
    fn is_in_place(&self) -> bool {
        File::open(&self.path).is_ok_and(|file| file.try_lock().is_err())
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

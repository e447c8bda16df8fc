//! How `regraft --reuse-window` hands a file to the window that has its project open.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{io, thread};

use egui::Context;

const CHECK_EVERY: Duration = Duration::from_millis(200);

/// A window's claim to a project's requests. It lasts until this is dropped.
pub struct Mailbox {
    /// Paths in the project.
    pub requests: Receiver<String>,
    _lock: File,
    _stop: Sender<()>,
}

/// The project's lock file, and the place of its request.
fn files(data_folder: &Path, root: &Path) -> io::Result<(File, PathBuf)> {
    let folder = data_folder.join("windows");
    fs::create_dir_all(&folder)?;
    let name = format!("{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(root.canonicalize()?));
    let request = folder.join(name);
    Ok((File::create(request.with_extension("lock"))?, request))
}

impl Mailbox {
    /// None if another window has it.
    pub fn open(data_folder: &Path, root: &Path, ctx: Context) -> Option<Self> {
        let (lock, request) = files(data_folder, root).ok()?;
        lock.try_lock().ok()?;
        let (sender, requests) = channel();
        let (stop, stopped) = channel();
        thread::spawn(move || {
            while stopped.recv_timeout(CHECK_EVERY) == Err(RecvTimeoutError::Timeout) {
                if let Ok(path) = fs::read_to_string(&request) {
                    fs::remove_file(&request).ok();
                    sender.send(path).ok();
                    ctx.request_repaint();
                }
            }
        });
        Some(Self { requests, _lock: lock, _stop: stop })
    }

    /// Asks the project's window to show the file at `path`, and says whether there is one.
    pub fn post(data_folder: &Path, root: &Path, path: &str) -> bool {
        files(data_folder, root).is_ok_and(|(lock, request)| {
            matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && regraft_formats::save(&request, path).is_ok()
        })
    }
}

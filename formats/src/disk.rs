//! Reads, saves and deletes files, so that no reader sees half of one and a moment's lock stops nothing.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::MAX_FILE_BYTES;

/// How long to wait for another program, such as a virus scanner, to let go of a file. A watcher reads again later.
const PATIENCE_TO_READ: Duration = Duration::from_millis(100);
pub(crate) const PATIENCE_TO_WRITE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(20);

/// Windows's sharing violation and lock violation.
const WINDOWS_LOCK_ERRORS: [i32; 2] = [32, 33];

/// Windows also says "access is denied" of a file that is open elsewhere.
fn may_be_locked(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::WouldBlock)
        || (cfg!(windows) && error.raw_os_error().is_some_and(|code| WINDOWS_LOCK_ERRORS.contains(&code)))
}

pub(crate) fn patiently<T>(patience: Duration, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let mut deadline = None;
    loop {
        match attempt() {
            Err(error)
                if may_be_locked(&error) && Instant::now() < *deadline.get_or_insert(Instant::now() + patience) =>
            {
                std::thread::sleep(PAUSE);
            }
            result => return result,
        }
    }
}

/// A file's bytes, or one more than [`MAX_FILE_BYTES`] of them.
pub(crate) fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it isn't a plain file"));
    }
    patiently(PATIENCE_TO_READ, || {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    })
}

/// Replaces the file at `path` in one step, creating its folder if need be. After a failure or a crash, the old
/// file is still whole. A pipe or a device is written into.
///
/// # Errors
/// If the file can't be written.
pub fn save(path: &Path, contents: &(impl AsRef<[u8]> + ?Sized)) -> io::Result<()> {
    let bytes = contents.as_ref();
    if bytes.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it would be larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    if is_stream(path) {
        return File::options().append(true).open(path)?.write_all(bytes);
    }
    refuse_read_only(path)?;
    // A rename would replace a link, and leave the file behind it as it was.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    // It deletes itself unless it has been renamed.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = target.metadata() {
        copy_access(&old, draft.as_file());
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    let mut draft = draft.into_temp_path();
    patiently(PATIENCE_TO_WRITE, || fs::rename(&draft, &target))?;
    draft.disable_cleanup(true);
    Ok(())
}

/// Deletes the file at `path`, if there is one.
///
/// # Errors
/// If it is read-only, or can't be deleted.
pub fn delete(path: &Path) -> io::Result<()> {
    refuse_read_only(path)?;
    match patiently(PATIENCE_TO_WRITE, || fs::remove_file(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// `/dev/stdout` counts even where it leads to a plain file.
fn is_stream(path: &Path) -> bool {
    let is_in_dev = path.parent().is_some_and(|folder| folder == "/dev" || folder == "/dev/fd");
    path.metadata().is_ok_and(|found| !found.is_dir() && (is_in_dev || !found.is_file()))
}

/// The system would replace or delete it, but version control marks files so to say "not checked out".
fn refuse_read_only(path: &Path) -> io::Result<()> {
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    Ok(())
}

/// As far as this user and this file system may.
fn copy_access(old: &fs::Metadata, new: &File) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid())).ok();
    }
    new.set_permissions(old.permissions()).ok();
}

/// The file in a project's folder that says that several files are being saved as one change.
pub const BATCH_MARKER: &str = ".regraft-saving";

/// While this lives, those who watch the project wait, so that they take all the files that are saved together.
pub struct SaveBatch(PathBuf);

impl SaveBatch {
    /// If the marker can't be written, watchers take the files one by one, and hold those that need the others.
    pub fn begin(project: &Path) -> Self {
        let marker = project.join(BATCH_MARKER);
        std::fs::write(&marker, "").ok();
        Self(marker)
    }
}

impl Drop for SaveBatch {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

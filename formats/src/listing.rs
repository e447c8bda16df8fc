//! Finds a project's files.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use crate::{FileKind, PROJECT_FILE, relative_path};

/// The paths of the project's files under `root`. Hidden folders and projects nested in it are left out.
///
/// Links are followed, but each folder is read once: where it really is, if that is in the project.
///
/// # Errors
/// If `root` can't be listed.
pub fn project_files(root: &Path) -> io::Result<Vec<String>> {
    std::fs::read_dir(root)?;
    let real_root = root.canonicalize().unwrap_or(root.to_owned());
    let mut listing = Listing { root, paths: Vec::new(), seen: HashSet::new(), links: BTreeSet::new() };
    listing.add_folder(root.to_owned(), real_root.clone());
    while let Some(link) = listing.links.pop_first() {
        // A link to a folder above the project would bring in all its neighbours.
        if let Some(real) = link.canonicalize().ok().filter(|real| !real_root.starts_with(real)) {
            listing.add_folder(link, real);
        }
    }
    listing.paths.sort();
    Ok(listing.paths)
}

struct Listing<'a> {
    root: &'a Path,
    paths: Vec<String>,
    /// Where the folders that have been read really are.
    seen: HashSet<PathBuf>,
    /// Links to folders, which are followed last.
    links: BTreeSet<PathBuf>,
}

impl Listing<'_> {
    fn add_folder(&mut self, folder: PathBuf, real: PathBuf) {
        let mut folders = vec![(folder, real)];
        while let Some((folder, real)) = folders.pop() {
            if !self.seen.insert(real.clone()) {
                continue;
            }
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            for entry in entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
                let path = entry.path();
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let is_folder = if is_link { path.is_dir() } else { entry.file_type().is_ok_and(|kind| kind.is_dir()) };
                if !is_folder {
                    // A suffix in the wrong case is listed, so that it is reported instead of overlooked.
                    let name =
                        relative_path(self.root, &path).filter(|name| FileKind::of(&name.to_lowercase()).is_some());
                    self.paths.extend(name.filter(|_| path.is_file()));
                } else if path.join(PROJECT_FILE).exists() {
                    // It is a project of its own.
                } else if is_link {
                    self.links.insert(path);
                } else {
                    folders.push((path, real.join(entry.file_name())));
                }
            }
        }
    }
}

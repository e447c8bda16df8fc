//! Names that work on every system. Windows and macOS ignore case, and Windows keeps some names for its devices.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use crate::disk::{PATIENCE_TO_WRITE, patiently};
use crate::{Problem, composed};

/// Whether Windows takes this name of a file or a folder for a device's, as it does `aux` and `aux.tree.json`.
pub fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or_else(|| stem.strip_prefix("LPT"));
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
        || port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number))
}

/// Whether Windows refuses a letter in this name of a file or a folder, or would drop its last.
pub fn has_forbidden_letter(name: &str) -> bool {
    name.ends_with(['.', ' ']) || name.contains(|letter: char| letter.is_control() || "<>:\"|?*".contains(letter))
}

/// Each folder that `path` is in, and then itself.
fn places(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

/// The file or folder on `path` that differs only in case from one on the `other` path, and that one.
pub fn case_clash<'a>(path: &'a str, other: &'a str) -> Option<(&'a str, &'a str)> {
    places(path)
        .zip(places(other))
        .find(|(own, theirs)| own != theirs)
        .filter(|(own, theirs)| own.to_lowercase() == theirs.to_lowercase())
}

/// A warning for each of a project's files that a checkout on another system would lose or misplace.
pub fn unportable<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<Problem> {
    let mut spellings = BTreeMap::new();
    let mut problems = Vec::new();
    for path in paths {
        let message = places(path).find_map(|place| {
            let name = place.rsplit('/').next().unwrap_or(place);
            let first = *spellings.entry(place.to_lowercase()).or_insert(place);
            if first != place {
                Some(format!("`{place}` and `{first}` differ only in case, so Windows and macOS take them for one"))
            } else if is_reserved(name) {
                Some(format!("Windows keeps the name `{name}` for a device"))
            } else {
                has_forbidden_letter(name).then(|| format!("Windows doesn't allow the name `{name}`"))
            }
        });
        problems.extend(message.map(|message| Problem::warning(path, message).with_fix("rename it in the editor")));
    }
    problems
}

/// What the entry of `folder` is really called that a disk which ignores case opens under this other `name`.
fn other_spelling(folder: &Path, name: &str) -> Option<OsString> {
    let other_case = if name.to_uppercase() == name { name.to_lowercase() } else { name.to_uppercase() };
    // This spares most disks that heed case the listing.
    if other_case == name || !folder.join(other_case).exists() || !folder.join(name).exists() {
        return None;
    }
    let mut found = None;
    for entry in fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()) {
        let listed = composed(&entry.to_string_lossy()).into_owned();
        if listed == name {
            return None;
        }
        if listed.to_lowercase() == name.to_lowercase() {
            found = Some(entry);
        }
    }
    found
}

/// Whether the disk finds something at `path` only because it ignores case.
pub fn is_spelt_otherwise(root: &Path, path: &str) -> bool {
    let mut folder = root.to_owned();
    path.split('/').any(|name| {
        let is_other = other_spelling(&folder, name).is_some();
        folder.push(name);
        is_other
    })
}

/// On a disk that ignores case, renames the folders and the file on `path` to be spelt as it is.
///
/// # Errors
/// If one can't be renamed.
pub fn respell_on_disk(root: &Path, path: &str) -> io::Result<()> {
    let mut folder = root.to_owned();
    for name in path.split('/') {
        if let Some(old) = other_spelling(&folder, name) {
            // Some disks take a rename that changes only case for one that changes nothing.
            let aside = folder.join(format!("renaming {name}"));
            patiently(PATIENCE_TO_WRITE, || fs::rename(folder.join(&old), &aside))?;
            patiently(PATIENCE_TO_WRITE, || fs::rename(&aside, folder.join(name)))?;
        }
        folder.push(name);
    }
    Ok(())
}

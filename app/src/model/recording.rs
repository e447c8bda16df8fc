//! A stretch of an agent's run in a file, with the trees that it ran.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use regraft::Recording;
use regraft_formats::{FileKind, relative_path};
use regraft_sandbox::RecordingFile;

use super::feed::Feed;
use super::{Edit, file_path};
use crate::language::message_of;

const FOLDER: &str = "recordings";
const SUFFIX: &str = RecordingFile::SUFFIX;

/// The names of a project's recordings.
pub fn list(root: &Path) -> Vec<String> {
    let folder = root.join(FOLDER);
    let paths = RecordingFile::all_in(&folder).unwrap_or_default();
    let name = |path: &PathBuf| Some(relative_path(&folder, path)?.strip_suffix(SUFFIX)?.to_owned());
    paths.iter().filter_map(name).collect()
}

/// A recording of the ticks of `feed` with these numbers. A replay needs a snapshot, so it may start a little earlier.
/// If the trees have changed on the way, it can only be viewed.
pub fn of(feed: &Feed, stretch: RangeInclusive<u64>) -> RecordingFile {
    let ticks_from =
        |first| feed.ticks().filter(|tick| (first..=*stretch.end()).contains(&tick.number)).cloned().collect();
    let mut steps = Vec::new();
    for number in (feed.oldest()..=*stretch.end()).rev() {
        let Some(recorded) = feed.recorded(number) else { break };
        steps.push(recorded.step.clone());
        if let Some(start) = recorded.start.clone().filter(|_| number <= *stretch.start()) {
            steps.reverse();
            let mut file = RecordingFile::from(Recording::new(feed.sources.texts(), start, steps));
            file.ticks = ticks_from(number);
            file.opens_at = Some(stretch.start() - number + 1);
            return file;
        }
        if !recorded.follows_on {
            break;
        }
    }
    RecordingFile::for_viewing(&feed.sources, ticks_from(*stretch.start()))
}

/// A name that no recording has yet, after the feed's agent.
pub fn free_name(root: &Path, feed: &Feed) -> String {
    let agent =
        feed.title.split(" · ").next().unwrap_or_default().replace(|letter: char| !letter.is_alphanumeric(), "_");
    let taken = list(root);
    let mut name = agent.clone();
    let mut number = 1;
    while name.is_empty() || taken.contains(&name) {
        number += 1;
        name = format!("{agent}_{number}");
    }
    name
}

/// Writes a recording, and gives the new file's path in the project.
pub fn save(root: &Path, name: &str, recording: &RecordingFile) -> Edit<String> {
    // A recording's name follows the rules for a tree's, but has no folders.
    let checked = file_path(&name.replace(['/', '\\'], "_"), FileKind::Tree)?;
    let path = format!("{FOLDER}/{}{SUFFIX}", checked.trim_end_matches(FileKind::Tree.suffix()));
    if root.join(&path).exists() {
        return Err(tr!("{0} already exists.", path));
    }
    let write = || {
        std::fs::create_dir_all(root.join(FOLDER))?;
        regraft_formats::save(&root.join(&path), &serde_json::to_string(recording)?)
    };
    write().map_err(|error| tr!("Can't write {0}: {1}", path, error))?;
    Ok(path)
}

pub fn read(root: &Path, name: &str) -> Edit<RecordingFile> {
    let path = format!("{FOLDER}/{name}{SUFFIX}");
    RecordingFile::read(&root.join(&path), &path)
        .map_err(|problem| tr!("Can't read {0}: {1}", path, message_of(&problem)))
}

//! A stretch of an agent's run in a file, with the trees that it ran.

use std::ops::RangeInclusive;
use std::path::Path;

use regraft::debug::AgentTick;
use regraft::live::protocol::Files;
use regraft_formats::{FileKind, SourceFile};
use serde::{Deserialize, Serialize};

use super::feed::Feed;
use super::{Edit, file_path, texts};

const FORMAT: u32 = 1;
const FOLDER: &str = "recordings";
const SUFFIX: &str = ".recording.json";

#[derive(Serialize, Deserialize)]
pub struct Recording {
    format: u32,
    files: Files,
    ticks: Vec<AgentTick>,
}

/// Read first, since the rest of a newer format may not parse.
#[derive(Deserialize)]
struct Header {
    format: u32,
}

/// The names of a project's recordings.
pub fn list(root: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(SUFFIX)?.into())).collect();
    names.sort();
    names
}

/// A recording of the ticks of `feed` with these numbers.
pub fn of(feed: &Feed, stretch: RangeInclusive<u64>) -> Recording {
    let ticks = feed.ticks().filter(|tick| stretch.contains(&tick.number)).cloned().collect();
    Recording { format: FORMAT, files: texts(&feed.sources), ticks }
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
pub fn save(root: &Path, name: &str, recording: &Recording) -> Edit<String> {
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

pub fn open(root: &Path, name: &str) -> Edit<Feed> {
    let path = format!("{FOLDER}/{name}{SUFFIX}");
    let unreadable = |cause: &dyn std::fmt::Display| tr!("Can't read {0}: {1}", path, cause);
    let bytes = std::fs::read(root.join(&path)).map_err(|error| unreadable(&error))?;
    let Header { format } = serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))?;
    if format > FORMAT {
        return Err(unreadable(&tr!("a newer Regraft recorded it")));
    }
    let Recording { files, ticks, .. } = serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))?;
    let sources = files.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect();
    let mut feed = Feed::new(name.to_owned(), sources);
    for tick in ticks {
        feed.push(tick);
    }
    feed.is_recording = true;
    feed.seek(0);
    Ok(feed)
}

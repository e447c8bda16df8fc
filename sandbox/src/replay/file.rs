//! `*.recording.json`. `docs/replay.md` describes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regraft::tapping::{Start, Step};
use regraft::{Problem, Recording};
use regraft_formats::{Position, SourceFile, Sources, read_text, syntax_message};
use serde::{Deserialize, Serialize};

use crate::AgentTick;

/// A recording of any format.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a recording, which is an object with \"format\"")]
pub struct RecordingFile {
    format: u32,
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// All that a debugger shows. A game leaves these out, since a replay gives them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ticks: Vec<AgentTick>,
    /// The tick to show first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opens_at: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) start: Option<Start>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) steps: Vec<Step>,
}

/// Read first, since the rest of a newer format may not parse.
#[derive(Deserialize)]
#[serde(expecting = "a recording, which is an object with \"format\"")]
struct Header {
    format: u32,
}

impl From<Recording> for RecordingFile {
    fn from(recording: Recording) -> Self {
        let Recording { files, start, steps, .. } = recording;
        Self { format: Recording::FORMAT, files, ticks: Vec::new(), opens_at: None, start: Some(start), steps }
    }
}

impl RecordingFile {
    /// How its file's name ends.
    pub const SUFFIX: &str = ".recording.json";

    /// One that can only be viewed.
    pub fn for_viewing(sources: &Sources, ticks: Vec<AgentTick>) -> Self {
        Self { format: 1, files: sources.texts(), ticks, opens_at: None, start: None, steps: Vec::new() }
    }

    /// The recordings in a folder and those below it, in order. It follows no links to folders.
    ///
    /// # Errors
    /// If a folder can't be read.
    pub fn all_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with('.') {
                continue;
            } else if entry.file_type()?.is_dir() {
                found.extend(Self::all_in(&entry.path())?);
            } else if name.ends_with(Self::SUFFIX) {
                found.push(entry.path());
            }
        }
        found.sort();
        Ok(found)
    }

    /// Reads the file at `path`. A problem calls it `name`.
    ///
    /// # Errors
    /// If it can't be read, or is no recording.
    pub fn read(path: &Path, name: &str) -> Result<Self, Box<Problem>> {
        let text = read_text(path, name)?;
        let damaged = |error: serde_json::Error| {
            let place = Position { line: error.line(), column: error.column().max(1) };
            let cause = syntax_message(&error);
            Box::new(Problem::error(name, format!("this recording is damaged: {cause}")).at(place))
        };
        let Header { format } = serde_json::from_str(&text).map_err(damaged)?;
        if format > Recording::FORMAT {
            return Err(Box::new(Problem::error(name, "a newer Regraft recorded it")));
        }
        let file: Self = serde_json::from_str(&text).map_err(damaged)?;
        if file.ticks.is_empty() && !file.can_be_replayed() {
            return Err(Box::new(Problem::error(name, "this recording has no ticks")));
        }
        Ok(file)
    }

    /// False for one that only shows what happened.
    pub fn can_be_replayed(&self) -> bool {
        self.start.is_some() && !self.steps.is_empty()
    }

    /// The files that its agent ran. A game needs no declarations of its nodes, and one that ran a bundle had no
    /// files at all, so those come from the project as it is `today`.
    pub fn sources(&self, today: &Sources) -> Sources {
        if self.files.is_empty() {
            return today.clone();
        }
        let mut sources: Sources =
            self.files.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect();
        for declarations in today.files().filter(|file| file.nodes().is_some() && !self.files.contains_key(file.path()))
        {
            sources.insert(declarations.clone());
        }
        sources
    }
}

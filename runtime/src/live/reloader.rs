//! Compiles saved files on the thread that they arrive on, so that the game's thread needn't.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use regraft_formats::{FileKind, SourceFile, Sources};

use super::protocol::Files;
use crate::compile::Project;
use crate::project::{FileChange, PreparedReload, Versions};

/// How large files from the editor may make a project, so that they can't fill the game's memory.
const MAX_PROJECT_BYTES: usize = 64 << 20;
/// What a file is taken to cost besides its text.
const FILE_BYTES: usize = 4096;

/// Holds what the next save is compiled on top of. The lock is only ever held to copy or replace that.
#[derive(Clone)]
pub(super) struct Reloader(Arc<Mutex<Versions>>);

/// Unsaved trees, compiled for one agent.
pub(super) struct Trial {
    /// The generation of the library that it was compiled on top of.
    pub from_generation: u64,
    pub project: Project,
}

impl Reloader {
    pub fn new(versions: Versions) -> Self {
        Self(Arc::new(Mutex::new(versions)))
    }

    fn base(&self) -> MutexGuard<'_, Versions> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rebase(&self, versions: &Versions) {
        *self.base() = versions.clone();
    }

    pub fn prepare(&self, changes: Vec<FileChange>) -> PreparedReload {
        let mut versions = self.base().clone();
        let prepared = versions.prepare(changes);
        if let Some(project) = &prepared.project {
            versions.running = project.clone();
        }
        // The next save goes on top of this one, unless another thread has been quicker.
        let mut base = self.base();
        if base.generation() == prepared.from_generation {
            *base = versions;
        }
        prepared
    }

    /// Compiles files that an editor has saved, without those that it has `removed`.
    pub fn prepare_sent(&self, files: &Files, removed: Vec<String>) -> Result<PreparedReload, String> {
        let newest = self.base().newest.clone();
        let mut changes = changes_in(files, &newest)?;
        changes.extend(removed.into_iter().map(FileChange::Removed));
        Ok(self.prepare(changes))
    }

    pub fn prepare_trial(&self, files: &Files) -> Result<Trial, String> {
        // World keys and tags are laid out once for all agents.
        if let Some(shared) = files.keys().find(|path| FileKind::of(path) != Some(FileKind::Tree)) {
            return Err(format!("{shared} is shared by every agent, so it can't be tried on one: save it"));
        }
        let mut versions = Versions::new(self.base().running.clone());
        let prepared = versions.prepare(changes_in(files, &versions.newest)?);
        if let Some(problem) = prepared.report.problems.first() {
            return Err(problem.to_string());
        }
        Ok(Trial { from_generation: prepared.from_generation, project: prepared.project.unwrap_or(versions.running) })
    }
}

/// Parses those of `files` that differ from the `known` ones.
fn changes_in(files: &Files, known: &Sources) -> Result<Vec<FileChange>, String> {
    let cost = |path: &str, text: &str| FILE_BYTES + path.len() + text.len();
    let kept = known.files().filter(|file| !files.contains_key(file.path()));
    let kept_bytes: usize = kept.map(|file| cost(file.path(), file.text().unwrap_or_default())).sum();
    let sent_bytes: usize = files.iter().map(|(path, text)| cost(path, text)).sum();
    if kept_bytes + sent_bytes > MAX_PROJECT_BYTES {
        return Err(format!("these files would take the project over {} MiB", MAX_PROJECT_BYTES >> 20));
    }
    let mut changes = Vec::new();
    for (path, text) in files {
        if FileKind::of(path).is_none() {
            return Err(format!("{path} isn't one of a project's files"));
        }
        if known.get(path).and_then(|file| file.text()) != Some(text) {
            changes.push(FileChange::Saved(Arc::new(SourceFile::parse(path, text.as_bytes()))));
        }
    }
    Ok(changes)
}

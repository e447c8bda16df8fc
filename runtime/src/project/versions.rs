//! The version of a project that a game runs, and the newer files that it may not have taken yet.

use std::sync::Arc;

use regraft_formats::{SourceFile, Sources};

use super::reload::take_harmless_changes;
use crate::base::Reload;
use crate::compile::Project;

/// One file that differs from what was last seen.
#[derive(Clone, Debug)]
pub enum FileChange {
    /// It is new or has changed. It may not parse.
    Saved(Arc<SourceFile>),
    /// The file at this path is gone.
    Removed(String),
}

impl FileChange {
    pub(crate) fn path(&self) -> &str {
        match self {
            Self::Saved(file) => file.path(),
            Self::Removed(path) => path,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Versions {
    pub running: Project,
    /// The newest version of every file, including those that are held back.
    pub newest: Sources,
}

/// Changed files, checked and compiled on any thread, so that the game's thread only has to switch to them.
pub(crate) struct PreparedReload {
    #[cfg(feature = "live")]
    pub changes: Vec<FileChange>,
    /// The generation of the library that it was compiled on top of.
    pub from_generation: u64,
    /// None if nothing applies, so that the agents are left alone.
    pub project: Option<Project>,
    pub report: Reload,
}

impl Versions {
    pub fn new(running: Project) -> Self {
        Self { newest: running.sources().clone(), running }
    }

    pub fn generation(&self) -> u64 {
        self.running.library.generation
    }

    pub fn note_changes(&mut self, changes: &[FileChange]) {
        for change in changes {
            match change {
                FileChange::Saved(file) => self.newest.insert(file.clone()),
                FileChange::Removed(path) => self.newest.remove(path),
            }
        }
    }

    /// Notes the `changes`, and compiles those that can be applied, together with any that were held back before.
    pub fn prepare(&mut self, changes: Vec<FileChange>) -> PreparedReload {
        self.note_changes(&changes);
        let (project, report) = take_harmless_changes(&self.running, &self.newest);
        if let Some(project) = &project {
            project.library.prepare();
            project.library.prepare_migrations(&self.running.library);
        }
        PreparedReload {
            #[cfg(feature = "live")]
            changes,
            from_generation: self.generation(),
            project,
            report,
        }
    }
}

//! Takes new versions of files into a running game.

use std::sync::Arc;

use regraft_formats::{Problem, SourceFile, respelt};

use super::files::parse;
use super::{Context, Runtime};
use crate::base::Reload;
use crate::project::{FileChange, PreparedReload};

pub(crate) const BUNDLE_TAKES_NO_FILES: &str = "this game runs a bundle, which takes no files";

/// Brings saves from other threads. The `live` layer is the only one.
#[cfg(feature = "live")]
pub(crate) trait SaveFeed: std::any::Any + Send + Sync {
    /// The next save that is ready.
    fn next_save(&mut self) -> Option<PreparedReload>;
    /// The reports of saves that were taken in since the last update.
    fn take_reports(&mut self) -> Vec<Reload>;
    /// The game's own thread has compiled a reload, so later saves go on top of these `versions`.
    fn rebase(&mut self, versions: &crate::project::Versions);
    fn note_reload(&mut self, report: &Reload);
    /// Whether an editor is there to hear what a reload has lost.
    fn has_editor(&self) -> bool;
}

impl<C: Context> Runtime<C> {
    /// Takes new versions of some files, as [`Self::from_files`] takes them. Agents move to them in their next tick.
    pub fn reload(&mut self, files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Reload {
        self.reload_sources(parse(files).map(Arc::new))
    }

    /// As [`Self::reload`], for files that are parsed already.
    pub fn reload_sources(&mut self, files: impl IntoIterator<Item = Arc<SourceFile>>) -> Reload {
        self.apply_changes(files.into_iter().map(FileChange::Saved).collect())
    }

    /// Takes the files at these paths out of the project. An agent that runs one of their trees goes on with it.
    pub fn remove_files(&mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) -> Reload {
        self.apply_changes(paths.into_iter().map(|path| FileChange::Removed(respelt(path.as_ref()))).collect())
    }

    /// Compiles `changes` on this thread, and switches to them.
    #[doc(hidden)]
    pub fn apply_changes(&mut self, changes: Vec<FileChange>) -> Reload {
        let Some(versions) = &mut self.versions else {
            let held: Vec<_> = changes.iter().map(|change| change.path().to_owned()).collect();
            let problems = held.iter().map(|path| Problem::error(path, BUNDLE_TAKES_NO_FILES)).collect();
            return Reload { held, problems, ..Reload::default() };
        };
        let prepared = versions.prepare(changes);
        let report = self.switch_to(prepared);
        #[cfg(feature = "live")]
        if let (Some(feed), Some(versions)) = (&mut self.feed, &self.versions) {
            feed.rebase(versions);
        }
        report
    }

    fn switch_to(&mut self, mut prepared: PreparedReload) -> Reload {
        debug_assert_eq!(prepared.from_generation, self.library.generation);
        if let (Some(project), Some(versions)) = (prepared.project, &mut self.versions) {
            let layout = &project.library.layout;
            self.handlers.follow(layout);
            prepared.report.lost = self.world.follow(Some(&self.library.layout), layout);
            self.world.stamps.note_new_library();
            self.library = project.library.clone();
            versions.running = project;
        }
        #[cfg(feature = "live")]
        if let Some(feed) = &mut self.feed {
            feed.note_reload(&prepared.report);
        }
        prepared.report
    }

    /// Takes in a save that another thread has compiled.
    #[cfg(feature = "live")]
    pub(crate) fn take_save(&mut self, prepared: PreparedReload) -> Reload {
        if prepared.from_generation != self.library.generation {
            // Something else was reloaded meanwhile, so this save goes on top of that instead.
            return self.apply_changes(prepared.changes);
        }
        if let Some(versions) = &mut self.versions {
            versions.note_changes(&prepared.changes);
        }
        self.switch_to(prepared)
    }

    #[cfg(feature = "live")]
    pub(super) fn take_saves(&mut self) -> Vec<Reload> {
        let mut reports = self.feed.as_mut().map(|feed| feed.take_reports()).unwrap_or_default();
        while let Some(prepared) = self.feed.as_mut().and_then(|feed| feed.next_save()) {
            reports.push(self.take_save(prepared));
        }
        reports.retain(|report| *report != Reload::default());
        reports
    }
}

//! Takes new versions of files into a running game.

use std::sync::Arc;

use regraft_formats::{SourceFile, respelt};

use super::runtime::parse;
use super::{Context, Runtime};
use crate::project::{FileChange, PreparedReload, Reload};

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

    /// Takes in what agents and other threads have sent: group writes, claims, events, swap requests and, when
    /// watching, saved files. Call it once a frame.
    pub fn update(&mut self) -> Vec<Reload> {
        self.update_groups();
        if self.swap_queue.sort_arrivals() {
            self.world.stamps.note_mail();
        }
        #[cfg(feature = "live")]
        return self.take_saves();
        #[cfg(not(feature = "live"))]
        Vec::new()
    }

    /// The part of [`Self::update`] that is about groups and events, for a tool that takes saves at other times.
    #[doc(hidden)]
    pub fn update_groups(&mut self) {
        self.world.exchange.update(&mut self.world.outbox.lock(), &self.versions.running.library.layout);
    }

    /// Compiles `changes` on this thread, and switches to them.
    #[doc(hidden)]
    pub fn apply_changes(&mut self, changes: Vec<FileChange>) -> Reload {
        let prepared = self.versions.prepare(changes);
        let report = self.switch_to(prepared);
        #[cfg(feature = "live")]
        if let Some(feed) = &mut self.feed {
            feed.rebase(&self.versions);
        }
        report
    }

    fn switch_to(&mut self, mut prepared: PreparedReload) -> Reload {
        debug_assert_eq!(prepared.from_generation, self.versions.generation());
        if let Some(project) = prepared.project {
            let layout = &project.library.layout;
            self.handlers.follow(layout);
            prepared.report.lost = self.world.follow(Some(&self.versions.running.library.layout), layout);
            self.world.stamps.note_new_library();
            self.versions.running = project;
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
        if prepared.from_generation != self.versions.generation() {
            // Something else was reloaded meanwhile, so this save goes on top of that instead.
            return self.apply_changes(prepared.changes);
        }
        self.versions.note_changes(&prepared.changes);
        self.switch_to(prepared)
    }

    #[cfg(feature = "live")]
    fn take_saves(&mut self) -> Vec<Reload> {
        let mut reports = self.feed.as_mut().map(|feed| feed.take_reports()).unwrap_or_default();
        while let Some(prepared) = self.feed.as_mut().and_then(|feed| feed.next_save()) {
            reports.push(self.take_save(prepared));
        }
        reports.retain(|report| *report != Reload::default());
        reports
    }
}

//! A runtime's ties to the disk and to the editor.

use std::any::Any;
use std::path::Path;

use crossbeam_channel::Receiver;

use super::Watcher;
use super::listener::BACKLOG;
use super::reloader::Reloader;
use super::server::EditorServer;
use crate::api::{BUNDLE_TAKES_NO_FILES, Context, Runtime, SaveFeed};
use crate::base::{Error, ErrorKind, Reload};
use crate::project::{PreparedReload, Versions};

pub(super) struct LiveFeed {
    pub reloader: Reloader,
    pub watcher: Option<(Watcher, Receiver<PreparedReload>)>,
    pub server: Option<EditorServer>,
    /// The reloads of files that came from the editor, until `update` hands them to the game.
    unreported: Vec<Reload>,
}

impl LiveFeed {
    /// A game that never calls `update` keeps only the latest few.
    pub fn keep_for_update(&mut self, report: Reload) {
        self.unreported.drain(..self.unreported.len().saturating_sub(BACKLOG));
        self.unreported.push(report);
    }
}

impl SaveFeed for LiveFeed {
    fn next_save(&mut self) -> Option<PreparedReload> {
        let (_, saves) = self.watcher.as_ref()?;
        saves.try_recv().ok()
    }

    fn take_reports(&mut self) -> Vec<Reload> {
        std::mem::take(&mut self.unreported)
    }

    fn rebase(&mut self, versions: &Versions) {
        self.reloader.rebase(versions);
    }

    fn has_editor(&self) -> bool {
        self.server.as_ref().is_some_and(|server| server.has_editor())
    }

    fn note_reload(&mut self, report: &Reload) {
        if let Some(session) = self.server.as_mut().and_then(|server| server.session.as_mut()) {
            session.note_reload(report);
        }
    }
}

impl<C: Context> Runtime<C> {
    /// Reloads the files in `folder` whenever they are saved. They are parsed and compiled on another thread, and
    /// [`Self::update`] takes them in.
    ///
    /// # Errors
    /// If the folder can't be watched, or the game runs a bundle.
    pub fn watch(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.watch_and_wake(folder, || ())
    }

    /// As [`Self::watch`], for a program that sleeps between frames: `wake` is called when there is something for
    /// [`Self::update`].
    ///
    /// # Errors
    /// If the folder can't be watched, or the game runs a bundle.
    pub fn watch_and_wake(&mut self, folder: impl AsRef<Path>, wake: impl Fn() + Send + 'static) -> Result<(), Error> {
        let known = self.files()?.newest.clone();
        self.change_feed(|feed| {
            let reloader = feed.reloader.clone();
            let (sender, saves) = crossbeam_channel::unbounded();
            let watcher = Watcher::new(folder.as_ref(), known, move |changes| {
                sender.send(reloader.prepare(changes)).ok();
                wake();
            })?;
            feed.watcher = Some((watcher, saves));
            if let Some(server) = &feed.server {
                server.note_watching();
            }
            Ok(())
        })
    }

    pub(super) fn files(&self) -> Result<&Versions, Error> {
        self.versions.as_ref().ok_or_else(|| Error::new(ErrorKind::Io, BUNDLE_TAKES_NO_FILES))
    }

    pub(super) fn live_feed(&self) -> Option<&LiveFeed> {
        (self.feed.as_deref()? as &dyn Any).downcast_ref()
    }

    pub(super) fn live_feed_mut(&mut self) -> Option<&mut LiveFeed> {
        (self.feed.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Gives `change` the feed, which is made if there is none yet.
    pub(super) fn change_feed<T>(
        &mut self,
        change: impl FnOnce(&mut LiveFeed) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(feed) = self.live_feed_mut() {
            return change(feed);
        }
        let reloader = Reloader::new(self.files()?.clone());
        let mut feed = LiveFeed { reloader, watcher: None, server: None, unreported: Vec::new() };
        let result = change(&mut feed);
        self.feed = Some(Box::new(feed));
        result
    }
}

//! Compiles saved files on the watcher's thread, and hands the result to the game loop.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crossbeam_channel::Receiver;
use regraft_formats::Sources;

use super::{FileChange, Watcher};
use crate::library::Library;
use crate::{Context, Error, Reload, Runtime};

pub(crate) struct Reloader {
    _watcher: Watcher,
    /// What the next save is compiled on top of. The lock is only ever held to copy it.
    base: Arc<Mutex<Base>>,
    compiled: Receiver<Compiled>,
}

#[derive(Clone)]
struct Base {
    library: Arc<Library>,
    newest: Sources,
}

struct Compiled {
    changes: Vec<FileChange>,
    /// The library that it was compiled on top of.
    from: Arc<Library>,
    to: Arc<Library>,
    report: Reload,
}

impl Reloader {
    /// Tells the thread about a reload that the game made by itself.
    pub fn rebase(&self, library: &Arc<Library>, newest: &Sources) {
        *self.base.lock().unwrap_or_else(PoisonError::into_inner) =
            Base { library: library.clone(), newest: newest.clone() };
    }
}

fn apply(changes: &[FileChange], newest: &mut Sources) {
    for change in changes {
        match change {
            FileChange::Saved(file) => newest.insert(file.clone()),
            FileChange::Removed(path) => newest.remove(path),
        }
    }
}

impl<C: Context> Runtime<C> {
    /// Reloads the files in `folder` whenever they are saved. They are parsed and compiled on another thread, and
    /// [`Self::update`] takes them in.
    ///
    /// # Errors
    /// If the folder can't be watched.
    pub fn watch(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.watch_and_wake(folder, || ())
    }

    /// As [`Self::watch`], for a program that sleeps between frames: `wake` is called when there is something for
    /// [`Self::update`].
    ///
    /// # Errors
    /// If the folder can't be watched.
    pub fn watch_and_wake(&mut self, folder: impl AsRef<Path>, wake: impl Fn() + Send + 'static) -> Result<(), Error> {
        let base = Arc::new(Mutex::new(Base { library: self.library.clone(), newest: self.newest.clone() }));
        let (shared, (sender, compiled)) = (base.clone(), crossbeam_channel::unbounded());
        let watcher = Watcher::new(folder.as_ref(), self.newest.clone(), move |changes| {
            let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
            let Base { library: from, mut newest } = lock().clone();
            apply(&changes, &mut newest);
            let (library, report) = from.reloaded(&newest);
            let to = Arc::new(library);
            let mut base = lock();
            if Arc::ptr_eq(&base.library, &from) {
                *base = Base { library: to.clone(), newest };
            }
            drop(base);
            sender.send(Compiled { changes, from, to, report }).ok();
            wake();
        })?;
        self.reloader = Some(Reloader { _watcher: watcher, base, compiled });
        Ok(())
    }

    pub(crate) fn take_saves(&mut self) -> Vec<Reload> {
        let mut reports = Vec::new();
        while let Some(Compiled { changes, from, to, report }) =
            self.reloader.as_ref().and_then(|it| it.compiled.try_recv().ok())
        {
            apply(&changes, &mut self.newest);
            if Arc::ptr_eq(&from, &self.library) {
                self.install(to);
                reports.push(report);
            } else {
                // The game reloaded something by itself meanwhile, so this save goes on top of that instead.
                reports.push(self.reload_sources([]));
            }
        }
        reports.retain(|report| *report != Reload::default());
        reports
    }
}

//! Compiles saved files on the thread that they arrive on, and hands the result to the game loop.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use regraft_formats::{FileKind, SourceFile, Sources};

use super::protocol::Files;
use super::{FileChange, Watcher};
use crate::library::Library;
use crate::{Context, Error, Reload, Runtime};

/// How large files from the link may make a project, so that they can't fill the game's memory.
const MAX_PROJECT_BYTES: usize = 64 << 20;
/// What a file is taken to cost besides its text.
const FILE_BYTES: usize = 4096;

/// Holds what the next save is compiled on top of. The lock is only ever held to copy that.
#[derive(Clone)]
pub(super) struct Compiler(Arc<Mutex<Base>>);

#[derive(Clone)]
struct Base {
    library: Arc<Library>,
    newest: Sources,
}

pub(super) struct Compiled {
    changes: Vec<FileChange>,
    /// The library that it was compiled on top of.
    from: Arc<Library>,
    to: Arc<Library>,
    report: Reload,
}

/// Unsaved trees, compiled for one agent.
pub(super) struct Trial {
    pub from: Arc<Library>,
    pub to: Arc<Library>,
}

impl Compiler {
    fn base(&self) -> MutexGuard<'_, Base> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn compile(&self, changes: Vec<FileChange>) -> Compiled {
        let Base { library: from, mut newest } = self.base().clone();
        apply(&changes, &mut newest);
        let (library, report) = from.reloaded(&newest);
        let (to, mut base) = (library.map_or_else(|| from.clone(), Arc::new), self.base());
        if Arc::ptr_eq(&base.library, &from) {
            *base = Base { library: to.clone(), newest };
        }
        Compiled { changes, from, to, report }
    }

    /// Compiles files that came over the link.
    pub fn push(&self, files: &Files) -> Result<Compiled, String> {
        let newest = self.base().newest.clone();
        Ok(self.compile(differing(files, &newest)?))
    }

    pub fn trial(&self, files: &Files) -> Result<Trial, String> {
        // World keys and tags are laid out once for all agents.
        if let Some(shared) = files.keys().find(|path| FileKind::of(path) != Some(FileKind::Tree)) {
            return Err(format!("{shared} is shared by every agent, so it can't be tried on one: save it"));
        }
        let from = self.base().library.clone();
        let mut sources = from.sources.clone();
        apply(&differing(files, &sources)?, &mut sources);
        let (to, report) = from.reloaded(&sources);
        let to = to.map_or_else(|| from.clone(), Arc::new);
        report.problems.first().map_or_else(|| Ok(Trial { from, to }), |it| Err(it.to_string()))
    }
}

fn differing(files: &Files, known: &Sources) -> Result<Vec<FileChange>, String> {
    let kept = known.files().filter(|file| !files.contains_key(file.path()));
    let all =
        kept.map(|it| (it.path(), it.text().unwrap_or_default())).chain(files.iter().map(|it| (&**it.0, &**it.1)));
    if all.map(|(path, text)| FILE_BYTES + path.len() + text.len()).sum::<usize>() > MAX_PROJECT_BYTES {
        return Err(format!("these files would take the project over {} MiB", MAX_PROJECT_BYTES >> 20));
    }
    let is_new = |(path, text): &(&String, &String)| known.get(path).and_then(|file| file.text()) != Some(text);
    let parse = |(path, text): (&String, &String)| match FileKind::of(path) {
        Some(_) => Ok(FileChange::Saved(Arc::new(SourceFile::parse(path, text.as_bytes())))),
        None => Err(format!("{path} isn't one of a project's files")),
    };
    files.iter().filter(is_new).map(parse).collect()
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
        let (compiler, (sender, compiled)) = (self.compiler(), crossbeam_channel::unbounded());
        let watcher = Watcher::new(folder.as_ref(), self.newest.clone(), move |changes| {
            sender.send(compiler.compile(changes)).ok();
            wake();
        })?;
        self.live.watcher = Some((watcher, compiled));
        self.live.link.iter().for_each(super::link::Link::note_watching);
        Ok(())
    }

    pub(super) fn compiler(&mut self) -> Compiler {
        let base = || Base { library: self.library.clone(), newest: self.newest.clone() };
        self.live.compiler.get_or_insert_with(|| Compiler(Arc::new(Mutex::new(base())))).clone()
    }

    /// Tells the other threads and the editor about a reload that was compiled on the game's thread.
    pub(crate) fn rebase(&mut self, report: &Reload) {
        if let Some(compiler) = &self.live.compiler {
            *compiler.base() = Base { library: self.library.clone(), newest: self.newest.clone() };
        }
        self.live.link.iter_mut().for_each(|link| link.note_reload(report));
    }

    pub(super) fn take_compiled(&mut self, Compiled { changes, from, to, report }: Compiled) -> Reload {
        apply(&changes, &mut self.newest);
        if !Arc::ptr_eq(&from, &self.library) {
            // Something else was reloaded meanwhile, so this save goes on top of that instead.
            return self.reload_sources([]);
        }
        if !Arc::ptr_eq(&from, &to) {
            self.install(to);
        }
        self.live.link.iter_mut().for_each(|link| link.note_reload(&report));
        report
    }

    pub(crate) fn take_saves(&mut self) -> Vec<Reload> {
        let mut reports = std::mem::take(&mut self.live.pushed);
        while let Some(compiled) = self.live.watcher.as_ref().and_then(|(_, compiled)| compiled.try_recv().ok()) {
            reports.push(self.take_compiled(compiled));
        }
        reports.retain(|report| *report != Reload::default());
        reports
    }
}

//! One immutable version of a whole project: its files, and the library that they compile to.

use std::collections::HashSet;
use std::sync::Arc;

use regraft_formats::{NodeDescription, Problem, Sources, tree_name};

use super::files::CompiledFiles;
use super::old_names::disputed_names;
use super::pairings;
use crate::bind::{Library, TreeSource};
use crate::program::Registered;

#[derive(Clone)]
pub(crate) struct Project {
    pub library: Arc<Library>,
    files: Arc<CompiledFiles>,
}

impl Project {
    /// A project whose trees run in a game that has `registered` these nodes.
    pub fn for_game(sources: Sources, registered: Arc<[Registered]>) -> Self {
        Self::from_files(CompiledFiles::new(sources, Some(registered), None))
    }

    /// A project whose trees are only checked.
    pub fn for_checking(sources: Sources) -> Self {
        Self::from_files(CompiledFiles::new(sources, None, None))
    }

    /// The next version, with other `sources`. Only what has changed is compiled again.
    pub fn with_sources(&self, sources: Sources) -> Self {
        Self::from_files(CompiledFiles::new(sources, self.files.registered.clone(), Some(&self.files)))
    }

    fn from_files(files: CompiledFiles) -> Self {
        let files = Arc::new(files);
        let library = Library::new(files.tree_names().cloned(), files.declarations.layout.clone(), files.clone());
        Self { library: Arc::new(library), files }
    }

    pub fn sources(&self) -> &Sources {
        &self.files.sources
    }

    /// What the game has registered.
    #[cfg(feature = "live")]
    pub fn registered(&self) -> &[Registered] {
        self.files.registered.as_deref().unwrap_or_default()
    }

    /// The name of every kind of node: the built-ins, then the game's.
    pub fn kind_names(&self) -> impl Iterator<Item = &str> {
        self.files.declarations.kinds.keys().map(String::as_str)
    }

    /// A kind's name, its description, and the file that declares it.
    pub fn kind(&self, name: &str) -> Option<(&str, &NodeDescription, Option<&str>)> {
        let (name, kind) = self.files.declarations.kinds.get_key_value(name)?;
        Some((name, &kind.description, kind.file.as_deref()))
    }

    /// Each of the game's functions, as [`Self::kind`] gives a kind.
    pub fn game_functions(&self) -> impl Iterator<Item = (&str, &NodeDescription, Option<&str>)> {
        let functions = self.files.declarations.functions.iter();
        functions.map(|(name, function)| (name.as_str(), &function.description, function.file.as_deref()))
    }

    /// Each name that a tree has had, with its present one.
    pub fn old_tree_names(&self) -> impl Iterator<Item = (&String, &Arc<str>)> {
        self.files.old_names.present.iter()
    }

    /// The errors that the file at `path` has by itself.
    pub fn errors_in(&self, path: &str) -> Vec<Problem> {
        match tree_name(path) {
            Some(tree) => self.files.errors_of(tree),
            None => self.files.shared_errors().into_iter().filter(|problem| problem.file == path).collect(),
        }
    }

    /// What keeps the archetype called `name` from being spawned.
    pub fn archetype_problem(&self, name: &str) -> Option<Problem> {
        pairings::archetype_problem(name, &self.library)
    }

    /// Gives each problem its line and column.
    pub fn locate(&self, problems: &mut [Problem]) {
        self.files.locate(problems);
    }

    /// Every problem in the project, in the order of files and lines.
    pub fn problems(&self) -> Vec<Problem> {
        let unreadable = self.sources().files().filter_map(|file| file.document().err());
        let mut problems: Vec<Problem> = unreadable.cloned().collect();
        problems.extend_from_slice(&self.files.declarations.problems);
        for compiled in self.files.tree_names().filter_map(|name| self.files.compiled(name)) {
            problems.extend_from_slice(&compiled.problems);
        }
        for failure in self.library.main_checks().filter_map(|(_, check)| check.placement.as_ref().err()) {
            problems.extend_from_slice(&failure.problems);
        }
        for (_, check) in self.library.main_checks() {
            problems.extend_from_slice(&check.warnings);
        }
        problems.extend(pairings::check(&self.library));
        problems.extend(disputed_names(self.sources()));
        problems.extend(regraft_formats::unportable(self.sources().files().map(|file| file.path())));

        // A subtree's problem is found again in each tree that uses it.
        let mut seen = HashSet::new();
        problems.retain(|problem| {
            seen.insert((problem.file.clone(), problem.node.clone(), problem.field.clone(), problem.message.clone()))
        });
        self.locate(&mut problems);
        problems.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
        problems
    }
}

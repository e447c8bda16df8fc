//! One version of a project's files. Each tree is compiled when it is first asked for.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use regraft_formats::{FileKind, Problem, SourceFile, Sources, tree_name};

use super::declarations::Declarations;
use super::old_names::OldTreeNames;
use super::tree::{CompiledTree, compile};
use crate::bind::TreeSource;
use crate::program::{Interface, KeySource, Registered, Tree};

pub(super) struct CompiledFiles {
    pub sources: Sources,
    pub declarations: Arc<Declarations>,
    /// None if the files are only checked.
    pub registered: Option<Arc<[Registered]>>,
    /// In the order of their files.
    trees: IndexMap<Arc<str>, TreeFile, foldhash::fast::RandomState>,
    pub old_names: OldTreeNames,
}

struct TreeFile {
    file: Arc<SourceFile>,
    /// Shared with the versions before and after, for as long as the file and the declarations stay.
    /// It holds none if the file can't be read.
    compiled: Arc<OnceLock<Option<CompiledTree>>>,
}

impl TreeFile {
    /// Whether it has been found to have no problem, and none of its own keys is named as one of the world's is.
    fn has_no_problem_with(&self, declarations: &Declarations) -> bool {
        let Some(Some(compiled)) = self.compiled.get() else { return false };
        let mut own_keys =
            compiled.interface.keys.iter().filter(|key| matches!(key.source, KeySource::Actor | KeySource::Local));
        compiled.problems.is_empty() && !own_keys.any(|key| declarations.project.world.contains_key(&*key.name))
    }
}

impl CompiledFiles {
    /// What hasn't changed since the `previous` version isn't compiled again.
    pub fn new(sources: Sources, registered: Option<Arc<[Registered]>>, previous: Option<&Self>) -> Self {
        let declaration_files = Declarations::files_of(&sources).map(Arc::as_ptr);
        let alike =
            previous.filter(|previous| previous.declarations.files.iter().map(Arc::as_ptr).eq(declaration_files));
        let declarations = match alike {
            Some(alike) => alike.declarations.clone(),
            None => {
                let previous = previous.map(|previous| &*previous.declarations);
                Arc::new(Declarations::new(&sources, registered.as_deref(), previous))
            }
        };
        let has_grown =
            alike.is_none() && previous.is_some_and(|old| old.declarations.only_adds_world_keys(&declarations));
        let is_still_right = |old: &TreeFile| alike.is_some() || (has_grown && old.has_no_problem_with(&declarations));
        let mut trees = IndexMap::default();
        for file in sources.files() {
            let Some(name) = tree_name(file.path()) else { continue };
            let (old_name, old) = previous.and_then(|previous| previous.trees.get_key_value(name)).unzip();
            let unchanged = old.filter(|old| Arc::ptr_eq(&old.file, file) && is_still_right(old));
            let compiled = unchanged.map(|old| old.compiled.clone()).unwrap_or_default();
            // Versions of a tree share their name, so that each agent finds its own by address.
            let name = old_name.map_or_else(|| name.into(), Arc::clone);
            trees.insert(name, TreeFile { file: file.clone(), compiled });
        }
        let running = previous.filter(|_| registered.is_some());
        let old_names = OldTreeNames::new(&sources, running.map(|running| (&running.old_names, &running.sources)));
        Self { sources, declarations, registered, trees, old_names }
    }

    pub fn tree_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.trees.keys()
    }

    pub fn compiled(&self, name: &str) -> Option<&CompiledTree> {
        let (name, TreeFile { file, compiled }) = self.trees.get_key_value(name)?;
        let compile_file = || {
            let mut compiled = compile(name, file.tree()?, file.made_up_ids(), &self.declarations);
            file.locate(&mut compiled.problems);
            Some(compiled)
        };
        compiled.get_or_init(compile_file).as_ref()
    }
}

impl TreeSource for CompiledFiles {
    fn interface(&self, name: &str) -> Option<&Interface> {
        Some(&self.compiled(name)?.interface)
    }

    fn is_sound(&self, name: &str) -> bool {
        self.compiled(name).is_some_and(|compiled| !compiled.problems.iter().any(Problem::is_error))
    }

    fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        self.compiled(name)?.tree.as_ref()
    }

    fn is_newcomer(&self, name: &str) -> bool {
        self.old_names.is_newcomer(name)
    }

    fn renamed_tree(&self, old_name: &str) -> Option<&Arc<str>> {
        Some(self.trees.get_key_value(self.old_names.present_name(old_name)?)?.0)
    }

    fn errors_of(&self, name: &str) -> Vec<Problem> {
        let unreadable = self.trees.get(name).and_then(|tree| tree.file.document().err());
        let found = self.compiled(name).into_iter().flat_map(|compiled| &compiled.problems);
        unreadable.into_iter().chain(found).filter(|problem| problem.is_error()).cloned().collect()
    }

    fn shared_errors(&self) -> Vec<Problem> {
        let is_shared =
            |file: &&Arc<SourceFile>| matches!(FileKind::of(file.path()), Some(FileKind::Project | FileKind::Nodes));
        let unreadable = self.sources.files().filter(is_shared).filter_map(|file| file.document().err());
        unreadable.chain(&self.declarations.problems).filter(|problem| problem.is_error()).cloned().collect()
    }

    fn shared_conflict(&self) -> Option<Problem> {
        self.declarations.files.iter().find_map(|file| file.conflicts().next())
    }

    fn locate(&self, problems: &mut [Problem]) {
        let unplaced = problems.iter().filter(|problem| problem.position.is_none());
        let paths: HashSet<String> = unplaced.map(|problem| problem.file.clone()).collect();
        for file in paths.iter().filter_map(|path| self.sources.get(path)) {
            file.locate(problems);
        }
    }
}

//! One immutable version of a whole project. Each tree is compiled, and linked as a main tree, when first asked for.

mod declarations;
mod link;
mod pairings;
mod reload;

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

pub(crate) use declarations::{Binding, Declarations, Kind};
use indexmap::IndexMap;
pub(crate) use link::{Address, Link};
use link::{Failure, Linker};
use regraft_formats::{Problem, SourceFile, Sources, tree_name};
pub use reload::Reload;

use crate::Error;
use crate::compile::compile;
use crate::game::Native;
use crate::tree::Tree;

pub(crate) struct Library {
    pub sources: Sources,
    pub declarations: Arc<Declarations>,
    pub generation: u64,
    natives: Option<Arc<[Native]>>,
    /// In the order of their files.
    trees: IndexMap<Arc<str>, Entry, foldhash::fast::RandomState>,
}

struct Entry {
    file: Arc<SourceFile>,
    /// Shared with the libraries before and after, for as long as the file and the declarations stay.
    compiled: Arc<OnceLock<Compiled>>,
    main: OnceLock<Main>,
}

/// A tree, linked as an agent's main tree.
struct Main {
    link: Result<Arc<Link>, Failure>,
    warnings: Vec<Problem>,
}

struct Compiled {
    tree: Option<Arc<Tree>>,
    /// What a file with errors compiled to. It never runs, and is linked only to check the subtrees that it uses.
    draft: Option<Arc<Tree>>,
    problems: Vec<Problem>,
}

impl Compiled {
    fn new(name: &Arc<str>, file: &Arc<SourceFile>, declarations: &Declarations) -> Self {
        let (tree, problems) = file.tree().map(|doc| compile(name, doc, declarations)).unzip();
        let (mut tree, mut problems) = (tree.map(Arc::new), problems.unwrap_or_default());
        file.locate(&mut problems);
        let draft = tree.take_if(|_| problems.iter().any(Problem::is_error));
        Self { tree, draft, problems }
    }
}

impl Library {
    /// `natives` is what the game registered, or none if this is only for checking.
    pub fn new(sources: Sources, natives: Option<Arc<[Native]>>) -> Self {
        Self::build(sources, natives, None)
    }

    /// The library for other `sources`. Only what changed is compiled again.
    pub fn rebuilt(&self, sources: Sources) -> Self {
        Self::build(sources, self.natives.clone(), Some(self))
    }

    fn build(sources: Sources, natives: Option<Arc<[Native]>>, previous: Option<&Self>) -> Self {
        let old = previous.map(|previous| &previous.declarations);
        let same = |old: &&Arc<Declarations>| {
            old.files.iter().map(Arc::as_ptr).eq(Declarations::files_of(&sources).map(Arc::as_ptr))
        };
        let unchanged = old.filter(same);
        let fresh = || Arc::new(Declarations::new(&sources, natives.as_deref(), old.map(AsRef::as_ref)));
        let declarations = unchanged.cloned().unwrap_or_else(fresh);
        let entry = |(name, file): (&str, &Arc<SourceFile>)| {
            let (old_name, kept) = previous.and_then(|previous| previous.trees.get_key_value(name)).unzip();
            // Versions of a tree share their name, so that each agent finds its own by address.
            let (name, kept) = (old_name.map_or_else(|| name.into(), Arc::clone), unchanged.and(kept));
            let compiled = kept.filter(|kept| Arc::ptr_eq(&kept.file, file)).map(|kept| kept.compiled.clone());
            (name, Entry { file: file.clone(), compiled: compiled.unwrap_or_default(), main: OnceLock::new() })
        };
        let trees = sources.files().filter_map(|file| Some((tree_name(file.path())?, file))).map(entry).collect();
        // Counted across all libraries, since a trial and a save can both descend from one.
        static GENERATIONS: AtomicU64 = AtomicU64::new(0);
        let generation = GENERATIONS.fetch_add(1, Ordering::Relaxed);
        Self { sources, declarations, generation, natives, trees }
    }

    /// Does all the compiling and linking now, so that none is left for a frame of the game.
    pub fn prepare(&self) {
        self.mains().for_each(drop);
    }

    fn compiled(&self, name: &str) -> Option<&Compiled> {
        let (name, entry) = self.trees.get_key_value(name)?;
        Some(entry.compiled.get_or_init(|| Compiled::new(name, &entry.file, &self.declarations)))
    }

    /// Every tree that has no errors.
    fn good_trees(&self) -> impl Iterator<Item = &Arc<Tree>> {
        self.trees.keys().filter_map(|name| self.compiled(name)?.tree.as_ref())
    }

    fn linked(&self, name: &str) -> Option<&Main> {
        let (name, entry) = self.trees.get_key_value(name)?;
        Some(entry.main.get_or_init(|| self.link_main(name)))
    }

    /// This library's version of the main tree that `link` runs, if that has no errors.
    #[inline]
    pub fn newest(&self, link: &Link) -> Option<&Arc<Link>> {
        // Every agent asks after a reload, and a tree seldom moves in the list.
        let in_place = self.trees.get_index(link.position).filter(|(name, _)| Arc::ptr_eq(name, &link.tree.name));
        in_place.and_then(|(_, entry)| entry.main.get()).or_else(|| self.linked(&link.tree.name))?.link.as_ref().ok()
    }

    fn mains(&self) -> impl Iterator<Item = (&Arc<str>, &Main)> {
        self.trees.keys().filter_map(|name| Some((name, self.linked(name)?)))
    }

    /// The game's registrations, as a `*.nodes.json`.
    #[cfg(feature = "live")]
    pub fn export(&self) -> String {
        Native::export(self.natives.as_deref().unwrap_or_default())
    }

    fn link_main(&self, name: &Arc<str>) -> Main {
        let (mut linker, compiled) = (Linker::new(self), self.compiled(name));
        let link = compiled.and_then(|it| it.tree.as_ref().or(it.draft.as_ref())).map(|tree| linker.main(tree));
        // Any tree may depend on what is in dispute in a declaration.
        let link = match (link, self.declarations.files.iter().find_map(|file| file.conflicts().next())) {
            (_, Some(dispute)) => Err(Failure { problems: vec![dispute], ..Failure::default() }),
            (Some(link), _) if compiled.is_some_and(|it| it.tree.is_some()) => link,
            (draft, _) => {
                let problems = draft.and_then(Result::err).unwrap_or_default().problems;
                Err(Failure { problems, broken: vec![name.clone()], involved: vec![name.clone()] })
            }
        };
        Main { link, warnings: linker.warnings }
    }

    /// The tree called `name`, ready to be an agent's main tree.
    pub fn main(&self, name: &str) -> Result<&Arc<Link>, Error> {
        match self.linked(name).map(|main| &main.link) {
            Some(Ok(link)) => Ok(link),
            Some(Err(failure)) => {
                let Failure { problems, broken, .. } = failure;
                let failure = Failure { problems: problems.clone(), broken: broken.clone(), involved: Vec::new() };
                // A broken project file or declaration is the likeliest cause of a tree's own errors.
                let mut problems: Vec<_> = self.declaration_problems().filter(Problem::is_error).collect();
                problems.extend_from_slice(failure.into_error(self).problems());
                self.locate(&mut problems);
                problems.dedup();
                Err(Error::invalid(format!("`{name}` can't run"), problems))
            }
            None => {
                let archetypes = self.declarations.project.archetypes.keys().map(String::as_str);
                Err(Error::not_found("tree", name, self.trees.keys().map(AsRef::as_ref).chain(archetypes)))
            }
        }
    }

    fn errors_of(&self, tree: &str) -> impl Iterator<Item = Problem> {
        let unreadable = self.trees.get(tree).and_then(|entry| entry.file.document().err());
        unreadable
            .into_iter()
            .chain(self.compiled(tree).into_iter().flat_map(|it| &it.problems))
            .filter(|it| it.is_error())
            .cloned()
    }

    fn declaration_problems(&self) -> impl Iterator<Item = Problem> {
        let is_declaration = |file: &&Arc<SourceFile>| {
            use regraft_formats::FileKind::{self, Nodes, Project};
            matches!(FileKind::of(file.path()), Some(Project | Nodes))
        };
        let unreadable = self.sources.files().filter(is_declaration).filter_map(|file| file.document().err());
        unreadable.chain(&self.declarations.problems).cloned()
    }

    fn locate(&self, problems: &mut [Problem]) {
        let files: HashSet<String> =
            problems.iter().filter(|it| it.position.is_none()).map(|it| it.file.clone()).collect();
        files.iter().filter_map(|path| self.sources.get(path)).for_each(|file| file.locate(problems));
    }

    /// Every problem in the project, in the order of files and lines.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems: Vec<Problem> =
            self.sources.files().filter_map(|file| file.document().err()).cloned().collect();
        problems.extend_from_slice(&self.declarations.problems);
        problems.extend(self.trees.keys().filter_map(|name| self.compiled(name)).flat_map(|it| &it.problems).cloned());
        problems
            .extend(self.mains().filter_map(|(_, main)| main.link.as_ref().err()).flat_map(|it| &it.problems).cloned());
        problems.extend(self.mains().flat_map(|(_, main)| &main.warnings).cloned());
        problems.extend(pairings::check(self));
        let mut seen = HashSet::new();
        problems.retain(|it| seen.insert((it.file.clone(), it.node.clone(), it.field.clone(), it.message.clone())));
        self.locate(&mut problems);
        problems.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
        problems
    }
}

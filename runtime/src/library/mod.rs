//! One immutable version of a whole project: every tree compiled, and linked as a main tree.

mod declarations;
mod link;
mod pairings;
mod reload;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use declarations::{Binding, Declarations, Kind};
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
    trees: BTreeMap<Arc<str>, Arc<Compiled>>,
    mains: Mains,
    link_warnings: Vec<Problem>,
}

/// Each tree, linked as an agent's main tree.
type Mains = BTreeMap<Arc<str>, Result<Arc<Link>, Failure>>;

struct Compiled {
    file: Arc<SourceFile>,
    tree: Option<Arc<Tree>>,
    /// What a file with errors compiled to. It never runs, and is linked only to check the subtrees that it uses.
    draft: Option<Arc<Tree>>,
    problems: Vec<Problem>,
}

impl Compiled {
    fn new(name: &str, file: &Arc<SourceFile>, declarations: &Declarations) -> Self {
        let (tree, problems) = file.tree().map(|doc| compile(name, doc, declarations)).unzip();
        let (mut tree, mut problems) = (tree.map(Arc::new), problems.unwrap_or_default());
        file.locate(&mut problems);
        let draft = tree.take_if(|_| problems.iter().any(Problem::is_error));
        Self { file: file.clone(), tree, draft, problems }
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
        let mut trees = BTreeMap::new();
        for (name, file) in sources.files().filter_map(|file| Some((tree_name(file.path())?, file))) {
            let kept = unchanged.and(previous).and_then(|previous| previous.trees.get(name));
            let compiled = kept.filter(|kept| Arc::ptr_eq(&kept.file, file)).cloned();
            trees.insert(name.into(), compiled.unwrap_or_else(|| Arc::new(Compiled::new(name, file, &declarations))));
        }
        // Counted across all libraries, since a trial and a save can both descend from one.
        static GENERATIONS: AtomicU64 = AtomicU64::new(0);
        let generation = GENERATIONS.fetch_add(1, Ordering::Relaxed);
        let (mains, link_warnings) = Default::default();
        let mut library = Self { sources, declarations, generation, natives, trees, mains, link_warnings };
        (library.mains, library.link_warnings) = library.link_mains();
        library
    }

    /// The game's registrations, as a `*.nodes.json`.
    #[cfg(feature = "live")]
    pub fn export(&self) -> String {
        Native::export(self.natives.as_deref().unwrap_or_default())
    }

    fn link_mains(&self) -> (Mains, Vec<Problem>) {
        let mut warnings = Vec::new();
        // Any tree may depend on what is in dispute there.
        let disputes: Vec<Problem> = self.declarations.files.iter().flat_map(|file| file.conflicts()).take(1).collect();
        let mut link = |name: &Arc<str>, compiled: &Compiled| {
            let mut linker = Linker::new(self);
            let link = compiled.tree.as_ref().or(compiled.draft.as_ref()).map(|tree| linker.main(tree));
            warnings.append(&mut linker.warnings);
            match link {
                _ if !disputes.is_empty() => Err(Failure { problems: disputes.clone(), ..Failure::default() }),
                Some(link) if compiled.tree.is_some() => link,
                draft => {
                    let problems = draft.and_then(Result::err).unwrap_or_default().problems;
                    Err(Failure { problems, broken: vec![name.clone()], involved: vec![name.clone()] })
                }
            }
        };
        (self.trees.iter().map(|(name, compiled)| (name.clone(), link(name, compiled))).collect(), warnings)
    }

    /// The tree called `name`, ready to be an agent's main tree.
    pub fn main(&self, name: &str) -> Result<&Arc<Link>, Error> {
        match self.mains.get(name) {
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
        let compiled = self.trees.get(tree).into_iter();
        compiled
            .flat_map(|it| it.file.document().err().into_iter().chain(&it.problems))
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
        problems.extend(self.trees.values().flat_map(|compiled| &compiled.problems).cloned());
        problems
            .extend(self.mains.values().filter_map(|main| main.as_ref().err()).flat_map(|it| &it.problems).cloned());
        problems.extend_from_slice(&self.link_warnings);
        problems.extend(pairings::check(self));
        let mut seen = HashSet::new();
        problems.retain(|it| seen.insert((it.file.clone(), it.node.clone(), it.field.clone(), it.message.clone())));
        self.locate(&mut problems);
        problems.sort_by(|a, b| (&a.file, a.position).cmp(&(&b.file, b.position)));
        problems
    }
}

//! One immutable version of all of a project's trees. Each is bound as a main tree when it is first asked for.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use regraft_terms::{Problem, did_you_mean};

use super::binder::{BindFailure, Binder, OuterSite};
use super::bound_tree::BoundArchetype;
use super::place::Place;
use super::{BoundTree, Placement};
use crate::base::{Complaint, Error};
use crate::program::{Interface, ProjectLayout, SiteIndex, Tree};

/// Where a library gets its trees. That is a bundle, or the compiler, which may wait until a tree is asked for.
pub(crate) trait TreeSource: Send + Sync {
    /// The interface of the tree called `name`, even if it has errors. None if its file can't be read.
    fn interface(&self, name: &str) -> Option<&Interface>;
    /// Whether the tree's own file has no errors.
    fn is_sound(&self, name: &str) -> bool;
    /// None if the tree has errors, or this source only checks trees.
    fn tree(&self, name: &str) -> Option<&Arc<Tree>>;
    /// The tree that was once called `old_name`.
    fn renamed_tree(&self, old_name: &str) -> Option<&Arc<str>>;
    /// Whether the tree is among those that were last added to a running game.
    fn is_newcomer(&self, _name: &str) -> bool {
        false
    }
    /// The errors in the tree's own file.
    fn errors_of(&self, name: &str) -> Vec<Problem>;
    /// The errors in the files that every tree depends on: the project file and the node declarations.
    fn shared_errors(&self) -> Vec<Problem> {
        Vec::new()
    }
    /// A merge conflict in one of those files. No tree runs until it is settled.
    fn shared_conflict(&self) -> Option<Problem> {
        None
    }
    /// Gives each problem its line and column.
    fn locate(&self, _problems: &mut [Problem]) {}
}

/// An archetype's tree, or why it can't be spawned.
type ArchetypeTree = Result<Arc<BoundTree>, Error>;

pub(crate) struct Library {
    pub layout: Arc<ProjectLayout>,
    /// Tells this library from every other.
    pub generation: u64,
    pub(super) source: Arc<dyn TreeSource>,
    /// One for each of the layout's archetypes.
    archetypes: HashMap<String, OnceLock<ArchetypeTree>>,
    /// In the order of their files.
    trees: Box<[Entry]>,
    /// Each tree's place in that list.
    positions: HashMap<Arc<str>, usize>,
}

#[derive(Default)]
struct Entry {
    name: Arc<str>,
    as_main: OnceLock<MainCheck>,
    /// Set only if the check has passed.
    bound_as_main: OnceLock<Arc<BoundTree>>,
}

/// How a tree fares as an agent's main tree.
pub(crate) struct MainCheck {
    pub placement: Result<Arc<Placement>, BindFailure>,
    pub warnings: Vec<Problem>,
}

impl Library {
    pub fn new(names: impl Iterator<Item = Arc<str>>, layout: Arc<ProjectLayout>, source: Arc<dyn TreeSource>) -> Self {
        // Counted across all libraries, since a trial and a save can both descend from one.
        static GENERATIONS: AtomicU64 = AtomicU64::new(0);
        let generation = GENERATIONS.fetch_add(1, Ordering::Relaxed);
        let archetypes = layout.archetypes.keys().map(|name| (name.clone(), OnceLock::new())).collect();
        let trees: Box<[_]> = names.map(|name| Entry { name, ..Entry::default() }).collect();
        let positions = trees.iter().map(|entry| entry.name.clone()).zip(0..).collect();
        Self { layout, generation, source, archetypes, trees, positions }
    }

    #[inline]
    fn entry(&self, name: &str) -> Option<&Entry> {
        self.trees.get(*self.positions.get(name)?)
    }

    /// Does all the compiling and binding now, so that none is left for a frame of the game.
    pub fn prepare(&self) {
        for name in self.names() {
            // A subtree is seldom spawned by itself, and binding one takes microseconds.
            if self.source.interface(name).is_some_and(|tree| tree.is_main) {
                self.bound_main(name);
            }
        }
        for name in self.layout.archetypes.keys() {
            self.archetype(name);
        }
    }

    /// Works out now how agents move to this library from the `previous` one.
    pub fn prepare_migrations(&self, previous: &Self) {
        for entry in previous.trees.iter().filter(|entry| entry.bound_as_main.get().is_some()) {
            self.bound_main(&entry.name);
        }
        for old in previous.names().filter_map(|name| previous.tree(name)) {
            let new = self.present_name(&old.interface.name).and_then(|name| self.tree(name));
            if let Some(new) = new.filter(|new| !Arc::ptr_eq(new, old)) {
                new.migration_from(old);
            }
        }
    }

    /// The library's own copy of a tree's name.
    pub(super) fn own_name(&self, name: &str) -> Option<&Arc<str>> {
        Some(&self.entry(name)?.name)
    }

    /// The tree called `name`, if its own file has no errors.
    pub fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        self.source.tree(name)
    }

    /// The main tree of the archetype called `name`, if there is one.
    #[inline]
    pub fn archetype(&self, name: &str) -> Option<Result<&Arc<BoundTree>, Error>> {
        let known = self.archetypes.get(name)?;
        let bind = || {
            let archetype = &self.layout.archetypes[name];
            let (placement, tags) = self.place_archetype(archetype)?;
            let mut bound = BoundTree::new(&placement, self)?;
            bound.archetype = Some(BoundArchetype { name: name.into(), tags, group: archetype.group.clone() });
            Ok(Arc::new(bound))
        };
        Some(known.get_or_init(bind).as_ref().map_err(Clone::clone))
    }

    pub fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.trees.iter().map(|entry| &entry.name)
    }

    pub fn has_tree(&self, name: &str) -> bool {
        self.positions.contains_key(name)
    }

    pub fn no_such_tree(&self, name: &str) -> Complaint {
        let fix = did_you_mean(name, self.names().map(AsRef::as_ref), "create it, or pick another tree");
        Complaint::new(format!("there is no tree `{name}`"), fix)
    }

    /// The interface of the tree called `name`, if its own file has no errors.
    pub fn sound_interface(&self, name: &str) -> Option<&Interface> {
        self.source.interface(name).filter(|_| self.source.is_sound(name))
    }

    /// How the tree called `name` fares as a main tree. None if there is no such tree.
    pub fn main_check(&self, name: &str) -> Option<&MainCheck> {
        let entry = self.entry(name)?;
        Some(entry.as_main.get_or_init(|| self.check_as_main(&entry.name)))
    }

    /// [`Self::main_check`] for every tree.
    pub fn main_checks(&self) -> impl Iterator<Item = (&Arc<str>, &MainCheck)> {
        self.names().filter_map(|name| Some((name, self.main_check(name)?)))
    }

    /// The tree that has or had this `name`, ready to be an agent's main tree.
    #[inline]
    pub fn main(&self, name: &str) -> Result<&Arc<BoundTree>, Error> {
        self.bound_main(name).map_or_else(|| self.renamed_main(name), Ok)
    }

    #[cold]
    fn renamed_main(&self, name: &str) -> Result<&Arc<BoundTree>, Error> {
        let name = self.present_name(name).map_or(name, AsRef::as_ref);
        self.bound_main(name).ok_or_else(|| self.why_not_main(name))
    }

    /// This library's version of the main tree `older`, if that has no errors.
    #[inline]
    pub fn newest(&self, older: &BoundTree) -> Option<&Arc<BoundTree>> {
        if let Some(Ok(newest)) = older.archetype.as_ref().and_then(|archetype| self.archetype(&archetype.name)) {
            return Some(newest);
        }
        // Every agent asks after a reload, and a tree seldom moves in the list.
        let in_place = self.trees.get(older.position).filter(|entry| Arc::ptr_eq(&entry.name, older.name()));
        in_place
            .and_then(|entry| entry.bound_as_main.get())
            .or_else(|| self.bound_main(self.follow_running(older.known())?))
    }

    /// Checks the tree called `name` at one site of the tree at `place`.
    pub fn place_at(&self, place: &Arc<Place>, site: SiteIndex, name: &str) -> Result<Arc<Placement>, Error> {
        let outer = OuterSite { place, site: &place.tree.sites[site] };
        Binder::new(self).bind_at(outer, name).map_err(|failure| {
            let message = match (failure.problems.first(), failure.broken.first()) {
                (Some(problem), _) => problem.message.clone(),
                (None, broken) => format!("`{}` has errors", broken.map_or("", AsRef::as_ref)),
            };
            Error::invalid(message, self.causes_of(&failure))
        })
    }

    /// See [`Binder::bind_anyway`].
    pub(super) fn place_anyway(&self, place: &Arc<Place>, site: SiteIndex, tree: &Tree) -> Option<Arc<Placement>> {
        Binder::new(self).bind_anyway(OuterSite { place, site: &place.tree.sites[site] }, &tree.interface)
    }

    /// The errors in each tree's own file.
    pub fn errors_in_trees(&self) -> Vec<Problem> {
        self.names().flat_map(|name| self.source.errors_of(name)).collect()
    }

    /// A failure's problems, with the errors of the trees that it needed.
    pub fn causes_of(&self, failure: &BindFailure) -> Vec<Problem> {
        let mut problems = failure.problems.clone();
        problems.extend(failure.broken.iter().flat_map(|tree| self.source.errors_of(tree)));
        self.source.locate(&mut problems);
        problems
    }

    /// The compiled tree called `name`, with its place in the list.
    pub(super) fn runnable_tree(&self, name: &str) -> Result<(usize, &Arc<Tree>), Error> {
        self.positions.get(name).copied().zip(self.source.tree(name)).ok_or_else(|| self.why_not_main(name))
    }

    fn bound_main(&self, name: &str) -> Option<&Arc<BoundTree>> {
        let entry = self.entry(name)?;
        if let Some(bound) = entry.bound_as_main.get() {
            return Some(bound);
        }
        let placement = self.main_check(name)?.placement.as_ref().ok()?;
        let bound = BoundTree::new(placement, self).ok()?;
        Some(entry.bound_as_main.get_or_init(|| Arc::new(bound)))
    }

    fn check_as_main(&self, name: &Arc<str>) -> MainCheck {
        let mut binder = Binder::new(self);
        // A tree with errors is bound all the same, to find what else is wrong between it and its subtrees.
        let bound = self.source.interface(name).map(|tree| binder.bind_main(tree));
        let placement = match (self.source.shared_conflict(), bound) {
            (Some(conflict), _) => Err(BindFailure { problems: vec![conflict], ..BindFailure::default() }),
            (None, Some(bound)) if self.source.is_sound(name) => bound,
            (None, bound) => {
                let problems = bound.and_then(Result::err).unwrap_or_default().problems;
                Err(BindFailure { problems, broken: vec![name.clone()], involved: vec![name.clone()] })
            }
        };
        MainCheck { placement, warnings: binder.warnings }
    }

    #[cold]
    pub(super) fn why_not_main(&self, name: &str) -> Error {
        let Some(check) = self.main_check(name) else {
            let archetypes = self.layout.archetypes.keys().map(String::as_str);
            return Error::not_found("tree", name, self.names().map(AsRef::as_ref).chain(archetypes));
        };
        // A broken project file or declaration is the likeliest cause of a tree's own errors, so it comes first.
        let mut problems = self.source.shared_errors();
        self.source.locate(&mut problems);
        if let Err(failure) = &check.placement {
            problems.extend(self.causes_of(failure));
        }
        problems.dedup();
        Error::invalid(format!("`{name}` can't run"), problems)
    }
}

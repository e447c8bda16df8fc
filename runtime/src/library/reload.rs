//! Decides which changed files can go into a running game.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_formats::{FileKind, Problem, SourceFile, Sources, tree_file, tree_name};
use serde::{Deserialize, Serialize};

use super::Library;
use super::pairings::check_archetype;

/// What became of a set of changed files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reload {
    /// The files whose new versions agents now take, each at its next safe point.
    pub applied: Vec<String>,
    /// The files that would have broken something. Their last good versions run on, and they are tried again at
    /// each later reload.
    pub held: Vec<String>,
    /// Why they are held.
    pub problems: Vec<Problem>,
}

impl Library {
    /// Takes every change in `newest` that breaks no tree. A file that is gone keeps its last good version.
    /// If nothing applies there is no new library, so that the agents are left alone.
    pub fn reloaded(&self, newest: &Sources) -> (Option<Self>, Reload) {
        let is_new = |file: &&Arc<SourceFile>| !self.sources.get(file.path()).is_some_and(|old| Arc::ptr_eq(old, file));
        let mut trying: Vec<_> = newest.files().filter(is_new).collect();
        let mut report = Reload::default();
        while !trying.is_empty() {
            let mut sources = self.sources.clone();
            trying.iter().for_each(|&file| sources.insert(file.clone()));
            let candidate = self.rebuilt(sources);
            let (suspects, mut problems) = candidate.objections(self, &trying);
            if problems.is_empty() {
                report.applied = trying.iter().map(|file| file.path().to_owned()).collect();
                return (Some(candidate), report);
            }
            candidate.locate(&mut problems);
            problems.retain(|problem| !report.problems.contains(problem));
            report.problems.append(&mut problems);
            let holds_all = !trying.iter().any(|file| suspects.contains(file.path()));
            let held = trying.extract_if(.., |file| holds_all || suspects.contains(file.path()));
            report.held.extend(held.map(|file| file.path().to_owned()));
        }
        (None, report)
    }

    /// What this library breaks that worked in `current`, and which of the `changed` files are likeliest to blame.
    fn objections(&self, current: &Self, changed: &[&Arc<SourceFile>]) -> (BTreeSet<String>, Vec<Problem>) {
        let own_errors = |file: &&Arc<SourceFile>| -> Vec<Problem> {
            match tree_name(file.path()) {
                Some(tree) => self.errors_of(tree).collect(),
                None => self.declaration_problems().filter(|it| it.is_error() && it.file == file.path()).collect(),
            }
        };
        let mut problems: Vec<Problem> = changed.iter().flat_map(own_errors).collect();
        if !problems.is_empty() {
            return (problems.iter().map(|problem| problem.file.clone()).collect(), problems);
        }
        let mut suspects = BTreeSet::new();
        for (name, main) in self.mains() {
            let Some(failure) =
                main.link.as_ref().err().filter(|_| current.linked(name).is_some_and(|it| it.link.is_ok()))
            else {
                continue;
            };
            let causes =
                failure.problems.iter().cloned().chain(failure.broken.iter().flat_map(|it| self.errors_of(it)));
            causes.for_each(|cause| problems.extend((!problems.contains(&cause)).then_some(cause)));
            suspects.extend(failure.involved.iter().map(|tree| tree_file(tree)));
        }
        let (archetypes, has_broken_trees) = (&self.declarations.project.archetypes, !problems.is_empty());
        for (name, archetype) in archetypes.iter().filter(|_| !has_broken_trees) {
            let before = current.declarations.project.archetypes.get(name);
            let has_worked = |_: &Problem| before.is_some_and(|it| check_archetype(name, it, current).is_none());
            if let Some(problem) = check_archetype(name, archetype, self).filter(has_worked) {
                suspects.extend(archetype.slots.values().chain([&archetype.tree]).map(|tree| tree_file(tree)));
                problems.push(problem);
            }
        }
        if !changed.iter().any(|file| suspects.contains(file.path())) {
            let paths = changed.iter().map(|file| file.path());
            let is_shared = |path: &&str| matches!(FileKind::of(path), Some(FileKind::Project | FileKind::Nodes));
            suspects = paths.filter(is_shared).map(str::to_owned).collect();
        }
        (suspects, problems)
    }
}

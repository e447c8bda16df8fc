//! Decides which changed files can go into a running game.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_formats::{FileKind, Problem, SourceFile, Sources, tree_file};

use crate::base::Reload;
use crate::compile::Project;

/// What a new version of a project would break.
#[derive(Default)]
struct Breakage {
    problems: Vec<Problem>,
    /// The files that are likeliest to be the cause.
    suspects: BTreeSet<String>,
}

/// The `running` project with every change in `newest` that breaks no tree, or none if there is no such change.
/// A file that is gone counts as changed, so it stays for as long as another needs it.
pub(super) fn take_harmless_changes(running: &Project, newest: &Sources) -> (Option<Project>, Reload) {
    let is_running =
        |file: &Arc<SourceFile>| running.sources().get(file.path()).is_some_and(|old| Arc::ptr_eq(old, file));
    let saved = newest.files().filter(|file| !is_running(file));
    let removed = running.sources().files().filter(|file| newest.get(file.path()).is_none());
    let mut changed: Vec<&str> = saved.chain(removed).map(|file| file.path()).collect();
    let mut report = Reload::default();
    // Each round holds back the suspects, and tries the rest.
    while !changed.is_empty() {
        let mut sources = running.sources().clone();
        for &path in &changed {
            match newest.get(path) {
                Some(file) => sources.insert(file.clone()),
                None => sources.remove(path),
            }
        }
        let candidate = running.with_sources(sources);
        let Breakage { mut problems, suspects } = breakage(&candidate, running, &changed);
        if problems.is_empty() {
            report.applied = changed.into_iter().map(str::to_owned).collect();
            return (Some(candidate), report);
        }
        candidate.locate(&mut problems);
        problems.retain(|problem| !report.problems.contains(problem));
        report.problems.append(&mut problems);
        let holds_all = !changed.iter().any(|&path| suspects.contains(path));
        let held = changed.extract_if(.., |path| holds_all || suspects.contains(*path));
        report.held.extend(held.map(str::to_owned));
    }
    (None, report)
}

/// What `candidate` breaks that works in `running`. They differ in the files at the `changed` paths.
fn breakage(candidate: &Project, running: &Project, changed: &[&str]) -> Breakage {
    let problems: Vec<_> = changed.iter().flat_map(|path| candidate.errors_in(path)).collect();
    if !problems.is_empty() {
        return Breakage { suspects: problems.iter().map(|problem| problem.file.clone()).collect(), problems };
    }
    let mut breakage = broken_trees(candidate, running);
    if breakage.problems.is_empty() {
        breakage = broken_archetypes(candidate, running);
    }
    if !changed.iter().any(|&path| breakage.suspects.contains(path)) {
        let is_shared = |path: &&str| matches!(FileKind::of(path), Some(FileKind::Project | FileKind::Nodes));
        breakage.suspects = changed.iter().copied().filter(is_shared).map(str::to_owned).collect();
    }
    breakage
}

fn broken_trees(candidate: &Project, running: &Project) -> Breakage {
    let mut breakage = Breakage::default();
    for (name, check) in candidate.library.main_checks() {
        let Err(failure) = &check.placement else { continue };
        if running.library.main_check(name).is_none_or(|before| before.placement.is_err()) {
            continue;
        }
        for cause in candidate.library.causes_of(failure) {
            if !breakage.problems.contains(&cause) {
                breakage.problems.push(cause);
            }
        }
        breakage.suspects.extend(failure.involved.iter().map(|tree| tree_file(tree)));
    }
    breakage
}

fn broken_archetypes(candidate: &Project, running: &Project) -> Breakage {
    let mut breakage = Breakage::default();
    for (name, archetype) in &candidate.library.layout.archetypes {
        let Some(problem) = candidate.archetype_problem(name) else { continue };
        if running.library.layout.archetypes.contains_key(name) && running.archetype_problem(name).is_none() {
            breakage.suspects.extend(archetype.slots.values().chain([&archetype.tree]).map(|tree| tree_file(tree)));
            breakage.problems.push(problem);
        }
    }
    breakage
}

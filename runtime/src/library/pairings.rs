//! Checks the pairings of slot and tree that only come about at run time: `swap` nodes, events and archetypes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft_formats::{Archetype, PROJECT_FILE, Problem, Severity, did_you_mean, tree_file};

use super::{Library, Link};
use crate::Error;
use crate::engine::{MainFrame, Mind, matches_slot};

/// A swap that some file can request, and how it has fared in the main trees that have its slot.
struct Pairing {
    /// Where it is written, with no message yet.
    place: Problem,
    slot: String,
    tree: Option<String>,
    fits: bool,
    refusal: Option<Error>,
}

impl Pairing {
    fn new(place: Problem, slot: &str, tree: Option<&str>) -> Self {
        Self { place, slot: slot.to_owned(), tree: tree.map(str::to_owned), fits: false, refusal: None }
    }
}

pub(super) fn check(library: &Library) -> Vec<Problem> {
    let project = &library.declarations.project;
    // Each tree's swap nodes, and under the empty name the project's events, which can reach any agent.
    let mut pairings: BTreeMap<&str, Vec<Pairing>> = BTreeMap::new();
    for (event, swaps) in &project.events {
        for (index, swap) in swaps.iter().enumerate() {
            let place = Problem::error(PROJECT_FILE, "").in_field(&["events", event, &index.to_string()]);
            pairings.entry("").or_default().push(Pairing::new(place, &swap.slot, swap.tree.as_deref()));
        }
    }
    for tree in library.good_trees() {
        for swap in &tree.swaps {
            let place = Problem::error(&tree_file(&tree.name), "").on_node(&tree.ids[swap.node as usize]);
            pairings.entry(&tree.name).or_default().push(Pairing::new(place, &swap.slot, swap.tree.as_deref()));
        }
    }
    if !pairings.is_empty() {
        for main in library.mains().flat_map(|(_, main)| &main.link).filter(|link| link.tree.is_main) {
            try_in(main, &mut pairings, library);
        }
    }
    let mut problems: Vec<_> = pairings.into_values().flatten().filter_map(|it| verdict(it, library)).collect();
    for (name, archetype) in &project.archetypes {
        problems.extend(check_archetype(name, archetype, library));
    }
    problems
}

/// Tries every swap that an agent of `main` could be asked for, including those in the trees that swaps bring in.
fn try_in(main: &Arc<Link>, pairings: &mut BTreeMap<&str, Vec<Pairing>>, library: &Library) {
    let mut unvisited = vec![main.clone()];
    let mut slots: Vec<(Arc<Link>, usize)> = Vec::new();
    let mut reached: BTreeSet<Arc<str>> = BTreeSet::from([Arc::default()]);
    // A tree is tried once in each slot of each file, which keeps this linear however deeply swaps nest.
    let mut tried = BTreeSet::new();
    while !unvisited.is_empty() {
        while let Some(link) = unvisited.pop() {
            reached.insert(link.tree.name.clone());
            unvisited.extend(link.sites.iter().filter_map(|site| site.default.clone()));
            let sites = link.tree.sites.iter().enumerate();
            slots.extend(sites.filter(|(_, site)| site.slot.is_some()).map(|(site, _)| (link.clone(), site)));
        }
        for pairing in pairings.iter_mut().filter(|(tree, _)| reached.contains(**tree)).flat_map(|(_, list)| list) {
            for (link, site) in slots.iter().filter(|(link, site)| matches_slot(&link.sites[*site].path, &pairing.slot))
            {
                match pairing.tree.as_ref().map(|tree| link.link_at(*site, tree, library)).transpose() {
                    Ok(inner) => {
                        pairing.fits = true;
                        unvisited.extend(
                            inner.filter(|it| tried.insert((link.tree.name.clone(), *site, it.tree.name.clone()))),
                        );
                    }
                    Err(error) => pairing.refusal = Some(error),
                }
            }
        }
    }
}

fn verdict(pairing: Pairing, library: &Library) -> Option<Problem> {
    let mut problem = pairing.place;
    let slots = || library.good_trees().flat_map(|tree| &tree.sites).filter_map(|site| site.slot.as_deref());
    let name = pairing.slot.rsplit('/').next().unwrap_or_default();
    (problem.message, problem.fix) =
        match (pairing.tree.filter(|tree| !library.trees.contains_key(&**tree)), pairing.refusal) {
            (Some(tree), _) => {
                let fix =
                    did_you_mean(&tree, library.trees.keys().map(AsRef::as_ref), "create it, or pick another tree");
                (format!("there is no tree `{tree}`"), Some(fix))
            }
            (None, Some(error)) => {
                problem.severity = if pairing.fits { Severity::Warning } else { Severity::Error };
                let fix = error.problems().first().and_then(|cause| cause.fix.clone());
                (format!("this swap would be rejected: {}", error.message()), fix)
            }
            // A tree with errors may well have the slot.
            (None, None) if slots().any(|slot| slot == name) || library.good_trees().count() < library.trees.len() => {
                return None;
            }
            (None, None) => {
                (format!("no tree has a slot `{name}`"), Some(did_you_mean(name, slots(), "add a Slot of that name")))
            }
        };
    Some(problem)
}

pub(super) fn check_archetype(name: &str, archetype: &Archetype, library: &Library) -> Option<Problem> {
    let (message, fix) = if library.trees.contains_key(name) {
        ("a tree has the same name".to_owned(), Some("rename the archetype".to_owned()))
    } else {
        let error = library.dress(archetype, &mut Mind::new(0, 0)).err()?;
        (error.message().to_owned(), error.problems().first().and_then(|cause| cause.fix.clone()))
    };
    let problem =
        Problem::error(PROJECT_FILE, format!("archetype `{name}`: {message}")).in_field(&["archetypes", name]);
    Some(problem.with_fix(fix.unwrap_or_else(|| "make it agree with its tree".to_owned())))
}

impl Library {
    /// A cold frame of an archetype's tree, with its keys and subtrees. Its tags go to `mind`.
    pub fn dress(&self, archetype: &Archetype, mind: &mut Mind) -> Result<MainFrame, Error> {
        let mut frame = MainFrame::new(self.main(&archetype.tree)?.clone());
        for (name, json) in &archetype.keys {
            let (_, key) = frame.actor_key(crate::key::hash(name), name)?;
            let value =
                key.ty.literal(json).map_err(|(message, _)| Error::new(crate::ErrorKind::WrongType, message))?;
            frame.restore_key(name, &value);
        }
        for (slot, tree) in &archetype.slots {
            frame.swap(slot, Some(tree), mind, self)?;
        }
        mind.tags = self.tag_bits(archetype.tags.iter().map(String::as_str))?;
        Ok(frame)
    }

    pub fn tag_bits<'t>(&self, tags: impl IntoIterator<Item = &'t str>) -> Result<u64, Error> {
        let known = self.declarations.project.tags.iter().map(String::as_str);
        self.declarations.tag_bits(tags).map_err(|tag| Error::not_found("tag", tag, known))
    }
}

//! Checks the pairings of slot and tree that only come about at run time: `swap` nodes, events and archetypes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use regraft_formats::{PROJECT_FILE, Problem, Severity, did_you_mean, tree_file};

use crate::base::Error;
use crate::bind::{Library, Placement, matches_slot};
use crate::program::{Interface, SiteIndex};

/// The name under which the project's events are listed among the trees. They can reach any agent.
const EVENTS: &str = "";

/// A swap that some file can request, and how it has fared in the main trees that have its slot.
struct Pairing<'a> {
    /// Where it is written, with no message yet.
    place: Problem,
    slot: &'a str,
    tree: Option<&'a str>,
    fits_somewhere: bool,
    refusal: Option<Error>,
}

/// Pairings, by the name of the tree that asks for them.
type Pairings<'a> = BTreeMap<&'a str, Vec<Pairing<'a>>>;

/// One slot of a tree that has its place.
struct PlacedSlot {
    placement: Arc<Placement>,
    site: SiteIndex,
    path: Arc<str>,
    /// Whether each tree that has been tried here fits.
    tried: HashMap<String, Result<(), Error>>,
}

impl<'a> Pairing<'a> {
    fn new(place: Problem, slot: &'a str, tree: Option<&'a str>) -> Self {
        Self { place, slot, tree, fits_somewhere: false, refusal: None }
    }
}

pub(super) fn check(library: &Library) -> Vec<Problem> {
    let mut pairings = requested_pairings(library);
    if !pairings.is_empty() {
        let placements = library.main_checks().flat_map(|(_, check)| &check.placement);
        for main in placements.filter(|main| main.place.tree.is_main) {
            try_in_main_tree(main, &mut pairings, library);
        }
    }
    let swap_problems = pairings.into_values().flatten().filter_map(|pairing| verdict(pairing, library));
    let archetype_problems = library.layout.archetypes.keys().filter_map(|name| archetype_problem(name, library));
    swap_problems.chain(archetype_problems).collect()
}

fn sound_trees(library: &Library) -> impl Iterator<Item = &Interface> {
    library.names().filter_map(|name| library.sound_interface(name))
}

fn requested_pairings(library: &Library) -> Pairings<'_> {
    let mut pairings = Pairings::new();
    for (event, swaps) in &library.layout.events {
        for (index, swap) in swaps.iter().enumerate() {
            let place = Problem::error(PROJECT_FILE, "").in_field(&["events", event, &index.to_string()]);
            pairings.entry(EVENTS).or_default().push(Pairing::new(place, &swap.slot, swap.tree.as_deref()));
        }
    }
    for tree in sound_trees(library) {
        for swap in tree.swaps.iter() {
            let place = Problem::error(&tree_file(&tree.name), "").on_node(&swap.node_id);
            pairings.entry(&tree.name).or_default().push(Pairing::new(place, &swap.slot, swap.tree.as_deref()));
        }
    }
    pairings
}

/// Tries every swap that an agent of `main` could be asked for, including those in the trees that swaps bring in.
fn try_in_main_tree(main: &Arc<Placement>, pairings: &mut Pairings, library: &Library) {
    let mut unvisited = vec![main.clone()];
    let mut slots = Vec::new();
    let mut reached: BTreeSet<Arc<str>> = BTreeSet::from([EVENTS.into()]);
    // A tree is looked into once for each slot of each file, which keeps this linear however deeply swaps nest.
    let mut looked_into = BTreeSet::new();
    while !unvisited.is_empty() {
        while let Some(placement) = unvisited.pop() {
            reached.insert(placement.place.tree.name.clone());
            unvisited.extend(placement.defaults.iter().flatten().cloned());
            slots.extend(slots_of(&placement));
        }
        for pairing in pairings.iter_mut().filter(|(tree, _)| reached.contains(**tree)).flat_map(|(_, list)| list) {
            for slot in slots.iter_mut().filter(|slot| matches_slot(&slot.path, pairing.slot)) {
                let Some(tree) = pairing.tree else {
                    pairing.fits_somewhere = true;
                    continue;
                };
                let place = &slot.placement.place;
                let result = slot.tried.entry(tree.to_owned()).or_insert_with(|| {
                    let inner = library.place_at(place, slot.site, tree)?;
                    if looked_into.insert((place.tree.name.clone(), slot.site, tree)) {
                        unvisited.push(inner);
                    }
                    Ok(())
                });
                match result {
                    Ok(()) => pairing.fits_somewhere = true,
                    Err(error) => pairing.refusal = Some(error.clone()),
                }
            }
        }
    }
}

fn slots_of(placement: &Arc<Placement>) -> impl Iterator<Item = PlacedSlot> {
    let sites = placement.place.tree.sites.iter().enumerate();
    sites.filter(|(_, site)| site.slot.is_some()).map(|(index, site)| PlacedSlot {
        placement: placement.clone(),
        site: index,
        path: placement.place.path_of(site),
        tried: HashMap::new(),
    })
}

fn verdict(pairing: Pairing, library: &Library) -> Option<Problem> {
    let Pairing { place, slot, tree, fits_somewhere, refusal } = pairing;
    if let Some(missing) = tree.filter(|tree| !library.has_tree(tree)) {
        let complaint = library.no_such_tree(missing);
        return Some(with_message(place, complaint.message, Some(complaint.fix)));
    }
    if let Some(error) = refusal {
        let mut problem =
            with_message(place, format!("this swap would be rejected: {}", error.message()), fix_of(&error));
        problem.severity = if fits_somewhere { Severity::Warning } else { Severity::Error };
        return Some(problem);
    }
    let name = slot.rsplit('/').next().unwrap_or_default();
    let slots = || sound_trees(library).flat_map(|tree| tree.sites.iter()).filter_map(|site| site.slot.as_deref());
    // A tree with errors may well have the slot.
    if slots().any(|slot| slot == name) || sound_trees(library).count() < library.names().count() {
        return None;
    }
    let fix = did_you_mean(name, slots(), "add a Slot of that name");
    Some(with_message(place, format!("no tree has a slot `{name}`"), Some(fix)))
}

fn with_message(mut problem: Problem, message: String, fix: Option<String>) -> Problem {
    problem.message = message;
    problem.fix = fix;
    problem
}

fn fix_of(error: &Error) -> Option<String> {
    error.problems().first()?.fix.clone()
}

pub(super) fn archetype_problem(name: &str, library: &Library) -> Option<Problem> {
    let archetype = library.layout.archetypes.get(name)?;
    let (message, fix) = if library.has_tree(name) {
        ("a tree has the same name".to_owned(), "rename the archetype".to_owned())
    } else {
        let error = library.place_archetype(archetype).err()?;
        (error.message().to_owned(), fix_of(&error).unwrap_or_else(|| "make it agree with its tree".to_owned()))
    };
    let problem = Problem::error(PROJECT_FILE, format!("archetype `{name}`: {message}"));
    Some(problem.in_field(&["archetypes", name]).with_fix(fix))
}

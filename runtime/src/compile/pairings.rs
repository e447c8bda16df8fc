//! Checks the pairings of slot and tree that only come about at run time: `swap` nodes, events and archetypes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use regraft_formats::{PROJECT_FILE, Problem, Severity, did_you_mean, tree_file};

use crate::base::Error;
use crate::bind::{Library, Placement, bare_name, matches_slot};
use crate::program::{Interface, SiteIndex};

/// The name under which the project's events are listed among the trees. They can reach any agent.
const EVENTS: &str = "";

/// A swap that some file can request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pairing<'a> {
    /// The tree that asks for it, or [`EVENTS`].
    asker: &'a str,
    slot: &'a str,
    tree: Option<&'a str>,
}

/// How a pairing has fared in the main trees that have its slot.
#[derive(Default)]
struct Findings {
    fits_somewhere: bool,
    refusal: Option<Error>,
}

/// By the bare name of their slot, so that no slot need be held against them all.
type PairingsBySlot<'a> = BTreeMap<&'a str, BTreeMap<Pairing<'a>, Findings>>;
/// By the name of the tree that asks for them.
type Pairings<'a> = HashMap<&'a str, PairingsBySlot<'a>>;

/// One slot of a tree that has its place.
struct PlacedSlot {
    placement: Arc<Placement>,
    site: SiteIndex,
    path: Arc<str>,
    /// Whether each tree that has been tried here fits.
    tried: HashMap<String, Result<(), Error>>,
}

pub(super) fn check(library: &Library) -> Vec<Problem> {
    let requests = requests(library);
    let mut pairings = Pairings::new();
    for &(pairing, _) in &requests {
        pairings
            .entry(pairing.asker)
            .or_default()
            .entry(bare_name(pairing.slot))
            .or_default()
            .entry(pairing)
            .or_default();
    }
    if !pairings.is_empty() {
        let placements = library.main_checks().flat_map(|(_, check)| &check.placement);
        for main in placements.filter(|main| main.place.tree.is_main) {
            try_in_main_tree(main, &mut pairings, library);
        }
    }
    // A tree with errors may well have any slot.
    let are_all_sound = sound_trees(library).count() == library.names().count();
    let slot_names = sound_trees(library).flat_map(|tree| tree.slot_names.iter()).map(AsRef::as_ref);
    let slot_names = are_all_sound.then(|| slot_names.collect());
    let swap_problems = requests.into_iter().filter_map(|(pairing, place)| {
        let findings = &pairings[pairing.asker][bare_name(pairing.slot)][&pairing];
        verdict(pairing, place, findings, slot_names.as_ref(), library)
    });
    let archetype_problems = library.layout.archetypes.keys().filter_map(|name| archetype_problem(name, library));
    swap_problems.chain(archetype_problems).collect()
}

fn sound_trees(library: &Library) -> impl Iterator<Item = &Interface> {
    library.names().filter_map(|name| library.sound_interface(name))
}

/// Each pairing, with where it is written as a problem that has no message yet.
fn requests(library: &Library) -> Vec<(Pairing<'_>, Problem)> {
    let mut requests = Vec::new();
    for (name, event) in &library.layout.events {
        let list: &[&str] = if event.values.is_empty() { &["events", name] } else { &["events", name, "swaps"] };
        for (index, swap) in event.swaps.iter().enumerate() {
            let place = Problem::error(PROJECT_FILE, "").in_field(&[list, &[&index.to_string()]].concat());
            requests.push((Pairing { asker: EVENTS, slot: &swap.slot, tree: swap.tree.as_deref() }, place));
        }
    }
    for tree in sound_trees(library) {
        for swap in tree.swaps.iter() {
            let place = Problem::error(&tree_file(&tree.name), "").on_node(&swap.node_id);
            requests.push((Pairing { asker: &tree.name, slot: &swap.slot, tree: swap.tree.as_deref() }, place));
        }
    }
    requests
}

/// Tries every swap that an agent of `main` could be asked for, including those in the trees that swaps bring in.
fn try_in_main_tree(main: &Arc<Placement>, pairings: &mut Pairings, library: &Library) {
    let mut unvisited = vec![main.clone()];
    let mut slots: BTreeMap<String, Vec<PlacedSlot>> = BTreeMap::new();
    let mut reached: BTreeSet<Arc<str>> = BTreeSet::from([EVENTS.into()]);
    // A tree is looked into once for each slot of each file, which keeps this linear however deeply swaps nest.
    let mut looked_into = BTreeSet::new();
    while !unvisited.is_empty() {
        while let Some(placement) = unvisited.pop() {
            reached.insert(placement.place.tree.name.clone());
            unvisited.extend(placement.defaults.iter().flatten().cloned());
            for slot in slots_of(&placement) {
                slots.entry(bare_name(&slot.path).to_owned()).or_default().push(slot);
            }
        }
        for asker in &reached {
            let Some(asked) = pairings.get_mut(&**asker) else { continue };
            for name in names_in_both(asked, &slots) {
                let named_slots = slots.get_mut(name).map_or(&mut [][..], Vec::as_mut_slice);
                for (pairing, findings) in asked.entry(name).or_default() {
                    for slot in named_slots.iter_mut().filter(|slot| matches_slot(&slot.path, pairing.slot)) {
                        let inner = slot.try_tree(pairing.tree, findings, library);
                        let visit = (slot.placement.place.tree.name.clone(), slot.site, pairing.tree);
                        unvisited.extend(inner.filter(|_| looked_into.insert(visit)));
                    }
                }
            }
        }
    }
}

/// It goes through whichever has fewer.
fn names_in_both<'a>(asked: &PairingsBySlot<'a>, slots: &BTreeMap<String, Vec<PlacedSlot>>) -> Vec<&'a str> {
    if asked.len() < slots.len() {
        asked.keys().copied().filter(|&name| slots.contains_key(name)).collect()
    } else {
        slots.keys().filter_map(|name| Some(*asked.get_key_value(name.as_str())?.0)).collect()
    }
}

impl PlacedSlot {
    /// Adds to `findings` whether `tree` fits. Gives its placement, the first time that it does.
    fn try_tree(&mut self, tree: Option<&str>, findings: &mut Findings, library: &Library) -> Option<Arc<Placement>> {
        let mut inner = None;
        let verdict = tree.map(|tree| {
            let place = || library.place_at(&self.placement.place, self.site, tree).map(|placed| inner = Some(placed));
            self.tried.entry(tree.to_owned()).or_insert_with(place)
        });
        match verdict {
            Some(Err(error)) => findings.refusal = Some(error.clone()),
            _ => findings.fits_somewhere = true,
        }
        inner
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

/// `slot_names` are all the project's, if those are known.
fn verdict(
    pairing: Pairing,
    place: Problem,
    findings: &Findings,
    slot_names: Option<&BTreeSet<&str>>,
    library: &Library,
) -> Option<Problem> {
    let Pairing { slot, tree, .. } = pairing;
    if let Some(missing) = tree.filter(|tree| !library.has_tree(tree)) {
        let complaint = library.no_such_tree(missing);
        return Some(with_message(place, complaint.message, Some(complaint.fix)));
    }
    if let Some(error) = &findings.refusal {
        let mut problem =
            with_message(place, format!("this swap would be rejected: {}", error.message()), fix_of(error));
        problem.severity = if findings.fits_somewhere { Severity::Warning } else { Severity::Error };
        return Some(problem);
    }
    let name = bare_name(slot);
    let known = slot_names.filter(|known| !known.contains(name))?;
    let fix = did_you_mean(name, known.iter().copied(), "add a Slot of that name");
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

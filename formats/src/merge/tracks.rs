//! Merges a scenario's lists. Their entries have no names, so a changed entry counts as one removed and one added.

use std::collections::HashSet;

use super::lists;
use super::versions::{Sides, Versions};
use crate::Json;

/// The merged list, as each side would have it. The two differ only in entries that both sides have changed, or that
/// one has changed and the other removed. None if a list has the same entry twice.
pub(super) fn merge(lists: Versions<&[&Json]>) -> Option<Sides<Json>> {
    let has_twins = |list: &[&Json]| list.iter().collect::<HashSet<_>>().len() < list.len();
    if [lists.base, lists.ours, lists.theirs].into_iter().any(has_twins) {
        return None;
    }
    let Versions { base, ours, theirs } = lists;
    let disputed: Vec<&Json> =
        base.iter().copied().filter(|old| !ours.contains(old) && !theirs.contains(old)).collect();
    let merged = lists::merge_sets(lists).items;
    // Picking one side drops what the other has made of the disputed entries.
    let picking = |own: &[&Json], other: &[&Json]| {
        let mut dropped = successors(&disputed, other, base);
        dropped.retain(|entry| !own.contains(entry));
        merged.iter().copied().filter(|entry| !dropped.contains(entry)).cloned().collect()
    };
    Some(Sides { ours: picking(ours, theirs), theirs: picking(theirs, ours) })
}

/// For each of the `old` entries, the new one of a `side` that it has become. Where that is in doubt there is none, so
/// that picking a side drops nothing unrelated.
fn successors<'a>(old: &[&Json], side: &[&'a Json], base: &[&Json]) -> Vec<&'a Json> {
    let added: Vec<&Json> = side.iter().copied().filter(|entry| !base.contains(entry)).collect();
    let successor = |old: &&Json| {
        let compared = added.iter().map(|&new| (Likeness::of(old, new), new));
        let mut alike: Vec<_> = compared.filter(|(likeness, _)| likeness.same >= likeness.different).collect();
        alike.sort_by_key(|(likeness, _)| likeness.different);
        match &alike[..] {
            [(best, _), (next, _), ..] if best.different == next.different => None,
            _ => alike.first().map(|&(_, new)| new),
        }
    };
    old.iter().filter_map(successor).collect()
}

/// How many values two entries have that are the same, and that aren't, at any depth.
struct Likeness {
    same: usize,
    different: usize,
}

impl Likeness {
    fn of(one: &Json, other: &Json) -> Self {
        let (Json::Object(one), Json::Object(other)) = (one, other) else {
            return Self { same: usize::from(one == other), different: usize::from(one != other) };
        };
        let mut sum = Self { same: 0, different: other.keys().filter(|name| !one.contains_key(*name)).count() };
        for (name, value) in one {
            let part = other.get(name).map_or(Self { same: 0, different: 1 }, |other| Self::of(value, other));
            sum.same += part.same;
            sum.different += part.different;
        }
        sum
    }
}

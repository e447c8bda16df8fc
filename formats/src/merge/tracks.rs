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

/// For each of the `old` entries, the new one of a `side` that is most like it, if any is like it at all.
fn successors<'a>(old: &[&Json], side: &[&'a Json], base: &[&Json]) -> Vec<&'a Json> {
    let mut added: Vec<&Json> = side.iter().copied().filter(|entry| !base.contains(entry)).collect();
    let mut found = Vec::new();
    for old in old {
        let scores = added.iter().map(|new| likeness(old, new)).enumerate();
        if let Some((index, _)) = scores.rev().filter(|&(_, score)| score > 0).max_by_key(|&(_, score)| score) {
            found.push(added.remove(index));
        }
    }
    found
}

/// Counts the values that two entries share at any depth. Having the same fields counts as one.
fn likeness(one: &Json, other: &Json) -> usize {
    let (Json::Object(one), Json::Object(other)) = (one, other) else { return usize::from(one == other) };
    let shared: Vec<usize> = one.iter().filter_map(|(name, value)| Some(likeness(value, other.get(name)?))).collect();
    usize::from(shared.len() == one.len() && shared.len() == other.len()) + shared.iter().sum::<usize>()
}

//! Tells which key or tag of one version is which in another, by the names that each has had.

use std::sync::Arc;

use foldhash::HashMap;

/// All the names that something has had, oldest first. The last is its name now.
pub(crate) type Lineage<'a> = Vec<&'a str>;

pub(crate) fn lineage<'a>(old_names: &'a [Arc<str>], name: &'a str) -> Lineage<'a> {
    old_names.iter().map(AsRef::as_ref).chain([name]).collect()
}

/// For each of the `old` things, its place among the `new`.
pub(crate) fn match_lineages(old: &[Lineage], new: &[Lineage]) -> Vec<Option<usize>> {
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::default();
    for (index, names) in new.iter().enumerate() {
        for name in names {
            by_name.entry(name).or_default().push(index);
        }
    }
    // A name may have been used again. What has the longer history has the better claim to it.
    let mut order: Vec<usize> = (0..old.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(old[index].len()));

    let tests: [fn(&Lineage, &Lineage) -> bool; 4] = [
        // Renamed since, or not at all.
        |old, new| new.starts_with(old),
        // A rename has been undone.
        |old, new| old.starts_with(new),
        // The record has been cut short.
        |old, new| old.last() == new.last(),
        |old, new| old.last().is_some_and(|name| new.contains(name)),
    ];
    let mut found = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for is_same in tests {
        for &index in &order {
            let candidates = old[index].iter().filter_map(|name| by_name.get(name)).flatten().copied();
            let fitting = candidates.filter(|&other| !is_taken[other] && is_same(&old[index], &new[other]));
            // One that was renamed comes before a new one that has taken up its old name.
            let best = fitting.min_by_key(|&other| new[other].len() == 1);
            if let Some(other) = best.filter(|_| found[index].is_none()) {
                found[index] = Some(other);
                is_taken[other] = true;
            }
        }
    }
    found
}

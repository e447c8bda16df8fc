//! Merges the order of things that each appear once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// The items that both sides have, as ours and as theirs have them.
pub(super) type RivalOrders<T> = [Vec<T>; 2];

/// Orders the items of either side for which `stays` holds. What only one side has follows what it followed there.
pub(super) fn merge<T: Copy + Eq + Hash>(
    [base, ours, theirs]: [&[T]; 3],
    stays: impl Fn(T) -> bool,
) -> (Vec<T>, Option<RivalOrders<T>>) {
    let in_ours: HashSet<T> = ours.iter().copied().collect();
    let shared: HashSet<T> = theirs.iter().copied().filter(|&item| in_ours.contains(&item) && stays(item)).collect();
    let [was, our_order, their_order] =
        [base, ours, theirs].map(|list| list.iter().copied().filter(|item| shared.contains(item)).collect::<Vec<_>>());
    let rivals = (our_order != was && their_order != was && our_order != their_order)
        .then(|| [our_order.clone(), their_order.clone()]);

    let mut followers: HashMap<Option<T>, Vec<T>> = HashMap::new();
    for side in [ours, theirs] {
        let mut leader = None;
        for &item in side.iter().filter(|&&item| stays(item)) {
            if shared.contains(&item) {
                leader = Some(item);
            } else {
                followers.entry(leader).or_default().push(item);
            }
        }
    }
    let leaders =
        [None].into_iter().chain(if our_order == was { their_order } else { our_order }.into_iter().map(Some));
    (
        leaders.flat_map(|leader| leader.into_iter().chain(followers.remove(&leader).unwrap_or_default())).collect(),
        rivals,
    )
}

/// Merges lists in which only membership matters: an item stays unless a side has removed it.
pub(super) fn merge_sets<T: Copy + Eq + Hash>(lists: [&[T]; 3]) -> Vec<T> {
    let [base, ours, theirs] = lists.map(|list| list.iter().copied().collect::<HashSet<T>>());
    merge(lists, |item| !base.contains(&item) || (ours.contains(&item) && theirs.contains(&item))).0
}

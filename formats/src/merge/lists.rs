//! Merges the order of things that each appear once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// The items that both sides have, as ours and as theirs have them.
pub(super) type RivalOrders<T> = [Vec<T>; 2];

/// One side's list, with each item of the base that it lacks put back where it was, to hold that place.
fn with_places<T: Copy + Eq + Hash>(base: &[T], side: &[T], wrapped: &HashMap<T, T>) -> Vec<T> {
    let present: HashSet<T> = side.iter().chain(wrapped.values()).copied().collect();
    let (mut missing, mut leader) = (HashMap::<Option<T>, Vec<T>>::new(), None);
    for &item in base {
        if present.contains(&item) { leader = Some(item) } else { missing.entry(leader).or_default().push(item) }
    }
    let mut list = missing.remove(&None).unwrap_or_default();
    for &item in side {
        let inner = wrapped.get(&item).copied();
        list.extend(
            inner.into_iter().chain([item]).chain(missing.remove(&Some(inner.unwrap_or(item))).unwrap_or_default()),
        );
    }
    list
}

/// Orders the items of either side for which `stays` holds. What only one side has follows what it followed there.
/// `wrapped` gives, for each side, the item of the base that a new one has taken inside itself.
pub(super) fn merge_with<T: Copy + Eq + Hash>(
    [base, ours, theirs]: [&[T]; 3],
    wrapped: &[HashMap<T, T>; 2],
    stays: impl Fn(T) -> bool,
) -> (Vec<T>, Option<RivalOrders<T>>) {
    let sides = [0, 1].map(|side| with_places(base, [ours, theirs][side], &wrapped[side]));
    let listed = [ours, theirs].map(|list| list.iter().copied().collect::<HashSet<T>>());
    let wrappers: HashMap<T, T> = wrapped.iter().rev().flatten().map(|(&wrapper, &inner)| (inner, wrapper)).collect();
    let in_ours: HashSet<T> = sides[0].iter().copied().collect();
    let shared: HashSet<T> = sides[1].iter().copied().filter(|item| in_ours.contains(item)).collect();
    let only = |list: &[T], test: &dyn Fn(&T) -> bool| list.iter().copied().filter(test).collect::<Vec<_>>();
    let [was, our_order, their_order] =
        [base, &sides[0], &sides[1]].map(|list| only(list, &|item| shared.contains(item)));

    // Where a side has only a place for an item, it has no opinion on that item's rank.
    let visible =
        |item: &T| Some(*item).filter(|&item| stays(item)).or(wrappers.get(item).copied().filter(|&it| stays(it)));
    let is_ranked = |item: &T| {
        visible(item).is_some() && (wrappers.contains_key(item) || listed.iter().all(|it| it.contains(item)))
    };
    let [base_ranks, our_ranks, their_ranks] = [&was, &our_order, &their_order].map(|list| only(list, &is_ranked));
    let is_theirs = our_ranks == base_ranks && (their_ranks != base_ranks || our_order == was);
    let are_rivals = our_ranks != base_ranks && their_ranks != base_ranks && our_ranks != their_ranks;
    let rivals = are_rivals.then(|| [our_ranks, their_ranks].map(|ranks| ranks.iter().filter_map(visible).collect()));

    // What takes an item's place comes before what was only put after it.
    let mut followers: HashMap<Option<T>, [Vec<T>; 2]> = HashMap::new();
    for (side, listed) in sides.iter().zip(&listed) {
        let mut leader = None;
        for &item in side {
            if shared.contains(&item) {
                leader = Some(item);
            } else {
                followers.entry(leader).or_default()[usize::from(leader.is_none_or(|it| listed.contains(&it)))]
                    .push(item);
            }
        }
    }
    let leaders = [None].into_iter().chain(if is_theirs { their_order } else { our_order }.into_iter().map(Some));
    let all =
        leaders.flat_map(|leader| leader.into_iter().chain(followers.remove(&leader).unwrap_or_default().concat()));
    (all.filter(|&item| listed.iter().any(|it| it.contains(&item)) && stays(item)).collect(), rivals)
}

pub(super) fn merge<T: Copy + Eq + Hash>(lists: [&[T]; 3]) -> Vec<T> {
    merge_with(lists, &Default::default(), |_| true).0
}

/// Merges lists of names: an item stays unless a side has removed it.
pub(super) fn merge_sets<T: Copy + Eq + Hash>(lists: [&[T]; 3]) -> (Vec<T>, Option<RivalOrders<T>>) {
    let [base, ours, theirs] = lists.map(|list| list.iter().copied().collect::<HashSet<T>>());
    merge_with(lists, &Default::default(), |item| {
        !base.contains(&item) || (ours.contains(&item) && theirs.contains(&item))
    })
}

//! Merges the order of things that each appear once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::versions::{Sides, Versions};

/// What a merged list can hold.
pub(super) trait Item: Copy + Eq + Hash {}

impl<T: Copy + Eq + Hash> Item for T {}

/// A side's new items that have taken an item of the base inside themselves, each with that item.
pub(super) type Wrappers<T> = HashMap<T, T>;

pub(super) struct MergedList<T> {
    pub items: Vec<T>,
    /// If the sides reordered it differently: the items that both have, in each side's order.
    pub rival_orders: Option<Sides<Vec<T>>>,
}

/// Every item of either side.
pub(super) fn union<T: Item>(lists: Versions<&[T]>) -> Vec<T> {
    merge(lists, &Sides::default(), |_| true).items
}

/// Merges lists of names: an item stays unless a side has removed it.
pub(super) fn merge_sets<T: Item>(lists: Versions<&[T]>) -> MergedList<T> {
    let Versions { base, ours, theirs } = lists.map(set_of);
    merge(lists, &Sides::default(), |item| !base.contains(&item) || (ours.contains(&item) && theirs.contains(&item)))
}

/// Orders the items of either side for which `stays` holds. What only one side has follows what it followed there.
pub(super) fn merge<T: Item>(
    lists: Versions<&[T]>,
    wrappers: &Sides<Wrappers<T>>,
    stays: impl Fn(T) -> bool,
) -> MergedList<T> {
    let ours = PaddedList::new(lists.base, lists.ours, &wrappers.ours);
    let theirs = PaddedList::new(lists.base, lists.theirs, &wrappers.theirs);
    let shared = &set_of(&ours.items) & &set_of(&theirs.items);
    let orders = Versions { base: lists.base, ours: &ours.items, theirs: &theirs.items }
        .map(|list| filtered(list, |item| shared.contains(&item)));

    // A wrapped item is seen in the result as its wrapper.
    let wrapper_of: HashMap<T, T> =
        wrappers.theirs.iter().chain(&wrappers.ours).map(|(&wrapper, &inner)| (inner, wrapper)).collect();
    let seen_as = |item: T| {
        if stays(item) { Some(item) } else { wrapper_of.get(&item).copied().filter(|&wrapper| stays(wrapper)) }
    };
    // A side that has only a placeholder for an item has no opinion on that item's rank.
    let is_ranked =
        |item: T| seen_as(item).is_some() && (wrapper_of.contains_key(&item) || (ours.has(item) && theirs.has(item)));
    let ranks = orders.as_slices().map(|list| filtered(list, is_ranked));
    let we_reordered = ranks.ours != ranks.base;
    let they_reordered = ranks.theirs != ranks.base;
    let rival_orders = (we_reordered && they_reordered && ranks.ours != ranks.theirs).then(|| Sides {
        ours: ranks.ours.into_iter().filter_map(seen_as).collect(),
        theirs: ranks.theirs.into_iter().filter_map(seen_as).collect(),
    });

    let takes_their_order = !we_reordered && (they_reordered || orders.ours == orders.base);
    let order = if takes_their_order { orders.theirs } else { orders.ours };
    let mut items = with_followers(&order, [&ours, &theirs], &shared);
    items.retain(|&item| (ours.has(item) || theirs.has(item)) && stays(item));
    MergedList { items, rival_orders }
}

/// One side's list, with each item of the base that it lacks put back where it was, as a placeholder.
struct PaddedList<T> {
    items: Vec<T>,
    /// The items that aren't placeholders.
    own: HashSet<T>,
}

impl<T: Item> PaddedList<T> {
    fn new(base: &[T], side: &[T], wrappers: &Wrappers<T>) -> Self {
        let present: HashSet<T> = side.iter().chain(wrappers.values()).copied().collect();
        // By the item that they followed in the base.
        let mut missing: HashMap<Option<T>, Vec<T>> = HashMap::new();
        let mut leader = None;
        for &item in base {
            if present.contains(&item) {
                leader = Some(item);
            } else {
                missing.entry(leader).or_default().push(item);
            }
        }
        let mut items = missing.remove(&None).unwrap_or_default();
        for &item in side {
            let wrapped = wrappers.get(&item).copied();
            items.extend(wrapped);
            items.push(item);
            items.extend(missing.remove(&Some(wrapped.unwrap_or(item))).unwrap_or_default());
        }
        Self { items, own: set_of(side) }
    }

    fn has(&self, item: T) -> bool {
        self.own.contains(&item)
    }
}

/// The items that only one side has, and that come after one shared item there.
struct Followers<T> {
    /// From a side that no longer has the shared item: these take its place, so they come first.
    replacements: Vec<T>,
    additions: Vec<T>,
}

/// The `shared` items in this `order`, each followed by what follows it on only one of the `sides`.
fn with_followers<T: Item>(order: &[T], sides: [&PaddedList<T>; 2], shared: &HashSet<T>) -> Vec<T> {
    let mut followers: HashMap<Option<T>, Followers<T>> = HashMap::new();
    for side in sides {
        let mut leader = None;
        for &item in &side.items {
            if shared.contains(&item) {
                leader = Some(item);
                continue;
            }
            let group =
                followers.entry(leader).or_insert(Followers { replacements: Vec::new(), additions: Vec::new() });
            if leader.is_none_or(|leader| side.has(leader)) {
                group.additions.push(item);
            } else {
                group.replacements.push(item);
            }
        }
    }
    let mut items = Vec::new();
    for leader in std::iter::once(None).chain(order.iter().copied().map(Some)) {
        items.extend(leader);
        if let Some(group) = followers.remove(&leader) {
            items.extend(group.replacements);
            items.extend(group.additions);
        }
    }
    items
}

fn set_of<T: Item>(list: &[T]) -> HashSet<T> {
    list.iter().copied().collect()
}

fn filtered<T: Item>(list: &[T], keeps: impl Fn(T) -> bool) -> Vec<T> {
    list.iter().copied().filter(|&item| keeps(item)).collect()
}

//! Where each piece of one version's state goes in another. It is worked out once for a pair of versions.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};
use regraft_terms::expression;

use super::matching::match_nodes;
use super::ops::{AfterRemoval, CallSite};
use super::{
    Cursor, Glide, KeyIndex, Layout, Lifetime, NodeIndex, NodeName, Op, SiteIndex, Splice, Tree, children, lineage,
    match_lineages,
};

/// How many migrations a tree keeps for agents that have skipped versions.
const MAX_OTHERS: usize = 8;

pub(crate) struct Migration {
    pub from: Arc<Layout>,
    /// One for each old node.
    pub nodes: Box<[NodeMove]>,
    /// For each old field, its place among the new ones.
    pub fields: Box<[Option<usize>]>,
    /// For each old key, the new one.
    pub keys: Box<[Option<KeyIndex>]>,
    /// For each new site, the old one.
    pub sites: Box<[Option<SiteIndex>]>,
    /// The new nodes that have something of the agent's, such as a cooldown, and weren't in the old version.
    pub new_rememberers: Box<[NodeIndex]>,
    /// The old game nodes whose literal arguments have changed, each with its new site under the old literals.
    tuned_calls: Vec<(NodeIndex, Arc<CallSite>)>,
    /// Whether every node is where it was.
    pub moves_nothing: bool,
    /// Whether every key is stored where it was, with the type that it had.
    pub keeps_keys: bool,
    pub glide: Option<Glide>,
    /// Whether a site is gone and a node is new, as when a call has been inlined.
    pub may_have_inlined: bool,
    /// One for each tree that an agent has had at a site that is gone.
    pub(super) splices: Mutex<Vec<Arc<Splice>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct NodeMove {
    /// None if the node is gone.
    pub to: Option<NodeIndex>,
    /// Where the nearest surviving parent goes on from, without this node. It is idle if there is no such parent.
    pub without_it: Cursor,
    /// Whether it is a gate whose test has changed.
    pub has_new_test: bool,
}

/// The migrations that lead to one version.
#[derive(Default)]
pub(crate) struct Migrations {
    /// From the version that it replaced, which nearly every agent is on. Reading it takes no lock.
    first: OnceLock<Arc<Migration>>,
    others: Mutex<Vec<Arc<Migration>>>,
}

impl Tree {
    /// As [`Self::migration_from`], if `old` is the version that this one has replaced.
    #[inline]
    pub fn prepared_migration_from(&self, old: &Self) -> Option<&Migration> {
        self.migrations.first.get().map(AsRef::as_ref).filter(|first| Arc::ptr_eq(&first.from, &old.layout))
    }

    #[inline]
    pub fn migration_from(&self, old: &Self) -> Arc<Migration> {
        let work_out = || Arc::new(Migration::between_trees(old, self));
        let leads_from_old = |migration: &&Arc<Migration>| Arc::ptr_eq(&migration.from, &old.layout);
        if let Some(first) = Some(self.migrations.first.get_or_init(work_out)).filter(leads_from_old) {
            return first.clone();
        }
        let mut others = self.migrations.others.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = others.iter().find(leads_from_old) {
            return known.clone();
        }
        others.truncate(MAX_OTHERS - 1);
        others.insert(0, work_out());
        others[0].clone()
    }
}

impl Migration {
    pub fn between(old: &Arc<Layout>, new: &Tree) -> Self {
        let matched = match_nodes(old, new);
        let keys = match_keys(old, &new.layout);
        let new_name = |name: &str| {
            let key = keys[old.keys.iter().position(|old| **old == *name)?]?;
            Some(new.layout.keys[key as usize].clone())
        };
        let moves = matched.iter().zip(&old.nodes).zip(places_without_each(old, new, &matched));
        let nodes = moves.map(|((&to, old), without_it)| {
            let is_gate = |&to: &NodeIndex| matches!(new.nodes[to as usize].op, Op::Gate(_));
            let has_new_test = to.filter(is_gate).is_some_and(|to| !tests_alike(old, new.layout.node(to), &new_name));
            NodeMove { to, without_it, has_new_test }
        });
        let has_lost_site = old.sites.iter().any(|&site| matched[site as usize].is_none());
        let has_new_node = || matched.iter().flatten().collect::<HashSet<_>>().len() < new.nodes.len();
        Self {
            from: old.clone(),
            nodes: nodes.collect(),
            fields: match_fields(old, &new.layout, &matched),
            sites: match_sites(old, &new.layout, &matched),
            new_rememberers: new_rememberers(&new.layout, &matched),
            tuned_calls: Vec::new(),
            keeps_keys: false,
            glide: None,
            may_have_inlined: has_lost_site && has_new_node(),
            splices: Mutex::default(),
            moves_nothing: old.nodes.iter().zip(&matched).all(|(old, &to)| to == Some(old.position)),
            keys,
        }
    }

    #[cold]
    fn between_trees(old: &Tree, new: &Tree) -> Self {
        let mut migration = Self::between(&old.layout, new);
        for ((index, node), moved) in (0..).zip(old.nodes.iter()).zip(&migration.nodes) {
            let new_game = moved.to.and_then(|to| new.nodes[to as usize].op.game_node());
            if let Some((old_game, new_game)) = node.op.game_node().zip(new_game)
                && let Some(site) = new_game.site.with_literals(old_game.site.literals())
            {
                migration.tuned_calls.push((index, site));
            }
        }
        let keys = old.interface.keys.iter().zip(new.interface.keys.iter()).zip(0..);
        migration.keeps_keys = (old.key_words, old.object_count, old.chosen_tags)
            == (new.key_words, new.object_count, new.chosen_tags)
            && old.interface.keys.len() == new.interface.keys.len()
            && { keys }.all(|((old, new), index)| {
                migration.keys[index as usize] == Some(index)
                    && (&old.ty, old.source, old.offset) == (&new.ty, new.source, new.offset)
            });
        migration.glide = Glide::plan(old, new, &migration);
        migration
    }

    /// As [`Self::fields`], where each of `calls` is an old node with the new call that has taken its place. What a
    /// parent remembers of that child then goes to the call.
    pub fn fields_with_calls(
        &self,
        new: &Layout,
        calls: impl Iterator<Item = (NodeIndex, NodeIndex)>,
    ) -> Box<[Option<usize>]> {
        let mut matched: Vec<_> = self.nodes.iter().map(|moved| moved.to).collect();
        for (old, call) in calls {
            matched[old as usize] = Some(call);
        }
        match_fields(&self.from, new, &matched)
    }

    /// The old sites that the new version doesn't have.
    pub fn lost_sites(&self) -> impl Iterator<Item = SiteIndex> {
        (0..self.from.sites.len()).filter(|&site| !self.sites.contains(&Some(site)))
    }

    /// The new site of an `old` game node under its old literals, if those have changed.
    pub fn tuned_call(&self, old: NodeIndex) -> Option<&Arc<CallSite>> {
        let found = self.tuned_calls.binary_search_by_key(&old, |&(node, _)| node).ok()?;
        Some(&self.tuned_calls[found].1)
    }

    #[inline]
    pub fn node(&self, old: NodeIndex) -> NodeMove {
        self.nodes[old as usize]
    }
}

fn match_keys(old: &Layout, new: &Layout) -> Box<[Option<KeyIndex>]> {
    let [old, new] = [old, new].map(|layout| {
        let keys = layout.old_key_names.iter().zip(&layout.keys);
        keys.map(|(old_names, name)| lineage(old_names, name)).collect::<Vec<_>>()
    });
    match_lineages(&old, &new).into_iter().map(|found| Some(found? as KeyIndex)).collect()
}

fn match_fields(old: &Layout, new: &Layout, matched: &[Option<NodeIndex>]) -> Box<[Option<usize>]> {
    let by_name: HashMap<_, _> =
        new.fields.iter().map(|field| (field.node, field.child, &*field.name)).zip(0..).collect();
    let fields = old.fields.iter().map(|field| {
        let node = matched[field.node as usize]?;
        let child = match field.child {
            // The child may have been wrapped in another node.
            Some(child) => Some(new.child_towards(node, matched[child as usize]?)?),
            None => None,
        };
        let index: usize = *by_name.get(&(node, child, &*field.name))?;
        (new.fields[index].lifetime == field.lifetime).then_some(index)
    });
    fields.collect()
}

fn new_rememberers(new: &Layout, matched: &[Option<NodeIndex>]) -> Box<[NodeIndex]> {
    let kept: HashSet<_> = matched.iter().flatten().collect();
    let lasting = new.fields.iter().filter(|field| matches!(field.lifetime, Lifetime::Agent(_)));
    lasting.map(|field| field.node).filter(|node| !kept.contains(node)).collect()
}

fn match_sites(old: &Layout, new: &Layout, matched: &[Option<NodeIndex>]) -> Box<[Option<SiteIndex>]> {
    let old_sites = old.sites.iter().enumerate().rev();
    let by_node: HashMap<_, _> = old_sites.filter_map(|(site, &node)| Some((matched[node as usize]?, site))).collect();
    new.sites.iter().map(|node| by_node.get(node).copied()).collect()
}

/// [`NodeMove::without_it`] for each old node.
fn places_without_each(old: &Layout, new: &Tree, matched: &[Option<NodeIndex>]) -> Vec<Cursor> {
    // For each new node, the child that holds the last of its old nodes that the walk has come past.
    let mut last_passed = vec![None; new.nodes.len()];
    let mut places = Vec::with_capacity(matched.len());
    for (index, to) in (0..).zip(matched) {
        let Some(parent) = old.ancestors(index).find_map(|above| matched[above as usize]) else {
            places.push(Cursor::IDLE);
            continue;
        };
        let passed = &mut last_passed[parent as usize];
        places.push(place_after(new, parent, *passed));
        // An impulse's copy may be matched with its original, which stands somewhere else.
        let to = to.filter(|&to| new.layout.node(to).copy == old.node(index).copy);
        *passed = to.and_then(|to| new.layout.child_towards(parent, to)).or(*passed);
    }
    places
}

/// Where `parent` goes on from, if its running child is gone and had come after the child `passed`.
fn place_after(tree: &Tree, parent: NodeIndex, passed: Option<NodeIndex>) -> Cursor {
    let node = &tree.nodes[parent as usize];
    let Some(first) = children(&tree.nodes, parent).next() else { return Cursor::parked(parent) };
    match (node.op.after_removal(), passed) {
        (AfterRemoval::NextChild { .. }, None) => Cursor::parked(first),
        (AfterRemoval::NextChild { with_none_left }, Some(passed)) => match tree.nodes[passed as usize].end {
            next if next < node.end => Cursor::parked(next),
            _ => Cursor::after(passed, with_none_left.into()),
        },
        (AfterRemoval::AsIfFinished(outcome), _) => Cursor::after(first, outcome.into()),
        (AfterRemoval::OthersGoOn, _) => Cursor::running(parent, true),
        (AfterRemoval::StartsOver, _) => Cursor::parked(parent),
    }
}

/// Whether two gates test the same, but for spacing and the keys that have a `new_name`.
fn tests_alike(old: &NodeName, new: &NodeName, new_name: &impl Fn(&str) -> Option<Arc<str>>) -> bool {
    if old.detail == new.detail {
        return true;
    }
    let tidied = |node: &NodeName| Some(expression::parse(node.detail.as_deref()?).ok()?.to_string());
    let Some((old, new)) = tidied(old).zip(tidied(new)) else { return false };
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    let renamed = old.split_inclusive(ends_word).map(|piece| {
        let word = piece.trim_end_matches(ends_word);
        new_name(word).map_or_else(|| piece.to_owned(), |name| piece.replacen(word, &name, 1))
    });
    renamed.collect::<String>() == new
}

//! An old tree's layout with a subtree's in the place of its call, which is what inlining the call makes of the two.

use std::sync::{Arc, OnceLock, PoisonError};

use foldhash::HashSet;
use regraft_terms::{expression, inlined_id, inlined_local};

use super::{Field, KeyIndex, KeySource, Layout, Migration, NodeIndex, NodeName, ROOT, SiteIndex, Tree, Word};
use crate::base::TextHash;

/// The words in an expression that are values.
const LITERALS: [&str; 3] = ["true", "false", "none"];

pub(crate) struct Splice {
    pub layout: Arc<Layout>,
    pub nodes: Insertion,
    pub sites: Insertion,
    /// The subtree's words and keys come after the outer tree's.
    pub first_inner_word: Word,
    pub first_inner_key: KeyIndex,
    /// The first node of the new version that comes from the subtree. With none, the call hasn't been inlined.
    pub first_copied: Option<NodeIndex>,
    /// Whether each of the subtree's nodes stands there as it did in its own file.
    pub is_copied_whole: bool,
    inner: Arc<Layout>,
    new: Arc<Layout>,
    migration: OnceLock<Arc<Migration>>,
}

/// Where the subtree's items have taken the place of one of the outer tree's.
#[derive(Clone, Copy)]
pub(crate) struct Insertion {
    pub first: u32,
    pub count: u32,
}

/// Which tree an item comes from, with its index there.
pub(crate) enum Origin {
    Outer(u32),
    Inner(u32),
}

impl Insertion {
    /// Where one of the outer tree's items is now.
    pub fn of_outer(self, index: u32) -> u32 {
        if index > self.first { index + self.count - 1 } else { index }
    }

    pub fn origin(self, index: u32) -> Origin {
        match index.checked_sub(self.first) {
            None => Origin::Outer(index),
            Some(inner) if inner < self.count => Origin::Inner(inner),
            Some(_) => Origin::Outer(index + 1 - self.count),
        }
    }
}

impl Migration {
    /// The old layout, with `inner` in the place of a `site` that the `new` version lacks.
    pub fn splice(&self, site: SiteIndex, inner: &Arc<Layout>, new: &Tree) -> Arc<Splice> {
        let mut splices = self.splices.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |known: &&Arc<Splice>| known.sites.first == site as u32 && Arc::ptr_eq(&known.inner, inner);
        if let Some(known) = splices.iter().find(is_it) {
            return known.clone();
        }
        splices.push_mut(Arc::new(Splice::new(self, site, inner, new))).clone()
    }
}

impl Splice {
    /// `unspliced` leads from the outer tree alone to `new`.
    fn new(unspliced: &Migration, site: SiteIndex, inner: &Arc<Layout>, new: &Tree) -> Self {
        let outer = &*unspliced.from;
        let call = outer.sites[site];
        let mut inner_nodes = named_as_inlined(outer, call, inner, &new.layout);
        let first_copied = find_copy(&inner_nodes, unspliced, &new.layout);
        let is_copied_whole = first_copied.is_some_and(|first| has_same_shape(&inner_nodes, first, &new.layout));
        // A snapshot needn't name any node of an idle tree.
        if inner_nodes.is_empty() {
            inner_nodes.push(outer.node(call).clone());
        }
        let nodes = Insertion { first: call, count: inner_nodes.len() as u32 };
        let first_inner_word = outer.fields.iter().map(|field| field.word + 1).max().unwrap_or(0);

        let mut sites: Vec<_> = outer.sites.iter().map(|&node| nodes.of_outer(node)).collect();
        sites.splice(site..=site, inner.sites.iter().map(|node| call + node));
        let outer_fields = outer.fields.iter().map(|field| moved_field(field, 0, |node| nodes.of_outer(node)));
        let inner_fields = inner.fields.iter().map(|field| moved_field(field, first_inner_word, |node| call + node));
        let inner_keys = inner.keys.iter().map(|key| name_of_local(key, &outer.node(call).id, unspliced, new));
        let layout = Layout {
            nodes: spliced_nodes(outer, nodes, inner_nodes),
            fields: outer_fields.chain(inner_fields).collect(),
            keys: outer.keys.iter().cloned().chain(inner_keys).collect(),
            old_key_names: outer.old_key_names.iter().cloned().chain(vec![Vec::new(); inner.keys.len()]).collect(),
            sites: sites.into(),
            content: outer.content,
        };
        Self {
            layout: Arc::new(layout),
            nodes,
            sites: Insertion { first: site as u32, count: inner.sites.len() as u32 },
            first_inner_word,
            first_inner_key: outer.keys.len() as KeyIndex,
            first_copied,
            is_copied_whole,
            inner: inner.clone(),
            new: new.layout.clone(),
            migration: OnceLock::new(),
        }
    }

    pub fn migration_to(&self, tree: &Tree) -> Arc<Migration> {
        let work_out = || Arc::new(Migration::between(&self.layout, tree));
        if Arc::ptr_eq(&tree.layout, &self.new) { self.migration.get_or_init(work_out).clone() } else { work_out() }
    }
}

/// The `inner` tree's nodes, named as they are in `new` if it has them in the place of the `call`.
fn named_as_inlined(outer: &Layout, call: NodeIndex, inner: &Layout, new: &Layout) -> Vec<NodeName> {
    let call = outer.node(call);
    let new_ids: HashSet<&str> = new.nodes.iter().map(|node| &*node.id).collect();
    let others = outer.nodes.iter().filter(|node| node.id != call.id);
    let taken: HashSet<(&str, u64)> = others.map(|node| (&*node.id, node.copy)).collect();
    let has_other_ids = inner.nodes.iter().any(|node| new_ids.contains(&*inlined_id(&call.id, &node.id)));
    let mut named: Vec<NodeName> = Vec::with_capacity(inner.nodes.len());
    for node in &inner.nodes {
        let parent = named.get(node.parent as usize).unwrap_or(call);
        // Under an impulse, `NodeName::copy` goes on from the call's, as it does when the branch is compiled inline.
        let mut copy = TextHash(parent.copy);
        if node.copy != inner.node(node.parent).copy {
            copy.feed(format_args!("{}/", parent.id));
        }
        let has_other_id = has_other_ids || taken.contains(&(&*node.id, copy.0));
        let id = if has_other_id { inlined_id(&call.id, &node.id).into() } else { node.id.clone() };
        // A remap puts other keys into a gate's test, which is no reason to test it again.
        let is_its_copy = |other: &&NodeName| other.id == id && other.kind == node.kind;
        let new_detail = new.nodes.iter().find(is_its_copy).and_then(|other| other.detail.clone());
        let is_same_test =
            |test: &Arc<str>| node.detail.as_ref().is_some_and(|old| has_only_other_keys(old, test, new));
        let detail = new_detail.filter(is_same_test).or_else(|| node.detail.clone());
        named.push(NodeName { id, copy: copy.0, detail, ..node.clone() });
    }
    named
}

/// Whether a `test` in the tree `new` is the `old` one, with some of that tree's keys in the place of others.
fn has_only_other_keys(old: &str, test: &str, new: &Layout) -> bool {
    let [old, test] = [old, test].map(|text| expression::parse(text).map(|it| it.to_string()).unwrap_or_default());
    let ends_word = |character: char| !character.is_alphanumeric() && character != '_';
    let is_name = |word: &str| word.starts_with(|first: char| !first.is_ascii_digit()) && !LITERALS.contains(&word);
    let is_alike = |(old, piece): (&str, &str)| {
        let [old_word, word] = [old, piece].map(|piece| piece.trim_end_matches(ends_word));
        let is_other_key = is_name(old_word) && new.keys.iter().any(|key| **key == *word);
        old == piece || (is_other_key && old[old_word.len()..] == piece[word.len()..])
    };
    let [old, test] = [&old, &test].map(|text| text.split_inclusive(ends_word));
    old.clone().count() == test.clone().count() && old.zip(test).all(is_alike)
}

/// Whether `new` has the `inner` nodes from `first` on, each at the distance that it had from its root.
fn has_same_shape(inner: &[NodeName], first: NodeIndex, new: &Layout) -> bool {
    inner.iter().all(|node| {
        let there = new.nodes.get(first as usize + node.position as usize);
        there.is_some_and(|there| there.kind == node.kind && (there.id == node.id || there.content != 0))
    })
}

/// The first node of `new` that the outer tree didn't have, and that is one of the `inner` ones.
fn find_copy(inner: &[NodeName], unspliced: &Migration, new: &Layout) -> Option<NodeIndex> {
    let kept: HashSet<NodeIndex> = unspliced.nodes.iter().filter_map(|moved| moved.to).collect();
    let names: HashSet<_> = inner.iter().map(|node| (&node.id, &node.kind, node.copy)).collect();
    let root = inner.first()?;
    (0..new.nodes.len() as NodeIndex).filter(|index| !kept.contains(index)).find(|&index| {
        let node = new.node(index);
        // An id that was made up says nothing outside its file, but what the whole branch holds does.
        match node.content {
            0 => names.contains(&(&node.id, &node.kind, node.copy)),
            content => (content, node.copy) == (root.content, root.copy),
        }
    })
}

/// The name in `new` of a subtree's `local`, or else one that no key has.
fn name_of_local(local: &Arc<str>, call: &str, unspliced: &Migration, new: &Tree) -> Arc<str> {
    let old_name: Arc<str> = inlined_local(call, local).into();
    let new_keys = (0..).zip(new.interface.keys.iter()).filter(|(index, _)| !unspliced.keys.contains(&Some(*index)));
    let new_locals = new_keys.map(|(_, key)| key).filter(|key| key.source == KeySource::Local);
    let renamed = new_locals.clone().filter(|key| key.old_names.contains(&old_name));
    let unchanged = new_locals.filter(|key| key.name == *local || key.old_names.contains(local));
    renamed.chain(unchanged).next().map_or_else(|| old_name.clone(), |key| key.name.clone())
}

fn spliced_nodes(outer: &Layout, nodes: Insertion, mut inner: Vec<NodeName>) -> Box<[NodeName]> {
    let call = outer.node(nodes.first);
    for node in &mut inner {
        node.parent += nodes.first;
    }
    let root = &mut inner[ROOT as usize];
    root.parent = call.parent;
    let mut spliced = outer.nodes.to_vec();
    for node in &mut spliced {
        node.parent = nodes.of_outer(node.parent);
        // What the compiler has added for the call, as for its tags, now serves the subtree's root.
        if node.is_hidden() && (&node.id, node.copy) == (&call.id, call.copy) {
            node.id = root.id.clone();
        }
    }
    let first = nodes.first as usize;
    spliced.splice(first..=first, inner);
    spliced.into()
}

fn moved_field(field: &Field, first_word: Word, place: impl Fn(NodeIndex) -> NodeIndex) -> Field {
    Field { node: place(field.node), child: field.child.map(place), word: first_word + field.word, ..field.clone() }
}

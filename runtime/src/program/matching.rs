//! Finds which node of a new version each node of an old one has become.

use std::hash::Hash;

use foldhash::HashMap;

use super::{Layout, NodeIndex, NodeName, ROOT, Tree};

/// For each of the `old` nodes, the node of the same kind that it is in `new`.
pub(super) fn match_nodes(old: &Layout, new: &Tree) -> Vec<Option<NodeIndex>> {
    let mut matcher = Matcher {
        old,
        new: &new.layout,
        by_id: group_by(&new.layout, |node| Some(&*node.id)),
        found: vec![None; old.nodes.len()],
        is_taken: vec![false; new.nodes.len()],
    };
    matcher.match_stored_ids();
    matcher.match_slots(new);
    if new.layout.nodes.iter().any(has_made_up_id) {
        matcher.match_contents();
    }
    matcher.match_positions();
    matcher.match_copies();
    matcher.found
}

/// A made-up id follows from the node's place among its siblings, so it may have passed to another node.
fn has_made_up_id(node: &NodeName) -> bool {
    node.content != 0
}

type Groups<K> = HashMap<K, Vec<NodeIndex>>;

fn group_by<'a, K: Hash + Eq>(layout: &'a Layout, key: impl Fn(&'a NodeName) -> Option<K>) -> Groups<K> {
    let mut groups = Groups::default();
    for (index, node) in (0..).zip(&layout.nodes) {
        if let Some(key) = key(node) {
            groups.entry(key).or_default().push(index);
        }
    }
    groups
}

fn group<'a, K: Hash + Eq>(groups: &'a Groups<K>, key: &K) -> impl Iterator<Item = NodeIndex> + Clone + use<'a, K> {
    groups.get(key).into_iter().flatten().copied()
}

struct Matcher<'a> {
    old: &'a Layout,
    new: &'a Layout,
    by_id: Groups<&'a str>,
    /// One for each old node.
    found: Vec<Option<NodeIndex>>,
    /// One for each new node.
    is_taken: Vec<bool>,
}

impl<'a> Matcher<'a> {
    fn unmatched(&self) -> Vec<(NodeIndex, &'a NodeName)> {
        (0..).zip(&self.old.nodes).filter(|&(index, _)| self.found[index as usize].is_none()).collect()
    }

    /// The first of the `candidates` that is free, and has the kind of the `old` node.
    fn first_free(&self, old: &NodeName, candidates: impl IntoIterator<Item = NodeIndex>) -> Option<NodeIndex> {
        candidates.into_iter().find(|&new| !self.is_taken[new as usize] && self.new.node(new).kind == old.kind)
    }

    fn pair(&mut self, old: NodeIndex, new: Option<NodeIndex>) {
        if let Some(new) = new {
            self.found[old as usize] = Some(new);
            self.is_taken[new as usize] = true;
        }
    }

    fn with_same_id(&self, old: &'a NodeName) -> impl Iterator<Item = NodeIndex> + Clone {
        group(&self.by_id, &&*old.id).filter(|&new| self.new.node(new).copy == old.copy)
    }

    fn match_stored_ids(&mut self) {
        for (index, old) in self.unmatched() {
            let is_stored = |&new: &NodeIndex| !(has_made_up_id(old) && has_made_up_id(self.new.node(new)));
            self.pair(index, self.first_free(old, self.with_same_id(old).filter(is_stored)));
        }
    }

    /// A slot is also known by its name.
    fn match_slots(&mut self, tree: &Tree) {
        for &index in &self.old.sites {
            let old = self.old.node(index);
            let Some(name) = old.detail.as_ref().filter(|_| self.found[index as usize].is_none()) else { continue };
            let sites = || tree.interface.sites.iter().zip(&self.new.sites);
            let called_so = sites().filter(|(site, _)| site.slot.as_ref() == Some(name));
            let renamed = sites().filter(|(site, _)| site.old_names.contains(name));
            self.pair(index, self.first_free(old, called_so.chain(renamed).map(|(_, &node)| node)));
        }
    }

    /// Nodes that have no stored id are known by what their branches hold, and failing that by where they stand.
    fn match_contents(&mut self) {
        let by_content = group_by(self.new, |node| has_made_up_id(node).then_some(node.content));
        let is_child = |node: &NodeName| node.position != ROOT;
        let old_children = group_by(self.old, |node| is_child(node).then_some(node.parent));
        let new_children = group_by(self.new, |node| (is_child(node) && has_made_up_id(node)).then_some(node.parent));
        let new_root = Some(ROOT).filter(|&root| has_made_up_id(self.new.node(root)));
        if !self.old.nodes.is_empty() {
            self.match_siblings(std::iter::once(ROOT), new_root.into_iter(), &by_content);
        }
        // A branch that has moved is looked for last, so that it can't take the place of its like that has stayed.
        for finds_moved in [false, true] {
            for (index, old) in (0..).zip(&self.old.nodes) {
                if finds_moved && self.found[index as usize].is_none() {
                    self.pair(index, self.first_free(old, group(&by_content, &old.content)));
                }
                if let Some(new) = self.found[index as usize] {
                    self.match_siblings(group(&old_children, &index), group(&new_children, &new), &by_content);
                }
            }
        }
        // What is left has both moved and changed. It is known by a child that it still has.
        for (index, old) in (0..self.old.nodes.len() as NodeIndex).zip(&self.old.nodes).rev() {
            if self.found[old.parent as usize].is_none() {
                let new_parent = self.found[index as usize].and_then(|new| self.new.parent(new));
                let new_parent = new_parent.filter(|&parent| has_made_up_id(self.new.node(parent)));
                self.pair(old.parent, self.first_free(self.old.node(old.parent), new_parent));
            }
        }
    }

    fn match_siblings(
        &mut self,
        olds: impl Iterator<Item = NodeIndex> + Clone,
        news: impl Iterator<Item = NodeIndex> + Clone,
        by_content: &Groups<u64>,
    ) {
        let parent = news.clone().next().map(|first| self.new.parent(first));
        let without_ids: Vec<_> = olds.clone().filter(|&old| has_made_up_id(self.old.node(old))).collect();
        self.match_unchanged_ends(&without_ids, &news.clone().collect::<Vec<_>>());
        for must_be_unchanged in [true, false] {
            for index in olds.clone() {
                let old = self.old.node(index);
                let may_have_moved = || self.first_free(old, group(by_content, &old.content)).is_some();
                if self.found[index as usize].is_some() || (!must_be_unchanged && may_have_moved()) {
                    continue;
                }
                let with_same_id = self.with_same_id(old).filter(|&new| Some(self.new.parent(new)) == parent);
                let fits = |&new: &NodeIndex| !must_be_unchanged || self.new.node(new).content == old.content;
                self.pair(index, self.first_free(old, with_same_id.chain(news.clone()).filter(fits)));
            }
        }
    }

    /// Pairs the unchanged siblings from either end up to one that has no like, so that of two alike, the one that stays
    /// is known. A snapshot may leave siblings out, so only reaching such a one shows that the two rows are in step.
    fn match_unchanged_ends(&mut self, olds: &[NodeIndex], news: &[NodeIndex]) {
        let (old, new) = (self.old, self.new);
        let is_unchanged = |&(&from, &to): &(&NodeIndex, &NodeIndex)| old.node(from).content == new.node(to).content;
        let has_no_like = |&(_, &to): &(&NodeIndex, &NodeIndex)| {
            news.iter().all(|&other| other == to || new.node(other).content != new.node(to).content)
        };
        let from_start: Vec<_> = olds.iter().zip(news).take_while(is_unchanged).collect();
        let from_end = olds.iter().rev().zip(news.iter().rev()).take_while(is_unchanged).collect();
        for pairs in [from_start, from_end] {
            let count = pairs.iter().rposition(has_no_like).map_or(0, |last| last + 1);
            for (&from, &to) in pairs.into_iter().take(count) {
                if self.found[from as usize].is_none() {
                    self.pair(from, self.first_free(old.node(from), [to]));
                }
            }
        }
    }

    /// Where nothing but ids has changed, each node is the one in its position.
    fn match_positions(&mut self) {
        if self.old.content != self.new.content {
            return;
        }
        for (index, old) in self.unmatched() {
            let in_range = Some(old.position).filter(|&position| (position as usize) < self.new.nodes.len());
            self.pair(index, self.first_free(old, in_range));
        }
    }

    /// What ran under an impulse that is gone goes on where it stands in the file.
    fn match_copies(&mut self) {
        for (index, old) in self.unmatched().into_iter().filter(|(_, old)| old.copy != 0) {
            let is_original = |&new: &NodeIndex| self.new.node(new).copy == 0 && self.new.node(new).kind == old.kind;
            self.found[index as usize] = group(&self.by_id, &&*old.id).find(is_original);
        }
    }
}

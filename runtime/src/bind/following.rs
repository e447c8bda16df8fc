//! Finds what a tree of an earlier version has become in this library.

use std::sync::Arc;

use super::{BoundTree, Library};

/// A tree, as an agent or a snapshot remembers it.
#[derive(Clone, Copy)]
pub(crate) struct KnownTree<'a> {
    pub name: &'a Arc<str>,
    /// See [`Interface::content`](crate::program::Interface::content).
    pub content: u64,
}

impl Library {
    /// What the tree that has or had this `name` is called.
    pub fn present_name(&self, name: &str) -> Option<&Arc<str>> {
        self.own_name(name).or_else(|| self.source.renamed_tree(name))
    }

    /// As [`Self::present_name`], but a file that has moved with no record of it is found by its content.
    pub fn follow(&self, known: KnownTree) -> Option<&Arc<str>> {
        let has_content = |name: &str| self.has_content(name, known.content);
        self.present_name(known.name).or_else(|| self.moved_tree(known.name, has_content))
    }

    /// As [`Self::follow`] in a running game, which knows that a twin that was there all along isn't the moved file.
    pub fn follow_running(&self, known: KnownTree) -> Option<&Arc<str>> {
        let is_moved = |name: &str| self.source.is_newcomer(name) && self.has_content(name, known.content);
        self.present_name(known.name).or_else(|| self.moved_tree(known.name, is_moved))
    }

    fn has_content(&self, name: &str, content: u64) -> bool {
        self.sound_interface(name).is_some_and(|tree| tree.content == content)
    }

    /// The one tree that `is_alike`, or among several, the one whose file is called as the `old` one was.
    pub fn moved_tree(&self, old: &str, is_alike: impl Fn(&str) -> bool) -> Option<&Arc<str>> {
        let mut alike: Vec<_> = self.names().filter(|name| is_alike(name)).collect();
        if alike.len() > 1 {
            alike.retain(|name| name.rsplit('/').next() == old.rsplit('/').next());
        }
        alike.pop().filter(|_| alike.is_empty())
    }

    /// Whether `bound` is a version of the `known` tree. The old file of a renamed one may not be gone yet.
    #[inline]
    pub fn is_version_of(&self, bound: &BoundTree, known: KnownTree) -> bool {
        let name = bound.name();
        Arc::ptr_eq(name, known.name)
            || self.follow(known) == Some(name)
            || self.source.renamed_tree(known.name) == Some(name)
            || bound.tree.interface.content == known.content
    }
}

//! Finds the trees that have been renamed or moved, by the names that they had.

use std::collections::HashMap;
use std::sync::Arc;

use regraft_formats::{Sources, respelt};

#[derive(Default)]
pub(super) struct OldTreeNames {
    /// The present name for each old one.
    present: HashMap<String, Arc<str>>,
    /// The trees that were added last. A moved file may arrive a moment before its old path is seen to be gone.
    newcomers: Vec<String>,
}

impl OldTreeNames {
    /// `previous` is the version that this one replaces in a running game.
    pub fn new(sources: &Sources, previous: Option<(&Self, &Sources)>) -> Self {
        let mut this = Self::default();
        for name in sources.tree_names() {
            for old in sources.tree(name).into_iter().flat_map(|tree| &tree.renamed.from) {
                this.present.entry(respelt(old)).or_insert_with(|| name.into());
            }
        }
        if let Some((earlier, earlier_sources)) = previous {
            this.find_moves(sources, earlier, earlier_sources);
        }
        this
    }

    fn find_moves(&mut self, sources: &Sources, earlier: &Self, earlier_sources: &Sources) {
        let added = sources.tree_names().filter(|name| earlier_sources.tree(name).is_none());
        self.newcomers = added.map(str::to_owned).collect();
        if self.newcomers.is_empty() {
            self.newcomers.clone_from(&earlier.newcomers);
        }
        for gone in earlier_sources.tree_names().filter(|name| sources.tree(name).is_none()) {
            let Some(tree) = earlier_sources.tree(gone) else { continue };
            let file_name = |name: &str| name.rsplit('/').next().map(str::to_owned);
            let alike =
                sources.tree_names().filter(|name| sources.tree(name).is_some_and(|other| other.root == tree.root));
            let likeliest = alike.min_by_key(|name| {
                (!self.newcomers.iter().any(|newcomer| newcomer == name), file_name(name) != file_name(gone))
            });
            if let Some(name) = likeliest {
                self.present.entry(gone.to_owned()).or_insert_with(|| name.into());
            }
        }
        for (old, name) in &earlier.present {
            let present = if sources.tree(name).is_some() { Some(name) } else { self.present.get(&**name) };
            if let Some(present) = present.cloned() {
                self.present.entry(old.clone()).or_insert(present);
            }
        }
    }

    pub fn present_name(&self, old: &str) -> Option<&Arc<str>> {
        self.present.get(old)
    }
}

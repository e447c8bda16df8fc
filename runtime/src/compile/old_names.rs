//! Finds the trees that have been renamed or moved, by the names that they had.

use std::collections::HashMap;
use std::sync::Arc;

use regraft_formats::{Problem, Sources, respelt, tree_file};

#[derive(Default)]
pub(super) struct OldTreeNames {
    /// The present name for each old one.
    pub present: HashMap<String, Arc<str>>,
    /// The trees that were added last. A moved file may arrive a moment before its old path is seen to be gone.
    newcomers: Vec<String>,
}

impl OldTreeNames {
    /// `previous` is the version that this one replaces in a running game.
    pub fn new(sources: &Sources, previous: Option<(&Self, &Sources)>) -> Self {
        // A copy of a renamed file makes the same claims. In a running game, the one that came first keeps them.
        let known = previous.into_iter().flat_map(|(earlier, _)| &earlier.present);
        let still_there = known.filter(|(_, name)| sources.tree(name).is_some());
        let present = still_there.map(|(old, name)| (old.clone(), name.clone())).collect();
        let mut this = Self { present, newcomers: Vec::new() };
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
            let alike = self.newcomers.iter().filter(|name| sources.tree(name) == Some(tree));
            if let Some(name) = alike.min_by_key(|name| file_name(name) != file_name(gone)) {
                self.present.entry(gone.to_owned()).or_insert_with(|| name.as_str().into());
            }
        }
        for (old, name) in &earlier.present {
            let present = if sources.tree(name).is_some() { Some(name) } else { self.present.get(&**name) };
            if let Some(present) = present.cloned() {
                self.present.entry(old.clone()).or_insert(present);
            }
        }
    }

    pub fn is_newcomer(&self, name: &str) -> bool {
        self.newcomers.iter().any(|newcomer| newcomer == name)
    }

    pub fn present_name(&self, old: &str) -> Option<&Arc<str>> {
        self.present.get(old)
    }
}

/// Warns of each old name that doesn't lead to one tree alone, so that a saved game could load into the wrong one.
pub(super) fn disputed_names(sources: &Sources) -> Vec<Problem> {
    let mut first_claims = HashMap::new();
    let mut problems = Vec::new();
    for name in sources.tree_names() {
        for old in sources.tree(name).into_iter().flat_map(|tree| &tree.renamed.from) {
            let first = *first_claims.entry(respelt(old)).or_insert(name);
            if first != name {
                let problem = Problem::warning(&tree_file(name), format!("`{first}` was also renamed from `{old}`"));
                problems.push(problem.in_field(&["renamed"]).with_fix("remove `from` from the one that is a copy"));
            }
        }
    }
    problems
}

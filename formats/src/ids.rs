//! Node ids: fresh ones for new nodes, and made-up ones for files that were typed without them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use regraft_terms::{id_seed, roll_id};

use crate::{Dice, Node, TreeDoc};

/// A random id, long enough that nodes added on two git branches don't collide.
pub fn new_id() -> String {
    roll_id(&mut Dice::new(fastrand::u64(..)))
}

/// Gives an id to each node that has none, or that repeats an earlier node's. Gives those ids.
///
/// The id follows from the node's parent, kind and name, so that a game and the editor agree on it, and so do two
/// branches that are merged before anyone has saved it.
pub(crate) fn fill_in(tree: &mut TreeDoc) -> BTreeSet<String> {
    let taken: HashSet<&str> = tree.nodes().map(|node| node.id.as_str()).collect();
    if !taken.contains("") && taken.len() == tree.nodes().count() {
        return BTreeSet::new();
    }
    let mut filler = IdFiller { taken: taken.into_iter().map(str::to_owned).collect(), ..IdFiller::default() };
    for top in tree.tops_mut() {
        filler.fill_branch(top, "");
    }
    filler.made_up
}

#[derive(Default)]
struct IdFiller {
    /// Every id in the file, and those made up so far.
    taken: HashSet<String>,
    made_up: BTreeSet<String>,
    /// The file's ids that the walk has come past.
    visited: HashSet<String>,
    /// Siblings with one kind and name have one seed, and take its ids in turn.
    dice_by_seed: HashMap<u64, Dice>,
}

impl IdFiller {
    fn fill_branch(&mut self, node: &mut Arc<Node>, parent_id: &str) {
        let node = Arc::make_mut(node);
        if node.id.is_empty() || !self.visited.insert(node.id.clone()) {
            node.id = self.unused_id(id_seed(&[parent_id, &node.kind, &node.name]));
            self.made_up.insert(node.id.clone());
        }
        for child in &mut node.children {
            self.fill_branch(child, &node.id);
        }
    }

    fn unused_id(&mut self, seed: u64) -> String {
        let dice = self.dice_by_seed.entry(seed).or_insert(Dice::new(seed));
        loop {
            let id = roll_id(dice);
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}

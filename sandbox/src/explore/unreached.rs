//! Sums up, over all NPCs, which nodes have never run.

use super::player::Player;
use super::{Atlas, Fault, Finding};

/// One of each for every node in the atlas.
pub(super) struct Unreached {
    is_entered: Vec<bool>,
    /// Whether some search that could have come to it hasn't tried everything.
    is_in_doubt: Vec<bool>,
}

impl Unreached {
    pub fn new(atlas: &Atlas) -> Self {
        Self { is_entered: vec![false; atlas.places.len()], is_in_doubt: vec![false; atlas.places.len()] }
    }

    /// Takes in one search. `vague_choosers` are the nodes that might choose otherwise, with values that weren't tried.
    pub fn add(&mut self, player: &Player, is_entered: &[bool], is_sure: bool, vague_choosers: &[usize]) {
        let atlas = &player.project.atlas;
        for (node, place) in atlas.places.iter().enumerate() {
            self.is_entered[node] |= is_entered[node];
            self.is_in_doubt[node] |= !is_sure && player.surveys.iter().any(|survey| survey.trees.contains(place.tree));
        }
        for &chooser in vague_choosers {
            for node in atlas.branch(chooser) {
                self.is_in_doubt[node] = true;
            }
        }
    }

    /// One for the top of each branch that hasn't run. A whole tree that hasn't is told of by the node that names it.
    pub fn findings(&self, atlas: &Atlas) -> Vec<Finding> {
        // An impulse enters a branch without entering the nodes above it.
        let has_run = |top: usize| self.is_entered[atlas.branch(top)].contains(&true);
        let is_top =
            |&node: &usize| !self.is_entered[node] && atlas.places[node].parent.is_some_and(has_run) && !has_run(node);
        let finding = |node: usize| Finding {
            fault: if self.is_in_doubt[node] { Fault::NotReached } else { Fault::NeverRuns },
            node: atlas.address(node),
            witness: None,
        };
        (0..atlas.places.len()).filter(is_top).map(finding).collect()
    }
}

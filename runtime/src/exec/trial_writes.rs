//! The writes that an outlook makes to see where they lead, and takes back. Nobody hears of them.

use crate::base::Value;
use crate::program::KeyIndex;
use crate::state::Scope;

#[derive(Default)]
pub(super) struct TrialWrites {
    /// How many subtrees in from the outlook's own tree it is looking.
    depth: i32,
    overwritten: Vec<Overwritten>,
}

struct Overwritten {
    /// The depth of the tree that stores the key. One around the outlook's own has a negative depth.
    depth: i32,
    /// As that tree knows it.
    key: KeyIndex,
    value: Value,
}

impl TrialWrites {
    pub fn write(&mut self, scope: &Scope, key: KeyIndex, value: Value) {
        let address = &scope.bound.addresses[key as usize];
        let depth = self.depth - i32::from(address.levels_out);
        self.overwritten.push(Overwritten { depth, key: address.key, value: scope.read(key, &mut 0) });
        scope.store(key, value);
    }

    pub fn is_empty(&self) -> bool {
        self.overwritten.is_empty()
    }

    pub fn enter_tree(&mut self) {
        self.depth += 1;
    }

    /// Takes back the writes to the keys that `scope` stores.
    pub fn leave_tree(&mut self, scope: &Scope) {
        for old in self.overwritten.iter().rev().filter(|old| old.depth == self.depth) {
            scope.store(old.key, old.value.clone());
        }
        self.overwritten.retain(|old| old.depth != self.depth);
        self.depth -= 1;
    }

    /// Takes back the rest, given the outlook's own tree.
    pub fn take_back(mut self, scope: &Scope) {
        for scope in std::iter::successors(Some(scope), |scope| scope.outer.instance()) {
            self.leave_tree(scope);
        }
    }
}

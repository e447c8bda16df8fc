//! Decides which keys each tree has, and which of them are its contract.

use indexmap::IndexMap;

use super::names::KeyNames;
use super::types::{Inference, Typed};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct KeyUse {
    pub is_written: bool,
    /// Whether some caller supplies it.
    pub is_outer: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    pub is_main: bool,
    pub keys: IndexMap<String, KeyUse>,
}

pub(super) struct Call {
    pub caller: usize,
    pub callee: usize,
    pub shares_keys: bool,
    /// The caller's key for each of the callee's, or none for one that is given a literal.
    pub bound: IndexMap<String, Option<String>>,
}

/// Completes each call's bindings, and gives every tree the keys that pass through it.
pub(super) fn spread(scopes: &mut [Scope], calls: &mut [Call], names: &mut KeyNames, inference: &mut Inference) {
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for call in calls.iter_mut() {
            for (inner, used) in scopes[call.callee].keys.clone() {
                let foreign = names.foreign(&inner).to_owned();
                // A leading `_` keeps a key out of auto-remapping.
                let is_shared = foreign.starts_with('@') || (call.shares_keys && !foreign.starts_with('_'));
                if is_shared && !call.bound.contains_key(&inner) {
                    call.bound.insert(inner.clone(), Some(names.of(&foreign, scopes[call.caller].is_main)));
                }
                let Some(outer) = call.bound.get(&inner) else { continue };
                scopes[call.callee].keys[&inner].is_outer = true;
                let Some(outer) = outer else { continue };
                let keys = &mut scopes[call.caller].keys;
                is_settled &= keys.get(outer).is_some_and(|known| known.is_written || !used.is_written);
                keys.entry(outer.clone()).or_default().is_written |= used.is_written;
                let ends = [(call.caller, outer.clone()), (call.callee, inner)];
                let [outer, inner] = ends.map(|(tree, key)| inference.class(Typed::Key(tree, key)));
                inference.join(outer, inner);
            }
        }
    }
}

//! Decides which keys each tree has, and which of them are its contract.

use indexmap::IndexMap;

use super::names::KeyNames;
use super::types::{Inference, Typed};

#[derive(Clone, Copy, Default)]
pub(super) struct KeyUse {
    pub is_written: bool,
    /// Whether some caller supplies it.
    pub is_outer: bool,
}

/// One tree's keys.
#[derive(Default)]
pub(super) struct Scope {
    pub is_main: bool,
    pub keys: IndexMap<String, KeyUse>,
}

/// A subtree call, with the indices of its two trees.
pub(super) struct Call {
    pub caller: usize,
    pub callee: usize,
    pub shares_keys: bool,
    /// The caller's key for each of the callee's, or none for one that is given a literal.
    pub bound: IndexMap<String, Option<String>>,
}

/// Completes each call's bindings, and gives every tree the keys that pass through it.
pub(super) fn spread(scopes: &mut [Scope], calls: &mut [Call], names: &mut KeyNames, inference: &mut Inference) {
    let mut has_changed = true;
    while has_changed {
        has_changed = false;
        for call in calls.iter_mut() {
            has_changed |= pass_keys_up(call, scopes, names, inference);
        }
    }
}

/// Gives the caller the keys that the callee takes from it. Says whether that changed the caller's keys.
fn pass_keys_up(call: &mut Call, scopes: &mut [Scope], names: &mut KeyNames, inference: &mut Inference) -> bool {
    let mut has_changed = false;
    for (inner, used) in scopes[call.callee].keys.clone() {
        let foreign = names.foreign_name(&inner).to_owned();
        // A leading `_` keeps a key out of auto-remapping.
        let is_shared = foreign.starts_with('@') || (call.shares_keys && !foreign.starts_with('_'));
        if is_shared && !call.bound.contains_key(&inner) {
            call.bound.insert(inner.clone(), Some(names.our_name(&foreign, scopes[call.caller].is_main)));
        }
        let Some(outer) = call.bound.get(&inner) else { continue };
        scopes[call.callee].keys[&inner].is_outer = true;
        let Some(outer) = outer else { continue };

        let callers_keys = &mut scopes[call.caller].keys;
        has_changed |= callers_keys.get(outer).is_none_or(|known| used.is_written && !known.is_written);
        callers_keys.entry(outer.clone()).or_default().is_written |= used.is_written;
        let outer_class = inference.class(Typed::Key(call.caller, outer.clone()));
        let inner_class = inference.class(Typed::Key(call.callee, inner));
        inference.join(outer_class, inner_class);
    }
    has_changed
}

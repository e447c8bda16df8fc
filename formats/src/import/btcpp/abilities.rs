//! What a branch can do when it runs. Its parent needs to know that before it is converted.

use std::collections::HashMap;

use super::conditions::{AFTERWARDS, AT_START};
use super::convert::{argument, is_on, key_argument};
use super::{Element, Models, id_of, is_call};
use crate::Arg;
use crate::import::script;

/// The nodes that have the whole tree ticked again between two steps that finish at once.
pub(super) const WAKERS: [&str; 6] =
    ["Repeat", "RetryUntilSuccessful", "SequenceWithMemory", "SequenceStar", "AsyncSequence", "AsyncFallback"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Abilities {
    pub can_be_skipped: bool,
    /// Whether it can answer Running.
    pub takes_time: bool,
    /// Whether one of the [`WAKERS`] is in it.
    pub wakes: bool,
    pub writes_keys: bool,
    /// Whether it acts otherwise after a skip until its parent resets it. A node whose children were skipped is left
    /// marked as running, so it keeps its count or its timer, and doesn't look at its pre-conditions.
    pub needs_reset: bool,
}

impl Abilities {
    fn or(self, other: Self) -> Self {
        Self {
            can_be_skipped: self.can_be_skipped || other.can_be_skipped,
            takes_time: self.takes_time || other.takes_time,
            wakes: self.wakes || other.wakes,
            writes_keys: self.writes_keys || other.writes_keys,
            needs_reset: self.needs_reset || other.needs_reset,
        }
    }
}

impl Models<'_> {
    /// Works out each tree's abilities, which include those of the trees that it calls.
    pub fn study_trees(&mut self) {
        let mut callers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, tree) in self.trees.iter().enumerate() {
            for id in tree.descendants().filter(|element| is_call(element)).filter_map(|call| call.get("ID")) {
                callers.entry(id).or_default().push(index);
            }
        }
        let mut due: Vec<usize> = (0..self.trees.len()).collect();
        while let Some(index) = due.pop() {
            let tree = self.trees[index];
            let (Some(id), Some(top)) = (tree.get("ID"), super::tops(tree).next()) else { continue };
            let known = self.abilities.get(id).copied().unwrap_or_default();
            let found = self.abilities_of(top).or(known);
            if found != known {
                self.abilities.insert(id, found);
                due.extend(callers.get(id).into_iter().flatten());
            }
        }
        self.called = callers.into_keys().collect();
    }

    pub(super) fn abilities_of(&self, element: &Element) -> Abilities {
        let mut found = self.abilities_inside(element);
        found.needs_reset |= found.can_be_skipped && element.has_any(&AT_START);
        found.can_be_skipped |= element.has_any(&["_skipIf", "_while"]);
        found
    }

    /// Those of the node itself and its children, without its pre-conditions.
    pub(super) fn abilities_inside(&self, element: &Element) -> Abilities {
        let id = id_of(element);
        let writes_keys = !self.keys_written_by(element).is_empty();
        if is_call(element) {
            let tree = element.get("ID").and_then(|tree| self.abilities.get(tree)).copied().unwrap_or_default();
            return tree.or(Abilities { writes_keys, ..Abilities::default() });
        }
        let children: Vec<Abilities> = element.children.iter().map(|child| self.abilities_of(child)).collect();
        let below = children.iter().copied().fold(Abilities::default(), Abilities::or);
        let are_skipped = |children: &[Abilities]| !children.is_empty() && children.iter().all(|it| it.can_be_skipped);
        let is_built_in = super::built_in::is_built_in(id, true);
        let can_be_skipped = match id {
            "RunOnce" => below.can_be_skipped || element.get("then_skip").is_none_or(is_on),
            "Precondition" => below.can_be_skipped || element.get("else") == Some("SKIPPED"),
            "IfThenElse" | "WhileDoElse" => children.iter().skip(1).any(|child| child.can_be_skipped),
            "TryCatch" => children.split_last().is_some_and(|(_, tried)| are_skipped(tried)),
            "KeepRunningUntilFailure" => false,
            _ if id.starts_with("Switch") => is_built_in && below.can_be_skipped,
            _ => is_built_in && are_skipped(&children),
        };
        let takes_time = match id {
            "Sleep" | "Delay" | "KeepRunningUntilFailure" | "WaitValueUpdate" => true,
            "Precondition" => element.get("else") == Some("RUNNING"),
            "Parallel" => below.can_be_skipped,
            _ => !is_built_in && element.tag != "Condition" && !self.conditions.contains(id),
        };
        let needs_reset = match id {
            "Repeat" | "RetryUntilSuccessful" | "Delay" | "Timeout" => can_be_skipped,
            "Inverter" | "ForceSuccess" | "ForceFailure" | "RunOnce" | "Precondition" => below.needs_reset,
            _ => below.needs_reset && (id.starts_with("Switch") || id.starts_with("Parallel")),
        };
        Abilities {
            can_be_skipped,
            takes_time: takes_time || below.takes_time,
            wakes: below.wakes || WAKERS.contains(&id),
            writes_keys: writes_keys || below.writes_keys,
            needs_reset,
        }
    }

    /// Whether running this branch may change what `test` gives.
    pub(super) fn may_change(&self, branch: &Element, test: &str) -> bool {
        let read = script::words(test);
        let is_read = |key: &String| read.iter().any(|name| name.trim_matches('@') == key.trim_matches('@'));
        branch.descendants().any(|element| {
            let calls_a_writer = is_call(element) && self.abilities_inside(element).writes_keys;
            calls_a_writer || self.keys_written_by(element).iter().any(is_read)
        })
    }

    /// The keys that this one element may write, through its scripts and its ports.
    fn keys_written_by(&self, element: &Element) -> Vec<String> {
        let id = id_of(element);
        let code = element.get("code").filter(|_| id == "Script");
        let scripts = AFTERWARDS.iter().filter_map(|name| element.get(name)).chain(code);
        let assignments = scripts.flat_map(script::statements).filter_map(script::assignment);
        let mut keys: Vec<String> = assignments.map(|(key, _)| key.to_owned()).collect();
        if id == "SetBlackboard" {
            keys.extend(element.get("output_key").map(|key| key_argument("output_key", key)));
        }
        if is_call(element) || super::built_in::is_built_in(id, true) {
            return keys;
        }
        for (port, text) in &element.attributes {
            let model = self.ports.get(id).into_iter().flatten().find(|model| model.get("name") == Some(port));
            match (model.map(|model| model.tag.as_str()), argument(port, text)) {
                (Some("input_port"), _) => {}
                (_, Arg::Key(key)) => keys.push(key),
                (Some("output_port"), _) => keys.push(key_argument(port, text)),
                _ => {}
            }
        }
        keys
    }
}

//! Tells the `log` crate of a game's mistakes, whether or not anybody listens to the agent.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::{NodeRef, TextHash};

/// How many faults are told apart. Any more are counted as one.
const MAX_DISTINCT: usize = 1024;

/// Logs a fault the first time that it happens, and again the tenth, the hundredth and so on.
#[cold]
pub fn log_fault(node: Option<&NodeRef>, message: &str) {
    static COUNTS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());
    if !log::log_enabled!(target: "regraft", log::Level::Warn) {
        return;
    }
    let place = node.map(|node| format!("node {} of `{}`: ", node.id, node.tree)).unwrap_or_default();
    // With other numbers in its message, it is still the same mistake.
    let mut fault = TextHash::default();
    fault.feed(format_args!("{place}{}", message.replace(|letter: char| letter.is_ascii_digit(), "")));

    let mut counts = COUNTS.lock().unwrap_or_else(PoisonError::into_inner);
    let has_room = counts.len() < MAX_DISTINCT || counts.contains_key(&fault.0);
    let count = *counts.entry(if has_room { fault.0 } else { 0 }).and_modify(|count| *count += 1).or_insert(1);
    drop(counts);
    if count == 1 {
        log::warn!(target: "regraft", "{place}{message}");
    } else if count == 10_u64.pow(count.ilog10()) {
        log::warn!(target: "regraft", "{place}{message} ({count} times so far)");
    }
}

//! What exploring has found, and how far it has got, in words.

use super::Part;
use super::answer::code;
use super::intent_words::{intent_text, node};
use super::sentence::{Render, say};
use crate::explore::{Extent, Fault, Finding, Search};

/// A finding as one line.
pub fn finding_text(finding: &Finding, render: Render) -> String {
    let subject = node(&finding.node);
    render(&match &finding.fault {
        Fault::Stuck => say("Stuck in {0}: nothing that the game does can move it on", [subject]),
        Fault::FlipFlop(other) => say("{0} and {1} keep aborting each other", [subject, node(other)]),
        Fault::NeverRuns => say("{0} never runs: no input reaches it", [subject]),
        Fault::NotReached => say("{0} was not reached, but the search couldn't try everything", [subject]),
        Fault::Breaks(intent) => say("A run breaks the test “{0}”", [code(&intent_text(intent, render))]),
    })
}

/// What one search was about, and whether it was complete.
pub fn search_text(search: &Search, render: Render) -> String {
    let states = Part::Text(search.states.to_string());
    let extent = render(&match &search.extent {
        Extent::Complete => say("complete, with {0} states", [states]),
        Extent::AllButTimings => say("complete but for some combinations of timers, with {0} states", [states]),
        Extent::Found => say("broken after {0} states", [states]),
        Extent::OutOfTicks => say("cut short at the limit on ticks, with {0} states", [states]),
        Extent::OutOfStates => say("cut short at the limit of {0} states", [states]),
        Extent::OutOfChoices => say("cut short where one tick had too many choices, with {0} states", [states]),
        Extent::Stopped => say("stopped after {0} states", [states]),
        Extent::NeedsScene => say("left out, since it is about one scene or one run", []),
        Extent::Broken(problem) => say("left out: {0}", [Part::Text(problem.message.clone())]),
    });
    let subject = match &search.intent {
        Some(intent) => format!("{} · {}", search.npc, intent_text(intent, render)),
        None => search.npc.clone(),
    };
    format!("{subject}: {extent}")
}

//! Intents, and how they failed, in words.

use regraft::{NodeRef, Value};
use regraft_formats::{Intent, NodeAddress, Sign};

use super::answer::code;
use super::sentence::{Render, say};
use super::{Part, Sentence};
use crate::{Breach, Shortfall};

pub(super) fn node(address: &NodeAddress) -> Part {
    Part::Node(NodeRef { tree: address.tree.as_str().into(), mount: "".into(), id: address.node.as_str().into() })
}

fn count(number: impl ToString) -> Part {
    Part::Text(number.to_string())
}

/// A sign as a clause, such as "Engage runs".
pub fn sign_sentence(sign: &Sign) -> Sentence {
    match sign {
        Sign::Runs(address) => say("{0} runs", [node(address)]),
        Sign::Succeeds(address) => say("{0} succeeds", [node(address)]),
        Sign::Fails(address) => say("{0} fails", [node(address)]),
        Sign::Aborted(address) => say("{0} is aborted", [node(address)]),
        Sign::When(condition) => say("{0}", [code(condition)]),
        Sign::Event(event) => say("it gets {0}", [code(event)]),
        Sign::Sees(thing) => say("it sees {0}", [code(thing)]),
    }
}

/// An intent as one line, such as "Engage runs within 1 s after it sees player".
pub fn intent_text(intent: &Intent, render: Render) -> String {
    let clause = |sign: &Sign| Part::Code(render(&sign_sentence(sign)));
    let rule = match intent {
        Intent::Within { seconds, of, then, .. } => {
            let seconds = Part::Value(Value::Float(*seconds));
            match of {
                Some(of) => say("{0} within {1} s after {2}", [clause(then), seconds, clause(of)]),
                None => say("{0} within the first {1} s", [clause(then), seconds]),
            }
        }
        Intent::Never { what, during: None, .. } => say("Never: {0}", [clause(what)]),
        Intent::Never { what, during: Some(during), .. } => say("Never: {0} while {1}", [clause(what), clause(during)]),
        Intent::InOrder { steps, .. } => {
            let steps: Vec<String> = steps.iter().map(|step| render(&sign_sentence(step))).collect();
            say("In this order: {0}", [code(&steps.join(", "))])
        }
        Intent::AtMost { count: most, what } => {
            return render(&say("At most {0} at once: {1}", [count(most), clause(what)]));
        }
    };
    let rule = match intent {
        Intent::Never { longer_than: Some(seconds), .. } => {
            render(&say("{0}, for more than {1} s", [Part::Code(render(&rule)), Part::Value(Value::Float(*seconds))]))
        }
        _ => render(&rule),
    };
    match intent.npc() {
        None => rule,
        Some(Intent::EVERY_NPC) => render(&say("{0}, for every NPC", [code(&rule)])),
        Some(npc) => render(&say("{0}, for {1}", [code(&rule), code(npc)])),
    }
}

/// What happened instead.
pub fn breach_text(breach: &Breach, render: Render) -> String {
    let clause = |sign: Option<&&Sign>| Part::Code(sign.map(|sign| render(&sign_sentence(sign))).unwrap_or_default());
    let signs = breach.intent.signs();
    render(&match &breach.shortfall {
        Shortfall::Late(since) => say("the time began at {0}, and has run out", [Part::Tick(*since)]),
        Shortfall::Happened => say("it happened", []),
        Shortfall::Missing(step) => say("step {0} never came: {1}", [count(step + 1), clause(signs.get(*step))]),
        Shortfall::TooMany(npcs) => say("it was so for {0}", [code(&npcs.join(", "))]),
        Shortfall::Untried => say("no run put it to the test", []),
    })
}

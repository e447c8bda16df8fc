//! How a replay differs from its recording, in words.

use regraft::Status;
use regraft::tapping::Reply;

use super::answer::{code, link};
use super::sentence::{Render, say};
use super::{Part, Sentence};
use crate::Deed;

/// What an NPC does, as a line such as "aborts Patrol, starts Flee".
pub fn deeds_text(deeds: &[Deed], render: Render) -> String {
    if deeds.is_empty() {
        return render(&say("does nothing of the kind", []));
    }
    deeds.iter().map(|deed| render(&deed_sentence(deed, render))).collect::<Vec<_>>().join(", ")
}

fn deed_sentence(deed: &Deed, render: Render) -> Sentence {
    match deed {
        Deed::Calls(call) => {
            let node = link(&call.node);
            let mut sentence = match call.reply {
                Reply::Aborted => say("aborts {0}", [node]),
                _ if call.is_first => say("starts {0}", [node]),
                _ => say("goes on with {0}", [node]),
            };
            for (name, value) in &call.inputs {
                sentence = say("{0} ({1} = {2})", [code(&render(&sentence)), code(name), Part::Value(value.clone())]);
            }
            sentence
        }
        Deed::AsksNode(node) => say("asks {0}, which the game wasn't asked then", [link(node)]),
        Deed::AsksFunction(name) => say("asks {0}, which the game wasn't asked then", [code(name)]),
        Deed::Leaves(key, value) => say("leaves {0} at {1}", [code(key), Part::Value(value.clone())]),
        Deed::Sends(event) => say("sends {0}", [code(event)]),
        Deed::Ends(Status::Running) => say("goes on with its tree", []),
        Deed::Ends(Status::Success) => say("ends its tree with success", []),
        Deed::Ends(Status::Failure) => say("ends its tree with failure", []),
    }
}

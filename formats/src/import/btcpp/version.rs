//! Which version of the format a file is in. Many version 4 files leave out the attribute that says so.

use super::built_in::is_built_in;
use super::convert::argument;
use super::{Element, id_of, roots, sections};
use crate::Arg;
use crate::import::script;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Version {
    Three,
    Four,
    /// Nothing in the file tells. It is read as version 3.
    Unknown,
}

impl Version {
    pub fn of(document: &Element) -> Self {
        if let Some(stated) = roots(document).find_map(|root| root.get("BTCPP_format")) {
            return if stated == "3" { Self::Three } else { Self::Four };
        }
        let in_a_tree =
            |test: &dyn Fn(&Element) -> bool| sections(document, "BehaviorTree").any(|tree| tree.any(&test));
        if document.any(&is_only_in_4) {
            Self::Four
        } else if in_a_tree(&is_only_in_3) {
            Self::Three
        } else if in_a_tree(&|element| is_likely_4(element, document)) {
            Self::Four
        } else {
            Self::Unknown
        }
    }
}

fn is_only_in_4(element: &Element) -> bool {
    matches!(
        element.tag.as_str(),
        "Script" | "ScriptCondition" | "SequenceWithMemory" | "Precondition" | "RunOnce" | "ParallelAll"
    ) || (element.tag == "Sleep" && element.get("msec").is_some())
        || (element.tag == "Parallel" && element.get("success_count").or(element.get("failure_count")).is_some())
        || element.attributes.keys().any(|name| name.starts_with('_') && !name.starts_with("__"))
}

fn is_only_in_3(element: &Element) -> bool {
    let id = id_of(element);
    matches!(id, "SubTreePlus" | "SequenceStar" | "FallbackStar" | "RetryUntilSuccesful" | "remap" | "Root")
        || id.starts_with("BlackboardCheck")
        || (id == "Parallel" && element.attributes.keys().any(|name| name.ends_with("threshold")))
        || element.attributes.keys().any(|name| name.starts_with("__"))
}

/// What a version 3 file could hold, but hardly would.
fn is_likely_4(element: &Element, document: &Element) -> bool {
    let id = id_of(element);
    if id == "SubTree" {
        // Version 3 takes each value as a key's bare name.
        let is_no_name = |text: &str| matches!(argument("", text), Arg::Key(_)) || script::as_number(text).is_some();
        return element.attributes.iter().any(|(port, text)| port != "ID" && port != "name" && is_no_name(text));
    }
    let is_declared = || sections(document, "TreeNodesModel").any(|models| models.any(&|it| it.get("ID") == Some(id)));
    // A `Sleep` without `msec` is the game's own.
    id != "Sleep" && is_built_in(id, true) && !is_built_in(id, false) && !is_declared()
}

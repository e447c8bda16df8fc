//! Warns where a node that remembers something can't be told from its sibling, because the file gives neither an id.

use std::collections::{BTreeSet, HashMap};

use regraft_formats::{Node, Problem, TreeDoc};

/// `remembers` says whether the node with an id has a cooldown, a count or progress that outlasts its runs.
pub(super) fn ambiguous_ids(
    file: &str,
    doc: &TreeDoc,
    made_up_ids: &BTreeSet<String>,
    remembers: impl Fn(&str) -> bool,
) -> Option<Problem> {
    if made_up_ids.is_empty() {
        return None;
    }
    let is_at_risk = |node: &Node| node.descendants().any(|node| made_up_ids.contains(&node.id) && remembers(&node.id));
    let ambiguous = doc.root.iter().flat_map(|root| root.descendants()).find_map(|parent| {
        let unnamed = parent.children.iter().filter(|child| made_up_ids.contains(&child.id));
        let mut alike: HashMap<_, usize> = HashMap::new();
        for child in unnamed.clone() {
            *alike.entry((&child.kind, &child.name)).or_default() += 1;
        }
        unnamed.into_iter().find(|child| alike[&(&child.kind, &child.name)] > 1 && is_at_risk(child))
    })?;
    let message = format!(
        "this `{}` and its like beside it have no ids, so an edit could give one's cooldown or count to the other",
        ambiguous.kind
    );
    Some(Problem::warning(file, message).on_node(&ambiguous.id).with_fix("run `regraft fmt`, which writes the ids"))
}

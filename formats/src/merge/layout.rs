//! Merges the editor section, in which nothing conflicts: where both sides moved one thing, ours wins.

use std::collections::HashMap;
use std::sync::Arc;

use super::lists;
use super::versions::Versions;
use crate::{EditorSection, Loose, Node, Note};

/// The result's unconnected branches hold only their ids and places. Their nodes are merged with the tree's.
pub(super) fn merge(sections: Versions<&EditorSection>) -> EditorSection {
    let offsets = sections.map(|section| section.offsets.iter().map(|(id, offset)| (id, *offset)).collect());
    let folded = sections.map(|section| section.folded.iter().map(|id| (id, ())).collect());
    let notes = sections.map(|section| section.notes.iter().map(|note| (&note.id, note.clone())).collect());
    let loose = sections.map(|section| section.loose.iter().map(|loose| (&loose.node.id, place_of(loose))).collect());
    let unknown = sections.map(|section| section.unknown.iter().map(|(name, json)| (name, json.clone())).collect());
    EditorSection {
        offsets: Arc::new(merge_by_name(offsets, take_ours).collect()),
        folded: Arc::new(merge_by_name(folded, take_ours).map(|(id, ())| id).collect()),
        notes: merge_by_name(notes, merge_note).map(|(_, note)| note).collect(),
        loose: merge_by_name(loose, take_ours).map(|(_, place)| place).collect(),
        unknown: merge_by_name(unknown, take_ours).collect(),
    }
}

fn place_of(loose: &Loose) -> Loose {
    Loose { node: Arc::new(Node { id: loose.node.id.clone(), ..Node::default() }), ..loose.clone() }
}

/// Merges things that each have a name. A change outweighs a removal.
fn merge_by_name<V: Clone + PartialEq>(
    entries: Versions<Vec<(&String, V)>>,
    merge_two_changes: fn(Option<&V>, &V, &V) -> V,
) -> impl Iterator<Item = (String, V)> {
    let names = entries.as_ref().map(|entries| entries.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    let Versions { base, ours, theirs } = entries.map(|entries| entries.into_iter().collect::<HashMap<_, _>>());
    lists::union(names.as_slices()).into_iter().filter_map(move |name| {
        let merged = match (base.get(name), ours.get(name), theirs.get(name)) {
            (base, ours, theirs) if base == ours => theirs.cloned(),
            (base, ours, theirs) if base == theirs => ours.cloned(),
            (base, Some(ours), Some(theirs)) => Some(merge_two_changes(base, ours, theirs)),
            (_, ours, theirs) => ours.or(theirs).cloned(),
        };
        Some((name.clone(), merged?))
    })
}

fn take_ours<V: Clone>(_base: Option<&V>, ours: &V, _theirs: &V) -> V {
    ours.clone()
}

/// Two new texts of one note are both kept.
fn merge_note(base: Option<&Note>, ours: &Note, theirs: &Note) -> Note {
    let old_text = base.map(|base| &base.text);
    let text = if old_text == Some(&ours.text) {
        theirs.text.clone()
    } else if old_text == Some(&theirs.text) || ours.text == theirs.text {
        ours.text.clone()
    } else {
        format!("{}\n\n{}", ours.text, theirs.text)
    };
    let at = if base.is_some_and(|base| base.at == ours.at) { theirs.at } else { ours.at };
    Note { text, at, ..ours.clone() }
}

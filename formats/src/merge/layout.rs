//! Merges the editor section, in which nothing conflicts: where both sides moved one thing, ours wins.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::lists;
use crate::{EditorSection, Note};

/// Merges things that each have a name. A change outweighs a removal, and `both` settles two changes.
fn by_name<K: Copy + Eq + Hash, V: Clone + PartialEq>(
    versions: [Vec<(K, V)>; 3],
    both: fn(Option<&V>, &V, &V) -> V,
) -> Vec<(K, V)> {
    let names = versions.each_ref().map(|entries| entries.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    let [base, ours, theirs] = versions.map(|entries| entries.into_iter().collect::<HashMap<_, _>>());
    let merged = |name| match (base.get(&name), ours.get(&name), theirs.get(&name)) {
        (base, ours, theirs) if base == ours => theirs.cloned(),
        (base, ours, theirs) if base == theirs => ours.cloned(),
        (base, Some(ours), Some(theirs)) => Some(both(base, ours, theirs)),
        (_, ours, theirs) => ours.or(theirs).cloned(),
    };
    lists::merge(names.each_ref().map(Vec::as_slice))
        .into_iter()
        .filter_map(|name| Some((name, merged(name)?)))
        .collect()
}

fn ours<V: Clone>(_base: Option<&V>, ours: &V, _theirs: &V) -> V {
    ours.clone()
}

/// Two new texts of one note are both kept.
fn note(base: Option<&Note>, ours: &Note, theirs: &Note) -> Note {
    let text = match base.map(|base| &base.text) {
        was if was == Some(&ours.text) => theirs.text.clone(),
        was if was == Some(&theirs.text) || ours.text == theirs.text => ours.text.clone(),
        _ => format!("{}\n\n{}", ours.text, theirs.text),
    };
    Note { text, at: if base.is_some_and(|base| base.at == ours.at) { theirs.at } else { ours.at }, ..ours.clone() }
}

/// The unconnected branches in it only stand for their places.
pub(super) fn merge(versions: [&EditorSection; 3]) -> EditorSection {
    let offsets = by_name(versions.map(|it| it.offsets.iter().collect()), ours);
    let folded = by_name(versions.map(|it| it.folded.iter().map(|id| (id, ())).collect()), ours);
    let notes = by_name(versions.map(|it| it.notes.iter().map(|note| (&note.id, note.clone())).collect()), note);
    let unknown = by_name(versions.map(|it| it.unknown.iter().collect()), ours);
    let places = versions.map(|it| it.loose.iter().map(|loose| (&loose.node.id, (loose.at, &loose.unknown))).collect());
    let stand_in = |id: &String| Arc::new(crate::Node { id: id.clone(), ..Default::default() });
    EditorSection {
        offsets: Arc::new(offsets.into_iter().map(|(id, offset)| (id.clone(), *offset)).collect()),
        folded: Arc::new(folded.into_iter().map(|(id, ())| id.clone()).collect()),
        notes: notes.into_iter().map(|(_, note)| note).collect(),
        loose: (by_name(places, ours).into_iter())
            .map(|(id, (at, unknown))| crate::Loose { at, node: stand_in(id), unknown: unknown.clone() })
            .collect(),
        unknown: unknown.into_iter().map(|(name, json)| (name.clone(), json.clone())).collect(),
    }
}

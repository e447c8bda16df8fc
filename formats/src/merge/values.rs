//! Merges the fields of one node, or of a document around its nodes.

use super::versions::Versions;
use super::{lists, tracks};
use crate::outline::is_same_value;
use crate::{Conflict, Json};

/// Fields whose lists are sets of names.
const SETS: [&str; 8] = ["renamed", "tags", "uses", "enums", "warnings", "dismissed", "conflicts", "$comment"];
/// A scenario's lists, which merge entry by entry.
const TRACKS: [&str; 2] = ["events", "intents"];
/// Fields whose entries are arguments, each of which is one value however it is written.
const ARGUMENTS: [&str; 4] = ["args", "branch", "remap", "values"];

type Object = serde_json::Map<String, Json>;

/// Merges the fields of the node with this id, or with none, of the document. A version that lacks it is None.
pub(super) fn merge(
    node: Option<&str>,
    fields: &Versions<Option<Json>>,
    conflicts: &mut Vec<Conflict>,
) -> Option<Json> {
    let Versions { base, ours, theirs } = fields.as_ref().map(|fields| fields.as_ref()?.get("kind"));
    let do_kinds_clash = node.is_some() && ours != base && theirs != base && ours != theirs;
    ValueMerge { node, do_kinds_clash, field: Vec::new(), conflicts }.merge(fields.as_ref().map(Option::as_ref))
}

struct ValueMerge<'a> {
    node: Option<&'a str>,
    /// If the sides have made it two kinds of node, each side's arguments go with its kind.
    do_kinds_clash: bool,
    /// The way to the value that is being merged.
    field: Vec<String>,
    conflicts: &'a mut Vec<Conflict>,
}

impl ValueMerge<'_> {
    /// None means that the field is left out.
    fn merge(&mut self, values: Versions<Option<&Json>>) -> Option<Json> {
        let Versions { base, ours, theirs } = values;
        if self.do_kinds_clash && self.field == ["args"] && !is_same_value(ours, theirs) {
            self.add_conflict(ours, theirs);
            return ours.cloned();
        }
        if is_same_value(ours, theirs) || is_same_value(base, theirs) {
            return ours.cloned();
        }
        if is_same_value(base, ours) {
            return theirs.cloned();
        }
        let section = self.field.first().map_or("", String::as_str);
        // An empty section is left out of the file, so there a missing one isn't a removed one.
        let is_section = self.field.len() == 1 || (self.field.len() == 2 && matches!(section, "tags" | "renamed"));
        let is_removed = !is_section && (ours.is_none() || theirs.is_none());
        let all_are = |test: fn(&Json) -> bool| !is_removed && [base, ours, theirs].into_iter().flatten().all(test);
        let is_argument = self.field.len() == 2 && ARGUMENTS.contains(&section);
        if all_are(Json::is_object) && !is_argument {
            return Some(self.merge_objects(values.map(|json| json?.as_object())).into());
        }
        let is_track = self.node.is_none() && self.field.len() == 1 && TRACKS.contains(&section);
        let sets = values.map(|json| json.and_then(Json::as_array).into_iter().flatten().collect::<Vec<&Json>>());
        if is_track
            && all_are(Json::is_array)
            && let Some(merged) = tracks::merge(sets.as_slices())
        {
            if merged.ours != merged.theirs {
                self.add_conflict(Some(&merged.ours), Some(&merged.theirs));
            }
            return Some(merged.ours);
        }
        if all_are(Json::is_array) && SETS.contains(&section) {
            let merged = lists::merge_sets(sets.as_slices());
            // Only an enum's order matters: its first value is its default.
            if merged.rival_orders.is_none() || section != "enums" {
                return Some(merged.items.into_iter().cloned().collect());
            }
        }
        self.add_conflict(ours, theirs);
        ours.or(theirs).cloned()
    }

    fn add_conflict(&mut self, ours: Option<&Json>, theirs: Option<&Json>) {
        self.conflicts.push(Conflict::Value {
            node: self.node.map(str::to_owned),
            field: self.field.clone(),
            ours: ours.cloned(),
            theirs: theirs.cloned(),
        });
    }

    fn merge_objects(&mut self, objects: Versions<Option<&Object>>) -> Object {
        let names = objects.map(|object| object.into_iter().flat_map(Object::keys).collect::<Vec<_>>());
        let mut merged = Object::new();
        for name in lists::union(names.as_slices()) {
            self.field.push(name.clone());
            if let Some(value) = self.merge(objects.map(|object| object?.get(name))) {
                merged.insert(name.clone(), value);
            }
            self.field.pop();
        }
        merged
    }
}

//! Merges the fields of one node, or of a document around its nodes.

use super::lists;
use crate::outline::same;
use crate::{Conflict, Json, UnknownFields};

/// Fields whose lists are sets of names.
const SETS: [&str; 6] = ["tags", "uses", "enums", "warnings", "conflicts", "$comment"];
/// Fields whose entries are arguments, each of which is one value however it is written.
const ARGUMENTS: [&str; 3] = ["args", "branch", "remap"];

pub(super) struct Values<'a> {
    pub node: Option<&'a str>,
    pub conflicts: &'a mut Vec<Conflict>,
}

impl Values<'_> {
    pub fn merge(&mut self, field: &mut Vec<String>, [base, ours, theirs]: [Option<&Json>; 3]) -> Option<Json> {
        let pairs = [(ours, theirs, ours), (base, theirs, ours), (base, ours, theirs)];
        if let Some((.., winner)) = pairs.into_iter().find(|(a, b, _)| same(*a, *b)) {
            return winner.cloned();
        }
        let (versions, section) = ([base, ours, theirs], field.first().map_or("", String::as_str));
        // An empty section is left out of the file, so there a missing one isn't a removed one.
        let is_section = field.len() == 1 || (field.len() == 2 && section == "tags");
        let all_are = |test: fn(&Json) -> bool| {
            versions.iter().flatten().all(|json| test(json)) && (is_section || (ours.is_some() && theirs.is_some()))
        };
        if all_are(Json::is_object) && !(field.len() == 2 && ARGUMENTS.contains(&section)) {
            return Some(self.merge_objects(field, versions.map(|json| json.and_then(Json::as_object))).into());
        }
        if all_are(Json::is_array) && SETS.contains(&section) {
            let texts =
                versions.map(|json| json.and_then(Json::as_array).into_iter().flatten().collect::<Vec<&Json>>());
            let (merged, rivals) = lists::merge_sets(texts.each_ref().map(Vec::as_slice));
            // An enum's first value is its default.
            if rivals.is_none() || section != "enums" {
                return Some(merged.into_iter().cloned().collect());
            }
        }
        let (node, field) = (self.node.map(str::to_owned), field.clone());
        self.conflicts.push(Conflict::Value { node, field, ours: ours.cloned(), theirs: theirs.cloned() });
        ours.or(theirs).cloned()
    }

    fn merge_objects(&mut self, field: &mut Vec<String>, versions: [Option<&UnknownFields>; 3]) -> UnknownFields {
        let names = versions.map(|object| object.into_iter().flat_map(UnknownFields::keys).collect::<Vec<_>>());
        let mut merged = UnknownFields::new();
        for name in lists::merge(names.each_ref().map(Vec::as_slice)) {
            field.push(name.clone());
            merged.extend(self.merge(field, versions.map(|object| object?.get(name))).map(|json| (name.clone(), json)));
            field.pop();
        }
        merged
    }
}

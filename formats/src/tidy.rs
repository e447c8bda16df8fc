//! What reading does to a document that was typed by hand, so that it means the same and saving it loses nothing.

use std::collections::HashMap;
use std::sync::Arc;

use crate::source_map::{EntryIndex, SourceMap};
use crate::{Arg, Document, Json, Node, ProjectDoc, ScenarioDoc, TreeDoc, respelt};

/// The field that holds the comments which stood outside any node.
const COMMENTS: &str = "$comment";
/// A comment outside any node starts with the name of the field that it stood at, if that is shorter than this.
const MAX_LABEL_BYTES: usize = 100;

pub(crate) fn for_each_node(tree: &mut TreeDoc, mut visit: impl FnMut(&mut Node)) {
    let mut stack: Vec<_> = tree.tops_mut().collect();
    while let Some(node) = stack.pop() {
        let node = Arc::make_mut(node);
        visit(node);
        stack.extend(&mut node.children);
    }
}

/// Moves each comment into the node that it stands in or above, or else to the top of the document.
pub(crate) fn keep_comments(document: &mut Document, map: &SourceMap) {
    if map.comments.is_empty() {
        return;
    }
    let node_entries = document.tree().map(|tree| map.nodes(tree)).unwrap_or_default();
    let node_ids: HashMap<EntryIndex, &str> = node_entries.into_iter().map(|(id, entry)| (entry, id)).collect();
    let mut node_comments: HashMap<String, Vec<String>> = HashMap::new();
    let mut file_comments = Vec::new();
    for comment in &map.comments {
        let text = comment.text.trim().replace("\r\n", "\n");
        match map.outwards(comment.entry).find_map(|entry| node_ids.get(&entry)) {
            Some(&id) => node_comments.entry(id.to_owned()).or_default().push(text),
            None => file_comments.push(Json::from(labelled(text, comment.entry, map))),
        }
    }
    if let Document::Tree(tree) = document {
        for_each_node(tree, |node| {
            for comment in node_comments.remove(&node.id).unwrap_or_default() {
                node.add_comment(&comment);
            }
        });
    }
    if !file_comments.is_empty() {
        match document.unknown_mut().entry(COMMENTS).or_insert(Json::Array(Vec::new())) {
            Json::Array(earlier) => earlier.append(&mut file_comments),
            earlier => *earlier = [earlier.take()].into_iter().chain(file_comments).collect(),
        }
    }
}

fn labelled(comment: String, entry: EntryIndex, map: &SourceMap) -> String {
    match map.outwards(entry).find_map(|entry| map.name(entry)) {
        Some(field) if field != "format" && field.len() < MAX_LABEL_BYTES => format!("{field}: {comment}"),
        _ => comment,
    }
}

/// Gives every reference to a tree its one spelling.
pub(crate) fn respell_references(document: &mut Document) {
    match document {
        Document::Tree(tree) => for_each_node(tree, respell_in_node),
        Document::Project(project) => respell_in_project(project),
        Document::Scenario(scenario) => respell_in_scenario(scenario),
        Document::Nodes(_) => {}
    }
}

fn respell(tree_name: &mut String) {
    *tree_name = respelt(tree_name);
}

/// Files are read before any kind's description is known, so this names the kinds that take a tree.
fn respell_in_node(node: &mut Node) {
    if !matches!(node.kind.as_str(), "subtree" | "slot" | "swap") {
        return;
    }
    for param in ["tree", "default"] {
        if let Some(Arg::Literal(Json::String(tree_name))) = node.args.get_mut(param) {
            respell(tree_name);
        }
    }
}

fn respell_in_project(project: &mut ProjectDoc) {
    for swap in project.events.values_mut().flat_map(|event| &mut event.swaps) {
        if let Some(tree_name) = &mut swap.tree {
            respell(tree_name);
        }
    }
    for archetype in project.archetypes.values_mut() {
        respell(&mut archetype.tree);
        archetype.slots.values_mut().for_each(respell);
    }
}

fn respell_in_scenario(scenario: &mut ScenarioDoc) {
    respell(&mut scenario.tree);
    if let Some(scene) = &mut scenario.scene {
        scene.things.values_mut().filter_map(|thing| thing.tree.as_mut()).for_each(respell);
    }
    for event in &mut scenario.events {
        if let Some(tree_name) = event.swap.as_mut().and_then(|swap| swap.tree.as_mut()) {
            respell(tree_name);
        }
    }
    for (tree_name, _) in scenario.nodes_mut() {
        respell(tree_name);
    }
}

//! What reading does to a document that was typed by hand, so that it means the same and saving it loses nothing.

use std::collections::HashMap;
use std::sync::Arc;

use crate::source_map::SourceMap;
use crate::{Arg, Document, Json, Node, respelt};

/// The field that holds the comments which stood outside any node.
const COMMENTS: &str = "$comment";

fn each_node(node: &mut Arc<Node>, visit: &mut impl FnMut(&mut Node)) {
    let node = Arc::make_mut(node);
    visit(node);
    node.children.iter_mut().for_each(|child| each_node(child, visit));
}

/// Moves each comment into the node that it stands in or above, or else to the top of the document.
pub(crate) fn keep_comments(document: &mut Document, map: &SourceMap) {
    let nodes = document.tree().filter(|_| !map.comments.is_empty()).map(|tree| map.nodes(tree)).unwrap_or_default();
    let ids: HashMap<usize, &str> = nodes.into_iter().map(|(id, entry)| (entry, id)).collect();
    let (mut of_nodes, mut others) = (HashMap::<String, Vec<String>>::new(), Vec::new());
    for &(entry, comment) in &map.comments {
        let comment = comment.trim().replace("\r\n", "\n");
        match map.outwards(entry).find_map(|(entry, _)| ids.get(&entry)) {
            Some(&id) => of_nodes.entry(id.to_owned()).or_default().push(comment),
            None => {
                let name =
                    map.outwards(entry).find_map(|(_, name)| name).filter(|name| *name != "format" && name.len() < 100);
                others.push(Json::from(name.map(|name| format!("{name}: ")).unwrap_or_default() + &comment));
            }
        }
    }
    if let (Document::Tree(tree), false) = (&mut *document, of_nodes.is_empty()) {
        let mut add =
            |node: &mut Node| of_nodes.get(&node.id).into_iter().flatten().for_each(|it| node.add_comment(it));
        tree.tops_mut().for_each(|top| each_node(top, &mut add));
    }
    if !others.is_empty() {
        match document.unknown_mut().entry(COMMENTS).or_insert(Json::Array(Vec::new())) {
            Json::Array(earlier) => earlier.append(&mut others),
            earlier => *earlier = [earlier.take()].into_iter().chain(others).collect(),
        }
    }
}

/// Gives every reference to a tree its one spelling.
pub(crate) fn respell_references(document: &mut Document) {
    let respell = |name: &mut String| *name = respelt(name);
    match document {
        Document::Tree(tree) => {
            let mut visit = |node: &mut Node| {
                let names_a_tree = matches!(node.kind.as_str(), "subtree" | "slot" | "swap");
                for (_, arg) in
                    node.args.iter_mut().filter(|(name, _)| names_a_tree && matches!(name.as_str(), "tree" | "default"))
                {
                    if let Arg::Literal(Json::String(name)) = arg {
                        respell(name);
                    }
                }
            };
            tree.tops_mut().for_each(|top| each_node(top, &mut visit));
        }
        Document::Project(project) => {
            project.events.values_mut().flatten().flat_map(|swap| &mut swap.tree).for_each(respell);
            for archetype in project.archetypes.values_mut() {
                archetype.slots.values_mut().chain([&mut archetype.tree]).for_each(respell);
            }
        }
        Document::Scenario(scenario) => {
            let things = scenario.scene.iter_mut().flat_map(|scene| scene.things.values_mut());
            things.flat_map(|thing| &mut thing.tree).chain([&mut scenario.tree]).for_each(respell);
            for event in &mut scenario.events {
                let swapped = event.swap.iter_mut().flat_map(|swap| &mut swap.tree);
                swapped.chain(event.force.iter_mut().map(|force| &mut force.tree)).for_each(respell);
            }
        }
        Document::Nodes(_) => {}
    }
}

//! Two designers make the editor's own edits, refactorings included. Their merge holds both and is valid, or conflicts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regraft::Checker;
use regraft_app::model::Workspace;
use regraft_app::model::merging::ProjectAround;
use regraft_formats::merge::{merge, settle};
use regraft_formats::{Document, Node, Side, SourceFile, Sources, TreeDoc, to_text};
use serde_json::json;

use crate::designer::write_project;
use crate::undo::random_edit;

const FILE: &str = "guard.tree.json";

fn first_version() -> serde_json::Value {
    let wait = |id: &str| json!({ "id": id, "kind": "wait" });
    let parent = |id: &str, kind: &str, children| json!({ "id": id, "kind": kind, "children": children });
    let test = json!({ "id": "t", "kind": "condition", "args": { "when": "enemy" } });
    let children = json!([
        parent("i", "if_else", json!([test, wait("a"), wait("b")])),
        parent("v", "invert", json!([wait("c")])),
        parent("s", "sequence", json!([wait("d"), wait("e"), wait("f")])),
    ]);
    json!({ "format": 1, "actor": { "enemy": { "type": "bool" } }, "root": parent("r", "sequence", children) })
}

fn is_valid(sources: &Sources) -> bool {
    !Checker::new(sources.clone()).problems().iter().any(regraft::Problem::is_error)
}

/// The project after one edit of its connected nodes that leaves it valid.
fn edited(dice: &mut fastrand::Rng) -> Sources {
    loop {
        let folder = tempfile::tempdir().unwrap();
        write_project(folder.path(), &[(FILE, first_version())]);
        let mut workspace = Workspace::open(folder.path()).unwrap();
        let before = workspace.tree(FILE).unwrap().root.clone();
        if random_edit(&mut workspace, dice).is_ok()
            && workspace.tree(FILE).is_some_and(|tree| tree.root != before)
            && is_valid(workspace.sources())
        {
            return workspace.sources().clone();
        }
    }
}

/// The connected nodes in the order of a walk, with subtrees in place.
fn walk(sources: &Sources, tree: &TreeDoc) -> Vec<Arc<Node>> {
    let mut nodes = Vec::new();
    let mut stack = Vec::from_iter(tree.root.clone());
    while let Some(node) = stack.pop() {
        let called =
            ["tree", "default"].iter().find_map(|name| Some(serde_json::Value::from(node.args.get(*name)?.clone())));
        let called = called.and_then(|name| sources.tree(name.as_str()?)?.root.clone());
        stack.extend(node.children.iter().rev().cloned().chain(called));
        nodes.push(node);
    }
    nodes
}

/// What can be said of a tree's run, fact by fact.
fn facts(sources: &Sources) -> BTreeSet<String> {
    let nodes = walk(sources, sources.tree("guard").unwrap());
    let mut facts = BTreeSet::new();
    for node in &nodes {
        facts.insert(format!("{} is a {}", node.id, node.kind));
        for (place, child) in node.children.iter().enumerate() {
            let later = node.children[place + 1..].iter();
            facts.extend(later.map(|later| format!("{} before {}", child.id, later.id)));
            if node.kind == "if_else" {
                facts.insert(format!("{} at {place} of {}", child.id, node.id));
            }
        }
    }
    facts
}

/// The ways in which `merged` has undone what led from `base` to `side`. Where the `other` side has moved or removed a
/// node, this side's word on its place doesn't bind.
fn undone(base: &Sources, side: &Sources, other: &Sources, merged: &Sources) -> Vec<String> {
    let [before, after, result] = [base, side, merged].map(facts);
    let ranks = |sources: &Sources| -> BTreeMap<_, _> {
        walk(sources, sources.tree("guard").unwrap()).iter().map(|node| node.id.clone()).zip(0..).collect()
    };
    let [old_ranks, own_ranks, other_ranks, new_ranks] = [base, side, other, merged].map(ranks);
    let mut undone = Vec::new();
    for id in old_ranks.keys().filter(|id| !own_ranks.contains_key(*id) && new_ranks.contains_key(*id)) {
        undone.push(format!("{id} is back"));
    }
    let is_other_in_order = other_ranks.keys().filter(|id| old_ranks.contains_key(*id)).count() == old_ranks.len()
        && old_ranks
            .keys()
            .all(|a| old_ranks.keys().all(|b| (old_ranks[a] < old_ranks[b]) == (other_ranks[a] < other_ranks[b])));
    for fact in after.difference(&before).filter(|fact| !result.contains(*fact)) {
        let is_undone = match fact.split_once(" before ") {
            Some((first, second)) => is_other_in_order && new_ranks.get(first) > new_ranks.get(second),
            None => is_other_in_order && facts(other).is_superset(&before),
        };
        undone.extend(is_undone.then(|| fact.clone()));
    }
    undone
}

#[test]
fn two_edits_merge_into_a_valid_tree_that_has_both_or_else_conflict() {
    fastrand::seed(0);
    let mut dice = fastrand::Rng::with_seed(0);
    let base = Sources::from_iter([SourceFile::parse(FILE, first_version().to_string().as_bytes())]);
    let versions: Vec<_> = (0..40).map(|_| edited(&mut dice)).collect();
    let document = |sources: &Sources| sources.get(FILE).unwrap().document().unwrap().clone();
    let with = |around: &Sources, document: &Document| {
        let mut sources = around.clone();
        sources.insert(SourceFile::parse(FILE, to_text(document).as_bytes()));
        sources
    };
    let mut conflicted = 0;
    for (ours, theirs) in
        versions.iter().enumerate().flat_map(|(index, ours)| versions[..index].iter().map(move |theirs| (ours, theirs)))
    {
        // As in git, the merge sees only our other files, and then theirs are added.
        let merged = merge(
            Some(&document(&base)),
            &document(ours),
            &document(theirs),
            &mut ProjectAround::new(FILE, ours.clone()),
        )
        .unwrap();
        let mut all_files = ours.clone();
        theirs.files().for_each(|file| all_files.insert(file.clone()));
        let result = with(&all_files, &merged);
        let story = || [ours, theirs, &result].map(|sources| to_text(&document(sources))).join("");
        if merged.conflicts().is_empty() {
            assert!(is_valid(&result), "{}", story());
            let lost = [undone(&base, ours, theirs, &result), undone(&base, theirs, ours, &result)].concat();
            assert!(lost.is_empty(), "{lost:?} in {}", story());
        } else {
            conflicted += 1;
            for side in [Side::Ours, Side::Theirs] {
                assert_eq!(settle(&document(&result), side, |_| true).unwrap().conflicts(), [], "{}", story());
            }
        }
    }
    assert!((50..400).contains(&conflicted), "{conflicted} of 780 pairs conflict");
}

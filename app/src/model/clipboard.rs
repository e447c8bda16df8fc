//! Branches as text for the system clipboard. The text is a small tree file, whose contract lists the keys they use.

use std::sync::Arc;

use regraft_formats::{Loose, Node, ProjectDoc, SourceFile, TreeDoc, to_text};

use super::Edit;
use super::keys::{self, Tier};
use super::kinds::Kinds;
use super::refactor::keys_used;
use super::tree_edit::{self, Place};

pub fn copy(tree: &TreeDoc, project: &ProjectDoc, kinds: &Kinds, ids: &[String]) -> Option<String> {
    let nodes: Vec<Arc<Node>> = tree_edit::outermost(tree, ids).into_iter().cloned().collect();
    let mut snippet = TreeDoc::default();
    for (key, is_written) in keys_used(&nodes, tree, project, kinds) {
        match tree.locals.get(&key.name).filter(|_| key.tier == Tier::Local) {
            Some(local) => drop(snippet.locals.insert(key.name, local.clone())),
            None => keys::declare(&mut snippet, &key.name, key.ty, is_written),
        }
    }
    let mut nodes = nodes.into_iter();
    snippet.root = Some(nodes.next()?);
    snippet.editor.loose = nodes.map(|node| Loose::new([0, 0], node)).collect();
    Some(to_text(&snippet))
}

/// Pastes fresh copies at `place`, declares the keys that they need and `tree` lacks, and gives their ids.
pub fn paste(tree: &mut TreeDoc, project: &ProjectDoc, kinds: &Kinds, text: &str, place: &Place) -> Edit<Vec<String>> {
    let file = SourceFile::parse("clipboard.tree.json", text.as_bytes());
    let snippet =
        file.tree().filter(|it| it.tops().next().is_some()).ok_or_else(|| tr!("The clipboard holds no nodes."))?;
    let nodes = tree_edit::fresh_copies(&snippet.tops().cloned().collect::<Vec<_>>(), kinds);
    let known = keys::visible(tree, project);
    for (key, is_written) in keys_used(&nodes, snippet, project, kinds) {
        match snippet.locals.get(&key.name) {
            _ if known.iter().any(|known| known.name == key.name) => {}
            Some(local) => drop(tree.locals.insert(key.name, local.clone())),
            None => keys::declare(tree, &key.name, key.ty, is_written),
        }
    }
    let ids = nodes.iter().map(|node| node.id.clone()).collect();
    tree_edit::insert_all(tree, kinds, nodes, place).map(|()| ids)
}

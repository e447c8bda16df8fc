//! Branches as text for the system clipboard. The text is a small tree file, whose contract lists the keys they use.

use std::sync::Arc;

use regraft_formats::{Loose, Node, ProjectDoc, SourceFile, TreeDoc, to_text};

use super::Edit;
use super::keys::{self, Tier, UsedKey};
use super::kinds::Kinds;
use super::tree_edit::{self, Place};

/// The text for these branches. None if `ids` names no node of `tree`.
pub fn copy(tree: &TreeDoc, project: &ProjectDoc, kinds: &Kinds, ids: &[String]) -> Option<String> {
    let nodes: Vec<Arc<Node>> = tree_edit::outermost(tree, ids).into_iter().cloned().collect();
    let mut snippet = TreeDoc::default();
    for UsedKey { key, is_written } in keys::used_by(&nodes, tree, project, kinds) {
        if key.tier == Tier::Local
            && let Some(local) = tree.locals.get(&key.name)
        {
            snippet.locals.insert(key.name, local.clone());
        } else {
            keys::declare(&mut snippet, &key.name, key.ty, is_written);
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
    let snippet = file
        .tree()
        .filter(|snippet| snippet.tops().next().is_some())
        .ok_or_else(|| tr!("The clipboard holds no nodes."))?;
    let nodes = tree_edit::fresh_copies(&snippet.tops().cloned().collect::<Vec<_>>(), kinds);
    let known = keys::visible(tree, project);
    for UsedKey { key, is_written } in keys::used_by(&nodes, snippet, project, kinds) {
        if known.iter().any(|known| known.name == key.name) {
            continue;
        }
        if let Some(local) = snippet.locals.get(&key.name) {
            tree.locals.insert(key.name, local.clone());
        } else {
            keys::declare(tree, &key.name, key.ty, is_written);
        }
    }
    let ids = nodes.iter().map(|node| node.id.clone()).collect();
    tree_edit::insert_all(tree, kinds, nodes, place)?;
    Ok(ids)
}

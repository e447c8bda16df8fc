//! Finds a node in a tree by its id.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use regraft_formats::{Node, TreeDoc};

/// How many searches are remembered.
const MAX_RECENT: usize = 64;

/// One node on a path down a tree.
pub(super) struct PathStep<'a> {
    pub node: &'a Arc<Node>,
    /// Its index among its parent's children, or among the tree's top nodes.
    pub index: usize,
}

/// Where a search ended. It is only a hint, since the tree may have changed or be another.
struct RecentSearch {
    id: String,
    indices: Vec<usize>,
}

thread_local! {
    /// Newest first. Every frame asks for the same few nodes, or for ones near them.
    static RECENT: RefCell<VecDeque<RecentSearch>> = RefCell::default();
}

/// The nodes from a top node down to the one with this `id`.
pub(super) fn path_to<'a>(tree: &'a TreeDoc, id: &str) -> Option<Vec<PathStep<'a>>> {
    RECENT.with_borrow_mut(|recent| {
        let same_id = recent.iter().position(|search| search.id == id);
        let hint = recent.get(same_id.unwrap_or(0));
        let path = search(tree.tops(), id, hint.map_or(&[], |hint| &hint.indices))?;
        if let Some(position) = same_id {
            recent.remove(position);
        }
        recent.push_front(RecentSearch { id: id.to_owned(), indices: path.iter().map(|step| step.index).collect() });
        recent.truncate(MAX_RECENT);
        Some(path)
    })
}

/// Searches these `siblings` and their descendants. It follows the indices in `hint` first.
fn search<'a>(
    siblings: impl Iterator<Item = &'a Arc<Node>> + Clone,
    id: &str,
    hint: &[usize],
) -> Option<Vec<PathStep<'a>>> {
    let search_branch = |index: usize, node: &'a Arc<Node>, hint: &[usize]| {
        let mut path = if node.id == id { Vec::new() } else { search(node.children.iter(), id, hint)? };
        path.insert(0, PathStep { node, index });
        Some(path)
    };
    if let Some((&index, hint_below)) = hint.split_first()
        && let Some(node) = siblings.clone().nth(index)
        && let Some(path) = search_branch(index, node, hint_below)
    {
        return Some(path);
    }
    let mut others = siblings.enumerate().filter(|(index, _)| Some(index) != hint.first());
    others.find_map(|(index, node)| search_branch(index, node, &[]))
}

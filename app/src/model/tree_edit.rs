//! Edits to one tree's structure. Each either happens whole, or says why it can't.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use regraft_formats::{Arg, Category, Loose, MAX_DEPTH, Node, ParamType, TreeDoc, new_id};

use super::Edit;
use super::kinds::Kinds;
use super::transitions;
use super::tree_path::path_to;

/// How far apart several branches are put on the canvas.
const LOOSE_SPACING: i32 = 160;

/// Where a branch can go.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// At the top of a tree that has no root.
    Root,
    /// Under `parent`, before its child `before`, or last.
    Child { parent: String, before: Option<String> },
    /// In the place of this node, which becomes its last child.
    Above(String),
    /// On the canvas, unconnected.
    Loose([i32; 2]),
}

pub fn find<'a>(tree: &'a TreeDoc, id: &str) -> Option<&'a Arc<Node>> {
    path_to(tree, id)?.pop().map(|step| step.node)
}

/// A node's parent, and its index there.
pub fn parent_of<'a>(tree: &'a TreeDoc, id: &str) -> Option<(&'a Arc<Node>, usize)> {
    match path_to(tree, id)?.as_slice() {
        [.., parent, child] => Some((parent.node, child.index)),
        _ => None,
    }
}

/// The ids of the nodes above a node, nearest first.
pub fn ancestors(tree: &TreeDoc, id: &str) -> Vec<String> {
    path_to(tree, id).unwrap_or_default().iter().rev().skip(1).map(|step| step.node.id.clone()).collect()
}

fn node_is_gone() -> String {
    tr!("That node isn't there any more.")
}

/// The pointer to a node, to replace it through. The nodes above it are copied, and all others stay shared.
pub fn node_arc_mut<'a>(tree: &'a mut TreeDoc, id: &str) -> Edit<&'a mut Arc<Node>> {
    let indices: Vec<usize> = path_to(tree, id).ok_or_else(node_is_gone)?.iter().map(|step| step.index).collect();
    let top = tree.tops_mut().nth(indices[0]).ok_or_else(node_is_gone)?;
    Ok(indices[1..].iter().fold(top, |node, &index| &mut Arc::make_mut(node).children[index]))
}

pub fn node_mut<'a>(tree: &'a mut TreeDoc, id: &str) -> Edit<&'a mut Node> {
    node_arc_mut(tree, id).map(Arc::make_mut)
}

/// Replaces each node that `change` gives another for. Untouched branches stay shared.
pub fn map_nodes(node: &mut Arc<Node>, change: &mut impl FnMut(&Node) -> Option<Node>) {
    if let Some(changed) = mapped(node, change) {
        *node = Arc::new(changed);
    }
}

/// `node` with `change` made to it and its descendants, or None if that changes none of them.
fn mapped(node: &Node, change: &mut impl FnMut(&Node) -> Option<Node>) -> Option<Node> {
    let mut changed = change(node);
    for index in 0..changed.as_ref().unwrap_or(node).children.len() {
        if let Some(child) = mapped(&changed.as_ref().unwrap_or(node).children[index], change) {
            changed.get_or_insert_with(|| node.clone()).children[index] = Arc::new(child);
        }
    }
    changed
}

/// Those of `ids` that aren't inside another of them, in the order of the tree.
pub fn outermost<'a>(tree: &'a TreeDoc, ids: &[String]) -> Vec<&'a Arc<Node>> {
    if let [only] = ids {
        return find(tree, only).into_iter().collect();
    }
    let ids: HashSet<&String> = ids.iter().collect();
    let mut found = Vec::new();
    let mut stack: Vec<_> = tree.tops().collect();
    stack.reverse();
    while let Some(node) = stack.pop() {
        if ids.contains(&node.id) {
            found.push(node);
        } else {
            stack.extend(node.children.iter().rev());
        }
    }
    found
}

/// The place just after a node, among its siblings.
fn place_after(tree: &TreeDoc, id: &str) -> Option<Place> {
    let (parent, index) = parent_of(tree, id)?;
    Some(Place::Child { parent: parent.id.clone(), before: parent.children.get(index + 1).map(|next| next.id.clone()) })
}

/// Where a new node most likely belongs when `id` is selected: under it, or else after the nearest node that can
/// have another sibling.
pub fn place_near(tree: &TreeDoc, kinds: &Kinds, id: Option<&str>, as_sibling: bool) -> Option<Place> {
    let Some(id) = id.or(tree.root.as_ref().map(|root| root.id.as_str())) else { return Some(Place::Root) };
    let has_room = |node: &Node| kinds.child_count(node).has_room(node.children.len());
    let path = path_to(tree, id)?;
    if !as_sibling && path.last().is_some_and(|step| has_room(step.node)) {
        return Some(Place::Child { parent: id.to_owned(), before: None });
    }
    let [_, sibling] = path.array_windows().rfind(|[parent, _]| has_room(parent.node))?;
    place_after(tree, &sibling.node.id)
}

/// Puts a branch that isn't in the tree at `place`.
pub fn insert(tree: &mut TreeDoc, kinds: &Kinds, mut node: Arc<Node>, place: &Place) -> Edit {
    let id = node.id.clone();
    match place {
        Place::Root if tree.root.is_some() => return Err(tr!("The tree has a root already.")),
        Place::Root => tree.root = Some(node),
        Place::Loose(at) => tree.editor.loose.push(Loose::new(*at, node)),
        Place::Child { parent, before } => {
            let parent_node = node_mut(tree, parent)?;
            ensure_room(parent_node, kinds)?;
            let index = parent_node.children.iter().position(|child| Some(&child.id) == before.as_ref());
            // A weight or a case means nothing under a parent that doesn't ask for it.
            if !node.branch.is_empty()
                && let Some(kind) = kinds.get(&parent_node.kind)
            {
                Arc::make_mut(&mut node).branch.retain(|name, _| kind.description.branch_params.contains_key(name));
            }
            parent_node.children.insert(index.unwrap_or(parent_node.children.len()), node);
            set_folded(tree, parent, false);
        }
        Place::Above(child) => {
            ensure_room(&node, kinds)?;
            let slot = node_arc_mut(tree, child)?;
            let wrapper = Arc::make_mut(&mut node);
            let mut wrapped = slot.clone();
            wrapper.branch = std::mem::take(&mut Arc::make_mut(&mut wrapped).branch);
            wrapper.children.push(wrapped);
            *slot = node;
            let offset = tree.editor.offsets.get(child).copied();
            set_offset(tree, child, [0, 0]);
            set_offset(tree, &id, offset.unwrap_or_default());
            transitions::hand_over(tree, kinds, child, &id)?;
        }
    }
    let levels_above = ancestors(tree, &id).len();
    ensure_depth(levels_above + find(tree, &id).map_or(0, |node| node.depth()))
}

/// Refuses a `parent` that can't take another child.
fn ensure_room(parent: &Node, kinds: &Kinds) -> Edit {
    let count = kinds.child_count(parent);
    if count.has_room(parent.children.len()) {
        return Ok(());
    }
    Err(match count.max.unwrap_or_default() {
        0 => tr!("{0} takes no children.", kinds.title(parent)),
        1 => tr!("{0} takes only one child.", kinds.title(parent)),
        max => tr!("{0} takes only {1} children.", kinds.title(parent), max),
    })
}

/// Refuses an edit that would make a tree this many levels deep, if that is too many.
pub(super) fn ensure_depth(levels: usize) -> Edit {
    if levels > MAX_DEPTH {
        return Err(tr!("A tree can be {0} levels deep at most. Use a subtree.", MAX_DEPTH));
    }
    Ok(())
}

/// Puts several branches at one place, in order.
pub(super) fn insert_all(tree: &mut TreeDoc, kinds: &Kinds, nodes: Vec<Arc<Node>>, place: &Place) -> Edit {
    if nodes.len() > 1 && matches!(place, Place::Root | Place::Above(_)) {
        return Err(tr!("Only one branch fits there."));
    }
    let mut place = place.clone();
    for node in nodes {
        insert(tree, kinds, node, &place)?;
        if let Place::Loose([x, _]) = &mut place {
            *x = x.saturating_add(LOOSE_SPACING);
        }
    }
    Ok(())
}

/// Takes a branch out of the tree.
fn detach(tree: &mut TreeDoc, id: &str) -> Edit<Arc<Node>> {
    set_offset(tree, id, [0, 0]);
    if let Some((parent, index)) = parent_of(tree, id).map(|(parent, index)| (parent.id.clone(), index)) {
        return Ok(node_mut(tree, &parent)?.children.remove(index));
    }
    if let Some(index) = tree.editor.loose.iter().position(|loose| loose.node.id == id) {
        return Ok(tree.editor.loose.remove(index).node);
    }
    tree.root.take_if(|root| root.id == id).ok_or_else(node_is_gone)
}

/// Moves branches that are in the tree.
pub fn relocate(tree: &mut TreeDoc, kinds: &Kinds, ids: &[String], place: &Place) -> Edit {
    let moved: Vec<Arc<Node>> = outermost(tree, ids).into_iter().cloned().collect();
    let mut place = place.clone();
    if let Place::Child { parent: target, .. } | Place::Above(target) = &place
        && moved.iter().flat_map(|node| node.descendants()).any(|node| node.id == *target)
    {
        return Err(tr!("A node can't go inside its own branch."));
    }
    // If the node to go before is itself moved, go before the next one that stays.
    if let Place::Child { parent, before: before @ Some(_) } = &mut place {
        let later = find(tree, parent)
            .into_iter()
            .flat_map(|parent| &parent.children)
            .skip_while(|child| Some(&child.id) != before.as_ref());
        *before = later.map(|child| child.id.clone()).find(|id| !ids.contains(id));
    }
    for node in &moved {
        detach(tree, &node.id)?;
    }
    insert_all(tree, kinds, moved, &place)
}

/// Deletes branches and notes. A state takes its transitions with it.
pub fn delete(tree: &mut TreeDoc, kinds: &Kinds, ids: &[String]) -> Edit {
    let with_transitions: Vec<String> =
        ids.iter().cloned().chain(ids.iter().flat_map(|id| transitions::touching(tree, kinds, id))).collect();
    let branches: Vec<String> = outermost(tree, &with_transitions).iter().map(|node| node.id.clone()).collect();
    for id in branches {
        for node in detach(tree, &id)?.descendants() {
            drop_layout_of(tree, &node.id);
        }
    }
    tree.editor.notes.retain(|note| !ids.contains(&note.id));
    Ok(())
}

/// Drops the layout of a node that is gone.
fn drop_layout_of(tree: &mut TreeDoc, id: &str) {
    set_offset(tree, id, [0, 0]);
    set_folded(tree, id, false);
}

/// Drops the layout of all nodes that are gone.
pub(super) fn drop_stale_layout(tree: &mut TreeDoc) {
    let ids: HashSet<String> = tree.nodes().map(|node| node.id.clone()).collect();
    Arc::make_mut(&mut tree.editor.offsets).retain(|id, _| ids.contains(id));
    Arc::make_mut(&mut tree.editor.folded).retain(|id| ids.contains(id));
}

/// Removes a node, and puts its children in its place. Gives their ids.
pub fn unwrap(tree: &mut TreeDoc, kinds: &Kinds, id: &str) -> Edit<Vec<String>> {
    let node = find(tree, id).ok_or_else(node_is_gone)?.clone();
    match (node.children.as_slice(), place_after(tree, id)) {
        ([], _) => return Err(tr!("{0} has no children to take its place.", kinds.title(&node))),
        ([only], _) => *node_arc_mut(tree, id)? = Arc::new(Node { branch: node.branch.clone(), ..Node::clone(only) }),
        (_, None) => return Err(tr!("Only one branch fits there.")),
        (children, Some(place)) => {
            detach(tree, id)?;
            insert_all(tree, kinds, children.to_vec(), &place)?;
        }
    }
    drop_layout_of(tree, id);
    transitions::hand_over(tree, kinds, id, &node.children[0].id)?;
    Ok(node.children.iter().map(|child| child.id.clone()).collect())
}

/// Gives a node the kind of `like`. It keeps its id, name, children and the arguments that still apply.
pub fn change_kind(tree: &mut TreeDoc, kinds: &Kinds, id: &str, like: Node) -> Edit {
    let node = node_mut(tree, id)?;
    if kinds.child_count(&like).max.is_some_and(|max| node.children.len() > max) {
        return Err(tr!("{0} can't take this node's {1} children.", kinds.title(&like), node.children.len()));
    }
    let old_kind = kinds.description(node);
    let new_kind = kinds.description(&like);
    let can_remap = kinds.category(&like) == Category::Subtree;
    node.args.retain(|name, _| {
        let Some(new_param) = new_kind.and_then(|kind| kind.params.get(name)) else { return false };
        let old_param = old_kind.and_then(|kind| kind.params.get(name));
        old_param.is_none_or(|old_param| old_param.ty == new_param.ty)
    });
    for (name, arg) in like.args {
        node.args.entry(name).or_insert(arg);
    }
    if !can_remap {
        node.remap.clear();
    }
    if new_kind.and_then(|kind| kind.traits.event_values) != old_kind.and_then(|kind| kind.traits.event_values) {
        node.values.clear();
    }
    for child in node.children.iter_mut().filter(|child| !child.branch.is_empty()) {
        Arc::make_mut(child)
            .branch
            .retain(|name, _| new_kind.is_some_and(|kind| kind.branch_params.contains_key(name)));
    }
    node.kind = like.kind;
    Ok(())
}

/// Moves a node `by` places among its siblings, as far as it can go.
pub fn shift(tree: &mut TreeDoc, id: &str, by: isize) -> Edit {
    let Some((parent, index)) = parent_of(tree, id).map(|(parent, index)| (parent.id.clone(), index)) else {
        return Ok(());
    };
    let children = &mut node_mut(tree, &parent)?.children;
    let to = index.saturating_add_signed(by).min(children.len() - 1);
    let node = children.remove(index);
    children.insert(to, node);
    set_offset(tree, id, [0, 0]);
    Ok(())
}

pub fn set_offset(tree: &mut TreeDoc, id: &str, offset: [i32; 2]) {
    if offset != [0, 0] {
        Arc::make_mut(&mut tree.editor.offsets).insert(id.to_owned(), offset);
    } else if tree.editor.offsets.contains_key(id) {
        Arc::make_mut(&mut tree.editor.offsets).remove(id);
    }
}

pub fn set_folded(tree: &mut TreeDoc, id: &str, is_folded: bool) {
    if is_folded {
        Arc::make_mut(&mut tree.editor.folded).insert(id.to_owned());
    } else if tree.editor.folded.contains(id) {
        Arc::make_mut(&mut tree.editor.folded).remove(id);
    }
}

/// Deep copies with fresh ids. An impulse whose target is copied too jumps to the copy.
pub fn fresh_copies(nodes: &[Arc<Node>], kinds: &Kinds) -> Vec<Arc<Node>> {
    copies_with_ids(nodes, kinds, |_| new_id())
}

/// As [`fresh_copies`], where `id_for` gives the new id for each old one.
pub fn copies_with_ids(nodes: &[Arc<Node>], kinds: &Kinds, id_for: impl Fn(&str) -> String) -> Vec<Arc<Node>> {
    let new_ids: HashMap<&str, String> =
        nodes.iter().flat_map(|top| top.descendants()).map(|node| (node.id.as_str(), id_for(&node.id))).collect();
    let mut renew = |node: &Node| {
        let mut copy = Node { id: new_ids.get(node.id.as_str())?.clone(), ..node.clone() };
        for (param, target) in jumps(node, kinds) {
            if let Some(new_target) = new_ids.get(target) {
                copy.args.insert(param.to_owned(), Arg::Literal(new_target.as_str().into()));
            }
        }
        Some(copy)
    };
    let mut copies = nodes.to_vec();
    for copy in &mut copies {
        map_nodes(copy, &mut renew);
    }
    copies
}

/// The parameters in which a node names another node, with that node's id.
pub fn jumps<'a>(node: &'a Node, kinds: &'a Kinds) -> impl Iterator<Item = (&'a str, &'a str)> {
    let params = kinds.get(&node.kind).into_iter().flat_map(|kind| &kind.description.params);
    params
        .filter(|(_, param)| param.ty == ParamType::Node)
        .filter_map(|(name, _)| Some((name.as_str(), node.text_arg(name)?)))
}

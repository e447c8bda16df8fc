//! Edits to one tree's structure. Each either happens whole, or says why it can't.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use regraft_formats::{Arg, Loose, MAX_DEPTH, Node, ParamType, TreeDoc, new_id};

use super::Edit;
use super::kinds::Kinds;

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

/// The nodes from a top node down to the one with this `id`, each with its index in what holds it.
fn trail<'a>(tree: &'a TreeDoc, id: &str) -> Option<Vec<(usize, &'a Arc<Node>)>> {
    const REMEMBERED: usize = 64;
    thread_local! {
        /// Where the latest searches ended, newest first. Every frame asks for the same few nodes, or ones near them.
        static RECENT: RefCell<VecDeque<(String, Vec<usize>)>> = RefCell::default();
    }
    fn search<'a>(
        nodes: impl Iterator<Item = &'a Arc<Node>> + Clone,
        id: &str,
        likely: &[usize],
    ) -> Option<Vec<(usize, &'a Arc<Node>)>> {
        let first = likely.split_first().and_then(|(&index, below)| Some((index, nodes.clone().nth(index)?, below)));
        let others = nodes.enumerate().filter(|(index, _)| Some(index) != likely.first());
        first.into_iter().chain(others.map(|(index, node)| (index, node, &[][..]))).find_map(|(index, node, likely)| {
            let mut trail = if node.id == id { Vec::new() } else { search(node.children.iter(), id, likely)? };
            trail.insert(0, (index, node));
            Some(trail)
        })
    }
    RECENT.with_borrow_mut(|recent| {
        let known = recent.iter().position(|(other, _)| other == id);
        let trail = search(tree.tops(), id, recent.get(known.unwrap_or(0)).map_or(&[], |(_, way)| way))?;
        recent.remove(known.unwrap_or(REMEMBERED));
        recent.push_front((id.to_owned(), trail.iter().map(|(index, _)| *index).collect()));
        Some(trail)
    })
}

pub fn find<'a>(tree: &'a TreeDoc, id: &str) -> Option<&'a Arc<Node>> {
    trail(tree, id)?.pop().map(|(_, node)| node)
}

/// A node's parent, and its index there.
pub fn parent_of<'a>(tree: &'a TreeDoc, id: &str) -> Option<(&'a Arc<Node>, usize)> {
    match trail(tree, id)?.as_slice() {
        [.., (_, parent), (index, _)] => Some((parent, *index)),
        _ => None,
    }
}

pub fn ancestors(tree: &TreeDoc, id: &str) -> Vec<String> {
    trail(tree, id).unwrap_or_default().iter().rev().skip(1).map(|(_, node)| node.id.clone()).collect()
}

fn gone() -> String {
    tr!("That node isn't there any more.")
}

/// What holds a node. The nodes above it are copied, and all others stay shared.
pub fn slot_mut<'a>(tree: &'a mut TreeDoc, id: &str) -> Edit<&'a mut Arc<Node>> {
    let indices: Vec<usize> = trail(tree, id).ok_or_else(gone)?.iter().map(|(index, _)| *index).collect();
    let top = tree.tops_mut().nth(indices[0]).ok_or_else(gone)?;
    Ok(indices[1..].iter().fold(top, |node, &index| &mut Arc::make_mut(node).children[index]))
}

pub fn node_mut<'a>(tree: &'a mut TreeDoc, id: &str) -> Edit<&'a mut Node> {
    slot_mut(tree, id).map(Arc::make_mut)
}

/// Replaces each node that `change` gives another for. Untouched branches stay shared.
pub fn map_nodes(node: &mut Arc<Node>, change: &mut impl FnMut(&Node) -> Option<Node>) {
    if let Some(changed) = mapped(node, change) {
        *node = Arc::new(changed);
    }
}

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
    let (mut found, mut stack) = (Vec::new(), tree.tops().collect::<Vec<_>>());
    stack.reverse();
    while let Some(node) = stack.pop() {
        if ids.contains(&node.id) { found.push(node) } else { stack.extend(node.children.iter().rev()) }
    }
    found
}

/// The place just after a node, among its siblings.
pub fn place_after(tree: &TreeDoc, id: &str) -> Option<Place> {
    let (parent, index) = parent_of(tree, id)?;
    Some(Place::Child { parent: parent.id.clone(), before: parent.children.get(index + 1).map(|next| next.id.clone()) })
}

/// Where a new node most likely belongs when `id` is selected: under it, or else after the nearest node that can
/// have another sibling.
pub fn place_near(tree: &TreeDoc, kinds: &Kinds, id: Option<&str>, as_sibling: bool) -> Option<Place> {
    let Some(id) = id.or(tree.root.as_ref().map(|root| root.id.as_str())) else { return Some(Place::Root) };
    let has_room = |node: &Node| kinds.child_count(node).has_room(node.children.len());
    let trail = trail(tree, id)?;
    if !as_sibling && trail.last().is_some_and(|(_, node)| has_room(node)) {
        return Some(Place::Child { parent: id.to_owned(), before: None });
    }
    place_after(tree, &trail.windows(2).rfind(|pair| has_room(pair[0].1))?[1].1.id)
}

/// Puts a branch that isn't in the tree at `place`.
pub fn insert(tree: &mut TreeDoc, kinds: &Kinds, mut node: Arc<Node>, place: &Place) -> Edit {
    let ensure_room = |parent: &Node| match kinds.child_count(parent) {
        count if count.has_room(parent.children.len()) => Ok(()),
        count => Err(match count.max.unwrap_or_default() {
            0 => tr!("{0} takes no children.", kinds.title(parent)),
            1 => tr!("{0} takes only one child.", kinds.title(parent)),
            max => tr!("{0} takes only {1} children.", kinds.title(parent), max),
        }),
    };
    let id = node.id.clone();
    match place {
        Place::Root if tree.root.is_some() => return Err(tr!("The tree has a root already.")),
        Place::Root => tree.root = Some(node),
        Place::Loose(at) => tree.editor.loose.push(Loose::new(*at, node)),
        Place::Child { parent, before } => {
            let holder = node_mut(tree, parent)?;
            ensure_room(holder)?;
            let index = holder.children.iter().position(|child| Some(&child.id) == before.as_ref());
            // A weight or a case means nothing under a parent that doesn't ask for it.
            if let Some(kind) = kinds.get(&holder.kind).filter(|_| !node.branch.is_empty()) {
                Arc::make_mut(&mut node).branch.retain(|name, _| kind.description.branch_params.contains_key(name));
            }
            holder.children.insert(index.unwrap_or(holder.children.len()), node);
            set_folded(tree, parent, false);
        }
        Place::Above(child) => {
            ensure_room(&node)?;
            let slot = slot_mut(tree, child)?;
            let (wrapper, mut wrapped) = (Arc::make_mut(&mut node), slot.clone());
            wrapper.branch = std::mem::take(&mut Arc::make_mut(&mut wrapped).branch);
            wrapper.children.push(wrapped);
            *slot = node;
            let offset = tree.editor.offsets.get(child).copied();
            set_offset(tree, child, [0, 0]);
            set_offset(tree, &id, offset.unwrap_or_default());
        }
    }
    let depth = trail(tree, &id).and_then(|trail| Some(trail.len() - 1 + trail.last()?.1.depth()));
    if depth > Some(MAX_DEPTH) {
        Err(tr!("A tree can be {0} levels deep at most. Use a subtree.", MAX_DEPTH))
    } else {
        Ok(())
    }
}

/// Puts several branches at one place, in order.
pub fn insert_all(tree: &mut TreeDoc, kinds: &Kinds, nodes: Vec<Arc<Node>>, place: &Place) -> Edit {
    if nodes.len() > 1 && matches!(place, Place::Root | Place::Above(_)) {
        return Err(tr!("Only one branch fits there."));
    }
    (0..).zip(nodes).try_for_each(|(number, node)| match place {
        Place::Loose([x, y]) => insert(tree, kinds, node, &Place::Loose([x.saturating_add(number * 160), *y])),
        _ => insert(tree, kinds, node, place),
    })
}

/// Takes a branch out of the tree.
pub fn detach(tree: &mut TreeDoc, id: &str) -> Edit<Arc<Node>> {
    set_offset(tree, id, [0, 0]);
    if let Some((parent, index)) = parent_of(tree, id).map(|(parent, index)| (parent.id.clone(), index)) {
        return Ok(node_mut(tree, &parent)?.children.remove(index));
    }
    let loose = tree.editor.loose.iter().position(|loose| loose.node.id == id);
    loose
        .map(|index| tree.editor.loose.remove(index).node)
        .or_else(|| tree.root.take_if(|root| root.id == id))
        .ok_or_else(gone)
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
    if let Place::Child { parent, before: before @ Some(_) } = &mut place {
        let later = find(tree, parent)
            .into_iter()
            .flat_map(|it| &it.children)
            .skip_while(|child| Some(&child.id) != before.as_ref());
        *before = later.map(|child| child.id.clone()).find(|id| !ids.contains(id));
    }
    moved.iter().try_for_each(|node| detach(tree, &node.id).map(drop))?;
    insert_all(tree, kinds, moved, &place)
}

/// Deletes branches and notes.
pub fn delete(tree: &mut TreeDoc, ids: &[String]) -> Edit {
    let branches: Vec<String> = outermost(tree, ids).iter().map(|node| node.id.clone()).collect();
    for id in branches {
        detach(tree, &id)?.descendants().for_each(|node| forget(tree, &node.id));
    }
    tree.editor.notes.retain(|note| !ids.contains(&note.id));
    Ok(())
}

/// Drops the layout of a node that is gone.
fn forget(tree: &mut TreeDoc, id: &str) {
    set_offset(tree, id, [0, 0]);
    set_folded(tree, id, false);
}

/// Drops the layout of all nodes that are gone.
pub fn forget_missing(tree: &mut TreeDoc) {
    let ids: HashSet<String> = tree.nodes().map(|node| node.id.clone()).collect();
    Arc::make_mut(&mut tree.editor.offsets).retain(|id, _| ids.contains(id));
    Arc::make_mut(&mut tree.editor.folded).retain(|id| ids.contains(id));
}

/// Removes a node, and puts its children in its place. Gives their ids.
pub fn unwrap(tree: &mut TreeDoc, kinds: &Kinds, id: &str) -> Edit<Vec<String>> {
    let node = find(tree, id).ok_or_else(gone)?.clone();
    match (node.children.as_slice(), place_after(tree, id)) {
        ([], _) => return Err(tr!("{0} has no children to take its place.", kinds.title(&node))),
        ([only], _) => *slot_mut(tree, id)? = Arc::new(Node { branch: node.branch.clone(), ..Node::clone(only) }),
        (_, None) => return Err(tr!("Only one branch fits there.")),
        (children, Some(place)) => detach(tree, id).and_then(|_| insert_all(tree, kinds, children.to_vec(), &place))?,
    }
    forget(tree, id);
    Ok(node.children.iter().map(|child| child.id.clone()).collect())
}

/// Makes a node another kind, as `like`. It keeps its id, name, children and the arguments that still apply.
pub fn change_kind(tree: &mut TreeDoc, kinds: &Kinds, id: &str, like: Node) -> Edit {
    let (node, description) = (node_mut(tree, id)?, kinds.get(&like.kind).map(|kind| &kind.description));
    if kinds.child_count(&like).max.is_some_and(|max| node.children.len() > max) {
        return Err(tr!("{0} can't take this node's {1} children.", kinds.title(&like), node.children.len()));
    }
    let old = kinds.get(&node.kind).map(|kind| &kind.description.params);
    let applies = |name: &String| {
        let new = description.and_then(|it| it.params.get(name));
        new.is_some_and(|new| old.and_then(|old| old.get(name)).is_none_or(|old| old.ty == new.ty))
    };
    node.args.retain(|name, _| applies(name));
    for (name, arg) in like.args {
        node.args.entry(name).or_insert(arg);
    }
    if kinds.category(&Node::new(&like.kind)) != regraft_formats::Category::Subtree {
        node.remap.clear();
    }
    for child in node.children.iter_mut().filter(|child| !child.branch.is_empty()) {
        Arc::make_mut(child).branch.retain(|name, _| description.is_some_and(|it| it.branch_params.contains_key(name)));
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
    let (to, node) = (index.saturating_add_signed(by).min(children.len() - 1), children.remove(index));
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
    let ids: HashMap<&str, String> =
        nodes.iter().flat_map(|it| it.descendants()).map(|node| (node.id.as_str(), new_id())).collect();
    let mut renew = |node: &Node| {
        let mut copy = Node { id: ids.get(node.id.as_str())?.clone(), ..node.clone() };
        for (param, target) in jumps(node, kinds) {
            ids.get(target)
                .into_iter()
                .for_each(|id| drop(copy.args.insert(param.to_owned(), Arg::Literal(id.as_str().into()))));
        }
        Some(copy)
    };
    let mut copies = nodes.to_vec();
    copies.iter_mut().for_each(|copy| map_nodes(copy, &mut renew));
    copies
}

/// The parameters in which a node names another node, with that node's id.
pub fn jumps<'a>(node: &'a Node, kinds: &'a Kinds) -> impl Iterator<Item = (&'a str, &'a str)> {
    let params = kinds.get(&node.kind).into_iter().flat_map(|kind| &kind.description.params);
    params
        .filter(|(_, param)| param.ty == ParamType::Node)
        .filter_map(|(name, _)| Some((name.as_str(), node.text_arg(name)?)))
}

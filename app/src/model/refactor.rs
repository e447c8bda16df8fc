//! Moves a branch into a file of its own, and back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use regraft_formats::{
    Arg, Document, KeyDecl, Mounting, Node, ParamType, Preemption, ProjectDoc, SourceFile, Sources, TreeDoc, new_id,
    tree_name,
};

use super::Edit;
use super::keys::{self, Tier};
use super::kinds::Kinds;
use super::label::humanize;
use super::tree_edit::{self, jumps};
use super::workspace::{edit_tree, ensure_free};

/// Moves the branch `id` of the tree at `path` to a new file, works out its contract, and leaves a subtree call or a
/// slot in its place, under the same id.
pub fn extract(sources: &mut Sources, kinds: &Kinds, (path, id): (&str, &str), new_path: &str, as_slot: bool) -> Edit {
    ensure_free(sources, new_path)?;
    let project = sources.project().cloned().unwrap_or_default();
    let mounting = if as_slot { Mounting::Slot } else { Mounting::Call };
    let subtree = edit_tree(sources, path, |tree| {
        let mut branch = tree_edit::node_arc_mut(tree, id)?.clone();
        ensure_no_jump_crosses(tree, kinds, &branch)?;
        ensure_no_gate_is_cut_off(tree, kinds, &branch)?;
        let mut subtree = TreeDoc::default();
        for used in keys::used_by(std::slice::from_ref(&branch), tree, &project, kinds) {
            keys::declare(&mut subtree, &used.key.name, used.key.ty, used.is_written);
        }
        // The id stays behind for impulses to jump to. So do the tags, and the weight or case that the parent reads.
        let top = Arc::make_mut(&mut branch);
        let mut site = new_mount_site(kinds, mounting, tree_name(new_path).unwrap_or_default(), top)?;
        site.id = std::mem::replace(&mut top.id, new_id());
        site.branch = std::mem::take(&mut top.branch);
        site.tags = std::mem::take(&mut top.tags);
        *tree_edit::node_arc_mut(tree, id)? = Arc::new(site);

        subtree.root = Some(branch);
        subtree.editor.offsets = tree.editor.offsets.clone();
        subtree.editor.folded = tree.editor.folded.clone();
        tree_edit::drop_stale_layout(&mut subtree);
        tree_edit::drop_stale_layout(tree);
        tree_edit::set_folded(tree, id, false);
        Ok(subtree)
    })?;
    sources.insert(SourceFile::unsaved(new_path, Document::Tree(subtree)));
    Ok(())
}

/// Refuses a branch with a jump into or out of it. A jump to its top is fine, since that id stays in `tree`.
fn ensure_no_jump_crosses(tree: &TreeDoc, kinds: &Kinds, branch: &Node) -> Edit {
    let inside: HashSet<&str> = branch.descendants().map(|node| node.id.as_str()).collect();
    let crosses = |node: &Node| {
        let starts_inside = inside.contains(node.id.as_str());
        jumps(node, kinds).any(|(_, target)| target != branch.id && inside.contains(target) != starts_inside)
    };
    if tree.nodes().any(crosses) {
        return Err(tr!("An impulse jumps into or out of this branch, and a jump can't cross files."));
    }
    Ok(())
}

/// Refuses a branch that starts with a gate that pre-empts, which only works in the same file as its selector.
fn ensure_no_gate_is_cut_off(tree: &TreeDoc, kinds: &Kinds, branch: &Node) -> Edit {
    let parent = tree_edit::parent_of(tree, &branch.id);
    let every_gate_preempts = parent.is_some_and(|(parent, _)| kinds.traits(parent).preemption == Preemption::Always);
    let mut node = branch;
    while let Some(description) = kinds.description(node) {
        if description.asks_to_preempt(node) || (every_gate_preempts && description.traits.gate.is_some()) {
            let gate = kinds.title(node);
            return Err(tr!("{0} must stay with its selector to pre-empt. Extract the branch below it instead.", gate));
        }
        match node.children.first() {
            Some(child) if description.traits.preemption == Preemption::PassesThrough => node = child,
            _ => break,
        }
    }
    Ok(())
}

/// A new subtree call or slot that runs `tree`. A slot is named after `root`, that tree's root, or else the tree.
fn new_mount_site(kinds: &Kinds, mounting: Mounting, tree: &str, root: &Node) -> Edit<Node> {
    let kind = kinds.all().find(|kind| kind.description.traits.mounts == Some(mounting));
    let kind =
        kind.ok_or_else(|| tr!("A game node hides the built-in that would run the new tree. Rename it first."))?;
    let mut site = Node::new(&kind.name);
    let mut set_argument = |ty: ParamType, text: &str| {
        if let Some(param) = kind.description.param_of_type(&ty) {
            site.args.insert(param.to_owned(), Arg::Literal(text.into()));
        }
    };
    if mounting == Mounting::Slot {
        let file_name = tree.rsplit('/').next().unwrap_or(tree);
        let slot_name = if root.name.is_empty() { humanize(file_name) } else { root.name.replace('/', " ") };
        set_argument(ParamType::Text, &slot_name);
    }
    set_argument(ParamType::Tree, tree);
    Ok(site)
}

/// Replaces a subtree call or a slot by a copy of its tree. The file stays, since others may use it.
pub fn inline(sources: &mut Sources, kinds: &Kinds, path: &str, id: &str) -> Edit {
    let before = sources.clone();
    let project = before.project().cloned().unwrap_or_default();
    edit_tree(sources, path, |tree| {
        let site = tree_edit::node_arc_mut(tree, id)?.clone();
        let no_tree = || tr!("This node has no tree to inline.");
        let inner = kinds.mounted_tree(&site).and_then(|name| before.tree(name)).ok_or_else(no_tree)?;
        let root = inner.root.clone().ok_or_else(no_tree)?;
        let new_names = merge_keys(tree, inner, &site, &project);
        let mut copy = tree_edit::fresh_copies(&[root], kinds).remove(0);
        tree_edit::map_nodes(&mut copy, &mut |node| keys::renamed(node, kinds, |name| new_names.get(name).cloned()));
        take_place_of(Arc::make_mut(&mut copy), &site);
        tree_edit::ensure_depth(tree_edit::ancestors(tree, id).len() + copy.depth())?;
        *tree_edit::node_arc_mut(tree, id)? = copy;
        Ok(())
    })
}

/// Declares in `outer` the keys that `inner` needs once it replaces `site`. Gives the name there of each local and
/// each remapped key.
fn merge_keys(outer: &mut TreeDoc, inner: &TreeDoc, site: &Node, project: &ProjectDoc) -> HashMap<String, String> {
    let mut new_names = HashMap::new();
    for key in keys::visible(inner, project) {
        let local = match site.remap.get(&key.name) {
            Some(Arg::Key(outer_name)) => {
                new_names.insert(key.name, outer_name.clone());
                continue;
            }
            // A key that is remapped to a literal becomes a local that starts with that value.
            Some(Arg::Literal(value)) => Some(KeyDecl { default: Some(value.clone()), ..key.ty.clone().into() }),
            None => inner.locals.get(&key.name).cloned(),
        };
        let outer_keys = keys::visible(outer, project);
        let outer_tier = |name: &str| outer_keys.iter().find(|outer| outer.name == name).map(|outer| outer.tier);
        if let Some(local) = local {
            let mut name = key.name.clone();
            let mut number = 1;
            while outer_tier(&name).is_some() || (name != key.name && inner.locals.contains_key(&name)) {
                number += 1;
                name = format!("{}_{number}", key.name);
            }
            outer.locals.insert(name.clone(), local);
            new_names.insert(key.name, name);
        } else if outer_tier(&key.name).is_none_or(|tier| tier == Tier::Required) {
            keys::declare(outer, &key.name, key.ty.clone(), key.is_writable());
        }
    }
    new_names
}

/// Gives the `root` of an inlined tree what belonged to the `site` that it replaces.
fn take_place_of(root: &mut Node, site: &Node) {
    root.id.clone_from(&site.id);
    root.branch.clone_from(&site.branch);
    root.disabled |= site.disabled;
    root.tags.require.extend_from_slice(&site.tags.require);
    root.tags.forbid.extend_from_slice(&site.tags.forbid);
    if !site.name.is_empty() {
        root.name.clone_from(&site.name);
    }
    if !site.comment.is_empty() {
        root.comment.clone_from(&site.comment);
    }
}

//! Moves a branch into a file of its own, and back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use regraft_formats::{
    Arg, ChildOrder, Direction, Document, KeyDecl, Mounting, Node, ParamType, ProjectDoc, SourceFile, Sources, TreeDoc,
    inlined_id, inlined_local, new_id, tree_name,
};

use super::Edit;
use super::keys::{self, Section, Tier};
use super::kinds::Kinds;
use super::label::humanize;
use super::tree_edit::{self, jumps};
use super::workspace::{edit_tree, ensure_free};

/// Moves the branch `id` of the tree at `path` to a new file, works out its contract, and leaves a subtree call or a
/// slot in its place. Gives that node's id. The branch keeps its ids, and so NPCs keep their cooldowns in it.
pub fn extract(
    sources: &mut Sources,
    kinds: &Kinds,
    (path, id): (&str, &str),
    new_path: &str,
    as_slot: bool,
) -> Edit<String> {
    ensure_free(sources, new_path)?;
    let project = sources.project().cloned().unwrap_or_default();
    let mounting = if as_slot { Mounting::Slot } else { Mounting::Call };
    let site_id = new_id();
    let subtree = edit_tree(sources, path, |tree| {
        let mut branch = tree_edit::node_arc_mut(tree, id)?.clone();
        ensure_no_jump_crosses(tree, kinds, &branch)?;
        let mut subtree = TreeDoc::default();
        for used in keys::used_by(std::slice::from_ref(&branch), tree, &project, kinds) {
            keys::declare(&mut subtree, &used.key.name, used.key.ty, used.is_written);
        }
        // The tags stay behind, and so does the weight or case that the parent reads.
        let top = Arc::make_mut(&mut branch);
        let mut site = new_mount_site(kinds, mounting, tree_name(new_path).unwrap_or_default(), top)?;
        site.id.clone_from(&site_id);
        site.branch = std::mem::take(&mut top.branch);
        site.tags = std::mem::take(&mut top.tags);
        *tree_edit::node_arc_mut(tree, id)? = Arc::new(site);
        redirect_jumps(tree, kinds, id, &site_id);

        subtree.root = Some(branch);
        subtree.editor.offsets = tree.editor.offsets.clone();
        subtree.editor.folded = tree.editor.folded.clone();
        tree_edit::drop_stale_layout(&mut subtree);
        tree_edit::drop_stale_layout(tree);
        Ok(subtree)
    })?;
    redirect_scenarios(sources, &subtree, [path, new_path].map(|path| tree_name(path).unwrap_or_default()));
    sources.insert(SourceFile::unsaved(new_path, Document::Tree(subtree)));
    Ok(site_id)
}

/// Makes the intents and forced results that name a node of `moved` follow it from one tree to another.
fn redirect_scenarios(sources: &mut Sources, moved: &TreeDoc, [from, to]: [&str; 2]) {
    let ids: HashSet<&str> = moved.nodes().map(|node| node.id.as_str()).collect();
    for file in sources.clone().files() {
        let Some(mut scenario) = file.scenario().cloned() else { continue };
        for (tree, _) in scenario.nodes_mut().filter(|(tree, id)| *tree == from && ids.contains(id)) {
            to.clone_into(tree);
        }
        if Some(&scenario) != file.scenario() {
            sources.insert(SourceFile::unsaved(file.path(), Document::Scenario(scenario)));
        }
    }
}

/// Makes each jump to the node `from` go to the node `to`.
fn redirect_jumps(tree: &mut TreeDoc, kinds: &Kinds, from: &str, to: &str) {
    let mut redirected = |node: &Node| {
        let mut changed = None;
        for (param, _) in jumps(node, kinds).filter(|&(_, target)| target == from) {
            changed.get_or_insert_with(|| node.clone()).args.insert(param.to_owned(), Arg::Literal(to.into()));
        }
        changed
    };
    for top in tree.root.iter_mut().chain(tree.editor.loose.iter_mut().map(|loose| &mut loose.node)) {
        tree_edit::map_nodes(top, &mut redirected);
    }
}

/// Refuses a branch with a jump into or out of it. A jump to its top is fine, since it can go to the call.
fn ensure_no_jump_crosses(tree: &TreeDoc, kinds: &Kinds, branch: &Node) -> Edit {
    let inside: HashSet<&str> = branch.descendants().map(|node| node.id.as_str()).collect();
    let crosses = |node: &Node| {
        let starts_inside = inside.contains(node.id.as_str());
        jumps(node, kinds).any(|(_, target)| target != branch.id && inside.contains(target) != starts_inside)
    };
    if tree.nodes().any(crosses) {
        return Err(tr!("A node in this branch names one outside it, or the other way round. That can't cross files."));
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

/// Replaces a subtree call or a slot by a copy of its tree. The file stays, since others may use it. Gives the id of
/// the copy's top. Running NPCs know the copy by its ids, which are the tree's own or follow from the call's.
pub fn inline(sources: &mut Sources, kinds: &Kinds, path: &str, id: &str) -> Edit<String> {
    let before = sources.clone();
    let project = before.project().cloned().unwrap_or_default();
    let (top_id, inner_name, has_kept_ids) = edit_tree(sources, path, |tree| {
        let site = tree_edit::node_arc_mut(tree, id)?.clone();
        let no_tree = || tr!("This node has no tree to inline.");
        let inner = kinds.mounted_tree(&site).and_then(|name| before.tree(name)).ok_or_else(no_tree)?;
        let root = inner.root.clone().ok_or_else(no_tree)?;
        ensure_no_local_needs_resetting(inner, &site, kinds)?;
        let new_names = merge_keys(tree, inner, &site, &project);
        let taken: HashSet<&str> = tree.nodes().map(|node| node.id.as_str()).collect();
        let has_clash = root.descendants().any(|node| taken.contains(node.id.as_str()));
        let other_id =
            |old: &str| Some(inlined_id(id, old)).filter(|new| !taken.contains(&**new)).unwrap_or_else(new_id);
        let mut copy = if has_clash { tree_edit::copies_with_ids(&[root], kinds, other_id).remove(0) } else { root };
        let top_id = copy.id.clone();
        tree_edit::map_nodes(&mut copy, &mut |node| keys::renamed(node, kinds, |name| new_names.get(name).cloned()));
        take_place_of(Arc::make_mut(&mut copy), &site);
        tree_edit::ensure_depth(tree_edit::ancestors(tree, id).len() + copy.depth())?;
        *tree_edit::node_arc_mut(tree, id)? = copy;
        redirect_jumps(tree, kinds, id, &top_id);
        tree_edit::drop_stale_layout(tree);
        Ok((top_id, kinds.mounted_tree(&site).unwrap_or_default().to_owned(), !has_clash))
    })?;
    let is_in_use = |file: &SourceFile| {
        file.tree().is_some_and(|tree| tree.nodes().any(|node| kinds.named_tree(node) == Some(&inner_name)))
    };
    if let Some(inner) = before.tree(&inner_name)
        && has_kept_ids
        && !sources.files().any(|file| is_in_use(file))
    {
        redirect_scenarios(sources, inner, [&inner_name, tree_name(path).unwrap_or_default()]);
    }
    Ok(top_id)
}

/// Each call starts a subtree's locals afresh, and a copy in another tree wouldn't. Refuses if that could show.
fn ensure_no_local_needs_resetting(inner: &TreeDoc, site: &Node, kinds: &Kinds) -> Edit {
    let keeps_locals = site.args.get("keep_locals") == Some(&Arg::Literal(true.into()));
    let Some(root) = inner.root.as_ref().filter(|_| kinds.traits(site).mounts == Some(Mounting::Call) && !keeps_locals)
    else {
        return Ok(());
    };
    for local in inner.locals.keys() {
        let is_written = root.descendants().any(|node| key_use(node, local, kinds).writes);
        if is_written && may_read_old_value(root, local, kinds) {
            return Err(tr!(
                "The local {0} starts afresh at each call, and wouldn't in a copy. Set it at the subtree's start first.",
                local
            ));
        }
    }
    Ok(())
}

#[derive(Default)]
struct KeyUse {
    reads: bool,
    writes: bool,
}

fn key_use(node: &Node, key: &str, kinds: &Kinds) -> KeyUse {
    let mut found = KeyUse::default();
    for mention in keys::mentions(node, kinds).iter().filter(|mention| mention.name == key) {
        let param = kinds.description(node).and_then(|kind| kind.params.get(&mention.param));
        // A subtree can do either with a key that it is given.
        let does_both = mention.section == Section::Remap || param.is_some_and(|it| it.direction == Direction::InOut);
        found.reads |= does_both || !mention.writes;
        found.writes |= does_both || mention.writes;
    }
    found
}

/// Whether a branch may read `key` before it has written it.
fn may_read_old_value(branch: &Node, key: &str, kinds: &Kinds) -> bool {
    let own = key_use(branch, key, kinds);
    if own.reads || own.writes {
        return own.reads;
    }
    for child in &branch.children {
        if may_read_old_value(child, key, kinds) {
            return true;
        }
        if kinds.traits(branch).child_order == ChildOrder::InTurn && key_use(child, key, kinds).writes {
            break;
        }
    }
    false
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
            Some(Arg::Expr(_)) | None => inner.locals.get(&key.name).cloned(),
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
            if name != key.name {
                outer.renamed.keys.insert(name.clone(), vec![inlined_local(&site.id, &key.name)]);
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

//! Moves a branch into a file of its own, and back.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use regraft_formats::{Arg, Category, Document, KeyDecl, Node, ProjectDoc, SourceFile, Sources, TreeDoc, tree_name};

use super::Edit;
use super::keys::{self, KeyEntry, Tier};
use super::kinds::Kinds;
use super::label::humanize;
use super::tree_edit::{self, jumps};
use super::workspace::{edit_tree, ensure_free};

/// The keys of `tree` that these branches name, each with whether they write it.
pub fn keys_used(branches: &[Arc<Node>], tree: &TreeDoc, project: &ProjectDoc, kinds: &Kinds) -> Vec<(KeyEntry, bool)> {
    let mentions: Vec<_> =
        branches.iter().flat_map(|it| it.descendants()).flat_map(|node| keys::mentions(node, kinds)).collect();
    let used = |key: KeyEntry| {
        let is_written =
            mentions.iter().filter(|mention| mention.name == key.name).map(|mention| mention.writes).max()?;
        Some((key, is_written))
    };
    keys::visible(tree, project).into_iter().filter_map(used).collect()
}

/// Moves the branch `id` of the tree at `path` to a new file, works out its contract, and leaves a subtree call or a
/// slot in its place, under the same id.
pub fn extract(sources: &mut Sources, kinds: &Kinds, (path, id): (&str, &str), new_path: &str, as_slot: bool) -> Edit {
    ensure_free(sources, new_path)?;
    let (project, name) = (sources.project().cloned().unwrap_or_default(), tree_name(new_path).unwrap_or_default());
    let mut call = Node::new(if as_slot { "slot" } else { "subtree" });
    let call_id = call.id.clone();
    let subtree = edit_tree(sources, path, |tree| {
        let mut branch = tree_edit::slot_mut(tree, id)?.clone();
        let inside: HashSet<&str> = branch.descendants().map(|node| node.id.as_str()).collect();
        let crosses = |node: &Node| {
            jumps(node, kinds).any(|(_, to)| to != id && inside.contains(to) != inside.contains(node.id.as_str()))
        };
        if tree.nodes().any(crosses) {
            return Err(tr!("An impulse jumps into or out of this branch, and a jump can't cross files."));
        }
        let mut subtree = TreeDoc::default();
        for (key, is_written) in keys_used(std::slice::from_ref(&branch), tree, &project, kinds) {
            keys::declare(&mut subtree, &key.name, key.ty, is_written);
        }
        // What the branch's place asks of it stays at that place, and so does its id, for impulses to jump to.
        let top = Arc::make_mut(&mut branch);
        (call.branch, call.tags) = (std::mem::take(&mut top.branch), std::mem::take(&mut top.tags));
        (call.id, top.id) = (top.id.clone(), call_id.clone());
        if as_slot {
            let slot = if top.name.is_empty() {
                humanize(name.rsplit('/').next().unwrap_or(name))
            } else {
                top.name.replace('/', " ")
            };
            call.args.insert("name".to_owned(), Arg::Literal(slot.into()));
        }
        call.args.insert(if as_slot { "default" } else { "tree" }.to_owned(), Arg::Literal(name.into()));
        // A guard only pre-empts from inside its selector's own file, so it stays behind and its child goes.
        let is_ranked = tree_edit::parent_of(tree, id).is_some_and(|(parent, _)| parent.kind == "priority_list");
        let preempts = |node: &&Node| {
            matches!(&*node.kind, "stimulus" | "impulse")
                || matches!(node.text_arg("aborts"), Some("lower_priority" | "both"))
                || (is_ranked && node.kind == "guard")
        };
        let is_transparent = |node: &Node| {
            kinds.category(node) == Category::Service
                || matches!(
                    &*node.kind,
                    "guard" | "chance" | "cooldown" | "use_limit" | "delay" | "timeout" | "uninterruptible"
                )
        };
        let mut at_the_top = std::iter::successors(Some(&*top), |node| {
            node.children.first().filter(|_| is_transparent(node)).map(Arc::as_ref)
        });
        if let Some(gate) = at_the_top.find(preempts) {
            return Err(tr!(
                "{0} must stay with its selector to pre-empt. Extract the branch below it instead.",
                kinds.title(gate)
            ));
        }
        *tree_edit::slot_mut(tree, id)? = Arc::new(call);
        subtree.root = Some(branch);
        (subtree.editor.offsets, subtree.editor.folded) = (tree.editor.offsets.clone(), tree.editor.folded.clone());
        tree_edit::forget_missing(&mut subtree);
        tree_edit::forget_missing(tree);
        tree_edit::set_folded(tree, id, false);
        Ok(subtree)
    })?;
    sources.insert(SourceFile::unsaved(new_path, Document::Tree(subtree)));
    Ok(())
}

/// Replaces a subtree call or a slot by a copy of its tree. The file stays, since others may use it.
pub fn inline(sources: &mut Sources, kinds: &Kinds, path: &str, id: &str) -> Edit {
    let all = sources.clone();
    let project = all.project().cloned().unwrap_or_default();
    edit_tree(sources, path, |tree| {
        let call = tree_edit::slot_mut(tree, id)?.clone();
        let inner = kinds.mounted_tree(&call).and_then(|name| all.tree(name));
        let (inner, root) =
            inner.and_then(|it| Some((it, it.root.clone()?))).ok_or_else(|| tr!("This node has no tree to inline."))?;
        let mut names = HashMap::new();
        for key in keys::visible(inner, &project) {
            let own = match call.remap.get(&key.name) {
                Some(Arg::Key(outer)) => {
                    names.insert(key.name, outer.clone());
                    continue;
                }
                Some(Arg::Literal(value)) => Some(KeyDecl { default: Some(value.clone()), ..key.ty.clone().into() }),
                None => inner.locals.get(&key.name).cloned(),
            };
            let outer = keys::visible(tree, &project);
            let tier_of = |name: &str| outer.iter().find(|it| it.name == name).map(|it| it.tier);
            match own {
                Some(local) => {
                    let mut candidates =
                        std::iter::once(key.name.clone()).chain((2..).map(|number| format!("{}_{number}", key.name)));
                    let is_free = |name: &String| {
                        tier_of(name).is_none() && (*name == key.name || !inner.locals.contains_key(name))
                    };
                    let name = candidates.find(is_free).unwrap_or_default();
                    tree.locals.insert(name.clone(), local);
                    names.insert(key.name, name);
                }
                None if tier_of(&key.name).is_none_or(|tier| tier == Tier::Required) => {
                    keys::declare(tree, &key.name, key.ty.clone(), key.is_writable());
                }
                None => {}
            }
        }
        let mut copy = tree_edit::fresh_copies(&[root], kinds).remove(0);
        tree_edit::map_nodes(&mut copy, &mut |node| keys::renamed(node, kinds, |name| names.get(name).cloned()));
        let top = Arc::make_mut(&mut copy);
        (top.id, top.branch, top.disabled) = (call.id.clone(), call.branch.clone(), top.disabled || call.disabled);
        top.tags.require.extend_from_slice(&call.tags.require);
        top.tags.forbid.extend_from_slice(&call.tags.forbid);
        for (own, outer) in [(&mut top.name, &call.name), (&mut top.comment, &call.comment)] {
            if !outer.is_empty() {
                own.clone_from(outer);
            }
        }
        if tree_edit::ancestors(tree, id).len() + copy.depth() > regraft_formats::MAX_DEPTH {
            return Err(tr!("A tree can be {0} levels deep at most. Use a subtree.", regraft_formats::MAX_DEPTH));
        }
        *tree_edit::slot_mut(tree, id)? = copy;
        Ok(())
    })
}

//! Differences and merge conflicts, in words.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use regraft_formats::diff::{Change, diff};
use regraft_formats::{Arg, Conflict, Document, Json, Node, Placement, Side, SourceFile, TreeDoc, differing_entries};

use super::Edit;
use super::kinds::Kinds;
use super::label::{Label, show_arg};

/// What sort of change a line tells of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    Added,
    Removed,
    Moved,
    Edited,
}

/// One change, in words.
pub struct Line {
    pub sort: ChangeKind,
    /// The node of the new version to show it on.
    pub node: Option<String>,
    pub text: String,
}

/// One version's nodes, to name them.
pub struct Names<'a> {
    tree: Option<&'a TreeDoc>,
    nodes: HashMap<&'a str, &'a Node>,
    kinds: &'a Kinds,
}

fn show_value(json: Option<&Json>) -> String {
    let text = json.map_or_else(|| tr!("(none)"), |json| show_arg(&json.clone().into()));
    text.replace(char::is_control, " ")
}

/// Of two lists of entries, such as a scenario's events, only what the other lacks is shown.
fn show_values(versions: [Option<&Json>; 2]) -> [String; 2] {
    let Some(differing) = differing_entries(versions) else { return versions.map(show_value) };
    differing.map(|entries| {
        let shown: Vec<_> = entries.iter().map(|entry| format!("({})", entry_text(entry))).collect();
        if shown.is_empty() { show_value(None) } else { shown.join(", ") }
    })
}

/// Such as `tick 500, fire event "alarm"`.
fn entry_text(json: &Json) -> String {
    let Some(fields) = json.as_object() else { return show_value(Some(json)) };
    let fields =
        fields.iter().map(|(name, value)| format!("{} {}", name.replace(char::is_control, " "), entry_text(value)));
    fields.collect::<Vec<_>>().join(", ")
}

impl<'a> Names<'a> {
    pub fn new(document: &'a Document, kinds: &'a Kinds) -> Self {
        let tree = document.tree();
        Self {
            tree,
            nodes: tree.iter().flat_map(|tree| tree.nodes()).map(|node| (node.id.as_str(), node)).collect(),
            kinds,
        }
    }

    fn label(&self, node: &Node) -> Label {
        self.tree.map(|tree| Label::of(node, tree, self.kinds)).unwrap_or_default()
    }

    fn name_of(&self, id: &str) -> String {
        self.nodes.get(id).map_or_else(|| id.to_owned(), |node| self.label(node).short())
    }

    fn title_of(&self, id: &str) -> String {
        self.nodes.get(id).map_or_else(|| id.to_owned(), |node| self.label(node).title)
    }

    /// A branch, with its size if it is more than a node.
    fn name_of_branch(&self, id: &str) -> String {
        match self.nodes.get(id).map_or(1, |node| node.descendants().count()) {
            1 => format!("*{}*", self.name_of(id)),
            size => tr!("*{0}* ({1} nodes)", self.name_of(id), size),
        }
    }

    /// A value as the node's label shows it, with its unit, if the label is about that value alone.
    fn value_with_unit(&self, node: Option<&str>, field: &[String], json: Option<&Json>) -> Option<String> {
        let node = self.nodes.get(node?)?;
        let [section, param] = field else { return None };
        let label = &self.kinds.description(node)?.label;
        let is_only_param = label.matches('{').count() == 1 && label.contains(&format!("{{{param}}}"));
        if section != "args" || !is_only_param {
            return None;
        }
        let args = json.map(|json| (param.clone(), Arg::from(json.clone()))).into_iter().collect();
        Some(self.label(&Node { kind: node.kind.clone(), args, ..Node::default() }).detail)
    }

    /// What a value is called, and its two versions.
    fn describe_edit(
        &self,
        node: Option<&str>,
        field: &[String],
        versions: [Option<&Json>; 2],
    ) -> (String, [String; 2]) {
        let owner = node.map(|id| self.title_of(id));
        if let [Some(old), Some(new)] = versions.map(|json| self.value_with_unit(node, field, json)) {
            return (owner.unwrap_or_default(), [old, new]);
        }
        let steps = match field {
            [section, rest @ ..] if section == "args" && !rest.is_empty() => rest,
            _ => field,
        };
        (owner.into_iter().chain(steps.iter().cloned()).collect::<Vec<_>>().join(" › "), show_values(versions))
    }

    fn describe_places(&self, placements: &[Placement]) -> String {
        let place = |placement: &Placement| match &placement.parent {
            Some(parent) => tr!("{0} under {1}", self.name_of(&placement.node), self.name_of(parent)),
            None if placement.loose => tr!("{0} unconnected", self.name_of(&placement.node)),
            None => tr!("{0} at the top", self.name_of(&placement.node)),
        };
        placements.iter().map(place).collect::<Vec<_>>().join(", ")
    }

    /// What a conflict is about, and what choosing ours or theirs gives.
    pub fn conflict(&self, conflict: &Conflict) -> (String, [String; 2]) {
        let subject = conflict.node().map(|id| self.name_of(id)).unwrap_or_default();
        match conflict {
            Conflict::Value { node, field, ours, theirs } => {
                let (what, sides) = self.describe_edit(node.as_deref(), field, [ours.as_ref(), theirs.as_ref()]);
                (tr!("Both sides changed {0}", what), sides)
            }
            Conflict::Order { ours, theirs, .. } => {
                let sides = [ours, theirs]
                    .map(|order| order.iter().take(20).map(|id| self.name_of(id)).collect::<Vec<_>>().join(", "));
                (tr!("Both sides reordered the children of {0}", subject), sides)
            }
            Conflict::Place { ours, theirs, .. } => (
                tr!("The two sides disagree on where {0} goes", subject),
                [ours, theirs].map(|side| self.describe_places(side)),
            ),
            Conflict::Deletion { deleted_by, copies, .. } if let Some(copy) = copies.first() => {
                let sides = [Side::Ours, Side::Theirs].map(|side| {
                    if side == *deleted_by { tr!("move it, without the change") } else { tr!("keep it here, changed") }
                });
                let copy = self.name_of(copy);
                (
                    tr!(
                        "One side moved {0} into {1}, and the other changed it here. To have both, make that change there too",
                        subject,
                        copy
                    ),
                    sides,
                )
            }
            Conflict::Deletion { deleted_by, .. } => {
                let sides = [Side::Ours, Side::Theirs]
                    .map(|side| if side == *deleted_by { tr!("delete it") } else { tr!("keep it") });
                (tr!("One side deleted {0}, and the other changed it", subject), sides)
            }
            Conflict::Children { ours, theirs, .. } => {
                let name = |child: &Arc<Node>| {
                    if child.name.is_empty() { self.kinds.title(child) } else { child.name.clone() }
                };
                let sides = [ours, theirs].map(|side| side.iter().take(20).map(name).collect::<Vec<_>>().join(", "));
                (tr!("Both sides changed the children of {0}", subject), sides)
            }
            Conflict::File { cause, .. } => (
                tr!("The merged file needs a look: {0}", crate::language::quoted(cause)),
                [(); 2].map(|()| tr!("that whole file, without the other's edits")),
            ),
            _ => (subject, Default::default()),
        }
    }
}

/// What has changed from `old` to `new`.
pub fn describe(old: &Document, new: &Document, kinds: &Kinds) -> Vec<Line> {
    let before = Names::new(old, kinds);
    let after = Names::new(new, kinds);
    diff(old, new).into_iter().map(|change| describe_change(change, &before, &after)).collect()
}

fn describe_change(change: Change, before: &Names, after: &Names) -> Line {
    let added = |text: String, id: String| Line { sort: ChangeKind::Added, node: Some(id), text };
    let moved = |text: String, id: String| Line { sort: ChangeKind::Moved, node: Some(id), text };
    match change {
        Change::Added(id, Some(parent)) => {
            added(tr!("added {0} to *{1}*", after.name_of_branch(&id), after.name_of(&parent)), id)
        }
        Change::Added(id, None) => added(tr!("added {0}", after.name_of_branch(&id)), id),
        Change::Removed(id, parent) => {
            let text = match &parent {
                Some(parent) => tr!("removed {0} from *{1}*", before.name_of_branch(&id), after.name_of(parent)),
                None => tr!("removed {0}", before.name_of_branch(&id)),
            };
            Line { sort: ChangeKind::Removed, node: parent, text }
        }
        Change::Replaced(old, id) => {
            let text = tr!("replaced {0} with {1}", before.name_of_branch(&old), after.name_of_branch(&id));
            Line { sort: ChangeKind::Edited, node: Some(id), text }
        }
        Change::Moved(id, parent) => {
            moved(tr!("moved *{0}* into *{1}*", after.name_of(&id), after.name_of(&parent)), id)
        }
        Change::MovedAbove(id, other) => {
            moved(tr!("moved *{0}* above *{1}*", after.name_of(&id), after.name_of(&other)), id)
        }
        Change::MovedBelow(id, other) => {
            moved(tr!("moved *{0}* below *{1}*", after.name_of(&id), after.name_of(&other)), id)
        }
        Change::MadeRoot(id) => moved(tr!("moved *{0}* to the top", after.name_of(&id)), id),
        Change::Disconnected(id) => moved(tr!("disconnected *{0}*", after.name_of(&id)), id),
        Change::Edited { field, new, node, .. } if field == ["conflicts"] => {
            let count = new.as_ref().and_then(Json::as_array).map_or(0, Vec::len);
            Line { sort: ChangeKind::Edited, node, text: tr!("merge conflicts: {0}", count) }
        }
        Change::Edited { node, field, old, new } => {
            let (what, [old, new]) = after.describe_edit(node.as_deref(), &field, [old.as_ref(), new.as_ref()]);
            Line { sort: ChangeKind::Edited, node, text: format!("{what}: {old} → {new}") }
        }
        _ => Line { sort: ChangeKind::Moved, node: None, text: tr!("changed the layout or the notes") },
    }
}

/// What git prints for these arguments in `folder`, or why it wouldn't.
pub fn git(folder: &Path, arguments: &[&str]) -> Edit<Vec<u8>> {
    let output = crate::console::windowless("git")
        .current_dir(folder)
        .args(arguments)
        .output()
        .map_err(|error| tr!("Can't run git: {0}", error))?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }
}

/// A project's file as of the last commit. None if it is newer than that.
pub fn committed(root: &Path, path: &str) -> Edit<Option<SourceFile>> {
    git(root, &["rev-parse", "--verify", "HEAD"])
        .map_err(|_| tr!("This project has no git commit to compare with."))?;
    let file = regraft_formats::on_disk(root, path);
    let name = format!("HEAD:./{}", file.strip_prefix(root).unwrap_or(&file).to_string_lossy().replace('\\', "/"));
    Ok(git(root, &["show", &name]).ok().map(|bytes| SourceFile::parse(path, &bytes)))
}

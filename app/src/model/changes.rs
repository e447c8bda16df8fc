//! Differences and merge conflicts, in words.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use regraft_formats::diff::{Change, diff};
use regraft_formats::{Arg, Conflict, Document, Json, Node, Placement, Side, SourceFile, TreeDoc};

use super::Edit;
use super::kinds::Kinds;
use super::label::{Label, show_arg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Added,
    Removed,
    Moved,
    Edited,
}

pub struct Line {
    pub sort: Sort,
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

fn value(json: Option<&Json>) -> String {
    let text = json.map_or_else(|| tr!("(none)"), |json| show_arg(&json.clone().into()));
    text.replace(char::is_control, " ")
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

    fn of(&self, id: &str) -> String {
        self.nodes.get(id).map_or_else(|| id.to_owned(), |node| self.label(node).short())
    }

    fn title(&self, id: &str) -> String {
        self.nodes.get(id).map_or_else(|| id.to_owned(), |node| self.label(node).title)
    }

    /// A branch, with its size if it is more than a node.
    fn branch(&self, id: &str) -> String {
        match self.nodes.get(id).map_or(1, |node| node.descendants().count()) {
            1 => format!("*{}*", self.of(id)),
            size => tr!("*{0}* ({1} nodes)", self.of(id), size),
        }
    }

    /// A value as the node's label shows it, with its unit, if the label is about that value alone.
    fn value(&self, node: Option<&str>, field: &[String], json: Option<&Json>) -> Option<String> {
        let (node, [section, param]) = (self.nodes.get(node?)?, field) else { return None };
        let label = &self.kinds.get(&node.kind).filter(|_| section == "args")?.description.label;
        (label.matches('{').count() == 1 && label.contains(&format!("{{{param}}}"))).then_some(())?;
        let args = json.map(|json| (param.clone(), Arg::from(json.clone()))).into_iter().collect();
        Some(self.label(&Node { kind: node.kind.clone(), args, ..Node::default() }).detail)
    }

    /// What a value is called, and its two versions.
    fn edit(&self, node: Option<&str>, field: &[String], versions: [Option<&Json>; 2]) -> (String, [String; 2]) {
        let owner = node.map(|id| self.title(id));
        if let [Some(old), Some(new)] = versions.map(|json| self.value(node, field, json)) {
            return (owner.unwrap_or_default(), [old, new]);
        }
        let steps = field.iter().skip(usize::from(field.len() > 1 && field[0] == "args")).cloned();
        (owner.into_iter().chain(steps).collect::<Vec<_>>().join(" › "), versions.map(value))
    }

    fn placed(&self, placements: &[Placement]) -> String {
        let place = |it: &Placement| match &it.parent {
            Some(parent) => tr!("{0} under {1}", self.of(&it.node), self.of(parent)),
            None if it.loose => tr!("{0} unconnected", self.of(&it.node)),
            None => tr!("{0} at the top", self.of(&it.node)),
        };
        placements.iter().map(place).collect::<Vec<_>>().join(", ")
    }

    /// What a conflict is about, and what choosing ours or theirs gives.
    pub fn conflict(&self, conflict: &Conflict) -> (String, [String; 2]) {
        let subject = conflict.node().map(|id| self.of(id)).unwrap_or_default();
        match conflict {
            Conflict::Value { node, field, ours, theirs } => {
                let (what, sides) = self.edit(node.as_deref(), field, [ours.as_ref(), theirs.as_ref()]);
                (tr!("Both sides changed {0}", what), sides)
            }
            Conflict::Order { ours, theirs, .. } => {
                let sides = [ours, theirs]
                    .map(|order| order.iter().take(20).map(|id| self.of(id)).collect::<Vec<_>>().join(", "));
                (tr!("Both sides reordered the children of {0}", subject), sides)
            }
            Conflict::Place { ours, theirs, .. } => {
                (tr!("The two sides disagree on where {0} goes", subject), [ours, theirs].map(|it| self.placed(it)))
            }
            Conflict::Deletion { deleted_by, .. } => {
                let sides = [Side::Ours, Side::Theirs]
                    .map(|side| if side == *deleted_by { tr!("delete it") } else { tr!("keep it") });
                (tr!("One side deleted {0}, and the other changed it", subject), sides)
            }
            _ => (subject, Default::default()),
        }
    }
}

pub fn describe(old: &Document, new: &Document, kinds: &Kinds) -> Vec<Line> {
    let changes = diff(old, new);
    let [before, after] = [old, new].map(|document| Names::new(document, kinds));
    let line = |change: Change| {
        let (sort, text, node) = match change {
            Change::Added(id, Some(parent)) => {
                (Sort::Added, tr!("added {0} to *{1}*", after.branch(&id), after.of(&parent)), Some(id))
            }
            Change::Added(id, None) => (Sort::Added, tr!("added {0}", after.branch(&id)), Some(id)),
            Change::Removed(id, Some(parent)) => {
                (Sort::Removed, tr!("removed {0} from *{1}*", before.branch(&id), after.of(&parent)), Some(parent))
            }
            Change::Removed(id, None) => (Sort::Removed, tr!("removed {0}", before.branch(&id)), None),
            Change::Moved(id, parent) => {
                (Sort::Moved, tr!("moved *{0}* into *{1}*", after.of(&id), after.of(&parent)), Some(id))
            }
            Change::MovedAbove(id, other) => {
                (Sort::Moved, tr!("moved *{0}* above *{1}*", after.of(&id), after.of(&other)), Some(id))
            }
            Change::MovedBelow(id, other) => {
                (Sort::Moved, tr!("moved *{0}* below *{1}*", after.of(&id), after.of(&other)), Some(id))
            }
            Change::MadeRoot(id) => (Sort::Moved, tr!("moved *{0}* to the top", after.of(&id)), Some(id)),
            Change::Disconnected(id) => (Sort::Moved, tr!("disconnected *{0}*", after.of(&id)), Some(id)),
            Change::Edited { field, new, node, .. } if field == ["conflicts"] => (
                Sort::Edited,
                tr!("merge conflicts: {0}", new.as_ref().and_then(Json::as_array).map_or(0, Vec::len)),
                node,
            ),
            Change::Edited { node, field, old, new } => {
                let (what, [old, new]) = after.edit(node.as_deref(), &field, [old.as_ref(), new.as_ref()]);
                (Sort::Edited, format!("{what}: {old} → {new}"), node)
            }
            _ => (Sort::Moved, tr!("changed the layout or the notes"), None),
        };
        Line { sort, node, text }
    };
    changes.into_iter().map(line).collect()
}

/// What git prints for these arguments in `folder`, or why it wouldn't.
pub fn git(folder: &Path, arguments: &[&str]) -> Edit<Vec<u8>> {
    let output = Command::new("git")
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

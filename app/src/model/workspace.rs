//! An open project: its files as saved and as edited, what is wrong with them, and one undo history for them all.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regraft::Checker;
use regraft_formats::{
    Document, FileKind, NodesDoc, PROJECT_FILE, Problem, ProjectDoc, SourceFile, Sources, TreeDoc, case_clash,
    has_forbidden_letter, is_reserved,
};

use super::kinds::Kinds;

/// What an edit gives, or why it can't be made, in words for the designer.
pub type Edit<T = ()> = Result<T, String>;

/// One version of a file. None means that the file doesn't exist.
pub(super) type Version = Option<Arc<SourceFile>>;

/// One file before and after. Versions share their unchanged nodes, so a step is small.
#[derive(Clone)]
pub(super) struct Change {
    pub path: String,
    pub before: Version,
    pub after: Version,
}

/// One step to undo or redo.
struct Step {
    label: String,
    edits: Vec<Change>,
    /// What the step did on disk, for one that creates, moves or deletes files.
    writes: Vec<Change>,
    /// The gesture that made it, while more edits of that gesture can still join it.
    gesture: Option<u64>,
}

impl Step {
    /// Takes in the edits of the step before, so that one undo takes back both.
    fn absorb(&mut self, earlier: Self) {
        debug_assert!(earlier.writes.is_empty(), "a step that wrote to disk belongs to no gesture");
        for change in earlier.edits {
            match self.edits.iter_mut().find(|later| later.path == change.path) {
                Some(later) => later.before = change.before,
                None => self.edits.push(change),
            }
        }
        self.edits.retain(|change| !is_same(change.before.as_ref(), change.after.as_ref()));
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Undo,
    Redo,
}

impl Direction {
    fn opposite(self) -> Self {
        match self {
            Self::Undo => Self::Redo,
            Self::Redo => Self::Undo,
        }
    }
}

pub struct Workspace {
    pub(super) root: PathBuf,
    pub(super) saved: Sources,
    pub(super) current: Sources,
    /// Files that changed on disk while they had unsaved edits.
    pub(super) conflicts: BTreeSet<String>,
    dirty: BTreeSet<String>,
    /// The unsaved files that were changed in one step, for each such step. They are saved together.
    changed_together: Vec<BTreeSet<String>>,
    undo: Vec<Step>,
    redo: Vec<Step>,
    gesture: Option<u64>,
    checker: Checker,
    problems: Arc<Vec<Problem>>,
    kinds: Arc<Kinds>,
    revision: u64,
}

/// Whether two versions say the same, however they are formatted. Unreadable ones must have the same text.
pub(super) fn is_same(a: Option<&Arc<SourceFile>>, b: Option<&Arc<SourceFile>>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => {
            Arc::ptr_eq(a, b) || (a.document() == b.document() && (a.document().is_ok() || a.text() == b.text()))
        }
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// The files that differ between two versions of a project.
fn changes(before: &Sources, after: &Sources) -> Vec<Change> {
    let added = after.files().filter(|file| before.get(file.path()).is_none());
    let paths = before.files().chain(added).map(|file| file.path());
    let changed = paths.filter(|path| !is_same(before.get(path), after.get(path)));
    changed
        .map(|path| Change {
            path: path.to_owned(),
            before: before.get(path).cloned(),
            after: after.get(path).cloned(),
        })
        .collect()
}

/// The changes that take the files from how they are `now` back to how they were before `changes`.
fn reversed(changes: &[Change], now: &Sources) -> Vec<Change> {
    let reverse = |change: &Change| Change {
        path: change.path.clone(),
        before: now.get(&change.path).cloned(),
        after: change.before.clone(),
    };
    changes.iter().map(reverse).collect()
}

/// Adds, replaces or removes the file at `path`.
pub(super) fn put(sources: &mut Sources, path: &str, version: Version) {
    match version {
        Some(file) => sources.insert(file),
        None => sources.remove(path),
    }
}

/// The path for a new file that the designer has called `name`, such as `combat/axe`.
pub fn file_path(name: &str, kind: FileKind) -> Edit<String> {
    let name = name.trim().replace('\\', "/");
    let name = name.strip_suffix(kind.suffix()).unwrap_or(&name);
    let is_bad = |part: &str| part.is_empty() || part.starts_with(['.', ' ']) || has_forbidden_letter(part);
    if name.split('/').any(is_bad) {
        return Err(tr!("Use a name inside the project, such as combat/axe, without < > : \" | ? or *."));
    }
    if let Some(reserved) = name.split('/').find(|part| is_reserved(part)) {
        return Err(tr!("Windows keeps the name {0} for a device. Choose another.", reserved));
    }
    Ok(format!("{name}{}", kind.suffix()))
}

impl Workspace {
    pub fn open(root: &Path) -> Edit<Self> {
        let saved = Sources::read(root).map_err(|error| tr!("Can't read {0}: {1}", root.display(), error))?;
        let checker = Checker::new(saved.clone());
        Ok(Self {
            root: root.to_owned(),
            current: saved.clone(),
            saved,
            conflicts: BTreeSet::new(),
            dirty: BTreeSet::new(),
            changed_together: Vec::new(),
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
            problems: Arc::new(checker.problems()),
            kinds: Arc::new(Kinds::of(&checker)),
            checker,
            revision: 0,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The files as they are being edited.
    pub fn sources(&self) -> &Sources {
        &self.current
    }

    pub fn saved(&self) -> &Sources {
        &self.saved
    }

    pub fn tree(&self, path: &str) -> Option<&TreeDoc> {
        self.current.get(path)?.tree()
    }

    pub fn project(&self) -> Cow<'_, ProjectDoc> {
        self.current.project().map(Cow::Borrowed).unwrap_or_default()
    }

    pub fn problems(&self) -> &Arc<Vec<Problem>> {
        &self.problems
    }

    pub fn kinds(&self) -> &Arc<Kinds> {
        &self.kinds
    }

    /// Goes up with every change, so that whatever is worked out from the files knows when it is stale.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn dirty(&self) -> &BTreeSet<String> {
        &self.dirty
    }

    /// `paths`, and each unsaved file that one edit has changed together with one of them.
    pub fn with_linked_files(&self, mut paths: BTreeSet<String>) -> BTreeSet<String> {
        while let Some(group) =
            self.changed_together.iter().find(|group| !group.is_disjoint(&paths) && !group.is_subset(&paths))
        {
            paths.extend(group.iter().cloned());
        }
        paths
    }

    /// Names the drag or the typing that is going on. Its edits make one undo step.
    pub fn set_gesture(&mut self, gesture: Option<u64>) {
        if self.gesture != gesture
            && let Some(step) = self.undo.last_mut()
        {
            step.gesture = None;
        }
        self.gesture = gesture;
    }

    pub fn is_in_gesture(&self) -> bool {
        self.undo.last().is_some_and(|step| step.gesture.is_some())
    }

    /// Changes any number of files as one step. If `edit` fails or changes nothing, there is no step.
    pub fn edit<T>(&mut self, label: &str, edit: impl FnOnce(&mut Sources) -> Edit<T>) -> Edit<T> {
        let mut edited = self.current.clone();
        let result = edit(&mut edited)?;
        self.record(label, changes(&self.current, &edited), Vec::new());
        Ok(result)
    }

    pub fn edit_tree<T>(&mut self, label: &str, path: &str, edit: impl FnOnce(&mut TreeDoc) -> Edit<T>) -> Edit<T> {
        self.edit(label, |sources| edit_tree(sources, path, edit))
    }

    pub fn edit_project(&mut self, label: &str, edit: impl FnOnce(&mut ProjectDoc)) -> Edit {
        self.edit(label, |sources| {
            edit_project(sources, |project| {
                edit(project);
                Ok(())
            })
        })
    }

    /// Creates, moves or deletes files as one step, which happens on disk at once. `edit` is made to the saved files
    /// and to the edited ones separately, so that it saves nothing else.
    pub fn edit_files(&mut self, label: &str, edit: impl Fn(&mut Sources) -> Edit) -> Edit {
        let mut saved = self.saved.clone();
        let mut edited = self.current.clone();
        edit(&mut edited)?;
        // A file that was never saved has nothing on disk to change.
        let writes = edit(&mut saved).map(|()| changes(&self.saved, &saved)).unwrap_or_default();
        self.write_all(&writes)?;
        self.record(label, changes(&self.current, &edited), writes);
        Ok(())
    }

    /// Adds a file to the project, on disk too.
    pub fn create(&mut self, label: &str, path: &str, document: &Document) -> Edit {
        self.edit_files(label, |sources| {
            ensure_free(sources, path)?;
            sources.insert(SourceFile::unsaved(path, document.clone()));
            Ok(())
        })
    }

    /// Makes `edits` and remembers them as a step. `writes` have been made on disk already.
    pub(super) fn record(&mut self, label: &str, edits: Vec<Change>, writes: Vec<Change>) {
        if edits.is_empty() && writes.is_empty() {
            return;
        }
        self.apply(&edits);
        self.redo.clear();
        let gesture = self.gesture.filter(|_| writes.is_empty());
        let mut step = Step { label: label.to_owned(), edits, writes, gesture };
        let is_same_gesture = |last: &mut Step| gesture.is_some() && last.gesture == gesture && last.label == label;
        if let Some(earlier) = self.undo.pop_if(is_same_gesture) {
            step.absorb(earlier);
        }
        if !step.edits.is_empty() || !step.writes.is_empty() {
            self.undo.push(step);
        }
        self.refresh();
    }

    fn apply(&mut self, edits: &[Change]) {
        self.changed_together.push(edits.iter().map(|change| change.path.clone()).collect());
        for change in edits {
            put(&mut self.current, &change.path, change.after.clone());
        }
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.undo.last().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.redo.last().map(|step| step.label.as_str())
    }

    /// Takes back the last step, and gives the files that it changed.
    pub fn undo(&mut self) -> Edit<Vec<String>> {
        self.reverse_last(Direction::Undo)
    }

    /// Makes the last step that was undone again, and gives the files that it changed.
    pub fn redo(&mut self) -> Edit<Vec<String>> {
        self.reverse_last(Direction::Redo)
    }

    fn steps_to(&mut self, direction: Direction) -> &mut Vec<Step> {
        match direction {
            Direction::Undo => &mut self.undo,
            Direction::Redo => &mut self.redo,
        }
    }

    /// Takes back the last step of one stack, and puts the reverse of that step on the other.
    fn reverse_last(&mut self, direction: Direction) -> Edit<Vec<String>> {
        let Some(step) = self.steps_to(direction).pop() else { return Ok(Vec::new()) };
        let edits = reversed(&step.edits, &self.current);
        let writes = reversed(&step.writes, &self.saved);
        if let Err(error) = self.write_all(&writes) {
            self.steps_to(direction).push(step);
            return Err(error);
        }
        self.apply(&edits);
        let paths = edits.iter().map(|change| change.path.clone()).collect();
        self.steps_to(direction.opposite()).push(Step { label: step.label, edits, writes, gesture: None });
        self.refresh();
        Ok(paths)
    }

    /// Works out again everything that follows from the files.
    pub(super) fn refresh(&mut self) {
        self.dirty = changes(&self.saved, &self.current).into_iter().map(|change| change.path).collect();
        // A file with no edits is replaced by its saved version, whose text gives problems their line numbers.
        for saved in self.saved.files().filter(|file| !self.dirty.contains(file.path())) {
            self.current.insert(saved.clone());
        }
        self.changed_together.retain_mut(|paths| {
            paths.retain(|path| self.dirty.contains(path));
            paths.len() > 1
        });
        self.conflicts.retain(|path| self.dirty.contains(path));
        let declarations = |sources: &Sources| {
            sources.files().filter(|file| file.nodes().is_some()).map(Arc::as_ptr).collect::<Vec<_>>()
        };
        let has_new_kinds = declarations(self.checker.sources()) != declarations(&self.current);
        self.checker.update(self.current.clone());
        if has_new_kinds {
            self.kinds = Arc::new(Kinds::of(&self.checker));
        }
        self.problems = Arc::new(self.checker.problems());
        self.revision += 1;
    }
}

fn unreadable(path: &str) -> String {
    tr!("{0} can't be read. Repair it in a text editor first.", path)
}

/// Refuses a path that a file has already. Case is ignored, as it is on Windows and macOS.
pub(super) fn ensure_free(sources: &Sources, path: &str) -> Edit {
    if sources.get(path).is_some() {
        return Err(tr!("{0} already exists.", path));
    }
    ensure_no_case_clash(sources, path)
}

pub fn ensure_no_case_clash(sources: &Sources, path: &str) -> Edit {
    match sources.files().find_map(|file| case_clash(path, file.path())) {
        Some((_, taken)) => Err(tr!("{0} already exists. Windows and macOS ignore the difference in case.", taken)),
        None => Ok(()),
    }
}

/// Changes the tree at `path`. If `edit` fails, nothing is changed.
pub fn edit_tree<T>(sources: &mut Sources, path: &str, edit: impl FnOnce(&mut TreeDoc) -> Edit<T>) -> Edit<T> {
    let mut tree = sources.get(path).and_then(|file| file.tree()).cloned().ok_or_else(|| unreadable(path))?;
    let result = edit(&mut tree)?;
    sources.insert(SourceFile::unsaved(path, Document::Tree(tree)));
    Ok(result)
}

pub fn edit_project(sources: &mut Sources, edit: impl FnOnce(&mut ProjectDoc) -> Edit) -> Edit {
    let mut project = sources.project().cloned().ok_or_else(|| unreadable(PROJECT_FILE))?;
    edit(&mut project)?;
    sources.insert(SourceFile::unsaved(PROJECT_FILE, Document::Project(project)));
    Ok(())
}

/// Changes a file of node declarations, which is created if it isn't there.
pub(super) fn edit_nodes(sources: &mut Sources, path: &str, edit: impl FnOnce(&mut NodesDoc)) -> Edit {
    let mut doc = sources
        .get(path)
        .map_or(Some(NodesDoc::default()), |file| file.nodes().cloned())
        .ok_or_else(|| unreadable(path))?;
    edit(&mut doc);
    sources.insert(SourceFile::unsaved(path, Document::Nodes(doc)));
    Ok(())
}

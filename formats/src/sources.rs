//! A project's files, read from a folder or handed over from memory.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::source_map::SourceMap;
use crate::text::{self, Lines};
use crate::{
    Conflict, FileKind, NodesDoc, PROJECT_FILE, Problem, ProjectDoc, ScenarioDoc, TreeDoc, UnknownFields, on_disk, read,
};

/// What one file holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Document {
    /// `regraft.json`
    Project(ProjectDoc),
    /// `*.nodes.json`
    Nodes(NodesDoc),
    /// `*.tree.json`
    Tree(TreeDoc),
    /// `*.scenario.json`
    Scenario(ScenarioDoc),
}

/// Runs the same code on a document of any kind.
macro_rules! of_any_kind {
    ($document:expr, $doc:ident => $code:expr) => {
        match $document {
            Document::Project($doc) => $code,
            Document::Nodes($doc) => $code,
            Document::Tree($doc) => $code,
            Document::Scenario($doc) => $code,
        }
    };
}

impl Document {
    /// The tree, if it is one.
    #[doc(hidden)]
    pub fn tree(&self) -> Option<&TreeDoc> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    /// What a merge has left to be settled.
    pub fn conflicts(&self) -> &[Conflict] {
        of_any_kind!(self, doc => &doc.conflicts)
    }

    pub(crate) fn conflicts_mut(&mut self) -> &mut Vec<Conflict> {
        of_any_kind!(self, doc => &mut doc.conflicts)
    }

    pub(crate) fn format(&self) -> u32 {
        of_any_kind!(self, doc => doc.format)
    }

    pub(crate) fn unknown_mut(&mut self) -> &mut UnknownFields {
        of_any_kind!(self, doc => &mut doc.unknown)
    }
}

/// One file: its document, or the reason that it has none.
#[derive(Debug)]
pub struct SourceFile {
    path: String,
    text: Option<String>,
    document: Result<Document, Box<Problem>>,
    made_up_ids: BTreeSet<String>,
}

impl SourceFile {
    /// Parses a file's bytes. Its project-relative `path` says what kind of file it is.
    pub fn parse(path: &str, bytes: &[u8]) -> Self {
        let path = &crate::respelt(path);
        let text = text::decode(path, bytes);
        let mut made_up_ids = BTreeSet::new();
        let document = match (&text, FileKind::of(path)) {
            (Err(problem), _) => Err(problem.clone()),
            (Ok(text), Some(kind)) => read::parse(path, kind, text, &mut made_up_ids),
            (Ok(_), None) => Err(Box::new(Problem::error(path, "this isn't the name of a Regraft file").with_fix(
                "names end in .tree.json, .nodes.json or .scenario.json, in lower case, and don't start with a dot",
            ))),
        };
        Self { path: path.to_owned(), text: Some(text.unwrap_or_default()), document, made_up_ids }
    }

    /// Reads a file that may lie anywhere and be called anything, as if it were the project's file at `path`.
    #[doc(hidden)]
    pub fn read_as(file: &Path, path: &str) -> io::Result<Self> {
        crate::disk::read_bytes(file).map(|bytes| Self::parse(path, &bytes))
    }

    /// Reads the file at `path` in the project at `root`. None if there is no such file.
    #[doc(hidden)]
    pub fn read(root: &Path, path: &str) -> Option<Self> {
        // After a rename from `guard` to `Guard`, a disk that ignores case still opens the old name.
        Self::read_listed(root, path).filter(|_| !crate::is_spelt_otherwise(root, path))
    }

    fn read_listed(root: &Path, path: &str) -> Option<Self> {
        match Self::read_as(&on_disk(root, path), path) {
            Ok(file) => Some(file),
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => None,
            Err(error) => {
                let problem = text::unreadable(path, &error);
                Some(Self {
                    path: path.to_owned(),
                    text: Some(String::new()),
                    document: Err(Box::new(problem)),
                    made_up_ids: BTreeSet::new(),
                })
            }
        }
    }

    /// A document that exists only in memory, such as an unsaved edit.
    #[doc(hidden)]
    pub fn unsaved(path: &str, document: Document) -> Self {
        Self { path: path.to_owned(), text: None, document: Ok(document), made_up_ids: BTreeSet::new() }
    }

    /// Its path, relative to the project.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The text that it was parsed from. An [`unsaved`](Self::unsaved) file has none.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Its text, or if it has only been in memory, what saving it would write.
    #[doc(hidden)]
    pub fn to_text(&self) -> String {
        self.text().map(str::to_owned).or_else(|| self.document().ok().map(crate::to_text)).unwrap_or_default()
    }

    /// Its document, or why it can't be parsed.
    #[doc(hidden)]
    pub fn document(&self) -> Result<&Document, &Problem> {
        self.document.as_ref().map_err(AsRef::as_ref)
    }

    /// An error for each conflict that a merge has left in it.
    #[doc(hidden)]
    pub fn conflicts(&self) -> impl Iterator<Item = Problem> {
        self.document.iter().flat_map(Document::conflicts).map(|conflict| conflict.problem(&self.path))
    }

    /// Its document, if that is a tree.
    #[doc(hidden)]
    pub fn tree(&self) -> Option<&TreeDoc> {
        self.document().ok()?.tree()
    }

    /// The ids that reading has given to the nodes that have none in the text.
    #[doc(hidden)]
    pub fn made_up_ids(&self) -> &BTreeSet<String> {
        &self.made_up_ids
    }

    /// Its document, if that is the project file.
    #[doc(hidden)]
    pub fn project(&self) -> Option<&ProjectDoc> {
        if let Ok(Document::Project(project)) = &self.document { Some(project) } else { None }
    }

    /// Its document, if that declares game nodes.
    #[doc(hidden)]
    pub fn nodes(&self) -> Option<&NodesDoc> {
        if let Ok(Document::Nodes(nodes)) = &self.document { Some(nodes) } else { None }
    }

    /// Its document, if that is a scenario.
    #[doc(hidden)]
    pub fn scenario(&self) -> Option<&ScenarioDoc> {
        if let Ok(Document::Scenario(scenario)) = &self.document { Some(scenario) } else { None }
    }

    /// Fills in the line and column of those `problems` that are about this file's nodes and fields.
    #[doc(hidden)]
    pub fn locate(&self, problems: &mut [Problem]) {
        let mut unplaced =
            problems.iter_mut().filter(|problem| problem.position.is_none() && problem.file == self.path).peekable();
        if unplaced.peek().is_none() {
            return;
        }
        let Some(text) = &self.text else { return };
        let Ok(map) = SourceMap::new(&self.path, text) else { return };
        let nodes = self.tree().map(|tree| map.nodes(tree)).unwrap_or_default();
        let lines = Lines::new(text);
        for problem in unplaced {
            let start = problem.node.as_deref().and_then(|id| nodes.get(id)).copied().unwrap_or(SourceMap::TOP);
            problem.position = Some(lines.position(map.offset(start, &problem.field)));
        }
    }
}

/// All of a project's files, by path. A copy shares them.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Arc<BTreeMap<Arc<str>, Arc<SourceFile>>>,
}

impl Sources {
    /// Reads the project at `root`. A bad file is kept as its problem, and doesn't stop the others.
    ///
    /// # Errors
    /// If `root` can't be listed.
    pub fn read(root: &Path) -> io::Result<Self> {
        Ok(crate::project_files(root)?.iter().filter_map(|path| SourceFile::read_listed(root, path)).collect())
    }

    /// Adds a file, or replaces the one at its path.
    pub fn insert(&mut self, file: impl Into<Arc<SourceFile>>) {
        let file = file.into();
        if !self.get(&file.path).is_some_and(|old| Arc::ptr_eq(old, &file)) {
            Arc::make_mut(&mut self.files).insert(file.path.as_str().into(), file);
        }
    }

    /// Takes a file out.
    pub fn remove(&mut self, path: &str) {
        Arc::make_mut(&mut self.files).remove(path);
    }

    /// The file at `path`.
    pub fn get(&self, path: &str) -> Option<&Arc<SourceFile>> {
        self.files.get(path)
    }

    /// Every file, in the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.files.values()
    }

    /// The project file's document.
    #[doc(hidden)]
    pub fn project(&self) -> Option<&ProjectDoc> {
        self.get(PROJECT_FILE)?.project()
    }

    /// The tree called `name`, such as `combat/sword`.
    #[doc(hidden)]
    pub fn tree(&self, name: &str) -> Option<&TreeDoc> {
        self.get(&crate::tree_file(name))?.tree()
    }

    /// The name of every tree file, whether or not it can be parsed.
    #[doc(hidden)]
    pub fn tree_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| crate::tree_name(path))
    }

    /// The texts of the files that a game runs: all but the scenarios.
    #[doc(hidden)]
    pub fn texts(&self) -> BTreeMap<String, String> {
        let files = self.files().filter(|file| FileKind::of(file.path()) != Some(FileKind::Scenario));
        files.map(|file| (file.path().to_owned(), file.to_text())).collect()
    }
}

impl FromIterator<SourceFile> for Sources {
    fn from_iter<I: IntoIterator<Item = SourceFile>>(files: I) -> Self {
        Self { files: Arc::new(files.into_iter().map(|file| (file.path.as_str().into(), Arc::new(file))).collect()) }
    }
}

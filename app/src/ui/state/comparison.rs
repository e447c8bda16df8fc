//! One tree, compared with its last commit.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use regraft_formats::{Document, SourceFile, TreeDoc};

use crate::model::Edit;
use crate::model::changes::{Line, committed, describe};
use crate::model::kinds::Kinds;

pub struct Comparison {
    pub path: String,
    committed: Edit<Document>,
    /// The version that `lines` are about.
    compared: Option<Arc<SourceFile>>,
    pub lines: Vec<Line>,
    /// For each node's id, the indices of its lines.
    lines_by_node: HashMap<String, Vec<usize>>,
}

impl Comparison {
    /// Asks git for the file. It has no lines until [`Self::update`].
    pub fn new(root: &Path, path: &str) -> Self {
        let committed = committed(root, path).and_then(|file| match file {
            Some(file) => file.document().cloned().map_err(ToString::to_string),
            None => Ok(Document::Tree(TreeDoc::default())),
        });
        Self { path: path.to_owned(), committed, compared: None, lines: Vec::new(), lines_by_node: HashMap::new() }
    }

    /// Compares again, unless `file` is the version that was compared last.
    pub fn update(&mut self, file: &Arc<SourceFile>, kinds: &Kinds) {
        debug_assert_eq!(file.path(), self.path);
        if self.compared.as_ref().is_some_and(|compared| Arc::ptr_eq(compared, file)) {
            return;
        }
        let (Ok(old), Ok(new)) = (&self.committed, file.document()) else { return };
        self.lines = describe(old, new, kinds);
        self.lines_by_node.clear();
        for (index, line) in self.lines.iter_mut().enumerate() {
            line.text = line.text.replace('*', "");
            if let Some(node) = &line.node {
                self.lines_by_node.entry(node.clone()).or_default().push(index);
            }
        }
        self.compared = Some(file.clone());
    }

    /// Why there is no commit to compare with.
    pub fn failure(&self) -> Option<&str> {
        self.committed.as_ref().err().map(String::as_str)
    }

    pub fn changed_nodes(&self) -> impl Iterator<Item = &str> {
        self.lines_by_node.keys().map(String::as_str)
    }

    pub fn lines_about(&self, node: &str) -> impl Iterator<Item = &Line> {
        self.lines_by_node.get(node).into_iter().flatten().map(|&index| &self.lines[index])
    }
}

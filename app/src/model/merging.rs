//! The project as a merge of one of its files sees it.

use regraft::Checker;
use regraft_formats::merge::Surroundings;
use regraft_formats::{Document, Node, Problem, SourceFile, Sources};

use super::kinds::Kinds;

pub struct ProjectAround {
    /// The file that is being merged.
    path: String,
    checker: Checker,
    kinds: Kinds,
}

impl ProjectAround {
    pub fn new(path: &str, sources: Sources) -> Self {
        let checker = Checker::new(sources);
        Self { path: path.to_owned(), kinds: Kinds::of(&checker), checker }
    }

    /// The errors that the file itself has in this version.
    pub fn errors_in(&mut self, document: &Document) -> Vec<Problem> {
        self.errors_with(document).into_iter().filter(|error| error.file == self.path).collect()
    }
}

impl Surroundings for ProjectAround {
    fn has_fixed_places(&self, node: &Node) -> bool {
        self.kinds.description(node).is_some_and(|kind| kind.child_count().max.is_some())
    }

    fn errors_with(&mut self, document: &Document) -> Vec<Problem> {
        let mut sources = self.checker.sources().clone();
        sources.insert(SourceFile::unsaved(&self.path, document.clone()));
        self.checker.update(sources);
        self.checker.problems().into_iter().filter(Problem::is_error).collect()
    }
}

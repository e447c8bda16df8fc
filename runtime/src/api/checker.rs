//! Checks a project without a game, for tools.

use regraft_formats::{NodeDescription, Problem, Sources};

use crate::compile::Project;

/// A checked project. Every node that its `*.nodes.json` files declare counts as implemented.
pub struct Checker {
    project: Project,
}

/// One kind of node that a project can use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NodeKind<'a> {
    /// What files call it.
    pub name: &'a str,
    /// What it is.
    pub description: &'a NodeDescription,
    /// The file that declares it. A built-in has none.
    pub file: Option<&'a str>,
}

impl Checker {
    /// Checks these files.
    pub fn new(sources: Sources) -> Self {
        Self { project: Project::for_checking(sources) }
    }

    /// Checks a newer set of files. Those that it shares with the last set aren't compiled again.
    pub fn update(&mut self, sources: Sources) {
        self.project = self.project.with_sources(sources);
    }

    /// The files that were checked.
    pub fn sources(&self) -> &Sources {
        self.project.sources()
    }

    /// Every problem, in the order of files and lines.
    pub fn problems(&self) -> Vec<Problem> {
        self.project.problems()
    }

    /// Every kind of node: the built-ins, then the game's.
    pub fn kinds(&self) -> impl Iterator<Item = NodeKind<'_>> {
        self.project.kind_names().filter_map(|name| self.kind(name))
    }

    /// The kind called `name`.
    pub fn kind(&self, name: &str) -> Option<NodeKind<'_>> {
        let (name, description, file) = self.project.kind(name)?;
        Some(NodeKind { name, description, file })
    }

    /// The game's functions.
    pub fn game_functions(&self) -> impl Iterator<Item = NodeKind<'_>> {
        self.project.game_functions().map(|(name, description, file)| NodeKind { name, description, file })
    }
}

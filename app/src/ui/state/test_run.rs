//! The results of running the project's scenarios as tests.

use std::collections::{HashMap, HashSet};

use regraft_formats::{FileKind, TreeDoc};
use regraft_sandbox::{Breach, Coverage, Simulator, TestOutcome, run_test};

use crate::model::Workspace;

pub struct TestRun {
    /// Those that didn't pass come first.
    pub results: Vec<TestResult>,
    pub coverage: Coverage,
    /// The ids of the nodes that each tree had when the tests ran.
    tested: HashMap<String, HashSet<String>>,
    /// Whether the canvas dims the nodes that no test reached.
    pub shades_unreached: bool,
    /// The workspace's revision that the tests ran on.
    pub revision: u64,
}

pub struct TestResult {
    /// The scenario's path.
    pub path: String,
    pub outcome: TestOutcome,
}

impl TestResult {
    pub fn has_passed(&self) -> bool {
        matches!(self.outcome, TestOutcome::Passed { .. })
    }
}

impl TestRun {
    /// Whether the tree `name` had this node when the tests ran. Nothing is known of one that is newer.
    pub fn had(&self, name: &str, tree: &TreeDoc, id: &str) -> bool {
        let mut names = [name].into_iter().chain(tree.renamed.from.iter().map(String::as_str));
        names.any(|name| self.tested.get(name).is_some_and(|ids| ids.contains(id)))
    }

    /// The intent that didn't hold in the scenario at `path`.
    pub fn breach_in(&self, path: &str) -> Option<&Breach> {
        match &self.results.iter().find(|result| result.path == path)?.outcome {
            TestOutcome::Unmet(breach) => Some(breach),
            _ => None,
        }
    }

    /// Runs every scenario, on the files as they are being edited.
    pub fn of(workspace: &Workspace) -> Self {
        let sources = workspace.sources();
        let mut coverage = Coverage::default();
        let mut simulator = Simulator::new(sources.clone());
        let mut results = Vec::new();
        for file in sources.files().filter(|file| FileKind::of(file.path()) == Some(FileKind::Scenario)) {
            results.push(TestResult {
                path: file.path().to_owned(),
                outcome: run_test(&mut simulator, file, &mut coverage),
            });
        }
        results.sort_by_key(TestResult::has_passed);
        let ids = |name| sources.tree(name).into_iter().flat_map(TreeDoc::nodes).map(|node| node.id.clone()).collect();
        let tested = sources.tree_names().map(|name| (name.to_owned(), ids(name))).collect();
        Self { results, coverage, tested, shades_unreached: true, revision: workspace.revision() }
    }
}

//! The results of running the project's scenarios as tests.

use regraft_formats::FileKind;
use regraft_sandbox::{Breach, Coverage, Simulator, TestOutcome, run_test};

use crate::model::Workspace;

pub struct TestRun {
    /// Those that didn't pass come first.
    pub results: Vec<TestResult>,
    pub coverage: Coverage,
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
        Self { results, coverage, shades_unreached: true, revision: workspace.revision() }
    }
}

//! `regraft test`

use std::io::{self, Write};
use std::path::Path;

use regraft::Value;
use regraft_formats::{FileKind, Problem, Sources, tree_file};
use regraft_sandbox::debug::{Sentence, breach_text, intent_text};
use regraft_sandbox::{Coverage, Simulator, TestOutcome, run_test};

use super::printable::{one_line, printable};
use super::table::sentence_text;
use super::{Failure, Project, counted, junit};

pub fn test(path: &Path, junit_file: Option<&Path>) -> Result<(), Failure> {
    let project = Project::around(path)?;
    let mut out = io::stdout().lock();
    let mut coverage = Coverage::default();
    let mut simulator = Simulator::new(project.sources.clone());
    let mut results = Vec::new();
    for file in project.covered().filter(|file| FileKind::of(file.path()) == Some(FileKind::Scenario)) {
        let path = one_line(file.path());
        let outcome = run_test(&mut simulator, file, &mut coverage);
        match &outcome {
            TestOutcome::Passed { expectations: 0 } => writeln!(out, "ran     {path} (it expects nothing)")?,
            TestOutcome::Passed { .. } => writeln!(out, "ok      {path}")?,
            failed => writeln!(
                out,
                "FAILED  {path}\n  {}",
                printable(explain(failed, &project.sources).unwrap_or_default()).replace('\n', "\n  ")
            )?,
        }
        results.push((file.path(), outcome));
    }
    if results.is_empty() {
        let problem = Problem::error(&path.display().to_string(), "there is no scenario to run");
        return Err(Failure::Files(vec![problem.with_fix("make one with Preview > Save as test in the editor")]));
    }
    let mut unreached = coverage.unreached(&project.sources);
    // When only some scenarios were run, a tree that none of them entered isn't listed.
    unreached.retain(|(tree, node)| {
        project.part.is_empty() || project.sources.tree(tree).is_some_and(|doc| doc.root.as_deref() != Some(node))
    });
    if !unreached.is_empty() {
        writeln!(out, "\nNever reached:")?;
    }
    for (tree, node) in unreached {
        let name = if node.name.is_empty() { &node.kind } else { &node.name };
        let size = node.descendants().count();
        let line = format!("  {}: node {} {name} ({})", tree_file(tree), node.id, counted(size, "node"));
        writeln!(out, "{}", one_line(&line))?;
    }
    let failed = results.iter().filter(|(_, outcome)| !matches!(outcome, TestOutcome::Passed { .. })).count();
    writeln!(out, "\n{} passed, {failed} failed", results.len() - failed)?;
    if let Some(file) = junit_file {
        let saved = regraft_formats::save(file, &junit::report(&results, &project.sources)?);
        saved.map_err(|error| Failure::writing(file, &error))?;
    }
    if failed == 0 { Ok(()) } else { Err(Failure::Files(Vec::new())) }
}

/// Why a scenario didn't pass, if it didn't.
pub(super) fn explain(outcome: &TestOutcome, sources: &Sources) -> Option<String> {
    match outcome {
        TestOutcome::Passed { .. } => None,
        TestOutcome::Failed(mismatch) => Some(mismatch.to_string()),
        TestOutcome::Unmet(breach) => {
            let text = |sentence: &Sentence| sentence_text(sentence, sources, Value::to_string);
            let intent = intent_text(&breach.intent, &text);
            Some(format!("seed {}, tick {}: {intent}\n    {}", breach.seed, breach.tick, breach_text(breach, &text)))
        }
        TestOutcome::Broken(problems) => Some(problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n")),
    }
}

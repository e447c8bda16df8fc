//! `regraft check`

use std::io::{self, Write};
use std::path::Path;

use regraft::Checker;
use regraft_sandbox::Simulator;

use super::printable::printable;
use super::{Failure, Project, counted};
use crate::model::scenario_problems;

pub fn check(path: &Path) -> Result<(), Failure> {
    let project = Project::around(path)?;
    let files = project.covered().count();
    if files == 0 {
        return Err(Failure::Call(format!("{} holds no tree, node or scenario file", path.display())));
    }
    let mut problems = Checker::new(project.sources.clone()).problems();
    let mut simulator = Simulator::new(project.sources.clone());
    problems.extend(project.covered().flat_map(|file| scenario_problems(&mut simulator, file)));
    problems.retain(|problem| project.covers(&problem.file));
    let mut out = io::stdout().lock();
    for problem in &problems {
        writeln!(out, "{}", printable(problem))?;
    }
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    let warnings = problems.len() - errors;
    writeln!(out, "{}: {}, {}", counted(files, "file"), counted(errors, "error"), counted(warnings, "warning"))?;
    if errors == 0 { Ok(()) } else { Err(Failure::Files(Vec::new())) }
}

//! `regraft import`

use std::io::{self, Write};
use std::path::Path;

use regraft_formats::{Problem, Sources, on_disk, save, to_text, tree_name};

use super::{Failure, counted, must_exist, note};

pub fn import(path: &Path, out: &Path) -> Result<(), Failure> {
    must_exist(path)?;
    let import = regraft_formats::import::import(path, &Sources::read(out).unwrap_or_default());
    let targets: Vec<_> = import.files.iter().map(|(file, _)| on_disk(out, file)).collect();
    // Whatever isn't a file of the project, such as a folder or a dangling link, is in the way too.
    if let Some(taken) = targets.iter().find(|target| target.symlink_metadata().is_ok()) {
        let problem = Problem::error(&taken.display().to_string(), "this is in the way, so nothing was imported");
        return Err(Failure::Files(vec![problem.with_fix("move it, or import into another folder")]));
    }
    for (target, (_, document)) in targets.iter().zip(&import.files) {
        save(target, &to_text(document)).map_err(|error| Failure::writing(target, &error))?;
    }
    for problem in &import.problems {
        note(problem);
    }
    let trees = import.files.iter().filter(|(file, _)| tree_name(file).is_some()).count();
    let errors = import.problems.iter().filter(|problem| problem.is_error()).count();
    if !targets.is_empty() {
        let warnings = counted(import.problems.len() - errors, "warning");
        writeln!(io::stdout(), "{} imported into {}, {warnings}", counted(trees, "tree"), out.display())?;
    }
    if errors == 0 { Ok(()) } else { Err(Failure::Files(Vec::new())) }
}

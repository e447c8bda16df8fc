//! `regraft fmt` and `regraft schemas`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regraft::Checker;
use regraft_formats::{FileKind, Problem, on_disk, project_files, save, to_text};

use super::{Failure, Project, counted, must_exist, versions};

pub fn format(paths: &[PathBuf], only_checks: bool) -> Result<(), Failure> {
    let mut files = Vec::new();
    for path in paths {
        if must_exist(path)?.is_dir() {
            files.extend(project_files(path)?.iter().map(|file| on_disk(path, file)));
        } else if versions::kind_by_name(path).is_some() {
            files.push(path.clone());
        } else {
            return Err(Failure::Call(format!("{} isn't the name of a Regraft file", path.display())));
        }
    }
    let mut problems = Vec::new();
    let mut changed = 0;
    for path in &files {
        let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
        match format_file(path, &name, only_checks) {
            Ok(false) => {}
            Ok(true) if only_checks => {
                problems.push(Problem::error(&name, "this isn't in the canonical form").with_fix("run `regraft fmt`"))
            }
            Ok(true) => {
                writeln!(io::stdout(), "formatted {}", super::printable::one_line(&name))?;
                changed += 1;
            }
            Err(Failure::Files(unreadable)) => problems.extend(unreadable),
            Err(Failure::Call(message)) => problems.push(Problem::error(&name, message)),
            Err(other) => return Err(other),
        }
    }
    writeln!(
        io::stdout(),
        "{}: {changed} formatted, {}",
        counted(files.len(), "file"),
        counted(problems.len(), "problem")
    )?;
    if problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

/// Returns whether the file wasn't canonical.
fn format_file(path: &Path, name: &str, only_checks: bool) -> Result<bool, Failure> {
    let file = versions::read(path, versions::kind_of(&[path]))?;
    let text = to_text(versions::document(&file, name)?);
    // A byte-order mark and UTF-16 show only in the length.
    let differs = file.text() != Some(&text) || path.metadata()?.len() != text.len() as u64;
    if differs && !only_checks {
        save(path, &text).map_err(|error| Failure::writing(path, &error))?;
    }
    Ok(differs)
}

pub fn schemas(path: &Path) -> Result<(), Failure> {
    let project = Project::around(path)?;
    let checker = Checker::new(project.sources);
    let mut settings = Vec::new();
    for (kind, name) in FileKind::ALL.into_iter().zip(["project", "nodes", "tree", "scenario"]) {
        let schema = regraft_formats::schema::schema(kind, checker.kinds().map(|kind| (kind.name, kind.description)));
        let file = format!("schemas/{name}.schema.json");
        save(&project.root.join(&file), &to_text(&schema))
            .map_err(|error| Failure::writing(&project.root.join(&file), &error))?;
        settings.push(serde_json::json!({ "fileMatch": [format!("*{}", kind.suffix())], "url": format!("./{file}") }));
    }
    let settings = to_text(&serde_json::json!({ "json.schemas": settings }));
    Ok(write!(
        io::stdout(),
        "Wrote {}. For VS Code, add to the project's settings:\n{settings}",
        project.root.join("schemas").display()
    )?)
}

//! `regraft diff`

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use regraft::Checker;
use regraft_formats::{FileKind, SourceFile, Sources, find_project, project_files};

use super::patch::{Version, write_patch};
use super::printable::{one_line, printable};
use super::{Failure, Project, note, versions};
use crate::model::changes::{committed, describe, git};
use crate::model::kinds::Kinds;

#[derive(clap::Args)]
pub struct Arguments {
    /// An old and a new version of a file. One path alone, or the current folder, is compared with the last commit
    paths: Vec<PathBuf>,
    /// Take the arguments that git gives to a diff driver
    #[arg(long)]
    from_git: bool,
}

pub fn diff(Arguments { paths, from_git }: &Arguments) -> Result<(), Failure> {
    match (&paths[..], from_git) {
        // Git gives a name, then a file, a hash and a mode for each version, and then any new name with lines about it.
        ([name, old, _, old_mode, new, _, new_mode, renaming @ ..], true) => {
            let old = Version { name, file: old, mode: old_mode.as_os_str() };
            let new = Version { name: renaming.first().unwrap_or(name), file: new, mode: new_mode.as_os_str() };
            compare_for_git(&old, &new, &renaming.get(1).map(|lines| lines.to_string_lossy()).unwrap_or_default())
        }
        ([name], true) => Ok(writeln!(io::stdout(), "{}: not merged yet", name.display())?),
        ([old, new], false) => compare_files(new, old, new),
        ([path], false) => compare_with_commit(path),
        ([], false) => compare_with_commit(Path::new(".")),
        _ => Err(Failure::Call("give two versions of a file, or one path to compare with the last commit".to_owned())),
    }
}

/// Someone at a terminal gets prose. A file or a pipe gets a patch after it, which `git apply` and `patch` skip to.
fn compare_for_git(old: &Version, new: &Version, renaming: &str) -> Result<(), Failure> {
    if old.name != new.name {
        let renamed = format!("{}\n  renamed to {}", old.name.display(), new.name.display());
        writeln!(io::stdout(), "{}", printable(renamed))?;
    }
    match compare_files(old.name, old.file, new.file) {
        // An unreadable file is reported but isn't a failure, which would stop git before the files that follow.
        Err(Failure::Files(problems)) => {
            for problem in problems {
                note(problem);
            }
        }
        other => other?,
    }
    let is_read_by_a_person = io::stdout().is_terminal() || std::env::var_os("GIT_PAGER_IN_USE").is_some();
    if !is_read_by_a_person {
        write_patch(&mut io::stdout().lock(), old, new, renaming)?;
    }
    Ok(())
}

/// Only the declarations are read, since git starts this once for each file.
fn kinds_around(path: &Path) -> Kinds {
    let root = path.ancestors().chain([Path::new(".")]).find_map(find_project).unwrap_or_default();
    let paths =
        project_files(&root).unwrap_or_default().into_iter().filter(|path| FileKind::of(path) == Some(FileKind::Nodes));
    Kinds::of(&Checker::new(paths.filter_map(|path| SourceFile::read(&root, &path)).collect::<Sources>()))
}

fn compare_files(name: &Path, old: &Path, new: &Path) -> Result<(), Failure> {
    let kind = versions::kind_of(&[name, old, new]);
    let old = versions::read_if_present(old, kind)?;
    let new = versions::read_if_present(new, kind)?;
    print(&name.display().to_string(), old.as_ref(), new.as_ref(), &kinds_around(name))
}

fn compare_with_commit(path: &Path) -> Result<(), Failure> {
    let project = Project::around(path)?;
    let kinds = kinds_around(path);
    let mut paths = BTreeSet::new();
    for listing in [
        &["diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD"][..],
        &["ls-files", "--others", "--exclude-standard", "-z"],
    ] {
        let listed = git(&project.root, listing)
            .map_err(|_| Failure::Call("this project has no git commit to compare with".to_owned()))?;
        paths.extend(String::from_utf8_lossy(&listed).split('\0').map(regraft_formats::respelt));
    }
    let mut problems = Vec::new();
    for path in paths.iter().filter(|path| FileKind::of(path).is_some() && project.covers(path)) {
        let old = committed(&project.root, path).map_err(Failure::Call)?;
        match print(path, old.as_ref(), project.sources.get(path).map(AsRef::as_ref), &kinds) {
            Err(Failure::Files(unreadable)) => problems.extend(unreadable),
            other => other?,
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

fn print(name: &str, old: Option<&SourceFile>, new: Option<&SourceFile>, kinds: &Kinds) -> Result<(), Failure> {
    let lines = match (old, new) {
        (Some(old), Some(new)) => {
            let old = versions::document(old, &format!("{name} (old)"))?;
            let new = versions::document(new, name)?;
            describe(old, new, kinds).into_iter().map(|line| line.text).collect()
        }
        (None, _) => vec!["new file".to_owned()],
        (_, None) => vec!["deleted".to_owned()],
    };
    if !lines.is_empty() {
        let lines: Vec<_> = lines.iter().map(|line| one_line(line)).collect();
        writeln!(io::stdout(), "{}\n  {}", one_line(name), lines.join("\n  "))?;
    }
    Ok(())
}

//! `regraft merge` and `regraft resolve`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regraft_formats::merge::{keep_as_is, merge_files, settle};
use regraft_formats::{
    Document, FileKind, MAX_DEPTH, MAX_NODES, PROJECT_FILE, Problem, Side, Sources, relative_path, save, to_text,
};

use super::{Failure, counted, versions};
use crate::model::merging::ProjectAround;

#[derive(clap::Args)]
pub struct Arguments {
    /// The version that both come from
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
    /// The file's real path, for messages and to tell its kind
    #[arg(long)]
    name: Option<PathBuf>,
}

pub fn merge(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { ours, theirs, name, .. } = arguments;
    let shown = name.as_ref().unwrap_or(ours).display().to_string();
    let merged = merge_into_ours(arguments, &shown).or_else(|failure| {
        // Git takes what is left in OURS as the result, and `git add` would then lose their side.
        if name.is_some() && matches!(failure, Failure::Files(_)) {
            mark_both(ours, theirs).map_err(|error| Failure::writing(ours, &error))?;
        }
        Err(failure)
    })?;
    let problems: Vec<_> = merged.conflicts().iter().map(|conflict| conflict.problem(&shown)).collect();
    if problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

fn merge_into_ours(
    Arguments { base, ours: target, theirs, name }: &Arguments,
    shown: &str,
) -> Result<Document, Failure> {
    let name = name.as_deref().unwrap_or(target);
    let kind = versions::kind_of(&[name, target, theirs, base]);
    let base = versions::read_if_present(base, kind)?;
    let ours = versions::read(target, kind)?;
    let theirs = versions::read(theirs, kind)?;
    // These say which version can't be read.
    for (file, side) in [(base.as_ref(), "base"), (Some(&ours), "ours"), (Some(&theirs), "theirs")] {
        file.map(|file| versions::document(file, &format!("{shown} ({side})"))).transpose()?;
    }
    let mut project = project_around(name).unwrap_or_else(|| ProjectAround::new(ours.path(), Sources::default()));
    write(merge_files(base.as_ref(), &ours, &theirs, &mut project), target, shown)
}

/// The project on disk that has the file `name`, or would have it.
fn project_around(name: &Path) -> Option<ProjectAround> {
    let file = dunce::canonicalize(".").ok()?.join(name);
    let root = file.ancestors().skip(1).find(|folder| folder.join(PROJECT_FILE).is_file())?;
    let path = relative_path(root, &file).filter(|path| FileKind::of(path).is_some())?;
    Some(ProjectAround::new(&path, Sources::read(root).ok()?))
}

/// Leaves both versions whole in `ours`, between git's conflict markers.
fn mark_both(ours: &Path, theirs: &Path) -> io::Result<()> {
    let [our_bytes, their_bytes] = [std::fs::read(ours)?, std::fs::read(theirs)?];
    let parts: [&[u8]; 5] = [b"<<<<<<< ours\n", &our_bytes, b"\n=======\n", &their_bytes, b"\n>>>>>>> theirs\n"];
    std::fs::write(ours, parts.concat())
}

fn write(result: Option<Document>, target: &Path, name: &str) -> Result<Document, Failure> {
    let fits = |document: &Document| document.tree().is_none_or(|tree| tree.nodes().count() <= MAX_NODES);
    let document = result.filter(fits).ok_or_else(|| {
        let message = format!("the result would be invalid, or have more than {MAX_DEPTH} levels or {MAX_NODES} nodes");
        Failure::Files(vec![Problem::error(name, message).with_fix("move a branch into a subtree first")])
    })?;
    save(target, &to_text(&document)).map_err(|error| Failure::writing(target, &error))?;
    Ok(document)
}

/// With no side, it keeps the file as it stands, where a conflict allows that.
pub fn resolve(path: &Path, side: Option<Side>) -> Result<(), Failure> {
    let file = versions::read(path, versions::kind_of(&[path]))?;
    let name = path.display().to_string();
    let document = versions::document(&file, &name)?;
    if document.conflicts().is_empty() {
        let problem = Problem::error(&name, "this file holds no conflict, so nothing was changed");
        return Err(Failure::Files(vec![
            problem.with_fix("if its merge failed on a version that can't be read, repair that one and merge again"),
        ]));
    }
    let settled = side.map_or_else(|| Some(keep_as_is(document, |_| true)), |side| settle(document, side, |_| true));
    let settled = write(settled, path, &name)?;
    let count = document.conflicts().len().saturating_sub(settled.conflicts().len());
    // Its errors, which include the conflicts that are left.
    let left = match project_around(path) {
        Some(mut project) => project.errors_in(&settled),
        None => settled.conflicts().iter().map(|conflict| conflict.problem(&name)).collect(),
    };
    writeln!(io::stdout(), "{name}: {} settled", counted(count, "conflict"))?;
    if left.is_empty() { Ok(()) } else { Err(Failure::Files(left)) }
}

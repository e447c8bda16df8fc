//! `regraft merge`, `regraft resolve` and `regraft git-setup`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regraft_formats::merge::identified;
use regraft_formats::{Document, FileKind, MAX_DEPTH, MAX_NODES, Problem, Side, save, to_text};

use super::{Failure, Project, counted, versions};
use crate::model::changes::git;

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

pub fn merge(Arguments { base, ours: target, theirs, name }: &Arguments) -> Result<(), Failure> {
    let name = name.as_deref().unwrap_or(target);
    let kind = versions::kind_of(&[name, target, theirs, base]);
    let shown = name.display().to_string();
    let base = versions::read_if_present(base, kind)?;
    let ours = versions::read(target, kind)?;
    let theirs = versions::read(theirs, kind)?;
    let base = base.as_ref().map(|file| versions::document(file, &format!("{shown} (base)"))).transpose()?;
    // These say which side can't be read.
    versions::document(&ours, &format!("{shown} (ours)"))?;
    versions::document(&theirs, &format!("{shown} (theirs)"))?;
    let sides = identified(&ours, base).zip(identified(&theirs, base));
    let merged = sides.and_then(|(ours, theirs)| regraft_formats::merge::merge(base, &ours, &theirs));
    let merged = write(merged, target, &shown)?;
    let problems: Vec<_> = merged.conflicts().iter().map(|conflict| conflict.problem(&shown)).collect();
    if problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

fn write(result: Option<Document>, target: &Path, name: &str) -> Result<Document, Failure> {
    let fits = |document: &Document| document.tree().is_none_or(|tree| tree.nodes().count() <= MAX_NODES);
    let document = result.filter(fits).ok_or_else(|| {
        let message = format!("the result would be invalid, or have more than {MAX_DEPTH} levels or {MAX_NODES} nodes");
        Failure::Files(vec![
            Problem::error(name, message).with_fix("nothing was written: move a branch into a subtree first"),
        ])
    })?;
    save(target, &to_text(&document)).map_err(|error| Failure::writing(target, &error))?;
    Ok(document)
}

pub fn resolve(path: &Path, side: Side) -> Result<(), Failure> {
    let file = versions::read(path, versions::kind_of(&[path]))?;
    let name = path.display().to_string();
    let document = versions::document(&file, &name)?;
    if document.conflicts().is_empty() {
        let problem = Problem::error(&name, "this file holds no conflict, so nothing was changed");
        return Err(Failure::Files(vec![
            problem.with_fix("if its merge failed on a version that can't be read, repair that one and merge again"),
        ]));
    }
    write(regraft_formats::merge::settle(document, side, |_| true), path, &name)?;
    Ok(writeln!(io::stdout(), "{name}: {} settled", counted(document.conflicts().len(), "conflict"))?)
}

pub fn git_setup(path: &Path) -> Result<(), Failure> {
    let (root, _) = Project::locate(path)?;
    let program = std::env::current_exe()?.display().to_string().replace('\\', "/");
    // Git runs its drivers through a shell, after filling in whatever follows a `%`.
    let program = format!("'{}'", program.replace('\'', r"'\''"));
    let settings = [
        ("merge.regraft.name", "Regraft's merge by node id".to_owned()),
        ("merge.regraft.driver", format!("{} merge %O %A %B --name=%P", program.replace('%', "%%"))),
        ("diff.regraft.command", format!("{program} diff --from-git --")),
    ];
    for (name, value) in &settings {
        git(&root, &["config", "--local", name, value]).map_err(Failure::Call)?;
    }
    let file = root.join(".gitattributes");
    let mut text = std::fs::read_to_string(&file)
        .or_else(|error| if file.exists() { Err(Failure::writing(&file, &error)) } else { Ok(String::new()) })?;
    for kind in FileKind::ALL {
        let line = format!(
            "{}{} merge=regraft diff=regraft text=auto eol=lf",
            if kind == FileKind::Project { "" } else { "*" },
            kind.suffix()
        );
        if !text.lines().any(|existing| existing == line) {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text.push_str(&line);
            text.push('\n');
        }
    }
    save(&file, &text).map_err(|error| Failure::writing(&file, &error))?;
    Ok(writeln!(
        io::stdout(),
        "git now merges and compares this project with Regraft.\nCommit {}, and run this once in every clone.",
        file.display()
    )?)
}

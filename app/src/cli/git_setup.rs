//! `regraft git-setup`

use std::io::{self, Write};
use std::path::Path;

use regraft_formats::{FileKind, save};

use super::{Failure, Project};
use crate::model::changes::git;

/// If the program is gone or has crashed, git's own merge by lines puts both sides into the file.
const IF_NOT_RUN: &str = "status=$?; test $status -le 1 && exit $status; \
    echo 'Regraft could not merge this file, so it was merged by lines. If it has moved, run git-setup again.' >&2; \
    git merge-file -L ours -L base -L theirs %A %O %B; exit 1";

const IF_GONE: &str = "echo 'Regraft has moved: run git-setup again, or use --no-ext-diff.' >&2";

pub fn git_setup(path: &Path) -> Result<(), Failure> {
    let (root, _) = Project::locate(path)?;
    let program = std::env::current_exe()?.display().to_string().replace('\\', "/");
    // Git runs its drivers through a shell, after filling in whatever follows a `%`.
    let program = format!("'{}'", program.replace('\'', r"'\''"));
    let settings = [
        ("merge.regraft.name", "Regraft's merge by node id".to_owned()),
        ("merge.regraft.driver", format!("{} merge %O %A %B --name=%P; {IF_NOT_RUN}", program.replace('%', "%%"))),
        ("diff.regraft.command", format!("test -x {program} || {IF_GONE}; {program} diff --from-git --")),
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

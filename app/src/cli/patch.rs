//! The patch that git would have printed for a file, had it not called Regraft to compare it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

/// One version of a file, as git describes it to a diff driver.
pub struct Version<'a> {
    pub name: &'a Path,
    /// Where its content is.
    pub file: &'a Path,
    /// A dot if there is no such version.
    pub mode: &'a OsStr,
}

impl Version<'_> {
    fn is_missing(&self) -> bool {
        self.mode == "."
    }

    /// Its name as a patch has it, in quotes if it needs them.
    fn label(&self, prefix: &str) -> String {
        let name = format!("{prefix}{}", self.name.display());
        let needs_escape = |letter: char| letter.is_ascii_control() || matches!(letter, '"' | '\\');
        if !name.contains(|letter| needs_escape(letter) || letter == ' ') {
            return name;
        }
        let escaped = |letter| if needs_escape(letter) { format!("\\{:03o}", letter as u32) } else { letter.into() };
        format!("\"{}\"", name.chars().map(escaped).collect::<String>())
    }
}

/// `renaming` is git's own lines about a renamed or copied file.
pub fn write_patch(out: &mut impl Write, old: &Version, new: &Version, renaming: &str) -> io::Result<()> {
    let options = ["diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--binary", "--"];
    let output = Command::new("git").args(options).args([old.file, new.file]).output()?;
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).into_owned()));
    }
    writeln!(out, "diff --git {} {}", old.label("a/"), new.label("b/"))?;
    if old.is_missing() {
        writeln!(out, "new file mode {}", new.mode.display())?;
    } else if new.is_missing() {
        writeln!(out, "deleted file mode {}", old.mode.display())?;
    } else if old.mode != new.mode {
        writeln!(out, "old mode {}\nnew mode {}", old.mode.display(), new.mode.display())?;
    }
    for line in renaming.lines().filter(|line| !line.starts_with("index ")) {
        writeln!(out, "{line}")?;
    }
    // Git's own header names temporary files, so it is replaced.
    let mut lines = output.stdout.split_inclusive(|&byte| byte == b'\n');
    for line in lines.by_ref() {
        if line.starts_with(b"+++ ") {
            let label = |version: &Version, prefix| {
                if version.is_missing() { "/dev/null".into() } else { version.label(prefix) }
            };
            writeln!(out, "--- {}\n+++ {}", label(old, "a/"), label(new, "b/"))?;
            break;
        } else if line.starts_with(b"index ") {
            out.write_all(line)?;
        } else if line.starts_with(b"GIT binary patch") {
            out.write_all(line)?;
            break;
        }
    }
    lines.try_for_each(|line| out.write_all(line))
}

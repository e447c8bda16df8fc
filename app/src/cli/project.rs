//! Finds the project that a command is about.

use std::path::{Path, PathBuf};

use regraft_formats::{FileKind, Problem, SourceFile, Sources, locate, relative_path};

use super::{Failure, must_exist};

/// The project around a path that the user gave.
pub struct Project {
    pub root: PathBuf,
    pub sources: Sources,
    /// The path itself, relative to the project. It is empty for the whole project.
    pub part: String,
}

impl Project {
    pub fn around(path: &Path) -> Result<Self, Failure> {
        let (root, part) = Self::locate(path)?;
        let sources =
            Sources::read(&root).map_err(|error| Failure::Call(format!("can't read {}: {error}", root.display())))?;
        Ok(Self { root, sources, part })
    }

    pub fn locate(path: &Path) -> Result<(PathBuf, String), Failure> {
        must_exist(path)?;
        let (root, inside) = locate(path).ok_or_else(|| {
            let problem =
                Problem::error(&path.display().to_string(), "there is no regraft.json here or in any folder above");
            Failure::Files(vec![
                problem.with_fix("choose File > New project in the editor, or create one that holds {\"format\": 1}"),
            ])
        })?;
        let part = relative_path(&root, &root.join(inside))
            .ok_or_else(|| Failure::Call(format!("{} isn't a Unicode path", path.display())))?;
        Ok((root, part))
    }

    /// The file that the user named, which must be of this kind.
    pub fn file(&self, kind: FileKind) -> Result<&SourceFile, Failure> {
        let file = self.sources.get(&self.part).filter(|_| FileKind::of(&self.part) == Some(kind)).map(AsRef::as_ref);
        file.ok_or_else(|| {
            Failure::Call(format!("{} isn't a *{} file", self.root.join(&self.part).display(), kind.suffix()))
        })
    }

    /// Whether the user's path takes in the file at `path`.
    pub fn covers(&self, path: &str) -> bool {
        self.part.is_empty()
            || path.strip_prefix(&self.part).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn covered(&self) -> impl Iterator<Item = &SourceFile> {
        self.sources.files().map(AsRef::as_ref).filter(|file| self.covers(file.path()))
    }
}

//! `regraft pack`

use std::io::{self, Write};
use std::path::Path;

use regraft_formats::FileKind;

use super::{Failure, Project, counted};

pub fn pack(path: &Path, out: &Path) -> Result<(), Failure> {
    let project = Project::around(path)?;
    if FileKind::of(&out.file_name().unwrap_or_default().to_string_lossy().to_lowercase()).is_some() {
        return Err(Failure::Call(format!("{} is a name for one of a project's own files", out.display())));
    }
    let bundle = regraft::pack(&project.sources).map_err(|error| Failure::Files(error.problems().to_vec()))?;
    regraft_formats::save(out, &bundle).map_err(|error| Failure::writing(out, &error))?;
    let trees = counted(project.sources.tree_names().count(), "tree");
    // The bundle itself may be going to standard output.
    writeln!(io::stderr(), "packed {trees} into {}: {}", out.display(), counted(bundle.len(), "byte"))?;
    Ok(())
}

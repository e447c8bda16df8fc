//! `regraft` with no command: the editor.

use std::path::Path;

use regraft_formats::find_project;

use super::{Failure, Project};
use crate::ui::{self, Location};

pub fn open_editor(path: Option<&Path>, reuse_window: bool) -> Result<(), Failure> {
    let Some(path) = path else { return ui::open_editor(None).map_err(Failure::Call) };
    let is_empty_folder = path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    if is_empty_folder && path.canonicalize().is_ok_and(|folder| find_project(&folder).is_none()) {
        ui::start_project(path).map_err(Failure::Call)?;
    }
    let (root, path) = Project::locate(path)?;
    let location = Location { root, path };
    if reuse_window && ui::show_in_open_window(&location) {
        return Ok(());
    }
    ui::open_editor(Some(location)).map_err(Failure::Call)
}

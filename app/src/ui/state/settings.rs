//! What is remembered from one start to the next, besides the panels' places.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::language::Language;

const MAX_RECENT_PROJECTS: usize = 8;

#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub language: Language,
    /// The folders of recent projects, newest first.
    pub recent: Vec<PathBuf>,
    /// The paths of the newest project's tabs, and the index of the active one. Settings files store them as a pair.
    pub tabs: (Vec<String>, usize),
}

impl Default for Settings {
    fn default() -> Self {
        Self { language: Language::of_system(), recent: Vec::new(), tabs: (Vec::new(), 0) }
    }
}

impl Settings {
    pub fn remember_project(&mut self, root: &Path) {
        self.recent.retain(|other| other != root);
        self.recent.insert(0, root.to_owned());
        self.recent.truncate(MAX_RECENT_PROJECTS);
    }
}

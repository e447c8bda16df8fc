//! The question that the editor is waiting to have answered.

use egui::Pos2;

use crate::model::tree_edit::Place;

pub struct Dialog {
    /// Differs from that of the dialog before, so that what was typed into one isn't shown in the next.
    pub id: u64,
    pub question: Question,
    /// Why the last answer was refused.
    pub error: Option<String>,
}

pub enum Question {
    Text(Prompt),
    Path(PathPrompt),
    Choice {
        title: String,
        text: String,
        /// The buttons' titles.
        options: Vec<String>,
        can_cancel: bool,
    },
    /// A search among the kinds of node.
    Kind {
        purpose: KindPurpose,
        /// Where on screen. Without it, at the top of the window.
        at: Option<Pos2>,
    },
    /// A search among commands, files and panels.
    CommandPalette,
}

/// Asks for a line of text.
pub struct Prompt {
    pub title: String,
    pub help: String,
    /// What the field starts with.
    pub suggestion: String,
}

impl Prompt {
    pub fn new(title: String, help: String) -> Self {
        Self { title, help, suggestion: String::new() }
    }

    pub fn for_file(title: String) -> Self {
        Self::new(title, tr!("A name inside the project. Use / for folders, as in combat/axe."))
    }

    pub fn suggesting(self, suggestion: impl Into<String>) -> Self {
        Self { suggestion: suggestion.into(), ..self }
    }
}

/// Asks for a file or a folder anywhere on disk, starting in the project's folder.
pub struct PathPrompt {
    pub title: String,
    /// The title of the button that accepts.
    pub verb: String,
    pub suggested_name: String,
    /// Whether files that can't be a project's are listed too.
    pub lists_any_file: bool,
}

/// What a kind of node is being chosen for.
#[derive(Clone, PartialEq)]
pub enum KindPurpose {
    Add(Place),
    /// For a new node above these siblings.
    Wrap(Vec<String>),
    /// To change the kind of these nodes.
    Change(Vec<String>),
}

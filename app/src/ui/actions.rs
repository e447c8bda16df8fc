//! The messages between the views and the editor.
//!
//! A view changes nothing that it shares. It pushes an [`Action`], and `handlers::apply` carries that out once the
//! views have drawn. The editor in turn never reaches into a view: it leaves a [`ViewRequest`] for the next drawing.

use std::path::PathBuf;

use egui::Pos2;
use regraft::debug::Breakpoint;
use regraft::live::Announcement;
use regraft::live::protocol::Listed;
use regraft_formats::{Node, ProjectDoc, Role, ScenarioDoc, ScenarioEvent, Severity, Sources, TreeDoc};

use super::commands::Command;
use super::state::{KindPurpose, Pane, Prompt, ScenarioPart, TabId};
use crate::model::kinds::Kinds;
use crate::model::preview::Subject;
use crate::model::references::Symbol;
use crate::model::replaying::Side;
use crate::model::{Edit, tree_edit};

/// Something that a view wants done.
pub enum Action {
    Run(Command),
    /// Changes documents as one undo step. Edits of one label join into one step while a drag or typing goes on.
    Edit {
        label: String,
        edit: DocumentEdit,
    },
    Tree(TreeAction),
    File(FileAction),
    Preview(PreviewAction),
    Game(GameAction),
    Explore(ExploreAction),
    Replay(ReplayAction),
    Dialog(DialogAction),
    /// Passed on to the views.
    View(ViewRequest),
    /// Passed on to the application.
    App(AppRequest),
}

/// A change to a document, and perhaps the reason why it can't be made.
pub type Change<Document> = Box<dyn FnOnce(&mut Document, &Kinds) -> Edit>;

pub type ScenarioChange = Box<dyn FnOnce(&mut ScenarioDoc, &mut Sources, &Kinds) -> Edit>;

pub enum DocumentEdit {
    Tree {
        path: String,
        change: Change<TreeDoc>,
    },
    Project(Box<dyn FnOnce(&mut ProjectDoc)>),
    /// The scenario that is being previewed, and any other files.
    Scenario(ScenarioChange),
    /// Any files.
    Sources(Change<Sources>),
}

/// About the tree of the active tab.
pub enum TreeAction {
    Select(Vec<String>),
    /// Also scrolls the canvas to the last of them.
    SelectAndReveal(Vec<String>),
    /// The pointer is here in the tree's coordinates, or has left the canvas.
    PointAt(Option<Pos2>),
    /// Adds a node of this kind near the selection.
    AddNode(String),
    UseKind(ChosenKind),
}

pub struct ChosenKind {
    pub purpose: KindPurpose,
    pub kind: String,
    /// What was typed after the kind's title. It is read as the node's label.
    pub argument: String,
    /// The designer's own name for the node, or empty.
    pub name: String,
    /// Set if the designer has just invented the kind, which is then declared with this role.
    pub new_role: Option<Role>,
}

/// About the project's files, and names that reach across them.
pub enum FileAction {
    Show(String),
    ShowNode {
        path: String,
        node: Option<String>,
    },
    CloseTab(String),
    NewTree {
        /// Empty, or ending in `/`.
        folder: String,
        is_main: bool,
    },
    Move(FileMove),
    /// Asks for a new name for a file or a folder.
    Rename(String),
    /// Asks whether to delete a file or a folder.
    Delete(String),
    RenameSymbol(Symbol),
}

pub struct FileMove {
    pub from: String,
    pub to: String,
}

pub enum PreviewAction {
    Choose(Subject),
    /// Shows a tick that has been run.
    Seek(u64),
    /// Runs on, if need be, to show this tick.
    RunTo(u64),
    SetSpeed(f64),
    /// Follows the scenario's NPC with this index.
    FollowNpc(usize),
    /// Makes something happen before the next tick.
    Intervene(Box<ScenarioEvent>),
    SelectPart(Option<ScenarioPart>),
    /// Shows the run of the test at this path at the tick where it failed.
    OpenFailure(String),
    ToggleBreakpoint(Breakpoint),
    ShadeUnreached(bool),
}

pub enum GameAction {
    Connect(Announcement),
    Disconnect,
    /// Lists only the agents that match this text.
    Filter(String),
    Follow(Listed),
    /// Goes back from a live agent or a recording to the preview.
    Leave,
    /// Whether any agent stops at breakpoints while none is followed.
    StopAnyone(bool),
    /// Saves the game's node declarations into the project.
    SaveNodes,
    /// Runs the unsaved trees in the followed agent alone.
    TryEdits,
    TakeBackEdits,
    RestartNpc,
    StartRecording,
    SaveRecording,
}

/// Each number is a finding's place in the report.
pub enum ExploreAction {
    Stop,
    /// Shows its scenario at the tick where it goes wrong.
    Open(usize),
    /// Saves its scenario as a test.
    Keep(usize),
    SetDismissed(usize, bool),
}

pub enum ReplayAction {
    /// Opens the recording of this name.
    Open(String),
    /// Shows one of the two runs, where they part.
    Show(Side),
    /// Plays the replay on from there, with stubs.
    GoOn,
}

/// Turns what was typed into actions, or says why it won't do.
pub type AcceptText = Box<dyn Fn(String, &mut Actions) -> Edit>;

pub enum DialogAction {
    AskForText {
        prompt: Prompt,
        accept: AcceptText,
    },
    AskForKind {
        purpose: KindPurpose,
        at: Pos2,
    },
    /// Answers with a text or a path.
    Answer(String),
    /// Answers with the option of this index.
    Pick(usize),
    ClearError,
    Close,
}

/// A change to the views' own state.
pub enum ViewRequest {
    ShowPane(Pane),
    ResetPanels,
    Focus(Field),
    MoveCamera {
        tab: TabId,
        to: CameraMove,
    },
    /// Makes the Search panel list the uses of a name, or with none, go back to its query.
    ListUses(Option<Symbol>),
    /// Opens this kind's form in the Game nodes panel.
    OpenGameNode(String),
    /// Makes the scene and the canvas change places.
    SwapSceneAndCanvas,
    Toast(Toast),
    /// Takes away the toast on this topic, which isn't true any more.
    Retract(&'static str),
}

/// A text field that can be given the keyboard.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    NodeTitle,
    FirstArgument,
    Search,
}

pub enum CameraMove {
    Fit,
    /// Multiplies the zoom by this.
    Zoom(f32),
    /// Scrolls this node into view.
    Reveal(String),
}

/// A message that shows for a few seconds.
pub struct Toast {
    pub text: String,
    /// None for plain news.
    pub severity: Option<Severity>,
    /// A toast with a topic replaces the last one on that topic.
    pub topic: Option<&'static str>,
}

/// Something that only the whole application can do.
#[derive(Clone, PartialEq)]
pub enum AppRequest {
    /// Opens the project around this path.
    Open(PathBuf),
    OpenSamples,
    Quit,
}

macro_rules! into_action {
    ($($variant:ident($part:ty)),*) => {$(
        impl From<$part> for Action {
            fn from(part: $part) -> Self {
                Self::$variant(part)
            }
        }
    )*};
}

into_action! {
    Run(Command), Tree(TreeAction), File(FileAction), Preview(PreviewAction), Game(GameAction), Dialog(DialogAction),
    Explore(ExploreAction), Replay(ReplayAction), View(ViewRequest), App(AppRequest)
}

/// The actions of one frame, in the order that they will be applied. A view can only add to it.
#[derive(Default)]
pub struct Actions(Vec<Action>);

impl IntoIterator for Actions {
    type Item = Action;
    type IntoIter = std::vec::IntoIter<Action>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Actions {
    pub fn push(&mut self, action: impl Into<Action>) {
        self.0.push(action.into());
    }

    /// Changes the tree at `path`, or tells the designer why it can't.
    pub fn try_edit_tree(
        &mut self,
        label: String,
        path: &str,
        change: impl FnOnce(&mut TreeDoc, &Kinds) -> Edit + 'static,
    ) {
        let edit = DocumentEdit::Tree { path: path.to_owned(), change: Box::new(change) };
        self.push(Action::Edit { label, edit });
    }

    pub fn edit_tree(&mut self, label: String, path: &str, change: impl FnOnce(&mut TreeDoc) + 'static) {
        self.try_edit_tree(label, path, |doc, _| {
            change(doc);
            Ok(())
        });
    }

    /// Makes the same change to several nodes.
    pub fn edit_nodes(&mut self, label: String, path: &str, ids: Vec<String>, change: impl Fn(&mut Node) + 'static) {
        self.try_edit_tree(label, path, move |doc, _| {
            ids.iter().try_for_each(|id| tree_edit::node_mut(doc, id).map(&change))
        });
    }

    pub fn edit_project(&mut self, label: String, change: impl FnOnce(&mut ProjectDoc) + 'static) {
        self.push(Action::Edit { label, edit: DocumentEdit::Project(Box::new(change)) });
    }

    pub fn edit_scenario(&mut self, label: String, change: impl FnOnce(&mut ScenarioDoc) + 'static) {
        self.try_edit_scenario(label, |scenario, _, _| {
            change(scenario);
            Ok(())
        });
    }

    /// Changes the previewed scenario and any other files, or tells the designer why it can't.
    pub fn try_edit_scenario(
        &mut self,
        label: String,
        change: impl FnOnce(&mut ScenarioDoc, &mut Sources, &Kinds) -> Edit + 'static,
    ) {
        self.push(Action::Edit { label, edit: DocumentEdit::Scenario(Box::new(change)) });
    }

    pub fn edit_event(&mut self, label: String, index: usize, change: impl FnOnce(&mut ScenarioEvent) + 'static) {
        self.edit_scenario(label, move |scenario| {
            if let Some(event) = scenario.events.get_mut(index) {
                change(event);
                // The run must go on for long enough to get to it.
                scenario.ticks = scenario.ticks.max(event.tick);
            }
        });
    }

    pub fn select_part(&mut self, part: ScenarioPart) {
        self.push(PreviewAction::SelectPart(Some(part)));
    }

    pub fn edit_sources(&mut self, label: String, change: impl FnOnce(&mut Sources, &Kinds) -> Edit + 'static) {
        self.push(Action::Edit { label, edit: DocumentEdit::Sources(Box::new(change)) });
    }

    /// Opens a dialog. If `accept` or one of its actions fails, the dialog stays and says why.
    pub fn ask(&mut self, prompt: Prompt, accept: impl Fn(String, &mut Self) -> Edit + 'static) {
        self.push(DialogAction::AskForText { prompt, accept: Box::new(accept) });
    }

    pub fn show_node(&mut self, path: &str, node: Option<&str>) {
        self.push(FileAction::ShowNode { path: path.to_owned(), node: node.map(str::to_owned) });
    }

    pub fn find_uses(&mut self, symbol: Symbol) {
        self.push(ViewRequest::ListUses(Some(symbol)));
        self.push(ViewRequest::ShowPane(Pane::Search));
    }

    pub fn intervene(&mut self, event: ScenarioEvent) {
        self.push(PreviewAction::Intervene(Box::new(event)));
    }
}

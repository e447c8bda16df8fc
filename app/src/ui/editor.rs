//! The owner of everything that the views share. Only handlers and the application can change it.

use std::sync::Arc;

use regraft_formats::{FileKind, Node, Severity, TreeDoc, tree_file};

use super::actions::{AppRequest, CameraMove, Field, Toast, ViewRequest};
use super::state::{
    Comparison, Dialog, Documents, OpenTree, Pane, PathPrompt, Prompt, Question, Run, ScenarioPart, Settings, Shown,
    Tabs, TestRun,
};
use crate::language::reworded;
use crate::model::exploration::Exploration;
use crate::model::game::Game;
use crate::model::kinds::Kinds;
use crate::model::preview::{Preview, Subject};
use crate::model::replaying::Replaying;
use crate::model::{Edit, Wake, Workspace, tree_edit};

/// The topics of toasts that a later one makes untrue.
pub(super) const ABOUT_STARTING: &str = "whether the preview can start";
pub(super) const ABOUT_SAVING: &str = "the last save";

pub struct Editor {
    pub workspace: Workspace,
    pub preview: Preview,
    pub game: Game,
    pub tabs: Tabs,
    pub settings: Settings,
    pub(super) ctx: egui::Context,
    pub(super) selected_part: Option<ScenarioPart>,
    pub(super) tests: Option<TestRun>,
    pub exploration: Option<Exploration>,
    /// The recording that the preview shows.
    pub(super) replaying: Option<Replaying>,
    pub(super) shows_changes: bool,
    comparison: Option<Comparison>,
    pub(super) open_dialog: Option<OpenDialog>,
    dialogs_so_far: u64,
    /// For the views, before they next draw.
    pub(super) view_requests: Vec<ViewRequest>,
    /// For the application, at the start of the next frame.
    pub(super) app_request: Option<AppRequest>,
}

/// A dialog, and what to do with its answer.
pub(super) struct OpenDialog {
    pub dialog: Dialog,
    pub on_answer: OnAnswer,
}

type OnText = Box<dyn Fn(&mut Editor, &str) -> Edit>;
type OnPick = Box<dyn FnOnce(&mut Editor) -> Edit>;

pub(super) enum OnAnswer {
    /// If it fails, the dialog stays and says why.
    Text(OnText),
    /// One for each option.
    Pick(Vec<OnPick>),
    /// A search hands back the action that was chosen, and needs no reply.
    Nothing,
}

/// A question with a button for each answer.
pub(super) struct Choice {
    title: String,
    text: String,
    options: Vec<String>,
    on_pick: Vec<OnPick>,
    can_cancel: bool,
}

impl Choice {
    pub fn new(title: String, text: String) -> Self {
        Self { title, text, options: Vec::new(), on_pick: Vec::new(), can_cancel: true }
    }

    pub fn option(mut self, title: String, on_pick: impl FnOnce(&mut Editor) -> Edit + 'static) -> Self {
        self.options.push(title);
        self.on_pick.push(Box::new(on_pick));
        self
    }

    pub fn without_cancel(self) -> Self {
        Self { can_cancel: false, ..self }
    }
}

/// Reading.
impl Editor {
    pub fn new(ctx: &egui::Context, workspace: Workspace, settings: Settings) -> Self {
        let waker = ctx.clone();
        let wake: Wake = Arc::new(move || waker.request_repaint());
        Self {
            game: Game::new(workspace.root(), wake.clone()),
            workspace,
            preview: Preview::new(wake),
            tabs: Tabs::default(),
            settings,
            ctx: ctx.clone(),
            selected_part: None,
            tests: None,
            exploration: None,
            replaying: None,
            shows_changes: false,
            comparison: None,
            open_dialog: None,
            dialogs_so_far: 0,
            view_requests: Vec::new(),
            app_request: None,
        }
    }

    pub(super) fn shown(&self) -> Shown<'_> {
        Shown {
            documents: self.documents(),
            run: self.run(),
            game: &self.game,
            settings: &self.settings,
            tests: self.tests.as_ref(),
            exploration: self.exploration.as_ref(),
            replaying: self.replaying.as_ref(),
            shows_changes: self.shows_changes,
            comparison: self.comparison.as_ref(),
        }
    }

    pub(super) fn documents(&self) -> Documents<'_> {
        Documents::new(&self.workspace, &self.tabs)
    }

    pub(super) fn run(&self) -> Run<'_> {
        Run::new(&self.preview, self.selected_part.as_ref(), &self.workspace)
    }

    pub(super) fn dialog(&self) -> Option<&Dialog> {
        self.open_dialog.as_ref().map(|open| &open.dialog)
    }

    pub fn open_tree(&self) -> Option<OpenTree<'_>> {
        OpenTree::of(&self.workspace, &self.tabs)
    }

    pub fn selection(&self) -> Vec<String> {
        self.tabs.active().map(|tab| tab.selection.clone()).unwrap_or_default()
    }

    /// The selection without its notes.
    pub(super) fn selected_ids(&self) -> Vec<String> {
        self.documents().selected_nodes().map(|node| node.id.clone()).collect()
    }

    /// The selected node that the inspector shows.
    pub fn selected(&self) -> Option<Arc<Node>> {
        self.documents().selected.cloned()
    }

    /// Whether a text field is about to get the keyboard.
    pub(super) fn is_focus_pending(&self) -> bool {
        self.view_requests.iter().any(|request| matches!(request, ViewRequest::Focus(_)))
    }
}

/// Keeping what follows from the files up to date.
impl Editor {
    /// Must come between any change and the next drawing of the panels.
    pub(super) fn prepare_to_draw(&mut self) {
        if let Some(tab) = self.tabs.active_mut() {
            tab.update_layout(&self.ctx, &self.workspace, self.settings.language);
        }
        self.update_comparison();
    }

    fn update_comparison(&mut self) {
        let compared_tab = self.tabs.active().filter(|_| self.shows_changes);
        let Some(file) = compared_tab.and_then(|tab| self.workspace.sources().get(&tab.path)) else {
            self.comparison = None;
            return;
        };
        // The designer may have made a commit while another window had the focus.
        let has_regained_focus = self.ctx.input(|input| input.events.contains(&egui::Event::WindowFocused(true)));
        self.comparison.take_if(|comparison| has_regained_focus || comparison.path != file.path());
        let comparison = self.comparison.get_or_insert_with(|| Comparison::new(self.workspace.root(), file.path()));
        comparison.update(file, self.workspace.kinds());
    }

    /// Points the preview at something that runs the open tree, unless its run has started.
    pub(super) fn offer_tree_to_preview(&mut self) {
        if let Some(tree) = OpenTree::of(&self.workspace, &self.tabs) {
            self.preview.follow(&self.workspace, tree.name(), false);
        }
    }

    /// Points the preview at something that runs the open tree, even if that ends a run.
    pub(super) fn preview_open_tree(&mut self) {
        if let Some(tree) = OpenTree::of(&self.workspace, &self.tabs) {
            self.preview.follow(&self.workspace, tree.name(), true);
        }
    }
}

/// Editing and getting around.
impl Editor {
    /// Changes the open tree as one undo step.
    pub fn edit_tree<T>(&mut self, label: &str, change: impl FnOnce(&mut TreeDoc, &Kinds) -> Edit<T>) -> Edit<T> {
        let path = self.open_tree().ok_or_else(|| tr!("Open a tree first."))?.path().to_owned();
        let kinds = self.workspace.kinds().clone();
        self.workspace.edit_tree(label, &path, |tree| change(tree, &kinds))
    }

    /// Selects nodes, and scrolls the last into view.
    pub fn select(&mut self, ids: impl IntoIterator<Item = String>) {
        let Some(tab) = self.tabs.active_mut() else { return };
        self.selected_part = None;
        tab.selection = ids.into_iter().collect();
        if let Some(last) = tab.selection.last().cloned() {
            self.reveal(last);
        }
    }

    /// Unfolds whatever hides a node, and scrolls it into view.
    pub(super) fn reveal(&mut self, id: String) {
        let Some(tree) = self.open_tree() else { return };
        let mut folded = tree_edit::ancestors(tree.doc, &id);
        folded.retain(|ancestor| tree.doc.editor.folded.contains(ancestor));
        if !folded.is_empty() {
            let unfolded = self.edit_tree(&tr!("Fold or unfold"), |tree, _| {
                for ancestor in &folded {
                    tree_edit::set_folded(tree, ancestor, false);
                }
                Ok(())
            });
            self.report(unfolded);
        }
        self.move_camera(CameraMove::Reveal(id));
    }

    pub(super) fn move_camera(&mut self, to: CameraMove) {
        if let Some(tab) = self.tabs.active() {
            self.view_requests.push(ViewRequest::MoveCamera { tab: tab.id, to });
        }
    }

    pub(super) fn show_pane(&mut self, pane: Pane) {
        self.view_requests.push(ViewRequest::ShowPane(pane));
    }

    /// Shows the panel that has `field`, and gives the field the keyboard.
    pub(super) fn focus(&mut self, field: Field) {
        self.selected_part.take_if(|_| field != Field::Search);
        self.show_pane(if field == Field::Search { Pane::Search } else { Pane::Inspector });
        self.view_requests.push(ViewRequest::Focus(field));
    }

    /// Shows a file wherever that kind of file is shown.
    pub(super) fn show_file(&mut self, path: &str) {
        match FileKind::of(path) {
            Some(FileKind::Tree) => {
                self.tabs.activate(path);
                self.show_pane(Pane::Canvas);
                self.offer_tree_to_preview();
            }
            Some(FileKind::Scenario) => {
                self.choose_subject(Subject::Scenario(path.to_owned()), None);
            }
            Some(FileKind::Nodes) => self.show_pane(Pane::GameNodes),
            Some(FileKind::Project) => self.show_pane(Pane::Definitions),
            _ => {}
        }
    }

    /// Starts the preview on something else, perhaps with a `seed` in place of its own.
    pub(super) fn choose_subject(&mut self, subject: Subject, seed: Option<u64>) {
        self.selected_part = None;
        self.preview.choose_with_seed(&self.workspace, subject, seed);
        self.show_previewed_tree();
    }

    pub(super) fn select_part(&mut self, part: ScenarioPart) {
        self.selected_part = Some(part);
        self.show_pane(Pane::Inspector);
    }

    pub(super) fn show_node(&mut self, path: &str, id: Option<String>) {
        self.show_file(path);
        self.select(id);
    }

    /// Shows the followed NPC's main tree, unless one of its trees is showing.
    pub(super) fn show_previewed_tree(&mut self) {
        let Some(agent) = self.preview.agent() else { return };
        let paths: Vec<String> = agent.view.trees.iter().map(|instance| tree_file(&instance.tree)).collect();
        if let Some(main) = paths.first()
            && !paths.iter().any(|path| self.tabs.is_active(path))
        {
            self.show_file(main);
        }
    }
}

/// Telling and asking the designer.
impl Editor {
    pub(super) fn inform(&mut self, text: String) {
        self.toast(Toast { text, severity: None, topic: None });
    }

    pub(super) fn warn(&mut self, text: String) {
        self.toast(Toast { text, severity: Some(Severity::Warning), topic: None });
    }

    /// Tells the designer why something failed, if it did.
    pub(super) fn report(&mut self, result: Edit) {
        if let Err(text) = result {
            self.toast(Toast { text: reworded(&text), severity: Some(Severity::Error), topic: None });
        }
    }

    pub(super) fn toast(&mut self, toast: Toast) {
        self.view_requests.push(ViewRequest::Toast(toast));
    }

    /// Opens a dialog, in place of any other.
    pub(super) fn ask(&mut self, question: Question, on_answer: OnAnswer) {
        self.dialogs_so_far += 1;
        let dialog = Dialog { id: self.dialogs_so_far, question, error: None };
        self.open_dialog = Some(OpenDialog { dialog, on_answer });
    }

    pub(super) fn ask_for_text(&mut self, prompt: Prompt, accept: impl Fn(&mut Self, &str) -> Edit + 'static) {
        self.ask(Question::Text(prompt), OnAnswer::Text(Box::new(accept)));
    }

    pub(super) fn ask_for_path(&mut self, prompt: PathPrompt, accept: fn(&mut Self, &std::path::Path) -> Edit) {
        self.ask(Question::Path(prompt), OnAnswer::Text(Box::new(move |editor, path| accept(editor, path.as_ref()))));
    }

    pub(super) fn ask_to_choose(&mut self, choice: Choice) {
        let Choice { title, text, options, on_pick, can_cancel } = choice;
        self.ask(Question::Choice { title, text, options, can_cancel }, OnAnswer::Pick(on_pick));
    }
}

//! What the panels share: the workspace, the open tabs, the preview, and whatever is being asked or told.

use std::path::PathBuf;
use std::sync::Arc;

use regraft::{Event, NodeRef};
use regraft_formats::{
    FileKind, Node, ProjectDoc, ScenarioDoc, ScenarioEvent, Severity, SourceFile, TreeDoc, tree_file, tree_name,
};
use regraft_sandbox::AgentTick;
use serde::{Deserialize, Serialize};

use super::canvas::CanvasState;
use super::dock::Pane;
use super::overlays::Overlay;
use super::panels::PanelState;
use crate::language::Language;
use crate::model::game::Game;
use crate::model::kinds::Kinds;
use crate::model::label::Label;
use crate::model::preview::{Preview, Subject};
use crate::model::{Edit, Wake, Workspace, tree_edit};

/// What is remembered from one start to the next, besides the panels' places.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub language: Language,
    /// The newest first.
    pub recent: Vec<PathBuf>,
    /// The tabs of the newest project, and which was showing.
    pub tabs: (Vec<String>, usize),
}

impl Default for Settings {
    fn default() -> Self {
        Self { language: Language::of_system(), recent: Vec::new(), tabs: Default::default() }
    }
}

pub struct Tab {
    pub path: String,
    /// The ids of nodes and notes. The last is the one that the inspector shows.
    pub selection: Vec<String>,
    /// The files and nodes through which it was entered, outermost first.
    pub trail: Vec<(String, String)>,
    pub canvas: CanvasState,
}

pub struct Toast {
    pub text: String,
    /// None for plain news.
    pub severity: Option<Severity>,
    pub until: f64,
}

/// A text field that should take the keyboard as soon as it is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    Name,
    FirstArgument,
    Search,
}

/// Something that only the whole application can do.
#[derive(Clone, PartialEq)]
pub enum Request {
    /// Open the project around this path.
    Open(PathBuf),
    OpenSamples,
    Quit,
}

pub struct Editor {
    pub workspace: Workspace,
    pub preview: Preview,
    pub game: Game,
    pub tabs: Vec<Tab>,
    pub active: usize,
    pub settings: Settings,
    pub ctx: egui::Context,
    pub overlay: Option<Overlay>,
    pub toasts: Vec<Toast>,
    pub panels: PanelState,
    pub focus: Option<Focus>,
    pub shown_pane: Option<Pane>,
    pub shows_canvas: bool,
    pub resets_panels: bool,
    pub request: Option<Request>,
}

/// The tree that is showing, held apart from the editor so that a panel can read it while it hands in edits.
pub struct Open {
    pub file: Arc<SourceFile>,
    pub kinds: Arc<Kinds>,
}

impl Open {
    pub fn path(&self) -> &str {
        self.file.path()
    }

    pub fn name(&self) -> &str {
        tree_name(self.path()).unwrap_or_default()
    }
}

impl std::ops::Deref for Open {
    type Target = TreeDoc;

    fn deref(&self) -> &TreeDoc {
        static EMPTY: std::sync::LazyLock<TreeDoc> = std::sync::LazyLock::new(TreeDoc::default);
        self.file.tree().unwrap_or(&EMPTY)
    }
}

impl Editor {
    pub fn new(ctx: &egui::Context, workspace: Workspace, settings: Settings) -> Self {
        let waker = ctx.clone();
        let wake: Wake = Arc::new(move || waker.request_repaint());
        Self {
            game: Game::new(workspace.root(), wake.clone()),
            workspace,
            preview: Preview::new(wake),
            tabs: Vec::new(),
            active: 0,
            settings,
            ctx: ctx.clone(),
            overlay: None,
            toasts: Vec::new(),
            panels: PanelState::default(),
            focus: None,
            shown_pane: None,
            shows_canvas: false,
            resets_panels: false,
            request: None,
        }
    }

    pub fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.active)
    }

    pub fn tab_mut(&mut self) -> Option<&mut Tab> {
        self.tabs.get_mut(self.active)
    }

    pub fn open(&self) -> Option<Open> {
        let file = self.workspace.sources().get(&self.tab()?.path).filter(|file| file.tree().is_some())?;
        Some(Open { file: file.clone(), kinds: self.workspace.kinds().clone() })
    }

    pub fn selection(&self) -> Vec<String> {
        self.tab().map(|tab| tab.selection.clone()).unwrap_or_default()
    }

    /// The selected node that the inspector shows.
    pub fn selected(&self) -> Option<Arc<Node>> {
        let tab = self.tab()?;
        tree_edit::find(self.workspace.tree(&tab.path)?, tab.selection.last()?).cloned()
    }

    /// Selects nodes, and scrolls the last into view.
    pub fn select(&mut self, ids: impl IntoIterator<Item = String>) {
        if let Some(tab) = self.tab_mut() {
            tab.selection = ids.into_iter().collect();
            tab.canvas.reveal = tab.selection.last().cloned();
        }
    }

    /// Shows a file wherever that kind of file is shown.
    pub fn show_file(&mut self, path: &str) {
        match FileKind::of(path) {
            Some(FileKind::Tree) => {
                self.active = self.tabs.iter().position(|tab| tab.path == path).unwrap_or_else(|| {
                    self.tabs.push(Tab {
                        path: path.to_owned(),
                        selection: Vec::new(),
                        trail: Vec::new(),
                        canvas: CanvasState::default(),
                    });
                    self.tabs.len() - 1
                });
                self.shows_canvas = true;
                self.follow_tab(false);
            }
            Some(FileKind::Scenario) => {
                self.preview.choose(&self.workspace, Subject::Scenario(path.to_owned()));
                self.show_previewed_tree();
            }
            Some(FileKind::Nodes) => self.shown_pane = Some(Pane::GameNodes),
            Some(FileKind::Project) => self.shown_pane = Some(Pane::Keys),
            _ => {}
        }
    }

    /// Shows the followed NPC's main tree, unless one of its trees is showing.
    pub fn show_previewed_tree(&mut self) {
        let trees: Vec<_> =
            self.preview.agent().iter().flat_map(|it| &it.view.trees).map(|it| tree_file(&it.tree)).collect();
        if let Some(main) = trees.first().filter(|_| !self.tab().is_some_and(|tab| trees.contains(&tab.path))) {
            self.show_file(main);
        }
    }

    pub fn follow_tab(&mut self, insists: bool) {
        if let Some(open) = self.open() {
            self.preview.follow(&self.workspace, open.name(), insists);
        }
    }

    pub fn show_node(&mut self, path: &str, id: Option<&str>) {
        self.show_file(path);
        self.select(id.map(str::to_owned));
    }

    pub fn close_tab(&mut self, path: &str) {
        if let Some(index) = self.tabs.iter().position(|tab| tab.path == path) {
            self.tabs.remove(index);
            self.active = (self.active - usize::from(index < self.active)).min(self.tabs.len().saturating_sub(1));
        }
    }

    /// Drops tabs and selections whose files and nodes are gone.
    pub fn prune(&mut self) {
        let gone: Vec<_> = self
            .tabs
            .iter()
            .map(|tab| tab.path.clone())
            .filter(|path| self.workspace.sources().get(path).is_none())
            .collect();
        gone.iter().for_each(|path| self.close_tab(path));
        for tab in self.tabs.iter_mut().filter(|tab| !tab.selection.is_empty()) {
            let Some(tree) = self.workspace.tree(&tab.path) else { continue };
            if matches!(tab.selection.as_slice(), [only] if tree_edit::find(tree, only).is_some()) {
                continue;
            }
            let mut gone: std::collections::BTreeSet<_> = tab.selection.iter().cloned().collect();
            let mut ids = tree.nodes().map(|it| &it.id).chain(tree.editor.notes.iter().map(|it| &it.id));
            if !ids.any(|id| gone.remove(id) && gone.is_empty()) {
                tab.selection.retain(|id| !gone.contains(id));
            }
        }
    }

    /// Changes the tree that is showing, or says why it can't.
    pub fn edit<T>(&mut self, label: &str, edit: impl FnOnce(&mut TreeDoc, &Kinds) -> Edit<T>) -> Option<T> {
        let open = self.open()?;
        let result = self.workspace.edit_tree(label, open.path(), |tree| edit(tree, &open.kinds));
        self.report(result)
    }

    /// As [`Self::edit`], for a change that can't fail.
    pub fn change(&mut self, label: &str, change: impl FnOnce(&mut TreeDoc)) {
        self.edit(label, |tree, _| {
            change(tree);
            Ok(())
        });
    }

    pub fn edit_node(&mut self, label: &str, id: &str, edit: impl FnOnce(&mut Node)) {
        self.edit(label, |tree, _| tree_edit::node_mut(tree, id).map(edit));
    }

    pub fn edit_project(&mut self, label: &str, edit: impl FnOnce(&mut ProjectDoc)) {
        let result = self.workspace.edit_project(label, edit);
        self.report(result);
    }

    pub fn edit_scenario(&mut self, label: &str, edit: impl FnOnce(&mut ScenarioDoc)) {
        let result = self.preview.edit_scenario(&mut self.workspace, label, edit);
        self.report(result);
    }

    pub fn intervene(&mut self, event: ScenarioEvent) {
        let result = self.preview.intervene(event);
        self.report(result);
    }

    /// Tells the designer why something failed, if it did.
    pub fn report<T>(&mut self, result: Edit<T>) -> Option<T> {
        // Whatever was drawn before the edit in this frame is stale now.
        self.ctx.request_repaint();
        result.map_err(|message| self.tell(Some(Severity::Error), message)).ok()
    }

    pub fn tell(&mut self, severity: Option<Severity>, text: String) {
        let until = self.ctx.input(|input| input.time) + if severity.is_some() { 9.0 } else { 3.0 };
        let text = crate::language::quoted(&text);
        self.toasts.retain(|toast| toast.text != text);
        self.toasts.push(Toast { text, severity, until });
        self.toasts.drain(..self.toasts.len().saturating_sub(4));
    }

    /// The copy of the showing tree that the preview has most to say about.
    pub fn mount(&self, open: &Open) -> Option<Arc<str>> {
        let entered_by =
            self.tab().map(|tab| tab.trail.iter().map(|(_, node)| node.as_str()).collect::<Vec<_>>().join("/"));
        let trees = &self.preview.agent()?.view.trees;
        let entered =
            trees.iter().find(|tree| *tree.tree == *open.name() && Some(&*tree.mount) == entered_by.as_deref());
        entered.map(|tree| &tree.mount).or_else(|| self.preview.statuses().liveliest(open.name())).cloned()
    }

    /// A node of the preview, in words.
    pub fn node_text(&self, node: &NodeRef) -> String {
        self.node_text_at(node, self.preview.agent())
    }

    /// As [`Self::node_text`]. A save may have changed or removed the node since `tick`, so what that called it decides.
    pub fn node_text_at(&self, node: &NodeRef, tick: Option<&AgentTick>) -> String {
        let kind = tick.into_iter().flat_map(|tick| &tick.events).find_map(|event| match event {
            Event::Called { node: called, kind, .. } if called == node => Some(kind),
            _ => None,
        });
        self.node_text_as(node, kind)
    }

    /// As [`Self::node_text`], for the version of the node that was of this `kind`.
    pub fn node_text_as(&self, node: &NodeRef, kind: Option<&Arc<str>>) -> String {
        let trees =
            self.preview.versions().chain([self.workspace.sources()]).filter_map(|sources| sources.tree(&node.tree));
        let mut found = trees.filter_map(|tree| Some((tree_edit::find(tree, &node.id)?, tree)));
        let found = found.find(|(doc, _)| kind.is_none_or(|kind| **kind == doc.kind));
        found.map_or_else(
            || {
                kind.and_then(|it| self.workspace.kinds().get(it))
                    .map_or(kind.unwrap_or(&node.id).to_string(), |it| it.title())
            },
            |(doc, tree)| Label::of(doc, tree, self.workspace.kinds()).short(),
        )
    }
}

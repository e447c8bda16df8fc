//! The application: the loop of one frame, and what outlasts a project or a start.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};

use egui::{Context, Ui, ViewportCommand};
use regraft::FileChange;
use regraft::live::Watcher;
use regraft_formats::{FileKind, Severity, Sources, find_project, relative_path, tree_file, tree_name};

use super::actions::{Actions, AppRequest, Toast, ViewRequest};
use super::editor::{ABOUT_SAVING, ABOUT_STARTING, Editor};
use super::handlers;
use super::look::{fonts, theme};
use super::mailbox::Mailbox;
use super::recovery::Recovery;
use super::state::Settings;
use super::views::{Dock, Views};
use crate::language::held_files_text;
use crate::model::{Edit, Workspace};
use crate::samples;

const SETTINGS_KEY: &str = "settings";
const DOCK_KEY: &str = "panels";

/// A project, and a place in it.
pub struct Location {
    pub root: PathBuf,
    /// A file or a folder, relative to `root`. It is empty for the whole project.
    pub path: String,
}

impl Location {
    pub fn whole_project(root: PathBuf) -> Self {
        Self { root, path: String::new() }
    }

    fn of(path: &Path) -> Edit<Self> {
        path.metadata().map_err(|error| tr!("Can't read {0}: {1}", path.display(), error))?;
        let (root, inside) = handlers::file::project_around(path)?;
        Ok(Self { path: relative_path(&root, &root.join(inside)).unwrap_or_default(), root })
    }
}

pub struct App {
    pub editor: Editor,
    views: Views,
    /// Where the samples and the recovery files are kept.
    data_folder: PathBuf,
    watch: Option<Watch>,
    mailbox: Option<Mailbox>,
    /// The workspace's revision at the start of the last frame. None for a project that has just been opened.
    seen_revision: Option<u64>,
    recovery: Recovery,
    window_title: String,
    is_quitting: bool,
}

/// Changes to the project's files on disk.
struct Watch {
    /// It stops watching when it is dropped.
    _watcher: Watcher,
    changes: Receiver<Vec<FileChange>>,
}

impl App {
    /// Opens `location`. Without one it opens the last project, or else the samples.
    pub fn new(
        ctx: &Context,
        storage: Option<&dyn eframe::Storage>,
        data_folder: &Path,
        location: Option<Location>,
    ) -> Edit<Self> {
        fonts::install(ctx);
        theme::install(ctx);
        let settings: Settings = storage.and_then(|it| eframe::get_value(it, SETTINGS_KEY)).unwrap_or_default();
        let dock = storage.and_then(|it| eframe::get_value(it, DOCK_KEY)).filter(Dock::has_every_pane);
        settings.language.apply();
        let last_root = settings.recent.first().filter(|root| find_project(root).as_ref() == Some(*root));
        let location = match (location, last_root) {
            (Some(location), _) => location,
            (None, Some(root)) => Location::whole_project(root.clone()),
            (None, None) => Location::whole_project(install_samples(data_folder)?),
        };
        // Each is shown in turn, so the last becomes the active tab.
        let mut shown_paths = Vec::new();
        if last_root == Some(&location.root) {
            let (tabs, active) = &settings.tabs;
            shown_paths.extend(tabs.iter().chain(tabs.get(*active)).cloned());
        }
        shown_paths.push(location.path);
        let mut app = Self {
            editor: Editor::new(ctx, Workspace::open(&location.root)?, settings),
            views: Views::new(dock.unwrap_or_default()),
            data_folder: data_folder.to_owned(),
            watch: None,
            mailbox: None,
            seen_revision: None,
            recovery: Recovery::new(data_folder.join("recovery")),
            window_title: String::new(),
            is_quitting: false,
        };
        app.start_project(&shown_paths);
        Ok(app)
    }

    /// Sets up a workspace that has just been opened, and shows `paths` in it.
    fn start_project(&mut self, paths: &[String]) {
        self.seen_revision = None;
        self.watch = None;
        let watching = self.watch_files();
        let editor = &mut self.editor;
        self.mailbox = Mailbox::open(&self.data_folder, editor.workspace.root(), editor.ctx.clone());
        editor.report(watching);
        editor.settings.remember_project(editor.workspace.root());

        let recovered = editor.workspace.recover(&self.recovery.file(&editor.workspace));
        if !recovered.is_empty() {
            editor.warn(tr!("Unsaved work was recovered: {0}", recovered.join(", ")));
        }
        for path in recovered.iter().filter(|path| tree_name(path).is_some()) {
            editor.show_file(path);
        }
        for path in paths {
            if editor.workspace.sources().get(path).is_some() {
                editor.show_file(path);
            }
        }
        if editor.tabs.all().is_empty()
            && let Some(path) = first_tree(editor.workspace.sources())
        {
            editor.show_file(&path);
        }
        if !fonts::has_chinese() && has_chinese_text(editor.workspace.sources()) {
            editor.warn(fonts::NO_CHINESE_FONT.to_owned());
        }
    }

    fn watch_files(&mut self) -> Edit {
        let (sender, changes) = channel();
        let ctx = self.editor.ctx.clone();
        let on_change = move |changed| {
            // Nobody listens once another project has been opened.
            sender.send(changed).ok();
            ctx.request_repaint();
        };
        let workspace = &self.editor.workspace;
        let watcher = Watcher::new(workspace.root(), workspace.saved().clone(), on_change);
        self.watch = Some(Watch { _watcher: watcher.map_err(|error| error.to_string())?, changes });
        Ok(())
    }

    fn serve(&mut self, request: AppRequest) -> Edit {
        let location = match &request {
            AppRequest::Quit => None,
            AppRequest::OpenSamples => Some(Location::of(&install_samples(&self.data_folder)?)?),
            AppRequest::Open(path) => Some(Location::of(path)?),
        };
        match location {
            Some(location) if location.root == self.editor.workspace.root() => self.editor.show_file(&location.path),
            _ if !self.editor.workspace.dirty().is_empty() => {
                handlers::file::ask_to_save_all(&mut self.editor, request);
            }
            Some(location) => {
                let workspace = Workspace::open(&location.root)?;
                self.recovery.write_now(&mut self.editor);
                self.editor = Editor::new(&self.editor.ctx, workspace, self.editor.settings.clone());
                self.views.forget_project();
                self.start_project(&[location.path]);
            }
            None => {
                self.recovery.write_now(&mut self.editor);
                self.is_quitting = true;
                self.editor.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
        }
        Ok(())
    }

    /// Names the drag or the typing that is going on, so that all its edits make one undo step.
    fn track_gesture(&mut self, ctx: &Context) {
        let text_field = ctx.memory(|memory| memory.focused()).filter(|_| ctx.text_edit_focused());
        let widget = ctx.dragged_id().or(text_field);
        self.editor.workspace.set_gesture(widget.map(|id| id.value()));
    }

    fn advance_preview(&mut self, ctx: &Context) {
        let editor = &mut self.editor;
        let reloads = editor.preview.sync(&editor.workspace);
        // A game that is being followed reports on a save itself.
        if editor.preview.feed.is_none() {
            for reload in reloads
                .iter()
                .filter(|reload| reload.held.iter().any(|path| FileKind::of(path) != Some(FileKind::Scenario)))
            {
                let text = held_files_text(reload).unwrap_or_default();
                editor.toast(Toast { text, severity: Some(Severity::Warning), topic: Some(ABOUT_SAVING) });
            }
        }
        if editor.preview.run().is_ok() {
            self.views.receive(ViewRequest::Retract(ABOUT_STARTING), 0.0);
        }
        editor.preview.play(&editor.workspace, ctx.input(|input| input.stable_dt).into());
        // A live agent's ticks ask for their own frames.
        if editor.preview.is_playing && editor.preview.feed.as_ref().is_none_or(|feed| feed.is_recording) {
            ctx.request_repaint();
        }
    }

    fn follow_edits(&mut self, now: f64) {
        let revision = Some(self.editor.workspace.revision());
        if self.seen_revision != revision {
            self.seen_revision = revision;
            self.editor.tabs.prune(&self.editor.workspace);
            self.editor.offer_tree_to_preview();
            self.recovery.note_edit(now);
        }
    }

    /// Serves the editor's request, the window's close button, and files that were dropped on the window.
    fn serve_requests(&mut self, ctx: &Context) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.is_quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.editor.app_request = Some(AppRequest::Quit);
        }
        let mut requests = Vec::from_iter(self.editor.app_request.take());
        ctx.input(|input| {
            requests.extend(input.raw.dropped_files.iter().map(|file| AppRequest::Open(file.path().to_owned())));
        });
        for request in requests {
            let served = self.serve(request);
            self.editor.report(served);
            ctx.request_repaint();
        }
    }

    fn deliver_view_requests(&mut self, now: f64) {
        for request in self.editor.view_requests.drain(..) {
            self.views.receive(request, now);
        }
    }

    fn draw(&mut self, ui: &mut Ui, now: f64) {
        self.editor.prepare_to_draw();
        self.deliver_view_requests(now);
        let mut actions = Actions::default();
        self.views.show_panels(ui, self.editor.shown(), &mut actions);
        handlers::apply_all(&mut self.editor, actions);

        // Overlays come second, so that a dialog which a panel has opened gets the keyboard in this same frame.
        handlers::file::ask_about_conflict(&mut self.editor);
        let mut actions = Actions::default();
        if let Some(dialog) = self.editor.dialog() {
            self.views.show_dialog(ui, dialog, self.editor.shown(), &mut actions);
        }
        self.views.show_toasts(ui);
        handlers::apply_all(&mut self.editor, actions);
    }

    fn update_window_title(&mut self, ctx: &Context) {
        let workspace = &self.editor.workspace;
        let mark = if workspace.dirty().is_empty() { "" } else { "*" };
        let tree = self.editor.tabs.active().and_then(|tab| tree_name(&tab.path));
        let tree = tree.map(|name| format!("{name} - ")).unwrap_or_default();
        let project = workspace.root().file_name().unwrap_or_default();
        let title = format!("{mark}{tree}{} - Regraft", project.display());
        if title != self.window_title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
    }

    /// Whether this frame has left something for the next to do.
    fn has_work_left(&self) -> bool {
        let editor = &self.editor;
        let feed = editor.preview.feed.as_ref();
        editor.app_request.is_some()
            || !editor.view_requests.is_empty()
            || feed.is_some_and(|feed| feed.live.is_some() && !feed.requests.is_empty())
            || self.seen_revision != Some(editor.workspace.revision())
    }
}

fn install_samples(data_folder: &Path) -> Edit<PathBuf> {
    let folder = data_folder.join("samples");
    samples::install(&folder)
        .and_then(|()| dunce::canonicalize(&folder))
        .map_err(|error| tr!("Can't write {0}: {1}", folder.display(), error))
}

/// The tree to show when nothing else is: the samples' first, or else a main tree, or else any.
fn first_tree(sources: &Sources) -> Option<String> {
    if sources.get(samples::FIRST_TREE).is_some() {
        return Some(samples::FIRST_TREE.to_owned());
    }
    let is_main = |name: &str| sources.tree(name).is_some_and(|tree| tree.is_main());
    sources.tree_names().max_by_key(|name| (is_main(name), Reverse(*name))).map(tree_file)
}

fn has_chinese_text(sources: &Sources) -> bool {
    let is_chinese = |letter| ('\u{4E00}'..='\u{9FFF}').contains(&letter);
    sources.files().filter_map(|file| file.text()).any(|text| text.contains(is_chinese))
}

impl eframe::App for App {
    /// This also runs while the window is hidden, when a game must still be heard and get its saves.
    fn logic(&mut self, ctx: &Context, _frame: &mut eframe::Frame) {
        if let Some(watch) = &self.watch {
            self.editor.workspace.take_changes(watch.changes.try_iter().flatten());
        }
        for path in self.mailbox.iter().flat_map(|mailbox| mailbox.requests.try_iter()) {
            if self.editor.workspace.sources().get(&path).is_some() {
                self.editor.show_file(&path);
            }
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            ctx.send_viewport_cmd(ViewportCommand::Focus);
        }
        handlers::game::sync(&mut self.editor);
        // A pending focus must still hold the shortcuts back, and so waits for `ui`.
        if !self.editor.is_focus_pending() {
            self.deliver_view_requests(ctx.input(|input| input.time));
        }
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        let now = ctx.input(|input| input.time);
        self.track_gesture(&ctx);
        handlers::hunting::sync(&mut self.editor);
        self.advance_preview(&ctx);
        self.follow_edits(now);
        self.serve_requests(&ctx);
        self.recovery.update(&mut self.editor, now);
        handlers::run_shortcuts(&mut self.editor);
        self.draw(ui, now);
        self.update_window_title(&ctx);
        if self.has_work_left() {
            ctx.request_repaint();
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let editor = &mut self.editor;
        let paths = editor.tabs.all().iter().map(|tab| tab.path.clone()).collect();
        editor.settings.tabs = (paths, editor.tabs.active_index());
        eframe::set_value(storage, SETTINGS_KEY, &editor.settings);
        eframe::set_value(storage, DOCK_KEY, self.views.dock());
    }
}

//! The application: one frame of the editor, and what outlasts a project or a start.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;

use egui::{Context, ViewportCommand};
use regraft::live::{FileChange, Watcher};
use regraft_formats::{FileKind, Severity, find_project, relative_path, tree_file, tree_name};

use super::dock::Dock;
use super::editor::{Editor, Request, Settings};
use super::recovery::Recovery;
use super::{commands, fonts, handlers, menu, overlays, theme};
use crate::model::{Edit, Workspace};
use crate::samples;

const MAX_RECENT: usize = 8;

pub struct App {
    pub editor: Editor,
    dock: Dock,
    /// Where the samples and the recovery files are kept.
    data: PathBuf,
    watch: Option<(Watcher, Receiver<Vec<FileChange>>)>,
    /// The workspace's revision as of the last frame.
    revision: u64,
    recovery: Recovery,
    title: String,
    is_quitting: bool,
}

impl App {
    /// Opens `target`, which is a project and a path in it. Without one: the last project, or the samples.
    pub fn new(
        ctx: &Context,
        storage: Option<&dyn eframe::Storage>,
        data: &Path,
        target: Option<(PathBuf, String)>,
    ) -> Edit<Self> {
        fonts::install(ctx);
        theme::install(ctx);
        let settings: Settings = storage.and_then(|storage| eframe::get_value(storage, "settings")).unwrap_or_default();
        settings.language.apply();
        let last = settings.recent.first().filter(|root| find_project(root).as_ref() == Some(*root)).cloned();
        let (root, part) = match target.or(last.clone().map(|root| (root, String::new()))) {
            Some(target) => target,
            None => (install_samples(data)?, String::new()),
        };
        let (tabs, active) = if last.as_ref() == Some(&root) { settings.tabs.clone() } else { Default::default() };
        let mut app = Self {
            editor: Editor::new(ctx, Workspace::open(&root)?, settings),
            dock: storage
                .and_then(|storage| eframe::get_value(storage, "panels"))
                .filter(Dock::is_whole)
                .unwrap_or_default(),
            data: data.to_owned(),
            watch: None,
            revision: 0,
            recovery: Recovery::new(data.join("recovery")),
            title: String::new(),
            is_quitting: false,
        };
        app.start(tabs.iter().chain(tabs.get(active)).map(String::as_str).chain([part.as_str()]));
        Ok(app)
    }

    /// Sets up a workspace that has just been opened, and shows `paths` in it.
    fn start<'a>(&mut self, paths: impl Iterator<Item = &'a str>) {
        let recovery = self.recovery.file(&self.editor);
        let editor = &mut self.editor;
        let root = editor.workspace.root().to_owned();
        editor.settings.recent.retain(|other| *other != root);
        editor.settings.recent.insert(0, root.clone());
        editor.settings.recent.truncate(MAX_RECENT);
        let ((sender, receiver), ctx) = (std::sync::mpsc::channel(), editor.ctx.clone());
        let watcher = Watcher::new(&root, editor.workspace.saved().clone(), move |changes| {
            sender.send(changes).ok();
            ctx.request_repaint();
        });
        self.watch = editor.report(watcher.map_err(|error| error.to_string())).map(|watcher| (watcher, receiver));
        let recovered = editor.workspace.recover(&recovery);
        if !recovered.is_empty() {
            editor.tell(Some(Severity::Warning), tr!("Unsaved work was recovered: {0}", recovered.join(", ")));
        }
        let sources = editor.workspace.sources().clone();
        recovered.iter().filter(|path| tree_name(path).is_some()).for_each(|path| editor.show_file(path));
        paths.filter(|path| sources.get(path).is_some()).for_each(|path| editor.show_file(path));
        let main = || {
            sources
                .tree_names()
                .max_by_key(|name| (sources.tree(name).is_some_and(|it| it.is_main()), std::cmp::Reverse(*name)))
        };
        let first =
            sources.get(samples::FIRST_TREE).map(|file| file.path().to_owned()).or_else(|| main().map(tree_file));
        first.filter(|_| editor.tabs.is_empty()).into_iter().for_each(|path| editor.show_file(&path));
        let has_chinese = |text: &str| text.contains(|letter| ('\u{4E00}'..='\u{9FFF}').contains(&letter));
        if !fonts::has_chinese() && sources.files().filter_map(|file| file.text()).any(has_chinese) {
            editor.tell(Some(Severity::Warning), handlers::view::NO_CHINESE_FONT.to_owned());
        }
        self.revision = u64::MAX;
    }

    fn serve(&mut self, request: Request) {
        let target = match &request {
            Request::Quit => None,
            Request::OpenSamples => Some(install_samples(&self.data)),
            Request::Open(path) => {
                Some(path.canonicalize().map_err(|error| tr!("Can't read {0}: {1}", path.display(), error)))
            }
        };
        let locate = |path: PathBuf| {
            handlers::file::project_around(&path).map(|root| (relative_path(&root, &path).unwrap_or_default(), root))
        };
        let Some(target) = self.editor.report(target.map(|path| path.and_then(locate)).transpose()) else { return };
        match target {
            Some((part, root)) if root == self.editor.workspace.root() => self.editor.show_file(&part),
            _ if !self.editor.workspace.dirty().is_empty() => {
                handlers::file::ask_to_save_all(&mut self.editor, request)
            }
            None => {
                self.recovery.write(&mut self.editor);
                self.is_quitting = true;
                self.editor.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            Some((part, root)) => {
                let Some(workspace) = self.editor.report(Workspace::open(&root)) else { return };
                self.recovery.write(&mut self.editor);
                self.editor = Editor::new(&self.editor.ctx, workspace, self.editor.settings.clone());
                self.start([part.as_str()].into_iter());
            }
        }
    }

    /// Takes in what has happened outside the panels: to the files, the window and the clock.
    fn catch_up(&mut self, ctx: &Context) {
        let (now, elapsed, wants_close) =
            ctx.input(|input| (input.time, input.stable_dt, input.viewport().close_requested()));
        let editor = &mut self.editor;

        let gesture = ctx.dragged_id().or(ctx.memory(|memory| memory.focused()).filter(|_| ctx.text_edit_focused()));
        editor.workspace.set_gesture(gesture.map(|id| id.value()));
        // A game that is being followed reports on a save itself.
        let is_following = editor.preview.feed.is_some();
        for reload in editor.preview.sync(&editor.workspace).into_iter().filter(|_| !is_following) {
            if let Some(problem) = reload.problems.iter().find(|it| FileKind::of(&it.file) != Some(FileKind::Scenario))
            {
                editor.tell(Some(Severity::Warning), tr!("The preview keeps the last good version. {0}", problem));
            }
        }

        editor.preview.play(&editor.workspace, elapsed.into());
        // A live agent's ticks ask for their own frames.
        if editor.preview.is_playing && editor.preview.feed.as_ref().is_none_or(|feed| feed.is_recording) {
            ctx.request_repaint();
        }
        if std::mem::replace(&mut self.revision, editor.workspace.revision()) != editor.workspace.revision() {
            editor.prune();
            editor.follow_tab(false);
            self.recovery.note_edit(now);
        }
        if wants_close && !self.is_quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            editor.request = Some(Request::Quit);
        }
        let dropped = ctx.input(|input| {
            input.raw.dropped_files.iter().map(|file| Request::Open(file.path().to_owned())).collect::<Vec<_>>()
        });
        self.editor.request.take().into_iter().chain(dropped).for_each(|request| self.serve(request));
        self.recovery.keep_up(&mut self.editor, now);
    }

    fn retitle(&mut self, ctx: &Context) {
        let workspace = &self.editor.workspace;
        let tree =
            self.editor.tab().and_then(|tab| tree_name(&tab.path)).map(|name| format!("{name} - ")).unwrap_or_default();
        let (mark, project) =
            (if workspace.dirty().is_empty() { "" } else { "*" }, workspace.root().file_name().unwrap_or_default());
        let title = format!("{mark}{tree}{} - Regraft", project.display());
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

fn install_samples(data: &Path) -> Edit<PathBuf> {
    let folder = data.join("samples");
    samples::install(&folder)
        .and_then(|()| folder.canonicalize())
        .map_err(|error| tr!("Can't write {0}: {1}", folder.display(), error))
}

impl eframe::App for App {
    /// This also runs while the window is hidden, when a game must still be heard and get its saves.
    fn logic(&mut self, _ctx: &Context, _frame: &mut eframe::Frame) {
        self.editor.workspace.take_changes(self.watch.iter().flat_map(|(_, changes)| changes.try_iter()).flatten());
        handlers::game::catch_up(&mut self.editor);
    }
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        self.catch_up(&ctx);
        commands::run_shortcuts(&mut self.editor);
        super::panels::changes::compare(&mut self.editor);
        let bar = egui::Frame::new().fill(theme::palette(ui).bar).inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("menu").frame(bar).show(ui, |ui| menu::show(ui, &mut self.editor));
        egui::CentralPanel::no_frame().show(ui, |ui| self.dock.show(ui, &mut self.editor));
        overlays::show(ui, &mut self.editor);
        self.retitle(&ctx);
        if self.editor.request.is_some()
            || self.editor.shown_pane.is_some()
            || self.editor.preview.feed.as_ref().is_some_and(|feed| feed.live.is_some() && !feed.requests.is_empty())
            || self.revision != self.editor.workspace.revision()
        {
            ctx.request_repaint();
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        let editor = &mut self.editor;
        editor.settings.tabs = (editor.tabs.iter().map(|tab| tab.path.clone()).collect(), editor.active);
        eframe::set_value(storage, "settings", &editor.settings);
        eframe::set_value(storage, "panels", &self.dock);
    }
}

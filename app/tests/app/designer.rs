//! Drives the whole editor without a display: by the names that a screen reader would say, the mouse and the keys.

use std::path::{Path, PathBuf};

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use regraft_app::model::label::Label;
use regraft_app::ui::{App, Editor, Location};
use regraft_formats::{Json, Node, SourceFile, TreeDoc};
use serde_json::json;
use tempfile::TempDir;

pub struct Designer {
    pub harness: Harness<'static, App>,
    pub folder: std::rc::Rc<TempDir>,
}

/// A small main tree: Selector[Fight: Sequence[Walk to enemy, Wait 1 s], Log].
pub fn guard() -> Json {
    json!({ "format": 1, "actor": { "health": { "type": "int", "default": 100 }, "enemy": { "type": "entity" } },
        "root": { "id": "top", "kind": "selector", "children": [
            { "id": "fight", "kind": "sequence", "name": "Fight", "children": [
                { "id": "walk", "kind": "walk_to", "args": { "target": { "key": "enemy" } } }, { "id": "wait", "kind": "wait" } ] },
            { "id": "log", "kind": "log" } ] } })
}

pub fn write_project(root: &Path, files: &[(&str, Json)]) {
    let nodes = json!({ "format": 1, "nodes": { "walk_to": { "role": "action", "params": { "target": { "type": "entity" } } } } });
    for (path, json) in [("regraft.json", json!({ "format": 1 })), ("game.nodes.json", nodes)].iter().chain(files) {
        regraft_formats::save(&root.join(path), &regraft_formats::to_text(json)).unwrap();
    }
}

impl Designer {
    pub fn with_guard() -> Self {
        Self::with(&[("guard.tree.json", guard())])
    }

    pub fn with(files: &[(&str, Json)]) -> Self {
        let folder = TempDir::new().unwrap();
        write_project(&folder.path().join("project"), files);
        Self::start(folder.into())
    }

    /// With no project in `folder`, this is a first start, on the samples.
    pub fn start(folder: std::rc::Rc<TempDir>) -> Self {
        let data = folder.path().join("data");
        let location = dunce::canonicalize(folder.path().join("project")).ok().map(Location::whole_project);
        let builder =
            Harness::builder().with_size([1600.0, 1100.0]).with_step_dt(0.05).with_os(egui::os::OperatingSystem::Nix);
        let harness = builder.build_eframe(|creation| App::new(&creation.egui_ctx, None, &data, location).unwrap());
        regraft_app::language::Language::English.apply();
        let mut this = Self { harness, folder };
        this.settle();
        this
    }

    pub fn with_samples() -> Self {
        Self::start(TempDir::new().unwrap().into())
    }

    pub fn editor(&self) -> &Editor {
        &self.harness.state().editor
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.editor().workspace.root().join(file)
    }

    pub fn on_disk(&self, file: &str) -> TreeDoc {
        SourceFile::read(self.editor().workspace.root(), file).unwrap().tree().unwrap().clone()
    }

    pub fn tree(&self) -> TreeDoc {
        self.editor().open_tree().unwrap().doc.clone()
    }

    /// The showing tree in one line, such as `Selector[Wait 1 s, Log]`, then its unconnected branches.
    pub fn shape(&self) -> String {
        fn branch(node: &Node, words: &dyn Fn(&Node) -> String) -> String {
            let children: Vec<_> = node.children.iter().map(|child| branch(child, words)).collect();
            if children.is_empty() { words(node) } else { format!("{}[{}]", words(node), children.join(", ")) }
        }
        let tree = self.editor().open_tree().unwrap();
        tree.doc
            .tops()
            .map(|top| branch(top, &|node| Label::of(node, tree.doc, tree.kinds).short()))
            .collect::<Vec<_>>()
            .join(" + ")
    }

    pub fn settle(&mut self) {
        self.harness.run_steps(3);
    }

    /// Runs frames until something that another thread brings about has happened.
    pub fn wait_until(&mut self, what: &str, is_done: impl Fn(&mut Self) -> bool) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(30);
        while !is_done(self) {
            assert!(std::time::Instant::now() < deadline, "it never happened that {what}");
            self.harness.step();
        }
    }

    pub fn labels(&self) -> Vec<String> {
        let nodes = self.harness.query_all_by(|_| true).map(|node| node.accesskit_node());
        nodes.filter_map(|node| if node.role() == Role::Label { node.value() } else { node.label() }).collect()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    #[track_caller]
    pub fn must_see(&self, text: &str) {
        assert!(self.sees(text), "`{text}` isn't among {:?}", self.labels());
    }

    /// The widget of this name. A field comes before the title beside it, and a popup before what is under it.
    #[track_caller]
    pub fn rect(&self, name: &str) -> Rect {
        let found =
            self.harness.query_all_by_label(name).max_by_key(|node| node.accesskit_node().role() != Role::Label);
        found.unwrap_or_else(|| panic!("`{name}` isn't among {:?}", self.labels())).rect()
    }

    #[track_caller]
    pub fn node(&self, label: &str) -> Rect {
        self.rect_starting(&format!("Node: {label}"))
    }

    #[track_caller]
    pub fn rect_starting(&self, start: &str) -> Rect {
        self.rect(self.labels().iter().find(|it| it.starts_with(start)).map_or(start, String::as_str))
    }

    #[track_caller]
    pub fn rect_ending(&self, end: &str) -> Rect {
        self.rect(self.labels().iter().find(|it| it.ends_with(end)).map_or(end, String::as_str))
    }

    pub fn step(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.press(Key::F10);
        }
    }

    fn button(&mut self, at: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        // Holding a modifier takes frames of its own, which would make a double click too slow.
        match (Event::PointerButton { pos: at, button, pressed, modifiers }, modifiers) {
            (event, Modifiers::NONE) => self.harness.event(event),
            (event, _) => self.harness.event_modifiers(event, modifiers),
        }
        self.harness.step();
    }

    pub fn hover(&mut self, at: Pos2) {
        self.harness.hover_at(at);
        self.harness.run_steps(2);
    }

    pub fn click_with(&mut self, at: Pos2, button: PointerButton, modifiers: Modifiers, times: usize) {
        self.hover(at);
        (0..2 * times).for_each(|half| self.button(at, button, half % 2 == 0, modifiers));
        // Long enough that the next click isn't a double one.
        self.harness.run_steps(6);
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.click_with(at, PointerButton::Primary, Modifiers::NONE, 1);
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.click_at(self.rect(name).center());
    }

    #[track_caller]
    pub fn select(&mut self, label: &str) {
        self.click_at(self.node(label).center());
    }

    pub fn hold(&mut self, from: Pos2, to: Pos2) {
        self.hover(from);
        self.button(from, PointerButton::Primary, true, Modifiers::NONE);
        [0.3, 0.7, 1.0].into_iter().for_each(|share| self.hover(from.lerp(to, share)));
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold(from, to);
        self.button(to, PointerButton::Primary, false, Modifiers::NONE);
        self.settle();
    }

    #[track_caller]
    pub fn drag_from_palette(&mut self, title: &str, to: Pos2) {
        self.fill("Find a node", title);
        self.press(Key::Enter);
        let row =
            self.harness.query_all_by_label(title).map(|node| node.rect()).min_by(|a, b| a.left().total_cmp(&b.left()));
        self.drag(row.unwrap().center(), to);
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub fn ctrl(&mut self, key: Key) {
        self.chord(Modifiers::COMMAND, key);
    }

    pub fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.settle();
    }

    /// Types into what is open, and presses Enter.
    pub fn answer(&mut self, text: &str) {
        self.type_text(text);
        self.press(Key::Enter);
    }

    #[track_caller]
    pub fn fill(&mut self, field: &str, text: &str) {
        self.click(field);
        self.ctrl(Key::A);
        self.type_text(text);
    }

    pub fn add(&mut self, query: &str) {
        self.press(Key::A);
        self.answer(query);
    }

    pub fn command(&mut self, title: &str) {
        self.ctrl(Key::P);
        self.answer(title);
    }

    pub fn panel(&mut self, title: &str) {
        self.command(&format!("Show the panel {title}"));
    }
}

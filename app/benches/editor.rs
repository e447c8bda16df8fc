//! The editor on a 10,000-node tree in a 500-file project: `cargo bench -p regraft-app --bench editor`.
//!
//! A frame is all that the CPU does for one, up to the meshes for the GPU.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::App as _;
use egui::{Context, Event, Key, Modifiers, RawInput, Rect, ViewportId};
use regraft_app::ui::{App, Editor, Location};
use regraft_formats::{KeyDecl, Type};
use serde_json::{Value, json};

const FRAME: f64 = 1.0 / 60.0;

/// Exactly `size` nodes: composites of up to six branches, with guards, names and arguments as a designer's have.
fn branch(size: usize, depth: usize, must_be_able_to_fail: bool, next_id: &mut u32) -> Value {
    *next_id += 1;
    let (id, number) = (format!("n{next_id}"), *next_id);
    let mut node = match (size, if must_be_able_to_fail { 2 } else { number % 3 }) {
        (1, 0) => return json!({ "id": id, "kind": "wait", "args": { "seconds": 0.1 } }),
        (1, 1) => return json!({ "id": id, "kind": "set", "args": { "key": "health", "value": "health + 1" } }),
        (1, _) => return json!({ "id": id, "kind": "walk_to", "args": { "speed": number % 7 } }),
        (2, _) => json!({ "id": id, "kind": "guard", "args": { "when": format!("health > -{number}") } }),
        _ => {
            json!({ "id": id, "kind": if depth.is_multiple_of(2) { "sequence" } else { "selector" }, "name": format!("Plan {number}") })
        }
    };
    let (below, count) = (size - 1, (size - 1).min(6));
    node["children"] = (0..count)
        .map(|child| branch((below + child) / count, depth + 1, child == 0 || depth % 2 == 1, next_id))
        .collect();
    node
}

fn write_project(root: &Path) {
    let write =
        |path: &str, json: Value| regraft_formats::save(&root.join(path), &regraft_formats::to_text(&json)).unwrap();
    let tree =
        |size| json!({ "format": 1, "actor": { "health": { "type": "int" } }, "root": branch(size, 0, false, &mut 0) });
    write("regraft.json", json!({ "format": 1 }));
    write(
        "game.nodes.json",
        json!({ "format": 1, "nodes": { "walk_to": { "role": "action", "params": { "speed": { "type": "float" } } } } }),
    );
    write("big.tree.json", tree(10_000));
    (0..447).for_each(|number| write(&format!("npcs/{}/{number}.tree.json", number / 25), tree(40)));
    for number in 0..50 {
        write(
            &format!("tests/{number}.scenario.json"),
            json!({ "format": 1, "tree": format!("npcs/{}/{number}", number / 25) }),
        );
    }
}

struct Window {
    ctx: Context,
    app: App,
    time: f64,
}

impl Window {
    /// Gives the frame's milliseconds, and how soon it asks for the next.
    fn frame(&mut self, key: Option<(Modifiers, Key)>) -> (f64, Duration) {
        self.time += FRAME;
        let press =
            |(modifiers, key), pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1920.0, 1080.0))),
            time: Some(self.time),
            events: key.into_iter().flat_map(|key| [press(key, true), press(key, false)]).collect(),
            ..RawInput::default()
        };
        let (start, mut frame) = (Instant::now(), eframe::Frame::_new_kittest());
        let mut output = self.ctx.run_ui(input, |ui| {
            self.app.logic(ui.ctx(), &mut frame);
            self.app.ui(ui, &mut frame);
        });
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(std::mem::take(&mut output.shapes), 1.0));
        (start.elapsed().as_secs_f64() * 1e3, output.viewport_output[&ViewportId::ROOT].repaint_delay)
    }

    fn press(&mut self, keys: &[Key]) {
        keys.iter().flat_map(|&key| [Some((Modifiers::NONE, key)), None]).for_each(|key| _ = self.frame(key));
    }
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    println!("{what:<48} {:>8.1} {:>8.1}", times[times.len() / 2], times[times.len() * 95 / 100]);
}

fn set_world_key(editor: &mut Editor, name: String, key: KeyDecl) {
    let declared = editor.workspace.edit_project("", |project| {
        project.world.insert(name, key);
    });
    declared.unwrap();
}

fn main() {
    let (project, data) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write_project(project.path());
    let open = || {
        let start = Instant::now();
        let ctx = Context::default();
        let location = Location { root: project.path().canonicalize().unwrap(), path: "big.tree.json".to_owned() };
        let mut window = Window { app: App::new(&ctx, None, data.path(), Some(location)).unwrap(), ctx, time: 0.0 };
        window.frame(None);
        (start.elapsed().as_secs_f64() * 1e3, window)
    };
    println!("{:<48} {:>8} {:>8}", "ms", "median", "95%");
    report("opening, to the first frame", (0..5).map(|_| open().0).collect());
    let check = |_| {
        let (start, mut command) = (Instant::now(), std::process::Command::new(env!("CARGO_BIN_EXE_regraft")));
        assert!(command.arg("check").arg(project.path()).output().unwrap().status.success());
        start.elapsed().as_secs_f64() * 1e3
    };
    report("regraft check", (0..5).map(check).collect());

    let mut window = open().1;
    // The last node is the one that a search through the tree takes longest to find.
    window.app.editor.select(["n10000".to_owned()]);
    (0..30).for_each(|_| _ = window.frame(None));
    let (mut after, mut restarts) = (Vec::new(), Vec::new());
    let mut edit = |modifiers, key| {
        let revision = window.app.editor.workspace.revision();
        let (edit, start) = (window.frame(Some((modifiers, key))).0, Instant::now());
        assert!(window.app.editor.workspace.revision() > revision);
        let mut slowest = window.frame(None).0;
        while window.app.editor.preview.is_restarting() {
            std::thread::sleep(Duration::from_millis(1));
            slowest = slowest.max(window.frame(None).0);
        }
        after.push(slowest);
        restarts.push(start.elapsed().as_secs_f64() * 1e3);
        edit
    };
    println!("an edit, with its re-check and layout");
    report("  disabling a node", (0..40).map(|_| edit(Modifiers::NONE, Key::D)).collect());
    report("  duplicating a node", (0..20).map(|_| edit(Modifiers::COMMAND, Key::D)).collect());
    report("  deleting a node", (0..20).map(|_| edit(Modifiers::NONE, Key::Delete)).collect());
    report("  undoing that", (0..20).map(|_| edit(Modifiers::COMMAND, Key::Z)).collect());
    report("the slowest frame after an edit", after);
    report("until another thread has restarted the preview", restarts);
    let mut change = |name: &str, change: &dyn Fn(&mut Editor, i32)| {
        let time = |round| {
            let start = Instant::now();
            change(&mut window.app.editor, round);
            window.frame(None);
            let time = start.elapsed().as_secs_f64() * 1e3;
            while window.app.editor.preview.is_restarting() {
                std::thread::sleep(Duration::from_millis(1));
                window.frame(None);
            }
            time
        };
        report(name, (0..11).map(time).collect());
    };
    let key = |default: i32| KeyDecl { default: Some(default.into()), ..Type::Int.into() };
    change("changing a world key's default", &|editor, round| {
        set_world_key(editor, "alarm".into(), key(round));
    });
    change("declaring a key, which checks the whole tree", &|editor, round| {
        editor.edit_tree("", |tree, _| Ok(tree.locals.insert(format!("local{round}"), key(0)))).unwrap();
    });
    change("declaring a world key", &|editor, round| {
        set_world_key(editor, format!("world{round}"), key(0));
    });
    (0..120).for_each(|_| _ = window.frame(None));
    let is_idle = window.frame(None).1 == Duration::MAX;

    window.press(&[Key::F5]);
    report("a frame at working zoom, playing", (0..600).map(|_| window.frame(None).0).collect());
    window.press(&[Key::F]);
    report("a frame zoomed to fit, playing", (0..600).map(|_| window.frame(None).0).collect());
    assert!(window.app.editor.preview.tick_number() > 70);
    println!("repaints when idle: {}", if is_idle { "none" } else { "some" });
}

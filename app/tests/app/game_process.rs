//! `regraft play` as a second process, on a boss who leaps.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use regraft::live::Announcement;
use serde_json::{Value, json};

pub fn combat(kind: &str) -> Value {
    json!({ "format": 1, "root": { "id": "move", "kind": kind } })
}

/// The boss leaps for a second at a time, with no safe point. A minion runs a tree of its own.
pub fn files() -> Vec<(&'static str, Value)> {
    let slot = json!({ "id": "slot", "kind": "slot", "args": { "name": "Combat", "default": "combat" } });
    let actions = json!({ "leap": { "role": "action" }, "roar": { "role": "action" }, "idle": { "role": "action" } });
    let things =
        json!({ "boss": { "kind": "npc", "at": [1, 1] }, "minion": { "kind": "npc", "at": [2, 2], "tree": "idler" } });
    let scenario = json!({ "format": 1, "tree": "boss", "dt": 0.02, "ticks": 6000,
        "scene": { "size": [9, 9], "things": things }, "stubs": { "leap": { "seconds": 1, "safe_after": 1 } } });
    vec![
        ("regraft.json", json!({ "format": 1, "events": { "tire": [{ "slot": "Combat", "tree": "combat" }] } })),
        ("game.nodes.json", json!({ "format": 1, "nodes": actions })),
        ("boss.tree.json", json!({ "format": 1, "actor": { "rage": { "type": "int" } }, "root": slot })),
        ("combat.tree.json", combat("leap")),
        ("idler.tree.json", combat("idle")),
        ("duel.scenario.json", scenario),
    ]
}

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct GameProcess {
    child: Child,
    last_tick: Arc<Mutex<Value>>,
    pub announcement: Announcement,
}

impl GameProcess {
    pub fn start(root: &Path, flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_regraft"));
        command.args(["play", "--headless", "--json"]).args(flags).arg(root.join("duel.scenario.json"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let last_tick = keep_last_line(child.stdout.take().unwrap());
        Self { child, last_tick, announcement: eventually("the game was found", || Announcement::find(root).pop()) }
    }

    /// Waits until the game itself prints a later tick, in which the boss calls `action`.
    #[track_caller]
    pub fn must_do(&self, action: &str) {
        let look = || self.last_tick.lock().unwrap().clone();
        let before = look()["tick"].clone();
        eventually(action, || Some(look()).filter(|now| now["tick"] != before && now["leaves"][0][0] == action));
    }
}

fn keep_last_line(output: ChildStdout) -> Arc<Mutex<Value>> {
    let last = Arc::new(Mutex::new(Value::Null));
    let shared = last.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            *shared.lock().unwrap() = serde_json::from_str(&line).unwrap_or_default();
        }
    });
    last
}

impl Drop for GameProcess {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

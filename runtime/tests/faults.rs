//! A game's mistakes reach the `log` crate. This is a program of its own, because a process has one logger.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::sync::Mutex;

use regraft::{Key, Nodes, Runtime, Status};

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_fault_is_logged_with_nobody_listening_and_ever_more_seldom() {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    let mut nodes = Nodes::<()>::new();
    nodes.action("walk", |_, call| {
        call.get(Key::<f32>::new("speed"));
        Status::Running
    });
    let runtime =
        Runtime::from_files([("npc.tree.json", r#"{ "format": 1, "root": { "id": "w", "kind": "walk" } }"#)], nodes);
    for seed in 0..50 {
        let mut agent = runtime.spawn("npc", seed).unwrap();
        for _ in 0..10 {
            runtime.tick(&mut agent, &mut (), 0.1);
        }
    }
    let fault = "node w of `npc`: `walk` has no float parameter `speed`";
    assert_eq!(
        *LINES.0.lock().unwrap(),
        [fault.to_owned(), format!("{fault} (10 times so far)"), format!("{fault} (100 times so far)")]
    );
}

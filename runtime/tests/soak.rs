//! A thousand saves into a thousand ticking agents. It is a program of its own, to count every thread's memory.

use std::time::{Duration, Instant};

use regraft::live::protocol::{ToEditor, ToGame};
use regraft::live::{Connection, LinkOptions};
use regraft::{Action, Call, Key, Nodes, Runtime, Status};
use serde_json::json;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const VERSION: Key<i64> = Key::new("version");

#[derive(Default)]
struct Tally {
    started: u64,
    landed: u64,
}

impl regraft::Context for Tally {
    type Of<'a> = Self;
}

/// Three ticks with no safe point.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Leap {
    ticks: u8,
}

impl Action<Tally> for Leap {
    fn tick(&mut self, tally: &mut Tally, call: &mut Call) -> Status {
        self.ticks += 1;
        tally.started += u64::from(self.ticks == 1);
        tally.landed += u64::from(self.ticks == 3);
        call.set_safe(false);
        if self.ticks < 3 { Status::Running } else { Status::Success }
    }
}

/// Each version differs in its logic, so that each reload has to wait for a safe point.
fn combat(version: i64) -> String {
    let mark = json!({ "kind": "set", "args": { "key": "version", "value": format!("version * 0 + {version}") } });
    let root = json!({ "kind": "sequence", "children": [mark, { "kind": "leap" }] });
    json!({ "format": 1, "outputs": { "version": "int" }, "root": root }).to_string()
}

#[test]
fn a_thousand_saves_reach_a_thousand_agents_and_cut_nothing_off_and_leak_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| regraft_formats::save(&folder.path().join(name), text).unwrap();
    let slot = json!({ "kind": "slot", "args": { "name": "Combat", "default": "combat" } });
    save(
        "boss.tree.json",
        &json!({ "format": 1, "actor": { "version": { "type": "int" } }, "root": slot }).to_string(),
    );
    save("combat.tree.json", &combat(0));
    let mut nodes = Nodes::new();
    nodes.stateful_action::<Leap>("leap");
    let mut runtime = Runtime::load(folder.path(), nodes).unwrap();
    runtime.watch(folder.path()).unwrap();
    let editor = Connection::open(&runtime.open_link(LinkOptions::new("soak")).unwrap(), || ()).unwrap();
    editor.send(ToGame::Follow(Some(0)));
    let mut npcs: Vec<_> = (0..1000).map(|seed| (runtime.spawn("boss", seed).unwrap(), Tally::default())).collect();
    // Out of step with each other, so that every save finds some in the air.
    for (index, (agent, tally)) in npcs.iter_mut().enumerate() {
        for _ in 0..index % 3 {
            runtime.tick(agent, tally, 0.016);
        }
    }

    let deadline = Instant::now() + Duration::from_secs(300);
    let mut early_heap = 0;
    let mut saved = 0;
    let mut is_applied = true;
    // How many agents the editor has been told run the latest save.
    let mut updated = 0;
    while updated < 1000 || npcs.iter().any(|(agent, _)| agent.get(VERSION) != Some(1000)) {
        assert!(Instant::now() < deadline, "stuck at save {saved}, with {updated} updated");
        if is_applied && saved < 1000 {
            saved += 1;
            is_applied = false;
            updated = 0;
            save("combat.tree.json", &combat(saved));
            if saved == 100 {
                early_heap = HEAP.current_usage();
            }
        }
        is_applied |= runtime.update().iter().any(|reload| reload.applied == ["combat.tree.json"]);
        runtime.serve((0..).zip(&mut npcs).map(|(id, (agent, _))| (id, "boss", agent)));
        for (agent, tally) in &mut npcs {
            runtime.tick(agent, tally, 0.016);
        }
        for message in editor.receive().unwrap() {
            if let ToEditor::Saved(report) = message {
                updated = report.updated;
            }
        }
    }
    // Only the leap that is in the air now hasn't landed.
    assert!(npcs.iter().all(|(_, tally)| tally.landed > 300 && tally.started - tally.landed <= 1));
    let heap = HEAP.current_usage();
    println!("heap after 100 saves: {early_heap} bytes; after 1,000: {heap}");
    assert!(heap < early_heap + 200_000, "the heap grew from {early_heap} to {heap} bytes");
}

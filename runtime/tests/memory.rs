//! What the runtime allocates. It is a test binary of its own because it replaces the allocator.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "runtime/notation.rs"]
mod notation;

use allocation_counter::measure;
use regraft::{Action, Agent, Call, Key, Nodes, Runtime, Status};
use serde::{Deserialize, Serialize};
use serde_json::json;

const SCARED: Key<bool> = Key::new("scared");
const SWINGS: Key<i64> = Key::new("swings");
const CALLS: Key<i32> = Key::new("calls");

/// Succeeds after so many calls, and is safe after every other one.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Work {
    calls: i32,
}

impl Action<()> for Work {
    fn tick(&mut self, (): &mut (), call: &mut Call) -> Status {
        self.calls += 1;
        call.set_safe(self.calls % 2 == 0);
        if self.calls < call.get(CALLS) { Status::Running } else { Status::Success }
    }
}

fn start() -> (Runtime<()>, Agent) {
    let main = r#"priority_list[
        guard(when: "scared")[timeout(seconds: 2)[work(calls: 9)]],
        guard(when: "alarm && swings % 2 == 0")[cooldown(seconds: 1)[subtree(tree: "sword")]],
        parallel[
            reactive_sequence[condition(when: "distance(home, vec2(1, 2)) < 9"), slot(name: "Weapon", default: "sword")],
            sequence[push(list: "doors", value: 1), log(message: "hm"), random_selector[wait, work(calls: 2)], pop(list: "doors")],
        ],
    ]"#;
    let weapon = r#"sequence[set(key: "swings", value: "swings + 1"), work(calls: 3)]"#;
    let weapon = json!({ "format": 1, "outputs": { "swings": "int" }, "root": notation::parse(weapon) });
    let types = [("scared", "bool"), ("swings", "int"), ("home", "vec2"), ("doors", "list<int>")];
    let actor: serde_json::Value = types.into_iter().map(|(name, ty)| (name, json!({ "type": ty }))).collect();
    let files = [
        ("regraft.json", json!({ "format": 1, "world": { "alarm": { "type": "bool" } } })),
        ("main.tree.json", json!({ "format": 1, "actor": actor, "root": notation::parse(main) })),
        ("sword.tree.json", weapon.clone()),
        ("axe.tree.json", weapon),
    ];
    let mut nodes = Nodes::new();
    nodes.stateful_action::<Work>("work").input(CALLS);
    let runtime = Runtime::from_files(files.map(|(path, json)| (path, json.to_string())), nodes);
    let agent = runtime.spawn("main", 1).unwrap();
    (runtime, agent)
}

#[test]
fn a_steady_tick_allocates_nothing() {
    let (mut runtime, mut agent) = start();
    // An interrupted branch leaves its item on the list, which must have room for them all.
    agent.set(Key::new("doors"), vec![0; 4097]).unwrap();
    let mut play = |frames| {
        for frame in 0..frames {
            agent.set(SCARED, frame % 31 > 25).unwrap();
            runtime.set_world(Key::new("alarm"), frame % 47 > 40).unwrap();
            runtime.update();
            runtime.tick(&mut agent, &mut (), 0.25);
        }
    };
    play(100);
    assert_eq!(measure(|| play(10_000)).count_total, 0);
    assert!(agent.get(SWINGS).unwrap() > 1000);
}

#[test]
fn a_million_swaps_leave_memory_flat() {
    let (mut runtime, mut agent) = start();
    let swapper = runtime.swapper(&mut agent);
    let mut swap = |count| {
        for (round, tree) in (0..count).zip(["axe", "sword"].into_iter().cycle()) {
            if round % 5 == 0 {
                swapper.swap("Weapon", Some(tree));
                runtime.update();
            } else {
                runtime.swap(&mut agent, "Weapon", Some(tree)).unwrap();
            }
            runtime.tick(&mut agent, &mut (), 0.25);
        }
    };
    swap(1000);
    let used = measure(|| swap(1_000_000));
    assert!(used.bytes_max < 8192, "{used:?}");
    assert!(agent.get(SWINGS).unwrap() > 100_000);
}

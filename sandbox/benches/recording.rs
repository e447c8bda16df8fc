//! What recording costs a tick, and how much memory a minute of it takes.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use regraft::{Agent, Key, Nodes, Runtime, Status};
use serde_json::json;

const DISTANCE: Key<f32> = Key::new("distance");
const HEALTH: Key<f32> = Key::new("health");
const TARGET: Key<[f32; 3]> = Key::new("target");
/// Two minutes at 60 ticks a second.
const TICKS: u32 = 7200;

fn runtime() -> Runtime<()> {
    let mut nodes = Nodes::<()>::new();
    nodes
        .action("move", |_, call| if black_box(call.get(TARGET))[0] > 90.0 { Status::Success } else { Status::Running })
        .input(TARGET);
    let action = json!({ "kind": "move", "args": { "target": { "key": "target" } } });
    let guarded = |when: &str| json!({ "kind": "guard", "args": { "when": when }, "children": [action] });
    let root =
        json!({ "kind": "priority_list", "children": [guarded("health < 25"), guarded("distance < 10"), action] });
    let keys = json!({ "distance": { "type": "float" }, "health": { "type": "float" }, "target": { "type": "vec3" } });
    Runtime::from_files([("guard.tree.json", json!({ "format": 1, "actor": keys, "root": root }).to_string())], nodes)
}

/// The game writes three keys before each tick. Gives the nanoseconds for one.
fn play(runtime: &Runtime<()>, agent: &mut Agent) -> Result<f64, regraft::Error> {
    let start = Instant::now();
    for tick in 0..TICKS {
        let wave = (tick % 400) as f32 / 4.0;
        agent.set(DISTANCE, wave)?;
        agent.set(HEALTH, 100.0 - wave)?;
        agent.set(TARGET, [wave, 0.0, 1.0])?;
        runtime.tick(agent, &mut (), 1.0 / 60.0);
    }
    Ok(start.elapsed().as_secs_f64() * 1e9 / f64::from(TICKS))
}

fn main() -> Result<(), Box<dyn Error>> {
    let runtime = runtime();
    let mut agents = [runtime.spawn("guard", 0)?, runtime.spawn("guard", 0)?];
    agents[1].record(60.0);
    let mut times = [Vec::new(), Vec::new()];
    let memory = allocation_counter::measure(|| drop(play(&runtime, &mut agents[1])));
    for _ in 0..31 {
        for (agent, times) in agents.iter_mut().zip(&mut times) {
            times.push(play(&runtime, agent)?);
        }
    }
    let [plain, recorded] = times.map(|mut times| *times.select_nth_unstable_by(15, f64::total_cmp).1);
    println!("a tick: {plain:.0} ns, recorded {recorded:.0} ns, {:.1} times as long", recorded / plain);
    let file = runtime.recording(&agents[1]).ok_or("nothing was recorded")?.to_json();
    println!("a minute: {} kB in memory, {} kB as a file", memory.bytes_max >> 10, file.len() >> 10);
    Ok(())
}

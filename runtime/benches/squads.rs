//! 50,000 agents in squads of ten, on one thread: `cargo bench -p regraft --bench squads`.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

use std::time::Instant;

use regraft::{Crowd, Entity, Message, Nodes, Recipient, Runtime, Status};

const AGENTS: u64 = 50_000;
const SQUAD: u64 = 10;
const DT: f32 = 1.0 / 60.0;
const PROJECT: &str = r#"{ "format": 1, "tokens": { "attack": 2 }, "events": { "noise": [] },
  "group_keys": { "squad": { "fighting": { "type": "bool" }, "hits": { "type": "int" } } } }"#;
const SOLDIER: &str = r#"{ "format": 1, "uses": ["squad"], "actor": { "foe": { "type": "entity" } },
  "root": { "kind": "priority_list", "children": [
    { "kind": "guard", "args": { "when": "fighting" }, "children": [{ "kind": "priority_list", "children": [
      { "kind": "claim", "args": { "token": "attack" }, "children": [{ "kind": "sequence", "children": [
        { "kind": "wait", "args": { "seconds": 1, "jitter": 0.5 } },
        { "kind": "set", "args": { "key": "hits", "value": "hits + 1" } }] }] },
      { "kind": "circle" }] }] },
    { "kind": "stimulus", "args": { "event": "noise" }, "children": [{ "kind": "wait" }] },
    { "kind": "run_forever" }] } }"#;

fn runtime() -> Runtime<()> {
    let mut nodes = Nodes::new();
    nodes.action("circle", |(), _| Status::Running);
    Runtime::from_files([("regraft.json", PROJECT), ("soldier.tree.json", SOLDIER)], nodes)
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64() * 1e3, result)
}

/// Prints the median frame, and gives it. `before` is what the game does first in each.
fn time(
    title: &str,
    runtime: &mut Runtime<()>,
    crowd: &mut Crowd,
    before: impl Fn(u64, &mut Runtime<()>, &mut Crowd),
) -> f64 {
    let mut frame = |number| {
        before(number, runtime, crowd);
        runtime.update();
        crowd.tick(runtime, DT, |_, turn| _ = turn.tick(&mut ()));
    };
    let mut times: Vec<f64> = (0..241).map(|number| milliseconds(|| frame(number)).0).skip(120).collect();
    times.sort_by(f64::total_cmp);
    println!("{title}: {:.2} ms", times[60]);
    times[60]
}

fn main() {
    let mut runtime = runtime();
    let mut crowd = Crowd::new();
    for number in 0..AGENTS {
        let mut agent = runtime.spawn("soldier", number).unwrap();
        runtime.set_entity(&mut agent, Entity(number));
        runtime.set_group(&mut agent, Some(&(number / SQUAD).to_string()));
        crowd.push(agent);
    }
    time("all wait", &mut runtime, &mut crowd, |_, _, _| {});
    let one_event = time("one is sent an event in each frame", &mut runtime, &mut crowd, |frame, runtime, _| {
        runtime.event_sender().send(Recipient::Entity(Entity(frame)), Message::new("noise"));
    });
    time("an entity is forgotten in each frame", &mut runtime, &mut crowd, |frame, runtime, crowd| {
        crowd.forget_entities(runtime, &[Entity(AGENTS + frame)]);
    });
    for squad in 0..AGENTS / SQUAD {
        runtime.set_group_key(&squad.to_string(), regraft::Key::new("fighting"), true).unwrap();
    }
    let all_fight = time("all fight", &mut runtime, &mut crowd, |_, _, _| {});
    println!("one event ÷ all fight: {:.3}", one_event / all_fight);

    let (saving, bytes) = milliseconds(|| {
        let agents: Vec<_> = crowd.iter_mut().map(|agent| runtime.save(agent)).collect();
        postcard::to_allocvec(&(runtime.save_shared(), agents)).unwrap()
    });
    let (loading, _crowd) = milliseconds(|| {
        let (shared, agents): (_, Vec<_>) = postcard::from_bytes(&bytes).unwrap();
        runtime.restore_shared(&shared).unwrap();
        agents.iter().map(|saved| runtime.restore(saved).unwrap().agent).collect::<Crowd>()
    });
    println!("saving: {saving:.0} ms, {:.0} MB; loading: {loading:.0} ms", bytes.len() as f64 / 1e6);
}

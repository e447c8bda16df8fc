//! Guards in Regraft, in a hand-written state machine and in bonsai-bt: `cargo bench -p regraft --bench game`.
//!
//! In *busy*, perception writes three keys on every guard in every frame. In *idle*, 95% are in a long wait and are
//! never written to. All contestants make the same action calls, or the benchmark stops. The last line is JSON, where
//! each ratio is Regraft's time divided by the other's.
//!
//! With the argument `scale` it also runs 100,000 and 1,000,000 guards. With `profile NAME busy|idle` it makes 200,000
//! agent ticks in one contestant, for `callgrind --toggle-collect='*measured*'`.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

#[path = "../peers/allocator.rs"]
mod allocator;
mod bonsai;
mod contestants;
mod fsm;
mod ours;
mod world;

use std::time::Instant;

use contestants::{BesideSquad, Contestant, InCrowd, OnTwoThreads, OneByOne, Workload};

const WARM_UP_FRAMES: u32 = 64;
const FRAMES_IN_A_TURN: u32 = 8;

fn workload(name: &str, guards: u32) -> Workload {
    Workload { guards, stride: if name == "idle" { 20 } else { 1 } }
}

fn contestant(name: &str, workload: Workload) -> Box<dyn Contestant> {
    let mut contestant: Box<dyn Contestant> = match name {
        "regraft" => Box::new(OneByOne::new(ours::runtime(), workload)),
        "squad" => Box::new(BesideSquad::new(workload)),
        "crowd" => Box::new(InCrowd::new(workload)),
        "threads" => Box::new(OnTwoThreads::new(workload.guards)),
        "fsm" => Box::new(OneByOne::new(fsm::Fsm, workload)),
        _ => Box::new(OneByOne::new(bonsai::Bonsai, workload)),
    };
    (1..=WARM_UP_FRAMES).for_each(|frame| contestant.run_frame(frame));
    contestant
}

/// The lower quartile. Other programs only ever add time, and they interrupt a long frame more often than a short one.
fn typical(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 4]
}

/// Lets the contestants take turns, and gives each one's nanoseconds for a guard and a frame.
fn race<const N: usize>(title: &str, guards: u32, rounds: u32, names: [&str; N]) -> [f64; N] {
    let mut all = names.map(|name| contestant(name, workload(title, guards)));
    let mut samples = [const { Vec::new() }; N];
    for round in 0..rounds {
        for turn in (0..N).map(|turn| (turn + round as usize) % N) {
            for frame in 1..=FRAMES_IN_A_TURN {
                let start = Instant::now();
                all[turn].run_frame(WARM_UP_FRAMES + round * FRAMES_IN_A_TURN + frame);
                samples[turn].push(start.elapsed().as_secs_f64() * 1e9 / f64::from(guards));
            }
        }
        for (name, other) in names.iter().zip(&all) {
            assert_eq!(other.work(), all[0].work(), "{name} and {} disagree", names[0]);
        }
    }
    let times = samples.map(typical);
    println!("{title}, {guards} guards: ns for a guard and a frame");
    for (name, time) in names.iter().zip(times) {
        println!("  {name:8}{time:8.2}");
    }
    times
}

fn bytes_for_a_guard(name: &str) -> u64 {
    const GUARDS: u32 = 10_000;
    let mut kept = None;
    allocator::bytes_kept_by(|| kept = Some(contestant(name, workload("busy", GUARDS)))) / u64::from(GUARDS)
}

#[inline(never)]
fn measured(contestant: &mut dyn Contestant) {
    (1..=200).for_each(|frame| contestant.run_frame(WARM_UP_FRAMES + frame));
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [mode, name, title] = &arguments[..]
        && mode == "profile"
    {
        return measured(&mut *contestant(name, workload(title, 1000)));
    }
    if arguments == ["scale"] {
        for (guards, rounds) in [(100_000, 21), (1_000_000, 5)] {
            race("busy", guards, rounds, ["crowd", "threads", "fsm"]);
            race("idle", guards, rounds, ["crowd", "fsm"]);
        }
    }
    let mut results = serde_json::Map::new();
    let mut note = |name: String, ratio: f64| results.insert(name, ((ratio * 100.0).round() / 100.0).into());
    for title in ["busy", "idle"] {
        let [regraft, crowd, fsm, bonsai] = race(title, 10_000, 101, ["regraft", "crowd", "fsm", "bonsai"]);
        note(format!("{title}_vs_bonsai"), regraft / bonsai);
        note(format!("{title}_vs_fsm"), regraft / fsm);
        note(format!("crowd_{title}_vs_fsm"), crowd / fsm);
    }
    let [alone, beside_squad] = race("busy", 10_000, 41, ["regraft", "squad"]);
    note("beside_squad_vs_alone".to_owned(), beside_squad / alone);
    for name in ["regraft", "crowd", "fsm", "bonsai"] {
        println!("{name}: {} bytes for a guard", bytes_for_a_guard(name));
    }
    results.insert("bytes_per_agent".to_owned(), bytes_for_a_guard("regraft").into());
    println!("{}", serde_json::Value::Object(results));
}

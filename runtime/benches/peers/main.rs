//! Regraft against other Rust behavior trees, and against no tree at all: `cargo bench -p regraft --bench peers`.
//!
//! Contestants take turns within one run, and must make the same number of leaf calls in every round.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

mod allocator;
mod bonsai;
mod floor;
mod lite;
mod ours;
mod scale;
mod workloads;

use std::hint::black_box;
use std::time::Instant;

use workloads::{AGENTS, Crowd, FRAMES, Round, TICKS, Tree, crowd_round};

const ROUNDS: usize = 31;
const BONSAI: &str = "bonsai-bt";
const LITE: &str = "behavior-tree-lite";

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints each contestant's median time for one unit of work, of which a round has `units`.
/// Gives how many times as long as the first contestant the fastest peer took.
fn race(title: &str, units: usize, mut contestants: Vec<(&str, Round)>) -> f64 {
    let mut times = vec![Vec::new(); contestants.len()];
    for _ in 0..ROUNDS {
        let mut calls = Vec::new();
        for ((_, round), times) in contestants.iter_mut().zip(&mut times) {
            let start = Instant::now();
            calls.push(round());
            times.push(start.elapsed().as_secs_f64() * 1e9 / units as f64);
        }
        assert!(calls.iter().all(|count| *count == calls[0]), "{title}: the leaf calls differ: {calls:?}");
    }
    let medians: Vec<f64> = times.into_iter().map(median).collect();
    let ours = medians[0];
    let mut fastest_peer = f64::INFINITY;
    println!("{title}");
    for ((name, _), median) in contestants.iter().zip(medians) {
        println!("  {name:<20} {median:>9.1} {:>8.2}×", median / ours);
        if [BONSAI, LITE].contains(name) {
            fastest_peer = fastest_peer.min(median);
        }
    }
    (fastest_peer / ours * 10.0).round() / 10.0
}

fn spawn_round(crowd: impl Crowd + 'static) -> Round {
    Box::new(move || {
        for _ in 0..AGENTS {
            drop(black_box(crowd.spawn()));
        }
        AGENTS as u64
    })
}

fn bytes_per_agent(name: &str, crowd: &impl Crowd) -> u64 {
    let mut agents = Vec::new();
    let bytes = allocator::bytes_kept_by(|| agents = workloads::populate(crowd, AGENTS));
    let bytes_each = bytes / agents.len() as u64;
    println!("  {name:<20} {bytes_each:>9}");
    bytes_each
}

fn race_one_agent(name: &str, tree: &Tree) -> f64 {
    let contestants = vec![
        ("regraft", ours::round(tree)),
        (BONSAI, bonsai::round(tree)),
        (LITE, lite::round(tree)),
        ("floor", floor::round(tree)),
    ];
    race(&format!("{name}, ns a tick"), TICKS, contestants)
}

fn main() {
    let traverse = race_one_agent("traverse", &workloads::traverse());
    let resume = race_one_agent("resume", &workloads::resume());
    // behavior-tree-lite doesn't reset a pre-empted branch, so it can't run the crowd.
    let crowd = race(
        "crowd, ns an agent",
        AGENTS * FRAMES,
        vec![
            ("regraft", crowd_round(ours::Npcs::plain(), AGENTS, FRAMES)),
            ("regraft, in slots", crowd_round(ours::Npcs::in_slots(), AGENTS, FRAMES)),
            ("slots with locals", crowd_round(ours::Npcs::in_slots_with_locals(), AGENTS, FRAMES)),
            (BONSAI, crowd_round(bonsai::Npcs::new(), AGENTS, FRAMES)),
            ("floor", crowd_round(floor::Npcs, AGENTS, FRAMES)),
        ],
    );
    let spawners = vec![("regraft", spawn_round(ours::Npcs::plain())), (BONSAI, spawn_round(bonsai::Npcs::new()))];
    let spawn = race("spawn and drop, ns an agent", AGENTS, spawners);
    scale::measure();

    println!("bytes an agent, heap included");
    let bytes = bytes_per_agent("regraft", &ours::Npcs::plain());
    bytes_per_agent("regraft, in slots", &ours::Npcs::in_slots());
    bytes_per_agent(BONSAI, &bonsai::Npcs::new());
    let ratios = serde_json::json!({
        "traverse": traverse,
        "resume": resume,
        "crowd": crowd,
        "spawn": spawn,
        "bytes_per_agent": bytes,
    });
    println!("{ratios}");
}

//! Regraft against itself: more agents, more threads, larger trees, and the frames in which every agent has work.

use std::time::Instant;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::Key;
use serde_json::{Value as Json, json};

use crate::ours::{self, Npcs, node};
use crate::workloads::{
    AGENTS, Crowd, FRAMES, Leaf, Round, TICKS, Tree, body, crowd_round, populate, resume, write_some,
};
use crate::{ROUNDS, median, race};

const MILLION: usize = 1_000_000;

pub fn measure() {
    measure_crowd_sizes();
    measure_waiting();
    measure_tree_sizes();
    measure_single_frames();
}

fn measure_crowd_sizes() {
    let sized = |count| -> Round {
        let mut round = crowd_round(Npcs::plain(), count, MILLION / count);
        // Crowds of different sizes make different calls, so only whether they made any is compared.
        Box::new(move || round().min(1))
    };
    let crowds = vec![("10,000", sized(AGENTS)), ("100,000", sized(100_000)), ("1,000,000", sized(MILLION))];
    race("larger crowds, ns an agent", MILLION, crowds);
    race("100,000 agents, ns an agent", MILLION, vec![("one thread", threaded(1)), ("two threads", threaded(2))]);
}

fn measure_waiting() {
    let waiting = Npcs::new(Npcs::tree("alarm", |_| json!({ "kind": "wait", "args": { "seconds": 1e9 } })));
    let crowds = vec![("at work", without_writes(Npcs::plain())), ("only waiting", without_writes(waiting))];
    race("crowd, ns an agent", AGENTS * FRAMES, crowds);
}

fn measure_tree_sizes() {
    // The 37 nodes of `resume`, and the sequence that pads it.
    const UNPADDED_NODES: usize = 38;
    let padded = |nodes: usize| ours::round(&followed_by_leaves(resume(), nodes - UNPADDED_NODES));
    race("one running path, ns a tick", TICKS, vec![("100 nodes", padded(100)), ("10,000 nodes", padded(10_000))]);
}

fn measure_single_frames() {
    println!("one frame of 10,000 agents, ms");
    let sirens = Npcs::new(Npcs::tree("siren > 0", |_| node(&body())));
    time_frame("nothing new", Npcs::plain(), |_, _| None);
    time_frame("a world key is set", sirens, |crowd, round| {
        crowd.runtime.set_world(Key::new("siren"), round % 2).unwrap();
        None
    });
    // Each round's body differs from the last, so that every reload changes the logic.
    let body_for = |round: i32| node(&followed_by_leaves(body(), round as usize % 2));
    time_frame("main tree reloaded", Npcs::plain(), |_, round| {
        Some(("main.tree.json", Npcs::tree("alarm", |_| body_for(round))))
    });
    let subtree = |round| json!({ "format": 1, "root": body_for(round) });
    time_frame("one slot reloaded", Npcs::with_one_slot_apart(), |_, round| Some(("idle.tree.json", subtree(round))));
    time_frame("five slots reloaded", Npcs::in_slots(), |_, round| Some(("body.tree.json", subtree(round))));
}

/// A sequence of `first` and then `count` leaves that succeed.
fn followed_by_leaves(first: Tree, count: usize) -> Tree {
    let mut children = vec![first];
    children.extend((0..count).map(|_| Tree::Leaf(Leaf::Pass)));
    Tree::Sequence(children)
}

/// Frames of 100,000 agents, shared among so many threads.
fn threaded(threads: usize) -> Round {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let crowd = Npcs::plain();
    let mut agents = populate(&crowd, 100_000);
    let mut random = Rng::with_seed(2);
    let tick_all = move |agents: &mut [regraft::Agent]| {
        let mut calls = 0;
        crowd.tick_all(agents, &mut calls);
        calls
    };
    Box::new(move || {
        let frame = |_| {
            write_some::<Npcs>(&mut agents, &mut random);
            agents.par_chunks_mut(2000).map(&tick_all).sum::<u64>()
        };
        pool.install(|| (0..MILLION / 100_000).map(frame).sum())
    })
}

/// Frames in which no key is written. A waiting crowd makes no leaf calls, so the round counts frames instead.
fn without_writes(crowd: Npcs) -> Round {
    let mut agents = populate(&crowd, AGENTS);
    Box::new(move || {
        for _ in 0..FRAMES {
            crowd.tick_all(&mut agents, &mut 0);
        }
        FRAMES as u64
    })
}

/// Times the frame after `disturb`. If that gives a file, the time includes compiling and reloading it.
fn time_frame(name: &str, mut crowd: Npcs, disturb: impl Fn(&mut Npcs, i32) -> Option<(&'static str, Json)>) {
    let mut agents = populate(&crowd, AGENTS);
    let mut milliseconds = Vec::new();
    for round in 1..=ROUNDS as i32 {
        let file = disturb(&mut crowd, round).map(|(path, json)| (path, json.to_string()));
        let start = Instant::now();
        if let Some(file) = file {
            assert_eq!(crowd.runtime.reload([file]).applied.len(), 1);
        }
        crowd.tick_all(&mut agents, &mut 0);
        milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
    }
    println!("  {name:<20} {:>9.2}", median(milliseconds));
}

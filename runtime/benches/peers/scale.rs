//! Regraft against itself: more agents, more threads, larger trees, and the frames in which every agent has work.

use std::time::Instant;

use fastrand::Rng;
use rayon::prelude::*;
use regraft::Key;
use serde_json::json;

use crate::ours::{self, Npcs, load, node};
use crate::workloads::{
    AGENTS, Crowd, FRAMES, Leaf, Round, TICKS, Tree, body, crowd_round, populate, resume, write_some,
};
use crate::{ROUNDS, median, race};

const MILLION: usize = 1_000_000;

pub fn measure() {
    // Crowds of different sizes make different calls, so there is no count to compare.
    let uncounted = |mut round: Round| -> Round { Box::new(move || round().min(1)) };
    let sized = |count| uncounted(crowd_round(Npcs::plain(), count, MILLION / count));
    race(
        "larger crowds, ns an agent",
        MILLION,
        vec![("10,000", sized(AGENTS)), ("100,000", sized(100_000)), ("1,000,000", sized(MILLION))],
    );
    race("100,000 agents, ns an agent", MILLION, vec![("one thread", threaded(1)), ("two threads", threaded(2))]);

    let waiting = Npcs(load(Npcs::tree("alarm", |_| json!({ "kind": "wait", "args": { "seconds": 1e9 } }))));
    let crowds = [("at work", Npcs::plain()), ("only waiting", waiting)];
    race("crowd, ns an agent", AGENTS * FRAMES, crowds.map(|(name, crowd)| (name, still(crowd))).into());

    let padded = |nodes: usize| {
        ours::round(&Tree::Sequence(
            [resume()].into_iter().chain((38..nodes).map(|_| Tree::Leaf(Leaf::Pass))).collect(),
        ))
    };
    race("one running path, ns a tick", TICKS, vec![("100 nodes", padded(100)), ("10,000 nodes", padded(10_000))]);

    println!("one frame of 10,000 agents, ms");
    let sirens = Npcs(load(Npcs::tree("siren > 0", |_| node(&body()))));
    frame("nothing new", Npcs::plain(), |_, _| None);
    frame("a world key is set", sirens, |crowd, round| {
        crowd.0.set_world(Key::new("siren"), round % 2).unwrap();
        None
    });
    let body_for = |round: i32| {
        node(&Tree::Sequence([body()].into_iter().chain((0..round % 2).map(|_| Tree::Leaf(Leaf::Pass))).collect()))
    };
    frame("main tree reloaded", Npcs::plain(), |_, round| {
        Some(("main.tree.json", Npcs::tree("alarm", |_| body_for(round))))
    });
    let subtree = |round| json!({ "format": 1, "root": body_for(round) });
    frame("one slot reloaded", Npcs::with_one_slot_apart(), |_, round| Some(("idle.tree.json", subtree(round))));
    frame("five slots reloaded", Npcs::in_slots(), |_, round| Some(("body.tree.json", subtree(round))));
}

fn threaded(threads: usize) -> Round {
    let (pool, crowd) = (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Npcs::plain());
    let (mut agents, mut random) = (populate(&crowd, 100_000), Rng::with_seed(2));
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

/// Frames in which no key is written.
fn still(crowd: Npcs) -> Round {
    let mut agents = populate(&crowd, AGENTS);
    Box::new(move || (0..FRAMES).map(|_| crowd.tick_all(&mut agents, &mut 0)).count() as u64)
}

/// Times the frame after `disturb`, together with the reload of the file that it gives, compiling included.
fn frame(name: &str, mut crowd: Npcs, disturb: impl Fn(&mut Npcs, i32) -> Option<(&'static str, serde_json::Value)>) {
    let mut agents = populate(&crowd, AGENTS);
    let time = |round| {
        let (file, start) = (disturb(&mut crowd, round).map(|(path, json)| (path, json.to_string())), Instant::now());
        file.into_iter().for_each(|file| assert_eq!(crowd.0.reload([file]).applied.len(), 1));
        crowd.tick_all(&mut agents, &mut 0);
        start.elapsed().as_secs_f64() * 1e3
    };
    println!("  {name:<20} {:>9.2}", median((1..=ROUNDS as i32).map(time).collect()));
}

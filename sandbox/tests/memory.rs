//! How much memory a history takes. It is a test binary of its own because it replaces the allocator.
#![allow(clippy::unwrap_used, reason = "a test's helpers fail the test by panicking")]

use std::path::Path;

use regraft_formats::{Json, SourceFile, Sources};
use regraft_sandbox::{HISTORY_BYTES, History, Simulation};
use serde_json::json;

/// Runs long enough that the oldest ticks must go, and holds the allocator's peak against the bound.
fn assert_bounded(sources: &Sources, scenario: &str, seconds: f64) {
    let simulation = Simulation::new(sources.clone(), sources.get(scenario).unwrap()).unwrap();
    let ticks = (seconds / simulation.scenario().dt).round() as u64;
    let mut span = 0..=0;
    let peak = allocation_counter::measure(|| {
        let mut history = History::new(simulation);
        for _ in 0..ticks {
            history.step();
        }
        span = history.span();
    })
    .bytes_max;
    println!("{scenario}: {:.1} MiB at most, with ticks {span:?} remembered", peak as f64 / f64::from(1 << 20));
    assert!(*span.start() > 0 && *span.end() == ticks, "{span:?}");
    assert!((HISTORY_BYTES / 8..=HISTORY_BYTES).contains(&(peak as usize)), "{peak} bytes");
}

fn project(name: &str, children: Vec<Json>) -> Sources {
    let actor = json!({ "numbers": { "type": "list<int>" } });
    let files = [
        ("regraft.json", json!({ "format": 1 })),
        (
            "main.tree.json",
            json!({ "format": 1, "actor": actor, "root": { "kind": "sequence", "children": children } }),
        ),
        (name, json!({ "format": 1, "tree": "main" })),
    ];
    files.iter().map(|(path, json)| SourceFile::parse(path, json.to_string().as_bytes())).collect()
}

#[test]
fn an_hour_of_the_samples_stays_within_the_bound() {
    let samples = Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees")).unwrap();
    assert_bounded(&samples, "scenarios/boss_duel.scenario.json", 3600.0);
    assert_bounded(&samples, "scenarios/guard_alarm.scenario.json", 3600.0);
}

#[test]
fn an_hour_of_a_large_tree_stays_within_the_bound() {
    let step = json!({ "kind": "cooldown", "children": [{ "kind": "timeout", "children": [{ "kind": "wait" }] }] });
    assert_bounded(&project("large.scenario.json", vec![step; 1000]), "large.scenario.json", 3600.0);
}

#[test]
fn a_list_that_changes_many_times_a_tick_stays_within_the_bound() {
    let push = json!({ "kind": "push", "args": { "list": "numbers", "value": 1 } });
    assert_bounded(&project("list.scenario.json", vec![push; 20]), "list.scenario.json", 60.0);
}

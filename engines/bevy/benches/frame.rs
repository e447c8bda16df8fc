//! A frame of a headless app with 10,000 brains: `cargo bench -p regraft-bevy --bench frame`.
//!
//! Each NPC is in an action that goes on. In *busy*, a system also writes a key on every brain.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

use std::time::Instant;

use bevy_app::{App, TaskPoolPlugin, Update};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin};
use regraft_bevy::{Brain, Key, Regraft, RegraftApp, RegraftPlugin};

const NPCS: usize = 10_000;
const DISTANCE: Key<f32> = Key::new("distance");
const TREE: &str = r#"{ "format": 1, "actor": { "distance": { "type": "float", "default": 50 } },
    "root": { "kind": "priority_list", "children": [
        { "kind": "guard", "args": { "when": "distance < 10" }, "children": [{ "kind": "work" }] }, { "kind": "work" }] } }"#;

#[derive(Component)]
struct Work;

fn perceive(mut brains: Query<&mut Brain>, time: Res<Time>) {
    for mut brain in &mut brains {
        brain.set(DISTANCE, 20.0 + time.elapsed_secs());
    }
}

fn median_frame_milliseconds(is_busy: bool) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    regraft_formats::save(&folder.path().join("ai/guard.tree.json"), TREE).unwrap();
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, RegraftPlugin::new("ai")));
    app.add_action("work", |_| Work);
    if is_busy {
        app.add_systems(Update, perceive);
    }
    app.world_mut().spawn_batch((0..NPCS).map(|_| Brain::new("guard")));
    while !app.world().contains_resource::<Regraft>() {
        app.update();
    }
    let frame = |_| {
        let start = Instant::now();
        app.update();
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<_> = (0..301).map(frame).collect();
    assert_eq!(app.world_mut().query::<&Work>().iter(app.world()).count(), NPCS);
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    println!("idle: {:.3} ms a frame", median_frame_milliseconds(false));
    println!("busy: {:.3} ms a frame", median_frame_milliseconds(true));
}

//! How many 60 Hz frames a save takes to reach an NPC at a safe point. 1 is the first frame that starts after it.

use std::error::Error;
use std::time::{Duration, Instant};

use regraft::{Key, Nodes, Runtime};
use serde_json::json;

const FRAME: Duration = Duration::from_micros(16_667);
const SAVES: i64 = 300;
/// Stops waiting for a save that never arrives.
const MOST_FRAMES: u32 = 600;
const VERSION: Key<i64> = Key::new("version");

/// A hundred nodes. Each version has its own number as a key's default, and a different number of nodes.
fn tree(version: i64) -> String {
    let children = vec![json!({ "kind": "wait" }); 99 + version as usize % 2];
    let root = json!({ "kind": "sequence", "children": children });
    json!({ "format": 1, "actor": { "version": { "type": "int", "default": version } }, "root": root }).to_string()
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("guard.tree.json");
    let mut random = fastrand::Rng::with_seed(1);
    regraft_formats::save(&path, &tree(0))?;
    let mut runtime = Runtime::<()>::load(folder.path(), Nodes::new())?;
    runtime.watch(folder.path())?;
    let mut agent = runtime.spawn("guard", 0)?;
    let mut frames = Vec::new();
    for version in 1..=SAVES {
        regraft_formats::save(&path, &tree(version))?;
        // A designer's save lands anywhere in a frame.
        let mut frame_start = Instant::now() + FRAME.mul_f64(random.f64());
        let mut count = 0;
        while agent.get(VERSION) != Some(version) && count < MOST_FRAMES {
            std::thread::sleep(frame_start.saturating_duration_since(Instant::now()));
            runtime.update();
            runtime.tick(&mut agent, &mut (), FRAME.as_secs_f32());
            frame_start += FRAME;
            count += 1;
        }
        frames.push(count);
    }
    frames.sort_unstable();
    let percentile = |percent: usize| frames[(frames.len() - 1) * percent / 100];
    let next_frame = frames.iter().filter(|&&count| count == 1).count() as f64 / frames.len() as f64;
    println!(
        "{}",
        json!({ "next_frame": next_frame, "median": percentile(50), "p95": percentile(95), "worst": percentile(100) })
    );
    Ok(())
}

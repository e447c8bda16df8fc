//! How long a project takes to load from its files and from its bundle: `cargo bench -p regraft --bench loading`.
//!
//! Both start on disk. They end when the project has loaded, when an agent has been spawned too, or when every tree is
//! ready. The last line is JSON, with how many times as fast the bundle is.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

use std::path::Path;
use std::time::Instant;

use regraft::formats::{FileKind, Role, Sources};
use regraft::{ANY_DECLARED, Next, Nodes, Runtime};

const ROUNDS: usize = 41;

type Files = Vec<(String, String)>;

fn nodes() -> Nodes<()> {
    let mut nodes = Nodes::new();
    for role in [Role::Action, Role::Decorator, Role::Composite] {
        nodes.with_state(ANY_DECLARED, role, |_: &mut u64, (), _| Next::Wait, |_, (), _| ());
    }
    nodes.condition(ANY_DECLARED, |(), _| true);
    nodes.service(ANY_DECLARED, |(), _| ());
    nodes.function(ANY_DECLARED, |(), _| true);
    nodes
}

/// A project of this repository, without its scenarios, and with this many more `copies` of each tree.
fn project(folder: &str, copies: usize) -> Files {
    let sources = Sources::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut files = Files::new();
    for file in sources.files() {
        let text = file.text().unwrap();
        match FileKind::of(file.path()) {
            Some(FileKind::Scenario) => continue,
            Some(FileKind::Tree) => {
                files.extend((0..copies).map(|copy| (format!("{copy}/{}", file.path()), text.into())))
            }
            _ => {}
        }
        files.push((file.path().to_owned(), text.to_owned()));
    }
    files
}

fn milliseconds(load: impl FnOnce(Nodes<()>) -> Runtime<()>) -> f64 {
    let nodes = nodes();
    // A large allocation makes the allocator tidy up after the last round, which this one would otherwise pay for.
    std::hint::black_box(Vec::<u8>::with_capacity(32 << 10));
    let start = Instant::now();
    let runtime = load(nodes);
    let time = start.elapsed().as_secs_f64() * 1e3;
    drop(runtime);
    time
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Lets the two take turns, and gives how many times as fast the second is.
fn race(slow: impl Fn(Nodes<()>) -> Runtime<()>, fast: impl Fn(Nodes<()>) -> Runtime<()>) -> f64 {
    let (slow, fast) = (0..ROUNDS).map(|_| (milliseconds(&slow), milliseconds(&fast))).unzip();
    let [slow, fast] = [slow, fast].map(median);
    println!("  {slow:.3} ms from files, {fast:.3} ms from the bundle");
    (slow / fast * 10.0).round() / 10.0
}

fn main() {
    let projects = [
        ("one_npc", "all", project("tests/shipped/ai", 0)),
        ("samples", "guard", project("../sample_trees", 0)),
        ("large", "guard", project("../sample_trees", 27)),
    ];
    let mut results = serde_json::Map::new();
    for (title, main, files) in projects {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in &files {
            regraft_formats::save(&folder.path().join(path), text).unwrap();
        }
        let bundle = regraft::pack(&Sources::read(folder.path()).unwrap()).unwrap();
        let bundle_path = folder.path().join("ai.regraft");
        std::fs::write(&bundle_path, &bundle).unwrap();
        let bytes: usize = files.iter().map(|(_, text)| text.len()).sum();
        println!("{title}: {} files of {bytes} bytes, or a bundle of {}", files.len(), bundle.len());

        let from_files = |nodes| Runtime::load(folder.path(), nodes).unwrap();
        let packed = |nodes| Runtime::from_bundle(&std::fs::read(&bundle_path).unwrap(), nodes).unwrap();
        let spawned = |runtime: Runtime<()>| runtime.spawn(main, 0).map(|_| runtime).unwrap();
        let unpacked = |runtime: Runtime<()>| Some(runtime).filter(|runtime| runtime.problems().is_empty()).unwrap();
        let mut note = |end: &str, ratio: f64| results.insert(format!("{title}_{end}"), ratio.into());
        note("loaded", race(from_files, packed));
        note("spawned", race(|nodes| spawned(from_files(nodes)), |nodes| spawned(packed(nodes))));
        note("all_ready", race(from_files, |nodes| unpacked(packed(nodes))));
    }
    println!("{}", serde_json::Value::Object(results));
}

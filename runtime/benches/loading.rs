//! How long a project takes to load from its files and from its bundle: `cargo bench -p regraft --bench loading`.
//!
//! Both start from bytes in memory, and end with a runtime whose main trees are ready to spawn. The last line is JSON.
#![allow(clippy::unwrap_used, reason = "a benchmark that can't run should stop")]

use std::path::Path;
use std::time::Instant;

use regraft::formats::{FileKind, Role, SourceFile, Sources};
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

/// Gives how many times as fast the bundle loads.
fn race(title: &str, files: &Files) -> f64 {
    let sources = files.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect();
    let bundle = regraft::pack(&sources).unwrap();
    assert_eq!(Runtime::from_bundle(&bundle, nodes()).unwrap().problems(), []);
    let round = |_| {
        let from_files =
            milliseconds(|nodes| Runtime::from_files(files.iter().map(|(path, text)| (path, text)), nodes));
        (from_files, milliseconds(|nodes| Runtime::from_bundle(&bundle, nodes).unwrap()))
    };
    let (from_files, packed) = (0..ROUNDS).map(round).unzip();
    let [from_files, packed] = [from_files, packed].map(median);
    let bytes: usize = files.iter().map(|(_, text)| text.len()).sum();
    println!(
        "{title}: {} files of {bytes} bytes in {from_files:.3} ms, {} bytes in {packed:.3} ms",
        files.len(),
        bundle.len()
    );
    (from_files / packed * 10.0).round() / 10.0
}

fn main() {
    let projects = [
        ("one_npc", project("tests/shipped/ai", 0)),
        ("samples", project("../sample_trees", 0)),
        ("large", project("../sample_trees", 27)),
    ];
    let ratios = projects.iter().map(|(title, files)| (format!("{title}_speed_up"), race(title, files)));
    println!("{}", ratios.collect::<serde_json::Value>());
}

//! Finds the samples, and rebuilds the program when a file that it embeds changes.

use std::path::Path;

fn main() {
    // `samples` is a link that `cargo package` turns into a copy. A checkout on Windows may have no links.
    let samples = if Path::new("../sample_trees").is_dir() { "../sample_trees" } else { "samples" };
    println!("cargo::rustc-env=REGRAFT_SAMPLES={samples}");
    println!("cargo::rerun-if-changed={samples}");
    println!("cargo::rerun-if-changed=locales");
}

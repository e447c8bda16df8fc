//! Rebuilds the program when a file that it embeds changes.

fn main() {
    println!("cargo::rerun-if-changed=../sample_trees");
    println!("cargo::rerun-if-changed=locales");
}

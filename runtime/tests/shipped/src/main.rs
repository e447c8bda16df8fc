//! Prints the game's fingerprint.

fn main() {
    println!("{}", shipped::fingerprint());
}

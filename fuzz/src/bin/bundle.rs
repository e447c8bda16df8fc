//! Any bytes as a bundle, with its checksum put right: loaded, run and saved.
//!
//! Seed it with `regraft pack runtime/tests/shipped/ai --out fuzz/corpus/bundle/all`.
#![no_main]

#[path = "../../../runtime/tests/runtime/forgery.rs"]
mod forgery;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    forgery::forge_and_run(bytes.to_vec(), "soldier");
});

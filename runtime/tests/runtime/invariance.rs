//! What must never change a run: which file a branch is in, and keys that no tree reads.

use fastrand::Rng;
use regraft::{Listen, Value};

use crate::random_runs::{Run, TICKS, for_each_seed, step_both};
use crate::random_trees::Input;

fn random_listener(random: &mut Rng) -> Listen {
    if random.bool() { Listen::Off } else { Listen::Everything }
}

#[test]
fn extracting_a_branch_to_a_subtree_or_a_slot_never_changes_a_run() {
    for_each_seed(|trees, random, story| {
        let mut split = trees.clone();
        for number in 0..random.u8(1..=3) {
            split.extract(&format!("extracted{number}"), random);
        }
        story.0.push(split.to_string());
        let mut whole = Run::new(trees, Listen::Off);
        let mut split = Run::new(&split, random_listener(random));
        for _ in 0..TICKS {
            step_both(&mut whole, &mut split, random, story);
        }
    });
}

#[test]
fn writing_a_key_that_no_tree_reads_never_changes_a_run() {
    for_each_seed(|trees, random, story| {
        let mut quiet = Run::new(trees, Listen::Off);
        let mut noisy = Run::new(trees, random_listener(random));
        for _ in 0..TICKS {
            let mut inputs = Input::for_one_tick(random);
            inputs.retain(|input| !input.is_unread());
            let expected = quiet.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            for _ in 0..8 {
                inputs.push(Input::unread(Value::Bool(random.bool()), random));
            }
            assert_eq!(noisy.step(&inputs), expected);
            assert_eq!(noisy.game, quiet.game);
        }
    });
}

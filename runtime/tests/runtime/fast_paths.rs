//! Each of the engine's shortcuts gives the same run as the general path.
//!
//! An agent with [`Listen::Everything`] takes the general path on every tick. Any other takes the shortcuts.

use fastrand::Rng;
use regraft::{Listen, Value};
use serde_json::json;

use crate::harness::{Npc, Project};
use crate::random_runs::{Run, Story, TICKS, for_each_seed, for_seeds_to_edit, seeds};
use crate::random_trees::{Input, random_file};

/// Unlike the comparison with the reference interpreter, this follows every run to its end.
#[test]
fn listening_changes_nothing() {
    for_each_seed(|trees, random, story| {
        let mut watched = Run::new(trees, Listen::Everything);
        let mut unwatched = Run::new(trees, if random.bool() { Listen::Off } else { Listen::Notices });
        for _ in 0..TICKS {
            // Most shortcuts are for ticks before which nothing has changed.
            let inputs = if random.bool() { Input::for_one_tick(random) } else { Vec::new() };
            let expected = watched.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(unwatched.step(&inputs), expected);
            assert_eq!(unwatched.game, watched.game);
        }
        let expected = watched.runtime.inspect(&watched.agent);
        let found = unwatched.runtime.inspect(&unwatched.agent);
        assert_eq!(found.actor, expected.actor);
        assert_eq!(found.trees, expected.trees);
        unwatched.end();
    });
}

/// An agent that nobody watches moves to a new version in place, if the path that it is on is as it was.
#[test]
fn listening_changes_nothing_under_edits() {
    for_seeds_to_edit(|mut trees, random, story| {
        let mut watched = Run::new(&trees, Listen::Everything);
        let mut unwatched = Run::new(&trees, Listen::Off);
        for _ in 0..TICKS {
            if random.u8(..3) == 0 {
                trees.clone().edit_in(&mut unwatched.runtime, &mut random.clone());
                story.0.push(trees.edit_in(&mut watched.runtime, random));
            }
            let inputs = if random.bool() { Input::for_one_tick(random) } else { Vec::new() };
            let expected = watched.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(unwatched.step(&inputs), expected);
            assert_eq!(
                unwatched.runtime.inspect(&unwatched.agent).trees,
                watched.runtime.inspect(&watched.agent).trees
            );
        }
        unwatched.end();
    });
}

#[test]
fn listening_changes_nothing_under_reloads() {
    for_each_seed(|trees, random, story| {
        let mut runs = [Listen::Off, Listen::Everything].map(|listen| Run::new(trees, listen));
        for _ in 0..TICKS {
            if random.u8(..5) == 0 {
                let file = random_file(random);
                story.0.push(format!("reload {}: {}", file.0, file.1));
                for run in &mut runs {
                    run.runtime.reload([file.clone()]);
                }
            }
            let inputs = if random.bool() { Input::for_one_tick(random) } else { Vec::new() };
            let [unwatched_row, watched_row] = runs.each_mut().map(|run| run.step(&inputs));
            story.0.push(format!("{inputs:?} {watched_row}"));
            assert_eq!(unwatched_row, watched_row);
            let [unwatched_trees, watched_trees] = runs.each_ref().map(|run| run.runtime.inspect(&run.agent).trees);
            assert_eq!(unwatched_trees, watched_trees);
        }
        for run in runs {
            run.end();
        }
    });
}

/// The shortcuts for a row of leaves need small trees, with few keys and only the plainest nodes. The other random
/// trees are seldom like that. [`Npc::tick`] compares a watched run with an unwatched one.
#[test]
fn rows_of_leaves_run_as_they_do_one_by_one() {
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let main = plain_main_tree(random);
        let part = plain_branch(random, 2, &[]);
        let mut story = Story(vec![format!("seed {seed}:\nmain: {main}\npart: {part}")]);
        let keys = json!({ "actor": { "a": { "type": "bool" }, "n": { "type": "int" } } });
        let mut npc = Project::new("succeed").tree("main", keys, &main).tree("part", json!({}), &part).start();
        for _ in 0..TICKS {
            match random.u8(..10) {
                0 => npc.set("a", random.bool()),
                1 => npc.set("n", random.u8(..3)),
                2 => npc.fact("door", random.bool()),
                _ => &mut npc,
            };
            story.0.push(npc.tick());
        }
        npc.kill();
    }
}

fn plain_main_tree(random: &mut Rng) -> String {
    let built_in_leaves: &[&str] =
        if random.bool() { &[] } else { &["wait(seconds: 2)", r#"subtree(tree: "part", results: "any")"#] };
    let [first, second, last] = [2, 2, 3].map(|depth| plain_branch(random, depth, built_in_leaves));
    match random.u8(..3) {
        0 => last,
        1 => format!(r#"priority_list[guard(when: "a")[{first}], guard(when: "n > 0")[{second}], {last}]"#),
        _ => format!(r#"selector[guard(when: "n != 1", aborts: "lower_priority")[{first}], {last}]"#),
    }
}

/// Sequences and selectors above the game's leaves, and now and then one of `built_in_leaves`.
fn plain_branch(random: &mut Rng, depth: u32, built_in_leaves: &[&str]) -> String {
    if depth > 0 {
        let mut children = Vec::new();
        for _ in 0..random.u8(2..=5) {
            let child_depth = if random.u8(..4) == 0 { depth - 1 } else { 0 };
            children.push(plain_branch(random, child_depth, built_in_leaves));
        }
        let kind = random.choice(["sequence", "sequence", "selector"]).unwrap();
        return format!("{kind}[{}]", children.join(", "));
    }
    match random.u8(..6) {
        0 => r#"fact(name: "door")"#.to_owned(),
        1 if !built_in_leaves.is_empty() => random.choice(built_in_leaves).unwrap().to_string(),
        _ => {
            let script = random.choice(["S", "S", "S/F", "F/S", "RS", "RF/S", "US", "UUF/S", "RURS"]).unwrap();
            format!(r#"act(name: "act{}", script: "{script}")"#, random.u16(..))
        }
    }
}

type Compare = fn(&i64, &i64) -> bool;

const COMPARISONS: [(&str, Compare); 6] =
    [("==", i64::eq), ("!=", i64::ne), ("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge)];

/// Comparing an int key with a number is a shortcut even in a watched run. Adding 0 to the key turns it off.
#[test]
fn a_guard_on_one_key_agrees_with_the_general_expression() {
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let (operator, compare) = random.choice(COMPARISONS).unwrap();
        // The language has no literal for the smallest int.
        let bound = awkward_int(random).max(-i64::MAX);
        let mut story = Story(vec![format!("seed {seed}: n {operator} {bound}")]);
        let is_in_subtree = random.bool();
        let mut npcs = ["n", "n + 0"].map(|left| guarded_npc(&format!("{left} {operator} {bound}"), is_in_subtree));
        for _ in 0..TICKS {
            let near_bound = bound.saturating_add(random.i64(-1..=1));
            let value = if random.bool() { near_bound } else { awkward_int(random) };
            story.0.push(format!("n = {value}"));
            let [shortcut_row, general_row] = npcs.each_mut().map(|npc| {
                npc.with(|_, agent, _| agent.set_value("n", &Value::Int(value)).unwrap());
                npc.tick()
            });
            assert_eq!(shortcut_row, general_row);
            assert_eq!(shortcut_row.contains("open:R"), compare(&value, &bound), "{shortcut_row}");
        }
    }
}

/// An NPC that runs the action `open` while `when` is true, and `shut` otherwise.
fn guarded_npc(when: &str, is_in_subtree: bool) -> Npc {
    let tree = format!(r#"priority_list[guard(when: "{when}")[open:R], shut:R]"#);
    if is_in_subtree {
        Project::new(r#"subtree(tree: "part")"#).part("part", &tree).start()
    } else {
        Project::new(&tree).start()
    }
}

/// An int that is often at one end of the range, or near 0.
fn awkward_int(random: &mut Rng) -> i64 {
    match random.u8(..4) {
        0 => i64::MIN + random.i64(0..3),
        1 => i64::MAX - random.i64(0..3),
        2 => random.i64(-2..=2),
        _ => random.i64(..),
    }
}

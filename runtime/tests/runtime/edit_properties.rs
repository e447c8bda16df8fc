//! What holds for every tree under every edit.
//!
//! In every run, the test game itself checks that each action ends once and is only aborted at a safe point.

use std::collections::BTreeMap;

use regraft::{Event, Listen};
use serde_json::{Value as Json, json};

use crate::notation;
use crate::random_runs::{Run, TICKS, for_seeds_to_edit, step_both};
use crate::random_trees::{Input, SEALED};

/// Makes a node that has this `kind` into a plain one.
fn replace_kind(node: &mut Json, kind: &str, plain_kind: &str) {
    if node["kind"] == kind {
        node["kind"] = plain_kind.into();
        node["args"] = json!({});
    }
}

#[test]
fn an_edit_that_cannot_affect_the_run_does_not() {
    for_seeds_to_edit(|mut trees, random, story| {
        let mut untouched = Run::new(&trees, Listen::Off);
        let mut edited = Run::new(&trees, if random.bool() { Listen::Off } else { Listen::Everything });
        for _ in 0..TICKS {
            if random.u8(..4) == 0 {
                trees.edit_harmlessly(random);
                story.0.push(trees.to_string());
                assert_eq!(edited.runtime.reload(trees.project().0).problems, []);
            }
            step_both(&mut untouched, &mut edited, random, story);
        }
    });
}

#[test]
fn under_edits_restarts_and_saves_every_started_action_ends_exactly_once() {
    for_seeds_to_edit(|mut trees, random, story| {
        let mut run = Run::new(&trees, Listen::Off);
        for _ in 0..TICKS {
            // Several of these can come between two ticks.
            while random.u8(..3) == 0 {
                match random.u8(..6) {
                    0 => run.runtime.restart(&mut run.agent),
                    1 => run.agent = run.runtime.restore(&run.runtime.save(&run.agent)).unwrap().agent,
                    _ => story.0.push(trees.edit_in(&mut run.runtime, random)),
                }
                run.runtime.fire(&mut run.agent, "noise", None).unwrap();
            }
            let inputs = Input::for_one_tick(random);
            story.0.push(format!("{inputs:?} {}", run.step(&inputs)));
        }
        run.end();
    });
}

#[test]
fn a_limit_is_never_exceeded() {
    let mut limited = notation::parse(&format!("use_limit#{SEALED}(times: 2)[reward:RUS]"));
    limited["children"][0]["children"] = json!([]);
    let mut used_up = 0;
    for_seeds_to_edit(|mut trees, random, story| {
        // An impulse's copy of a subtree call is a place of its own, which events don't tell apart.
        trees.change_nodes(|node| replace_kind(node, "impulse", "fail"));
        trees.change_nodes(|node| replace_kind(node, "reset", "succeed"));
        trees.add_to_each(&limited, random);
        let mut run = Run::new(&trees, Listen::Everything);
        let mut rewards = BTreeMap::new();
        for _ in 0..TICKS {
            match random.u8(..12) {
                0 => run.runtime.restart(&mut run.agent),
                1 => run.agent = run.runtime.restore(&run.runtime.save(&run.agent)).unwrap().agent,
                2..5 => story.0.push(trees.edit_in(&mut run.runtime, random)),
                _ => {}
            }
            run.agent.listen(Listen::Everything);
            let inputs = Input::for_one_tick(random);
            story.0.push(format!("{inputs:?} {}", run.step(&inputs)));
            for event in run.agent.events() {
                if let Event::Entered { node } = event
                    && *node.id == *"reward"
                {
                    let count = rewards.entry((node.tree, node.mount)).or_insert(0);
                    *count += 1;
                    assert!(*count <= 2, "{rewards:?}");
                }
            }
        }
        used_up += rewards.values().filter(|&&count| count == 2).count();
    });
    assert!(used_up > 0, "no run came to a limit");
}

#[test]
fn saving_patching_and_loading_equals_a_hot_reload() {
    for_seeds_to_edit(|mut trees, random, story| {
        let mut hot = Run::new(&trees, Listen::Off);
        let mut patched = Run::new(&trees, Listen::Everything);
        for _ in 0..TICKS {
            if random.u8(..5) == 0 {
                let saved = serde_json::to_string(&patched.runtime.save(&patched.agent)).unwrap();
                // Only a running game has the old tree, and can finish an uninterruptible branch that is gone.
                if saved.contains("uninterruptible") {
                    return;
                }
                story.0.push(trees.edit_in(&mut hot.runtime, random));
                let mut runtime = trees.project().load();
                for (key, value) in hot.runtime.world_values() {
                    runtime.set_world_value(key, value).unwrap();
                }
                patched.agent = runtime.restore(&serde_json::from_str(&saved).unwrap()).unwrap().agent;
                patched.runtime = runtime;
            }
            let inputs = Input::for_one_tick(random);
            let expected = hot.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(patched.step(&inputs), expected);
            assert_eq!(patched.runtime.inspect(&patched.agent).trees, hot.runtime.inspect(&hot.agent).trees);
            assert_eq!(patched.runtime.inspect(&patched.agent).actor, hot.runtime.inspect(&hot.agent).actor);
        }
        patched.end();
    });
}

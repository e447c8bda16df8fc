//! What holds for every tree, whatever the host does.
//!
//! In every run, the test game itself checks that each action ends once and is only aborted at a safe point.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use regraft::{Agent, Checker, Event, Listen, NodeRef};
use regraft_formats::{Document, Node, Outcome, ProjectDoc, SourceFile, TreeDoc};
use serde_json::Value as Json;

use crate::random_runs::{AGENT_SEED, Run, TICKS, USUAL_SEEDS, for_each_seed, for_seeds_to_edit, seeds};
use crate::random_trees::{Input, Trees};
use crate::reference::{self, Reference};

/// An agent that nobody listens to takes the engine's fast paths, and one that is watched takes the general one.
#[test]
fn the_engine_agrees_with_the_reference_interpreter() {
    let mut cut_short: BTreeMap<&str, usize> = BTreeMap::new();
    for_each_seed(|trees, random, story| {
        let mut reference = Reference::new(trees, AGENT_SEED);
        let mut unwatched = Run::new(trees, Listen::Off);
        let mut watched = Run::new(trees, Listen::Everything);
        for _ in 0..TICKS {
            let inputs = Input::for_one_tick(random);
            let before: String = inputs.iter().map(|input| reference.apply(input)).collect();
            let expected = format!("{before} | {}", reference.tick());
            if let Some(reason) = reference.npc.unknown_because {
                *cut_short.entry(reason).or_default() += 1;
                break;
            }
            story.0.push(format!("{inputs:?} {expected}"));
            for (name, run) in [("unwatched", &mut unwatched), ("watched", &mut watched)] {
                assert_eq!(run.step(&inputs), expected, "{name}");
                assert_eq!(run.game.seconds_given, reference.npc.game.seconds_given, "{name}: the sum of dt");
                for key in ["a", "b", "c", "n", "m", "x", "items", "route"] {
                    assert_eq!(run.agent.value(key), Some(reference.key(key)), "{name}: {key}");
                }
            }
            assert_eq!(watched.take_messages(), std::mem::take(&mut reference.npc.messages));
        }
        unwatched.end();
        watched.end();
    });
    println!("runs that were cut short: {cut_short:?}");
    let allowed = seeds().count().div_ceil(10);
    assert!(cut_short.values().sum::<usize>() <= allowed, "too many runs were cut short: {cut_short:?}");
}

#[test]
fn saving_and_restoring_before_every_tick_equals_an_unbroken_run() {
    for_each_seed(|trees, random, story| {
        let [mut unbroken, mut broken] = [Listen::Everything, Listen::Off].map(|listen| Run::new(trees, listen));
        for _ in 0..TICKS {
            let text = serde_json::to_string(&broken.runtime.save(&broken.agent)).unwrap();
            let restored = broken.runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap();
            assert_eq!((restored.restarted, restored.dropped), (None, Vec::new()));
            broken.agent = restored.agent;
            let inputs = Input::for_one_tick(random);
            let expected = unbroken.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(broken.step(&inputs), expected);
            assert_eq!(broken.runtime.inspect(&broken.agent).actor, unbroken.runtime.inspect(&unbroken.agent).actor);
        }
        broken.end();
    });
}

#[test]
fn under_edits_and_forced_results_every_node_that_starts_ends_once() {
    for_seeds_to_edit(|mut trees, random, story| {
        let mut run = Run::new(&trees, Listen::Everything);
        let mut entered: Vec<NodeRef> = Vec::new();
        for _ in 0..TICKS {
            if random.u8(..5) == 0 {
                story.0.push(trees.edit_in(&mut run.runtime, random));
            }
            if let Some(node) = random.choice(&entered).filter(|_| random.u8(..12) == 0) {
                story.0.push(format!("force {node:?}"));
                run.agent.force(&node.tree, &node.id, Some(random.bool()));
            }
            let inputs = Input::for_one_tick(random);
            story.0.push(format!("{inputs:?} {}", run.step(&inputs)));
            follow_events(&mut entered, &mut run.agent);
            let mut running = run.running_nodes();
            for nodes in [&mut running, &mut entered] {
                nodes.sort_by_key(|node| (node.mount.clone(), node.id.clone()));
            }
            assert_eq!(running, entered, "the events and the view differ");
        }
        run.end();
    });
}

/// Versions that share nodes, as an editor's do, let the checker skip branches.
#[test]
fn after_any_edits_a_checker_finds_what_a_new_one_does() {
    for_each_seed(|trees, random, story| {
        let files = trees.project().0.into_iter().map(|(path, text)| SourceFile::parse(&path, text.as_bytes()));
        let mut checker = Checker::new(files.collect());
        checker.problems();
        for _ in 0..6 {
            let mut sources = checker.sources().clone();
            let mut tree = sources.tree("main").unwrap().clone();
            edit_tree(&mut tree, random);
            let mut project = sources.project().unwrap().clone();
            edit_project(&mut project, random);
            story.0.push(serde_json::to_string(&(&tree, &project)).unwrap());
            if random.bool() {
                sources.insert(SourceFile::unsaved("regraft.json", Document::Project(project)));
            }
            sources.insert(SourceFile::unsaved("main.tree.json", Document::Tree(tree)));
            checker.update(sources.clone());
            assert_eq!(checker.problems(), Checker::new(sources).problems());
        }
    });
}

fn edit_tree(tree: &mut TreeDoc, random: &mut Rng) {
    let mut node = tree.root.as_mut().unwrap();
    while !node.children.is_empty() && random.u8(..4) > 0 {
        node = random.choice(&mut Arc::make_mut(node).children).unwrap();
    }
    let wrap = |kind, child: &Arc<Node>| Node { children: vec![child.clone()], ..Node::new(kind) };
    match random.u8(..7) {
        0 => Arc::make_mut(node).disabled ^= true,
        1 => Arc::make_mut(node).children.reverse(),
        2 => *node = Node::new(random.choice(["succeed", "fail", "wiat"]).unwrap()).into(),
        3 => *node = wrap(random.choice(["sequence", "selector", "priority_list"]).unwrap(), node).into(),
        4 => *node = node.children.first().unwrap_or(node).clone(),
        5 => tree.returns = Some(vec![random.choice([Outcome::Success, Outcome::Failure]).unwrap()]),
        _ => {
            tree.actor.as_mut().unwrap().shift_remove(random.choice(["a", "b", "c"]).unwrap());
        }
    }
}

fn edit_project(project: &mut ProjectDoc, random: &mut Rng) {
    match random.u8(..12) {
        0 => project.world.clear(),
        1 => project.tags.clear(),
        2 => project.events.clear(),
        _ => {
            if let Some(alarm) = project.world.get_mut("alarm") {
                alarm.default = Some(random.bool().into());
            }
        }
    }
}

/// Keeps `entered` equal to the nodes that the event stream says are running.
fn follow_events(entered: &mut Vec<NodeRef>, agent: &mut Agent) {
    for event in agent.events() {
        match event {
            Event::Entered { node } => entered.push(node),
            Event::Exited { node, .. } => {
                let position = entered.iter().position(|other| *other == node);
                entered.remove(position.unwrap_or_else(|| panic!("{node:?} ended and hadn't started")));
            }
            _ => {}
        }
    }
}

#[test]
fn the_random_trees_use_every_built_in_kind_and_parameter() {
    let mut used = BTreeSet::new();
    for seed in USUAL_SEEDS {
        collect_kinds_and_params(&Trees::new(&mut Rng::with_seed(seed)).files["main"]["root"], &mut used);
    }
    let mut missing = Vec::new();
    for kind in Checker::new(Default::default()).kinds() {
        let params = kind.description.params.keys().chain(kind.description.branch_params.keys());
        let wanted = params.map(|param| format!("{}.{param}", kind.name)).chain([kind.name.to_owned()]);
        missing.extend(wanted.filter(|name| !used.contains(name)));
    }
    assert!(missing.is_empty(), "use these in tests/runtime/random_trees/templates.rs: {missing:?}");
}

/// Adds `kind` for each node of a branch, and `kind.param` for each argument.
fn collect_kinds_and_params(node: &Json, used: &mut BTreeSet<String>) {
    let kind = node["kind"].as_str().unwrap();
    let children = node["children"].as_array().unwrap();
    used.insert(kind.to_owned());
    for arguments in children.iter().map(|child| &child["branch"]).chain([&node["args"]]) {
        used.extend(arguments.as_object().into_iter().flatten().map(|(param, _)| format!("{kind}.{param}")));
    }
    for child in children {
        collect_kinds_and_params(child, used);
    }
}

#[test]
fn the_reference_interpreter_has_every_built_in_kind() {
    let checker = Checker::new(Default::default());
    let missing: Vec<_> = checker.kinds().map(|kind| kind.name).filter(|name| !reference::has_kind(name)).collect();
    assert!(missing.is_empty(), "add these to tests/runtime/reference/kinds.rs: {missing:?}");
}

//! What holds for every tree, whatever the host does. `REGRAFT_SEEDS=100000` tries more than the usual seeds.
//!
//! In every run, the test game itself checks that each action ends once and is only aborted at a safe point.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use regraft::{Agent, Checker, Event, Listen, NodeRef, Runtime, TreeView, Value};
use regraft_formats::{Document, Node, Outcome, SourceFile};

use crate::game::Game;
use crate::harness::{DT, kill};
use crate::random_trees::{Input, Kinds, Trees};
use crate::reference::Reference;

const TICKS: usize = 40;

fn for_each_seed(kinds: Kinds, property: impl Fn(&Trees, &mut Rng, &mut Story)) {
    for seed in 0..std::env::var("REGRAFT_SEEDS").map_or(600, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let trees = Trees::new(&mut random, kinds);
        property(&trees, &mut random, &mut Story(vec![format!("seed {seed}: {trees:#?}")]));
    }
}

/// What has happened so far, which is printed if the test fails.
struct Story(Vec<String>);

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0.join("\n"));
        }
    }
}

struct Run {
    runtime: Runtime<Game>,
    agent: Agent,
    game: Game,
}

impl Run {
    fn new(trees: &Trees, listen: Listen) -> Self {
        let runtime = trees.project().load();
        let mut agent = runtime.spawn("main", 3).unwrap_or_else(|error| panic!("{error}"));
        agent.listen(listen);
        Self { runtime, agent, game: Game::default() }
    }

    fn step(&mut self, inputs: &[Input]) -> String {
        let Self { runtime, agent, game } = self;
        let before: String = inputs.iter().map(|input| input.apply(runtime, agent, game)).collect();
        let status = runtime.tick(agent, game, DT);
        format!("{before} | {}", game.take_row(status))
    }

    fn running_nodes(&self) -> Vec<NodeRef> {
        let nodes = |view: TreeView| {
            view.running.into_iter().map(move |id| NodeRef { tree: view.tree.clone(), mount: view.mount.clone(), id })
        };
        self.runtime.inspect(&self.agent).trees.into_iter().flat_map(nodes).collect()
    }

    fn end(mut self) {
        kill(&self.runtime, &mut self.agent, &mut self.game);
    }
}

#[test]
fn the_engine_agrees_with_the_reference_interpreter() {
    for_each_seed(Kinds::Modelled, |trees, random, story| {
        let mut reference = Reference::new(trees);
        let mut runs = [Listen::Off, Listen::Everything].map(|listen| Run::new(trees, listen));
        for _ in 0..TICKS {
            let inputs = trees.inputs(random);
            let before: String = inputs.iter().map(|input| reference.apply(input)).collect();
            let expected = format!("{before} | {}", reference.tick());
            story.0.push(format!("{inputs:?} {expected}"));
            for run in &mut runs {
                assert_eq!(run.step(&inputs), expected);
                for key in ["a", "b", "c"] {
                    assert_eq!(run.agent.value(key), Some(Value::Bool(reference.world.test(key))), "{key}");
                }
            }
        }
        runs.into_iter().for_each(Run::end);
    });
}

#[test]
fn saving_and_restoring_before_every_tick_equals_an_unbroken_run() {
    for_each_seed(Kinds::All, |trees, random, story| {
        let [mut unbroken, mut broken] = [Listen::Everything, Listen::Off].map(|listen| Run::new(trees, listen));
        for _ in 0..TICKS {
            let text = serde_json::to_string(&broken.runtime.save(&broken.agent)).unwrap();
            let restored = broken.runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap();
            assert_eq!((restored.restarted, restored.dropped), (None, Vec::new()));
            broken.agent = restored.agent;
            let inputs = trees.inputs(random);
            let expected = unbroken.step(&inputs);
            story.0.push(format!("{inputs:?} {expected}"));
            assert_eq!(broken.step(&inputs), expected);
            assert_eq!(broken.runtime.inspect(&broken.agent).actor, unbroken.runtime.inspect(&unbroken.agent).actor);
        }
        broken.end();
    });
}

#[test]
fn under_reloads_and_forced_results_every_node_that_starts_ends_once() {
    for_each_seed(Kinds::All, |trees, random, story| {
        let mut run = Run::new(trees, Listen::Everything);
        let mut entered: Vec<NodeRef> = Vec::new();
        for _ in 0..TICKS {
            if random.u8(..12) == 0 {
                let files = Trees::new(random, Kinds::All).project().0;
                let file = random.choice(files).unwrap();
                story.0.push(format!("reload {}", file.1.split_whitespace().collect::<String>()));
                run.runtime.reload([file]);
                // A version with the same logic can rename running nodes. Firing makes the agent take it now.
                run.runtime.fire(&mut run.agent, "noise", None).unwrap();
                entered = run.running_nodes();
            }
            if let Some(node) = random.choice(&entered).filter(|_| random.u8(..12) == 0) {
                story.0.push(format!("force {node:?}"));
                run.agent.force(&node.tree, &node.id, Some(random.bool()));
            }
            let inputs = trees.inputs(random);
            story.0.push(format!("{inputs:?} {}", run.step(&inputs)));
            follow(&mut entered, &mut run.agent);
            let mut running = run.running_nodes();
            for nodes in [&mut running, &mut entered] {
                nodes.sort_by_key(|node| (node.mount.clone(), node.id.clone()));
            }
            assert_eq!(running, entered, "the events and the view differ");
        }
        run.end();
    });
}

/// An agent that nobody listens to takes shorter ways through a reload.
#[test]
fn listening_changes_nothing_under_reloads() {
    for_each_seed(Kinds::All, |trees, random, story| {
        let mut runs = [Listen::Off, Listen::Everything].map(|listen| Run::new(trees, listen));
        for _ in 0..TICKS {
            if random.u8(..5) == 0 {
                let files = Trees::new(random, Kinds::All).project().0;
                let file = random.choice(files).unwrap();
                story.0.push(format!("reload {}", file.1.split_whitespace().collect::<String>()));
                runs.iter_mut().for_each(|run| drop(run.runtime.reload([file.clone()])));
            }
            let inputs = if random.bool() { trees.inputs(random) } else { Vec::new() };
            let [quiet, heard] = runs.each_mut().map(|run| (run.step(&inputs), run.runtime.inspect(&run.agent).trees));
            story.0.push(format!("{inputs:?} {}", heard.0));
            assert_eq!(quiet, heard);
        }
        runs.into_iter().for_each(Run::end);
    });
}

/// Versions that share nodes, as an editor's do, let the checker skip branches.
#[test]
fn after_any_edits_a_checker_finds_what_a_new_one_does() {
    for_each_seed(Kinds::All, |trees, random, story| {
        let files = trees.project().0.into_iter().map(|(path, text)| SourceFile::parse(&path, text.as_bytes()));
        let mut checker = Checker::new(files.collect());
        checker.problems();
        for _ in 0..6 {
            let mut sources = checker.sources().clone();
            let mut tree = sources.tree("main").unwrap().clone();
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
                _ => drop(tree.actor.as_mut().unwrap().shift_remove(random.choice(["a", "b", "c"]).unwrap())),
            }
            let mut project = sources.project().unwrap().clone();
            match random.u8(..12) {
                0 => project.world.clear(),
                1 => project.tags.clear(),
                2 => project.events.clear(),
                _ => project.world.values_mut().for_each(|key| key.default = Some(random.bool().into())),
            }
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

/// Keeps the nodes that the event stream says are running.
fn follow(entered: &mut Vec<NodeRef>, agent: &mut Agent) {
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
fn the_random_trees_use_every_built_in_kind() {
    let mut words = BTreeSet::new();
    for seed in 0..600 {
        let main = Trees::new(&mut Rng::with_seed(seed), Kinds::All).main;
        words.extend(main.split(['(', '[', ']', ',', ' ']).map(str::to_owned));
    }
    let checker = Checker::new(Default::default());
    let unused: Vec<_> = checker.kinds().map(|kind| kind.name).filter(|name| !words.contains(*name)).collect();
    assert_eq!(unused, [""; 0]);
}

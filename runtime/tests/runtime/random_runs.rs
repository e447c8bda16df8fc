//! What the property tests share: their seeds, and an agent that runs a random project.
//!
//! `REGRAFT_SEEDS=100000` tries more than the usual seeds, and `REGRAFT_SEEDS=71..72` only seed 71.

use std::ops::Range;

use fastrand::Rng;
use regraft::{Agent, Event, Listen, NodeRef, Runtime, TreeView};

use crate::game::Game;
use crate::harness::{DT, kill};
use crate::random_trees::{Input, Trees};

pub const TICKS: usize = 40;
pub const USUAL_SEEDS: Range<u64> = 0..600;
pub const AGENT_SEED: u64 = 3;

pub fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("REGRAFT_SEEDS") else { return USUAL_SEEDS };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

/// Checks a property on the random project of each seed.
pub fn for_each_seed(mut property: impl FnMut(&Trees, &mut Rng, &mut Story)) {
    for seed in seeds() {
        let mut random = Rng::with_seed(seed);
        let trees = Trees::new(&mut random);
        property(&trees, &mut random, &mut Story(vec![format!("seed {seed}:\n{trees}")]));
    }
}

/// As [`for_each_seed`] for a quarter of the seeds, since edits take longer than ticks. The project is ready for them.
pub fn for_seeds_to_edit(mut property: impl FnMut(Trees, &mut Rng, &mut Story)) {
    let first = seeds().start;
    for seed in (first..).take(seeds().count().div_ceil(4)) {
        let mut random = Rng::with_seed(seed);
        let mut trees = Trees::new(&mut random);
        trees.slow_loops_down();
        let mut story = Story(vec![format!("seed {seed}:\n{trees}")]);
        property(trees, &mut random, &mut story);
    }
}

/// What has happened so far, which is printed if the test fails.
pub struct Story(pub Vec<String>);

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0.join("\n"));
        }
    }
}

/// One agent that runs a random project.
pub struct Run {
    pub runtime: Runtime<Game>,
    pub agent: Agent,
    pub game: Game,
}

impl Run {
    pub fn new(trees: &Trees, listen: Listen) -> Self {
        Self::in_runtime(trees.project().load(), listen)
    }

    pub fn in_runtime(runtime: Runtime<Game>, listen: Listen) -> Self {
        let mut agent = runtime.spawn("main", AGENT_SEED).unwrap_or_else(|error| panic!("{error}"));
        agent.listen(listen);
        Self { runtime, agent, game: Game::default() }
    }

    /// Applies the inputs and ticks once. Gives what the game logged, and the status.
    pub fn step(&mut self, inputs: &[Input]) -> String {
        let Self { runtime, agent, game } = self;
        let before: String = inputs.iter().map(|input| input.apply(runtime, agent, game)).collect();
        let status = runtime.tick(agent, game, DT);
        format!("{before} | {}", game.take_row(status))
    }

    pub fn running_nodes(&self) -> Vec<NodeRef> {
        let nodes = |view: TreeView| {
            view.running.into_iter().map(move |id| NodeRef { tree: view.tree.clone(), mount: view.mount.clone(), id })
        };
        let view = self.runtime.inspect(&self.agent);
        view.trees.into_iter().flat_map(nodes).chain(view.ending).collect()
    }

    /// What `log` nodes have said since the last call.
    pub fn take_messages(&mut self) -> Vec<String> {
        let message = |event| match event {
            Event::Log { message, .. } => Some(message),
            _ => None,
        };
        self.agent.events().filter_map(message).collect()
    }

    /// Kills the agent, which checks that every action that started has ended.
    pub fn end(mut self) {
        kill(&self.runtime, &mut self.agent, &mut self.game);
    }
}

/// Gives two runs the same inputs for a tick, after which they must have done the same and have the same keys.
pub fn step_both(model: &mut Run, other: &mut Run, random: &mut Rng, story: &mut Story) {
    let inputs = Input::for_one_tick(random);
    let expected = model.step(&inputs);
    story.0.push(format!("{inputs:?} {expected}"));
    assert_eq!(other.step(&inputs), expected);
    assert_eq!(other.game, model.game);
    assert_eq!(other.runtime.inspect(&other.agent).actor, model.runtime.inspect(&model.agent).actor);
}

//! Answers a condition about an NPC from outside its tree.
//!
//! The condition is compiled as a tree of its own, with a copy of the NPC's keys. So it means just what it would in a
//! guard, and asking never changes the run.

use std::sync::Arc;

use regraft::{Agent, Checker, Entity, Problem, Runtime, Status};
use regraft_formats::{
    Arg, Document, Keys, Node, PROJECT_FILE, ParamType, ProjectDoc, Role, SourceFile, Sources, TreeDoc, tree_file,
};

use super::Simulation;
use super::simulator::nodes;
use crate::AgentTick;
use crate::actions::{self, NpcContext, Sandbox};
use crate::node_stubs::NodeStubs;
use crate::stubs::ScriptPositions;

pub(crate) const PROBE_TREE: &str = "probe";

/// One condition about one NPC.
pub(crate) struct Probe {
    runtime: Runtime<Sandbox>,
    /// As it is before its first tick.
    fresh: Agent,
    agent: Agent,
    /// An index into [`Tick::npcs`](crate::Tick::npcs).
    npc: usize,
}

/// A built-in node that succeeds if `condition` is true, and fails if it isn't.
fn test_node(condition: &str) -> Option<Node> {
    let built_ins = Checker::new(Sources::default());
    let mut leaves = built_ins.kinds().filter(|kind| kind.description.role == Role::Condition);
    leaves.find_map(|kind| {
        let param = kind.description.param_of_type(&ParamType::Condition)?;
        let args = [(param.to_owned(), Arg::Literal(condition.into()))].into();
        (kind.description.params.len() == 1).then(|| Node { args, ..Node::new(kind.name) })
    })
}

/// The project's enums and the game's functions, and a tree that tests `condition` on the keys of `main_tree`.
pub(crate) fn probe_sources(of: &Sources, main_tree: &str, condition: &str) -> Sources {
    let project = of.project().cloned().unwrap_or_default();
    let mut keys: Keys = project.world;
    if let Some(main) = of.tree(main_tree) {
        let sets = main.uses.iter().filter_map(|set| project.key_sets.get(set).or(project.group_keys.get(set)));
        keys.extend(sets.chain(&main.actor).flat_map(Keys::clone));
    }
    let tree = TreeDoc { actor: Some(keys), root: test_node(condition).map(Arc::new), ..TreeDoc::default() };
    let project = ProjectDoc { enums: project.enums, ..ProjectDoc::default() };
    let mut sources = Sources::default();
    sources.insert(SourceFile::unsaved(PROJECT_FILE, Document::Project(project)));
    sources.insert(SourceFile::unsaved(&tree_file(PROBE_TREE), Document::Tree(tree)));
    for file in of.files() {
        let Some(mut declared) = file.nodes().cloned() else { continue };
        declared.nodes.retain(|_, kind| kind.role == Role::Function);
        sources.insert(SourceFile::unsaved(file.path(), Document::Nodes(declared)));
    }
    sources
}

impl Simulation {
    /// Compiles a condition about `npc`, or says what is wrong with it.
    pub(crate) fn probe(&self, npc: usize, condition: &str) -> Result<Probe, Box<Problem>> {
        let sources = probe_sources(self.sources(), self.state.npcs[npc].agent.tree(), condition);
        let nodes = nodes(&sources, &actions::simulated_kinds(&sources, &self.scenario));
        let runtime = Runtime::from_sources(sources, nodes);
        let mut agent = runtime.spawn(PROBE_TREE, 0).map_err(|error| {
            let first = error.problems().iter().find(|problem| problem.is_error());
            first.cloned().unwrap_or_else(|| Problem::error(&self.file, error.message()))
        })?;
        runtime.set_entity(&mut agent, Entity(self.state.npcs[npc].thing as u64));
        Ok(Probe { runtime, fresh: agent.clone(), agent, npc })
    }

    /// Whether `npc` has the thing at index `thing` in its sight now.
    pub(crate) fn sees(&self, npc: usize, thing: usize) -> bool {
        self.state.stage.sees(self.state.npcs[npc].thing, thing)
    }
}

impl Probe {
    /// Whether the condition is true after the NPC's `tick`. Ask once for each tick, so that `time()` keeps up.
    pub fn is_true(&mut self, simulation: &mut Simulation, tick: &AgentTick) -> bool {
        if tick.number == 1 {
            self.agent = self.fresh.clone();
        }
        for (key, value) in tick.view.world.iter().chain(tick.view.group_keys()).chain(&tick.view.actor) {
            // The probe was given every one of these keys, with the same type.
            self.agent.set_value(key, value).ok();
        }
        let mut turn = NpcContext {
            npc: simulation.state.npcs[self.npc].thing,
            stage: &mut simulation.state.stage,
            scenario: &simulation.scenario,
            scripts: &mut ScriptPositions::new(),
            node_stubs: &mut NodeStubs::default(),
            function_results: &simulation.state.function_results,
            writes: Vec::new(),
        };
        self.runtime.tick(&mut self.agent, &mut turn, simulation.scenario.dt as f32) == Status::Success
    }
}

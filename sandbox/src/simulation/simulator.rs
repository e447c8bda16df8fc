//! Sets up many scenarios of one project, and compiles each tree once for all of them.

use std::collections::HashMap;

use regraft::{Nodes, Problem, Runtime};
use regraft_formats::{Document, ScenarioDoc, SourceFile, Sources};

use super::Simulation;
use crate::actions::{self, Sandbox};
use crate::stubs;

/// A project, ready to run its scenarios.
pub struct Simulator {
    sources: Sources,
    /// By the kinds that the scene simulates, since a tree is compiled for one set of nodes.
    runtimes: HashMap<Vec<&'static str>, Runtime<Sandbox>>,
}

impl Simulator {
    /// For the project in `sources`.
    pub fn new(sources: Sources) -> Self {
        Self { sources, runtimes: HashMap::new() }
    }

    /// See [`Simulation::new`].
    ///
    /// # Errors
    /// Every problem that stops it from running.
    pub fn start(&mut self, file: &SourceFile) -> Result<Simulation, Vec<Problem>> {
        self.start_with_seed(file, None)
    }

    /// As [`Self::start`], with a `seed` in place of the scenario's own.
    ///
    /// # Errors
    /// Every problem that stops it from running.
    pub fn start_with_seed(&mut self, file: &SourceFile, seed: Option<u64>) -> Result<Simulation, Vec<Problem>> {
        let scenario = scenario_in(file, seed)?;
        let simulated = actions::simulated_kinds(&self.sources, &scenario);
        let first = self.runtimes.entry(simulated.clone());
        let first =
            first.or_insert_with(|| Runtime::from_sources(self.sources.clone(), nodes(&self.sources, &simulated)));
        Simulation::in_runtime(first.with_same_trees(nodes(&self.sources, &simulated)), None, file, scenario)
    }

    /// As [`Self::start_with_seed`], with the trees of a `bundle`. Problems call it `bundle_name`.
    ///
    /// # Errors
    /// Every problem that stops it from running.
    pub fn start_packed(
        &self,
        file: &SourceFile,
        seed: Option<u64>,
        bundle: &[u8],
        bundle_name: &str,
    ) -> Result<Simulation, Vec<Problem>> {
        let scenario = scenario_in(file, seed)?;
        let nodes = nodes(&self.sources, &actions::simulated_kinds(&self.sources, &scenario));
        let runtime =
            Runtime::from_bundle(bundle, nodes).map_err(|error| vec![Problem::error(bundle_name, error.message())])?;
        Simulation::in_runtime(runtime, Some(self.sources.clone()), file, scenario)
    }
}

fn scenario_in(file: &SourceFile, seed: Option<u64>) -> Result<ScenarioDoc, Vec<Problem>> {
    let Document::Scenario(scenario) = file.document().map_err(|problem| vec![problem.clone()])? else {
        let problem = Problem::error(file.path(), "this isn't a scenario");
        return Err(vec![problem.with_fix("name a *.scenario.json file")]);
    };
    Ok(ScenarioDoc { seed: seed.unwrap_or(scenario.seed), ..scenario.clone() })
}

/// The sandbox's code for the kinds that are `simulated`, and stubs for all others.
pub(super) fn nodes(sources: &Sources, simulated: &[&str]) -> Nodes<Sandbox> {
    let mut nodes = Nodes::new();
    stubs::register(&mut nodes);
    actions::register_as_declared(&mut nodes, sources, simulated);
    nodes
}

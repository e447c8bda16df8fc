//! Sets up many scenarios of one project, and compiles each tree once for all of them.

use std::collections::HashMap;

use regraft::{Nodes, Problem, Runtime};
use regraft_formats::{Document, SourceFile, Sources};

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
        let Document::Scenario(scenario) = file.document().map_err(|problem| vec![problem.clone()])?.clone() else {
            let problem = Problem::error(file.path(), "this isn't a scenario");
            return Err(vec![problem.with_fix("name a *.scenario.json file")]);
        };
        let simulated = actions::simulated_kinds(&self.sources, &scenario);
        let nodes = || {
            let mut nodes = Nodes::new();
            stubs::register(&mut nodes);
            actions::register(&mut nodes, |kind| simulated.contains(&kind));
            nodes
        };
        let first = self.runtimes.entry(simulated.clone());
        let first = first.or_insert_with(|| Runtime::from_sources(self.sources.clone(), nodes()));
        Simulation::in_runtime(first.with_same_trees(nodes()), file, scenario)
    }
}

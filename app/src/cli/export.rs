//! `regraft export`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regraft::Checker;
use regraft_formats::{FileKind, tree_name};
use regraft_sandbox::Simulation;
use regraft_sandbox::debug::Statuses;

use super::{Failure, Project};
use crate::model::kinds::Kinds;
use crate::ui::export::{Format, Picture};

#[derive(clap::Args)]
pub struct Arguments {
    /// A *.tree.json file
    tree: PathBuf,
    /// Without it: SVG if the output's name ends in .svg, and otherwise Mermaid
    #[arg(long)]
    format: Option<Format>,
    /// The file to write, instead of standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Colour the nodes as they stand in this scenario
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// The tick to show, instead of the scenario's last
    #[arg(long, requires = "scenario", value_parser = clap::value_parser!(u64).range(1..))]
    tick: Option<u64>,
}

pub fn export(arguments: &Arguments) -> Result<(), Failure> {
    let project = Project::around(&arguments.tree)?;
    let file = project.file(FileKind::Tree)?;
    let document = file.document().map_err(|problem| Failure::Files(vec![problem.clone()]))?;
    let (Some(tree), Some(name)) = (document.tree(), tree_name(file.path())) else { return Ok(()) };
    let statuses = arguments.scenario.as_ref().map(|scenario| statuses(scenario, arguments.tick)).transpose()?;
    let shown = statuses.as_ref().map(|statuses| {
        let absent = || Failure::Call(format!("the scenario's NPC doesn't run `{name}` at that tick"));
        statuses.most_active_mount(name).and_then(|mount| statuses.in_tree(mount, &name.into())).ok_or_else(absent)
    });
    let kinds = Kinds::of(&Checker::new(project.sources.clone()));
    let format = arguments.format.or(arguments.out.as_deref().map(Format::of)).unwrap_or(Format::Mermaid);
    let text = Picture { name, tree, kinds: &kinds, statuses: shown.transpose()? }.write(format);
    match &arguments.out {
        Some(out) if super::versions::kind_by_name(out).is_some() => {
            Err(Failure::Call(format!("{} is a project file's name", out.display())))
        }
        Some(out) => regraft_formats::save(out, &text).map_err(|error| Failure::writing(out, &error)),
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}

fn statuses(scenario: &Path, tick: Option<u64>) -> Result<Statuses, Failure> {
    let project = Project::around(scenario)?;
    let mut simulation =
        Simulation::new(project.sources.clone(), project.file(FileKind::Scenario)?).map_err(Failure::Files)?;
    let last = simulation.scenario().ticks;
    if tick.is_some_and(|tick| tick > last) {
        return Err(Failure::Call(format!("the scenario has only {last} ticks")));
    }
    let tick =
        (0..tick.unwrap_or(last)).map(|_| simulation.step()).last().unwrap_or_else(|| simulation.state_as_tick());
    Ok(tick.npcs.first().map(|npc| Statuses::new(None, npc, None)).unwrap_or_default())
}

//! `regraft explore`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use regraft::Value;
use regraft_formats::{FileKind, to_text, tree_file, tree_name};
use regraft_sandbox::debug::{Sentence, finding_text, search_text};
use regraft_sandbox::explore::{Extent, Fault, Finding, Progress, npcs_to_explore};
use serde_json::json;

use super::printable::one_line;
use super::table::sentence_text;
use super::{Failure, Project, counted, note};
use crate::model::exploration::scenario_name;
use crate::model::scenario_edit::free_name;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project, or a folder or tree in one
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Explore only this tree or archetype
    #[arg(long, value_name = "NAME")]
    tree: Option<String>,
    /// Print each finding as one line of JSON
    #[arg(long)]
    json: bool,
    /// Write each finding's scenario into this folder
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn explore(arguments: &Arguments) -> Result<(), Failure> {
    let project = Project::around(&arguments.path)?;
    let sources = &project.sources;
    let report = regraft_sandbox::explore::explore(sources, &chosen_npcs(arguments, &project)?, &Progress::default());
    let render = |sentence: &Sentence| sentence_text(sentence, sources, Value::to_string);
    let (dismissed, findings): (Vec<_>, Vec<_>) = report.findings.iter().partition(|one| one.is_dismissed(sources));

    let mut out = io::stdout().lock();
    let mut written = BTreeSet::new();
    for finding in &findings {
        let text = finding_text(finding, &render);
        let scenario = arguments.out.as_ref().map(|folder| write_scenario(finding, &text, folder, &mut written));
        let scenario = scenario.transpose()?.flatten().map(|path| path.display().to_string());
        let tick = finding.witness.as_ref().map(|witness| witness.tick);
        let Finding { fault, node, .. } = finding;
        if arguments.json {
            let line = json!({ "finding": fault.word(), "tree": node.tree, "node": node.node, "scenario": scenario, "tick": tick, "message": text });
            writeln!(out, "{line}")?;
            continue;
        }
        writeln!(
            out,
            "{}",
            one_line(&format!("{}: node {}: {}: {text}", tree_file(&node.tree), node.node, fault.word()))
        )?;
        if let Some((scenario, tick)) = scenario.zip(tick) {
            writeln!(out, "{}", one_line(&format!("    see tick {tick} of {scenario}")))?;
        }
    }

    let mut problems = Vec::new();
    for search in &report.searches {
        note(one_line(&search_text(search, &render)));
        if let (Extent::Broken(problem), None) = (&search.extent, &search.intent) {
            problems.push((**problem).clone());
        }
    }
    problems.dedup();
    let count = findings.iter().filter(|finding| finding.fault != Fault::NotReached).count();
    note(format!("{}, {} dismissed", counted(count, "finding"), dismissed.len()));
    if count == 0 && problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

fn chosen_npcs(arguments: &Arguments, project: &Project) -> Result<Vec<String>, Failure> {
    let sources = &project.sources;
    let Some(name) = arguments.tree.as_deref().or_else(|| tree_name(&project.part)) else {
        let mut npcs = npcs_to_explore(sources);
        npcs.retain(|npc| project.covers(&tree_file(npc)));
        let none = || Failure::Call(format!("there is no main tree in {}", arguments.path.display()));
        return if npcs.is_empty() { Err(none()) } else { Ok(npcs) };
    };
    let known = crate::model::references::names_to_spawn(sources);
    if !known.iter().any(|known| known == name) {
        let fix = regraft_formats::did_you_mean(name, known.iter().map(String::as_str), "name another");
        return Err(Failure::Call(format!("there is no tree or archetype `{name}`: {fix}")));
    }
    Ok(vec![name.to_owned()])
}

/// Gives the file's path, if the finding has a scenario. A file that an earlier run has written is written over only
/// if it would come out the same, since it may have been kept as a test.
fn write_scenario(
    finding: &Finding,
    text: &str,
    folder: &Path,
    written: &mut BTreeSet<String>,
) -> Result<Option<PathBuf>, Failure> {
    let Some(witness) = &finding.witness else { return Ok(None) };
    let contents = to_text(&regraft_formats::ScenarioDoc { help: text.to_owned(), ..witness.scenario.clone() });
    let path_of = |name: &str| folder.join(format!("{name}{}", FileKind::Scenario.suffix()));
    let is_free = |name: &str| {
        !written.contains(name)
            && (!path_of(name).exists() || std::fs::read(path_of(name)).is_ok_and(|old| old == contents.as_bytes()))
    };
    let name = free_name(&scenario_name(finding), is_free);
    let path = path_of(&name);
    regraft_formats::save(&path, &contents).map_err(|error| Failure::writing(&path, &error))?;
    written.insert(name);
    Ok(Some(path))
}

//! `regraft replay`

use std::io::{self, Write};
use std::path::Path;

use regraft::{Problem, Value};
use regraft_formats::{Json, Sources};
use regraft_sandbox::debug::{Sentence, deeds_text};
use regraft_sandbox::{Keep, RecordingFile};
use serde_json::json;

use super::printable::one_line;
use super::table::sentence_text;
use super::{Failure, Project, counted, must_exist};

/// Where one recording parts from today's trees, in words.
struct Parting {
    tick: u64,
    recorded: String,
    replayed: String,
}

/// A recording outside any project is replayed on the one in the current folder, unless `project` names another.
pub fn replay(path: &Path, project: Option<&Path>, as_json: bool) -> Result<(), Failure> {
    let is_folder = must_exist(path)?.is_dir();
    let own_project = regraft_formats::locate(path).map(|_| path);
    let project = Project::around(project.or(own_project).unwrap_or(Path::new(".")))?;
    let paths = if is_folder {
        RecordingFile::all_in(path).map_err(|error| Failure::Call(format!("can't read {}: {error}", path.display())))?
    } else {
        vec![path.to_owned()]
    };
    if paths.is_empty() {
        return Err(Failure::Call(format!("there is no *{} file in {}", RecordingFile::SUFFIX, path.display())));
    }

    let mut out = io::stdout().lock();
    let mut problems = Vec::new();
    let mut differences = Vec::new();
    for path in &paths {
        let name = path.display().to_string();
        let outcome = RecordingFile::read(path, &name).map_err(|problem| vec![*problem]).and_then(|file| {
            let is_passed_over = is_folder && !file.can_be_replayed();
            (!is_passed_over).then(|| compare(&file, &name, &project.sources)).transpose()
        });
        let parting = match outcome {
            Ok(Some(parting)) => parting,
            Ok(None) => {
                super::note(one_line(&format!("skipped  {name}: it can only be viewed")));
                continue;
            }
            Err(causes) => {
                problems.extend(causes.into_iter().filter(|cause| !problems.contains(cause)).collect::<Vec<_>>());
                continue;
            }
        };
        let difference = parting.as_ref().map(|Parting { tick, recorded, replayed }| {
            json!({ "recording": name, "tick": tick, "recorded": recorded, "replayed": replayed })
        });
        match parting {
            _ if as_json => writeln!(out, "{}", json!({ "recording": name, "first_difference": difference }))?,
            None => writeln!(out, "same     {}", one_line(&name))?,
            Some(Parting { tick, recorded, replayed }) => {
                let [name, recorded, replayed] = [&name, &recorded, &replayed].map(|text| one_line(text));
                writeln!(out, "DIFFERS  {name} at tick {tick}\n    recorded: {recorded}\n    now:      {replayed}")?;
            }
        }
        differences.extend(difference);
    }
    if is_folder && as_json {
        let changed: Vec<&Json> = differences.iter().map(|difference| &difference["recording"]).collect();
        writeln!(
            out,
            "{}",
            json!({ "recordings": paths.len(), "changed": changed, "first_difference": differences.first() })
        )?;
    } else if is_folder {
        writeln!(out, "\n{}, {} changed", counted(paths.len(), "recording"), differences.len())?;
    }
    if differences.is_empty() && problems.is_empty() { Ok(()) } else { Err(Failure::Files(problems)) }
}

fn compare(file: &RecordingFile, name: &str, today: &Sources) -> Result<Option<Parting>, Vec<Problem>> {
    let Some(difference) = regraft_sandbox::replay(file, name, today, Keep::Nothing)?.difference else {
        return Ok(None);
    };
    let text = |deeds, sources: &Sources| {
        deeds_text(deeds, &|sentence: &Sentence| sentence_text(sentence, sources, Value::to_string))
    };
    Ok(Some(Parting {
        tick: difference.tick,
        recorded: text(&difference.recorded, &file.sources(today)),
        replayed: text(&difference.replayed, today),
    }))
}

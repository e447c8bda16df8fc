//! `regraft run` and `regraft play`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use regraft::live::LinkOptions;
use regraft::{Event, Reload};
use regraft_formats::{FileKind, ScenarioEvent};
use regraft_sandbox::{Simulation, Simulator, Tick};

use super::{Failure, Project, note, table};
use crate::ui::{self, PlayedGame};

const EDITOR_WAIT: Duration = Duration::from_secs(5);
/// How often the editor is answered between ticks.
const FRAME: Duration = Duration::from_millis(16);

/// A scenario that runs in this process and prints its ticks.
struct Game {
    simulation: Simulation,
    root: PathBuf,
    json: bool,
}

impl Game {
    fn load(scenario: &Path, json: bool, bundle: Option<&Path>, seed: Option<u64>) -> Result<Self, Failure> {
        let project = Project::around(scenario)?;
        let file = project.file(FileKind::Scenario)?;
        let mut simulator = Simulator::new(project.sources.clone());
        let simulation = match bundle {
            Some(path) => {
                let unreadable = |error| Failure::Call(format!("can't open {}: {error}", path.display()));
                simulator.start_packed(
                    file,
                    seed,
                    &std::fs::read(path).map_err(unreadable)?,
                    &path.display().to_string(),
                )
            }
            None => simulator.start_with_seed(file, seed),
        };
        let simulation = simulation.map_err(Failure::Files)?;
        for warning in simulation.warnings(file) {
            note(warning);
        }
        if !json {
            writeln!(io::stdout(), "{}", table::HEADER)?;
        }
        Ok(Self { simulation, root: project.root, json })
    }
}

impl PlayedGame for Game {
    fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    fn schedule(&mut self, event: ScenarioEvent) -> Result<(), String> {
        self.simulation.schedule(event)
    }

    fn step(&mut self) -> io::Result<Tick> {
        let tick = self.simulation.step();
        for (name, npc) in self.simulation.npc_names().zip(&tick.npcs) {
            for event in &npc.events {
                if let Event::Lost { loss } = event {
                    note(format!("{name}: {loss}"));
                }
            }
        }
        let line = if self.json { tick.to_json().to_string() } else { table::row(&self.simulation, &tick) };
        let mut out = io::stdout().lock();
        writeln!(out, "{line}")?;
        out.flush()?;
        Ok(tick)
    }

    /// Answers the editor and takes in saved files, and says on standard error what became of them.
    fn take_saves(&mut self) -> Vec<Reload> {
        self.simulation.serve();
        let reloads = self.simulation.take_saves();
        for reload in &reloads {
            for file in &reload.applied {
                let is_there = self.simulation.sources().get(file).is_some();
                note(if is_there { format!("reloaded {file}") } else { format!("removed {file}") });
            }
            for problem in &reload.problems {
                note(problem);
            }
            for loss in &reload.lost {
                note(loss);
            }
            for file in &reload.held {
                note(format!("{file} was not loaded: the game keeps what it had"));
            }
        }
        reloads
    }
}

pub fn run(
    scenario: &Path,
    json: bool,
    bundle: Option<&Path>,
    seed: Option<u64>,
    record: Option<&Path>,
) -> Result<(), Failure> {
    let mut game = Game::load(scenario, json, bundle, seed)?;
    if record.is_some() {
        game.simulation.record();
    }
    for _ in 0..game.simulation.scenario().ticks {
        match game.step() {
            // The recording is still wanted, although nobody reads the ticks.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe && record.is_some() => {}
            result => drop(result?),
        }
    }
    let Some(path) = record else { return Ok(()) };
    let recording = game
        .simulation
        .recording()
        .ok_or_else(|| Failure::Call("the NPC was never ticked, so there is nothing to record".into()))?;
    regraft_formats::save(path, &recording.to_json()).map_err(|error| Failure::writing(path, &error))
}

pub fn play(scenario: &Path, headless: bool, json: bool, waits_for_editor: bool) -> Result<(), Failure> {
    let mut game = Game::load(scenario, json, None, None)?;
    game.simulation.watch(&game.root, || ()).map_err(|error| Failure::Call(error.to_string()))?;
    let name = scenario.file_name().unwrap_or_default().to_string_lossy();
    let options = LinkOptions::new(name.trim_end_matches(FileKind::Scenario.suffix())).project(&game.root);
    // A read-only project can still be played.
    if let Err(error) = game.simulation.open_link(options) {
        note(format!("warning: {error}"));
    }
    let deadline = Instant::now() + EDITOR_WAIT;
    while waits_for_editor && !game.simulation.serve() && Instant::now() < deadline {
        std::thread::sleep(FRAME);
    }
    if !headless {
        return ui::open_game(game).map_err(Failure::Call);
    }
    let dt = Duration::from_secs_f64(game.simulation.scenario().dt);
    let mut due = Instant::now();
    for _ in 0..game.simulation.scenario().ticks {
        while let Some(left) = due.checked_duration_since(Instant::now()) {
            game.simulation.serve();
            std::thread::sleep(left.min(FRAME));
        }
        // After a stall it goes on from now, rather than racing to catch up.
        due = Instant::now().max(due + dt);
        game.take_saves();
        game.step()?;
    }
    Ok(())
}

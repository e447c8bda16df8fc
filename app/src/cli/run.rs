//! `regraft run` and `regraft play`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use regraft::Reload;
use regraft_formats::FileKind;
use regraft_sandbox::{Simulation, Tick};

use super::{Failure, Project, note, table};

/// A scenario that runs in this process and prints its ticks.
pub struct Game {
    pub simulation: Simulation,
    root: PathBuf,
    json: bool,
}

impl Game {
    fn load(scenario: &Path, json: bool) -> Result<Self, Failure> {
        let Project { root, sources, part } = Project::around(scenario)?;
        let file = sources.get(&part).filter(|_| FileKind::of(&part) == Some(FileKind::Scenario)).cloned();
        let file = file.ok_or_else(|| Failure::Call(format!("{} isn't a *.scenario.json file", scenario.display())))?;
        let simulation = Simulation::new(sources, &file).map_err(Failure::Files)?;
        simulation.warnings(&file).iter().for_each(|warning| note(&warning.to_string()));
        if !json {
            writeln!(io::stdout(), "{}", table::HEADER)?;
        }
        Ok(Self { simulation, root, json })
    }

    pub fn step(&mut self) -> io::Result<Tick> {
        let tick = self.simulation.step();
        let line = if self.json { tick.to_json().to_string() } else { table::row(&self.simulation, &tick) };
        let mut out = io::stdout().lock();
        writeln!(out, "{line}").and_then(|()| out.flush()).map(|()| tick)
    }

    /// Takes in saved files, and says on standard error what became of them.
    pub fn take_saves(&mut self) -> Vec<Reload> {
        let reloads = self.simulation.take_saves();
        for reload in &reloads {
            reload.applied.iter().for_each(|file| note(&format!("reloaded {file}")));
            reload.problems.iter().for_each(|problem| note(&problem.to_string()));
            reload.held.iter().for_each(|file| note(&format!("{file} was not loaded: the game keeps what it had")));
        }
        reloads
    }
}

pub fn run(scenario: &Path, json: bool) -> Result<(), Failure> {
    let mut game = Game::load(scenario, json)?;
    Ok((0..game.simulation.scenario().ticks).try_for_each(|_| game.step().map(drop))?)
}

pub fn play(scenario: &Path, headless: bool, json: bool) -> Result<(), Failure> {
    let mut game = Game::load(scenario, json)?;
    game.simulation.watch(&game.root, || ()).map_err(|error| Failure::Call(error.to_string()))?;
    if !headless {
        return crate::ui::open_game(game);
    }
    let (dt, mut due) = (Duration::from_secs_f64(game.simulation.scenario().dt), Instant::now());
    for _ in 0..game.simulation.scenario().ticks {
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        // After a stall it goes on from now, rather than racing to catch up.
        due = Instant::now().max(due + dt);
        game.take_saves();
        game.step()?;
    }
    Ok(())
}

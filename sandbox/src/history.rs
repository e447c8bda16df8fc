//! A simulation that remembers its ticks, so that it can be rewound and given another future.

use std::collections::VecDeque;
use std::sync::Arc;

use regraft_formats::{FileKind, ScenarioEvent, SourceFile};

use crate::simulation::Checkpoint;
use crate::size::SizeEstimator;
use crate::{Simulation, Tick};

/// How much memory a [`History`] uses at most. Past it, the oldest ticks are forgotten.
pub const HISTORY_BYTES: usize = 64 << 20;

/// A simulation and its past, with a position somewhere in it.
pub struct History {
    simulation: Simulation,
    /// Never empty.
    ticks: VecDeque<Remembered>,
    /// The sum of the `bytes` of `ticks`.
    bytes: usize,
    sizes: SizeEstimator,
    /// An index into `ticks`.
    position: usize,
}

struct Remembered {
    tick: Tick,
    /// The simulation as it stood after the tick.
    after: Checkpoint,
    bytes: usize,
}

impl History {
    /// Starts at tick 0 of `simulation`.
    pub fn new(simulation: Simulation) -> Self {
        let start = simulation.state_as_tick();
        let mut history =
            Self { simulation, ticks: VecDeque::new(), bytes: 0, sizes: SizeEstimator::default(), position: 0 };
        history.remember(start);
        history
    }

    /// The simulation, which stands at the newest tick.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// See [`Simulation::watch`].
    ///
    /// # Errors
    /// If the folder can't be watched.
    #[cfg(feature = "live")]
    pub fn watch(&mut self, folder: &std::path::Path, wake: impl Fn() + Send + 'static) -> Result<(), regraft::Error> {
        self.simulation.watch(folder, wake)
    }

    /// Takes in the saves that the watcher has seen. One that applies ends the remembered future, which was run
    /// with the old files.
    pub fn take_saves(&mut self) -> Vec<regraft::Reload> {
        let reloads = self.simulation.take_saves();
        let mut applied = reloads.iter().flat_map(|reload| &reload.applied);
        if applied.any(|path| !path.ends_with(FileKind::Scenario.suffix())) {
            self.forget_future();
            self.sizes = SizeEstimator::default();
        }
        reloads
    }

    /// The tick at the position.
    pub fn current(&self) -> &Tick {
        &self.ticks[self.position].tick
    }

    /// Every remembered tick, oldest first.
    pub fn ticks(&self) -> impl DoubleEndedIterator<Item = &Tick> + ExactSizeIterator + Clone {
        self.ticks.iter().map(|remembered| &remembered.tick)
    }

    /// The numbers of the oldest and the newest remembered tick.
    pub fn span(&self) -> std::ops::RangeInclusive<u64> {
        let first = self.current().number - self.position as u64;
        first..=first + self.ticks.len() as u64 - 1
    }

    /// The tick with this number, if it is remembered.
    pub fn tick(&self, number: u64) -> Option<&Tick> {
        let index = usize::try_from(number.checked_sub(*self.span().start())?).ok()?;
        self.ticks.get(index).map(|remembered| &remembered.tick)
    }

    /// Moves the position to the remembered tick that is nearest to `number`.
    pub fn seek(&mut self, number: u64) {
        let span = self.span();
        self.position = (number.clamp(*span.start(), *span.end()) - span.start()) as usize;
    }

    /// Moves one tick on: through the remembered future if there is one, and else by simulating.
    pub fn step(&mut self) -> &Tick {
        if self.position + 1 == self.ticks.len() {
            let tick = self.simulation.step();
            self.remember(tick);
        }
        self.position += 1;
        self.current()
    }

    /// Adds `event` to the scenario, for the next tick. In the past, that starts a new future.
    ///
    /// # Errors
    /// What is wrong with the event. Nothing is changed then.
    pub fn intervene(&mut self, event: ScenarioEvent) -> Result<(), String> {
        let newest = self.ticks.len() - 1;
        if self.position < newest {
            self.rewind_to(self.position);
        }
        if let Err(message) = self.simulation.schedule(event) {
            self.rewind_to(newest);
            return Err(message);
        }
        self.drop_later_ticks();
        Ok(())
    }

    /// The events that wait for the next tick.
    pub fn upcoming(&self) -> impl Iterator<Item = &ScenarioEvent> {
        self.simulation.scenario().events.iter().filter(|event| event.tick == self.current().number + 1)
    }

    /// Takes a new version of a file from the position on, as a game takes a save.
    pub fn reload(&mut self, file: Arc<SourceFile>) -> regraft::Reload {
        self.forget_future();
        self.simulation.reload(file)
    }

    /// Drops the ticks after the position, so that the next step simulates again.
    pub fn forget_future(&mut self) {
        if self.position + 1 < self.ticks.len() {
            self.drop_later_ticks();
            self.rewind_to(self.position);
        }
    }

    fn drop_later_ticks(&mut self) {
        self.bytes -= self.ticks.drain(self.position + 1..).map(|dropped| dropped.bytes).sum::<usize>();
    }

    /// Puts the simulation as it stood after the tick at `index`.
    fn rewind_to(&mut self, index: usize) {
        self.simulation.restore(&self.ticks[index].after);
    }

    fn remember(&mut self, tick: Tick) {
        // Counted twice, since the queue may have allocated up to twice what it holds.
        let bytes = 2 * size_of::<Remembered>() + self.sizes.bytes_of(&tick, self.simulation.sources());
        self.bytes += bytes;
        self.ticks.push_back(Remembered { tick, after: self.simulation.checkpoint(), bytes });
        while self.bytes > HISTORY_BYTES && self.position > 0 {
            self.bytes -= self.ticks.pop_front().map_or(0, |oldest| oldest.bytes);
            self.position -= 1;
        }
        debug_assert!(self.position < self.ticks.len(), "the tick at the position is never forgotten");
    }
}

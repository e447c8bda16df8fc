//! Holds runs against a scenario's intents.

mod sensor;

use regraft::Problem;
use regraft_formats::{Intent, ScenarioDoc, Sign, SourceFile};

use self::sensor::Sensor;
pub(crate) use self::sensor::{is_momentary, read_in_tick};
use crate::{Simulation, Tick};

/// The first place at which an intent didn't hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    /// Its index among the scenario's intents.
    pub index: usize,
    /// The intent.
    pub intent: Box<Intent>,
    /// The seed of the run.
    pub seed: u64,
    /// The tick at which that was clear.
    pub tick: u64,
    /// The NPC to look at, as an index into [`Tick::npcs`].
    pub npc: usize,
    /// What happened instead.
    pub shortfall: Shortfall,
}

/// How an intent failed.
#[derive(Clone, Debug, PartialEq)]
pub enum Shortfall {
    /// The time ran out that began at this tick.
    Late(u64),
    /// What should never be so was.
    Happened,
    /// The step with this index never came.
    Missing(usize),
    /// It was so for these NPCs at once.
    TooMany(Vec<String>),
    /// What it is about never came up in any run, so it proves nothing.
    Untried,
}

/// One intent, as it stands for one NPC in the present run.
struct NpcWatch {
    npc: usize,
    /// One for each of the intent's signs.
    sensors: Vec<Sensor>,
    /// What they read in the last tick.
    readings: Vec<bool>,
    /// For a time limit or a stretch: the tick at which the clock started, while it runs.
    since: Option<u64>,
    /// For an order: how many of its steps have come.
    steps_done: usize,
}

struct IntentWatch {
    intent: Intent,
    watches: Vec<NpcWatch>,
    /// Whether any run so far could have broken it.
    is_tried: bool,
}

/// Watches all the runs of one scenario.
pub(crate) struct Judge {
    intents: Vec<IntentWatch>,
    breach: Option<Breach>,
}

/// What is wrong with the intents of a scenario. That stops it as a test, but not as a run.
pub fn intent_problems(simulation: &Simulation, file: &SourceFile) -> Vec<Problem> {
    let mut problems = Vec::new();
    Judge::new(simulation, file.path(), &mut problems);
    file.locate(&mut problems);
    problems
}

/// How many ticks of `dt` fit into a time limit.
pub(crate) fn allowed_ticks(seconds: f64, dt: f64) -> u64 {
    // A hair more, so that 0.3 s is three ticks of 0.1.
    (seconds / dt * (1.0 + 1e-9)) as u64
}

fn npc_watches(intent: &Intent, simulation: &Simulation) -> Result<Vec<NpcWatch>, Box<Problem>> {
    let refuse = |message: &str| Box::new(Problem::error("", message));
    match intent {
        Intent::Within { seconds, .. } | Intent::Never { longer_than: Some(seconds), .. } if *seconds < 0.0 => {
            return Err(refuse("a time can't be negative"));
        }
        Intent::InOrder { steps, .. } if steps.is_empty() => return Err(refuse("an order needs at least one step")),
        _ => {}
    }
    let npcs = match intent.npc() {
        Some(Intent::EVERY_NPC) => (0..simulation.npc_names().count()).collect(),
        name => vec![simulation.find_npc(name).map_err(|message| refuse(&message))?],
    };
    let watch = |npc| {
        let sensors = intent.signs().into_iter().map(|sign| Sensor::new(sign, npc, simulation));
        Ok(NpcWatch {
            npc,
            sensors: sensors.collect::<Result<_, _>>()?,
            readings: Vec::new(),
            since: None,
            steps_done: 0,
        })
    };
    npcs.into_iter().map(watch).collect()
}

impl Judge {
    /// Adds what is wrong with the intents to `problems`. With any, it must not be used.
    pub fn new(simulation: &Simulation, file: &str, problems: &mut Vec<Problem>) -> Self {
        let mut intents = Vec::new();
        for (index, intent) in simulation.scenario().intents.iter().enumerate() {
            match npc_watches(intent, simulation) {
                Ok(watches) => intents.push(IntentWatch { intent: intent.clone(), watches, is_tried: false }),
                Err(cause) => {
                    let mut problem = Problem::error(file, cause.message).in_field(&["intents", &index.to_string()]);
                    problem.fix = cause.fix;
                    problems.push(problem);
                }
            }
        }
        Self { intents, breach: None }
    }

    pub fn has_breach(&self) -> bool {
        self.breach.is_some()
    }

    /// Takes in the tick that `simulation` has just run.
    pub fn watch(&mut self, simulation: &mut Simulation, tick: &Tick) {
        for index in 0..self.intents.len() {
            if let Some((npc, shortfall)) = self.intents[index].breach_in(simulation, tick) {
                self.note(index, simulation.scenario().seed, tick.number, npc, shortfall);
            }
        }
    }

    /// Takes in that a run is over, and gets ready for the next.
    pub fn end_run(&mut self, simulation: &Simulation) {
        let ScenarioDoc { seed, ticks, .. } = *simulation.scenario();
        for index in 0..self.intents.len() {
            if let Some((npc, shortfall)) = self.intents[index].end_run() {
                self.note(index, seed, ticks, npc, shortfall);
            }
        }
    }

    /// The first breach. An intent that no run could have broken is one too.
    pub fn verdict(mut self, scenario: &ScenarioDoc) -> Option<Breach> {
        if let Some(index) = self.intents.iter().position(|watched| !watched.is_tried) {
            let npc = self.intents[index].watches.first().map_or(0, |watch| watch.npc);
            self.note(index, scenario.seed, scenario.ticks, npc, Shortfall::Untried);
        }
        self.breach
    }

    fn note(&mut self, index: usize, seed: u64, tick: u64, npc: usize, shortfall: Shortfall) {
        let intent = &self.intents[index].intent;
        self.breach.get_or_insert_with(|| Breach {
            index,
            intent: Box::new(intent.clone()),
            seed,
            tick,
            npc,
            shortfall,
        });
    }
}

impl IntentWatch {
    /// The NPC that broke the intent in this tick, and how.
    fn breach_in(&mut self, simulation: &mut Simulation, tick: &Tick) -> Option<(usize, Shortfall)> {
        let mut breach = None;
        for watch in &mut self.watches {
            let readings = watch.sensors.iter_mut().map(|sensor| sensor.read(simulation, tick, watch.npc)).collect();
            let before = std::mem::replace(&mut watch.readings, readings);
            let shortfall = match &self.intent {
                Intent::Within { seconds, of, .. } => {
                    if of.is_none() && tick.number == 1 {
                        watch.since = Some(0);
                    } else if of.as_ref().is_some_and(|of| watch.has_begun(of, &before)) {
                        watch.since.get_or_insert(tick.number);
                    }
                    // No NPC looks in every tick, so a glimpse that is over before the time is up asks for nothing.
                    if matches!(of, Some(Sign::Sees(_))) && !watch.readings.contains(&true) {
                        watch.since = None;
                    }
                    let was_due = watch.since.is_some();
                    let shortfall = watch.count_down(tick.number, allowed_ticks(*seconds, simulation.scenario().dt));
                    self.is_tried |= was_due && watch.since.is_none();
                    shortfall
                }
                Intent::Never { longer_than, .. } => {
                    let is_during = watch.readings.get(1).is_none_or(|&reading| reading);
                    self.is_tried =
                        self.is_tried || is_during && watch.sensors[0].could_be_so(simulation, tick, watch.npc);
                    watch.since = (is_during && watch.readings[0]).then(|| watch.since.unwrap_or(tick.number));
                    let allowed = allowed_ticks(longer_than.unwrap_or(0.0), simulation.scenario().dt);
                    watch.since.filter(|since| tick.number - since >= allowed).map(|_| Shortfall::Happened)
                }
                Intent::InOrder { steps, .. } => {
                    self.is_tried = true;
                    watch.take_steps(steps);
                    None
                }
                Intent::AtMost { .. } => None,
            };
            breach = breach.or(shortfall.map(|shortfall| (watch.npc, shortfall)));
        }
        breach.or_else(|| self.count_npcs(simulation))
    }

    fn count_npcs(&mut self, simulation: &Simulation) -> Option<(usize, Shortfall)> {
        let Intent::AtMost { count, .. } = self.intent else { return None };
        let npcs: Vec<usize> = self.watches.iter().filter(|watch| watch.readings[0]).map(|watch| watch.npc).collect();
        self.is_tried |= self.watches.len() > count as usize && (count == 0 || !npcs.is_empty());
        let one_too_many = *npcs.get(count as usize)?;
        let names = npcs.iter().filter_map(|&npc| simulation.npc_names().nth(npc));
        Some((one_too_many, Shortfall::TooMany(names.map(ToString::to_string).collect())))
    }

    /// A time limit that is still running when the run ends decides nothing.
    fn end_run(&mut self) -> Option<(usize, Shortfall)> {
        let mut breach = None;
        for watch in &mut self.watches {
            if matches!(self.intent, Intent::InOrder { .. }) && watch.steps_done < watch.sensors.len() {
                breach.get_or_insert((watch.npc, Shortfall::Missing(watch.steps_done)));
            }
            watch.readings.clear();
            watch.since = None;
            watch.steps_done = 0;
        }
        breach
    }
}

impl NpcWatch {
    /// Whether the first sign has just come to be so, given the readings of the tick `before`.
    fn has_begun(&self, sign: &Sign, before: &[bool]) -> bool {
        self.readings[0] && (is_momentary(sign) || before.first() != Some(&true))
    }

    /// Stops the clock if the last sign is so in time, or if the next tick would be too late.
    fn count_down(&mut self, now: u64, allowed_ticks: u64) -> Option<Shortfall> {
        let since = self.since?;
        let deadline = since.saturating_add(allowed_ticks);
        let is_met = self.readings.last() == Some(&true);
        if is_met || now >= deadline {
            self.since = None;
        }
        (!is_met && now >= deadline).then_some(Shortfall::Late(since))
    }

    /// Several steps can come in one tick, but not the same one twice.
    fn take_steps(&mut self, steps: &[Sign]) {
        let first = self.steps_done;
        while self.readings.get(self.steps_done) == Some(&true)
            && !steps[first..self.steps_done].contains(&steps[self.steps_done])
        {
            self.steps_done += 1;
        }
    }
}

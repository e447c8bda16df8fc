//! Runs one NPC's ticks with chosen inputs, on the real runtime.

use std::sync::Arc;

use regraft::tapping::{Purpose, Survey, event_hash};
use regraft::{Agent, AgentView, Entity, Event, Listen, Message, Problem, Runtime, Status, Value};

use super::Project;
use super::choices::{Answer, Choice, Chooser, HIGH_ROLL, Habit, Question, answer_to};
use super::inputs::{Inputs, Origin};
use crate::AgentTick;

/// What a tick costs besides its events, counted in events.
const TICK_WORK: u64 = 10;
/// Into how many stretches the range of a `random` is cut.
const ROLL_STEPS: u32 = 8;

/// Where a run stands between two ticks.
#[derive(Clone)]
pub(super) struct Position {
    pub agent: Agent,
    /// The answers that last, apart from the actor keys that the agent holds itself.
    pub held: Vec<Choice>,
    pub tick: u64,
    /// For an intent: whether its first sign was so in the last tick, and the tick at which its time is up.
    pub was_so: bool,
    pub deadline: Option<u64>,
}

/// Some ticks of a run. The changes are made before the first.
#[derive(Clone)]
pub(super) struct Move {
    pub changes: Vec<Choice>,
    pub ticks: u64,
    pub habit: Habit,
}

/// What came of one tick.
pub(super) struct Played {
    /// It has a view only if the player [needs one](Player::needs_views).
    pub tick: AgentTick,
    pub asked: Vec<Question>,
    pub given: Vec<Choice>,
    /// One for each of the player's probes.
    pub truths: Vec<bool>,
}

/// A tree that is one condition about the NPC's keys.
pub(super) struct Probe {
    pub runtime: Runtime<()>,
    pub agent: Agent,
}

pub(super) struct Player<'a> {
    pub project: &'a Project<'a>,
    runtime: &'a mut Runtime<()>,
    /// The tree or the archetype that each start is of.
    pub starts: Vec<(String, Position)>,
    /// One for each start, and then for each probe.
    pub surveys: Vec<Survey>,
    pub inputs: Inputs,
    pub tags: Vec<String>,
    pub events: Vec<String>,
    event_hashes: Vec<u64>,
    /// The places of the game's swaps that fit this NPC.
    swaps: Vec<usize>,
    claims: Vec<usize>,
    /// The inputs that are world keys, each with its default.
    world_keys: Vec<(usize, Arc<str>, Value)>,
    probes: Vec<Probe>,
    /// Asked in every tick, whether the trees look or not.
    pub always_asked: Vec<Question>,
    pub needs_views: bool,
    pub dt: f64,
    /// How much it has done, counted in events.
    pub work: u64,
}

impl Position {
    fn hold(&mut self, (question, answer): &Choice) {
        self.held.retain(|(other, _)| other != question);
        self.held.push((*question, answer.clone()));
    }

    /// The answer to a question of yes or no, which is `usual` until it has been changed.
    pub fn flag(&self, question: Question, usual: bool) -> bool {
        answer_to(&self.held, question).map_or(usual, |answer| *answer == Answer::Flag(true))
    }
}

impl Move {
    pub fn one_tick(changes: Vec<Choice>) -> Self {
        Self { changes, ticks: 1, habit: Habit::ActionsRunOn }
    }

    pub fn holding(ticks: u64, habit: Habit) -> Self {
        Self { changes: Vec::new(), ticks, habit }
    }
}

impl<'a> Player<'a> {
    pub fn new(
        project: &'a Project<'a>,
        runtime: &'a mut Runtime<()>,
        npcs: Vec<String>,
        probes: Vec<Probe>,
        dt: f64,
    ) -> Result<Self, Box<Problem>> {
        let declared = project.sources.project().cloned().unwrap_or_default();
        let mut starts = Vec::new();
        for npc in npcs {
            let start = start_of(runtime, &npc, &declared.tags)?;
            starts.push((npc, start));
        }
        let mut surveys: Vec<_> =
            starts.iter().map(|(_, start)| runtime.survey(&start.agent, &project.swaps.all)).collect();
        surveys.extend(probes.iter().map(|probe| probe.runtime.survey(&probe.agent, &[])));
        let inputs = Inputs::new(&surveys, project.sources, &project.atlas);
        let mut world_keys = Vec::new();
        for (name, default) in &project.world_defaults {
            world_keys.extend(inputs.of_key(name).map(|input| (input, name.clone(), default.clone())));
        }
        let fits = |swap: &usize| surveys.iter().any(|survey| survey.fitting_swaps.contains(swap));
        Ok(Self {
            swaps: (0..project.swaps.games_count).filter(fits).collect(),
            claims: surveys
                .iter()
                .flat_map(|survey| &survey.claims)
                .filter_map(|node| project.atlas.of(node))
                .collect(),
            event_hashes: declared.events.keys().map(|name| event_hash(name)).collect(),
            events: declared.events.into_keys().collect(),
            tags: declared.tags,
            project,
            runtime,
            starts,
            surveys,
            inputs,
            world_keys,
            probes,
            always_asked: Vec::new(),
            needs_views: false,
            dt,
            work: 0,
        })
    }

    pub fn view(&self, position: &Position) -> AgentView {
        self.runtime.inspect(&position.agent)
    }

    /// The value that an input has until it is changed.
    pub fn value(&self, position: &Position, input: usize) -> Option<Value> {
        if let Some(Answer::Value(held)) = answer_to(&position.held, Question::Input(input)) {
            return Some(held.clone());
        }
        match &self.inputs.all[input].origin {
            Origin::Key(name) => {
                let of_world =
                    || self.world_keys.iter().find(|(other, ..)| *other == input).map(|(.., default)| default.clone());
                position.agent.value(name).or_else(of_world)
            }
            Origin::Function(_) => Some(self.inputs.all[input].empty.clone()),
            Origin::EventValue(..) | Origin::Output(..) => None,
        }
    }

    /// The inputs that are values of an event, each with its name.
    pub fn values_of(&self, event: usize) -> impl Iterator<Item = (usize, &Arc<str>)> {
        self.inputs.all.iter().enumerate().filter_map(move |(place, input)| match &input.origin {
            Origin::EventValue(of, name) if **of == *self.events[event] => Some((place, name)),
            _ => None,
        })
    }

    /// Makes `changes`, and runs one tick.
    pub fn tick(&mut self, position: &mut Position, changes: &[Choice], habit: Habit) -> Played {
        for choice in changes {
            self.change(position, choice, changes);
        }
        for index in 0..self.world_keys.len() {
            let (input, name, _) = &self.world_keys[index];
            if let Some(value) = self.value(position, *input) {
                self.runtime.set_world_value(name, &value).ok();
            }
        }
        position.tick += 1;
        let mut chooser = Chooser {
            atlas: &self.project.atlas,
            inputs: &self.inputs,
            tags: &self.tags,
            events: &self.event_hashes,
            changes,
            held: &position.held,
            habit,
            asked: Vec::from_iter((!self.swaps.is_empty()).then_some(Question::Swap)),
            given: Vec::new(),
        };
        self.runtime.suspect_changes(&mut position.agent);
        let status = self.runtime.tick_alone(&mut position.agent, &mut (), self.dt as f32, &mut chooser);
        let events: Vec<Event> = position.agent.events().collect();
        self.work += TICK_WORK + events.len() as u64;

        let view = if self.needs_views { self.runtime.inspect(&position.agent) } else { AgentView::default() };
        let truths = self.probes.iter_mut().map(|probe| probe.is_true(&view, &mut chooser)).collect();
        let Chooser { mut asked, given, .. } = chooser;
        for question in self.unseen_questions(position, changes, &events) {
            if !asked.contains(&question) {
                asked.push(question);
            }
        }
        Played { tick: AgentTick { number: position.tick, status: Some(status), events, view }, asked, given, truths }
    }

    /// The questions that a tick has gone by, although no tap has heard of them.
    fn unseen_questions(&self, position: &Position, changes: &[Choice], events: &[Event]) -> Vec<Question> {
        let mut questions = self.always_asked.clone();
        for &claim in &self.claims {
            let is_entry =
                |event: &Event| matches!(event, Event::Entered { node } if self.project.atlas.of(node) == Some(claim));
            if !position.flag(Question::Token(claim), true) || events.iter().any(is_entry) {
                questions.push(Question::Token(claim));
            }
        }
        for (question, _) in changes {
            if let Question::Event(event) = *question {
                questions.extend(self.values_of(event).map(|(input, _)| Question::Input(input)));
            }
        }
        questions
    }

    /// A value that doesn't fit is refused by the runtime, and then changes nothing.
    fn change(&self, position: &mut Position, choice: &Choice, all: &[Choice]) {
        let agent = &mut position.agent;
        match *choice {
            (Question::Input(input), Answer::Value(ref value)) => match &self.inputs.all[input].origin {
                Origin::Key(name) if agent.value(name).is_some() => drop(agent.set_value(name, value)),
                Origin::EventValue(..) => {}
                _ => position.hold(choice),
            },
            (Question::Tag(tag), Answer::Flag(has_it)) => {
                self.runtime.set_tag(agent, &self.tags[tag], has_it).ok();
                position.hold(choice);
            }
            (Question::Event(event), _) => {
                let mut message = Message::new(&self.events[event]);
                for (input, name) in self.values_of(event) {
                    if let Some(Answer::Value(value)) = answer_to(all, Question::Input(input)) {
                        message = message.set_value(name, value.clone());
                    }
                }
                self.runtime.fire_message(agent, &message).ok();
            }
            (Question::Swap, Answer::Place(swap)) => {
                let (slot, tree) = &self.project.swaps.all[swap];
                self.runtime.swap(agent, slot, Some(tree)).ok();
            }
            (Question::Token(claim), Answer::Flag(gets_it)) => {
                let place = &self.project.atlas.places[claim];
                agent.force(place.tree, &place.doc.id, (!gets_it).then_some(false));
                position.hold(choice);
            }
            (Question::Condition(_), _) => position.hold(choice),
            _ => {}
        }
    }

    /// What else the game could have answered in a tick from `position`, in which it made these `changes`.
    pub fn other_answers(&self, position: &Position, changes: &[Choice], question: Question) -> Vec<Answer> {
        match question {
            Question::Input(input) => {
                self.inputs.other_values(input, self.value(position, input)).cloned().map(Answer::Value).collect()
            }
            Question::Tag(_) => vec![Answer::Flag(!position.flag(question, false))],
            Question::Condition(_) | Question::Token(_) => vec![Answer::Flag(!position.flag(question, true))],
            Question::Event(_) => vec![Answer::Flag(true)],
            Question::Swap => {
                let is_news = |&&swap: &&usize| {
                    let (slot, tree) = &self.project.swaps.all[swap];
                    position.agent.mounted(slot).as_deref() != Some(tree)
                };
                self.swaps.iter().filter(is_news).copied().map(Answer::Place).collect()
            }
            Question::Child(_, count) => (1..count as usize).map(Answer::Place).collect(),
            Question::Result { .. } => vec![Answer::Status(Status::Success), Answer::Status(Status::Failure)],
            Question::Roll { node, purpose, .. } => {
                self.other_rolls(node, purpose, changes).into_iter().map(Answer::Roll).collect()
            }
        }
    }

    fn other_rolls(&self, node: usize, purpose: Purpose, changes: &[Choice]) -> Vec<f64> {
        // One changed roll is enough to pick any child of a composite.
        if changes.iter().any(|(question, _)| matches!(question, Question::Roll { node: other, .. } if *other == node))
        {
            return Vec::new();
        }
        match purpose {
            Purpose::Jitter => vec![0.0, HIGH_ROLL],
            Purpose::Decision if self.project.atlas.places[node].role == regraft_formats::Role::Composite => vec![0.0],
            Purpose::Decision => vec![HIGH_ROLL],
            _ => (1..=ROLL_STEPS).map(|step| (f64::from(step) / f64::from(ROLL_STEPS)).min(HIGH_ROLL)).collect(),
        }
    }
}

/// The NPC before its first tick, as a scenario has it. It is in no group, so no other NPC is needed.
fn start_of(runtime: &Runtime<()>, npc: &str, tags: &[String]) -> Result<Position, Box<Problem>> {
    let mut agent = runtime.spawn(npc, 0).map_err(|error| first_problem(&error))?;
    runtime.set_entity(&mut agent, Entity(0));
    runtime.set_group(&mut agent, None);
    agent.listen(Listen::Everything);
    let own_tags = runtime.inspect(&agent).tags;
    let own = (0..tags.len()).filter(|&tag| own_tags.contains(&tags[tag]));
    let held = own.map(|tag| (Question::Tag(tag), Answer::Flag(true))).collect();
    Ok(Position { agent, held, tick: 0, was_so: false, deadline: None })
}

pub(super) fn first_problem(error: &regraft::Error) -> Box<Problem> {
    let first = error.problems().iter().find(|problem| problem.is_error());
    Box::new(first.cloned().unwrap_or_else(|| Problem::error("", error.message())))
}

impl Probe {
    fn is_true(&mut self, view: &AgentView, chooser: &mut Chooser) -> bool {
        for (key, value) in view.world.iter().chain(&view.actor) {
            // The probe was given every one of these keys, with the same type.
            self.agent.set_value(key, value).ok();
        }
        self.runtime.tick_alone(&mut self.agent, &mut (), 0.0, chooser) == Status::Success
    }
}

//! Goes through an NPC's states, nearest to the start first.
//!
//! Timers and failed branches multiply the states, and seldom matter together. So a state is *fresh* if its place in
//! the trees is new, or has never been seen with one of its timers or failed branches. The others wait until no fresh
//! one is left, and are then tried for as long as there is time to spare.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::atomic::Ordering;

use foldhash::HashSet;
use regraft::Status;
use regraft::tapping::{Countdown, outline};

use super::Extent;
use super::choices::{Answer, Choice, Habit, Question};
use super::player::{Move, Played, Player, Position};

/// How much one search may do, counted in events. It is a count and not a time, so that every machine finds the same.
pub(super) const MAX_WORK: u64 = 24_000_000;
/// How much it may have done, and still take up states that aren't fresh.
const SPARE_WORK: u64 = 600_000;
const MAX_STATES: usize = 40_000;
/// How many ticks it may try from one state.
const MAX_TRIALS: usize = 8192;
/// Times that are more ticks away than this all look the same to a fresh state.
const NEAR: u64 = 2;

/// What a search is for.
pub(super) trait Goal {
    /// Takes in a tick, and says whether it is worth going on from there.
    fn follow(&mut self, player: &Player, position: &mut Position, played: &Played) -> bool;

    /// Takes in where a move has ended.
    fn arrive(&mut self, player: &mut Player, arrival: &Arrival);

    fn is_reached(&self) -> bool {
        false
    }

    fn allows(&self, _choice: &Choice) -> bool {
        true
    }
}

pub(super) struct State {
    pub position: Position,
    /// The state before it, and the move from there. A start has none.
    came_by: Option<(usize, Move)>,
    /// See [`Brief::place`].
    pub place: u64,
}

pub(super) struct Arrival<'a> {
    pub states: &'a [State],
    pub from: usize,
    pub by: &'a Move,
    pub position: &'a Position,
    pub place: u64,
    /// Its place among the states, if it is fresh.
    pub fresh_state: Option<usize>,
}

/// A way from a start.
#[derive(Clone)]
pub(super) struct Route {
    /// A place among the player's starts.
    pub start: usize,
    pub moves: Vec<Move>,
}

/// How a search has ended.
pub(super) struct Ending {
    pub states: Vec<State>,
    pub extent: Extent,
    /// The places of the fresh states from which not everything was tried.
    pub open_places: HashSet<u64>,
}

/// A position as hashes.
pub(super) struct Brief {
    /// What runs and what the trees remember, with the times of running nodes as near or far.
    place: u64,
    /// One for each other timer and each failed branch, and one for how many there are.
    asides: Vec<u64>,
    /// Every timer, with its ticks to go.
    timers: Vec<(u64, u64)>,
    /// Those of the running nodes' timers that aren't near.
    far_timers: Vec<(u64, u64)>,
}

/// One tick to try. The first `settled_count` of the `settled` questions are being tried otherwise elsewhere.
struct Trial {
    state: usize,
    changes: Vec<Choice>,
    settled: Rc<[Question]>,
    settled_count: usize,
}

struct Searcher<'s, 'a, G> {
    player: &'s mut Player<'a>,
    goal: &'s mut G,
    states: Vec<State>,
    /// By their ticks.
    fresh: BinaryHeap<Reverse<(u64, usize)>>,
    later: VecDeque<Trial>,
    known_exactly: HashSet<u64>,
    known_asides: HashSet<u64>,
    /// The places where a timer runs on only if the game keeps it alive. There, each of its ticks is fresh.
    fragile_places: HashSet<u64>,
    open_places: HashSet<u64>,
    /// Whether something that isn't fresh has been left out.
    has_left_out: bool,
    cut_short: Option<Extent>,
}

pub(super) fn hash_of(thing: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(thing)
}

pub(super) fn route_to(states: &[State], mut state: usize) -> Route {
    let mut moves = Vec::new();
    while let Some((before, by)) = &states[state].came_by {
        moves.push(by.clone());
        state = *before;
    }
    moves.reverse();
    Route { start: state, moves }
}

impl Arrival<'_> {
    pub fn route(&self) -> Route {
        route_to(self.states, self.from).then(self.by.clone())
    }
}

impl Route {
    pub fn then(mut self, next: Move) -> Self {
        self.moves.push(next);
        self
    }
}

impl Brief {
    pub fn of(player: &Player, position: &Position) -> Self {
        let mut outline = outline(&position.agent, &|local| player.inputs.is_tested_local(local));
        if let Some(moments) = &player.inputs.moments {
            let all = moments.iter().map(|moment| moment - position.agent.clock()).chain(outline.alarm);
            let coming = (1..).zip(all).filter(|&(_, seconds)| seconds > 0.0);
            outline.countdowns.extend(coming.map(|(id, seconds)| Countdown { id, seconds, is_aside: true }));
        }
        let mut running = Vec::from_iter(position.deadline.map(|deadline| (0, deadline - position.tick)));
        let mut timers = running.clone();
        let mut asides = outline.marks;
        for Countdown { id, seconds, is_aside } in outline.countdowns {
            let ticks = (seconds / player.dt).ceil() as u64;
            timers.push((id, ticks));
            if is_aside {
                asides.push(hash_of((id, ticks.min(NEAR + 1))));
            } else {
                running.push((id, ticks));
            }
        }
        asides.push(asides.len() as u64);
        // Which of them runs out first counts too.
        running.sort_by_key(|&(_, ticks)| ticks);
        let far_timers = running.iter().copied().filter(|&(_, ticks)| ticks > NEAR).collect();
        let running: Vec<_> = running.into_iter().map(|(id, ticks)| (id, ticks.min(NEAR + 1))).collect();
        Self { place: hash_of((outline.place, position.was_so, running)), asides, timers, far_timers }
    }

    /// A hash of it all, in which times that are more than `horizon` ticks away look the same.
    pub fn whole(&self, horizon: u64) -> u64 {
        let timers = self.timers.iter().fold(0, |hash, &(id, ticks)| hash_of((hash, id, ticks.min(horizon))));
        hash_of((self.place, &self.asides, timers))
    }
}

pub(super) fn search(player: &mut Player, goal: &mut impl Goal) -> Ending {
    let start = |(_, position): &(String, Position)| State { position: position.clone(), came_by: None, place: 0 };
    let states: Vec<State> = player.starts.iter().map(start).collect();
    let mut searcher = Searcher {
        fresh: (0..states.len()).map(|state| Reverse((0, state))).collect(),
        player,
        goal,
        states,
        later: VecDeque::new(),
        known_exactly: HashSet::default(),
        known_asides: HashSet::default(),
        fragile_places: HashSet::default(),
        open_places: HashSet::default(),
        has_left_out: false,
        cut_short: None,
    };
    let extent = searcher.run();
    let Searcher { states, fresh, mut open_places, .. } = searcher;
    open_places.extend(fresh.into_iter().map(|Reverse((_, state))| states[state].place));
    Ending { states, extent, open_places }
}

impl Trial {
    fn first(state: usize) -> Self {
        Self { state, changes: Vec::new(), settled: Rc::default(), settled_count: 0 }
    }
}

impl<G: Goal> Searcher<'_, '_, G> {
    fn run(&mut self) -> Extent {
        loop {
            if let Some(end) = self.reason_to_end() {
                return end;
            }
            if let Some(Reverse((_, state))) = self.fresh.pop() {
                self.note_if_fragile(state);
                if !self.try_all(Trial::first(state), true) || !self.wait_for_timers(state) {
                    self.open_places.insert(self.states[state].place);
                }
            } else if self.player.work < SPARE_WORK
                && self.states.len() < MAX_STATES / 2
                && let Some(trial) = self.later.pop_front()
            {
                self.has_left_out |= !self.try_all(trial, false);
            } else {
                let is_all = self.later.is_empty() && !self.has_left_out;
                return self.cut_short.take().unwrap_or(if is_all { Extent::Complete } else { Extent::AllButTimings });
            }
        }
    }

    fn reason_to_end(&self) -> Option<Extent> {
        if self.goal.is_reached() {
            Some(Extent::Found)
        } else if self.player.project.progress.must_stop.load(Ordering::Relaxed) {
            Some(Extent::Stopped)
        } else if self.player.work >= MAX_WORK {
            Some(Extent::OutOfTicks)
        } else {
            (self.states.len() >= MAX_STATES).then_some(Extent::OutOfStates)
        }
    }

    fn put_off(&mut self, trial: Trial) {
        if self.later.len() < MAX_STATES / 4 {
            self.later.push_back(trial);
        } else {
            self.has_left_out = true;
        }
    }

    /// Tries a tick, and then each way in which it could have gone otherwise, with the fewest changes first. Says
    /// whether it has got through them all.
    fn try_all(&mut self, first: Trial, is_fresh: bool) -> bool {
        let mut trials = VecDeque::from([first]);
        let mut room = MAX_TRIALS;
        while let Some(trial) = trials.pop_front() {
            if self.reason_to_end().is_some() {
                return false;
            }
            let mut position = self.states[trial.state].position.clone();
            let played = self.player.tick(&mut position, &trial.changes, Habit::ActionsRunOn);
            let goes_on = self.goal.follow(self.player, &mut position, &played);
            self.arrive(trial.state, Move::one_tick(trial.changes.clone()), position, goes_on);

            let mut settled = trial.settled[..trial.settled_count].to_vec();
            settled.extend(
                played.asked.iter().filter(|question| !trial.settled[..trial.settled_count].contains(question)),
            );
            let settled: Rc<[Question]> = settled.into();
            for (place, &question) in settled.iter().enumerate().skip(trial.settled_count) {
                for answer in self.player.other_answers(&self.states[trial.state].position, &trial.changes, question) {
                    let choice = (question, answer);
                    if room == 0 || !self.goal.allows(&choice) {
                        continue;
                    }
                    let can_wait = is_fresh
                        && self.fails_at_once(&choice)
                        && trial.changes.iter().any(|other| self.fails_at_once(other));
                    let changes = trial.changes.iter().cloned().chain([choice]).collect();
                    let next =
                        Trial { state: trial.state, changes, settled: settled.clone(), settled_count: place + 1 };
                    if can_wait {
                        self.put_off(next);
                    } else {
                        trials.push_back(next);
                        room -= 1;
                    }
                }
            }
        }
        if is_fresh && room == 0 {
            self.cut_short = Some(Extent::OutOfChoices);
        }
        room > 0
    }

    /// Two of these in one tick lead where they would in two ticks, but for their timing.
    fn fails_at_once(&self, choice: &Choice) -> bool {
        matches!(*choice, (Question::Result { node, is_first_call: true, .. }, Answer::Status(Status::Failure))
            if !self.player.project.atlas.places[node].is_under_reactive)
    }

    /// A wait below a reactive node, say, lasts only while the actions before it succeed in every tick.
    fn note_if_fragile(&mut self, state: usize) {
        let mut position = self.states[state].position.clone();
        let before = Brief::of(self.player, &position);
        if before.far_timers.is_empty() {
            return;
        }
        self.player.tick(&mut position, &[], Habit::ActionsRunOn);
        let after = Brief::of(self.player, &position).timers;
        let has_run_on = |&(id, ticks): &(u64, u64)| after.iter().any(|&(other, left)| other == id && left < ticks);
        if !before.far_timers.iter().all(has_run_on) {
            self.fragile_places.insert(before.place);
        }
    }

    /// Lets time pass with all inputs as they are, and looks in when each far timer has come near.
    fn wait_for_timers(&mut self, state: usize) -> bool {
        let mut position = self.states[state].position.clone();
        let timers = Brief::of(self.player, &position).timers;
        let mut stops: Vec<u64> =
            timers.into_iter().filter(|&(_, ticks)| ticks > NEAR + 1).map(|(_, ticks)| ticks - NEAR).collect();
        stops.sort_unstable();
        for ticks in 1..=stops.last().copied().unwrap_or(0) {
            if self.reason_to_end().is_some() {
                return false;
            }
            let played = self.player.tick(&mut position, &[], Habit::ActionsRunOn);
            let goes_on = self.goal.follow(self.player, &mut position, &played);
            if stops.contains(&ticks) || !goes_on {
                self.arrive(state, Move::holding(ticks, Habit::ActionsRunOn), position.clone(), goes_on);
            }
            if !goes_on {
                break;
            }
        }
        true
    }

    fn arrive(&mut self, from: usize, by: Move, position: Position, goes_on: bool) {
        let brief = Brief::of(self.player, &position);
        let is_new = goes_on && self.known_exactly.insert(brief.whole(u64::MAX));
        let mut is_fresh = false;
        for aside in brief.asides.iter().filter(|_| is_new) {
            is_fresh |= self.known_asides.insert(hash_of((brief.place, aside)));
        }
        if is_new && self.fragile_places.contains(&brief.place) {
            is_fresh |= self.known_asides.insert(hash_of((brief.place, brief.far_timers.first())));
        }
        let state = self.states.len();
        let fresh_state = is_fresh.then_some(state);
        let arrival =
            Arrival { states: &self.states, from, by: &by, position: &position, place: brief.place, fresh_state };
        self.goal.arrive(self.player, &arrival);
        if is_fresh {
            self.fresh.push(Reverse((position.tick, state)));
        } else if is_new && self.later.len() < MAX_STATES / 4 {
            self.later.push_back(Trial::first(state));
        } else {
            self.has_left_out |= is_new;
            return;
        }
        self.states.push(State { position, came_by: Some((from, by)), place: brief.place });
        self.player.project.progress.states.fetch_add(1, Ordering::Relaxed);
    }
}

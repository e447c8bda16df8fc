//! Holds the inputs still from each new state on, and sees whether branches keep aborting each other.

use foldhash::HashSet;
use regraft::tapping::value_hash;
use regraft::{Event, NodeStatus};
use regraft_formats::{Role, Sign};

use super::choices::Habit;
use super::player::{Move, Player, Position};
use super::search::{Arrival, Brief, MAX_WORK, hash_of};
use super::witness::{never_after, scenario_of, ticks_of};
use super::{Atlas, Fault, Finding, Witness};
use crate::{AgentTick, Simulator};

/// How often each of two branches must have been aborted.
const ROUNDS: usize = 4;
/// In how many ticks. Branches that take turns more slowly are taken to be meant to.
const TICKS: u64 = 100;
/// An NPC that has this many ticks to go to its next timer is at rest.
const REST_TICKS: u64 = 14;
/// One that a scenario doesn't bear out is tried from this many states.
const MAX_TRIES: usize = 5;

#[derive(Default)]
pub(super) struct FlipFlops {
    pub findings: Vec<Finding>,
    /// The states, with their inputs, that have been held still.
    held: HashSet<u64>,
    /// A pair of branches for each time that it has been tried, and many times for one that is a finding.
    tried: Vec<[usize; 2]>,
    /// Whether the move that is going on has interrupted something.
    has_interrupted: bool,
    /// How much of the player's work has been for this.
    work: u64,
}

/// The branches that have been aborted in favour of others.
#[derive(Default)]
struct Aborts(Vec<Abort>);

struct Abort {
    branch: usize,
    /// The action that was running in it.
    action: usize,
    ticks: Vec<u64>,
    /// The nodes that started in those ticks.
    successors: HashSet<usize>,
}

impl Aborts {
    fn add(&mut self, atlas: &Atlas, tick: &AgentTick) {
        let mut interrupted = None;
        for event in &tick.events {
            match event {
                Event::Interrupted { branch, by } => {
                    let is_choice =
                        by.as_ref().and_then(|by| atlas.of(by)).is_some_and(|by| atlas.places[by].interrupts_by_choice);
                    interrupted = atlas.of(branch).filter(|_| is_choice);
                }
                Event::Exited { node, status: NodeStatus::Aborted } if interrupted.is_some() => {
                    let action = atlas.of(node).filter(|&node| atlas.places[node].role == Role::Action);
                    if let Some((action, branch)) = action.and_then(|action| Some((action, interrupted.take()?))) {
                        self.note(atlas, branch, action, tick);
                    }
                }
                _ => {}
            }
        }
    }

    fn note(&mut self, atlas: &Atlas, branch: usize, action: usize, tick: &AgentTick) {
        let abort = match self.0.iter().position(|known| known.action == action) {
            Some(known) => &mut self.0[known],
            None => self.0.push_mut(Abort { branch, action, ticks: Vec::new(), successors: HashSet::default() }),
        };
        abort.ticks.push(tick.number);
        for event in &tick.events {
            if let Event::Entered { node } = event {
                abort.successors.extend(atlas.of(node));
            }
        }
    }

    /// Two that have each been aborted in this many `rounds`, where each gives way to the other, perhaps by way of
    /// others. A branch that only pre-empts others now and then is no rival of theirs.
    fn rivals(&self, rounds: usize) -> Option<[&Abort; 2]> {
        let often: Vec<&Abort> = self.0.iter().filter(|abort| abort.ticks.len() >= rounds).collect();
        let next = |&from: &usize| -> Vec<usize> {
            let takes_over = |&to: &usize| {
                often[to].branch != often[from].branch && often[from].successors.contains(&often[to].branch)
            };
            (0..often.len()).filter(takes_over).collect()
        };
        let circle = (0..often.len()).find_map(|first| pathfinding::prelude::bfs_loop(&first, next))?;
        Some([often[circle[0]], often[circle[1]]])
    }
}

/// A hash of a position, and of the inputs that it has.
fn hash_with_inputs(player: &Player, position: &Position, habit: Habit) -> u64 {
    let values = (0..player.inputs.all.len()).map(|input| player.value(position, input).as_ref().map(value_hash));
    let values = values.fold(0, |hash, value| hash_of((hash, value)));
    let held = position.held.iter().fold(0, |hash, (question, answer)| hash ^ hash_of((question, answer.hash())));
    hash_of((Brief::of(player, position).whole(REST_TICKS), values, held, habit))
}

impl FlipFlops {
    pub fn follow(&mut self, tick: &AgentTick) {
        self.has_interrupted |= tick.events.iter().any(|event| matches!(event, Event::Interrupted { .. }));
    }

    pub fn arrive(&mut self, player: &mut Player, simulator: &mut Simulator, arrival: &Arrival) {
        let has_interrupted = std::mem::take(&mut self.has_interrupted);
        // Inputs are no part of a state, so one that is known may still flip with these. It gets a share of the time.
        let has_time = self.work < player.work / 3 + MAX_WORK / 100;
        if arrival.fresh_state.is_none() && !(has_interrupted && has_time) {
            return;
        }
        let work_before = player.work;
        for habit in [Habit::ActionsRunOn, Habit::ActionsSucceed] {
            self.hold_still(player, simulator, arrival, habit);
        }
        self.work += player.work - work_before;
    }

    fn hold_still(&mut self, player: &mut Player, simulator: &mut Simulator, arrival: &Arrival, habit: Habit) {
        if !self.held.insert(hash_with_inputs(player, arrival.position, habit)) {
            return;
        }
        let atlas = &player.project.atlas;
        let mut position = arrival.position.clone();
        let mut aborts = Aborts::default();
        // The states that this run has been in, each with how many aborts there had been.
        let mut own: Vec<(u64, usize)> = Vec::new();
        for ticks in 1..=TICKS {
            aborts.add(atlas, &player.tick(&mut position, &[], habit).tick);
            if aborts.rivals(ROUNDS).is_some() {
                return self.report(player, simulator, arrival, Move::holding(ticks, habit), &aborts, position);
            }
            let hash = hash_with_inputs(player, &position, habit);
            let count = aborts.0.iter().map(|abort| abort.ticks.len()).sum();
            let is_in_own_loop = own.iter().any(|&(earlier, _)| earlier == hash);
            let is_over = if is_in_own_loop {
                own.contains(&(hash, count)) || aborts.0.len() < 2
            } else {
                !self.held.insert(hash) && count == 0
            };
            if is_over {
                return;
            }
            own.push((hash, count));
        }
    }

    fn report(
        &mut self,
        player: &mut Player,
        simulator: &mut Simulator,
        arrival: &Arrival,
        holding: Move,
        aborts: &Aborts,
        mut position: Position,
    ) {
        let atlas = &player.project.atlas;
        let Some(mut rivals) = aborts.rivals(ROUNDS) else { return };
        rivals.sort_by_key(|abort| abort.action);
        let pair = rivals.map(|abort| abort.branch);
        if self.tried.iter().filter(|&&other| other == pair).count() >= MAX_TRIES {
            return;
        }
        self.tried.push(pair);

        // It must keep on, and not only last until a counter or a limit has run out.
        let mut later = Aborts::default();
        for ticks in 0..3 * TICKS {
            let played = player.tick(&mut position, &[], holding.habit);
            if ticks >= 2 * TICKS {
                later.add(atlas, &played.tick);
            }
        }
        let [node, other] = rivals.map(|abort| atlas.address(abort.action));
        let intent = never_after(Sign::Aborted(node.clone()), rivals[0].ticks[1], player.dt);
        let scenario = scenario_of(player, &arrival.route().then(holding), intent);
        let mut shown = Aborts::default();
        for tick in ticks_of(simulator, &scenario).iter().filter(|tick| tick.number > arrival.position.tick) {
            shown.add(atlas, tick);
        }
        if later.rivals(2).is_some() && shown.rivals(ROUNDS).is_some() {
            self.tried.extend([pair; MAX_TRIES]);
            let tick = rivals[0].ticks[0].max(rivals[1].ticks[0]);
            self.findings.push(Finding {
                fault: Fault::FlipFlop(other),
                node,
                witness: Some(Witness { scenario, tick }),
            });
        }
    }
}

//! Finds the places in which an NPC waits, and from which no move ever ends that wait.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use regraft::{Event, NodeRef, NodeStatus};
use regraft_formats::{Intent, Role, Sign};

use super::choices::{Answer, Habit, Question};
use super::inputs::Origin;
use super::player::{Move, Player};
use super::search::{Arrival, Ending, Route, route_to};
use super::witness::{scenario_of, shows_breach};
use super::{Atlas, Fault, Finding, Witness};
use crate::{AgentTick, Simulator};

/// How long a finding's scenario goes on waiting, before the game tries its inputs.
const TICKS_SHOWN: u64 = 20;
/// How many of each input's values it then tries, and how long it keeps each.
const VALUES_TRIED: usize = 6;
const TICKS_A_TRY: u64 = 4;

pub(super) struct Waits {
    waits: BTreeSet<usize>,
    /// Loops that test something, and go on until a result. One waits if the NPC does nothing meanwhile.
    loops: BTreeSet<usize>,
    endless: BTreeSet<usize>,
    /// Only those in which a wait or a loop is running.
    places: HashMap<u64, WaitingPlace>,
    /// What the move that is going on has done.
    ended: Vec<usize>,
    has_acted: bool,
}

#[derive(Default)]
struct WaitingPlace {
    first_state: usize,
    running: Vec<usize>,
    /// What some move from here ends.
    ended: HashSet<usize>,
    /// Whether a game's action, or a node that is meant to run for ever, runs here or in some move from here.
    is_busy: bool,
    next: HashSet<u64>,
}

impl Waits {
    pub fn new(player: &Player) -> Self {
        let atlas = &player.project.atlas;
        let all = |nodes: fn(&regraft::tapping::Survey) -> &Vec<NodeRef>| -> BTreeSet<usize> {
            player.surveys.iter().flat_map(nodes).filter_map(|node| atlas.of(node)).collect()
        };
        let mut loops = all(|survey| &survey.loops);
        loops.retain(|&top| atlas.branch(top).any(|node| atlas.places[node].role == Role::Condition));
        Self {
            waits: all(|survey| &survey.waits),
            loops,
            endless: all(|survey| &survey.endless),
            places: HashMap::default(),
            ended: Vec::new(),
            has_acted: false,
        }
    }

    fn is_watched(&self, node: usize) -> bool {
        self.waits.contains(&node) || self.loops.contains(&node)
    }

    pub fn follow(&mut self, atlas: &Atlas, tick: &AgentTick) {
        if self.waits.is_empty() && self.loops.is_empty() {
            return;
        }
        for event in &tick.events {
            match event {
                Event::Exited { node, status } if *status != NodeStatus::Ready => {
                    self.ended.extend(atlas.of(node).filter(|&node| self.is_watched(node)));
                }
                Event::Called { node, .. } => {
                    self.has_acted |= atlas.of(node).is_some_and(|node| atlas.places[node].role == Role::Action);
                }
                _ => {}
            }
        }
    }

    pub fn arrive(&mut self, player: &Player, arrival: &Arrival) {
        let ended = std::mem::take(&mut self.ended);
        let has_acted = std::mem::take(&mut self.has_acted);
        if let Some(from) = self.places.get_mut(&arrival.states[arrival.from].place) {
            from.ended.extend(ended);
            from.is_busy |= has_acted;
            from.next.insert(arrival.place);
        }
        let has_watched = !self.waits.is_empty() || !self.loops.is_empty();
        let Some(first_state) =
            arrival.fresh_state.filter(|_| has_watched && !self.places.contains_key(&arrival.place))
        else {
            return;
        };
        let view = player.view(arrival.position);
        let ids = view.trees.iter().flat_map(|copy| copy.running.iter().map(move |id| (&copy.tree, id)));
        let mut running: Vec<usize> = ids.filter_map(|(tree, id)| player.project.atlas.find(tree, id)).collect();
        let is_busy = running.iter().any(|node| self.endless.contains(node));
        running.retain(|&node| self.is_watched(node));
        if !running.is_empty() {
            self.places
                .insert(arrival.place, WaitingPlace { first_state, running, is_busy, ..WaitingPlace::default() });
        }
    }

    /// The places in which `node` is running, and can never end.
    fn traps(&self, node: usize, ending: &Ending) -> HashSet<u64> {
        let is_trap = |(hash, place): &(&u64, &WaitingPlace)| {
            let may_end = place.ended.contains(&node) || ending.open_places.contains(hash);
            let is_waiting = place.running.contains(&node) && (self.waits.contains(&node) || !place.is_busy);
            is_waiting && !may_end
        };
        let mut traps: HashSet<u64> = self.places.iter().filter(is_trap).map(|(&hash, _)| hash).collect();
        loop {
            let leaky: Vec<u64> =
                traps.iter().copied().filter(|hash| !self.places[hash].next.is_subset(&traps)).collect();
            if leaky.is_empty() {
                return traps;
            }
            for hash in leaky {
                traps.remove(&hash);
            }
        }
    }

    pub fn findings(&self, player: &mut Player, simulator: &mut Simulator, ending: &Ending) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut explained = HashSet::default();
        // Inner loops first, so that a loop isn't blamed for the wait inside it.
        for &node in self.waits.iter().chain(self.loops.iter().rev()) {
            let traps = self.traps(node, ending);
            let is_explained = self.loops.contains(&node) && !traps.is_disjoint(&explained);
            let states = traps.iter().map(|hash| self.places[hash].first_state);
            let first = states.min_by_key(|&state| (ending.states[state].position.tick, state));
            explained.extend(traps);
            let Some(state) = first.filter(|_| !is_explained) else { continue };
            let tick = ending.states[state].position.tick;
            let tries = tries(player);
            let seconds = (tries.iter().map(|step| step.ticks).sum::<u64>() - 1) as f64 * player.dt;
            let route = tries.into_iter().fold(route_to(&ending.states, state), Route::then);
            let node = player.project.atlas.address(node);
            let intent =
                Intent::Never { what: Sign::Runs(node.clone()), during: None, longer_than: Some(seconds), npc: None };
            let scenario = scenario_of(player, &route, intent);
            if shows_breach(simulator, &scenario).is_some() {
                findings.push(Finding { fault: Fault::Stuck, node, witness: Some(Witness { scenario, tick }) });
            }
        }
        findings
    }
}

/// Waits, and then goes through the keys' values and the events. So a wait that has been mended ends in its scenario.
fn tries(player: &Player) -> Vec<Move> {
    let keys = player.inputs.all.iter().enumerate();
    let keys: Vec<_> = keys.filter(|(_, input)| matches!(input.origin, Origin::Key(_) | Origin::Function(_))).collect();
    let values = (0..VALUES_TRIED).map(|round| {
        let choices = keys.iter().filter_map(|&(index, input)| {
            // The last round has each key's last value, however many it has.
            let value = if round + 1 == VALUES_TRIED { input.values.last() } else { input.values.get(round) };
            Some((Question::Input(index), Answer::Value(value?.clone())))
        });
        choices.collect::<Vec<_>>()
    });
    let events = (0..player.events.len()).map(|event| vec![(Question::Event(event), Answer::Flag(true))]);
    let tries = values.chain(events).filter(|changes| !changes.is_empty());
    let moves =
        tries.flat_map(|changes| [Move::one_tick(changes), Move::holding(TICKS_A_TRY - 1, Habit::ActionsRunOn)]);
    [Move::holding(TICKS_SHOWN, Habit::ActionsRunOn)].into_iter().chain(moves).collect()
}

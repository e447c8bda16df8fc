//! The ticks of an agent that runs somewhere else: in a connected game, or in a recording.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use regraft::debug::AgentTick;
use regraft::live::protocol::{Following, RecordedTick, ToGame};
use regraft::{Entity, Event, Value};
use regraft_formats::{FiredEvent, Outcome, ScenarioEvent, Sources};

use super::versions::Versions;

/// Two minutes at 60 ticks a second.
const MAX_TICKS: usize = 7200;
/// How many events and keys it remembers in all, so that a busy agent is remembered for less long instead.
const MAX_ITEMS: usize = 400_000;

pub struct Feed {
    /// The agent and its game, or the recording's name.
    pub title: String,
    /// The files that the agent ran.
    pub sources: Sources,
    /// Those, and the ones that it ran before.
    pub versions: Versions,
    /// The names of all entities that its ticks have shown.
    entity_names: HashMap<Entity, Arc<str>>,
    /// The tick at which the recording that is being made starts.
    pub record_from: Option<u64>,
    /// The unsaved files that were last sent to be tried on it.
    pub tried: Option<Sources>,
    /// Whether it plays back a recording, rather than following a game.
    pub is_recording: bool,
    /// How the game says that the agent stands. None in a recording, and once the agent or its game has gone.
    pub live: Option<Following>,
    /// What the designer has asked for, until the connection sends it.
    pub requests: Vec<ToGame>,
    /// What has been done by hand since the last tick.
    pub upcoming: Vec<ScenarioEvent>,
    /// The results that have been forced, by tree and node id.
    pub forced: HashMap<(String, String), Outcome>,
    /// What it takes to replay the tick that comes next.
    pub next_recorded: Option<RecordedTick>,
    ticks: VecDeque<AgentTick>,
    /// One for each of `ticks`.
    recorded: VecDeque<Option<RecordedTick>>,
    /// The number that the game gave to the newest tick.
    games_number: u64,
    /// The sum of [`count_items`] over `ticks`.
    item_count: usize,
    /// The tick that is showing, or none for whichever is the newest.
    shown_tick: Option<u64>,
}

/// A measure of how much memory a tick takes.
fn count_items(tick: &AgentTick) -> usize {
    tick.events.len() + tick.view.actor.len() + tick.view.world.len() + tick.view.trees.len()
}

impl Feed {
    pub fn new(title: String, sources: Sources) -> Self {
        Self {
            title,
            versions: Versions::starting_with(sources.clone()),
            sources,
            entity_names: HashMap::new(),
            record_from: None,
            tried: None,
            is_recording: false,
            live: None,
            requests: Vec::new(),
            upcoming: Vec::new(),
            forced: HashMap::new(),
            next_recorded: None,
            ticks: VecDeque::new(),
            recorded: VecDeque::new(),
            games_number: 0,
            item_count: 0,
            shown_tick: None,
        }
    }

    /// Adds the newest tick, and forgets the oldest ones if there are too many.
    pub fn push(&mut self, mut tick: AgentTick) {
        let has_gap = std::mem::replace(&mut self.games_number, tick.number).wrapping_add(1) != tick.number;
        let recorded = self.next_recorded.take();
        self.recorded.push_back(recorded.map(|one| RecordedTick { follows_on: one.follows_on && !has_gap, ..one }));
        // Numbered here, so that there are no gaps whatever was sent or stored.
        tick.number = self.newest() + 1;
        self.item_count += count_items(&tick);
        self.entity_names.extend(tick.view.entity_names.iter().cloned());
        self.ticks.push_back(tick);
        self.upcoming.clear();
        while self.ticks.len() > MAX_TICKS || (self.item_count > MAX_ITEMS && self.ticks.len() > 1) {
            self.item_count -= self.ticks.pop_front().as_ref().map_or(0, count_items);
            self.recorded.pop_front();
        }
    }

    /// Notes that the agent runs these files from now on.
    pub(super) fn switch_sources(&mut self, sources: Sources) {
        // The tick in which it took them may have come before the game's word of that.
        let has_reload = |tick: &&AgentTick| tick.events.iter().any(|event| matches!(event, Event::Reload { .. }));
        let last = self.ticks.back().filter(|tick| tick.number > self.versions.last_change()).filter(has_reload);
        self.versions.add(last.map_or(self.newest() + 1, |tick| tick.number), sources.clone());
        self.sources = sources;
    }

    /// A value for people to read, with the names that the game has given to entities.
    pub fn show(&self, value: &Value) -> String {
        match value {
            Value::Entity(entity) if let Some(name) = self.entity_names.get(entity) => name.to_string(),
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.show(item)).collect::<Vec<_>>().join(", "))
            }
            other => other.to_string(),
        }
    }

    pub fn ticks(&self) -> impl Iterator<Item = &AgentTick> {
        self.ticks.iter()
    }

    pub fn tick(&self, number: u64) -> Option<&AgentTick> {
        self.ticks.get(number.checked_sub(self.oldest())? as usize)
    }

    /// What it takes to replay the tick with this number.
    pub fn recorded(&self, number: u64) -> Option<&RecordedTick> {
        self.recorded.get(number.checked_sub(self.oldest())? as usize)?.as_ref()
    }

    pub fn oldest(&self) -> u64 {
        self.ticks.front().map_or(0, |tick| tick.number)
    }

    pub fn newest(&self) -> u64 {
        self.ticks.back().map_or(0, |tick| tick.number)
    }

    /// The number of the tick that is showing.
    pub fn now(&self) -> u64 {
        self.shown_tick.map_or(self.newest(), |shown| shown.clamp(self.oldest(), self.newest()))
    }

    pub fn seek(&mut self, number: u64) {
        self.shown_tick = (number < self.newest()).then_some(number);
    }

    /// Whether the newest tick is showing, and more are on their way.
    pub fn is_streaming(&self) -> bool {
        self.shown_tick.is_none() && self.live.as_ref().is_some_and(|live| !live.is_paused)
    }

    /// Moves to the next tick. At the newest, that means asking the game for one.
    pub fn step(&mut self) {
        if self.now() < self.newest() {
            self.seek(self.now() + 1);
        } else if self.live.is_some() {
            self.requests.push(ToGame::Step);
        }
    }

    /// Pauses the agent itself, or lets it go on and shows its newest tick.
    pub fn set_paused(&mut self, is_paused: bool) {
        if is_paused == self.is_streaming() {
            self.shown_tick = None;
            self.requests.push(ToGame::Pause(is_paused));
        }
    }

    /// Asks the game to do what `event` says to the agent.
    pub fn intervene(&mut self, event: ScenarioEvent) -> super::Edit {
        if self.live.is_none() {
            return Err(tr!("This NPC isn't in a connected game, so it can't be changed."));
        }
        self.upcoming.push(event.clone());
        self.requests.extend(event.set.into_iter().map(|(key, value)| ToGame::Set { key, value }));
        self.requests.extend(event.restart.then_some(ToGame::Restart { all: false }));
        self.requests.extend(event.tags.map(ToGame::Tags));
        self.requests.extend(event.swap.map(|swap| ToGame::Swap { slot: swap.slot, tree: swap.tree }));
        self.requests.extend(event.fire.map(|FiredEvent { event, with, values }| ToGame::Fire {
            event,
            with,
            values: values.into_iter().collect(),
        }));
        if let Some(force) = event.force {
            let node = (force.tree.clone(), force.node.clone());
            if let Some(result) = force.result {
                self.forced.insert(node, result);
            } else {
                self.forced.remove(&node);
            }
            let success = force.result.map(|result| result == Outcome::Success);
            self.requests.push(ToGame::Force { tree: force.tree, node: force.node, success });
        }
        Ok(())
    }
}

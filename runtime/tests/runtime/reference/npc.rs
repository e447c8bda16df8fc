//! What an agent has besides its trees: a clock, dice, tags, and the events and swaps that it has been sent.

use std::collections::{BTreeMap, BTreeSet};

use regraft::Value;
use regraft_formats::Dice;

use super::gates::GuardTest;
use super::node::Mode;
use super::slots::SwapRequest;
use crate::game::Game;

pub struct Npc {
    pub game: Game,
    pub clock: f64,
    /// The part of this tick's time that no action has had yet.
    pub dt: f32,
    pub dice: Dice,
    pub tags: BTreeSet<String>,
    /// The firings of each event, oldest first.
    pub firings: BTreeMap<String, Vec<Firing>>,
    /// The value that came with a firing, by its serial number.
    pub firing_values: BTreeMap<u64, Value>,
    /// What it has sent to itself, for its next tick.
    pub own_mail: Vec<(String, Option<Value>)>,
    /// The guards that can abort the node being ticked.
    pub guards_above: Vec<GuardTest>,
    /// Whether one of those has kept a node from starting in this tick.
    pub has_stalled: bool,
    pub stopper: Stopper,
    /// After a lost roll: the seconds of the nearest cooldown above it, or 0.
    pub cooldown_over_roll: f64,
    /// What `swap` nodes have asked for in this tick.
    pub swap_requests: Vec<SwapRequest>,
    /// How many running trees have been swapped out in this tick.
    pub swaps_in_tick: u32,
    /// What `log` nodes have said.
    pub messages: Vec<String>,
    /// Counts side effects, so that a node can tell whether its branch did anything.
    pub effects: u32,
    /// Counts the actions that have ended, so that a node can tell whether its branch reached a gap.
    pub ended_actions: u32,
    /// Why the interpreter can't say how this run goes on, once that is so.
    pub unknown_because: Option<&'static str>,
    last_serial: u64,
}

/// What the failure comes from that is on its way up.
#[derive(Clone, Copy, PartialEq)]
pub enum Stopper {
    /// A game's action or decorator, or a timeout, with no cooldown above it.
    Action,
    Roll,
    /// A stimulus's branch, which has used up a firing.
    Answer,
    Other,
}

#[derive(Clone, Copy)]
pub struct Firing {
    pub serial: u64,
    /// The time of the first tick after it. None until that tick.
    pub time: Option<f64>,
}

impl Npc {
    pub fn new(seed: u64) -> Self {
        Self {
            game: Game::default(),
            clock: 0.0,
            dt: 0.0,
            dice: Dice::new(seed),
            tags: BTreeSet::new(),
            firings: BTreeMap::new(),
            firing_values: BTreeMap::new(),
            own_mail: Vec::new(),
            guards_above: Vec::new(),
            has_stalled: false,
            stopper: Stopper::Other,
            cooldown_over_roll: 0.0,
            swap_requests: Vec::new(),
            swaps_in_tick: 0,
            messages: Vec::new(),
            effects: 0,
            ended_actions: 0,
            unknown_because: None,
            last_serial: 0,
        }
    }

    pub fn start_tick(&mut self, dt: f32) {
        self.clock += f64::from(dt);
        self.dt = dt;
        self.swaps_in_tick = 0;
        self.has_stalled = false;
        self.stopper = Stopper::Other;
        self.take_own_mail();
        for firing in self.firings.values_mut().flatten() {
            firing.time.get_or_insert(self.clock);
        }
    }

    pub fn is_under_false_guard(&self) -> bool {
        self.guards_above.iter().any(|guard| !guard.passes(self))
    }

    /// Whether what is about to start mustn't, because a guard above it has turned false.
    pub fn stalls(&mut self, mode: Mode) -> bool {
        let stalls = mode.may_interrupt() && self.is_under_false_guard();
        self.has_stalled |= stalls;
        stalls
    }

    /// Notes what a game's action or decorator has answered.
    pub fn note_answer(&mut self, has_failed: bool) {
        self.stopper = if has_failed { Stopper::Action } else { Stopper::Other };
    }

    pub fn set_tag(&mut self, tag: &str, has_tag: bool) {
        if has_tag {
            self.tags.insert(tag.to_owned());
        } else {
            self.tags.remove(tag);
        }
    }

    pub fn take_own_mail(&mut self) {
        for (event, value) in std::mem::take(&mut self.own_mail) {
            self.fire(&event);
            self.firing_values.extend(value.map(|value| (self.last_serial, value)));
        }
    }

    pub fn fire(&mut self, event: &str) {
        let serial = self.next_serial();
        let firings = self.firings.entry(event.to_owned()).or_default();
        firings.push(Firing { serial, time: None });
        // An agent keeps the last 16.
        firings.drain(..firings.len().saturating_sub(16));
    }

    /// A number above all the earlier ones, and above 0.
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    /// When a timer that starts now runs out. It rolls the dice only if it has jitter.
    pub fn deadline(&mut self, seconds: f64, jitter: f64) -> f64 {
        let spread = if jitter > 0.0 { jitter * (self.dice.fraction() * 2.0 - 1.0) } else { 0.0 };
        self.clock + seconds + spread
    }
}

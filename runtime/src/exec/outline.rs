//! An agent's state in brief, for a tool that must tell whether it has been there before.
//!
//! It leaves out what the game can set at will, such as actor keys, and takes times as relative.

use crate::base::{TextHash, Value, hash};
use crate::bind::with_value;
use crate::program::ops::{Stimulus, Watcher};
use crate::program::{Expr, KeySource, Lasting, Lifetime, NodeIndex, Op, Word};
use crate::state::{Agent, AgentCore, AnyInstance, Watch, time_after};

/// Stands for a length of time that only a tick could work out.
const UNKNOWN_SECONDS: f64 = 60.0;

/// Two agents with equal outlines do the same, if they are given the same.
#[derive(Default)]
pub struct Outline {
    /// A hash of what runs, and of what the trees remember.
    pub place: u64,
    /// A hash for each branch that has failed and waits for its next try, and each event that waits for an answer.
    pub marks: Vec<u64>,
    /// The times that have yet to come.
    pub countdowns: Vec<Countdown>,
    /// The seconds until guards look again by the clock.
    pub alarm: Option<f64>,
}

/// A time that has yet to come.
#[derive(Clone, Copy)]
pub struct Countdown {
    /// A hash that tells it from the others.
    pub id: u64,
    /// How long there is to go.
    pub seconds: f64,
    /// Whether it goes on beside what runs, as a cooldown's does.
    pub is_aside: bool,
}

/// The outline of `agent`. Only the locals whose names `matter` count.
pub fn outline(agent: &Agent, matter: &dyn Fn(&str) -> bool) -> Outline {
    let mut drawing = Drawing { core: &agent.core, matter, outline: Outline::default() };
    drawing.add_instance(&agent.main, true);
    if let Some(extras) = &agent.core.extras {
        for message in &extras.own_mail {
            drawing.add(hash(&message.event));
        }
        drawing.outline.alarm = extras.alarm.map(|alarm| alarm - agent.core.clock);
    }
    drawing.outline
}

/// A hash of a value.
pub fn value_hash(value: &Value) -> u64 {
    with_value(TextHash::default(), value).0
}

struct Drawing<'a> {
    core: &'a AgentCore,
    matter: &'a dyn Fn(&str) -> bool,
    outline: Outline,
}

fn seconds_of(expr: &Expr) -> f64 {
    match expr {
        Expr::Const(seconds) => seconds.number(),
        Expr::ToFloat(whole) => seconds_of(whole),
        _ => UNKNOWN_SECONDS,
    }
}

impl Drawing<'_> {
    fn add(&mut self, number: u64) {
        self.outline.place = TextHash(self.outline.place).with_number(number).with_number(1).0;
    }

    fn count_down(&mut self, id: TextHash, end: f64, is_aside: bool) {
        let seconds = end - self.core.clock;
        if seconds > 0.0 {
            self.outline.countdowns.push(Countdown { id: id.0, seconds, is_aside });
        }
    }

    fn add_instance(&mut self, instance: &AnyInstance, keeps_locals: bool) {
        let bound = &instance.bound;
        let tree_id = TextHash(hash(bound.mount())).with_number(hash(bound.name()));
        let id_of = |word: Word| tree_id.with_number(word.into());
        let running = instance.running_nodes();
        self.add(tree_id.0);
        self.add(instance.cursor.0.into());
        for &node in &running {
            for lane in bound.nodes[node as usize].lanes.clone() {
                self.add(instance.lane(lane).0.into());
            }
            self.add_running(instance, node, &id_of);
        }
        for field in &bound.tree.layout.fields {
            let word = instance.words()[field.word as usize];
            let op = &bound.nodes[field.node as usize].op;
            match (field.lifetime, op) {
                (Lifetime::Agent(Lasting::ReadyAt), _) => {
                    self.count_down(id_of(field.word), f64::from_bits(word), true);
                }
                (Lifetime::Agent(_), Op::Gate(gate)) if let Some(stimulus) = gate.stimulus() => {
                    self.add_firings(instance, stimulus, running.contains(&field.node), id_of(field.word));
                }
                (Lifetime::Run, _) if !running.contains(&field.node) || !has_plain_fields(op) => {}
                _ => self.add(field.unpack(word)),
            }
        }
        if keeps_locals || !instance.cursor.is_idle() {
            let is_own =
                |source| source == KeySource::Local || (source == KeySource::Output && !bound.mount().is_empty());
            for key in bound.own_keys().filter(|key| is_own(key.source) && (self.matter)(&key.name)).collect::<Vec<_>>()
            {
                self.add(value_hash(&instance.value(key)));
            }
        }
        for (mount, site) in instance.mounts().iter().zip(bound.tree.interface.sites.iter()) {
            self.add(mount.pending().map_or(0, |swap| swap.tree_name().map_or(1, |name| hash(&name))));
            if let Some(inner) = mount.any_instance() {
                let op = &bound.nodes[site.node as usize].op;
                self.add_instance(inner, matches!(op, Op::Subtree(subtree) if subtree.keeps_locals));
            }
        }
    }

    /// Adds the fields of a running node that aren't plain numbers.
    fn add_running(&mut self, instance: &AnyInstance, node: NodeIndex, id_of: &dyn Fn(Word) -> TextHash) {
        let time = |word: Word| f64::from_bits(instance.words()[word as usize]);
        match &instance.bound.nodes[node as usize].op {
            Op::Wait(wait) => self.count_down(id_of(wait.timer.deadline), time(wait.timer.deadline), false),
            Op::Timeout(timeout) => self.count_down(id_of(timeout.deadline), time(timeout.deadline), false),
            Op::Service(service) => {
                let word = service.job.interval.deadline;
                self.count_down(id_of(word), time(word), true);
            }
            Op::Every(every) => {
                let next_beat = time_after(time(every.last_beat), seconds_of(&every.seconds));
                self.count_down(id_of(every.last_beat), next_beat, true);
            }
            Op::Selector(selector) => {
                let running = instance.running_nodes();
                let passed = |watcher: &&Watcher| !running.contains(&watcher.child);
                for watcher in selector.watchers.iter().take_while(passed) {
                    let word = instance.words()[watcher.watch as usize];
                    // Any other is searched again whenever an input changes.
                    if matches!(Watch::from_word(word), Watch::FailedAfterActing(_) | Watch::WaitingToRoll) {
                        self.outline.marks.push(id_of(watcher.watch).with_number(word).0);
                        if let Some(retry) = &watcher.retry {
                            self.count_down(id_of(retry.at), time(retry.at), true);
                        }
                    }
                }
            }
            Op::StateMachine(machine) => {
                let mut last = instance.words()[machine.seen_before_state as usize];
                let seen = instance.words()[machine.seen as usize];
                while let Some((event, serial)) = self.core.firing_after(last) {
                    let mark = id_of(machine.seen).with_number(event).with_number((serial > seen).into()).0;
                    if !self.outline.marks.contains(&mark) {
                        self.outline.marks.push(mark);
                    }
                    last = serial;
                }
            }
            _ => {}
        }
    }

    /// Adds the oldest firing that still waits for a stimulus.
    fn add_firings(&mut self, instance: &AnyInstance, stimulus: &Stimulus, is_running: bool, id: TextHash) {
        let answering = if is_running { instance.words()[stimulus.answering as usize] } else { 0 };
        let last = instance.words()[stimulus.answered as usize].max(answering);
        let waiting = self.core.firings_of(stimulus.listener.event).filter(|&(_, serial)| serial > last);
        let mut ends = waiting.map(|(at, _)| time_after(at, seconds_of(&stimulus.seconds)));
        if let Some(end) = ends.find(|&end| end > self.core.clock) {
            self.count_down(id, end, true);
        }
    }
}

/// False for an op whose running fields hold times, serial numbers or arguments for the game.
fn has_plain_fields(op: &Op) -> bool {
    !matches!(
        op,
        Op::Wait(_)
            | Op::Timeout(_)
            | Op::Service(_)
            | Op::Every(_)
            | Op::Selector(_)
            | Op::StateMachine(_)
            | Op::Gate(_)
            | Op::GameLeaf(_)
            | Op::GameControl(_)
    )
}

//! Keeps the last stretch of an agent's run.
//!
//! A replay needs a snapshot to start from. So the run is kept in segments that each begin with one, and the oldest
//! segment is dropped whole.

use std::collections::VecDeque;
use std::sync::Arc;

use super::membership::Card;
use super::recording::{Input, Start, Step};
use super::{Agent, AgentCore, World};
use crate::base::{Blackboard, Message, Recipient, Value};
use crate::program::{KeySource, ProjectLayout, written_bit};

/// The most memory that one agent's steps take.
const MAX_BYTES: usize = 8 << 20;
const SEGMENT_SECONDS: f64 = 5.0;
const SEGMENT_BYTES: usize = MAX_BYTES / 8;
/// An agent that isn't ticked keeps no more than this many inputs. After that it starts afresh.
const MAX_WAITING_INPUTS: usize = 4096;

#[derive(Clone)]
pub(crate) struct Recorder {
    /// How much it keeps. Without end, its memory has no bound either.
    pub seconds: f64,
    /// Oldest first. A clone of the agent shares them.
    segments: VecDeque<Arc<Segment>>,
    /// That of the library that the segments were run with.
    pub generation: u64,
    /// What has been done to the agent since its last tick.
    inputs: Vec<Input>,
    /// What the game's node has written, and why it fails, in the call that is going on.
    pub outputs: Blackboard,
    pub reason: Option<String>,
    /// What has been sent in the tick that is going on.
    pub sent: Vec<(Recipient, Message)>,
    known: Known,
}

#[derive(Clone)]
struct Segment {
    start: Start,
    steps: Vec<Step>,
    seconds: f64,
    bytes: usize,
}

/// The agent and the world as they were last seen, to tell what has changed.
#[derive(Clone, Default)]
struct Known {
    /// One for each of the main tree's keys: its value, and whether it has been written.
    keys: Vec<(Value, bool)>,
    tags: u64,
    card: Option<Card>,
    world: Vec<Value>,
    world_stamp: u32,
}

impl Recorder {
    pub fn new(seconds: f64) -> Self {
        Self {
            seconds,
            segments: VecDeque::new(),
            generation: 0,
            inputs: Vec::new(),
            outputs: Vec::new(),
            reason: None,
            sent: Vec::new(),
            known: Known::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.seconds);
    }

    /// Whether the newest segment is long enough for another to follow.
    pub fn has_full_segment(&self) -> bool {
        let is_full = |last: &Arc<Segment>| last.seconds >= SEGMENT_SECONDS || last.bytes >= SEGMENT_BYTES;
        self.seconds.is_finite() && self.segments.back().is_some_and(is_full)
    }

    pub fn begin_segment(&mut self, start: Start) {
        if let Some(last) = self.segments.back_mut().and_then(Arc::get_mut) {
            last.steps.shrink_to_fit();
        }
        self.segments.push_back(Arc::new(Segment { start, steps: Vec::new(), seconds: 0.0, bytes: 0 }));
    }

    /// All that has been done to `agent` since its last tick.
    pub fn take_inputs(&mut self, agent: &Agent, world: &World, layout: &ProjectLayout) -> Vec<Input> {
        let mut inputs = std::mem::take(&mut self.inputs);
        let known = &mut self.known;
        known.follow_keys(agent, |name, value, _| inputs.push(Input::Set(name.clone(), value.clone())));
        if std::mem::replace(&mut known.tags, agent.core.tags) != agent.core.tags {
            inputs.push(Input::Tags(layout.tag_names(agent.core.tags).map(str::to_owned).collect()));
        }
        if let Some(card) = agent.core.card().filter(|&card| Some(card) != known.card.as_ref()) {
            inputs.push(Input::Card(Box::new(card.clone())));
        }
        if known.world.is_empty() || known.world_stamp != world.stamps.now {
            known.world_stamp = world.stamps.now;
            known.world.resize(world.values.keys.len(), Value::default());
            for ((key, value), known) in layout.world.iter().zip(&world.values.keys).zip(&mut known.world) {
                if !value.is_same(known) {
                    inputs.push(Input::SetWorld(key.name.clone(), value.clone()));
                    known.clone_from(value);
                }
            }
        }
        inputs.shrink_to_fit();
        inputs
    }

    /// Adds the step that `agent` has just taken, and lets go of what is too old.
    pub fn finish(&mut self, mut step: Step, agent: &Agent) {
        self.known.follow_keys(agent, |name, value, has_changed| {
            if has_changed {
                step.writes.push((name.clone(), value.clone()));
            }
        });
        if self.known.card.as_ref() != agent.core.card() {
            self.known.card = agent.core.card().cloned();
        }
        step.sent = std::mem::take(&mut self.sent);
        let Some(segment) = self.segments.back_mut().map(Arc::make_mut) else { return };
        segment.seconds += f64::from(step.dt);
        segment.bytes += step.bytes();
        segment.steps.push(step);
        while self.seconds.is_finite() && !self.segments.is_empty() {
            let later_seconds: f64 = self.segments.iter().skip(1).map(|segment| segment.seconds).sum();
            let bytes: usize = self.segments.iter().map(|segment| segment.bytes).sum();
            if later_seconds < self.seconds && bytes <= MAX_BYTES {
                break;
            }
            self.segments.pop_front();
        }
    }

    /// The newest step.
    #[cfg(feature = "live")]
    pub fn last_step(&self) -> Option<super::RecordedTick> {
        let segment = self.segments.back()?;
        Some(super::RecordedTick {
            start: (segment.steps.len() == 1).then(|| segment.start.clone()),
            step: segment.steps.last()?.clone(),
            follows_on: self.segments.len() > 1 || segment.steps.len() > 1,
        })
    }

    /// All that it has kept.
    pub fn run(&self) -> Option<(Start, Vec<Step>)> {
        let steps = self.segments.iter().flat_map(|segment| &segment.steps);
        Some((self.segments.front()?.start.clone(), steps.cloned().collect()))
    }
}

impl Known {
    /// Tells `note` of each actor or group key that has been written, and whether that has changed its value.
    fn follow_keys(&mut self, agent: &Agent, mut note: impl FnMut(&Arc<str>, &Value, bool)) {
        let keys = &agent.main.bound.tree.interface.keys;
        self.keys.resize(keys.len(), Default::default());
        for ((index, key), (known, was_written)) in (0..).zip(keys.iter()).zip(&mut self.keys) {
            if matches!(key.source, KeySource::Local | KeySource::World) {
                continue;
            }
            let value = agent.main.value(key);
            let (word, bit) = written_bit(index);
            let is_written = agent.main.words()[word] & bit != 0;
            let has_changed = !value.is_same(known);
            if has_changed || is_written != *was_written {
                note(&key.name, &value, has_changed);
                *known = value;
                *was_written = is_written;
            }
        }
    }
}

impl AgentCore {
    #[inline]
    pub fn recorder(&mut self) -> Option<&mut Recorder> {
        self.extras.as_mut()?.recorder.as_deref_mut()
    }

    /// Notes something that is done to the agent, and that a look at its keys wouldn't show.
    #[inline]
    pub fn record(&mut self, input: impl FnOnce() -> Input) {
        let Some(recorder) = self.recorder() else { return };
        if recorder.inputs.len() >= MAX_WAITING_INPUTS {
            recorder.clear();
        }
        recorder.inputs.push(input());
    }
}

impl Agent {
    /// Keeps its last `seconds` from now on, for [`Runtime::recording`](crate::Runtime::recording). That takes 8 MB
    /// at most, unless `seconds` is infinite. With 0 it stops, and forgets what it has kept.
    pub fn record(&mut self, seconds: f64) {
        if seconds > 0.0 {
            self.core.extras().recorder.get_or_insert_with(|| Box::new(Recorder::new(seconds))).seconds = seconds;
        } else if let Some(extras) = &mut self.core.extras {
            extras.recorder = None;
        }
    }
}

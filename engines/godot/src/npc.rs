//! One brain: its agent, its running actions, and what the game has asked of it.
//!
//! A script can call any brain in the middle of a tick, this one included. So all of it is in cells, and what can't be
//! done at once is left to [`Level::when_free`].

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use regraft::{Agent, Entity, Error, Event, Key, KeyValue, Listen, Recipient, Sleep, Status, Value};

use crate::calls::{Run, RunId, Turn};
use crate::level::{Clock, GameRuntime, Level};
use crate::moving::Body;
use crate::report;
use crate::saving::SavedRun;
use crate::values::{Plain, entity_of, is_alive, node_of, to_variant};

type Request = Box<dyn FnOnce(&GameRuntime, &mut Agent) -> Result<(), Error>>;
type KeyReader<'a> = dyn Fn(&str) -> Option<Value> + 'a;

/// A game may go on calling a brain whose tree has errors.
const MAX_EARLY_REQUESTS: usize = 1000;

#[derive(Default)]
#[repr(C)]
pub struct Npc {
    /// None while it is paused, switched off or ticked by hand.
    pub clock: Cell<Option<Clock>>,
    /// A frame reads only these two of an NPC that is asleep, so they come first.
    sleep: Cell<Option<Sleep>>,
    /// Its body while it is in the scene tree, if that has a place.
    pub movable: Cell<Option<Body>>,
    /// Its agent's clock when a script of its own was last called.
    pub last_call: Cell<f64>,
    /// Whether an action has changed since its tick began, which then mustn't end in a sleep.
    is_roused: Cell<bool>,
    is_in_tree: Cell<bool>,
    is_changing_tree: Cell<bool>,
    /// What has been set while there was no agent, or while that was being ticked.
    unwritten: RefCell<Vec<(&'static str, Value)>>,
    runs: RefCell<Vec<Rc<Run>>>,
    /// Reads its keys while a script of its own runs. See [`Self::while_reading`].
    reader: Cell<Option<*const KeyReader<'static>>>,
    /// None until it has entered the tree, and while its tree has errors.
    agent: RefCell<Option<Agent>>,
    brain: Entity,
    /// The brain's parent, once it has entered the tree.
    body: Cell<Entity>,
    /// The name of its tree or archetype.
    pub tree: RefCell<String>,
    /// None leaves the choice to the level.
    pub seed: Cell<Option<u64>>,
    /// What has been asked while it had no agent.
    early_requests: RefCell<Vec<Request>>,
    /// The variables of actions that a saved game has brought, until those are next called.
    saved_runs: RefCell<BTreeMap<RunId, SavedRun>>,
    last_run_id: Cell<RunId>,
}

impl Npc {
    pub fn new(brain: InstanceId) -> Self {
        Self { brain: entity_of(brain), ..Self::default() }
    }

    pub fn entity(&self) -> Entity {
        self.body.get()
    }

    pub fn body(&self) -> Variant {
        to_variant(&Value::Entity(self.body.get()))
    }

    pub fn brain(&self) -> Variant {
        to_variant(&Value::Entity(self.brain))
    }

    pub fn brain_node(&self) -> Option<Gd<Node>> {
        node_of(self.brain)
    }

    pub fn id(&self) -> u64 {
        self.brain.0
    }

    pub fn is_in_tree(&self) -> bool {
        self.is_in_tree.get()
    }

    pub fn is_freed(&self) -> bool {
        !self.is_in_tree() && !is_alive(self.brain)
    }

    pub fn enter(self: &Rc<Self>, level: &Level, body: InstanceId) {
        self.body.set(entity_of(body));
        self.is_in_tree.set(true);
        self.movable.set(node_of(self.entity()).and_then(Body::of));
        level.forget_roster();
        self.spawn(level);
        let entity = self.entity();
        self.ask(level, move |runtime, agent| {
            runtime.set_entity(agent, entity);
            Ok(())
        });
    }

    /// Its actions end at once, even in the middle of its tick, since its body may be about to be freed.
    pub fn leave(self: &Rc<Self>, level: &Level) {
        self.is_in_tree.set(false);
        level.forget_roster();
        level.entities.add(self.entity());
        self.end_runs(level);
        self.abort(level);
        self.movable.take();
    }

    /// Aborts its actions' scripts, without a word to its agent.
    pub fn end_runs(&self, level: &Level) {
        for run in self.runs.take() {
            run.abort();
            level.bury(run);
        }
    }

    /// Another tree gets a new agent. Keys that are set from now on are for that one.
    pub fn set_tree(self: &Rc<Self>, level: &Level, tree: String) {
        if self.tree.replace(tree.clone()) == tree || !self.entity().is_set() {
            return;
        }
        self.is_changing_tree.set(true);
        let npc = self.clone();
        level.when_free(move |level| {
            npc.abort_now(level);
            npc.agent().and_then(|mut agent| agent.take());
            npc.is_changing_tree.set(false);
            npc.spawn(level);
        });
    }

    /// Wakes its agent, and gives the place of that. None while it is being ticked.
    #[inline]
    pub fn agent(&self) -> Option<RefMut<'_, Option<Agent>>> {
        let mut place = self.agent.try_borrow_mut().ok()?;
        if let (Some(sleep), Some(agent)) = (self.sleep.take(), &mut *place) {
            sleep.end(agent);
        }
        Some(place)
    }

    /// Gives it an agent if it has none and its tree can run.
    pub fn spawn(&self, level: &Level) {
        let Some(mut agent) = self.agent() else { return };
        if agent.is_some() || !self.is_in_tree() || self.tree.borrow().is_empty() {
            return;
        }
        let runtime = level.runtime.borrow();
        let spawned = runtime.spawn(&self.tree.borrow(), self.seed.get().unwrap_or_else(|| level.next_seed()));
        let Some(spawned) = report::checked(spawned) else { return };
        let agent = self.adopt(level, agent.insert(spawned));
        for request in self.early_requests.take() {
            report::checked(request(&runtime, agent));
        }
        self.write_keys(agent);
    }

    pub fn adopt<'a>(&self, level: &Level, agent: &'a mut Agent) -> &'a mut Agent {
        level.runtime.borrow().set_entity(agent, self.entity());
        agent.listen(if level.is_in_development { Listen::Notices } else { Listen::Off });
        agent
    }

    /// Does something to its agent, as soon as no NPC is being ticked.
    pub fn ask(
        self: &Rc<Self>,
        level: &Level,
        request: impl FnOnce(&GameRuntime, &mut Agent) -> Result<(), Error> + 'static,
    ) {
        if !self.entity().is_set() {
            return self.keep_for_later(Box::new(request));
        }
        let npc = self.clone();
        level.when_free(move |level| {
            if let Some(Some(agent)) = npc.agent().as_deref_mut() {
                report::checked(request(&level.runtime.borrow(), agent));
            } else {
                npc.keep_for_later(Box::new(request));
            }
        });
    }

    fn keep_for_later(&self, request: Request) {
        let mut requests = self.early_requests.borrow_mut();
        if requests.len() < MAX_EARLY_REQUESTS {
            requests.push(request);
        } else {
            report::error(format_args!(
                "a brain whose tree `{}` doesn't run is dropping its calls",
                self.tree.borrow()
            ));
        }
    }

    #[inline]
    pub fn set_key(&self, level: &Level, key: Key<()>, value: &Variant) {
        match level.entities.plain(value) {
            Some(Plain::Narrow(number)) => self.set_plain_key(key, number),
            Some(Plain::Wide(number)) => self.set_plain_key(key, number),
            Some(Plain::Node(node)) => self.set_plain_key(key, node),
            None => match level.entities.value_of(value) {
                Ok(value) => self.write_key(key, |agent| agent.set_value(key.name(), &value), || value.clone()),
                Err(cause) => report::error(format_args!("`{}`: {cause}", key.name())),
            },
        }
    }

    #[inline]
    pub fn set_plain_key(&self, key: Key<()>, value: impl KeyValue + Copy) {
        self.write_key(key, |agent| agent.set(key.cast(), value), || value.into_value());
    }

    /// It wakes only if the write matters. If that can't be made now, the `value` is kept until it can.
    #[inline]
    fn write_key(
        &self,
        key: Key<()>,
        write: impl FnOnce(&mut Agent) -> Result<(), Error>,
        value: impl FnOnce() -> Value,
    ) {
        if !self.is_changing_tree.get()
            && let Ok(mut place) = self.agent.try_borrow_mut()
            && let Some(agent) = &mut *place
        {
            report::checked(write(agent));
            if self.sleep.get().is_some()
                && Sleep::must_end(agent)
                && let Some(sleep) = self.sleep.take()
            {
                sleep.end(agent);
            }
            return;
        }
        let mut unwritten = self.unwritten.borrow_mut();
        unwritten.retain(|(other, _)| *other != key.name());
        unwritten.push((key.name(), value()));
    }

    /// Its agent's clock.
    pub fn now(&self) -> f64 {
        let awake = || self.agent.try_borrow().ok()?.as_ref().map(Agent::clock);
        self.sleep.get().map(Sleep::clock).or_else(awake).unwrap_or(self.last_call.get())
    }

    pub fn rouse(&self) {
        self.is_roused.set(true);
        for run in self.runs.borrow().iter() {
            run.is_safe.set(None);
        }
        self.agent();
    }

    #[inline]
    fn write_keys(&self, agent: &mut Agent) {
        if self.unwritten.borrow().is_empty() || self.is_changing_tree.get() {
            return;
        }
        for (key, value) in self.unwritten.take() {
            report::checked(agent.set_value(key, &value));
        }
    }

    #[expect(unsafe_code, reason = "a script reads its own keys while the tick has the agent")]
    pub fn key(&self, key: &str) -> Option<Value> {
        if let Some((_, value)) = self.unwritten.borrow().iter().find(|(other, _)| *other == key) {
            return Some(value.clone());
        }
        let value = match self.reader.get() {
            // SAFETY: it is only set while `while_reading` has the reference.
            Some(read) => (unsafe { &*read })(key),
            None => self.agent.try_borrow().ok()?.as_ref()?.value(key),
        };
        if value.is_none() {
            report::error(format_args!("`{}` has no actor key `{key}`", self.tree.borrow()));
        }
        value
    }

    /// Runs a script, which can `read` the agent's keys meanwhile.
    #[expect(unsafe_code, reason = "Godot can't carry a reference through a script's calls")]
    pub fn while_reading<T>(&self, read: &KeyReader, run_script: impl FnOnce() -> T) -> T {
        struct Reset<'a>(&'a Npc);
        impl Drop for Reset<'_> {
            fn drop(&mut self) {
                self.0.reader.set(None);
            }
        }
        // SAFETY: only its lifetime changes, and `Reset` takes it away before that ends, even in a panic.
        self.reader.set(Some(unsafe { std::mem::transmute::<&KeyReader, *const KeyReader<'static>>(read) }));
        let _reset = Reset(self);
        run_script()
    }

    /// Ticks it, unless that would do nothing.
    #[inline]
    pub fn tick_if_awake(&self, level: &Level, dt: f32) {
        if let Some(sleep) = self.sleep.get().and_then(|sleep| level.runtime.borrow().sleep_through(sleep, dt)) {
            return self.sleep.set(Some(sleep));
        }
        self.tick(level, dt);
    }

    /// None if it has no agent. No NPC may be being ticked.
    pub fn tick(&self, level: &Level, dt: f32) -> Option<Status> {
        self.take_turn(level, |runtime, agent, turn| {
            if self.is_roused.replace(false) && self.runs.borrow().iter().any(|run| run.must_be_heard(level)) {
                agent.mark_actions_unsafe();
            }
            let (status, sleep) = runtime.tick_and_sleep(agent, turn, dt);
            // A key that is about to be written may give it something to do.
            if sleep.is_some() && !self.is_roused.get() && self.unwritten.borrow().is_empty() {
                self.sleep.set(sleep);
            }
            status
        })
    }

    pub fn abort(self: &Rc<Self>, level: &Level) {
        let npc = self.clone();
        level.when_free(move |level| npc.abort_now(level));
    }

    /// No NPC may be being ticked.
    pub fn abort_now(&self, level: &Level) {
        self.bury_runs(level);
        self.take_turn(level, |runtime, agent, turn| runtime.abort(agent, turn));
        self.saved_runs.borrow_mut().clear();
    }

    #[inline]
    fn take_turn<T>(&self, level: &Level, work: impl FnOnce(&GameRuntime, &mut Agent, &mut Turn) -> T) -> Option<T> {
        let mut place = self.agent()?;
        let agent = place.as_mut()?;
        let result = work(&level.runtime.borrow(), agent, &mut Turn { level, npc: self });
        self.write_keys(agent);
        let mut events = Vec::new();
        events.extend(agent.events());
        drop(place);
        for event in events {
            self.pass_on(event);
        }
        Some(result)
    }

    fn pass_on(&self, event: Event) {
        let name = || node_of(self.entity()).map(|body| body.get_name().to_string()).unwrap_or_default();
        match event {
            Event::Sent { to: Recipient::Game, message, .. } => {
                let values: VarDictionary =
                    message.values.iter().map(|(name, value)| ((&**name).to_variant(), to_variant(value))).collect();
                if let Some(mut brain) = self.brain_node() {
                    brain.emit_signal(
                        "event_sent",
                        &[StringName::from(&*message.event).to_variant(), values.to_variant()],
                    );
                }
            }
            Event::Log { message, .. } => godot_print!("{}: {message}", name()),
            Event::Lost { loss } => report::warning(format_args!("{}: {loss}", name())),
            Event::Swap { slot, stage: regraft::Stage::Rejected(reason), .. } => {
                report::error(format_args!("the slot `{slot}` has refused a tree: {reason}"));
            }
            _ => {}
        }
    }
}

/// Its running actions.
impl Npc {
    pub fn next_run_id(&self) -> RunId {
        self.last_run_id.update(|id| id.wrapping_add(1));
        self.last_run_id.get()
    }

    pub fn run(&self, id: RunId) -> Option<Rc<Run>> {
        self.runs.borrow().iter().find(|run| run.id == id).cloned()
    }

    pub fn add_run(&self, run: Rc<Run>) {
        self.runs.borrow_mut().push(run);
    }

    /// The caller must still hold the run, so that its script isn't freed while the list is borrowed.
    pub fn remove_run(&self, id: RunId) {
        self.runs.borrow_mut().retain(|run| run.id != id);
    }

    /// Comes before whatever may end them at a script's call. The caller may be one of them, back from an await.
    pub fn bury_runs(&self, level: &Level) {
        for run in self.runs.borrow().iter() {
            level.bury(run.clone());
        }
    }

    pub fn has_saved_run(&self, id: RunId) -> bool {
        self.saved_runs.borrow().contains_key(&id)
    }

    pub fn take_saved_run(&self, id: RunId) -> Option<SavedRun> {
        self.saved_runs.borrow_mut().remove(&id)
    }

    /// Each running action's variables, as its script writes them.
    pub fn save_runs(&self) -> BTreeMap<RunId, SavedRun> {
        let mut saved = self.saved_runs.borrow().clone();
        let runs = self.runs.borrow().clone();
        saved.extend(runs.iter().map(|run| (run.id, run.save())));
        saved
    }

    pub fn load_runs(&self, saved: BTreeMap<RunId, SavedRun>) {
        self.last_run_id.set(saved.keys().next_back().copied().unwrap_or_default());
        self.saved_runs.replace(saved);
    }
}

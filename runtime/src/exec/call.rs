//! What a game node sees during one call.

use std::sync::Arc;

use regraft_terms::{Direction, Status};

use super::Host;
use super::function::prepare_arguments;
use super::game_call::Occasion;
use crate::base::{Blackboard, Entity, Event, Key, KeyValue, Listen, Message, NodeRef, Plain, Recipient, Value, hash};
use crate::program::ops::{Argument, CallSite, Scalar, ScalarSort};
use crate::program::{Encoding, Expr, as_narrow};
use crate::state::{AgentCore, Evaluate, Evaluator, KeysOnly, Scope};

/// One call to a game node: its arguments, the time, and its part in safe points.
pub struct Call<'a> {
    pub(super) scope: &'a Scope<'a>,
    pub(super) core: &'a mut AgentCore,
    pub(super) site: &'a CallSite,
    pub(super) dt: f32,
    pub(super) is_first: bool,
    pub(super) asked_to_yield: bool,
    pub(super) is_safe: bool,
    pub(super) finished_child: Option<(u32, Status)>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub(super) fn new(scope: &'a Scope<'a>, core: &'a mut AgentCore, site: &'a CallSite, occasion: Occasion) -> Self {
        let Occasion { is_first, dt, asked_to_yield } = occasion;
        Self { scope, core, site, dt, is_first, asked_to_yield, is_safe: true, finished_child: None }
    }

    #[inline(always)]
    pub(super) fn prepare(&mut self, host: &mut impl Host) {
        prepare_arguments(&mut host.lend(), self.site, self.scope, self.core, self.is_first);
    }

    /// The argument for a parameter: the literal, or what its key holds now.
    /// Asking for one that wasn't registered gives the type's default, and an [`Event::Fault`](crate::Event::Fault).
    #[inline(always)]
    pub fn get<T: KeyValue>(&mut self, param: Key<T>) -> T {
        let [first, second] = self.site.scalars.candidates(param.hash);
        if let Some(value) = self.read_scalar(first, param.hash) {
            return value;
        }
        match self.read_scalar(second, param.hash) {
            Some(value) => value,
            None => self.get_any(param),
        }
    }

    /// A shortcut for the commonest arguments: a number, a bool or an entity, as a literal or in an agent's key.
    /// The compiler keeps only the tests for sorts that a `T` can be read from.
    #[inline(always)]
    fn read_scalar<T: KeyValue>(&self, scalar: &Scalar, hash: u64) -> Option<T> {
        if let Some(number) = T::from_plain(Plain::Narrow(f32::from_bits(scalar.data)))
            && scalar.is(hash, ScalarSort::Narrow)
        {
            return Some(number);
        }
        let encoding = plain_encoding::<T>()?;
        if scalar.is(hash, ScalarSort::ActorKey(encoding)) && self.scope.outer.instance().is_none() {
            from_word((encoding, self.scope.words.get(scalar.data as usize)?.get()))
        } else if scalar.is(hash, ScalarSort::Key) {
            self.scope.first_word(scalar.data).and_then(from_word)
        } else if encoding != Encoding::Float && scalar.is(hash, ScalarSort::Small(encoding)) {
            from_word((encoding, i64::from(scalar.data.cast_signed()).cast_unsigned()))
        } else {
            None
        }
    }

    #[cold]
    #[inline(never)]
    fn get_any<T: KeyValue>(&mut self, param: Key<T>) -> T {
        let value = self.argument(param.hash).map(|argument| self.read(argument));
        value.and_then(T::from_value).unwrap_or_else(|| {
            self.fault(format!("has no {} parameter `{}`", T::value_type(), param.name()));
            T::default()
        })
    }

    /// Writes to the key that the tree bound to an output. If it bound none, nothing happens.
    #[inline]
    pub fn set<T: KeyValue>(&mut self, param: Key<T>, value: T) {
        self.write(param.hash, param.name(), &value.into_value());
    }

    /// As [`Self::get`], for a parameter that is only known at run time.
    pub fn value(&self, param: &str) -> Option<Value> {
        self.argument(hash(param)).map(|argument| self.read(argument))
    }

    /// As [`Self::set`], for a parameter that is only known at run time.
    pub fn set_value(&mut self, param: &str, value: &Value) {
        self.write(hash(param), param, value);
    }

    /// Every parameter's name, with its argument.
    pub fn args(&self) -> impl Iterator<Item = (&Arc<str>, Value)> {
        self.site.arguments.iter().map(|argument| (&argument.name, self.read(argument)))
    }

    /// The arguments of the parameters that it reads.
    #[doc(hidden)]
    pub fn inputs(&self) -> Blackboard {
        let mut inputs = Vec::with_capacity(self.site.arguments.len());
        let read = self.site.arguments.iter().filter(|argument| argument.direction != Direction::Out);
        inputs.extend(read.map(|argument| (argument.name.clone(), self.read(argument))));
        inputs
    }

    /// Shows `work` the argument for the parameter whose name has this `hash`, and is likely to be at this
    /// `position`. An output that is bound to no key has none. It copies no literal.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_argument<T>(&self, position: usize, hash: u64, work: impl FnOnce(Option<&Value>) -> T) -> T {
        let likely = self.site.arguments.get(position).filter(|argument| argument.hash == hash);
        let read;
        work(match likely.or_else(|| self.argument(hash)) {
            None | Some(Argument { direction: Direction::Out, output: None, .. }) => None,
            Some(Argument { input: Expr::Const(literal), .. }) => Some(literal),
            Some(argument) => {
                read = self.read(argument);
                Some(&read)
            }
        })
    }

    /// The node being called.
    #[doc(hidden)]
    pub fn node(&self) -> NodeRef {
        self.scope.node_ref(self.site.node)
    }

    /// Whether every input is a literal, and so stays as it is until the node ends.
    #[doc(hidden)]
    pub fn has_fixed_arguments(&self) -> bool {
        self.site.arguments.iter().all(|argument| matches!(argument.input, Expr::Const(_)))
    }

    /// As [`Agent::value`](crate::Agent::value), for a binding whose game asks while the agent is being ticked.
    #[doc(hidden)]
    pub fn actor_value(&self, key: &str) -> Option<Value> {
        self.scope.actor_value(key)
    }

    /// The kind of node being called.
    pub fn kind(&self) -> &str {
        &self.site.kind
    }

    /// Whether the node starts with this call.
    #[inline]
    pub fn is_first(&self) -> bool {
        self.is_first
    }

    /// The seconds that this call should account for. It is the tick's, except that an action that starts after
    /// another has used this tick gets 0, so that no time is spent twice.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.dt
    }

    /// Seconds of game time since the agent was spawned.
    #[inline]
    pub fn now(&self) -> f64 {
        self.core.clock
    }

    /// A number in `0.0..1.0` from the agent's own dice, which are saved with it.
    pub fn random(&mut self) -> f64 {
        self.core.dice.fraction()
    }

    /// Says whether the action may be interrupted between this call and the next. It may, unless it says otherwise
    /// in each call.
    #[inline]
    pub fn set_safe(&mut self, safe: bool) {
        self.is_safe = safe;
    }

    /// Gives [`Status::Running`] for an action to answer with, and promises that its calls would do nothing until
    /// [`Self::now`] reaches `time` or an argument changes. A [`Crowd`](crate::Crowd) then leaves those calls out, so
    /// go by `now`, and don't add up [`Self::dt`]. It may still be called sooner.
    #[must_use = "the action must answer with it"]
    pub fn sleep_until(&mut self, time: f64) -> Status {
        let mut read = KeysOnly::default();
        for argument in &self.site.arguments {
            argument.input.eval(self.scope, &mut read);
        }
        // Arguments that need the clock or the game may change in any tick.
        if self.site.prepared.is_none() {
            self.core.note_nap(self.scope.bound, self.site.node, time, read.dependencies().changes);
        }
        Status::Running
    }

    /// Whether an interruption is waiting for this action, so that it should reach a safe point soon.
    #[inline]
    pub fn yield_requested(&self) -> bool {
        self.asked_to_yield
    }

    /// Gives [`Status::Failure`], and tells "Why?" the reason. Unless the agent is being watched, that isn't formatted.
    #[inline]
    pub fn fail_because(&mut self, reason: impl std::fmt::Display) -> Status {
        if let Some(recorder) = self.core.recorder() {
            recorder.reason = Some(reason.to_string());
        }
        self.core.report(Listen::Everything, || Event::FailureReason {
            node: self.scope.node_ref(self.site.node),
            reason: reason.to_string(),
        });
        Status::Failure
    }

    /// Sends an event, as a `send` node does. A condition can't.
    pub fn send(&mut self, to: Recipient, message: Message) {
        if !self.site.may_write {
            return self.fault(format!("is a condition, so it can't send `{}`", message.event));
        }
        self.core.send(to, message, self.scope.outer.shared(), || self.scope.node_ref(self.site.node));
    }

    /// For a composite or a decorator: how many children it has, leaving out disabled ones.
    pub fn child_count(&self) -> u32 {
        self.site.children.len() as u32
    }

    /// For a composite or a decorator: the child that has just finished, and its result.
    pub fn finished_child(&self) -> Option<(u32, Status)> {
        self.finished_child
    }

    #[inline]
    fn argument(&self, hash: u64) -> Option<&Argument> {
        self.site.arguments.iter().find(|argument| argument.hash == hash)
    }

    #[inline]
    fn read(&self, argument: &Argument) -> Value {
        argument.input.eval(self.scope, &mut KeysOnly::default())
    }

    fn write(&mut self, hash: u64, name: &str, value: &Value) {
        let site = self.site;
        let is_output = |argument: &&Argument| argument.hash == hash && argument.direction != Direction::In;
        let Some(argument) = site.arguments.iter().find(is_output) else {
            return self.fault(format!("has no output `{name}`"));
        };
        if !site.may_write {
            return self.fault(format!("is a condition, so it can't write `{name}`"));
        }
        if let Some(recorder) = self.core.recorder() {
            recorder.outputs.push((argument.name.clone(), value.clone()));
        }
        let Some((key, ty)) = &argument.output else { return };
        if value.has_nan() {
            self.fault(format!("wrote a NaN to `{name}`"));
        }
        match ty.fit(value) {
            Some(value) => self.scope.write(*key, value, self.core, Some(site.node)),
            None => self.fault(format!("wrote {value} to `{name}`, which doesn't fit its type")),
        }
    }

    #[cold]
    fn fault(&mut self, what: String) {
        let node = Some(self.scope.node_ref(self.site.node));
        self.core.fault(node, format!("`{}` {what}", self.site.kind));
    }
}

/// How the word is stored that a `T` can be read from, if there is one.
#[inline(always)]
fn plain_encoding<T: KeyValue>() -> Option<Encoding> {
    let all = [Encoding::Float, Encoding::Int, Encoding::Bool, Encoding::Entity];
    all.into_iter().find(|&encoding| from_word::<T>((encoding, 0)).is_some())
}

#[inline(always)]
fn from_word<T: KeyValue>((encoding, word): (Encoding, u64)) -> Option<T> {
    match encoding {
        Encoding::Float => T::from_plain(as_narrow(word).map_or(Plain::Float(f64::from_bits(word)), Plain::Narrow)),
        Encoding::Int => T::from_plain(Plain::Int(word as i64)),
        Encoding::Bool => T::from_plain(Plain::Bool(word != 0)),
        Encoding::Entity => T::from_plain(Plain::Entity(Entity(word))),
        _ => None,
    }
}

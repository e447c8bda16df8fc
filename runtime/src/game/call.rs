//! What a game node sees during one call.

use std::sync::Arc;

use regraft_formats::{Direction, Status};

use crate::engine::{Mind, Scope, Seen};
use crate::expr::Expr;
use crate::key::hash;
use crate::tree::{KeyIndex, NodeIndex};
use crate::value::ValueType;
use crate::{Event, Key, KeyValue, Listen, Value};

/// One use of a game node in a tree.
pub(crate) struct CallSite {
    pub kind: Arc<str>,
    pub node: NodeIndex,
    pub may_write: bool,
    pub params: Box<[Parameter]>,
    pub children: Box<[NodeIndex]>,
}

pub(crate) struct Parameter {
    pub name: Arc<str>,
    pub hash: u64,
    pub direction: Direction,
    pub input: Expr,
    pub output: Option<(KeyIndex, ValueType)>,
}

/// One call to a game node: its arguments, the time, and its part in safe points.
pub struct Call<'a> {
    pub(crate) scope: &'a Scope<'a>,
    pub(crate) mind: &'a mut Mind,
    pub(crate) site: &'a CallSite,
    pub(crate) dt: f32,
    pub(crate) is_first: bool,
    pub(crate) asked_to_yield: bool,
    pub(crate) is_safe: bool,

    pub(crate) finished_child: Option<(u32, Status)>,
}

impl Call<'_> {
    /// The argument for a parameter: the literal, or what its key holds now.
    /// Asking for one that wasn't registered gives the type's default, and an [`Event::Fault`].
    #[inline]
    pub fn get<T: KeyValue>(&mut self, param: Key<T>) -> T {
        let value = self.param(param.hash).map(|param| param.input.eval(self.scope, &mut Seen::default()));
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
        self.param(hash(param)).map(|param| param.input.eval(self.scope, &mut Seen::default()))
    }

    /// As [`Self::set`], for a parameter that is only known at run time.
    pub fn set_value(&mut self, param: &str, value: &Value) {
        self.write(hash(param), param, value);
    }

    /// Every parameter's name, with its argument.
    pub fn args(&self) -> impl Iterator<Item = (&Arc<str>, Value)> {
        self.site.params.iter().map(|param| (&param.name, param.input.eval(self.scope, &mut Seen::default())))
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
        self.mind.clock
    }

    /// A number in `0.0..1.0` from the agent's own dice, which are saved with it.
    pub fn random(&mut self) -> f64 {
        self.mind.random.fraction()
    }

    /// Says whether the action may be interrupted between this call and the next. It may, unless it says otherwise
    /// in each call.
    #[inline]
    pub fn set_safe(&mut self, safe: bool) {
        self.is_safe = safe;
    }

    /// Whether an interruption is waiting for this action, so that it should reach a safe point soon.
    #[inline]
    pub fn yield_requested(&self) -> bool {
        self.asked_to_yield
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
    fn param(&self, hash: u64) -> Option<&Parameter> {
        self.site.params.iter().find(|param| param.hash == hash)
    }

    fn write(&mut self, hash: u64, name: &str, value: &Value) {
        let param = self.site.params.iter().find(|param| param.hash == hash && param.direction != Direction::In);
        match param.map(|param| param.output.as_ref().map(|(key, ty)| (*key, ty.admit(value)))) {
            None => self.fault(format!("has no output `{name}`")),
            Some(_) if !self.site.may_write => self.fault(format!("is a condition, so it can't write `{name}`")),
            Some(Some((_, None))) => self.fault(format!("wrote {value} to `{name}`, which doesn't fit its type")),
            Some(Some((key, Some(value)))) => self.scope.write(key, value, self.mind, Some(self.site.node)),
            Some(None) => {}
        }
    }

    #[cold]
    fn fault(&mut self, what: String) {
        let (node, kind) = (Some(self.scope.name(self.site.node)), &self.site.kind);
        self.mind.report(Listen::Notices, || Event::Fault { node, message: format!("`{kind}` {what}") });
    }
}

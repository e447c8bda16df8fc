//! Calls the game's functions, for expressions.

use super::tap::roll;
use super::{Host, Purpose, Run};
use crate::base::changes::RECHECK;
use crate::base::{Dice, Entity, Key, KeyValue, Value, log_fault};
use crate::program::ops::CallSite;
use crate::program::{Expr, GameFunction, KeyIndex, encode};
use crate::state::{AgentCore, Aside, Dependencies, Evaluate, Evaluator, Scope};

/// What one of the game's functions is called with.
pub struct Arguments<'a> {
    pub(super) function: &'a GameFunction,
    values: &'a [Value],
    scope: &'a Scope<'a>,
}

impl Arguments<'_> {
    /// The argument for a parameter. Asking for one that wasn't registered gives the type's default, and logs a fault.
    pub fn get<T: KeyValue>(&self, param: Key<T>) -> T {
        self.value(param.name()).cloned().and_then(T::from_value).unwrap_or_else(|| {
            log_fault(None, &format!("`{}` has no {} parameter `{}`", self.function(), T::value_type(), param.name()));
            T::default()
        })
    }

    /// As [`Self::get`], for a parameter that is only known at run time.
    pub fn value(&self, param: &str) -> Option<&Value> {
        self.values.get(self.function.params.iter().position(|other| *other.name == *param)?)
    }

    /// Every argument, in the order of the parameters.
    #[doc(hidden)]
    pub fn values(&self) -> &[Value] {
        self.values
    }

    /// Every argument, with its parameter's name.
    #[doc(hidden)]
    pub fn named(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.function.params.iter().map(|param| &*param.name).zip(self.values)
    }

    /// See [`Call::actor_value`](crate::Call::actor_value).
    #[doc(hidden)]
    pub fn actor_value(&self, key: &str) -> Option<Value> {
        self.scope.actor_value(key)
    }

    /// The name of the function.
    #[doc(hidden)]
    pub fn function(&self) -> &str {
        &self.function.name
    }
}

/// Gives a value of the function's type, whatever the game answers.
fn ask(host: &mut impl Host, function: &GameFunction, values: &[Value], scope: &Scope) -> Value {
    let GameFunction { name, kind, returns, .. } = function;
    let Some(answer) = host.function(*kind, &Arguments { function, values, scope }) else {
        return returns.empty_value();
    };
    if answer.has_nan() {
        log_fault(None, &format!("`{name}` gave a NaN"));
    }
    returns.fit(&answer).unwrap_or_else(|| {
        log_fault(None, &format!("`{name}` gave {answer}, which isn't of type {}", returns.ty));
        returns.empty_value()
    })
}

impl<H: Host> Evaluator for Run<'_, H> {
    #[inline(always)]
    fn dependencies(&mut self) -> &mut Dependencies {
        &mut self.dependencies
    }

    fn clock(&self) -> f64 {
        self.core.clock
    }

    fn entity(&self) -> Entity {
        self.core.entity()
    }

    fn roll(&mut self, scope: &Scope) -> f64 {
        self.roll_for(scope, Purpose::Expression)
    }

    #[inline(always)]
    fn note_key(&mut self, scope: &Scope, key: KeyIndex) {
        self.note_key_read(scope, key);
    }

    fn wake_at(&mut self, time: f64) {
        self.dependencies.changes |= RECHECK;
        let alarm = &mut self.core.extras().alarm;
        *alarm = Some(alarm.map_or(time, |earlier| earlier.min(time)));
    }

    fn ask_game(&mut self, function: &GameFunction, arguments: &[Value], scope: &Scope) -> Value {
        ask(&mut self.host, function, arguments, scope)
    }
}

impl<H: Host> Run<'_, H> {
    /// Evaluates something that only a listener hears of, so it leaves no trace in the run.
    pub(super) fn eval_aside(&mut self, scope: &Scope, expr: &Expr) -> Value {
        let mut dice = self.core.dice;
        self.eval_with_dice(scope, expr, &mut dice)
    }

    /// As [`Self::eval_aside`], rolling these `dice`.
    pub(super) fn eval_with_dice(&mut self, scope: &Scope, expr: &Expr, dice: &mut Dice) -> Value {
        let mut game = |function: &GameFunction, arguments: &[Value], scope: &Scope| {
            ask(&mut self.host, function, arguments, scope)
        };
        let mut aside = Aside::new(self.core).asking(&mut game);
        aside.dice = *dice;
        let value = expr.eval(scope, &mut aside);
        *dice = aside.dice;
        value
    }
}

/// Works out the arguments of a game's node that need more than keys. The node itself has the game while it runs.
#[cold]
pub(super) fn prepare_arguments(
    host: &mut impl Host,
    site: &CallSite,
    scope: &Scope,
    core: &mut AgentCore,
    is_first: bool,
) {
    let Some(prepared) = &site.prepared else { return };
    let seed = prepared.seed.map(|word| &scope.words[word as usize]);
    // The same seed gives the same numbers in every call of one run.
    if let Some(seed) = seed.filter(|seed| is_first || prepared.rolls_in_each_call || seed.get() == 0) {
        seed.set(roll(host, core, scope, site.node, Purpose::Arguments).to_bits());
    }
    let mut game = |function: &GameFunction, arguments: &[Value], scope: &Scope| ask(host, function, arguments, scope);
    let mut aside = Aside::new(core).asking(&mut game);
    aside.dice = Dice::new(seed.map_or(0, |seed| seed.get()));
    for (source, first_word, encoding) in &prepared.arguments {
        let words = encode(&source.eval(scope, &mut aside));
        for (place, word) in scope.words[*first_word as usize..].iter().zip(words).take(encoding.words() as usize) {
            place.set(word);
        }
    }
}

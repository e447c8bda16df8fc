//! What an expression can ask of the agent and the game, besides keys.

use super::{AgentCore, Dependencies, Scope};
use crate::base::{Dice, Entity, Value};
use crate::program::{GameFunction, KeyIndex};

/// Whoever evaluates an expression. A tick is one, and the two below do without a tick.
pub(crate) trait Evaluator {
    /// Where it notes what it has read.
    fn dependencies(&mut self) -> &mut Dependencies;
    fn clock(&self) -> f64;
    fn entity(&self) -> Entity;
    /// A number in `0.0..1.0`.
    fn roll(&mut self, scope: &Scope) -> f64;
    /// A decision is about to go by this key.
    #[inline(always)]
    fn note_key(&mut self, _scope: &Scope, _key: KeyIndex) {}
    /// The expression may give another answer at this time, with no key changed.
    fn wake_at(&mut self, _time: f64) {}
    fn ask_game(&mut self, function: &GameFunction, arguments: &[Value], scope: &Scope) -> Value;
}

type Game<'a> = &'a mut dyn FnMut(&GameFunction, &[Value], &Scope) -> Value;

/// Evaluates without changing the agent: it has a copy of the dice, and wakes nothing.
pub(crate) struct Aside<'a> {
    core: &'a AgentCore,
    pub dice: Dice,
    dependencies: Dependencies,
    /// Without it, a function gives its type's empty value.
    game: Option<Game<'a>>,
}

impl<'a> Aside<'a> {
    pub fn new(core: &'a AgentCore) -> Self {
        Self { core, dice: core.dice, dependencies: Dependencies::default(), game: None }
    }

    pub fn asking(self, game: Game<'a>) -> Self {
        Self { game: Some(game), ..self }
    }
}

impl Evaluator for Aside<'_> {
    fn dependencies(&mut self) -> &mut Dependencies {
        &mut self.dependencies
    }

    fn clock(&self) -> f64 {
        self.core.clock
    }

    fn entity(&self) -> Entity {
        self.core.entity()
    }

    fn roll(&mut self, _: &Scope) -> f64 {
        self.dice.fraction()
    }

    fn ask_game(&mut self, function: &GameFunction, arguments: &[Value], scope: &Scope) -> Value {
        self.game.as_mut().map_or_else(|| function.returns.empty_value(), |game| game(function, arguments, scope))
    }
}

/// For a game node's arguments. The compiler leaves nothing but keys in those, and has the rest prepared.
#[derive(Default)]
pub(crate) struct KeysOnly(Dependencies);

impl Evaluator for KeysOnly {
    #[inline(always)]
    fn dependencies(&mut self) -> &mut Dependencies {
        &mut self.0
    }

    fn clock(&self) -> f64 {
        0.0
    }

    fn entity(&self) -> Entity {
        Entity::NONE
    }

    fn roll(&mut self, _: &Scope) -> f64 {
        0.0
    }

    fn ask_game(&mut self, function: &GameFunction, _: &[Value], _: &Scope) -> Value {
        function.returns.empty_value()
    }
}

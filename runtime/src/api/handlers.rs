//! The game's code for each kind of node, found by the kind's index in compiled trees.

use std::sync::Arc;

use regraft_terms::Role;

use super::Context;
use crate::base::Value;
use crate::exec::{Arguments, Call, Host, Next, Tap};
use crate::program::{ANY_DECLARED, GameKind, GameKindIndex, ProjectLayout, Registered};
use crate::state::{ReadState, StateCell, StateText, StoredState};

pub(super) type Callback<C, R> =
    Box<dyn for<'a> Fn(&mut <C as Context>::Of<'a>, &mut Call, &mut StateCell) -> R + Send + Sync>;

pub(super) type FunctionBody<C> =
    Box<dyn for<'a> Fn(&mut <C as Context>::Of<'a>, &Arguments) -> Option<Value> + Send + Sync>;

/// The game's code for one kind of node, or for a function.
pub(super) struct Handler<C: Context> {
    pub call: Callback<C, Next>,
    pub abort: Option<Callback<C, ()>>,
    pub function: Option<FunctionBody<C>>,
    /// Reads its state from a snapshot.
    pub read_state: fn(&StateText) -> ReadState,
}

pub(super) struct Handlers<C: Context> {
    /// One for each of the layout's game kinds.
    by_kind: Vec<Handler<C>>,
    /// Those that have no place in `by_kind` yet, in the order of their registration.
    unplaced: Vec<(GameKind, Handler<C>)>,
    /// Those that are registered as [`ANY_DECLARED`], and so may run any number of kinds.
    stand_ins: Vec<(Role, Arc<Handler<C>>)>,
}

impl<C: Context> Handlers<C> {
    /// There is a handler for each of the `registered` nodes.
    pub fn new(registered: &[Registered], handlers: Vec<Handler<C>>) -> Self {
        let mut this = Self { by_kind: Vec::new(), unplaced: Vec::new(), stand_ins: Vec::new() };
        for (node, handler) in registered.iter().zip(handlers) {
            let role = node.signature.role;
            if node.name == ANY_DECLARED {
                this.stand_ins.push((role, Arc::new(handler)));
            } else {
                this.unplaced.push((GameKind { name: node.name.clone(), role }, handler));
            }
        }
        this
    }

    /// Finds the code for each kind that is new in `layout`. Of two registrations, the last wins.
    pub fn follow(&mut self, layout: &ProjectLayout) {
        for kind in layout.game_kinds.iter().skip(self.by_kind.len()) {
            let handler = match self.unplaced.iter().rposition(|(other, _)| other == kind) {
                Some(position) => self.unplaced.remove(position).1,
                None => self.stand_in_for(kind.role),
            };
            self.by_kind.push(handler);
        }
    }

    fn stand_in_for(&self, role: Role) -> Handler<C> {
        let Some((_, stand_in)) = self.stand_ins.iter().rfind(|(other, _)| *other == role) else {
            // A bundle may declare a kind that the game lacks. No tree that has it runs.
            return Handler {
                call: Box::new(|_, _, _| Next::Failure),
                abort: None,
                function: None,
                read_state: StoredState::from_text::<()>,
            };
        };
        let for_call = stand_in.clone();
        let for_abort = stand_in.clone();
        let for_function = stand_in.clone();
        Handler {
            call: Box::new(move |game, call, cell| (for_call.call)(game, call, cell)),
            abort: Some(Box::new(move |game, call, cell| for_abort.run_abort(game, call, cell))),
            function: Some(Box::new(move |game, arguments| for_function.function.as_ref()?(game, arguments))),
            read_state: stand_in.read_state,
        }
    }

    pub fn read_state(&self, kind: GameKindIndex, text: &StateText) -> ReadState {
        (self.by_kind[kind as usize].read_state)(text)
    }

    #[inline]
    pub fn host<'r, 'a, const TRACED: bool>(&'r self, game: &'r mut C::Of<'a>) -> GameHost<'r, 'a, C, TRACED> {
        GameHost { handlers: &self.by_kind, game, tap: None }
    }

    pub fn tapped_host<'r, 'a>(
        &'r self,
        game: &'r mut C::Of<'a>,
        tap: Option<&'r mut dyn Tap>,
    ) -> GameHost<'r, 'a, C, true> {
        GameHost { handlers: &self.by_kind, game, tap }
    }
}

impl<C: Context> Handler<C> {
    #[inline]
    fn run_abort(&self, game: &mut C::Of<'_>, call: &mut Call, cell: &mut StateCell) {
        if let Some(abort) = &self.abort {
            abort(game, call, cell);
        }
    }
}

/// The handlers, with the game that they are handed in one tick.
pub(super) struct GameHost<'r, 'a, C: Context, const TRACED: bool> {
    handlers: &'r [Handler<C>],
    game: &'r mut C::Of<'a>,
    /// Only a traced tick has one.
    tap: Option<&'r mut dyn Tap>,
}

// An agent from another runtime may have a kind that this one lacks. Its node fails.
impl<C: Context, const TRACED: bool> Host for GameHost<'_, '_, C, TRACED> {
    const TRACED: bool = TRACED;

    #[inline]
    fn call(&mut self, kind: GameKindIndex, call: &mut Call, cell: &mut StateCell) -> Next {
        let Some(handler) = self.handlers.get(kind as usize) else { return Next::Failure };
        match &mut self.tap {
            Some(tap) if TRACED => tap.call(call, &mut |call| (handler.call)(self.game, call, cell)),
            _ => (handler.call)(self.game, call, cell),
        }
    }

    #[inline]
    fn abort(&mut self, kind: GameKindIndex, call: &mut Call, cell: &mut StateCell) {
        let Some(handler) = self.handlers.get(kind as usize) else { return };
        match &mut self.tap {
            Some(tap) if TRACED => tap.abort(call, &mut |call| handler.run_abort(self.game, call, cell)),
            _ => handler.run_abort(self.game, call, cell),
        }
    }

    #[inline(always)]
    fn lend(&mut self) -> impl Host {
        let tap = self.tap.as_mut().filter(|_| TRACED).map(|tap| &mut **tap as _);
        GameHost::<C, TRACED> { handlers: self.handlers, game: self.game, tap }
    }

    fn function(&mut self, kind: GameKindIndex, arguments: &Arguments) -> Option<Value> {
        let function = self.handlers.get(kind as usize)?.function.as_ref()?;
        match &mut self.tap {
            Some(tap) if TRACED => tap.function(arguments, &mut || function(self.game, arguments)),
            _ => function(self.game, arguments),
        }
    }

    #[inline(always)]
    fn tap(&mut self) -> Option<&mut dyn Tap> {
        self.tap.as_mut().filter(|_| TRACED).map(|tap| &mut **tap as _)
    }
}

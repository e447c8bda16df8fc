//! Where a game registers its nodes.

use regraft_formats::{Direction, NodeDescription, NodesDoc, Param, Role, Status};

use super::state::Stored;
use super::{Action, Call, Context, Control, External, Next, State, StateCell};
use crate::engine::Host;
use crate::library::Binding;
use crate::{Key, KeyValue};

/// Register a node under this name to run every node of its role that the project declares and the game doesn't
/// implement. Designers can then use an action before a programmer has written it.
pub const ANY_DECLARED: &str = "*";

type Callback<C, R> = Box<dyn for<'a> Fn(&mut <C as Context>::Of<'a>, &mut Call, &mut StateCell) -> R + Send + Sync>;

pub(crate) struct Handler<C: Context> {
    call: Callback<C, Next>,
    abort: Option<Callback<C, ()>>,
    pub restore: fn(&str) -> Option<Stored>,
}

/// A registration without its code, for compiling on any thread.
#[derive(Clone)]
pub(crate) struct Native {
    pub name: String,
    pub description: NodeDescription,
    pub binding: Binding,
}

impl Native {
    pub fn export(natives: &[Self]) -> String {
        let named = natives.iter().filter(|native| native.name != ANY_DECLARED);
        let nodes = named.map(|native| (native.name.clone(), native.description.clone())).collect();
        regraft_formats::to_text(&NodesDoc { nodes, ..NodesDoc::default() })
    }
}

/// The nodes that a game implements. `C` is what they are handed on each tick.
///
/// Closures can't change what they capture: whatever an action must remember belongs in an [`Action`], so that it
/// is saved and rewound with the agent. If a name is registered twice, the last wins.
pub struct Nodes<C: Context> {
    pub(crate) natives: Vec<Native>,
    pub(crate) handlers: Vec<Handler<C>>,
}

impl<C: Context> Default for Nodes<C> {
    fn default() -> Self {
        Self { natives: Vec::new(), handlers: Vec::new() }
    }
}

impl<C: Context> Nodes<C> {
    /// No nodes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// An action that needs no memory of its own.
    pub fn action(
        &mut self,
        name: &str,
        tick: impl Fn(&mut C::Of<'_>, &mut Call) -> Status + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        self.add::<()>(name, Role::Action, Box::new(move |game, call, _| tick(game, call).into()), None)
    }

    /// An action with memory.
    pub fn stateful_action<A: Action<C>>(&mut self, name: &str) -> Registration<'_, C> {
        self.with_state::<A>(name, Role::Action, |action, game, call| action.tick(game, call).into(), A::abort)
    }

    /// An action, a decorator or a composite whose code is only known at run time, as in a binding to another
    /// language. `S` is its memory. Any other `role` counts as an action.
    pub fn with_state<S: State>(
        &mut self,
        name: &str,
        role: Role,
        next: impl Fn(&mut S, &mut C::Of<'_>, &mut Call) -> Next + Send + Sync + 'static,
        abort: impl Fn(&mut S, &mut C::Of<'_>, &mut Call) + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        self.add::<S>(
            name,
            if matches!(role, Role::Decorator | Role::Composite) { role } else { Role::Action },
            Box::new(move |game, call, cell| Stored::with(cell, call.is_first, |state| next(state, game, call))),
            Some(Box::new(move |game, call, cell| Stored::with(cell, false, |state| abort(state, game, call)))),
        )
    }

    /// An action that runs elsewhere. The game gets [`Event::TaskStarted`](crate::Event::TaskStarted) and its
    /// fellows, and answers with [`Agent::report`](crate::Agent::report).
    pub fn external_action(&mut self, name: &str) -> Registration<'_, C> {
        let registration = self.stateful_action::<External>(name);
        registration.native.binding.is_external = true;
        registration
    }

    /// A question about the game. It may be asked at any time, and must change nothing.
    pub fn condition(
        &mut self,
        name: &str,
        test: impl Fn(&mut C::Of<'_>, &mut Call) -> bool + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        self.add::<()>(
            name,
            Role::Condition,
            Box::new(move |game, call, _| Status::from(test(game, call)).into()),
            None,
        )
    }

    /// Work that is done when a branch starts, and then at an interval that the designer sets.
    pub fn service(
        &mut self,
        name: &str,
        work: impl Fn(&mut C::Of<'_>, &mut Call) + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        let call: Callback<C, Next> = Box::new(move |game, call, _| {
            work(game, call);
            Next::Success
        });
        self.add::<()>(name, Role::Service, call, None)
    }

    /// A node with one child.
    pub fn decorator<D: Control<C>>(&mut self, name: &str) -> Registration<'_, C> {
        self.with_state(name, Role::Decorator, D::next, D::abort)
    }

    /// A node with any number of children.
    pub fn composite<D: Control<C>>(&mut self, name: &str) -> Registration<'_, C> {
        self.with_state(name, Role::Composite, D::next, D::abort)
    }

    /// The text of a `*.nodes.json` file that declares these nodes to the editor.
    pub fn export(&self) -> String {
        Native::export(&self.natives)
    }

    fn add<S: State>(
        &mut self,
        name: &str,
        role: Role,
        call: Callback<C, Next>,
        abort: Option<Callback<C, ()>>,
    ) -> Registration<'_, C> {
        let binding =
            Binding { handler: self.handlers.len() as u32, has_state: size_of::<S>() > 0, is_external: false };
        Registration {
            native: self.natives.push_mut(Native {
                name: name.to_owned(),
                description: NodeDescription::new(role),
                binding,
            }),
            handler: self.handlers.push_mut(Handler { call, abort, restore: Stored::from_json::<S> }),
        }
    }
}

/// A node that has just been registered, to describe further.
pub struct Registration<'a, C: Context> {
    native: &'a mut Native,
    handler: &'a mut Handler<C>,
}

impl<C: Context> Registration<'_, C> {
    /// Tells designers what the node does.
    pub fn help(self, help: &str) -> Self {
        self.describe(|description| help.clone_into(&mut description.help))
    }

    /// Adds a parameter that every use must give.
    pub fn input<T: KeyValue>(self, param: Key<T>) -> Self {
        self.param(param, Direction::In, None)
    }

    /// Adds a parameter with a default.
    pub fn input_or<T: KeyValue>(self, param: Key<T>, default: T) -> Self {
        self.param(param, Direction::In, Some(default))
    }

    /// Adds a parameter that the node writes.
    pub fn output<T: KeyValue>(self, param: Key<T>) -> Self {
        self.param(param, Direction::Out, None)
    }

    /// Adds a parameter that the node reads and writes.
    pub fn in_out<T: KeyValue>(self, param: Key<T>) -> Self {
        self.param(param, Direction::InOut, None)
    }

    /// Changes anything else in its description, such as its title, its icon or a parameter's help.
    /// Its role stays as it was registered.
    pub fn describe(self, change: impl FnOnce(&mut NodeDescription)) -> Self {
        let role = self.native.description.role;
        change(&mut self.native.description);
        self.native.description.role = role;
        self
    }

    /// Calls `clean_up` when the node is interrupted.
    pub fn on_abort(self, clean_up: impl Fn(&mut C::Of<'_>, &mut Call) + Send + Sync + 'static) -> Self {
        let own = self.handler.abort.take();
        self.handler.abort = Some(Box::new(move |game, call, cell| {
            own.iter().for_each(|own| own(game, call, cell));
            clean_up(game, call);
        }));
        self
    }

    fn param<T: KeyValue>(self, name: Key<T>, direction: Direction, default: Option<T>) -> Self {
        let param =
            Param { direction, default: default.map(|it| it.into_value().to_json()), ..Param::new(T::value_type()) };
        self.describe(|description| drop(description.params.insert(name.name().to_owned(), param)))
    }
}

pub(crate) struct GameHost<'r, 'a, C: Context, const TRACED: bool> {
    pub handlers: &'r [Handler<C>],
    pub game: &'r mut C::Of<'a>,
}

impl<C: Context, const TRACED: bool> Host for GameHost<'_, '_, C, TRACED> {
    const TRACED: bool = TRACED;

    #[inline]
    fn call(&mut self, handler: u32, call: &mut Call, state: &mut StateCell) -> Next {
        self.handlers.get(handler as usize).map_or(Next::Failure, |handler| (handler.call)(self.game, call, state))
    }

    #[inline]
    fn abort(&mut self, handler: u32, call: &mut Call, state: &mut StateCell) {
        if let Some(abort) = self.handlers.get(handler as usize).and_then(|handler| handler.abort.as_ref()) {
            abort(self.game, call, state);
        }
    }
}

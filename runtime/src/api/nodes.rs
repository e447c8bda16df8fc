//! Where a game registers its nodes.

#[cfg(feature = "files")]
use regraft_formats::{NodeDescription, NodesDoc};
use regraft_terms::{Direction, Role, Status, Type};

use super::handlers::{Callback, Handler};
use super::{Action, Context, Control};
use crate::base::{Key, KeyValue, Value};
use crate::exec::{Arguments, Call, Next, external};
use crate::program::{GameTraits, Parameter, Registered};
use crate::state::{ExternalTask, State, StoredState};

/// The text of a `*.nodes.json` file that declares the `registered` nodes.
#[cfg(feature = "files")]
pub(crate) fn export(registered: &[Registered]) -> String {
    let named = registered.iter().filter(|node| node.name != crate::program::ANY_DECLARED);
    let nodes = named.map(|node| (node.name.clone(), node.description.clone())).collect();
    regraft_formats::to_text(&NodesDoc { nodes, ..NodesDoc::default() })
}

/// The nodes that a game implements. `C` is what they are handed on each tick.
///
/// Closures can't change what they capture: whatever an action must remember belongs in an [`Action`], so that it
/// is saved and rewound with the agent. If a name is registered twice, the last wins.
pub struct Nodes<C: Context> {
    pub(super) registered: Vec<Registered>,
    /// One for each of `registered`.
    pub(super) handlers: Vec<Handler<C>>,
}

impl<C: Context> Default for Nodes<C> {
    fn default() -> Self {
        Self { registered: Vec::new(), handlers: Vec::new() }
    }
}

impl<C: Context> Nodes<C> {
    /// No nodes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many have been registered.
    #[doc(hidden)]
    pub fn count(&self) -> usize {
        self.registered.len()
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
            Box::new(move |game, call, cell| StoredState::with(cell, call.is_first(), |state| next(state, game, call))),
            Some(Box::new(move |game, call, cell| StoredState::with(cell, false, |state| abort(state, game, call)))),
        )
    }

    /// An action that runs elsewhere. The game gets [`Event::TaskStarted`](crate::Event::TaskStarted) and its
    /// fellows, and answers with [`Agent::report`](crate::Agent::report).
    pub fn external_action(&mut self, name: &str) -> Registration<'_, C> {
        let registration = self.with_state::<ExternalTask>(
            name,
            Role::Action,
            |task, _, call| external::tick(task, call).into(),
            |task, _, call| external::abort(task, call),
        );
        registration.node.traits.is_external = true;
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

    /// A function that expressions can call, such as `can_see(target)`. It may be called at any time, and must change
    /// nothing. A call gives its inputs in the order in which they are added.
    pub fn function<T: KeyValue>(
        &mut self,
        name: &str,
        body: impl Fn(&mut C::Of<'_>, &Arguments) -> T + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        self.function_of_type(name, T::value_type(), move |game, arguments| Some(body(game, arguments).into_value()))
    }

    /// As [`Self::function`], for a result whose type is only known at run time. None stands for its empty value.
    #[doc(hidden)]
    pub fn function_of_type(
        &mut self,
        name: &str,
        returns: Type,
        body: impl Fn(&mut C::Of<'_>, &Arguments) -> Option<Value> + Send + Sync + 'static,
    ) -> Registration<'_, C> {
        let registration = self.add::<()>(name, Role::Function, Box::new(|_, _, _| Next::Failure), None);
        registration.node.set_result(returns);
        registration.handler.function = Some(Box::new(body));
        registration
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
    #[cfg(feature = "files")]
    pub fn export(&self) -> String {
        export(&self.registered)
    }

    fn add<S: State>(
        &mut self,
        name: &str,
        role: Role,
        call: Callback<C, Next>,
        abort: Option<Callback<C, ()>>,
    ) -> Registration<'_, C> {
        let traits = GameTraits { has_state: size_of::<S>() > 0, is_external: false };
        let node = Registered::new(name, role, traits);
        let handler = Handler { call, abort, function: None, read_state: StoredState::from_text::<S> };
        Registration { node: self.registered.push_mut(node), handler: self.handlers.push_mut(handler) }
    }
}

/// A node that has just been registered, to describe further.
pub struct Registration<'a, C: Context> {
    node: &'a mut Registered,
    handler: &'a mut Handler<C>,
}

impl<C: Context> Registration<'_, C> {
    /// Tells designers what the node does.
    #[cfg_attr(not(feature = "files"), expect(unused_variables, reason = "no designer reads a shipped game's nodes"))]
    pub fn help(self, help: &str) -> Self {
        #[cfg(feature = "files")]
        help.clone_into(&mut self.node.description.help);
        self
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
    #[cfg(feature = "files")]
    pub fn describe(self, change: impl FnOnce(&mut NodeDescription)) -> Self {
        let role = self.node.description.role;
        change(&mut self.node.description);
        self.node.description.role = role;
        self.node.signature = crate::compile::signature_of(&self.node.description);
        self
    }

    /// Calls `clean_up` when the node is interrupted.
    pub fn on_abort(self, clean_up: impl Fn(&mut C::Of<'_>, &mut Call) + Send + Sync + 'static) -> Self {
        let own = self.handler.abort.take();
        self.handler.abort = Some(Box::new(move |game, call, cell| {
            if let Some(own) = &own {
                own(game, call, cell);
            }
            clean_up(game, call);
        }));
        self
    }

    fn param<T: KeyValue>(self, name: Key<T>, direction: Direction, default: Option<T>) -> Self {
        let default = default.map(T::into_value);
        self.node.add_param(Parameter { name: name.name().into(), ty: T::value_type(), direction, default });
        self
    }
}

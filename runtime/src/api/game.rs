//! The traits that a game implements for its own nodes.

use regraft_terms::Status;

use crate::exec::{Call, Next};
use crate::state::State;

/// What a game hands to its nodes on each tick: usually the NPC, and the world around it.
///
/// A context that owns its data names itself. One that borrows is implemented for its `'static` form:
///
/// ```
/// # struct Npc; struct Level;
/// impl regraft::Context for Npc {
///     type Of<'a> = Npc;
/// }
///
/// struct Turn<'a> {
///     npc: &'a mut Npc,
///     level: &'a Level,
/// }
/// impl regraft::Context for Turn<'static> {
///     type Of<'a> = Turn<'a>;
/// }
/// ```
pub trait Context: 'static {
    /// The context during one tick.
    type Of<'a>;
}

impl Context for () {
    type Of<'a> = ();
}

/// An action that remembers something while it runs. The value is that memory: it starts as its default each time
/// the action starts, and is saved with the agent. Up to 16 bytes of it are kept without allocating.
pub trait Action<C: Context>: State {
    /// Does one tick's work.
    fn tick(&mut self, game: &mut C::Of<'_>, call: &mut Call) -> Status;

    /// Cleans up after an interruption. An action that has started either finishes or gets this call, once.
    fn abort(&mut self, _game: &mut C::Of<'_>, _call: &mut Call) {}
}

/// A game's own composite or decorator. It only chooses; the runtime runs the child, and keeps to safe points.
pub trait Control<C: Context>: State {
    /// Chooses what happens now. It is called when the node starts, whenever a child finishes (see
    /// [`Call::finished_child`]), and on the tick after [`Next::Wait`].
    fn next(&mut self, game: &mut C::Of<'_>, call: &mut Call) -> Next;

    /// Cleans up after an interruption. Its running child has been aborted already.
    fn abort(&mut self, _game: &mut C::Of<'_>, _call: &mut Call) {}
}

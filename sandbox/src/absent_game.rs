//! A runtime with no game behind it. A tap answers in the game's place.

use regraft::{ANY_DECLARED, Next, Nodes, Runtime};
use regraft_formats::{Role, Sources, Type};

/// A runtime in which every kind that the project declares exists, and does nothing.
pub(crate) fn runtime_without_game(sources: Sources) -> Runtime<()> {
    let mut nodes = Nodes::<()>::new();
    for role in [Role::Action, Role::Decorator, Role::Composite] {
        nodes.with_state::<()>(ANY_DECLARED, role, |_, _, _| Next::Failure, |_, _, _| ());
    }
    nodes.condition(ANY_DECLARED, |_, _| false);
    nodes.service(ANY_DECLARED, |_, _| ());
    // Each function's declaration gives its real type.
    nodes.function_of_type(ANY_DECLARED, Type::Bool, |_, _| None);
    Runtime::from_sources(sources, nodes)
}

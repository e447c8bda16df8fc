//! The built-in node kinds: what each is called, what it takes, and which op it compiles to.
//!
//! What the ops do is in the file of the same name under `exec/ops`. `docs/architecture.md` says how to add a kind.

mod constant;
mod game;
mod gate;
mod group;
mod if_else;
mod kind;
mod limit;
mod log;
mod parallel;
mod picked;
mod reactive;
mod repeat;
mod result;
mod selector;
mod sequence;
mod service;
mod set;
mod stack;
mod state_machine;
mod subtree;
mod switch;
mod test;
mod timeout;
mod uninterruptible;
mod wait;

pub(super) use constant::{always, placeholder};
pub(super) use game::game_node;
pub(super) use gate::tag_gate;
use kind::Kind;
pub(super) use service::describe_as_service;

/// Every built-in kind, in the order of the palette.
pub(super) fn built_in() -> impl Iterator<Item = Kind> {
    let by_file = [
        sequence::kinds(),
        selector::kinds(),
        reactive::kinds(),
        picked::kinds(),
        parallel::kinds(),
        if_else::kinds(),
        switch::kinds(),
        state_machine::kinds(),
        gate::kinds(),
        test::kinds(),
        result::kinds(),
        repeat::kinds(),
        timeout::kinds(),
        wait::kinds(),
        limit::kinds(),
        uninterruptible::kinds(),
        group::kinds(),
        set::kinds(),
        stack::kinds(),
        service::kinds(),
        constant::kinds(),
        log::kinds(),
        subtree::kinds(),
    ];
    by_file.into_iter().flatten()
}

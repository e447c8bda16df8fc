//! The one way to call a game node, for the general path and the quick one alike.

use std::sync::Arc;

use super::{Call, Host, Next};
use crate::program::ops::{CallSite, GameLeaf, GameNode};
use crate::program::{Cursor, Flow, Node, NodeIndex, Op};
use crate::state::{AgentCore, GameParts, GameStorage, StateCell, cell_at};

/// What a call tells the game about the tick that it is in.
#[derive(Clone, Copy)]
pub(super) struct Occasion {
    pub is_first: bool,
    pub dt: f32,
    pub asked_to_yield: bool,
}

/// A call to one game node, ready to be made.
pub(super) struct GameCall<'c> {
    pub call: Call<'c>,
    game: &'c GameNode,
    cell: &'c mut StateCell,
}

impl<'c> GameCall<'c> {
    #[inline(always)]
    pub fn new(game: &'c GameNode, core: &'c mut AgentCore, parts: GameParts<'c>, occasion: Occasion) -> Self {
        let GameParts { scope, first_cell, storage } = parts;
        let mut site = &*game.site;
        let cell = match storage {
            None => first_cell,
            Some(GameStorage { cells, started_with, .. }) => {
                if !started_with.is_empty() {
                    site = as_it_started(site, started_with, occasion.is_first);
                }
                cell_at(game.cell, first_cell, cells)
            }
        };
        Self { call: Call::new(scope, core, site, occasion), game, cell }
    }

    #[inline(always)]
    pub fn tick(&mut self, host: &mut impl Host) -> Next {
        if self.game.prepares {
            self.call.prepare(host);
        }
        host.call(self.game.kind, &mut self.call, self.cell)
    }

    #[inline(always)]
    pub fn abort(mut self, host: &mut impl Host) {
        host.abort(self.game.kind, &mut self.call, self.cell);
    }

    /// Ticks a leaf, which is at `node`.
    #[inline(always)]
    pub fn tick_leaf(self, host: &mut impl Host, node: NodeIndex) -> Flow {
        // Taken apart, so that only what the game sees has to be written to memory.
        let Self { mut call, game, cell } = self;
        if game.prepares {
            call.prepare(host);
        }
        let next = host.call(game.kind, &mut call, cell);
        if next != Next::Wait {
            std::hint::cold_path();
        }
        flow_of(next, node, call.is_safe)
    }
}

/// What `node` answers its parent, after the game has answered `next` and has named no child to run.
#[inline(always)]
pub(super) fn flow_of(next: Next, node: NodeIndex, is_safe: bool) -> Flow {
    match next {
        Next::Wait => Flow::Running(Cursor::running(node, is_safe)),
        _ => Flow::success_if(next == Next::Success),
    }
}

/// `site`, with the literals that its node started with, if those have changed since.
#[cold]
fn as_it_started<'g>(site: &'g CallSite, started_with: &'g mut Vec<Arc<CallSite>>, is_first: bool) -> &'g CallSite {
    if is_first {
        started_with.retain(|older| older.node != site.node);
    }
    started_with.iter().find(|older| older.node == site.node).map_or(site, AsRef::as_ref)
}

/// How a row of leaves went.
pub(super) struct Row {
    /// The last leaf that was started.
    pub last: NodeIndex,
    /// That leaf's answer.
    pub flow: Flow,
    pub leaves: u32,
    /// How many of the leaves were conditions.
    pub conditions: u32,
}

/// Starts the game's leaf `first`, which is at `index`, and each leaf of the game that follows straight on among
/// `nodes`. They share one [`Call`], which saves setting it up for each. Nothing is traced.
#[inline(always)]
pub(super) fn start_row<'c>(
    host: &mut impl Host,
    core: &'c mut AgentCore,
    parts: GameParts<'c>,
    nodes: &'c [Node],
    (mut index, first): (NodeIndex, &'c GameNode),
    occasion: Occasion,
) -> Row {
    debug_assert!(occasion.is_first);
    // With more than one cell, each leaf must look up its own.
    let followers = if parts.storage.is_none() { nodes } else { &[] };
    let mut node = &nodes[index as usize];
    let mut call = GameCall::new(first, core, parts, occasion);
    let mut leaves = 0;
    let mut conditions = 0;
    loop {
        leaves += 1;
        conditions += u32::from(call.game.is_condition);
        let flow = flow_of(call.tick(host), index, call.call.is_safe);
        debug_assert!(!(call.game.is_condition && flow.is_running()), "a condition answers at once");
        let next = match flow {
            Flow::Success => node.after_success,
            Flow::Failure => node.after_failure,
            Flow::Running(_) => Node::PARENT_DECIDES,
        };
        // After a write, the guards above must look before the next leaf starts.
        if call.call.core.has_written() {
            return Row { last: index, flow, leaves, conditions };
        }
        let Some(follower @ Node { op: Op::GameLeaf(GameLeaf(game)), .. }) = followers.get(next as usize) else {
            return Row { last: index, flow, leaves, conditions };
        };
        index = next;
        node = follower;
        call.game = game;
        call.call.site = &game.site;
        call.call.is_safe = true;
    }
}

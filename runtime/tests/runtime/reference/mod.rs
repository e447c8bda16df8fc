//! A plain interpreter of `docs/rules.md` and `docs/nodes.md`, for the engine to agree with.
//!
//! Every node is an object with its own state. Each tick walks down from the root and evaluates every guard on the
//! way, so nothing records what has changed. Start with `node.rs` and `interruption.rs`; `kinds.rs` leads to the rest.

mod composites;
mod decorators;
mod events;
mod expression;
mod game_nodes;
mod gates;
mod interruption;
mod kinds;
mod leaves;
mod loops;
mod node;
mod npc;
mod outlook;
mod parallels;
mod reactive;
mod selectors;
mod slots;
mod state_machine;
mod tree;
mod utility;

use std::rc::Rc;

use regraft::Value;
use serde_json::Value as Json;

pub use self::kinds::has_kind;
use self::node::{Mode, Node};
use self::npc::Npc;
use self::tree::Tree;
use crate::harness::DT;
use crate::random_trees::{Input, Trees};

pub struct Reference {
    pub npc: Npc,
    tree: Rc<Tree>,
    root: Node,
    /// The `events` of `regraft.json`.
    events: Json,
}

impl Reference {
    pub fn new(trees: &Trees, seed: u64) -> Self {
        let tree = Tree::main(trees);
        Self { npc: Npc::new(seed), root: tree.build_root(None), tree, events: trees.settings["events"].clone() }
    }

    pub fn key(&self, name: &str) -> Value {
        self.tree.read(name)
    }

    /// Does what the host does, and gives what that made the game log.
    pub fn apply(&mut self, input: &Input) -> String {
        match input {
            Input::ActorKey(key, value) | Input::WorldKey(key, value) => self.tree.write(key, value.clone()),
            Input::Door(is_true) => self.npc.game.set_fact("door", *is_true),
            Input::Mounted(has_tag) => self.npc.set_tag("mounted", *has_tag),
            Input::Swap { slot, tree } => {
                if !slots::swap_for_host(&mut self.root, slot, *tree) {
                    self.npc.game.log.push("rejected".to_owned());
                }
            }
            Input::Fire(event) => {
                self.npc.take_own_mail();
                self.npc.fire(event);
                for swap in self.events[event].as_array().unwrap() {
                    slots::swap_for_host(&mut self.root, swap["slot"].as_str().unwrap(), swap["tree"].as_str());
                }
            }
            Input::Kill => {
                self.npc.game.is_forcing = true;
                self.root.abort(&mut self.npc, Mode::default());
                self.npc.game.is_forcing = false;
            }
        }
        self.npc.game.take_log()
    }

    /// Ticks once, and gives the row of a tick table.
    pub fn tick(&mut self) -> String {
        self.npc.start_tick(DT);
        let status = self.root.tick(&mut self.npc, Mode::default());
        slots::deliver_remaining_requests(&mut self.root, &mut self.npc);
        self.npc.game.take_row(status)
    }
}

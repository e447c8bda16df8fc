//! The built-in conditions, waits and blackboard nodes.

use regraft::Status::{self, Failure, Running, Success};
use regraft::Value;

use super::node::{Mode, Node};
use super::npc::Npc;

pub fn condition(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    node.is_true("when").into()
}

pub fn is_empty(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    node.tree.read_list(node.text("list")).is_empty().into()
}

pub fn wait(node: &mut Node, npc: &mut Npc, _: Mode) -> Status {
    if node.is_starting() {
        node.run.deadline = npc.deadline(node.number("seconds"), node.number("jitter"));
    } else {
        // This tick's time has gone into the wait.
        npc.dt = 0.0;
    }
    if npc.clock >= node.run.deadline { Success } else { Running }
}

pub fn wait_until(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    if node.is_true("when") { Success } else { Running }
}

pub fn log(node: &mut Node, npc: &mut Npc, _: Mode) -> Status {
    npc.messages.push(format!("{} {}", node.text("message"), node.value("value")));
    Success
}

pub fn set(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    node.tree.write(node.text("key"), node.value("value"));
    Success
}

pub fn push(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    let mut items = node.tree.read_list(node.text("list"));
    items.push(node.value("value"));
    node.tree.write(node.text("list"), Value::List(items.into()));
    Success
}

pub fn pop(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    let mut items = node.tree.read_list(node.text("list"));
    let Some(item) = items.pop() else { return Failure };
    node.tree.write(node.text("list"), Value::List(items.into()));
    if let Some(key) = node.optional_text("item") {
        node.tree.write(key, item);
    }
    Success
}

/// The random trees name only a limit whose child is an action.
pub fn reset(node: &mut Node, _: &mut Npc, _: Mode) -> Status {
    node.tree.memory.borrow_mut().remove(&(node.tree.place.clone(), node.text("target").to_owned()));
    Success
}

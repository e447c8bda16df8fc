//! Sends events, and writes their values. The random trees send only to themselves, and at most the value `k`.

use regraft::Status::{self, Success};
use regraft::Value;

use super::expression::evaluate;
use super::node::{Mode, Node};
use super::npc::Npc;

pub fn send(node: &mut Node, npc: &mut Npc, _: Mode) -> Status {
    if node.text("to") == "self" {
        let value = node.json["values"].get("k").map(|argument| evaluate(argument, &node.tree));
        npc.own_mail.push((node.text("event").to_owned(), value));
    }
    Success
}

/// The key that takes the value.
pub fn output(node: &Node) -> Option<&str> {
    node.json["values"]["k"].as_str()
}

pub fn write_values(node: &Node, npc: &Npc, serial: u64) {
    if let Some(key) = output(node) {
        node.tree.write(key, npc.firing_values.get(&serial).cloned().unwrap_or(Value::Int(1)));
    }
}

/// Does some `work` as if the value had been written.
pub fn supposing<T>(node: &Node, npc: &Npc, serial: u64, work: impl FnOnce() -> T) -> T {
    let Some(key) = output(node) else { return work() };
    let old = node.tree.read(key);
    write_values(node, npc, serial);
    let result = work();
    node.tree.write(key, old);
    result
}

//! Gates, which let a branch run only while it is relevant: guards, impulses, stimuli and tags.

use regraft::Status::{self, Failure, Running};

use super::decorators::tick_counting_uses;
use super::node::{Mode, Node};
use super::npc::Npc;

/// A guard, an impulse, or a node's tags.
pub fn guard(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let must_look = node.is_starting() || (aborts_own_branch(node) && node.may_review(mode));
    if !must_look || is_open(node, npc) {
        return node.only_child().tick(npc, mode);
    }
    if !node.only_child().ask_to_yield(npc, mode) {
        return Running;
    }
    // The action's last call may have removed the cause.
    if is_open(node, npc) {
        return node.only_child().carry_on(npc, mode);
    }
    node.only_child().abort(npc, mode);
    Failure
}

pub fn stimulus(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() && !is_open(node, npc) {
        return Failure;
    }
    tick_counting_uses(node, npc, mode, answer_firing)
}

/// When a stimulus's branch ends, that answers the latest firing, even one that came while the branch ran.
pub fn answer_firing(node: &mut Node, npc: &mut Npc, mode: Mode) {
    let firing = npc.firings.get(node.text("event"));
    if let Some(firing) = firing.filter(|firing| firing.time.is_some() && !mode.is_search) {
        node.remember(firing.serial as f64);
    }
}

fn is_open(gate: &Node, npc: &Npc) -> bool {
    match gate.kind.name {
        "tags" => {
            let has_each = |field: &str| {
                let tags = gate.json["tags"][field].as_array().into_iter().flatten();
                tags.map(|tag| npc.tags.contains(tag.as_str().unwrap()))
            };
            has_each("require").all(|has_tag| has_tag) && !has_each("forbid").any(|has_tag| has_tag)
        }
        "stimulus" => npc.firings.get(gate.text("event")).is_some_and(|firing| {
            let age = npc.clock - firing.time.unwrap();
            let is_answered = gate.memory() == firing.serial as f64;
            !is_answered && (age == 0.0 || age < gate.number("seconds"))
        }),
        _ => gate.is_true("when"),
    }
}

fn aborts_own_branch(gate: &Node) -> bool {
    gate.selector_above == Some("priority_list") || matches!(gate.optional_text("aborts"), Some("self" | "both"))
}

fn is_gate_that_preempts(node: &Node) -> bool {
    let is_listed = node.selector_above == Some("priority_list");
    match node.kind.name {
        "guard" | "impulse" => is_listed || matches!(node.text("aborts"), "lower_priority" | "both"),
        "stimulus" => true,
        "tags" => is_listed,
        _ => false,
    }
}

/// Whether a selector's child has gates at its top that pre-empt, and all of those are open.
pub fn is_relevant(child: &Node, npc: &Npc) -> bool {
    let top = std::iter::successors(Some(child), |node| node.children.first().filter(|_| node.kind.passes_gates_up));
    let gates: Vec<_> = top.filter(|node| is_gate_that_preempts(node)).collect();
    !gates.is_empty() && gates.iter().all(|gate| is_open(gate, npc))
}

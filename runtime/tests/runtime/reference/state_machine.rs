//! State machines and their transitions.

use regraft::Status::{self, Failure, Running, Success};

use super::events::{supposing, write_values};
use super::node::{Mode, Node, Phase};
use super::npc::Npc;

/// The position of a transition, and the serial number of the firing that was on offer.
type Due = (usize, Option<u64>);

pub fn state_machine(node: &mut Node, npc: &mut Npc, mut mode: Mode) -> Status {
    let state_count = node.children.iter().filter(|child| !is_transition(child)).count();
    if node.is_starting() {
        let Some(first) = node.children.iter().position(|child| !is_transition(child)) else { return Success };
        node.run.position = first;
        let old_firings = npc.firings.values().flatten().filter(|firing| firing.time.unwrap() < npc.clock);
        node.run.firing = old_firings.map(|firing| firing.serial).max().unwrap_or(0).max(mode.taken_firing);
        node.run.firing_before_state = node.run.firing;
        for _ in 0..state_count {
            let Some(due) = find_due(node, npc, None) else { break };
            if let Some(result) = take(node, npc, &mut mode, due) {
                return result;
            }
        }
    } else if node.may_review(mode) && find_due(node, npc, None).is_some() {
        if !node.current_child().ask_to_yield(npc, mode) {
            return Running;
        }
        let result = node.current_child().result();
        if let Some(due) = find_due(node, npc, result) {
            node.current_child().abort(npc, mode);
            if let Some(result) = take(node, npc, &mut mode, due) {
                return result;
            }
        } else {
            let status = node.current_child().carry_on(npc, mode);
            if status == Running {
                return Running;
            }
            node.current_child().keep_result(status);
        }
    }
    for _ in 0..state_count {
        let status = node.current_child().tick(npc, mode);
        if status == Running {
            return Running;
        }
        let Some(due) = find_due(node, npc, Some(status)) else { break };
        if let Some(result) = take(node, npc, &mut mode, due) {
            return result;
        }
    }
    node.current_child().phase = Phase::Next;
    Running
}

fn is_transition(node: &Node) -> bool {
    node.kind.name == "transition"
}

/// The position of the state that a transition names as `end`. A disabled state has none.
fn state_at(machine: &Node, transition: &Node, end: &str) -> Option<usize> {
    let id = transition.optional_text(end)?;
    // A node's tags are a node above it. Below a slot or a call, the ids are another file's.
    let depth = |state: &Node| if matches!(state.kind.name, "slot" | "subtree") { 1 } else { 2 };
    machine
        .children
        .iter()
        .position(|state| state.descendants().iter().take(depth(state)).any(|top| top.json["id"] == id))
}

/// Gives the machine's result, if the transition ends it.
fn take(machine: &mut Node, npc: &Npc, mode: &mut Mode, (position, firing): Due) -> Option<Status> {
    let transition = &machine.children[position];
    if let Some(serial) = firing.filter(|_| transition.optional_text("event").is_some()) {
        write_values(transition, npc, serial);
        machine.run.firing = serial.max(machine.run.firing);
        mode.taken_firing = serial.max(mode.taken_firing);
    }
    machine.run.firing_before_state = machine.run.firing;
    let Some(next) = state_at(machine, transition, "to") else {
        return Some((transition.text("result") == "success").into());
    };
    machine.run.position = next;
    None
}

fn find_due(machine: &mut Node, npc: &Npc, result: Option<Status>) -> Option<Due> {
    let mut firings: Vec<_> =
        npc.firings.iter().flat_map(|(event, all)| all.iter().map(move |firing| (firing.serial, event))).collect();
    firings.retain(|(serial, _)| *serial > machine.run.firing);
    firings.sort();
    for (serial, event) in firings {
        if let Some(due) = first_due(machine, npc, result, Some((serial, event))) {
            return Some(due);
        }
        machine.run.firing = serial;
    }
    first_due(machine, npc, result, None)
}

fn first_due(machine: &Node, npc: &Npc, result: Option<Status>, firing: Option<(u64, &String)>) -> Option<Due> {
    let state = machine.run.position;
    let mut is_kept_here = false;
    for (position, transition) in machine.children.iter().enumerate().filter(|(_, child)| is_transition(child)) {
        let has = |param| transition.optional_text(param).is_some();
        let is_disabled = |end| has(end) && state_at(machine, transition, end).is_none();
        if is_disabled("to") || (has("from") && state_at(machine, transition, "from") != Some(state)) {
            continue;
        }
        let is_any_time = transition.text("after") == "any_time" && (has("when") || has("event"));
        let has_result = match transition.text("after") {
            "success" => result == Some(Success),
            "failure" => result == Some(Failure),
            _ => is_any_time || result.is_some(),
        };
        let passes = || !has("when") || transition.is_true("when");
        let mut answered = None;
        let holds = match transition.optional_text("event") {
            None => passes(),
            Some(wanted) => {
                let of_event = npc.firings.get(wanted).into_iter().flatten().map(|firing| firing.serial);
                let is_offered = |serial: &u64| {
                    if is_any_time {
                        firing.is_some_and(|(offered, _)| offered == *serial)
                    } else {
                        *serial > machine.run.firing_before_state
                    }
                };
                answered = of_event.filter(is_offered).find(|&serial| supposing(transition, npc, serial, passes));
                answered.is_some()
            }
        };
        let is_standing_order = is_any_time && !has("from") && !has("event");
        let stays = state_at(machine, transition, "to") == Some(state);
        let is_outranked = is_kept_here && has("to") && (is_standing_order || !stays);
        if !has_result || !holds || is_outranked {
            continue;
        }
        if !is_standing_order || !stays {
            return Some((position, answered));
        }
        is_kept_here = true;
    }
    None
}

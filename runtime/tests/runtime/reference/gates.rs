//! Gates, which let a branch run only while it is relevant: guards, impulses, stimuli and tags.

use std::rc::Rc;

use regraft::Status::{self, Failure, Running};
use regraft::Value;
use serde_json::Value as Json;

use super::decorators::tick_counting_uses;
use super::node::{Mode, Node, Phase};
use super::npc::{Npc, Stopper};
use super::tree::Tree;
use super::{events, expression, slots};

/// The test of a guard, an impulse, or a node's tags.
pub struct GuardTest {
    json: Json,
    tree: Rc<Tree>,
}

impl GuardTest {
    fn of(guard: &Node) -> Self {
        Self { json: guard.json.clone(), tree: guard.tree.clone() }
    }

    pub fn passes(&self, npc: &Npc) -> bool {
        if self.json["kind"] != "tags" {
            return expression::evaluate(&self.json["args"]["when"], &self.tree) == Value::Bool(true);
        }
        let has_each = |field: &str| {
            let tags = self.json["tags"][field].as_array().into_iter().flatten();
            tags.map(|tag| npc.tags.contains(tag.as_str().unwrap()))
        };
        has_each("require").all(|has_tag| has_tag) && !has_each("forbid").any(|has_tag| has_tag)
    }
}

/// A guard, an impulse, or a node's tags.
pub fn guard(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() && !is_open(node, npc) {
        return Failure;
    }
    if !aborts_own_branch(node) {
        return node.only_child().tick(npc, mode);
    }
    npc.guards_above.push(GuardTest::of(node));
    let status = watch_branch(node, npc, mode);
    npc.guards_above.pop();

    // Something couldn't start in this tick. The outermost false guard ends its branch, if it can.
    let ends_branch = status == Running && npc.has_stalled && mode.may_interrupt() && !is_open(node, npc);
    if ends_branch && !npc.is_under_false_guard() && node.only_child().is_safe() {
        node.only_child().abort(npc, mode);
        return Failure;
    }
    status
}

fn watch_branch(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if !node.may_review(mode) || is_open(node, npc) {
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
    if node.is_starting() {
        let Some(firing) = firing_after(node.memory() as u64, node, npc) else { return Failure };
        node.run.firing = firing;
    } else if node.flag("restart")
        && node.may_review(mode)
        && let Some(firing) = firing_after(node.run.firing, node, npc)
    {
        if !node.only_child().ask_to_yield(npc, mode) {
            return Running;
        }
        if firing_after(node.run.firing, node, npc).is_none() {
            npc.unknown_because = Some("a firing ran out within a tick");
        }
        node.only_child().abort(npc, mode);
        answer_firing(node, npc, mode);
        node.run.firing = firing;
        node.phase = Phase::Idle;
    }
    let status = tick_answer(node, npc, mode);
    if status == Failure && npc.stopper == Stopper::Roll {
        answer_firing(node, npc, Mode::default());
        npc.stopper = Stopper::Answer;
    }
    status
}

/// A stimulus that takes a value answers the first firing that its branch's conditions let through.
fn tick_answer(node: &mut Node, npc: &mut Npc, mut mode: Mode) -> Status {
    let tick = |node: &mut Node, npc: &mut Npc, mode| {
        tick_counting_uses(node, npc, mode, |node, npc, mode| {
            answer_firing(node, npc, mode);
            npc.stopper = Stopper::Answer;
        })
    };
    while let Some(key) = events::output(node).map(str::to_owned).filter(|_| node.is_starting()) {
        let old = node.tree.read(&key);
        events::write_values(node, npc, node.run.firing);
        let found = tick(node, npc, mode.searching());
        node.tree.write(&key, old);
        if found == Running {
            node.run.owes_value = true;
            if mode.is_search {
                return Running;
            }
            node.phase = Phase::Running;
            mode.has_looked = true;
        } else {
            let next = firing_after(node.run.firing, node, npc).filter(|_| npc.stopper != Stopper::Roll);
            let Some(next) = next else { return found };
            node.run.firing = next;
        }
    }
    if std::mem::take(&mut node.run.owes_value) {
        events::write_values(node, npc, node.run.firing);
    }
    tick(node, npc, mode)
}

/// The firing that a stimulus answers next, of those after the `last` that are still waiting.
fn firing_after(last: u64, stimulus: &Node, npc: &Npc) -> Option<u64> {
    let mut waiting = npc.firings.get(stimulus.text("event"))?.iter().filter(|firing| {
        let age = npc.clock - firing.time.unwrap();
        firing.serial > last && (age == 0.0 || age < stimulus.number("seconds"))
    });
    Some(if stimulus.flag("restart") { waiting.next_back() } else { waiting.next() }?.serial)
}

/// When a stimulus's branch ends, that answers the firing that it started for.
pub fn answer_firing(node: &mut Node, _: &mut Npc, mode: Mode) {
    if !mode.is_search {
        answer(node, node.run.firing);
    }
}

fn answer(stimulus: &Node, serial: u64) {
    stimulus.remember(stimulus.memory().max(serial as f64));
    let mut memory = stimulus.tree.memory.borrow_mut();
    let by_any = memory.entry(last_answer_to(stimulus)).or_default();
    *by_any = by_any.max(serial as f64);
}

/// Where an agent remembers the last firing of a stimulus's event that any stimulus has answered.
fn last_answer_to(stimulus: &Node) -> (String, String) {
    ("events".to_owned(), stimulus.text("event").to_owned())
}

/// A lost roll uses up a firing, even if it comes before the stimulus.
pub fn use_up_firing(stimulus: &Node, npc: &Npc) {
    answer(stimulus, firing_after(stimulus.memory() as u64, stimulus, npc).unwrap());
}

/// A tree that is swapped in doesn't answer what has been answered.
pub fn skip_answered_firings(node: &Node) {
    if node.kind.name == "stimulus" {
        let last = node.tree.memory.borrow().get(&last_answer_to(node)).copied();
        node.remember(node.memory().max(last.unwrap_or(0.0)));
    }
    node.children.iter().for_each(skip_answered_firings);
}

pub fn is_open(gate: &Node, npc: &Npc) -> bool {
    match gate.kind.name {
        "stimulus" => firing_after(gate.memory() as u64, gate, npc).is_some(),
        _ => GuardTest::of(gate).passes(npc),
    }
}

fn aborts_own_branch(gate: &Node) -> bool {
    gate.selector_above == Some("priority_list") || matches!(gate.optional_text("aborts"), Some("self" | "both"))
}

pub fn is_gate(node: &Node) -> bool {
    matches!(node.kind.name, "guard" | "impulse" | "stimulus" | "tags")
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

/// A selector's child, and each node below it through which a gate could speak to the selector.
pub fn top_of(child: &Node) -> impl Iterator<Item = &Node> {
    let shows_gates_below = |node: &Node| node.kind.passes_gates_up && events::output(node).is_none();
    std::iter::successors(Some(child), move |node| node.children.first().filter(|_| shows_gates_below(node)))
}

/// Whether a selector's child may pre-empt: the gates at its top are open, and under a plain selector, it has one.
pub fn is_relevant(child: &Node, npc: &Npc) -> bool {
    let mut may_preempt = child.selector_above == Some("priority_list");
    for node in top_of(child) {
        if node.kind.name == "subtree" && top_may_read_locals(&node.children[0]) {
            slots::start_call(node);
        }
        if is_gate_that_preempts(node) {
            if !is_open(node, npc) {
                return false;
            }
            may_preempt = true;
        }
    }
    may_preempt
}

fn top_may_read_locals(root: &Node) -> bool {
    top_of(root).any(|node| {
        let seconds = &node.json["args"]["seconds"];
        let test = node.optional_text("when").or(seconds["key"].as_str()).or(seconds["expr"].as_str());
        let mut words = test.unwrap_or_default().split(|letter: char| !letter.is_alphanumeric());
        matches!(node.kind.name, "subtree" | "slot") || (is_gate(node) && words.any(|word| root.tree.owns(word)))
    })
}

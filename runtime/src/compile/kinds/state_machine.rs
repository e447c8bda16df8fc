//! A state machine, whose children are its states and the transitions between them.

use regraft_formats::{Category, ChildOrder, Direction, Node, ParamType, Role};

use super::kind::{one_of, optional};
use super::{Kind, always};
use crate::compile::{Builder, Child};
use crate::program::ops::{Route, Routes, StateMachine, Transition, Trigger};
use crate::program::{NodeIndex, Op, Outcome, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("state_machine", Role::Composite, "graph", state_machine).child_order(ChildOrder::ByTransition).help(
            "Runs one child at a time as its state, starting with the first. Its `transition` children lead from \
                 one state to another. A state that ends with no transition to take starts again in the next tick.",
        ),
        Kind::new("transition", Role::Condition, "flow-arrow", transition)
            .transition()
            .event_values(Direction::Out)
            .category(Category::Composite)
            .help(
                "Changes the state of the state machine above it, at a safe point, when all that it asks for is so. \
                 If it asks for nothing, it is taken when its state ends.",
            )
            .param("when", optional(ParamType::Condition), "What must be true.")
            .param("event", optional(ParamType::Event), "The event that must have fired.")
            .param("after", one_of(&["any_time", "success", "failure", "end"]), "How the state must have ended.")
            .param("from", optional(ParamType::Node), "The state that it leaves. With none, it leaves any.")
            .param("to", optional(ParamType::Node), "The state that it enters. With none, the machine ends.")
            .param("result", one_of(&["success", "failure"]), "The machine's result, if this ends it.")
            .polls(),
    ]
}

fn state_machine(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.watches_keys();
    let children = builder.children();
    let states: Vec<&Child> = children.iter().filter(|child| !builder.traits_of(child.doc).is_transition).collect();
    let Some(first) = states.first().map(|first| first.index) else {
        if !children.is_empty() && builder.doc.children.iter().all(|child| builder.traits_of(child).is_transition) {
            builder.error(&["children"], "this has transitions, but no state", "add a child for each state");
        }
        // Its states are all disabled.
        return always(Outcome::Success);
    };
    builder.outcomes = Outcomes::NEVER;
    let mut routes = Vec::new();
    for child in &children {
        let Op::Transition(Transition { trigger }) = builder.op_at(child.index) else { continue };
        let result = trigger.result;
        let (Some(from), Some(to)) = (state(builder, child, "from", &states), state(builder, child, "to", &states))
        else {
            continue;
        };
        if to.is_none() {
            builder.outcomes = builder.outcomes.or(result);
        }
        routes.push(Route { transition: child.index, from, to });
    }
    for unreached in states.iter().skip(1).filter(|state| routes.iter().all(|route| route.to != Some(state.index))) {
        builder.warn(unreached.doc, &[], "no transition leads to this state", "drag one to it from another state");
    }
    let routes = Routes { first, state_count: states.len() as u32, routes: routes.into() };
    let seen = builder.word("seen");
    Op::StateMachine(StateMachine {
        routes: Box::new(routes),
        seen,
        seen_before_state: builder.word("seen_before_state"),
    })
}

/// The state that a transition's `param` names, if it names one. None if the transition is to be left out.
fn state(builder: &mut Builder, transition: &Child, param: &str, states: &[&Child]) -> Option<Option<NodeIndex>> {
    let Some(id) = transition.doc.text_arg(param).filter(|id| !id.is_empty()) else {
        builder.add_to_shape("");
        return Some(None);
    };
    // It may name a node inside the state, so that wrapping a state keeps its transitions.
    let holds_it = |state: &Node| state.descendants().any(|node| node.id == id);
    let position = states.iter().position(|state| state.doc.id == id);
    if let Some(position) = position.or_else(|| states.iter().position(|state| holds_it(state.doc))) {
        let is_inner_machine = |node: &Node| builder.traits_of(node).child_order == ChildOrder::ByTransition;
        if states[position].doc.descendants().any(|node| node.id != id && is_inner_machine(node) && holds_it(node)) {
            let message = format!("`{param}` is in another state machine");
            let fix = "name that machine instead, and let its own transitions pick its state";
            builder.error_on(transition.doc, &["args", param], message, fix);
        }
        builder.add_to_shape(position);
        return Some(Some(states[position].index));
    }
    let is_disabled =
        builder.doc.children.iter().any(|child| holds_it(child) && !builder.traits_of(child).is_transition);
    if !is_disabled {
        let message = format!("`{param}` isn't a state of this state machine");
        let fix = match states.iter().find(|state| state.doc.name == id) {
            Some(named) => format!("a state is named by its id: write `{}` for `{id}`", named.doc.id),
            None => "pick one of its states, or delete the transition".to_owned(),
        };
        builder.error_on(transition.doc, &["args", param], message, fix);
    }
    None
}

fn transition(builder: &mut Builder) -> Op {
    if !builder.parent().is_some_and(|parent| builder.traits_of(parent).child_order == ChildOrder::ByTransition) {
        builder.error(&["kind"], "a transition must be a child of a state machine", "move it there, or delete it");
    }
    if builder.doc.tags != Default::default() {
        builder.error(&["tags"], "a transition can't have tags", "put them on the state, or test a key");
    }
    // The machine finds the states. This only checks that they are written as ids.
    builder.node_id("from");
    builder.node_id("to");
    let poll = builder.poll();
    let when = builder.doc.args.contains_key("when").then(|| builder.watched_condition("when", &poll));
    let listener = builder.listener("event");
    let after = match builder.choice("after") {
        "success" => Some(Outcomes::SUCCESS),
        "failure" => Some(Outcomes::FAILURE),
        "any_time" if when.is_some() || listener.is_some() => None,
        _ => Some(Outcomes::ANY),
    };
    let result = if builder.choice("result") == "failure" { Outcome::Failure } else { Outcome::Success };
    Op::Transition(Transition { trigger: Box::new(Trigger { when, listener, after, result }) })
}

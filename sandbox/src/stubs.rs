//! Stubs for any game's nodes, so that every valid tree can be previewed.

use std::borrow::Cow;
use std::collections::HashMap;

use regraft::{ANY_DECLARED, Action, Call, Nodes, Status, Value};
use regraft_formats::{Json, Outcome, Stub, Type};
use serde::{Deserialize, Serialize};

use crate::actions::{NpcContext, Sandbox};
use crate::stand_in::StandInNode;

/// How long an action runs when no stub says otherwise.
pub const DEFAULT_SECONDS: f64 = 1.0;

/// How many results each kind's script has given.
pub(crate) type ScriptPositions = HashMap<String, usize>;

/// What each function's stub gives.
pub(crate) type FunctionResults = HashMap<String, Value>;

/// A stub's write to a key that isn't one of its parameters. A node can't make that, so it is made after the tick.
pub(crate) struct LateWrite {
    pub kind: String,
    pub key: String,
    pub value: Json,
}

pub(crate) fn register(nodes: &mut Nodes<Sandbox>) {
    nodes.stateful_action::<StubAction>(ANY_DECLARED);
    nodes.condition(ANY_DECLARED, |turn, call| {
        let own = turn.node_stubs.take_result(call);
        own.unwrap_or_else(|| {
            let stub = stub(turn, call);
            next_result(turn, call, &stub)
        }) == Status::Success
    });
    nodes.service(ANY_DECLARED, |turn, call| {
        let stub = stub(turn, call);
        make_writes(turn, call, &stub);
    });
    // Each function's declaration gives its real type.
    nodes.function_of_type(ANY_DECLARED, Type::Bool, |turn, arguments| {
        turn.function_results.get(arguments.function()).cloned()
    });
    nodes.decorator::<StandInNode>(ANY_DECLARED);
    nodes.composite::<StandInNode>(ANY_DECLARED);
}

pub(crate) fn stub<'a>(turn: &mut NpcContext<'a>, call: &Call) -> Cow<'a, Stub> {
    let of_kind = turn.scenario.stubs.get(call.kind());
    turn.node_stubs.over(of_kind, call).map(Cow::Owned).or(of_kind.map(Cow::Borrowed)).unwrap_or_default()
}

fn next_result(turn: &mut NpcContext, call: &mut Call, stub: &Stub) -> Status {
    match scripted_result(turn, call, stub) {
        Status::Failure if !stub.reason.is_empty() => call.fail_because(&stub.reason),
        status => status,
    }
}

fn scripted_result(turn: &mut NpcContext, call: &Call, stub: &Stub) -> Status {
    if stub.script.is_empty() {
        return (stub.result != Some(Outcome::Failure)).into();
    }
    let position = turn.scripts.entry(call.kind().to_owned()).or_default();
    let status = stub.script[*position % stub.script.len()];
    *position += 1;
    status
}

pub(crate) fn make_writes(turn: &mut NpcContext, call: &mut Call, stub: &Stub) {
    // Two parameters may stand for one key, and the order in the file mustn't decide which wins.
    for (name, json) in stub.writes.iter().collect::<std::collections::BTreeMap<_, _>>() {
        let Some(current) = call.value(name) else {
            turn.writes.push(LateWrite { kind: call.kind().to_owned(), key: name.clone(), value: json.clone() });
            continue;
        };
        // Text can be a thing's name, unless the parameter itself holds text.
        let value = match current {
            Value::String(_) => Value::from_json(json),
            _ => turn.stage.with_entities(json).or_else(|| Value::from_json(json)),
        };
        if let Some(value) = value {
            call.set_value(name, &value);
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct StubAction {
    calls: u64,
}

impl Action<Sandbox> for StubAction {
    fn tick(&mut self, turn: &mut NpcContext, call: &mut Call) -> Status {
        let stub = &*stub(turn, call);
        self.calls += 1;
        // Slightly more, so that three calls of 0.1 count as 0.3.
        let elapsed = self.calls as f64 * turn.scenario.dt * (1.0 + 1e-9);
        let unsafe_window = stub.unsafe_from..stub.safe_after;
        call.set_safe(!unsafe_window.contains(&elapsed));
        let own = turn.node_stubs.take_result(call);
        if own.is_none() && stub.script.is_empty() && elapsed < stub.seconds.unwrap_or(DEFAULT_SECONDS) {
            return Status::Running;
        }
        let status = own.unwrap_or_else(|| next_result(turn, call, stub));
        if status == Status::Success {
            make_writes(turn, call, stub);
        }
        status
    }
}

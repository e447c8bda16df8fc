//! Stand-ins for any game's nodes, so that every valid tree can be previewed.

use std::collections::HashMap;

use regraft::{ANY_DECLARED, Action, Call, Nodes, Status, Value};
use regraft_formats::{Json, Outcome, Stub};
use serde::{Deserialize, Serialize};

use crate::actions::{Sandbox, Turn};
use crate::stand_in::StandInNode;

/// How long an action runs when no stub says otherwise.
pub const DEFAULT_SECONDS: f64 = 1.0;

/// How many results each kind's script has given.
pub(crate) type ScriptPositions = HashMap<String, usize>;

/// A stub's write to a key that isn't one of its parameters, which no node can make while the agent is ticking.
pub(crate) struct LateWrite {
    pub kind: String,
    pub key: String,
    pub value: Json,
}

pub(crate) fn register(nodes: &mut Nodes<Sandbox>) {
    nodes.stateful_action::<StubAction>(ANY_DECLARED);
    nodes.condition(ANY_DECLARED, |turn, call| {
        stub(turn, call).is_none_or(|stub| result(turn, call, stub) == Status::Success)
    });
    nodes.service(ANY_DECLARED, |turn, call| stub(turn, call).into_iter().for_each(|stub| write(turn, call, stub)));
    nodes.decorator::<StandInNode>(ANY_DECLARED);
    nodes.composite::<StandInNode>(ANY_DECLARED);
}

fn stub<'a>(turn: &Turn<'a>, call: &Call) -> Option<&'a Stub> {
    turn.scenario.stubs.get(call.kind())
}

fn result(turn: &mut Turn, call: &Call, stub: &Stub) -> Status {
    if stub.script.is_empty() {
        return (stub.result != Some(Outcome::Failure)).into();
    }
    let position = turn.scripts.entry(call.kind().to_owned()).or_default();
    *position += 1;
    stub.script[(*position - 1) % stub.script.len()]
}

fn write(turn: &mut Turn, call: &mut Call, stub: &Stub) {
    for (name, json) in &stub.writes {
        let as_text = |current: &Value| matches!(current, Value::String(_)).then(|| Value::from_json(json));
        match call.value(name) {
            Some(current) => {
                let value = as_text(&current)
                    .flatten()
                    .or_else(|| turn.stage.with_entities(json))
                    .or_else(|| Value::from_json(json));
                value.iter().for_each(|value| call.set_value(name, value));
            }
            None => {
                turn.writes.push(LateWrite { kind: call.kind().to_owned(), key: name.clone(), value: json.clone() })
            }
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct StubAction {
    calls: u64,
}

impl Action<Sandbox> for StubAction {
    fn tick(&mut self, turn: &mut Turn, call: &mut Call) -> Status {
        let default = Stub::default();
        let stub = stub(turn, call).unwrap_or(&default);
        self.calls += 1;
        // A hair more, so that three calls of 0.1 count as 0.3.
        let elapsed = self.calls as f64 * turn.scenario.dt * (1.0 + 1e-9);
        call.set_safe(!(stub.unsafe_from..stub.safe_after).contains(&elapsed));
        if stub.script.is_empty() && elapsed < stub.seconds.unwrap_or(DEFAULT_SECONDS) {
            return Status::Running;
        }
        let status = result(turn, call, stub);
        if status == Status::Success {
            write(turn, call, stub);
        }
        status
    }
}

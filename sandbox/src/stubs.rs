//! Stand-ins for any game's nodes, so that every valid tree can be previewed.

use std::collections::HashMap;

use regraft::{ANY_DECLARED, Action, Call, Control, Next, Nodes, Status, Value};
use regraft_formats::{Json, Outcome, Role, Stub};
use serde::{Deserialize, Serialize};

use crate::actions::{Sandbox, Turn};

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

/// The built-in kinds that can stand in for a game's node of this role. The first is the default.
pub fn stand_ins(role: Role) -> &'static [&'static str] {
    match role {
        Role::Composite => &["sequence", "selector", "random_selector", "if_else"],
        Role::Decorator => &[
            "sequence",
            "invert",
            "force_success",
            "force_failure",
            "repeat_until_failure",
            "repeat_until_success",
            "repeat_forever",
        ],
        _ => &[],
    }
}

pub(crate) fn register(nodes: &mut Nodes<Sandbox>) {
    nodes.stateful_action::<StubAction>(ANY_DECLARED);
    nodes.condition(ANY_DECLARED, |turn, call| {
        stub(turn, call).is_none_or(|stub| result(turn, call, stub) == Status::Success)
    });
    nodes.service(ANY_DECLARED, |turn, call| stub(turn, call).into_iter().for_each(|stub| write(turn, call, stub)));
    nodes.decorator::<StandIn>(ANY_DECLARED);
    nodes.composite::<StandIn>(ANY_DECLARED);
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

#[derive(Clone, Default, Serialize, Deserialize)]
struct StandIn {
    /// The children that a random selector has yet to try.
    untried: Vec<u32>,
}

impl Control<Sandbox> for StandIn {
    fn next(&mut self, turn: &mut Turn, call: &mut Call) -> Next {
        let like = stub(turn, call).and_then(|stub| stub.like.as_deref()).unwrap_or("sequence");
        let finished = call.finished_child().map(|(child, status)| (child, status == Status::Success));
        let done = |success: bool| Next::from(Status::from(success));
        if call.is_first() && like == "random_selector" {
            self.untried = (0..call.child_count()).collect();
        }
        match (like, finished) {
            ("random_selector", None | Some((_, false))) if !self.untried.is_empty() => {
                Next::Child(self.untried.swap_remove((call.random() * self.untried.len() as f64) as usize))
            }
            (_, None) => Next::Child(0),
            ("sequence", Some((child, true))) | ("selector", Some((child, false)))
                if child + 1 < call.child_count() =>
            {
                Next::Child(child + 1)
            }
            ("if_else", Some((0, success))) => Next::Child(if success { 1 } else { 2 }),
            ("invert", Some((_, success))) => done(!success),
            ("force_success", _)
            | ("repeat_until_failure", Some((_, false)))
            | ("repeat_until_success", Some((_, true))) => Next::Success,
            ("force_failure", _) => Next::Failure,
            ("repeat_forever" | "repeat_until_failure" | "repeat_until_success", _) => Next::Wait,
            (_, Some((_, success))) => done(success),
        }
    }
}

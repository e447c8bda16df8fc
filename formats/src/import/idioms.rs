//! Small branches of our nodes that stand for what other runtimes do in one.

use super::draft::custom_name;
use super::{Draft, script};
use crate::{Arg, Direction, Json, Node, Role};

/// What runs once a branch has finished, as scripts.
#[derive(Default)]
pub(super) struct Afterwards<'a> {
    pub success: &'a str,
    pub failure: &'a str,
    pub either: &'a str,
}

impl Afterwards<'_> {
    pub fn is_empty(&self) -> bool {
        self.success.is_empty() && self.failure.is_empty() && self.either.is_empty()
    }
}

pub(super) fn calls_the_game(branch: &Node) -> bool {
    branch.descendants().any(|node| custom_name(node).is_some() || node.kind == "subtree")
}

/// Whether a branch may answer Running. A called tree is taken to.
pub(super) fn takes_time(branch: &Node, draft: &Draft) -> bool {
    branch.descendants().any(|node| match custom_name(node) {
        Some(name) => draft.kinds.get(name).is_none_or(|custom| custom.role != Some(Role::Condition)),
        None if node.kind.starts_with("repeat_") => !node.args.contains_key("same_tick"),
        None => matches!(node.kind.as_str(), "wait" | "wait_until" | "delay" | "run_forever" | "subtree"),
    })
}

/// A fixed whole number, however it is spelt.
pub(super) fn whole(arg: &Arg) -> Option<i64> {
    number(arg).filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

pub(super) fn number(arg: &Arg) -> Option<f64> {
    match arg {
        Arg::Literal(Json::String(text)) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        Arg::Literal(json) => json.as_f64(),
        Arg::Key(_) | Arg::Expr(_) => None,
    }
}

/// A literal number as one, and anything else as it is.
pub(super) fn numeric(arg: Arg) -> Arg {
    whole(&arg).map(Json::from).or(number(&arg).map(Json::from)).map_or(arg, Arg::Literal)
}

/// A number of times, where a negative one means never.
pub(super) fn times(arg: Arg) -> Arg {
    if whole(&arg).is_some_and(|times| times < 0) { Arg::Literal(0.into()) } else { numeric(arg) }
}

impl Draft {
    pub fn condition(&mut self, when: &str) -> Node {
        self.node("condition", []).with("when", when)
    }

    pub fn set(&mut self, key: &str, value: &str) -> Node {
        self.node("set", []).with("key", key).with("value", value)
    }

    /// One node that runs all of `steps`.
    pub fn in_turn(&mut self, steps: Vec<Node>) -> Node {
        match <[Node; 1]>::try_from(steps) {
            Ok([only]) => only,
            Err(steps) => self.node(if steps.is_empty() { "succeed" } else { "sequence" }, steps),
        }
    }

    /// One node that runs all of `steps`, and gives `result` if they succeed.
    pub fn giving(&mut self, result: bool, steps: Vec<Node>) -> Node {
        if !result && steps.is_empty() {
            return self.node("fail", []);
        }
        let node = self.in_turn(steps);
        if result { node } else { self.node("force_failure", [node]) }
    }

    /// Sets `key` as `node` starts.
    pub fn after_setting(&mut self, key: &str, value: &str, node: Node) -> Node {
        let set = self.set(key, value);
        self.node("sequence", [set, node])
    }

    /// Sets `key` before each tick of `node`.
    pub fn setting_each_tick(&mut self, key: &str, value: &str, node: Node) -> Node {
        self.node("keep_set", [node]).with("key", key).with("value", value).with("interval", 0)
    }

    /// A node for each statement of a script.
    pub fn statements(&mut self, code: &str) -> Vec<Node> {
        let node = |statement| match script::assignment(statement) {
            Some((key, value)) => self.set(key, &value),
            None => self.untranslated("Script", statement),
        };
        script::statements(code).into_iter().map(node).collect()
    }

    /// A game node of this `kind` that holds a script which we can't run.
    pub fn untranslated(&mut self, kind: &str, code: &str) -> Node {
        let warning = format!("the script `{code}` has no equivalent, so the game must run it");
        let node = self.custom(kind, []).with("code", code).warned(warning);
        self.kinds[kind].ports.entry("code".to_owned()).or_default().direction = Some(Direction::In);
        node
    }

    /// Gives `result` instead of starting `node` if `test` holds then.
    pub fn unless(&mut self, test: &str, result: bool, node: Node) -> Node {
        if result {
            let test = self.condition(test);
            return self.node("selector", [test, node]);
        }
        self.node("guard", [node]).with("when", script::not(test))
    }

    /// Runs `node` for as long as `test` holds at the start of each tick, and otherwise gives `result`.
    /// A guard would do more: it also acts within a tick, on what its own branch writes.
    pub fn only_while(&mut self, test: &str, result: bool, node: Node) -> Node {
        if result {
            let has_ended = self.condition(&script::not(test));
            return self.node("reactive_selector", [has_ended, node]);
        }
        let holds = self.condition(test);
        self.node("reactive_sequence", [holds, node])
    }

    /// Runs `node`, then the scripts for its result, and gives that result.
    pub fn followed_by(&mut self, node: Node, scripts: &Afterwards) -> Node {
        let success = [self.statements(scripts.success), self.statements(scripts.either)].concat();
        let failure = [self.statements(scripts.failure), self.statements(scripts.either)].concat();
        if failure.is_empty() || (node.kind == "set" && scripts.failure.is_empty()) {
            return self.in_turn([vec![node], success].concat());
        }
        let failure = self.in_turn(failure);
        let failure = self.node("force_failure", [failure]);
        if success.is_empty() {
            return self.node("selector", [node, failure]);
        }
        let success = self.in_turn(success);
        self.node("if_else", [node, success, failure])
    }

    /// A node whose `seconds` are given in milliseconds.
    pub fn timed(&mut self, kind: &str, milliseconds: Arg, children: Vec<Node>) -> Node {
        let node = self.node(kind, children);
        let Arg::Key(key) = &milliseconds else {
            let seconds = number(&milliseconds).map(|number| Arg::Literal((number / 1000.0).into()));
            return node.with_arg("seconds", seconds.map_or(milliseconds, numeric));
        };
        let seconds = self.private_key("seconds");
        let convert = self.set(&seconds, &format!("{} / 1000", script::key(key)));
        self.node("sequence", [convert, node.with_arg("seconds", Arg::Key(seconds))])
    }

    /// Puts each of `children` under a `force_success`.
    pub fn force_each_to_succeed(&mut self, children: Vec<Node>) -> Vec<Node> {
        children.into_iter().map(|child| self.node("force_success", [child])).collect()
    }
}
